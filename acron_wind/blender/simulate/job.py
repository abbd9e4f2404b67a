"""What is to be simulated, and refusing what cannot be."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import bpy
from bpy.types import Collection, Scene

from ...direct import Pacing
from ...errors import AcronError, TooLargeError
from ...simulation import Bake, Shot, SimulatedTree, Simulation
from ...simulation.settings import MOST_SECONDS, check_size
from ..data.units import frame_rate
from ..nodes.copies import COPIES
from ..plant.following import follow_edits
from ..plant.model import Plant
from ..plant.parts import whole_plants
from ..store.attributes import read_binding
from ..store.marks import PROTOTYPES
from ..store.properties import read_section

RING_OUT = 30
"""Seconds, at most."""


class TreeGuides(NamedTuple):
    collection: Collection
    pacing: Pacing


@dataclass
class WholeTree:
    """All the objects that one bake drives."""

    parts: list[Plant]
    """The artist's own objects, or a grown tree's pieces. The first stands for them all."""
    made_levels: list[Plant]
    guides: TreeGuides | None = None

    @property
    def first(self) -> Plant:
        return self.parts[0]

    @property
    def members(self) -> list[Plant]:
        return [*self.parts, *self.made_levels]

    @property
    def finest(self) -> list[Plant]:
        return [part for part in self.parts if not part.record.level] or [self.first]


@dataclass
class SimulationJob:
    trees: list[WholeTree]
    frames: range
    settings: Simulation
    colliders: Collection | None
    notes: list[str] = field(default_factory=list)
    shot: Shot = field(init=False)
    subjects: list[SimulatedTree] = field(default_factory=list)
    bakes: list[Bake] = field(default_factory=list)


def whole_trees(plants: Iterable[Plant]) -> list[WholeTree]:
    """Each that one of these belongs to, with the guides that it remembers."""
    levels, trees = defaultdict(list), []
    for level in filter(lambda plant: plant.is_made_level, Plant.among(bpy.data.objects)):
        levels[level.tree].append(level)
    for objects in whole_plants(plant.tree.obj for plant in plants):
        parts = [Plant(obj) for obj in objects]
        parts.sort(key=lambda part: (part.level, part.record.part, -len(part.mesh.vertices)))
        remembered = (
            TreeGuides(own.guides, read_section(own, Pacing))
            for own in (part.settings.motion for part in parts)
            if own.guides and own.guides.all_objects
        )
        made = [level for part in parts for level in levels[part]]
        trees.append(WholeTree(parts, made, next(remembered, None)))
    return trees


def guided_job(scene: Scene, plant: Plant, guides: TreeGuides, frames: range) -> SimulationJob:
    """With the tree's own settings. Where the guides end before the scene does, it rings out."""
    own, tree = plant.settings.simulation, replace(whole_trees([plant])[0], guides=guides)
    settings = read_section(own, Simulation)
    last = min(scene.frame_end, frames[-1] + round(RING_OUT * frame_rate(scene)))
    if last > frames[-1]:
        settings, frames = replace(settings, let_go=len(frames) - 1), range(frames[0], last + 1)
    return SimulationJob([tree], frames, settings, own.colliders)


def check_job(scene: Scene, job: SimulationJob) -> None:
    if len(job.frames) < 2:
        raise AcronError(f"The last frame must come after the first, {job.frames.start}.")
    if (seconds := len(job.frames) / frame_rate(scene)) > MOST_SECONDS:
        raise TooLargeError(
            f"The shot is {seconds:,.0f} s long, and the limit is {MOST_SECONDS} s."
        )
    check_size(job.settings.joints, len(job.frames))
    homes = filter(PROTOTYPES.is_on, bpy.data.collections)
    prototypes = {obj for home in homes for obj in home.objects}
    for plant in (plant for tree in job.trees for plant in tree.members):
        check_on_skeleton(plant)
        if any(modifier.type in COPIES for modifier in plant.obj.modifiers):
            job.notes.append(f"The copies that a modifier makes of '{plant.name}' repeat its bake.")
        if plant.obj in prototypes:
            raise AcronError(f"'{plant.name}' is a forest's prototype. Simulate a tree of its own.")


def check_on_skeleton(plant: Plant) -> None:
    plant.check_tunable()
    follow_edits(plant)
    if (plants := len(plant.records)) > 1:
        raise AcronError(
            f"'{plant.name}' is {plants} plants in one mesh, as after joining. In Edit Mode, "
            "select each and separate it with P. Then simulate them."
        )
    if (read_binding(plant.mesh)[0] != plant.record.owner).any():
        raise AcronError(f"Parts of '{plant.name}' are not on its skeleton. Use Update Wind.")
