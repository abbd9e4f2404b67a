"""A plant as flat arrays: stems made of nodes, and the organs on them.

A *site* is a place on a stem's centre line: a node's index plus the fraction of the way to the
next node. Lengths are metres, in object space with Z up.
"""

from collections.abc import Callable, Sequence
from copy import copy
from dataclasses import dataclass, field, replace
from enum import IntEnum
from functools import cached_property
from typing import Self

import numpy as np

from ..core.arrays import Bools, Floats, Ints, norm, starts, unit
from ..core.keys import Keys
from ..core.tables import Table, filled
from .depth_first import DepthFirst

GROUND = -1.0
"""The fork of a stem that grows from the ground."""
STUB_RADII = 50
"""A dead stem that is shorter than so many of its radii does not bend."""


class StemKind(IntEnum):
    """Files keep these numbers."""

    WOOD = 0
    ROOT = 1
    DEAD = 2
    FROND = 3
    VINE = 4
    CLIPPED = 5
    """A hedge's twig."""
    BLADE = 6
    """A grass's leaf, or a sheaf of them."""
    HERB = 7
    """A stalk among grasses, which may flower at its tip."""


class StemEnd(IntEnum):
    """Files keep these numbers. A stem that is sawn or broken keeps its girth to its last node."""

    TAPERED = 0
    SAWN = 1
    BROKEN = 2


class OrganKind(IntEnum):
    """Files keep these numbers. NONE is bark."""

    NONE = 0
    LEAF = 1
    FLOWER = 2
    FRUIT = 3


@dataclass(frozen=True)
class Organs(Table):
    """What the stems bear: sprays on a grown tree, or single leaves."""

    site: Floats
    """(organs,) where each is attached."""
    direction: Floats
    """(organs, 3) unit vectors from base to tip."""
    normal: Floats
    """(organs, 3) unit vectors out of the upper face."""
    size: Floats
    """(organs,) metres from base to tip."""
    mass: Floats
    """(organs,) kg."""
    key: Keys
    """(organs,)"""
    kind: Ints = field(default_factory=filled(OrganKind.LEAF, np.int8))
    """(organs,) each one's OrganKind."""

    @property
    def leaves(self) -> Self:
        """Without the flowers and fruit, which come after them."""
        is_leaf = self.kind == OrganKind.LEAF
        return self if is_leaf.all() else self.take(is_leaf)

    @classmethod
    def none(cls) -> Self:
        numbers, vectors = np.empty(0), np.empty((0, 3))
        return cls(numbers, vectors, vectors, numbers, numbers, np.empty(0, np.uint64))


