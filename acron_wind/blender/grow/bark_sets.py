"""Giving a tree the artist's own set of bark textures."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from pathlib import Path

import bpy
import numpy as np
from bpy.types import Image

from ...core.arrays import Floats
from ...core.steps import Steps
from ...errors import AcronError
from ...trees.textures.texture_sets import MapKind, TextureSet
from ..data.images import image_size, packed_image, read_pixels, treat_as_data
from ..data.objects import present
from ..plant.model import Plant
from ..plant.preparing import foresee_setting, prepared
from ..store.settings import BARK_IMAGES
from .tuning import set_together

Conversion = Callable[[Floats], Floats]

_SOURCES: dict[str, dict[MapKind, Conversion | None]] = {
    "Colour": {MapKind.COLOUR: None},
    "Normal": {
        MapKind.NORMAL: None,
        MapKind.DIRECTX_NORMAL: lambda rgb: np.abs(rgb - np.array([0, 1, 0], np.float32)),
    },
    "Roughness": {
        MapKind.ROUGHNESS: None,
        MapKind.PACKED: lambda rgb: rgb[..., 1:2],
        MapKind.GLOSS: lambda rgb: 1 - rgb[..., :1],
    },
    "Occlusion": {MapKind.OCCLUSION: None, MapKind.PACKED: lambda rgb: rgb[..., :1]},
    "Height": {MapKind.HEIGHT: None},
}
"""Where each map may come from, the best first. Exporters read only plain maps, so the others
are converted once."""


def load_bark(tree: Plant, files: TextureSet) -> Steps[list[str]]:
    """In place of all its own bark images. Returns the maps that the set has."""
    before, images = set(bpy.data.images), dict[str, Image]()
    try:
        for key in BARK_IMAGES:
            yield f"the {key.lower()} map"
            images |= {key: image} if (image := _map(key, files)) else {}
        yield from _wear(tree, images)
    finally:
        bpy.data.batch_remove([i for i in bpy.data.images if not (i in before or i.users)])
    return list(images)


def remove_bark(tree: Plant) -> Steps[None]:
    return _wear(tree, {})


def _wear(tree: Plant, images: Mapping[str, Image]) -> Steps[None]:
    values = {name: images.get(key) for key, name in BARK_IMAGES.items()}
    with (yield from prepared(foresee_setting(tree, values))):
        set_together(tree, values)


def _map(key: str, files: TextureSet) -> Image | None:
    kind = next((kind for kind in _SOURCES[key] if kind in files), None)
    if not kind:
        return None
    image = _load(files[kind], is_colour=kind is MapKind.COLOUR)
    if not (convert := _SOURCES[key][kind]):
        return image
    pixels = read_pixels(image)
    pixels[..., :3], pixels[..., 3] = convert(pixels[..., :3]), 1
    return packed_image(f"{files[kind].stem} {key}", pixels, is_colour=False)


def _load(path: Path, is_colour: bool) -> Image:
    known = set(bpy.data.images)
    try:
        image = present(bpy.data.images.load(str(path), check_existing=True))
        if not is_colour:
            treat_as_data(image)
        image_size(image)
    except (RuntimeError, AcronError) as error:
        raise AcronError(f"Blender cannot read the image '{path}'.") from error
    if image not in known and bpy.data.is_saved:
        with suppress(ValueError):  # It is on another drive.
            if present(bpy.context.preferences).filepaths.use_relative_paths:
                image.filepath_raw = bpy.path.relpath(str(path))
    return image
