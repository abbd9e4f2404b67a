"""A tree's materials, made once in a file and shared by all the trees that look alike."""

from collections.abc import Callable, Iterable
from functools import cache

import bpy
from bpy.types import Material, Mesh, Object, ShaderNodeTexImage

from ...trees.meshing.slots import OWN_LEAF
from ...trees.recipe import Recipe
from ..data.objects import mesh_of, present
from ..nodes.materials import make_exportable
from ..store import marks
from ..store.digests import as_made_digest, level_source
from ..store.old_materials import is_as_0_1_made
from .dates import have_dates_changed, redated_material
from .edits import is_material_edited, own_plant_digest
from .looks import Look, bark_look, extra_look, foliage_look
from .model import Plant
from .slots import EXTRAS, extra_slots, slots_of, take_materials


def assign_materials(
    plant: Plant, recipe: Recipe, before: Recipe | None = None, is_draft: bool = False
) -> None:
    """Fill the slots, leaving alone any material that the artist put there or has edited.

    `before` is the recipe that they show now.
    """
    looks = _looks(plant, recipe, before or recipe, is_draft)
    extras = _extra_looks(plant, recipe, before or recipe, is_draft)
    _assign(plant.mesh, by_key := {str(look.kind): look for look in looks} | extras)
    _redate(plant, by_key, have_dates_changed(recipe, before or recipe))
    slots, leaf = plant.mesh.materials, plant.settings.leaf_object
    if leaf and len(slots) == OWN_LEAF:
        slots.append(None)
    if leaf and not slots[OWN_LEAF]:
        slots[OWN_LEAF] = leaf.active_material


def hiding_material(plant: Plant, kind: int) -> Material | None:
    """The artist's own or edited one, if its bark or its leaves have one."""
    if not (slots := plant.obj.material_slots[kind : kind + 1]):
        return None
    material, assigned = slots[0].material, marks.ASSIGNED.get(plant.mesh) or {}
    if not material or material != assigned.get(str(kind)):
        return material
    return material if marks.AS_MADE.is_on(material) and is_material_edited(material) else None


def use_painted_material(plant: Plant, recipe: Recipe, kind: int) -> None:
    """In place of the `hiding_material`, which is kept in the file."""
    if not (hiding := hiding_material(plant, kind)):
        return
    look, assigned = _looks(plant, recipe, recipe, False)[kind], _assigned(plant.mesh)
    unedited = (m for m in _originals() if look.is_shown_by(m) and not is_material_edited(m))
    last, material = assigned.get(str(kind)), next(unedited, None) or look.make()
    plant.obj.material_slots[kind].link = "DATA"
    plant.mesh.materials[kind] = material
    marks.ASSIGNED.set(plant.mesh, assigned | {str(kind): material})
    hiding.use_fake_user |= hiding.is_editable
    discard_unused([last])


def carry_materials(old: Mesh, new: Mesh) -> None:
    """But for slots that Separate or Join has renumbered, which would put leaves on the bark."""
    extras, kinds = extra_slots(old), enumerate(map(marks.kind_of, old.materials))
    movable = [slot for slot in extras.values() if slot >= OWN_LEAF]
    if all(kind in (None, slot) for slot, kind in kinds if slot not in movable):
        for material in old.materials:
            new.materials.append(material)
        if extras:
            marks.EXTRA_SLOTS.set(new, extras)
    marks.ASSIGNED.set(new, marks.ASSIGNED.get(old) or {})


def share_materials(obj: Object, source: Object) -> None:
    """For a new level or prototype, whose mesh has carried the source's slots."""
    mesh = mesh_of(obj)
    for _ in range(len(mesh.materials), min(len(source.material_slots), OWN_LEAF)):
        mesh.materials.append(None)
    recipe, taken = Plant(obj).record.recipe, slots_of(source)
    looks = _extra_looks(Plant(obj), recipe, recipe, False)
    _assign(mesh, {key: look for key, look in looks.items() if key not in taken})
    take_materials(obj, source)


def discard_unused(materials: Iterable[Material | None]) -> None:
    """With the images that were painted for them. One that may hold work is kept in the file."""
    for material in [material for material in set(materials) if material and not material.users]:
        if is_material_edited(material) or marks.IS_FROM_0_1.is_on(material):
            material.use_fake_user = True
            continue
        nodes = present(material.node_tree).nodes
        images = {node.image for node in nodes if isinstance(node, ShaderNodeTexImage)}
        images -= set((marks.OWN_IMAGES.get(material) or {}).values())
        bpy.data.materials.remove(material)
        bpy.data.batch_remove([image for image in images if image and not image.users])


def update_materials(materials: Iterable[Material | None]) -> None:
    """Let Blender's exporters read those that an earlier release made. They look as they did."""
    old = [m for m in set(materials) if m and m.is_editable and marks.LOOK.is_on(m)]
    if not (old := [material for material in old if not marks.AS_MADE.is_on(material)]):
        return
    levels = [level for level in Plant.among(bpy.data.objects) if level.is_made_level]
    current = [level for level in levels if is_level_current(level)]
    for material in old:
        is_as_made = is_as_0_1_made(material)
        make_exportable(material)
        if marks.is_billboard(material):  # 0.1 noted the names of the others.
            marks.FIRST_NAME.set(material, material.name)
        marks.AS_MADE.set(material, as_made_digest(material) if is_as_made else "")
        marks.IS_FROM_0_1.set(material, True)
    for level in current:
        marks.LEVEL_SOURCE.set(level.obj, source_digest(level.tree))


