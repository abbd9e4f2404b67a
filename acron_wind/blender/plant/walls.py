"""The faces of the objects that a tree grows away from."""

from collections.abc import Container
from functools import cached_property
from typing import NamedTuple

import bpy
import numpy as np
from bpy.types import Mesh, Object
from mathutils import Matrix

from ...core.arrays import Floats, Ints
from ...core.transforms import transformed
from ..data.evaluated import SURFACES, faces_of
from ..data.objects import present
from ..data.search import SurfaceSearch
from ..store.attributes import COLUMNS, GRASS


class Instanced(NamedTuple):
    """One mesh, and all the places where an object shows it."""

    instancer: Object
    position: Floats
    corners: Ints
    matrices: list[Matrix]
    """From the mesh's space to the instancer's."""

    def near(self, to_tree: Floats, reach: float) -> Floats:
        """(instances, 4, 4) to the tree's space, of those that may come within its reach."""
        matrices = to_tree @ np.array(self.matrices)
        low, high = self.position.min(axis=0), self.position.max(axis=0)
        middle = matrices[:, :3] @ np.append((low + high) / 2, 1)
        extent = np.abs(matrices[:, :3, :3]) @ (high - low) / 2
        within: Floats = matrices[(np.abs(middle) - extent < reach).all(axis=1)]
        return within


class MeshWalls:
    def __init__(self, triangles: Floats) -> None:
        """`triangles` is (triangles, 3, 3) metres, in the space that the tree grows in."""
        self.triangles = triangles

    @cached_property
    def _search(self) -> SurfaceSearch:
        corners = np.arange(3 * len(self.triangles)).reshape(-1, 3)
        return SurfaceSearch(self.triangles.reshape(-1, 3), corners)

    def nearest(self, points: Floats) -> Floats:
        return self._search(points)[0]

    def free_run(self, origins: Floats, ways: Floats) -> Floats:
        return self._search.free_run(origins, ways)


def can_be_wall(obj: Object) -> bool:
    return obj.type in SURFACES or may_instance(obj)


def may_instance(obj: Object) -> bool:
    makes_some = any(modifier.type in ("NODES", "PARTICLE_SYSTEM") for modifier in obj.modifiers)
    return makes_some or obj.instance_type != "NONE"


def instanced_by(obj: Object) -> list[Object]:
    """What it shows without nodes, at any depth. Blender tells of no change to it when they do."""
    holders = [system.settings for system in obj.particle_systems]
    shown = [*obj.children] if obj.instance_type in ("VERTS", "FACES") else []
    shown += filter(None, (holder.instance_object for holder in holders if holder))
    # Only these nest: Blender lets no collection show itself.
    inner = obj.instance_collection.all_objects[:] if obj.instance_collection else []
    groups = filter(None, (holder.instance_collection for holder in holders if holder))
    shown += [member for group in groups for member in group.all_objects]
    return [*shown, *inner, *(deeper for member in inner for deeper in instanced_by(member))]


def read_instances(instancers: Container[Object]) -> list[Instanced]:
    """But for plants. Blender lists a curve's or a text's faces as an instance of a mesh."""
    found: dict[object, Instanced] = {}
    for instance in present(present(bpy.context.view_layer).depsgraph).object_instances:
        if not (instance.is_instance and (parent := instance.parent)):
            continue
        shown, instancer = present(instance.object), present(parent.original)
        if not (instancer in instancers and isinstance(mesh := shown.data, Mesh)):
            continue
        if not mesh.polygons or any(map(mesh.attributes.get, (GRASS, COLUMNS[0]))):
            continue
        if (key := (instancer, mesh.as_pointer())) not in found:
            found[key] = Instanced(instancer, *faces_of(shown), [])
        found[key].matrices.append(parent.matrix_world.inverted_safe() @ instance.matrix_world)
    return list(found.values())


def triangles_within(position: Floats, corners: Ints, to_tree: Floats, reach: float) -> Floats:
    """(triangles, 3, 3) those that may come into the cube which reaches so far about the tree."""
    position = transformed(to_tree, position)
    # A bit for each side of the cube that a vertex is beyond, and all for one that is nowhere.
    beyond = np.packbits(~np.hstack([position < reach, position > -reach]), axis=1)[:, 0]
    a, b, c = beyond[corners.T]
    triangles: Floats = position[corners[(a & b & c) == 0]]
    return triangles[np.isfinite(triangles).all(axis=(1, 2))]
