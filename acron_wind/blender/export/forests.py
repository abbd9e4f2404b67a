"""A forest, or another tool's instances, go out as prototypes and where their instances stand."""

from collections import defaultdict
from pathlib import Path
from typing import NamedTuple

import numpy as np
from bpy.types import Object, Scene

from ...core.arrays import Floats
from ...errors import ExportError
from ...export.instancing import Instances, by_shape
from ...export.names import safe_name
from ...export.options import CACHE_SUFFIXES, ExportOptions
from ...scatter.settings import Display
from ..data.objects import materials_of
from ..data.units import scene_unit
from ..forest.model import UPDATE, Forest, is_forest
from ..forest.stance import stance_of
from ..instances.batches import Batch
from ..instances.census import (
    altered_note,
    is_instancer,
    listed,
    lower_levels_among,
    take_census,
    thinned_systems,
)
from ..instances.swaying import holder_of
from ..instances.takeover import display_of
from ..plant.edits import own_modifiers_digest
from ..plant.following import follow_edits
from ..plant.gains import present_factors
from ..plant.linking import is_ours
from ..plant.model import Plant, by_level
from ..plant.parts import whole_plants
from ..store.plant import is_plant
from .ground_cover import as_plant
from .job import Names, present_names

Stands = dict[Object, list[Floats]]
"""For each plant, (instances, 4, 4) that take it to the world from upright on its foot."""


class Prototype(NamedTuple):
    plant: Object
    names: Names
    stance: Floats
    """(4, 4) from its object space to that of its instances."""
    instances: Instances


class Planting(NamedTuple):
    prototypes: list[Prototype]
    display: Display
    notes: list[str]


def is_exportable(obj: Object) -> bool:
    return is_ours(obj) or is_instancer(obj)


def is_planted(obj: Object) -> bool:
    """Whether it goes out as a `Planting`."""
    return is_forest(obj) or is_instancer(obj)


def check_planting(objects: list[Object], path: Path, options: ExportOptions) -> None:
    if len(objects) > 1 and not all(map(is_instancer, objects)):
        raise ExportError("A forest needs a file of its own. Select it alone.")
    if path.suffix.lower() in CACHE_SUFFIXES or options.motion != "ATTRIBUTES":
        subject = "A forest goes" if is_forest(objects[0]) else "Instances go"
        raise ExportError(
            f"{subject} out in glTF or FBX with Wind Data, by which each tree sways on its own."
        )


def planting_of(objects: list[Object], scene: Scene) -> Planting:
    """Of a forest, or of instancers. For use while `leaving_nothing`."""
    stands: Stands = defaultdict(list)
    first = min(objects, key=lambda obj: obj.name)
    planting = Planting([], display_of(holder_of(first) or first), [])
    if is_forest(first):
        if not first.matrix_world.determinant():
            raise ExportError(f"'{first.name}' has a scale of 0.")
        planting.notes.extend(_add_forest(stands, Forest(first), np.array([first.matrix_world])))
    else:
        planting.notes.extend(_add_instances(stands, objects))
    for plant, matrices in stands.items():
        _add_prototypes(planting, plant, np.concatenate(matrices), scene_unit(scene))
    if not planting.prototypes:
        raise ExportError(f"'{first.name}' has no trees to export.")
    return planting


def _add_forest(stands: Stands, forest: Forest, places: Floats) -> list[str]:
    """At each of (places, 4, 4). Returns the notes."""
    if missing := forest.missing():
        raise ExportError(missing)
    stand, numbers, scales = forest.stand(), forest.numbers(), forest.scales
    axes = (scales / scales.mean(axis=1, keepdims=True))[numbers]
    points = np.tile(np.eye(4), (len(numbers), 1, 1))
    points[:, :3, :3], points[:, :3, 3] = stand.axes() * axes[:, None], stand.position
    for number, tree in enumerate(filter(None, forest.prototypes)):
        stands[tree].extend(places[:, None] @ points[numbers == number])
    # An export makes any levels that are out of date for itself.
    notice = forest.settings.refusal.endswith(UPDATE) and forest.why_stale(with_levels=False)
    return [notice] if notice else []


def _add_instances(stands: Stands, instancers: list[Object]) -> list[str]:
    """Returns the notes."""
    batches, firsts = take_census(instancers), dict[object, Object]()
    levels = set(map(id, lower_levels_among(batches)))
    batches = [batch for batch in batches if not (batch.is_hidden or id(batch) in levels)]
    notes = [altered_note(batches)]
    for batch in sorted(_one_part_each(batches), key=lambda batch: batch.name):
        if is_forest(source := batch.plant):
            notes += _add_forest(stands, Forest(source), batch.placed())
        elif source:
            plant = firsts.setdefault(_likeness(source := _finest(source)), source)
            stands[plant].append(batch.placed() @ np.linalg.inv(stance_of(plant)))
    others = (
        b for b in batches if not (b.plant or b.is_altered or (b.source and not b.source.data))
    )
    if names := listed(batch.name for batch in others):
        notes.append(f"Left out the instances of {names}, which are not plants.")
    if thinned := thinned_systems(obj for batch in batches for obj in batch.route):
        notes.append(f"{thinned} went out as the viewport shows it, and a render shows more.")
    return list(filter(None, notes))


def _one_part_each(batches: list[Batch]) -> list[Batch]:
    """The artist's own plant goes out whole, wherever the first of its objects is instanced."""
    own = {plant for plant in Plant.among(b.source for b in batches) if plant.is_adopted}
    further = {
        part.obj
        for parts in whole_plants(plant.obj for plant in own)
        for level in by_level([part for part in Plant.among(parts) if part in own])
        for part in level[1:]
    }
    return [batch for batch in batches if batch.source not in further]


def _finest(source: Object) -> Object:
    if not (plant := Plant.of(source)):
        return source
    follow_edits(plant.tree)
    return plant.tree.obj


def _likeness(source: Object) -> object:
    """Linked duplicates that have the same are one prototype."""
    gains = present_factors(plant).items() if (plant := Plant.of(source)) else ()
    return source.data, *materials_of(source), own_modifiers_digest(source), *gains


def _add_prototypes(planting: Planting, source: Object, matrices: Floats, unit: float) -> None:
    """An engine's instance has one scale, so a mirrored or stretched plant is a mesh of its own."""
    shapes, error = by_shape(matrices[:, :3])
    if error:
        planting.notes.append(
            f"Instances of '{source.name}' are stretched in many ways. Each keeps its height, and "
            f"its width may be {error:.0%} off. Scale them alike along all three axes."
        )
    for shape, (position, rotation, size) in shapes:
        plant = source if is_plant(source) else as_plant(source, unit, float(np.median(size)))
        name = f"{source.name} Mirrored" if np.linalg.det(shape) < 0 else source.name
        taken = {prototype.names.tree.lower() for prototype in planting.prototypes}
        names = present_names(source)._replace(tree=safe_name(name, taken))
        stance = stance_of(source)
        stance[:3] = shape @ stance[:3]
        placed = Instances(position * unit, rotation, size * (unit / Plant(plant).record.unit))
        planting.prototypes.append(Prototype(plant, names, stance, placed))
