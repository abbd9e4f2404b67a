"""A creature's surface on its bones."""

from dataclasses import dataclass
from functools import cached_property
from itertools import product
from typing import Self

import numpy as np

from ...core.arrays import Floats, Ints, area_vectors, dot, ragged, sides, sum_by, unit
from ...core.graphs import components
from ...core.groups import extreme_by, mean_by
from ...core.rotations import turned
from ...rig import Skin
from ...rig.skin import less_the_fifth
from ..learned.net import ArrayNet
from ..shell import Shell, distinct_pairs
from .anatomy import CHAIN_OF, LAST, TAIL, Anatomy
from .cloud import outwards
from .posing import Marks, Motion
from .rigging import Finding
from .skinning import bone_weights

PATCH, SMALL_PART = 1 / 50, 0.1
"""Shares of its size. The rigger is asked once a patch, and a loose part this small stays rigid."""
FAINT, SOLE = 0.04, 0.02
_WAYS = np.array([way for way in product((-1.0, 0, 1), repeat=3) if any(way)])


@dataclass(frozen=True)
class Flesh:
    anatomy: Anatomy
    point: Floats
    """(points, 3) the shell's, in the creature's space."""
    edges: Ints
    weight: Floats
    """(points, bones), with at most four to a point."""

    @classmethod
    def of(cls, net: ArrayNet, finding: Finding, shell: Shell) -> Self:
        point, anatomy = finding.space.inward(shell.position), finding.anatomy
        edges, _ = distinct_pairs(sides(shell.triangles), len(point))
        weight = bone_weights(anatomy, point, _shares(net, finding, point, shell.triangles, edges))
        high, low = (
            np.column_stack([extreme_by(shell.part, x, len(shell.rim), pick) for x in point.T])
            for pick in (np.maximum, np.minimum)
        )
        is_rigid = ((high - low).max(axis=1) < SMALL_PART)[shell.part]
        if is_rigid.any():
            part = np.unique(shell.part[is_rigid], return_inverse=True)[1]
            weight[is_rigid] = mean_by(part, weight[is_rigid])[part]
        weight = less_the_fifth(weight)
        return cls(anatomy, point, edges, weight / weight.sum(axis=1, keepdims=True))

    @property
    def skin(self) -> Skin:
        joint = np.argpartition(self.weight, -4, axis=1)[:, -4:]
        return Skin(joint, np.take_along_axis(self.weight, joint, axis=1))

    @cached_property
    def bone(self) -> Ints:
        """(points,) that moves each most, or -1 for a stray point, which is no part of the body."""
        is_on_face = np.bincount(self.edges.ravel(), minlength=len(self.point)) > 0
        return np.where(is_on_face, self.weight.argmax(axis=1), -1)

    @property
    def has_flukes(self) -> bool:
        """A tail that ends wider than it is deep beats up and down, as a whale's does."""
        end = self.point[np.isin(self.bone, LAST[TAIL] - np.arange(2))]
        is_flat = len(end) and np.ptp(end[:, 0]) > 1.5 * np.ptp(end[:, 2]) + 0.05
        return bool(is_flat and not self.anatomy.stands.any())

    @cached_property
    def hull(self) -> Ints:
        """The points that stand out farthest on each bone, and would meet the ground first."""
        groups = (np.flatnonzero(self.bone == bone) for bone in np.setdiff1d(self.bone, -1))
        return np.unique([rows[(self.point[rows] @ _WAYS.T).argmax(axis=0)] for rows in groups])

    @cached_property
    def soles(self) -> Marks:
        """One for each leg: the middle of what it stands on."""
        points, weights = [], []
        for leg in self.anatomy.legs:
            own = self.weight[:, leg == CHAIN_OF].sum(axis=1) * (self.bone >= 0)
            rows = np.flatnonzero(own >= 0.5 * own.max())
            rows = rows[self.point[rows, 2] < self.point[rows, 2].min() + SOLE]
            points.append(self.point[rows].mean(axis=0))
            weights.append(self.weight[rows].mean(axis=0))
        return Marks.skinned(self.anatomy, np.array(weights), np.array(points))

    def places(self, motion: Motion, rows: Ints | slice = slice(None)) -> Floats:
        """(frames, points, 3)"""
        heads = Marks.at_starts(self.anatomy).places(motion)
        shift = heads - turned(motion.rotation, self.anatomy.start)
        matrices = np.concatenate([motion.rotation, shift[..., None]], axis=-1).astype("f")
        point, weight = np.insert(self.point[rows], 3, 1, axis=1).astype("f"), self.weight[rows]
        places = np.zeros((len(point), len(heads) * 3), np.float32)
        for bone in self.anatomy.bones:
            own = np.flatnonzero(weight[:, bone] > 1e-6)
            places[own] += point[own] * weight[own, bone, None] @ matrices[:, bone].reshape(-1, 4).T
        return places.reshape(len(point), len(heads), 3).swapaxes(0, 1)


def _shares(net: ArrayNet, finding: Finding, point: Floats, triangles: Ints, edges: Ints) -> Floats:
    """(points, chains) smooth along the surface, and never across the gap between two legs."""
    cell = np.floor(point / PATCH)
    patch = components(len(point), *edges[(cell[edges[:, 0]] == cell[edges[:, 1]]).all(axis=1)].T)
    middle = mean_by(patch, point)
    vector = np.repeat(area_vectors(point, triangles), 3, axis=0) * outwards(point, triangles)
    normal = unit(sum_by(patch[triangles].ravel(), vector, len(middle)))
    asked = finding.shares(net, middle, normal)

    pairs, _ = distinct_pairs(patch[edges], len(middle))
    pairs = pairs[pairs[:, 0] != pairs[:, 1]]
    own, other = np.vstack(
        [pairs, pairs[:, ::-1], np.arange(len(middle)).repeat(2).reshape(-1, 2)]
    ).T
    order = np.argsort(own, kind="stable")
    beside = np.full((len(middle), np.bincount(own).max()), -1)
    beside[ragged(np.bincount(own))] = other[order]
    share = np.zeros((len(point), asked.shape[1]), np.float32)
    for column in beside.T:
        rows = np.flatnonzero(column[patch] >= 0)
        apart = point[rows] - middle[near := column[patch[rows]]]
        share[rows] += asked[near] * np.exp(-dot(apart, apart) / PATCH**2).astype("f")[:, None]
    share = np.maximum(share / share.sum(axis=1, keepdims=True) - FAINT, 0)
    shares: Floats = share / share.sum(axis=1, keepdims=True)
    return shares
