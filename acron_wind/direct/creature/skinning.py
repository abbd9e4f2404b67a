"""From the chains that a point belongs to, to its weights on their bones."""

import numpy as np

from ...core.arrays import Floats, dot, smoothstep
from ...core.polylines import project
from .anatomy import BONES, Anatomy, bones_of

JOINT_WIDTH, WIDEST = 1.2, 0.5
"""A joint bends over this many girths each way, and at most this share of its bones."""


def girths(anatomy: Anatomy, point: Floats, share: Floats) -> Floats:
    """(bones,) from (points, 3) spread over the surface, and (points, chains)."""
    girth = np.zeros(BONES)
    for chain in np.flatnonzero(anatomy.has).tolist():
        rows = np.flatnonzero(share[:, chain] > 0.3)
        _, distance = _nearest(anatomy, chain, point[rows])
        is_own = distance == distance.min(axis=1, keepdims=True)
        usual = distance[is_own].mean() if len(rows) else 0.02
        girth[bones_of(chain)] = ((distance * is_own).sum(axis=0) + usual) / (
            is_own.sum(axis=0) + 1
        )
    return girth


def bone_weights(anatomy: Anatomy, point: Floats, share: Floats) -> Floats:
    """(points, bones). Between its joints, a limb is all one bone's."""
    weight = np.zeros((len(point), BONES), np.float32)
    for chain in np.flatnonzero(anatomy.has).tolist():
        bones, rows = bones_of(chain), np.flatnonzero(share[:, chain])
        length, girth = anatomy.bone_lengths[bones], anatomy.girth[bones]
        along, distance = _nearest(anatomy, chain, point[rows])
        # Inside a bend two bones are about as near, and the place must not jump between them.
        least = distance.min(axis=1, keepdims=True)
        trust = np.exp((least - distance) / (0.15 * least + 1e-3))
        ends = np.cumsum(length)
        place = dot(trust, ends - (1 - along) * length) / trust.sum(axis=1)
        width = np.minimum(JOINT_WIDTH * girth[1:], WIDEST * (length[1:] + length[:-1])) + 1e-4
        past = smoothstep(-width, width, place[:, None] - ends[:-1])
        past = np.minimum.accumulate(past, axis=1)
        weight[rows, bones] = -np.diff(past, prepend=1, append=0) * share[rows, chain, None]
    return weight


def _nearest(anatomy: Anatomy, chain: int, point: Floats) -> tuple[Floats, Floats]:
    """(points, its bones) the share of the way along each, and the distance from there."""
    start, end = anatomy.start[bones_of(chain)], anatomy.end[bones_of(chain)]
    return project(start, end, point[:, None])
