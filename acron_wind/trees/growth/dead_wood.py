"""Shaded limbs that have died, and a veteran's broken limbs and dead top.

Each stem's fate follows from its key and from where the limbs are, which no thinning changes. So
more dead wood only adds to what there was, and nothing that lives moves.
"""

import numpy as np

from ...core import keys
from ...core.arrays import Bools, Floats, mix, norm, smoothstep
from ...skeleton import Skeleton, StemEnd, StemKind, ancestor_at, cut_back, inherit
from ..species.traits import Traits
from .stubs import with_stubs

SHADED_OUT = np.array([0.0, 0.22, 0.35, 0.25])
"""The most of the shadiest stems of each level that die. Deeper ones go as the last."""
CLINGING = np.array([1.0, 1.0, 0.55, 0.25, 0.0])
"""The share of the stems of each level that stay on a dead one."""
BROKEN_LIMBS, DIEBACK = 0.4, 0.3
"""At most, on a veteran: the share of its great limbs that break, and of its height that dies."""


def with_dead_wood(skeleton: Skeleton, traits: Traits, spared: Bools) -> Skeleton:
    """Before it has foliage. The (stems,) that are `spared` were drawn or treated by the artist."""
    # A palm's dead fronds hang in its cover.
    if not traits.life.dead_wood or traits.leaf.length == 1 or not skeleton.level.any():
        return skeleton
    key, level, amount = skeleton.key, skeleton.level, traits.life.dead_wood
    amount *= float(smoothstep(0.1, 0.8, np.array(traits.shape.age)))
    is_mortal, snap = ~spared & (level > 0), keys.uniform(key, "snap")
    death = amount * SHADED_OUT.take(level, mode="clip") * _shade(skeleton, traits)
    is_shaded = is_mortal & (keys.uniform(key, "death") < death)
    share = np.where(is_shaded, mix(0.25, 0.8, snap), 1.0)

    is_dead = is_shaded
    if decay := amount * float(smoothstep(1.1, 1.9, np.array(traits.shape.age))):
        is_antler, left = _veteran(skeleton, decay, spared)
        is_dead, share = is_dead | is_antler, np.minimum(share, left)
    is_dead = inherit(skeleton, is_dead)
    on_dead = is_dead[skeleton.parent] & (level > 0)
    share = np.where(on_dead, np.minimum(share, mix(0.4, 1.0, snap)), share)
    has_fallen = on_dead & (keys.uniform(key, "cling") >= CLINGING.take(level, mode="clip"))

    ends = skeleton.base + np.maximum(np.rint(share * (skeleton.tip - skeleton.base)), 1)
    aged = with_stubs(skeleton, traits, amount)
    kind, end, added = aged.kind.copy(), aged.end.copy(), aged.tip[skeleton.stems :]
    kind[np.flatnonzero(is_dead)] = StemKind.DEAD
    end[np.flatnonzero(is_dead | (share < 1))] = StemEnd.BROKEN
    has_fallen = np.append(has_fallen, np.zeros(len(added), bool))
    return cut_back(aged.dressed(kind=kind, end=end), np.append(ends, added), has_fallen)


def _shade(skeleton: Skeleton, traits: Traits) -> Floats:
    """(stems,) 0 to 1: highest for the lowest limbs, and for stems that end deep in the crown."""
    limbs, tip = skeleton.generations[1], skeleton.position[skeleton.tip]
    heights = skeleton.position[skeleton.base, 2]
    low, top = heights[limbs].min(), tip[skeleton.level < 2, 2].max()
    rise = (tip[:, 2] - low) / max(top - low, 1e-3)

    # A limb's tip is at the crown's edge, so what ends far short of that is inside.
    limb = ancestor_at(skeleton, 1)
    outness = norm(tip - skeleton.position[skeleton.base[limb]]) / skeleton.length[limb]
    inner = smoothstep(0.85, 0.4, outness) * smoothstep(1.0, 0.4, rise)

    # In the open a great limb reaches the light, and only the lesser ones are overtopped.
    is_lesser = smoothstep(0.5, 0.25, skeleton.length / skeleton.length[skeleton.level == 0].max())
    lowest = smoothstep(0.3, 0.0, rise) * mix(is_lesser, 1.0, np.array(traits.shape.woodland))
    return np.where(skeleton.level == 1, lowest, inner)


def _veteran(skeleton: Skeleton, decay: float, spared: Bools) -> tuple[Bools, Floats]:
    """(stems,) those that have died back, and the share of each that storms have left."""
    key, level = skeleton.key, skeleton.level
    base, tip = (skeleton.position[end, 2] for end in (skeleton.base, skeleton.tip))
    frailty = mix(0.4, 1.0, keys.uniform(key, "frailty"))[ancestor_at(skeleton, 1)]
    line = tip[level < 2].max() * (1.05 - (0.05 + DIEBACK) * decay * frailty)
    is_high = (tip > line) & ~(spared & (level > 0))
    is_antler = is_high & ((level > 1) | (base > line))
    left = np.where(is_high, mix(0.8, 0.93, keys.uniform(key, "antler")), 1.0)

    is_great = (level == 1) & (skeleton.length > 0.5 * skeleton.length[level == 1].max())
    is_broken = is_great & ~spared & (keys.uniform(key, "storm") < BROKEN_LIMBS * decay)
    left[is_broken] = mix(0.15, 0.5, keys.uniform(key[is_broken], "break"))
    # What the artist has worked on is not lost with the top that bears it.
    held = np.flatnonzero(spared & (level == 1))
    trunk = skeleton.parent[held]
    nodes = np.ceil(skeleton.fork[held]) - skeleton.base[trunk]
    np.maximum.at(left, trunk, nodes / (skeleton.tip - skeleton.base)[trunk])
    return is_antler | (is_broken & (left < 0.3)), left
