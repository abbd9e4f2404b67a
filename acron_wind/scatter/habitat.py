"""How well each place on a ground suits a forest, or one kind in it."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import reduce
from typing import NamedTuple

import numpy as np

from ..core import keys
from ..core.arrays import Floats, mix, smoothstep
from ..core.images import texels
from .footprint import Footprint
from .ground import Ground, GroundSpots
from .patch import Patch
from .settings import FARTHEST, UPRIGHT, Rules

GLADE, GROVE = 0.47, 0.62
"""The noise below which full clumping leaves the ground bare, and above which it thins nothing."""


class ImageMask(NamedTuple):
    values: Floats
    """(rows, columns) 0 to 1, bottom row first. It repeats, as a texture does."""
    uv: Floats
    """(2, triangles, 3) at the ground's corners."""

    def at(self, spots: GroundSpots) -> Floats:
        return texels(self.values, *map(spots.blend, self.uv))


@dataclass(frozen=True)
class Habitat:
    rules: Rules = field(default_factory=Rules)
    painted: Floats | None = None
    """(triangles, 3) a vertex group's weights at the ground's corners."""
    picture: ImageMask | None = None
    kept_off: Footprint | None = None
    crown: float = 1.0
    """The width that clumps are measured in."""
    seed: int = 0
    """Of the clumps."""
    patch: Patch | None = None

    def factors(
        self, ground: Ground, spots: GroundSpots, stem: Floats
    ) -> Iterator[tuple[str, Floats]]:
        """Each rule in force, as the panel names it, with the share of plants that it lets stand at
        each spot. `stem` is their radii."""
        rules = self.rules
        if rules.max_slope < UPRIGHT:
            yield "Max Slope", self._is_gentle(ground.slope[spots.triangle])
        if rules.min_altitude > -FARTHEST:
            yield "Min Altitude", self._faded(spots.blend(ground.altitude) - rules.min_altitude)
        if rules.max_altitude < FARTHEST:
            yield "Max Altitude", self._faded(rules.max_altitude - spots.blend(ground.altitude))
        if self.painted is not None:
            yield "Vertex Group", spots.blend(self.painted).clip(0, 1)
        if self.picture:
            yield "Image", self.picture.at(spots)
        if self.patch:
            yield "Reach", self.patch.at(spots.position[:, :2])
        if self.kept_off:
            yield "Keep Off", 1.0 - self.kept_off.touches(spots.position[:, :2], stem)
        if rules.clumping:
            place = spots.position[:, :2] / (rules.clump_size * self.crown)
            clumps = 0.7 * noise(place, self.seed) + 0.3 * noise(place * 2.3, self.seed + 1)
            yield "Clumping", mix(1.0, smoothstep(GLADE, GROVE, clumps), np.array(rules.clumping))

    def at(self, ground: Ground, spots: GroundSpots, stem: Floats) -> Floats:
        """(spots,) 0 to 1."""
        shares = (share for _, share in self.factors(ground, spots, stem))
        return reduce(np.multiply, shares, np.ones(len(spots)))

    def at_best(self, ground: Ground) -> Floats:
        """(triangles,) no less than it is anywhere on each."""
        rules, best = self.rules, self._is_gentle(ground.slope) * (ground.area > 0)
        if rules.min_altitude > -FARTHEST:
            best *= self._faded(reduce(np.maximum, ground.altitude.T) - rules.min_altitude)
        if rules.max_altitude < FARTHEST:
            best *= self._faded(rules.max_altitude - reduce(np.minimum, ground.altitude.T))
        return best if self.painted is None else best * reduce(np.maximum, self.painted.T)

    def survey(self, ground: Ground, likelihood: Floats, count: int) -> tuple[GroundSpots, Floats]:
        """As `Ground.survey`, but of its patch if that is the smaller."""
        if self.patch and np.pi * self.patch.radius**2 < ground.area @ likelihood:
            return self.patch.survey(ground, count)
        return ground.survey(likelihood, count)

    def _is_gentle(self, slope: Floats) -> Floats:
        return (slope <= self.rules.max_slope + 1e-6).astype(float)

    def _faded(self, inside: Floats) -> Floats:
        fade = self.rules.altitude_fade
        return (inside / fade).clip(0, 1) if fade else (inside >= -1e-6).astype(float)


def noise(place: Floats, seed: int) -> Floats:
    """(points,) 0 to 1, smooth between a random value at each whole (points, 2) place."""
    place = place @ [[0.8, 0.6], [-0.6, 0.8]] + 0.37  # So that no edge follows the ground's.
    cell = np.floor(place).astype(np.int64)
    across, along = smoothstep(0.0, 1.0, place - cell).T
    sides = []
    for step in (0, 1):
        column = keys.derive(keys.from_seed(seed), "column", cell[:, 0] + step)
        near, far = (keys.uniform(column, "row", cell[:, 1] + row) for row in (0, 1))
        sides.append(mix(near, far, along))
    return mix(sides[0], sides[1], across)
