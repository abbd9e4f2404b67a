"""What every way of directing a mesh shares: the job, its nodes, and the shapes that result."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ..core.arrays import Floats, Ints, norm, smoothstep
from ..core.rotations import matrices_of
from ..errors import TooLargeError
from ..rig import Clip, Rig, Skin
from .anchors import Anchors, anchor_reach
from .compress import time_patterns
from .conflicts import reconcile
from .graph import DeformationGraph, make_graph
from .settings import MOST_KEY_POINTS, Response
from .shell import make_shell

TOLERANCE, GUIDE_TOLERANCE = 2e-3, 2e-4
"""What the shapes may leave out, as shares of the mesh's size, or of five times its motion."""


@dataclass(frozen=True)
class DirectedShot:
    """All in one space, in any unit."""

    position: Floats
    """(vertices, 3) in the first frame."""
    triangles: Ints
    edges: Ints
    anchors: Anchors
    offsets: Floats
    """(frames, guides, 3) where each anchor should be, from where it starts."""
    fps: float
    response: Response
    seed: int = 1
    is_skinned: bool = False
    """Whether bones are wanted, and not shapes."""


@dataclass(frozen=True, kw_only=True)
class _Told:
    """What the artist hears of a take."""

    misses: Floats
    """(guides,) the farthest that each is from its path, as a share of the mesh's size."""
    understood: str = ""
    creature: str = ""
    """What the mesh was taken for, if a creature."""
    note: str = ""


@dataclass(frozen=True)
class Take(_Told):
    shapes: Floats
    """(shapes, vertices, 3) offsets."""
    weights: Floats
    """(frames, shapes) from -1 to 1."""

    @property
    def is_still(self) -> bool:
        return not len(self.shapes)


@dataclass(frozen=True)
class SkinnedTake(_Told):
    """In the shot's space. The skin has a row for each vertex, and the clip one for each frame."""

    rig: Rig
    skin: Skin
    clip: Clip

    @property
    def is_still(self) -> bool:
        size = norm(np.ptp(self.rig.head, axis=0))
        is_in_place = norm(self.clip.head - self.clip.rest).max() <= GUIDE_TOLERANCE * size
        return bool(is_in_place and np.abs(self.clip.rotation[..., 1:]).max() <= GUIDE_TOLERANCE)


Result = Take | SkinnedTake


def extent(position: Floats, triangles: Ints) -> tuple[Floats, float]:
    """A mesh's middle and size. A stray vertex does not count."""
    points = position[np.bincount(triangles.ravel(), minlength=len(position)) > 0]
    middle = (points.min(axis=0) + points.max(axis=0)) / 2
    return middle, float(2 * norm(points - middle).max())


