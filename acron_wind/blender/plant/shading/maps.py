"""A reading's inputs as images and plain values, baked only where no image says the same."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from bpy.types import Image

from ....core.arrays import Bools, Floats
from ....core.colours import LUMINANCE, to_srgb
from ....core.images import bled
from ...data.images import image_size, packed_image, read_pixels
from ...data.objects import present
from .baking import BakeCanvas
from .patch import SlotPatch
from .reading import Reading
from .shaders import ALPHA, COLOUR, NORMAL
from .sources import reads
from .windows import Window
from .wiring import Pin

Map = Image | Floats
"""Or a plain value, (3,)."""
_CHANNELS = {"Red": 0, "Green": 1, "Blue": 2}
_FRINGE = 4
"""Pixels."""
_SEE_THROUGH = "It is partly transparent, and goes out {}."


@dataclass
class Mapper:
    reading: Reading
    patch: SlotPatch
    canvas: Callable[[], BakeCanvas]
    window: Window | None
    """None for an unwrapped mesh, whose images have this `side`."""
    side: int = 0

    def maps(self) -> tuple[dict[str, Map], bool]:
        """By the names of the inputs, with the alpha in the colour's; and whether it is cut out."""
        colour, is_cut_out = self.colour()
        maps, inputs = {COLOUR: colour}, self.reading.inputs
        for name, socket in inputs.items():
            if name == NORMAL:
                maps |= {name: image} if (image := self._normals()) else {}
            elif socket.type == "VECTOR" and self.reading[name].constant is None:
                self.reading.losses.append(f"Its {name} is left out.")
            elif name not in (COLOUR, ALPHA):
                maps[name] = self._other(name, is_colour=socket.type == "RGBA")
        return maps, is_cut_out

    def colour(self) -> tuple[Map, bool]:
        colour, alpha = self.reading[COLOUR], self.reading[ALPHA]
        size = self._size(colour, alpha)
        opacity = self._grey(alpha, size)
        image = self._whole(colour, is_colour=True)
        is_its_own = image and alpha.kind == "TEX_IMAGE" and self._whole(alpha) == image
        is_its_own = is_its_own and alpha.socket.name == "Alpha"
        cut = self._cut(opacity)
        pixels, is_there = read_pixels(image) if image else None, opacity > 0.2
        if image and is_its_own and cut is opacity and not _has_fringe(present(pixels), is_there):
            return image, True
        is_opaque = pixels is not None and pixels[..., 3].min() == 1
        if image and is_opaque and cut is None:
            return image, False
        if cut is None and (value := self._plain(colour)) is not None:
            return value, False
        is_straight = is_its_own or is_opaque or (image and image.alpha_mode != "STRAIGHT")
        if pixels is not None and is_straight and pixels.shape[1::-1] == size:
            rgb = pixels[..., :3]
        else:
            rgb = to_srgb(self._picture(colour, size))
        pixels = rgb if cut is None else np.dstack([_spread(rgb, is_there), cut])
        return packed_image("Colour", pixels, is_colour=True), cut is not None

    def _cut(self, alpha: Floats) -> Floats | None:
        """Such that 0.5 is its edge. It is None if nothing is cut out."""
        cut_off, least, most = self.reading.cut_off, alpha.min(), alpha.max()
        if cut_off is None:
            if least > 0.5 or 0 < most < least + 0.2:
                self.reading.losses += [_SEE_THROUGH.format("opaque")] * bool(alpha.mean() < 0.95)
                return None
            cut_off = 0.5 if most > 0.9 or not most else float(least + most) / 2
            if abs((alpha > cut_off).mean() - alpha.mean()) > 0.15 * alpha.mean():
                self.reading.losses.append(_SEE_THROUGH.format("with hard edges"))
        if least > cut_off:
            return None
        return alpha if cut_off == 0.5 else np.interp(alpha, (0, cut_off, 1), (0, 0.5, 1))

    def _normals(self) -> Image | None:
        pin = self.reading[NORMAL]
        if pin.kind == "NORMAL_MAP" and pin.node.space == "TANGENT":
            is_usual = getattr(pin.node, "convention", "OPENGL") == "OPENGL"
            image = self._whole(pin.input("Color"), is_colour=False)
            if (strength := pin.input("Strength").number) == 0:
                return None
            if image and is_usual and strength == 1:
                return image
        if not reads([pin], self.patch).get(pin):
            return None
        return packed_image("Normal", self.reading.normals(self.canvas(), self._size(pin)), False)

    def _other(self, name: str, is_colour: bool) -> Map:
        pin, name = self.reading[name], f"{self.reading.name} {name}"
        if (value := self._plain(pin)) is not None:
            return (
                value if is_colour or pin.socket.type != "RGBA" else np.full(3, value @ LUMINANCE)
            )
        if (image := self._whole(pin, is_colour)) and (is_colour or _is_grey(image)):
            return image
        if is_colour:
            return packed_image(name, to_srgb(self._picture(pin, self._size(pin))), True)
        return packed_image(name, np.dstack([self._grey(pin, self._size(pin))] * 3), False)

    def _grey(self, pin: Pin, size: tuple[int, int]) -> Floats:
        """(rows, columns) from 0 to 1."""
        image, weights = self._whole(pin, is_colour=False), np.array([*LUMINANCE, 0], np.float32)
        if pin.kind == "TEX_IMAGE" and pin.socket.name == "Alpha":
            image, weights = self._whole(pin), np.eye(4, dtype=np.float32)[3]
        elif pin.kind == "SEPARATE_COLOR" and pin.node.mode == "RGB":
            image = self._whole(pin.input(0), is_colour=False)
            weights = np.eye(4, dtype=np.float32)[_CHANNELS[pin.socket.name]]
        if image and image_size(image) == size:
            grey: Floats = read_pixels(image) @ weights
        else:
            grey = self._picture(pin, size) @ (LUMINANCE if pin.socket.type == "RGBA" else _MEAN)
        return grey.round(5).clip(0, 1)

    def _picture(self, pin: Pin, size: tuple[int, int]) -> Floats:
        if (value := self._plain(pin)) is not None:
            return np.broadcast_to(value.astype(np.float32), (*size[::-1], 3))
        return self.reading.picture(pin, self.canvas(), size)

    def _plain(self, pin: Pin) -> Floats | None:
        """Its value, if that is the same all over."""
        if pin.constant is not None or reads([pin], self.patch)[pin]:
            return pin.constant
        value: Floats = np.median(self.reading.picture(pin, self.canvas(), (16, 16)), axis=(0, 1))
        return value

    def _whole(self, pin: Pin, is_colour: bool | None = None) -> Image | None:
        """The image that it is an output of, if that can go out as it is: as colour, or as data."""
        image: Image | None = pin.node.image if pin.kind == "TEX_IMAGE" else None
        if not (image and self.window and self.window.shows_whole(pin, self.patch)):
            return None
        if is_colour is None:
            return image if image.alpha_mode != "NONE" else None
        space = present(image.colorspace_settings)
        is_right = str(space.name) == "sRGB" and not image.is_float if is_colour else space.is_data
        return image if is_right and pin.socket.name == "Color" else None

    def _size(self, *pins: Pin) -> tuple[int, int]:
        return self.window.size(pins, self.patch) if self.window else (self.side, self.side)


