"""Time making levels, scattering plants on a ground of 80,000 triangles, and their frames."""

import resource
import tracemalloc
from collections import defaultdict
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import bpy
import numpy as np

from acron_wind.blender.data import meshes
from acron_wind.blender.data.objects import present
from acron_wind.blender.forest.model import Forest
from acron_wind.blender.store.changes import dragging
from benchmark_growing import write_floor
from benchmark_tools import OPERATORS, frame_time, grow, peak_megabytes, row, seconds, timed

TREE_SPACING, TUFT_SPACING = 16, 0.4
"""The side in metres of the ground that each has, however many there are."""


def levels() -> None:
    """Each in a new file. A tree that sheds has twice the pictures in its impostor."""
    floor = write_floor()
    for species, detail in (("oak", "GAME"), ("birch", "GAME"), ("pine", "GAME"), ("oak", "FILM")):
        OPERATORS.wm.read_homefile(use_empty=True)
        grow(species=species, detail=detail)
        timed(f"Make Levels of a `{detail}` {species}", OPERATORS.acron_wind.make_levels, floor)


def first_forests() -> None:
    """Each in a new file, so that it grows its prototypes and builds its node groups."""
    floor = write_floor()
    for label, species, variants in (
        ("three oaks", "oak", 3),
        ("a beech, a birch and a spruce", "beech, birch, spruce", 1),
        ("three each of those, as by default", "beech, birch, spruce", 3),
    ):
        OPERATORS.wm.read_homefile(use_empty=True)
        scatter = partial(_scatter, _staged(), species, 10, TREE_SPACING, variants=variants)
        timed(f"A first forest, with its levels: {label}", scatter, floor)


def forests() -> None:
    scene: Any = bpy.context.scene
    _scatter(ground := _staged(), "oak", 10, TREE_SPACING)
    _scatter_many(ground, "oak", "trees", TREE_SPACING)
    for frame, scene.camera.location.y in ((1, 0), (20, 50)):
        scene.camera.keyframe_insert("location", frame=frame)
    row("A frame in GPU while the camera moves", f"{frame_time(scene, 20) * 1e3:.1f} ms")


def rules() -> None:
    """On hills, with a mask, a path and every other rule in force."""
    ground = _staged()
    x, y, _ = meshes.read(ground.data, "position").T
    hills = np.column_stack([x, y, 0.05 * np.sin(9 * x) * np.cos(7 * y)])
    meshes.write(ground.data, "position", "FLOAT_VECTOR", hills)
    ground.vertex_groups.new(name="Mask").add(np.flatnonzero(x < 0.8).tolist(), 1, "REPLACE")
    OPERATORS.curve.primitive_bezier_circle_add(radius=500)
    bpy.data.collections.new("Paths").objects.link(present(bpy.context.object))
    ruled = {"density_group": "Mask", "keep_off": "Paths", "clumping": 0.3, "max_altitude": 45}
    _scatter(ground, "oak", 10_000, 1.3 * TREE_SPACING, **ruled)
    forest, slopes = Forest(present(bpy.context.object)), iter(np.linspace(0.35, 0.45, 9))

    def slide() -> None:
        forest.settings.max_slope = next(slopes)
        bpy.context.evaluated_depsgraph_get()

    row("A step of a rule's slider on 10,000 trees, from a script", f"{seconds(slide, 3):.2f} s")
    with dragging():
        row("The same in a drag, which reads the ground once", f"{seconds(slide, 3):.2f} s")

    bpy.data.objects.remove(forest.obj)
    before = _resident_megabytes()
    taken = seconds(
        partial(
            _scatter, ground, "oak", 1_000_000, 1.3 * TREE_SPACING, **ruled | {"max_altitude": 450}
        ),
        1,
    )
    peak = peak_megabytes() - before
    placed = len(Forest(present(bpy.context.object)).stand().size)
    row(f"Scatter {placed:,} trees by those rules", f"{taken:.1f} s, adding {peak:.0f} MB at most")


