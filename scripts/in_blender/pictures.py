"""Rendering to arrays and arrays to files, for the scripts that make the docs' pictures."""

from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import bpy
import numpy as np

from acron_wind.arrays import Floats
from acron_wind.blender.scene.studio import render

IMAGES = Path(__file__).resolve().parents[2] / "docs" / "images"


def rendered(scene: Any) -> Floats:
    """(rows, columns, 4) sRGB, top row first."""
    with TemporaryDirectory() as folder:
        render(scene, path := Path(folder) / "frame.png")
        image: Any = bpy.data.images.load(str(path))
        pixels = np.empty((image.size[1], image.size[0], 4), np.float32)
        image.pixels.foreach_get(pixels.ravel())
    bpy.data.images.remove(image)
    return pixels[::-1]


def save(pixels: Floats, path: Path) -> None:
    """As a PNG or a JPEG, by the suffix."""
    image: Any = bpy.data.images.new(path.name, pixels.shape[1], pixels.shape[0], alpha=True)
    image.pixels.foreach_set(pixels[::-1].astype(np.float32).ravel())
    image.file_format = "PNG" if path.suffix == ".png" else "JPEG"
    path.parent.mkdir(parents=True, exist_ok=True)
    image.save(filepath=str(path), quality=88)
    print(f"Wrote {path}")
