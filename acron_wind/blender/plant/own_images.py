"""Reading the artist's images, which is done at each step of every slider."""

from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import TypeVar, cast

import bpy
import numpy as np
from bpy.types import Image

from ...core.arrays import Floats
from ...core.digests import digest
from ...trees.meshing.bole import OwnBark
from ...trees.meshing.canopy import OwnOrgan
from ...trees.recipe import ArtistInputs
from ...trees.textures import Picture
from ..data.images import image_size, read_pixels
from ..data.memory import until_load
from ..store.digests import image_digest
from ..store.settings import BARK_IMAGES, LAYER_INPUTS, ObjectSettings

RELIEF_PIXELS = 512
RELIEF_DEPTH = 0.025
"""In tile widths, from a height map's furrows to its ridges."""
_MOST_READINGS = 6

T = TypeVar("T")
_readings: dict[object, object] = until_load({})


def bark_images(settings: ObjectSettings) -> dict[str, Image]:
    """By map."""
    return {key: image for key, name in BARK_IMAGES.items() if (image := getattr(settings, name))}


def read_bark(settings: ObjectSettings) -> OwnBark:
    """Under an own colour with no height, the species' relief would fight the picture."""
    images = bark_images(settings)
    relief = _remembered(_relief, images["Height"]) if "Height" in images else None
    if "Colour" not in images:
        return OwnBark(relief=relief)
    columns, rows = image_size(images["Colour"])
    return OwnBark(rows / columns, np.zeros((2, 2), np.float32) if relief is None else relief)


def worn_inputs(settings: ObjectSettings) -> ArtistInputs:
    """What any mesh has to fit if it is to wear this tree's materials."""
    bark, picture = read_bark(settings), read_picture(settings)
    shown = picture and (picture.digest, picture.is_spray)
    images = {kind: getattr(settings, names.image) for kind, names in LAYER_INPUTS.items()}
    read = {kind: _remembered(_with_digest, image) for kind, image in images.items() if image}
    layers = {kind: OwnOrgan(Picture(*pixels)) for kind, pixels in read.items()}
    digests = [(int(kind), pixels_digest) for kind, (_, pixels_digest) in read.items()]
    is_in_use = bark.relief is not None or picture is not None or bool(layers)
    checksum = int(digest(bark.aspect, bark.relief, shown, *digests), 16) * is_in_use
    return ArtistInputs(checksum, leaf=OwnOrgan(picture), bark=bark, layers=layers)


def read_picture(settings: ObjectSettings) -> Picture | None:
    if not settings.leaf_image:
        return None
    return Picture(*_remembered(_with_digest, settings.leaf_image), settings.leaf_is_spray)


def _remembered(read: Callable[[Image], T], image: Image) -> T:
    """One with unsaved paint gives no sign of its changes, and is read each time."""
    if image.is_dirty or image.source != "FILE":
        return read(image)
    key = read, image.session_uid, image_digest(image), _file_time(image)
    value = _readings[key] = _readings.pop(key) if key in _readings else read(image)
    if len(_readings) > _MOST_READINGS:
        del _readings[next(iter(_readings))]
    return cast(T, value)


def _file_time(image: Image) -> int:
    with suppress(OSError):
        return Path(bpy.path.abspath(image.filepath, library=image.library)).stat().st_mtime_ns
    return 0


def _with_digest(image: Image) -> tuple[Floats, int]:
    pixels = read_pixels(image)
    return pixels, int(digest(pixels), 16)


def _relief(image: Image) -> Floats:
    """Libraries differ in how much of the range they use, so its own range is the depth."""
    height = np.nan_to_num(read_pixels(image)[..., 0])
    for axis, side in enumerate(height.shape):
        edges = np.linspace(0, side, min(side, RELIEF_PIXELS) + 1).astype(int)
        height = np.add.reduceat(height, edges[:-1], axis) / np.expand_dims(
            np.diff(edges), 1 - axis
        )
    low, high = np.quantile(height, (0.01, 0.99))
    height = height.clip(low, high)
    relief: Floats = (height - height.mean()) * RELIEF_DEPTH / max(high - low, 0.01)
    return relief.astype(np.float32)
