"""Whether what a bake was made from has changed since.

Panels ask as they draw, so nothing is evaluated. The digests must outlast a change of frame, of
name and of Blender's version, and so take only values, and of settings only those that were set.
"""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import cache
from typing import Any

import numpy as np
from bpy.types import ID, Curve, FCurve, Mesh, Object, Scene

from ...core.arrays import Floats
from ...core.digests import digest
from ...direct import Pacing
from ...trees.recipe import Recipe
from ...wind import Wood
from ..data import meshes
from ..data.curves import control_points, splines_of
from ..data.keyframes import all_curves, drivers_of, strips_of
from ..data.objects import mesh_of, present
from ..data.units import frame_rate
from ..plant.bakes import layout_of
from ..plant.model import Plant
from ..store.bake import BakeRecord
from ..store.digests import plain
from ..store.properties import read_section
from ..store.settings import GAIN_PATHS
from ..store.wind import PLAYBACK, playback_path
from ..wind.sources import sources_behind
from .surroundings import FIELD_KINDS, collider_objects, force_fields

_PLACING = ("location", "rotation_", "scale", "delta_")
_OF_THE_INTERFACE = ("active", "is_", "open_", "show_", "use_pin", "bl_")
"""How the names of such settings begin."""
_ALIASES = ("linear_drag", "guide_minimum", "inflow")
"""A force field's other names for its strength and its flow. The keys of those move them."""


def note_causes(bake: Object, parts: list[Plant], scene: Scene) -> None:
    """Of a new bake, once these have its settings."""
    record, frames = BakeRecord(mesh_of(bake)), _some_frames(bake)
    record.recipe_json = parts[0].record.recipe.to_json()
    record.wind_digest = _wind_digest(scene, frames)
    seen = [_causes(part, scene, frames) for part in parts]
    record.causes = {cause: " ".join(each[cause] for each in seen) for cause in seen[0]}


def why_stale(plant: Plant, scene: Scene) -> str:
    """What has changed since it was simulated, if it has a bake that no longer fits."""
    if not (plant.bake and (record := BakeRecord.find(plant.bake.data))):
        return ""
    if _simulated_settings(record.recipe) != _simulated_settings(plant.record.recipe):
        return "its wood"
    if not np.isclose(record.layout["fps"], frame_rate(scene)):
        return "the frame rate"
    if record.wind_digest not in ("", _wind_digest(scene, frames := _some_frames(plant.bake))):
        return "the wind"
    causes = _causes(plant.tree, scene, frames) if record.causes else {}
    return next((c for c, now in causes.items() if now not in record.causes.get(c, now)), "")


def _some_frames(bake: Object) -> Floats:
    layout = layout_of(bake)
    return np.linspace(0, layout.frames - 1, 25) + layout.first_frame


def _simulated_settings(recipe: Recipe) -> tuple[object, ...]:
    """Those that a simulation feels. Flutter, looks and detail are not among them."""
    tree, gains = recipe.species, recipe.gains
    wood = replace(tree.wind, leaf_flutter=Wood().leaf_flutter)
    build = tree.shape, tree.trunk, tree.levels, tree.sprays
    return wood, build, gains.trunk_gain, gains.limb_gain, recipe.treatments


def _wind_digest(scene: Scene, frames: Floats) -> str:
    """Of the recorded wind that a simulation feels."""
    steady, curves = PLAYBACK.get(scene) or {}, {c.data_path: c for c in drivers_of(scene)}
    felt = list[object]()
    for name in ("speed", "gust", "direction"):
        if curve := curves.get(playback_path(name)):
            felt += [
                present(curve.driver).expression,
                *(round(curve.evaluate(f), 3) for f in frames),
            ]
        else:
            felt.append(round(steady.get(name, 0), 3))
    return digest(felt)


def _causes(part: Plant, scene: Scene, frames: Floats) -> dict[str, str]:
    """A digest of each, by the words for it."""
    settings, own = part.settings, {part.obj, *part.colliders}
    colliders = set(collider_objects(scene, settings.simulation.colliders)) - own
    fields = [obj for obj, field in force_fields(scene).items() if field.type in FIELD_KINDS]
    led = settings.motion.guides.all_objects if settings.motion.guides else ()
    guides = [obj for obj in led if obj.type in ("EMPTY", "CURVE")]
    pacing = read_section(settings.motion, Pacing) if guides else None
    paths = GAIN_PATHS["trunk_gain"], GAIN_PATHS["limb_gain"]
    gains = [curve for curve in all_curves(part.obj) if curve.data_path in paths]
    carriers = sources_behind([part.obj])
    # In the wind alone, a tree that stands still can be put anywhere.
    is_tied = colliders or fields or guides or any(map(_moving_curves, carriers))
    return {
        "a collider": _objects_digest(colliders, frames),
        "a force field": _objects_digest(fields, frames),
        "a guide": digest(_objects_digest(guides, frames), pacing and vars(pacing)),
        "a gain": digest(_keys(gains, frames)),
        "its place": digest(sorted(_motion(each, frames) for each in carriers if is_tied)),
    }


