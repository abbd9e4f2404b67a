"""Finding the joints that turn each row of a binding."""

from functools import reduce
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from ..core.arrays import UP, Floats, Ints, dot, mix, norm, smoothstep, sum_by, take_rows, unit
from ..core.groups import least_by
from ..skeleton import Skeleton, ancestor_at, grounded
from .array_maths import ArrayMaths
from .binding import Binding
from .compliance import (
    damping_ratio,
    spray_compliance,
    spray_firmness,
    spray_frequency,
    stem_compliance,
)
from .formula import MODES
from .joints import STEM_JOINTS, Joints, packed_chord
from .settings import Gains, Wood

SMALL_ANGLE = 0.12
"""The most compliance that a bend weight stands for. Beyond it, adding offsets would stretch."""
LIMP = 0.015
"""The compliance of a tip at which half of its stem's bend has gone to the base."""
FROND_JOINTS = (0.0, 0.25, 0.55)
"""The shares of its length at which a limb that has no branches bends."""
FROND_CURL = 0.25
"""The share of a beam's curve that it keeps. The rest of its bend is at its base."""
FROND_EASE = 0.06
"""The share of its length over which each of those bends is spread."""


class _Rank(NamedTuple):
    """One joint of each row."""

    pivot: Floats
    chord: Floats
    """(stems, 3) which all the rows of a stem share."""
    compliance: Floats


class _CentreLines:
    """The stems as a mesh has them: straight between *knots*, its rings or else their nodes."""

    def __init__(self, skeleton: Skeleton, binding: Binding) -> None:
        is_ring = binding.is_ring
        is_unmeshed = np.bincount(binding.stem[is_ring], minlength=skeleton.stems) == 0
        ends = np.concatenate(
            [skeleton.base, skeleton.tip, np.flatnonzero(is_unmeshed[skeleton.stem])]
        )
        self.site, first = np.unique(np.append(binding.site[is_ring], ends), return_index=True)
        points = [binding.hinge.compress(is_ring, axis=0), take_rows(skeleton.position, ends)]
        self.point = take_rows(np.concatenate(points), first)
        self.stem = skeleton.stem_at(self.site)
        self.distance = skeleton.sample(skeleton.distance, self.site)

    def knot_at(self, site: Floats | Ints) -> Ints:
        """The last that is not beyond each site, by more than rounding."""
        return np.searchsorted(self.site, site + 1e-6) - 1

    def between(self, compliance: Floats, arm: Floats, site: Floats) -> Floats:
        """From the compliance of knots that are so far from their pivots. What grows between two
        must move as the straight length does."""
        # As one complex number, the two share their search.
        both = np.interp(site, self.site, compliance * arm + 1j * arm)
        at_sites: Floats = both.real / np.maximum(both.imag, 1e-9)
        return at_sites


def make_joints(
    binding: Binding, skeleton: Skeleton, frequencies: Floats, wood: Wood, gains: Gains
) -> tuple[Joints, Floats]:
    """For each row of a whole binding. Also returns the (rows, 3) bend weights that they come to
    at small angles: how far each mode moves the row."""
    m, level = ArrayMaths(), skeleton.level[binding.stem]
    joints = Joints(*np.zeros((len(Joints._fields), len(binding), 4), np.float32))
    ranks, stem = _ranks(binding, skeleton, wood), binding.stem.astype(np.intp)
    codes = packed_chord(m, np.array([rank.chord for rank in ranks]))[..., 0]
    weights, first = np.zeros(MODES * len(binding)), MODES * np.arange(len(binding))
    carried = _carried(skeleton, binding)
    for rank, (pivot, chord, compliance) in enumerate(ranks):
        mode, gain = np.minimum(level, rank), gains.limb_gain if rank else gains.trunk_gain
        place = first + np.minimum(mode, MODES - 1)
        compliance *= binding.free.take(place) * carried
        joints[rank][:, :3], joints[rank][:, 3] = pivot, codes[rank][stem]
        joints.compliance[:, rank] = compliance * gain
        lever = _lever(binding.hinge - pivot, take_rows(chord, stem)) * (mode < MODES)
        weights[place] += np.minimum(compliance, SMALL_ANGLE) * lever * gain

    # The sprays of one branch swing together, so that a curtain moves in waves.
    firmness, length = spray_firmness(skeleton, binding.heading), norm(binding.heading)
    branch, trails = ancestor_at(skeleton, 2)[binding.stem], length > 0
    sums = np.column_stack([spray_frequency(firmness, length) * trails, trails])
    hertz, count = sum_by(branch, sums, skeleton.stems).T
    joints.spray[:, :3], joints.spray[:, 3:] = binding.hinge, packed_chord(m, binding.heading)
    freedom = np.minimum(reduce(np.maximum, binding.free.T), 1) * trails
    joints.others[:, 0] = spray_compliance(firmness) * freedom * gains.leaf_gain
    joints.hertz[:, 0] = frequencies[ancestor_at(skeleton, STEM_JOINTS - 1)[binding.stem]]
    joints.hertz[:, 1] = (hertz / count.clip(1))[branch]
    joints.others[:, 3] = np.float16(damping_ratio(skeleton, wood))
    return joints, weights.reshape(-1, MODES)