def is_level_current(level: Plant) -> bool:
    return marks.LEVEL_SOURCE.get(level.obj) == source_digest(level.tree)


def source_digest(tree: Plant) -> str:
    """Of all that its levels take from it."""
    if tree.is_adopted:
        return own_plant_digest(tree)
    record = tree.record
    return level_source(
        tree.obj, record.growth_digest, record.positions_digest + record.edits_digest
    )


def _looks(plant: Plant, recipe: Recipe, before: Recipe, is_draft: bool) -> tuple[Look, Look]:
    return bark_look(plant, recipe, before, is_draft), foliage_look(recipe, before, is_draft)


def _extra_looks(plant: Plant, recipe: Recipe, before: Recipe, is_draft: bool) -> dict[str, Look]:
    """For the extra slots that it has."""
    slots = extra_slots(plant.mesh)
    kinds = {key: kind for kind, key in EXTRAS.items() if key in slots}
    return {key: extra_look(kind, plant, recipe, before, is_draft) for key, kind in kinds.items()}


def _assign(mesh: Mesh, looks: dict[str, Look]) -> None:
    """`looks` are by the keys of `marks.ASSIGNED`."""
    slots, assigned, extras = mesh.materials, _assigned(mesh), extra_slots(mesh)
    earlier = set(assigned.values())
    update_materials([*slots, *earlier])
    for key in EXTRAS.values() - extras.keys():
        assigned.pop(key, None)
    unmade, is_edited = {}, cache(is_material_edited)
    for key, look in looks.items():
        last = assigned.get(key)
        if (index := _slot_of(mesh, key, last)) == len(slots):
            slots.append(None)
        if slots[index] in (None, last):
            found = look.own_material or _find(look, last, earlier, is_edited)
            if not found and last and _is_spare(last, slots[index], look) and not is_edited(last):
                # It stays in its slot, so that Blender need not evaluate the mesh again.
                earlier.remove(last)
                found = look.make(last)
            if not found:
                unmade[key] = index
            if slots[index] != found:
                slots[index] = found
            assigned.pop(key, None)
            assigned |= {key: found} if found else {}

    in_use = {key: m for key, m in assigned.items() if key.isdigit() or key in extras}
    left = earlier - set(in_use.values())
    worked_on = {f"earlier {n}": m for n, m in enumerate(filter(is_edited, left))}
    marks.ASSIGNED.set(mesh, in_use | worked_on)
    # First, so that a new material takes the name of the one that it replaces.
    discard_unused(left)
    for key, index in unmade.items():
        slots[index] = in_use[key] = looks[key].make()
        marks.ASSIGNED.set(mesh, in_use | worked_on)


def _redate(plant: Plant, looks: dict[str, Look], are_dates_new: bool) -> None:
    """Materials that hide their looks still follow its dates. One that the artist has brought from
    elsewhere keeps its own until they are changed."""
    assigned = _assigned(plant.mesh)
    for key, look in looks.items():
        slot = plant.obj.material_slots[_slot_of(plant.mesh, key, assigned.get(key))]
        is_assigned = (worn := slot.material) == assigned.get(key)
        if not worn or look.is_shown_by(worn) or not (is_assigned or are_dates_new):
            continue
        if (dated := redated_material(plant, worn, look)) != worn:
            slot.material = dated
            if is_assigned and slot.link == "DATA":
                marks.ASSIGNED.set(plant.mesh, assigned := assigned | {key: dated})


def _slot_of(mesh: Mesh, key: str, material: Material | None) -> int:
    """Separate and Join renumber the slots."""
    if key in (extras := extra_slots(mesh)):
        return extras[key]
    usual = int(key)
    holding = [n for n, other in enumerate(mesh.materials) if material and other == material]
    return holding[0] if holding and usual not in holding else usual


def _is_spare(material: Material, in_slot: Material | None, look: Look) -> bool:
    """Whether only one slot and that mesh's mark use it, so that it may take this look."""
    is_free = material.is_editable and material == in_slot and material.users == 2
    return is_free and marks.NODES.is_on(material) and look.has_occasion_of(material)


def _find(
    look: Look, last: Material | None, earlier: set[Material], is_edited: Callable[[Material], bool]
) -> Material | None:
    """The artist's work on a material outlasts any change but that of its occasion."""
    if look.is_shown_by(last):
        return last
    for material in filter(None, (last, *earlier)):
        if look.has_occasion_of(material) and is_edited(material):
            if material.is_editable:
                look.note_occasion(material)
            return material
    return next(filter(look.is_shown_by, (*earlier, *_originals())), None)


def _assigned(mesh: Mesh) -> dict[str, Material]:
    return {key: m for key, m in (marks.ASSIGNED.get(mesh) or {}).items() if m}


def _originals() -> list[Material]:
    """Those that the add-on made, without the artist's copies of them."""
    return [m for m in bpy.data.materials if marks.FIRST_NAME.get(m) == m.name]
