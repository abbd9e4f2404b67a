"""A forest's prototypes: trees that stand still in a hidden collection, with their levels.

They have no sway modifier, since the forest sways each instance for itself. An untouched one is
replaced when its order changes. One that the artist has worked on is changed in place, if at all.
"""

from contextlib import suppress
from dataclasses import replace

import numpy as np
from bpy.types import Collection, Object, Scene
from mathutils import Matrix

from ...core.steps import Steps, finished
from ...errors import AcronError
from ...trees.recipe import Recipe
from ..data import meshes
from ..data.objects import hidden_collection, is_linked, is_placed, mesh_of, present
from ..data.units import scene_unit
from ..plant.edits import (
    is_object_worked_on,
    is_worked_on,
    note_as_made,
    own_modifiers_digest,
    own_plant_digest,
)
from ..plant.following import follow_edits, retune, update_plant
from ..plant.gains import stop_gains
from ..plant.grass import grass_modifiers
from ..plant.growing import new_plant, reshape, skeleton_of, wanted_recipe, write_tree
from ..plant.levels import are_current, discard, making_levels, remove_levels
from ..plant.materials import share_materials
from ..plant.merging import merged, settle
from ..plant.model import Plant
from ..plant.own_levels import name_of
from ..plant.preparing import Foreseen, prepared
from ..plant.recipes import show_recipe
from ..plant.shapers import SITE_SHAPERS, set_shaper
from ..plant.slots import EXTRAS, slots_from, slots_of, take_materials
from ..plant.sowing import sowing
from ..store import marks
from ..store.forest import OrderRecord
from .orders import Order, with_changes
from .stance import crown_radius


def provide(scene: Scene, order: Order, had: Object | None, reclaims: bool) -> Object:
    """A prototype with current levels: the one that a forest `had`, a spare one, or a new one.

    If the forest `reclaims`, one that was worked on and has since been left unused comes first.
    """
    prototype = _found(scene, order, had, reclaims) or finished(_making(scene, order))
    if not mesh_of(prototype).polygons:
        raise AcronError(f"'{prototype.name}' has no faces. Delete it, and Update Prototypes.")
    if not is_linked(prototype):
        follow_wood(prototype, order)
        _follow_shape(prototype, order)
        refresh_levels(prototype)
    return prototype


def readying(scene: Scene, order: Order, had: Object | None, reclaims: bool) -> Steps[None]:
    """The slow part of `provide`, ahead of it. It changes the shape of no tree that is in use."""
    if not (prototype := _found(scene, order, had, reclaims)):
        _follow_shape(prototype := (yield from _making(scene, order)), order)
    if order.has_shape_of(prototype) and mesh_of(prototype).polygons and not is_linked(prototype):
        yield from _refreshing_levels(prototype)


def _found(scene: Scene, order: Order, had: Object | None, reclaims: bool) -> Object | None:
    unit, stock = scene_unit(scene), list(filter(order.was_given_to, _stock(scene)))

    def is_right(obj: Object) -> bool:
        return order.has_shape_of(obj) and (not order.recipe or Plant(obj).record.unit == unit)

    if is_placed(had) and order.was_given_to(had) and (is_right(had) or _has_work(had)):
        return had
    unused = (obj for obj in stock if reclaims and obj.users == 1 and _has_work(obj))
    # Another forest may still play an outdated one through the groups that it was saved with.
    spare = (obj for obj in stock if is_right(obj) and not (is_outdated(obj) or _has_work(obj)))
    return next(unused, None) or next(spare, None)


def refresh_levels(prototype: Object) -> None:
    finished(_refreshing_levels(prototype))


def _refreshing_levels(prototype: Object) -> Steps[None]:
    for modifier in [*Plant(prototype).wind_modifiers, *grass_modifiers(prototype)]:
        prototype.modifiers.remove(modifier)
    if has_stale_levels(prototype):
        yield from making_levels([Plant(prototype)])


