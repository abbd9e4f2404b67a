"""How far above its ground each tree that was placed by hand stands, which a sculpt keeps."""

from typing import NamedTuple, Self

import numpy as np

from ..core import keys
from ..core.arrays import Floats, norm
from ..core.transforms import transformed
from .ground import Ground

UNSEEN = 1e-6
"""Metres. A smaller rise is only rounding."""
LEVEL = 2e-5
"""A move that changes a point's Z by less is on the level."""


class Clearances(NamedTuple):
    """Trees are known by their exact positions, so one that is moved has to be measured again."""

    marks: keys.Keys
    """Sorted."""
    heights: Floats
    """In the forest's unit. NaN for a tree that is not over the ground."""

    @classmethod
    def none(cls) -> Self:
        return cls(np.empty(0, np.uint64), np.empty(0))

    @classmethod
    def of(cls, position: Floats, heights: Floats) -> Self:
        order = np.argsort(marks := _marks(position))
        return cls(marks[order], heights[order])

    def knows(self, position: Floats) -> bool:
        return bool(np.isin(_marks(position), self.marks).all())

    def at(self, position: Floats, otherwise: Floats) -> Floats:
        """(trees,) as each was measured, if it was, and if it is still over the ground."""
        row = np.searchsorted(self.marks, marks := _marks(position))
        is_known = np.append(self.marks, np.uint64(0))[row] == marks
        known = np.where(is_known, np.append(self.heights, np.nan)[row], np.nan)
        return np.where(np.isnan(known + otherwise), otherwise, known)


def heights_above(ground: Ground, frame: Floats, position: Floats) -> Floats:
    """(trees,) NaN beyond its edge. The (4, 4) `frame` leads from its space to the trees'."""
    local = transformed(np.linalg.inv(frame), position.astype(float))
    rows, spots = ground.under(np.nan_to_num(local[:, :2], posinf=0, neginf=0))
    heights = np.full(len(position), np.nan)
    heights[rows] = (local[rows, 2] - spots.position[:, 2]) * norm(frame[:3, 2])
    return heights


def reseated_after_edit(ground: Ground, frame: Floats, before: Floats, after: Floats) -> Floats:
    """(trees, 3) positions. One that was moved on the level keeps its height above the ground, and
    one that was moved aside and into the ground stands on it. Any other height was meant."""
    moved = np.flatnonzero(~np.isin(_marks(after[:, :2]), _marks(before[:, :2])))
    if not (len(moved) and len(before)):
        return after
    # Edit Mode numbers the points afresh, so a tree is known by its height.
    before, height = before[before[:, 2].argsort()], after[moved, 2]
    origin = before[np.searchsorted(before[:, 2], height - LEVEL).clip(max=len(before) - 1)]
    now, then = (heights_above(ground, frame, each) for each in (after[moved], origin))
    wanted = np.where(
        (np.abs(origin[:, 2] - height) < LEVEL) & ~np.isnan(then), then, now.clip(min=0)
    )
    seated = after.copy()
    seated[moved] = raised(after[moved], frame, np.nan_to_num(wanted - now))
    return seated


def raised(position: Floats, frame: Floats, rise: Floats) -> Floats:
    metres = rise / norm(frame[:3, 2])
    return position + np.outer(np.where(np.abs(metres) > UNSEEN, metres, 0), frame[:3, 2])


def _marks(position: Floats) -> keys.Keys:
    marks = keys.from_seed(0)
    for column in (position.astype(np.float32) + 0).view(np.int32).T:
        marks = keys.derive(marks, "value", column)
    return marks
