"""Upright stems for what has no surface to trace: crowns, stacks, and plants of only cards."""

import numpy as np

from ..core.arrays import Floats, Ints
from ..core.groups import extreme_by, mean_by
from .centrelines import Centrelines
from .cylinders import Cylinders
from .sorting import Kind
from .soup import Pieces

SEGMENTS = 6
SOFT_RADIUS = 0.005
"""Of a frond's or a crown's size: its stem's radius, until that is tuned to its weight."""


def find_cores(pieces: Pieces, kind: Ints) -> Centrelines:
    has_core = (kind == Kind.CROWN) | ((kind == Kind.TUBE) & (pieces.stack > 0))
    owner = np.flatnonzero(has_core)
    rider, along = np.full(len(pieces.piece), -1), np.zeros(len(pieces.piece))
    if len(owner):
        foot = np.where(pieces.stack > 0, pieces.bottom, 0.75 * pieces.bottom + 0.25 * pieces.top)
        foot = np.where(pieces.stands, pieces.bottom.clip(0), foot)[owner]
        tall = np.maximum(pieces.top[owner] - foot, 1e-9)
        points = np.flatnonzero(has_core[pieces.piece])
        core = np.searchsorted(owner, pieces.piece[points])
        rise = (pieces.position[points, 2] - foot[core]) / tall[core]
        rider[points], along[points] = core * SEGMENTS, rise * SEGMENTS
        middle, radius = _through_sections(pieces, points, core, rise)
    elif (kind <= Kind.FROND).any():
        foot, tall, middle, radius = np.zeros(0), np.zeros(0), np.zeros((0, 2)), np.zeros(0)
    else:
        owner, foot, tall = np.array([-1]), np.zeros(1), pieces.top.max(keepdims=True)
        middle = np.tile(pieces.centre[:, :2].mean(axis=0), (SEGMENTS + 1, 1))
        radius = (SOFT_RADIUS * tall).repeat(SEGMENTS + 1)

    heights = foot[:, None] + np.outer(tall, np.linspace(0, 1, SEGMENTS + 1))
    nodes, row = np.column_stack([middle, heights.ravel()]), np.arange(len(owner) * SEGMENTS)
    node = row + row // SEGMENTS
    cylinders = Cylinders(
        nodes[node],
        nodes[node + 1],
        np.maximum((radius[node] + radius[node + 1]) / 2, 1e-5),
        np.where(row % SEGMENTS, row - 1, -1),
        np.ones(len(row), bool),
    )
    return Centrelines(cylinders, owner.repeat(SEGMENTS), rider, along)


def _through_sections(
    pieces: Pieces, points: Ints, core: Ints, rise: Floats
) -> tuple[Floats, Floats]:
    """At each core's nodes: (nodes, 2) its middle, and its radius. `rise` is 0 to 1 along it."""
    _, first, section = np.unique(pieces.section[points], True, True)
    # All the cores are laid end to end, with a gap between them, and interpolated at once.
    level = mean_by(section, rise).clip(0, 1) + 2 * core[first]
    order = np.argsort(level)
    cores = np.arange(core.max() + 1)
    low, high = (
        extreme_by(core[first], level, len(cores), end) for end in (np.minimum, np.maximum)
    )

    def interpolate(values: Floats, of_core: Ints, share: Floats) -> Floats:
        at = np.clip(share + 2 * of_core, low[of_core], high[of_core])
        found: Floats = np.interp(at, level[order], mean_by(section, values)[order])
        return found

    flat = pieces.position[points, :2]
    line = np.column_stack([interpolate(axis, core, rise) for axis in flat.T])
    nodes = cores.repeat(SEGMENTS + 1), np.tile(np.linspace(0, 1, SEGMENTS + 1), len(cores))
    middle = np.column_stack([interpolate(axis, *nodes) for axis in flat.T])
    return middle, interpolate(np.hypot(*(flat - line).T), *nodes)
