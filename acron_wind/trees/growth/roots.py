"""Surface roots, which leave the foot, follow the ground and go under it."""

import numpy as np

from ...core import keys
from ...core.arrays import TAU, Floats, Ints, mix, smoothstep
from ...core.spirals import compass
from ...skeleton import Skeleton, StemKind
from ..species.traits import Traits
from .foot import Foot
from .grafting import grafted
from .terrain import Terrain

SEGMENTS = 12
STOUT, MOST_TRUNKS = 0.05, 12
"""Trunks of more than this radius in metres have roots, up to so many of them."""
REACH = 7.0
"""In trunk radii past the foot: how far the strongest root runs when `roots` is 1."""
GIRTH, TIP = 0.52, 0.27
"""The strongest root's radius over its trunk's, and any root's last radius over its first."""
LEAST_BARED = 0.26
"""A root that shows less would be only a spike, and stays under its buttress."""
SIDE_ROOTS = np.array([0.3, 0.48, 0.64])
"""The shares of its length at which a root may divide."""
FIBRES, FIBRE_RADIUS = 200, 0.034
"""A foot with no buttresses has up to so many thin roots, of this share of its radius."""
_ALONG = np.linspace(0, 1, SEGMENTS + 1)


def with_roots(skeleton: Skeleton, traits: Traits, terrain: Terrain) -> Skeleton:
    """Of each stout trunk, or else of the first: the stems of a bush stand too close for more."""
    trunks = skeleton.generations[0]
    stout = trunks[skeleton.radius[skeleton.base[trunks]] > STOUT][:MOST_TRUNKS]
    for trunk in (stout if len(stout) else trunks[:1]) if traits.life.roots else ():
        roots = _Roots(skeleton, int(trunk), traits, terrain)
        skeleton = roots.from_buttresses() if traits.bole.buttresses else roots.fibres()
    return skeleton


