"""Plants' meshes in their rest pose, with the artist's modifiers applied."""

from typing import Any

import bpy
import numpy as np
from bpy.types import Mesh, Object

from ...core.arrays import Floats
from ...core.digests import digest, rounded
from ...core.transforms import mean_scale
from ...errors import ExportError
from ...wind import Columns
from ...wind.columns import snap_frequency
from ..data import meshes
from ..data.objects import materials_of, present
from ..plant.columns import read_columns, rewrite_columns, write_columns
from ..plant.edits import are_columns_painted
from ..plant.model import Plant, lost_wind
from ..plant.riders import seat_new_geometry
from ..plant.slots import EXTRAS, extra_slots
from ..store import digests
from ..store.attributes import COLUMNS, is_bound
from ..store.marks import EXTRA_SLOTS, is_stand_in
from ..store.motion import own_keys
from .materials import fill_slots
from .modified import follow_modifiers, trace


class RestMeshes:
    """For use while `leaving_nothing`. Plants that come out alike get the same mesh."""

    def __init__(self) -> None:
        self._scene = bpy.data.scenes.new("Rest")
        self._meshes: dict[object, Mesh] = {}
        self._joined: dict[object, Plant] = {}

    def of(self, plant: Plant, modified: Plant | None = None) -> Mesh:
        """With its own modifiers or another's, but not the sway or a prompt's pose."""
        modified = modified or plant
        # An impostor has no faces to spare.
        is_flat, wind = any(map(is_stand_in, plant.mesh.materials)), modified.made_modifiers
        own = [
            m.name
            for m in modified.obj.modifiers
            if m.show_viewport and m not in wind and not (is_flat and m.type == "DECIMATE")
        ]
        key: tuple[object, ...] = plant.mesh, *materials_of(plant.obj)
        if not own and key in self._meshes:
            return self._meshes[key]
        source = _plain_copy(plant, is_traced=bool(own))
        mesh = self._evaluated(source, modified.obj, own)
        if not all(meshes.is_readable(mesh, column) for column in COLUMNS):
            raise ExportError(lost_wind(plant.name))
        fill_slots(mesh, plant.obj)
        if own:
            layers = (each.name for each in mesh.attributes if meshes.is_readable(mesh, each.name))
            key += digest(*(meshes.read(mesh, name) for name in layers)), *mesh.materials
        if self._meshes.setdefault(key, mesh) == mesh:
            follow_modifiers(mesh, source)
            if is_bound(mesh):
                plant.record.copy_to(mesh)
                seat_new_geometry(mesh)
            mesh.id_properties_clear()
        return self._meshes[key]

    def joined(self, pieces: list[Plant]) -> Plant:
        """What Separate has made of one mesh, as one plant again where the first piece is."""
        if len(pieces) == 1:
            return pieces[0]
        to_first = np.array(pieces[0].obj.matrix_world.inverted_safe())
        matrices = [(to_first @ np.array(piece.obj.matrix_world))[:3] for piece in pieces]
        rests = list(map(self.of, pieces))
        key = *rests, digest(rounded(np.array(matrices), 4))
        if key not in self._joined:
            objects = [bpy.data.objects.new("Piece", meshes.copy_of(rest)) for rest in rests]
            for obj, matrix in zip(objects, matrices, strict=True):
                _move(Plant(obj).mesh, matrix)
                self._scene.collection.objects.link(obj)
            with self._override(active_object=objects[0], selected_editable_objects=objects):
                bpy.ops.object.join()
            self._scene.collection.objects.unlink(objects[0])
            whole = self._joined[key] = Plant(present(pieces[0].obj.copy()))
            whole.obj.data, whole.obj.parent = objects[0].data, None
            whole.obj.modifiers.clear()
            for slot in whole.obj.material_slots:
                slot.link = "DATA"
            had = {key for piece in pieces for key in extra_slots(piece.mesh)}
            extras = [key for key in EXTRAS.values() if key in had]
            if extras:
                first = len(whole.mesh.materials) - len(extras)
                EXTRA_SLOTS.set(whole.mesh, {key: first + n for n, key in enumerate(extras)})
            record = pieces[0].record.copy_to(whole.mesh)
            record.positions_digest = digests.positions_digest(whole.mesh)
        return self._joined[key]

    def _evaluated(self, source: Mesh, modified: Object, wanted: list[str]) -> Mesh:
        still = present(modified.copy())
        still.data, still.hide_viewport = source, False
        for modifier in [modifier for modifier in still.modifiers if modifier.name not in wanted]:
            still.modifiers.remove(modifier)
        self._scene.collection.objects.link(still)
        with self._override():
            depsgraph = bpy.context.evaluated_depsgraph_get()
        mesh = bpy.data.meshes.new_from_object(
            still.evaluated_get(depsgraph), preserve_all_data_layers=True, depsgraph=depsgraph
        )
        bpy.data.objects.remove(still)
        return mesh

    def _override(self, **members: Any) -> Any:
        layer = self._scene.view_layers[0]
        return bpy.context.temp_override(scene=self._scene, view_layer=layer, **members)


def _plain_copy(plant: Plant, is_traced: bool) -> Mesh:
    """It has no record, so that no handler takes it for a plant."""
    mesh = meshes.copy_of(plant.mesh)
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


def _move(mesh: Mesh, matrix: Floats) -> None:
    """By a (3, 4) matrix, as applying it would."""
    if not np.allclose(matrix, np.eye(3, 4), atol=1e-5):
        columns, scale = read_columns(mesh), mean_scale(matrix)
        meshes.transform(mesh, matrix)
        columns.bend_weights[:] *= scale
        columns.wind3[:] = snap_frequency(columns.wind3 / scale)
        if columns.joints:
            columns.joints.hertz[:] = snap_frequency(columns.joints.hertz / scale)
        columns.transform(matrix, float(columns.unit.max(initial=0)))
        write_columns(mesh, columns)
