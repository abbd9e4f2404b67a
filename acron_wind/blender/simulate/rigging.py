"""A simulation as ordinary keyframes on an armature, for the artist to edit."""

from dataclasses import replace

import bpy
import numpy as np
from bpy.types import Object, Scene, ViewLayer
from mathutils import Matrix

from ...core.arrays import Floats
from ...core.steps import Steps, in_thread
from ...rig.links import Links
from ..data import armatures, meshes
from ..data.meshes import as_matrix
from ..data.objects import hide, link_beside, mesh_of, present
from ..data.units import frame_rate, scene_unit
from ..plant import bakes
from ..plant.following import update_plant
from ..plant.gains import stop_gains
from ..plant.model import Plant
from ..plant.sowing import all_or_nothing
from ..store import marks
from ..store.attributes import read_binding
from ..store.changes import paused
from ..store.plant import PlantRecord, unbind
from .job import WholeTree


def making_rigged_copies(
    scene: Scene, view_layer: ViewLayer, wholes: list[WholeTree], bones: int
) -> Steps[list[Object]]:
    """Returns the armatures. The trees themselves are hidden, and keep their bakes."""
    update_plant(*(plant for whole in wholes for plant in whole.members))
    rigs: list[Object] = []
    copies: dict[Plant, Object] = {}
    with all_or_nothing(), paused():
        for whole in wholes:
            rigs.append((yield from _rigged(scene, view_layer, whole, bones, copies)))
    for part, copy in copies.items():
        link_beside(part.obj, copy)
        hide(part.obj)
        marks.RIGGED_COPY.set(part.obj, copy)
    return rigs


def _rigged(
    scene: Scene, view_layer: ViewLayer, whole: WholeTree, bones: int, copies: dict[Plant, Object]
) -> Steps[Object]:
    """Returns the armature, and adds to the `copies`."""
    tree, record = whole.first.obj, whole.first.record
    bake = bakes.read_bake(present(whole.first.bake))
    links = Links.within(bones - 1, record.arrays()[0])
    # Bones only turn, so they live in the bake's own space, which has no stretch.
    from_grown = np.pad(bake.stance / scene_unit(scene), ((0, 0), (0, 1)))
    rig, clip = links.rig(from_grown), bake.clip
    rotation, head = yield from in_thread(lambda _: bake.fitted(links, from_grown, bake.clip.times))
    clip = replace(clip, rest=rig.head, rotation=rotation, head=head)

    name = f"{tree.name} Rig"
    armature = bpy.data.objects.new(name, bpy.data.armatures.new(name))
    # The tree carries it along, and it stays where it is if the tree is deleted.
    in_tree = _placing(record, from_grown).inverted()
    armature.parent, armature.matrix_basis = tree, tree.matrix_world @ in_tree
    armature.matrix_parent_inverse = in_tree @ armature.matrix_basis.inverted_safe()
    scene.collection.objects.link(armature)
    active = view_layer.objects.active
    armatures.add_bones(view_layer, armature, rig)
    view_layer.objects.active = active
    curves = armatures.key(armature, rig, clip, frame_rate(scene))
    for curve in curves if clip.loops else ():
        curve.modifiers.new("CYCLES")
    for part in whole.parts:
        yield f"the weights of '{part.name}'"
        copies[part] = _skinned_copy(part, armature, links, from_grown)
    yield "placing it"
    return armature


def _placing(record: PlantRecord, from_grown: Floats) -> Matrix:
    """From a mesh's space to the armature's."""
    return as_matrix(from_grown @ record.to_grown)


def _skinned_copy(part: Plant, armature: Object, links: Links, from_grown: Floats) -> Object:
    record, copy = part.record, present(part.obj.copy())
    copy.name, copy.data = f"{part.name} Rigged", meshes.copy_of(part.mesh)
    unbind(mesh_of(copy))
    copy.animation_data_clear()
    copy.constraints.clear()
    stop_gains(copy)
    for modifier in Plant(copy).wind_modifiers:
        modifier.node_group = bakes.under_bones(part)
    binding = record.arrays()[1].take(read_binding(part.mesh)[1])
    armatures.bind(copy, armature, links.rig(from_grown), links.skin(binding.site))
    copy.modifiers.move(len(copy.modifiers) - 1, 1)
    copy.matrix_parent_inverse = _placing(record, from_grown)
    marks.RIGGED_COPY.remove(copy)
    return copy
