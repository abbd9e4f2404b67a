"""An endless rain of places where a plant might stand, which depends on nothing but a key.

Each has an *arrival*: how many have come to a square metre by the time that it does. The first come
a dozen to each cell of a coarse grid, and the next to each cell of a grid twice as fine, and so on.
A place is keyed by its cell, so no change to a ground or a rule moves it.
"""

from functools import cache

import numpy as np

from ..core import keys
from ..core.arrays import Floats, Ints, ragged
from ..core.triangle_grid import TriangleGrid
from .patch import Patch

COARSEST = 13
"""The level of the first grid. A cell's side is two to the power of its level."""
EACH, BEFORE = 12, 4
"""How many arrive in a cell at its own level, and how many have come to it at coarser ones."""
LATTICE = 512
"""Places are whole steps of a metre over this, by which a plant is known again."""


def on_lattice(points: Floats) -> Floats:
    return np.round(points * LATTICE) / LATTICE


class Rain:
    """It falls only where it may be of use, and there only as long as it may."""

    def __init__(self, grid: TriangleGrid, best: Floats, patch: Patch | None = None) -> None:
        """`best` is the most that each of the grid's triangles suits a plant."""
        self._level, self._levels = grid.level, [(grid.origin, grid.greatest(best))]
        self.best, self._patch = float(best.max()), patch
        self._cells = cache(self._find_cells)

    def between(self, key: keys.Keys, start: float, end: float) -> tuple[keys.Keys, Floats, Floats]:
        """Keys, (places, 2) points and arrivals. A cell that suits by half gets those that arrive
        from half of `start` to half of `end`."""
        found: list[tuple[keys.Keys, Floats, Floats]] = [(key[:0], np.empty((0, 2)), np.empty(0))]
        level = COARSEST
        while end * self.best * (area := 4.0**level) > BEFORE:
            x, y, best = self._cells(level)
            first, last = (
                np.ceil(limit * area * best - BEFORE).clip(0, EACH).astype(np.int64)
                for limit in (start, end)
            )
            cell, rank = ragged(last - first)
            if len(cell):
                x, y, turn = x[cell], y[cell], first[cell] + rank
                own = keys.derive(keys.derive(key, "level", level), "column", x)
                own = keys.derive(own, "place", y * EACH + turn)
                place = np.column_stack([x + keys.uniform(own, "x"), y + keys.uniform(own, "y")])
                arrival = (BEFORE + turn + keys.uniform(own, "arrival")) / area
                found.append((own, on_lattice(place * 2.0**level), arrival))
            level -= 1
        own, place, arrival = map(np.concatenate, zip(*found, strict=True))
        return own, place, arrival

    def _find_cells(self, level: int) -> tuple[Ints, Ints, Floats]:
        """The columns and rows of those that suit at all, and how well at best."""
        while len(self._levels) <= level - self._level:
            self._levels.append(_halved(*self._levels[-1]))
        origin, best = self._levels[max(level - self._level, 0)]
        x, y = best.nonzero()
        x, y, best = self._in_patch(
            x + origin[0], y + origin[1], best[x, y], max(level, self._level)
        )
        parts = 2 ** max(self._level - level, 0)
        across, along = np.divmod(np.arange(parts**2), parts)
        x, y = (x[:, None] * parts + across).ravel(), (y[:, None] * parts + along).ravel()
        return self._in_patch(x, y, best.repeat(parts**2), level)

    def _in_patch(self, x: Ints, y: Ints, best: Floats, level: int) -> tuple[Ints, Ints, Floats]:
        if not self._patch:
            return x, y, best
        rows = self._patch.reaches(x, 2.0**level, 0) & self._patch.reaches(y, 2.0**level, 1)
        return x[rows], y[rows], best[rows]


def _halved(origin: Ints, best: Floats) -> tuple[Ints, Floats]:
    best = np.pad(best, np.column_stack([origin % 2, (origin + best.shape) % 2]))
    best = np.maximum(best[::2], best[1::2])
    return origin // 2, np.maximum(best[:, ::2], best[:, 1::2])
