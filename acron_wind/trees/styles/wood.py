"""The few stems that a stylised plant shows: stouter than life, and no longer than they need be."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from ...core.arrays import Floats, Ints, norm
from ...skeleton import Organs, Skeleton, StemEnd, StemKind, resample
from .solids import Solids

STOUTER = 1.3
"""A factor on the stoutest radius."""
SHORT, INSIDE = 0.85, 0.8
"""Shares of a stem's length, and of a mass's radius."""
SLENDEREST = 0.011
"""A lone trunk's radius, as a share of its length."""


@dataclass(frozen=True)
class Scaffold:
    skeleton: Skeleton
    ends: Ints
    """(stems,) the node at which each stops: its base, for one that is left out."""
    thinning: float = 0.62
    """The power to which each radius is raised, as a share of the stoutest. 1 is true to life."""

    @classmethod
    def reaching(cls, skeleton: Skeleton, sites: Floats) -> Self:
        """The wood on the way from the ground to these sites."""
        ends = skeleton.base.copy()
        while len(sites):
            stem = skeleton.stem_at(sites)
            node = np.maximum(np.ceil(sites).astype(np.int64), skeleton.base[stem] + 1)
            np.maximum.at(ends, stem, node)
            sites = skeleton.fork[np.unique(stem[skeleton.level[stem] > 0])]
        return cls(skeleton, ends)

    @classmethod
    def boldest(cls, skeleton: Skeleton, count: int) -> Self:
        """About so many whole stems: those that show most in winter."""
        claim = skeleton.length * skeleton.radius[skeleton.base] ** 0.5 * skeleton.is_live
        chosen = np.argsort(-claim, kind="stable")[: min(count, np.count_nonzero(claim))]
        wood = cls.reaching(skeleton, skeleton.tip[chosen].astype(float))
        # Many stems would clot if all were as bold as a few.
        return replace(wood, thinning=float(np.interp(count, [30, 400], [cls.thinning, 0.85])))

    def with_boldest(self, count: int, masses: Solids | None) -> Self:
        """For a crown that will fall: more stems, which end inside its masses if it has them."""
        full = self.skeleton
        reach = np.ceil((self.boldest(full, count).ends - full.base) * SHORT).astype(int)
        ends = (full.base + reach)[reach > 0]
        if masses:
            middle, half = masses.boxes
            arm = (full.position[ends, None] - middle) / half.clip(1e-6)
            ends = ends[(norm(arm) < INSIDE).any(axis=1)]
        more = self.reaching(full, ends.astype(float))
        return replace(self, ends=np.maximum(self.ends, more.ends))

    @property
    def length(self) -> Floats:
        """(stems,) metres, and 0 of one that is left out."""
        return self.skeleton.distance[self.ends]

    def reduced(self, segments: Ints) -> tuple[Skeleton, Floats]:
        """With so many (stems,) segments, as `resample` gives it, but with no organs."""
        full = self.skeleton.bearing(Organs.none())
        ends = np.maximum(self.ends, full.base + 1)
        reduced, source = resample(full, segments * (self.length > 0), ends)
        stoutest, trunks = full.radius.max(), len(full.generations[0])
        # A palm's trunk is a column already.
        stouter = 1.0 if (full.kind == StemKind.FROND).any() else STOUTER
        # A few trunks may stand for many.
        stouter *= (trunks / np.count_nonzero(reduced.level == 0)) ** 0.4
        girth = max(stouter * stoutest, SLENDEREST * full.length[0] / trunks)
        radius = girth * (reduced.radius / stoutest) ** self.thinning
        # One that has been cut short thins out before it ends.
        is_short = (ends < full.tip)[full.stem_at(source)]
        radius *= 1 - 0.45 * is_short * (reduced.distance / reduced.length[reduced.stem]) ** 3
        end = np.full_like(reduced.end, StemEnd.TAPERED)
        return replace(reduced, radius=radius, end=end), source
