"""How thick each stem is."""

import numpy as np

from ...core.arrays import Bools, Floats
from ...core.groups import mean_by
from ...skeleton import Skeleton, ancestor_at, subtree_sum
from ..species.traits import Traits
from ..textures.spray import SHOOT_RADIUS
from .crown import retrenched
from .shoots import Shoots

OLD_GIRTH = 0.5
"""Stoutness goes as the age to the power `thickening`, and to this much more once full grown."""
SQUAT_GIRTH, SQUAT_TAPER = 1.9, 3.7
"""Powers of the height that retrenchment leaves, which thicken the trunk and spare the twigs."""
MOST_SLENDER = 3500
"""In a small tree, a tip's radius is the trunk's length over this."""
EVENING, MOST_EVENED = 0.7, 1.5
"""How far the leaders' cross-sections are drawn to their mean, and by what factor at most."""


def stoutness_at_age(traits: Traits) -> float:
    """The trunk's diameter over its length."""
    age, trunk = traits.shape.age, traits.trunk
    youth = age**trunk.thickening * max(age, 1) ** OLD_GIRTH
    return float(trunk.stoutness * youth / retrenched(traits.shape) ** SQUAT_GIRTH)


def pipe_radii(skeleton: Skeleton, traits: Traits, generations: list[Shoots]) -> Floats:
    """The pipe model: a stem's cross-section is in proportion to all the growth that it feeds."""
    fed = subtree_sum(skeleton, skeleton.step) - skeleton.step
    trunk = ancestor_at(skeleton, 0)[skeleton.stem]
    area = np.maximum(fed, 0) / fed[skeleton.base][trunk]

    # A trunk also keeps the pipes of the limbs that it shed as it grew.
    trunks, is_leader = generations[0], np.concatenate([g.is_leader for g in generations])
    level = (skeleton.level * ~is_leader)[skeleton.stem]
    fork = np.concatenate([g.along for g in generations])[skeleton.stem]
    remaining = (1 - fork) * (1 - skeleton.distance / skeleton.length[skeleton.stem])
    area *= 1 + traits.trunk.taper * np.maximum(remaining, 0) * (level == 0)
    area /= 1 + traits.trunk.taper

    if is_leader.any():
        area *= _evening(skeleton, area, is_leader)

    thickness = np.cumprod([1, *(rule.thickness for rule in traits.levels)])[level]
    pipes = area ** (1 / traits.trunk.pipe_exponent)
    radius: Floats = pipes * thickness * stoutness_at_age(traits) * trunks.vigour[trunk] / 2
    if (kept := retrenched(traits.shape)) < 1:
        radius *= kept ** (SQUAT_TAPER * (1 - np.sqrt(pipes)))
    # A stem ends as thick as the spray that carries on from it.
    tip = min(SHOOT_RADIUS * traits.sprays.size, trunks.vigour.max() / MOST_SLENDER)
    radius = np.hypot(radius, tip)
    for stems in skeleton.generations[1:]:
        limit = np.full(skeleton.stems, np.inf)
        limit[stems] = radius[skeleton.fork[stems].astype(np.int64)]
        radius = np.minimum(radius, limit[skeleton.stem])
    return radius


def _evening(skeleton: Skeleton, area: Floats, is_leader: Bools) -> Floats:
    """(nodes,) factors on the cross-sections, which bring a fork's leaders to about one girth."""
    rivals = np.flatnonzero(is_leader & (skeleton.level == 1))
    trunk, start = skeleton.parent[rivals], skeleton.base.copy()
    np.maximum.at(start, trunk, skeleton.previous[skeleton.base[rivals]] + 1)
    leaders = np.concatenate([rivals, np.unique(trunk)])
    fork, own = np.append(trunk, np.unique(trunk)), area[np.minimum(start, skeleton.tip)[leaders]]
    mean = mean_by(fork, own)[fork]
    factor = np.ones(skeleton.stems)
    factor[leaders] = np.clip(
        (mean / np.maximum(own, 1e-12)) ** EVENING, 1 / MOST_EVENED, MOST_EVENED
    )
    is_above = np.arange(len(area)) >= start[skeleton.stem]
    return np.where(is_above, factor[skeleton.stem], 1.0)
