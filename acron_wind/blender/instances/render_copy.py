"""A copy for renders of what particles, a collection or a parent instance.

No modifier can reach such instances. They stay in the viewport, where the artist works on them,
and a render shows the copy in their place. It has a point for each, and follows every edit.
"""

from typing import NamedTuple

import bpy
import numpy as np
from bpy.types import Object, ParticleSystemModifier

from ...core.arrays import Floats
from ...core.digests import digest
from ..data import meshes
from ..data.objects import add_node_modifier, link_beside, mesh_of, node_modifiers
from ..nodes.graph import Graph
from ..nodes.groups import new_modifier_group, role_of
from ..nodes.instance_sway import AXES_OF_COPY, COPY, NUMBERS_OF_COPY, build_copy
from ..store.instances import (
    IS_ANIMATED,
    IS_COPY,
    MAKINGS,
    NODES_SOURCE,
    PARTICLES,
    POINTS_SOURCE,
    RENDER_COPY,
)
from .as_rendered import as_rendered
from .batches import Batch, by_instancer, read_batches
from .makings import instanced_children, makings_digest
from .motion import can_follow, is_moving
from .takeover import give_back, remove_with_group, take_over, taken_plants


class Copied(NamedTuple):
    source: Object
    carrier: Object | None
    """Its instancer, if that moves."""
    mover: Object | None
    """The source, if that moves within its collection."""
    matrices: Floats
    """(instances, 4, 4) which come between the matrices of those two."""


def copy_for_render(instancers: list[Object], batches: dict[Object, list[Batch]]) -> None:
    """One copy for all of them, beside the first."""
    name = f"{instancers[0].name} Swaying"
    copy = bpy.data.objects.new(name, bpy.data.meshes.new(name))
    copy.hide_viewport = True
    IS_COPY.set(copy, True)
    link_beside(instancers[0], copy)
    for instancer in instancers:
        systems = _particles_with_plants(instancer, batches[instancer])
        if numbers := [modifier.persistent_uid for modifier in systems if modifier.show_render]:
            PARTICLES.set(instancer, numbers)
        RENDER_COPY.set(instancer, copy)
    _fill(copy, instancers, batches)


def refresh(copy: Object, instancers: list[Object]) -> None:
    with as_rendered(instancers):
        batches = read_batches(bpy.context.evaluated_depsgraph_get(), set(instancers))
    _fill(copy, instancers, by_instancer(batches))


def is_rendered(instancer: Object, batches: list[Batch]) -> bool:
    """Whether a render shows all that the copy would stand in for."""
    systems = _particles_with_plants(instancer, batches)
    if systems and not any(modifier.show_render for modifier in systems):
        return False
    return not any(obj.hide_render for obj in (instancer, *instanced_children(instancer)))


def release(instancer: Object) -> None:
    """It renders its own instances again. Its copy goes with the last that it shows."""
    if not RENDER_COPY.is_on(instancer):
        return
    if not IS_ANIMATED.is_on(instancer):
        _set_rendered(instancer, True)
    for key in (RENDER_COPY, PARTICLES, IS_ANIMATED):
        key.remove(instancer)


def remove_copy(copy: Object) -> None:
    give_back(copy)
    _remove_nodes(copy)
    mesh = mesh_of(copy)
    bpy.data.objects.remove(copy)
    if not mesh.users:
        bpy.data.meshes.remove(mesh)


def _particles(instancer: Object) -> list[ParticleSystemModifier]:
    return [m for m in instancer.modifiers if isinstance(m, ParticleSystemModifier)]


def _particles_with_plants(instancer: Object, batches: list[Batch]) -> list[ParticleSystemModifier]:
    names = {batch.particles for batch in batches if batch.plant}
    return [m for m in _particles(instancer) if m.particle_system.name in names]


def _taken_particles(instancer: Object) -> list[ParticleSystemModifier]:
    numbers = list(PARTICLES.get(instancer) or ())
    return [modifier for modifier in _particles(instancer) if modifier.persistent_uid in numbers]


