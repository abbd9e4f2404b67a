"""Linked duplicates. A mesh holds one set of wind data, for one place on one plant."""

import bpy
import numpy as np
from bpy.types import Mesh, Object

from ..data import meshes
from ..data.objects import mesh_of
from ..data.shape_keys import key_points
from ..plant.edits import carries_work
from ..store.adoption import SHARED
from .grouping import PlantObjects


def is_instance(plant: PlantObjects, original: PlantObjects) -> bool:
    """Whether it has the original's meshes arranged in the same way."""
    own, theirs = ({obj.data: obj for obj in each.objects} for each in (plant, original))
    is_one_each = len(own) == len(plant.objects) == len(original.objects)
    if not is_one_each:
        return False
    moves = np.array([own[m].matrix_world @ theirs[m].matrix_world.inverted() for m in own])
    return bool(np.allclose(moves, moves[0], rtol=1e-4, atol=1e-3))


def unshare(objects: list[Object]) -> None:
    """Give a mesh of its own to each but the first of those that share one."""
    taken = set()
    for obj in dict.fromkeys(objects):
        if (mesh := mesh_of(obj)) in taken:
            SHARED.set(obj, mesh)
            obj.data = meshes.copy_of(mesh)
        taken.add(mesh)


def share_again(objects: list[Object]) -> None:
    """Unless either mesh has been changed since."""
    spare = set()
    for obj in objects:
        own, shared = mesh_of(obj), SHARED.get(obj)
        SHARED.remove(obj)
        if shared and own.materials[:] == shared.materials[:] and are_alike(own, shared):
            obj.data = shared
            spare.add(own)
    bpy.data.batch_remove([mesh for mesh in spare if not mesh.users])


def are_alike(mesh: Mesh, other: Mesh) -> bool:
    """Whether the other could take its place with nothing lost, materials aside."""
    blocks = (each.shape_keys.key_blocks if each.shape_keys else () for each in (mesh, other))
    own, theirs = ([(k.name, k.value, key_points(k).tobytes()) for k in keys] for keys in blocks)
    return own == theirs and not carries_work(mesh) and mesh.unit_test_compare(mesh=other) == "Same"
