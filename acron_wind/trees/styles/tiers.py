"""A conifer's crown as a stack of skirts, each as wide as the boughs at its height."""

import numpy as np

from ...core import keys
from ...core.arrays import TAU, UP, Floats, mix, norm, ragged
from ...core.spirals import compass
from .habit import Habit
from .solids import Solids, loft, riding

FEWEST_SIDES, MOST_SIDES = 5, 26
OVERLAP = 0.7
"""In tiers: how far a skirt's point reaches past the next one's hem."""
CURVED_FROM, SCALLOPED_FROM = 60, 10
"""A skirt of so many triangles is curved, and one of so many sides has a zigzag hem."""
PROFILE = np.array([(0, 0.22, -0.3), (1, 0, 0.3), (0.5, 0.4, -0.04), (0, 1, -0.25)])
"""How far out, up and light a skirt is: under its middle, and at its hem, waist and point."""


def make_tiers(habit: Habit, count: int, triangles: int) -> Solids:
    """At most so many, in at most so many triangles. Each rides on the trunk."""
    height, radius = habit.points[:, 2], norm(habit.off_axis)
    top = height.max() + 0.5 * habit.spray
    bottom = max(float(np.quantile(height, 0.03)), 0.1 * top)
    slenderness = (top - bottom) / (np.quantile(radius, 0.9) + habit.spray)
    count = int(np.clip(count * (slenderness / 4) ** 0.4, 2, triangles // (2 * FEWEST_SIDES)))
    # They come closer towards the top, whose own is a slender spire.
    hems = mix(top, bottom, (1 - np.arange(count + 2) / (count + 0.35)).clip(0) ** 1.15)
    tier = (np.searchsorted(hems, height) - 1).clip(0, count - 1)
    reach = np.array([np.quantile(np.append(radius[tier == n], 0), 0.9) for n in range(count)])
    reach = np.maximum.accumulate(reach[::-1])[::-1] + 0.35 * habit.spray
    cone = reach[0] * ((top - hems[:count]) / (top - bottom)) ** 0.9
    reach = mix(reach, cone, np.array(0.5)) * habit.fullness * 1.08

    share = reach**0.6 / (reach**0.6).sum()
    allowed = 2 * FEWEST_SIDES + (triangles - 2 * FEWEST_SIDES * count) * share
    apexes = np.minimum(hems[1:-1] + OVERLAP * np.diff(hems)[1:], top)
    apexes[-1] = top
    key = keys.derive(habit.skeleton.key[:1], "tier", np.arange(count))[:, None]
    is_curved = triangles >= CURVED_FROM * count
    skirts = zip(key, hems, apexes, reach, allowed, strict=False)
    return Solids.join([_skirt(habit, *skirt, is_curved) for skirt in skirts])


def _skirt(
    habit: Habit,
    key: keys.Keys,
    hem: float,
    apex: float,
    reach: float,
    triangles: float,
    is_curved: bool,
) -> Solids:
    """From the middle of its hollow underside, by its hem and any waist, to its point."""
    sides = min(int(triangles / (3 if is_curved else 2)), MOST_SIDES)
    is_scalloped = sides >= SCALLOPED_FROM
    sides -= sides % 2 * is_scalloped
    vertices = np.array([1, sides, *[sides // 2] * (is_curved and is_scalloped), 1])
    ring, rank = ragged(vertices)
    out, up, tone = (PROFILE if len(vertices) == 4 else PROFILE[[0, 1, 3]])[ring].T

    corner = keys.derive(key, "corner", np.arange(len(ring)))
    is_notch = (ring == 1) & (rank % 2 == 1) & is_scalloped
    angle = (rank + 0.22 * keys.signed(corner, "angle")) / vertices[ring]
    angle = TAU * (angle + keys.uniform(key, "turn"))
    out = out * (1 - 0.2 * is_notch) * (1 + 0.1 * keys.signed(corner, "out")) * (1 + 0.8 / sides)
    sag = 0.05 + 0.08 * max(-habit.rise, 0)
    up = up + (ring == 1) * (is_scalloped * np.where(is_notch, sag, -sag))
    up += out * 0.05 * (keys.signed(corner, "up") + np.cos(angle + TAU * keys.uniform(key, "tilt")))

    height = mix(hem, apex, up)
    position: Floats = habit.skeleton.point_at(habit.on_trunk(height)) * (1, 1, 0)
    position += compass(angle) * (reach * out)[:, None]
    position += UP * height[:, None]
    return Solids(
        position,
        np.zeros(len(ring), np.int64),
        0.25 + tone - 0.12 * is_notch + 0.45 * habit.height_share(position),
        mix(0.25, 0.75, keys.uniform(key, "hue")).repeat(len(ring)),
        loft(np.zeros_like(vertices), vertices),
        riding(habit.skeleton, habit.on_trunk(np.array([(hem + apex) / 2])), np.array([reach])),
    )
