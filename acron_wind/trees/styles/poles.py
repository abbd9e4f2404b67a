"""Low-poly wood: each stem a pole of a few sides, which ends in a point."""

import numpy as np

from ...core import keys
from ...core.arrays import (
    TAU,
    Bools,
    Floats,
    Ints,
    across,
    cross,
    ragged,
    sideways,
    smoothstep,
    unit,
)
from ...skeleton import StemKind
from ..growth.terrain import Terrain
from ..meshing.builder import MeshBuilder
from .solids import Solids, loft
from .wood import Scaffold

MOST_SIDES = 9
FOOT = 2.2
"""In radii: how high a trunk's flare reaches."""


def plan_poles(wood: Scaffold, triangles: int) -> tuple[Ints, Ints]:
    """(stems,) sides and segments, as many as fit in so many triangles.

    Where even the coarsest do not fit, the thinnest stems get no segments.
    """
    skeleton, length = wood.skeleton, wood.length
    girth = skeleton.radius[skeleton.base] / skeleton.radius.max()
    is_trunk = skeleton.level == 0
    for fineness in np.geomspace(4, 0.2, 40):
        sides = np.rint(6 * fineness**0.5 * girth**0.45).clip(3, MOST_SIDES).astype(np.int64)
        claim = 0.4 + 6 * fineness * (length / length.max()) ** 0.7 * girth**0.2
        segments = np.minimum(claim, wood.ends - skeleton.base + 1).clip(1 + is_trunk).astype(int)
        segments *= length > 0
        cost = sides * (2 * segments - 1 + 2 * _has_foot(is_trunk, sides)) * (segments > 0)
        if cost.sum() <= triangles:
            break
    order = np.lexsort([-girth, skeleton.level])
    segments[order[np.cumsum(cost[order]) > triangles]] = 0
    return sides, segments


def make_poles(builder: MeshBuilder, sides: Ints, terrain: Terrain) -> Solids:
    """With so many sides on each of the full skeleton's stems. A solid's hue is its youth."""
    skeleton, sides = builder.skeleton, sides[builder.full_stem]
    is_trunk = skeleton.level == 0
    feet = np.flatnonzero(_has_foot(is_trunk, sides))
    ankle = np.minimum(FOOT * skeleton.radius[skeleton.base], skeleton.step[skeleton.base + 1] / 2)
    site = np.sort(np.append(np.arange(len(skeleton.stem)), skeleton.site_at(feet, ankle[feet])))
    stem, middle = skeleton.stem_at(site), skeleton.point_at(site)
    vertices = np.where(site == skeleton.tip[stem], 1, sides[stem])
    radius = skeleton.sample(skeleton.radius, site) * (vertices > 1) * (1 + 0.6 / vertices)
    is_sole = is_trunk[stem] & (site == skeleton.base[stem])
    radius *= 1 + is_sole * np.isin(stem, feet) * (0.15 + 0.7 * builder.traits.trunk.flare)

    tangent = skeleton.tangent_at(site)
    right = unit(across(sideways(unit(skeleton.chord))[stem], tangent))
    ring, rank = ragged(vertices)
    key = keys.derive(skeleton.key[stem[ring]], "corner", np.arange(len(ring)))
    angle = TAU * (rank + 0.12 * keys.signed(key, "angle")) / vertices[ring]
    way: Floats = right[ring] * np.cos(angle)[:, None]
    way += cross(tangent, right)[ring] * np.sin(angle)[:, None]
    reach = radius[ring] * (1 + (0.07 + 0.12 * is_sole[ring]) * keys.signed(key, "reach"))
    position = middle[ring] + way * reach[:, None]
    sole = np.flatnonzero(is_sole[ring])
    lowest = np.minimum(terrain.height(position[sole]), middle[ring[sole], 2])
    position[sole, 2] = lowest - 0.2 * reach[sole]

    youth = smoothstep(0.5, 0.15, skeleton.radius / skeleton.radius.max())
    youth[(skeleton.kind == StemKind.FROND)[skeleton.stem]] = 1
    light = builder.light.strength(middle)
    binding = builder.rings_at(site)
    tone, hue = 0.35 + 0.4 * light - 0.2 * is_sole, skeleton.sample(youth, site)
    return Solids(position, ring, tone[ring], hue[ring], loft(stem, vertices), binding)


def _has_foot(is_trunk: Bools, sides: Ints) -> Bools:
    return is_trunk & (sides >= 5)
