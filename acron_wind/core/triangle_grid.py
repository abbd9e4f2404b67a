"""Finding the triangles that lie over points, as seen from above."""

from collections.abc import Iterator

import numpy as np

from .arrays import Bools, Floats, Ints, ragged, starts

PAIRS = 2**17
"""About so many are tested at once, which fits a processor's cache."""
ON_EDGE = 1e-9


class TriangleGrid:
    """Square cells, each with the triangles that may reach it. A cell's side is a power of two, and
    a corner of one is at the origin."""

    def __init__(self, corners: Floats, reach: Floats | float = 0.0) -> None:
        """`corners` is (triangles, 3, 2), and `reach` how far beyond its edges each one counts."""
        a, b, c = corners.swapaxes(0, 1)
        pad = np.reshape(reach, (-1, 1))
        low, high = np.minimum(np.minimum(a, b), c) - pad, np.maximum(np.maximum(a, b), c) + pad
        extent = high.max(axis=0) - low.min(axis=0)
        side = max(np.sqrt(2 * extent.prod() / max(len(a), 4096)), extent.max() / 4096, 1e-6)
        self.level = int(np.round(np.log2(side)))
        while True:
            first, last = self._cells(low), self._cells(high)
            across, along = (last - first + 1).T
            if across @ along <= 16 * len(a) + 2**16:
                break
            self.level += 1
        self.origin: Ints = first.min(axis=0)
        self.shape: Ints = last.max(axis=0) - self.origin + 1
        triangle, rank = ragged(across * along)
        x, y = np.divmod(rank, along[triangle])
        cell = ((first - self.origin) @ [self.shape[1], 1])[triangle] + x * self.shape[1] + y
        self._triangle = triangle[np.argsort(cell, kind="stable")]
        self._start = starts(np.bincount(cell, minlength=self.shape.prod()))

        (ux, uy), (vx, vy) = (b - a).T, (c - a).T
        twice = ux * vy - uy * vx
        inverse = np.array([vy, -vx, -uy, ux]) / np.where(np.abs(twice) > 1e-14, twice, np.nan)
        self._to_weights = np.column_stack([a, *inverse])

    def near(self, points: Floats) -> Iterator[tuple[Ints, Ints]]:
        """In batches: rows of the (points, 2), and of the triangles that share their cells."""
        x, y = (self._cells(points) - self.origin).T
        rows = np.flatnonzero((x >= 0) & (y >= 0) & (x < self.shape[0]) & (y < self.shape[1]))
        cell = x[rows] * self.shape[1] + y[rows]
        first = self._start[cell]
        counts = self._start[cell + 1] - first
        cuts = np.searchsorted(counts.cumsum(), np.arange(PAIRS, counts.sum(), PAIRS))
        for row, start, count in zip(
            *(np.split(v, cuts) for v in (rows, first, counts)), strict=True
        ):
            which, rank = ragged(count)
            yield row[which], self._triangle[start[which] + rank]

    def weights(self, points: Floats, triangle: Ints) -> tuple[Floats, Floats, Bools]:
        """Those of each triangle's second and third corner, and whether its point is within it."""
        ax, ay, *inverse = self._to_weights.take(triangle, axis=0).T
        x, y = points[:, 0] - ax, points[:, 1] - ay
        u, v = inverse[0] * x + inverse[1] * y, inverse[2] * x + inverse[3] * y
        return u, v, (u >= -ON_EDGE) & (v >= -ON_EDGE) & (u + v <= 1 + ON_EDGE)

    def greatest(self, values: Floats) -> Floats:
        """(columns, rows) in each cell, of a value that each triangle has. An empty cell has 0."""
        most = np.maximum.reduceat(np.append(values[self._triangle], 0), self._start[:-1])
        return np.where(np.diff(self._start) > 0, most, 0).reshape(self.shape)

    def _cells(self, points: Floats) -> Ints:
        return np.array(np.floor(points / 2.0**self.level), np.int64)
