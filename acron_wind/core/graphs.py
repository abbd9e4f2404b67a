"""Forests and graphs as arrays. In a forest of parents, a root's parent is -1."""

import numpy as np

from .arrays import Floats, Ints, ragged, starts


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

    def from_sources(
        self, sources: Ints, head_start: Floats | float = 0.0, within: Floats | float = np.inf
    ) -> tuple[Floats, Ints]:
        """Each node's distance, at most `within`, and the edge by which it is reached, or -1."""
        distance, arrival = np.full(len(self._degree), within), np.full(len(self._degree), -1)
        distance[sources], front = head_start, sources
        while len(front):
            row, rank = ragged(self._degree[front])
            slot = self._first[front][row] + rank
            node, offer = self._beyond[slot], distance[front][row] + self._length[slot]
            is_nearer = offer < distance[node] * (1 - 1e-4)
            node, offer, slot = node[is_nearer], offer[is_nearer], slot[is_nearer]
            np.minimum.at(distance, node, offer)
            wins = offer == distance[node]
            arrival[node[wins]] = self._edge[slot[wins]]
            front = node[arrival[node] == self._edge[slot]]
        return distance, arrival
