"""From a pattern's layers to a material's images."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, lru_cache

import numpy as np

from ....core.arrays import Bytes, Floats, mix
from ....core.colours import srgb
from ....core.images import halved
from ....core.threads import in_parallel
from ....errors import ParameterError
from ...species.bark import Bark
from ..maps import Maps, grey, normal_map, planes, unpainted
from .cracks import cells, lot
from .noise import enlarged, resized
from .rugged import furrowed, plated, scaly
from .shedding import fibrous, mottled, streaked
from .sheet import BARK_ASPECT, DRAFT_BARK_PIXELS, Layers, Strip, clamped, strips
from .thin import banded, culm, papery, ringed, smooth

BARK_VERSION = 4
"""Rises whenever the same bark would be painted differently."""

_PATTERNS: dict[str, Callable[[Strip, Bark], Layers]] = {
    "FURROWED": furrowed,
    "PLATED": plated,
    "SCALY": scaly,
    "PAPERY": papery,
    "SMOOTH": smooth,
    "RINGED": ringed,
    "MOTTLED": mottled,
    "STREAKED": streaked,
    "FIBROUS": fibrous,
    "BANDED": banded,
    "CULM": culm,
}
_SHEENS = {"PAPERY": 0.72, "SMOOTH": 0.72, "STREAKED": 0.68, "BANDED": 0.5, "CULM": 0.42}
"""The roughness of the barks that are not dull."""
RELIEF_KEYS = ("ridges", "depth", "cross_cracks", "interlacing", "scars", "blisters")
_SIZES = (DRAFT_BARK_PIXELS, 512, 1024, 2048, 4096)
_RELIEF_PIXELS = 512
_INNER_TINT = np.array([0.1, -0.12, -0.3], np.float32)
"""What tannin does to the colour of bark that has not weathered."""
_ALGAE_TINT = (-0.14, -0.04, -0.32)
_LICHEN = srgb("#a0a498")
_BRIGHTEST = 0.86
"""In sRGB. Chalk reflects no more."""
_HOLLOWS = ((256, 0.0016, 0.2), (64, 0.008, 0.22))
"""Occlusion: the size of image that the surroundings are blurred to, and the depth below them
that takes that share of the brightness."""


@dataclass(frozen=True)
class _Masks:
    """All that does not depend on a colour, in bytes so that it is cheap to keep."""

    inks: Bytes
    """(5, pixels, pixels) marks, freshness, half the brightness, algae, and lichen's foothold."""
    normal: Bytes
    """(3, pixels, pixels)"""
    roughness: Bytes


def bark_maps(bark: Bark, pixels: int = 1024) -> Maps:
    """Square images. More pixels add finer detail, and move nothing."""
    if pixels not in _SIZES:
        raise ParameterError(f"Bark is 256, 512, 1024, 2048 or 4096 pixels wide, not {pixels!r}.")
    masks = (_small_masks if pixels <= 1024 else _large_masks)(_shape(bark), pixels)
    outer, crack = srgb(bark.colour), srgb(bark.crack_colour)
    inner = outer * _INNER_TINT * (2 * bark.warmth)
    colour, normal = unpainted(pixels, pixels, 4), unpainted(pixels, pixels, 3)

    def paint(strip: Strip) -> None:
        marks, fresh, light, algae, foothold = _floats(masks.inks[:, strip.rows])
        lichen = clamped((foothold - 1 + 0.7 * bark.lichen**0.5) * 14) * 0.55
        for channel, green in enumerate(_ALGAE_TINT):
            ink = mix(outer[channel] + inner[channel] * fresh, crack[channel], marks)
            ink = mix(ink * (1 + green * bark.lichen * algae), _LICHEN[channel], lichen)
            np.minimum(ink * light * 2, _BRIGHTEST, out=colour[strip.rows, :, channel])
        colour[strip.rows, :, 3] = 1
        planes(normal)[:, strip.rows] = _floats(masks.normal[:, strip.rows])

    in_parallel(paint, strips(pixels))
    return Maps(colour, normal, grey(_floats(masks.roughness)))


def bark_relief(bark: Bark) -> Floats:
    """(512, 512) heights about 0 in tile widths, bottom row first, under the same maps."""
    return _relief(_shape(bark))