class GuidedMesh:
    """A job's mesh at size 1, with guides that it can stretch far enough for."""

    def __init__(self, job: DirectedShot, progress: Callable[[float], None]) -> None:
        self.job, (self._middle, self._size) = job, extent(job.position, job.triangles)
        position = (job.position - self._middle) / self._size
        self.shell = make_shell(position, job.triangles, job.edges)
        self._progress = progress
        progress(0.05)
        corners = self.shell.point_of[job.anchors.corners]
        anchors = self.anchors = Anchors(corners, job.anchors.weights)
        self.around = anchor_reach(self.shell, anchors, lambda share: progress(0.1 + 0.1 * share))
        self.start = anchors.blend(self.shell.position[anchors.corners])
        self.asked = self.offsets = job.offsets / self._size
        if len(self.start):
            paths = reconcile(self.start + self.asked, self.around.apart, job.response.stretch)
            self.offsets = paths - self.start

    @cached_property
    def graph(self) -> DeformationGraph:
        return make_graph(self.shell, lambda share: self._progress(0.2 + 0.1 * share))

    @cached_property
    def held(self) -> Floats:
        """(guides, nodes * 4) gives the guided points from the nodes' transforms."""
        rows = self.graph.rows(self.anchors.corners.ravel())
        return self.anchors.blend(rows.reshape(*self.anchors.corners.shape, rows.shape[1]))

    @property
    def _firmness(self) -> Floats:
        """(guides,) Those that conflict stay where the body settles between them."""
        return 1 - smoothstep(0.02, 0.1, norm(self.offsets - self.asked).max(axis=0))

    def take(self, change: Floats) -> Result:
        """From (frames, nodes, 4, 3) how each transform differs from rest. It lands the guides."""
        graph = self.graph
        if self.job.is_skinned:
            return self.skinned(*graph.rigged(graph.rest + change, self.job.fps), lands=True)
        weights = _weights(change, self.offsets, graph.radius)
        self.check_room(weights.shape[1])
        # Skinning and nudging are linear, so they are done for each shape and not for each frame.
        to_shapes = weights.T / (weights**2).sum(axis=0)[:, None]
        transforms = np.einsum("sf,fnrx->nrsx", to_shapes, change)
        moved = graph.blend(transforms.reshape(len(graph.centre), 4, 3 * len(to_shapes)))
        wanted = np.einsum("sf,fgx->gsx", to_shapes, self.offsets)
        return self.landed(weights, moved.reshape(len(moved), len(to_shapes), 3), wanted)

    def skinned(self, rig: Rig, skin: Skin, clip: Clip, lands: bool) -> SkinnedTake:
        """From those of the shell. The bones that a guide holds are shifted to land it."""
        skin, misses = skin.rounded(), np.zeros(len(self.start))
        if lands and len(self.start):
            corners = self.anchors.corners
            weight = (
                np.eye(len(rig.head))[skin.joint[corners]] * skin.weight[corners, :, None]
            ).sum(2)
            arms = weight[..., None] * (self.shell.position[corners][:, :, None] - clip.rest)
            share, lever = self.anchors.blend(weight), self.anchors.blend(arms)
            at = share @ clip.head + np.einsum("fbij,gbj->fgi", matrices_of(clip.rotation), lever)
            short = (self.start + self.offsets - at) * self._firmness[:, None]
            shift = np.linalg.pinv(share, 0.05) @ short
            misses = norm(at + share @ shift - self.start - self.asked).max(axis=0)
            clip = replace(clip, head=clip.head + shift)
        head, tail, heads = (x * self._size + self._middle for x in (rig.head, rig.tail, clip.head))
        return SkinnedTake(
            rig._replace(head=head, tail=tail),
            Skin(skin.joint[self.shell.point_of], skin.weight[self.shell.point_of]),
            replace(clip, rest=head, head=heads),
            misses=misses,
        )

    def check_room(self, shapes: int) -> None:
        if shapes * len(self.shell.point_of) > MOST_KEY_POINTS:
            raise TooLargeError(
                f"This motion needs {shapes} shape keys of {len(self.shell.point_of):,} vertices, "
                f"past the limit of {MOST_KEY_POINTS:,} in all. Use fewer frames, or Smoothing."
            )

    def landed(self, weights: Floats, moved: Floats, wanted: Floats | None) -> Take:
        """From (points, shapes, 3) offsets, nudged to any (guides, shapes, 3) that are wanted."""
        anchors, misses = self.anchors, np.zeros(len(self.start))
        if wanted is not None:
            short = wanted - anchors.blend(moved[anchors.corners])
            short *= self._firmness[:, None, None]
            self.around.spread(np.tensordot(self.around.to_nudges, short, 1), moved)
            landed = np.einsum("fs,gsx->fgx", weights, anchors.blend(moved[anchors.corners]))
            misses = norm(landed - self.asked).max(axis=0)
        moved *= self._size
        return Take(moved.swapaxes(0, 1)[:, self.shell.point_of], weights, misses=misses)


def _weights(change: Floats, offsets: Floats, radius: float) -> Floats:
    """(frames, shapes) orthogonal, each reaching 1."""
    scale = np.clip(5 * norm(offsets if offsets.size else change[:, :, 0]).max(), 0.05, 1)
    lengths = (change * [[1], [radius], [radius], [radius]]).reshape(len(change), -1, 3)
    motion = np.concatenate([lengths / TOLERANCE, offsets / GUIDE_TOLERANCE], axis=1)
    patterns = time_patterns(motion / scale)
    peaks = np.take_along_axis(patterns, abs(patterns).argmax(axis=0)[None], axis=0)
    weights: Floats = patterns / peaks
    return weights