class _Roots:
    def __init__(self, skeleton: Skeleton, trunk: int, traits: Traits, terrain: Terrain) -> None:
        self.skeleton, self.trunk, self.terrain = skeleton, trunk, terrain
        self.amount = traits.life.roots * min(0.4 + 0.6 * traits.shape.age, 1.0)
        self.foot = Foot(traits, skeleton.key[[trunk]])
        self.radius = float(skeleton.radius[skeleton.base[trunk]])

    def from_buttresses(self) -> Skeleton:
        foot = self.foot
        bared = self.amount * foot.strength[0] * mix(1.0, 2.0, keys.uniform(foot.key[0], "bared"))
        if not (shows := bared > LEAST_BARED).any():
            return self.skeleton
        key, azimuth, strength = foot.key[0, shows], foot.azimuth[0, shows], foot.strength[0, shows]
        first = GIRTH * self.radius * (0.35 + 0.65 * strength) * (0.8 + 0.2 * self.amount)
        toe = self._toe(azimuth, 0.0)
        run = self.radius * (1.2 + REACH * self.amount * mix(0.3, 1.0, keys.uniform(key, "run")))
        fork, start = self._forks(
            azimuth, toe, self.radius * strength * (0.25 + 0.45 * self.amount)
        )
        length = toe + run * strength**0.5
        past = (length[:, None] * _ALONG - toe[:, None]) / (length - toe)[:, None]
        path, radius = self._laid(key, start, azimuth, length, past, first)
        path[:, 0] = self.skeleton.point_at(fork)
        rooted = grafted(self.skeleton, path, radius, fork, key, StemKind.ROOT)
        return self._side_roots(rooted, key, azimuth, toe / length)

    def fibres(self) -> Skeleton:
        key = keys.derive(self.skeleton.key[[self.trunk]], "fibre", np.arange(FIBRES))
        key = key[keys.uniform(key, "shown") < self.amount**0.5]
        azimuth = TAU * keys.uniform(key, "azimuth")
        height = 0.1 + 0.6 * keys.uniform(key, "height") ** 1.5
        toe = self._toe(azimuth, height)
        fork, start = self._forks(azimuth, toe, height * self.radius)
        reach = self._toe(azimuth, 0.0) + self.radius * (0.06 + 0.3 * height)
        share = np.array([0.0, 0.35, 0.8, 1.0])
        out = toe[:, None] + (reach - toe)[:, None] * share
        heading = azimuth[:, None] + 0.1 * keys.signed(key, "turn")[:, None] * share
        path = start[:, None] + out[..., None] * compass(heading)
        ground = self.terrain.height(path) - 0.08 * self.radius
        path[..., 2] = mix(path[..., 2], ground, share**1.7)
        path = np.concatenate([self.skeleton.point_at(fork)[:, None], path], axis=1)
        radius = np.full(path.shape[:2], FIBRE_RADIUS * self.radius)
        return grafted(self.skeleton, path, radius, fork, key, StemKind.ROOT)

    def _side_roots(
        self, rooted: Skeleton, key: keys.Keys, azimuth: Floats, toe: Floats
    ) -> Skeleton:
        own = keys.derive(key[:, None], "side", np.arange(len(SIDE_ROOTS)))
        root, rank = np.nonzero(keys.uniform(own, "shown") < 1.3 * self.amount - 0.45)
        own, stem = own[root, rank], self.skeleton.stems + root
        share = mix(toe[root], 1.0, SIDE_ROOTS[rank] - 0.2 + 0.06 * keys.signed(own, "place"))
        fork = rooted.base[stem] + SEGMENTS * share
        side = np.where((rank + (keys.uniform(key, "hand")[root] < 0.5)) % 2, 1, -1)
        heading = azimuth[root] + side * mix(0.55, 1.0, keys.uniform(own, "angle"))
        length = rooted.length[stem] * (1 - share) * mix(0.55, 0.9, keys.uniform(own, "run"))
        first = 0.62 * rooted.sample(rooted.radius, fork)
        past = np.tile(_ALONG * 1.15 - 0.15, (len(own), 1))
        path, radius = self._laid(own, rooted.point_at(fork), heading, length, past, first)
        return grafted(rooted, path, radius, fork, own, StemKind.ROOT)

    def _toe(self, azimuth: Floats, height: Floats | float) -> Floats:
        """Metres from the trunk's middle to its bark."""
        only: Ints = np.zeros(len(azimuth), np.int64)
        return self.radius * (1 + self.foot.swell(only, azimuth, height + 0 * azimuth))

    def _forks(self, azimuth: Floats, toe: Floats, lift: Floats) -> tuple[Floats, Floats]:
        """Sites so many metres above the ground that each root heads for, and the points there.

        Where that is below the trunk's base, the site is the base.
        """
        base = self.skeleton.position[self.skeleton.base[self.trunk]]
        ground = self.terrain.height(base + compass(azimuth) * toe[:, None]) - base[2]
        distance = np.minimum(ground + lift, 0.09 * self.skeleton.length[self.trunk])
        site = self.skeleton.site_at(np.full(len(toe), self.trunk), distance)
        start = self.skeleton.point_at(site)
        start[:, 2] += np.minimum(distance, 0)
        return site, start

    def _laid(
        self,
        key: keys.Keys,
        start: Floats,
        azimuth: Floats,
        length: Floats,
        past: Floats,
        first: Floats,
    ) -> tuple[Floats, Floats]:
        """Paths and radii. `past` (roots, nodes) runs from 0 where each meets the ground to 1."""
        out, waves = past.clip(0), np.array([0.7, 1.6, 2.9])
        wave = keys.derive(key[:, None], "wave", np.arange(len(waves)))[:, None]
        phase = TAU * (waves * out[..., None] + keys.uniform(wave, "phase"))
        freedom = np.minimum(out * length[:, None] / (2 * self.radius), 1)
        heading = azimuth[:, None] + freedom * (np.sin(phase) @ (0.45, 0.4, 0.25))
        step = compass(heading) * (length[:, None, None] / SEGMENTS)
        path = start[:, None] + np.cumsum(step, axis=1) - step[:, :1]
        run = out * (length / (past[:, -1] - past[:, 0]) / first)[:, None]
        radius = first[:, None] * mix(
            TIP, 1.0, 0.45 * np.exp(-run / 14) + 0.55 * np.exp(-run / 2.6)
        )
        # Half buried, with a knee here and there, and under for good by its end.
        lift = (0.5 * np.cos(phase[..., 1] * 1.3) - 0.25) * smoothstep(0, 5, run)
        lift -= 0.45 * (1 - self.amount) ** 2 + 0.1 + 3.0 * out ** (1.2 + 5 * self.amount)
        lying = self.terrain.height(path) + radius * lift
        path[..., 2] = mix(lying, start[:, 2:], (past / past[:, :1]).clip(0) ** 1.25)
        return path, radius
