"""All that a scatter is worked out from, and the plants that it works with."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ..core import keys
from ..core.arrays import TAU, Floats, Ints
from ..core.tables import Table
from .ground import Ground, GroundSpots
from .habitat import Habitat
from .settings import LAYERS, Rows, Scatter

NO_DISCS: Floats = np.empty((0, 3))


class Figure(NamedTuple):
    """A prototype's measures, at a size of 1."""

    room: float
    """The radius that it keeps to itself, at a spacing of 1."""
    stem: float = 0.0
    """The radius within which no other stem may stand."""
    foot: float = 0.0
    """The radius over which it touches the ground."""
    height: float = 1.0
    leans: bool = False
    """Whether it tilts with a slope, as turf does."""
    skirt: float = 0.0
    """The radius of all that it has below head height."""


@dataclass(frozen=True)
class KindPlan:
    figures: Sequence[Figure]
    share: float = 1.0
    layer: int = 0
    """Its place in `LAYERS`."""
    habitat: Habitat = field(default_factory=Habitat)
    name: str = ""
    key: int = 0
    """Tells its candidates from those of the other kinds, whatever its place in the mix."""


@dataclass(frozen=True)
class Seedlings(Table):
    """Plants that have a place on the ground, if they get their turn."""

    position: Floats
    triangle: Ints
    prototype: Ints
    turn: Floats
    size: Floats
    priority: Floats
    """The forest's plants to a square metre at which it joins them."""
    spacing: Floats
    """That it keeps from those before it."""

    def discs(self, radii: Floats) -> Floats:
        """(seedlings, 3) from a radius for each prototype."""
        return np.column_stack([self.position[:, :2], radii[self.prototype] * self.size])


class Heirs(NamedTuple):
    """Plants that an earlier release placed. They come before all others."""

    place: Floats
    """(plants, 2)"""
    prototype: Ints
    turn: Floats
    size: Floats


@dataclass(frozen=True)
class Plan:
    """Its prototypes are numbered through the figures of one kind after another."""

    ground: Ground
    kinds: Sequence[KindPlan]
    settings: Scatter = field(default_factory=Scatter)
    habitat: Habitat = field(default_factory=Habitat)
    stems: Sequence[Floats] = (NO_DISCS,) * len(LAYERS)
    """For each layer, the (stems, 3) discs of other forests that it gives way to."""
    lines: Sequence[Floats] | None = None
    """Each (points, 2), if it is planted in rows along them."""
    rows: Rows = field(default_factory=Rows)
    heirs: Heirs | None = None
    planted: int = 0
    """How many of its count stand already, and are none of its business."""
    key: int = 0
    """Tells its candidates from those of the other forests on its ground."""

    @cached_property
    def kind_of(self) -> Ints:
        """(prototypes,)"""
        return np.arange(len(self.kinds)).repeat([len(kind.figures) for kind in self.kinds])

    @cached_property
    def layer_of(self) -> Ints:
        return np.array([kind.layer for kind in self.kinds])[self.kind_of]

    @cached_property
    def shares(self) -> Floats:
        """(prototypes,) which add up to 1."""
        shares = np.array([kind.share / len(kind.figures) for kind in self.kinds])[self.kind_of]
        return np.array(shares / shares.sum())

    @cached_property
    def berth(self) -> Floats:
        """(prototypes,) the radius that must be clear of what it keeps off."""
        skirt = self.measure("skirt") * self.settings.clear_low_crowns
        return np.maximum(self.measure("stem"), skirt)

    def measure(self, name: str) -> Floats:
        """(prototypes,) one of their figures' fields."""
        return np.array([getattr(f, name) for kind in self.kinds for f in kind.figures], float)

    def key_of(self, kind: KindPlan) -> keys.Keys:
        forest = keys.derive(keys.from_seed(self.settings.seed), "forest", self.key)
        return keys.derive(forest, "kind", kind.key)

    def suitability(self, spots: GroundSpots, stem: Floats, kinds: Sequence[int]) -> Floats:
        """(kinds, spots) by the forest's rules and each kind's own."""
        own = [self.kinds[kind].habitat.at(self.ground, spots, stem) for kind in kinds]
        return np.array(own) * self.habitat.at(self.ground, spots, stem)

    def size_of(self, key: keys.Keys) -> Floats:
        return 1 + self.settings.size_variation * keys.signed(key, "size")


def turn_of(key: keys.Keys) -> Floats:
    return keys.uniform(key, "turn") * TAU


def no_seedlings() -> Seedlings:
    whole, real = np.empty(0, np.int64), np.empty(0)
    return Seedlings(np.empty((0, 3)), whole, whole, real, real, real, real)
