"""Painting solids: a coat of dabs on each, over a core that stops the sky showing through."""

from dataclasses import replace

import numpy as np

from ...core import keys
from ...core.arrays import UP, Floats, Ints, across, area_vectors, cross, dot, mix, norm, unit
from ...core.surface import Surface
from ...wind.binding import CARD_FLUTTER
from ..meshing.builder import TreeMesh
from ..meshing.slots import FOLIAGE
from .habit import Habit
from .images import dab_uv, ramp_uv
from .solids import Solids

COATS = 3.8
"""The cards' area over that of the surface that shows."""
LARGEST = 0.6
"""A card's side, over the size of the body that it is on."""
BOUGH = 0.4
"""Of the plant's height: the length of the spray that a dab trails like."""
CROWN_PULL, SKY_PULL = 0.75, 0.35
"""How far a normal leans the way that the whole crown faces there, and upwards."""
SQUARE = np.array([(0, 0), (1, 0), (1, 1), (0, 1)])


def make_coat(habit: Habit, solids: Solids, exposure: Floats, cards: int) -> list[TreeMesh]:
    """The cores, and so many cards. `exposure` is (vertices,) from 0 where one is hidden to 1."""
    area = norm(area_vectors(solids.position, solids.triangle))
    area *= exposure[solids.triangle].mean(axis=1) + 0.03
    size = float(np.sqrt(COATS * area.sum() / cards))
    size = min(size, LARGEST * float(np.median(solids.binding.card)))
    face = np.searchsorted(np.cumsum(area), (np.arange(cards) + 0.5) / cards * area.sum())
    # Where one body meets another, it is in that one's shade.
    solids = replace(solids, tone=solids.tone - 0.22 * (1 - exposure))
    return [_cores(habit, solids, size), _dabs(habit, solids, solids.triangle[face], size)]


def _cores(habit: Habit, solids: Solids, dab: float) -> TreeMesh:
    normal, corner, faces = solids.normal, solids.triangle.ravel(), len(solids.triangle)
    inset = np.minimum(0.3 * dab, 0.1 * solids.binding.card[solids.part])
    position = solids.position - normal * inset[:, None]
    # A face whose UVs have no area would have no tangent.
    uv = ramp_uv(solids.tone - 0.08, solids.hue)[solids.triangle] + 0.004 * SQUARE[:3]
    surface = Surface.of(
        position,
        _softened(habit, position, normal),
        solids.part,
        corner,
        uv.reshape(-1, 2),
        np.full(faces, 3),
        np.full(faces, FOLIAGE),
    )
    return TreeMesh.of(surface, solids.binding, np.ones((len(solids.binding), 3)))


def _dabs(habit: Habit, solids: Solids, under: Ints, size: float) -> TreeMesh:
    """A card somewhere on each of the (cards, 3) triangles `under` them."""
    cards = len(under)
    key = keys.derive(habit.skeleton.key[:1], "dab", np.arange(cards))
    weight = -np.log(1 - keys.uniform(key[:, None], "weight", np.arange(3)))
    weight /= weight.sum(axis=1, keepdims=True)
    point, normal, tone, hue = (
        np.einsum("pc,pc...->p...", weight, values[under])
        for values in (solids.position, solids.normal, solids.tone, solids.hue)
    )
    normal, lift = unit(normal), keys.signed(key, "lift")
    point += normal * (size * (0.2 * lift - 0.04))[:, None]

    # They lie like tiles, tips outwards, and stray enough to break the outline.
    hang = np.interp(habit.rise, [-0.9, -0.3, 0.6, 0.9], [4, 0.6, 0.3, -2.5]) + habit.is_tiered
    up = unit(0.75 * normal - hang * UP + 0.55 * keys.vectors(key, "heading"))
    facing = unit(across(normal + 0.8 * keys.vectors(key, "facing"), up))
    sizes = size * mix(0.75, 1.25, keys.uniform(key, "size"))
    slender = np.sqrt(max(habit.stretch, 1))
    axes = np.stack([cross(up, facing) / slender, up * slender], axis=1) * sizes[:, None, None]
    position = (point[:, None] + (SQUARE - 0.5) @ axes).reshape(-1, 3)

    tone += 0.08 + 0.1 * normal[:, 2] + 0.05 * lift + 0.03 * keys.signed(key, "tone")
    hue += 0.2 * keys.signed(key, "hue")
    soft = _softened(habit, point, normal)
    # A card's front is the side that its normal is on, which renderers rely on.
    order = np.where((dot(soft, facing) < 0)[:, None], np.arange(4)[::-1], np.arange(4))
    surface = Surface.of(
        position,
        soft.repeat(4, axis=0),
        np.arange(cards).repeat(4),
        (4 * np.arange(cards)[:, None] + order).ravel(),
        dab_uv(tone, hue, SQUARE[order]).reshape(-1, 2),
        np.full(cards, 4),
        np.full(cards, FOLIAGE),
    )
    # A curtain's dabs stream downwind. Others are as firm as boughs, and keep the core covered.
    trail = axes[:, 1] if habit.weeps else up * BOUGH * habit.height
    base = point - axes[:, 1] / 2
    binding = replace(
        solids.binding.take(solids.part[under[:, 0]]),
        hinge=base,
        heading=trail,
        anchor=base,
        flutter=np.full(cards, CARD_FLUTTER),
        card=sizes,
        detune=keys.uniform(key, "detune"),
    )
    return TreeMesh.of(surface, binding, np.ones((cards, 3)))


def _softened(habit: Habit, points: Floats, normal: Floats) -> Floats:
    """None faces the ground, so that the sky reaches the shade and keeps it coloured."""
    soft = unit(normal + CROWN_PULL * habit.outwards(points) + SKY_PULL * UP)
    return unit(soft - 0.9 * UP * np.minimum(soft[:, 2:], 0) + 1e-3 * UP)
