"""Cards: a few faces, trimmed to show all of a tile of the atlas, and bent out of the flat."""

from dataclasses import replace

import numpy as np

from ...core.arrays import Floats, Ints, unit
from ...core.surface import Surface
from ..textures import LEAF, tile_uv
from .slots import FOLIAGE

TRIM_ROWS = 64
FAINTEST = 0.004
"""A pixel that is covered less than this holds nothing that shows, not even a needle's point."""


def strip(cover: Floats, tile: int, quads: int) -> Surface:
    """The smallest card of one quad, or of two that can arch."""
    # A kink near the base would leave a spray's long card all but straight.
    lowest = 0.0 if tile == LEAF else 0.5
    height, half_width = _trim(_half_widths(cover), quads > 1, lowest)
    points = np.stack([np.outer(half_width, [-1, 1]).ravel(), height.repeat(2)], axis=1)
    return _card(points, 2 * np.arange(quads)[:, None] + (0, 1, 3, 2), tile)


def hexagon(cover: Floats, tile: int) -> Surface:
    """The smallest card of two quads that meet along the midrib, and so can fold."""
    return _card(_hexagon(_half_widths(cover)), np.array([[0, 1, 2, 3], [0, 3, 4, 5]]), tile)


def fan(cover: Floats, tile: int) -> Surface:
    """A hexagon of six triangles round a point of its midrib, which can both fold and arch."""
    rim, corner = _hexagon(_half_widths(cover)), np.arange(6)
    faces = np.stack([np.full(6, 6), corner, np.roll(corner, -1)], axis=1)
    return _card(np.vstack([rim, (0, 0.55 * rim[3, 1])]), faces, tile)


def bent(card: Surface, fold: float, arch: float, twist: float) -> Surface:
    """Its sides rise at a slope of `fold`, its tip hangs by `arch`, and its end turns."""
    x, y, _ = card.position.T
    slope = fold * np.sign(x) + twist * y
    # The card narrows as it folds or turns, and so keeps its area.
    x = x / np.hypot(1, slope)
    z = slope * x + arch * y * (1 - 2 * y)
    normal = unit(np.stack([-slope, arch * (4 * y - 1) - twist * x, np.ones_like(z)], axis=1))
    return replace(card, position=np.stack([x, y, z], axis=1), normal=normal)


def mirrored(card: Surface, tile: int) -> Surface:
    """A flat card, with its picture the other way round."""
    return replace(card, uv=tile_uv(tile, card.position[card.corner_vertex] * (-1, 1, 1)))


def _card(points: Floats, faces: Ints, tile: int) -> Surface:
    position, corners = np.pad(points, ((0, 0), (0, 1))), faces.ravel()
    return Surface.of(
        position,
        np.tile([0.0, 0, 1], (len(points), 1)),
        np.zeros(len(points), np.int32),
        corners,
        tile_uv(tile, position[corners]),
        np.full(len(faces), faces.shape[1]),
        np.full(len(faces), FOLIAGE),
    )


def _half_widths(cover: Floats) -> Floats:
    """How wide a card must be at each of the trim's rows, up to the last that it needs."""
    columns = cover.shape[1]
    off_centre = np.abs(np.arange(columns) + 0.5 - columns / 2) / columns + 0.75 / columns
    by_row = ((cover > FAINTEST) * off_centre).max(axis=1)
    bands = np.maximum.reduceat(by_row, np.arange(TRIM_ROWS) * len(by_row) // TRIM_ROWS)
    used = np.flatnonzero(bands).max(initial=3) + 1
    bands = bands[: max(used, 4)]
    needed: Floats = np.maximum(np.pad(bands, (0, 1)), np.pad(bands, (1, 0))).clip(0.01, 0.5)
    return needed


def _hexagon(needed: Floats) -> Floats:
    """(6, 2) anticlockwise from the origin. It has a point there, and one at the tile's top."""
    y = np.arange(len(needed)) / TRIM_ROWS
    # Try several heights for the two corners and widths for the lower, which fix the upper's.
    low, high, wide = (
        values[..., None]
        for values in np.ix_(
            np.linspace(0, 0.48, 13), np.linspace(0.5, 1, 13), np.linspace(0, 0.5, 33)
        )
    )
    rising = (y - low) / (high - low)
    falling = np.maximum(1 - y, 1e-9) / np.maximum(1 - high, 1e-9)
    between = wide + (needed - wide) / np.maximum(rising, 1e-9)
    upper = np.where(y > high, needed / falling, between * (rising > 0)).max(axis=3, keepdims=True)
    # A stalk is cut to a point where it enters its shoot.
    cuts = (y <= low) & (y > 1 / TRIM_ROWS) & (needed * low > wide * y)
    cuts |= (y < 2 / TRIM_ROWS) & (needed > np.where(low > 0, 0.03, wide))
    area = wide * high + upper * (1 - low) + 1e3 * (cuts.any(axis=3, keepdims=True) | (upper > 0.5))
    i, j, k, _ = np.unravel_index(area.argmin(), area.shape)
    right = np.array([(wide.flat[k], low.flat[i]), (upper[i, j, k, 0], high.flat[j])])
    return np.vstack([(0, 0), right, (0, 1), right[::-1] * (-1, 1)])


def _trim(needed: Floats, kinked: bool, lowest: float) -> tuple[Floats, Floats]:
    """Heights and half-widths of the outline: base and tip, with the best kink between if asked."""
    rows = np.arange(len(needed))

    # Try several rows and widths for the kink; each fixes how narrow the two ends can be.
    kink = (rows[max(int(lowest * len(rows)), 1) : -1] if kinked else rows[:1])[:, None, None]
    width = np.linspace(needed.max() if kinked else needed[0], 0.5, 24)[None, :, None]

    def end_width(span: Ints, away: Ints) -> Floats:
        reach = width + (needed - width) * span / np.maximum(away, 1e-9)
        widest: Floats = np.where(away > 0, reach, 0.01).max(axis=2, keepdims=True)
        return widest

    base, tip = end_width(kink, kink - rows), end_width(rows[-1] - kink, rows - kink)
    area = (base + width) * kink + (tip + width) * (rows[-1] - kink)
    area = area + 1e3 * (np.maximum(base, tip) > 0.5 + 1e-6)
    row, choice, _ = np.unravel_index(area.argmin(), area.shape)
    heights = np.array([0, kink[row, 0, 0], rows[-1]]) / TRIM_ROWS
    widths = np.array([base[row, choice, 0], width[0, choice, 0], tip[row, choice, 0]])
    return (heights, widths) if kinked else (heights[1:], widths[1:])
