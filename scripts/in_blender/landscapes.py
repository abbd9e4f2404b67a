"""The manual's three landscapes. Each is a terrain, a path, and one click on a biome.

Name some to make only those: mountain, heath, coast. With `--godot FOLDER`, each is exported
there, with its ground, and not rendered.
"""

import sys
from collections.abc import Callable
from math import radians
from pathlib import Path
from typing import Any, NamedTuple, cast

import bpy
import numpy as np
from mathutils import Vector

from acron_wind import blender
from acron_wind.blender.data import meshes
from acron_wind.blender.data.objects import select_only
from acron_wind.blender.nodes.materials import new_material
from acron_wind.blender.plant.studio import add_object, cycles_scene, rendered
from acron_wind.core.arrays import Floats, mix, smoothstep
from acron_wind.core.colours import linear
from acron_wind.scatter.habitat import noise
from pictures import IMAGES, save
from scenes import OPERATORS, Field, blend, daylight

SAMPLES, QUALITY = 9, 82
LINES = 420
"""Of the ground's grid, each way. They are closest at the origin, where the camera stands."""


class View(NamedTuple):
    eye: tuple[float, float, float]
    """Its Z is above the ground, as is the target's."""
    target: tuple[float, float, float]
    lens: float
    pixels: int = 640


class Landscape(NamedTuple):
    biome: str
    width: float
    height: Field
    colour: Callable[[Floats, Floats, Floats, Floats], Floats]
    """From X, Y, Z and the slope in degrees."""
    path: Callable[[Floats], Floats]
    """Its X at each Y."""
    trees: Field
    """Stands for a vertex group painted by hand, which opens the view."""
    water: str
    """The colour of what lies at a height of 0."""
    sun: tuple[float, float]
    """Its height and bearing."""
    haze: tuple[str, float]
    """Its colour, and the metres over which it hides most."""
    views: dict[str, View]


def rough(x: Floats, y: Floats, size: float, seed: int, octaves: int = 4) -> Any:
    """About -1 to 1, with features of this size and smaller."""
    place = np.column_stack([np.ravel(x), np.ravel(y)]) / size
    layers = (0.5**n * (2 * noise(place * 2.1**n, seed + n) - 1) for n in range(octaves))
    return np.reshape(sum(layers), np.shape(x))


def on_path(x: Floats, y: Floats, path: Callable[[Floats], Floats], width: float) -> Any:
    return smoothstep(0.65 * width, 0.35 * width, np.abs(x - path(y)) + 0.2 * rough(x, y, 1.1, 9))


def mountain() -> Landscape:
    def river(y: Floats) -> Any:
        return 60 + 70 * np.sin(y / 210 - 1.9) - 0.04 * y

    def path(y: Floats) -> Any:
        return (
            0.3
            + 2.6 * np.sin(y / 8.5 - 0.5)
            - 0.1 * y
            + 14 * np.sin(y / 70) * smoothstep(20, 90, y)
        )

    def height(x: Floats, y: Floats) -> Any:
        bank = np.abs(x - river(y)) - 13 - 95 * np.exp(-(((y - 400) / 190) ** 2))
        bank += (
            16 * rough(x, y, 90, 2, 3) * smoothstep(100, 250, y)
            + 260 * smoothstep(200, -60, y) * 0.4
        )
        ridges = 1 - np.abs(rough(x, y, 620, 11, 6))
        sides = 430 * smoothstep(-40, 900, bank) * (0.5 + 0.6 * ridges) + 5 * np.tanh(bank / 22)
        peaks = (
            850 * smoothstep(1300, 3300, y) * (0.25 + 0.75 * (1 - np.abs(rough(x, y, 1100, 5, 6))))
        )
        spur = 30 * np.exp(-(x**2 + (y + 25) ** 2) / 130**2)
        terrace = smoothstep(120, 30, np.hypot(x, y))
        land = mix(sides + peaks + spur, 62 - 0.1 * y + 0.04 * x - 0.0016 * y * np.abs(y), terrace)
        return land + 0.5 * rough(x, y, 14, 3, 2)

    def colour(x: Floats, y: Floats, z: Floats, slope: Floats) -> Floats:
        high = z + 50 * rough(x, y, 130, 6)
        land = blend("#55682a", "#77793a", smoothstep(-0.5, 0.7, rough(x, y, 30, 4)))
        land = blend(land, "#27381f", smoothstep(1450, 1550, np.maximum(np.abs(x), np.abs(y))))
        land = blend(land, "#7f7f45", smoothstep(250, 380, high))
        land = blend(
            land, "#615f60", np.maximum(smoothstep(38, 47, slope), smoothstep(400, 520, high))
        )
        land = blend(land, "#eef1f5", smoothstep(600, 660, high) * smoothstep(50, 36, slope))
        return blend(land, "#968568", np.maximum(on_path(x, y, path, 1.5), smoothstep(1.0, 0.4, z)))

    def trees(x: Floats, y: Floats) -> Any:
        view = (np.abs(x - 0.08 * y) < 12 + 0.22 * y) & (y < 260)
        return ~view & (np.hypot(x + 22, y + 18) > 48)

    views = {
        "ground": View((0, 0, 2.2), (15, 400, 62), 26),
        "air": View((-70, 40, 135), (120, 620, 135), 22),
    }
    return Landscape(
        "mountain_spruce",
        3000,
        height,
        colour,
        path,
        trees,
        "#1d5560",
        (27, -42),
        ("#b4c8e0", 7500),
        views,
    )


