"""Affine transforms, as (3, 4) or (4, 4) matrices that act on columns."""

import numpy as np

from .arrays import Floats, norm


def transformed(matrix: Floats, points: Floats) -> Floats:
    """(..., 3) in the points' own precision."""
    matrix = matrix[:3].astype(points.dtype)
    return points @ matrix[:, :3].T + matrix[:, 3]


def mean_scale(matrix: Floats) -> float:
    """The mean length of its three axes."""
    return float(norm(matrix[:3, :3].T).mean())


def square(matrix: Floats) -> Floats:
    """(4, 4) from (3, 4)."""
    return np.vstack([matrix, [0, 0, 0, 1]])


def nearest_axes(linear: Floats) -> Floats:
    """A (3, 3) matrix without its scale and shear. It still mirrors, if it did."""
    left, _, right = np.linalg.svd(linear)
    axes: Floats = left @ right
    return axes
