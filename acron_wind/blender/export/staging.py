"""A temporary scene of rest-pose copies for Blender's exporters, gone again whatever happens."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

import bpy

from ...errors import ExportError
from ...wind.packing import LAYOUT_VERSION, pack_uv_sets
from ..nodes.names import COLUMNS
from ..scene import meshes
from ..scene.columns import read_columns
from ..scene.materials import portable_copy
from ..scene.tree import follow_edits, sway_modifiers


@contextmanager
def staged(trees: list[Any], custom_attributes: bool) -> Iterator[None]:
    """Within this, the context's scene holds only the copies, under the originals' names."""
    for tree in trees:
        if tree.data.is_editmode:
            raise ExportError(f"Leave Edit Mode to export '{tree.name}'.")
        follow_edits(tree.data)
    for scene in {scene for tree in trees for scene in tree.users_scene}:
        scene.view_layers[0].update()

    with ExitStack() as undo:
        scene = bpy.data.scenes.new("Trees")
        undo.callback(bpy.data.scenes.remove, scene)
        undo.enter_context(bpy.context.temp_override(scene=scene, view_layer=scene.view_layers[0]))
        portable: dict[Any, Any] = {None: None}
        for tree in trees:
            mesh = _rest_mesh(tree, scene)
            undo.callback(bpy.data.meshes.remove, mesh)
            _pack_columns(mesh, tree.name, custom_attributes)
            for index, slot in enumerate(tree.material_slots):
                if slot.material not in portable:
                    portable[slot.material] = _portable_material(slot.material, undo)
                mesh.materials[index] = portable[slot.material]
            copy = bpy.data.objects.new("Tree", mesh)
            undo.callback(bpy.data.objects.remove, copy)
            copy.matrix_world = tree.matrix_world
            copy["acron_wind_layout"] = LAYOUT_VERSION
            scene.collection.objects.link(copy)
            _borrow_name(copy, tree, undo)
            _borrow_name(mesh, tree.data, undo)
        yield


def _rest_mesh(tree: Any, scene: Any) -> Any:
    """A new mesh with the artist's modifiers applied, but not the sway."""
    still = tree.copy()
    try:
        for modifier in sway_modifiers(still):
            still.modifiers.remove(modifier)
        still.hide_viewport = False
        scene.collection.objects.link(still)
        depsgraph = bpy.context.evaluated_depsgraph_get()
        mesh = bpy.data.meshes.new_from_object(
            still.evaluated_get(depsgraph), preserve_all_data_layers=True, depsgraph=depsgraph
        )
    finally:
        bpy.data.objects.remove(still)
    mesh.id_properties_clear()
    return mesh


def _pack_columns(mesh: Any, name: str, custom_attributes: bool) -> None:
    if not mesh.polygons:
        raise ExportError(f"'{name}' has no faces to export.")
    if not all(meshes.is_readable(mesh, column) for column in COLUMNS):
        raise ExportError(f"'{name}' has lost its wind data, as remeshing does. Use Regrow.")
    if len(mesh.uv_layers) != 1:
        raise ExportError(
            f"'{name}' has {len(mesh.uv_layers)} UV maps. It must have one, for its textures: "
            "the wind data takes the sets after that."
        )
    columns = read_columns(mesh)
    corner_vertex = meshes.read(mesh, ".corner_vert")
    for index, pairs in enumerate(pack_uv_sets(columns), start=1):
        # Both formats reach an engine with V turned into 1 - v.
        pairs[:, 1] = 1 - pairs[:, 1]
        meshes.write(mesh, f"wind_uv{index}", "FLOAT2", pairs[corner_vertex], "CORNER")
    for column_name, column in zip(COLUMNS, columns, strict=True):
        mesh.attributes.remove(mesh.attributes[column_name])
        if custom_attributes:
            meshes.write(mesh, f"_{column_name.upper()}", "FLOAT_COLOR", column)


def _portable_material(material: Any, undo: ExitStack) -> Any:
    if (copy := portable_copy(material)) is None:
        return material
    undo.callback(bpy.data.materials.remove, copy)
    _borrow_name(copy, material, undo)
    return copy


def _borrow_name(copy: Any, original: Any, undo: ExitStack) -> None:
    """Engines refer to things by name, so a copy must not go out as "Oak.001"."""
    name = original.name
    if not original.library:
        original.name = "acron_wind_lent"
        undo.callback(original.rename, name, mode="ALWAYS")
    copy.name = name
