"""From traits and a seed to a Skeleton."""

from dataclasses import replace

import numpy as np

from .. import keys
from ..arrays import Floats, starts
from ..skeleton import Skeleton, ancestor_at, prune, subtree_sum
from ..skeleton.model import GROUND
from .crown import Crown
from .foliage import in_season, with_foliage
from .shoots import Shoots, fork_trunks, grow_children, grow_trunks
from .traits import Traits

THINNEST = 0.0015
"""Metres: the radius of a stem's tip."""


def grow(traits: Traits, seed: int) -> Skeleton:
    key = keys.from_seed(seed)
    crown = Crown(traits.shape, key, lumpiness=traits.limbs.variety)
    generations = [grow_trunks(traits, crown)]
    for level in range(1, len(traits.levels) + 1):
        children = grow_children(traits, crown, generations[-1], level)
        if not len(children):
            break
        if level == 1:
            generations[0], children = fork_trunks(generations[0], children, traits.trunk.fork)
        generations.append(children)

    # The whole crown is grown and then thinned, so that density moves nothing that it keeps.
    skeleton = _assemble(generations)
    skeleton = replace(skeleton, radius=_pipe_radii(skeleton, traits, crown))
    survival = traits.shape.density ** np.array([0, 0, 0.45, 0.55])[skeleton.level]
    skeleton = prune(skeleton, keys.uniform(skeleton.key, "thinning") >= survival)
    return in_season(with_foliage(skeleton, traits), traits.season)


def _assemble(generations: list[Shoots]) -> Skeleton:
    first = starts(np.concatenate([np.full(len(g), g.path.shape[1]) for g in generations]))
    first_stem = starts(np.array([len(generation) for generation in generations]))
    forks = [np.full(len(generations[0]), GROUND)]
    for level, children in enumerate(generations[1:]):
        segments = generations[level].path.shape[1] - 1
        forks.append(first[first_stem[level] + children.parent] + children.along * segments)
    return Skeleton(
        position=np.concatenate([generation.path.reshape(-1, 3) for generation in generations]),
        radius=np.ones(first[-1]),
        first=first,
        fork=np.concatenate(forks),
        key=np.concatenate([generation.key for generation in generations]),
        stiffness=np.ones(first_stem[-1]),
    )


def _pipe_radii(skeleton: Skeleton, traits: Traits, crown: Crown) -> Floats:
    """The pipe model: a stem's cross-section is in proportion to all the growth that it feeds."""
    fed = subtree_sum(skeleton, skeleton.step) - skeleton.step
    trunk = ancestor_at(skeleton, 0)[skeleton.stem]
    area = np.maximum(fed, 0) / fed[skeleton.base][trunk]

    # A trunk also keeps the pipes of the limbs that it shed as it grew.
    level = skeleton.level[skeleton.stem]
    remaining = 1 - skeleton.distance / skeleton.length[skeleton.stem]
    area *= 1 + traits.trunk.taper * np.maximum(remaining, 0) * (level == 0)
    area /= 1 + traits.trunk.taper

    thickness = np.cumprod([1, *(rule.thickness for rule in traits.levels)])[level]
    girth = traits.trunk.stoutness * traits.shape.age ** (0.25 if traits.shape.age < 1 else 0.75)
    radius = np.sqrt(area) * thickness * girth * skeleton.length[trunk] / 2
    radius = np.hypot(radius, min(THINNEST, crown.height / 2000))
    for stems in skeleton.generations[1:]:
        limit = np.full(skeleton.stems, np.inf)
        limit[stems] = radius[skeleton.fork[stems].astype(np.int64)]
        radius = np.minimum(radius, limit[skeleton.stem])
    return radius
