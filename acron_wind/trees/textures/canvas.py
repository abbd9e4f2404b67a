"""A square to paint leaves on. X runs from -0.5 to 0.5 and Y from 0 to 1.

It holds pigments and not colours, so that one painting serves for every colour of leaf.
"""

from collections.abc import Iterator
from typing import Self

import numpy as np

from ...core.arrays import Floats, Ints, unit
from ...core.images import halved
from .maps import blank, planes, unpainted
from .raster import blurred, in_pixels, lines

PIGMENTS, SLOPE, ALPHA, SHADOW = slice(0, 4), slice(4, 6), 6, 7
"""A pixel's channels. Pigments and slope are multiplied by alpha. Only a stamp has a shadow."""
CHANNELS = 8
BLADE, WARM, PALE, WOOD = np.eye(4, dtype=np.float32)
"""The pigments. In an artist's picture, the first three are red, green and blue."""
SHADOW_REACH, SHADOW_DEPTH = 0.14, 0.55
"""How far a stamp shades what is under it, as a share of its side, and how deeply at most."""
ROUNDNESS = 0.7
"""The slope at the edge of a shoot or a needle."""
BATCH_PIXELS = 8192
"""Small stamps are readied together, up to about so many pixels."""

Window = tuple[slice, slice]


class Canvas:
    def __init__(self, pixels: Floats) -> None:
        self.pixels = pixels
        self.size = len(pixels)

    @classmethod
    def blank(cls, size: int) -> Self:
        return cls(blank(size, size, CHANNELS))

    @classmethod
    def of_blade(
        cls,
        alpha: Floats,
        tone: Floats,
        warm: Floats,
        pale: Floats,
        wood: Floats,
        slope: tuple[Floats, Floats],
    ) -> Self:
        """From (size, size) images. Wood lies over what is pale, and that over the blade."""
        canvas, alpha = cls.blank(len(alpha)), alpha.astype(np.float32)
        pale, wood = pale.clip(0, 1), wood.clip(0, 1) * alpha
        pale = pale * (living := alpha - wood)
        green = tone * (living - pale)
        channels = green * (1 - warm), green * warm, pale, wood, *(s * alpha for s in slope), alpha
        np.stack(channels, out=planes(canvas.pixels)[:SHADOW])
        return canvas

    def shrunk(self, least: float) -> "Canvas":
        """Halved for as long as that leaves at least so many pixels a side."""
        if self.size < 2 * max(least, 16):
            return self
        half = unpainted(self.size // 2, self.size // 2, CHANNELS)
        for large, small in zip(planes(self.pixels), planes(half), strict=True):
            small[:] = halved(large)
        return Canvas(half).shrunk(least)

    def as_stamp(self, side: float) -> "Canvas":
        """Ready to be painted about so many pixels wide: smoothed for that, with a shadow."""
        source = self.shrunk(1.2 * side)
        pixels = unpainted(source.size, source.size, CHANNELS)
        edged = np.zeros((SHADOW, source.size + 2, source.size + 2), np.float32)
        edged[:, 1:-1, 1:-1] = planes(source.pixels)[:SHADOW]
        for sharp, soft in zip(edged, planes(pixels), strict=False):
            around = sharp[2:, 1:-1] + sharp[:-2, 1:-1] + sharp[1:-1, 2:] + sharp[1:-1, :-2]
            np.add(around / 8, sharp[1:-1, 1:-1] / 2, out=soft)
        pixels[..., SHADOW] = SHADOW_DEPTH * blurred(pixels[..., ALPHA], SHADOW_REACH)
        pixels[0, 0] = 0  # What lies outside a stamp reads this.
        return Canvas(pixels)

    def rods(
        self,
        base: Floats,
        tip: Floats,
        radius: Floats,
        taper: Floats | float,
        pigments: Floats,
        tip_pigments: Floats | None = None,
    ) -> None:
        """Paint round shoots or needles, each over those before. Pigments are (rods, 4) or (4,)."""
        bits = lines(base, tip, radius, taper, self.size)
        touched, clear, top = bits.uppermost()
        line, along, across = bits.line[top], bits.along[top], bits.across[top]
        first, last = (
            np.broadcast_to(ends, (len(base), 4)).T.take(line, axis=1)
            for ends in (pigments, pigments if tip_pigments is None else tip_pigments)
        )
        right = unit((tip - base)[:, 1::-1]) * (ROUNDNESS, -ROUNDNESS)
        shaded = (first + (last - first) * along) * (1.06 - 0.3 * across**2)
        paints = *shaded, *right.T.take(line, axis=1) * across, 1
        for plane, paint in zip(planes(self.pixels).reshape(CHANNELS, -1), paints, strict=False):
            plane[touched] = plane[touched] * clear + paint * (1 - clear)

    def stamp(
        self,
        source: "Canvas",
        base: Floats,
        right: Floats,
        forward: Floats,
        mixing: Floats,
        tilt: Floats,
    ) -> None:
        """Paint another canvas at each (stamps, 2) base, each over those before, with its X axis
        along `right` and its Y axis along `forward`.

        `mixing` is (stamps, 4, 4): what each of its pigments becomes.
        """
        # The slope turns with the stamp, and gains its tilt wherever there is alpha.
        turning = np.stack([unit(right), unit(forward), tilt], axis=2).astype(np.float32)
        mixing = mixing.transpose(0, 2, 1).astype(np.float32)
        channels = planes(source.pixels).reshape(CHANNELS, -1)
        for rows, windows, index in self.footprints(source.size, base, right, forward):
            paint = channels.take(index, axis=1, mode="wrap")
            by_stamp = paint.reshape(CHANNELS, len(windows), -1).transpose(1, 0, 2)
            by_stamp[:, PIGMENTS] = mixing[rows] @ by_stamp[:, PIGMENTS]
            by_stamp[:, SLOPE] = turning[rows] @ by_stamp[:, SLOPE.start : SHADOW]
            kept = 1 - paint[ALPHA]
            lit = kept * (1 - paint[SHADOW])
            for n, window in enumerate(windows):
                # On a copy, numpy need not stop at the end of each row.
                under = (target := planes(self.pixels[window])[:SHADOW]).copy()
                under[PIGMENTS] *= lit[n]
                under[SLOPE.start :] *= kept[n]
                under += paint[:SHADOW, n]
                target[:] = under

    def footprints(
        self, size: int, base: Floats, right: Floats, forward: Floats
    ) -> Iterator[tuple[slice, list[Window], Ints]]:
        """For each batch of stamps of this size: its rows, the pixels around each stamp, and
        (stamps, rows, columns) which of the stamp's own pixels those take, or 0 outside it."""
        middle = in_pixels(base + forward / 2, self.size)
        reach = (np.abs(right) + np.abs(forward)) * self.size / 2
        low, high = (np.clip(e, 0, self.size).astype(int) for e in (middle - reach, middle + reach))
        spans = np.minimum(high + 1, self.size) - low
        (a, b), (c, d) = right.T, forward.T
        inverse = (np.array([d, c, a, b]) / (a * d - b * c)).astype(np.float32)[..., None, None]
        origin = (base + np.array([0.5, 0])).astype(np.float32)
        centres = (np.arange(self.size, dtype=np.float32) + 0.5) / self.size
        batch = 1 + BATCH_PIXELS // max(int(spans.max()), 1) ** 2
        for start in range(0, len(base), batch):
            rows = slice(start, start + batch)
            width, height = spans[rows].max(axis=0).tolist()
            corner = np.minimum(low[rows], (self.size - width, self.size - height))
            across = (centres[corner[:, :1] + np.arange(width)] - origin[rows, :1])[:, None]
            up = (centres[corner[:, 1:] + np.arange(height)] - origin[rows, 1:])[..., None]
            d, c, a, b = inverse[:, rows]
            x, y = d * across - c * up, a * up - b * across
            inside = (np.abs(x) < 0.4999) & (np.abs(y - 0.5) < 0.4999)
            index = (y * size).astype(np.int32) * size + ((x + 0.5) * size).astype(np.int32)
            windows = [np.s_[j : j + height, i : i + width] for i, j in corner.tolist()]
            yield rows, windows, index * inside
