"""PNG and JPEG files: their sizes, read without decoding them, and a plain PNG writer."""

import struct
import zlib
from contextlib import suppress

import numpy as np

from .arrays import Floats
from .threads import in_parallel

_PNG, _JPEG = b"\x89PNG\r\n\x1a\n", b"\xff\xd8\xff"
_JPEG_FRAMES = (0xC0, 0xC1, 0xC2)
"""The markers that give a JPEG's size: baseline, extended and progressive."""
_MOST_JPEG_SEGMENTS = 1000
_COLOUR_TYPES = {3: 2, 4: 6}
"""A PNG's, by its number of channels."""
_LESS_THE_ROW_ABOVE = 2
_BAND = 2**17
"""Pixels that a thread compresses at once: few enough to stay in the processor's cache."""


def image_suffix(content: bytes) -> str:
    return ".png" if content.startswith(_PNG) else ".jpg"


def stated_size(content: bytes) -> tuple[int, int] | None:
    """Columns and rows. None for any other format, and for a file that is cut short."""
    with suppress(struct.error):
        if content.startswith(_PNG) and content[12:16] == b"IHDR" and b"IEND" in content[-64:]:
            return struct.unpack_from(">II", content, 16)
        place = 2
        for _ in range(_MOST_JPEG_SEGMENTS * content.startswith(_JPEG)):
            start, marker, length, _, rows, columns = struct.unpack_from(">BBHBHH", content, place)
            if start != 0xFF or not (marker in (0xC4, 0xDB, 0xDD) or 0xE0 <= marker < 0xFF):
                is_whole = content.find(b"\xff\xd9", place) > 0
                is_frame = start == 0xFF and marker in _JPEG_FRAMES
                return (columns, rows) if is_frame and is_whole else None
            place += 2 + length
    return None


def encode_png(pixels: Floats, bits: int) -> bytes:
    """`pixels` are (rows, columns, 3 or 4) from 0 to 1, bottom row first. `bits` is 8 or 16.

    The file is as small as Blender's, in a quarter of the time on two cores.
    """
    rows, columns, channels = pixels.shape
    bands = np.array_split(pixels[::-1], min(rows * columns // _BAND + 1, rows))
    checksum, stream = zlib.adler32(b""), [zlib.compress(b"", 1)[:2]]
    for lines, deflated in in_parallel(lambda band: _deflated(band, bits), bands):
        checksum = zlib.adler32(lines, checksum)
        stream.append(deflated)
    stream += [zlib.compress(b"", wbits=-zlib.MAX_WBITS), struct.pack(">I", checksum)]
    chunks = (
        b"IHDR" + struct.pack(">IIBB3x", columns, rows, bits, _COLOUR_TYPES[channels]),
        b"".join([b"IDAT", *stream]),
        b"IEND",
    )
    return _PNG + b"".join(
        struct.pack(">I", len(chunk) - 4) + chunk + struct.pack(">I", zlib.crc32(chunk))
        for chunk in chunks
    )


def _deflated(band: Floats, bits: int) -> tuple[bytes, bytes]:
    """A band's lines as a PNG has them, and those compressed so that the next band can follow."""
    levels = np.empty(band.shape, f">u{bits // 8}")
    # A channel at a time is quicker for a painting, which is stored so.
    for channel in range(band.shape[2]):
        levels[..., channel] = np.fmin(np.fmax(band[..., channel], 0), 1) * (2**bits - 1) + 0.5
    plain = levels.reshape(len(band), -1).view(np.uint8)
    lines = np.zeros((len(plain), 1 + plain.shape[1]), np.uint8)
    lines[0, 1:], lines[1:, 0], lines[1:, 1:] = (
        plain[0],
        _LESS_THE_ROW_ABOVE,
        np.diff(plain, axis=0),
    )
    content, packer = lines.tobytes(), zlib.compressobj(1, wbits=-zlib.MAX_WBITS)
    return content, packer.compress(content) + packer.flush(zlib.Z_SYNC_FLUSH)
