"""Stepping a tree through time by the second-order backward difference (BDF2).

Being implicit, it is stable for the stiffest twig. At 48 steps a swing it adds only 0.0006 to the
damping ratio, so the wood's own damping is what a tree shows.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from ..core.arrays import UP, Floats, cross, dot, norm, share_within, sum_by
from ..core.graphs import tops
from ..core.rotations import matrices_of_turns, turned
from ..rig import Pose
from .articulation import LineSprings, relax, resistance
from .body import ArticulatedBody

MOST_BEND = 2.86
"""Times the bend at which a joint is tight."""
MOST_CORRECTION = 0.3
MOST_PASSES = 6
SETTLED = 0.02
"""Radians. A pass that turns no joint further needs no other after it."""


class Loads(NamedTuple):
    """What acts on a tree at the end of a step. Points are measured from its foot."""

    foot: Floats
    ground: Floats
    """(3, 3) how the tree's object has turned."""
    travel: Floats
    """(links, 3) m/s at which the tree's object carries each along."""
    air: Floats
    """(links, 3) m/s past each, if it did not swing."""
    drag: Floats
    """(links,) N for each m² and each m/s of slip."""
    trunk_gain: float
    limb_gain: float
    pushes: Callable[[Pose], LineSprings]
    gives_way: Callable[[Pose, Floats], bool]
    """Drops the last pushes that break wood, if its joints reach these turns. True if any do."""


