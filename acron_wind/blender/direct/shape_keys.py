"""The motion as shape keys and their curves, beside whatever the artist has."""

from itertools import count
from typing import Any, cast

import bpy
from bpy.types import Action, ActionKeyframeStrip, ActionSlot, AnimData, Object

from ...core.arrays import Floats
from ...errors import AcronError
from ..data import meshes
from ..data.keyframes import add_linear_keys, all_curves, strips_of
from ..data.objects import check_editable, copy_aside, mesh_of, own_mesh, present
from ..data.shape_keys import add_key, key_points
from ..plant.following import keep_copy
from ..plant.model import Plant
from ..store.motion import (
    GROUP,
    MotionRecord,
    curves_in,
    has_motion,
    is_own_curve,
    motion_digest,
    own_keys,
)
from ..store.settings import settings_of


def check_writable(obj: Object) -> None:
    if not (keys := mesh_of(obj).shape_keys):
        return
    animation = keys.animation_data
    if not keys.use_relative:
        raise AcronError(f"'{obj.name}' has absolute shape keys. Motion needs relative ones.")
    if obj.show_only_shape_key:
        raise AcronError(f"'{obj.name}' shows only its active shape key. Unpin it first.")
    if animation and animation.use_tweak_mode:
        raise AcronError(f"The shape keys of '{obj.name}' are in NLA tweak mode. Leave it first.")
    if animation and (not animation.use_nla or any(t.is_solo for t in animation.nla_tracks)):
        raise AcronError(
            f"The shape keys of '{obj.name}' have a solo NLA track, or NLA turned off, which "
            "would silence the motion."
        )


def write_shape_keys(obj: Object, shapes: Floats, weights: Floats, frames: range) -> None:
    """From (shapes, vertices, 3) offsets in the mesh's space, and (frames, shapes)."""
    own_mesh(obj)
    active, made_basis = obj.active_shape_key_index, not mesh_of(obj).shape_keys
    if made_basis:
        obj.shape_key_add(name="Basis", from_mix=False)
    keys = present(mesh_of(obj).shape_keys)
    rest = key_points(keys.reference_key)

    action = bpy.data.actions.new(f"{obj.name} Directed")
    slot, strip = action.slots.new("KEY", obj.name), action.layers.new("Layer").strips.new()
    bag = present(cast(ActionKeyframeStrip, strip).channelbag(slot, ensure=True))
    group, own = bag.groups.new(GROUP), []
    # A curve of the artist's may outlive its key, and must not take hold of a new one.
    taken = {curve.data_path for curve in all_curves(keys)}
    numbers = (n for n in count(1) if f'key_blocks["Directed {n}"].value' not in taken)
    for shape, weight, number in zip(shapes, weights.T, numbers, strict=False):
        own.append(key := add_key(obj, f"Directed {number}", rest + shape, 2))
        curve = bag.fcurves.new(key.path_from_id("value"))
        curve.group = group
        add_linear_keys(curve, frames, weight)
        curve.update()

    record = MotionRecord.create(keys)
    record.names = {str(number): key.name for number, key in enumerate(own, 1)}
    record.made_basis, record.made_animation = made_basis, not keys.animation_data
    record.action = action
    _play(present(keys.animation_data_create()), action, slot, frames)
    record.as_made, obj.active_shape_key_index = motion_digest(keys, own), active
    mesh_of(obj).update()


def clear_shape_keys(obj: Object) -> list[str]:
    """Returns what the artist should hear."""
    if not has_motion(mesh_of(obj)):
        return []
    own_mesh(obj)
    mesh, active = mesh_of(obj), obj.active_shape_key_index
    keys, own = present(mesh.shape_keys), own_keys(mesh)
    record = MotionRecord(keys)
    notes = [] if record.as_made == motion_digest(keys, own) else [_keep_motion(obj)]
    action, made_basis, made_animation = record.action, record.made_basis, record.made_animation
    record.remove()
    if action and keys.animation_data:
        _release(keys.animation_data, action)
    # Blender may also remove a removed key's curves, from every action that the keys still play.
    for key in own:
        obj.shape_key_remove(key)
    if action and not action.users:
        bpy.data.actions.remove(action)

    animation = keys.animation_data
    is_idle = not (animation and (animation.action or animation.nla_tracks or animation.drivers))
    if made_animation and is_idle:
        keys.animation_data_clear()
    if made_basis and is_idle and len(keys.key_blocks) == 1:
        meshes.write(mesh, "position", "FLOAT_VECTOR", key_points(keys.reference_key))
        obj.shape_key_clear()
    elif active is not None and active < len(keys.key_blocks):
        obj.active_shape_key_index = active
    mesh.update()
    return notes


def check_clearable(obj: Object) -> None:
    check_editable(obj)
    if has_motion(mesh := mesh_of(obj)) and not MotionRecord.find(mesh.shape_keys):
        raise AcronError(f"The motion of '{obj.name}' was made by a newer Acron Wind.")


def _keep_motion(obj: Object) -> str:
    """In a hidden copy, with actions of its own."""
    if plant := Plant.of(obj):
        kept = keep_copy(plant).obj
    else:
        kept = copy_aside(obj)
        kept.data = meshes.copy_of(mesh_of(obj))
    settings_of(kept).motion.leader, keys = None, present(mesh_of(kept).shape_keys)
    users: list[Any] = [MotionRecord(keys), *filter(None, [keys.animation_data]), *strips_of(keys)]
    copies = {action: action.copy() for action in {user.action for user in users} if action}
    for user in users:
        user.action = copies.get(user.action)
    return f"The last motion may hold work of yours, so it is kept in the hidden '{kept.name}'."


def _play(animation: AnimData, action: Action, slot: ActionSlot, frames: range) -> None:
    """Where the keys are animated already, a track of its own leaves that as it is."""
    if animation.action or animation.nla_tracks or animation.action_influence < 1:
        track = animation.nla_tracks.new()
        track.name = GROUP
        track.strips.new(GROUP, frames[0], action).action_slot = slot
    else:
        animation.action, animation.action_slot = action, slot


def _release(animation: AnimData, action: Action) -> None:
    """Stop playing our action, but for any curves that the artist has added to it."""
    theirs = None
    if not all(is_own_curve(curve) for _, curve in curves_in(action)):
        for bag, curve in curves_in(theirs := action.copy()):
            if is_own_curve(curve):
                bag.fcurves.remove(curve)
    if animation.action == action:
        animation.action = theirs
    for track in list(animation.nla_tracks):
        for strip in [strip for strip in track.strips if strip.action == action]:
            if theirs:
                strip.action = theirs
            elif len(track.strips) > 1:
                track.strips.remove(strip)
            else:
                animation.nla_tracks.remove(track)
