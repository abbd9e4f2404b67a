"""A forest's mesh: a point for each tree."""

import bpy
import numpy as np
from bpy.types import Mesh, Object

from ...core.arrays import Bools, Floats
from ...core.digests import digest
from ...errors import AcronError
from ...scatter.placement import Placements, no_warp
from ..data import meshes
from ..data.objects import link_beside, mesh_of
from ..store.attributes import (
    BINDING,
    COLUMNS,
    HAS_NORMALS,
    JOINTS,
    NORMAL,
    PIVOT,
    PROTOTYPE,
    REST,
    RUNS,
    SIZE,
    TINT,
    TURN,
)
from ..store.forest import TILT, WARP, ForestRecord

_ATTRIBUTES = {"position": "FLOAT_VECTOR", PROTOTYPE: "INT", TURN: "FLOAT", SIZE: "FLOAT"}
_OWN = (*_ATTRIBUTES, TILT, *WARP)


def read_points(forest: Object) -> Placements:
    mesh = mesh_of(forest)
    if mesh.is_editmode:
        raise AcronError(f"Leave Edit Mode to read the trees of '{forest.name}'.")
    if not has_points(mesh):
        raise AcronError(f"'{forest.name}' has lost its trees' attributes. Scatter it again.")
    position, prototype, turn, size = (meshes.read(mesh, name) for name in _ATTRIBUTES)
    stand = Placements(position, prototype, turn, size, np.zeros_like(position), no_warp(len(size)))
    for name, vectors in _optional_vectors(stand).items():
        if _has_vectors(mesh, name):
            vectors[:] = meshes.read(mesh, name)
    return stand


def _optional_vectors(stand: Placements) -> dict[str, Floats]:
    """Views of those that a forest has attributes for only once it needs them."""
    return dict(zip((TILT, *WARP), (stand.tilt, *stand.warp.transpose(2, 0, 1)), strict=True))


def _has_vectors(mesh: Mesh, name: str) -> bool:
    layer = mesh.attributes.get(name)
    return layer is not None and (layer.domain, layer.data_type) == ("POINT", "FLOAT_VECTOR")


def has_points(mesh: Mesh) -> bool:
    """Whether it still has its trees' attributes."""
    return all(meshes.is_readable(mesh, name) for name in _ATTRIBUTES)


def write_points(user: Object, stand: Placements, kept: Bools) -> None:
    """The first of them are the points that are `kept`, and whatever else is on those stays."""
    mesh = mesh_of(user)
    if len(kept) != len(mesh.vertices) or not has_own_layers(user):
        mesh.clear_geometry()
    elif not kept.all():
        meshes.remove_vertices(mesh, ~kept)
    mesh.vertices.add(len(stand.position) - len(mesh.vertices))
    for (name, data_type), values in zip(_ATTRIBUTES.items(), stand, strict=False):
        meshes.write(mesh, name, data_type, values)
    for name, vectors in _optional_vectors(stand).items():
        if vectors.any() or _has_vectors(mesh, name):
            meshes.write(mesh, name, "FLOAT_VECTOR", vectors)
    ForestRecord(mesh).points_digest = _digest(mesh)
    mesh.update()


def has_own_layers(user: Object) -> bool:
    """Whether the artist has put anything on the points. `user` is a forest or its layout."""
    mesh = mesh_of(user)
    layers = mesh.attributes.keys()
    has_attribute = any(name not in _OWN and not name.startswith(".") for name in layers)
    return bool(has_attribute or user.vertex_groups or mesh.shape_keys or mesh.edges)


def are_as_written(mesh: Mesh) -> bool:
    return ForestRecord(mesh).points_digest in ("", _digest(mesh))


def _digest(mesh: Mesh) -> str:
    return digest(*(meshes.read(mesh, key) for key in _OWN if meshes.is_readable(mesh, key)))


def separate_faces(forest: Object) -> None:
    """Give what has been joined to a forest an object of its own again. Only points are trees."""
    mesh = mesh_of(forest)
    if not meshes.is_readable(mesh, SIZE) or not (is_joined := meshes.read(mesh, SIZE) == 0).any():
        return
    ForestRecord(joined := meshes.copy_of(mesh)).remove()
    meshes.remove_vertices(joined, ~is_joined)
    meshes.remove(joined, PROTOTYPE, TURN, SIZE, TILT, *WARP)
    meshes.remove_vertices(mesh, is_joined)
    meshes.remove(
        mesh,
        *COLUMNS,
        *JOINTS,
        *RUNS,
        HAS_NORMALS,
        BINDING,
        REST,
        PIVOT,
        NORMAL,
        TINT,
        meshes.UV_MAP,
        "material_index",
        "sharp_face",
    )
    mesh.materials.clear()
    link_beside(forest, obj := bpy.data.objects.new("Joined", joined))
    obj.matrix_world = forest.matrix_world
