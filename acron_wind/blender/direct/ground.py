"""Drawing a walker's route over the ground, from any view."""

from contextlib import suppress

from bpy.types import Depsgraph, Object
from mathutils import Vector

from ...direct.learned.reader import Reader
from ...direct.request import STRIDING
from ...errors import AcronError
from ..data.objects import present
from ..data.spaces import box_corners
from .parts import is_vegetation

GRAZING = 0.1
"""A ray that falls less steeply than this is from a side view, which draws a slope instead."""
MOST_HITS = 32


def goes_on_ground(prompt: str) -> bool:
    with suppress(AcronError):
        return bool(prompt.strip()) and Reader.load().read(prompt).kind in STRIDING
    return False


class GroundUnder:
    """Whatever lies under a creature, but for plants, or else the level of its feet."""

    def __init__(self, depsgraph: Depsgraph, parts: list[Object], start: Vector) -> None:
        """The route starts at this point of the creature, and keeps that height."""
        self._depsgraph, self._parts = depsgraph, parts
        shown = [part.evaluated_get(depsgraph) for part in parts]
        feet = float(box_corners(*shown)[:, 2].min())
        under = self._hit(start, Vector((0, 0, -1)))
        self._level = under.z if under else feet
        self._lift = Vector((0, 0, start.z - self._level))

    def above(self, origin: Vector, direction: Vector) -> Vector | None:
        """The point of this ray that is at the route's height."""
        if direction.z > -GRAZING:
            return None
        lowered = origin - self._lift
        level = lowered + direction * ((self._level - lowered.z) / direction.z)
        return (self._hit(lowered, direction) or level) + self._lift

    def _hit(self, origin: Vector, direction: Vector) -> Vector | None:
        scene = present(self._depsgraph.scene)
        for _ in range(MOST_HITS):
            is_hit, place, _, _, obj, _ = scene.ray_cast(self._depsgraph, origin, direction)
            if not (is_hit and obj and (obj in self._parts or is_vegetation(obj))):
                return place if is_hit else None
            origin = place + direction * 1e-3 * max(obj.dimensions[:])
        return None
