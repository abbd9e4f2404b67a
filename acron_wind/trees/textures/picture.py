"""An artist's own picture of a leaf or a spray."""

from dataclasses import dataclass, field

import numpy as np

from ...core.arrays import Floats
from ...errors import AcronError
from .canvas import ALPHA, Canvas

MARGIN = 0.97
FEWEST_SAMPLES = 512
"""A side. Fewer would step over a stalk or a needle."""


@dataclass(frozen=True)
class Picture:
    pixels: Floats = field(compare=False)
    """(rows, columns, 4) sRGB with straight alpha. The stalk is at the middle of the bottom row."""
    digest: int
    """Of the pixels, so that equal pictures share their textures."""
    is_spray: bool = False

    @property
    def colour(self) -> Floats:
        """(3,) sRGB, the mean of what is not cut out."""
        mean: Floats = self.pixels[self.pixels[..., 3] > 0.5, :3].mean(axis=0)
        return mean

    def on_canvas(self, size: int) -> Canvas:
        """Cropped to its alpha, and as large as fits."""
        rows, columns = np.nonzero(self.pixels[..., 3] > 0.5)
        if not len(rows):
            raise AcronError("The leaf image is wholly transparent.")
        middle = self.pixels.shape[1] / 2
        span = max(np.ptp(rows) + 1, 2 * np.abs(columns + 0.5 - middle).max()) / MARGIN
        fine = max(size, FEWEST_SAMPLES)
        place = (np.arange(fine) + 0.5) / fine
        row = (rows.min() + place * span).astype(int)
        column = np.floor(middle + (place - 0.5) * span)
        picked = self.pixels.take(row, 0, mode="clip").take(column.astype(int), 1, mode="clip")
        inside = (row < len(self.pixels))[:, None] & (column >= 0) & (column < 2 * middle)
        canvas = Canvas.blank(fine)
        canvas.pixels[..., ALPHA] = picked[..., 3] * inside
        canvas.pixels[..., :3] = picked[..., :3] * canvas.pixels[..., ALPHA, None]
        return canvas.shrunk(size)
