"""Keeping a plant's motion right through Blender's own tools, and through a new release."""

import bpy
import numpy as np
from bpy.types import Mesh, Object
from mathutils import Matrix

from ...core.arrays import Floats, Ints
from ...core.steps import Steps, finished
from ...trees.recipe import Recipe
from ...wind import Gains, Wood
from ..data import meshes
from ..data.objects import (
    active_scene,
    add_node_modifier,
    copy_aside,
    is_linked,
    materials_of,
    mesh_of,
)
from ..data.units import scene_unit
from ..nodes.attributes import MOVED
from ..nodes.groups import is_current
from ..nodes.sway import sway_group
from ..store import digests, marks
from ..store.attributes import GRASS, REST, is_bound, read_binding
from ..store.migrations import vertices_1_to_2
from ..store.plant import PlantRecord, Source, new_identity
from .bakes import refit_players
from .belongings import belongings_of, give_back, keep_shedding
from .columns import JUST_WRITTEN, rewrite_columns
from .edits import TOLERANCE, are_columns_painted, is_mesh_edited
from .grass import grass_modifiers
from .joining import match_records, records_by_owner
from .materials import update_materials
from .model import Plant
from .recipes import note_shown, show_recipe
from .riders import seat_blended_geometry, seat_new_geometry
from .shapers import SHAPERS, set_shaper

SAMPLE = 2000
"""Vertices by which an applied transform is found."""


def follow_edits(plant: Plant) -> None:
    """Refit it if its vertices have changed: by Edit Mode, Join, Separate or a transform."""
    mesh, record = plant.mesh, plant.record
    if mesh.is_editmode or not mesh.is_editable:
        return
    vertices_1_to_2(mesh, record.members)
    has_moved = (positions := digests.positions_digest(mesh)) != record.positions_digest
    if has_moved and is_bound(mesh):
        seat_blended_geometry(mesh)
        match_records(plant)
        for each in (record, *record.guests):
            _follow_transform(plant, each)
        refit(plant)
    if has_moved or record.is_edited:
        record.positions_digest, record.is_edited = positions, is_mesh_edited(plant)


def follow_mesh(plant: Plant) -> None:
    """After any change to its mesh. Some work shows only until the next edit, so it is noted."""
    mesh, record, is_own = plant.mesh, plant.record, plant.mesh.session_uid in JUST_WRITTEN
    JUST_WRITTEN.discard(mesh.session_uid)
    follow_edits(plant)
    if mesh.is_editable and not is_own:
        record.has_own_normals = digests.normals_digest_of(plant.obj) != record.normals_digest
        record.has_painted_columns = are_columns_painted(plant)
        record.is_edited, found = is_mesh_edited(plant), digests.mesh_digest(mesh)
        record.edits_digest = "" if found == record.mesh_digest else found


def follow_join(obj: Object) -> None:
    """Joining a plant to a plain mesh brings its vertices alone. This brings the rest."""
    mesh = mesh_of(obj)
    if is_linked(obj) or mesh.is_editmode or not is_bound(mesh) or MOVED in mesh.attributes:
        return
    if not (record := records_by_owner(mesh).get(int(read_binding(mesh)[0].max()))):
        return
    for modifier in grass_modifiers(obj):
        obj.modifiers.remove(modifier)
    sizes = obj.scale.to_tuple()
    if np.ptp(np.abs(sizes)) > 0.01 * np.abs(sizes).max() and mesh.users == 1:
        # An uneven scale would stretch the sway.
        scale = Matrix.Diagonal(sizes).to_4x4()
        meshes.transform(mesh, np.array(scale)[:3])
        obj.scale = (1, 1, 1)
        for child in obj.children:
            child.matrix_parent_inverse = scale @ child.matrix_parent_inverse
    record.copy_to(mesh).positions_digest = ""
    show_recipe(plant := Plant(obj), plant.record.recipe)
    ensure_sway(plant)
    follow_edits(plant)
    give_back(plant, belongings_of(record))
    keep_shedding(plant, record)


def retune(plant: Plant, wood: Wood, gains: Gains) -> None:
    """Change how it sways, and leave its skeleton and its geometry alone, edits and all."""
    follow_edits(plant)
    refit(plant, plant.record.recipe.with_wood(wood, gains))


