"""The lower levels of the artist's own plant: lighter copies of its mesh, and then an impostor."""

from collections.abc import Generator

import bpy
import numpy as np
from bpy.types import Mesh

from ...core.arrays import Floats
from ...core.transforms import transformed
from ...impostor.baking import bake_impostor
from ...impostor.hull import on_trunk
from ...impostor.points import Subject
from ...trees.meshing.detail import BUDGETS
from ..data import meshes
from ..store import marks
from ..store.adoption import renew_record
from ..store.attributes import write_binding
from ..store.forest import OrderRecord
from ..store.plant import PlantRecord
from .coordinates import discard_unused_copies, take_texture_space
from .impostors import IMPOSTOR_PIXELS, dress
from .lightening import Lightener
from .merging import merged, plant_name, settle
from .model import Plant
from .subjects import read_subject
from .workshop import passing_object

STEP = 0.4
"""Each level has this share of the triangles of the one before it."""
FEWEST = 100
"""Triangles. A plant that is hardly heavier than an impostor gets no levels."""
LEAST_SAVING = 0.25


def needs_levels(tree: Plant) -> bool:
    """Whether `derive_levels` would make any."""
    return bool(_levels_of_source(tree)) or _is_heavy(tree.own_levels[-1])


def derive_levels(tree: Plant, made: list[Plant]) -> Generator[Mesh]:
    """They follow the levels that it came with, and are in its own object's space.

    A merged prototype first gets those that its source came with, and any that were `made` of that.
    """
    given = [*_levels_of_source(tree), *([level] for level in made)]
    own, record = tree.own_levels, tree.record
    for parts in given:
        settle(mesh := merged(parts, record.matrix))
        yield mesh
    if not made and _is_heavy(last := (given or own)[-1]):
        full = merged(last, record.matrix)
        try:
            yield from _lighter(full, name_of(tree), len(given or own[1:]))
        finally:
            bpy.data.meshes.remove(full)
            discard_unused_copies()


def merged_source(tree: Plant) -> Plant | None:
    """The plant that it is in one mesh, if it is a merged prototype."""
    is_merged = marks.MERGED_FROM.is_on(tree.obj)
    return Plant.of(OrderRecord.source_of(tree.obj)) if is_merged else None


def name_of(tree: Plant) -> str:
    return plant_name(part.name for part in tree.own_levels[0])


def row_step(tree: Plant) -> Floats:
    """(3,) in its object's space, from one level of the row to the next: east, by its width."""
    to_world = np.array(tree.obj.matrix_world)
    east = [
        transformed(np.array(part.obj.matrix_world), meshes.read(part.mesh, "position"))[:, 0]
        for part in tree.own_levels[0]
    ]
    step: Floats = np.linalg.pinv(to_world[:3, :3])[:, 0] * 1.1 * np.ptp(np.concatenate(east))
    return step


def _levels_of_source(tree: Plant) -> list[list[Plant]]:
    return source.own_levels[1:] if (source := merged_source(tree)) else []


def _is_heavy(parts: list[Plant]) -> bool:
    return sum(len(part.mesh.loop_triangles) for part in parts) * STEP >= FEWEST


def _budgets(triangles: int, levels_before: int) -> list[float]:
    """Down to what suits a phone, and with two lower levels at least."""
    budgets = [min(triangles * STEP, BUDGETS["GAME"])]
    while budgets[-1] > BUDGETS["MOBILE"] or levels_before + len(budgets) < 2:
        budgets.append(budgets[-1] * STEP)
    is_light = levels_before >= 2 and triangles <= BUDGETS["MOBILE"]
    return [] if is_light else [budget for budget in budgets if budget >= FEWEST]


def _lighter(full: Mesh, name: str, levels_before: int) -> Generator[Mesh]:
    record = PlantRecord(full)
    with passing_object(full) as obj:
        subject = read_subject(obj, record.to_grown)
    lightener, triangles = Lightener(full, subject), record.triangles
    for budget in _budgets(triangles, levels_before):
        level = lightener.lighter(budget / record.triangles)
        if PlantRecord(level).triangles > (1 - LEAST_SAVING) * triangles:
            bpy.data.meshes.remove(level)
            break
        triangles = PlantRecord(level).triangles
        take_texture_space(level, full)
        yield level
    yield _impostor(subject, record, f"{name} Impostor")


def _impostor(subject: Subject, original: PlantRecord, name: str) -> Mesh:
    impostor, skeleton = bake_impostor(subject, IMPOSTOR_PIXELS), original.arrays()[0]
    hull, mesh = on_trunk(impostor.hull.surface, skeleton), bpy.data.meshes.new(name)
    meshes.write_surface(mesh, hull.surface, hull.surface.material)
    # Without cut-out cards, it takes the light as a stylised tree does.
    dress(mesh, impostor, name, is_matte=not any(each.is_cut_out for each in subject.finishes))
    meshes.transform(mesh, original.matrix)
    record = renew_record(mesh, skeleton, hull.binding, set())
    record.recipe = original.recipe
    record.set_matrix(original.matrix, 1.0)
    write_binding(mesh, record.owner, hull.surface.part)
    settle(mesh)
    return mesh
