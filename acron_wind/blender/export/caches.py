"""Alembic and USD caches for film: every vertex at every frame, as a render would show it."""

from contextlib import ExitStack
from pathlib import Path
from typing import cast

import bpy
from bpy.types import NodesModifier, NodeTree, Object, Scene

from ...errors import ExportError
from ...export.private_paths import hide_paths
from ..data import meshes
from ..data.objects import mesh_of, present
from ..data.units import scene_unit
from ..nodes.attributes import MOVED, without
from ..nodes.graph import Graph
from ..nodes.groups import new_modifier_group
from ..plant.model import Plant
from ..plant.rest import fill_slots
from ..store.attributes import COLUMNS, HAS_NORMALS, JOINTS, RUNS, TERM
from .job import Names
from .materials import StagedMaterials
from .stage import Stage
from .year import hold_tint, present_year


def lacking_exporter(suffix: str) -> str:
    """Why this Blender cannot write such a cache, or nothing if it can."""
    kind = "Alembic" if suffix.lower() == ".abc" else "USD"
    if getattr(bpy.app.build_options, kind.lower()):
        return ""
    return f"This Blender was built without {kind}. The one from blender.org has it."


def write_cache(scene: Scene, trees: dict[Object, Names], drafted: Path) -> None:
    """Over the scene's frames, in the scene itself: the wind and the trees' parents are there."""
    is_alembic = drafted.suffix.lower() == ".abc"
    if lacking := lacking_exporter(drafted.suffix):
        raise ExportError(lacking)
    with ExitStack() as undo:
        stage, year = Stage(undo, scene), present_year(scene, trees)
        undo.enter_context(stage.as_context())
        materials = StagedMaterials(stage, drafted, year)
        stripper = _column_stripper()
        for tree, names in trees.items():
            mesh = stage.named(bpy.data.meshes, meshes.copy_of(mesh_of(tree)), names.tree)
            fill_slots(mesh, tree)
            if plant := Plant.of(tree):
                hold_tint(mesh, plant, year)
            if not is_alembic:
                materials.make_plain(mesh, tree, only_ours=True)
            materials.swap_in(mesh, names)
            copy = stage.named(bpy.data.objects, present(tree.copy()), names.tree)
            copy.data, copy.hide_viewport, copy.hide_render = mesh, False, False
            for slot in copy.material_slots:
                slot.link = "DATA"
            cast(NodesModifier, copy.modifiers.new(stripper.name, "NODES")).node_group = stripper
            stage.collection.objects.link(copy)
        (_write_alembic if is_alembic else _write_usd)(stage, str(drafted))
    if not drafted.exists():
        raise ExportError(f"Blender's exporter could not write '{drafted.name}'.")
    if is_alembic:
        hide_paths(drafted, bpy.data.filepath)


def _column_stripper() -> NodeTree:
    """The columns would more than double a cache, and a renderer would take them for colours."""
    graph = Graph(group := new_modifier_group("Without Wind Data"))
    names = (*COLUMNS, *JOINTS, *RUNS, HAS_NORMALS, MOVED, TERM)
    graph.node("NodeGroupOutput", {0: without(graph, graph.call("NodeGroupInput"), *names)})
    return group


def _write_alembic(stage: Stage, path: str) -> None:
    bpy.ops.wm.alembic_export(
        filepath=path,
        collection=stage.collection.name,
        start=stage.scene.frame_start,
        end=stage.scene.frame_end,
        global_scale=scene_unit(stage.scene),
        flatten=True,
        face_sets=True,
        vcolors=True,
        export_custom_properties=False,
        evaluation_mode="RENDER",
        as_background_job=False,
    )


def _write_usd(stage: Stage, path: str) -> None:
    bpy.ops.wm.usd_export(
        filepath=path,
        collection=stage.collection.name,
        export_animation=True,
        export_custom_properties=False,
        export_textures_mode="KEEP",
        relative_paths=True,
        convert_world_material=False,
        evaluation_mode="RENDER",
    )
    # The exporter calls every unit a metre. Its library comes only with the builds that have it.
    bpy.utils.expose_bundled_modules()
    from pxr import Sdf

    layer = Sdf.Layer.OpenAsAnonymous(path)
    layer.pseudoRoot.SetInfo("metersPerUnit", scene_unit(stage.scene))
    layer.Export(path)
