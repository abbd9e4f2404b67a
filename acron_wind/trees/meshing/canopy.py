"""The foliage of a mesh: which sprays it shows, as what, and how they are shaded."""

from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np

from ...core import keys
from ...core.arrays import UP, Bools, Floats, Ints, across, cross, norm, unit
from ...core.surface import Surface
from ...skeleton import Organs, Skeleton
from ..species.leaf import Leaf
from ..species.traits import Traits
from ..textures import BOUGH, LEAF, SPRAYS, Picture, tile_covers
from ..textures.atlas import seasonal_spray
from . import templates
from .fans import GRIDS, fans
from .templates import Template

MODELLED_SPRAYS = 4
"""How many different ones take turns on a tree."""
BOUGH_BELOW = 0.55
"""Where less than this share of the sprays fit, each card shows a bough of several."""
TWIG_COVER = 1.6
"""A twig covers this much more than a card of its area, which is mostly seen at a slant."""


@dataclass(frozen=True)
class OwnOrgan:
    """What an artist has put in place of the species' leaf, flower or fruit."""

    picture: Picture | None = None
    surface: Surface | None = None
    """One part, from the origin to Y = 1. A leaf faces +Z."""


@dataclass(frozen=True)
class Canopy:
    """A choice of sprays, and the templates that take turns to stand for them."""

    shown: Ints
    """(shown,) indices into the skeleton's organs."""
    templates: list[Template]
    lengthen: float = 1.0
    widen: float = 1.0

    @property
    def triangles(self) -> int:
        return len(self.shown) * max(template.surface.triangles for template in self.templates)

    @property
    def vertices(self) -> int:
        return len(self.shown) * max(len(template.surface.part) for template in self.templates)

    def turns(self, leaves: Organs) -> list[tuple[Template, Bools]]:
        """Each template, and which of these sprays it stands for."""
        turn = (keys.uniform(leaves.key, "template") * len(self.templates)).astype(np.int64)
        return [(template, turn == index) for index, template in enumerate(self.templates)]


