"""Directed motion: which of a mesh's shape keys and curves are the add-on's."""

from collections.abc import Iterator

from bpy.types import Action, ActionChannelbag, FCurve, Key, Mesh, ShapeKey
from bpy_extras.anim_utils import action_get_channelbag_for_slot

from ...core.digests import digest
from ..data.keyframes import all_curves, strips_of
from ..data.shape_keys import key_points
from .records import Field, Record

GROUP = "Directed Motion"
"""Of its curves, and its NLA track."""


class MotionRecord(Record):
    """On a mesh's shape keys."""

    KEY, WHAT = "acron_wind_motion", "motion"

    names = Field[dict[str, str]](stored_as="keys")
    action = Field[Action | None]()
    made_basis = Field[bool]()
    made_animation = Field[bool]()
    as_made = Field("")
    """Its `motion_digest` then. 0.1 kept none."""


def has_motion(mesh: Mesh) -> bool:
    return MotionRecord.is_on(mesh.shape_keys)


def own_keys(mesh: Mesh) -> list[ShapeKey]:
    """A key that has been renamed is known by its curve, and one with no curve by its name."""
    if not ((keys := mesh.shape_keys) and (record := MotionRecord.find(keys))):
        return []
    names = set(record.names.values())
    paths = {curve.data_path for _, curve in curves_in(record.action) if is_own_curve(curve)}
    return [k for k in keys.key_blocks[1:] if k.name in names or k.path_from_id("value") in paths]


def is_own_curve(curve: FCurve) -> bool:
    return curve.group is not None and curve.group.name == GROUP


def curves_in(action: Action | None) -> Iterator[tuple[ActionChannelbag, FCurve]]:
    for slot in action.slots if action else ():
        if bag := action_get_channelbag_for_slot(action, slot):
            yield from ((bag, curve) for curve in bag.fcurves[:])


def motion_digest(keys: Key, own: list[ShapeKey]) -> str:
    """Of all that would go with these keys: their shapes, and what animates or rests on them."""
    paths = tuple(key.path_from_id() for key in own)
    strips = [strip for strip in strips_of(keys) if strip.action == MotionRecord(keys).action]
    return digest(
        [(digest(key_points(key)), key.vertex_group) for key in own],
        sum(key.relative_key in own for key in keys.key_blocks),
        [(strip.frame_start, strip.frame_end, len(strip.modifiers)) for strip in strips],
        [curve_digest(curve) for curve in all_curves(keys) if curve.data_path.startswith(paths)],
    )


def curve_digest(curve: FCurve) -> str:
    points = [(point.co[:], point.interpolation) for point in curve.keyframe_points]
    return digest(points, len(curve.modifiers), curve.extrapolation)
