"""The shapes and the material of a plant's fallen leaves or petals."""

from typing import Any, cast

import bpy
from bpy.types import Material

from ...core.colours import to_linear
from ...core.digests import digest
from ...core.surface import Surface
from ...falling.litter import Litter
from ...falling.looks import LOOKS_VERSION, VARIETIES, forms_of, paint_litter
from ...skeleton import OrganKind
from ...trees.meshing.canopy import OwnOrgan
from ...trees.meshing.slots import FOLIAGE
from ...trees.recipe import Recipe
from ...trees.textures import Picture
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
        return forms_of(style), _material(recipe, litter.kind, None)
    if litter.kind == OrganKind.LEAF and plant.is_adopted and (picked := picked_leaf(plant)):
        return forms_of(style, picked[0]), picked[1]
    if litter.kind == OrganKind.LEAF and style == "REAL" and (leaf := settings.leaf_object):
        return forms_of(style, leaf_surface(leaf)), leaf.active_material
    return forms_of(style), _material(recipe, litter.kind, picture_of(plant, litter.kind))


def picture_of(plant: Plant, kind: OrganKind) -> Picture | None:
    """The artist's own, of one leaf or one flower."""
    worn = worn_inputs(worn_by(plant))
    picture = (worn.leaf if kind == OrganKind.LEAF else worn.layers.get(kind, OwnOrgan())).picture
    return None if picture and picture.is_spray else picture


def _material(recipe: Recipe, kind: OrganKind, picture: Picture | None) -> Material:
    """Plants that look alike share one, with any edits that the artist has made to it."""
    species, style, is_leaf = recipe.species, recipe.specimen.style, kind == OrganKind.LEAF
    leaf = species.leaf
    traits = (leaf.outline, leaf.autumn_colour, leaf.shoot_colour) if is_leaf else species.flowers
    look = f"{FOLIAGE}:fallen {digest(traits, style, picture and picture.digest, LOOKS_VERSION)}"
    if made := next((m for m in bpy.data.materials if marks.LOOK.get(m) == look), None):
        return made
    name = f"{species.title} Fallen {'Leaves' if is_leaf else 'Petals'}"
    pixels = paint_litter(species, style, kind, picture)
    image = packed_image(f"{name} Colour", pixels, is_colour=True)
    material = litter_material(name, image, VARIETIES[kind])
    material.diffuse_color = cast(Any, (*to_linear(pixels[..., :3].mean(axis=(0, 1))), 1))
    return noted(material, look)
