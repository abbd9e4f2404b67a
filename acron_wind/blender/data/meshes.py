"""Moving numpy arrays into and out of a Blender mesh."""

from itertools import compress
from typing import Any, cast

import bmesh
import bpy
import numpy as np
from bpy.types import Attribute, Mesh
from mathutils import Matrix

from ...core.arrays import starts
from ...core.graphs import components
from ...core.surface import Surface
from ...core.transforms import square

UV_MAP = "UVMap"

_LAYOUTS: dict[str, tuple[str, type, tuple[int, ...]]] = {
    "FLOAT": ("value", np.float32, ()),
    "INT8": ("value", np.int8, ()),
    "INT": ("value", np.int32, ()),
    "INT32_2D": ("value", np.int32, (2,)),
    "FLOAT2": ("vector", np.float32, (2,)),
    "FLOAT_VECTOR": ("vector", np.float32, (3,)),
    "QUATERNION": ("value", np.float32, (4,)),
    "FLOAT_COLOR": ("color", np.float32, (4,)),
    "FLOAT4X4": ("value", np.float32, (4, 4)),
}


def write(mesh: Mesh, name: str, data_type: Any, values: np.ndarray, domain: Any = "POINT") -> None:
    attribute: Any = mesh.attributes.get(name)
    if attribute and (attribute.data_type, attribute.domain) != (data_type, domain):
        mesh.attributes.remove(attribute)
        attribute = None
    attribute = attribute or mesh.attributes.new(name, data_type, domain)
    key, dtype, _ = _LAYOUTS[data_type]
    attribute.data.foreach_set(key, np.ascontiguousarray(values, dtype).ravel())


def write_rows(mesh: Mesh, data_type: str, tables: dict[str, np.ndarray], row: np.ndarray) -> None:
    """Give each vertex its row of each table, as the attribute of that name."""
    _, dtype, shape = _LAYOUTS[data_type]
    # One buffer serves them all: fresh memory costs more than filling it does.
    values: np.ndarray = np.empty((len(row), *shape), dtype)
    for name, table in tables.items():
        write(mesh, name, data_type, table.astype(dtype, copy=False).take(row, 0, values, "clip"))


def copy_of(mesh: Mesh) -> Mesh:
    """A plain copy shares Blender's cache of normals, which may be left pointing into whichever
    of the two is deleted."""
    copy = cast(Mesh, mesh.copy())
    copy.update()
    return copy


def is_readable(mesh: Mesh, name: str) -> bool:
    return name in mesh.attributes and mesh.attributes[name].data_type in _LAYOUTS


def read(mesh: Mesh, name: str, into: np.ndarray | None = None) -> np.ndarray:
    attribute: Any = mesh.attributes[name]
    key, dtype, shape = _LAYOUTS[attribute.data_type]
    values: np.ndarray = np.empty((len(attribute.data), *shape), dtype) if into is None else into
    attribute.data.foreach_get(key, values.ravel())
    return values


def read_points(mesh: Mesh) -> np.ndarray:
    """(vertices, 3) in double precision. An empty mesh has no attribute to read them from."""
    return read(mesh, "position").astype(float) if mesh.vertices else np.zeros((0, 3))


def read_each(items: Any, name: str, dtype: type, shape: tuple[int, ...] = ()) -> np.ndarray:
    """(items, ...) one property of everything in a collection, such as a mesh's polygons."""
    values: np.ndarray = np.empty((len(items), *shape), dtype)
    items.foreach_get(name, values.ravel())
    return values


def read_numbers(layer: Any) -> np.ndarray:
    """Of an attribute of any type that holds numbers, and is not empty."""
    specs = layer.data[0].bl_rna.properties
    spec = next(specs[key] for key in ("vector", "color", "value") if key in specs)
    if not (dtype := {"FLOAT": np.float32, "INT": np.int32, "BOOLEAN": bool}.get(spec.type)):
        return np.ones(1)
    return read_each(layer.data, spec.identifier, dtype, (spec.array_length,) * spec.is_array)


def read_colours(layer: Attribute) -> np.ndarray:
    """(elements, 4) in linear light, whether they are kept as bytes or as floats."""
    return read_each(getattr(layer, "data", ()), "color", np.float32, (4,))


def vertices_under(mesh: Mesh, layer: Attribute) -> np.ndarray | slice:
    """That of each element of a colour attribute."""
    return read(mesh, ".corner_vert") if layer.domain == "CORNER" else slice(None)


def read_point_colours(mesh: Mesh, name: str) -> np.ndarray:
    """(vertices, 4) of a colour attribute of any type. They are white if it is not there."""
    colours = np.ones((len(mesh.vertices), 4), np.float32)
    if layer := mesh.color_attributes.get(name):
        colours[vertices_under(mesh, layer)] = read_colours(layer)
    return colours


