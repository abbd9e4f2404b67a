"""A round part of a ground, to which small plants are confined where the whole is too large."""

from typing import NamedTuple

import numpy as np

from ..core.arrays import TAU, Bools, Floats, Ints, smoothstep
from ..core.spirals import GOLDEN, compass
from .ground import Ground, GroundSpots

FULL = 0.3
"""The share of its radius within which it thins nothing. The long fade hides its edge."""


class Patch(NamedTuple):
    centre: Floats
    """(2,)"""
    radius: float

    def at(self, points: Floats) -> Floats:
        """(points,) the share of plants that it lets stand at each of the (points, 2)."""
        return smoothstep(1.0, FULL, np.hypot(*(points - self.centre).T) / self.radius) ** 2

    def reaches(self, cells: Ints, side: float, axis: int) -> Bools:
        """Whether it overlaps each of a grid's columns, or on axis 1 its rows."""
        is_near: Bools = np.abs((cells + 0.5) * side - self.centre[axis]) <= self.radius + side / 2
        return is_near

    def survey(self, ground: Ground, count: int) -> tuple[GroundSpots, Floats]:
        """As the ground's own survey, whose spots could all miss it."""
        steps = np.arange(count) + 0.5
        way = compass(steps * TAU * (1 - GOLDEN))[:, :2]
        _, spots = ground.under(self.centre + way * np.sqrt(steps / count)[:, None] * self.radius)
        return spots, np.full(len(spots), np.pi * self.radius**2 / count)
