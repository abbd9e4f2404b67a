"""Bringing a forest up to this release, and letting its kinds follow the scene's year."""

from dataclasses import replace
from typing import NamedTuple

from ...core.steps import Steps
from ..data.objects import is_linked
from ..nodes.groups import is_current
from ..plant.edits import is_material_edited, is_worked_on
from ..plant.growing import reshape, wanted_recipe
from ..plant.levels import making_levels
from ..plant.model import Plant
from ..plant.preparing import foresee_setting, prepared
from ..plant.recipes import show_recipe
from ..store import marks
from ..store.forest_settings import ForestSettings, KindSettings
from .mix import title_of
from .model import Forest
from .wiring import forest_modifier


class Billboards(NamedTuple):
    """What an update did with them, by the names of their prototypes."""

    replaced: list[str]
    kept: list[str]


def is_old(forest: Forest) -> bool:
    """Whether `updating` has anything to do."""
    modifier, plants = forest_modifier(forest.obj), _editable_prototypes(forest)
    has_old_nodes = bool(modifier and not is_current(modifier.node_group))
    return has_old_nodes or any(plant.is_outdated or _billboard_of(plant) for plant in plants)


def updating(forest: Forest) -> Steps[Billboards]:
    """No tree moves or changes its shape. Levels that the artist has worked on stay in use."""
    had = {plant.name for plant in _editable_prototypes(forest) if _billboard_of(plant)}
    yield from forest.updating_prototypes()
    plants = [plant for plant in _editable_prototypes(forest) if _billboard_of(plant)]
    kept = [plant for plant in plants if _has_work_on_levels(plant)]
    yield from making_levels(plant for plant in plants if plant not in kept)
    for level in filter(None, map(_billboard_of, kept)):
        marks.IS_KEPT.set(level.obj, True)
    forest.update_prototypes()
    names = {plant.name for plant in kept}
    return Billboards(sorted(had - names), sorted(names))


def held_kinds(values: ForestSettings) -> list[str]:
    """The titles of those that have trees with a fixed season."""
    return list(dict.fromkeys(title_of(kind) for kind in values.kinds if _held_prototypes(kind)))


def following_year(forest: Forest) -> Steps[None]:
    """Trees that cannot be grown again, being linked or edited by hand, keep their season."""
    forest.check_mix()
    kinds = forest.settings.kinds
    yield from _releasing(Plant.among(kind.plant for kind in kinds if kind.is_own))
    for kind in kinds:
        kind.follows_year = True
    yield from forest.updating_prototypes()
    # A season that the artist gave to a prototype has outlasted its new order.
    yield from _releasing([plant for kind in kinds for plant in _held_prototypes(kind)])
    yield from forest.updating_prototypes()


def _releasing(plants: list[Plant]) -> Steps[None]:
    for plant in plants:
        if plant.is_held and not plant.is_locked:
            recipe = wanted_recipe(plant)
            recipe = replace(recipe, species=recipe.species.changed(shape={"season": "SCENE"}))
            with (yield from prepared(foresee_setting(plant, {"season": "SCENE"}))):
                reshape(plant, recipe)
            for user in plant.linked_duplicates:
                show_recipe(user, recipe)


def _held_prototypes(kind: KindSettings) -> list[Plant]:
    return [plant for plant in Plant.among(item.tree for item in kind.prototypes) if plant.is_held]


def _editable_prototypes(forest: Forest) -> list[Plant]:
    return [plant for plant in Plant.among(forest.prototypes) if not is_linked(plant.obj)]


def _billboard_of(plant: Plant) -> Plant | None:
    """Unless an update has kept it already."""
    last = (level for level in plant.made_levels[-1:] if not marks.IS_KEPT.is_on(level.obj))
    return next(
        (level for level in last if any(map(marks.is_billboard, level.mesh.materials))), None
    )


def _has_work_on_levels(plant: Plant) -> bool:
    pictures = filter(None, plant.made_levels[-1].mesh.materials)
    is_painted = any(is_material_edited(each) for each in pictures if marks.is_billboard(each))
    return is_painted or any(map(is_worked_on, plant.made_levels))
