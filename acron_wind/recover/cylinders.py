"""Cylinders that grow on one another, which is what scans, curves and meshes all come down to."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from ..core import keys
from ..core.arrays import Bools, Floats, Ints, norm, starts
from ..core.graphs import gather_below, sum_above, tops
from ..core.groups import least_by
from ..core.polylines import project
from ..core.tables import Table
from ..skeleton import Skeleton
from ..skeleton.model import GROUND


@dataclass(frozen=True)
class Cylinders(Table):
    """In metres, with Z up, in any order."""

    start: Floats
    end: Floats
    radius: Floats
    """Halfway along."""
    parent: Ints
    """-1 for one that grows from the ground."""
    may_continue: Bools
    """Whether it may be the next of its parent's stem, and not the first of a new one."""

    @classmethod
    def join(cls, parts: Sequence[Self]) -> Self:
        joined, is_root = super().join(parts), np.concatenate([part.parent for part in parts]) < 0
        joined.parent[is_root] = -1
        return joined

    def _counted(self) -> dict[str, int]:
        return {"parent": len(self)}

    @property
    def length(self) -> Floats:
        return norm(self.end - self.start)

    def heirs(self) -> Ints:
        """The child in which each one's stem goes on, which is the one that carries most, or -1."""
        carried = gather_below(self.parent, self.length * self.radius**1.5)
        rows = np.flatnonzero(self.may_continue & (self.parent >= 0))
        return np.append(rows, -1)[least_by(self.parent[rows], -carried[rows], len(carried))]

    def to_skeleton(self) -> tuple[Skeleton, Ints]:
        """With the node at which each cylinder starts. The trunk that carries most is stem 0."""
        row = np.arange(len(self.parent))
        is_head = (self.parent < 0) | (self.heirs()[self.parent] != row)
        within = np.where(is_head, -1, self.parent)
        heads = np.flatnonzero(is_head)
        carried = gather_below(self.parent, self.length * self.radius**2)
        heads = heads[np.lexsort([-carried[heads], sum_above(self.parent, is_head * 1.0)[heads]])]
        stem = np.zeros(len(row), np.int64)
        stem[heads] = np.arange(len(heads))
        stem = stem[tops(within)]
        first = starts(np.bincount(stem) + 1)
        node = first[stem] + sum_above(within, ~is_head * 1.0).astype(np.int64)

        position, (before, after) = np.empty((first[-1], 3)), np.empty((2, first[-1]))
        position[node + 1], position[first[:-1]] = self.end, self.start[heads]
        before[node + 1] = after[node] = self.radius
        before[first[:-1]], after[first[1:] - 1] = self.radius[heads], before[first[1:] - 1]

        carrier = self.parent[heads]
        along, _ = project(self.start[carrier], self.end[carrier], self.start[heads])
        fork = np.where(carrier < 0, GROUND, node[carrier] + along)
        key = keys.derive(keys.from_seed(0), "recovered", np.arange(len(heads)))
        skeleton = Skeleton(position, (before + after) / 2, first, fork, key)
        return _seated(skeleton), node


def _seated(skeleton: Skeleton) -> Skeleton:
    """With each stem starting on its parent's centre line, and no two nodes in one place."""
    position = skeleton.position.copy()
    for stems in skeleton.generations[1:]:
        position[skeleton.base[stems]] = skeleton.sample(position, skeleton.fork[stems])
    rank = np.arange(len(position)) - skeleton.base[skeleton.stem]
    is_repeat = (norm(np.diff(position, axis=0, prepend=position[:1])) < 1e-6) & (rank > 0)
    position[is_repeat, 2] += 1e-5 * rank[is_repeat]
    return replace(skeleton, position=position)
