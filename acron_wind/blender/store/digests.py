"""The digests that files keep, by which the artist's changes show. To change one is to change a
format."""

from collections.abc import Container, Iterable
from functools import cache
from os.path import normpath
from pathlib import Path
from typing import Any

import bpy
import numpy as np
from bpy.types import ID, Image, Material, Mesh, Modifier, Node, NodeTree, Object

from ...core.arrays import Floats, Ints
from ...core.digests import digest
from ..data import meshes
from ..data.objects import groups_in, mesh_of, present
from .attributes import COLUMNS, NORMAL, PIVOT, TINT, painted_layers
from .marks import OWN_IMAGES, is_draft
from .nodes import GROUP_ROLE
from .preview import ADDED

_IGNORED = (
    "is_active_output",
    "select",
    "displacement_method",
    "max_vertex_displacement",
    "paint_active_slot",
    "use_nodes",
)
"""Settings that the GPU preview or the interface change, or that are deprecated."""


def positions_digest(mesh: Mesh) -> str:
    return digest(meshes.read(mesh, "position"))


def normals_digest_of(obj: Object) -> str:
    """From a passing copy. Reading an array that a mesh shares with its evaluated copy moves it,
    and leaves Blender's cache of normals pointing at memory that is soon freed."""
    try:
        return normals_digest(
            mesh if (mesh := mesh_of(obj)).is_editmode else present(obj.to_mesh())
        )
    finally:
        obj.to_mesh_clear()


def normals_digest(mesh: Mesh) -> str:
    """Only for a mesh that has just been written."""
    is_there = meshes.is_readable(mesh, NORMAL)
    return digest(meshes.read(mesh, NORMAL).astype(np.float32, copy=False)) if is_there else ""


def mesh_digest(mesh: Mesh) -> str:
    """Changes with a grown mesh's faces, UVs, face materials or colours, or its list of layers."""
    return digest(*mesh_contents(mesh))


def mesh_contents(mesh: Mesh) -> list[object]:
    """What its digest is of."""
    layers = sorted(
        (layer.name, layer.domain, layer.data_type)
        for layer in mesh.attributes
        if not layer.name.startswith(".") and layer.name not in (*COLUMNS, PIVOT)
    )
    names = (".corner_vert", meshes.UV_MAP, "material_index", TINT)
    arrays = [meshes.read(mesh, name) for name in names if meshes.is_readable(mesh, name)]
    arrays += [meshes.read(mesh, uv.name) for uv in mesh.uv_layers if uv.name != meshes.UV_MAP]
    arrays += map(meshes.read_colours, painted_layers(mesh))
    return [[len(mesh.vertices), len(mesh.edges), layers], *arrays]


def columns_digest(mesh: Mesh) -> str:
    """The count of vertices, and then sums of their columns, whatever their order."""
    buffer = np.empty((len(mesh.vertices), 4), np.float32)
    layers = (mesh.attributes[name] for name in COLUMNS if name in mesh.attributes)
    names = (a.name for a in layers if (a.data_type, a.domain) == ("FLOAT_COLOR", "POINT"))
    sums = [meshes.read(mesh, name, buffer).view(np.uint32).sum(dtype=np.uint32) for name in names]
    return f"{len(buffer)}:{digest(np.array(sums))}"


def tables_digest(tables: Iterable[Floats], row: Ints) -> str:
    """The `columns_digest` of vertices that take these rows, without reading them back."""
    bits = [np.ascontiguousarray(table, np.float32).view(np.uint32) for table in tables]
    counts = np.bincount(row, minlength=len(bits[0])).astype(np.uint32)
    sums = [(counts @ table).sum(dtype=np.uint32) for table in bits]
    return f"{len(row)}:{digest(np.array(sums))}"


def image_digest(image: Image) -> str:
    # A PNG ends in a checksum of all its pixels.
    packed: Any = image.packed_file
    content = (packed.size, packed.data[-64:]) if packed else _file_and_folder(image)
    # The add-on paints over its drafts, and an undo or a reload takes that off again.
    is_painted = image.is_dirty and not is_draft(image)
    return digest(content, is_painted, present(image.colorspace_settings).name, image.alpha_mode)


def as_made_digest(material: Material) -> str:
    """Work on the artist's own images, or a new path to them, is no edit to the material."""
    return material_digest(material, but=list((OWN_IMAGES.get(material) or {}).values()))


