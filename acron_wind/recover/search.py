"""Finding the stem that is nearest to a point."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from ..core.arrays import Floats, Ints
from ..core.groups import cell_numbers
from ..core.polylines import project, segment_samples

Nearest = Callable[[Floats, Floats, int], Ints]
"""For points, queries and k: the (queries, k) rows of the nearest. Blender has the KD-tree."""


class Hit(NamedTuple):
    segment: Ints
    along: Floats
    """0 at its start to 1 at its end."""
    distance: Floats


def near_segments(
    nearest: Nearest, start: Floats, end: Floats, spacing: float, queries: Floats, k: int = 1
) -> Hit:
    """(queries, k) each: segments that pass near, found through points so far apart along them."""
    segment, points = segment_samples(start, end, spacing)
    segment = segment[nearest(points, queries, min(k, len(points)))]
    start, end = start.take(segment, axis=0), end.take(segment, axis=0)
    along, distance = project(start, end, queries[:, None])
    return Hit(segment, along, distance)


def gaps_to_edges(nearest: Nearest, edges: Floats, within: float, queries: Floats) -> Floats:
    """(queries,) how far each is from some (edges, 2, 3), to `within` so many metres."""
    edge, points = segment_samples(edges[:, 0], edges[:, 1], within)
    # A surface has many edges in each cell, and any one of them will do.
    _, kept = np.unique(cell_keys(points, within), return_index=True)
    found = edges[edge[kept[nearest(points[kept], queries, 1)[:, 0]]]]
    return project(found[:, 0], found[:, 1], queries)[1]


def cell_keys(points: Floats, size: float) -> Ints:
    """(points,) the same for those in one cell of a grid."""
    from_corner = np.array([axis - axis.min() for axis in points.T]).T
    return cell_numbers(np.rint(from_corner / size).astype(np.int64))
