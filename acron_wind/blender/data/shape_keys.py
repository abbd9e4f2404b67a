"""Adding a mesh's shape keys, and reading them."""

import numpy as np
from bpy.types import Object, ShapeKey

from ...core.arrays import Floats
from . import meshes
from .objects import mesh_of


def add_key(obj: Object, name: str, position: Floats, reach: float) -> ShapeKey:
    """Turned off, with a slider that goes this far each way. The mesh must have its basis."""
    key = obj.shape_key_add(name=name, from_mix=False)
    key.points.foreach_set("co", position.astype(np.float32).ravel())
    key.slider_min, key.slider_max, key.value = -reach, reach, 0
    return key


def key_points(key: ShapeKey) -> Floats:
    """(vertices, 3) in the mesh's space."""
    return meshes.read_each(key.points, "co", np.float32, (3,))


def key_offsets(obj: Object, key: ShapeKey) -> Floats:
    """(vertices, 3) how far it moves each at a value of 1."""
    offsets = key_points(key) - key_points(key.relative_key)
    if group := obj.vertex_groups.get(key.vertex_group):
        offsets *= meshes.read_group(mesh_of(obj), group.index)[:, None]
    return offsets
