"""The motion as an armature, its weights and an action, beside whatever the artist has."""

from dataclasses import replace
from typing import cast

import bpy
import numpy as np
from bpy.types import Action, Armature, Object, Scene, ViewLayer
from mathutils import Matrix

from ...core.arrays import UP, Floats, norm
from ...core.rotations import continuous, matrices_of, quaternions_of
from ...core.transforms import mean_scale, transformed
from ...direct import SkinnedTake
from ...errors import AcronError
from ...rig import Clip, Rig, Skin
from ..data import armatures, meshes
from ..data.keyframes import strips_of
from ..data.objects import (
    check_editable,
    copy_aside,
    is_linked,
    is_placed,
    link_beside,
    mesh_of,
    own_mesh,
    present,
    set_aside,
)
from ..data.probes import Probes
from ..store.motion import GROUP
from ..store.plant import is_plant
from ..store.records import has_own_properties
from ..store.settings import settings_of
from ..store.skinned_motion import (
    CLIP_AS_MADE,
    RIG_AS_MADE,
    SkinRecord,
    clip_digest,
    own_armature,
    own_groups,
    own_modifier,
    own_weights,
    rig_digest,
    skin_digest,
)
from .carrying import carry, hand_over, note_place
from .parts import their_armatures
from .posed_mesh import COPIERS, DEFORMERS

SAME_JOINT = 0.02
"""A bone that starts within this share of the rig's size of the new one serves in its place."""
SHORTEST = 0.002
"""As a share of that size. Blender deletes a bone with no length."""


def check_skinnable(obj: Object) -> None:
    if is_plant(obj):
        raise AcronError(
            f"'{obj.name}' is a plant, whose wind needs its mesh in place. Set Output to Shape "
            "Keys, or simulate it and make a rigged copy."
        )
    # Blender's glTF exporter takes a parent armature for the skin's, whatever the modifier says.
    parent = obj.parent if obj.parent_type != "BONE" and obj.parent != own_armature(obj) else None
    if theirs := their_armatures(obj) or [o for o in [parent] if o and o.type == "ARMATURE"]:
        raise AcronError(
            f"'{obj.name}' has an armature already, '{theirs[0].name}', and a mesh can be "
            "exported with only one. Set Output to Shape Keys. Or else remove its Armature "
            "modifier, and use Object > Parent > Clear and Keep Transformation."
        )
    if copier := next((m for m in obj.modifiers if m.show_viewport and m.type in COPIERS), None):
        raise AcronError(
            f"The copies that the {copier.name} modifier of '{obj.name}' makes need bones of "
            "their own. Apply it, or set Output to Shape Keys."
        )


def check_unskinnable(obj: Object) -> None:
    if SkinRecord.is_on(obj) and not SkinRecord.find(obj):
        raise AcronError(f"The motion of '{obj.name}' was made by a newer Acron Wind.")
    if armature := own_armature(obj):
        check_editable(armature)
        if armature.animation_data and armature.animation_data.use_tweak_mode:
            raise AcronError(f"'{armature.name}' is in NLA tweak mode. Leave it first.")


def write_armature(
    scene: Scene, view_layer: ViewLayer, parts: list[Object], take: SkinnedTake, frames: range
) -> None:
    """The take is in the world, in the first frame. The first part carries the armature."""
    leader, name = parts[0], f"{parts[0].name} Rig"
    in_world = _placing(scene, view_layer, leader, frames)
    location, rotation, _ = in_world.decompose()
    # Bones only turn, so their space has none of the object's scale.
    space = Matrix.LocRotScale(location[:], rotation, None)
    rig, clip = _within(np.array(space), _named(take.rig, parts), take.clip)

    armature = bpy.data.objects.new(name, bpy.data.armatures.new(name))
    # Edit Mode needs it shown, which the mesh's own collections may not be.
    scene.collection.objects.link(armature)
    active = view_layer.objects.active
    armatures.add_bones(view_layer, armature, rig)
    scene.collection.objects.unlink(armature)
    link_beside(leader, armature)
    view_layer.objects.active = active
    view_layer.update()
    if armature.name in view_layer.objects:
        armature.select_set(leader.select_get(view_layer=view_layer), view_layer=view_layer)
    cast(Armature, armature.data).display_type, armature.show_in_front = "STICK", True

    carry(armature, leader, in_world.inverted_safe() @ space)
    RIG_AS_MADE.set(armature, rig_digest(armature))
    for part, skin in zip(parts, _skins(parts, take.skin), strict=True):
        _skin(part, armature, rig, skin)
    _play(armature, rig, clip, frames, _clip_name(leader, take))


