"""Add Wind, in three steps: read the scene, work without touching it, and write it all at once."""

from dataclasses import replace
from functools import partial

from bpy.types import Object, Scene

from ...core.steps import Steps, finished
from ...core.threads import Progress
from ...errors import AcronError
from ...recover.curves import skeleton_of_curves
from ...recover.plant import gentlest_gains, recover
from ...trees.recipe import Recipe
from ..data.search import nearest
from .jobs import AdoptionJob, read_plants
from .writing import write_plants


def add_wind(
    scene: Scene, selected: list[Object], recipe: Recipe | None, real_height: float = 0
) -> list[Object]:
    return finished(adding_wind(scene, selected, recipe, real_height))


def adding_wind(
    scene: Scene, selected: list[Object], recipe: Recipe | None, real_height: float = 0
) -> Steps[list[Object]]:
    with read_plants(scene, selected, recipe, real_height) as adoption:
        yield partial(work_out, adoption.jobs)
        return write_plants(scene, adoption)


def work_out(jobs: list[AdoptionJob], progress: Progress) -> None:
    """It touches no Blender data, so a thread may do it."""
    done, total = 0, sum(len(soup.triangles) for job in jobs for soup in job.soups)

    def advance(share: float) -> None:
        progress((done + share * len(soup.triangles)) / total)

    for job in jobs:
        species = job.found_with.species
        curves = skeleton_of_curves(job.splines, nearest) if job.splines else None
        for soup in job.soups:
            finer = next(iter(job.levels), None)
            try:
                job.levels.append(
                    recover(soup, species, nearest, curves, finer, advance, job.is_new)
                )
            except AcronError as error:
                raise AcronError(f"'{job.placing.name}' {error}") from error
            done += len(soup.triangles)
        if job.is_new:
            job.found_with = replace(job.found_with, species=job.levels[0].species)
            job.recipe = replace(job.found_with, gains=gentlest_gains(job.soups[0], job.levels[0]))
