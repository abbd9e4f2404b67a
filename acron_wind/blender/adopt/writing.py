"""Putting the wind that was worked out on the artist's objects."""

import bpy
import numpy as np
from bpy.types import Mesh, Object, Scene

from ...core.arrays import Bools, Floats
from ...core.transforms import transformed
from ...recover.plant import Recovered
from ...trees.recipe import Recipe
from ..data import meshes
from ..data.objects import add_node_modifier, is_linked, mesh_of, present
from ..nodes.sway import sway_group
from ..plant.bakes import stop
from ..plant.columns import bind, rewrite_columns
from ..plant.edits import are_columns_painted
from ..plant.following import keep_copy
from ..plant.materials import update_materials
from ..plant.model import Plant
from ..plant.recipes import show_recipe
from ..store.adoption import renew_record, strip_mesh
from ..store.attributes import REST, read_binding, write_binding
from ..store.digests import positions_digest
from ..store.marks import COLLIDERS
from ..store.motion import has_motion
from ..store.plant import PlantRecord, new_identity
from ..wind.playback import record_wind
from .jobs import Adoption, AdoptionJob
from .placing import rescale
from .reading import shape_key_offsets
from .sharing import unshare


def write_plants(scene: Scene, adoption: Adoption) -> list[Object]:
    """Returns the objects that now sway."""
    jobs, drafts = adoption
    sources = list(dict.fromkeys(obj for job in jobs for obj in job.plant.objects))
    for plant in filter(are_columns_painted, Plant.among(sources)):
        keep_copy(plant)
    unshare(sources)
    stand_ins = drafts.put_in_place()
    swaying = {obj: stand_ins.get(obj, obj) for obj in sources}
    for job in jobs:
        _write_meshes(job, swaying)
    drafts.note_origins()
    written = {obj.data for obj in swaying.values()}
    _sway(Plant.among(o for o in bpy.data.objects if o.data in written and not is_linked(o)))
    if stand_ins:
        present(bpy.context.view_layer).update()
    for job in jobs:
        _place(job, swaying | stand_ins)
    record_wind(scene)
    return list(swaying.values())


def _write_meshes(job: AdoptionJob, swaying: dict[Object, Object]) -> None:
    plant, identity, parts = job.plant, new_identity(), job.plant.part_numbers()
    for level, (soup, recovered) in enumerate(zip(job.soups, job.levels, strict=True)):
        first = 0
        for source in plant.levels[level]:
            mesh, own = mesh_of(swaying[source]), plant.own(source)
            to_plant = job.placing.to_plant[level] @ np.array(source.matrix_world)
            offsets = shape_key_offsets(swaying[source])[own] @ to_plant[:3, :3].T
            rows = slice(first, first := first + len(offsets))
            found = recovered._replace(part=recovered.part[rows])
            rest = soup.position[rows] - offsets
            record = _bind(mesh, own, job.recipe, found, rest, np.linalg.inv(to_plant)[:3])
            record.identity, record.level, record.part = identity, level, parts[source]
            record.found_with = job.found_with.to_json()


def _bind(
    mesh: Mesh, own: Bools | slice, recipe: Recipe, found: Recovered, rest: Floats, matrix: Floats
) -> PlantRecord:
    """`rest` is its `own` vertices in the plant's space, and `matrix` (3, 4) leads from there."""
    colours = mesh.color_attributes.active_color_name, mesh.color_attributes.default_color_name
    active = mesh.attributes.active.name if mesh.attributes.active else ""
    rows, row = np.unique(found.part, return_inverse=True)
    binding = found.binding.take(rows)
    if isinstance(own, slice):
        strip_mesh(mesh)
        record = renew_record(mesh, found.skeleton, binding, set())
    else:
        (owner, every_row), every_rest = read_binding(mesh), meshes.read(mesh, REST)
        record = renew_record(mesh, found.skeleton, binding, set(owner[~own].tolist()))
        owner[own], every_row[own], every_rest[own] = record.owner, row, rest
        rest = every_rest
    record.set_matrix(matrix, 1.0)
    record.is_edited, record.triangles = True, len(mesh.loop_triangles)
    meshes.write(mesh, REST, "FLOAT_VECTOR", rest)
    if isinstance(own, slice):
        bind(mesh, recipe, found.skeleton, binding, row)
    else:
        record.recipe, record.positions_digest = recipe, positions_digest(mesh)
        write_binding(mesh, owner, every_row)
        rewrite_columns(mesh)
    # Blender makes a mesh's first colours the ones that materials and exporters take.
    mesh.color_attributes.active_color_name, mesh.color_attributes.default_color_name = colours
    if active in mesh.attributes:
        mesh.attributes.active = mesh.attributes[active]
    return record


def _sway(plants: list[Plant]) -> None:
    """By this release's node groups."""
    stop(*plants)
    update_materials(slot.material for plant in plants for slot in plant.obj.material_slots)
    group = sway_group()
    for plant in plants:
        modifier, *_ = plant.wind_modifiers or [add_node_modifier(plant.obj, group)]
        if modifier.node_group != group:
            modifier.node_group = group
        plant.obj.add_rest_position_attribute |= has_motion(plant.mesh)
        show_recipe(plant, plant.record.recipe)


def _place(job: AdoptionJob, swaying: dict[Object, Object]) -> None:
    """Give it and its instances their colliders and their Real Height."""
    head = swaying[job.plant.objects[0]]
    foot = transformed(np.linalg.inv(np.array(head.matrix_world)), job.placing.foot)
    for plant in (job.plant, *job.instances):
        objects = [swaying.get(obj, obj) for obj in plant.objects]
        twin = next(obj for obj in objects if obj.data == head.data)
        if plant.colliders:
            for obj in objects:
                COLLIDERS.remove(obj)
            COLLIDERS.set(twin, {str(n): obj for n, obj in enumerate(plant.colliders)})
        if job.placing.rescaling != 1:
            about = transformed(np.array(twin.matrix_world), foot)
            rescale({*objects, *plant.colliders}, about, job.placing.rescaling)
