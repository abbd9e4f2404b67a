"""Gathering a crown's sprays into clumps, each on the limb that leads to it."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from ...core import keys
from ...core.arrays import Floats, Ints, dot, mix, norm, share_within
from ...core.groups import covariance_by, least_by, mean_by
from ...core.tables import Table
from ...skeleton import ancestor_at, subtree_sum
from .habit import Habit

REACH = 1.9
"""A clump's radius, in standard deviations of its sprays. An evenly filled ball has 2.24."""
ROUNDING = 0.6
"""How far a clump goes from its sprays' own shape towards the habit's."""
CURTAIN_SIZE = 0.88
"""A curtain fills more of its box than a ball does."""
PLUME_SIZE = 0.55
"""Across. At their full width, the plumes of a clump of canes would be one mass."""
HOLD = 0.6
"""How far out in its clump a limb may end, as a share of the radius."""
CURTAIN_HOLD = 0.5
"""How far above its middle a curtain hangs from its limb, as a share of the radius."""


@dataclass(frozen=True)
class Clumps(Table):
    centre: Floats
    """(clumps, 3) metres."""
    axes: Floats
    """(clumps, 3, 3) what takes a unit ball to each one's ellipsoid."""
    node: Ints
    """(clumps,) the skeleton's node that carries each."""
    key: keys.Keys

    @classmethod
    def of(cls, habit: Habit, count: int, finest: int) -> Self:
        """At most so many. Under the `finest` count, some of those are joined, and levels share the
        rest."""
        squash = np.array([1, 1, 1 / habit.stretch])
        points = habit.points[habit.is_shown] * squash
        skeleton = habit.skeleton
        trunk = ancestor_at(skeleton, 0)[skeleton.stem_at(skeleton.organs.site[habit.is_shown])]
        # Each cane has a plume of its own.
        places = skeleton.position[skeleton.tip[trunk]] if habit.has_canes else points
        clump = clustered(places, max(count, finest))
        number, clump = np.unique(_joined(places, clump, count)[clump], return_inverse=True)
        size = np.bincount(clump)[:, None]
        centre = mean_by(clump, points)
        arm = points - centre[clump]
        spread = covariance_by(clump, arm, arm)
        # Upright masses look calmer than tilted ones.
        tilt, rounding = (1.0, 0.0) if habit.has_canes else (0.4, ROUNDING)
        spread = spread * np.array([[1, 1, tilt], [1, 1, tilt], [tilt, tilt, 1]])
        variance, ways = np.linalg.eigh(spread)
        radii = REACH * np.sqrt(variance.clip(0) + (0.22 * habit.spray) ** 2)
        radii = mix(radii, radii[:, 1:].mean(axis=1, keepdims=True), np.array(rounding))
        key = keys.derive(habit.skeleton.key[:1], "clump", number)
        # Fuller clumps grow at the others' cost, or all would be much of a size.
        swell = (size / size.mean()) ** 0.12 * (1 + 0.1 * keys.signed(key, "size")[:, None])
        radii *= swell * habit.fullness * (CURTAIN_SIZE if habit.weeps else 1)
        radii[:, :2] *= PLUME_SIZE if habit.has_canes else 1
        axes = (ways * radii[:, None]) @ ways.transpose(0, 2, 1) / squash
        # A column's masses run into one another, or it would be a string of beads.
        axes[:, 2, 2] *= 1 + 0.6 * habit.is_column
        centre = centre / squash
        # None stands above the plant, and each holds the end of its limb.
        top = habit.points[:, 2].max() + 0.4 * habit.spray
        centre[:, 2] = np.minimum(centre[:, 2], top - 0.95 * axes[:, 2, 2])
        node = _carriers(habit, clump, centre + CURTAIN_HOLD * habit.weeps * axes[:, 2], axes)
        gap = habit.skeleton.position[node] - centre
        centre += gap * (1 - share_within(_in_balls(gap, axes), HOLD))
        return cls(centre, axes, node, key)

    @property
    def radius(self) -> Floats:
        """(clumps,) of a ball as large."""
        radius: Floats = np.cbrt(np.linalg.det(self.axes))
        return radius

    def depth(self, points: Floats) -> Floats:
        """(clumps, points) 0 at each one's centre, and 1 on its ellipsoid."""
        return norm((points - self.centre[:, None]) @ np.linalg.inv(self.axes))


def clustered(points: Floats, count: int) -> Ints:
    """(points,) numbers from 0. It halves the widest clump again and again, and then lets each
    point go to the nearest."""
    clump, width = np.zeros(len(points), np.int64), [np.inf]
    while len(width) < count and max(width) > 0:
        rows = np.flatnonzero(clump == (widest := int(np.argmax(width))))
        arm = points[rows] - points[rows].mean(axis=0)
        is_beyond = arm @ np.linalg.eigh(arm.T @ arm)[1][:, -1] > 0
        clump[rows[is_beyond]] = len(width)
        width[widest], new = (_width(arm[half]) for half in (~is_beyond, is_beyond))
        width.append(new)
    for _ in range(6):
        clump = np.unique(clump, return_inverse=True)[1]
        centre = mean_by(clump, points)
        clump = (dot(centre, centre) - 2 * points @ centre.T).argmin(axis=1)
    return np.unique(clump, return_inverse=True)[1]


def _joined(points: Floats, clump: Ints, count: int) -> Ints:
    """(clumps,) the one that each is part of, once so many are left.

    The two that spread least by it are joined first, as in Ward's clustering. The fuller stays.
    """
    centre, size = mean_by(clump, points), np.bincount(clump).astype(float)
    whole = np.arange(len(size))
    while len(left := np.unique(whole)) > count:
        pairs = left[np.transpose(np.triu_indices(len(left), 1))]
        gap = centre[pairs[:, 0]] - centre[pairs[:, 1]]
        pair = pairs[(dot(gap, gap) / (1 / size[pairs]).sum(axis=1)).argmin()]
        goes, stays = pair[np.argsort(size[pair], kind="stable")]
        centre[stays] = np.average(centre[pair], axis=0, weights=size[pair])
        size[stays] += size[goes]
        whole[whole == goes] = stays
    return whole


def _width(points: Floats) -> float:
    return float(points.var(axis=0).sum()) * len(points) ** 0.5 if len(points) > 1 else 0.0


def _carriers(habit: Habit, clump: Ints, centre: Floats, axes: Floats) -> Ints:
    """(clumps,) a stout node near each one's middle, that bears many of its sprays."""
    skeleton = habit.skeleton
    borne: Floats = np.zeros((len(skeleton.stem), len(centre)))
    np.add.at(borne, (np.ceil(skeleton.organs.site[habit.is_shown]).astype(np.int64), clump), 1)
    borne = subtree_sum(skeleton, borne)
    node, clump = np.nonzero(borne > 0.5)
    away = norm(_in_balls(skeleton.position[node] - centre[clump], axes[clump]))
    cost = np.maximum(away, 0.35) - 0.2 * np.log(skeleton.radius[node] * borne[node, clump] ** 0.7)
    return node[least_by(clump, cost, len(centre))]


def _in_balls(vectors: Floats, axes: Floats) -> Floats:
    """(n, 3) each as it would be if its (n, 3, 3) ellipsoid were a unit ball."""
    return np.linalg.solve(axes.swapaxes(1, 2), vectors[..., None])[..., 0]
