"""Where objects are, in the world and to each other."""

import numpy as np
from bpy.types import Object
from mathutils import Matrix

from ...core.arrays import Floats
from ...core.transforms import transformed


def world_matrix(obj: Object) -> Matrix:
    """Blender does not keep that of a disabled object up to date."""
    return obj.matrix_world if obj.parent or obj.visible_get() else obj.matrix_basis


def matrix_in(space: Object, obj: Object) -> Floats:
    """(4, 4) from an object's own space to another's."""
    return np.array(space.matrix_world.inverted_safe() @ obj.matrix_world)


def box_corners(*objects: Object) -> Floats:
    """(objects * 8, 3) of their bounding boxes, in the world."""
    return np.vstack(
        [transformed(np.array(world_matrix(o)), np.array(o.bound_box)) for o in objects]
    )
