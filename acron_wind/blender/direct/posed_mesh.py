"""The mesh as the artist sees it, and what a shape key does to it there.

Shape keys act before the armature, the other deformers and the object's matrix. Three twins, each
with the mesh moved along one axis, measure what all those make of an offset.
"""

import numpy as np
from bpy.types import Object
from mathutils import Matrix

from ...core.arrays import Floats, Ints, area_vectors
from ...core.steps import Steps
from ...direct import Anchors
from ...direct.takes import extent
from ...errors import AcronError
from ..data import meshes
from ..data.objects import mesh_of
from ..data.probes import Probes
from ..store.motion import own_keys
from ..store.skinned_motion import own_modifier
from .subdivision import Subdivision, is_worth_subdividing
from .surface import MeshSurface

DEFORMERS = {"ARMATURE", "CAST", "CURVE", "HOOK", "LATTICE", "MESH_DEFORM", "WARP", "WAVE"}
"""Each moves a vertex by where it is, so moving the whole mesh tells what moving one would do."""
COPIERS = {"MIRROR", "ARRAY", "SCREW"}


class PosedMesh:
    """All is in the world, and in the shot's first frame."""

    def __init__(self, probes: Probes, obj: Object, frames: range) -> None:
        mesh = mesh_of(obj)
        if not mesh.polygons:
            raise AcronError(f"'{obj.name}' has no faces for a guide to hold.")
        self.triangles: Ints = meshes.read_triangles(mesh).astype(np.int64)
        self.edges: Ints = meshes.read(mesh, ".edge_verts").astype(np.int64)
        local = meshes.read(mesh, "position")
        _check_finite(obj, local)
        self._probes, self._obj, self._frames = probes, obj, frames
        self._step = 0.02 * extent(local, self.triangles)[1] or 1.0
        self._twins = [self._twin(DEFORMERS, shift) for shift in np.eye(4, 3, -1) * self._step]

        next(probes.visit(frames))
        self.position, self.key_to_world = self._sample(None)
        _check_finite(obj, self.key_to_world)
        middle, self.size = extent(self.position, self.triangles)
        has_area = area_vectors(self.position, self.triangles).any()
        if not has_area or np.median(abs(np.linalg.det(self.key_to_world))) == 0:
            raise AcronError(f"'{obj.name}' is flattened to nothing. Check its scale.")
        self._cage = self._surface = self._with_copies = MeshSurface(self.position, self.triangles)

        self._copiers = [m.name for m in obj.modifiers if m.show_viewport and m.type in COPIERS]
        if self._copiers:
            whole = self._twin(DEFORMERS | COPIERS)
            probes.refresh()
            triangles = meshes.read_triangles(mesh_of(probes.evaluated(whole)))
            self._with_copies = MeshSurface(probes.points(whole), triangles)
        self._subdivision = None
        if is_worth_subdividing(obj):
            self._subdivision = Subdivision(probes, self._twin({"SUBSURF"}))
            fine = self._subdivision.apply(self.position - middle) + middle
            self._surface = MeshSurface(fine, self._subdivision.triangles)

    def snap(self, point: Floats) -> Floats:
        return self._surface.nearest(point).place

    def check_start(self, name: str, point: Floats) -> None:
        if self._cage.distance(point) > self._with_copies.distance(point) + 0.005 * self.size:
            raise AcronError(
                f"Guide '{name}' starts on a copy that the {self._copiers[0]} modifier makes. "
                "Apply the modifier, or guide the original part, and the copy will move with it."
            )

    def anchors(self, points: Floats) -> Anchors:
        _, rows, weights = map(np.array, zip(*map(self._surface.nearest, points), strict=True))
        if self._subdivision:
            return self._subdivision.on_cage(rows, weights)
        return Anchors(self.triangles[rows], weights)

    def offsets(self, anchors: Anchors, paths: Floats) -> Steps[Floats]:
        """(frames, guides, 3) what must be added to the mesh's own motion to follow the paths."""
        offsets: Floats = np.empty_like(paths)
        first = anchors.blend(self.key_to_world[anchors.corners])
        for row, _ in enumerate(self._probes.visit(self._frames)):
            position, key_to_world = self._sample(anchors.corners.ravel())
            _check_finite(self._obj, key_to_world)
            gap = paths[row] - anchors.blend(position.reshape(len(first), -1, 3))
            undo = np.linalg.pinv(anchors.blend(key_to_world.reshape(len(first), -1, 3, 3)), 1e-5)
            offsets[row] = (gap[:, None] @ undo @ first)[:, 0]
            yield row / len(paths)
        offsets -= offsets[0].copy()
        return offsets

    def _twin(self, modifiers: set[str], shift: Floats | None = None) -> Object:
        twin = self._probes.twin(self._obj)
        twin.data = mesh = self._probes.own(meshes.copy_of(mesh_of(self._obj)))
        if shift is not None:
            mesh.transform(Matrix.Translation(shift.tolist()), shape_keys=True)
        for key in own_keys(mesh):
            key.mute = True
        own = own_modifier(twin)
        for modifier in [m for m in twin.modifiers if m.type not in modifiers or m == own]:
            twin.modifiers.remove(modifier)
        return twin

    def _sample(self, vertices: Ints | None) -> tuple[Floats, Floats]:
        """Where they are, and (vertices, 3, 3) that take a key's offset, as a row, to the world."""
        position, *shifted = (self._probes.points(twin, vertices) for twin in self._twins)
        return position, (np.stack(shifted, axis=1) - position[:, None]) / self._step


def _check_finite(obj: Object, values: Floats) -> None:
    if not np.isfinite(values).all():
        raise AcronError(f"'{obj.name}' has a vertex whose position is not a number.")
