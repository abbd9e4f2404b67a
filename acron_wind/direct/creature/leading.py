"""A creature whose parts follow guides, while the actor fills in the rest."""

from typing import NamedTuple

import numpy as np

from ...core.arrays import UP, Bools, Floats, Ints, mix, norm, smoothstep
from ..learned.net import ArrayNet
from ..learned.proxy import choose_anchors
from ..request import Request
from ..splines import through
from ..timing import fading
from .acting import act, leads_for
from .anatomy import CHAIN_OF, IS_LIMB, LAST, Anatomy
from .flesh import Flesh
from .footing import above_ground
from .posing import Marks, Motion, reach, sampled, upright

MOST_LEADS, WINDOW_SECONDS = 8, 2.0
"""The actor heeds so many guides, over about so long at a time."""
STILL, HIPS_GIVE = 0.02, 0.002
_GIVE = np.where(IS_LIMB[CHAIN_OF], 1, 0.3)


class Guides(NamedTuple):
    """In the creature's space."""

    weight: Floats
    """(guides, bones)"""
    point: Floats
    offsets: Floats
    """(frames, guides, 3)"""

    @property
    def chain(self) -> Ints:
        chain: Ints = CHAIN_OF[self.weight.argmax(axis=1)]
        return chain

    @property
    def are_moving(self) -> bool:
        return bool(norm(self.offsets).max(initial=0) > STILL)

    @property
    def route(self) -> Floats:
        mean: Floats = self.offsets.mean(axis=1)
        return mean

    @property
    def paths(self) -> Floats:
        return self.point + self.offsets

    def marks(self, anatomy: Anatomy) -> Marks:
        return Marks.skinned(anatomy, self.weight, self.point)

    def free_legs(self, anatomy: Anatomy) -> Bools:
        """(legs,) that no guide holds."""
        return ~np.isin(anatomy.legs, self.chain)


def led(
    net: ArrayNet, flesh: Flesh, request: Request, guides: Guides, fps: float, seed: int
) -> Motion:
    weight, point, offsets = guides
    anatomy, frames = flesh.anatomy, np.arange(float(len(offsets)))
    liveliest = norm(offsets).mean(axis=0).argmax(keepdims=True)
    (rows,) = choose_anchors(point[None], liveliest[None], min(len(point), MOST_LEADS))
    # Windows overlap by half, and fade into each other.
    count = max(round(2 * frames[-1] / fps / WINDOW_SECONDS) - 1, 1)
    half, parts, claims = frames[-1] / (count + 1), [], []
    for first in half * np.arange(count):
        path = through(frames, offsets[:, rows], first + np.linspace(0, 2 * half, net.sizes.frames))
        leads = leads_for(anatomy, weight[rows].argmax(axis=1), point[rows], path)
        asked = request if np.ptp(path, axis=0).max() > STILL else Request()
        share = ((frames - first) / (2 * half)).clip(0, 1)
        parts.append(sampled(act(net, anatomy, asked, seed, leads)[0], share * (len(path) - 1)))
        claims.append(
            np.sin(np.pi * share) ** 2 + 1e-6 * (abs(frames - first - half) <= half + 1e-6)
        )
    claim = np.array(claims) / np.sum(claims, axis=0)
    rotation, shift, planted = (
        np.einsum("wf,wf...->f...", claim, x) for x in zip(*parts, strict=True)
    )
    return Motion(upright(rotation), shift, planted > 0.5)


def from_rest(motion: Motion, fps: float, and_back: bool = False) -> Motion:
    """Guides start on the mesh as it stands."""
    if and_back:
        backwards = slice(None, None, -1)
        motion = from_rest(motion.at(backwards), fps).at(backwards)
    fade = fading(np.arange(len(motion.shift)) / fps)
    undo = upright(mix(np.eye(3), motion.rotation[0].swapaxes(1, 2), fade[:, None, None, None]))
    shift = motion.shift - np.outer(fade, motion.shift[0])
    return Motion(motion.rotation @ undo, shift, motion.planted)


def landed(flesh: Flesh, motion: Motion, guides: Guides) -> Motion:
    """With the guides on their paths."""
    return reach(motion, guides.marks(flesh.anatomy), guides.paths, _GIVE, HIPS_GIVE)


def landed_on_ground(flesh: Flesh, motion: Motion, guides: Guides) -> Motion:
    """Its other feet keep to their own tracks meanwhile, so that the body gives and not they."""
    if not (is_free := guides.free_legs(flesh.anatomy)).any():
        return landed(flesh, above_ground(flesh, landed(flesh, motion, guides)), guides)
    tracks = flesh.soles.places(motion)[:, is_free]
    for _ in range(2):
        motion = _with_feet(flesh, above_ground(flesh, motion), guides, is_free, tracks, _GIVE)
    return motion


def balanced(flesh: Flesh, motion: Motion, guides: Guides) -> Motion:
    """Landed too, and standing still on its other feet, with its weight over them."""
    anatomy = flesh.anatomy
    if not (is_standing := guides.free_legs(anatomy)).any():
        return landed(flesh, motion, guides)
    feet, soles = LAST[anatomy.legs[is_standing]], flesh.soles.rest[is_standing]
    lift = norm(guides.offsets[:, anatomy.stands[guides.chain]]).max(axis=1, initial=0)
    middle = flesh.places(motion, flesh.hull).mean(axis=1)
    lean = (soles.mean(axis=0) - middle) * (1 - UP) * smoothstep(0, 0.1, lift)[:, None]
    rotation, give = motion.rotation.copy(), _GIVE.copy()
    rotation[:, feet], give[feet] = np.eye(3), 0
    motion = Motion(rotation, motion.shift + lean / len(feet), motion.planted)
    return _with_feet(flesh, motion, guides, is_standing, np.tile(soles, (len(lift), 1, 1)), give)


def _with_feet(
    flesh: Flesh, motion: Motion, guides: Guides, legs: Bools, tracks: Floats, give: Floats
) -> Motion:
    marks = guides.marks(flesh.anatomy)
    marks = marks._replace(lever=np.vstack([marks.lever, flesh.soles.lever[legs]]))
    return reach(motion, marks, np.hstack([guides.paths, tracks]), give, HIPS_GIVE)
