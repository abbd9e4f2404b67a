"""Bones for the stems' sway within a budget, the weights that bind a tree to them, and their clip.

A stem that sways much gets a chain of bones. A vertex is weighted along the chain by how far that
stem turns it, so everything that the stem carries turns with it and forks stay joined.
"""

from collections.abc import Iterator
from typing import NamedTuple, Self

import numpy as np

from ...core.arrays import Floats, Ints, norm, sum_by
from ...core.groups import extreme_by
from ...core.rotations import continuous, matrices_of, quaternions_of
from ...rig import Pose, Rig, Skin
from ...rig.fitting import fit_skinned
from ...rig.links import Links
from ...skeleton import Skeleton, ancestor_at
from ...wind import Binding
from ...wind.formula import MODES
from ...wind.joints import STEM_JOINTS, Joints

SLOTS = 4
"""The weights that every engine takes for a vertex."""
GAIN_OF_A_BONE = np.array([1.0, 3e-2, 4e-3, 1e-3, 3e-4, 1e-4, 4e-5, 2e-5])
"""About what each further bone on a stem takes off the squared error, over that of its swing."""
LEAN_STEPS = 3
"""Of least squares, each of which is good for a small turn only."""


class Chains(NamedTuple):
    links: Links
    angle: Floats
    """(links,) the compliance at which a vertex is wholly each one's."""

    @classmethod
    def within(
        cls, budget: int, skeleton: Skeleton, binding: Binding, joints: Joints, position: Floats
    ) -> Self:
        """On the stems that swing these vertices most."""
        energy, level = np.zeros(skeleton.stems), skeleton.level[binding.stem]
        for mode, reach in enumerate(_by_mode(swing_reach(joints, position), level).T):
            energy += sum_by(ancestor_at(skeleton, mode)[binding.stem], reach**2, skeleton.stems)
        links = Links.within(budget, skeleton, energy[:, None] * GAIN_OF_A_BONE)

        angle = np.zeros(len(links))
        for _, _, link, own in _on_chains(links, binding, joints):
            angle = np.maximum(angle, extreme_by(link, own, len(links)))
        for before, after in enumerate(links.successor):
            angle[after] = max(angle[after], angle[before])
        return cls(links, angle)

    def skin(self, binding: Binding, joints: Joints) -> Skin:
        """For any mesh of the tree, so that all its levels of detail share the bones."""
        (links, angle), skin = self, on_the_root(len(binding))
        for rows, first, _, own in _on_chains(links, binding, joints):
            link = first
            while (is_past := (own > angle[link]) & (links.successor[link] > 0)).any():
                link = np.where(is_past, links.successor[link], link)
            is_later, before = link != first, links.parent[link]
            low = angle[before] * is_later
            blend_in(skin, rows, before, is_later * 1.0)
            blend_in(skin, rows, link, ((own - low) / (angle[link] - low).clip(1e-12)).clip(0, 1))
        return skin


def on_the_root(vertices: int) -> Skin:
    return Skin(np.zeros((vertices, SLOTS), np.int64), np.tile(np.eye(SLOTS)[-1], (vertices, 1)))


def blend_in(skin: Skin, rows: Ints, bone: Ints, share: Floats) -> None:
    """In place, in the last slot. To make room, the heavier of the first two takes both weights:
    they are nearest to the ground, and differ least."""
    rows, bone, share = rows[share > 0], bone[share > 0], share[share > 0]
    joint, weight = skin.joint[rows], skin.weight[rows] * (1 - share[:, None])
    joint[:, 1] = np.where(weight[:, 0] > weight[:, 1], joint[:, 0], joint[:, 1])
    weight[:, 1] += weight[:, 0]
    skin.joint[rows] = np.column_stack([joint[:, 1:], bone])
    skin.weight[rows] = np.column_stack([weight[:, 1:], share])


def swing_reach(joints: Joints, position: Floats) -> Floats:
    """(vertices, 5) about how far each joint swings each in a strong wind, where limp ones are
    already streaming."""
    compliance = np.column_stack([joints.compliance, joints.others[:, 0]])
    arms = np.column_stack([norm(position - each[:, :3]) for each in joints[: STEM_JOINTS + 1]])
    reach: Floats = compliance / np.hypot(1, 2 * compliance) * arms
    return reach


def fit_sway(rig: Rig, skin: Skin, position: Floats, offsets: Floats) -> tuple[Floats, Floats]:
    """A Clip's rotations and heads for (frames, vertices, 3): a lean, however far, and a swing
    about that."""
    mean = offsets.mean(axis=0)
    lean = Pose(np.tile(np.eye(3), (len(rig.head), 1, 1)), rig.head)
    for _ in range(LEAN_STEPS):
        leaning = skin.deform(position, rig.head, lean)
        left = (position + mean - leaning)[None]
        turn, head = fit_skinned(rig._replace(head=lean.head), skin, leaning, left)
        lean = Pose(matrices_of(turn[0]) @ lean.rotation, head[0])
    leaning = skin.deform(position, rig.head, lean)
    turn, head = fit_skinned(rig._replace(head=lean.head), skin, leaning, offsets - mean)
    return continuous(quaternions_of(matrices_of(turn) @ lean.rotation)), head


def _by_mode(by_joint: Floats, level: Ints) -> Floats:
    """(vertices, 3) summed for a trunk, a limb and a branch. A frond has several joints."""
    mode = np.minimum(level[:, None], np.arange(STEM_JOINTS))
    sums = [(by_joint[:, :STEM_JOINTS] * (mode == each)).sum(axis=1) for each in range(MODES)]
    return np.column_stack(sums)


def _on_chains(
    links: Links, binding: Binding, joints: Joints
) -> Iterator[tuple[Ints, Ints, Ints, Floats]]:
    """For trunks, limbs and branches in turn: the rows that one with bones carries, its first link,
    the link that each grows from, and the compliance of each about that stem's base."""
    skeleton, level = links.skeleton, links.skeleton.level[binding.stem]
    arms = np.column_stack([norm((joints.spray - each)[:, :3]) for each in joints[:STEM_JOINTS]])
    angles = _by_mode(joints.compliance * arms, level) / arms[:, :MODES].clip(1e-9)
    for mode in range(MODES):
        stem, child = (ancestor_at(skeleton, each)[binding.stem] for each in (mode, mode + 1))
        first = links.after[skeleton.base[stem]]
        rows = np.flatnonzero((level >= mode) & (first > 0) & (links.stem[first] == stem))
        site = np.where(level > mode, skeleton.fork[child], binding.site)[rows]
        yield rows, first[rows], links.after[site.astype(np.int64)], angles[rows, mode]
