"""A body's plane of symmetry, which gives its heading more exactly than the rigger can."""

import numpy as np

from ...core.arrays import TAU, UP, Floats, dot
from ...core.rotations import matrices_of_turns
from .anatomy import MIRROR
from .cloud import frame_of

SYMMETRIC = 0.004
"""Mirrored, such a mesh lies within this share of its size of itself, besides the points' gaps."""
NEARLY_SQUARE = np.radians(20)


def is_symmetric(point: Floats) -> bool:
    """From side to side."""
    return bool(_asymmetry(point, np.zeros(1))[0] < SYMMETRIC)


def squared(point: Floats, heading: float, within: float) -> float:
    """Along a plane of symmetry if there is one nearby, and most creatures face along an axis."""
    axis = round(heading / TAU * 4) * TAU / 4
    miss = _asymmetry(point, tried := np.append(axis, heading + np.linspace(-within, within, 25)))
    if abs(axis - heading) <= within and miss[0] <= max(miss.min(), SYMMETRIC):
        return axis
    if miss[best := miss[1:].argmin() + 1] > 2 * SYMMETRIC:
        return axis if abs(axis - heading) < NEARLY_SQUARE else heading
    finer = tried[best] + np.linspace(-1, 1, 7) * within / 12
    return float(finer[_asymmetry(point, finer).argmin()])


def _asymmetry(point: Floats, headings: Floats) -> Floats:
    """For each heading: how much farther a mirrored point is from the rest than it was itself."""
    origin, size = frame_of(point)
    point = ((point - origin) / size).astype("f")
    probe, rest = point[:96], point[96:]

    def gap(places: Floats) -> float:
        squares = dot(rest, rest) - 2 * places.astype("f") @ rest.T
        return float(np.sqrt(np.abs(squares.min(axis=1) + dot(places, places))).mean())

    gaps = []
    for turn in matrices_of_turns(np.outer(headings, UP)):
        aside = point @ turn[:, 0]
        middle = np.array([aside.min() + aside.max(), 0, 0])
        gaps.append(gap((probe @ turn * MIRROR + middle) @ turn.T))
    farther: Floats = np.array(gaps) - gap(probe)
    return farther
