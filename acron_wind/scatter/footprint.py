"""What paths, clearings and objects cover of the ground."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..core.arrays import Bools, Floats
from ..core.polylines import project
from ..core.triangle_grid import TriangleGrid


@dataclass(frozen=True)
class Footprint:
    """What some triangles cover from above. A line is a triangle with two corners alike."""

    corners: Floats
    """(triangles, 3, 2)"""
    reach: Floats
    """(triangles,) how far beyond its edges each one counts."""
    widest: float = 0.0
    """The greatest radius of the discs that it is asked about."""

    @cached_property
    def _grid(self) -> TriangleGrid:
        return TriangleGrid(self.corners, self.reach + self.widest)

    def touches(self, points: Floats, radius: Floats) -> Bools:
        """(points,) for discs about the (points, 2)."""
        is_touched = np.zeros(len(points), bool)
        for row, triangle in self._grid.near(points):
            is_touched[row[self._grid.weights(points[row], triangle)[2]]] = True
            row, triangle = row[is_open := ~is_touched[row]], triangle[is_open]
            corners = self.corners[triangle]
            _, gaps = project(corners, np.roll(corners, 1, axis=1), points[row, None])
            is_touched[row[gaps.min(axis=1) < self.reach[triangle] + radius[row]]] = True
        return is_touched
