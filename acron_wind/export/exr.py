"""Uncompressed OpenEXR files that name no colour space, so that importers change no number.

Blender's writer takes five times a texture's size in memory. This holds a line at a time.
"""

import struct
from collections.abc import Iterable, Iterator
from typing import Literal

import numpy as np

from ..core.arrays import Floats

_MAGIC, _VERSION = 20000630, 2
_PIXEL_TYPES = {16: 1, 32: 2}


def encode_exr(pixels: Floats, bits: Literal[16, 32]) -> bytes:
    """From (height, width, 4), top line first."""
    height, width, _ = pixels.shape
    return b"".join(exr_pieces(pixels, width, height, bits))


def exr_pieces(
    lines: Iterable[Floats], width: int, height: int, bits: Literal[16, 32]
) -> Iterator[bytes]:
    """Of the file, from (width, 4) lines, the top one first."""
    # The format keeps channels in the order of their names, each in a run of its own on a line.
    channels = b"".join(
        struct.pack("<cxi4x2i", name, _PIXEL_TYPES[bits], 1, 1) for name in (b"A", b"B", b"G", b"R")
    )
    window = struct.pack("<4i", 0, 0, width - 1, height - 1)
    attributes = (
        ("channels", "chlist", channels + b"\0"),
        ("compression", "compression", b"\0"),
        ("dataWindow", "box2i", window),
        ("displayWindow", "box2i", window),
        ("lineOrder", "lineOrder", b"\0"),
        ("pixelAspectRatio", "float", struct.pack("<f", 1)),
        ("screenWindowCenter", "v2f", struct.pack("<2f", 0, 0)),
        ("screenWindowWidth", "float", struct.pack("<f", 1)),
    )
    header = struct.pack("<2i", _MAGIC, _VERSION)
    for name, kind, value in attributes:
        header += f"{name}\0{kind}\0".encode() + struct.pack("<i", len(value)) + value
    header += b"\0"

    size = 4 * width * bits // 8
    offsets = len(header) + 8 * height + (8 + size) * np.arange(height, dtype=np.int64)
    yield header + offsets.astype("<u8").tobytes()
    for number, line in enumerate(lines):
        yield struct.pack("<2i", number, size) + line.T[::-1].astype(f"<f{bits // 8}").tobytes()
