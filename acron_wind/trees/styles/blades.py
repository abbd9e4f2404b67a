"""Fronds, fans and single leaves as solids, each folded along its middle."""

from dataclasses import replace

import numpy as np

from ...core import keys
from ...core.arrays import (
    UP,
    Floats,
    Ints,
    across,
    cross,
    mix,
    norm,
    ragged,
    sideways,
    sum_by,
    unit,
)
from ...core.groups import extreme_by
from ...skeleton import Organs, Skeleton, ancestor_at
from ..meshing.thinning import spread_out
from ..textures.fronds import FAN_SPREAD
from .habit import Habit
from .solids import Solids, loft, riding

FEWEST_RIBS, MOST_RIBS, TOOTHED_FROM = 2, 17, 6
"""The rings of a frond, between its two points. One with enough of them has a toothed edge."""
SLENDEREST = 0.1
"""The half width of a frond that stands for several, over its length."""
RING_TRIANGLES, SPINDLE_TRIANGLES = 6, 6
"""What each ring adds to a ribbon, and a whole spindle."""
CANE_LEAF = 0.56
"""The share of its cane's length that a leaf would have if it were the only one."""
FOLD = 0.42
"""How far a frond's edges lie below its midrib, as a share of its half width."""


def make_blades(habit: Habit, triangles: int) -> Solids:
    """In at most so many triangles. Where not all fit, those that are left are wider."""
    return (_fans if habit.traits.leaf.is_fan else _fronds)(habit, triangles)


