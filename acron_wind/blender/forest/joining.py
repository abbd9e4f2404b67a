"""Join (Ctrl+J) of forests. It brings the others' points, and deletes the objects with their mixes.

Each leaves its layout behind, with the points as they were. Its mix is remembered here.
"""

from collections.abc import Iterable
from typing import NamedTuple

import bpy
import numpy as np
from bpy.types import ID, Object

from ...core.arrays import Bools, Floats, Ints, norm
from ...core.transforms import transformed
from ...scatter.placement import Placements
from ..data.memory import until_load
from ..data.objects import mesh_of, node_modifiers
from ..nodes.forest_sway import is_forest_group, objects_read_by
from ..store.forest import LAYOUT_COLLECTION
from ..store.forest_settings import AcceptedKind, ForestSettings, KindSettings, PrototypeItem
from ..store.settings import settings_of
from .mix import give_keys, is_forest
from .points import has_points, read_points
from .wiring import layout_of


class _Pointer(NamedTuple):
    uid: int


Remembered = dict[str, object]
Kind = tuple[Remembered, list[Remembered]]
"""Its settings, and those of its prototypes."""


class Guest(NamedTuple):
    """A forest as it was last seen."""

    world: Floats
    trees: int
    kinds: list[Kind]


_OF_KIND = ("name", "is_own", "scale", *AcceptedKind.__annotations__)
_OF_PROTOTYPE = ("name", *PrototypeItem.__annotations__)
_seen: dict[int, Guest] = until_load({})
"""By the `session_uid` of each one's layout."""


def note_forests(objects: Iterable[Object]) -> None:
    """Nothing tells of a Join until they have gone."""
    for obj in filter(is_forest, objects):
        if layout := layout_of(obj):
            kinds = [
                (
                    _remembered(kind, _OF_KIND),
                    [_remembered(p, _OF_PROTOTYPE) for p in kind.prototypes],
                )
                for kind in settings_of(obj).forest.kinds
            ]
            trees = len(mesh_of(obj).vertices)
            _seen[layout.session_uid] = Guest(np.array(obj.matrix_world), trees, kinds)


def orphaned_layouts() -> list[Object]:
    """Of the forests that have been joined to another, or deleted."""
    layouts = (obj for obj in bpy.data.objects if obj.session_uid in _seen)
    return [obj for obj in layouts if not obj.parent and has_points(mesh_of(obj))]


def with_guests(host: Object, layouts: list[Object]) -> tuple[Placements, list[Object]]:
    """Its trees, with those that Join has brought standing as they did, and their layouts.

    Its mix gains the kinds that they need.
    """
    stand, joined = read_points(host), []
    is_free = np.arange(len(stand.size)) > 0  # The first is its own, whatever is a copy of it.
    for layout in layouts:
        guest = _seen[layout.session_uid]
        own = read_points(layout).take(slice(guest.trees))  # It may share the host's mesh.
        relative = np.linalg.pinv(np.array(host.matrix_world)) @ guest.world
        if rows := _rows_of(own, relative, stand, is_free):
            numbers = _admitted(settings_of(host).forest, guest.kinds)
            own = own if np.allclose(relative, np.eye(4), atol=1e-6) else own.moved(relative)
            prototype = numbers[own.prototype % len(numbers)]
            own = own._replace(position=stand.position[rows], prototype=prototype)
            for whole, part in zip(stand, own, strict=True):
                whole[rows] = part
            is_free[rows] = False
            joined.append(layout)
    return stand, joined


def discard_layout(layout: Object) -> None:
    """With all that was of use only to its forest, so that its trees are taken in just once."""
    sways = [g for g in bpy.data.node_groups if is_forest_group(g) and layout in objects_read_by(g)]
    homes = [LAYOUT_COLLECTION.get(group) for group in sways]
    groups = [modifier.node_group for modifier in node_modifiers(layout, bool)]
    mesh = [layout.data] * (mesh_of(layout).users == 1)
    bpy.data.batch_remove(list(filter(None, (layout, *sways, *homes, *groups, *mesh))))


def _rows_of(own: Placements, relative: Floats, stand: Placements, is_free: Bools) -> slice | None:
    """Join moves a forest's points, and leaves their order and their attributes."""
    if not len(own.size):
        return None
    place = transformed(relative, own.position[0])
    is_there = norm(stand.position - place) < 1e-4 * (np.abs([*place, *own.position[0]]).max() + 10)
    for first in np.flatnonzero(is_there & is_free):
        rows = slice(first, first + len(own.size))
        if np.array_equal(stand.turn[rows], own.turn) and np.array_equal(
            stand.size[rows], own.size
        ):
            return rows
    return None


def _admitted(values: ForestSettings, kinds: list[Kind]) -> Ints:
    """(prototypes,) their numbers in this mix. A kind that it lacks is added, with no share."""
    numbers = []
    for settings, items in kinds:
        wanted = [(item["tree"], item["scale"]) for item in items]
        if not any({*wanted} <= {*_shown_by(kind)} for kind in values.kinds):
            _restore(kind := values.kinds.add(), settings | {"share": 0})
            _restore(kind.accepted, _remembered(kind, tuple(AcceptedKind.__annotations__)))
            for item in items:
                _restore(kind.prototypes.add(), item)
            give_keys(values)
        first = 0
        for kind in values.kinds:
            if {*wanted} <= {*(shown := _shown_by(kind))}:
                numbers += [first + shown.index(each) for each in wanted]
                break
            first += len(shown)
    return np.array(numbers)


def _shown_by(kind: KindSettings) -> list[tuple[object, ...]]:
    return [tuple(_remembered(item, ("tree", "scale")).values()) for item in kind.prototypes]


def _remembered(group: object, names: tuple[str, ...]) -> Remembered:
    """With none of Blender's data, which an undo replaces."""

    def plain(value: object) -> object:
        if isinstance(value, ID):
            return _Pointer(value.session_uid)
        return tuple(value) if isinstance(value, bpy.types.bpy_prop_array) else value

    return {name: plain(getattr(group, name)) for name in names}


def _restore(group: object, values: Remembered) -> None:
    blocks = (*bpy.data.objects, *bpy.data.images, *bpy.data.collections)
    found = {block.session_uid: block for block in blocks}
    for name, value in values.items():
        setattr(group, name, found.get(value.uid) if isinstance(value, _Pointer) else value)
