"""The nearest point on a mesh's triangles."""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from ...core.arrays import Floats, Ints, area_vectors, cross, norm
from ...direct.takes import extent
from ..data.search import SurfaceSearch


class Spot(NamedTuple):
    place: Floats
    triangle: int
    weights: Floats
    """(3,) of the triangle's corners."""


class MeshSurface:
    def __init__(self, position: Floats, triangles: Ints) -> None:
        """At least one triangle must have an area."""
        self._position, self._triangles = position, triangles
        self._middle, self._size = extent(position, triangles)
        self._rows = np.flatnonzero(area_vectors(position, triangles).any(axis=1))

    @cached_property
    def _search(self) -> SurfaceSearch:
        """Only guides need it. Blender searches in single precision."""
        position = (self._position - self._middle) / self._size
        return SurfaceSearch(position, self._triangles[self._rows])

    def nearest(self, point: Floats) -> Spot:
        (place,), _, (row,) = self._search((point[None] - self._middle) / self._size)
        corners = self._position[self._triangles[self._rows[row]]]
        spokes = corners - (place * self._size + self._middle)
        weights = norm(cross(np.roll(spokes, 1, axis=0), np.roll(spokes, 2, axis=0)))
        weights /= weights.sum()
        return Spot(weights @ corners, self._rows[row], weights)

    def distance(self, point: Floats) -> float:
        return float(norm(self.nearest(point).place - point))
