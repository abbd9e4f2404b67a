"""A curve, an instance or a Mirror's copy can hold no wind data.

So a mesh, the *stand-in*, takes the place of the object that makes them, its *source*, which is
hidden meanwhile and otherwise left as it is.
"""

from collections import defaultdict
from typing import Any, NamedTuple

import bpy
import numpy as np
from bpy.types import Mesh, Object, Scene

from ...core.arrays import Floats
from ...core.digests import digest
from ...core.transforms import square
from ..data import meshes
from ..data.objects import hide, is_placed, link_beside, mesh_of, present, set_aside
from ..plant.coordinates import discard_unused_copies
from ..plant.edits import carries_work, is_hidden_work, is_set_up
from ..plant.model import Plant
from ..plant.workshop import passing_object
from ..store.adoption import (
    HOLD,
    KEPT_STAND_IN,
    MARK,
    ROOT,
    STOOD_FOR,
    WAS_HIDDEN,
    has_motion_settings,
)
from ..store.attributes import COLUMNS, PIVOT
from ..store.plant import is_plant
from ..store.records import copy_own_properties
from .generated import PLACEMENT, generate, instances_its_children
from .reading import curve_points, has_bevel, read_splines

_PARENTING = ("parent", "parent_type", "parent_bone", "parent_vertices", "matrix_parent_inverse")
_RAYS = ("camera", "diffuse", "glossy", "transmission", "volume_scatter", "shadow")


class Origin(NamedTuple):
    """How a stand-in came from its source."""

    digest: str
    """Of the mesh that the source gave. It is empty for one that 0.1 made."""
    applied: Floats
    """(4, 4) the transform that has been applied to that mesh since."""

    def is_behind(self, mesh: Mesh) -> bool:
        """Whether the source, which now gives this mesh, is known to have changed."""
        return self.digest not in ("", content_digest(mesh))

    def note(self, plant: Plant) -> None:
        record = plant.record
        record.source_digest = self.digest
        record.from_source = (record.to_grown @ self.applied).ravel().tolist()


def origin_of(plant: Plant) -> Origin:
    record, applied = plant.record, np.eye(4)
    if record.from_source:
        applied = square(record.matrix) @ np.reshape(record.from_source, (4, 4))
    is_same = np.allclose(applied, np.eye(4), atol=1e-4)
    return Origin(record.source_digest, np.eye(4) if is_same else applied)


def with_stand_ins(scene: Scene, objects: list[Object]) -> list[Object]:
    """With each source that has one replaced by its stand-in."""
    swaying = sorted(filter(is_plant, reversed(scene.objects[:])), key=lambda o: not o.hide_render)
    stand_ins = {STOOD_FOR.get(obj): obj for obj in swaying}
    return [stand_ins.get(obj, obj) for obj in objects]


def kept_stand_in(source: Object, mesh: Mesh) -> Object | None:
    """The one that Remove Wind set aside, if it has the shape of the source's mesh."""
    if not is_placed(kept := KEPT_STAND_IN.get(source)) or is_plant(kept) or STOOD_FOR.is_on(kept):
        return None
    return kept if _have_one_shape(mesh, mesh_of(kept)) else None


def splines_in(obj: Object, to_plant: Floats) -> list[Floats]:
    """Of the curve that a mesh stands in for, if that still runs along them."""
    if not ((curve := STOOD_FOR.get(obj)) and has_bevel(curve)):
        return []
    drawn = np.pad(curve_points(curve), ((0, 0), (0, 1)), constant_values=1)
    if not 0 < len(drawn) == len(own := meshes.read_points(mesh_of(obj))[: len(drawn)]):
        return []
    applied = np.linalg.lstsq(drawn, own, rcond=None)[0]
    fits = np.abs(drawn @ applied - own).max() < 0.01 * np.ptp(own, axis=0).max()
    to_plant = to_plant @ np.array(obj.matrix_world)
    return read_splines(curve, to_plant @ square(applied.T)) if fits else []


def stand_in(heirs: dict[Object, Object]) -> None:
    """Put each source's new or kept stand-in in its place."""
    for source, obj in heirs.items():
        if is_placed(obj):
            obj.name = obj.name.removesuffix(" (edited)")
            _show(obj, is_rendered=True)
        else:
            obj.name = f"{source.name} Wind"
            _take_after(source, obj)
            link_beside(source, obj)
        KEPT_STAND_IN.remove(source)
        STOOD_FOR.set(obj, source)
        WAS_HIDDEN.set(obj, source.hide_render)
        hide(source)
    _hand_over(heirs)


