"""Places on triangles: spread evenly over them, or where rays meet them."""

import numpy as np

from .arrays import Floats, Ints, ragged

PLASTIC = 1.324717957244746
"""Its powers step through a square more evenly than any others: Roberts's R2 sequence."""


def surface_samples(area: Floats, count: int) -> tuple[Ints, Floats]:
    """Evenly spread places on triangles: the triangle, and (count, 3) its corners' weights."""
    passed = np.rint(np.cumsum(area) / max(area.sum(), 1e-30) * count).astype(np.int64)
    triangle = np.arange(len(area)).repeat(np.diff(passed, prepend=0))
    turns = 0.5 + np.arange(len(triangle)) / np.array([[PLASTIC], [PLASTIC**2]])
    u, v = turns - np.floor(turns)
    u, v = np.where(u + v > 1, [1 - u, 1 - v], [u, v])
    return triangle, np.stack([u, v, 1 - u - v], axis=1)


def blended(weights: Floats, at_corners: Floats) -> Floats:
    """(places, ...) from (places, corners) and (places, corners, ...)."""
    blend: Floats = np.einsum("pc,pc...->p...", weights, at_corners)
    return blend


def pierced(corners: Floats) -> tuple[Ints, Floats]:
    """Those of the (triangles, 3, 2) that hold the origin, and for each corner of these twice the
    area that lies opposite, which is negative if they run clockwise."""
    x, y = corners.T
    areas = x[[1, 2, 0]] * y[[2, 0, 1]] - x[[2, 0, 1]] * y[[1, 2, 0]]
    rows = np.flatnonzero((areas > 0).all(axis=0) | (areas < 0).all(axis=0))
    return rows, areas.T[rows]


class Lattice:
    """The whole-numbered rays within the box of each of some (triangles, 3, 2)."""

    def __init__(self, corners: Floats) -> None:
        self._corners = corners
        self._low = np.ceil(corners.min(axis=1)).astype(np.int64)
        self._span = np.floor(corners.max(axis=1)).astype(np.int64) + 1 - self._low
        self.rays: Ints = self._span.prod(axis=1)

    def hits(self) -> tuple[Ints, Ints, Floats]:
        """Each one's triangle, its (hits, 2) ray, and (hits, 3) areas as `pierced` gives them."""
        triangle, rank = ragged(self.rays)
        ray = self._low[triangle] + np.column_stack(np.divmod(rank, self._span[triangle, 1]))
        rows, areas = pierced(self._corners[triangle] - ray[:, None].astype(self._corners.dtype))
        return triangle[rows], ray[rows], areas
