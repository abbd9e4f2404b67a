"""A plant's lower levels of detail. All are bound to its skeleton, so all sway alike."""

from collections.abc import Generator, Iterable, Iterator
from contextlib import closing, contextmanager
from itertools import chain

import bpy
import numpy as np
from bpy.types import Mesh

from ...core.steps import Steps, finished
from ...impostor.hull import on_trunk
from ...skeleton import Skeleton
from ...trees.recipe import Recipe
from ..data import meshes
from ..data.objects import check_editable, is_linked, link_beside, set_aside
from ..store import digests, marks
from ..store.plant import PlantRecord
from .bakes import play
from .coordinates import take_texture_space
from .edits import is_worked_on, note_as_made
from .following import update_plant
from .growing import new_plant, wanted_recipe, write_tree
from .impostors import bake, dress
from .level_edits import MeshEdits, has_edits
from .materials import discard_unused, is_level_current, share_materials, source_digest
from .merging import as_one_object
from .model import Plant
from .own_levels import derive_levels, merged_source, name_of, needs_levels, row_step
from .slots import slots_of

Chains = dict[Plant, list[Plant]]
"""The lower levels of each plant."""


def are_current(tree: Plant) -> bool:
    """Whether it has all its levels, and they show it as it is now."""
    levels = tree.made_levels
    if tree.is_adopted:
        expected = marks.LEVEL_COUNT.get(levels[0].obj) if levels else int(needs_levels(tree))
    else:
        mesher = tree.record.recipe.make_mesher()
        expected = len(mesher.lower_budgets(tree.record.triangles)) + mesher.ends_in_impostor
    sources = {marks.LEVEL_SOURCE.get(level.obj) for level in levels}
    return len(levels) == expected and len(sources) <= 1 and all(map(is_level_current, levels[:1]))


def make_levels(tree: Plant) -> list[Plant]:
    """Make the chain afresh, as children in a row beside the tree that do not render."""
    return finished(making_levels([tree]))[tree.head]


def making_levels(trees: Iterable[Plant]) -> Steps[Chains]:
    """None of them gets its new levels until all can."""
    heads, chains = list(dict.fromkeys(tree.head for tree in trees)), Chains()
    for tree in heads:
        check_editable(tree.obj)
    update_plant(*heads)
    try:
        for number, tree in enumerate(heads, start=1):
            plant = f"plant {number} of {len(heads)}, " if heads[1:] else ""
            yield from _build(tree, chains, plant)
    except BaseException:
        _discard_all(chains)
        raise
    for tree, levels in chains.items():
        remove_levels(tree)
        _put_beside(tree, levels)
    return chains


def remove_levels(tree: Plant) -> None:
    """A level that the artist has worked on is set aside, not deleted."""
    for level in tree.made_levels:
        if is_worked_on(level):
            marks.LEVEL.remove(level.obj)
            set_aside(level.obj)
        else:
            discard(level)


def stop_sharing(levels: Iterable[Plant]) -> None:
    """Give them meshes of their own, when their tree is no longer a linked duplicate."""
    for level in levels:
        if level.obj.is_editable:
            level.obj.data = meshes.copy_of(level.mesh)


@contextmanager
def lower_levels(tree: Plant) -> Iterator[list[Plant]]:
    """Its own if they are up to date, and otherwise ones made for the moment."""
    chains = Chains()
    try:
        if not are_current(tree):
            finished(_build(tree, chains))
        yield chains.get(tree, tree.made_levels)
    finally:
        _discard_all(chains)


def discard(plant: Plant) -> None:
    """Its mesh, materials and images go too, unless the artist has another use for them."""
    mesh, materials = plant.mesh, list(slots_of(plant.obj).values())
    materials += (marks.ASSIGNED.get(mesh) or {}).values()
    bpy.data.objects.remove(plant.obj)
    if not mesh.users:
        bpy.data.meshes.remove(mesh)
        discard_unused(materials)


def _discard_all(chains: Chains) -> None:
    for levels in chains.values():
        for level in levels:
            discard(level)


def _build(tree: Plant, chains: Chains, label: str = "") -> Steps[None]:
    """Add its levels to the chains, one by one."""
    with closing(_coming_levels(tree, dict(chains))) as coming:
        levels = chains[tree] = list[Plant]()
        yield f"{label}the first level"
        for level in coming:
            levels.append(level)
            yield f"{label}{len(levels)} made"
    for level in levels if tree.is_adopted else ():
        marks.LEVEL_COUNT.set(level.obj, len(levels))


