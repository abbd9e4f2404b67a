"""Contacts and guides, as stiff springs of limited strength."""

import numpy as np

from ..core.arrays import Floats, Ints, norm
from ..rig import Pose, Skin
from .articulation import LineSprings
from .body import ArticulatedBody
from .contact import GroundPlane, Obstacle, StemProbes, SurfaceLookup
from .overbending import overbending
from .shot import Pull, Shot

FIRMEST_DEPTH = 0.002
"""Of the tree's size. Past this a spring pushes no harder, so that it cannot fling a stem."""


class Constraints:
    def __init__(self, body: ArticulatedBody, shot: Shot, pulls: list[Pull], rate: float) -> None:
        links = self._links = body.links
        self._shot, self._pulls, self._probes = shot, pulls, StemProbes(links)
        self._surfaces: list[GroundPlane | Obstacle] = []
        self._driven: list[Obstacle] = []
        self._forced: list[tuple[Obstacle, Ints, LineSprings]] = []
        self._safe_bend = body.safe_bend
        self._grips = [links.skin(np.array([pull.site])) for pull in pulls]
        mass, size = links.carried(body.tuned.build.mass.sum(axis=1)), self._probes.size
        self._inertia = mass * rate**2
        # A guide may have to bend the whole tree by a twig.
        self._grip, self._depth = self._inertia[0], FIRMEST_DEPTH * size

    def watch(
        self, pose: Pose, feet: Floats, boxes: list[Floats], lookup: SurfaceLookup, has_ground: bool
    ) -> None:
        """From the tree's first pose. The ground is as low as its foot ever goes."""
        probes, places = self._probes, self._probes.places(pose) + feet[0]
        for collider, box in zip(self._shot.colliders, boxes, strict=True):
            self._surfaces.append(solid := Obstacle(collider, self._shot, lookup, probes, places))
            # What stands still beside the tree only bears the wind's load, and so can always hold.
            if np.ptp(box, axis=0).max() > self._depth:
                self._driven.append(solid)
        if has_ground:
            self._surfaces.append(GroundPlane(probes, places, feet[:, 2].min()))

    def pushes(self, foot: Floats, time: float, pose: Pose) -> LineSprings:
        parts, self._forced = [LineSprings.none()], []
        places = self._probes.places(pose) if self._surfaces else parts[0].point
        for surface in self._surfaces:
            probe, normal, gap = surface.touches(places + foot, time)
            link = self._probes.link[probe]
            stiffness = self._limited(surface.firmness * self._inertia[link], -gap)
            parts.append(LineSprings(link, places[probe], normal, stiffness, gap))
            if len(probe) and isinstance(surface, Obstacle) and surface in self._driven:
                self._forced.append((surface, probe, parts[-1]))
        for pull, grip in zip(self._pulls, self._grips, strict=True):
            if time <= pull.release:
                parts.append(self._pull(pull, grip, self._shot.at(pull.path, time) - foot, pose))
        return LineSprings(*map(np.concatenate, zip(*parts, strict=True)))

    def gives_way(self, pose: Pose, turn: Floats) -> bool:
        """Lets through the stems that the last pushes have overbent. Whether there were any."""
        has_given, bend = False, turn / self._safe_bend[:, None]
        for obstacle, probe, pushes in self._forced:
            if (is_to_blame := overbending(self._links, pose, bend, pushes)).any():
                obstacle.let_through(probe[is_to_blame])
                has_given = True
        return has_given

    def _pull(self, pull: Pull, grip: Skin, target: Floats, pose: Pose) -> LineSprings:
        """On the point as the mesh will show it, which may be between two links."""
        point = grip.deform(pull.point[None], self._links.head, pose)
        gap, link = point[0] - target, grip.joint[0, grip.weight.argmax()]
        stiffness = self._limited(np.full(3, self._grip), norm(gap))
        return LineSprings(np.full(3, link), point.repeat(3, axis=0), np.eye(3), stiffness, gap)

    def _limited(self, stiffness: Floats, depth: Floats) -> Floats:
        return stiffness / np.maximum(np.divide(depth, self._depth, dtype=float), 1)
