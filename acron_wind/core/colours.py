"""Between sRGB and linear light, by the curve of IEC 61966-2-1."""

import numpy as np

from .arrays import Floats

LUMINANCE = (0.2126, 0.7152, 0.0722)


def to_linear(srgb: Floats) -> Floats:
    return np.where(srgb > 0.04045, ((srgb + 0.055) / 1.055) ** 2.4, srgb / 12.92)


def to_srgb(linear: Floats) -> Floats:
    linear = linear.clip(0, 1)
    return np.where(linear > 0.0031308, 1.055 * linear ** (1 / 2.4) - 0.055, linear * 12.92)


def srgb(code: str) -> Floats:
    """(3,) from a code such as "#4a7023"."""
    return np.frombuffer(bytes.fromhex(code[1:]), np.uint8).astype(np.float32) / 255


def linear(code: str) -> Floats:
    return to_linear(srgb(code))


def code_of(linear: Floats) -> str:
    return "#" + np.rint(255 * to_srgb(linear)).astype(np.uint8).tobytes().hex()
