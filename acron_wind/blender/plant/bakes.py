"""Keeping a simulation in the file, and playing it on a plant's meshes in place of their sway."""

import bpy
import numpy as np
from bpy.types import ID, NodeTree, Object

from ...core.arrays import Floats
from ...core.digests import digest
from ...errors import AcronError
from ...rig import Clip
from ...rig.links import joint_places
from ...simulation import Bake
from ...skeleton import Skeleton
from ...wind.joints import STEM_JOINTS
from ..data import meshes
from ..data.objects import add_node_modifier, hidden_collection, mesh_of, present
from ..nodes.baked import FLUTTER, Layout, build_flutter, build_player
from ..nodes.graph import Graph
from ..nodes.groups import VERSION, new_modifier_group, role_of
from ..nodes.sway import PLAYER, sway_group
from ..store import marks
from ..store.attributes import JOINT, ROTATION, read_binding
from ..store.bake import BakeRecord
from .model import Plant


def store_bake(plant: Plant, bake: Bake) -> Object:
    """Returns an object that is in no scene, and that the players keep alive."""
    clip = bake.clip
    frames, links = clip.head.shape[:2]
    pairs = np.column_stack([bake.before, bake.after, STEM_JOINTS - bake.ranks])
    position = np.concatenate([pairs, clip.rest, *clip.head], dtype=np.float32)
    mesh = bpy.data.meshes.new(f".{plant.name} Simulation")
    mesh.vertices.add(len(position))
    meshes.write(mesh, "position", "FLOAT_VECTOR", position)
    rotation = np.pad(clip.rotation.reshape(-1, 4), ((len(pairs) + links, 0), (0, 0)))
    meshes.write(mesh, ROTATION, "QUATERNION", rotation)
    record, seconds = BakeRecord.create(mesh), clip.loops * frames / clip.fps
    record.layout = Layout(len(pairs), links, clip.first_frame, frames, seconds, clip.fps)._asdict()
    record.stance_values = bake.stance.ravel().tolist()
    record.skeleton_digest = _digest(plant.record.arrays()[0])
    return bpy.data.objects.new(mesh.name, mesh)


def layout_of(bake: Object) -> Layout:
    return Layout(**BakeRecord(mesh_of(bake)).layout)


def read_bake(bake: Object) -> Bake:
    mesh, (nodes, links, first_frame, frames, loop_seconds, fps) = mesh_of(bake), layout_of(bake)
    pairs, rest, head = np.split(meshes.read(mesh, "position"), [nodes, nodes + links])
    rotation = meshes.read(mesh, ROTATION)[nodes + links :].reshape(frames, links, 4)
    before, after, swaying = pairs.astype(np.int64).T
    clip = Clip(rest, rotation, head.reshape(frames, links, 3), fps, first_frame, loop_seconds > 0)
    return Bake(BakeRecord(mesh).stance, before, after, STEM_JOINTS - swaying, clip)


def play(plant: Plant, bake: Object) -> None:
    """Also after its mesh has changed. A plant that has been joined to it goes on swaying."""
    play_all({plant: bake})


def play_all(bakes: dict[Plant, Object]) -> None:
    homes = {
        marks.BAKE.get(g): h for g in bpy.data.node_groups if (h := marks.BAKE_COLLECTION.get(g))
    }
    groups = {}
    for plant, bake in bakes.items():
        if group := _new_player(plant, bake):
            groups[plant], homes[bake] = (
                group,
                homes.get(bake) or hidden_collection(bake.name, bake),
            )
            marks.BAKE_COLLECTION.set(group, homes[bake])
    _swap(groups)


def stop(*plants: Plant) -> None:
    """They sway again."""
    if playing := [plant for plant in plants if plant.player]:
        _swap(dict.fromkeys(playing, sway_group()))
    if jointed := {plant.mesh for plant in plants if JOINT in plant.mesh.attributes}:
        for mesh in jointed - {user.mesh for user in Plant.among(bpy.data.objects) if user.bake}:
            meshes.remove(mesh, JOINT)


def under_bones(plant: Plant) -> NodeTree:
    """A group for a copy of it that bones bend: the sway that its player adds to the bake."""
    group, bake = new_modifier_group(FLUTTER), present(plant.bake)
    build_flutter(Graph(group), bake, layout_of(bake), _to_stance(plant, bake))
    marks.BAKE.set(group, bake)
    if home := marks.BAKE_COLLECTION.get(present(plant.player).node_group):
        marks.BAKE_COLLECTION.set(group, home)
    return group


def refit_players(plant: Plant) -> None:
    for user in plant.linked_duplicates:
        if (bake := user.bake) and BakeRecord.find(bake.data) and user.obj.is_editable:
            play(user, bake)


def check_skeleton(plant: Plant, skeleton: Skeleton | None = None) -> None:
    """Refuse to give a simulated mesh other stems than those that were simulated."""
    for user in plant.linked_duplicates:
        simulated = user.bake and BakeRecord(mesh_of(user.bake)).skeleton_digest
        if simulated and simulated != (skeleton and _digest(skeleton)):
            raise AcronError(
                f"That would change the stems of '{user.name}'. Clear its simulation first."
            )


def _new_player(plant: Plant, bake: Object) -> NodeTree | None:
    """None if the one that it has will do."""
    mesh, record = plant.mesh, plant.record
    (skeleton, binding), (owner, row) = record.arrays(), read_binding(mesh)
    joint = joint_places(skeleton, binding.site).take(row, mode="clip")
    joint[is_guest := owner != record.owner] = -1
    meshes.write(mesh, JOINT, "FLOAT", joint)
    to_stance = _to_stance(plant, bake)
    source = digest(to_stance.round(7).tolist(), is_guest.any(), VERSION)
    player = plant.player
    if plant.bake == bake and marks.PLAYER_SOURCE.get(player and player.node_group) == source:
        return None
    group = new_modifier_group(PLAYER)
    build_player(Graph(group), bake, layout_of(bake), to_stance, is_guest.any())
    marks.BAKE.set(group, bake)
    marks.PLAYER_SOURCE.set(group, source)
    return group


def _to_stance(plant: Plant, bake: Object) -> Floats:
    to_stance: Floats = plant.record.to_grown
    to_stance[:3] = BakeRecord(mesh_of(bake)).stance @ to_stance[:3]
    return to_stance


def _swap(groups: dict[Plant, NodeTree]) -> None:
    """Deleting takes a pass over the file, so all that is left unused goes at once."""
    replaced = set()
    for plant, group in groups.items():
        modifier, *_ = plant.wind_modifiers or [add_node_modifier(plant.obj, group)]
        replaced.add(present(modifier.node_group))
        modifier.node_group = group
    if spare := [g for g in replaced if role_of(g) == PLAYER and g.is_editable and not g.users]:
        needed = {marks.BAKE.get(group) for group in bpy.data.node_groups if group.users}
        blocks: set[ID] = set(spare)
        for group in spare:
            if (bake := marks.BAKE.get(group)) and bake.is_editable and bake not in needed:
                blocks.update(filter(None, (bake, bake.data, marks.BAKE_COLLECTION.get(group))))
        bpy.data.batch_remove(list(blocks))


def _digest(skeleton: Skeleton) -> str:
    return digest(np.rint(skeleton.position * 1000).astype(np.int64))
