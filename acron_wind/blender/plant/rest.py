"""A plant's mesh in its rest pose, with the artist's modifiers and shape keys applied."""

import bpy
from bpy.types import Mesh, Object

from ...core.digests import digest
from ...errors import AcronError
from ...wind import Columns
from ..data import meshes
from ..data.objects import materials_of, present
from ..store.attributes import COLUMNS, is_bound
from ..store.marks import is_stand_in
from ..store.motion import own_keys
from .columns import read_columns, rewrite_columns, write_columns
from .edits import are_columns_painted
from .model import Plant, lost_wind
from .modified import follow_modifiers, trace
from .riders import seat_new_geometry
from .workshop import applied


def rest_mesh(
    plant: Plant, modified: Plant | None = None, known: dict[object, Mesh] | None = None
) -> Mesh:
    """A new one, without the sway or a prompt's pose. It may take another plant's modifiers.

    Plants that come out alike get the same mesh, if they are given the same `known`.
    """
    modified, known = modified or plant, {} if known is None else known
    key: tuple[object, ...] = plant.mesh, *materials_of(plant.obj)
    if not (wanted := _modifier_names(plant, modified)) and key in known:
        return known[key]
    source = _plain_copy(plant, is_traced=bool(wanted))
    unused = [source, mesh := _evaluated(source, modified.obj, wanted)]
    try:
        if not all(meshes.is_readable(mesh, column) for column in COLUMNS):
            raise AcronError(lost_wind(plant.name))
        if wanted:
            layers = (each.name for each in mesh.attributes if meshes.is_readable(mesh, each.name))
            key += digest(*(meshes.read(mesh, name) for name in layers)), *mesh.materials
        if key not in known:
            follow_modifiers(mesh, source)
            if is_bound(mesh):
                plant.record.copy_to(mesh)
                seat_new_geometry(mesh)
                mesh.id_properties_clear()
            known[key] = unused.pop()
    finally:
        bpy.data.batch_remove(unused)
    return known[key]


def fill_slots(mesh: Mesh, obj: Object) -> None:
    """An object's slots may override its mesh's."""
    for index, material in enumerate(materials_of(obj)[: len(mesh.materials)]):
        mesh.materials[index] = material


def holding(obj: Object, mesh: Mesh) -> Object:
    """A copy of an object, in no scene, that shows this mesh in the mesh's own materials."""
    copy = present(obj.copy())
    copy.data = mesh
    for slot in copy.material_slots:
        slot.link = "DATA"
    return copy


def _modifier_names(plant: Plant, modified: Plant) -> list[str]:
    """The artist's. An impostor has no faces to spare."""
    is_flat, wind = any(map(is_stand_in, plant.mesh.materials)), modified.made_modifiers
    return [
        m.name
        for m in modified.obj.modifiers
        if m.show_viewport and m not in wind and not (is_flat and m.type == "DECIMATE")
    ]


def _plain_copy(plant: Plant, is_traced: bool) -> Mesh:
    """It has no record, so that no handler takes it for a plant."""
    fill_slots(mesh := meshes.copy_of(plant.mesh), plant.obj)
    for key in own_keys(mesh):
        key.mute = True
    if plant.is_outdated and is_bound(mesh):
        saved = Columns(*read_columns(mesh)) if are_columns_painted(plant) else None
        rewrite_columns(mesh)
        if saved:
            write_columns(mesh, saved)
    mesh.id_properties_clear()
    if is_traced and mesh.edges:
        trace(mesh)
    return mesh


def _evaluated(source: Mesh, modified: Object, wanted: list[str]) -> Mesh:
    still = holding(modified, source)
    still.hide_viewport = False
    for modifier in [modifier for modifier in still.modifiers if modifier.name not in wanted]:
        still.modifiers.remove(modifier)
    try:
        return applied(still)
    finally:
        bpy.data.objects.remove(still)
