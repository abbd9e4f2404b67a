"""Keeping stems out of the ground and of colliders, by probes: points along their centre lines."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from ..core.arrays import UP, Floats, Ints, cross, dot, norm, ragged, unit
from ..core.rotations import turned
from ..core.transforms import transformed
from ..rig import Pose
from ..rig.links import Links
from .shot import Collider, Shot

SPACING, MARGIN = 0.01, 0.003
"""Of the tree's size: between probes, and round their bark."""

Search = Callable[[Floats], tuple[Floats, Floats, Ints]]
"""From some points to the nearest places on a surface, the normals there, and their triangles."""
SurfaceLookup = Callable[[Floats, Ints], Search]
"""From vertices and triangles. Blender has the tree for that."""


class Contacts(NamedTuple):
    probe: Ints
    normal: Floats
    gap: Floats
    """Below 0."""


class StemProbes:
    def __init__(self, links: Links) -> None:
        skeleton = links.skeleton
        self.size = float(np.ptp(skeleton.position, axis=0).max())
        count = np.ceil(skeleton.step / (SPACING * self.size)).astype(np.int64) * (links.before > 0)
        node, rank = ragged(count)
        site = node - rank / count[node]
        self.link, self.rest = links.before[node], skeleton.sample(skeleton.position, site)
        self.stem = skeleton.stem[node]
        self.clearance = skeleton.sample(skeleton.radius, site) + MARGIN * self.size
        self._arm = self.rest - links.head[self.link]

    def places(self, pose: Pose) -> Floats:
        rotation = pose.rotation.take(self.link, axis=0)
        return pose.head.take(self.link, axis=0) + turned(rotation, self._arm)


class GroundPlane:
    """A level plane. What starts below it, as a hanging plant does, is left alone."""

    firmness = 8
    """A contact's stiffness, over that of the inertia that it acts on."""

    def __init__(self, probes: StemProbes, places: Floats, height: float) -> None:
        above = places[:, 2] - height
        self._floor = np.where(above > 0, height + np.minimum(probes.clearance, above / 2), -np.inf)

    def touches(self, places: Floats, _time: float) -> Contacts:
        gap = places[:, 2] - self._floor
        probe = np.flatnonzero(gap < 0)
        return Contacts(probe, np.tile(UP, (len(probe), 1)), gap[probe])


class Obstacle:
    """A solid keeps probes outside it, once they have been. A sheet keeps each on its own side.
    Neither holds a stem that it has let through, until all of that stem is clear of it."""

    firmness = 30

    def __init__(
        self,
        collider: Collider,
        shot: Shot,
        lookup: SurfaceLookup,
        probes: StemProbes,
        places: Floats,
    ) -> None:
        self._collider, self._shot, self._lookup = collider, shot, lookup
        self._origin, self._slack = places.mean(axis=0), MARGIN * probes.size
        self._time, self._travelled, self._position = np.nan, 0.0, self._vertices(shot.times[0])
        self._search: Search | None = None
        a, b, c = (self._position - self._position.mean(axis=0))[collider.triangles.T]
        area, volume = cross(b - a, c - a), dot(a, cross(b, c)).sum()
        is_closed = norm(area.sum(axis=0)) < 0.05 * norm(area).sum()
        is_solid = is_closed and abs(volume) > 1e-3 * norm(area).sum() ** 1.5
        self._outside = float(np.sign(volume)) if is_solid else 0.0

        self._stem, self._is_let_through = probes.stem, np.zeros(len(places), bool)
        self._side, self._clearance = np.zeros((2, len(places)))
        self._seen_at, self._free_until = places - self._origin, np.zeros(len(places))
        self.touches(places, shot.times[0])
        # What starts in touch, as a trunk does with its terrain, is only kept from going deeper.
        self._clearance = np.minimum(probes.clearance, self._free_until / 2)

    def touches(self, places: Floats, time: float) -> Contacts:
        is_new_step = time != self._time
        self._move_to(time)
        places = places - self._origin
        # A probe needs no search until it and the surface have moved as far as they were apart.
        room = self._free_until - self._travelled - norm(places - self._seen_at)
        if not len(probe := np.flatnonzero(room <= self._clearance)):
            return Contacts(probe, np.zeros((0, 3)), np.zeros(0))

        self._search = self._search or self._lookup(self._position, self._collider.triangles)
        nearest, facing, _ = self._search(places[probe])
        away, side = places[probe] - nearest, self._side[probe]
        distance, cosine = norm(away), dot(unit(away), facing)
        is_held = (side != 0) & (side != -self._outside) & ~self._is_let_through[probe]
        # Going round a rim changes the side too, but takes a longer way than going through.
        is_through = is_held & (cosine * side < -0.3) & (room[probe] + distance < self._slack)
        self._side[probe] = np.where(is_through, side, np.sign(cosine))
        sign = np.where(is_through, -1, 1)
        self._seen_at[probe] = places[probe]
        self._free_until[probe] = self._travelled + sign * distance
        gap = sign * distance - self._clearance[probe]
        hit = is_held & (gap < 0)
        if is_new_step and self._is_let_through.any():
            is_in = self._side * self._outside < 0
            is_in[probe[gap < 0]] = True
            self._is_let_through &= np.isin(self._stem, self._stem[is_in])
        return Contacts(probe[hit], (unit(away) * sign[:, None])[hit], gap[hit])

    def let_through(self, probe: Ints) -> None:
        """The stems of these probes, for the rest of this step at least."""
        self._is_let_through |= np.isin(self._stem, self._stem[probe])

    def _move_to(self, time: float) -> None:
        if time != self._time:
            position, self._time = self._vertices(time), time
            if moved := float(norm(position - self._position).max()):
                self._position, self._search = position, None
                self._travelled += moved

    def _vertices(self, time: float) -> Floats:
        position = self._shot.at(self._collider.position, time).astype(float)
        placed: Floats = transformed(self._shot.at(self._collider.matrix, time), position)
        placed -= self._origin
        return placed
