"""Plants whose every spray is one great leaf: a head of fronds on the end of each stem.

A frond's stalk and midrib are a stem, so that it bends in the wind as a beam does.
"""

from dataclasses import replace

import numpy as np

from ...core import keys
from ...core.arrays import TAU, UP, Bools, Floats, across, cross, mix, norm, ragged, sum_by, unit
from ...core.spirals import GOLDEN_ANGLE
from ...errors import TooLargeError
from ...skeleton import Organs, Skeleton, StemEnd, StemKind, ancestor_at, cut_back
from ..species.traits import Traits
from .flagging import flagged
from .shoots import Shoots, around, midpoints, tilted, trace

MAX_FRONDS = 5_000
PANELS = 4
"""The organs that a blade is made of, end to end along its midrib. A fan is one."""
SIZE_BY_AGE, SIZE_BY_VIGOUR, COUNT_BY_AGE = 0.32, 0.7, 0.45
"""Exponents."""
HEAD_RISE, SHORTEST_TRUNK = 0.8, 0.04
"""In fronds' lengths: how far a head stands above its stem, and the least that is left of that."""
SMALLEST_SUCKER, LARGEST_SUCKER = 0.22, 0.75
"""Of the first trunk's height."""
SPEAR = 0.07
"""The youngest frond's share of the oldest one's angle."""
STEEPEST = np.radians(170)
SHORTEST_STALK = 0.55
STALK_TIP, FAN_STALK_TIP = 0.12, 0.55
"""Of a stalk's radius at its base."""


def with_fronds(skeleton: Skeleton, traits: Traits, bears: Bools) -> Skeleton:
    """With a head on each of the (stems,) that it `bears` on. Each organ weighs its square."""
    rule, age = traits.sprays, min(traits.shape.age, 1)
    vigour = _vigour(skeleton, traits)
    size = min(rule.size * age**SIZE_BY_AGE, skeleton.length.max() / HEAD_RISE)
    sizes = size * vigour**SIZE_BY_VIGOUR
    skeleton = _as_columns(skeleton, traits, vigour, sizes)

    joints = max(rule.reach / rule.spacing, 1) * age**COUNT_BY_AGE * vigour**SIZE_BY_VIGOUR
    count = np.ceil(joints * rule.whorl).astype(np.int64) * bears
    if count.sum() > MAX_FRONDS:
        raise TooLargeError(
            f"This plant would have {count.sum():,} fronds, and the limit is {MAX_FRONDS:,}. "
            "Space the sprays further apart, or grow fewer stems."
        )
    stem, rank = ragged(count)
    key, oldness = keys.derive(skeleton.key[stem], "frond", rank), (rank + 0.5) / count[stem]
    leafy = np.minimum(rule.reach * sizes / rule.size, 0.7 * skeleton.length)[stem]
    fork = skeleton.site_at(stem, 0.995 * skeleton.length[stem] - leafy * oldness)
    azimuth = GOLDEN_ANGLE * rank + TAU * keys.uniform(skeleton.key[stem], "fronds")
    azimuth += 0.3 * traits.leaf.variety * keys.signed(key, "azimuth")

    length = sizes[stem] * (1 - 0.25 * traits.leaf.variety * keys.uniform(key, "length"))
    length *= mix(0.8, 1.0, np.minimum(4 * oldness, 1))
    # A young plant holds its fronds up.
    opening = oldness * mix(0.55, 1.0, (age * vigour[stem]) ** 0.5)
    heading, right = _headings(traits, key, skeleton.tangent_at(fork), azimuth, opening)
    path = skeleton.point_at(fork)[:, None] + trace(heading) * length[:, None, None]
    path = flagged(Shoots(path, key, stem, oldness, 0 * right, length), traits.shape, 1).path
    ground = skeleton.position[skeleton.base[ancestor_at(skeleton, 0)[stem]], 2]
    path[:, 1:, 2] = np.maximum(path[:, 1:, 2], (ground + 0.03 * length)[:, None])

    grown = _with_stalks(skeleton, traits, path, fork, key)
    return grown.bearing(_blades(grown, traits, length, right))


def bearing_less(skeleton: Skeleton, left: Organs) -> Skeleton:
    """With what is left of its organs. A whole frond ends with its blade, or goes with it."""
    is_frond = np.isin(keys.derive(skeleton.key, "panel"), skeleton.organs.key)
    skeleton = skeleton.bearing(left)
    if not is_frond.any():
        return skeleton
    stem, stems = skeleton.stem_at(left.site), np.arange(skeleton.stems)
    start = skeleton.length.copy()
    np.minimum.at(start, stem, skeleton.sample(skeleton.distance, left.site))
    blade = sum_by(stem, left.size, skeleton.stems)
    is_cut = is_frond & (start + blade < 0.999 * skeleton.length)
    ends = np.where(is_cut, skeleton.site_at(stems, start + blade), skeleton.tip)
    return cut_back(skeleton, ends, is_frond & (blade == 0))


def _vigour(skeleton: Skeleton, traits: Traits) -> Floats:
    """(stems,) 1, or less for the suckers round the first trunk, no two of an age."""
    trunk = ancestor_at(skeleton, 0)
    luck = (0.618 * trunk + keys.uniform(skeleton.key[:1], "suckers")) % 1
    return mix(1.0, mix(SMALLEST_SUCKER, LARGEST_SUCKER, luck), traits.life.suckers * (trunk > 0))


