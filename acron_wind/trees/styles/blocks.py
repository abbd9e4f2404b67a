"""A clipped hedge as a row of blocks, each cut to the faces of its own stretch."""

import numpy as np

from ...core import keys
from ...core.arrays import TAU, Floats, Ints, mix, norm
from ...core.groups import mean_by
from .clumps import clustered
from .habit import Habit
from .solids import Solids, loft, riding

FEWEST_TRIANGLES = 16
"""Of a block: a box."""
SHOULDER = 0.9
"""The share of its height at which a block's edge is bevelled."""
_WAYS = np.column_stack([wave(TAU * np.arange(16) / 16) for wave in (np.cos, np.sin)])


def make_blocks(habit: Habit, triangles: int, roughness: float) -> Solids:
    """In at most so many triangles. Each rides on the stem that is nearest to its middle."""
    skeleton, organs = habit.skeleton, habit.skeleton.organs
    tips = skeleton.point_at(organs.site) + organs.direction * organs.size[:, None]
    count = np.clip(round(len(skeleton.generations[0]) / 1.5), 1, triangles // FEWEST_TRIANGLES)
    block = clustered(tips * (1, 1, 0), int(count))
    middle = mean_by(block, tips)
    each = triangles // len(middle)
    sides = 4 if each < 48 else 8 if each < 160 else 16
    rings = int(np.clip(each // (2 * sides), 2, sides // 2 + 1))

    nodes = np.flatnonzero(skeleton.level[skeleton.stem] == 0)
    nearest = np.min([norm((tips - centre)[:, :2]) for centre in middle], axis=0)
    blocks = []
    for centre in middle:
        # It takes in a little of its neighbours, so that no gap opens between them.
        own = tips[norm((tips - centre)[:, :2]) < nearest + habit.spray]
        node = nodes[norm(skeleton.position[nodes] - centre).argmin(axis=0, keepdims=True)]
        blocks.append(_block(habit, own, node, (sides, rings), roughness))
    return Solids.join(blocks)


def _block(
    habit: Habit, tips: Floats, node: Ints, grid: tuple[int, int], roughness: float
) -> Solids:
    (sides, rings), skeleton = grid, habit.skeleton
    axes = _squared_up(tips[:, :2])
    plan, height = tips[:, :2] @ axes.T, tips[:, 2]
    low, high = np.quantile(height, [0, 0.97])
    levels = np.append(np.linspace(0, SHOULDER, rings - 1), 1) if rings > 2 else np.array([0, 1])
    # Round a square, from one of its corners.
    angle = TAU * (np.arange(sides) / sides + 1 / 8)
    square = np.column_stack([np.cos(angle), np.sin(angle)])
    square /= np.abs(square).max(axis=1, keepdims=True)

    points = []
    for level in levels:
        gap = np.abs(height - mix(low, high, level))
        band = plan[gap <= np.quantile(gap, 0.4 / rings)]
        middle, half = (band.max(axis=0) + band.min(axis=0)) / 2, np.ptp(band, axis=0) / 2 + 1e-3
        reach = ((band - middle) / half @ _WAYS.T).max(axis=0).clip(0.1)
        out = square / (square @ _WAYS.T / reach).max(axis=1, keepdims=True)
        out = mix(out, square, np.array(0.3)) * half
        out -= np.sign(out) * (level == 1 and rings > 2) * 0.15 * half.min()
        points.append(np.column_stack([(middle + out) @ axes, np.full(sides, level)]))
    position = np.vstack([points[0].mean(axis=0), *points, points[-1].mean(axis=0)])
    position[:, 2] = mix(low, high, position[:, 2])

    key = keys.derive(skeleton.key[:1], "block", node)
    jolt = keys.vectors(keys.derive(key, "corner", np.arange(len(position))), "jolt")
    position += jolt * roughness * habit.spray * (1 + 4 * habit.traits.shape.shagginess)
    vertices = np.array([1, *[sides] * rings, 1])
    return Solids(
        position,
        np.zeros(len(position), np.int64),
        0.15 + 0.62 * habit.height_share(position),
        mix(0.35, 0.65, keys.uniform(key, "hue")).repeat(len(position)),
        loft(np.zeros_like(vertices), vertices),
        riding(skeleton, node.astype(float), np.array([high - low + habit.spray])),
    )


def _squared_up(plan: Floats) -> Floats:
    """(2, 2) the axes of the smallest rectangle round (n, 2) points."""
    angle = np.linspace(0, TAU / 4, 18, endpoint=False)
    axes = np.array([[np.cos(angle), np.sin(angle)], [-np.sin(angle), np.cos(angle)]])
    area = np.ptp(np.einsum("ija,pj->iap", axes, plan), axis=2).prod(axis=0)
    best: Floats = axes[..., area.argmin()]
    return best