def _set_rendered(instancer: Object, is_shown: bool) -> None:
    """Only where it differs, since setting one causes another update."""
    if PARTICLES.is_on(instancer):
        for modifier in (m for m in _taken_particles(instancer) if m.show_render != is_shown):
            modifier.show_render = is_shown
        return
    is_parent = instancer.instance_type in ("VERTS", "FACES")
    for obj in instanced_children(instancer) if is_parent else [instancer]:
        if obj.hide_render == is_shown and obj.is_editable:
            obj.hide_render = not is_shown


def _is_copied(batch: Batch) -> bool:
    """What a nested object's nodes instance comes with that object."""
    instancer, source = batch.route[0], batch.source
    taken = [modifier.particle_system.name for modifier in _taken_particles(instancer)]
    if batch.is_hidden or (taken and not batch.route[1:] and batch.particles not in taken):
        return False
    # A collection's empty is disabled in renders because of the copy, and any other by the artist.
    if instancer.hide_render and not instancer.instance_collection:
        return False
    if not (source and source.data and all(obj.is_instancer for obj in batch.route)):
        return False
    return not source.is_instancer or source.show_instancer_for_render


def _fill(copy: Object, instancers: list[Object], batches: dict[Object, list[Batch]]) -> None:
    own: list[Batch] = []
    for instancer in instancers:
        if can_follow(instancer, batches[instancer]):
            own += batches[instancer]
            IS_ANIMATED.remove(instancer)
            _set_rendered(instancer, False)
        elif not IS_ANIMATED.is_on(instancer):
            IS_ANIMATED.set(instancer, True)
            _set_rendered(instancer, True)
    shown = [_copied(batch, batch.source) for batch in own if batch.source and _is_copied(batch)]
    sources = list(dict.fromkeys(row.source for row in shown))
    moving = list(dict.fromkeys(obj for row in shown for obj in (row.carrier, row.mover) if obj))
    _write_points(copy, sources, moving, shown)
    plants = taken_plants(own)
    if NODES_SOURCE.get(copy) != (made_from := digest(sources, moving, plants)):
        _remove_nodes(copy)
        build_copy(Graph(group := new_modifier_group(COPY)), sources, moving)
        add_node_modifier(copy, group)
        take_over(copy, plants)
        NODES_SOURCE.set(copy, made_from)
    MAKINGS.set(copy, makings_digest(instancers))


def _copied(batch: Batch, source: Object) -> Copied:
    carrier = batch.route[0] if is_moving(batch.route[0]) else None
    mover = source if batch.route[-1].instance_type == "COLLECTION" and is_moving(source) else None
    before, after = (
        np.linalg.inv(np.array(o.matrix_world)) if o else np.eye(4) for o in (carrier, mover)
    )
    return Copied(source, carrier, mover, before @ batch.placed() @ after)


def _write_points(
    copy: Object, sources: list[Object], moving: list[Object], shown: list[Copied]
) -> None:
    source = {obj: number for number, obj in enumerate(sources)}
    motion = {obj: number for number, obj in enumerate([None, *moving])}
    numbers = [(source[row.source], motion[row.carrier], motion[row.mover]) for row in shown]
    counts = [len(row.matrices) for row in shown]
    matrices = np.concatenate([np.empty((0, 4, 4)), *(row.matrices for row in shown)])
    if POINTS_SOURCE.get(copy) == (made_from := digest(numbers, counts, matrices)):
        return
    (mesh := mesh_of(copy)).clear_geometry()
    mesh.vertices.add(len(matrices))
    for column, name in enumerate((*AXES_OF_COPY, "position")):
        meshes.write(mesh, name, "FLOAT_VECTOR", matrices[:, :3, column])
    for name, each in zip(NUMBERS_OF_COPY, zip(*numbers, strict=True), strict=False):
        meshes.write(mesh, name, "INT", np.repeat(each, counts))
    mesh.update()
    POINTS_SOURCE.set(copy, made_from)


def _remove_nodes(copy: Object) -> None:
    for modifier in node_modifiers(copy, lambda group: role_of(group) == COPY):
        remove_with_group(copy, modifier)