def heath() -> Landscape:
    def path(y: Floats) -> Any:
        return 0.4 + 2.2 * np.sin(y / 7 - 0.6) + 22 * np.sin(y / 60) * smoothstep(15, 90, y)

    def height(x: Floats, y: Floats) -> Any:
        tarn = 16 * np.exp(-((x - 95) ** 2 + (y - 190) ** 2 / 2) / 70**2)
        swell = 9 * rough(x, y, 260, 21, 3) * smoothstep(10, 200, np.hypot(x, y))
        downs = 130 * smoothstep(500, 2600, np.hypot(x, y)) * (1 + rough(x, y, 900, 4))
        return 9 + swell + downs - tarn + 0.35 * rough(x, y, 9, 3, 2)

    def colour(x: Floats, y: Floats, z: Floats, _slope: Floats) -> Floats:
        land = blend("#5e4648", "#7f7043", smoothstep(-0.1, 0.5, rough(x, y, 16, 4)))
        land = blend(land, "#565c30", smoothstep(0.2, 0.7, rough(x, y, 70, 18)))
        return blend(land, "#bba888", np.maximum(on_path(x, y, path, 1.5), smoothstep(0.6, 0.2, z)))

    def trees(x: Floats, y: Floats) -> Any:
        return 1 - (np.hypot(x / 7, (y - 5) / 22) < 1)

    views = {
        "ground": View((0, 0, 1.7), (3, 60, 6), 26, 960),
        "air": View((-30, -70, 62), (50, 170, 14), 28),
    }
    return Landscape(
        "birch_heath",
        1500,
        height,
        colour,
        path,
        trees,
        "#22384a",
        (15, -80),
        ("#c9d3e2", 4800),
        views,
    )


