"""An order of a plant's nodes in which each is followed by all that it carries."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from ..core.arrays import Floats, Ints, starts


@dataclass(frozen=True)
class DepthFirst:
    """Its sums take (..., nodes) values in this order, and are each one running sum."""

    node: Ints
    """(nodes,) the node at each place."""
    place: Ints
    """(nodes,) each node's place."""
    last: Ints
    """(nodes,) for each place, the last that it carries."""

    @classmethod
    def of(cls, first: Ints, stem: Ints, holder: Ints, generations: list[Ints]) -> Self:
        """`holder` is the (stems,) node that each hangs from, or -1. The rest are a Skeleton's."""
        parent, size = stem[holder], np.diff(first)
        for stems in generations[:0:-1]:
            np.add.at(size, parent[stems], size[stems])

        # Lay the nodes in a line, with room after each for the stems that hang from it.
        by_holder = holder.argsort(kind="stable")
        room, nodes = starts(size[by_holder]), np.arange(len(stem))
        in_line = nodes + room[holder[by_holder].searchsorted(nodes)]
        # Then shift each stem into its room, which has shifted with its parent.
        shift = holder + 1 - in_line[first[:-1]]
        shift[by_holder] += room[:-1]
        for stems in generations[1:]:
            shift[stems] += shift[parent[stems]]

        place, node = in_line + shift[stem], np.empty_like(nodes)
        node[place] = nodes
        return cls(node, place, (place[first[:-1]] + size - 1)[stem[node]])

    def subtree_sum(self, values: Floats) -> Floats:
        running = values.cumsum(axis=-1)
        total: Floats = running.take(self.last, axis=-1, mode="clip")
        total -= running
        total += values
        return total

    def path_sum(self, values: Floats) -> Floats:
        changes = values.astype(float, order="C")
        # A value leaves the sum again after the last node that it carries.
        for row in changes.reshape(-1, len(self.last)):
            row[1:] -= np.bincount(self.last, row)[:-1]
        return changes.cumsum(axis=-1, out=changes)
