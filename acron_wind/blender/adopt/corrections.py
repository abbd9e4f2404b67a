"""The artist's corrections to what was recovered."""

from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
from bpy.types import Mesh, Object

from ...core.arrays import Floats
from ...errors import AcronError
from ...recover.soup import Role
from ..data import meshes
from ..data.objects import mesh_of
from ..data.search import nearest
from ..store.adoption import HOLD, MARK, ROOT


def mark_faces(obj: Object, role: Role, by_material: bool) -> None:
    """The selected faces, or those of the active material. UNKNOWN takes their marks off."""
    mesh = mesh_of(obj)
    if by_material:
        slot = meshes.read_each(mesh.polygons, "material_index", np.int32)
        if not (chosen := slot == obj.active_material_index).any():
            raise AcronError("No face has the active material.")
    elif not (chosen := meshes.read_each(mesh.polygons, "select", bool)).any():
        raise AcronError("Select faces in Edit Mode.")
    marks = meshes.read(mesh, MARK) if MARK in mesh.attributes else 0
    meshes.write(mesh, MARK, "INT8", np.where(chosen, role, marks), "FACE")


def mark_root(obj: Object) -> None:
    """At the selected vertices. With none selected, the root is found by itself again."""
    chosen = meshes.read_each(mesh_of(obj).vertices, "select", bool)
    if chosen.all():
        raise AcronError("Select only the vertices that the plant grows from, in Edit Mode.")
    meshes.write(mesh_of(obj), ROOT, "INT8", chosen)


@contextmanager
def revocable_marks(mesh: Mesh) -> Iterator[None]:
    """Steps that are stopped within this leave the marks as they were."""
    before = {name: meshes.read(mesh, name) for name in (MARK, ROOT) if name in mesh.attributes}
    try:
        yield
    except GeneratorExit:
        meshes.remove(mesh, *{MARK, ROOT} - before.keys())
        for name, values in before.items():
            meshes.write(mesh, name, "INT8", values, "FACE" if name == MARK else "POINT")
        raise


def carry_corrections(old: Object, new: Object) -> None:
    """To another mesh in the same space. A face's mark is that of the nearest of its material."""
    own, theirs = mesh_of(new), mesh_of(old)
    if not (own.polygons and theirs.polygons):
        return
    points, old_points = (meshes.read(mesh, "position") for mesh in (own, theirs))
    if MARK in theirs.attributes:
        names = sorted(
            {material.name for material in (*own.materials, *theirs.materials) if material}
        )
        gap = 3 * float(np.ptp(old_points, axis=0).max())
        marked, places = (_face_places(mesh, names, gap) for mesh in (theirs, own))
        marks = meshes.read(theirs, MARK)[nearest(marked, places, 1)[:, 0]]
        meshes.write(own, MARK, "INT8", marks, "FACE")
    if ROOT in theirs.attributes:
        is_root = np.zeros(len(points), bool)
        is_root[nearest(points, old_points[meshes.read(theirs, ROOT) > 0], 1)] = True
        meshes.write(own, ROOT, "INT8", is_root)
    if HOLD in old.vertex_groups:
        hold = meshes.read_group(theirs, old.vertex_groups[HOLD].index)
        hold = hold[nearest(old_points, points, 1)[:, 0]].round(2)
        group = new.vertex_groups.get(HOLD) or new.vertex_groups.new(name=HOLD)
        for weight in np.unique(hold):
            group.add(np.flatnonzero(hold == weight).tolist(), weight, "REPLACE")


def _face_places(mesh: Mesh, names: list[str], gap: float) -> Floats:
    """(faces, 3) their middles, with each of these materials a gap further along X."""
    places: Floats = meshes.read_each(mesh.polygons, "center", np.float32, (3,))
    numbers = np.array([names.index(m.name) if m else -1 for m in mesh.materials] or [-1])
    slots = meshes.read_each(mesh.polygons, "material_index", np.int32)
    places[:, 0] += gap * numbers.take(slots, mode="clip")
    return places
