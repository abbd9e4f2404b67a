"""Sampling the wind, the force fields and the colliders, a frame at a time."""

from types import SimpleNamespace
from typing import Any

import numpy as np
from bpy.types import Collection, FieldSettings, Object, Scene

from ...core.arrays import Floats
from ...errors import AcronError, TooLargeError
from ...simulation import Collider, ForceField, Weather
from ...simulation.shot import RadialFalloff
from ..data import meshes
from ..data.objects import mesh_of, present
from ..data.probes import Probes
from ..data.units import scene_unit
from ..store.scene_settings import wind_settings
from ..store.wind import PLAYBACK
from ..wind.fields import LOCAL_KINDS, is_local_field, local_fields, local_wind
from ..wind.playback import record_wind

FIELD_KINDS = (*LOCAL_KINDS, "TURBULENCE")
MOST_MOVING_TRIANGLES = 50_000
MOST_VERTEX_FRAMES = 20_000_000
"""Of a collider that changes shape."""


def in_metres(matrices: list[Floats], scene: Scene, name: str) -> Floats:
    """(samples, 4, 4) from an object's space to the world in metres."""
    stack = np.array(matrices)
    if not np.isfinite(stack).all():
        raise AcronError(f"The position of '{name}' is not a number at some frame.")
    stack[:, :3] *= scene_unit(scene)
    return stack


class WeatherTrack:
    def __init__(self, scene: Scene) -> None:
        record_wind(scene)
        self._scene, self._travel = scene, np.zeros(2)
        self._rows: list[tuple[float, float, float]] = []

    def sample(self, time: float) -> None:
        wind, recorded = wind_settings(self._scene), present(PLAYBACK.get(self._scene))
        if not self._rows:
            steady = wind.speed * time * (1 - recorded["animated"])
            self._travel = steady * np.array([np.cos(wind.direction), np.sin(wind.direction)])
            self._travel += [recorded["travel_x"], recorded["travel_y"]]
        self._rows.append((wind.speed, wind.gust, wind.direction))

    def weather(self) -> Weather:
        speed, gust, direction = np.array(self._rows).T
        return Weather(speed, gust, direction, self._travel)


def force_fields(scene: Scene) -> dict[Object, FieldSettings]:
    """The sway's local winds, however many, and the fields of other kinds."""
    layers = (layer.objects for layer in scene.view_layers)
    # Until its next update, a layer lists None for each object that has been removed.
    placed = dict.fromkeys(obj for objects in layers for obj in objects if obj and obj.field)
    others = [obj for obj in placed if not (obj.hide_viewport or is_local_field(obj))]
    fields = {obj: present(obj.field) for obj in (*local_fields(scene), *others)}
    return {obj: field for obj, field in fields.items() if field.type != "NONE"}


class FieldTrack:
    def __init__(self, probes: Probes, obj: Object, scene: Scene) -> None:
        self._probes, self._obj, self._twin, self._scene = probes, obj, probes.twin(obj), scene
        present(self._twin.field).type = "NONE"  # Or the scene's own physics would feel it twice.
        self._winds: list[Floats] = []

    def sample(self, _time: float) -> None:
        twin, kind = present(self._probes.evaluated(self._twin).field), self._own.type
        names = (each.identifier for each in twin.bl_rna.properties)
        field: Any = SimpleNamespace(**{name: getattr(twin, name) for name in names})
        # Turbulence reaches as far as a Wind field would.
        field.type, unit = kind.replace("TURBULENCE", "WIND"), scene_unit(self._scene)
        (matrix,) = in_metres([self._probes.matrix(self._twin)], self._scene, self._obj.name)
        strength = twin.strength * (not self._obj.hide_viewport)
        self._winds.append(np.hstack(local_wind(field, matrix / unit, strength, unit)))

    def field(self) -> ForceField:
        own, unit = self._own, scene_unit(self._scene)
        is_cone, power = own.falloff_type == "CONE", own.radial_falloff
        start = own.radial_min * own.use_radial_min * (1 if is_cone else unit)
        radial = RadialFalloff(start, power * (own.falloff_type != "SPHERE"), is_cone)
        eddy_size = (own.size or 1) * unit * (own.type == "TURBULENCE")
        return ForceField(np.array(self._winds), radial, eddy_size)

    @property
    def _own(self) -> FieldSettings:
        return present(self._obj.field)


def collider_objects(scene: Scene, collection: Collection | None) -> list[Object]:
    """The meshes with Collision or Rigid Body physics, and those in a collection."""
    chosen = [obj for obj in scene.objects if _has_physics(obj) and not obj.hide_viewport]
    chosen += collection.all_objects if collection else ()
    return [obj for obj in dict.fromkeys(chosen) if obj.type == "MESH"]


def _has_physics(obj: Object) -> bool:
    collides = any(m.type == "COLLISION" for m in obj.modifiers) and present(obj.collision).use
    return bool(collides or obj.rigid_body)


class ColliderTrack:
    def __init__(self, probes: Probes, obj: Object) -> None:
        probes.watch(obj)
        self._probes, self._name, self._obj = probes, obj.name, obj
        self._matrices: list[Floats] = []
        self._shapes: list[Floats] = []
        self._distinct = 0

    def sample(self, _time: float) -> None:
        mesh = mesh_of(self._probes.evaluated(self._obj))
        shape = meshes.read(mesh, "position") if mesh.polygons else np.zeros((0, 3))
        self._matrices.append(self._probes.matrix(self._obj))
        if not self._shapes:
            self._triangles = meshes.read_triangles(mesh)
        elif shape.shape != self._shapes[0].shape:
            raise AcronError(f"The collider '{self._name}' gains or loses vertices as it plays.")
        if self._shapes and np.array_equal(shape, self._shapes[-1]):
            shape = self._shapes[-1]
        elif not np.isfinite(shape).all():
            raise AcronError(f"The collider '{self._name}' has a vertex that is not a number.")
        else:
            self._distinct += 1
        self._shapes.append(shape)
        moves = self._distinct > 1 or not np.array_equal(self._matrices[0], self._matrices[-1])
        is_long = self._distinct > 1 and len(self._shapes) * len(shape) > MOST_VERTEX_FRAMES
        if is_long or (moves and len(self._triangles) > MOST_MOVING_TRIANGLES):
            raise TooLargeError(
                f"The collider '{self._name}' is too dense: one that moves may have "
                f"{MOST_MOVING_TRIANGLES:,} triangles, and {MOST_VERTEX_FRAMES:,} vertex frames if "
                "it changes shape. Use a simpler stand-in."
            )

    def colliders(self, scene: Scene) -> list[Collider]:
        """None, if it has no faces."""
        shapes = np.array(self._shapes if self._distinct > 1 else self._shapes[:1])
        matrix = in_metres(self._matrices, scene, self._name)
        return [Collider(shapes, self._triangles, matrix)] if len(self._triangles) else []
