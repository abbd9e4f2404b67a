"""Solving a job that has been surveyed, and writing every bake at once."""

from collections.abc import Callable

from bpy.types import Object, Scene

from ...simulation import simulate
from ...simulation.tree import furthest_miss
from ..data.objects import check_editable, present
from ..data.search import SurfaceSearch
from ..plant import bakes
from ..plant.following import update_plant
from ..plant.model import Plant
from ..store.properties import write_section
from .job import SimulationJob, WholeTree
from .staleness import note_causes

MISS = 0.01
"""A guide that is further from its path than this share of the tree's size is reported."""


def solve(job: SimulationJob, progress: Callable[[float], None]) -> None:
    def advance(share: float) -> None:
        progress((len(job.bakes) + share) / len(job.subjects))

    for subject in job.subjects:
        job.bakes.append(simulate(subject, job.shot, job.settings, SurfaceSearch, advance))


def write(scene: Scene, job: SimulationJob) -> list[str]:
    """Returns what the artist should hear."""
    heard = list(job.notes)
    plays: dict[Plant, Object] = {}
    for tree, subject, bake in zip(job.trees, job.subjects, job.bakes, strict=True):
        notes = list(job.notes)
        if (miss := furthest_miss(subject, job.shot, bake)) > MISS:
            notes.append(
                f"Guides conflict, or lead out of the stems' reach: '{tree.first.name}' misses one "
                f"by {miss:.0%} of its size."
            )
            heard.append(notes[-1])
        plays |= dict.fromkeys(tree.members, stored := bakes.store_bake(tree.first, bake))
        for settings in (plant.settings.simulation for plant in tree.members):
            write_section(settings, job.settings)
            settings.colliders, settings.note = job.colliders, " ".join(notes)
        for motion in (plant.settings.motion for plant in tree.members if tree.guides):
            motion.guides = present(tree.guides).collection
            write_section(motion, present(tree.guides).pacing)
        note_causes(stored, tree.parts, scene)
    update_plant(*plays)
    bakes.play_all(plays)
    return heard


def clear(trees: list[WholeTree]) -> None:
    plants = [plant for tree in trees for plant in tree.members]
    for plant in plants:
        check_editable(plant.obj)
    update_plant(*plants)
    bakes.stop(*plants)
    for plant in plants:
        plant.settings.simulation.note = ""