def follow_wood(prototype: Object, order: Order) -> None:
    """But for the sliders that the artist has set on it."""
    source = order.merged_plant
    if not (new := source.record.recipe if source else order.recipe) or is_linked(prototype):
        return
    plant, old = Plant(prototype), _last_recipe(prototype, new)
    if (old.species.wind, old.gains) != (new.species.wind, new.gains):
        wanted = with_changes(new, old, plant.record.recipe)
        for level in plant.lod_chain:
            retune(level, wanted.species.wind, wanted.gains)
            show_recipe(level, level.record.recipe)
        OrderRecord.of(prototype).recipe = old.with_wood(new.species.wind, new.gains)


def has_stale_levels(prototype: Object) -> bool:
    if not (plant := Plant.of(prototype)) or is_linked(prototype):
        return False
    return not (are_current(plant) and all(is_placed(level.obj) for level in plant.made_levels))


def is_outdated(obj: Object | None) -> bool:
    return any(plant.is_outdated for plant in Plant.among([obj]))


def update(prototype: Object, source: Object | None, variant: int) -> None:
    """Bring one that an earlier release made, and its source, up to this one."""
    if OrderRecord.of(prototype, source, variant).recipe and not marks.SLOTS.is_on(prototype):
        note_as_made(prototype)
    for obj in (prototype, source):
        if is_outdated(obj) and not is_linked(present(obj)):
            update_plant(Plant(present(obj)))


def prototype_collections(scene: Scene) -> list[Collection]:
    """Appending a forest brings another."""
    found = filter(marks.PROTOTYPES.is_on, scene.collection.children_recursive)
    return [each for each in found if each.is_editable and not each.override_library]


def prototype_collection(scene: Scene) -> Collection:
    if not prototype_collections(scene):
        marks.PROTOTYPES.set(collection := hidden_collection("Forest Prototypes"), True)
        scene.collection.children.link(collection)
    return prototype_collections(scene)[0]


def discard_unused(scene: Scene) -> None:
    """Those that nothing points at, and the levels of deleted ones, unless they hold work."""
    for level in Plant.among(o for each in prototype_collections(scene) for o in each.objects):
        if marks.LEVEL.is_on(level.obj) and not (
            is_placed(level.obj.parent) or is_worked_on(level)
        ):
            discard(level)
    for obj in _stock(scene):
        if obj.users == 1 and not _has_work(obj):
            remove_levels(Plant(obj))
            discard(Plant(obj))


def show_beside(scene: Scene, east: float) -> None:
    """Unhide the prototypes, with their row clear of everything up to this X."""
    row = _stock(scene)
    x = east + 4 * max(map(crown_radius, row), default=0.0)
    for prototype in row:
        prototype.location.x = x
    for collection in prototype_collections(scene):
        collection.hide_viewport = False


def _stock(scene: Scene) -> list[Object]:
    objects = (obj for collection in prototype_collections(scene) for obj in collection.objects)
    return [o for o in objects if OrderRecord.is_on(o) and o.type == "MESH" and o.is_editable]


def _has_work(prototype: Object) -> bool:
    order, plant = OrderRecord.of(prototype), Plant.of(prototype)
    if order.name != prototype.name:
        return True
    if order.is_twin and mesh_of(prototype).users > 1:
        return is_object_worked_on(Plant(prototype))
    if not plant:
        return True
    record = plant.record
    if old := order.recipe:
        own = record.recipe
        is_tuned = (old.species.wind, old.gains) != (own.species.wind, own.gains)
        is_moved = not np.allclose(record.matrix * record.unit, np.eye(3, 4), atol=1e-4)
        if is_tuned or is_moved or old.growth_digest() != record.growth_digest:
            return True
    return is_worked_on(plant)


def _last_recipe(prototype: Object, new: Recipe) -> Recipe:
    """Where it is not known, all that differs from the new one is the artist's, but the detail."""
    detail = Plant(prototype).record.recipe.specimen.detail
    return OrderRecord.of(prototype).recipe or _at_detail(new, detail)


