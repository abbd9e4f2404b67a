"""A tree's materials, made once in a file and shared by all the trees that look alike."""

from collections.abc import Callable
from typing import Any
from zlib import crc32

import bpy

from ...trees.recipe import Recipe
from ...trees.surface import BARK, FOLIAGE, OWN_LEAF
from ...trees.textures import Maps, bark_maps, foliage_atlas, linear
from ..nodes.materials import MAPS, textured_material
from .images import packed_image

_LOOK = "acron_wind_look"
"""On a material that the add-on made: its slot, and a digest of what its textures show."""

Images = dict[str, Any]


def assign_materials(tree: Any, recipe: Recipe) -> None:
    """Fill the slots, leaving alone any material that the artist put there."""
    species, settings, picture = recipe.species, tree.acron_wind, recipe.supplies.leaf.picture
    slots = tree.data.materials

    own_bark = {"Colour": settings.bark_image, "Normal": settings.bark_normal_image}
    own_bark = {key: image for key, image in own_bark.items() if image}
    name = f"{species.title} Bark"
    look = (species.bark, [image.name for image in own_bark.values()])

    def bark_images() -> Images:
        return (
            own_bark if "Colour" in own_bark else _packed(name, bark_maps(species.bark)) | own_bark
        )

    _fill(slots, BARK, name, repr(look), species.bark.colour, bark_images)

    leaves = f"{species.title} Leaves {species.season.title()}".removesuffix(" Summer")
    shown = (species.leaf, species.season, picture and (picture.digest, picture.is_spray))
    atlas = foliage_atlas(species.leaf, species.season, picture)
    _fill(slots, FOLIAGE, leaves, repr(shown), species.leaf.colour, lambda: _packed(leaves, atlas))

    if settings.leaf_object and len(slots) == OWN_LEAF:
        slots.append(settings.leaf_object.active_material)


def billboard_material(name: str, image: Any) -> Any:
    material = textured_material(name, {"Colour": image}, is_foliage=True, portable=False)
    material[_LOOK] = f"{FOLIAGE}:billboard"
    return material


def portable_copy(material: Any) -> Any:
    """A new material that the exporters can read, from the images of one of the add-on's.

    None for a material of the artist's, which the exporters get as it is.
    """
    if _LOOK not in material:
        return None
    found = {key: getattr(material.node_tree.nodes.get(key), "image", None) for key in MAPS}
    if not found["Colour"]:
        return None
    images = {key: image for key, image in found.items() if image}
    return textured_material(material.name, images, _is_for(material, FOLIAGE), portable=True)


def _fill(
    slots: Any, slot: int, name: str, shown: str, colour: str, images: Callable[[], Images]
) -> None:
    if slot == len(slots):
        slots.append(None)
    current, look = slots[slot], f"{slot}:{crc32(shown.encode()):08x}"
    if current is not None:
        if not _is_for(current, slot) or current[_LOOK] == look:
            return
        # The artist may have worked on it, and gets it back with its season.
        current.use_fake_user = True
    material = next((m for m in bpy.data.materials if m.get(_LOOK) == look), None)
    if material is None:
        material = textured_material(name, images(), slot == FOLIAGE, portable=False)
        material[_LOOK] = look
        material.diffuse_color = (*linear(colour), 1)
    slots[slot] = material


def _packed(name: str, maps: Maps) -> Images:
    return {
        key: packed_image(f"{name} {key}", pixels, is_colour=key == "Colour")
        for key, pixels in zip(MAPS, (maps.colour, maps.normal, maps.roughness), strict=True)
    }


def _is_for(material: Any, slot: int) -> bool:
    return str(material.get(_LOOK)).startswith(f"{slot}:")