def add_clip(
    scene: Scene, view_layer: ViewLayer, parts: list[Object], take: SkinnedTake, frames: range
) -> list[str] | None:
    """To the last armature, if it holds work of the artist's and the take fits it. Returns what
    they should hear, or None with nothing changed."""
    if not (armature := own_armature(parts[0])) or _skinned_by(armature) - {*parts}:
        return None
    weights = {part: own_weights(part) for part in parts if SkinRecord.is_on(part)}
    painted = [part for part in weights if _is_painted(part, weights[part])]
    if not (painted or _holds_work(armature)):
        return None
    space = np.array(_placing(scene, view_layer, armature, frames))
    if not _is_similarity(space) or any(own_armature(part) != armature for part in weights):
        return None
    rig, clip = _within(space, _named(take.rig, parts), take.clip)
    is_bare = (len({*weights[part][:, 0]}) < len(mesh_of(part).vertices) for part in painted)
    if any(is_bare) or not _fits(armature, rig):
        return None

    for part, skin in zip(parts, _skins(parts, take.skin), strict=True):
        if part not in painted:
            _unskin(part)
            _skin(part, armature, rig, skin)
    notes = [f"The weights that you changed on '{part.name}' stay." for part in painted]
    if (action := _playing(armature)) and not _is_kept(action):
        _discard(armature)
    elif action and _stash(armature):
        notes.append(f"'{action.name}' is kept, in the NLA of '{armature.name}'.")
    cast(Armature, armature.data).pose_position = "POSE"
    for track in present(armature.animation_data_create()).nla_tracks:
        track.is_solo = False
    _play(armature, rig, clip, frames, _clip_name(parts[0], take))
    return notes


def unkept_clip(obj: Object) -> Action | None:
    """The action that its armature plays, unless that is in the NLA as well."""
    action = _playing(armature) if (armature := own_armature(obj)) else None
    is_in_nla = armature and any(strip.action == action for strip in strips_of(armature))
    return None if is_in_nla or not armature or is_linked(armature) else action


def keep_clip(obj: Object) -> None:
    check_unskinnable(obj)
    _stash(present(own_armature(obj)))


def clear_armature(parts: list[Object]) -> list[str]:
    """Returns what the artist should hear."""
    skinned, notes = [part for part in parts if SkinRecord.is_on(part)], []
    for armature in dict.fromkeys(map(own_armature, skinned)):
        own = [
            part for part in skinned if SkinRecord.is_on(part) and own_armature(part) == armature
        ]
        # A duplicate may still need it.
        spare = None if not armature or _skinned_by(armature) - {*own} else armature
        is_painted = any(_is_painted(part, own_weights(part)) for part in own)
        if is_kept := is_painted or (spare and _holds_work(spare)):
            notes.append(_keep_motion(own, spare))
        for part in own:
            _unskin(part)
        if spare and not is_kept:
            _discard(spare)
            data = cast(Armature, spare.data)
            bpy.data.batch_remove([spare, data] if data.users == 1 else [spare])
    return notes


def _placing(scene: Scene, view_layer: ViewLayer, obj: Object, frames: range) -> Matrix:
    with Probes(scene, view_layer) as probes:
        follower = probes.follower(obj)
        next(probes.visit(frames))
        return meshes.as_matrix(probes.matrix(follower))


def _is_similarity(matrix: Floats) -> bool:
    axes = matrix[:3, :3] / (mean_scale(matrix) or 1)
    return np.allclose(axes.T @ axes, np.eye(3), atol=1e-3)


def _within(space: Floats, rig: Rig, clip: Clip) -> tuple[Rig, Clip]:
    """From the world to a (4, 4) space that has one scale."""
    inward = np.linalg.inv(space)
    head, tail, heads = (transformed(inward, x) for x in (rig.head, rig.tail, clip.head))
    turns = continuous(quaternions_of(inward[:3, :3] @ matrices_of(clip.rotation) @ space[:3, :3]))
    least = SHORTEST * _size(head, tail)
    tail = np.where(norm(tail - head)[:, None] < least, head + least * UP, tail)
    return rig._replace(head=head, tail=tail), replace(clip, rest=head, rotation=turns, head=heads)


def _size(head: Floats, tail: Floats) -> float:
    return float(norm(np.ptp(np.vstack([head, tail]), axis=0)))


def _named(rig: Rig, parts: list[Object]) -> Rig:
    """A bone would take hold of any group of the artist's that has its name."""
    taken, names = set(), rig.names
    for part in parts:
        own = own_groups(part) if SkinRecord.is_on(part) else []
        taken |= {group.name for group in part.vertex_groups if group.index not in own}
    while taken & {*names}:
        names = [f"Directed {name}" for name in names]
    return rig._replace(names=names)


