"""Time each way of exporting a Game oak."""

from functools import partial
from tempfile import TemporaryDirectory

from benchmark_growing import write_floor
from benchmark_tools import OPERATORS, clear, grow, peak_megabytes, row, timed

EXPORTS = (
    ("A Vertex Texture", "glb", {"motion": "VERTEX_TEXTURE"}),
    ("Wind Data for Godot", "glb", {"target": "GODOT"}),
    ("Wind Data for Unity", "fbx", {"target": "UNITY"}),
    ("A Skeleton", "glb", {"motion": "SKELETON"}),
    ("A Skeleton", "fbx", {"motion": "SKELETON"}),
    ("Pivot Painter", "glb", {"motion": "PIVOT_PAINTER"}),
)
"""The first takes the most memory of its own."""


def exports() -> None:
    floor = write_floor()
    clear()
    grow()
    with TemporaryDirectory() as folder:
        # The first also loads Blender's exporter.
        OPERATORS.acron_wind.export(filepath=f"{folder}/first.glb")
        for number, (label, suffix, options) in enumerate(EXPORTS):
            path = f"{folder}/{number}/oak.{suffix}"
            export = partial(OPERATORS.acron_wind.export, filepath=path, **options)
            timed(f"{label}, as `.{suffix}`", export, floor)
            if number in (0, len(EXPORTS) - 1):
                row("Blender's peak memory so far", f"{peak_megabytes():.0f} MB")
