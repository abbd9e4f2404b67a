"""From any mesh plant to its impostor's hull and maps. docs/wind-data.md has their layout."""

from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np

from ..core.arrays import Bools, Floats, mix, norm
from ..core.colours import LUMINANCE
from ..core.threads import meanwhile
from ..core.transforms import transformed
from ..trees.year.formula import snow_cover
from ..trees.year.settings import Time
from ..wind.array_maths import ArrayMaths
from .formula import LIGHT_SNOW, VIEWS
from .hull import Hull, make_hull
from .points import Appearance, Points, Subject, spread_points
from .splatting import SplatCloud, openness, sheet
from .year import fit_year

POINTS_A_TEXEL = 12
"""For each texel of one picture."""
BOUNCED = 0.47
"""The light of a point that sees no sky, over that of one that sees it all."""
ROOT_ROOM = 0.02
"""The share of a plant's height that is kept of what is under the ground."""
MOST_STRETCH = 3.0
"""Of one of the space's axes against another."""
_LEAST_SAY = 1e-3

Sheet = tuple[Floats, Floats, Floats]
"""Of the colour, the normal and the depth map. The last two are half as wide."""


class Impostor(NamedTuple):
    """Its images have their bottom row first."""

    space: Floats
    """(3, 4) from the plant's. It only scales and shifts."""
    hull: Hull
    colour: Floats
    normal: Floats
    depth: Floats
    calendar: Floats | None


def bake_impostor(subject: Subject, pixels: int, tint_power: float = 1.0) -> Impostor:
    """With a colour map that is so many pixels wide: a power of two, from 32.

    The colour has all of the tint. The light takes back all but this power of it.
    """
    side = pixels // VIEWS
    points = spread_points(subject, POINTS_A_TEXEL * max(side, 32) ** 2)
    height = points.position[:, 2]
    points = points.take(np.flatnonzero(height >= -ROOT_ROOM * max(height.max(), -height.min())))
    space = _fit_space(points.position, room=1 - 1 / max(side, 8))
    scale = np.diag(space).astype(np.float32)
    inside = replace(
        points,
        position=transformed(space, points.position),
        area=points.area * (scale.prod() / scale),
    )
    takes_snow = np.array([finish.takes_snow for finish in subject.finishes])[points.slot]

    def maps(date: float, is_bare: bool) -> Sheet:
        look = inside.look(subject.finishes, date)
        return _maps(inside, look, takes_snow, scale, side, is_bare, tint_power)

    # The summer's pictures do not wait for the rest of the year.
    with meanwhile(partial(maps, Time.year, False)) as summer:
        year = fit_year(inside, subject.finishes, side)
        margin = float(0.5 / max(side, 32) / scale.max())
        hull = make_hull(points.position, margin, space, 1 + len(year.bare_dates))
        bare = [maps(date, True) for date in year.bare_dates]
    colour, normal, depth = map(np.vstack, zip(summer.result(), *bare, strict=True))
    return Impostor(space, hull, colour, normal, depth, year.calendar)


def _fit_space(position: Floats, room: float) -> Floats:
    """Of the upright ellipsoids that hold these points, one that looks small from the side."""
    low, high = position.min(axis=0), position.max(axis=0)
    some = position[:: len(position) // 4000 + 1]
    fits = []
    for rise in np.linspace(0.3, 0.7, 9):
        for tallness in (0.8, 0.9, 1.0, 1.1, 1.25):
            centre, radii = low + (high - low) * [0.5, 0.5, rise], (high - low) * [1, 1, tallness]
            radii = radii.clip(min=radii.max() / MOST_STRETCH)
            area = norm((some - centre) / radii).max() ** 2 * radii[:2].mean() * radii[2]
            fits.append((area, centre, radii))
    _, centre, radii = min(fits, key=lambda fit: fit[0])
    radii *= norm((position - centre) / radii).max() / room
    return np.column_stack([np.diag(1 / radii), -centre / radii])


def _maps(
    points: Points,
    look: Appearance,
    takes_snow: Bools,
    scale: Floats,
    side: int,
    is_bare: bool,
    tint_power: float,
) -> Sheet:
    rows = np.flatnonzero(look.presence)
    there, colour, tint = points.take(rows), look.colour[rows], look.tint[rows]
    upness, snowy = there.normal[:, 2:], takes_snow[rows]
    snow = [snow_cover(ArrayMaths(), n, upness, colour)[:, 0] * snowy for n in (LIGHT_SNOW, 1.0)]
    # What stays through the winter keeps its own colour, so it does not count as foliage.
    leaf = look.is_leaf[rows] & (not is_bare)
    cloud = SplatCloud.of(
        there.position, there.area * look.presence[rows, None], there.is_leaf, side
    )
    lift = (tint @ LUMINANCE).clip(min=0.05) ** (tint_power - 1)
    light = mix(BOUNCED, 1.0, openness(cloud, there.normal, scale) ** 2) * lift / 2
    # A texel's normal and light act on its mean colour, so each point has a say by its own.
    say = (colour * tint) @ LUMINANCE + _LEAST_SAY
    data = np.array([*(there.normal.T * say), light * say, say, leaf, *snow], np.float32)
    colour, data = sheet(cloud, np.ascontiguousarray((colour * tint).T), data)
    weighed, weight, foliage, covers, depth = np.split(data, [4, 5, 6, 8], axis=-1)
    means = weighed / weight.clip(min=_LEAST_SAY)
    normal = np.dstack([means[..., :3] / 2 + 0.5, foliage])
    return colour, normal, np.dstack([depth / 2 + 0.5, covers, means[..., 3]])
