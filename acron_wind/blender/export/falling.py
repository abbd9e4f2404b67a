"""Falling leaves, as an export carries them."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import numpy as np
from bpy.types import Object

from ...core.arrays import Floats
from ...core.surface import Surface
from ...export.falling import ShedPlant, falling_data
from ...falling.litter import Litter, litter_of
from ...falling.looks import forms_of, paint_litter
from ...falling.settings import Falling
from ...wind import Wind
from ..falling.following import sheds
from ..falling.looks import has_turning_cards, picture_of
from ..falling.sources import IN_FOREST
from ..forest import is_forest
from ..plant.model import Plant
from ..store.attributes import is_grass
from ..store.plant import PlantRecord, Source
from ..store.properties import read_section
from ..store.settings import settings_of
from .chains import LevelChain
from .job import StagedTree


def falling_left_out(trees: Iterable[Object]) -> list[str]:
    """A note, if any of them sheds."""
    names = ", ".join(f"'{tree.name}'" for tree in trees if sheds(tree))
    note = f"Left out the falling leaves of {names}. They go to Godot and three.js, with Wind Data."
    return [note] if names else []


def falling_of(
    owners: Iterable[Object],
    chains: list[LevelChain],
    staged: list[StagedTree],
    wind: Wind,
) -> dict[str, Any]:
    """Of the staged trees, which are of these chains."""
    forest, plants = next(filter(is_forest, owners), None), []
    for chain, tree in zip(chains, staged, strict=True):
        shedders = [forest] if forest else [part.obj for part in chain.parts]
        plant = tree.levels[0].source
        if is_grass(plant.obj) or not (owner := next(filter(sheds, shedders), None)):
            continue
        settings = read_section(settings_of(owner).falling, Falling)
        if forest:
            thinned = {name: getattr(settings, name) * IN_FOREST for name in ("amount", "carpet")}
            settings = replace(settings, **thinned)
        for record in plant.records:
            kinds, stand = _kinds(plant, record), tree.levels[0].space_of(record)
            plants.append(ShedPlant(tree.nodes[0].name, stand, settings, kinds))
    prevailing = wind.speed * np.array([np.cos(wind.direction), np.sin(wind.direction)])
    return falling_data(plants, prevailing, bool(forest))


def _kinds(plant: Plant, record: PlantRecord) -> list[tuple[Litter, Surface, Floats]]:
    """The object's own pictures are not those of the plants that have been joined to it."""
    recipe, turns, kinds = record.recipe, has_turning_cards(plant), []
    for litter in litter_of(recipe, record.arrays()[0], record.source is Source.ADOPTED):
        picture = picture_of(plant, litter.kind) if record.owner == plant.record.owner else None
        pixels = paint_litter(recipe.species, recipe.specimen.style, litter.kind, picture, turns)
        kinds.append((litter, forms_of(recipe.specimen.style)[0], pixels))
    return kinds
