"""Reading an object as its modifiers leave it."""

import bpy
import numpy as np
from bpy.types import Object

from ...core.arrays import Floats, Ints
from . import meshes
from .objects import present

SURFACES = ("MESH", "CURVE", "FONT", "SURFACE", "META")
"""The types of object that can have faces."""


def read_faces(obj: Object) -> tuple[Floats, Ints]:
    """(vertices, 3) positions and (triangles, 3) corners, as of the last update."""
    return faces_of(obj.evaluated_get(present(present(bpy.context.view_layer).depsgraph)))


def faces_of(evaluated: Object) -> tuple[Floats, Ints]:
    # A curve with no points has no mesh.
    if evaluated.type not in SURFACES or not (mesh := evaluated.to_mesh()):
        return np.empty((0, 3)), np.empty((0, 3), np.int32)
    try:
        return meshes.read_points(mesh), meshes.read_triangles(mesh)
    finally:
        evaluated.to_mesh_clear()