class Stepper:
    def __init__(self, body: ArticulatedBody, foot: Floats, ground: Floats) -> None:
        self._body, self._reach = body, norm(body.arm[:, 1])
        self.turn: Floats = np.zeros((len(body.links), 3))
        """(links, 3) each joint's axis times its radians, in its parent's frame."""
        self.pose = body.links.pose(matrices_of_turns(self.turn), ground)
        self._tension: Floats = np.zeros(len(body.links))
        self._seat = tops(np.where(body.links.level > 0, body.links.parent, -1))
        """(links,) the link of a trunk that each grows from, or is."""
        self.come_to_rest(foot)

    def come_to_rest(self, foot: Floats) -> None:
        self._turns, self._places = [self.turn] * 2, [self._points(self.pose) + foot] * 2
        self._velocities = [np.zeros_like(self._places[0])] * 2

    def step(self, seconds: float, now: Loads) -> None:
        body, rate = self._body, 1.5 / seconds
        # With these, a value's rate of change is `rate` times its excess over its past.
        past_turn, past_place, past_velocity = (
            (4 * last - earlier) / 3
            for earlier, last in (self._turns, self._places, self._velocities)
        )
        past_place = past_place - now.foot
        build, pressure = body.tuned.build, now.air * now.drag[:, None]
        inertia, area = build.mass * rate, build.area * now.limb_gain
        drag = (area + body.tuned.ballast_area * now.limb_gain) * now.drag[:, None]
        stiffness = (inertia + drag) * rate
        impetus = inertia[..., None] * past_velocity + drag[..., None] * now.travel[:, None]
        impetus += area[..., None] * pressure[:, None]

        def balance(tension: Floats) -> bool:
            """False if a collider had to let a stem through, which leaves the pose wrong."""
            self._tension = tension
            self._set_turn(2 * self._turns[1] - self._turns[0], now.ground)
            wind = self._trunk_torque(area, pressure, now.trunk_gain)
            pushes = now.pushes(self.pose)
            for _ in range(MOST_PASSES):
                point = self._points(self.pose)
                force = impetus - stiffness[..., None] * (point - past_place)
                correction = self._newton(point, stiffness, force, wind, pushes, rate, past_turn)
                self._set_turn(self.turn + correction, now.ground)
                spin = (self.turn - self._turns[1]) / seconds
                if now.gives_way(self.pose, self.turn + spin * body.coasting[:, None]):
                    return False
                pushes, had = now.pushes(self.pose), pushes
                if np.abs(correction).max() < SETTLED or not (len(pushes.link) or len(had.link)):
                    break
            return True

        # Starting again takes back the whole blow. Any that was left would fling the stem.
        tension = self._tension
        while not balance(tension):
            pass

        place = self._points(self.pose)
        self._turns = [self._turns[1], self.turn]
        self._places = [self._places[1], place + now.foot]
        self._velocities = [self._velocities[1], (place - past_place) * rate]

    def _trunk_torque(self, area: Floats, pressure: Floats, gain: float) -> Floats:
        """(links, 3) what a trunk's joints need, besides the push on this area, to lean by Trunk
        Gain under all the crown. Limb Gain and lightening then leave their lean alone."""
        body, areas = self._body, np.stack([self._body.area, area])
        # Limbs count as rigid. If their bending turned a trunk that hardly feels it, both flap.
        seat, (rotation, head) = self._seat, self.pose
        arm = body.tuned.build.point - body.links.head[seat, None]
        point = head[seat, None] + arm @ rotation[seat].swapaxes(1, 2)
        moment = cross(np.einsum("alp,lpi->ali", areas, point), pressure)
        loads = np.dstack([moment, areas.sum(axis=2)[..., None] * pressure])
        moment, force = np.split(body.links.carried(loads.swapaxes(0, 1)).swapaxes(0, 1), 2, axis=2)
        whole, given = moment - cross(head, force)
        torque: Floats = whole * (gain * body.trunk_load)[:, None] - given
        torque[body.links.level > 0] = 0
        return torque

    def _newton(
        self,
        point: Floats,
        stiffness: Floats,
        force: Floats,
        wind: Floats,
        pushes: LineSprings,
        rate: float,
        past: Floats,
    ) -> Floats:
        """(links, 3) what to add to the turns."""
        links, (build, _, viscosity, anisotropy) = self._body.links, self._body.tuned
        frame, elasticity = self.pose.rotation[links.parent], build.stiffness
        tightness = (dot(self.turn, self.turn) / self._body.tight_bend**2) ** 2
        torque = (elasticity * (1 + tightness))[:, None] * self.turn
        torque += (viscosity * rate)[:, None] * (self.turn - past)
        torque += turned(anisotropy, self.turn)
        plain = elasticity * (1 + 5 * tightness) + viscosity * rate + norm(wind)
        spring = plain[:, None, None] * np.eye(3) + frame @ anisotropy @ frame.swapaxes(1, 2)
        blocks = resistance(point, stiffness, force, self._tension + build.hang, pushes)
        blocks[:, :3, 6] += cross(self.pose.rotation[:, :, 2], UP) * build.hang[:, None]
        motion = relax(links, self.pose.head, blocks, spring, wind - turned(frame, torque))

        moved = cross(motion[:, None, :3], point) + motion[:, None, 3:]
        load = (force - stiffness[..., None] * moved).sum(axis=1)
        shove = -pushes.stiffness * (pushes.gap + dot(pushes.lines, motion[pushes.link]))
        load += sum_by(pushes.link, pushes.normal * shove[:, None], len(links))
        # A load that a link passes on resists its turning, as the pull in a string does.
        self._tension = norm(links.carried(load)) * self._reach

        # Limiting a link's own turn, and not its joint's, leaves those beyond it as they were.
        spin = motion[:, :3] * share_within(motion[:, :3], MOST_CORRECTION)
        change = turned(frame.swapaxes(1, 2), spin - spin[links.parent])
        return change - cross(self.turn, change) / 2

    def _set_turn(self, turn: Floats, ground: Floats) -> None:
        self.turn = turn * share_within(turn / self._body.tight_bend[:, None], MOST_BEND)
        self.pose = self._body.links.pose(matrices_of_turns(self.turn), ground)

    def _points(self, pose: Pose) -> Floats:
        return pose.head[:, None] + self._body.arm @ pose.rotation.swapaxes(1, 2)
