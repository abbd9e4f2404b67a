"""Images as (rows, columns, ...) arrays, bottom row first."""

import numpy as np

from .arrays import Floats


def texels(image: Floats, u: Floats, v: Floats) -> Floats:
    """The nearest of an image that repeats."""
    rows, columns, *channels = image.shape
    row, column = (np.floor(x * n).astype(np.intp) % n for x, n in ((v, rows), (u, columns)))
    found: Floats = image.reshape(-1, *channels).take(row * columns + column, axis=0)
    return found


def edge(inside: Floats) -> Floats:
    """Alpha, from how many pixels each is inside an outline."""
    return (inside + 0.5).clip(0, 1)


def halved(image: Floats) -> Floats:
    return (image[::2, ::2] + image[1::2, ::2] + image[::2, 1::2] + image[1::2, 1::2]) / 4


def doubled(image: Floats) -> Floats:
    """Each pixel as four, stored as they were."""
    rows, columns, *channels = image.shape
    large = np.empty_like(image, shape=(2 * rows, 2 * columns, *channels))
    large[::2, ::2] = large[::2, 1::2] = image
    large[1::2] = large[::2]
    return large


def bled(colour: Floats, alpha: Floats) -> Floats:
    """Premultiplied colour made straight, and carried on past its edge so that no fringe shows.

    Both are square, a power of two a side, and alpha has one channel.
    """
    if len(alpha) == 1:
        return colour / np.maximum(alpha, 1e-9)
    return colour + doubled(bled(halved(colour), halved(alpha))) * (1 - alpha)


def is_as_bled(pixels: Floats) -> bool:
    """Whether an RGBA photograph's clear pixels still have the colours that `bled` gave them.

    They follow from all the others, so a stroke of paint or a fill breaks that.
    """
    colour, alpha, side = pixels[..., :3], pixels[..., 3:], len(pixels)
    if pixels.shape[1] != side or side.bit_count() != 1 or not np.ptp(colour, axis=(0, 1)).any():
        return False
    own = colour * alpha
    for _ in range(10):  # Takes what was bled into them out of the half-clear pixels.
        own = own + (colour - bled(own, alpha)) * alpha
    return bool(np.abs(colour - bled(own, alpha))[alpha[..., 0] == 0].max(initial=0) < 4 / 255)
