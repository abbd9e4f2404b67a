"""Force fields that are set up as the local winds which artists most often want."""

from math import pi

import bpy
from bpy.types import FieldSettings, Object, Scene
from mathutils import Vector

from ..data.objects import present
from ..data.spaces import box_corners
from ..data.units import frame_rate, scene_unit

ROTOR_HEIGHT, ROTOR_CLEARANCE = 10.0, 4.0
"""Metres above the ground at least, and above a plant's top."""
BLAST = (
    (0.0, 0.0, 1.0),
    (0.1, 42.0, 12.0),
    (0.4, 28.0, 40.0),
    (0.9, -9.0, 40.0),
    (1.6, 0.0, 40.0),
)
"""Seconds, m/s and metres of reach. The front spreads, and then air flows back in."""
PUSH_REACH, WIDEST_PUSH = 0.9, 3.0
"""Metres beyond the sides of what pushes, and the most that those count for."""


def add_downwash(scene: Scene, plant: Object | None) -> Object:
    """Above a plant, or else the cursor. The air spreads in a cone, and so sweeps the ground."""
    unit, place, height = scene_unit(scene), scene.cursor.location.copy(), ROTOR_HEIGHT
    if plant:
        low, high = _bounds(plant)
        place = Vector(((low.x + high.x) / 2, (low.y + high.y) / 2, low.z))
        height = max((high.z - low.z) * unit + ROTOR_CLEARANCE, height)
    place.z += height / unit
    obj, field = _add("Downwash", "FORCE", 23.0, place, 2.5 * height / unit)
    obj.rotation_euler.x = pi
    field.falloff_type, field.use_radial_max, field.radial_max = "CONE", True, 65.0
    return obj


def add_blast(scene: Scene) -> Object:
    """It goes off at the present frame."""
    obj, field = _add("Blast", "FORCE", 0.0, scene.cursor.location, 1.0)
    field.falloff_power, field.use_min_distance = 0.3, True
    field.distance_min = 5.0 / scene_unit(scene)
    for seconds, field.strength, reach in reversed(BLAST):
        field.distance_max = reach / scene_unit(scene)
        for name in ("strength", "distance_max"):
            frame = scene.frame_current + round(seconds * frame_rate(scene))
            field.keyframe_insert(name, frame=frame)
    return obj


def add_vortex(scene: Scene) -> Object:
    return _add("Vortex", "VORTEX", 20.0, scene.cursor.location, 12.0 / scene_unit(scene))[0]


def add_push(scene: Scene, pusher: Object | None) -> Object:
    """An upright tube of air that blows outwards, round an object or else at the cursor."""
    unit, place, size = scene_unit(scene), scene.cursor.location, Vector((0.0, 0.0, 0.0))
    if pusher:
        low, high = _bounds(pusher)
        place, size = (low + high) / 2, (high - low) * unit
    reach = (max(size.z / 2, 1.0) + PUSH_REACH) / unit
    obj, field = _add("Push", "FORCE", 28.0, place, reach)
    field.shape, field.falloff_type, field.use_radial_max = "LINE", "TUBE", True
    field.radial_max = (min(max(size.x / 2, size.y / 2, 0.3), WIDEST_PUSH) + PUSH_REACH) / unit
    if pusher:
        obj.parent = pusher
        obj.matrix_parent_inverse = pusher.matrix_world.inverted_safe()
    return obj


def _add(
    name: str, kind: str, speed: float, place: Vector, reach: float
) -> tuple[Object, FieldSettings]:
    bpy.ops.object.effector_add(type=kind, location=place.to_tuple(), align="WORLD")  # type: ignore[arg-type]
    obj = present(present(bpy.context.view_layer).objects.active)
    obj.name, field = name, present(obj.field)
    field.strength, field.use_max_distance, field.distance_max = speed, True, reach
    return obj, field


def _bounds(obj: Object) -> tuple[Vector, Vector]:
    """The lowest and the highest corner of its box, in the world."""
    corners = box_corners(obj)
    return Vector(corners.min(axis=0)), Vector(corners.max(axis=0))