def _fronds(habit: Habit, triangles: int) -> Solids:
    """Each follows its stem, and bends with it."""
    skeleton, leaf, organs = habit.skeleton, habit.traits.leaf, habit.skeleton.organs
    stem, row, count = np.unique(
        skeleton.stem_at(organs.site), return_inverse=True, return_counts=True
    )
    length = skeleton.length[stem]
    first = extreme_by(row, skeleton.sample(skeleton.distance, organs.site), len(stem), np.minimum)
    if leaf.is_winged:
        width = 0.5 * leaf.spray_width * (length - first) * np.sin(np.radians(leaf.angle))
    else:
        width = 0.72 * sum_by(row, organs.size, len(stem)) / count
    shown = spread_out(
        skeleton.position[skeleton.tip[stem]],
        min(round(1.5 * triangles**0.38), triangles // (RING_TRIANGLES * FEWEST_RIBS)),
    )
    width = width[shown] * (len(stem) / len(shown)) ** 0.25 * habit.fullness
    width = np.maximum(width, SLENDEREST * length[shown] * (len(shown) < len(stem)))
    stem, length, stalk = stem[shown], length[shown], (first / length)[shown].clip(0, 0.6)

    ribs = int(np.clip(triangles // (RING_TRIANGLES * len(stem)), FEWEST_RIBS, MOST_RIBS))
    along, widths, sweep = _outline(ribs, is_whole=leaf.outline == "PADDLE")
    share = mix(stalk[:, None], 1.0, along) * (np.arange(ribs + 2) > 0)
    ribbons = make_ribbons(
        skeleton, stem, share, np.outer(width * (1 + 1 / ribs**2), widths), sweep
    )
    return replace(ribbons, tone=ribbons.tone + 0.4 * habit.height_share(ribbons.position))


def _outline(ribs: int, is_whole: bool) -> tuple[Floats, Floats, Floats]:
    """(ribs + 2,) each ring's share of the way along a blade, its share of the greatest width,
    and how far its edges sweep forwards, in its widths."""
    along = np.arange(-1, ribs + 1) / ribs
    if ribs < TOOTHED_FROM:
        along = np.linspace(0, 1, ribs + 2) ** 0.9
    along = along.clip(0)
    width = np.sin(np.pi * mix(0.02, 1.0, along) ** (1.0 if is_whole else 0.75)).clip(0)
    width **= 0.45 if is_whole else 0.7
    if is_whole or ribs < TOOTHED_FROM:
        return along, width, 0 * along
    is_tooth = np.arange(ribs + 2) % 2 == 0
    return along, width * np.where(is_tooth, 1.12, 0.5), np.where(is_tooth, 0.7, -0.15)


def make_ribbons(
    skeleton: Skeleton, stem: Ints, share: Floats, width: Floats, sweep: Floats
) -> Solids:
    """Roofs that follow these stems, and bend with them. Each starts and ends in a point.

    `share` and `width` are (stems, rings): how far along each ring is, and half its width.
    `sweep` is (rings,) as `_outline` gives it.
    """
    blade, step = np.indices(width.shape).reshape(2, -1)
    along, length, key = step / step.max(), skeleton.length[stem][blade], skeleton.key[stem]
    site = skeleton.site_at(stem[blade], share.ravel() * length)
    base = skeleton.position[skeleton.base[stem[blade]]]
    binding = replace(riding(skeleton, site, length), anchor=base, is_ring=np.array(True))
    forward = skeleton.tangent_at(site)
    right = unit(across(sideways(unit(skeleton.chord[stem]))[blade], forward))
    up = cross(right, forward)

    vertices = np.where(along % 1 > 0, 3, 1)
    ring, corner = ragged(vertices)
    # The midrib, the right edge and the left.
    side, half = np.array([0, 1, -1])[corner], (width.ravel() * (vertices > 1))[ring, None]
    edge = (forward * sweep[step, None] - FOLD * up)[ring] * np.abs(side)[:, None]
    position = binding.hinge[ring] + half * (right[ring] * side[:, None] + edge + 0.1 * up[ring])
    tone = 0.22 + 0.1 * keys.signed(key, "tone")[blade] + 0.3 * along
    hue = keys.uniform(key, "hue")[blade]
    return Solids(position, ring, tone[ring], hue[ring], loft(blade, vertices), binding)


def _fans(habit: Habit, triangles: int) -> Solids:
    """Each a pleated star on the end of its stalk."""
    skeleton = habit.skeleton
    fans = skeleton.organs.take(spread_out(habit.points, round(0.7 * triangles**0.5)))
    rim = int(np.clip(triangles // (2 * len(fans)), 4, 26)) // 2 * 2
    binding = riding(skeleton, fans.site, fans.size)
    size = fans.size * 1.25 * (len(skeleton.organs) / len(fans)) ** 0.38

    # The hub's underside, the rim from a notch at the stalk, and the hub's top.
    rank = np.arange(1, rim)
    is_point, angle = rank % 2 == 1, FAN_SPREAD * (2 * (rank - 1) / (rim - 2) - 1)
    radius = np.where(is_point, 1 - 0.15 * (angle / FAN_SPREAD) ** 2, 0.8 - 0.008 * rim)
    edge = np.column_stack([-np.sin(angle), np.cos(angle), 0 * angle]) * radius[:, None]
    edge[:, 2] = 0.25 * edge[:, 0] ** 2 + np.where(is_point, -0.14, 0.04)
    shape = np.vstack([(0, 0.1, -0.1), (0, -0.08, 0), edge, (0, 0.1, 0.06)])
    position = _placed(shape, binding.hinge, replace(fans, size=size))

    fan = np.arange(len(fans)).repeat(len(shape))
    tone = 0.15 + 0.25 * np.tile(norm(shape), len(fans)) + 0.45 * habit.height_share(position)
    triangle = loft(np.arange(len(fans)).repeat(3), np.tile([1, rim, 1], len(fans)))
    return Solids(position, fan, tone, keys.uniform(fans.key, "hue")[fan], triangle, binding)


def make_spindles(skeleton: Skeleton, organs: Organs, width: float, depth: float) -> Solids:
    """A solid of three sides for each, whose half width and depth are shares of its length."""
    waist = [(0, 0.3, depth), (width, 0.3, -depth / 2), (-width, 0.3, -depth / 2)]
    binding = riding(skeleton, organs.site, organs.size)
    position = _placed(np.array([(0, -0.05, 0), *waist, (0, 1, 0)]), binding.hinge, organs)
    organ = np.arange(len(organs)).repeat(5)
    tone, hue = (keys.uniform(organs.key, name)[organ] for name in ("tone", "hue"))
    triangle = loft(np.arange(len(organs)).repeat(3), np.tile([1, 3, 1], len(organs)))
    return Solids(position, organ, 0.2 * tone, hue, triangle, binding)


def make_cane_leaves(habit: Habit, canes: int, triangles: int) -> Solids:
    """On so many of a clump's canes, a few great leaves, each in place of a leafy limb."""
    skeleton = habit.skeleton
    limbs = np.unique(ancestor_at(skeleton, 1)[skeleton.stem_at(skeleton.organs.site)])
    trunk = ancestor_at(skeleton, 0)[limbs]
    trunks = np.unique(trunk)
    trunks = trunks[spread_out(skeleton.position[skeleton.tip[trunks]], canes)]
    limbs = limbs[np.isin(trunk, trunks)]
    count = triangles // SPINDLE_TRIANGLES
    # They go in threes, like a bird's foot.
    limb = limbs[spread_out(skeleton.position[skeleton.base[limbs]], count // 3)].repeat(3)
    toe = np.arange(len(limb)) % 3 - 1
    key, chord = keys.derive(skeleton.key[limb], "leaf", toe + 1), unit(skeleton.chord[limb])
    direction = unit(chord + 0.6 * sideways(chord) * toe[:, None] - 0.5 * UP * np.abs(toe)[:, None])
    normal = unit(across(UP + 0.8 * keys.vectors(key, "roll"), direction))
    size = skeleton.length[trunks].max() * CANE_LEAF * count**-0.25 * (1 - 0.2 * np.abs(toe))
    site = np.where(skeleton.level[limb] > 0, skeleton.fork[limb], skeleton.tip[limb])
    leaves = Organs(site, direction, normal, size, 0 * size, key)
    solids = make_spindles(skeleton, leaves, 0.15, 0.06)
    return replace(solids, tone=solids.tone + 0.2 + 0.55 * habit.height_share(solids.position))


def _placed(shape: Floats, origin: Floats, organs: Organs) -> Floats:
    """(organs * points, 3) of a shape that is 1 long along +Y, and faces +Z."""
    axes = np.stack([cross(organs.direction, organs.normal), organs.direction, organs.normal], 1)
    points: Floats = origin[:, None] + shape @ axes * organs.size[:, None, None]
    return points.reshape(-1, 3)
