"""The poses of joints that bring points nearest to a motion, by least squares.

A rig's fit gives a Clip's rotations and heads, with the root kept still.
"""

from collections.abc import Iterable
from itertools import combinations_with_replacement

import numpy as np

from ..core.arrays import Floats, Ints, nearest_rotations, ragged, sum_by, unit
from ..core.groups import covariance_by, mean_by
from ..core.rotations import continuous, quaternions_of, skew, turned
from .joints import Rig
from .skin import Skin

SAMPLE = 3000
"""Vertices that a fit looks at, besides a few for each joint."""
STIFFNESS = 1e-3
"""Ties each joint to its parent, in case the sample says little about it."""


def fit_rigid(points: Floats, moved: Floats, weight: Floats) -> tuple[Floats, Floats]:
    """The rotation and then the shift that bring (n, 3) points nearest to (..., n, 3) others.
    Points are rows, so the rotation multiplies from the right."""
    share = weight / weight.sum()
    middle = share @ points
    rotation = nearest_rotations(((points - middle).T * share) @ moved)
    return rotation, share @ moved - middle @ rotation


def fit_rigid_parts(
    rig: Rig, joint: Ints, position: Floats, frames: Iterable[Floats]
) -> tuple[Floats, Floats]:
    """For (points, 3) on one joint each, however far it turns. `frames` are where they go."""
    middle, rotations, heads = mean_by(joint, position), [], []
    arm = position - middle[joint]
    for moved in frames:
        rotation = nearest_rotations(covariance_by(joint, moved, arm))
        head = mean_by(joint, moved) + turned(rotation, rig.head - middle)
        rotation[0], head[0] = np.eye(3), rig.head[0]
        rotations.append(rotation)
        heads.append(head)
    return continuous(quaternions_of(np.array(rotations))), np.array(heads)


def sample_vertices(skin: Skin) -> Ints:
    shuffled = np.random.default_rng(0).permutation(len(skin.joint))
    strongest = skin.joint[shuffled, skin.weight[shuffled].argmax(axis=1)]
    _, rank = ragged(np.bincount(strongest))
    return np.union1d(shuffled[:SAMPLE], shuffled[strongest.argsort(kind="stable")][rank < 8])


def fit_skinned(rig: Rig, skin: Skin, position: Floats, offsets: Floats) -> tuple[Floats, Floats]:
    """`offsets` are (frames, vertices, 3), and turn nothing by more than about ten degrees."""
    head, joints, arm = rig.head, len(rig.head), position[:, None] - rig.head[skin.joint]
    # A child's head is one more vertex, which must move alike by its own joint and by its parent.
    tie = Skin(np.column_stack([np.arange(joints), rig.parent]), np.tile([1.0, -1.0], (joints, 1)))
    tie_arm = head[:, None] - head[tie.joint]
    normal = _normal_matrix(skin, arm, joints) + STIFFNESS * _normal_matrix(tie, tie_arm, joints)
    normal[np.diag_indices_from(normal)] += STIFFNESS

    pull = np.zeros((joints, 6, len(offsets)))
    for joint in range(joints):
        rows, slots = np.nonzero((skin.joint == joint) & (skin.weight > 0))
        response = _response(arm[rows, slots]) * skin.weight[rows, slots, None, None]
        pull[joint] = (offsets[:, rows].reshape(len(offsets), -1) @ response.reshape(-1, 6)).T
    loads = pull.reshape(6 * joints, -1)
    loads[:6], loads[6:] = 0, np.linalg.solve(normal[6:, 6:], loads[6:])
    shift, angles = np.split(pull.transpose(2, 0, 1), 2, axis=2)
    # The Cayley transform, which is exact to second order.
    return unit(np.insert(angles / 2, 0, 1, axis=2)), head + shift


def _response(arm: Floats) -> Floats:
    """(..., 3, 6) how a point at each arm moves with a joint's shift and with its small turn."""
    return np.concatenate([np.broadcast_to(np.eye(3), (*arm.shape, 3)), -skew(arm)], axis=-1)


def _normal_matrix(skin: Skin, arm: Floats, joints: int) -> Floats:
    response = _response(arm) * skin.weight[..., None, None]
    blocks = np.zeros((joints * joints, 36))
    for a, b in combinations_with_replacement(range(skin.joint.shape[1]), 2):
        rows = np.flatnonzero(skin.weight[:, a] * skin.weight[:, b])
        codes = skin.joint[rows, a] * joints + skin.joint[rows, b]
        pairs, pair = np.unique(codes, return_inverse=True)
        products = response[rows, a].swapaxes(1, 2) @ response[rows, b]
        blocks[pairs] += sum_by(pair, products.reshape(-1, 36), len(pairs)) / (1 + (a == b))
    half: Floats = blocks.reshape(joints, joints, 6, 6).swapaxes(1, 2).reshape(6 * joints, -1)
    return half + half.T
