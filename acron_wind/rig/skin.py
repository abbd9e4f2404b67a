"""The weights that bind points to joints."""

from typing import NamedTuple

import numpy as np

from ..core.arrays import Floats, Ints
from ..core.rotations import turned
from .joints import Pose

WEIGHT_STEPS = 255
"""Engines keep a weight in a byte."""


def less_the_fifth(weight: Floats) -> Floats:
    """(points, 5 or more) with four left in each row, so that a bone fades out before it is
    dropped. None is quite 0, and the rows no longer sum to 1."""
    faded: Floats = np.maximum(weight - np.partition(weight, -5, axis=1)[:, -5, None], 0) + 1e-12
    return faded


class Skin(NamedTuple):
    joint: Ints
    """(points, up to 4)"""
    weight: Floats
    """The same shape. Each row sums to 1."""

    def rounded(self) -> "Skin":
        """To whole steps that still sum to 1."""
        running = np.rint(np.cumsum(self.weight, axis=1) * WEIGHT_STEPS)
        return Skin(self.joint, np.diff(running, axis=1, prepend=0) / WEIGHT_STEPS)

    def deform(self, points: Floats, rest: Floats, pose: Pose) -> Floats:
        """(points, 3) by linear blend skinning. `rest` is (joints, 3) where the joints were."""
        moved, shift = np.zeros(points.shape), pose.head - turned(pose.rotation, rest)
        for joint, weight in zip(self.joint.T, self.weight.T, strict=True):
            rigid = turned(pose.rotation.take(joint, axis=0), points) + shift.take(joint, axis=0)
            moved += rigid * weight[:, None]
        return moved