def _objects_digest(objects: Iterable[Object], frames: Floats) -> str:
    """Of their shapes, their physics and all that moves them, in any order."""
    digests = []
    for obj in objects:
        keys = getattr(obj.data, "shape_keys", None)
        behind = sources_behind(filter(None, [obj, keys, *_deformers(obj)]))
        parts = filter(None, [obj.field, obj.rigid_body, *obj.modifiers])
        motions = sorted(_motion(block, frames) for block in behind)
        digests.append(digest(_shape(obj), [_set_values(part) for part in parts], motions))
    return digest(sorted(digests))


def _deformers(obj: Object) -> Iterator[Object | None]:
    return (getattr(modifier, "object", None) for modifier in obj.modifiers)


def _shape(obj: Object) -> str:
    if isinstance(obj.data, Mesh):
        return "" if obj.data.is_editmode else digest(meshes.read_points(obj.data))
    splines = splines_of(obj) if isinstance(obj.data, Curve) else []
    points = (point for spline in splines for point in control_points(spline))
    names = ("co", "handle_left", "handle_right")
    return digest([plain(getattr(point, name, 0)) for point in points for name in names])


def _motion(block: ID, frames: Floats) -> str:
    """Of its own part in moving something."""
    parts: list[object] = [_keys(_moving_curves(block), frames)]
    parts += [(strip.frame_start, strip.frame_end, strip.mute) for strip in strips_of(block)]
    if isinstance(block, Object):
        bones = block.pose.bones if block.pose else ()
        parts += [_set_values(each, _PLACING) for each in (block, *bones)]
        parts += map(_set_values, block.constraints)
        parts.append(np.array(block.matrix_parent_inverse).tolist())
    return digest(parts)


def _moving_curves(block: ID) -> list[FCurve]:
    """The add-on's own settings move nothing, nor does what is only a matter of looks."""
    skipped = ("acron_wind", '["acron_wind', "color", "hide_render", "visible_")
    curves = () if isinstance(block, Scene) else all_curves(block)
    return [curve for curve in curves if not curve.data_path.startswith(skipped)]


def _keys(curves: list[FCurve], frames: Floats) -> list[str]:
    """The samples show what handles, easing and modifiers do between the keys."""
    digests = []
    for curve in curves:
        keys = np.empty(len(curve.keyframe_points) * 2, np.float32)
        curve.keyframe_points.foreach_get("co", keys)
        samples = [round(curve.evaluate(frame), 3) + 0.0 for frame in frames]
        driver = curve.driver and curve.driver.expression
        digests.append(
            digest(curve.data_path.split(".")[-1], curve.array_index, keys, samples, driver)
        )
    return sorted(digests)


def _set_values(struct: Any, starts: tuple[str, ...] = ("",)) -> list[object]:
    """The numbers and choices whose names start so, but for those that are animated or default."""
    animated = {(curve.data_path, curve.array_index) for curve in all_curves(struct.id_data)}
    return [
        (name, index, value)
        for name, defaults in _defaults(struct.__class__, starts).items()
        for index, value in enumerate(np.ravel(getattr(struct, name)).tolist())
        if value != defaults[index] and (struct.path_from_id(name), index) not in animated
    ]


@cache
def _defaults(kind: Any, starts: tuple[str, ...]) -> dict[str, tuple[object, ...]]:
    return {
        name: tuple(spec.default_array) if getattr(spec, "is_array", False) else (spec.default,)
        for name, spec in kind.bl_rna.properties.items()
        if spec.type in ("BOOLEAN", "INT", "FLOAT", "ENUM")
        and not (spec.is_readonly or spec.is_enum_flag or name in _ALIASES)
        and name.startswith(starts)
        and (name == "show_viewport" or not name.startswith(_OF_THE_INTERFACE))
    }
