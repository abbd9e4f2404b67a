"""Nodes spread over a surface, and the smooth blend of their transforms that moves it.

This is Sumner and others' embedded deformation.
A node's transform is four rows: its place, then the images of the three axes.
"""

from dataclasses import dataclass

import numpy as np

from ..core.arrays import UP, Floats, Ints, nearest_rotations, ragged, sum_by
from ..core.rotations import continuous, quaternions_of
from ..core.threads import Progress
from ..rig import Clip, Rig, Skin
from ..rig.skin import less_the_fifth
from .shell import Shell

NODES = 140
FINEST = 0.012
"""Nodes are no closer than this share of the mesh's size."""
OVERLAP = 2.0


@dataclass(frozen=True)
class DeformationGraph:
    position: Floats
    """(points, 3) at rest."""
    centre: Floats
    """(nodes, 3)"""
    cell: Ints
    """(points,) the node that is nearest along the surface."""
    radius: float
    """No point is farther than this from its node."""
    reach: list[tuple[Ints, Floats]]
    """For each node, the points that it moves, in order, and its weight on them."""

    @property
    def rest(self) -> Floats:
        """(nodes, 4, 3)"""
        axes = np.broadcast_to(np.eye(3), (len(self.centre), 3, 3))
        return np.concatenate([self.centre[:, None], axes], axis=1)

    def rows(self, points: Ints) -> Floats:
        """(points, nodes * 4) the matrix that gives these points from the transforms."""
        rows = np.zeros((len(points), len(self.centre), 4))
        for node, (moved, weight) in enumerate(self.reach):
            slot = np.searchsorted(moved, points).clip(max=len(moved) - 1)
            share = weight[slot] * (moved[slot] == points)
            rows[:, node] = levers(self.position[points] - self.centre[node]) * share[:, None]
        return rows.reshape(len(points), 4 * len(self.centre))

    def blend(self, transforms: Floats) -> Floats:
        """(points, columns) from (nodes, 4, columns)."""
        blended = np.zeros((len(self.position), transforms.shape[-1]), np.float32)
        for centre, (moved, weight), rows in zip(self.centre, self.reach, transforms, strict=True):
            lever = levers(self.position[moved] - centre) * weight[:, None]
            blended[moved] += lever.astype(np.float32) @ rows.astype(np.float32)
        return blended

    def rigged(self, transforms: Floats, fps: float) -> tuple[Rig, Skin, Clip]:
        """A bone for each node, under a still root, from (frames, nodes, 4, 3) transforms."""
        points, weights = map(np.concatenate, zip(*self.reach, strict=True))
        node, _ = ragged(np.array([len(moved) for moved, _ in self.reach]))
        order = np.lexsort((-weights, points))
        _, rank = ragged(np.bincount(points))
        joint, weight = np.zeros((len(self.position), 5), int), np.zeros((len(self.position), 5))
        kept, slot = order[rank < 5], rank[rank < 5]
        joint[points[kept], slot], weight[points[kept], slot] = node[kept] + 1, weights[kept]
        four = less_the_fifth(weight)[:, :4]
        skin = Skin(joint[:, :4], four / four.sum(axis=1, keepdims=True))

        root = np.vstack([self.centre.mean(axis=0), np.eye(3)])
        transforms = np.insert(transforms, 0, root, axis=1)
        turns = quaternions_of(nearest_rotations(transforms[:, :, 1:]).swapaxes(2, 3))
        head, names = np.vstack([root[0], self.centre]), [f"Node{n}" for n in np.unique(node + 1)]
        rig = Rig(["Root", *names], np.zeros(len(head), int), head, head + self.radius * UP)
        return rig, skin, Clip(head, continuous(turns), transforms[:, :, 0], fps)


def levers(offset: Floats) -> Floats:
    """(..., 4) what multiplies a transform to give the point at this offset from its node."""
    return np.concatenate([np.ones_like(offset[..., :1]), offset], axis=-1)


def make_graph(shell: Shell, progress: Progress = lambda _share: None) -> DeformationGraph:
    """Each node goes to the point that is farthest, along the surface, from those before it."""
    count = len(shell.position)
    distance: Floats = np.full(count, np.inf)
    cell = np.zeros(count, np.int64)
    nodes: list[Ints] = []
    while len(nodes) < NODES and distance.max() > FINEST:
        progress(0.4 * len(nodes) / NODES)
        nodes.append(np.array([distance.argmax()]))
        nearer, _ = shell.paths.from_sources(nodes[-1], within=distance)
        cell[nearer < distance], distance = len(nodes) - 1, nearer
    radius, reach = max(distance.max(), FINEST), list[tuple[Ints, Floats]]()
    for node in nodes:
        progress(0.4 + 0.6 * len(reach) / len(nodes))
        distance, _ = shell.paths.from_sources(node, within=OVERLAP * radius)
        moved = np.flatnonzero(distance < OVERLAP * radius)
        reach.append((moved, (1 - (distance[moved] / (OVERLAP * radius)) ** 2) ** 3))
    points, weights = map(np.concatenate, zip(*reach, strict=True))
    total = sum_by(points, weights, count)
    reach = [(moved, weight / total[moved]) for moved, weight in reach]
    centre = shell.position[np.concatenate(nodes)]
    return DeformationGraph(shell.position, centre, cell, radius, reach)
