"""What a skeleton does for sprays and twigs, which far outnumber its bones.

A shape key holds their mean trail. For the swing about that, sprays that swing alike share a bone,
wherever on the tree they are. It only shifts, and far, and they follow it by small weights that
rise from their hinges: so they still ride their stems.
"""

from collections.abc import Callable
from typing import NamedTuple, Self

import numpy as np

from ...core.arrays import UP, Bools, Floats, Ints, dot, norm, runs, unit
from ...core.groups import extreme_by
from ...core.rotations import matrices_of
from ...core.spirals import GOLDEN
from ...rig import Clip, Pose, Rig, Skin
from ...rig.skin import WEIGHT_STEPS
from ...wind.array_maths import ArrayMaths
from ...wind.joints import STEM_JOINTS, Joints, chord_of
from .bones import blend_in, swing_reach

MOST_WEIGHT = 0.125
"""Less would leave a spray too few of a byte's steps. With more it would lag its stem."""
MOST_SHARE = 0.85
"""Of the budget, if the stems did not move at all."""
COMPARED_FRAMES, MEAN_FRAMES = 48, 16
FITTED_SPRAYS = 2000
ROUNDS = 8
_BATCH = 50_000

Motion = Callable[[Ints, Floats, Ints], Floats]
"""The (frames, points, 3) offsets of points that move as these vertices do, at these frames."""


class Skinned(NamedTuple):
    """A level of detail."""

    position: Floats
    joints: Joints
    is_on_twig: Bools
    skin: Skin
    motion: Motion


class _Sprays(NamedTuple):
    """Those of a level that trail. A twig has no bone either, and counts as one more."""

    vertex: Ints
    """(sprays,) one of each."""
    tip: Floats
    first_twig: int
    layers: list[tuple[Ints, Ints, Floats]]
    """For twigs and then sprays: their vertices, each one's spray, and its share of the tip's
    swing."""

    @classmethod
    def of(cls, level: Skinned) -> Self:
        joints, rows = level.joints, np.flatnonzero(level.joints.others[:, 0] > 0)
        hinge, chord = joints.spray[rows, :3], chord_of(ArrayMaths(), joints.spray[rows, 3:])
        out = dot(level.position[rows] - hinge, chord).clip(0)
        last, spray, along = _grouped(joints.spray[rows], out)
        tips = hinge[last] + chord[last] * out[last, None]

        held = np.flatnonzero(level.is_on_twig & (joints.compliance[:, -1] > 0))
        lever = norm((joints.spray - joints.twig)[held, :3])
        end, twig, share = _grouped(joints.twig[held], joints.compliance[held, -1] * lever)
        # The swing of a spray's tip has its twig's in it.
        fading = np.ones(len(level.position))
        fading[rows] -= along
        return cls(
            np.append(rows[last], held[end]),
            np.vstack([tips, joints.spray[held[end], :3]]),
            len(last),
            [(held, twig + len(last), share * fading[held]), (rows, spray, along)],
        )


def _grouped(joint: Floats, reach: Floats) -> tuple[Ints, Ints, Floats]:
    """Of rows that share a joint: each group's furthest, each row's group, and its share of that
    one's reach."""
    starts, run = runs(joint)
    group = np.unique(joint[starts], axis=0, return_inverse=True)[1].ravel()[run]
    furthest = np.lexsort((reach, group))[np.cumsum(np.bincount(group)) - 1]
    return furthest, group, reach / reach[furthest].clip(1e-9)[group]


def swing_budget(budget: int, level: Skinned) -> int:
    """How many of these bones are better spent on sprays than on stems."""
    reach = swing_reach(joints := level.joints, level.position)
    twigs = reach[:, STEM_JOINTS - 1] * level.is_on_twig
    stems = np.linalg.norm(reach[:, :STEM_JOINTS].sum(axis=1) - twigs)
    sprays = np.linalg.norm(reach[:, -1] + twigs)
    trailing = len(np.unique(joints.spray[reach[:, -1] > 0, 0]))
    return min(int(budget * MOST_SHARE * sprays / max(stems + sprays, 1e-9)), trailing)


def with_swings(count: int, rig: Rig, clip: Clip, levels: list[Skinned]) -> tuple[Rig, Clip]:
    """With so many more bones, which are blended into the levels' skins in place."""
    frames, found = _some_frames(clip, COMPARED_FRAMES), list(map(_Sprays.of, levels))
    swings = [
        _swings(level, clip, _rows_of(level.skin, sprays.vertex), sprays.vertex, sprays.tip, frames)
        for level, sprays in zip(levels, found, strict=True)
    ]
    # Twigs swing less than sprays and at another pace, and would be drowned among them.
    kinds = np.split(swings[0], [found[0].first_twig])
    sizes = np.array([norm(kind).mean() if len(kind) else 0 for kind in kinds])
    for_twigs = int(count * sizes[1] / max(sizes.sum(), 1e-9))
    paths = np.vstack(
        [
            _alike(*each)
            for each in zip(kinds, (count - for_twigs, for_twigs), strict=True)
            if each[1]
        ]
    )
    bone, size = _nearest(swings[0], paths)
    scale = extreme_by(bone, size, count).clip(1e-9) / MOST_WEIGHT
    rest, shift = _shifts(levels[0], clip, found[0], bone, size / scale[bone], count)
    for level, sprays, swing in zip(levels, found, swings, strict=True):
        own, weight = _nearest(swing, paths)
        for rows, spray, along in sprays.layers:
            share = (weight / scale[own]).clip(0, 2 * MOST_WEIGHT)[spray] * along
            share[share < 0.5 / WEIGHT_STEPS] = 0
            blend_in(level.skin, rows, own[spray] + len(rig.head), share)

    rig = Rig(
        rig.names + [f"Swing{number}" for number in range(count)],
        np.append(rig.parent, [0] * count),
        np.vstack([rig.head, rest]),
        np.vstack([rig.tail, rest - UP * norm(rig.tail[0] - rig.head[0]) / 2]),
    )
    rotation = np.hstack([clip.rotation, clip.rotation[:, [0] * count]])
    head = np.hstack([clip.head, rest + shift])
    return rig, Clip(rig.head, rotation, head, clip.fps, loops=clip.loops)


