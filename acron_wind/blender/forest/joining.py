"""Join (Ctrl+J) of forests. It brings the others' points, and deletes the objects with their mixes.

Each leaves its layout behind, with the points as they were. Its mix is remembered here.
"""

from collections.abc import Iterable
from typing import NamedTuple

import bpy
import numpy as np
from bpy.types import Object

from ...core.arrays import Bools, Floats, Ints, norm
from ...core.transforms import transformed
from ...scatter.placement import Placements
from ..data.memory import until_load
from ..data.objects import mesh_of, node_modifiers
from ..nodes.forest_sway import is_forest_group, objects_read_by
from ..store.forest import LAYOUT_COLLECTION
from ..store.forest_settings import ForestSettings
from ..store.settings import settings_of
from .known_mix import KnownKind, known_mix
from .mix import give_keys, is_forest
from .points import has_points, read_points
from .wiring import layout_of


class Guest(NamedTuple):
    """A forest as it was last seen."""

    world: Floats
    trees: int
    kinds: list[KnownKind]


_seen: dict[int, Guest] = until_load({})
"""By the `session_uid` of each one's layout."""


def note_forests(objects: Iterable[Object]) -> None:
    """Nothing tells of a Join until they have gone."""
    for obj in filter(is_forest, objects):
        if layout := layout_of(obj):
            trees, kinds = len(mesh_of(obj).vertices), known_mix(settings_of(obj).forest)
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


def _admitted(values: ForestSettings, kinds: list[KnownKind]) -> Ints:
    """(prototypes,) their numbers in this mix. A kind that it lacks is added, with no share."""
    numbers = []
    for kind in kinds:
        own = [each.shown for each in known_mix(values)]
        index = next((n for n, shown in enumerate(own) if {*kind.shown} <= {*shown}), len(own))
        if index == len(own):
            added = kind.add_to(values)
            added.share = added.accepted.share = added.key = 0
            give_keys(values)
        first, shown = sum(map(len, own[:index])), [*own, kind.shown][index]
        numbers += [first + shown.index(each) for each in kind.shown]
    return np.array(numbers)