def coast() -> Landscape:
    def path(y: Floats) -> Any:
        return 0.5 + 2 * np.sin(y / 8 - 0.4) + 0.12 * y + 45 * smoothstep(60, 260, y)

    def height(x: Floats, y: Floats) -> Any:
        inland = (
            x
            + 62
            - 95 * np.exp(-(((y - 230) / 120) ** 2))
            + 330 * np.exp(-(((y - 600) / 150) ** 2))
        )
        inland += 22 * rough(x, y, 80, 14) * smoothstep(20, 120, np.hypot(x, y)) + 900 * smoothstep(
            1200, 2600, y
        )
        hills = 150 * smoothstep(30, 700, inland) * (1 + 0.6 * rough(x, y, 380, 3, 5))
        return (
            11 * np.tanh(inland / 17)
            + 14 * np.tanh(inland / 80)
            + hills
            + 0.4 * rough(x, y, 10, 3, 2)
        )

    def colour(x: Floats, y: Floats, z: Floats, slope: Floats) -> Floats:
        land = blend("#7d7350", "#565c36", smoothstep(-0.2, 0.6, rough(x, y, 22, 4)))
        land = blend(land, "#48532c", smoothstep(700, 780, np.maximum(np.abs(x), np.abs(y))))
        land = blend(land, "#8f897e", np.maximum(smoothstep(30, 40, slope), smoothstep(4, 2, z)))
        return blend(land, "#968a78", on_path(x, y, path, 1.6))

    def trees(x: Floats, y: Floats) -> Any:
        return 1 - (np.abs(x + 0.3 * y) < 6 + 0.3 * y) * (y < 130)

    views = {
        "ground": View((0, 0, 1.8), (-8, 200, 52), 22),
        "air": View((-25, -10, 70), (5, 330, 8), 28),
    }
    return Landscape(
        "mediterranean",
        1500,
        height,
        colour,
        path,
        trees,
        "#0c6484",
        (20, -75),
        ("#d3dce6", 5500),
        views,
    )


def terrain(scene: Any, land: Landscape, lines: Floats, hole: float = 0.0) -> Any:
    """A grid with these lines each way, but for a square in the middle."""
    x, y = np.meshgrid(lines, lines)
    z, count = land.height(x, y), len(lines)
    slope = np.degrees(np.arctan(np.hypot(*np.gradient(z, lines, lines))))
    corner = np.arange(x.size).reshape(x.shape)[:-1, :-1].reshape(-1, 1)
    faces = corner + np.array([0, 1, count + 1, count])
    x, y, z = np.reshape([x, y, z], (3, -1))
    faces = faces[np.maximum(np.abs(x), np.abs(y))[faces].max(axis=1) > hole]
    mesh = bpy.data.meshes.new("Land")
    mesh.from_pydata(np.column_stack([x, y, z]).tolist(), [], faces.tolist())
    mesh.shade_smooth()
    paint = np.column_stack([land.colour(x, y, z, slope.ravel()), np.ones_like(x)])
    meshes.write(mesh, "paint", "FLOAT_COLOR", paint)
    mesh.color_attributes.active_color_name = mesh.color_attributes.default_color_name = "paint"

    material, graph = new_material("Land")
    place = graph.output(graph.node("ShaderNodeNewGeometry"), "Position")
    grain = {"Vector": place, "Scale": 0.04, "Detail": 9.0, "Roughness": 0.85}
    mottle = graph.call("ShaderNodeTexNoise", grain, noise_dimensions="2D")
    colour = graph.call("ShaderNodeVertexColor", layer_name="paint") * (mottle * 2.2 - 0.1)
    graph.node("ShaderNodeOutputMaterial", {0: graph.call("ShaderNodeBsdfDiffuse", {0: colour})})
    mesh.materials.append(material)
    return add_object(scene, mesh)


def water(scene: Any, colour: str) -> Any:
    bpy.ops.mesh.primitive_plane_add(size=30_000)
    material, graph = new_material("Water")
    inputs = {"Base Color": (0.05, 0.08, 0.09, 1), "Metallic": 1.0, "Roughness": 0.13}
    inputs |= {"Emission Color": (*linear(colour), 1), "Emission Strength": 0.8}  # No noise.
    cast(Any, material).cycles.emission_sampling = "NONE"
    graph.node("ShaderNodeOutputMaterial", {0: graph.call("ShaderNodeBsdfPrincipled", inputs)})
    (plane := scene.view_layers[0].objects.active).data.materials.append(material)
    return plane


def haze(scene: Any, colour: str, distance: float) -> None:
    """Air that glows as it absorbs, which costs far less than air that scatters."""
    bpy.ops.mesh.primitive_cube_add(size=1, location=(0, 0, 400), scale=(24_000, 24_000, 900))
    material, graph = new_material("Haze")
    absorbed = graph.call("ShaderNodeVolumeAbsorption", {0: (0, 0, 0, 1), 1: 1 / distance})
    glow = graph.call("ShaderNodeEmission", {0: (*linear(colour), 1), 1: 1 / distance})
    air = graph.call("ShaderNodeAddShader", {0: absorbed, 1: glow})
    graph.node("ShaderNodeOutputMaterial", {"Volume": air})
    (box := scene.view_layers[0].objects.active).data.materials.append(material)
    box.visible_shadow = box.visible_diffuse = box.visible_transmission = False


