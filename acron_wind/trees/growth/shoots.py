"""One level of stems at a time: where they sprout, and the paths that they take."""

from dataclasses import dataclass, field, replace
from functools import cache, cached_property
from typing import Self

import numpy as np

from ...core import keys
from ...core.arrays import (
    TAU,
    UP,
    Bools,
    Floats,
    Ints,
    along_paths,
    cross,
    dot,
    mix,
    norm,
    path_length,
    ragged,
    smoothstep,
    unit,
)
from ...core.spirals import GOLDEN_ANGLE, compass
from ...core.tables import Table, filled
from ...errors import TooLargeError
from ..species.form import Branching
from ..species.traits import Traits
from .crown import Crown, youthful_spread
from .light import Light

MAX_STEMS = 60_000
SEGMENTS = (24, 14, 7, 3)
"""In a stem of each level. Deeper ones have as many as the last."""
SHORTEST_SHARE = 0.4
"""The crown's outline leaves a branch or twig at least this share of its length."""
SHORTEST_LIMB, SHORTEST_TOP = 0.03, 0.1
"""The same for a limb, and for what grows on a leader, whose tip may stand out of the crown."""
FOOT_SPACING = 1.8
"""In trunk diameters, between the feet of a bush's stems."""
LENGTH_BY_VIGOUR, JOINTS_BY_VIGOUR, JOINTS_BY_AGE, GNARL_BY_AGE = 0.6, 0.8, 0.4, 0.4
"""Exponents."""
TIP_SHORTENING, TYPICAL_SHARE = 0.55, 0.7
"""How much shorter a branch at its parent's tip is than the first, and what a typical one keeps."""
ANGLE_VARIETY, LENGTH_VARIETY = 0.45, 0.6
"""The shares by which they differ at a variety of 1."""
LEAST_LIGHT, LIGHT_VARIETY = 0.2, 0.42
"""A stem that seeks light dies with less than the first, plus its own share of the second."""
WOODLAND_CROOKS = 0.5
"""The share of the crown's crooks that a forest tree's bole has, which once wove between gaps."""
FORK_STEP, FORK_EASING = 0.15, 0.1
"""A trunk steps aside by this share of a limb's length, over about this share of its own."""
WANDER_MEMORY, WANDER_RETURN = 0.55, 0.75
"""The share of a kick that the next segment keeps, and of the whole drift that is taken back."""
LEADER_BARE, LEADER_JOINTS = 0.16, 1.5
"""The share of a leader that has no branches, and how many times a great limb's joints it has."""
INWARD_SHARE, RIVALRY_BELOW = 0.15, 0.05
"""A stem that heads for a rival leader keeps this share of its length, from this share of the
trunk below their fork."""


@dataclass(frozen=True)
class Shoots(Table):
    """The stems of one level, all with the same number of equal segments."""

    path: Floats
    """(stems, segments + 1, 3) metres."""
    key: keys.Keys
    parent: Ints
    """(stems,) index in the level before."""
    along: Floats
    """(stems,) 0 to 1, from the parent's base to its tip."""
    upright: Floats
    """(stems, 3) the shift to where it would be on an upright trunk, which the Crown describes."""
    vigour: Floats
    """(stems,) the metres that it grew, before any pruning. This decides what it bears."""
    drawn: Bools = field(default_factory=filled(False, bool))
    unbounded: Bools = field(default_factory=filled(False, bool))
    """(stems,) on a drawn branch, which may go where it likes, outside the Crown."""
    rivalled: Floats = field(default_factory=filled(np.inf))
    """(stems,) the share of its length from which it is one of several leaders."""
    side: Floats = field(default_factory=filled(0.0))
    """(stems,) the azimuth of such a leader's part of the crown."""

    def shortened(self, share: Floats) -> Self:
        kept = share[:, None] * np.linspace(0, 1, self.path.shape[1])
        return replace(self, path=along_paths(self.path, kept))

    def bent(self, push: Floats, share: Floats | float = 1.0) -> Self:
        """With (..., segments, 3) added to each unit heading, at (stems,) shares of the length."""
        heading = unit(np.diff(self.path, axis=1)) + push
        path = self.path[:, :1] + trace(heading) * (self.length * share)[:, None, None]
        # What it bears keeps its place in the Crown.
        stayed = self.path[:, :1] + (self.path - self.path[:, :1]) * np.reshape(share, (-1, 1, 1))
        upright = self.upright - (path - stayed).mean(axis=1)
        return replace(self, path=path, upright=upright, vigour=self.vigour * share)

    def seated_on(self, parents: Self) -> Self:
        """Moved back onto parents that have moved."""
        moved = parents.at(self.parent, self.along)[0] - self.path[:, 0]
        return replace(self, path=self.path + moved[:, None], upright=self.upright - moved)

    @property
    def is_leader(self) -> Bools:
        return np.isfinite(self.rivalled)

    @cached_property
    def length(self) -> Floats:
        return path_length(self.path)

    def at(self, stem: Ints, along: Floats) -> tuple[Floats, Floats]:
        """The (n, 3) points and unit tangents at these shares of these stems."""
        place = along * (self.path.shape[1] - 1)
        node = np.minimum(place.astype(np.int64), self.path.shape[1] - 2)
        start = self.path[stem, node]
        segment = self.path[stem, node + 1] - start
        return start + segment * (place - node)[:, None], unit(segment)


