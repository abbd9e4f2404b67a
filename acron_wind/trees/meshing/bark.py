"""The wood of a tree, tinted and bound to the wind."""

from dataclasses import replace

import numpy as np

from ...core import keys
from ...core.arrays import TAU, Floats, mix, smoothstep, unit
from ...core.colours import linear
from ...skeleton import StemKind
from ...wind import twig_weights
from .bole import Boles, OwnBark
from .builder import MeshBuilder, TreeMesh
from .rings import COLLAR_SIDES, PLAIN
from .tubes import Tubes

OWN_BARK_TINT = 0.3
"""How much of the species' tints an artist's own bark takes."""
DEAD_GREY = 0.16
"""The linear brightness that dead wood weathers to."""
DEAD_HUE = np.array([1.25, 1.2, 1.0])
MOSS = np.array([0.42, 0.72, 0.16], np.float32)
DRY, DAMP = np.array([[0.96, 1, 1], [0.66, 0.58, 0.5]], np.float32)
SOIL = np.array([0.58, 0.5, 0.4], np.float32)
PATCH_WAVES = np.array([0.45, 0.8, 1.3, 2.1])
"""Cycles in a metre, of the patches that keep a tile of bark from looking like the next."""
OLD_BARK = 11.0
"""In radii: how far up a trunk the foot's colour reaches."""
_TALL, _STREAKED = np.array([[1, 1, 0.4], [1.9, 1.9, 0.3]], np.float32)


def make_bark(builder: MeshBuilder, tubes: Tubes, own: OwnBark) -> TreeMesh:
    skeleton, boles = builder.skeleton, tubes.boles
    rings, surface = tubes.rings, tubes.surface
    is_tip = rings.distance >= skeleton.length[rings.stem]
    site = np.where(is_tip, skeleton.tip[rings.stem], skeleton.site_at(rings.stem, rings.distance))
    flutter = skeleton.sample(twig_weights(skeleton), site)
    binding = replace(builder.rings_at(site), flutter=flutter)

    # A collar goes over from its parent's colour to its own.
    strength = 1.0 if own.relief is None else OWN_BARK_TINT
    at_nodes = _aged(builder, strength)
    tint, collar = skeleton.sample(at_nodes, site), np.flatnonzero(rings.collar < PLAIN)
    at = tubes.junctions.take(np.searchsorted(tubes.junctions.stem, rings.stem[collar]))
    parents = skeleton.sample(at_nodes, skeleton.site_at(at.parent, at.distance))
    tint[collar] = mix(parents, tint[collar], smoothstep(0, 1.5, rings.collar[collar])[:, None])
    mesh = TreeMesh.of(surface, binding, tint)
    rows = np.flatnonzero(
        ((rings.vertices >= COLLAR_SIDES) | skeleton.is_root[rings.stem])[surface.part]
    )
    position, normal = surface.position.take(rows, axis=0), surface.normal.take(rows, axis=0)
    weather = _weathered(builder, boles, position, normal, strength)
    mesh.tint[rows, :3] *= weather * (1 - tubes.shade[rows, None]) ** 2
    return mesh


def _aged(builder: MeshBuilder, strength: float) -> Floats:
    """(nodes, 3) young wood, dead wood, and the shade in the crown."""
    skeleton, bark = builder.skeleton, builder.traits.bark
    youth = smoothstep(0.34, 0.06, skeleton.radius / skeleton.radius.max())
    youth[(skeleton.kind == StemKind.FROND)[skeleton.stem]] = 1
    youth *= strength * ~skeleton.is_root[skeleton.stem]
    tint = mix(1.0, linear(bark.young_colour), youth[:, None])
    colour = np.maximum(linear(bark.colour), 1e-3)
    dead = np.minimum(min(DEAD_GREY, colour.min()) * DEAD_HUE / colour, 1)
    tint[(skeleton.kind == StemKind.DEAD)[skeleton.stem]] = mix(1.0, dead, np.array(strength))
    shaded: Floats = tint * builder.shade(builder.light.strength(skeleton.position))[:, None]
    return shaded


def _weathered(
    builder: MeshBuilder, boles: Boles, position: Floats, normal: Floats, strength: float
) -> Floats:
    """(n, 3) patches of damp, the stain of moss where water lingers, and the foot's old bark."""
    key, traits, radius = builder.full.key[:1], builder.traits, max(float(boles.girth[0]), 0.02)
    height = position[:, 2] - boles.terrain.height(position).astype(np.float32)
    # Rain runs down, so patches are tall.
    damp, green = (_patches(key, name, position * _TALL) for name in ("damp", "green"))
    wet = 0.75 * np.exp(-np.maximum(height, 0) / max(2.5 * radius, 0.25)) + 0.35 * green
    wet += 0.4 * normal[:, 2].clip(0) + 0.25 * normal[:, 1]
    moss = traits.life.moss
    stain = smoothstep(0.95 - 1.1 * moss, 1.5 - 1.1 * moss, wet) * min(4 * moss, 1)
    zones = mix(DRY, DAMP, smoothstep(-0.45, 0.55, damp)[:, None])
    tint: Floats = mix(1.0, MOSS, stain[:, None]) * mix(1.0, zones, np.array(0.5 + strength / 2))

    # Old bark breaks through the young in tongues, whose edges only a fine mesh can show.
    low = np.flatnonzero(height < OLD_BARK * radius)
    height = height[low] / radius
    old = smoothstep(OLD_BARK, 0.5, height)
    tongues = _patches(key, "old", position[low] * (_STREAKED / radius))
    if boles.is_fine:
        tongues += 0.5 * _patches(key, "ragged", position[low] * (2.2 / radius))
    edge = 0.08 if boles.is_fine else 0.45
    old = smoothstep(-edge, edge, 1.25 * old**2 - 0.7 + tongues)
    old *= smoothstep(OLD_BARK, 0.8 * OLD_BARK, height)
    soil = smoothstep(0.4 + 0.08 / radius, 0.0, height + 0.5 * green[low])
    tint[low] *= mix(1.0, linear(traits.bark.foot_colour), strength * old[:, None])
    tint[low] *= mix(1.0, SOIL, soil[:, None])
    return tint


def _patches(key: keys.Keys, name: str, position: Floats) -> Floats:
    """(n,) from -1 to 1, changing over about 1 in `position`."""
    key = keys.derive(key, name, np.arange(len(PATCH_WAVES)))
    waves = (TAU * unit(keys.vectors(key, "way")) * PATCH_WAVES[:, None]).astype(np.float32)
    phase = (TAU * keys.uniform(key, "phase")).astype(np.float32)
    patches: Floats = np.sin(waves @ position.T + phase[:, None]).mean(axis=0)
    return patches
