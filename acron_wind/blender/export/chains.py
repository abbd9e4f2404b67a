"""Which meshes each tree goes out as: its pieces and levels once, and its copies' only once."""

from collections import defaultdict
from collections.abc import Callable
from contextlib import ExitStack
from typing import NamedTuple

import bpy
from bpy.types import Mesh, Object

from ...core.digests import digest, rounded
from ...export.options import ExportOptions
from ..data import meshes
from ..data.objects import materials_of
from ..plant.columns import read_columns
from ..plant.coordinates import original_of
from ..plant.edits import is_worked_on
from ..plant.levels import are_current, lower_levels
from ..plant.merging import joined_from, merged_from, places_of, plant_name
from ..plant.model import Plant, by_level, head_among
from ..plant.parts import whole_plants
from ..plant.rest import holding, rest_mesh
from ..plant.slots import EXTRAS, slot_keys
from ..store.attributes import is_grass
from .ground_cover import is_ground_cover
from .job import Names, present_names


class LevelChain(NamedTuple):
    tree: Plant
    """The object whose place it takes."""
    names: Names
    levels: list[tuple[Plant, Mesh]]
    """Finest first, each with its rest mesh."""
    has_collider: bool
    parts: list[Plant]
    """The objects that make up its finest level."""


def chains_of(
    trees: dict[Object, Names], options: ExportOptions, undo: ExitStack, is_forest: bool
) -> list[LevelChain]:
    """A forest's prototypes each head a chain, whatever they are a part of."""
    maker, wholes = _ChainMaker(trees, options, undo), map(Plant.among, whole_plants(trees))
    parts_of = {part.obj: parts for parts in wholes for part in parts}
    # Trees with levels of their own come first, so that their linked copies find those.
    for tree in maker.made:
        if tree.obj in trees and (tree.is_adopted or len(parts_of[tree.obj]) == 1):
            maker.lower_of(tree)
    chains: dict[Plant, LevelChain] = {}
    with_collider: set[Plant] = set()
    for plant in map(Plant, trees):
        parts = parts_of[plant.obj]
        # An engine switches each chain on its own, so the artist's objects must share one.
        is_whole = plant.is_adopted and (options.lods or is_forest) and not is_grass(plant.obj)
        if is_whole:
            given = by_level([part for part in parts if not is_forest or part.level >= plant.level])
            head = plant if is_forest else head_among(given[0])
        else:
            given = [_pieces_of(plant, parts) if options.lods and not is_forest else [plant]]
            head = given[0][0]
        if head in chains:
            continue
        names, levels = maker.merged(given) if is_whole else maker.joined(given[0], parts)
        has_collider = options.collider and (is_whole or not head.record.part)
        has_collider &= parts[0] not in with_collider and not is_ground_cover(head)
        if has_collider:
            with_collider.add(parts[0])
        rests = [maker.rest_of(level, _modifier_source(level, levels[0])) for level in levels]
        rested = list(zip(levels, rests, strict=True))
        chains[head] = LevelChain(head, names, rested, has_collider, given[0])
    return list(chains.values())


class _ChainMaker:
    """Finds or makes a chain's name and its levels, once for all linked copies.

    For use while `leaving_nothing`.
    """

    def __init__(self, trees: dict[Object, Names], options: ExportOptions, undo: ExitStack) -> None:
        self._trees, self._has_levels, self._undo = trees, options.lods, undo
        self.made, self._rests = defaultdict[Plant, list[Plant]](list), dict[object, Mesh]()
        for level in Plant.among(bpy.data.objects) if options.lods else ():
            if level.is_made_level:
                self.made[level.tree].append(level)
        self._lower: dict[object, list[Plant]] = {}
        self._wholes: dict[object, Plant] = {}

    def joined(self, pieces: list[Plant], parts: list[Plant]) -> tuple[Names, list[Plant]]:
        """Of the pieces that Separate has made of one mesh, among a plant's parts."""
        levels = [self._whole(pieces, joined_from)]
        if pieces[1:]:
            levels[0].obj.parent = None
        if self._has_levels and not pieces[0].is_adopted:
            # One piece's levels do not notice edits to another, so only hand work keeps them.
            made = self.made if parts[1:] else {}
            parents = (part for part in parts if any(map(is_worked_on, made.get(part, ()))))
            levels += self.lower_of(next(filter(are_current, parents), levels[0]))
        return self._names_of(pieces[0]), levels

    def merged(self, given: list[list[Plant]]) -> tuple[Names, list[Plant]]:
        """Of the objects at each level that the artist's own plant came with."""
        wanted = given if self._has_levels else given[:1]
        levels = [self._whole(parts, _merged_in_place) for parts in wanted]
        if self._has_levels and ((head := head_among(given[0])) in self.made or not given[1:]):
            levels += self.lower_of(head)
        return _merged_names(levels[0], {part: self._names_of(part) for part in given[0]}), levels

    def lower_of(self, tree: Plant) -> list[Plant]:
        """A linked copy with no levels of its own has those of any other."""
        own = sorted(self.made.get(tree, ()), key=lambda level: level.level)
        plain = tree.mesh, *materials_of(tree.obj)
        if (key := (*plain, *(level.mesh for level in own))) not in self._lower:
            self._lower[key] = self._undo.enter_context(lower_levels(tree))
            self._lower.setdefault(plain, self._lower[key])
        return own if own and any(p.is_made_level for p in self._lower[key]) else self._lower[key]

    def rest_of(self, plant: Plant, modified: Plant | None = None) -> Mesh:
        return rest_mesh(plant, modified, self._rests)

    def _names_of(self, plant: Plant) -> Names:
        return self._trees.get(plant.obj) or present_names(plant.obj)

    def _whole(self, parts: list[Plant], merge: Callable[[list[Plant], list[Mesh]], Mesh]) -> Plant:
        """One object, where the first is."""
        if len(parts) == 1:
            return parts[0]
        rests = list(map(self.rest_of, parts))
        if (key := (*rests, digest(rounded(places_of(parts), 4)))) not in self._wholes:
            whole = holding(parts[0].obj, merge(parts, list(map(meshes.copy_of, rests))))
            whole.modifiers.clear()
            self._wholes[key] = Plant(whole)
        return self._wholes[key]


def _merged_in_place(parts: list[Plant], rests: list[Mesh]) -> Mesh:
    return merged_from(parts, rests, parts[0].record.matrix)


def _merged_names(whole: Plant, names: dict[Plant, Names]) -> Names:
    """From those of its parts, which an earlier export may have given them."""
    given = {
        material: name
        for part, own in names.items()
        for material, name in zip(materials_of(part.obj), own.materials, strict=False)
    }
    materials = tuple(given.get(original_of(each), "") for each in materials_of(whole.obj))
    return Names(plant_name(own.tree for own in names.values()), materials)


def _pieces_of(plant: Plant, parts: list[Plant]) -> list[Plant]:
    """All that Separate has made of its mesh.

    Bark comes first and the extras last, so that joining them gives the slots their order back.
    """
    place = plant.record.level, plant.record.part
    pieces = [part for part in parts if (part.record.level, part.record.part) == place]
    if len(pieces) > 1:
        pieces.sort(key=lambda piece: -int((~read_columns(piece.mesh).is_leaf).sum()))
        pieces.sort(key=lambda p: [slot_keys(p.obj) == [key] for key in reversed(EXTRAS.values())])
    return pieces


def _modifier_source(level: Plant, tree: Plant) -> Plant:
    """A made level with no modifiers of the artist's takes its tree's."""
    has_own = len(level.obj.modifiers) > len(level.made_modifiers)
    return level if level.is_adopted or has_own else tree