def segments_at(level: int) -> int:
    return SEGMENTS[min(level, len(SEGMENTS) - 1)]


def grow_trunks(traits: Traits, crown: Crown) -> Shoots:
    trunk, count = traits.trunk, traits.trunk.count
    rank = np.arange(count)
    key = keys.derive(crown.key, "trunk", rank)
    t = midpoints(0)

    # Several stems stand like a sunflower's seeds, the outer ones shorter and leaning further.
    outness = np.sqrt(rank / max(count - 1, 1))
    outwards = compass(rank * GOLDEN_ANGLE + keys.uniform(crown.key, "turn") * TAU)
    splay = np.tan(np.radians(trunk.splay) * outness * (1 + 0.1 * keys.signed(key, "splay")))
    length = crown.height * (1 - outness * (0.1 + 0.25 * keys.uniform(key, "length")))
    from_middle = outness * crown.height * trunk.stoutness * FOOT_SPACING * np.sqrt(count)
    foot = outwards * from_middle[:, None]

    lean = np.array([np.tan(np.radians(traits.shape.lean)), 0, 0]) * (1.25 - 0.5 * t)
    bow = compass(keys.uniform(key, "bow") * TAU)[:, None] * trunk.curve * (1.6 - 2 * t)
    in_crown = 0.2 + 0.8 * smoothstep(0, 0.15, t - traits.levels[0].start)
    if trunk.leaders > 1:
        in_crown = np.minimum(in_crown, 0.2 + 0.8 * smoothstep(0.05, 0.3, t - trunk.leader_start))
    in_crown = np.maximum(in_crown, WOODLAND_CROOKS * traits.shape.woodland)
    crooks = wander(key, 0) * (1, 1, 0) * in_crown * trunk.gnarl * crookedness(traits)
    heading = UP + (outwards * splay[:, None])[:, None] * (1.15 - 0.3 * t) + lean + bow + crooks
    path = foot[:, None] + trace(heading) * length[:, None, None]
    return Shoots(path, key, np.full(count, -1), np.zeros(count), 0 * foot, length)


