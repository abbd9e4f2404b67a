"""A trunk that forks into co-dominant leaders, which share its crown.

The trunk carries on as the first leader. The others are limbs, and bear branches.
"""

from dataclasses import replace

import numpy as np

from ...core import keys
from ...core.arrays import TAU, Floats, along_paths, smoothstep, unit
from ...core.spirals import compass
from ..species.traits import Traits
from .crown import Crown
from .shoots import Shoots, crookedness, midpoints, segments_at, trace, wander

HEIGHT_VARIETY, ANGLE_VARIETY, TURN_VARIETY = 0.15, 0.15, 0.3
"""The first two are shares, and the last radians."""
UPPER_HAND = 0.2
"""The trunk leans less than the angle by this share, and its rivals more, to fill the top."""
CLOSING = 0.6
"""The share of its angle that a leader has lost at its tip, as it turns up to the light."""
STAGGER = 0.035
"""Of the trunk's length: a third leader leaves this far above the second."""
SHORTEST = 0.8
"""The crown's outline leaves a leader at least this share of the trunk that it rivals."""
STRAIGHT = 0.3
"""The share of a leader over which it comes to be as crooked as the trunk."""
VIGOUR = 2.0
"""A leader bears as much as a limb that is this many times as long."""


def divide(traits: Traits, crown: Crown, trunks: Shoots) -> tuple[Shoots, Shoots]:
    """The trunks, turned aside above their forks, and the other leaders."""
    rule, count = traits.trunk, traits.trunk.leaders
    fork = rule.leader_start * (1 + HEIGHT_VARIETY * keys.signed(trunks.key, "fork"))
    parent, rank = np.divmod(np.arange(len(trunks) * count), count)
    key = keys.derive(trunks.key[parent], "leader", rank)
    side = TAU * (keys.uniform(trunks.key, "leaders")[parent] + rank / count)
    side += TURN_VARIETY * keys.signed(key, "turn")
    angle = np.radians(rule.leader_angle) * (1 + ANGLE_VARIETY * keys.signed(key, "angle"))
    angle *= np.where(rank, 1 + UPPER_HAND, 1 - UPPER_HAND)
    aside = compass(side) * np.tan(angle)[:, None]

    is_first, length = rank == 0, trunks.length
    past = (midpoints(0)[:, 0] - fork[:, None]) / (1 - fork[:, None])
    begun = np.clip(past * (1 - fork[:, None]) * segments_at(0) + 0.5, 0, 1)
    heading = _headings(trunks.path) + aside[is_first, None] * (begun * _opening(past))[..., None]
    path = trunks.path[:, :1] + trace(heading) * length[:, None, None]
    divided = replace(trunks, path=path, rivalled=fork, side=side[is_first])

    parent, rank, key, side, aside = (a[~is_first] for a in (parent, rank, key, side, aside))
    along, t = fork[parent] + STAGGER * (rank - 1), midpoints(1)
    # Each follows the trunk's lean and bow, but has crooks of its own.
    course = along_paths(trunks.path[parent], np.stack([along, np.ones(len(along))], axis=1))
    crooks = wander(key, 1) * (1, 1, 0) * smoothstep(0, STRAIGHT, t) * rule.gnarl
    heading = _headings(course) + aside[:, None] * _opening(t) + crooks * crookedness(traits)
    origin, shape = divided.at(parent, along)[0], trace(heading)
    upright, rivalled = crown.upright(parent, along), np.zeros(len(key))
    wanted = length[parent] * (1 - along)
    way = shape[:, -1] + (crown.upright(parent, np.ones(len(key))) - upright) / wanted[:, None]
    length = np.maximum(crown.reach(origin + upright, way, wanted), SHORTEST * wanted)
    path = origin[:, None] + shape * length[:, None, None]
    leaders = Shoots(path, key, parent, along, upright, VIGOUR * length)
    return divided, replace(leaders, rivalled=rivalled, side=side)


def _headings(paths: Floats) -> Floats:
    return unit(np.diff(paths, axis=1))


def _opening(along: Floats) -> Floats:
    return 1 - CLOSING * np.clip(along, 0, 1)