def _coming_levels(tree: Plant, chains: Chains) -> Generator[Plant]:
    sways = bool(tree.wind_modifiers)
    if shared := _levels_of_duplicate(tree, chains):
        yield from (new_plant(level.mesh, level.record.recipe, sways) for level in shared)
    elif tree.is_adopted:
        with closing(derive_levels(tree, _levels_of_merged(tree))) as coming:
            yield from (new_plant(mesh, tree.record.recipe, sways) for mesh in coming)
    else:
        yield from _grow_levels(tree, sways)


def _levels_of_duplicate(tree: Plant, chains: Chains) -> list[Plant]:
    """Those of a linked duplicate that looks the same. It can share their meshes, too."""

    def is_alike(other: Plant) -> bool:
        is_whole = all(len(each.own_levels[0]) == 1 for each in (other, tree))
        is_worn_alike = is_whole and slots_of(other.obj) == slots_of(tree.obj)
        return is_worn_alike and source_digest(other) == source_digest(tree)

    others = [other for other in tree.linked_duplicates if other != tree]
    new = (chains[other] for other in others if other in chains and is_alike(other))
    old = (levels for other in others if (levels := _as_made(other)) and is_alike(other))
    return next(chain(new, old), [])


def _levels_of_merged(tree: Plant) -> list[Plant]:
    """Those of a merged prototype's source, unless the artist has changed either since."""
    source = merged_source(tree)
    is_alike = source and marks.MERGED_FROM.get(tree.obj) == source_digest(source)
    return _as_made(source.head) if source and is_alike and not is_worked_on(tree) else []


def _as_made(tree: Plant) -> list[Plant]:
    """Its levels, if they are as they would be made now."""
    levels = tree.made_levels
    is_fit = levels and are_current(tree) and all(map(_is_as_made, levels))
    return levels if is_fit else []


def _is_as_made(level: Plant) -> bool:
    is_billboard = any(map(marks.is_billboard, level.mesh.materials))
    return not (is_billboard or level.is_outdated or is_linked(level.obj) or is_worked_on(level))


def _put_beside(tree: Plant, levels: list[Plant]) -> None:
    spacing = 1.1 * np.ptp(meshes.read(tree.mesh, "position")[:, 0])
    step, name, first = np.array([spacing, 0, 0]), tree.name, 1
    if tree.is_adopted:
        step, name, first = row_step(tree), name_of(tree), len(tree.own_levels)
    source = source_digest(tree)
    for index, level in enumerate(levels, start=first):
        obj = level.obj
        obj.name = f"{name[:54]}_LOD{index}"
        if level.mesh.users == 1:
            level.mesh.name = obj.name
        obj.parent, obj.location, obj.hide_render = tree.obj, (index * step).tolist(), True
        if tree.bake:
            play(level, tree.bake)
        marks.LEVEL.set(obj, index)
        marks.LEVEL_SOURCE.set(obj, source)
        note_as_made(obj)
        link_beside(tree.obj, obj)


def _grow_levels(tree: Plant, sways: bool) -> Generator[Plant]:
    recipe, record = wanted_recipe(tree), tree.record
    (skeleton, _), mesher = record.arrays(), recipe.make_mesher()
    edits = MeshEdits(tree) if has_edits(tree) else None
    for lower in map(recipe.with_budget, mesher.lower_budgets(record.triangles)):
        level = new_plant(write_tree(None, lower, skeleton, record, like=tree.mesh), lower, sways)
        share_materials(level.obj, tree.obj)
        take_texture_space(level.mesh, tree.mesh)
        if edits:
            edits.carry_to(level)
        yield level
    if mesher.ends_in_impostor:
        yield new_plant(_impostor(tree, recipe, skeleton), recipe, sways)


def _impostor(tree: Plant, recipe: Recipe, skeleton: Skeleton) -> Mesh:
    """It shows the tree itself, with any edits to its mesh, and all its separated pieces."""
    is_matte = recipe.specimen.style != "REAL"
    with as_one_object([tree, *(p for p in tree.own_levels[0] if p != tree)]) as whole:
        impostor = bake(whole, tree.record.to_grown, is_matte)
    hull = on_trunk(impostor.hull.surface, skeleton)
    mesh = write_tree(None, recipe, skeleton, tree.record, hull)
    dress(mesh, impostor, f"{tree.name} Impostor", is_matte)
    record = PlantRecord(mesh)
    record.mesh_digest, record.normals_digest = digests.mesh_digest(mesh), ""
    return mesh
