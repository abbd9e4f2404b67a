"""What a recovered plant's foliage weighs, and the radii that it needs to carry that."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ..core import keys
from ..core.arrays import UP, Floats, Ints, norm, sum_by
from ..core.groups import least_by
from ..skeleton import Organs, Skeleton, StemKind, subtree_sum
from ..trees import Species
from ..trees.growth.foliage import cross_section
from ..trees.species.traits import Traits
from ..wind.compliance import DENSEST_SPRAY
from .frame import Frame
from .hanging import Hung
from .sorting import Kind
from .soup import Pieces

LIGHTEST, HEAVIEST = 0.05, 6.0
"""kg for each m² of foliage mesh, within which the pipe model has its say."""
SOFT_FOLIAGE = 0.5
"""kg/m², on a plant with no wood."""
DECIDUOUS_LOAD, EVERGREEN_LOAD = 250.0, 900.0
"""kg for each m² of trunk, of leaves alone. A species' load beyond that catches no more wind."""
SHED = 0.6
"""The power of that surplus by which lumps and fronds are lightened."""
LEAF_DRAG = 0.36
"""m²/kg of leaves alone. A species with as much is taken as it is."""
LEAFY_SPRAY = 2.2
"""Metres. A card that is longer than this is a picture of a branch, and weighs its wood too."""
SOLID_EXPOSURE = 0.4
"""How much wind a solid crown catches, over a sheet of the same area."""
SMALLEST_HEAD = 0.05
"""Of the plant's height. Smaller fruit, and a palm's scales, are not counted as foliage."""
THINNEST = 0.5
"""Of the radius that the pipe model gives a stem for the foliage that it carries."""


class Foliage(NamedTuple):
    """A row for each card, frond, crown and flower head."""

    site: Floats
    area: Floats
    size: Floats
    """Metres, of one that may be a picture of a branch or of a whole plant, or else 0."""
    kind: Ints

    @property
    def exposure(self) -> Floats:
        return self.area * np.where(self.kind == Kind.CROWN, SOLID_EXPOSURE, 1)


def find_foliage(
    pieces: Pieces, kind: Ints, frame: Frame, hung: Hung, match: Floats | None
) -> Foliage:
    own, site, is_card = frame.skeleton, hung.site.copy(), kind == Kind.CARD
    is_soft = np.isin(kind, (Kind.FROND, Kind.CROWN))
    size, points = pieces.size * is_card, np.flatnonzero(is_soft[pieces.piece])
    # What has no stem of its own weighs on the wood at its middle.
    off_centre = norm(pieces.position[points] - pieces.centre[pieces.piece[points]])
    middle = least_by(pieces.piece[points], off_centre, len(pieces))
    site[middle >= 0] = frame.site[points[middle[middle >= 0]]]
    stems = np.flatnonzero(frame.is_soft & (frame.piece >= 0))
    site[frame.piece[stems]] = own.site_at(stems, 0.6 * own.length[stems])
    size[frame.piece[stems]] = (own.length * (own.level == 0))[stems]
    is_head = (kind == Kind.RIGID) & (site > 0) & (pieces.size > SMALLEST_HEAD * pieces.top.max())
    rows = is_card | is_head | (is_soft & (match is None))
    return Foliage(site[rows], pieces.area[rows], size[rows], kind[rows])


def as_modelled(species: Species, skeleton: Skeleton, foliage: Foliage) -> Species:
    """With the load and the drag that suit an artist's foliage.

    A heavily laden species has little drag for each kg. But the wind reaches only so many kg on
    each m² of mesh, and lumps and fronds are stiffened to carry theirs, so both would stand still.
    """
    load, wood, area = species.sprays.load, species.wind, foliage.area
    surplus = max(load / (EVERGREEN_LOAD if species.leaf.evergreen else DECIDUOUS_LOAD), 1)
    if surplus == 1 or wood.leaf_drag >= LEAF_DRAG or not area.any():
        return species
    soft = area[foliage.kind != Kind.CARD].sum() / area.sum()
    reached = DENSEST_SPRAY * foliage.exposure.sum()
    crowding = np.clip(load * cross_section(skeleton) / reached, 1, surplus)
    drag = min(wood.leaf_drag * crowding ** (1 - soft) * surplus**soft, LEAF_DRAG)
    return species.changed(
        sprays={"load": round(load / surplus ** (SHED * soft))},
        wind={"leaf_drag": round(float(drag), 3)},
    )


def loaded(skeleton: Skeleton, foliage: Foliage, has_wood: bool, traits: Traits) -> Skeleton:
    site, area, size, _ = foliage
    total = traits.sprays.load * cross_section(skeleton) / max(area.sum(), 1e-12)
    mass = area * (np.clip(total, LIGHTEST, HEAVIEST) if has_wood else SOFT_FOLIAGE)
    upright = np.tile(UP, (len(site), 1))
    key = keys.derive(skeleton.key[:1], "leaf", np.arange(len(site)))
    # By the pipe model, that wood is as thick as its leaves need.
    load = max(traits.sprays.load, 100)
    pictured = np.maximum(size - LEAFY_SPRAY, 0)
    wood = traits.wind.wood_density * mass / load * pictured
    leaves = Organs(site, upright, upright, np.sqrt(foliage.exposure), mass + wood, key)

    # A modelled twig often ends in a point, and few of them carry what many real ones would.
    nodes = np.ceil(site).astype(np.int64)
    carried = subtree_sum(skeleton, sum_by(nodes, mass, len(skeleton.stem))).clip(0)
    needed = THINNEST * np.sqrt(carried / (np.pi * load))
    skeleton = replace(skeleton, radius=np.maximum(skeleton.radius, needed), organs=leaves)
    if traits.leaf.length == 1:
        is_frond = (skeleton.level > 0) & np.isin(np.arange(skeleton.stems), skeleton.stem_at(site))
        skeleton = replace(
            skeleton, kind=np.where(is_frond, np.int8(StemKind.FROND), skeleton.kind)
        )
    return skeleton
