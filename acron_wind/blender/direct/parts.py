"""Which objects make up one body, and what becomes of the artist's own armature under them."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import cast

import bpy
import numpy as np
from bpy.types import Armature, ArmatureModifier, Object, ViewLayer

from ...core.arrays import Floats, norm
from ...core.transforms import transformed
from ..data import meshes
from ..data.keyframes import all_curves
from ..data.objects import is_linked, is_placed, mesh_of
from ..data.search import SurfaceSearch
from ..store.forest import ForestRecord
from ..store.motion import has_motion
from ..store.plant import is_plant
from ..store.settings import settings_of
from ..store.skinned_motion import IS_RESTED, RIG_AS_MADE, SkinRecord, own_armature

TOUCHING, FARTHEST = 0.02, 1.5
"""Shares of the mesh's size. A part is this near to the rest, and that near to its middle."""
SAMPLES = 200


def has_directed_motion(obj: Object) -> bool:
    return has_motion(mesh_of(obj)) or SkinRecord.is_on(obj)


def is_vegetation(obj: Object) -> bool:
    return is_plant(obj) or ForestRecord.is_on(obj.data)


def followers(obj: Object) -> list[Object]:
    """The meshes that its last motion moved along with it."""
    return [o for o in bpy.data.objects if settings_of(o).motion.leader == obj and is_placed(o)]


def their_armatures(obj: Object) -> list[Object]:
    """The artist's, that deform it."""
    shown = (m for m in obj.modifiers if isinstance(m, ArmatureModifier) and m.show_viewport)
    return [m.object for m in shown if m.object and m.object != own_armature(obj)]


def bound_parts(view_layer: ViewLayer, obj: Object) -> list[Object]:
    """It, and then the meshes that moved with it before or that share its armature."""
    return [
        obj,
        *sorted({*followers(obj), *_on_one_armature(view_layer, obj)}, key=lambda o: o.name),
    ]


def whole_creature(view_layer: ViewLayer, obj: Object) -> list[Object]:
    return [*(parts := bound_parts(view_layer, obj)), *_touching(view_layer, parts)]


def _on_one_armature(view_layer: ViewLayer, obj: Object) -> list[Object]:
    """The other meshes that its armature deforms, or that ride on those bones."""
    rigs = {*_rigs(obj)}
    found = (other for other in view_layer.objects if rigs and rigs & {*_rigs(other)})
    return [other for other in found if _is_free(other, obj)]


def _touching(view_layer: ViewLayer, parts: list[Object]) -> list[Object]:
    """Those of the selected meshes and of the first part's family that are joined to the parts.

    The ground, a pedestal and the next animal of a herd are not.
    """
    obj, found = parts[0], []
    head = obj.parent or obj
    family = dict.fromkeys([*view_layer.objects.selected, head, *head.children_recursive])
    others = [o for o in family if o not in parts and _is_free(o, obj) and not is_linked(o)]
    others = [other for other in others if not their_armatures(other)]
    if not (others and mesh_of(obj).polygons):
        return []
    points, reached = {o: _points(o) for o in (*parts, *others)}, parts.copy()
    body = np.concatenate([points[part] for part in parts])
    size = float(norm(np.ptp(body, axis=0)))
    others = [other for other in others if not _is_scenery(points[other], body)]
    for part in reached:
        for other in [o for o in others if o not in found]:
            if _touch({o: points[o] for o in (part, other)}, TOUCHING * size):
                found.append(other)
                reached.append(other)
    return sorted(found, key=lambda other: other.name)


def playing_armatures(parts: list[Object]) -> list[Armature]:
    """The artist's whose bones are animated. A gait on top of their clip would be neither."""
    rigs = dict.fromkeys(rig for part in parts for rig in their_armatures(part))
    keyed = (r for r in rigs if any(c.data_path.startswith("pose.") for c in all_curves(r)))
    found = (cast(Armature, rig.data) for rig in keyed if not is_linked(rig))
    return [data for data in found if data.pose_position == "POSE" or IS_RESTED.is_on(data)]


def rested_for(parts: list[Object]) -> list[Armature]:
    """Those that are in Rest Position for the motion of these meshes, and of no others."""
    others = (o for o in bpy.data.objects if o not in parts and settings_of(o).motion.creature)
    needed = {rig for other in others if not other.hide_render for rig in their_armatures(other)}
    rigs = {rig for part in parts for rig in their_armatures(part)} - needed
    return [cast(Armature, rig.data) for rig in rigs if IS_RESTED.is_on(rig.data)]


def set_resting(armatures: Iterable[Armature], is_resting: bool) -> None:
    for data in armatures:
        data.pose_position = "REST" if is_resting else "POSE"
        IS_RESTED.set(data, True) if is_resting else IS_RESTED.remove(data)


@contextmanager
def posed_as(woken: list[Armature], rested: list[Armature]) -> Iterator[None]:
    """As they will stand under the new motion."""
    before = {data: data.pose_position for data in (*woken, *rested)}
    for data in before:
        data.pose_position = "REST" if data in rested else "POSE"
    try:
        yield
    finally:
        for data, position in before.items():
            data.pose_position = position


def _rigs(obj: Object) -> list[Object]:
    parent = obj.parent
    rides = parent and obj.parent_type == "BONE" and not RIG_AS_MADE.is_on(parent)
    return [*their_armatures(obj), *([parent] if parent and rides else [])]


def _is_free(other: Object, obj: Object) -> bool:
    """Whether it is a plain mesh in sight, no duplicate of this one, and not directed itself."""
    if other.type != "MESH" or other.data == obj.data or not other.visible_get():
        return False
    is_taken = RIG_AS_MADE.is_on(other.parent) or has_directed_motion(other)
    return bool(mesh_of(other).polygons) and not (is_taken or is_vegetation(other))


def _points(obj: Object) -> Floats:
    return transformed(np.array(obj.matrix_world), meshes.read(mesh_of(obj), "position"))


def _is_scenery(points: Floats, body: Floats) -> bool:
    spread, own = np.ptp(points, axis=0), np.ptp(body, axis=0)
    is_beneath = points[:, 2].max() < body[:, 2].min() + 0.1 * own[2]
    is_stood_on = is_beneath and (spread[:2] > 0.7 * own[:2]).all()
    is_twin = len(points) == len(body) and np.allclose(norm(spread), norm(own), rtol=0.3)
    is_far = norm(points - body.mean(axis=0)).max() > FARTHEST * norm(own)
    return bool(is_stood_on or is_twin or is_far)


def _touch(pair: dict[Object, Floats], within: float) -> bool:
    """Whether a vertex of either is that near to the other's surface."""
    for obj, own, other in zip(pair, pair.values(), reversed(pair.values()), strict=True):
        middle, half = (own.max(axis=0) + own.min(axis=0)) / 2, np.ptp(own, axis=0) / 2
        near = other[(np.abs(other - middle) < half + within).all(axis=1)]
        if len(near := near[:: 1 + len(near) // SAMPLES]):
            search = SurfaceSearch(own, meshes.read_triangles(mesh_of(obj)))
            if norm(search(near)[0] - near).min() < within:
                return True
    return False
