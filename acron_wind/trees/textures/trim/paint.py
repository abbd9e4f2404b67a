"""What the sheet's painters share."""

from typing import NamedTuple
from zlib import crc32

import numpy as np

from ....core.arrays import Floats
from ....core.colours import srgb


class Paint(NamedTuple):
    """(rows, columns, ...) bottom row first."""

    colour: Floats
    """sRGB."""
    alpha: Floats | float
    slope: Floats
    """The normal's x and y, where its z is 1."""
    roughness: float


def chance(name: str) -> np.random.RandomState:
    return np.random.RandomState(crc32(name.encode()))


def noise(random: np.random.RandomState, like: Floats, across: float, up: float = 0.0) -> Floats:
    """Blobs of about so many pixels, with a deviation of 1. It wraps round."""
    rows, columns = like.shape
    x, y = np.fft.rfftfreq(columns) * across, np.fft.fftfreq(rows)[:, None] * (up or across)
    # White noise's spectrum is as random as it is, and most of this one's is next to nothing.
    gain = np.exp(-4 * x * x) * np.exp(-4 * y * y)
    spectrum, is_heard = np.zeros(gain.shape, np.complex64), gain > 0.01
    spectrum[is_heard] = gain[is_heard] * random.randn(is_heard.sum(), 2).view(complex)[:, 0]
    spectrum[0, 0] = 0
    field = np.fft.irfft2(spectrum, (rows, columns)).astype(np.float32)
    scaled: Floats = field / field.std()
    return scaled


def ramp(share: Floats, *codes: str) -> Floats:
    """(..., 3) through these colours, from 0 to 1."""
    stops, steps = np.linspace(0, 1, len(codes)), np.linspace(0, 1, 256)
    table = [np.interp(steps, stops, channel) for channel in np.transpose([*map(srgb, codes)])]
    index = (share.clip(0, 1) * 255).astype(np.intp)
    colour: Floats = np.array(table, np.float32).take(index, axis=1, mode="clip")
    return colour.transpose(1, 2, 0)


def slope_of(height: Floats) -> Floats:
    """Of heights in pixels."""
    up, across = np.gradient(height)
    return -np.stack([across, up]).transpose(1, 2, 0)