_MEAN = np.full(3, 1 / 3, np.float32)


def _is_grey(image: Image) -> bool:
    """Engines read one channel of a map, and each another."""
    return bool(np.ptp(read_pixels(image)[::7, ::7, :3], axis=2).max() < 0.02)


def _has_fringe(pixels: Floats, is_there: Bools) -> bool:
    """Whether the clear pixels round its leaves are unlike them, as black or white ones are."""
    shifted = (np.roll(is_there, step, axis) for step in (-_FRINGE, _FRINGE) for axis in (0, 1))
    if not (is_round := np.logical_or.reduce([*shifted]) & ~is_there).any():
        return False
    outside, inside = (pixels[each, :3].mean(axis=0, dtype=float) for each in (is_round, is_there))
    return bool(np.abs(outside - inside).max() > 0.1)


def _spread(colour: Floats, is_known: Bools) -> Floats:
    """Cycles draws no colour where an image is clear, but an engine's mipmaps mix it in."""
    rows, columns = is_known.shape
    side = 1 << (max(rows, columns) - 1).bit_length()
    padding = (0, side - rows), (0, side - columns), (0, 0)
    weight = np.pad(is_known[..., None].astype(np.float32), padding)
    return bled(np.pad(colour, padding) * weight, weight)[:rows, :columns]