def tending() -> None:
    """Each change to a forest, with Blender's laying out of its trees, at three sizes."""
    ground, found = _staged(), defaultdict(list)
    ground.vertex_groups.new(name="Mask").add(range(len(ground.data.vertices)), 1, "REPLACE")
    settings = {"density_group": "Mask", "woodland_form": False}
    _scatter(ground, "birch", 10, TREE_SPACING, **settings)
    peaks = []
    for count in (1000, 10_000, 100_000):
        bpy.data.objects.remove(present(bpy.context.object))
        scatter = partial(_scatter, ground, "birch", count, TREE_SPACING, **settings)
        found["Scatter Forest"].append(seconds(scatter, 1))
        for label, change in _changes(forest := Forest(present(bpy.context.object))).items():
            found[label].append(
                seconds(change, 1) + seconds(bpy.context.evaluated_depsgraph_get, 1)
            )
        tracemalloc.start()
        forest.scatter()
        peaks.append(tracemalloc.get_traced_memory()[1] / 2**20)
        tracemalloc.stop()
    for label, values, unit in (
        *((label, np.multiply(times, 1e3), "ms") for label, times in found.items()),
        ("The peak of a scatter's arrays", np.array(peaks), "MB"),
    ):
        measured = f"{', '.join(f'{value:.0f}' for value in values)} {unit}"
        ratio = f"at most {max(values[1:] / values[:-1]):.1f} × for ten times the trees"
        row(f"{label}: 1,000, 10,000 and 100,000 trees", measured, ratio)


def _changes(forest: Forest) -> dict[str, Callable[[], object]]:
    values: Any = forest.settings

    def drag(name: str) -> None:
        with dragging():
            setattr(values, name, getattr(values, name) * 1.01)

    def paint() -> None:
        values.ground.vertex_groups[0].add(range(500), 1 / values.count, "REPLACE")
        values.ground.data.update()

    return {
        "A step of Per Hectare": partial(drag, "per_hectare"),
        "A step of Max Slope": partial(drag, "max_slope"),
        "Following a painted mask": paint,
        "Add to Mix, of grown prototypes": partial(
            OPERATORS.acron_wind.add_to_mix, species="birch"
        ),
        "Remove from Mix": partial(OPERATORS.acron_wind.remove_from_mix, index=1),
    }


def tufts() -> None:
    _scatter(ground := _staged(), "grass", 10, TUFT_SPACING)
    _scatter_many(ground, "grass", "tufts of grass", TUFT_SPACING)


def _staged() -> Any:
    """The ground, under the scene's camera."""
    OPERATORS.object.camera_add(location=(0, 0, 30), rotation=(1.5, 0, 0))
    present(bpy.context.scene).camera = bpy.context.object
    OPERATORS.mesh.primitive_grid_add(x_subdivisions=200, y_subdivisions=200)
    return bpy.context.object


def _scatter(ground: Any, species: str, plants: int, spacing: float, **settings: object) -> None:
    ground.scale = (spacing / 2 * plants**0.5,) * 3
    present(bpy.context.view_layer).objects.active = ground
    OPERATORS.acron_wind.scatter_forest(species=species, count=plants, **settings)
    bpy.context.evaluated_depsgraph_get()


def _scatter_many(ground: Any, species: str, label: str, spacing: float) -> None:
    """In place of the active forest, which has grown the prototypes."""
    scene: Any = bpy.context.scene
    before, times = _resident_megabytes(), []
    for plants in (10_000, 100_000):
        bpy.data.objects.remove(scene.view_layers[0].objects.active)
        times.append(seconds(partial(_scatter, ground, species, plants, spacing), 1))
        placed = len(Forest(scene.view_layers[0].objects.active).stand().position)
        measured = f"{times[-1]:.2f} s, adding {_resident_megabytes() - before:.0f} MB"
        row(f"Scatter {placed:,} {label}", measured, f"{times[-1] / times[0]:.1f} × the time")
        frames = {}
        for preview in ("NODES", "GPU"):
            scene.acron_wind.preview = preview
            frames[preview] = frame_time(scene, 20)
        measured = f"{frames['GPU'] * 1e3:.2f} ms in GPU, {frames['NODES'] * 1e3:.0f} ms in Nodes"
        row("A frame of them", measured, f"{frames['NODES'] / frames['GPU']:.0f} × apart")


def _resident_megabytes() -> float:
    return int(Path("/proc/self/statm").read_text().split()[1]) * resource.getpagesize() / 2**20