def grow_children(traits: Traits, crown: Crown, parents: Shoots, level: int) -> Shoots:
    """The stems of a level, from 1, on their parents."""
    rule = traits.levels[level - 1]
    typical = _typical_length(traits, crown, level - 1)
    vigour = parents.vigour / typical
    parent, key, progress, azimuth = _joints(rule, parents, vigour, traits.shape.age)
    on_leader = parents.is_leader[parent] & (level > 1)
    along = mix(np.where(on_leader, LEADER_BARE, rule.start), 1.0, progress**rule.crowding)
    origin, tangent = parents.at(parent, along)
    upright = crown.upright(parent, along) if level == 1 else parents.upright.take(parent, 0)
    if on_leader.any():
        up_the_trunk = mix(parents.along[parent], 1.0, along)[on_leader]
        upright[on_leader] = crown.upright(parents.parent[parent[on_leader]], up_the_trunk)

    angle = np.radians(mix(rule.angle, rule.tip_angle, progress))
    angle *= 1 + ANGLE_VARIETY * rule.variety * keys.signed(key, "angle")
    radial = around(tangent, azimuth, rule.flatten * ~on_leader[:, None], on_trunk=level == 1)
    heading = _headings(traits, level, key, tilted(tangent, radial, angle))

    wanted = rule.length * typical * vigour[parent] ** LENGTH_BY_VIGOUR
    if level > 1:
        wanted *= 1 - TIP_SHORTENING * progress
        # A leader's branches have a crown to fill, as the trunk's limbs have.
        wanted[on_leader] = typical
    else:
        wanted *= youthful_spread(traits.shape)
    chord = np.einsum("ijk->ik", unit(heading)) / heading.shape[1]
    unbounded = parents.unbounded[parent]
    length = np.where(unbounded, wanted, crown.reach(origin + upright, chord, wanted))
    shortest = SHORTEST_SHARE if level > 1 else SHORTEST_LIMB
    length = np.maximum(
        length, wanted * np.where(parents.is_leader[parent], SHORTEST_TOP, shortest)
    )
    length *= 1 - LENGTH_VARIETY * rule.variety * keys.uniform(key, "length") ** 2
    if parents.is_leader.any():
        rivalry = smoothstep(-RIVALRY_BELOW, 0, along - parents.rivalled[parent]) * (1 - along**3)
        inwards = smoothstep(0, -0.8, dot(unit(chord * (1, 1, 0)), compass(parents.side)[parent]))
        length *= mix(1.0, INWARD_SHARE, rivalry * inwards)

    # The artist's droop comes after the outline has set the length, so that it lowers the crown.
    if traits.shape.droop:
        heading = heading - UP * (0.7 * traits.shape.droop * _sag(rule, level, heading[:, 0]))

    alive = np.ones(len(key), bool)
    if len(key) and rule.light:
        tip = origin + chord * length[:, None]
        light, brighter = Light(np.concatenate([tip, mix(origin, tip, np.array(0.6))])).at(tip)
        heading = heading + brighter[:, None] * (rule.light**1.5 * midpoints(level))
        if level > 1:
            needed = LEAST_LIGHT + LIGHT_VARIETY * keys.uniform(key, "shade")
            alive = light > rule.light**1.5 * needed

    path = origin[:, None] + trace(heading) * length[:, None, None]
    shoots = Shoots(path, key, parent, along, upright, length, unbounded=unbounded)
    return shoots if alive.all() else shoots.take(alive)


def fork_trunks(trunks: Shoots, limbs: Shoots, amount: float) -> tuple[Shoots, Shoots]:
    """Step each trunk aside at its limbs, the more the nearer a limb comes to being its equal."""
    length = trunks.length[limbs.parent]
    rivalry = limbs.length**2 / (limbs.length**2 + (length * (1 - limbs.along)) ** 2)
    away = unit(limbs.path[:, 0] - limbs.path[:, 2]) * (1, 1, 0)
    past = np.maximum(np.linspace(0, 1, trunks.path.shape[1]) - limbs.along[:, None], 0)
    size = amount * rivalry * limbs.length * FORK_STEP * ~limbs.is_leader
    step = away[:, None] * (size[:, None] * (1 - np.exp(-past / FORK_EASING)))[..., None]
    shift = np.zeros_like(trunks.path)
    np.add.at(shift, limbs.parent, step)
    forked = replace(trunks, path=trunks.path + shift)
    return forked, limbs.seated_on(forked)


def around(
    tangent: Floats, azimuth: Floats, flatten: Floats | float, on_trunk: bool = False
) -> Floats:
    """(n, 3) unit vectors square to each tangent. Azimuth 0 is level, as is a flattened one."""
    side = unit(cross(tangent, np.array([1, 1e-3, 0] if on_trunk else [1e-3, 2e-3, 1])))
    over = cross(side, tangent) * (1 - flatten + 1e-6)
    return unit(side * np.cos(azimuth)[:, None] + over * np.sin(azimuth)[:, None])


def tilted(tangent: Floats, radial: Floats, angle: Floats) -> Floats:
    return tangent * np.cos(angle)[:, None] + radial * np.sin(angle)[:, None]