def mean_trail(level: Skinned, clip: Clip) -> Floats:
    """(vertices, 3) for a shape key: what to add before skinning, to get the mean pose right."""
    frames, trails = _some_frames(clip, MEAN_FRAMES), []
    poses, skin = Pose(matrices_of(clip.rotation[frames]), clip.head[frames]), level.skin.rounded()
    vertices = np.arange(len(level.position))
    for rows in np.split(vertices, vertices[_BATCH::_BATCH]):
        rest, own = level.position[rows], _rows_of(skin, rows)
        trails.append(_trail(own, clip, poses, rest, rest + level.motion(rows, rest, frames)))
    return np.concatenate(trails)


def _shifts(
    level: Skinned, clip: Clip, sprays: _Sprays, bone: Ints, weight: Floats, count: int
) -> tuple[Floats, Floats]:
    """Each shared bone's place, at one of its sprays' tips, and its (frames, bones, 3) shift.
    The shift also makes up for the (sprays,) weight that their stems have lost to it."""
    members = _members(bone, weight, count)
    widest, shuffled = members.argmax(axis=0), np.random.default_rng(0).permutation(len(bone))
    some = np.union1d(shuffled[:FITTED_SPRAYS], widest)
    vertex, members = sprays.vertex[some], members[some]
    skin = Skin(level.skin.joint[vertex], level.skin.weight[vertex] * (1 - weight[some, None]))
    left = _swings(level, clip, skin, vertex, sprays.tip[some], np.arange(len(clip.head)))
    shift = members.T @ left / (members**2).sum(axis=0).clip(1e-9)[:, None]
    return sprays.tip[widest], shift.reshape(count, -1, 3).swapaxes(0, 1)


def _trail(skin: Skin, clip: Clip, poses: Pose, rest: Floats, moved: Floats) -> Floats:
    mean = Pose(poses.rotation.mean(axis=0), poses.head.mean(axis=0))
    left = moved.mean(axis=0) - skin.deform(rest, clip.rest, mean)
    return before_skinning(skin, mean.rotation, left)


def before_skinning(skin: Skin, rotation: Floats, offsets: Floats) -> Floats:
    """What a shape key must hold, for bones with these (joints, 3, 3) rotations to turn it into
    these (..., vertices, 3) offsets."""
    blend = np.einsum("vk,vkij->vji", skin.weight, rotation[skin.joint])
    # Damped, since bones that turn opposite ways can squash a blend flat.
    undo = np.linalg.solve(blend @ blend.swapaxes(1, 2) + 1e-4 * np.eye(3), blend)
    shapes: Floats = np.einsum("vij,...vj->...vi", undo, offsets)
    return shapes


def _swings(
    level: Skinned, clip: Clip, skin: Skin, vertex: Ints, tip: Floats, frames: Ints
) -> Floats:
    """(tips, frames * 3) what the stems' bones and a shape key leave of their motion."""
    poses = Pose(matrices_of(clip.rotation[frames]), clip.head[frames])
    moved = tip + level.motion(vertex, tip, frames)
    whole = Skin(skin.joint, skin.weight / skin.weight.sum(axis=1, keepdims=True))
    trailed = tip + _trail(whole, clip, poses, tip, moved)
    left = moved - [
        skin.deform(trailed, clip.rest, Pose(*each)) for each in zip(*poses, strict=True)
    ]
    swings: Floats = (left - left.mean(axis=0)).swapaxes(0, 1).reshape(len(tip), len(frames) * 3)
    return swings.astype(np.float32)


def _alike(swings: Floats, count: int) -> Floats:
    """(count, n) unit vectors, of which one is nearly in line with each of these: k-means."""
    random, paths = np.random.default_rng(0), []
    left = energy = dot(swings, swings)
    for _ in range(count):
        paths.append(unit(swings[(left * random.random(len(left))).argmax()]))
        left = np.minimum(left, energy - (swings @ paths[-1]).clip(0) ** 2)
    found = np.array(paths)
    for _ in range(ROUNDS):
        path, size = _nearest(swings, found)
        found = unit(_members(path, size, count).T @ swings)
    return found


def _nearest(swings: Floats, paths: Floats) -> tuple[Ints, Floats]:
    """(swings,) the path that each follows most, and how far."""
    along = swings @ paths.T
    return along.argmax(axis=1), along.max(axis=1).clip(0)


def _members(bone: Ints, weight: Floats, count: int) -> Floats:
    """(sprays, bones) each one's weight on its own bone, and otherwise 0."""
    members = np.zeros((len(bone), count), weight.dtype)
    members[np.arange(len(bone)), bone] = weight
    return members


def _rows_of(skin: Skin, rows: Ints) -> Skin:
    return Skin(skin.joint[rows], skin.weight[rows])


def _some_frames(clip: Clip, count: int) -> Ints:
    """Unevenly spaced, so that no frequency looks like another or like a steady lean."""
    return np.unique((np.arange(count) * GOLDEN % 1 * len(clip.head)).astype(np.int64))
