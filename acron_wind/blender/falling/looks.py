"""The shapes and the material of a plant's fallen leaves or petals."""

from typing import Any, cast

import bpy
import numpy as np
from bpy.types import Material

from ...core.colours import to_linear
from ...core.digests import digest
from ...core.surface import Surface
from ...falling.litter import Litter
from ...falling.looks import LOOKS_VERSION, VARIETIES, forms_of, paint_litter
from ...skeleton import OrganKind
from ...trees.meshing.canopy import OwnOrgan
from ...trees.meshing.slots import FOLIAGE, OWN_LEAF
from ...trees.recipe import Recipe
from ...trees.textures import Picture
from ...trees.year.images import foliage_dates
from ..data import meshes
from ..data.images import packed_image
from ..nodes.litter_material import litter_material
from ..plant.inputs import leaf_surface
from ..plant.looks import noted
from ..plant.model import Plant
from ..plant.own_images import worn_inputs
from ..store import marks
from .own_leaf import picked_leaf
from .sources import Sited, worn_by


def look_of(sited: Sited, litter: Litter) -> tuple[list[Surface], Material | None]:
    plant, recipe = sited.plant, sited.record.recipe
    style, settings = recipe.specimen.style, worn_by(plant)
    if sited.is_guest:  # The object's own leaf is its host's.
        return forms_of(style), _material(recipe, litter.kind, None, False)
    if litter.kind == OrganKind.LEAF and plant.is_adopted and (picked := picked_leaf(plant)):
        return forms_of(style, picked[0]), picked[1]
    leaf, turns = settings.leaf_object, has_turning_cards(plant)
    if litter.kind == OrganKind.LEAF and style == "REAL" and leaf and not turns:
        return forms_of(style, leaf_surface(leaf)), leaf.active_material
    return forms_of(style), _material(recipe, litter.kind, picture_of(plant, litter.kind), turns)


def picture_of(plant: Plant, kind: OrganKind) -> Picture | None:
    """The artist's own, of its leaves or its flowers."""
    worn = worn_inputs(worn_by(plant))
    return (worn.leaf if kind == OrganKind.LEAF else worn.layers.get(kind, OwnOrgan())).picture


def has_turning_cards(plant: Plant) -> bool:
    """Whether the year recolours the artist's leaf in its crown. It leaves modelled ones be."""
    settings = worn_by(plant)
    if not (settings.leaf_image and foliage_dates(plant.record.recipe.species, "REAL")):
        return False
    slots = meshes.read_each(plant.mesh.polygons, "material_index", np.int32)
    return not (settings.leaf_object and OWN_LEAF in slots)


def _material(recipe: Recipe, kind: OrganKind, picture: Picture | None, turns: bool) -> Material:
    """Plants that look alike share one, with any edits that the artist has made to it."""
    species, style, is_leaf = recipe.species, recipe.specimen.style, kind == OrganKind.LEAF
    leaf = species.leaf
    traits = (leaf.outline, leaf.autumn_colour, leaf.shoot_colour) if is_leaf else species.flowers
    shown = picture and (picture.digest, picture.is_spray, turns and is_leaf)
    look = f"{FOLIAGE}:fallen {digest(traits, style, shown, LOOKS_VERSION)}"
    if made := next((m for m in bpy.data.materials if marks.LOOK.get(m) == look), None):
        return made
    name = f"{species.title} Fallen {'Leaves' if is_leaf else 'Petals'}"
    pixels = paint_litter(species, style, kind, picture, turns)
    image = packed_image(f"{name} Colour", pixels, is_colour=True)
    material = litter_material(name, image, VARIETIES[kind])
    material.diffuse_color = cast(Any, (*to_linear(pixels[..., :3].mean(axis=(0, 1))), 1))
    return noted(material, look)