def material_digest(material: Material | None, but: Container[Image] = ()) -> str:
    """Of its settings, nodes and images, without what the GPU preview lends it."""
    if not (material and material.node_tree):
        return ""
    is_animated = bool(material.animation_data or material.node_tree.animation_data)
    parts, ends = _nodes_and_links(material.node_tree, but)
    return digest(_settings(material, ID) + parts, ends, is_animated)


def nodes_digest(tree: NodeTree) -> str:
    """Of all that its nodes are set to, but not of the groups in it."""
    return digest(*_nodes_and_links(tree))


def _nodes_and_links(tree: NodeTree, but: Container[Image] = ()) -> tuple[list[object], object]:
    parts, added = list[object](), set(filter(ADDED.is_on, tree.nodes))
    content_of = cache(image_digest)  # It copies a packed file, which many nodes may show.
    for node in sorted(tree.nodes, key=lambda node: node.name):
        if node not in added:
            image = getattr(node, "image", None)
            content = image and (image in but or content_of(image))
            parts += [node.name, node.mute, _settings(node, Node), content]
            parts += [plain(getattr(s, "default_value", None)) for s in node.inputs or node.outputs]
            parts += [node.label, *(_settings(part, ID) for part in _inner_parts(node))]
    links: list[Any] = list(tree.links)
    ends = [
        (
            k.from_node.name,
            k.from_socket.identifier,
            k.to_node.name,
            k.to_socket.identifier,
            k.is_muted,
        )
        for k in links
        if k.from_node not in added and k.to_node not in added
    ]
    return parts, sorted(ends)


def group_digest(group: NodeTree) -> str:
    """Of its nodes, values and links. Other settings are left out, as each Blender has its own."""
    nodes: Any = sorted(group.nodes, key=lambda node: node.name)
    links: Any = group.links
    parts: list[object] = [(n.name, n.mute, getattr(n, "operation", "")) for n in nodes]
    sockets = (s for node in nodes for s in node.inputs or node.outputs if s.enabled)
    parts += [plain(getattr(socket, "default_value", None)) for socket in sockets]
    ends = ((k.from_socket.path_from_id(), k.to_socket.path_from_id(), k.is_muted) for k in links)
    return digest(parts, sorted(ends))


def modifiers_digest(modifiers: list[Any]) -> str:
    """Of their kinds, order and settings. Empty for none."""
    parts: list[object] = []
    for modifier in modifiers:
        parts += [modifier.type, modifier.show_viewport, modifier.show_render]
        for spec in modifier.bl_rna.properties:
            name, is_set = spec.identifier, getattr(spec, "is_enum_flag", False)
            if not (spec.is_readonly or name in Modifier.bl_rna.properties or "_panel" in name):
                parts.append((sorted if is_set else plain)(getattr(modifier, name)))
    return digest(parts) if parts else ""


def level_source(tree: Object, growth: str, positions: str) -> str:
    """Of all that a tree's levels take from it but the wood, whose sliders reach them at once."""
    looks = [material_digest(slot.material) for slot in tree.material_slots]
    trees = (slot.material.node_tree for slot in tree.material_slots if slot.material)
    groups = (group for each in trees for group in groups_in(each) if not GROUP_ROLE.is_on(group))
    return digest(growth, positions, looks, *map(nodes_digest, groups))


def _file_and_folder(image: Image) -> tuple[str, ...]:
    """The rest of its path changes when the .blend is first saved, or the project is moved."""
    return Path(normpath(bpy.path.abspath(image.filepath, library=image.library))).parts[-2:]


def _inner_parts(node: Any) -> list[object]:
    """Where a node keeps settings besides its own: a ramp's stops, or a curve's points."""
    ramp, curves = (
        getattr(node, "color_ramp", None),
        getattr(getattr(node, "mapping", None), "curves", ()),
    )
    mapping = [node.texture_mapping] if hasattr(node, "texture_mapping") else []
    return [
        *mapping,
        *(ramp.elements if ramp else ()),
        *(p for curve in curves for p in curve.points),
    ]


def _settings(struct: Any, base: Any) -> list[object]:
    return [plain(getattr(struct, name)) for name in setting_names(struct.__class__, base)]


@cache
def setting_names(kind: Any, base: Any) -> list[str]:
    """Those that a type adds to its base."""
    specs = (spec for spec in kind.bl_rna.properties if spec.type not in ("POINTER", "COLLECTION"))
    skipped = {*base.bl_rna.properties.keys(), *_IGNORED}
    return [spec.identifier for spec in specs if spec.identifier not in skipped]


def plain(value: Any) -> object:
    return tuple(value) if hasattr(value, "__len__") else value
