"""What the rigger sees of a mesh: points that are spread evenly over its outline."""

from typing import NamedTuple, Self

import numpy as np

from ...core.arrays import Floats, Ints, area_vectors, dot, norm, ragged, unit
from ...core.triangles import blended, surface_samples

CANDIDATES, CELL = 6000, 1 / 22
"""Each cell, of this share of the mesh's size, gives a point before any gives a second."""


class Cloud(NamedTuple):
    """Its first points, however few, cover the whole."""

    point: Floats
    normal: Floats
    corners: Ints
    weights: Floats
    """(points, 3) the vertices that each is a blend of."""

    @classmethod
    def of(cls, position: Floats, triangles: Ints, count: int, seed: int = 0) -> Self:
        vector, random = area_vectors(position, triangles), np.random.default_rng(seed)
        triangle, weights = surface_samples(norm(vector), CANDIDATES)
        point = blended(weights, position[triangles[triangle]])
        place = (point - point.min(axis=0)) / (CELL * np.ptp(point, axis=0).max())
        cell = (place + random.random(3)).astype(np.int64) @ [1 << 12, 1 << 6, 1]
        order = np.argsort(cell + random.random(len(cell)))
        _, rank = ragged(np.unique(cell, return_counts=True)[1])
        rows = order[np.argsort(rank + random.random(len(rank)))[:count]]
        normal = unit(vector[triangle]) * outwards(position, triangles)
        return cls(point[rows], normal[rows], triangles[triangle[rows]], weights[rows])

    def blend(self, at_vertices: Floats) -> Floats:
        return blended(self.weights, at_vertices[self.corners])


def outwards(position: Floats, triangles: Ints) -> float:
    """-1 for a mesh that is inside out, as a mirrored object is."""
    arm = position[triangles[:, 0]] - position.mean(axis=0)
    return -1.0 if dot(arm, area_vectors(position, triangles)).sum() < 0 else 1.0


def frame_of(point: Floats) -> tuple[Floats, float]:
    """The origin and the size that put these points in a creature's space."""
    low, high = point.min(axis=0), point.max(axis=0)
    return np.append((low + high)[:2] / 2, low[2]), float((high - low).max())
