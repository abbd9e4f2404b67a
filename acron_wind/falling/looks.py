"""One leaf and one petal as they are when they fall: a small picture of each, and their shapes."""

from dataclasses import replace

import numpy as np

from ..core.arrays import TAU, Floats, mix, smoothstep
from ..core.colours import srgb
from ..core.images import bled
from ..core.surface import Surface
from ..skeleton import OrganKind
from ..trees.layers.shapes import PETAL_REACH
from ..trees.layers.skins import paint_skin
from ..trees.meshing.cards import bent
from ..trees.meshing.slots import FOLIAGE
from ..trees.species.layers import Flowers
from ..trees.species.leaf import Leaf
from ..trees.species.traits import Traits
from ..trees.styles.images import opaque
from ..trees.styles.ramps import leaf_ramp
from ..trees.textures import Picture
from ..trees.textures.canvas import ALPHA, PIGMENTS
from ..trees.textures.leaves import paint_leaf
from ..trees.textures.palette import palette
from ..trees.year.calendar import ColourKey, paint_calendar
from ..trees.year.stills import repainted

LOOKS_VERSION = 2
"""Rises whenever the same plant's would be painted or shaded differently."""
LEAF_PIXELS, PETAL_PIXELS = 256, 64
VARIETIES = {OrganKind.LEAF: 1.0, OrganKind.FLOWER: 0.12}
"""How far one differs from the next in tone and hue."""
BENDS = ((0.35, -0.1, 0.3), (-0.3, 0.16, -0.4), (0.15, -0.2, -0.5))
"""The fold, arch and twist of each form. A dry leaf is never quite flat."""
OUTLINES = {
    "REAL": ((0.5, 0.0), (0.5, 1.0)),
    "PAINTED": ((0.0, 0.0), (0.27, 0.28), (0.24, 0.66), (0.0, 1.0)),
    "LOW_POLY": ((0.0, 0.0), (0.34, 0.42), (0.0, 1.0)),
}
"""The right half of a card, from stalk to tip. A style's is solid, and a real one is cut out."""


def paint_litter(
    traits: Traits, style: str, kind: OrganKind, picture: Picture | None, turns: bool = False
) -> Floats:
    """(rows, columns, 4) sRGB with straight alpha, and the stalk at the bottom.

    The artist's `picture` of a leaf keeps its colour, unless it `turns` in the crown.
    """
    if style != "REAL":
        tone = np.linspace(0.5, 0.8, 8)[:, None].repeat(8, axis=1)
        if kind == OrganKind.FLOWER:
            return opaque(srgb(traits.flowers.colour) * np.ones_like(tone)[..., None])
        return opaque(leaf_ramp(traits.leaf, "AUTUMN", tone, np.array(0.5)))
    is_petal = kind == OrganKind.FLOWER
    return _petal(traits.flowers, picture) if is_petal else _leaf(traits.leaf, picture, turns)


def forms_of(style: str, own: Surface | None = None) -> list[Surface]:
    """A few shapes, 1 long, with their middles at the origin and their faces up."""
    forms = [own] if own else [bent(_card(np.array(OUTLINES[style])), *bend) for bend in BENDS]
    return [replace(form, position=form.position - (0, 0.5, 0)) for form in forms]


def _card(edge: Floats) -> Surface:
    """Two faces that meet along the midrib."""
    edge = edge[edge[:, 0] > 0]
    points = np.vstack([(0, 0), (0, 1), edge, edge * (-1, 1)])
    right = 2 + np.arange(len(edge))
    corners = np.concatenate([[0], right, [1, 0, 1], right[::-1] + len(edge)])
    return Surface.of(
        np.pad(points, ((0, 0), (0, 1))),
        np.zeros((len(points), 3)),
        np.zeros(len(points), np.int32),
        corners,
        points[corners] + (0.5, 0),
        np.full(2, len(edge) + 2),
        np.full(2, FOLIAGE),
    )


def _leaf(leaf: Leaf, picture: Picture | None, turns: bool) -> Floats:
    """A picture of a whole spray has no single leaf to give, and lends only its colour."""
    single = None if picture and picture.is_spray else picture
    canvas = single.on_canvas(LEAF_PIXELS) if single else paint_leaf(leaf.outline, LEAF_PIXELS)
    colour = canvas.pixels[..., PIGMENTS] @ palette(leaf, "AUTUMN", single is not None)
    pixels, autumn = _straight(colour, canvas.pixels[..., ALPHA, None]), srgb(leaf.autumn_colour)
    if single and turns:
        return _recoloured(pixels, single.colour, autumn)
    if picture and not (single or turns):
        return _recoloured(pixels, autumn, picture.colour)
    return pixels


def _recoloured(pixels: Floats, old: Floats, new: Floats) -> Floats:
    """As a crown's calendar does it, so that the veins stay."""
    return repainted(pixels, paint_calendar([ColourKey(0.0, new)], old, new), None, 0.0)


def _petal(flowers: Flowers, picture: Picture | None) -> Floats:
    """Its colours are those along one petal of the whole flower's picture."""
    flower = paint_skin(flowers, srgb(flowers.colour), picture, 2 * PETAL_PIXELS)
    flower = bled(flower[..., :3] * flower[..., 3:], flower[..., 3:])
    x, y = np.meshgrid(*[(np.arange(PETAL_PIXELS) + 0.5) / PETAL_PIXELS] * 2)
    widest = np.clip(1.9 / flowers.petals, 0.1, 0.4) * (1 - 0.3 * flowers.cup**2)
    aside = np.abs(x - 0.5) / (widest * np.sin(np.pi * y**1.5) ** 0.6)
    turn = (0.5 + 0.3 * np.sign(x - 0.5) * aside.clip(0, 1)) * TAU / flowers.petals
    out = PETAL_REACH * mix(flowers.eye + 0.1, 0.9, y)
    row, column = (((0.5 + out * way(turn)) * len(flower)).astype(int) for way in (np.sin, np.cos))
    alpha = smoothstep(1.05, 0.95, aside)[..., None]
    return _straight(flower[row, column] * alpha, alpha)


def _straight(colour: Floats, alpha: Floats) -> Floats:
    return np.dstack([bled(colour, alpha), alpha]).clip(0, 1).astype(np.float32)
