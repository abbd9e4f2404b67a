"""The images of one material."""

from dataclasses import dataclass

import numpy as np

from ...core.arrays import Floats


@dataclass(frozen=True)
class Maps:
    """Images from 0 to 1, bottom row first, as Blender keeps them. Their sizes may differ."""

    colour: Floats
    """(rows, columns, 4) sRGB and alpha."""
    normal: Floats
    """(rows, columns, 3) tangent space, +Y up."""
    roughness: Floats
    """(rows, columns, 3) grey."""


def unpainted(rows: int, columns: int, channels: int) -> Floats:
    """(rows, columns, channels) with no values yet, stored a channel at a time.

    numpy is several times quicker along whole rows of one channel than across a pixel's few.
    """
    return np.empty((channels, rows, columns), np.float32).transpose(1, 2, 0)


def blank(rows: int, columns: int, channels: int) -> Floats:
    """As `unpainted`, but of zeros."""
    image = unpainted(rows, columns, channels)
    image[:] = 0
    return image


def planes(image: Floats) -> Floats:
    """(channels, rows, columns) a view of it."""
    return image.transpose(2, 0, 1)


def normal_map(slope: Floats) -> Floats:
    """`slope` is (rows, columns, 2): the normal's x and y, where its z is 1."""
    (x, y), normal = planes(slope), unpainted(len(slope), slope.shape[1], 3)
    half_z = np.divide(0.5, np.sqrt(1 + x * x + y * y), out=normal[..., 2])
    np.multiply(planes(slope), half_z, out=planes(normal)[:2])
    normal += 0.5
    return normal


def grey(values: Floats) -> Floats:
    """(rows, columns, 3) that may not be written to."""
    return np.broadcast_to(values.clip(0, 1)[..., None], (*values.shape, 3))


def mixed(shares: Floats, mixing: Floats) -> Floats:
    """(m, ...) from (n, ...) planes and what each becomes, (n, m)."""
    product: Floats = np.dot(mixing.astype(np.float32).T, shares.reshape(len(shares), -1))
    return product.reshape(len(product), *shares.shape[1:])
