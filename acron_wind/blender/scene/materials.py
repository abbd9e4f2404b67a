"""A species' two materials, made once in a file and shared by all its trees."""

from collections.abc import Callable
from typing import Any
from zlib import crc32

import bpy

from ...arrays import Floats
from ...trees import Species
from ...trees.surface import BARK, FOLIAGE
from ...trees.textures import Maps, bark_maps, foliage_atlas, linear
from ..nodes.materials import MAPS, textured_material

_LOOK = "acron_wind_look"
"""On a material that the add-on made: its slot, and a digest of its textures' traits."""


def assign_materials(mesh: Any, species: Species) -> None:
    """Fill the bark and foliage slots, leaving alone any material that the artist put there."""
    title = species.name.replace("_", " ").title()
    season = "" if species.season == "SUMMER" else f" {species.season.title()}"
    looks: dict[int, tuple[str, object, Callable[[], Maps]]] = {
        BARK: (f"{title} Bark", species.bark, lambda: bark_maps(species.bark)),
        FOLIAGE: (
            f"{title} Leaves{season}",
            (species.leaf, species.season),
            lambda: foliage_atlas(species.leaf, species.season),
        ),
    }
    for slot, (name, traits, paint) in looks.items():
        if slot == len(mesh.materials):
            mesh.materials.append(None)
        current, look = mesh.materials[slot], f"{slot}:{crc32(repr(traits).encode()):08x}"
        if current is not None and not (_is_for(current, slot) and current[_LOOK] != look):
            continue
        if current is not None:
            # The artist may have worked on it, and gets it back with its season.
            current.use_fake_user = True
        material = next((m for m in bpy.data.materials if m.get(_LOOK) == look), None)
        if material is None:
            material = _painted_material(name, paint(), is_foliage=slot == FOLIAGE)
            material[_LOOK] = look
            colour = species.leaf.colour if slot == FOLIAGE else species.bark.colour
            material.diffuse_color = (*linear(colour), 1)
            material.roughness, material.specular_intensity = 1, 0
        mesh.materials[slot] = material


def portable_copy(material: Any) -> Any:
    """A new material that the exporters can read, from the images of one of the add-on's.

    None for a material of the artist's, which the exporters get as it is.
    """
    if _LOOK not in material:
        return None
    images = {key: getattr(material.node_tree.nodes.get(key), "image", None) for key in MAPS}
    if not all(images.values()):
        return None
    return textured_material(material.name, images, _is_for(material, FOLIAGE), portable=True)


def packed_image(name: str, pixels: Floats, is_colour: bool) -> Any:
    rows, columns, _ = pixels.shape
    image: Any = bpy.data.images.new(name, columns, rows, alpha=is_colour, is_data=not is_colour)
    image.pixels.foreach_set(pixels.ravel())
    image.pack()
    # The FBX exporter tells its embedded images apart by path.
    image.filepath_raw = f"//textures/{bpy.path.clean_name(image.name).lower()}.png"
    return image


def _painted_material(name: str, maps: Maps, is_foliage: bool) -> Any:
    pixels = (maps.colour, maps.normal, maps.roughness)
    images = {
        key: packed_image(f"{name} {key}", image, is_colour=key == "Colour")
        for key, image in zip(MAPS, pixels, strict=True)
    }
    return textured_material(name, images, is_foliage, portable=False)


def _is_for(material: Any, slot: int) -> bool:
    return str(material.get(_LOOK)).startswith(f"{slot}:")