@dataclass(frozen=True)
class Skeleton(Table):
    """Stems of two or more nodes each, base to tip. A parent comes before its children."""

    _BY_NODE = ("position", "radius")
    """The other arrays have a row for each stem."""

    position: Floats
    """(nodes, 3)"""
    radius: Floats
    """(nodes,) above zero."""
    first: Ints
    """(stems + 1,) each stem's first node, then the node count."""
    fork: Floats
    """(stems,) the site on its parent where each stem grows, or GROUND."""
    key: Keys
    """(stems,) names each stem, the same in every pruned or reduced copy."""
    stiffness: Floats = field(default_factory=filled(1.0))
    """(stems,) a factor on the wood's stiffness, 1 unless the artist changed it."""
    kind: Ints = field(default_factory=filled(StemKind.WOOD, np.int8))
    """(stems,) each one's StemKind."""
    end: Ints = field(default_factory=filled(StemEnd.TAPERED, np.int8))
    """(stems,) each one's StemEnd."""
    organs: Organs = field(default_factory=Organs.none)

    def __len__(self) -> int:
        return len(self.fork)

    def take(self, rows: Ints | Bools) -> Self:
        """These stems, in the order that they had, with their organs. Take their parents too."""
        kept = np.zeros(self.stems, bool)
        kept[rows] = True
        nodes = kept[self.stem]
        removed_before = np.cumsum(~nodes)
        taken = self.renoded(
            np.diff(self.first) * kept,
            lambda values: values.compress(nodes, axis=0),
            lambda site: site - removed_before[site.astype(np.int64)],
        )
        return taken.bearing(taken.organs.take(kept[self.stem_at(self.organs.site)]))

    def bearing(self, organs: Organs) -> Self:
        """With these in place of its own."""
        return self.dressed(organs=organs)

    def dressed(self, **fields: Floats | Ints | Organs) -> Self:
        """With other radii, kinds, ends or organs. Its stems run as they did, so unlike `replace`
        it keeps all that has been cached."""
        vars(changed := copy(self)).update(fields)
        return changed

    @classmethod
    def join(cls, parts: Sequence[Self]) -> Self:
        """Several plants as one."""
        shifts, moved = starts(np.array([len(part.radius) for part in parts])), []
        for part, shift in zip(parts, shifts, strict=False):
            fork = np.where(part.fork < 0, GROUND, part.fork + shift)
            organs = replace(part.organs, site=part.organs.site + shift)
            moved.append(replace(part, first=part.base + shift, fork=fork, organs=organs))
        joined = super().join(moved)
        return replace(joined, first=np.append(joined.first, shifts[-1]))

    def renoded(
        self, nodes: Ints, at_nodes: Callable[[Floats], Floats], moved: Callable[[Floats], Floats]
    ) -> Self:
        """With so many (stems,) nodes, and without the stems that get none.

        `at_nodes` makes any array of the old nodes one of the new, and `moved` does so for sites.
        """
        kept, arrays = nodes > 0, self._fields()
        del arrays["first"], arrays["organs"]
        arrays["fork"] = np.where(self.fork < 0, GROUND, moved(np.maximum(self.fork, 0)))
        for name, values in arrays.items():
            arrays[name] = at_nodes(values) if name in self._BY_NODE else values[kept]
        organs = replace(self.organs, site=moved(self.organs.site))
        return type(self)(**arrays, first=starts(nodes[kept]), organs=organs)

    @property
    def stems(self) -> int:
        return len(self.fork)

    @property
    def base(self) -> Ints:
        """(stems,) each stem's first node."""
        return self.first[:-1]

    @cached_property
    def tip(self) -> Ints:
        """(stems,) each stem's last node."""
        return self.first[1:] - 1

    @cached_property
    def stem(self) -> Ints:
        """(nodes,) the stem that each node is on."""
        return np.arange(self.stems).repeat(self.first[1:] - self.base)

    @cached_property
    def parent(self) -> Ints:
        """(stems,) the stem that each grows from, or -1."""
        return np.where(self.fork < 0, -1, self.stem_at(self.fork))

    @cached_property
    def level(self) -> Ints:
        """(stems,) 0 for a trunk, 1 for its limbs, and so on."""
        level = np.zeros(self.stems, np.int64)
        ancestor = self.parent
        while (above_ground := ancestor >= 0).any():
            level += above_ground
            ancestor = np.where(above_ground, self.parent[ancestor], -1)
        return level

    @cached_property
    def generations(self) -> list[Ints]:
        """The stems of each level, trunks first."""
        return [np.flatnonzero(self.level == level) for level in range(self.level.max() + 1)]

    @property
    def is_root(self) -> Bools:
        """(stems,)"""
        is_root: Bools = self.kind == StemKind.ROOT
        return is_root

    @property
    def is_live(self) -> Bools:
        """(stems,) those that are neither roots nor dead."""
        is_live: Bools = ~self.is_root & (self.kind != StemKind.DEAD)
        return is_live

    @property
    def is_limb(self) -> Bools:
        """(stems,) the live ones that grow from a trunk."""
        is_limb: Bools = self.is_live & (self.level == 1)
        return is_limb

    @property
    def is_rigid(self) -> Bools:
        """(stems,) roots and dead stubs, which neither bend nor need bones."""
        is_short = self.length < STUB_RADII * self.radius[self.base]
        is_rigid: Bools = self.is_root | (
            is_short & (self.kind == StemKind.DEAD) & (self.level > 0)
        )
        return is_rigid

    @cached_property
    def previous(self) -> Ints:
        """(nodes,) the next node towards the ground. A trunk's base is its own."""
        previous = np.arange(len(self.radius)) - 1
        previous[self.base] = np.where(self.fork < 0, self.base, np.rint(self.fork))
        return previous

    @cached_property
    def depth_first(self) -> DepthFirst:
        holder = np.where(self.fork < 0, -1, self.previous[self.base])
        return DepthFirst.of(self.first, self.stem, holder, self.generations)

    @cached_property
    def segment(self) -> Floats:
        """(nodes, 3) from the previous node to each."""
        return self.position - self.position.take(self.previous, axis=0)

    @property
    def chord(self) -> Floats:
        """(stems, 3) from base to tip."""
        return self.position.take(self.tip, axis=0) - self.position.take(self.base, axis=0)

    @cached_property
    def step(self) -> Floats:
        """(nodes,) length of the segment that ends at each node; 0 at a stem's base."""
        step = np.empty(len(self.position), self.position.dtype)
        step[1:] = norm(self.position[1:] - self.position[:-1])
        step[self.base] = 0
        return step

    @cached_property
    def distance(self) -> Floats:
        """(nodes,) length along the stem from its base."""
        running = np.cumsum(self.step)
        return running - running[self.base][self.stem]

    @property
    def length(self) -> Floats:
        """(stems,)"""
        return self.distance[self.tip]

    @cached_property
    def tangent(self) -> Floats:
        """(nodes, 3) unit vectors along the stem."""
        heading = np.zeros((len(self.position) + 1, 3), self.position.dtype)
        heading[1:-1] = unit(self.position[1:] - self.position[:-1])
        heading[self.base] = 0
        return unit(heading[1:] + heading[:-1])

    def stem_at(self, site: Floats) -> Ints:
        return self.stem[site.astype(np.int64)]

    def point_at(self, site: Floats) -> Floats:
        return self.sample(self.position, site)

    def tangent_at(self, site: Floats) -> Floats:
        return unit(self.sample(self.tangent, site))

    def sample(self, values: Floats, site: Floats) -> Floats:
        """Interpolate (nodes, ...) values at sites."""
        node = site.astype(np.int64)
        share = (site - node).astype(values.dtype).reshape(-1, *[1] * (values.ndim - 1))
        here = values.take(node, axis=0)
        sampled = values.take(node + 1, axis=0, mode="clip")
        sampled -= here
        sampled *= share
        sampled += here
        return sampled

    def site_at(self, stem: Ints, distance: Floats) -> Floats:
        """The sites at these distances along these stems, held between base and tip."""
        base, scale = self.base[stem], self._scale
        site = np.interp(scale[base] + distance, scale, np.arange(len(scale), dtype=float))
        held: Floats = np.minimum(np.maximum(site, base), self.tip[stem])
        return held

    @cached_property
    def _scale(self) -> Floats:
        """(nodes,) a metre's gap between stems makes one rising scale of them all."""
        return np.cumsum(self.step) + self.stem
