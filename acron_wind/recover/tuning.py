"""The radii at which a recovered plant's stems swing at believable paces.

A *pace* is a frequency times the square root of a length, which plants of all sizes share.
"""

from dataclasses import replace

import numpy as np

from ..core.arrays import Bools, Floats, Ints
from ..core.groups import extreme_by
from ..skeleton import Skeleton, ancestor_at, subtree_sum
from ..wind import Wood, stem_frequencies
from ..wind.formula import MODES
from ..wind.frequencies import node_masses
from .frame import Frame
from .sorting import Kind
from .soup import Pieces

SOFT_PACE = 1.3
"""Of a frond or a crown."""
STALK_PACE = 2.0
"""Of one that stands and carries others, or is a whole solid bush."""
FASTEST_TRUNK, STYLISED_TRUNK = 5.0, 2.2
"""No real trunk's pace is over the first. A cartoon's is, and would buzz, so it gets the second."""
FASTEST_LIMB, STYLISED_LIMB = 9.0, 3.0
SLOWEST_TRUNK, SLOWEST_LIMB, SLOWEST_TWIG, SLOWEST_TIED = 0.8, 1.1, 0.5, 1.6
"""No real stem's pace is lower. A modelled one may be as thin as a wire."""
SLIGHT = 0.05
"""Of its plant's mass: a limb that is lighter should not set the trunk's frequency."""
FLOPPY, FIRMED = 0.4, 0.7
"""Of the frequency that a trunk would have with rigid limbs. A slight limb that is slower than
the first is brought up to as much as the second."""
MOST_ROUNDS = 7


def soft_paces(frame: Frame, pieces: Pieces, kind: Ints, is_laden: Bools) -> Floats:
    """(stems,) or 0 for wood, which has a radius to go by."""
    is_bush = ((kind == Kind.CROWN) & (pieces.stack == 0))[frame.piece]
    is_stalk = (frame.skeleton.level == 0) & (frame.piece >= 0) & (is_laden | is_bush)
    return np.where(is_stalk, STALK_PACE, SOFT_PACE) * frame.is_soft


def tuned(skeleton: Skeleton, soft_pace: Floats, is_tied: Bools, wood: Wood) -> Skeleton:
    is_soft, is_trunk, is_twig = soft_pace > 0, skeleton.level == 0, skeleton.level >= MODES
    span = np.sqrt(np.where(is_trunk & ~is_soft, _heights(skeleton), skeleton.length))
    hertz = stem_frequencies(skeleton, wood.wood_stiffness, wood.wood_density)
    limb = _believable(hertz * span, FASTEST_LIMB, STYLISED_LIMB)
    trunk = _believable(hertz * span, FASTEST_TRUNK, STYLISED_TRUNK)
    fastest = np.select([is_soft, is_trunk, is_twig], [soft_pace, trunk, np.inf], limb) / span
    slowest = np.select([is_tied, is_trunk], [SLOWEST_TIED, SLOWEST_TRUNK], SLOWEST_LIMB)
    slowest = np.where(is_soft, soft_pace, np.where(is_twig, SLOWEST_TWIG, slowest)) / span
    least = np.maximum(_firmed(skeleton, hertz, fastest, wood), slowest[ancestor_at(skeleton, 0)])
    slowest = np.maximum(slowest, np.minimum(least, fastest) * ~is_soft * ~is_trunk)

    for _ in range(MOST_ROUNDS):
        factor = np.clip(1, slowest / hertz, fastest / hertz) ** 0.6
        if np.allclose(factor, 1, atol=0.05):
            break
        # Wood that is slow only for what it carries waits until that has been stiffened.
        drags = ~is_trunk & (factor > 1.2) & (hertz < 1.3 * hertz[skeleton.parent])
        waits = np.isin(np.arange(skeleton.stems), skeleton.parent[drags]) & ~is_soft
        factor[waits] = factor[waits].clip(max=1)
        skeleton = replace(skeleton, radius=skeleton.radius * factor[skeleton.stem])
        hertz = stem_frequencies(skeleton, wood.wood_stiffness, wood.wood_density)
    return skeleton


def _heights(skeleton: Skeleton) -> Floats:
    """(stems,) of each trunk with all that it carries, or half its length if it lies low."""
    plant, z = ancestor_at(skeleton, 0)[skeleton.stem], skeleton.position[:, 2]
    top, bottom = (extreme_by(plant, z, skeleton.stems, end) for end in (np.maximum, np.minimum))
    return np.maximum(top - bottom, skeleton.length / 2)


def _firmed(skeleton: Skeleton, hertz: Floats, fastest: Floats, wood: Wood) -> Floats:
    """(stems,) the least Hz for slight limbs and their branches, or else 0.

    A trunk keeps time with the slowest thing on it, however light that is.
    """
    trunk, limb = ancestor_at(skeleton, 0), ancestor_at(skeleton, 1)
    rigid = replace(skeleton, stiffness=np.where(skeleton.level > 0, 1e4, 1.0))
    alone = np.minimum(stem_frequencies(rigid, wood.wood_stiffness, wood.wood_density), fastest)
    mass = subtree_sum(skeleton, node_masses(skeleton, wood.wood_density))[skeleton.base]
    firmed = np.minimum((FLOPPY * alone[trunk]) ** 2 / hertz, FIRMED * alone[trunk])
    least: Floats = firmed * (mass[limb] < SLIGHT * mass[trunk])
    return least


def _believable(pace: Floats, fastest: float, stylised: float) -> Floats:
    """It eases from the one to the other, so that a small edit makes a small difference."""
    return np.where(pace > fastest, np.maximum(fastest**3 / pace**2, stylised), np.inf)
