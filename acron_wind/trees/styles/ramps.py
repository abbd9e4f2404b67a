"""A style's colours, all found from the species' own: from cool shade to warm light."""

from colorsys import rgb_to_hsv

import numpy as np

from ...core.arrays import Floats, mix
from ...core.colours import srgb
from ..species.bark import Bark
from ..species.leaf import Leaf
from ..textures.palette import palette

WARM = 55.0
"""Degrees: the hue that light turns a colour towards."""
HUE_VARIETY, AUTUMN_VARIETY = 6.0, 11.0
"""Degrees between the middle of a ramp and its edges."""


def leaf_ramp(leaf: Leaf, season: str, tone: Floats, hue: Floats) -> Floats:
    """(..., 3) sRGB at these places, each from 0 to 1."""
    variety = AUTUMN_VARIETY if season == "AUTUMN" else HUE_VARIETY
    return shades(palette(leaf, season, is_picture=False)[0], tone, variety * (2 * hue - 1))


def shades(colour: Floats, tone: Floats, degrees: Floats | float = 0.0) -> Floats:
    """(..., 3) of one sRGB colour, with its hue turned so far besides."""
    h, s, v = rgb_to_hsv(*colour.tolist())
    s, v = 0.94 * s, v**0.78
    # A green has far to go to blue. A yellow or a red that went as far would be another colour.
    is_green = float(np.interp(360 * h, [50, 80, 180, 200], [0, 1, 1, 0]))
    cool = 68 * is_green + (1 - is_green) * _towards(360 * h, 300, 20)
    warm = _towards(360 * h, WARM, 12 + 8 * is_green)
    knots = [0, 0.3, 0.6, 1]
    turn = np.interp(tone, knots, [cool, 0.55 * cool, 0.12 * cool, warm]) + degrees
    saturation = s * np.interp(tone, knots, [0.95, 0.95, 1, 0.94])
    value = np.interp(tone, knots, [0.66 * v, 0.84 * v, v, min(1.33 * v, 0.4 + 0.6 * v)])
    return _from_hsv(h + turn / 360, saturation, value)


def bark_ramp(bark: Bark, tone: Floats) -> Floats:
    """(..., 3) sRGB. A grey bark gains a little warmth, unless it is white."""
    h, s, v = rgb_to_hsv(*srgb(bark.colour).tolist())
    dullness = float(np.interp(v, [0.55, 0.8], [1, 0]))
    turn = _towards(360 * h, 15, 12) * (1.3 - tone)
    saturation = mix(s, s**0.5, np.array(dullness)) * mix(1.05, 0.9, tone)
    return _from_hsv(h + turn / 360, saturation, v * mix(0.62, 1.2, tone))


def _towards(hue: float, other: float, most: float) -> float:
    return float(np.clip((other - hue + 180) % 360 - 180, -most, most))


def _from_hsv(hue: Floats, saturation: Floats, value: Floats) -> Floats:
    sector = (np.array([5, 3, 1]) + 6 * hue[..., None]) % 6
    loss = np.minimum(sector, 4 - sector).clip(0, 1) * saturation.clip(0, 1)[..., None]
    colour: Floats = value.clip(0, 1)[..., None] * (1 - loss)
    return colour
