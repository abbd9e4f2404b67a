"""Time the add-on against Blender's own floors, in one run. Prints the table in docs/speed.md."""

import resource
import tracemalloc
from collections.abc import Callable
from itertools import count
from statistics import median
from time import perf_counter
from typing import Any

import bpy
import numpy as np

from acron_wind import blender
from acron_wind.blender.nodes.graph import Graph
from acron_wind.blender.nodes.groups import new_modifier_group
from acron_wind.blender.nodes.names import COLUMNS
from acron_wind.blender.scene import meshes
from acron_wind.blender.scene.record import Record

OPERATORS: Any = bpy.ops


def seconds(work: Callable[[], object], repeats: int = 7) -> float:
    times = []
    for _ in range(repeats):
        start = perf_counter()
        work()
        times.append(perf_counter() - start)
    return median(times)


def clear() -> None:
    bpy.data.batch_remove([*bpy.data.objects, *bpy.data.meshes])


def write_floor(source: Any) -> float:
    """Seconds to write a mesh's finished arrays, with UVs and four colour attributes."""
    position, corners, uv, colour = (
        meshes.read(source, name) for name in ("position", ".corner_vert", meshes.UV_MAP, "wind0")
    )
    face_start = np.empty(len(source.polygons), np.int32)
    source.polygons.foreach_get("loop_start", face_start)

    def write() -> None:
        mesh: Any = bpy.data.meshes.new("Floor")
        mesh.vertices.add(len(position))
        mesh.loops.add(len(corners))
        mesh.polygons.add(len(face_start))
        meshes.write(mesh, "position", "FLOAT_VECTOR", position)
        meshes.write(mesh, ".corner_vert", "INT", corners, "CORNER")
        mesh.polygons.foreach_set("loop_start", face_start)
        meshes.write(mesh, meshes.UV_MAP, "FLOAT2", uv, "CORNER")
        for name in COLUMNS:
            meshes.write(mesh, name, "FLOAT_COLOR", colour)
        mesh.update(calc_edges=True)
        bpy.data.meshes.remove(mesh)

    return seconds(write)


def grid() -> Any:
    """100,000 triangles that share their vertices: the cheapest such mesh to write."""
    OPERATORS.mesh.primitive_grid_add(x_subdivisions=250, y_subdivisions=200)
    mesh: Any = bpy.data.objects["Grid"].data
    mesh.attributes.new("wind0", "FLOAT_COLOR", "POINT")
    return mesh


def frame_time(scene: Any) -> float:
    frames = count(1)
    return seconds(lambda: scene.frame_set(next(frames)), 200)


def frame_floor(scene: Any, vertices: int) -> float:
    """Seconds for a frame of a modifier that moves so many vertices by one offset."""
    mesh: Any = bpy.data.meshes.new("Floor")
    mesh.vertices.add(vertices)
    group = new_modifier_group("Floor")
    graph = Graph(group)
    inputs: Any = {
        0: graph.call("NodeGroupInput"),
        "Offset": graph.call("GeometryNodeInputSceneTime"),
    }
    graph.node("NodeGroupOutput", {0: graph.call("GeometryNodeSetPosition", inputs)})
    obj: Any = bpy.data.objects.new("Floor", mesh)
    obj.modifiers.new("Floor", "NODES").node_group = group
    scene.collection.objects.link(obj)
    return frame_time(scene)


def grow(**options: Any) -> Any:
    OPERATORS.acron_wind.grow_tree(**options)
    return bpy.context.object


def regrow_time(tree: Any) -> float:
    """Of the same tree each time: the gnarl changes by too little to matter."""
    nudges = count(1)
    return seconds(lambda: setattr(tree.acron_wind, "gnarl", 1 + next(nudges) / 1e4))


def regrow_memory(tree: Any) -> float:
    """Peak bytes of the arrays."""
    tracemalloc.start()
    tree.acron_wind.gnarl = 1
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    return peak


def triangles(tree: Any) -> int:
    return int(Record(tree.data).values["triangles"])


def row(work: str, measured: str, ratio: str = "") -> None:
    print(f"| {work} | {measured} | {ratio} |", flush=True)


def main() -> None:
    blender.register()
    scene: Any = bpy.context.scene
    clear()
    row("First Grow Tree, a `GAME` oak with its textures", f"{seconds(grow, 1):.2f} s")
    clear()

    # First, while the process's peak memory is still its own.
    sizes = []
    for spacing in (5.0, 0.18):
        tree = grow(species="oak", detail="MOBILE")
        tree.acron_wind.sprays.spacing = spacing
        tree.acron_wind.twigs.count *= 1 if spacing < 1 else 0.55
        tree.acron_wind.detail = "FILM"
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
        sizes.append((triangles(tree), regrow_time(tree), regrow_memory(tree)))
        clear()
    growth = np.divide(*sizes[::-1])
    row(
        f"From {sizes[0][0]:,} to {sizes[1][0]:,} triangles ({growth[0]:.1f} ×)",
        f"{sizes[0][1]:.2f} to {sizes[1][1]:.2f} s",
        f"{growth[1]:.1f} × the time, {growth[2]:.1f} × the memory",
    )
    row("Blender's peak memory, growing the larger", f"{peak:.0f} MB")

    grid_floor = write_floor(grid())
    row("Write floor: a grid of 100,000 triangles", f"{grid_floor * 1e3:.1f} ms")
    for detail in ("FILM", "GAME"):
        clear()
        tree = grow(species="oak", detail=detail)
        regrow, share = regrow_time(tree), triangles(tree) / 1e5
        stiffness = count(5)
        tune = seconds(lambda t=tree, s=stiffness: setattr(t.acron_wind, "wood_stiffness", next(s)))  # type: ignore[misc]
        if detail == "FILM":
            own_floor = write_floor(tree.data)
            row(
                "Grow a `FILM` oak, each 100,000 triangles",
                f"{regrow / share * 1e3:.1f} ms",
                f"{regrow / share / grid_floor:.1f} × the grid's floor, {regrow / own_floor:.1f} × its own arrays'",
            )
        row(
            f"A wood slider on a `{detail}` oak",
            f"{tune * 1e3:.0f} ms, and {regrow * 1e3:.0f} ms to regrow",
            f"{tune / regrow:.2f} of a regrow",
        )

    clear()
    tree = grow(species="oak", detail="MOBILE")
    tree.acron_wind.twigs.count = 0
    tree.acron_wind.sprays.spacing = 0.7
    tree.acron_wind.detail = "FILM"
    vertices, sway = len(tree.data.vertices), frame_time(scene)
    clear()
    floor = frame_floor(scene, vertices)
    row(f"Frame floor: one offset on {vertices:,} vertices", f"{floor * 1e3:.2f} ms")
    row("One frame of sway on as many", f"{sway * 1e3:.1f} ms", f"{sway / floor:.1f} × the floor")


if __name__ == "__main__":
    main()
