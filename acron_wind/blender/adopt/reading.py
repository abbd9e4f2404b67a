"""Reading the artist's meshes, materials and curves as the recovery takes them."""

import re
from typing import Any

import numpy as np
from bpy.types import Curve, Material, Mesh, Object

from ...core.arrays import Bools, Floats, Ints
from ...core.transforms import mean_scale, transformed
from ...errors import AcronError
from ...recover.soup import Role, Soup
from ..data import meshes
from ..data.curves import control_points, curve_of, spline_points, splines_of
from ..data.evaluated import read_faces
from ..data.objects import materials_of, mesh_of
from ..data.shape_keys import key_offsets
from ..store.adoption import HOLD, MARK, ROOT, STOOD_FOR
from ..store.attributes import COLUMNS, PIVOT, REST
from ..store.motion import own_keys
from ..store.plant import is_plant

_WOOD_WORDS = re.compile("bark|trunk|wood|stem|stump", re.IGNORECASE)
_LEAF_WORDS = re.compile("lea[fv]|foliage|needle|frond|canopy|crown|petal|blossom", re.IGNORECASE)


def check_readable(obj: Object) -> None:
    """A mesh, which may be a stand-in."""
    names, name = mesh_of(obj).attributes.keys(), known_as(obj)
    # With rest positions, they came from a plant that was joined to it.
    if (taken := {*COLUMNS, PIVOT} & set(names)) and not (is_plant(obj) or REST in names):
        listed = ", ".join(sorted(taken))
        raise AcronError(f"'{name}' has attributes named as ours are, {listed}.")
    if not mesh_of(obj).polygons:
        is_curve = (STOOD_FOR.get(obj) or obj).type == "CURVE"
        lack = "bevelled splines to give it thickness" if is_curve else "faces"
        raise AcronError(f"'{name}' has no {lack}.")
    if not np.isfinite(world_points(obj)).all():
        raise AcronError(f"Some of the coordinates of '{name}' are not numbers (NaN).")
    if abs(obj.matrix_world.determinant()) < 1e-18:
        raise AcronError(f"'{name}' is scaled to nothing.")


def known_as(obj: Object) -> str:
    """A stand-in goes by its source's name, as it may not be in the scene yet."""
    return (STOOD_FOR.get(obj) or obj).name


def has_bevel(obj: Object) -> bool:
    return obj.type == "CURVE" and bool(splines_of(obj) and _bevel(curve_of(obj)))


def curve_points(curve: Object) -> Floats:
    """(vertices, 3) of its tubes, with its modifiers."""
    return read_faces(curve)[0]


def world_points(obj: Object) -> Floats:
    return transformed(np.array(obj.matrix_world), _shown_points(obj))


def shape_key_offsets(obj: Object) -> Floats:
    """(vertices, 3) how far the artist's relative shape keys now move each."""
    mesh = mesh_of(obj)
    offsets, keys, directed = np.zeros((len(mesh.vertices), 3)), mesh.shape_keys, own_keys(mesh)
    for key in keys.key_blocks[1:] if keys and keys.use_relative else ():
        if key.value and not (key.mute or key in directed):
            offsets += key.value * key_offsets(obj, key)
    return offsets


def read_splines(curve: Object, to_plant: Floats) -> list[Floats]:
    """(points, 4) each: places and radii. `to_plant` is (4, 4) from the curve's own space."""
    thickness, splines = _bevel(curve_of(curve)) * mean_scale(to_plant), []
    for spline in splines_of(curve):
        radii = [point.radius for point in control_points(spline)]
        points = spline_points(spline) if len(radii) > 1 else np.zeros((1, 3))
        radius = np.interp(np.linspace(0, len(radii) - 1, len(points)), range(len(radii)), radii)
        splines.append(np.column_stack([transformed(to_plant, points), radius * thickness]))
    return splines


def read_soup(obj: Object, matrix: Floats, own: Bools | slice) -> Soup:
    """Of these of its vertices. `matrix` is (4, 4) from the mesh's space to the plant's."""
    corners = meshes.read_triangles(mesh := mesh_of(obj))
    face = meshes.read_each(mesh.loop_triangle_polygons, "value", np.int32)
    if not isinstance(own, slice):
        is_own = own[corners].all(axis=1)
        corners, face = (np.cumsum(own) - 1)[corners[is_own]], face[is_own]
    hints = np.array([_hint(material, obj.name) for material in materials_of(obj) or [None]])
    hold = np.zeros(len(mesh.vertices))
    if HOLD in obj.vertex_groups:
        hold = meshes.read_group(mesh, obj.vertex_groups[HOLD].index)
    return Soup(
        transformed(matrix, _shown_points(obj)[own]),
        corners[:, :: 1 if np.linalg.det(matrix) > 0 else -1].astype(np.int64),
        hints.take(_or_zeros(mesh, "material_index", len(mesh.polygons))[face], mode="clip"),
        _or_zeros(mesh, MARK, len(mesh.polygons))[face],
        _or_zeros(mesh, ROOT, len(hold))[own] > 0,
        hold[own],
    )


def _shown_points(obj: Object) -> Floats:
    points: Floats = meshes.read(mesh_of(obj), "position") + shape_key_offsets(obj)
    return points


def _or_zeros(mesh: Mesh, name: str, count: int) -> Ints:
    values = meshes.read(mesh, name) if name in mesh.attributes else np.zeros(count)
    return values.astype(np.int64)


def _hint(material: Material | None, object_name: str) -> Role:
    name = material.name if material else object_name
    if _LEAF_WORDS.search(name):
        return Role.LEAF
    if _WOOD_WORDS.search(name):
        return Role.WOOD
    nodes: Any = material.node_tree.nodes if material and material.node_tree else ()
    for node in nodes:
        if node.type == "BSDF_TRANSPARENT":
            return Role.LEAF
        if node.type == "BSDF_PRINCIPLED":
            red, green, blue, _ = (colour := node.inputs["Base Color"]).default_value
            is_green = not colour.is_linked and green > 1.15 * max(red, blue)
            if is_green or node.inputs["Alpha"].is_linked:
                return Role.LEAF
    return Role.UNKNOWN


def _bevel(curve: Curve) -> float:
    """The radius of a point whose own is 1."""
    if curve.bevel_mode == "OBJECT":
        return float(sum(curve.bevel_object.dimensions[:2]) / 4) if curve.bevel_object else 0.0
    return float(curve.bevel_depth)