def _as_columns(skeleton: Skeleton, traits: Traits, vigour: Floats, sizes: Floats) -> Skeleton:
    """A trunk with no limbs is as stout under its head as its taper leaves it, and ends where its
    fronds make up the plant's height. So a low plant is all fronds."""
    is_column = (skeleton.level == 0) & ~np.isin(np.arange(skeleton.stems), skeleton.parent)
    length = np.maximum(skeleton.length * vigour - HEAD_RISE * sizes, SHORTEST_TRUNK * sizes)
    ends = np.where(is_column, skeleton.site_at(np.arange(skeleton.stems), length), skeleton.tip)
    skeleton = cut_back(skeleton, ends, np.zeros(skeleton.stems, bool))
    stem, taper = skeleton.stem, traits.trunk.taper
    girth = np.minimum(skeleton.radius[skeleton.base] * vigour**SIZE_BY_VIGOUR, skeleton.length)
    left = 1 - skeleton.distance / skeleton.length[stem]
    radius = girth[stem] * np.sqrt((1 + taper * left) / (1 + taper))
    radius[skeleton.tip] *= 0.5
    return replace(skeleton, radius=np.where(is_column[stem], radius, skeleton.radius))


def _headings(
    traits: Traits, key: keys.Keys, axis: Floats, azimuth: Floats, opening: Floats
) -> tuple[Floats, Floats]:
    """(fronds, segments, 3) the way each segment points, and (fronds, 3) each frond's right."""
    rule, variety, t = traits.sprays, traits.leaf.variety, midpoints(1)[:, 0]
    outwards = around(axis, azimuth, 0.0, on_trunk=True)
    angle = np.radians(rule.angle) * mix(mix(SPEAR, 1.0, opening**0.8), 1.0, np.array(rule.flatten))
    angle *= 1 + 0.2 * variety * keys.signed(key, "angle")
    start = tilted(axis, outwards, angle)
    level = unit(start * (1, 1, 0) + 1e-3 * outwards)
    pitch = np.arccos(start[:, 2].clip(-1, 1))

    # The more level it sets out, the longer the lever of its weight.
    sag = (rule.droop + 0.5 * traits.shape.droop) * np.sin(np.minimum(pitch + 0.15, 2.4)) ** 0.7
    sag *= 1 + 0.35 * variety * keys.signed(key, "sag")
    pitch = np.minimum(pitch[:, None] + sag[:, None] * t**1.7, STEEPEST)[..., None]
    right = unit(cross(level, UP))
    swerve = (0.3 * variety * keys.signed(key, "swerve"))[:, None, None] * t[:, None] ** 2
    return UP * np.cos(pitch) + level[:, None] * np.sin(pitch) + right[:, None] * swerve, right


def _with_stalks(
    skeleton: Skeleton, traits: Traits, path: Floats, fork: Floats, key: keys.Keys
) -> Skeleton:
    leaf, (fronds, nodes, _) = traits.leaf, path.shape
    length, t = norm(np.diff(path, axis=1)).sum(axis=1), np.linspace(0, 1, nodes)
    tip = STALK_TIP
    if leaf.is_fan:
        # Stalks of unlike lengths fill the head.
        stalk = leaf.stalk * mix(1.0, SHORTEST_STALK, keys.uniform(key, "stalk") ** 2) + 0.01
        path = path[:, :1] + (path - path[:, :1]) * stalk[:, None, None]
        tip = FAN_STALK_TIP
    radius = np.outer(length * leaf.stalk_stoutness / 2, mix(1.0, tip, t**0.8))
    return Skeleton(
        np.concatenate([skeleton.position, path.reshape(-1, 3)]),
        np.append(skeleton.radius, radius),
        np.append(skeleton.first, skeleton.first[-1] + nodes * (1 + np.arange(fronds))),
        np.append(skeleton.fork, fork),
        np.append(skeleton.key, key),
        np.append(skeleton.stiffness, np.ones(fronds)),
        np.append(skeleton.kind, np.full(fronds, StemKind.FROND, np.int8)),
        np.append(skeleton.end, np.full(fronds, StemEnd.TAPERED, np.int8)),
    )


def _blades(skeleton: Skeleton, traits: Traits, length: Floats, right: Floats) -> Organs:
    """On the last stems, which are the stalks of fronds of these lengths."""
    leaf = traits.leaf
    row, panel = ragged(np.full(len(length), 1 if leaf.is_fan else PANELS))
    stem = skeleton.stems - len(length) + row
    key, size = keys.derive(skeleton.key[stem], "panel", panel), length[row] * (1 - leaf.stalk)
    if leaf.is_fan:
        site = skeleton.tip[stem] * 1.0
        # A fan nods on the end of its stalk.
        tangent = skeleton.tangent_at(site)
        nod = mix(0.3, 1.6, keys.uniform(key, "nod")) * traits.sprays.droop * norm(tangent[:, :2])
        direction = tilted(tangent, unit(cross(tangent, right)), nod)
    else:
        size /= PANELS
        start = length[row] * leaf.stalk + size * panel
        site, end = skeleton.site_at(stem, start), skeleton.site_at(stem, start + size)
        direction = unit(skeleton.point_at(end) - skeleton.point_at(site))
    side = unit(across(right[row], direction))
    roll = 0.5 * leaf.variety * keys.signed(skeleton.key[stem], "roll")
    return Organs(site, direction, tilted(cross(side, direction), side, roll), size, size**2, key)
