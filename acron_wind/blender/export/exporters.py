"""Blender's glTF and FBX exporters, set for trees."""

from pathlib import Path

import bmesh
import bpy
import numpy as np
from bpy.types import Mesh

from ...export.carriers.gltf_clip import add_clips
from ...export.private_paths import hide_paths
from ..data import meshes
from ..data.objects import mesh_of
from ..store.attributes import TINT
from .job import ExportJob
from .materials import texture_folder


def write_model(job: ExportJob) -> None:
    suffix = job.drafted.suffix.lower()
    path = job.drafted.with_suffix(suffix)
    for mesh in _staged_meshes(job):
        _lead_with_tint(mesh, writes_all=suffix == ".fbx")
    if suffix == ".fbx":
        _write_fbx(job, str(path))
    else:
        _write_gltf(job, str(path))
    if job.clips:
        add_clips(path, job.clips)
    path.rename(job.drafted)


def _staged_meshes(job: ExportJob) -> set[Mesh]:
    return {mesh_of(obj) for obj in job.stage.scene.objects if obj.type == "MESH"}


def _lead_with_tint(mesh: Mesh, writes_all: bool) -> None:
    """Engines multiply the colour by the first colour set, whatever that was painted for."""
    colours = mesh.color_attributes
    if writes_all and len(colours) and TINT not in colours:
        meshes.write(mesh, TINT, "FLOAT_COLOR", np.ones((len(mesh.vertices), 4)))
    colours.active_color_name = colours.default_color_name = TINT if TINT in colours else ""


def _write_gltf(job: ExportJob, path: str) -> None:
    bpy.ops.export_scene.gltf(
        filepath=path,
        export_format="GLB" if path.endswith(".glb") else "GLTF_SEPARATE",
        export_texture_dir=texture_folder(job.drafted).name,
        use_active_scene=True,
        export_vertex_color="ACTIVE",
        export_all_vertex_colors=False,
        export_attributes=True,
        export_extras=True,
        export_animations=job.options.motion == "SKELETON",
        export_animation_mode="ACTIVE_ACTIONS",
        export_nla_strips_merged_animation_name=job.stage.scene.name,
        export_force_sampling=False,
        export_current_frame=True,
        export_frame_range=True,
        # They would cost the mesh its own normals.
        export_morph_normal=False,
    )


def _write_fbx(job: ExportJob, path: str) -> None:
    is_skinned = job.options.motion == "SKELETON"
    for mesh in _staged_meshes(job):
        _triangulate(mesh)
    # The exporter steps through the clip to read the bones, and need not skin a mesh at each frame.
    for modifier in (modifier for obj in job.stage.scene.objects for modifier in obj.modifiers):
        modifier.show_viewport = False
    # Without the first two, a tree arrives at scale 100 and would sway a hundred times too slowly.
    # The second does not work with bones, which need no shader.
    bpy.ops.export_scene.fbx(
        filepath=path,
        apply_scale_options="FBX_SCALE_ALL",
        bake_space_transform=not is_skinned,
        colors_type="LINEAR",
        prioritize_active_color=True,
        use_custom_props=True,
        add_leaf_bones=False,
        bake_anim=is_skinned,
        bake_anim_use_nla_strips=False,
        bake_anim_use_all_actions=False,
        bake_anim_simplify_factor=0,
        path_mode="RELATIVE" if job.target.loose_textures else "COPY",
        embed_textures=not job.target.loose_textures,
    )
    hide_paths(Path(path), bpy.data.filepath)


def _triangulate(mesh: Mesh) -> None:
    """The exporter's own option would do it to a copy for each object."""
    editable = bmesh.new()
    editable.from_mesh(mesh)
    bmesh.ops.triangulate(editable, faces=list(editable.faces))
    editable.to_mesh(mesh)
    editable.free()