def _at_detail(recipe: Recipe, detail: str) -> Recipe:
    return replace(recipe, specimen=replace(recipe.specimen, detail=detail))


def _follow_shape(prototype: Object, order: Order) -> None:
    """And the source's materials. What the artist has changed on it stays."""
    if source := order.merged_plant:
        marks.MERGED_FROM.set(prototype, own_plant_digest(source))
        return
    if not (new := order.recipe):
        marks.MODIFIERS.set(prototype, own_modifiers_digest(present(order.source)))
        return
    plant, given = Plant(prototype), dict(marks.SLOTS.get(prototype) or {})
    untouched = {key for key, material in slots_of(prototype).items() if given.get(key) == material}
    untouched |= {*EXTRAS.values()} - slots_of(prototype).keys()
    if not order.has_shape_of(prototype):
        old = _last_recipe(prototype, new)
        is_same_tree = _at_detail(old, new.specimen.detail).growth_digest() == new.growth_digest()
        # Another detail is not worth taking the artist's levels out of use.
        if not (is_same_tree and any(map(is_worked_on, plant.made_levels))):
            with suppress(AcronError):  # A mesh that was edited by hand stays as it is.
                reshape(plant, recipe := with_changes(new, old, wanted_recipe(plant)))
                show_recipe(plant, recipe)
        OrderRecord.of(prototype).recipe = new
    if order.source and given != (materials := slots_from(order.source, prototype)):
        take_materials(prototype, order.source, untouched)
        marks.SLOTS.set(prototype, materials)


def _making(scene: Scene, order: Order) -> Steps[Object]:
    source, recipe = order.source, order.recipe
    if plant := order.merged_plant:
        prototype, recipe = _merge(plant, scene_unit(scene)), plant.record.recipe
    elif recipe:
        prototype = yield from _growing(recipe, scene_unit(scene), source)
    else:
        prototype = _twin(present(source))
    record = OrderRecord.create(prototype)
    record.species, record.source, record.variant = order.species, source, order.variant
    record.name = prototype.name
    if recipe:
        record.recipe = recipe
    rows = [obj.location.y + 2 * crown_radius(obj) for obj in _stock(scene)]
    prototype.location.y = max(rows, default=0.0) + crown_radius(prototype)
    prototype_collection(scene).objects.link(prototype)
    return prototype


def _growing(recipe: Recipe, unit: float, source: Object | None) -> Steps[Object]:
    if source:
        with (yield from prepared(Foreseen(recipe, {}))):
            mesh = write_tree(None, recipe, skeleton_of(recipe), unit, like=mesh_of(source))
        share_materials((tree := new_plant(mesh, recipe, sways=False)).obj, source)
    else:
        tree = yield from sowing(recipe, unit, sways=False)
    tree.obj.name = f"{source.name if source else recipe.species.title} {recipe.specimen.seed}"
    note_as_made(tree.obj)
    return tree.obj


def _merge(source: Plant, unit: float) -> Object:
    """Upright on its origin."""
    settle(mesh := merged(source.own_levels[0], np.eye(3, 4) / unit))
    prototype = new_plant(mesh, source.record.recipe, sways=False).obj
    prototype.name = mesh.name = f"{name_of(source)} Prototype"
    marks.MERGED_FROM.set(prototype, own_plant_digest(source))
    note_as_made(prototype)
    return prototype


def _twin(source: Object) -> Object:
    for plant in Plant.among([source]):
        follow_edits(plant)
    twin = present(source.copy())
    twin.name, twin.parent = f"{source.name} Prototype", None
    if is_linked(source):
        twin.data = meshes.copy_of(mesh_of(source))
    twin.animation_data_clear()
    twin.constraints.clear()
    stop_gains(twin)
    for name in SITE_SHAPERS:
        set_shaper(Plant(twin), name, None)
    twin.matrix_basis, twin.hide_viewport = Matrix(), False
    marks.SLOTS.remove(twin)
    return twin
