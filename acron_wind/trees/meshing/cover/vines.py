"""Where ivy climbs: vines laid out on the unrolled bark, by distance along a stem and angle."""

from dataclasses import dataclass

import numpy as np

from ....core import keys
from ....core.arrays import TAU, Floats, Ints, mix, ragged
from ....core.spirals import GOLDEN_ANGLE
from ....core.tables import Table
from ....skeleton import Skeleton, ancestor_at, path_sum
from ..bole import Boles
from .pieces import lowest

LEAST_REACH, MOST_REACH = 0.03, 0.85
"""Of the trunk's length, by the way that it climbs."""
ON_LIMBS = 0.75
"""The share of its pace that it keeps along a limb."""
THINNEST_HOSTS = np.array([0.0, 0.045, 0.07, np.inf])
"""Metres of radius, for each level."""
SPACING, MOST_VINES = 0.3, 24
"""Metres between the vines round a stem, and their number."""
FORK_SPACING, FORKING = 0.55, 0.65
"""Metres between the places where a vine may fork, and the share at which it does."""
SHORTEST = 0.1
"""Metres."""
_WAVES = np.array([2.3, 0.83, 0.37])
"""Metres from one bend of a vine to the next like it."""


@dataclass(frozen=True)
class Vines(Table):
    stem: Ints
    start: Floats
    """Metres along the stem."""
    angle: Floats
    """Radians about it, at the start."""
    length: Floats
    """Metres of the stem that it climbs."""
    girth: Floats
    """The stem's radius at the start."""
    winding: Floats
    """Metres sideways for each metre."""
    swerve: Floats
    """Metres sideways that it goes before it settles to that."""
    climbed: Floats
    """Metres from the ground to its start, along the wood."""
    growth: Floats
    """Metres that the plant has grown since it passed the start."""
    key: keys.Keys

    def at(self, along: Floats) -> tuple[Floats, Floats]:
        """The distances and angles at (vines, n) metres along each."""
        phase = TAU * keys.vectors(self.key, "wander")[:, None]
        waves = np.sin(TAU * along[..., None] / _WAVES + phase) - np.sin(phase)
        aside = waves @ (0.045 * _WAVES) + self.winding[:, None] * along
        aside += self.swerve[:, None] * (1 - np.exp(-along / 0.45))
        return self.start[:, None] + along, self.angle[:, None] + aside / self.girth[:, None]


def climb(boles: Boles, ivy: float) -> Vines:
    """More ivy lengthens each vine and adds others, and moves none."""
    skeleton = boles.skeleton
    radius, level = skeleton.radius[skeleton.base], skeleton.level
    hosts = np.flatnonzero((radius > THINNEST_HOSTS.take(level, mode="clip")) & ~skeleton.is_root)
    count = np.clip(np.ceil(TAU * radius[hosts] / SPACING), 2, MOST_VINES).astype(np.int64)
    row, rank = ragged(count)
    stem = hosts[row]
    key = keys.derive(skeleton.key[stem], "vine", rank)

    # Ivy goes as far up a snag as it would have up the tree.
    height = np.maximum(skeleton.length, 25 * radius)[ancestor_at(skeleton, 0)[stem]]
    reach = height * mix(LEAST_REACH, MOST_REACH, np.array(ivy**1.4))
    climbed = path_sum(skeleton, skeleton.step)[skeleton.base[stem]]
    growth = reach * mix(0.5, 1.0, keys.uniform(key, "vigour")) - climbed
    is_shown = (keys.uniform(key, "shown") < 0.6 + 0.4 * ivy) | (rank == 0)
    angle = GOLDEN_ANGLE * rank + TAU * keys.uniform(skeleton.key[stem], "vines")
    winding, girth = 0.22 * keys.signed(key, "winding"), np.maximum(radius[stem], 0.06)
    start = lowest(boles, stem, angle)
    length = np.minimum(growth * ON_LIMBS ** level[stem], 0.92 * skeleton.length[stem] - start)
    mains = Vines(stem, start, angle, length, girth, winding, 0 * angle, climbed, growth, key)
    mains = mains.take(is_shown & (length > SHORTEST))
    return Vines.join([mains, _forks(skeleton, mains)])


def _forks(skeleton: Skeleton, mains: Vines) -> Vines:
    row, rank = ragged(np.ceil(mains.length / FORK_SPACING).astype(np.int64))
    on = mains.take(row)
    key = keys.derive(on.key, "fork", rank)
    along = (rank + keys.uniform(key, "place")) * FORK_SPACING
    start, angle = (each[:, 0] for each in on.at(along[:, None]))
    length = np.minimum(mix(0.5, 1.5, keys.uniform(key, "length")), 0.8 * (on.length - along))
    girth = np.maximum(skeleton.sample(skeleton.radius, skeleton.site_at(on.stem, start)), 0.06)
    swerve = (-1) ** rank * mix(0.15, 0.45, keys.uniform(key, "swerve"))
    growth = length + 0.25 * (on.growth - along - length)
    climbed = on.climbed + along
    forks = Vines(on.stem, start, angle, length, girth, 0.6 * swerve, swerve, climbed, growth, key)
    return forks.take((length > SHORTEST) & (keys.uniform(key, "forks") < FORKING))
