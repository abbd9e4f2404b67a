"""Reading any mesh, with its materials, as the subject of an impostor."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from bpy.types import Material, Mesh, Object

from ...core.arrays import Bools, Floats, Ints, area_vectors, dot, norm, sum_by, unit
from ...core.transforms import transformed
from ...errors import AcronError
from ...impostor.points import Finish, Subject
from ...trees.year.images import CALENDAR, LEAVES
from ..data import meshes
from ..data.images import read_pixels
from ..data.objects import materials_of, mesh_of
from ..nodes.materials import OCCLUSION
from ..nodes.seasons import has_own_snow
from ..nodes.snow import has_snow
from ..store import marks
from ..store.attributes import NORMAL, TERM, TINT
from .edits import is_material_edited
from .photograph import photograph_in_space, photograph_material
from .shading.plain import changed_year

_NO_MATERIAL = np.array([[[0.9, 0.9, 0.9, 1]]], np.float32)
_MOST_PIXELS = 2048 * 4096
"""An artist's image may be so large that it is cheaper to render than to read."""


def read_subject(obj: Object, to_upright: Floats, finishes: Sequence[Finish] = ()) -> Subject:
    """`to_upright` is a (4, 4) matrix that stands its mesh on the origin.

    Its `finishes` take a while to find, and may be those of another with the same materials.
    """
    mesh, materials = mesh_of(obj), materials_of(obj) or [None]
    if not mesh.polygons:
        raise AcronError(f"'{obj.name}' has no faces, so it can have no impostor.")
    position = transformed(to_upright, meshes.read(mesh, "position"))
    vertex = meshes.read(mesh, ".corner_vert")
    corners = meshes.read_each(mesh.loop_triangles, "loops", np.int32, (3,))
    corners = corners[:, ::-1] if np.linalg.det(to_upright) < 0 else corners
    face = meshes.read_each(mesh.loop_triangle_polygons, "value", np.int32)
    slot = _layer(mesh, "material_index", np.zeros(len(mesh.polygons), np.int32))[face]
    slot, triangles = slot.clip(0, len(materials) - 1), vertex[corners]
    factor = np.ones((len(position), 3), np.float32)
    if not finishes:
        finishes = [Finish(_NO_MATERIAL)] * len(materials)
        for number, material in enumerate(materials):
            if material and len(own := np.flatnonzero(np.bincount(triangles[slot == number].flat))):
                finishes[number], factor[own] = _finish(material, mesh, own)

    is_cut_out = np.array([finish.is_cut_out for finish in finishes])[slot]
    is_leaf = _is_leaf(mesh, position, triangles, is_cut_out)
    normal = meshes.read_corner_normals(mesh)
    normal = normal @ np.linalg.inv(to_upright)[:3, :3].astype(np.float32)
    if NORMAL not in mesh.attributes and is_leaf.any():
        # Either side of a leaf is its front, and the outer one is the more seen.
        outwards = (position - position[is_leaf].mean(axis=0))[vertex]
        normal[is_leaf[vertex] & (dot(normal, outwards) < 0)] *= -1
    uv = np.zeros((len(vertex), 2), np.float32)
    if layer := next((each for each in mesh.uv_layers if each.active_render), None):
        uv = meshes.read(mesh, layer.name)
    tint, term = np.ones((len(position), 4), np.float32), np.zeros((len(position), 4), np.float32)
    is_tinted = np.array([marks.kind_of(material) is not None for material in materials])[slot]
    tinted = triangles[is_tinted].ravel()
    tint[tinted] = meshes.read_point_colours(mesh, TINT)[tinted]
    for number, material in enumerate(materials):
        if marks.kind_of(material) is None and (name := _colours_read_by(material, mesh)):
            # Its finish shows their mean.
            mean = meshes.read_colours(mesh.color_attributes[name]).mean(axis=0).clip(1e-4)
            own = triangles[slot == number].ravel()
            tint[own, :3] = (meshes.read_point_colours(mesh, name) / mean)[own, :3]
    tint[:, :3] *= factor
    term = _layer(mesh, TERM, term)
    return Subject(
        position, triangles, corners, slot, unit(normal), uv, tint, term, is_leaf, finishes
    )


def _finish(material: Material, mesh: Mesh, vertices: Ints) -> tuple[Finish, Floats]:
    """And a factor on its colour at the vertices that wear it.

    The images of one that the add-on made say all. Any other has to be rendered.
    """
    is_ours = marks.kind_of(material) is not None and material.node_tree
    nodes: Any = material.node_tree.nodes if is_ours and material.node_tree else ()
    images = {node.name: node.image for node in nodes if getattr(node, "image", None)}
    calendar, leaves = (
        read_pixels(images[key]) if key in images else None for key in (CALENDAR, LEAVES)
    )
    factor: Floats = np.ones(3)
    is_plain = "Colour" in images and OCCLUSION not in images and not is_material_edited(material)
    if is_plain and 0 < np.prod(images["Colour"].size) <= _MOST_PIXELS:
        colour = read_pixels(images["Colour"])
        if not nodes["Colour"].outputs["Alpha"].is_linked:
            colour[..., 3] = 1
    elif calendar is not None and (changed := changed_year(material, mesh)):
        colour, calendar = changed
    elif in_space := photograph_in_space(material, mesh, vertices):
        colour, factor = in_space
    else:
        colour = photograph_material(material, mesh)
    return Finish(colour, calendar, leaves, has_own_snow(material) or has_snow(material)), factor


def _is_leaf(mesh: Mesh, position: Floats, triangles: Ints, is_cut_out: Bools) -> Bools:
    """(vertices,) by the wind's columns, or else wherever it is cut out or is a flat piece."""
    if meshes.is_readable(mesh, "wind0"):
        return meshes.read(mesh, "wind0")[:, 2] > 0.5
    island, area = meshes.read_islands(mesh), area_vectors(position, triangles)
    net, total = (sum_by(island[triangles[:, 0]], each, len(island)) for each in (area, norm(area)))
    is_leaf: Bools = (norm(net) > 0.5 * total)[island]
    is_leaf[triangles[is_cut_out]] = True
    return is_leaf


def _colours_read_by(material: Material | None, mesh: Mesh) -> str:
    """The name of the mesh's colour attribute that it reads, if any."""
    nodes: Any = material.node_tree.nodes if material and material.node_tree else ()
    default = mesh.color_attributes.default_color_name
    names = (
        node.attribute_name if node.type == "ATTRIBUTE" else node.layer_name or default
        for node in nodes
        if node.type in ("ATTRIBUTE", "VERTEX_COLOR") and node.outputs["Color"].is_linked
    )
    return next((name for name in names if name in mesh.color_attributes), "")


def _layer(mesh: Mesh, name: str, otherwise: np.ndarray) -> np.ndarray:
    return meshes.read(mesh, name) if meshes.is_readable(mesh, name) else otherwise