def write_point_colours(mesh: Mesh, like: Attribute, colours: np.ndarray) -> None:
    """(vertices, 4) as an attribute with the name, the type and the domain of another."""
    layer: Any = mesh.attributes.new(like.name, like.data_type, like.domain)
    layer.data.foreach_set("color", colours[vertices_under(mesh, layer)].astype(np.float32).ravel())


def remove(mesh: Mesh, *names: str) -> None:
    for name in filter(mesh.attributes.get, names):
        mesh.attributes.remove(mesh.attributes[name])


def remove_vertices(mesh: Mesh, is_gone: np.ndarray) -> None:
    """With their edges and faces."""
    editable = bmesh.new()
    editable.from_mesh(mesh)
    for vertex in list(compress(editable.verts, is_gone)):
        editable.verts.remove(vertex)
    editable.to_mesh(mesh)
    editable.free()


def read_corner_normals(mesh: Mesh) -> np.ndarray:
    """(corners, 3) from a copy. The mesh's own cache would point into an array that it shares
    with its evaluated copy, and a later Join would read that after it had been freed."""
    normals = read_each((copy := copy_of(mesh)).corner_normals, "vector", np.float32, (3,))
    bpy.data.meshes.remove(copy)
    return normals


def read_corner_slots(mesh: Mesh) -> np.ndarray:
    """(corners,) each one's material slot."""
    slot, size = (read_each(mesh.polygons, n, np.int32) for n in ("material_index", "loop_total"))
    return slot.repeat(size)


def read_group(mesh: Mesh, group: int) -> np.ndarray:
    """Blender has no way to read a vertex group as an array. Of the others, this is quickest."""
    copy = bmesh.new()
    copy.from_mesh(mesh, face_normals=False, vertex_normals=False)
    layer = copy.verts.layers.deform.verify()
    weights = np.array([vertex[layer].get(group, 0.0) for vertex in copy.verts], float)
    copy.free()
    return weights


def read_weights(mesh: Mesh, groups: list[int]) -> np.ndarray:
    """(weights, 3) in order: each one's vertex, its group's place among these, and its value."""
    place = {group: row for row, group in enumerate(groups)}
    members = ((vertex.index, member) for vertex in mesh.vertices for member in vertex.groups)
    found = sorted((row, place[m.group], m.weight) for row, m in members if m.group in place)
    return np.array(found, np.float32).reshape(-1, 3)


def read_islands(mesh: Mesh) -> np.ndarray:
    """(vertices,) numbered alike where edges join them."""
    ends = read(mesh, ".edge_verts") if mesh.edges else np.empty((0, 2), np.int32)
    return components(len(mesh.vertices), *ends.T)


def read_triangles(mesh: Mesh) -> np.ndarray:
    """(triangles, 3) vertices."""
    return read_each(mesh.loop_triangles, "vertices", np.int32, (3,))


def write_surface(mesh: Mesh, surface: Surface, slots: np.ndarray) -> None:
    """Replace all the mesh's geometry. Its materials stay, and `slots` has each face's."""
    mesh.clear_geometry()
    mesh.vertices.add(len(surface.position))
    mesh.edges.add(len(surface.edge_vertex))
    mesh.loops.add(len(surface.corner_vertex))
    mesh.polygons.add(len(surface.face_size))
    write(mesh, "position", "FLOAT_VECTOR", surface.position)
    write(mesh, ".corner_vert", "INT", surface.corner_vertex, "CORNER")
    mesh.polygons.foreach_set("loop_start", starts(surface.face_size)[:-1].astype(np.int32))
    write(mesh, ".edge_verts", "INT32_2D", surface.edge_vertex, "EDGE")
    write(mesh, ".corner_edge", "INT", surface.corner_edge, "CORNER")
    mesh.update()
    write(mesh, UV_MAP, "FLOAT2", surface.uv, "CORNER")
    mesh.uv_layers.active = mesh.uv_layers[UV_MAP]
    mesh.uv_layers[UV_MAP].active_render = True
    write(mesh, "material_index", "INT", slots, "FACE")
    write(mesh, "custom_normal", "FLOAT_VECTOR", surface.normal)


def as_matrix(matrix: np.ndarray) -> Matrix:
    """From (3, 4) or (4, 4)."""
    return Matrix(square(matrix[:3]).tolist())


def transform(mesh: Mesh, matrix: np.ndarray) -> None:
    """Apply a (3, 4) matrix, as Apply Transform does."""
    mesh.transform(as_matrix(matrix), shape_keys=True)
    if np.linalg.det(matrix[:, :3]) < 0:
        mesh.flip_normals()
