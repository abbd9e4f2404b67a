"""Sprays of leaves on any Skeleton, grown or scanned, and what they weigh."""

from dataclasses import replace

import numpy as np

from ...core import keys
from ...core.arrays import TAU, UP, Floats, across, ragged, sum_by, unit
from ...core.groups import extreme_by
from ...core.spirals import GOLDEN_ANGLE
from ...errors import TooLargeError
from ...skeleton import Organs, Skeleton, StemEnd, StemKind, ancestor_at
from ..species.traits import Traits
from .envelope import Envelope
from .fronds import bearing_less, with_fronds
from .light import Light
from .shoots import around, tilted

MAX_SPRAYS = 200_000
BREAST_HEIGHT = 1.3
SEASON_SHARES = {"SUMMER": (1, 1), "SPRING": (1, 0.45), "AUTUMN": (0.8, 0.85), "BARE": (1, 0)}
"""The share of the sprays that stay in each season, and of each one's summer mass."""
MOST_LEAFY = 0.85
"""The share of a stem's length that may bear sprays."""
PHOTOTROPISM, TIP_SAG = 0.35, 0.35
"""How far a spray turns to the light, and the share of the sag that one at a tip has."""
ANGLE_VARIETY, HEADING_VARIETY, FACING_VARIETY, SIZE_VARIETY = 0.3, 0.15, 0.8, 0.25
SHORTEST_SPRAY = 0.3
"""The least share of a spray that the ground or an envelope leaves."""


def with_foliage(skeleton: Skeleton, traits: Traits) -> Skeleton:
    """The skeleton in full leaf.

    By the pipe model, the foliage's mass is the species' load times the trunk's cross-section.
    """
    rule = traits.sprays
    can_bear = ~np.isin(skeleton.kind, (StemKind.ROOT, StemKind.DEAD))
    if not can_bear.any():
        return skeleton.bearing(Organs.none())
    bears = can_bear & (skeleton.level >= min(rule.first_level, skeleton.level[can_bear].max()))
    if traits.leaf.is_frond:
        skeleton = with_fronds(skeleton, traits, bears)
        return _weighed(skeleton, skeleton.organs, rule.load)
    heights = skeleton.position[can_bear[skeleton.stem], 2]
    # A sapling's sprays are smaller than a grown tree's, or they would be all that shows.
    shrink = min(1.0, 0.5 * float(np.ptp(heights) / rule.size) ** 0.4)
    shrink = max(shrink * min(traits.shape.age, 1) ** 0.3, 0.05)
    spacing = rule.spacing * shrink
    leafy = np.minimum(rule.reach * shrink, MOST_LEAFY * skeleton.length)
    has_tip = skeleton.end == StemEnd.TAPERED
    count = (has_tip + np.floor(leafy / spacing) * rule.whorl) * bears
    if not count.any():
        return skeleton.bearing(Organs.none())
    if count.sum() > MAX_SPRAYS:
        raise TooLargeError(
            f"This tree would have {count.sum():,.0f} sprays of leaves, and the limit is "
            f"{MAX_SPRAYS:,}. Space the sprays further apart, or grow fewer twigs."
        )

    # Slot 0 is the spray that carries on from the tip; whorls follow it down the stem.
    stem, slot = ragged(count.astype(np.int64))
    slot += ~has_tip[stem]
    joint, member = np.divmod(slot + rule.whorl - 1, rule.whorl)
    key = keys.derive(skeleton.key[stem], "spray", slot)
    back = np.maximum(joint - 0.6 * keys.uniform(key, "place"), 0) * spacing
    site = skeleton.site_at(stem, skeleton.length[stem] - back)
    anchor = skeleton.point_at(site)
    tangent = skeleton.tangent_at(site)

    disorder = 1 - 0.8 * rule.flatten
    azimuth = TAU * member / rule.whorl + GOLDEN_ANGLE * joint * (rule.flatten < 1)
    azimuth += keys.signed(skeleton.key[stem], "sprays") * np.pi * (1 - rule.flatten)
    angle = np.radians(rule.angle) * (1 + ANGLE_VARIETY * disorder * keys.signed(key, "angle"))
    brighter = Light(anchor).at(anchor)[1] * (1 - rule.flatten)
    direction = tilted(tangent, around(tangent, azimuth, rule.flatten), angle * (slot > 0))
    # The spray at a tip carries on the line of its stem.
    sag = (rule.droop + 0.5 * traits.shape.droop) * np.where(slot > 0, 1, TIP_SAG)
    sag *= 0.6 + 0.8 * keys.uniform(key, "sag")
    direction += PHOTOTROPISM * brighter - UP * sag[:, None]
    direction = unit(direction + HEADING_VARIETY * disorder * keys.vectors(key, "heading"))
    roll = FACING_VARIETY * disorder * keys.vectors(key, "facing")
    normal = unit(across(UP * (0.25 + rule.flatten) + brighter + roll, direction))

    size = rule.size * shrink * (1 + SIZE_VARIETY * disorder * keys.signed(key, "size"))
    if traits.leaf.length == 1:
        size *= _palm_taper(back, leafy[stem])
        is_frond = bears & (skeleton.level > 0)
        kind = np.where(is_frond, np.int8(StemKind.FROND), skeleton.kind)
        skeleton = replace(skeleton, kind=kind)
    else:
        # Short limbs carry small sprays, which keeps a conifer's top pointed.
        limb = skeleton.length[ancestor_at(skeleton, 1)[stem]] * (skeleton.level[stem] > 0)
        size *= np.clip(0.45 + 0.28 * limb / (rule.size * shrink), 0, 1)
    headroom = (anchor[:, 2] - heights.min()) / np.maximum(-direction[:, 2], 1e-6)
    size = np.clip(headroom, SHORTEST_SPRAY * size, size)
    weighed = _weighed(skeleton, Organs(site, direction, normal, size, size**2, key), rule.load)
    return _fed(weighed, rule.twig_load) if rule.twig_load else weighed


