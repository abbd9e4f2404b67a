"""How a plant stands on a forest's point: upright on its foot, whatever has been applied to it."""

import numpy as np
from bpy.types import Object
from mathutils import Vector

from ...core.arrays import Floats
from ...core.transforms import square, transformed
from ...scatter.plan import Figure
from ...scatter.settings import TIGHTEST
from ..data import meshes
from ..data.objects import mesh_of
from ..plant.model import Plant
from ..store.attributes import is_grass
from ..store.plant import PlantRecord

INTERLEAVING = 0.55
"""Tufts of grass grow through each other, and keep only this share of their radius clear."""
SOLE = 0.01
"""What is below this share of a plant's height touches the ground."""
BUTT = 0.04
"""A trunk is measured below this share of its tree's height."""
WIDEST_STEM = 0.5
"""Of a crown's radius, for a plant that is all leaves down to the ground."""


def stance_of(plant: Object, scale: Floats | None = None) -> Floats:
    """(4, 4) from its object space to its point's. It has the proportions of a (3,) `scale`, whose
    mean is left to the point's size."""
    stance: Floats = np.eye(4)
    if record := PlantRecord.find(plant.data):
        trunk = Vector(record.matrix[:, 2].tolist())
        turn = np.array(trunk.rotation_difference((0, 0, 1)).to_matrix())
        stance = square(np.column_stack([turn, -turn @ record.pivot]))
    return stance if scale is None else np.diag([*scale / scale.mean(), 1]) @ stance


def standing(plant: Object, scale: Floats | None = None) -> Floats:
    """(vertices, 3) in its point's space."""
    return transformed(stance_of(plant, scale), meshes.read(mesh_of(plant), "position"))


def crown_radius(plant: Object, scale: Floats | None = None) -> float:
    across = np.hypot(*standing(plant, scale)[:, :2].T)
    return max(float(np.quantile(across, 0.95)) if len(across) else 0.0, 1e-6)


def figure_of(plant: Object, scale: Floats, head_height: float) -> Figure:
    """In its mesh's unit, as the height is."""
    x, y, z = standing(plant, scale).T
    across, height, crown = np.hypot(x, y), float(z.max(initial=1e-6)), crown_radius(plant, scale)
    is_tuft = any(each.habit == "GRASS" for each in Plant.among([plant]))
    if is_tuft or is_grass(plant):
        room = crown * (INTERLEAVING if is_tuft else 1)
        foot = float(across[z < SOLE * height].max(initial=0.0))
        return Figure(room, TIGHTEST * room, foot, height, leans=True)
    is_stem = z < BUTT * height
    if meshes.is_readable(mesh := mesh_of(plant), "wind0"):
        is_trunk = is_stem & ~meshes.read(mesh, "wind0")[:, 2:].any(axis=1)
        is_stem = is_trunk if is_trunk.any() else is_stem
    stem = min(float(across[is_stem].max(initial=0.0)), WIDEST_STEM * crown)
    skirt = min(float(across[z < head_height].max(initial=0.0)), crown)
    return Figure(crown, stem, stem, height, skirt=skirt)