def look(scene: Any, land: Landscape, view: View) -> None:
    eye, target = (
        Vector((x, y, z + max(float(land.height(np.array(x), np.array(y))), 0)))
        for x, y, z in (view.eye, view.target)
    )
    scene.render.resolution_x, scene.render.resolution_y = view.pixels, view.pixels * 9 // 16
    scene.camera.location, scene.camera.data.lens = eye, view.lens
    scene.camera.rotation_euler = (target - eye).to_track_quat("-Z", "Y").to_euler()


def build(scene: Any, land: Landscape) -> tuple[list[Any], list[Any]]:
    """Returns its forests, and its scenery."""
    half, layer = land.width / 2, scene.view_layers[0]
    ground = terrain(scene, land, half * np.sinh(np.linspace(-3.6, 3.6, LINES)) / np.sinh(3.6))
    beyond = terrain(scene, land, np.arange(-150, 151) * half / 30, hole=half + 1)
    x, y, _ = meshes.read(ground.data, "position").T
    group = ground.vertex_groups.new(name="Trees")
    group.add(np.flatnonzero(land.trees(x, y) > 0.5).tolist(), 1, "REPLACE")

    along = np.linspace(-half, half, int(half))
    curve = bpy.data.curves.new("Path", "CURVE")
    (points := curve.splines.new("POLY").points).add(len(along) - 1)
    points.foreach_set(
        "co", np.column_stack([land.path(along), along, 0 * along, 1 + 0 * along]).ravel()
    )

    look(scene, land, land.views["ground"])
    select_only(layer, ground)
    add_object(scene, curve).select_set(True)
    OPERATORS.acron_wind.scatter_forest(biome=land.biome, min_altitude=1.0, path_width=1.9)
    forests = list(layer.objects.active.users_collection[0].objects)
    forests = [obj for obj in forests if obj.type == "MESH"]
    for forest in forests[:2]:
        forest.acron_wind.forest.density_group = group.name
    return forests, [ground, beyond, water(scene, land.water)]


def light(scene: Any, land: Landscape) -> None:
    sun = daylight("#3f7fd0", land.haze[0], *land.sun, fill=0.62)
    sun.energy, sun.color, sun.angle = 7.5, (1.0, 0.82, 0.6), radians(1)
    haze(scene, *land.haze)
    scene.cycles.max_bounces, scene.cycles.filter_width = 3, 1.5
    scene.cycles.sample_clamp_indirect, scene.cycles.min_light_bounces = 1.5, 1


def export(scene: Any, forests: list[Any], scenery: list[Any], folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for number, forest in enumerate(forests):
        select_only(scene.view_layers[0], forest)
        OPERATORS.acron_wind.export(
            filepath=f"{folder}/layer{number}.glb", target="GODOT", lods=True
        )
    select_only(scene.view_layers[0], scenery[0])
    for obj in scenery:
        obj.select_set(True)
    OPERATORS.export_scene.gltf(
        filepath=f"{folder}/ground.glb", use_selection=True, export_vertex_color="ACTIVE"
    )


def main(make: Callable[[], Landscape]) -> None:
    scene: Any = cycles_scene((16, 9), SAMPLES)
    cast(Any, bpy.context.window).scene = scene
    forests, scenery = build(scene, land := make())
    if "--godot" in sys.argv:
        export(
            scene, forests, scenery, Path(sys.argv[sys.argv.index("--godot") + 1], make.__name__)
        )
        return
    light(scene, land)
    for name, view in land.views.items():
        look(scene, land, view)
        save(rendered(scene), IMAGES / f"landscape-{make.__name__}-{name}.jpg", QUALITY)


if __name__ == "__main__":
    blender.register()
    everything = (mountain, heath, coast)
    for each in [each for each in everything if each.__name__ in sys.argv] or everything:
        main(each)