def joints_of_weights(wind2: Floats, position: Floats, plant: Ints) -> Joints:
    """For rows that have lost their skeleton. Each plant's turn about its lowest point, by as much
    as their bend weights say."""
    joints = Joints(*np.zeros((len(Joints._fields), len(position), 4), np.float32))
    plant = np.unique(plant, return_inverse=True)[1]
    foot = position[least_by(plant, position[:, 2], plant.max() + 1)[plant]]
    for rank, column in enumerate(joints[: STEM_JOINTS + 1]):
        column[:, :3] = foot if rank < MODES else position
        column[:, 3:] = packed_chord(ArrayMaths(), UP)
    lever = np.maximum(norm(position - foot), 1e-6)
    joints.compliance[:, :MODES] = wind2[:, :MODES] / lever[:, None]
    joints.hertz[:], joints.others[:, 3] = 1, wind2[:, MODES]
    return joints


def _carried(skeleton: Skeleton, binding: Binding) -> Floats:
    """(rows,) how much each goes with the stems that bear it. A root keeps still, but one that
    starts above the foot has to stay on its parent, and comes to rest towards its tip."""
    is_aerial = (is_root := skeleton.is_root) & ~grounded(skeleton)
    carried: Floats = 1.0 - is_root[binding.stem]
    rows = np.flatnonzero(is_aerial[binding.stem])
    distance = skeleton.sample(skeleton.distance, binding.site[rows])
    carried[rows] = smoothstep(1.0, 0.2, distance / skeleton.length[binding.stem[rows]])
    return carried


def _ranks(binding: Binding, skeleton: Skeleton, wood: Wood) -> list[_Rank]:
    """A row turns with each stem that carries it, as that does where the next one leaves it."""
    lines, level = _CentreLines(skeleton, binding), skeleton.level[binding.stem]
    chords, at_nodes = stem_compliance(skeleton, wood)
    at_knots = skeleton.sample(at_nodes, lines.site)
    even = skeleton.sample(_evened(skeleton, at_nodes), lines.site)
    bases, ranks = lines.point[lines.knot_at(skeleton.base)], []
    arm = _lever(lines.point - take_rows(bases, lines.stem), take_rows(chords, lines.stem))
    arm = np.maximum(arm, lines.distance / 50)
    own, at_fork = (lines.between(even, arm, s) for s in (binding.site, skeleton.fork.clip(0)))
    carriers = [ancestor_at(skeleton, rank) for rank in range(STEM_JOINTS + 1)]
    stem = binding.stem.astype(np.intp)
    for rank, (carrier, child) in enumerate(pairwise(carriers)):
        pivot, short = take_rows(bases, carrier[stem]), np.flatnonzero(level < rank)
        pivot[short] = take_rows(binding.hinge, short)
        compliance = np.where(level > rank, at_fork[child][stem], own * (level == rank))
        ranks.append(_Rank(pivot, take_rows(chords, carrier), compliance))
    _bend_fronds(ranks, binding, skeleton, lines, mix(even, at_knots, np.array(FROND_CURL)))
    return ranks


def _lever(arm: Floats, chord: Floats) -> Floats:
    """How far downwind a radian takes the end of an arm, over all directions of the wind."""
    return np.maximum(dot(arm, chord) + arm[:, 2] * chord[:, 2], 0) / 2


def _evened(skeleton: Skeleton, at_nodes: Floats) -> Floats:
    """A limp stem's bend gathers at its base, as the rest of it lines up with the wind. It then
    turns more nearly as one, and does not stretch."""
    stems = np.arange(skeleton.stems)
    outer = skeleton.sample(at_nodes, skeleton.site_at(stems, 0.7 * skeleton.length))
    power = (1 / (1 + (at_nodes[skeleton.tip] / LIMP) ** 1.5))[skeleton.stem]
    evened: Floats = at_nodes**power * outer[skeleton.stem] ** (1 - power)
    return evened


def _bend_fronds(
    ranks: list[_Rank], binding: Binding, skeleton: Skeleton, lines: _CentreLines, at_knots: Floats
) -> None:
    """A limb that has no branches takes their joints, and so can curl far without stretching."""
    is_frond = skeleton.is_limb
    is_frond[skeleton.parent[skeleton.level > 0]] = False
    if not len(rows := np.flatnonzero(is_frond[binding.stem])):
        return
    stem, site, stems = binding.stem[rows], binding.site[rows], np.arange(skeleton.stems)
    shares, hinge = (*FROND_JOINTS, 1), take_rows(binding.hinge, rows)
    cuts = [lines.knot_at(skeleton.site_at(stems, skeleton.length * share)) for share in shares]
    reach, so_far = at_knots * lines.distance, np.zeros(skeleton.stems)
    for rank, start, end in zip(ranks[1:], cuts, cuts[1:], strict=False):
        span = lines.distance[end] - lines.distance[start]
        slope = np.maximum((reach[end] - reach[start]) / np.maximum(span, 1e-9), so_far)
        arm = np.maximum(lines.distance - lines.distance[start][lines.stem], 0)
        eased = smoothstep(0, FROND_EASE * skeleton.length[lines.stem], arm)
        rank.compliance[rows] = lines.between((slope - so_far)[lines.stem] * eased, arm, site)
        is_past = (site >= lines.site[start][stem])[:, None]
        rank.pivot[rows] = np.where(is_past, take_rows(lines.point, start[stem]), hinge)
        ahead = unit(lines.point[cuts[-1]] - lines.point[start])
        rank.chord[is_frond], so_far = ahead[is_frond], slope
