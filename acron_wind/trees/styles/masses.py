"""A crown as a few rounded masses, one for each clump."""

from functools import cache

import numpy as np

from ...core import keys
from ...core.arrays import TAU, Floats, Ints, area_vectors, dot, mix, ragged, unit
from ...core.spirals import GOLDEN_ANGLE
from .clumps import Clumps
from .habit import Habit
from .solids import Solids, loft, riding

FEWEST_CORNERS, CURTAIN_CORNERS, MOST_CORNERS = 7, 14, 64
"""Of a mass. With fewer than the second, one that hangs is still a ball."""
UNDERSIDE = 0.78
"""A mass's depth below its middle, over its height above."""
ARCH = 0.22
"""The share of the way to the crown's middle that a curtain's top leans."""


def make_masses(habit: Habit, clumps: Clumps, triangles: int, roughness: float) -> Solids:
    """In at most so many triangles, which must be enough for `FEWEST_CORNERS` on each."""
    share = clumps.radius / clumps.radius.sum()
    spare = triangles // 2 - (FEWEST_CORNERS - 2) * len(clumps)
    corners = np.minimum(FEWEST_CORNERS + (spare * share).astype(np.int64), MOST_CORNERS)
    return Solids.join(
        [
            _mass(habit, clumps.take(np.array([index])), count, roughness)
            for index, count in enumerate(corners.tolist())
        ]
    )


def _mass(habit: Habit, clump: Clumps, corners: int, roughness: float) -> Solids:
    is_curtain = habit.weeps and corners >= CURTAIN_CORNERS
    ball, triangle = _curtain(clump.key, corners) if is_curtain else _ball(corners)
    corners = len(ball)
    turn = TAU * keys.uniform(clump.key, "turn")[0]
    cosine, sine = np.cos(turn), np.sin(turn)
    way = ball @ np.array([[cosine, sine, 0], [-sine, cosine, 0], [0, 0, 1]])
    # A coarse ball lies well inside its sphere.
    shape = way * (1 + 2.2 / corners)
    shape *= 1 + roughness * keys.signed(clump.key, "bump", np.arange(corners))[:, None]
    # A mass narrows the way that its sprays point, and one that does not hang is flat below.
    shape[:, :2] *= 1 - 0.25 * habit.rise * way[:, 2:] * (not is_curtain)
    underside = 1 if habit.is_shrub else np.interp(habit.rise, [-0.9, 0], [1, UNDERSIDE])
    shape[:, 2] *= np.where(way[:, 2] < 0, underside, 1)
    position = clump.centre + shape @ clump.axes[0]
    if habit.weeps:
        # It arches out of the crown before it falls.
        inwards = (habit.points.mean(axis=0) - clump.centre) * (1, 1, 0)
        position += ARCH * inwards * way[:, 2:].clip(0, 0.8) ** 2
    floor = habit.points[:, 2].min() * (not habit.is_shrub)
    position[:, 2] += 0.8 * np.maximum(floor - position[:, 2], 0)

    tone = 0.22 + 0.2 * way[:, 2] + 0.52 * habit.height_share(position)
    return Solids(
        position,
        np.zeros(corners, np.int64),
        tone + 0.08 * keys.signed(clump.key, "tone"),
        keys.uniform(clump.key, "hue").repeat(corners),
        triangle,
        riding(habit.skeleton, clump.node.astype(float), 2 * clump.radius),
    )


def _curtain(key: keys.Keys, corners: int) -> tuple[Floats, Ints]:
    """In place of a ball: a dome whose sides fall straight to a ragged hem."""
    sides = min((corners - 2) // 4, 8)
    vertices = np.array([1, 2 * sides, sides, sides, 1])
    ring, rank = ragged(vertices)
    out, up = np.array([[0, 0.9, 1.1, 0.78, 0], [-0.1, -0.35, 0.25, 0.76, 0.92]])[:, ring]
    is_point = (ring == 1) & (rank % 2 == 0)
    up = up - is_point * mix(0.3, 0.85, keys.uniform(key, "hem", np.arange(len(ring))))
    angle = TAU * rank / vertices[ring]
    shape = np.column_stack([out * np.cos(angle), out * np.sin(angle), up])
    return shape, loft(np.zeros_like(vertices), vertices)


@cache
def _ball(corners: int) -> tuple[Floats, Ints]:
    """So many points, spread unevenly over a unit sphere, and the triangles of their hull."""
    rank = np.arange(corners)
    height = 1 - (2 * rank + 1) / corners
    ring, angle = np.sqrt(1 - height**2), GOLDEN_ANGLE * rank
    points = np.column_stack([ring * np.cos(angle), ring * np.sin(angle), height])
    jitter = keys.vectors(keys.derive(keys.from_seed(corners), "ball", rank), "jitter")
    points = unit(points + 0.55 / np.sqrt(corners) * jitter)
    is_near = points @ points.T > 1 - 26 / corners
    is_near &= rank[:, None] < rank
    triangle = np.argwhere(is_near[:, :, None] & is_near[:, None] & is_near)
    normal = area_vectors(points, triangle)
    plane = dot(normal, points[triangle[:, 0]])
    triangle[plane < 0] = triangle[plane < 0, ::-1]
    is_outer = (normal * np.sign(plane)[:, None] @ points.T).max(axis=1) < np.abs(plane) + 1e-12
    return points, triangle[is_outer]