def _shape(bark: Bark) -> Bark:
    """With only the keys that move something, so that a new colour finds the same caches."""
    return Bark(**{key: getattr(bark, key) for key in ("pattern", *RELIEF_KEYS)})


@lru_cache(maxsize=16)
def _relief(bark: Bark) -> Floats:
    pattern = _PATTERNS[bark.pattern]
    relief: Floats = np.vstack(
        in_parallel(lambda s: pattern(s, bark).relief, strips(_RELIEF_PIXELS))
    )
    relief -= relief.mean()
    relief.flags.writeable = False
    return relief


def _engrave(bark: Bark, pixels: int) -> _Masks:
    relief = np.empty((pixels, pixels), np.float32)
    inks, normal = np.empty((5, pixels, pixels), np.uint8), np.empty((3, pixels, pixels), np.uint8)
    broad = _damp_and_crusts()

    def draw(strip: Strip) -> None:
        layers = _PATTERNS[bark.pattern](strip, bark)
        relief[strip.rows] = layers.relief
        algae, foothold = _growths(strip, layers, broad)
        inked = (layers.marks, layers.fresh, 0.5 + layers.tone / 2, algae, foothold)
        for ink, layer in zip(inks, inked, strict=True):
            ink[strip.rows] = _bytes(layer)

    in_parallel(draw, strips(pixels))
    around = [resized(resized(relief, size), _RELIEF_PIXELS) for size, _, _ in _HOLLOWS]

    def shade(strip: Strip) -> None:
        light = _floats(inks[2, strip.rows])
        for level, (_, depth, loss) in zip(around, _HOLLOWS, strict=True):
            below = enlarged(level, pixels, strip.rows) - relief[strip.rows]
            light *= 1 - loss * (below / depth).clip(-0.5, 1)
        inks[2, strip.rows] = _bytes(light)
        normal[:, strip.rows] = planes(normal_map(_slope(relief, strip.rows))) * 255 + 0.5

    in_parallel(shade, strips(pixels))
    marks, light = (halved(_floats(inks[layer])) for layer in (0, 2))
    sheen = _SHEENS.get(bark.pattern, 0.86)
    return _Masks(inks, normal, _bytes(mix(sheen + 0.4 * (0.5 - light), 0.97, marks)))


_small_masks, _large_masks = lru_cache(maxsize=8)(_engrave), lru_cache(maxsize=1)(_engrave)


def _growths(strip: Strip, layers: Layers, broad: tuple[Floats, Floats]) -> tuple[Floats, Floats]:
    """How green the bark is, and how soon lichen takes hold: in round crusts, out of the cracks."""
    damp, crusts = (enlarged(field, strip.pixels, strip.rows) for field in broad)
    frayed = strip.noise(91, 45, 35, 0.8)
    foothold = crusts + 0.06 * frayed - 0.5 * layers.marks + 0.3 * layers.tone
    return 0.4 + 0.15 * damp + 0.1 * frayed, foothold


@cache
def _damp_and_crusts() -> tuple[Floats, Floats]:
    """They are broad, and the same on every bark. Finer noise gives them their edges."""
    damp, crusts = [], []
    for strip in strips(_RELIEF_PIXELS):
        damp.append(strip.noise(90, 6, 4, 0.6))
        crust = cells(92, strip.x, strip.y, 17, 14)
        crusts.append(0.72 + 0.22 * lot(94, crust.index) - 10 * np.sqrt(crust.x**2 + crust.y**2))
    return np.vstack(damp), np.vstack(crusts) + 0.09 * np.vstack(damp)


def _slope(relief: Floats, rows: slice) -> Floats:
    band = relief.take(np.arange(rows.start - 1, rows.stop + 1), axis=0, mode="wrap")
    x = (np.roll(band[1:-1], 1, axis=1) - np.roll(band[1:-1], -1, axis=1)) * (len(relief) / 2)
    y = (band[:-2] - band[2:]) * (len(relief) / 2 / BARK_ASPECT)
    return np.stack([x, y]).transpose(1, 2, 0)


def _bytes(share: Floats) -> Bytes:
    return (clamped(share) * 255 + 0.5).astype(np.uint8)


def _floats(levels: Bytes) -> Floats:
    return np.divide(levels, 255, dtype=np.float32)
