"""Forests and graphs as arrays. In a forest of parents, a root's parent is -1."""

import numpy as np

from .arrays import Floats, Ints, ragged, starts

NARROW_FRONT = 300
"""Nodes. A search takes about as long over this many as over one."""


def tops(parent: Ints) -> Ints:
    """Each node's root. A node under a cycle gets some node of that cycle."""
    top = np.where(parent < 0, np.arange(len(parent)), parent)
    for _ in range(len(parent).bit_length()):
        higher = top[top]
        if np.array_equal(higher, top):
            break
        top = higher
    return top


def sum_above(parent: Ints, values: Floats) -> Floats:
    """For each node, the sum of its own value and its ancestors'."""
    total, ancestor = values.astype(float), parent.copy()
    while len(rows := np.flatnonzero(ancestor >= 0)):
        total[rows] += total[ancestor[rows]]
        ancestor[rows] = ancestor[ancestor[rows]]
    return total


def gather_below(parent: Ints, values: Floats, combine: np.ufunc = np.add) -> Floats:
    """For each node, its own value combined with all its descendants'."""
    total, ancestor = values.astype(float), parent.copy()
    while len(rows := np.flatnonzero(ancestor >= 0)):
        combine.at(total, ancestor[rows], total[rows])
        ancestor[rows] = ancestor[ancestor[rows]]
    return total


def components(count: int, one: Ints, other: Ints) -> Ints:
    """(count,) numbers from 0, the same for nodes that these edges join."""
    label = np.arange(count)
    while (apart := label[one] != label[other]).any():
        one, other = label[one[apart]], label[other[apart]]
        np.minimum.at(label, np.maximum(one, other), np.minimum(one, other))
        label = tops(label)
    number: Ints = np.cumsum(label == np.arange(count), dtype=np.int64) - 1
    return number[label]


class Paths:
    """Shortest paths along undirected edges, from any number of sources at once."""

    def __init__(self, count: int, edges: Ints, length: Floats) -> None:
        order = np.argsort(edges.ravel(), kind="stable")
        self._degree = np.bincount(edges.ravel(), minlength=count)
        self._first = starts(self._degree)
        self._edge, self._beyond = order // 2, edges.ravel()[order ^ 1]
        self._length = length[self._edge]
        self._stride = 3 * float(length.mean()) if len(length) else 0.0

    def from_sources(
        self, sources: Ints, head_start: Floats | float = 0.0, within: Floats | float = np.inf
    ) -> tuple[Floats, Ints]:
        """Each node's distance, at most `within`, and the edge by which it is reached, or -1."""
        distance, arrival = np.full(len(self._degree), within), np.full(len(self._degree), -1)
        distance[sources], front = head_start, sources
        while len(front):
            # As in Meyer and Sanders's delta-stepping, the far part of a wide front waits. It
            # would else be overtaken by shorter ways, and be gone over again dozens of times.
            so_far = distance.take(front)
            is_due = (so_far <= so_far.min() + self._stride) | (len(front) <= NARROW_FRONT)
            row, rank = ragged(self._degree.take(due := front[is_due]))
            slot = self._first.take(due).take(row) + rank
            node, offer = (
                self._beyond.take(slot),
                so_far[is_due].take(row) + self._length.take(slot),
            )
            nearer = np.flatnonzero(offer < distance.take(node) * (1 - 1e-4))
            node, offer, edge = node[nearer], offer[nearer], self._edge[slot[nearer]]
            np.minimum.at(distance, node, offer)
            wins = offer == distance[node]
            arrival[node[wins]] = edge[wins]
            waiting = front[~is_due & (distance.take(front) == so_far)]
            front = np.concatenate([node[arrival[node] == edge], waiting])
        return distance, arrival
