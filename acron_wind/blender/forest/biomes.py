"""Planting a biome: a forest for each layer, which keep clear of each other's stems."""

from collections.abc import Sequence
from contextlib import closing
from typing import NamedTuple, cast

import bpy
import numpy as np
from bpy.types import ID, Collection, Object
from mathutils import Vector

from ...core.steps import Steps
from ...errors import AcronError
from ...scatter.biomes import Biome, GroundMeasures
from ...scatter.settings import FARTHEST, LAYERS, Reach
from ..data.objects import active_scene, home_for_new, mesh_of
from ..data.probes import awake
from ..data.units import scene_unit
from . import prototypes
from .ground import GroundReader, check_ground
from .model import Forest, NoRoomError
from .values import Values
from .wiring import belongings_of

SPOTS = 1024
"""From which the place for a patch is chosen."""


class PlantedBiome(NamedTuple):
    forests: list[Object]
    """The highest layer comes first."""
    notes: list[str]
    """How it differs from the whole biome, on this ground."""


def planting(
    collection: Collection,
    ground: Object | None,
    biome: Biome,
    paths: Sequence[Object],
    given: Values,
) -> Steps[PlantedBiome]:
    """As `Forest.planting`. Each forest keeps off the `paths`, and takes the `given` settings."""
    if fixed := sorted(given.keys() & {"count", "amount", "per_hectare", "row_curve"}):
        raise AcronError(f"A biome takes no {fixed[0]}. Set that on one of its forests afterwards.")
    with awake([ground := check_ground(ground)]):
        measures, middle = _survey(ground, given)
    home, made = bpy.data.collections.new(biome.title), PlantedBiome([], [])
    home_for_new(collection).children.link(home)
    new: list[ID] = [home]
    try:
        shared = dict(given)
        if not given.get("keep_off"):  # One for all, so that a path is added to it only once.
            new.append(kept_off := bpy.data.collections.new("Keep Off"))
            home.children.link(kept_off)
            for obj in paths:
                kept_off.objects.link(obj)
            shared["keep_off"] = kept_off
        centre = given.get("around")
        for layer in LAYERS:
            title = layer.replace("_", " ").lower()
            if not (plan := biome.fitted(layer, measures)):
                made.notes.append(f"The ground is too small for the {title}.")
                continue
            values = plan.values | shared | {"around": None}
            if ("reach" in values or given.get("around")) and layer != LAYERS[0]:
                reach = cast(float, values.get("reach", Reach.reach))
                if not centre:
                    new.append(centre := _new_centre(home, middle, reach))
                values["around"], name = centre, getattr(centre, "name", centre)
                made.notes.append(f"The {title} reaches {reach:.0f} m around '{name}'.")
            try:
                with closing(Forest.planting(home, ground, plan.mix, values)) as steps:
                    made.forests.append(forest := (yield from steps))
            except NoRoomError as error:
                made.notes.append(f"There is no {title}: {error}")
            else:
                forest.name = mesh_of(forest).name = f"{biome.title} {title.title()}"
        if not made.forests:
            raise AcronError(made.notes[-1])
    except (AcronError, GeneratorExit):
        bpy.data.batch_remove([*new, *(b for obj in made.forests for b in belongings_of(obj))])
        if made.forests:
            prototypes.discard_unused(active_scene())
        raise
    return made


def _survey(ground: Object, given: Values) -> tuple[GroundMeasures, Vector]:
    """Of the part that is between the given altitudes. Also returns where a patch should lie: on
    the ground by the scene's camera, or else by the 3D cursor."""
    scene = active_scene()
    unit = scene_unit(scene)
    land = GroundReader(ground, np.diag([unit, unit, unit, 1])).ground
    low = max(cast(float, given.get("min_altitude", -FARTHEST)), float(land.altitude.min()))
    high = min(cast(float, given.get("max_altitude", FARTHEST)), float(land.altitude.max()))
    if not land.area.any():
        raise AcronError("Seen from above, the ground has no area.")
    eye = scene.camera.matrix_world.translation if scene.camera else scene.cursor.location
    place = np.array([eye[:2]]) * unit
    spots = land.under(place)[1] or land.survey(np.ones(len(land.area)), SPOTS)[0]
    nearest = spots.position[np.hypot(*(spots.position[:, :2] - place).T).argmin()]
    return GroundMeasures(float(land.area.sum()), low, high), Vector((nearest / unit).tolist())


def _new_centre(collection: Collection, place: Vector, reach: float) -> Object:
    empty = bpy.data.objects.new("Undergrowth Centre", None)
    empty.location, empty.empty_display_type = place, "SINGLE_ARROW"
    empty.empty_display_size = min(reach, 50) / scene_unit(active_scene())  # To top the trees.
    collection.objects.link(empty)
    return empty
