"""The colours of the pigments, all found from a leaf's own, so that a red leaf stays red."""

from colorsys import hsv_to_rgb, rgb_to_hsv

import numpy as np

from ...core.arrays import Floats
from ...core.colours import srgb
from ..species.leaf import Leaf

YELLOW = 60.0
WARM_TURN, AUTUMN_TURN = 8.0, 9.0
"""Degrees of hue between a leaf and a warmer one, at most."""


def palette(leaf: Leaf, season: str, is_picture: bool) -> Floats:
    """(4, 3) the sRGB colour of each of a canvas's pigments."""
    wood = srgb(leaf.shoot_colour)
    if is_picture:
        return np.vstack([np.eye(3, dtype=np.float32), wood])
    blade = srgb(leaf.autumn_colour if season == "AUTUMN" else leaf.colour)
    if season == "SPRING":
        blade = varied(blade, 0.6 * _to_yellow(blade), 1.02, 1.3)
    turn = -AUTUMN_TURN if season == "AUTUMN" else _to_yellow(blade)
    pale = varied(blade, _to_yellow(blade), 0.88, 1.38)
    return np.stack([blade, varied(blade, turn, 1.06, 1.0), pale, wood])


def within_one(colours: Floats) -> Floats:
    """(..., 3) with those too bright dimmed in place. Clipping them would change their hue."""
    if colours.max(initial=0) > 1:
        red, green, blue = np.moveaxis(colours, -1, 0)
        colours /= np.maximum(np.maximum(red, green), np.maximum(blue, 1))[..., None]
    return colours


def _to_yellow(colour: Floats) -> float:
    """Degrees. Young and sunlit leaves have less chlorophyll, which matters most to green ones."""
    away = (YELLOW - 360 * rgb_to_hsv(*colour.tolist())[0] + 180) % 360 - 180
    return float(np.clip(0.5 * away, -WARM_TURN, WARM_TURN / 2))


def varied(colour: Floats, turn: float, saturation: float, value: float) -> Floats:
    h, s, v = rgb_to_hsv(*colour.tolist())
    varied = hsv_to_rgb((h + turn / 360) % 1, min(s * saturation, 1), min(v * value, 1))
    return np.array(varied, np.float32)
