"""Slender trunks, whose tops bow under their own foliage."""

import numpy as np

from ...core import keys
from ...core.arrays import TAU, UP, mix, unit
from ...core.spirals import compass
from .shoots import Shoots, midpoints

MOST_TURN, ONSET = np.radians(150), 3.6
"""Of a tip at an `arch` of 1, and the power of its length by which a trunk comes round to that."""


def arched(trunks: Shoots, arch: float) -> Shoots:
    """Each goes over the way that it leans."""
    if not arch:
        return trunks
    heading = unit(np.diff(trunks.path, axis=1))
    chance = compass(TAU * keys.uniform(trunks.key, "arch"))
    way = unit(heading.mean(axis=1) * (1, 1, 0) + 0.06 * chance)
    tip = MOST_TURN * arch * mix(0.5, 1.0, keys.uniform(trunks.key, "bowing"))
    turn = tip[:, None, None] * midpoints(0) ** ONSET
    return trunks.bent(way[:, None] * np.sin(turn) + UP * (np.cos(turn) - 1))
