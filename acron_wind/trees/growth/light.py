"""How much of the sky reaches each part of a crown.

A coarse grid in the manner of Palubicki et al., "Self-organizing Tree Models for Image Synthesis"
(2009): foliage shades the cells behind it, as seen from above and from the four sides.
"""

from functools import cached_property

import numpy as np

from ...core.arrays import Floats, Ints, sum_by, unit

CELLS = 18
OPTICAL_DEPTH = 2.6
"""The shade along a mean line through the crown, whatever its size or number of parts."""
SKY = ((0.16, 0.16), (0.16, 0.16), (0.0, 0.36))
"""The sky's shares from each end of each axis."""

_CORNERS = np.ravel_multi_index(np.indices((2, 2, 2)).reshape(3, 8, 1), (CELLS,) * 3)
_BELOW = np.tri(CELLS) - np.eye(CELLS) / 2
"""Sums the layers before each one, and half of its own."""


class Light:
    def __init__(self, foliage: Floats) -> None:
        """`foliage` is (points, 3) metres, each casting the same shade. It sets the precision."""
        by_axis = np.ascontiguousarray(foliage.T)
        low, high = by_axis.min(axis=1), by_axis.max(axis=1)
        self.cell = np.maximum(high - low, 0.2 * (high - low).max() + 1e-6) / (CELLS - 5)
        self.origin = (low + high) / 2 - self.cell * (CELLS - 1) / 2
        cell, share = self._corners(by_axis.T)
        shade = sum_by(cell.ravel(), share.ravel(), CELLS**3).astype(foliage.dtype, copy=False)
        shade *= OPTICAL_DEPTH * (CELLS - 5) ** 2 * 0.7 / len(foliage)

        self._light = light = np.zeros((CELLS,) * 3, shade.dtype)
        for axis, (share_below, share_above) in enumerate(SKY):
            # With the axis first, numpy goes through whole planes.
            layers = shade.reshape(light.shape).swapaxes(0, axis).reshape(CELLS, -1)
            below = _BELOW.astype(shade.dtype) @ layers
            lit = share_above * np.exp(below - below[-1] - layers[-1] / 2)
            if share_below:
                lit += share_below * np.exp(-below)
            light += lit.reshape(light.shape).swapaxes(0, axis)
        self._known = foliage, cell, share

    def at(self, points: Floats) -> tuple[Floats, Floats]:
        """(points,) the light, 0 to 1, and (points, 3) unit vectors towards more of it."""
        value, *slopes = self._read(points, self._light, *self._slopes)
        return value, unit(np.array(slopes).T)

    def strength(self, points: Floats) -> Floats:
        """(points,) the light alone."""
        return self._read(points, self._light)[0]

    @cached_property
    def _slopes(self) -> list[Floats]:
        return [*np.gradient(self._light, *self.cell)]

    def _read(self, points: Floats, *grids: Floats) -> list[Floats]:
        foliage, cell, share = self._known
        if points is not foliage:
            cell, share = self._corners(points)
        return [np.einsum("cp,cp->p", share, grid.take(cell, mode="clip")) for grid in grids]

    def _corners(self, points: Floats) -> tuple[Ints, Floats]:
        """(8, points) the cells around each point, and its trilinear share in each."""
        shares = np.empty((2, 3, len(points)), self.cell.dtype)
        place = np.subtract(points.T, self.origin[:, None], out=shares[1])
        place /= self.cell[:, None]
        low = np.floor(place.clip(0, CELLS - 1.001, out=place))
        place -= low
        np.subtract(1, place, out=shares[0])
        x, y, z = shares.swapaxes(0, 1)
        first = ((low[0] * CELLS + low[1]) * CELLS + low[2]).astype(np.intp)
        return first + _CORNERS, ((x[:, None] * y)[:, :, None] * z).reshape(8, -1)
