"""A tree's material slots: bark, foliage, an own leaf, and then any of the artist's.

The trim, the flowers and the fruit are *extras*, which have no fixed place among them.
"""

from collections.abc import Container, Sequence
from itertools import count

import bpy
import numpy as np
from bpy.types import Material, Mesh, Object

from ...core.arrays import Ints
from ...trees.meshing.slots import FLOWERS, FOLIAGE, FRUIT, OWN_LEAF, TRIM
from ..data.objects import mesh_of
from ..store import marks

EXTRAS = {TRIM: "trim", FLOWERS: "flowers", FRUIT: "fruit"}
"""The key of each material that has a slot only while there are faces for it."""


def extra_slots(mesh: Mesh) -> dict[str, int]:
    """By key. The artist may have moved one, or put a material of their own in it."""
    noted, slots = marks.EXTRA_SLOTS.get(mesh) or {}, {}
    kinds = list(map(marks.kind_of, mesh.materials))
    for kind, key in EXTRAS.items():
        if (index := noted.get(key)) is None:
            continue
        if kind in kinds and kinds[index : index + 1] != [kind]:
            slots[key] = kinds.index(kind)
        elif index < len(kinds) and (kinds[index] == kind or kinds[index] not in EXTRAS):
            slots[key] = index
    return slots


def slot_keys(obj: Object) -> list[str]:
    """What each slot is called, whatever extras there are: the others are numbered."""
    extras = extra_slots(obj.data) if isinstance(obj.data, Mesh) else {}
    named, numbers = {index: key for key, index in extras.items()}, count()
    return [named.get(index) or str(next(numbers)) for index in range(len(obj.material_slots))]


def slots_of(obj: Object) -> dict[str, Material]:
    slots = zip(slot_keys(obj), obj.material_slots, strict=True)
    return {key: slot.material for key, slot in slots if slot.material}


def arrange_slots(mesh: Mesh, material: Ints, has_own_leaf: bool) -> Ints:
    """Before faces with these materials are written. Returns their slots. New slots are empty."""
    before, extras = range(len(mesh.materials)), extra_slots(mesh)
    order: list[int | None] = [n for n in before if n not in extras.values()]
    faces, slots = np.bincount(material, minlength=FRUIT + 1), {}
    kept = [
        key
        for kind, key in EXTRAS.items()
        if faces[kind] or (key in extras and _holds_own_material(mesh, key, extras[key]))
    ]
    free = 1 + (OWN_LEAF if has_own_leaf else FOLIAGE)
    order += [None] * (free - len(order)) * bool(kept)
    for key in sorted(kept, key=lambda key: extras.get(key, len(before))):
        slots[key] = min(max(extras.get(key, len(order)), free), len(order))
        order.insert(slots[key], extras.get(key))
        free = slots[key] + 1
    marks.EXTRA_SLOTS.remove(mesh)
    if slots:
        marks.EXTRA_SLOTS.set(mesh, slots)
    if order != list(before):
        _reorder(mesh, order)
    table = [slots.get(EXTRAS.get(kind, ""), kind) for kind in range(len(faces))]
    return np.array(table, material.dtype).take(material)


def slots_from(source: Object, obj: Object) -> dict[str, Material]:
    """The materials of a tree, for one that takes after it. Either may lack an extra."""
    own, extras = slots_of(source), extra_slots(mesh_of(obj))
    known = slots_of(obj) | {key: m for key, m in (marks.SLOTS.get(obj) or {}).items() if m} | own
    numbered = {key: material for key, material in own.items() if key.isdigit()}
    return numbered | {key: known[key] for key in extras if key in known}


def take_materials(obj: Object, source: Object, keys: Container[str] | None = None) -> None:
    """Into all its slots, or those with these keys."""
    materials = slots_from(source, obj)
    for key, slot in zip(slot_keys(obj), obj.material_slots, strict=True):
        if keys is None or key in keys:
            slot.material = materials.get(key)


def _holds_own_material(mesh: Mesh, key: str, index: int) -> bool:
    assigned = (marks.ASSIGNED.get(mesh) or {}).get(key)
    is_overridden = any(obj.material_slots[index].link == "OBJECT" for obj in _users(mesh))
    return is_overridden or mesh.materials[index] not in (None, assigned)


def _reorder(mesh: Mesh, order: Sequence[int | None]) -> None:
    """Each slot takes what the slot of that number had, on the mesh and on its objects."""
    materials = list(mesh.materials)
    overrides = {
        obj: {n: slot.material for n, slot in enumerate(obj.material_slots) if slot.link != "DATA"}
        for obj in _users(mesh)
    }
    while len(mesh.materials) > len(order):
        mesh.materials.pop()
    while len(mesh.materials) < len(order):
        mesh.materials.append(None)
    for index, old in enumerate(order):
        mesh.materials[index] = None if old is None else materials[old]
    for obj, own in overrides.items():
        for slot, old in zip(obj.material_slots, order, strict=False) if own else ():
            slot.link = "OBJECT"
            slot.material = None if old is None else own.get(old)
            slot.link = "OBJECT" if old in own else "DATA"


def _users(mesh: Mesh) -> list[Object]:
    return [obj for obj in bpy.data.objects if obj.data == mesh and obj.is_editable]
