"""Saving the docs' pictures."""

from pathlib import Path
from typing import Any

import bpy
import numpy as np

from acron_wind.arrays import Floats

IMAGES = Path(__file__).resolve().parents[2] / "docs" / "images"


def save(pixels: Floats, path: Path) -> None:
    """(rows, columns, 4), bottom row first, as a PNG or a JPEG by the suffix."""
    image: Any = bpy.data.images.new(path.name, pixels.shape[1], pixels.shape[0], alpha=True)
    image.pixels.foreach_set(pixels.astype(np.float32).ravel())
    image.file_format = "PNG" if path.suffix == ".png" else "JPEG"
    path.parent.mkdir(parents=True, exist_ok=True)
    image.save(filepath=str(path), quality=88)
    print(f"Wrote {path}")
