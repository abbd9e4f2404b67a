"""A temporary scene of rest-pose copies for Blender's exporters, gone again whatever happens."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from typing import Any

import bmesh
import bpy

from ...errors import ExportError
from ...trees.collider import trunk_outline
from ...wind.packing import LAYOUT_VERSION, pack_uv_sets
from ..nodes.names import COLUMNS
from ..scene import meshes
from ..scene.columns import is_bound, read_columns, rewrite_columns
from ..scene.edits import transformed
from ..scene.levels import chain_for_export
from ..scene.materials import portable_copy
from ..scene.recipes import not_reacting, wanted_recipe
from ..scene.record import Record
from ..scene.tree import follow_edits, sway_modifiers


@dataclass(frozen=True)
class Contents:
    """What goes into a file beside each tree's mesh."""

    custom_attributes: bool = False
    lods: bool = False
    collider_name: str = ""
    """With {} for the tree's name. Empty for no collider."""


@contextmanager
def staged(trees: list[Any], contents: Contents) -> Iterator[None]:
    """Within this, the context's scene holds only the copies, under the originals' names."""
    for scene in {scene for tree in trees for scene in tree.users_scene}:
        scene.view_layers[0].update()
    with ExitStack() as undo:
        undo.enter_context(not_reacting())
        chains = {}
        for tree in trees:
            if tree.data.is_editmode:
                raise ExportError(f"Leave Edit Mode to export '{tree.name}'.")
            chains[tree] = [tree]
            if contents.lods:
                chains[tree] += undo.enter_context(chain_for_export(tree, wanted_recipe(tree)))

        stage = _Stage(undo)
        for name, (tree, chain) in zip([tree.name for tree in trees], chains.items(), strict=True):
            matrix = tree.matrix_world.copy()
            for index, level in enumerate(chain):
                mesh = stage.copy_mesh(level, tree, contents.custom_attributes)
                copy = stage.add(mesh, f"{name}_LOD{index}" if contents.lods else name, matrix)
                copy["acron_wind_layout"] = LAYOUT_VERSION
            if contents.collider_name:
                hull = stage.own(bpy.data.meshes, _collider_mesh(tree))
                stage.add(hull, contents.collider_name.format(name), matrix)
        yield


class _Stage:
    """Everything made or renamed here is put back when `undo` closes."""

    def __init__(self, undo: ExitStack) -> None:
        self.undo = undo
        self.scene = self.own(bpy.data.scenes, bpy.data.scenes.new("Trees"))
        self.portable: dict[Any, Any] = {None: None}
        if window := bpy.context.window:
            # The glTF exporter leaves the window showing the scene that it exported.
            undo.callback(setattr, window, "view_layer", window.view_layer)
            undo.callback(setattr, window, "scene", window.scene)
        layer = self.scene.view_layers[0]
        undo.enter_context(bpy.context.temp_override(scene=self.scene, view_layer=layer))

    def own(self, collection: Any, item: Any) -> Any:
        self.undo.callback(collection.remove, item)
        return item

    def copy_mesh(self, level: Any, tree: Any, custom_attributes: bool) -> Any:
        """A level with no modifiers of the artist's takes its tree's."""
        follow_edits(level.data)
        modified = level if len(level.modifiers) > len(sway_modifiers(level)) else tree
        mesh = self.own(bpy.data.meshes, _rest_mesh(level.data, modified, self.scene))
        _pack_columns(mesh, level.name, custom_attributes)
        for index, slot in enumerate(level.material_slots):
            mesh.materials[index] = self._portable(slot.material)
        return mesh

    def add(self, mesh: Any, name: str, matrix: Any) -> Any:
        copy = self.own(bpy.data.objects, bpy.data.objects.new("Tree", mesh))
        copy.matrix_world = matrix
        self.scene.collection.objects.link(copy)
        self._name(bpy.data.objects, copy, name)
        self._name(bpy.data.meshes, mesh, name)
        return copy

    def _portable(self, material: Any) -> Any:
        if material not in self.portable:
            self.portable[material] = material
            if copy := portable_copy(material):
                self.portable[material] = self.own(bpy.data.materials, copy)
                self._name(bpy.data.materials, copy, material.name)
        return self.portable[material]

    def _name(self, collection: Any, copy: Any, name: str) -> None:
        """Engines refer to things by name, so a copy must not go out as "Oak.001"."""
        holder = collection.get((name, None))
        if holder and holder != copy:
            holder.name = "acron_wind_lent"
            self.undo.callback(holder.rename, name, mode="ALWAYS")
        copy.name = name


def _collider_mesh(tree: Any) -> Any:
    record = Record(tree.data)
    hull: Any = bmesh.new()
    for point in transformed(record.matrix, trunk_outline(record.arrays()[0])):
        hull.verts.new(point)
    bmesh.ops.convex_hull(hull, input=hull.verts)
    bmesh.ops.delete(hull, geom=[vertex for vertex in hull.verts if not vertex.link_faces])
    hull.to_mesh(mesh := bpy.data.meshes.new("Collider"))
    hull.free()
    return mesh


def _rest_mesh(source: Any, modified: Any, scene: Any) -> Any:
    """A copy of a mesh with an object's modifiers applied, but not the sway."""
    still = modified.copy()
    try:
        still.data = source
        for modifier in sway_modifiers(still):
            still.modifiers.remove(modifier)
        still.hide_viewport = False
        scene.collection.objects.link(still)
        depsgraph = bpy.context.evaluated_depsgraph_get()
        mesh = bpy.data.meshes.new_from_object(
            still.evaluated_get(depsgraph), preserve_all_data_layers=True, depsgraph=depsgraph
        )
        if still.modifiers and is_bound(mesh):
            # The leaves' anchors must go where the modifiers have put the leaves.
            Record(source).copy_to(mesh)
            rewrite_columns(mesh, Record(source).recipe)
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