def _fits(armature: Object, rig: Rig) -> bool:
    """It may have more bones."""
    bones, posed = cast(Armature, armature.data).bones, present(armature.pose).bones
    if any(name not in bones or posed[name].rotation_mode != "QUATERNION" for name in rig.names):
        return False
    own = [bones[name] for name in rig.names]
    apart = norm(np.array([bone.head_local for bone in own]) - rig.head)
    is_alike = [bone.parent for bone in own[1:]] == [own[row] for row in rig.parent[1:]]
    return is_alike and bool(apart.max() < SAME_JOINT * _size(rig.head, rig.tail))


def _skins(parts: list[Object], skin: Skin) -> list[Skin]:
    ends = np.cumsum([len(mesh_of(part).vertices) for part in parts])[:-1]
    return list(map(Skin, np.split(skin.joint, ends), np.split(skin.weight, ends)))


def _skin(obj: Object, armature: Object, rig: Rig, skin: Skin) -> None:
    """After the artist's deformers, since the bones were found in what those make."""
    own_mesh(obj)
    active = obj.vertex_groups.active_index
    place = max((n for n, m in enumerate(obj.modifiers, 1) if m.type in DEFORMERS), default=0)
    modifier = armatures.add_skin(obj, armature, rig, skin)
    modifier.name = GROUP
    obj.modifiers.move(obj.modifiers.find(modifier.name), place)
    obj.vertex_groups.active_index = max(active or 0, 0)
    record = SkinRecord.create(obj)
    record.modifier, record.groups = modifier.name, {str(n): x for n, x in enumerate(rig.names)}
    record.as_made = skin_digest(obj, own_weights(obj))
    note_place(obj)


def _unskin(obj: Object) -> None:
    if not SkinRecord.is_on(obj):
        return
    own_mesh(obj)
    for index in reversed(own_groups(obj)):
        obj.vertex_groups.remove(obj.vertex_groups[index])
    if modifier := own_modifier(obj):
        obj.modifiers.remove(modifier)
    SkinRecord(obj).remove()


def _skinned_by(armature: Object) -> set[Object]:
    return {obj for obj in bpy.data.objects if own_armature(obj) == armature and is_placed(obj)}


def _is_painted(obj: Object, weights: Floats) -> bool:
    return bool(own_armature(obj)) and SkinRecord(obj).as_made != skin_digest(obj, weights)


def _holds_work(armature: Object) -> bool:
    """Changed bones, a clip to keep, or something that rides on it, such as a hat."""
    users = bpy.data.user_map(subset=[armature], value_types={"OBJECT"})[armature]
    action = _playing(armature)
    return bool(
        RIG_AS_MADE.get(armature) != rig_digest(armature)
        or has_own_properties(armature)
        or armature.asset_data
        or armature.children
        or strips_of(armature)
        or (action and _is_kept(action))
        or any(u != armature and own_armature(cast(Object, u)) != armature for u in users)
    )


def _keep_motion(parts: list[Object], armature: Object | None) -> str:
    """In hidden copies, which take over the armature."""
    copies = {part: copy_aside(part) for part in parts}
    for part, copy in copies.items():
        copy.data, settings = meshes.copy_of(mesh_of(part)), settings_of(copy).motion
        settings.leader = copies.get(present(settings.leader))
    if armature:
        hand_over(set_aside(armature), copies)
    name = copies[parts[0]].name
    return (
        f"The last armature holds clips or work of yours, so it is kept with the hidden '{name}'."
    )


def _playing(armature: Object) -> Action | None:
    return armature.animation_data.action if armature.animation_data else None


def _is_kept(action: Action) -> bool:
    return action.use_fake_user or CLIP_AS_MADE.get(action) != clip_digest(action)


def _discard(armature: Object) -> None:
    """Its action, unless something else plays that."""
    if action := _playing(armature):
        present(armature.animation_data).action = None
        if not action.users:
            bpy.data.actions.remove(action)


def _stash(armature: Object) -> bool:
    """As Blender's Stash does, but it plays on. Returns whether it was not in the NLA yet."""
    animation, action = present(armature.animation_data), present(_playing(armature))
    if any(strip.action == action for strip in strips_of(armature)):
        return False
    track = animation.nla_tracks.new()
    strip = track.strips.new(action.name, int(action.frame_range[0]), action)
    strip.action_slot, track.name, track.mute = animation.action_slot, action.name, True
    return True


def _clip_name(obj: Object, take: SkinnedTake) -> str:
    return f"{obj.name} {take.understood or 'Directed'}"


def _play(armature: Object, rig: Rig, clip: Clip, frames: range, name: str) -> None:
    armatures.key(armature, rig, replace(clip, first_frame=frames[0]), clip.fps)
    action = present(_playing(armature))
    action.name = name
    CLIP_AS_MADE.set(action, clip_digest(action))
