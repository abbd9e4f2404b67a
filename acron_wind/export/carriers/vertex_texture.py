"""OpenVAT's layout: a column for each vertex and a row for each frame, offsets above normals."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import product
from math import ceil
from typing import Any

import numpy as np

from ...core.arrays import Floats
from ...errors import TooLargeError

MAX_SAMPLES = 16_000_000
"""Vertices times frames. The texture then stays within `MAX_SIDE`."""
MAX_SIDE = 8192


@dataclass(frozen=True)
class VertexTexture:
    vertices: int
    frames: int

    def __post_init__(self) -> None:
        if self.vertices * self.frames > MAX_SAMPLES:
            raise TooLargeError(
                f"{self.vertices:,} vertices over {self.frames:,} frames are too many for a vertex "
                f"texture, which holds {MAX_SAMPLES:,} in all. Lower the detail or the loop."
            )

    @cached_property
    def width(self) -> int:
        """Both sides are powers of two, as OpenVAT's are, so that no importer resamples it."""

        def cost(width: int) -> tuple[int, int]:
            height = self._height(width)
            return width * height, max(width, height)

        widths = (1 << power for power in range(MAX_SIDE.bit_length()))
        return min((width for width in widths if self._height(width) <= MAX_SIDE), key=cost)

    @property
    def height(self) -> int:
        return self._height(self.width)

    def _height(self, width: int) -> int:
        """Vertices past the width start a new band of rows."""
        return 2 << (ceil(self.vertices / width) * self.frames - 1).bit_length()

    def uv(self) -> Floats:
        """(vertices, 2) Blender's UV of each one's first frame."""
        band, column = np.divmod(np.arange(self.vertices), self.width)
        down = (band * self.frames + 0.5) / self.height
        return np.column_stack([(column + 0.5) / self.width, 1 - down])

    def lines(self, offsets: Floats, normals: Floats) -> Iterator[Floats]:
        """The (width, 4) rows from the top. Both are (frames, vertices, 3), from 0 to 1."""
        for values, row in product((offsets, normals), range(self.height // 2)):
            band, frame = divmod(row, self.frames)
            some = values[frame, band * self.width : (band + 1) * self.width]
            line = np.ones((self.width, 4), values.dtype, order="F")
            line[: len(some), :3] = some
            yield line


def remap(offsets: Floats) -> dict[str, Any]:
    """Bring (frames, vertices, 3) between 0 and 1, in place. Returns what OpenVAT undoes it by."""
    low = np.floor(offsets.min(axis=0).min(axis=0).astype(float) * 100) / 100
    high = np.floor(offsets.max(axis=0).max(axis=0).astype(float) * 100 + 1) / 100
    starts, spans = np.array([low, high - low], np.float32)
    for values, start, span in zip(offsets.T, starts, spans, strict=True):
        values -= start
        values /= span
    return {"Min": low.tolist(), "Max": high.tolist(), "Frames": len(offsets)}
