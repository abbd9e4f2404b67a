"""Nearest points, by Blender's own trees."""

from collections import deque
from collections.abc import Iterator
from itertools import chain, count, repeat
from operator import itemgetter
from typing import Any

import numpy as np
from mathutils.bvhtree import BVHTree
from mathutils.kdtree import KDTree

from ...core.arrays import Floats, Ints


def point_tree(points: Floats) -> KDTree:
    tree = KDTree(len(points))
    deque(map(tree.insert, _rows(points), count()), maxlen=0)
    tree.balance()
    return tree


def nearest(points: Floats, queries: Floats, k: int) -> Ints:
    """(queries, k) rows of the points."""
    tree = point_tree(points)
    rows = _rows(queries)
    hits = (
        map(tree.find, rows) if k == 1 else chain.from_iterable(map(tree.find_n, rows, repeat(k)))
    )
    return np.fromiter(map(itemgetter(1), hits), np.int64).reshape(-1, k)


def _rows(points: Floats) -> Iterator[tuple[float, ...]]:
    """A list for each point would keep Python's garbage collector going over them all."""
    return zip(*points.T.tolist(), strict=True)


def places_apart(groups: int, points: Floats) -> Floats:
    """(groups, 3) shifts that part these points' groups, so that each one's nearest is its own."""
    size = float(np.ptp(points, axis=0).max())
    return np.random.default_rng(0).random((groups, 3)) * 100 * size


class SurfaceSearch:
    """The nearest places on some triangles, and those that rays meet."""

    def __init__(self, position: Floats, triangles: Ints) -> None:
        # Blender searches in single precision, which is coarse far from the origin.
        self._origin = position[triangles[0, 0]] if len(triangles) else np.zeros(3)
        points = (position - self._origin).tolist()
        self._tree = BVHTree.FromPolygons(points, triangles.tolist(), all_triangles=True)

    def __call__(self, points: Floats) -> tuple[Floats, Floats, Ints]:
        """(points, 3) places, (points, 3) normals, and (points,) rows of the triangles."""
        hits: Any = map(self._tree.find_nearest, (points - self._origin).clip(-1e6, 1e6).tolist())
        found = np.array([(*place, *normal, row) for place, normal, row, _ in hits]).reshape(-1, 7)
        return found[:, :3] + self._origin, found[:, 3:6], found[:, 6].astype(np.int64)

    def free_run(self, origins: Floats, ways: Floats) -> Floats:
        """(rays,) how far each goes before it meets a triangle, or infinity."""
        runs = map(self._tree.ray_cast, (origins - self._origin).tolist(), ways.tolist())
        return np.array([np.inf if run[3] is None else run[3] for run in runs], float)
