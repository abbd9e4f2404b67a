"""The images that a material needs to follow the year. One that never changes has none."""

from functools import partial

import numpy as np

from ...core.arrays import Floats
from ...core.colours import srgb
from ..species.traits import Traits
from ..styles.ramps import shades
from ..textures.picture import Picture
from .calendar import ALWAYS, ColourKey, Dates, fruit_stages, leaf_stages, paint_calendar, sheds
from .leaves import TILE_PIXELS, WHOLE, leaves_map

CALENDAR, LEAVES = "Calendar", "Leaves"


def foliage_dates(traits: Traits, style: str) -> tuple[object, ...]:
    """All that its images take from beyond the leaf's looks. It is empty if there are none."""
    stages = leaf_stages(traits, shows_blossom=style != "REAL") * traits.follows_year
    return (sheds(traits), *_plain(stages)) * bool(stages)


def fruit_dates(traits: Traits) -> tuple[object, ...]:
    return _plain(fruit_stages(traits.fruit) * traits.follows_year)


def foliage_images(
    traits: Traits, style: str, picture: Picture | None, side: int = 0, is_sketch: bool = False
) -> dict[str, Floats]:
    """A `side` in pixels stands in for the usual one of the leaves' map. In a sketch, all the
    leaves of a card come and go as one."""
    if not foliage_dates(traits, style):
        return {}
    leaf, is_real = traits.leaf, style == "REAL"
    stages = leaf_stages(traits, shows_blossom=not is_real)
    twig = srgb(leaf.shoot_colour)
    if not is_real:
        ramp = partial(shades, tone=np.linspace(0, 1, 9))
        return {CALENDAR: paint_calendar(stages, srgb(leaf.colour), twig, ALWAYS, ramp)}
    summer = picture.colour if picture else srgb(leaf.colour)
    if not sheds(traits):
        return {CALENDAR: paint_calendar(stages, summer, twig)}
    calendar = paint_calendar(stages, summer, twig, Dates.of(traits).term)
    if is_sketch:
        return {CALENDAR: calendar, LEAVES: np.tile(WHOLE, (2, 2, 1))}
    leaves = leaves_map(leaf.uncoloured(), picture, side // 2 or TILE_PIXELS)
    return {CALENDAR: calendar, LEAVES: leaves}


def fruit_images(traits: Traits) -> dict[str, Floats]:
    fruit = traits.fruit
    ripe = (srgb(fruit.colour) + srgb(fruit.other_colour)) / 2
    return {CALENDAR: paint_calendar(fruit_stages(fruit), ripe, ripe)}


def _plain(stages: list[ColourKey]) -> tuple[object, ...]:
    return tuple((date, None if colour is None else colour.tolist()) for date, colour in stages)