def plan_canopy(traits: Traits, own: OwnOrgan, leaves: Organs, triangles: int) -> Canopy:
    """The best foliage that fits in so many triangles. 0 is no limit."""
    looks = traits.leaf.uncoloured(), traits.season, own.picture
    everything = np.arange(len(leaves))
    if traits.leaf.is_winged:
        # The cover lays these along their midribs.
        return Canopy(everything[:0], _cards(*looks, SPRAYS, is_bent=False))
    if traits.leaf.is_fan and not (own.picture or own.surface):
        return _fans(traits.leaf.curl, leaves, triangles)
    is_spray = own.picture and own.picture.is_spray and traits.season != "BARE"
    # Modelling takes long, and a leaf is at least a triangle.
    fewest = 0 if is_spray else len(leaves) * len(seasonal_spray(looks[0], 0, looks[1]).leaf_key)
    if not (is_spray or 0 < triangles < fewest):
        sprays = _with_leaf(*looks[:2], own.surface) if own.surface else _modelled(*looks)
        best = Canopy(everything, sprays)
        if not triangles or best.triangles <= triangles:
            return best
    if not triangles or 2 * len(leaves) <= triangles:
        is_bent = not triangles or 4 * len(leaves) <= triangles
        return Canopy(everything, _cards(*looks, SPRAYS, is_bent))

    shown = _some(leaves, triangles // 2)
    share = len(shown) / len(leaves)
    if traits.leaf.length == 1:
        return Canopy(shown, _cards(*looks, SPRAYS, is_bent=False), widen=share**-1.3)
    tiles = (BOUGH,) if share < BOUGH_BELOW else SPRAYS
    fills = [opaque_share(traits, own, shown_tiles) for shown_tiles in (SPRAYS, tiles)]
    enlarge = float(np.sqrt(fills[0] / fills[1] / share))
    # Very large cards overlap less and reach past the outline, so less area covers as much.
    enlarge = min(enlarge, 0.6 + 0.7 * enlarge)
    return Canopy(shown, _cards(*looks, tiles, is_bent=False), enlarge, enlarge)


def _fans(curl: float, leaves: Organs, triangles: int) -> Canopy:
    """Where not all of the coarsest fit, those that are left are larger."""
    for grid in range(bool(triangles), len(GRIDS)):
        best = Canopy(np.arange(len(leaves)), list(map(templates.whole, fans(curl, grid))))
        if not triangles or best.triangles <= triangles:
            return best
    shown = _some(leaves, triangles * len(leaves) // best.triangles)
    enlarge = min((len(leaves) / max(len(shown), 1)) ** 0.35, 2.0)
    return Canopy(shown, best.templates, enlarge, enlarge)


def _some(leaves: Organs, count: int) -> Ints:
    """A lower count picks some of the same."""
    return np.sort(np.argsort(keys.uniform(leaves.key, "shown"))[:count])


def opaque_share(traits: Traits, own: OwnOrgan, tiles: tuple[int, ...] = SPRAYS) -> float:
    """Of these tiles' squares. It does not wait for the atlas."""
    covers = tile_covers(traits.leaf.uncoloured(), traits.season, own.picture)
    return max(float(np.mean([covers[tile] for tile in tiles])), 1e-3)


@lru_cache(maxsize=32)
def _cards(
    shape: Leaf, season: str, picture: Picture | None, tiles: tuple[int, ...], is_bent: bool
) -> list[Template]:
    covers = tile_covers(shape, season, picture)
    if is_bent:
        cards = [card for tile in tiles for card in templates.bent_cards(covers[tile], tile)]
    else:
        cards = [templates.plain_card(shape, covers[tile], tile) for tile in tiles]
    return [replace(card, keeps_hue=picture is not None) for card in cards]


@lru_cache(maxsize=16)
def _modelled(shape: Leaf, season: str, picture: Picture | None) -> list[Template]:
    forms = templates.leaf_forms(shape, tile_covers(shape, season, picture)[LEAF])
    sprays = []
    for variant in range(MODELLED_SPRAYS):
        # Where a spray is one leaf, the sprays take turns at the forms.
        taken = [forms[variant % len(forms)]] if shape.length == 1 else forms
        sprays.append(templates.modelled(seasonal_spray(shape, variant, season), taken, season))
    return [replace(spray, keeps_hue=picture is not None) for spray in sprays]


def _with_leaf(shape: Leaf, season: str, leaf: Surface) -> list[Template]:
    sprays = (seasonal_spray(shape, variant, season) for variant in range(MODELLED_SPRAYS))
    return [replace(templates.modelled(s, [leaf], season), keeps_hue=True) for s in sprays]


def making_up_for(canopy: Canopy, leaves: Organs, lost_wood: float, fill: float) -> Canopy:
    """With its cards enlarged to cover as much again as `lost_wood` m² of silhouette did.

    `fill` is the opaque share of a spray's square. On a bare tree, twigs are much of what shows.
    """
    if not len(leaves) or len(canopy.templates[0].card) > 1:
        return canopy
    enlarge = float(np.sqrt(1 + TWIG_COVER * max(lost_wood, 0) / (fill * (leaves.size**2).sum())))
    return replace(canopy, lengthen=canopy.lengthen * enlarge, widen=canopy.widen * enlarge)


def spray_frames(canopy: Canopy, full: Skeleton, reduced: Skeleton) -> tuple[Organs, Floats]:
    """The shown sprays on the reduced skeleton, and their (shown, 3, 3) X, Y and Z axes.

    A spray whose twig is gone reaches from its new anchor to where its tip was.
    """
    before, leaves = full.organs.take(canopy.shown), reduced.organs.take(canopy.shown)
    tip = full.point_at(before.site) + before.direction * before.size[:, None]
    reach = tip - reduced.point_at(leaves.site)
    size = np.clip(norm(reach), leaves.size * canopy.lengthen, leaves.size * canopy.lengthen * 1.25)
    direction = unit(reach + 1e-3 * before.direction)
    normal = unit(across(leaves.normal + 1e-3 * UP, direction))
    right = cross(direction, normal) * (canopy.widen / canopy.lengthen)
    axes = np.stack([right, direction, normal], axis=1) * size[:, None, None]
    return replace(leaves, direction=direction, normal=normal, size=size), axes
