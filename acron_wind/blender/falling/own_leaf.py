"""One leaf, picked from the artist's own plant."""

import numpy as np
from bpy.types import Material

from ...core.arrays import across, area_vectors, cross, norm, unit
from ...core.surface import Surface
from ...falling.litter import LONGEST_LEAF
from ...trees.meshing.slots import OWN_LEAF
from ..data import meshes
from ..plant.columns import read_columns
from ..plant.inputs import MAX_LEAF_VERTICES
from ..plant.model import Plant
from ..store.attributes import is_bound


def picked_leaf(plant: Plant) -> tuple[Surface, Material | None] | None:
    """Laid out as a Leaf Object is. None if its leaves are cards with whole sprays on them."""
    parts = (part for part in plant.parts if not part.level and is_bound(part.mesh))
    return next(filter(None, map(_pick, parts)), None)


def _pick(part: Plant) -> tuple[Surface, Material | None] | None:
    mesh, columns = part.mesh, read_columns(part.mesh)
    if not len(leafy := np.flatnonzero(columns.is_leaf)):
        return None
    stalk = columns.anchor[leafy[len(leafy) // 2]]
    is_own, triangles = columns.is_leaf & (columns.anchor == stalk).all(axis=1), mesh.loop_triangles
    rows = np.flatnonzero(is_own[corners := meshes.read_triangles(mesh)].all(axis=1))
    vertices, corners = np.unique(corners[rows], return_inverse=True)
    if not 0 < len(vertices) <= MAX_LEAF_VERTICES:
        return None
    position, corners = meshes.read(mesh, "position")[vertices] - stalk, corners.reshape(-1, 3)
    forward = unit(position.mean(axis=0))
    length, areas = (position @ forward).max(), area_vectors(position, corners)
    if not 0 < length / part.record.scale < LONGEST_LEAF:
        return None
    up = unit(across(areas[norm(areas).argmax()], forward))
    loops = meshes.read_each(triangles, "loops", np.int32, (3,))[rows].ravel()
    uv_map, slot = mesh.uv_layers.active, triangles[int(rows[0])].material_index
    surface = Surface.of(
        position @ np.column_stack([cross(forward, up), forward, up]) / length,
        np.zeros_like(position),
        np.zeros(len(position), np.int32),
        corners.ravel(),
        meshes.read(mesh, uv_map.name)[loops] if uv_map else np.zeros((len(loops), 2)),
        np.full(len(rows), 3),
        np.full(len(rows), OWN_LEAF),
    )
    return surface, next((each.material for each in part.obj.material_slots[slot : slot + 1]), None)
