"""A creature on a route: which way it heads, how its body bends, and how it strides."""

from typing import NamedTuple, Self

import numpy as np

from ...core.arrays import TAU, UP, Bools, Floats, norm, smoothstep
from ...core.polylines import along, distances
from ...core.rotations import matrices_of_turns, turned
from .anatomy import BONES, CHAIN_OF, FIRST, FORWARDS, IS_LIMB, PARENT, Anatomy
from .posing import Marks, Motion

STRIDES = (0.35, 1.12)
"""The shortest and the longest, as shares of the gait's own. Past them only the pace changes."""
LEGGED_BEND, LEAST_TOW = 0.5, 0.25


class Course(NamedTuple):
    """What carries a creature that moves on the spot."""

    turn: Floats
    """(frames, bones, 3, 3)"""
    shift: Floats
    """(frames, 3) of the hips."""

    @classmethod
    def straight(cls, way: Floats) -> Self:
        """For (frames,) distances ahead."""
        return cls(np.broadcast_to(np.eye(3), (len(way), BONES, 3, 3)), np.outer(way, FORWARDS))

    @classmethod
    def along(cls, anatomy: Anatomy, leader: Marks, offsets: Floats, is_backing: bool) -> Self:
        """One mark goes by (frames, 3) offsets, and the rest of the body comes after it."""
        has_legs, step = anatomy.stands.any(), _steps(offsets)
        (start,) = leader.rest
        lead = anatomy.start[0, 1] - start[1]
        tow, way = max(lead, LEAST_TOW) if has_legs else LEAST_TOW / 3, np.cumsum(norm(step))
        angles = np.zeros((len(step), 2))
        for frame in range(1, len(step)):
            (x, y, z), level = step[frame] * (-1 if is_backing else 1), np.hypot(*step[frame, :2])
            miss = np.array([np.arctan2(x, -y), np.arctan2(-z, level)]) - angles[frame - 1]
            share = 1 - np.exp(-np.array([level, np.hypot(level, z)]) / tow)
            angles[frame] = angles[frame - 1] + ((miss + np.pi) % TAU - np.pi) * share
        # Each part of the trunk heads as the leader did when it was there.
        behind = (anatomy.start + anatomy.end)[:, 1] / 2 - start[1]
        behind = behind[np.where(IS_LIMB[CHAIN_OF], PARENT[FIRST[CHAIN_OF]], np.arange(BONES))]
        behind = LEGGED_BEND * (behind - lead / 2) if has_legs else behind
        yaw, pitch = (
            np.interp(way[:, None] - behind * (not is_backing), way, angle) for angle in angles.T
        )
        first = (way / tow).clip(max=1)[:, None]
        # On a slope, what stands on two legs stays upright.
        is_upright = anatomy.stands.sum() == 2
        turn = matrices_of_turns((yaw * first)[..., None] * UP)
        turn = turn @ matrices_of_turns(
            (pitch * first * (not is_upright))[..., None] * np.eye(3)[0]
        )
        return cls(turn, start + offsets - cls(turn, 0 * offsets).places(leader)[:, 0])

    @property
    def steps(self) -> Floats:
        """(frames,) how far the hips have come since the frame before."""
        return norm(_steps(self.shift))

    def carry(self, motion: Motion) -> Motion:
        shift = turned(self.turn[:, 0], motion.shift) + self.shift
        return Motion(self.turn @ motion.rotation, shift, motion.planted)

    def heights(self, marks: Marks) -> Floats:
        """(frames, marks) how far it raises each."""
        return self.places(marks)[..., 2] - marks.rest[:, 2]

    def places(self, marks: Marks) -> Floats:
        """(frames, marks, 3) on a creature that keeps still."""
        return marks.places(Motion(self.turn, self.shift, np.zeros((len(self.shift), 0), bool)))


def striding(steps: Floats, stride: float, frames_a_stride: float) -> tuple[Floats, Floats]:
    """(frames,) cycles done, and the stride's scale. As animals do, a faster creature both
    lengthens its stride and quickens it."""
    speed = np.maximum(steps, np.roll(steps, -1) * (np.arange(len(steps)) == 0))
    wanted = np.sqrt(speed * frames_a_stride / stride)
    scale = wanted.clip(*STRIDES)
    return np.cumsum(steps / (stride * scale)), scale * smoothstep(
        0, STRIDES[0] / 2, _spread(wanted)
    )


def in_leaps(route: Floats, is_aloft: Bools) -> Floats:
    """The same (frames, 3) way, covered only while it is off the ground."""
    flown = np.cumsum(is_aloft) - is_aloft[0]
    way = distances(route)
    places = flown / flown[-1] * way[-1] if flown[-1] else way
    return along(way, route, places)


def _steps(path: Floats) -> Floats:
    """(frames, 3) from the frame before. The first is 0."""
    return np.diff(path, axis=0, prepend=path[:1])


def _spread(values: Floats) -> Floats:
    """Over five frames, so that a sudden stop is no jolt."""
    return np.convolve(np.pad(values, 2, "edge"), np.ones(5) / 5, "valid")
