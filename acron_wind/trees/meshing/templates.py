"""What stands for one spray in a mesh: a card trimmed to its texture, or shoots and leaves.

A template is a Surface in the spray's own space (see `spray.py`).
"""

from dataclasses import dataclass, replace

import numpy as np

from ...core import keys
from ...core.arrays import TAU, Floats, Ints, cross, sideways, unit
from ...core.surface import Surface
from ..species.leaf import Leaf
from ..textures import LEAF
from ..textures.atlas import spray_tones
from ..textures.spray import END_TAPER, SHOOT_TAPER, Spray
from . import cards
from .slots import BARK

CARD_BENDS = ((-0.3, 0.12, 0.15), (0.0, 0.18, -0.3))
"""The fold, arch and twist of a spray's card: one is a low roof, and one arches."""
LEAF_BENDS = ((0.75, 0.0, 0.5), (-0.6, 0.0, -0.4), (0.3, 0.1, -0.7), (0.6, 0.42, 0.3))
"""The same for leaves at the greatest curl: keeled, domed, twisted, and keeled and hanging."""
SLENDER_BENDS = ((0.0, 0.3, 1.6), (1.4, 0.3, -0.8), (0.0, 0.16, -2.0), (1.4, 0.2, 1.0))
SLENDER = ("NARROW", "BLADE")
LAST_FORM_SHARE = 0.12
"""Of a spray's leaves. That form takes half as many triangles again."""


@dataclass(frozen=True)
class Template:
    surface: Surface
    anchor: Floats
    """(parts, 3) what each part flutters about."""
    card: Floats
    """(parts,) each part's length, or 0 for wood."""
    tone: Floats
    """(parts, 2) as `leaf_tones` gives."""
    keeps_hue: bool = False
    """Whether its leaves are an artist's own, which differ only in brightness."""


def plain_card(leaf: Leaf, cover: Floats, tile: int) -> Template:
    """One quad. It twists, so that it is never wholly edge-on, and a single leaf twists most."""
    twist = leaf.curl * SLENDER_BENDS[0][2] if leaf.length == 1 else CARD_BENDS[0][2]
    return _domed(cards.bent(cards.strip(cover, tile, quads=1), 0, 0, twist * (-1) ** tile))


def bent_cards(cover: Floats, tile: int) -> list[Template]:
    """Two of four triangles each, the second with its picture mirrored."""
    flat = cards.hexagon(cover, tile), cards.mirrored(cards.strip(cover, tile, quads=2), tile)
    return [_domed(cards.bent(card, *bend)) for card, bend in zip(flat, CARD_BENDS, strict=True)]


def leaf_forms(leaf: Leaf, cover: Floats) -> list[Surface]:
    """The shapes that a modelled leaf takes."""
    if leaf.outline == "TUFT":
        return [cards.strip(cover, LEAF, quads=1)]
    fan = cards.fan(cover, LEAF)
    if leaf.outline in SLENDER:
        strip = cards.strip(cover, LEAF, quads=2)
        flat, bends = (strip, fan if leaf.length == 1 else strip, strip, fan), SLENDER_BENDS
    else:
        hexagon = cards.hexagon(cover, LEAF)
        flat, bends = (hexagon, hexagon, hexagon, fan), LEAF_BENDS
    return [
        cards.bent(cards.mirrored(card, LEAF) if n % 2 else card, *bend)
        for n, (card, bend) in enumerate(zip(flat, leaf.curl * np.array(bends), strict=True))
    ]


def modelled(spray: Spray, forms: list[Surface], season: str) -> Template:
    """A spray's shoots, with a copy of one of the forms for each of its leaves."""
    along = spray.shoot_tip - spray.shoot_base
    right = sideways(along) * spray.shoot_radius[:, None]
    shoot_axes = np.stack([right, along, cross(right, unit(along))], axis=1)
    forward, up = (
        way * spray.leaf_length[:, None] for way in (spray.leaf_direction, spray.leaf_normal)
    )
    leaf_axes = np.stack([cross(forward, spray.leaf_normal), forward, up], axis=1)

    shapes = [_shoot(), _shoot_end(), *forms]
    shape = np.append(spray.shoot_taper == END_TAPER, 2 + _forms_of(spray.leaf_key, len(forms)))
    base, axes = np.vstack([spray.shoot_base, spray.leaf_base]), np.vstack([shoot_axes, leaf_axes])
    surface = Surface.join(
        [one.copies(base[shape == n], axes[shape == n]) for n, one in enumerate(shapes)]
    )
    order = np.argsort(shape, kind="stable")
    return Template(
        replace(surface, normal=unit(surface.normal)),
        base[order],
        np.append(np.zeros(len(along)), spray.leaf_length)[order],
        np.vstack([np.ones((len(along), 2)), spray_tones(spray, season)])[order],
    )


def whole(leaf: Surface) -> Template:
    """A spray that is all one part."""
    return Template(leaf, np.zeros((1, 3)), np.ones(1), np.ones((1, 2)))


def _forms_of(key: keys.Keys, forms: int) -> Ints:
    share = keys.uniform(key, "form") / (1 - LAST_FORM_SHARE)
    return (share * (forms - 1)).astype(np.int64).clip(0, forms - 1)


def _domed(card: Surface) -> Template:
    """Its normals spread as a dome's do, so that it shades as a mass of leaves."""
    normal = (card.position - (0, 0.4, 0)) * (0.6, 0.6, 0) + (0, 0, 1)
    return whole(replace(card, normal=normal))


def _ring() -> Floats:
    """Three-sided round +Y, and on average as wide as a circle of radius 1."""
    angle = TAU * np.arange(3) / 3
    ring: Floats = np.stack([np.sin(angle), np.zeros(3), np.cos(angle)], axis=1)
    return ring * (np.pi / 3**1.5 * 2)


def _shoot() -> Surface:
    """1 long, and open at its tip, where the next piece carries on."""
    ring = _ring()
    return Surface.of(
        np.vstack([ring, ring * SHOOT_TAPER + np.array([0, 1, 0])]),
        np.vstack([ring, ring]),
        np.zeros(6, np.int32),
        np.array([0, 1, 4, 3, 1, 2, 5, 4, 2, 0, 3, 5]),
        np.array([(0, 0), (0.02, 0), (0.02, 0.25), (0, 0.25)] * 3),
        np.full(3, 4),
        np.full(3, BARK),
    )


def _shoot_end() -> Surface:
    """A spike takes half the triangles. It runs on past 1, so as to be thick enough there."""
    ring = _ring()
    return Surface.of(
        np.vstack([ring, (0, 1 / (1 - END_TAPER), 0)]),
        np.vstack([ring, (0, 1, 0)]),
        np.zeros(4, np.int32),
        np.array([0, 1, 3, 1, 2, 3, 2, 0, 3]),
        np.array([(0, 0), (0.02, 0), (0.01, 0.25)] * 3),
        np.full(3, 3),
        np.full(3, BARK),
    )