def refit(plant: Plant, recipe: Recipe | None = None) -> None:
    """Write its columns afresh, which also brings it up to this release."""
    record, was_outdated = plant.record, plant.is_outdated
    if are_columns_painted(plant):
        keep_copy(plant)
    if recipe:
        record.recipe = recipe
        for guest in record.guests:
            if guest.identity == record.identity:  # A copy of it, as a mirror makes.
                guest.recipe = guest.recipe.with_wood(recipe.species.wind, recipe.gains)
        note_shown(plant)
    if has_changed := recipe is None or was_outdated:
        seat_new_geometry(plant.mesh)
        meshes.remove(plant.mesh, GRASS)
    rewrite_columns(plant.mesh, is_unchanged=not has_changed)
    if has_changed:
        update_modifiers(plant, was_outdated)


def update_modifiers(plant: Plant, was_outdated: bool) -> None:
    """After its mesh has been written: those of all the objects that share it."""
    refit_players(plant)
    for user in plant.linked_duplicates if was_outdated else ():
        update_materials(materials_of(user.obj))
        for modifier in user.wind_modifiers if user.obj.is_editable and not user.player else ():
            if not is_current(modifier.node_group):
                modifier.node_group = sway_group()


def update_plant(*plants: Plant) -> None:
    """Move those that an earlier release made to this one's sway. Their shapes stay."""
    finished(updating(*plants))


def updating(*plants: Plant) -> Steps[None]:
    """All the parts of one plant are updated in one step."""
    old = [plant for plant in plants if _is_behind(plant) and not is_linked(plant.obj)]
    for part in filter(_is_behind, (part for plant in old for part in plant.parts)):
        part.check_tunable()
    for done, plant in enumerate(old):
        yield f"{done} of {len(old)} plants"
        for part in [part for part in plant.parts if _is_behind(part)]:
            follow_edits(part)
            part.record.set_matrix(part.record.matrix, part.record.unit)
            refit(part)


def ensure_sway(plant: Plant) -> None:
    if not plant.wind_modifiers:
        add_node_modifier(plant.obj, sway_group())


def keep_copy(plant: Plant, why: str = "edited") -> Plant:
    """A hidden plant of its own, as this one is now."""
    kept = Plant(copy_aside(plant.obj, why))
    kept.obj.data = meshes.copy_of(plant.mesh)
    kept.record.identity = new_identity()
    marks.LEVEL.remove(kept.obj)
    for name in SHAPERS:
        set_shaper(kept, name, None)
    return kept


def _is_behind(plant: Plant) -> bool:
    record = plant.record
    is_at_foot = np.allclose(record.pivot, record.matrix[:, 3], atol=1e-5 / record.unit)
    return plant.is_outdated or not is_at_foot


def _follow_transform(plant: Plant, record: PlantRecord) -> None:
    """If a transform has been applied, record it, and what it did besides move the vertices."""
    mesh = plant.mesh
    matrix = _applied_matrix(mesh, np.flatnonzero(read_binding(mesh)[0] == record.owner))
    if matrix is None or np.allclose(matrix, record.matrix, atol=1e-4 * record.scale):
        return
    if np.allclose(matrix[:, :3], record.matrix[:, :3], atol=1e-5 * record.scale):
        matrix[:, :3] = record.matrix[:, :3]  # The fit's noise would give some leaves new phases.
    is_mirrored = np.linalg.det(matrix[:, :3]) * np.linalg.det(record.matrix[:, :3]) < 0
    if is_mirrored and record.source is not Source.ADOPTED:
        # Applying a mirror also turns the faces round.
        unturned = meshes.copy_of(mesh)
        unturned.flip_normals()
        if digests.mesh_digest(unturned) == record.mesh_digest:
            record.mesh_digest = digests.mesh_digest(mesh)
        bpy.data.meshes.remove(unturned)
    if not record.has_own_normals:
        record.normals_digest = digests.normals_digest_of(plant.obj)
    record.set_matrix(matrix, scene_unit(active_scene()))


def _applied_matrix(mesh: Mesh, vertices: Ints) -> Floats | None:
    """(3, 4) the transform from the grown positions to the present ones, if one fits nearly all."""
    vertices = vertices[:: max(len(vertices) // SAMPLE, 1)]
    rest, position = (meshes.read(mesh, key)[vertices].astype(float) for key in (REST, "position"))
    rest = np.column_stack([rest, np.ones(len(rest))])
    if len(rest) < 8 or not np.isfinite(position).all():
        return None
    fitted = np.ones(len(rest), bool)
    for _ in range(3):
        matrix, _, rank, _ = np.linalg.lstsq(rest[fitted], position[fitted], rcond=None)
        error = np.abs(rest @ matrix - position).max(axis=1)
        fitted = error <= np.quantile(error, 0.8)
    fits = rank == 4 and error[fitted].max() <= TOLERANCE * np.abs(position).max()
    return matrix.T if fits else None