def _joints(
    rule: Branching, parents: Shoots, vigour: Floats, age: float
) -> tuple[Ints, keys.Keys, Floats, Floats]:
    """Each child's parent, key, rank among the parent's joints (0 to 1), and azimuth about it.

    Joints are counted from the tip, so a change in their number slides them and keeps their keys.
    """
    joints = rule.count * np.minimum(vigour, 2) ** JOINTS_BY_VIGOUR * min(age, 1) ** JOINTS_BY_AGE
    joints *= np.where(parents.is_leader & (parents.parent >= 0), LEADER_JOINTS, 1)
    if (stems := np.ceil(joints).sum() * rule.whorl) > MAX_STEMS:
        raise TooLargeError(
            f"One level of this tree would have {stems:,.0f} stems, and the limit is "
            f"{MAX_STEMS:,}. Lower the count or whorl of its limbs, branches or twigs."
        )
    parent, slot = ragged(np.ceil(joints).astype(np.int64) * rule.whorl)
    joint, member = np.divmod(slot, rule.whorl)
    joint_key = keys.derive(parents.key[parent], "joint", joint)
    key = keys.derive(joint_key, "member", member)
    back = (joint + 0.5 + rule.variety * keys.signed(joint_key, "place") * 0.5) / joints[parent]
    azimuth = np.radians(rule.turn) * joint + TAU * member / rule.whorl
    azimuth += rule.variety * keys.signed(key, "azimuth")
    azimuth += keys.signed(parents.key[parent], "azimuth") * np.pi * (1 - rule.flatten)
    fits = back <= 1
    return parent[fits], key[fits], 1 - back[fits], azimuth[fits]


def _headings(traits: Traits, level: int, key: keys.Keys, start: Floats) -> Floats:
    """(stems, segments, 3) the way each segment points, not yet of unit length."""
    rule, t = traits.levels[level - 1], midpoints(level)
    lift = rule.rise * t**2.5 - rule.droop * _sag(rule, level, start)
    crooks = wander(key, level) * np.array([1, 1, 1 - 0.6 * rule.flatten])
    if rule.straight_base:
        crooks *= smoothstep(0, rule.straight_base, t)
    heading: Floats = start[:, None] + UP * lift + crooks * rule.gnarl * crookedness(traits)
    return heading


def _sag(rule: Branching, level: int, start: Floats) -> Floats:
    """(stems, segments, 1) the more level a stem sets out, the longer the lever of its weight.

    A stem that is going to hang arches over first.
    """
    lever = 0.45 + 0.55 * norm(start[:, :2])[:, None, None]
    sag: Floats = lever * midpoints(level) ** float(np.interp(rule.droop, [1, 2], [0.8, 1.4]))
    return sag


def wander(key: keys.Keys, level: int) -> Floats:
    """(stems, segments, 3) drift that starts at nothing, with now and then a sharp elbow."""
    index = np.arange(segments_at(level))
    segment_key = keys.derive(key[:, None], "segment", index)
    sharpness = keys.uniform(segment_key, "elbow")
    elbow = 0.5 + 2.2 * sharpness * sharpness * sharpness
    kicks = keys.vectors(segment_key, "kick") * (elbow * np.minimum(index + 0.2, 1))[..., None]
    drift: Floats = _memory(len(index)) @ kicks
    return drift


@cache
def _memory(segments: int) -> Floats:
    """(segments, segments) how much of each kick shows in each segment."""
    index = np.arange(segments)
    memory: Floats = np.tril(WANDER_MEMORY ** np.abs(index[:, None] - index))
    # A stem may wander, but ends up about where it was aimed, which fills the crown evenly.
    memory[1:] -= WANDER_RETURN * memory.mean(axis=0)
    return memory


def trace(heading: Floats) -> Floats:
    """(stems, segments + 1, 3) paths of length 1 from the origin."""
    stems, segments, _ = heading.shape
    path = np.zeros((stems, segments + 1, 3))
    np.cumsum(unit(heading) / segments, axis=1, out=path[:, 1:])
    return path


def _typical_length(traits: Traits, crown: Crown, level: int) -> float:
    if level == 0:
        return crown.height
    if level == 1:
        longest = traits.levels[0].length * crown.height * youthful_spread(traits.shape)
        return min(1.2 * crown.radius, longest)
    share = TYPICAL_SHARE * traits.levels[level - 1].length
    return share * _typical_length(traits, crown, level - 1)


def crookedness(traits: Traits) -> float:
    return traits.shape.gnarl * float(traits.shape.age**GNARL_BY_AGE)


def midpoints(level: int) -> Floats:
    """(segments, 1) how far along its stem the middle of each segment is."""
    return (np.arange(segments_at(level))[:, None] + 0.5) / segments_at(level)