def restore_sources(objects: list[Object], origins: dict[Object, Origin]) -> list[Object]:
    """For objects that have lost their wind. Returns them, with sources for their stand-ins.

    A duplicate is left as a plain mesh, and so is a stand-in while its source has another.
    """
    in_use = {STOOD_FOR.get(o) for o in bpy.data.objects if is_plant(o) and not o.hide_render}
    pieces: dict[Object, list[Object]] = defaultdict(list)
    for obj in sorted(filter(STOOD_FOR.is_on, objects), key=lambda obj: obj.name):
        source, was_hidden = STOOD_FOR.get(obj), WAS_HIDDEN.get(obj)
        STOOD_FOR.remove(obj)
        WAS_HIDDEN.remove(obj)
        if is_placed(source) and source not in in_use:
            _show(source, is_rendered=not was_hidden)
            if source not in pieces or obj.matrix_world == pieces[source][0].matrix_world:
                pieces[source].append(obj)
    sources = {obj: source for source in pieces for obj in pieces[source]}
    shown = [sources.get(obj, obj) for obj in objects]
    _hand_over(sources)
    for source, (*_, obj) in pieces.items():
        _unapply(source, origins[obj].applied)
    for obj in [o for o, source in sources.items() if _holds_work(o, source, origins[o].digest)]:
        KEPT_STAND_IN.set(sources.pop(obj), set_aside(obj))
    bpy.data.batch_remove([*sources, *(mesh for mesh in map(mesh_of, sources) if mesh.users == 1)])
    discard_unused_copies()
    return shown


def content_digest(mesh: Mesh) -> str:
    """Of all its layers and materials, but for its wind and the corrections to that."""
    parts: list[object] = [[material.name for material in mesh.materials if material]]
    layer: Any
    for layer in sorted(mesh.attributes, key=lambda layer: layer.name):
        is_shown = not layer.name.startswith(".") and layer.name not in (
            *COLUMNS,
            PIVOT,
            MARK,
            ROOT,
        )
        if (is_shown or is_hidden_work(layer.name) or layer.name == ".corner_vert") and layer.data:
            # Edit Mode drops the faces' materials and sharpness where they are all 0.
            values = meshes.read_numbers(layer)
            is_idle = layer.name in ("material_index", "sharp_face") and not values.any()
            parts += [] if is_idle else [layer.name, values]
    return digest(*parts)


def is_worked_mesh(mesh: Mesh, made_as: str) -> bool:
    """Whether it holds more than its source gave it, corrections aside."""
    with passing_object(mesh) as obj:
        has_groups = any(group.name != HOLD for group in obj.vertex_groups)
    has_more = has_groups or mesh.shape_keys or carries_work(mesh)
    return bool(has_more or content_digest(mesh) != made_as)


def _have_one_shape(mesh: Mesh, other: Mesh) -> bool:
    own, theirs = meshes.read_points(mesh), meshes.read_points(other)
    return 0 < len(own) == len(theirs) and np.allclose(own, theirs, atol=1e-6)


def _holds_work(obj: Object, source: Object, made_as: str) -> bool:
    mesh = mesh_of(obj)
    if obj.modifiers or obj.vertex_groups or has_motion_settings(obj) or is_set_up(obj, source):
        return True
    if MARK in mesh.attributes or ROOT in mesh.attributes:
        return True
    for made in () if made_as else generate({source: source}).real.values():
        if _have_one_shape(made, mesh):  # Another Blender may have rounded otherwise.
            meshes.write(made, "position", "FLOAT_VECTOR", meshes.read_points(mesh))
        made_as = content_digest(made)
        bpy.data.meshes.remove(made)
    return is_worked_mesh(mesh, made_as)


def _show(obj: Object, is_rendered: bool) -> None:
    obj.hide_render, obj.hide_viewport = not is_rendered, False
    if obj.name in present(bpy.context.view_layer).objects:
        obj.hide_set(False)


def _take_after(source: Object, obj: Object) -> None:
    """What moves it, and what materials and renders read of it."""
    for name in ("color", "pass_index", "is_holdout", *(f"visible_{ray}" for ray in _RAYS)):
        setattr(obj, name, getattr(source, name))
    copy_own_properties(source, obj)
    for constraint in source.constraints:
        obj.constraints.copy(constraint)
    if (keys := source.animation_data) and keys.action:
        own = present(obj.animation_data_create())
        own.action, own.action_slot = keys.action, keys.action_slot


def _hand_over(heirs: dict[Object, Object]) -> None:
    """Each one's transform, its parent and its children, such as a Sapling tree's leaves."""
    for old, heir in heirs.items():
        for name in (*_PARENTING, "rotation_mode", *PLACEMENT, *(f"delta_{n}" for n in PLACEMENT)):
            if hasattr(old, name):
                setattr(heir, name, getattr(old, name))
    givers = {old for old in heirs if not instances_its_children(old)}
    for child in [obj for obj in bpy.data.objects if obj.parent in givers]:
        inverse = child.matrix_parent_inverse.copy()
        child.parent, child.matrix_parent_inverse = heirs[present(child.parent)], inverse


def _unapply(source: Object, applied: Floats) -> None:
    """What was applied to its stand-in's mesh, it must hold in its own transform."""
    if not np.array_equal(applied, np.eye(4)):
        source.matrix_basis @= (matrix := meshes.as_matrix(applied))
        for child in () if instances_its_children(source) else source.children:
            child.matrix_parent_inverse = matrix.inverted_safe() @ child.matrix_parent_inverse
