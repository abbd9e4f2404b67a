"""Making one surface of a stem and its parent: a hole is cut under each collar, and sewn to it."""

from typing import NamedTuple

import numpy as np

from ...core.arrays import TAU, Bools, Floats, Ints, ragged, starts, sum_by
from ...core.graphs import sum_above, tops
from ...core.groups import least_by
from .junctions import Junctions

MARGIN = 0.85
"""In faces: how far past the rim the hole reaches."""
NOTCH = 0.3
"""Radians round a hole: half the least width of a notch."""


class Grid(NamedTuple):
    """The faces that a hole may take, and their vertices."""

    face: Ints
    """(faces, 4) vertices, of which a triangle repeats one."""
    stem: Ints
    """(faces,)"""
    distance: Floats
    angle: Floats
    """(vertices,) each one's place on its stem."""


class Seams(NamedTuple):
    is_cut: Bools
    """(faces,) of the grid."""
    triangle: Ints
    """(triangles, 3) the vertices of those that take their place."""
    junction: Ints
    """(triangles,)"""


def fuse(grid: Grid, junctions: Junctions, rim: Ints, sides: Ints) -> Seams:
    """Each junction's rim has so many vertices, from that one. One whose hole has no simple
    outline stays apart."""
    face, owner = _holes(grid, junctions)
    junction, start, end = _outlines(grid.face[face], owner, len(junctions))

    # Each corner of the outline is sewn to the vertex of the rim that lies in its direction.
    at = junctions.take(junction)
    forward, aside = at.place(grid.distance[start], grid.angle[start])
    turn = np.arctan2(aside / at.half_width, forward / at.half_length)
    first = starts(np.bincount(junction, minlength=len(junctions)))[junction]
    is_last = np.diff(junction, append=-1) != 0
    swept = np.cumsum((np.diff(turn, prepend=0) + np.pi) % TAU - np.pi)
    count = sides[junction]
    ahead = np.rint(np.clip(swept - swept[first], 0, TAU) * count / TAU).astype(np.int64)
    apart = junction * (int(sides.max(initial=0)) + 1)
    here = np.maximum.accumulate(ahead + apart) - apart
    # An outline that does not go round its rim is sewn to it evenly.
    corners = np.bincount(junction, minlength=len(junctions))
    is_aside = np.isin(junction, junction[is_last & (2 * here < count)])
    here[is_aside] = ((np.arange(len(here)) - first) * count // corners[junction])[is_aside]
    steps = np.where(is_last, count, np.roll(here, -1)) - here
    here += np.rint(turn[first] * count / TAU).astype(np.int64)

    is_sewn = corners > 0
    is_sewn[junction[steps >= count - 1]] = False
    edges = np.flatnonzero(is_sewn[junction])
    row, rank = ragged(steps[edges])
    fans = edges[row]

    def on_rim(rows: Ints, step: Ints) -> Ints:
        return rim[junction[rows]] + (here[rows] + step) % count[rows]

    triangles = [
        np.column_stack([start[edges], end[edges], on_rim(edges, steps[edges])]),
        np.column_stack([start[fans], on_rim(fans, rank + 1), on_rim(fans, rank)]),
    ]
    is_cut = np.zeros(len(grid.face), bool)
    is_cut[face[is_sewn[owner]]] = True
    return Seams(is_cut, np.concatenate(triangles), junction[np.append(edges, fans)])


def _holes(grid: Grid, junctions: Junctions) -> tuple[Ints, Ints]:
    """The faces under the collars, and the junction that each lies deepest under."""
    faces = np.flatnonzero(np.isin(grid.stem, junctions.parent))
    low, right, high, left = grid.face[faces].T
    distance = (grid.distance[low] + grid.distance[high]) / 2
    length = np.abs(grid.distance[high] - grid.distance[low])
    width = np.maximum(
        *((grid.angle[b] - grid.angle[a]) % TAU for a, b in ((low, right), (left, high)))
    )
    angle = grid.angle[low] + ((grid.angle[high] - grid.angle[low] + np.pi) % TAU - np.pi) / 2

    apart = 4 * np.abs(grid.distance).max() + 1
    order = np.argsort(place := grid.stem[faces] * apart + distance, kind="stable")
    place, middle = place[order], junctions.parent * apart + junctions.distance
    nearest = order[np.searchsorted(place, middle).clip(0, len(order) - 1)]
    half_length = junctions.half_length + MARGIN * length[nearest]
    half_width = np.minimum(junctions.half_width + MARGIN * width[nearest], 2.2)
    reach = 1.3 * half_length + junctions.parent_radius * np.abs(junctions.cos) / junctions.sin
    first, last = np.searchsorted(place, [middle - reach, middle + reach])
    owner, rank = ragged(last - first)
    row = order[first[owner] + rank]
    near = np.cos(angle[row] - junctions.angle[owner]) > np.cos(half_width)[owner]
    near &= grid.stem[faces[row]] == junctions.parent[owner]
    owner, row = owner[near], row[near]
    forward, aside = junctions.take(owner).place(distance[row], angle[row])
    oval = forward / half_length[owner] + 1j * aside / half_width[owner]
    owner, row, oval = (values[np.abs(oval) < 1] for values in (owner, row, oval))
    depth, turn = np.abs(oval), np.angle(oval)

    # A collar that lies within a larger one would be an island, and gets a notch in its edge.
    largest = owner[least_by(row, -junctions.radius[owner], len(faces))[row]]
    free = sum_by(owner, (largest == owner) * 1.0, len(junctions))
    middle = least_by(owner, depth, len(junctions))
    inner = np.flatnonzero((middle >= 0) & (free <= 0.15 * np.bincount(owner, minlength=len(free))))
    depth[np.isin(owner, inner)] = np.inf
    claims = np.bincount(row[np.isfinite(depth)], minlength=len(faces))[row]
    for junction, host in zip(inner, largest[middle[inner]], strict=True):
        rows = np.flatnonzero(owner == host)
        towards = turn[rows[row[rows] == row[middle[junction]]]].sum()
        # A notch must open outwards, and not into a third hole.
        outer = rows[(claims[rows] == 1) & (depth[rows] > 0.55)]
        if len(outer):
            nearest = outer[(np.cos(turn[outer] - towards) + 2 * depth[outer]).argmax()]
            width = max(NOTCH, 2.2 / np.sqrt(len(rows)))
            owner[outer[np.cos(turn[outer] - turn[nearest]) > np.cos(width)]] = junction
    owner, row, depth = (values[np.isfinite(depth)] for values in (owner, row, depth))
    deepest = least_by(row, depth, len(faces))
    return faces[deepest >= 0], owner[deepest[deepest >= 0]]


def _outlines(face: Ints, owner: Ints, holes: int) -> tuple[Ints, Ints, Ints]:
    """The edges of each hole that has one simple outline, in order: their hole, start and end."""
    start, end = face.ravel().astype(np.int64), np.roll(face, -1, axis=1).ravel().astype(np.int64)
    hole, size = owner.repeat(4), int(face.max(initial=0)) + 1
    is_outer = ~np.isin((hole * size + start) * size + end, (hole * size + end) * size + start)
    order = np.argsort((hole * size + start)[is_outer])
    hole, start, end = (values[is_outer][order] for values in (hole, start, end))

    corner = hole * size + start
    following = np.searchsorted(corner, hole * size + end)
    first = np.searchsorted(hole, hole)
    following[following == first] = -1
    is_simple = np.ones(holes, bool)
    is_simple[hole[(following[tops(following)] >= 0) | (np.diff(corner, prepend=-1) == 0)]] = False
    following[~is_simple[hole]] = -1
    order = np.lexsort([-sum_above(following, np.ones(len(hole))), hole])
    order = order[is_simple[hole[order]]]
    return hole[order], start[order], end[order]
