"""Painted maps as images. They take up to seconds to paint, so their files are kept on disk."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cache
from hashlib import sha256
from pathlib import Path

import bpy
from bpy.types import Image

from ...core.ahead import taken
from ...core.arrays import Floats
from ...core.digests import digest
from ...core.file_cache import FileCache
from ...trees import layers, textures
from ...trees.textures import Maps
from ...trees.year.images import CALENDAR
from ..data.images import image_of_png, packed_image, png_of, write_pixels
from ..nodes.materials import MAPS
from ..store import marks

Images = dict[str, Image]

CACHE_BYTES = 400_000_000


def texture_cache() -> FileCache:
    folder = bpy.utils.user_resource("DATAFILES", path="acron_wind/painted_maps")
    return FileCache(Path(folder), ".png", CACHE_BYTES)


def painting_key(traits: object) -> str:
    return sha256(repr((traits, _painter())).encode()).hexdigest()[:16]


@dataclass(frozen=True)
class Easel:
    """Makes the images of one material, in place of any `earlier` ones, which nothing else uses.

    Packing an image takes a while too, so one that would not change is left alone.
    """

    name: str
    earlier: Images = field(default_factory=dict)
    is_draft: bool = False

    def cached(self, traits: object, paint: Callable[[], Maps], is_worth_keeping: bool) -> Images:
        """By the names in `MAPS`. The `repr` of `traits` must say all that decides the painting."""
        key = painting_key(traits)
        if not self.is_draft and (files := texture_cache().read(key, MAPS)):
            return {k: image_of_png(self._vacated(k), files[k], k == "Colour") for k in MAPS}
        maps = taken(key, paint)
        images = self.images(
            dict(zip(MAPS, (maps.colour, maps.normal, maps.roughness), strict=True))
        )
        if is_worth_keeping and not self.is_draft:
            texture_cache().write(key, {kind: png_of(image) for kind, image in images.items()})
        return images

    def images(self, maps: dict[str, Floats]) -> Images:
        return {key: self._image(key, pixels) for key, pixels in maps.items()}

    def _image(self, key: str, pixels: Floats) -> Image:
        image, form = self.earlier.get(key), f"{marks.DRAFT_PIXELS * self.is_draft}{pixels.shape}"
        shown = marks.PIXELS.get(image) or ""
        wanted = form + digest(pixels.strides, pixels.ravel("K"))
        if image and shown == wanted:
            return image
        # Undo does not bring pixels back, so only a draft, which is soon replaced, is painted over.
        if image and self.is_draft and shown.startswith(form):
            write_pixels(image, pixels)
        else:
            image = packed_image(self._vacated(key), pixels, key == "Colour", key == CALENDAR)
        marks.PIXELS.set(image, wanted)
        return image

    def _vacated(self, key: str) -> str:
        """The name for a new image, which the earlier one gives up."""
        if earlier := self.earlier.get(key):
            earlier.name = "Replaced"
        return f"{self.name} {key}"


@cache
def _painter() -> str:
    """Copies of the add-on share the cache, and between releases they share a version too."""
    folders = (Path(package.__path__[0]) for package in (textures, layers))
    sources = sorted(path for folder in folders for path in folder.rglob("*.py"))
    return sha256(b"".join(path.read_bytes() for path in sources)).hexdigest()
