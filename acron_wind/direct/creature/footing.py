"""The ground: feet stay where they are put down, and nothing sinks through it."""

import numpy as np

from ...core.arrays import UP, Bools, Floats, share_within
from ...core.groups import mean_by
from ...core.polylines import along
from .anatomy import CHAIN_OF, CHAINS, HEAD, LAST, NECK, RANK, SPINE, Anatomy, among
from .flesh import Flesh
from .posing import Marks, Motion, reach

MOST_SLIP, CLEARANCE = 0.4, 0.09
"""Shares of a leg's length: the most that a foot is moved, and the least that a step lifts it."""
HIPS_GIVE = 3e-4


def stride_of(flesh: Flesh, cycle: Motion) -> float:
    """How far the ground passes under a gait in one cycle."""
    back = flesh.soles.places(cycle)[..., 1]
    is_down = cycle.planted[:, flesh.anatomy.legs]
    steps = (np.roll(back, -1, axis=0) - back)[is_down & np.roll(is_down, -1, axis=0)]
    return max(float(np.median(steps)) * len(back), 0) if len(steps) else 0


def planted(flesh: Flesh, motion: Motion, ground: Floats, is_stepping: bool) -> Motion:
    """`ground` is (frames, legs) heights. A foot that is stepping also clears it between steps."""
    anatomy, frames = flesh.anatomy, np.arange(len(motion.shift))
    give = legs_give(anatomy)
    feet = flesh.soles.places(motion)
    wanted, floor = feet.copy(), ground.copy()
    for column, leg in enumerate(anatomy.legs):
        if not (is_down := motion.planted[:, leg]).any():
            continue
        down, length = frames[is_down], anatomy.lengths[leg]
        step = np.cumsum(np.diff(down, prepend=down[0]) > 1, dtype=np.int64)
        track = np.column_stack([feet[down, column, :2], ground[down, column]])
        slip = mean_by(step, track)[step] - track
        slip = along(down.astype(float), slip, frames.astype(float))
        wanted[:, column, :2] += (slip * share_within(slip, MOST_SLIP * length))[:, :2]
        floor[:, column] += slip[:, 2] + is_stepping * CLEARANCE * length * _arcs(is_down)
    # A foot turns as it is moved, which changes its lowest point.
    for _ in range(2):
        gap = floor - lowest(flesh, motion)[:, anatomy.legs]
        lift = np.where(motion.planted[:, anatomy.legs], gap, gap.clip(0))
        wanted[..., 2] = flesh.soles.places(motion)[..., 2] + lift
        motion = reach(motion, flesh.soles, wanted, give, HIPS_GIVE)
    return motion


def above_ground(flesh: Flesh, motion: Motion) -> Motion:
    """With limbs, head and tail bent up out of it, and the body raised if its trunk is under."""
    anatomy = flesh.anatomy
    is_free = anatomy.has & ~motion.planted.all(axis=0) & (np.arange(len(CHAINS)) != SPINE)
    for _ in range(2):
        depth = (-lowest(flesh, motion)).clip(0)
        motion = motion._replace(shift=motion.shift + np.outer(depth[:, SPINE], UP))
        depth = (depth - depth[:, SPINE, None]).clip(0)
        if len(sunk := np.flatnonzero(is_free & (depth.max(axis=0) > 1e-3))):
            ends = Marks.at_ends(anatomy, LAST[sunk])
            wanted = ends.places(motion) + depth[:, sunk, None] * UP
            motion = reach(motion, ends, wanted, _give(among(sunk)))
    return motion


def at_rest_on_ground(flesh: Flesh, fall: Motion) -> Motion:
    """The trunk ends on the ground, however stout it is."""
    drop = np.maximum.accumulate(np.abs(fall.shift[:, 2] - fall.shift[0, 2])) + 1e-6
    height = lowest(flesh, fall)[-1, : HEAD + 1]
    sink = np.outer(drop / drop[-1], UP) * next((x for x in height if np.isfinite(x)), 0)
    return fall._replace(shift=fall.shift - sink)


def legs_give(anatomy: Anatomy) -> Floats:
    """For `reach`. A foot turns less readily than its leg."""
    return np.where(anatomy.stands[CHAIN_OF], np.where(RANK < 2, 1, 0.3), 0)


def lowest(flesh: Flesh, motion: Motion) -> Floats:
    """(frames, chains) the height of each one's skin, and infinity where it has none."""
    height, chain = flesh.places(motion, flesh.hull)[..., 2], CHAIN_OF[flesh.bone[flesh.hull]]
    each = (height[:, chain == n].min(axis=1, initial=np.inf) for n in range(len(CHAINS)))
    found = np.column_stack(list(each))
    # A leg with no skin of its own still has an end.
    ends = Marks.at_ends(flesh.anatomy, LAST).places(motion)[..., 2]
    return np.where(np.isinf(found) & flesh.anatomy.stands, ends, found)


def _give(chains: Bools) -> Floats:
    """A head is lifted by its neck."""
    chains[NECK] |= chains[HEAD]
    return chains[CHAIN_OF] * 1.0


def _arcs(is_down: Bools) -> Floats:
    """(frames,) that rise from 0 to 1 and back through each swing, steeply at its ends."""
    frames, down = np.arange(len(is_down)), np.flatnonzero(is_down)
    share = np.interp(frames, down, np.arange(len(down))) % 1
    return np.sqrt(np.abs(np.sin(np.pi * share)))
