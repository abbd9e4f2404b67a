"""Telling the trees that the artist has placed or deleted from those that were scattered.

A scattered tree is known by its place on the lattice. A few bytes for each are enough to notice
that it has been changed, or has gone.
"""

from dataclasses import dataclass, field
from itertools import product
from typing import Self

import numpy as np
from numpy.typing import NDArray

from ..core import keys
from ..core.arrays import Bools, Floats, Ints
from .candidates import LATTICE
from .placement import Placements

Marks = NDArray[np.uint64]
CHECK_BITS = np.uint64(16)


def places_of(stand: Placements, frame: Floats) -> Ints:
    """(trees,) a number for each place. The (4, 4) `frame` takes the lattice to their space."""
    return _place(_steps(stand, frame))


@dataclass(frozen=True)
class Ledger:
    seals: Marks = field(default_factory=lambda: np.empty(0, np.uint64))
    """Sorted, for each scattered tree: 32 bits from its place, and then 16 from all about it."""
    vacated: Marks = field(default_factory=lambda: np.empty(0, np.uint64))
    """The 32 bits of each place whose tree the artist has moved or deleted."""

    def audit(self, stand: Placements, frame: Floats) -> tuple[Bools, Self]:
        """(trees,) whether each is the artist's, and the ledger with the places since vacated."""
        seals = _seals(stand, frame)
        order = np.argsort(seals, kind="stable")
        row = np.searchsorted(seals[order], self.seals)
        is_there = np.append(seals[order], ~np.uint64(0))[row] == self.seals
        # Two trees may have one seal, by chance.
        twin = np.flatnonzero((np.diff(self.seals) == 0) & is_there[1:]) + 1
        twin = twin[np.append(seals[order], ~np.uint64(0))[row[twin] + 1] == self.seals[twin]]
        is_by_hand = np.ones(len(seals), bool)
        is_by_hand[order[np.append(row[is_there], row[twin] + 1)]] = False
        vacated = np.union1d(self.vacated, self.seals[~is_there] >> CHECK_BITS)
        return is_by_hand, type(self)(self.seals[is_there], vacated)

    def unrounded(self, stand: Placements, frame: Floats) -> Placements:
        """Each scattered tree as it was sealed, though rounding has since moved it a little."""
        position, lost = stand.position.astype(float), np.arange(len(stand.size))
        for nudge in np.array([(0, 0, 0), *product((-0.45, 0.45), repeat=3)]) / LATTICE:
            tried = stand.take(lost)
            tried = tried._replace(position=tried.position + frame[:3, :3] @ nudge)
            is_found = np.isin(_seals(tried, frame), self.seals)
            position[lost[is_found]], lost = tried.position[is_found], lost[~is_found]
        return stand._replace(position=position)

    def sealing(self, scattered: Placements, frame: Floats) -> Self:
        return type(self)(np.sort(_seals(scattered, frame)), self.vacated)

    def is_vacated(self, stand: Placements, frame: Floats) -> Bools:
        if not len(self.vacated):
            return np.zeros(len(stand.size), bool)
        return np.isin(_marks(places_of(stand, frame)), self.vacated)

    def packed(self) -> dict[str, np.ndarray]:
        """The steps between seals, a byte's place at a time, which deflates to 5 bytes a tree."""
        steps = np.diff(self.seals, prepend=np.uint64(0)).astype("<u8")
        return {"seals": steps.view(np.uint8).reshape(-1, 8).T[:6], "vacated": self.vacated}

    @classmethod
    def unpacked(cls, seals: np.ndarray, vacated: Marks) -> Self:
        steps = np.ascontiguousarray(np.pad(seals.T, ((0, 0), (0, 2)))).view("<u8").ravel()
        return cls(steps.cumsum(), vacated)


def _steps(stand: Placements, frame: Floats) -> Ints:
    """(trees, 3) of the lattice."""
    back = np.linalg.pinv(frame)
    steps = (stand.position.astype(np.float32) @ back[:3, :3].T + back[:3, 3]) * LATTICE
    return np.array(np.nan_to_num(steps).clip(-(2**31), 2**31).round(), np.int64)


def _place(steps: Ints) -> Ints:
    return steps[:, 0] * 2**32 + steps[:, 1]


def _marks(places: Ints) -> Marks:
    return keys.derive(keys.from_seed(0), "place", places) >> np.uint64(32)


def _seals(stand: Placements, frame: Floats) -> Marks:
    steps = _steps(stand, frame)
    check = keys.derive(keys.from_seed(0), "prototype", stand.prototype)
    check = keys.derive(check, "height", steps[:, 2])
    for column in (stand.turn, stand.size, *stand.tilt.T):
        check = keys.derive(check, "value", (column.astype(np.float32) + 0).view(np.int32))
    return _marks(_place(steps)) << CHECK_BITS | check >> (np.uint64(64) - CHECK_BITS)
