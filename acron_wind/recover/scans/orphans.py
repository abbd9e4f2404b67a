"""Branches that a scan gives no parent, which would otherwise be trunks rooted in the air."""

from dataclasses import replace
from itertools import product

import numpy as np

from ...core.arrays import Bools, Floats, Ints, norm, ragged
from ...core.graphs import tops
from ...core.groups import cell_numbers, least_by
from ...core.polylines import project, segment_samples
from ..cylinders import Cylinders

STOUT = 0.25
"""The share of the thickest trunk's radius that another tree's has at least."""
LEVEL = 0.02
"""The share of the tree's height within which a stem starts on the ground."""
STEEPEST_GROUND = 0.5
UPRIGHT = 0.8
"""The least cosine of a trunk's lean."""
PARTS = 8
"""A search looks at one cylinder in each of so many parts of a cell, each way."""


def find_foot(wood: Cylinders) -> Floats:
    """Where the lowest stout stem starts."""
    starts = wood.start[_is_stout(wood)]
    foot: Floats = starts[starts[:, 2].argmin()]
    return foot


def join_orphans(wood: Cylinders, notes: list[str]) -> Cylinders:
    """With each on the nearest wood. The foot must be at the origin."""
    rise = wood.start[:, 2] - LEVEL * wood.end[:, 2].max()
    is_upright = (wood.end - wood.start)[:, 2] > UPRIGHT * wood.length
    is_uphill = _is_stout(wood) & is_upright & (rise < STEEPEST_GROUND * norm(wood.start[:, :2]))
    is_orphan = (wood.parent < 0) & (wood.start[:, 2] > 0) & (rise > 0) & ~is_uphill
    if not len(orphans := np.flatnonzero(is_orphan)):
        return wood
    # One may join another that starts nearer to the foot, and so they never go round in a ring.
    rank = np.zeros(len(wood), np.int64)
    rank[orphans[norm(wood.start[orphans]).argsort()]] = np.arange(len(orphans)) + 1
    carrier = _carriers(wood, orphans, rank[tops(wood.parent)])

    along, _ = project(wood.start[carrier], wood.end[carrier], wood.start[orphans])
    parent, may_continue = wood.parent.copy(), wood.may_continue.copy()
    parent[orphans], may_continue[orphans] = carrier, (along > 0.99) & (wood.heirs()[carrier] < 0)
    count = "1 branch" if len(orphans) == 1 else f"{len(orphans):,} branches"
    notes.append(f"{count} had no parent, and joined the nearest wood.")
    return replace(wood, parent=parent, may_continue=may_continue)


def _is_stout(wood: Cylinders) -> Bools:
    is_first = wood.parent < 0
    is_stout: Bools = is_first & (wood.radius >= STOUT * wood.radius[is_first].max())
    return is_stout


def _carriers(wood: Cylinders, orphans: Ints, rank: Ints) -> Ints:
    """For each, the nearest cylinder of a lower rank. The search widens until all have one.

    Wood that is thinner than the orphan counts as so many times farther: no limb hangs on a twig.
    """
    carrier, cost = np.zeros(len(orphans), np.int64), np.full(len(orphans), np.inf)
    waiting, reach = np.arange(len(orphans)), max(float(wood.length.mean()), 1e-3)
    while len(waiting):
        grid = _Grid(wood, reach, np.lexsort([-wood.radius, rank]))
        for shift in product((0, 1), repeat=3):
            asker, found = grid.near(wood.start[orphans[waiting]], shift)
            is_lower = rank[found] < rank[orphans[waiting[asker]]]
            asker, found = waiting[asker[is_lower]], found[is_lower]
            orphan = orphans[asker]
            _, distance = project(wood.start[found], wood.end[found], wood.start[orphan])
            gap = np.maximum(distance - wood.radius[found], distance / 10)
            offer = gap * np.maximum(wood.radius[orphan] / wood.radius[found], 1)
            best = least_by(asker, offer, len(orphans))
            best = best[best >= 0]
            best = best[offer[best] < cost[asker[best]]]
            carrier[asker[best]], cost[asker[best]] = found[best], offer[best]
        waiting, reach = waiting[cost[waiting] > reach / 2], 2 * reach
    return carrier


class _Grid:
    """Cylinders by the cubic cells that they pass through. Eight cells hold all within `reach`."""

    def __init__(self, wood: Cylinders, reach: float, preferred: Ints) -> None:
        self._size = 2 * reach
        row, point = segment_samples(wood.start[preferred], wood.end[preferred], reach)
        _, first = np.unique(_keys(point / self._size * PARTS), return_index=True)
        cell = _keys(point[first] / self._size)
        order = cell.argsort()
        self._cell, self._cylinder = cell[order], preferred[row[first[order]]]

    def near(self, points: Floats, shift: tuple[int, ...]) -> tuple[Ints, Ints]:
        """Pairs of a point's row and a cylinder, from one of the eight cells round each point."""
        cell = _keys(points / self._size - 0.5 + shift)
        first, last = (np.searchsorted(self._cell, cell, side) for side in ("left", "right"))
        row, step = ragged(last - first)
        return row, self._cylinder[first[row] + step]


def _keys(places: Floats) -> Ints:
    """One number for each unit cube."""
    return cell_numbers(np.floor(places).astype(np.int64))
