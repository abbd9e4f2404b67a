"""What a painted card shows: a handful of brush dabs, each a leaf at its simplest."""

from functools import lru_cache

import numpy as np

from ...core import keys
from ...core.arrays import Floats, mix
from ...core.spirals import GOLDEN_ANGLE
from ..species.leaf import Leaf
from .habit import NEEDLES

SLENDER = ("NARROW", "BLADE", "SICKLE", "PINNATE", "LADDER", "FERNY")
ROUNDED = ("ROUND", "HEART", "FAN", "LOBED")
MARGIN = 0.035
EDGE = 0.012
"""The share of the side over which alpha fades. Cut at a half, it stays sharp close by."""


@lru_cache(maxsize=12)
def paint_dabs(leaf: Leaf, variant: int, side: int) -> tuple[Floats, Floats]:
    """(side, side) how much lighter than its card each pixel is, and its alpha. Tips point up."""
    if leaf.outline in NEEDLES:
        count, length, width, fan, point = 44, 0.33, 0.032, 1.5, 1.0
    elif leaf.outline in SLENDER:
        count, length, width, fan, point = 36, 0.29, 0.04, 1.6 * leaf.spray_width, 1.0
    elif leaf.outline in ROUNDED:
        count, length, width, fan, point = 38, 0.17, 0.058, 2.2, 0.6
    else:
        count, length, width, fan, point = 36, 0.2, 0.053, 2.2 * leaf.spray_width, 0.9

    rank = np.arange(count)[::-1]
    key = keys.derive(keys.from_seed(variant), "dab", rank)
    angle = GOLDEN_ANGLE * rank + 0.5 * keys.signed(key, "place")
    lengths = length * mix(0.75, 1.1, keys.uniform(key, "length"))
    out = ((rank + 0.3) / count) ** 0.6 * (0.5 - MARGIN - lengths / 2)
    x, y = out * np.cos(angle), out * np.sin(angle)
    heading = fan * np.arctan2(x, y + 0.3) / 2 + 0.2 * fan * keys.signed(key, "heading")
    shades = 0.05 * np.rint(1.6 * keys.signed(key, "shade") + 2 * y)

    across, up = np.meshgrid(*[(np.arange(side, dtype=np.float32) + 0.5) / side - 0.5] * 2)
    shade, inside = np.zeros((side, side)), np.full((side, side), -1.0)
    for n in range(count):
        sine, cosine = np.sin(heading[n]), np.cos(heading[n])
        along = ((across - x[n]) * sine + (up - y[n]) * cosine) * 2 / lengths[n]
        aside = (across - x[n]) * cosine - (up - y[n]) * sine
        half = width * (1 - along**2).clip(0) ** point * (1 - 0.25 * along)
        depth = half - np.abs(aside) - (np.abs(along) - 1).clip(0) * lengths[n]
        shade[depth > np.minimum(inside, 0)] = shades[n]
        inside = np.maximum(inside, depth)
    return shade, (0.45 + inside / EDGE).clip(0, 1)
