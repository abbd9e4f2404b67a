"""Directed motion as bones: which armature, groups and action are the add-on's."""

from collections.abc import Sequence
from typing import cast

import numpy as np
from bpy.types import Action, Armature, ArmatureModifier, Object

from ...core.arrays import Floats
from ...core.digests import digest
from ..data import meshes
from ..data.objects import mesh_of, present, without_number
from .keys import Key
from .motion import curve_digest, curves_in
from .records import Field, Record

RIG_AS_MADE = Key[str]("acron_wind_bones")
"""On an armature object that Direct Motion made: its `rig_digest` then."""
CLIP_AS_MADE = Key[str]("acron_wind_clip")
"""On an action of that armature: its `clip_digest` then."""
IS_RESTED = Key[bool]("acron_wind_rested")
"""On the artist's own armature, while it is in Rest Position for a creature's motion."""


class SkinRecord(Record):
    """On a mesh object. It does not point at the armature, which would then outlive deletion."""

    KEY, WHAT = "acron_wind_skin", "motion"

    modifier = Field[str]()
    groups = Field[dict[str, str]]()
    as_made = Field[str]()
    """Its `skin_digest` then."""
    watched = Field[Sequence[float]](())
    basis = Field[Sequence[float]](())
    """Some vertices' places and the object's transform, flattened, as they were last seen."""


def own_modifier(obj: Object) -> ArmatureModifier | None:
    """It is known by its armature, and by its name once that is deleted."""
    if not (record := SkinRecord.find(obj)):
        return None
    found = (m for m in obj.modifiers if isinstance(m, ArmatureModifier))
    own = (
        m for m in found if (RIG_AS_MADE.is_on(m.object) if m.object else m.name == record.modifier)
    )
    return next(own, None)


def own_armature(obj: Object) -> Object | None:
    return modifier.object if (modifier := own_modifier(obj)) else None


def own_groups(obj: Object) -> list[int]:
    """Renaming a bone renames its group."""
    names = set(SkinRecord(obj).groups.values())
    if armature := own_armature(obj):
        names.update(cast(Armature, armature.data).bones.keys())
    return [group.index for group in obj.vertex_groups if group.name in names]


def own_weights(obj: Object) -> Floats:
    """(weights, 3) each one's vertex, place among our groups, and value."""
    return meshes.read_weights(mesh_of(obj), own_groups(obj))


def skin_digest(obj: Object, weights: Floats) -> str:
    """With its `own_weights`."""
    own = own_modifier(obj)
    return digest(weights, own and (own.use_deform_preserve_volume, own.vertex_group))


def rig_digest(armature: Object) -> str:
    """Of its bones, but for what a visit to Edit Mode does to their last digits."""
    bones, posed = cast(Armature, armature.data).bones, present(armature.pose).bones
    ends = np.array([(bone.head_local, bone.tail_local) for bone in bones]).reshape(-1, 3)
    axes = np.array([bone.x_axis for bone in bones])
    animation = armature.animation_data
    return digest(
        [(bone.name, bone.parent and bone.parent.name, bone.use_deform) for bone in bones],
        *(np.rint(x * 500 / np.abs(x).max(initial=1e-9)).astype(np.int32) for x in (ends, axes)),
        [(len(bone.constraints), bone.rotation_mode, bool(bone.custom_shape)) for bone in posed],
        (len(armature.constraints), len(animation.drivers) if animation else 0),
    )


def clip_digest(action: Action) -> str:
    """Of its curves and its name, less the number that Blender gives a copy."""
    curves = [curve_digest(curve) for _, curve in curves_in(action)]
    return digest(without_number(action.name), curves, len(action.pose_markers))
