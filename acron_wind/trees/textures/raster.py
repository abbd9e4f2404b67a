"""Polygons, lines and noise as antialiased pixels. X runs from -0.5 to 0.5 and Y from 0 to 1."""

from dataclasses import dataclass

import numpy as np

from ...core import keys
from ...core.arrays import Floats, Ints, mix, norm, ragged, smoothstep

SCANS = 4
"""Scan lines in a row of pixels."""


@dataclass(frozen=True)
class Fragments:
    """Each pixel that each of some lines touches, line after line."""

    line: Ints
    pixel: Ints
    """Counted along the rows."""
    cover: Floats
    """The share of the pixel that the line covers."""
    along: Floats
    """0 at the line's base and 1 at its tip."""
    across: Floats
    """-1 at its left edge and 1 at its right."""

    def uppermost(self) -> tuple[Ints, Floats, Ints]:
        """The pixels that are touched, how much of each stays clear, and whose paint it takes.

        That is the last fragment to cover most of it, or else to touch it.
        """
        touched, place = np.unique(self.pixel, return_inverse=True)
        clear = np.exp(np.bincount(place, np.log(1.0001 - self.cover))).clip(0, 1)
        top = np.zeros(len(touched), np.int64)
        np.maximum.at(top, place, np.arange(len(place)) + len(place) * (self.cover > 0.5))
        return touched, clear, top % max(len(place), 1)


def in_pixels(points: Floats, size: int) -> Floats:
    pixels: Floats = (points[..., :2] + np.array([0.5, 0])) * size
    return pixels


def filled(polygons: Floats, size: int) -> Floats:
    """(size, size) the cover of (polygons, points, 2), which all wind the same way."""
    corners = in_pixels(polygons, size).clip(0, size) * (1, SCANS) - (0, 0.5)
    (x, y), (next_x, next_y) = (p.reshape(-1, 2).T for p in (corners, np.roll(corners, -1, 1)))
    first = np.ceil(np.minimum(y, next_y)).astype(np.int64)
    edge, rank = ragged(np.ceil(np.maximum(y, next_y)).astype(np.int64) - first)
    scan, rise = first[edge] + rank, (next_y - y)[edge]
    column, share = np.divmod(mix(x[edge], next_x[edge], (scan - y[edge]) / rise), 1)
    # Each crossing adds to the winding of all that lies to its right.
    cell, step = scan // SCANS * (size + 2) + column.astype(np.int64), np.sign(rise) / SCANS
    steps = np.bincount(
        np.append(cell, cell + 1), np.append(step * (1 - share), step * share), size * (size + 2)
    )
    winding = steps.reshape(size, -1)[:, :size].cumsum(axis=1, dtype=np.float32)
    cover: Floats = np.abs(winding).clip(0, 1)
    return cover


def lines(base: Floats, tip: Floats, radius: Floats, taper: Floats | float, size: int) -> Fragments:
    """Straight ones, of (lines,) radii at their bases, and `taper` times that at their tips."""
    start, end = in_pixels(base, size), in_pixels(tip, size)
    length = np.maximum(norm(end - start), 1e-6)
    heading = (end - start) / length[:, None]
    # Walk each along its longer axis, and take a few pixels to either side.
    is_steep = np.abs(heading[:, 1:]) > np.abs(heading[:, :1])
    start, end, heading = (np.where(is_steep, v[:, ::-1], v) for v in (start, end, heading))
    reach = int(np.ceil(2**0.5 * (radius.max(initial=0) * size + 0.5)))
    line, step = ragged(np.abs(end - start)[:, 0].astype(np.int64) + 2 * reach)
    (x, y), (cos, sin) = start[line].T, heading[line].T
    major = np.floor(np.minimum(start, end)[line, 0]) + step + 1 - reach
    middle = y + (major + 0.5 - x) * sin / np.where(cos, cos, 1)
    minor = np.floor(middle) + np.arange(-reach, reach + 1)[:, None]
    along = (major + 0.5 - x) * cos + (minor + 0.5 - y) * sin
    across = (major + 0.5 - x) * sin - (minor + 0.5 - y) * cos
    share = (along / length[line]).clip(0, 1)
    half = size * mix(radius[line], (radius * taper)[line], share)
    slant = 1 / np.maximum(np.abs(cos), 0.5)
    cover = np.minimum(0.5 + slant * (half - np.abs(across)), 2 * slant * half).clip(0, 1)
    cover *= (along + 0.5).clip(0, 1) + (length[line] - along + 0.5).clip(0, 1) - 1
    cover *= (major >= 0) & (major < size) & (minor >= 0) & (minor < size)

    step, side = np.nonzero(cover.T > 1e-3)
    line, major, minor = line[step], major[step], minor[side, step]
    is_steep = is_steep[line, 0]
    pixel = np.where(is_steep, major * size + minor, minor * size + major).astype(np.int64)
    across = (across[side, step] / (half[side, step] + 0.5)) * np.where(is_steep, -1, 1)
    return Fragments(line, pixel, cover[side, step], share[side, step], across)


def blurred(image: Floats, radius: float) -> Floats:
    """A (size, size) image under a tent, which reaches this share of its side each way."""
    half = round(radius * len(image) / 2)
    for _ in range(4 * bool(half)):
        image = _running_means(image, half).T
    return image


def _running_means(image: Floats, half: int) -> Floats:
    """Of each row with so many to either side, from sums of 1, 2, 4 and so on rows."""
    sums, width = np.zeros_like(image, shape=(len(image) + 2 * half, len(image))), 2 * half + 1
    sums[half:-half] = image
    total = sums[: len(image)].copy(order="K")
    for power in range(width.bit_length() - 1):
        run = 2**power
        sums = sums[:-run] + sums[run:]
        if width & 2 * run:
            total += sums[width % (2 * run) :][: len(image)]
    return total / width


def noise(key: keys.Keys, cells: int, size: int) -> Floats:
    """(size, size) from -1 to 1, smooth within each of so many cells a side."""
    knots = np.arange((cells + 1) ** 2).reshape(cells + 1, -1)
    values = keys.signed(key, f"noise {cells}", knots).astype(np.float32)
    place = (np.arange(size) + 0.5) * cells / size
    cell, share = place.astype(np.int64), smoothstep(0, 1, place % 1).astype(np.float32)
    for _ in range(2):
        values = mix(values.T[cell], values.T[cell + 1], share[:, None])
    return values