def trimmed_foliage(skeleton: Skeleton, envelope: Envelope) -> Skeleton:
    """Sprays shortened to stay inside an envelope, or dropped where little would be left."""
    leaves = skeleton.organs
    anchor = skeleton.point_at(leaves.site)
    reach = leaves.direction * leaves.size[:, None]
    share = envelope.share_within(anchor[:, None] + reach[:, None] * np.linspace(0, 1, 3)[:, None])
    leaves = replace(leaves, size=leaves.size * share, mass=leaves.mass * share**2)
    return bearing_less(skeleton, leaves.take((share > SHORTEST_SPRAY) & envelope.holds(anchor)))


def in_season(skeleton: Skeleton, season: str) -> Skeleton:
    """Sprays outlast their leaves: a bare tree keeps them, as weightless twigs."""
    staying, weight = SEASON_SHARES[season]
    leaves = skeleton.organs
    if staying < 1:
        leaves = leaves.take(keys.uniform(leaves.key, "fall") < staying)
    return skeleton.bearing(replace(leaves, mass=leaves.mass * weight))


def cross_section(skeleton: Skeleton) -> float:
    """m² of all trunks at breast height, or a tenth of the way up a short one."""
    trunks = np.flatnonzero((skeleton.level == 0) & (skeleton.kind != StemKind.ROOT))
    site = skeleton.site_at(trunks, np.minimum(BREAST_HEIGHT, skeleton.length[trunks] / 10))
    return float(np.pi * (skeleton.sample(skeleton.radius, site) ** 2).sum())


def _weighed(skeleton: Skeleton, leaves: Organs, load: float) -> Skeleton:
    """With these leaves, which share the load in proportion to their masses."""
    mass = leaves.mass * (load * cross_section(skeleton) / leaves.mass.sum())
    return skeleton.bearing(replace(leaves, mass=mass))


def _fed(skeleton: Skeleton, load: float) -> Skeleton:
    """The pipe model again: no stem bears more than its cross-section at the sprays feeds."""
    leaves, stem = skeleton.organs, skeleton.stem_at(skeleton.organs.site)
    radius = extreme_by(stem, skeleton.sample(skeleton.radius, leaves.site), skeleton.stems)[stem]
    borne = sum_by(stem, leaves.mass, skeleton.stems)[stem]
    share = np.minimum(load * np.pi * radius**2 / np.maximum(borne, 1e-12), 1)
    return skeleton.bearing(replace(leaves, mass=leaves.mass * share))


def _palm_taper(back: Floats, leafy: Floats) -> Floats:
    """Where each spray is one leaflet of a frond, they shorten towards both of its ends."""
    return 0.45 + 0.55 * np.sin(np.pi * np.clip(back / np.maximum(leafy, 1e-6), 0, 1) * 0.85) ** 0.7
