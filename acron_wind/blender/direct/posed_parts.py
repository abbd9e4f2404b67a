"""Several meshes as one, with their vertices one after another."""

import numpy as np
from bpy.types import Object

from ...core.arrays import Floats, Ints, norm, starts
from ...core.steps import Steps
from ...direct import Anchors
from ...direct.settings import MOST_VERTICES
from ...direct.takes import extent
from ...errors import TooLargeError
from ..data.objects import mesh_of
from ..data.probes import Probes
from .posed_mesh import PosedMesh


class PosedParts:
    """All is in the world, and in the shot's first frame."""

    def __init__(self, probes: Probes, parts: list[Object], frames: range) -> None:
        self._first = starts(np.array([len(mesh_of(part).vertices) for part in parts]))
        if self._first[-1] > MOST_VERTICES:
            raise TooLargeError(
                f"'{parts[0].name}' has {self._first[-1]:,} vertices, and the limit is "
                f"{MOST_VERTICES:,}."
            )
        self._meshes = [PosedMesh(probes, part, frames) for part in parts]
        placed = list(zip(self._meshes, self._first, strict=False))
        self.position: Floats = np.concatenate([mesh.position for mesh in self._meshes])
        self.key_to_world: Floats = np.concatenate([mesh.key_to_world for mesh in self._meshes])
        self.triangles: Ints = np.concatenate([mesh.triangles + first for mesh, first in placed])
        self.edges: Ints = np.concatenate([mesh.edges + first for mesh, first in placed])
        self.size = extent(self.position, self.triangles)[1]

    def snap(self, point: Floats) -> Floats:
        return self._meshes[self._nearest(point)].snap(point)

    def check_start(self, name: str, point: Floats) -> None:
        self._meshes[self._nearest(point)].check_start(name, point)

    def follow(self, paths: Floats) -> Steps[tuple[Anchors, Floats]]:
        """What (frames, guides, 3) paths hold, and the offsets that take it along them."""
        part = np.array([self._nearest(start) for start in paths[0]])
        held = {row: self._meshes[row].anchors(paths[0, part == row]) for row in np.unique(part)}
        shape = len(part), max(own.corners.shape[1] for own in held.values())
        anchors, offsets = Anchors(np.zeros(shape, np.int64), np.zeros(shape)), np.empty_like(paths)
        for row, own in held.items():
            guides, more = part == row, ((0, 0), (0, shape[1] - own.corners.shape[1]))
            anchors.corners[guides] = np.pad(own.corners, more, "edge") + self._first[row]
            anchors.weights[guides] = np.pad(own.weights, more)
            offsets[:, guides] = yield from self._meshes[row].offsets(own, paths[:, guides])
        return anchors, offsets

    def _nearest(self, point: Floats) -> int:
        return int(np.argmin([norm(mesh.snap(point) - point) for mesh in self._meshes]))
