"""Level directions, and the steps that spread things evenly however many are taken."""

import numpy as np

from .arrays import Floats

GOLDEN = (5**0.5 - 1) / 2
"""A step that wraps at 1."""
GOLDEN_ANGLE = np.radians(137.5)
"""The turn from one leaf to the next, as botany rounds it."""


def compass(azimuth: Floats) -> Floats:
    """(..., 3) level unit vectors, from +X towards +Y."""
    return np.stack([np.cos(azimuth), np.sin(azimuth), np.zeros_like(azimuth)], axis=-1)
