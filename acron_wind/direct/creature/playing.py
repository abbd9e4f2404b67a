"""From one cycle of the actor's to a whole shot, at the right pace and on the ground."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ...core.arrays import TAU, Floats, mix, norm, path_length
from ..learned.net import ArrayNet
from ..request import ON_FOOT, Request
from ..settings import Prompting
from ..timing import in_whole_cycles
from .abilities import is_grounded
from .acting import act
from .anatomy import CHAIN_OF, FIRST, IS_LIMB, LAST, PARENT, SPINE, among, chains_of
from .flesh import Flesh
from .footing import above_ground, at_rest_on_ground, planted, stride_of
from .leading import from_rest
from .posing import Marks, Motion, sampled, upright
from .steering import Course, in_leaps, striding

TEMPOS = {"slow": 1.6, "": 1.0, "quick": 0.65}
HURRIED = 2.5
"""Times its own speed, past which a gait looks frantic."""
SLITHER = 0.4
"""The share of its length that a snake goes in a cycle."""
_PARTS = {"wag": ("tail",), "nod": ("neck", "head"), "shake_head": ("neck", "head")}


@dataclass(frozen=True)
class Player:
    net: ArrayNet
    flesh: Flesh
    request: Request
    settings: Prompting
    frames: int
    fps: float
    seed: int

    @property
    def stride(self) -> float:
        """How far a cycle takes it, which is nowhere unless it walks, runs or slithers."""
        if self.request.kind == "slither":
            return SLITHER * float(self.flesh.anatomy.lengths[:4].sum())
        return stride_of(self.flesh, self._cycle[0]) if self.request.kind in ON_FOOT else 0

    @property
    def period(self) -> float:
        """Frames."""
        return self._period(self._cycle[1])

    @property
    def cycles(self) -> Floats:
        """(frames,) how many it has done, at its own pace."""
        return np.arange(self.frames) / self.period

    def on_the_spot(self) -> Motion:
        return self._at(self.cycles)

    def ahead(self) -> Motion:
        way = self.cycles * self.stride
        return Course.straight(-way if self.request.is_reversed else way).carry(self.on_the_spot())

    def along(self, leader: Marks, route: Floats) -> Motion:
        """With one mark led by (frames, 3) offsets."""
        flesh, kind = self.flesh, self.request.kind
        if kind == "jump" and flesh.anatomy.stands.any():
            route = in_leaps(route, self.on_the_spot().planted.sum(axis=1) == 0)
        course = Course.along(flesh.anatomy, leader, route, self.request.direction == "backwards")
        if not self.stride:
            return course.carry(self.on_the_spot())
        cycles, scale = striding(course.steps, self.stride, self.period)
        cycles = cycles if kind in ON_FOOT else np.cumsum(course.steps) / self.stride
        if self.settings.loop:
            cycles = in_whole_cycles(cycles)
        if kind not in ON_FOOT:
            return course.carry(self._at(cycles))
        motion = course.carry(self._at(cycles, scale))
        return planted(flesh, motion, course.heights(flesh.soles), is_stepping=False)

    def eased(self, motion: Motion) -> Motion:
        """From the mesh as it stands, where its guides start, unless it must loop."""
        return motion if self.settings.loop else from_rest(motion, self.fps)

    def with_gesture(self, motion: Motion) -> Motion:
        (cycle, seconds), anatomy, gesture = self._gesture, self.flesh.anatomy, self.request.gesture
        chains = chains_of(*_PARTS.get(gesture, ("wing",)))
        if gesture == "wave":
            limbs = chains_of("fore" if anatomy.has[chains_of("fore")].all() else "wing")
            swing = Marks.at_ends(anatomy, LAST[limbs]).places(cycle).std(axis=0)
            chains = limbs[[norm(swing).argmax()]]
        places = np.arange(self.frames) / self._period(seconds) * len(cycle.shift)
        own, bones = sampled(cycle, places, loops=True).rotation, np.isin(CHAIN_OF, chains)
        base, rotation = PARENT[FIRST[chains[0]]], motion.rotation.copy()
        rotation[:, bones] = rotation[:, [base]] @ own[:, [base]].swapaxes(2, 3) @ own[:, bones]
        return Motion(rotation, motion.shift, motion.planted & ~among(chains))

    @property
    def loop_advice(self) -> str:
        if not (any(self.request) and self.settings.loop):
            return ""
        wanted = self._natural(self._cycle[1]) * (1 + (self.request.kind == "fall"))
        if self.frames - 1 > 0.8 * wanted:
            return ""
        return f"The loop is hurried: at this pace it needs {round(wanted) + 1} frames."

    def route_advice(self, route: Floats) -> str:
        strides = float(path_length(route)) / (self.stride or np.inf)
        if strides * self.period < HURRIED * self.frames:
            return ""
        frames = round(strides * self.period)
        return f"The path is too long for this gait, which would take about {frames:,} frames."

    def _natural(self, seconds: float) -> float:
        """Frames."""
        pace = TEMPOS[self.request.tempo] * self.settings.seconds / Prompting().seconds
        return seconds * pace * self.fps

    def _period(self, seconds: float) -> float:
        frames, last = self._natural(seconds), self.frames - 1
        # Whole frames repeat, and so need few shape keys.
        return last / max(round(last / frames), 1) if self.settings.loop else max(round(frames), 2)

    def _at(self, cycles: Floats, scale: Floats | None = None) -> Motion:
        cycle, _ = self._cycle
        count = len(cycle.shift)
        if self.request.kind != "fall":
            motion = sampled(
                cycle, cycles * count * (-1 if self.request.is_reversed else 1), loops=True
            )
        elif self.settings.loop:
            motion = sampled(cycle, (count - 1) * np.sin(np.linspace(0, TAU / 2, self.frames)) ** 2)
        else:
            motion = sampled(cycle, cycles.clip(max=1) * (count - 1))
        if scale is not None:
            # As its stride shrinks to nothing, it comes to stand.
            bears = self.flesh.anatomy.stands[CHAIN_OF] | (CHAIN_OF == SPINE)
            standing = np.where(bears[:, None, None], np.eye(3), cycle.rotation.mean(axis=0))
            rotation = upright(mix(standing, motion.rotation, scale[:, None, None, None]))
            motion = Motion(rotation, motion.shift * scale[:, None], motion.planted)
        return self.with_gesture(motion) if self.request.gesture else motion

    @cached_property
    def _gesture(self) -> tuple[Motion, float]:
        asked = Request(gesture=self.request.gesture, strength=self.request.strength)
        side = self.request.side_for(asked.gesture)
        return act(self.net, self.flesh.anatomy, asked._replace(side=side), self.seed)

    @cached_property
    def _cycle(self) -> tuple[Motion, float]:
        """Under a gesture alone, the body is at rest, but for arms and wings that it lets down."""
        flesh, request, anatomy = self.flesh, self.request, self.flesh.anatomy
        if not request.kind:
            motion, seconds = self._gesture
            is_let_down = (IS_LIMB & ~anatomy.stands & anatomy.stands.any())[CHAIN_OF, None, None]
            rotation = np.where(is_let_down, upright(motion.rotation.mean(axis=0)), np.eye(3))
            return Motion(rotation[None], np.zeros((1, 3)), anatomy.stands[None]), seconds
        side = request.side_for(request.kind)
        beat = "vertically" * (request.kind == "swim" and flesh.has_flukes)
        asked = request._replace(gesture="", side=side, direction=beat)
        cycle, seconds = act(self.net, anatomy, asked, self.seed)
        if request.kind == "swim" and not anatomy.stands.any():
            return cycle._replace(shift=cycle.shift - cycle.shift.mean(axis=0)), seconds
        if not is_grounded(anatomy, request.kind):
            return cycle, seconds
        if request.kind == "fall":
            cycle = at_rest_on_ground(flesh, cycle)
        elif anatomy.stands.any():
            cycle = self._planted(cycle)
        return above_ground(flesh, cycle), seconds

    def _planted(self, cycle: Motion) -> Motion:
        """As the middle one of three, since a step may span the seam."""
        count, is_stepping = len(cycle.shift), self.request.kind in ON_FOOT
        way = np.arange(3 * count) / count * is_stepping * stride_of(self.flesh, cycle)
        motion = Course.straight(way).carry(cycle.at(np.arange(3 * count) % count))
        ground = np.zeros((3 * count, len(self.flesh.anatomy.legs)))
        motion = Course.straight(-way).carry(planted(self.flesh, motion, ground, is_stepping))
        return motion.at(slice(count, 2 * count))
