"""Moving pixels into and out of Blender's images."""

from typing import Any, cast

import bpy
import numpy as np
from bpy.types import Image

from ...core.arrays import Floats
from ...core.colours import to_srgb
from ...core.image_files import encode_png
from ...errors import AcronError
from .objects import present


def packed_image(name: str, pixels: Floats, is_colour: bool, keeps_alpha: bool = False) -> Image:
    """`pixels` are (rows, columns, 3 or 4), bottom row first. Colours always keep their alpha."""
    content = encode_png(pixels if is_colour or keeps_alpha else pixels[..., :3], 8)
    return image_of_png(name, content, is_colour)


def write_pixels(image: Image, pixels: Floats) -> None:
    """As many as it has. Its packed file stays as it was."""
    rgba = np.empty((*pixels.shape[:2], 4), np.float32)
    # A channel at a time is twice as quick for a painting, which is stored so.
    for channel in range(4):
        rgba[..., channel] = pixels[..., channel] if channel < pixels.shape[2] else 1
    cast(Any, image.pixels).foreach_set(rgba.ravel())


def image_of_png(name: str, content: bytes, is_colour: bool) -> Image:
    """Packed. Blender decodes it when it is first needed."""
    image = bpy.data.images.new(name, 1, 1, alpha=is_colour, is_data=not is_colour)
    image.pack(data=content, data_len=len(content))
    image.source = "FILE"
    # The FBX exporter tells its embedded images apart by path.
    image.filepath_raw = f"//textures/{bpy.path.clean_name(image.name).lower()}.png"
    return image


def png_of(image: Image) -> bytes:
    """Of one that `packed_image` made."""
    return bytes(present(image.packed_file).data)


def image_size(image: Image) -> tuple[int, int]:
    """Its columns and rows."""
    columns, rows = cast(tuple[int, int], image.size)
    if not columns * rows:
        raise AcronError(f"The image '{image.name}' has no pixels. Is its file missing?")
    return columns, rows


def read_pixels(image: Image) -> Floats:
    """(rows, columns, 4) bottom row first. Colours are sRGB, and data is as it was saved."""
    columns, rows = image_size(image)
    pixels = np.empty((rows, columns, 4), np.float32)
    cast(Any, image.pixels).foreach_get(pixels.ravel())
    if image.is_float and not present(image.colorspace_settings).is_data:
        pixels[..., :3] = to_srgb(pixels[..., :3])
    return pixels


def treat_as_data(image: Image) -> None:
    """Changing the colour space reloads an image, which would lose unsaved paint."""
    space = present(image.colorspace_settings)
    if image.is_editable and not (space.is_data or image.is_dirty):
        space.is_data = True
