"""The calendar with which an impostor follows the year, fitted to its plant's points.

It recolours the foliage, and says how much to show of the plant in leaf and how much of it bare.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..core import keys
from ..core.arrays import Floats, mix, smoothstep
from ..core.colours import LUMINANCE, to_linear, to_srgb
from ..trees.textures.palette import within_one
from ..trees.year.calendar import COLUMNS, ROWS, STATE_COLUMNS
from ..trees.year.formula import RAMP_START, RAMP_WIDTH, STATE, Sample
from ..trees.year.stills import dated, look_up
from ..wind.array_maths import single
from .points import Finish, Points
from .splatting import SplatCloud, sight, splat, view_matrices

DATES = np.arange(48) / 48
SUMMER = len(DATES) // 2
UNCHANGED, CHANGED = 0.04, 0.1
"""How far the foliage's colour strays from the summer's before it shows, and before it must."""
SHEDDING = 0.85
"""A plant that ever covers less than this share of what it does in summer gets a bare sheet."""
_SAMPLED = 12_000
_VIEW = 9
"""The picture that is measured, from a little above."""


class Year(NamedTuple):
    calendar: Floats | None
    """None for a plant that hardly changes."""
    bare_dates: tuple[float, ...]
    """When it is barest, if it sheds."""


def fit_year(points: Points, finishes: Sequence[Finish], side: int) -> Year:
    """For points in an impostor's space, whose pictures have so many texels a side."""
    if not (points.term.any() or any(finish.calendar is not None for finish in finishes)):
        return Year(None, ())
    stride = len(points.slot) // _SAMPLED + 1
    some, side = points.take(np.arange(0, len(points.slot), stride)), max(side // 4, 8)
    cloud = SplatCloud.of(some.position, some.area * stride, some.is_leaf, side)
    cloud.solidity[:] = 0  # It was found with all the year's organs there at once.
    whole, covered, colours = splat(cloud, view_matrices()[_VIEW]), [], []
    for date in DATES:
        look = some.look(finishes, date)
        seen = whole._replace(area=whole.area * look.presence)
        shown = sight(cloud, seen)
        weight = shown.exposure * seen.area * look.is_leaf
        covered.append(shown.coverage.sum())
        colours.append([*(weight @ (look.colour * look.tint)), weight.sum()])

    cover, change, ratio = np.array(covered), *_recolouring(np.array(colours))
    sheds = cover.min() < SHEDDING * cover[SUMMER]
    if not (sheds or change.any()):
        return Year(None, ())
    leafiness = np.interp(cover, (cover.min(), cover[SUMMER]), (0, 1)) if sheds else cover * 0 + 1
    return Year(_calendar(ratio, change, leafiness), (float(DATES[cover.argmin()]),) * int(sheds))


def held_colour(colour: Floats, normal: Floats, calendar: Floats | None, year: float) -> Floats:
    """The colour map for a viewer that has no shader of ours, and cuts at an alpha of one half.
    Its lower sheet shows the plant at its own year."""
    side, held = colour.shape[1], colour.copy()
    row, column = np.indices((side, side))
    luck = keys.uniform(keys.from_seed(0), "held", np.arange(2 * side**2)).reshape(2, side, side)
    if calendar is not None:
        leaf = look_up(normal, (column + 0.5) / side, (row + 0.5) / len(colour)).alpha
        summer = Sample(to_linear(colour[:side, :, :3]), leaf)
        today = dated(summer, calendar, None, year, single(0.5))[0].rgb
        held[:side, :, :3] = to_srgb(mix(summer.rgb, today, leaf))
        is_bare = luck[0] > look_up(calendar, single(STATE), single(year)).alpha[0]
        held[:side][is_bare] = colour[-side:][is_bare]
    held[:side, :, 3] = held[:side, :, 3] > mix(0.02, 0.98, luck[1])
    held[side:] = 0
    return held


def _recolouring(sums: Floats) -> tuple[Floats, Floats]:
    """From (dates, 4) weighted sums of the foliage's colour: how much of the summer's to replace,
    and with what (dates, 3) colour for each unit of its luminance."""
    has_leaves = sums[:, 3] > 0.01 * sums[SUMMER, 3]
    if not has_leaves[SUMMER]:
        return np.zeros(len(DATES)), np.ones((len(DATES), 3))
    known = sums[has_leaves, :3] / sums[has_leaves, 3:]
    colour = np.stack([np.interp(DATES, DATES[has_leaves], c, period=1) for c in known.T], axis=1)
    summer = np.maximum(colour[SUMMER], 1e-4)
    change = smoothstep(UNCHANGED, CHANGED, np.abs(colour - summer).max(axis=1) / summer.max())
    return change, colour / (summer @ LUMINANCE)


def _calendar(ratio: Floats, change: Floats, leafiness: Floats) -> Floats:
    across = (((np.arange(COLUMNS) + 0.5) / COLUMNS - RAMP_START) / RAMP_WIDTH).clip(0, 1)
    table = np.empty((len(DATES), COLUMNS, 4))
    table[..., :3] = within_one(ratio[:, None] * across[:, None] ** 2)
    table[..., 3] = change[:, None]
    table[:, -STATE_COLUMNS:, 3] = leafiness[:, None]
    year = (np.arange(ROWS) + 0.5) / ROWS
    nearness = [np.interp(year, DATES, one, period=1) for one in np.eye(len(DATES))]
    calendar: Floats = np.einsum("dr,dcx->rcx", nearness, table)
    calendar[..., :3] **= 0.5
    return calendar
