"""Which meshes each tree goes out as: its pieces and levels once, and its copies' only once."""

from collections import defaultdict
from contextlib import ExitStack
from typing import NamedTuple

import bpy
import numpy as np
from bpy.types import Mesh, Object

from ...core.digests import digest, rounded
from ...export.options import ExportOptions
from ..data import meshes
from ..data.objects import materials_of, present
from ..plant.columns import read_columns
from ..plant.edits import is_worked_on
from ..plant.levels import are_current, lower_levels
from ..plant.merging import merged_from, plant_name
from ..plant.model import Plant, by_level, head_among
from ..plant.parts import whole_plants
from ..plant.slots import EXTRAS, slot_keys
from ..store.attributes import is_grass
from .ground_cover import is_ground_cover
from .job import Names, present_names
from .rest import RestMeshes


class LevelChain(NamedTuple):
    tree: Plant
    """The object whose place it takes."""
    names: Names
    levels: list[tuple[Plant, Mesh]]
    """Finest first, each with its rest mesh."""
    has_collider: bool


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
        rests = [maker.rests.of(level, _modifier_source(level, levels[0])) for level in levels]
        chains[head] = LevelChain(head, names, list(zip(levels, rests, strict=True)), has_collider)
    return list(chains.values())


class _ChainMaker:
    """Finds or makes a chain's name and its levels, once for all linked copies."""

    def __init__(self, trees: dict[Object, Names], options: ExportOptions, undo: ExitStack) -> None:
        self._trees, self._has_levels, self._undo = trees, options.lods, undo
        self.rests, self.made = RestMeshes(), defaultdict[Plant, list[Plant]](list)
        for level in Plant.among(bpy.data.objects) if options.lods else ():
            if level.is_made_level:
                self.made[level.tree].append(level)
        self._lower: dict[object, list[Plant]] = {}
        self._wholes: dict[object, Plant] = {}

    def joined(self, pieces: list[Plant], parts: list[Plant]) -> tuple[Names, list[Plant]]:
        """Of the pieces that Separate has made of one mesh, among a plant's parts."""
        levels = [self.rests.joined(pieces)]
        if self._has_levels and not pieces[0].is_adopted:
            # One piece's levels do not notice edits to another, so only hand work keeps them.
            made = self.made if parts[1:] else {}
            parents = (part for part in parts if any(map(is_worked_on, made.get(part, ()))))
            levels += self.lower_of(next(filter(are_current, parents), levels[0]))
        return self._names_of(pieces[0]), levels

    def merged(self, given: list[list[Plant]]) -> tuple[Names, list[Plant]]:
        """Of the objects at each level that the artist's own plant came with."""
        levels = [self._whole(parts) for parts in (given if self._has_levels else given[:1])]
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

    def _names_of(self, plant: Plant) -> Names:
        return self._trees.get(plant.obj) or present_names(plant.obj)

    def _whole(self, parts: list[Plant]) -> Plant:
        """One object, where the first is."""
        if len(parts) == 1:
            return parts[0]
        first, rests = parts[0], list(map(self.rests.of, parts))
        to_first = np.array(first.obj.matrix_world.inverted_safe())
        places = np.array([to_first @ np.array(part.obj.matrix_world) for part in parts])
        if (key := (*rests, digest(rounded(places, 4)))) not in self._wholes:
            whole = present(first.obj.copy())
            whole.data = merged_from(parts, list(map(meshes.copy_of, rests)), first.record.matrix)
            whole.modifiers.clear()
            for slot in whole.material_slots:
                slot.link = "DATA"
            self._wholes[key] = Plant(whole)
        return self._wholes[key]


def _merged_names(whole: Plant, names: dict[Plant, Names]) -> Names:
    """From those of its parts, which an earlier export may have given them."""
    given = {
        material: name
        for part, own in names.items()
        for material, name in zip(materials_of(part.obj), own.materials, strict=False)
    }
    materials = tuple(given.get(material, "") for material in materials_of(whole.obj))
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
