"""The surface that plants stand on. Here, as in all this package, lengths are metres with Z up."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..core.arrays import Floats, Ints, cross, dot, unit
from ..core.tables import Table
from ..core.triangle_grid import TriangleGrid
from ..core.triangles import blended, surface_samples


@dataclass(frozen=True)
class GroundSpots(Table):
    """Places on a ground."""

    position: Floats
    triangle: Ints
    weights: Floats
    """(spots, 3) of that triangle's corners."""

    def blend(self, corners: Floats) -> Floats:
        """(spots,) from a value at each of the ground's (triangles, 3) corners."""
        return dot(corners.take(self.triangle, axis=0), self.weights)


class Ground:
    """What is slow is worked out when it is first asked for, which may be in a thread."""

    def __init__(self, corners: Floats, altitude: Floats | None = None) -> None:
        """`corners` is (triangles, 3, 3). The (triangles, 3) `altitude` is their Z unless given."""
        self.corners = corners
        self.altitude = self.height if altitude is None else altitude

    @cached_property
    def height(self) -> Floats:
        return np.ascontiguousarray(self.corners[..., 2])

    @cached_property
    def area(self) -> Floats:
        """(triangles,) as seen from above."""
        return np.abs(self._facing[:, 2]) / 2

    @cached_property
    def normal(self) -> Floats:
        return unit(self._facing) * np.where(self._facing[:, 2:] < 0, -1, 1)

    @cached_property
    def slope(self) -> Floats:
        return np.array(np.arccos(self.normal[:, 2].clip(0, 1)))

    @cached_property
    def _facing(self) -> Floats:
        a, b, c = self.corners.swapaxes(0, 1)
        return cross(b - a, c - a)

    @cached_property
    def grid(self) -> TriangleGrid:
        return TriangleGrid(self.corners[..., :2])

    def is_like(self, other: "Ground") -> bool:
        pairs = (self.corners, other.corners), (self.altitude, other.altitude)
        return all(np.array_equal(*pair) for pair in pairs)

    def under(self, points: Floats) -> tuple[Ints, GroundSpots]:
        """The rows of the (points, 2) that are over it, and its highest surface at each."""
        triangle, weights = np.full(len(points), -1), np.empty((len(points), 3))
        for row, near in self.grid.near(points):
            u, v, is_within = self.grid.weights(points.take(row, axis=0), near)
            hits = np.flatnonzero(is_within)
            row, near, u, v = row[hits], near[hits], u[hits], v[hits]
            found = np.column_stack([1 - u - v, u, v])
            if (np.diff(row) == 0).any():
                order = np.lexsort((dot(found, self.height[near]), row))
                top = order[np.diff(row[order], append=-1) != 0]
                row, near, found = row[top], near[top], found[top]
            triangle[row], weights[row] = near, found
        rows = np.flatnonzero(triangle >= 0)
        triangle, weights = triangle[rows], weights.take(rows, axis=0)
        z = dot(weights, self.height.take(triangle, axis=0))
        return rows, GroundSpots(np.column_stack([points.take(rows, axis=0), z]), triangle, weights)

    def survey(self, likelihood: Floats, count: int) -> tuple[GroundSpots, Floats]:
        """Spots spread by each triangle's `likelihood`, and the area that each stands for."""
        chance = self.area * likelihood
        triangle, weights = surface_samples(chance, count)
        spots = GroundSpots(blended(weights, self.corners[triangle]), triangle, weights)
        return spots, chance.sum() / count / likelihood[triangle]
