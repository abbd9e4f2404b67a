"""Curves through points."""

import numpy as np

from ..core.arrays import Floats


def through(knots: Floats, points: Floats, at: Floats) -> Floats:
    """(at, ...) on the smooth cubic through (knots, ...) points. There are at least two."""
    slope = np.gradient(points, knots, axis=0, edge_order=2 if len(knots) > 2 else 1)
    span = (np.searchsorted(knots, at, "right") - 1).clip(0, len(knots) - 2)
    shape = (-1, *[1] * (points.ndim - 1))
    width = np.diff(knots)[span].reshape(shape)
    t = (at - knots[span]).reshape(shape) / width
    bow = width * t * (1 - t) * (slope[span] * (1 - t) - slope[span + 1] * t)
    curve: Floats = points[span] + (points[span + 1] - points[span]) * t * t * (3 - 2 * t) + bow
    return curve
