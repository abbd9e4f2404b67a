"""The picture of one flower from above, and of one fruit's skin unrolled."""

import numpy as np

from ...core import keys
from ...core.arrays import TAU, Floats, mix, smoothstep
from ...core.colours import srgb
from ..species.layers import Flowers, Fruit, Layer
from ..textures import Picture
from ..textures.raster import noise
from .shapes import PETAL_REACH

POLLEN, SCAR = srgb("#e9c43c"), srgb("#3a2a18")
SCALES_ROUND = 8


def paint_skin(layer: Layer, colour: Floats, picture: Picture | None, size: int) -> Floats:
    """(size, size, 4) sRGB with straight alpha, bottom row first."""
    x, y = np.meshgrid(*[(np.arange(size, dtype=np.float32) + 0.5) / size] * 2)
    if picture:
        return _fitted(picture, x, y, is_round=isinstance(layer, Flowers))
    if isinstance(layer, Flowers):
        return _flower(layer, colour, (x - 0.5 + 1j * (y - 0.5)) / PETAL_REACH)
    assert isinstance(layer, Fruit)
    paint = _scales if layer.skin == "CONE" else _peel
    return np.dstack([paint(layer, colour, x, 1 - y), np.ones_like(x)])


def _flower(flowers: Flowers, colour: Floats, point: Floats) -> Floats:
    """Petals overlap as a rose's do, each over the one before."""
    key, size = keys.from_seed(0), len(point)
    radius, turn = np.abs(point), np.angle(point) / TAU * flowers.petals
    petal, off = np.floor(turn).astype(int) % flowers.petals, 2 * (turn % 1) - 1
    length = 1 - 0.09 * keys.uniform(key, "length", np.arange(flowers.petals))[petal]
    # Few petals are round, and many are straps.
    gap = 0.5 + 0.3 * smoothstep(6, 20, np.array(flowers.petals))
    rim = length * (1 - gap * np.abs(off) ** (2.6 + flowers.petals / 6))
    alpha = ((rim - radius) * size * PETAL_REACH + 0.5).clip(0, 1)

    veins = np.sin(off * 14 + 2 * noise(key, 9, size)) * (1 - radius)
    blush = smoothstep(0.62 + 0.3 * flowers.cup**2, 0.05, radius + 0.06 * veins - 0.1 * off**2)
    paint = mix(colour, srgb(flowers.centre_colour), blush[..., None] ** 1.5)
    paint *= (1 - 0.16 * smoothstep(0.6, 1, off) + 0.015 * veins)[..., None]
    anthers = noise(key, 44, size)
    eye = smoothstep(1.0, 0.85, radius / max(flowers.eye, 1e-3) - 0.15 * anthers)
    paint = mix(paint, POLLEN * (0.88 + 0.12 * anthers[..., None]), eye[..., None])
    return np.dstack([paint, alpha])


def _peel(_fruit: Fruit, colour: Floats, round_: Floats, out: Floats) -> Floats:
    """Streaked from end to end, and yellower on the cheek that the sun missed."""
    key, size = keys.from_seed(0), len(out)
    streaks = noise(key, 40, size)[size // 2] * (0.6 + 0.4 * noise(key, 5, size))
    cheek = smoothstep(0.2, 1.2, np.cos(TAU * round_) + 0.35 * streaks)
    paler = colour + np.array([0.08, 0.2, 0.04]) * colour.max()
    paint = mix(colour, paler, cheek[..., None]) * (1 + 0.06 * streaks[..., None])
    return mix(paint, SCAR, smoothstep(0.42, 0.48, np.abs(out - 0.5))[..., None])


def _scales(fruit: Fruit, colour: Floats, round_: Floats, out: Floats) -> Floats:
    """In two crossing spirals, each pale at its tip and dark where the last one covers it."""
    rows = (1 - np.cos(np.pi * out)) / 2 * (3 + 2.5 * fruit.elongation)
    left, right = ((rows + way * SCALES_ROUND * round_) % 1 for way in (1, -1))
    tip = (left + right) / 2 * smoothstep(0, 0.18, np.minimum(left, right))
    paint: Floats = colour * (0.35 + 1.0 * tip**0.8)[..., None]
    return paint


def _fitted(picture: Picture, x: Floats, y: Floats, is_round: bool) -> Floats:
    """Cropped to its alpha. A flower lies within the petals' reach, and a fruit hangs from the
    top of its tile."""
    rows, columns = np.nonzero(picture.pixels[..., 3] > 0.5)
    row, column = ((each.min() + each.max() + 1) / 2 for each in (rows, columns))
    if is_round:
        span = (np.hypot(rows + 0.5 - row, columns + 0.5 - column).max() + 1) / PETAL_REACH
    else:
        span = max(np.ptp(rows), np.ptp(columns)) + 1
        row = rows.max() + 1 - span / 2
    at = [np.floor(middle + (s - 0.5) * span).astype(int) for middle, s in ((row, y), (column, x))]
    within = [
        index.clip(0, side - 1) for index, side in zip(at, picture.pixels.shape, strict=False)
    ]
    picked: Floats = picture.pixels[within[0], within[1]]
    picked[..., 3] *= (at[0] == within[0]) & (at[1] == within[1])
    return picked
