"""The manual's three scenes. Their plants have only settings that the panel has.

Name some to make only those: garden, shore, meadow.
"""

import sys
from collections.abc import Callable, Sequence
from functools import reduce
from math import radians
from typing import Any

import bpy
import numpy as np

from acron_wind import blender
from acron_wind.blender.data import meshes
from acron_wind.blender.data.objects import present
from acron_wind.blender.nodes.materials import new_material
from acron_wind.blender.plant.studio import add_object, cycles_scene, new_world, rendered
from acron_wind.blender.store.scene_settings import SceneSettings, wind_settings
from acron_wind.core.arrays import Floats, mix, smoothstep
from acron_wind.core.colours import linear
from pictures import IMAGES, save

OPERATORS: Any = bpy.ops
SIZE = (960, 540)

Field = Callable[[Floats, Floats], Any]
"""A value for each place on the ground."""
Place = tuple[float, float, float, float]
"""X and Y in metres, a turn in degrees, and a scale."""


def grow(species: str, places: Sequence[Place], height_at: Field, /, **settings: Any) -> Any:
    """One plant, and linked duplicates of it. `trunk__count` stands for `trunk.count`."""
    first = {key: settings.pop(key) for key in ("seed", "detail", "style") if key in settings}
    OPERATORS.acron_wind.grow_tree(species=species, **first)
    plant: Any = present(bpy.context.view_layer).objects.active
    for name, value in settings.items():
        *groups, key = name.split("__")
        setattr(reduce(getattr, groups, plant.acron_wind), key, value)
    assert not plant.acron_wind.refusal, plant.acron_wind.refusal
    for index, (x, y, turn, scale) in enumerate(places):
        if index:
            present(bpy.context.scene).collection.objects.link(plant := plant.copy())
        plant.location = (x, y, height_at(np.array(x), np.array(y)))
        plant.rotation_euler.z, plant.scale = radians(turn), (scale,) * 3
    return plant


def scatter(ground: Any, kind: Any, density: Field, **options: Any) -> None:
    """`kind` is species' names or a plant. `density` stands for a vertex group painted by hand."""
    x, y, _ = meshes.read(ground.data, "position").T
    group, weights = ground.vertex_groups.new(), density(x, y).clip(0, 1)
    for vertex in np.flatnonzero(weights):
        group.add([int(vertex)], float(weights[vertex]), "REPLACE")
    species, plants = (kind, []) if isinstance(kind, str) else ("", [kind])
    with bpy.context.temp_override(object=ground, selected_objects=[ground, *plants]):
        OPERATORS.acron_wind.scatter_forest(species=species, density_group=group.name, **options)


def land(height_at: Field, colour_at: Field, grain: float, roughness: float = 1.0) -> Any:
    """A fan of ground that opens away from the camera, and so is finest nearest to it."""
    bearing, distance = np.meshgrid(np.linspace(-0.9, 0.9, 181), np.geomspace(1.5, 4000, 400))
    x, y = (distance * np.sin(bearing)).ravel(), (distance * np.cos(bearing)).ravel()
    corner = np.arange(x.size).reshape(bearing.shape)[:-1, :-1].reshape(-1, 1)
    mesh = bpy.data.meshes.new("Land")
    faces = corner + np.array([0, 1, 182, 181])
    mesh.from_pydata(np.column_stack([x, y, height_at(x, y)]).tolist(), [], faces.tolist())
    mesh.shade_smooth()
    meshes.write(mesh, "paint", "FLOAT_COLOR", np.column_stack([colour_at(x, y), np.ones_like(x)]))

    material, graph = new_material("Land")
    place = graph.output(graph.node("ShaderNodeNewGeometry"), "Position")
    noise = graph.call("ShaderNodeTexNoise", {"Vector": place, "Scale": grain, "Roughness": 0.7})
    colour = graph.call("ShaderNodeVertexColor", layer_name="paint") * (noise * 0.6 + 0.7)
    inputs = {"Base Color": colour, "Roughness": roughness, "Specular IOR Level": 0.0}
    if roughness < 1:
        inputs["Normal"] = graph.call("ShaderNodeBump", {"Height": noise, "Distance": 0.15})
        inputs["Specular IOR Level"] = 0.15
    graph.node("ShaderNodeOutputMaterial", {0: graph.call("ShaderNodeBsdfPrincipled", inputs)})
    mesh.materials.append(material)
    return add_object(present(bpy.context.scene), mesh)


def daylight(
    zenith: str, horizon: str, sun_height: float, sun_bearing: float, fill: float = 1.0
) -> Any:
    """A sky with some cloud. The sun's bearing is anticlockwise from behind the camera.

    `fill` scales the sky's light. Returns the sun.
    """
    scene: Any = bpy.context.scene
    scene.world, graph = new_world()
    way = graph.call("ShaderNodeTexCoord")
    height = graph.maximum(graph.components(way)[2], 0.0)
    high, low = (graph.vector(*linear(code).tolist()) for code in (zenith, horizon))
    sky = (low - high) * graph.power(1.0 - height, 5.0) + high
    layer = {"Vector": way / (height + 0.16), "Scale": 0.9, "Detail": 5.0, "Roughness": 0.58}
    cloud = graph.call("ShaderNodeTexNoise", layer, noise_dimensions="2D") * 6.0 - 3.2
    cloud = graph.minimum(graph.maximum(cloud, 0.0), graph.minimum(height * 12.0, 0.95))
    seen = (graph.vector(1.0, 0.98, 0.96) - sky) * cloud + sky
    # Light from a plain and paler sky is quicker to sample, and keeps the shadows open.
    plain = (0.75 * fill, 0.85 * fill, 1.05 * fill, 1)
    shaders = [graph.call("ShaderNodeBackground", {0: c}) for c in (plain, seen)]
    is_seen = graph.output(graph.node("ShaderNodeLightPath"), "Is Camera Ray")
    surface = graph.call("ShaderNodeMixShader", dict(enumerate([is_seen, *shaders])))
    graph.node("ShaderNodeOutputWorld", {0: surface})
    scene.world.cycles.sampling_method = "NONE"

    sun: Any = bpy.data.lights.new("Sun", "SUN")
    sun.energy, sun.color, sun.angle = 4.6, (1.0, 0.92, 0.78), radians(2)
    add_object(scene, sun).rotation_euler = (radians(90 - sun_height), 0, radians(sun_bearing))
    return sun


def weather() -> SceneSettings:
    return wind_settings(present(bpy.context.scene))


def look_north(eye: float, lens: float, horizon: float) -> None:
    """From over the origin, with the horizon this share of the way up the picture."""
    camera: Any = present(bpy.context.scene).camera
    camera.location.z, camera.rotation_euler.x = eye, radians(90)
    camera.data.lens, camera.data.shift_y = lens, (0.5 - horizon) * SIZE[1] / SIZE[0]


def blend(under: str | Floats, over: str, share: Floats) -> Floats:
    """(places, 3) one colour laid over another."""
    below = linear(under) if isinstance(under, str) else under
    return mix(below, linear(over), share[:, None])


def patch(x: Floats, y: Floats, east: float, north: float, wide: float, deep: float) -> Floats:
    """1 within an ellipse, and 0 outside it."""
    return smoothstep(1.0, 0.8, np.hypot((x - east) / wide, (y - north) / deep))


def garden() -> None:
    def level(x: Floats, _y: Floats) -> Any:
        return np.zeros_like(x)

    def path(x: Floats, y: Floats) -> Any:
        return smoothstep(0.75, 0.6, np.abs(x - 0.7 - 1.1 * np.sin((y - 12.5) / 3.7))) * (y < 34)

    def beds(x: Floats, y: Floats) -> Any:
        return np.maximum(patch(x, y, 4.9, 8.6, 2.7, 3.0), patch(x, y, -4.3, 7.2, 1.9, 1.3))

    def colour(x: Floats, y: Floats) -> Any:
        return blend(blend("#6d9338", "#39401f", beds(x, y)), "#b9ab92", path(x, y))

    def lawn(x: Floats, y: Floats) -> Any:
        return (1 - path(x, y) - beds(x, y)) * (y > 5.5) * (y < 25) * (np.abs(x) < 0.7 * y)

    look_north(1.5, 28, 0.3)
    daylight("#4f8fdc", "#d5e6f5", 33, -38)
    weather().year = 0.345
    ground = land(level, colour, 25.0)
    petals = {"falling__enabled": True, "falling__amount": 2, "falling__size": 1.5}
    grow("cherry", [(-4.9, 15, 130, 1)], level, height=6.4, detail="FILM", **petals)
    grow("japanese_maple", [(5.3, 10.4, 0, 1)], level, height=2.7, crown_width=0.8)
    stems = {"trunk__count": 3, "trunk__splay": radians(14), "trunk__stoutness": 0.022}
    grow(
        "birch", [(4.4, 16.5, 20, 1)], level, height=8.2, crown_width=0.4, crown_base=0.36, **stems
    )
    grow("hedge", [(-8.2, 24, 0, 1), (9.6, 24, 180, 1)], level, hedge_length=15, height=1.9)
    cypresses = [(-1.1, 25.6, 0, 1), (2.5, 25.6, 90, 1), (-0.3, 36, 170, 1), (2.3, 37, 250, 1)]
    grow("cypress", cypresses, level, height=8.5)
    shrubs = [(-10.8, 20, 0, 0.9), (8.6, 21.5, 120, 0.7), (-1.9, 20, 220, 0.5)]
    grow("rhododendron", shrubs, level, height=2.2)
    beyond = [(x, 68 + 9 * np.sin(x), 47 * x, 1 + 0.2 * np.cos(2 * x)) for x in range(-40, 44, 7)]
    grow("lime", beyond, level, height=12, crown_base=0.08)
    scatter(ground, "fern", beds, count=20, spacing=0.55, variants=2)
    scatter(ground, "grass", lawn, variants=2)


def shore() -> None:
    def inland(x: Floats, y: Floats) -> Any:
        """Metres from the water's edge, which sweeps round a bay to a headland."""
        bay = x + 3.5 - 7 * np.sin(np.minimum(y, 110) / 35) + 95 * smoothstep(70, 260, y)
        return np.minimum(bay + 0.35 * np.sin(y / 1.7), (380 - y) / 2)

    def height(x: Floats, y: Floats) -> Any:
        far = inland(x, y)
        return 1.1 * np.tanh(far / 11) + 20 * smoothstep(8, 60, far) * smoothstep(90, 220, y)

    def sand(x: Floats, y: Floats) -> Any:
        beach = blend("#94805e", "#bfb193", smoothstep(0.6, 1.7, inland(x, y)))
        return blend(beach, "#35501f", smoothstep(6.5, 9, inland(x, y)))

    def water(x: Floats, y: Floats) -> Any:
        out = -inland(x, y)
        shallows = blend("#8fb59c", "#139c9c", smoothstep(0, 6, out))
        sea = blend(shallows, "#0b5f9a", smoothstep(10, 90, out))
        return blend(sea, "#f2f5f0", smoothstep(0.55, 0.1, out + 0.2 * np.sin(y * 2.3)))

    def jungle(x: Floats, y: Floats) -> Any:
        return (inland(x, y) > 7) * (inland(x, y) < 60) * (y > 58) * (x < 0.62 * y)

    def undergrowth(x: Floats, y: Floats) -> Any:
        return (inland(x, y) > 6.8) * (y > 8) * (y < 60) * (x < 0.65 * y)

    look_north(2.3, 30, 0.33)
    daylight("#2a7bd8", "#c8e6f5", 56, 20)
    weather().speed = 6
    ground = land(height, sand, 5.0)
    land(lambda x, _y: np.zeros_like(x), water, 1.1, roughness=0.15)
    leaning = [(5.4, 14.5, 175, 1), (9, 31, 195, 0.9)]
    grow("palm", leaning, height, height=7.6, lean=radians(31), trunk__curve=0.25, dead_wood=0)
    upright = [(10.2, 20, 150, 1), (13.5, 31, 60, 1.15), (11, 46, 190, 1), (19, 39, 0, 1.2)]
    grow("palm", upright, height, seed=4, height=9.5, lean=radians(10))
    grow("banana", [(7.9, 14, 30, 0.85), (12, 24, 160, 1), (13.5, 34, 260, 1)], height)
    grow("fan_palm", [(10.4, 20.5, 0, 1), (11.5, 29.5, 90, 0.8)], height, age=0.15)
    grow("bamboo", [(16, 27, 0, 1), (19, 35, 120, 1.1), (17.5, 43, 240, 1)], height)
    scatter(ground, "fern", undergrowth, count=420, spacing=0.5, variants=1)
    scatter(ground, "palm", jungle, count=800, spacing=0.4, size_variation=0.3)
    scatter(ground, "bush, banana", jungle, count=3000, spacing=0.3, variants=1)


def meadow() -> None:
    def height(x: Floats, y: Floats) -> Any:
        knoll = 1.6 * np.exp(-((x + 10) ** 2 + (y - 40) ** 2) / 420)
        rolling = 8 * np.sin(x / 62 + y / 110 - 0.6) + 5 * np.sin(y / 41 - x / 95)
        peaks = 270 + 90 * np.sin(x / 310 + 0.5) + 35 * np.sin(x / 117)
        hills = (rolling + 0.035 * np.minimum(y, 600)) * smoothstep(60, 220, y)
        return knoll + hills + peaks * smoothstep(1300, 2400, y)

    def colour(x: Floats, y: Floats) -> Any:
        fields = smoothstep(-0.3, 0.6, np.sin(x / 23 + 2 * np.sin(y / 37)))
        land = blend(blend("#5c8f35", "#8ba842", fields), "#5f9a86", smoothstep(150, 900, y))
        return blend(blend(land, "#b59f6a", track(x, y)), "#6c8db5", smoothstep(700, 1700, y))

    def track(x: Floats, y: Floats) -> Any:
        return smoothstep(0.9, 0.5, np.abs(x - 1.2 - 0.05 * y + 1.6 * np.sin(y / 4.6))) * (y < 60)

    def sward(x: Floats, y: Floats) -> Any:
        return (y > 3) * smoothstep(55, 12, y) * (np.abs(x) < 0.58 * y) * (track(x, y) == 0)

    def drifts(phase: float) -> Field:
        def density(x: Floats, y: Floats) -> Any:
            waves = np.sin(x / 1.9 + phase) + np.sin(5 * np.log(y) + x / 4 + 2 * phase)
            return sward(x, y) * smoothstep(0.7, 1.3, waves)

        return density

    def woods(x: Floats, y: Floats) -> Any:
        copses = np.sin(x / 31 + 1) + np.sin(y / 43 + x / 70) > 0.5
        return copses * (y > 200) * (y < 600) * (np.abs(x) < 0.6 * y)

    look_north(1.7, 35, 0.33)
    daylight("#3d8be0", "#d9eef7", 40, 55)
    weather().speed = 5
    ground = land(height, colour, 0.3)
    painted: dict[str, Any] = {"style": "PAINTED"}
    grow("oak", [(-8.5, 40, 0, 1)], height, height=11.5, crown_width=1.15, detail="FILM", **painted)
    grow("cherry", [(12, 44, 0, 0.85), (25, 62, 130, 0.8)], height, season="SPRING", **painted)
    row = [(38 + 6 * n, 150 - 4 * n, 70 * n, 1 - 0.08 * (n % 3)) for n in range(6)]
    grow("lombardy_poplar", row, height, height=21, **painted)
    grow("bush", [(-18, 37, 0, 1), (-14.5, 35, 90, 0.7), (16, 43, 200, 0.8)], height, **painted)
    grass = grow("grass", [(-3, 8, 0, 1)], height, height=0.36, **painted)
    scatter(ground, grass, sward, count=9000, spacing=0.2, variants=2)
    for phase, petals in enumerate(("#e8391f", "#fbfbf2", "#8f7be0")):
        colours = {f"flowers__{key}": linear(petals) for key in ("colour", "other_colour")}
        tuft = grow("meadow", [(-4, 9, 0, 1)], height, height=0.6, **colours, **painted)
        scatter(ground, tuft, drifts(2.1 * phase), count=700, spacing=0.2, variants=1)
    scatter(ground, "maple, spruce", woods, count=600, variants=1, **painted)


def picture(build: Callable[[], None], size: tuple[int, int], samples: int) -> Floats:
    scene: Any = cycles_scene(size, samples)
    with bpy.context.temp_override(scene=scene, view_layer=scene.view_layers[0]):
        build()
    scene.cycles.max_bounces, scene.cycles.filter_width = 3, 1.4
    return rendered(scene)


if __name__ == "__main__":
    blender.register()
    for build, samples in ((garden, 14), (shore, 16), (meadow, 10)):
        if build.__name__ in sys.argv[1:] or not sys.argv[1:]:
            save(picture(build, SIZE, samples), IMAGES / f"scene-{build.__name__}.jpg")
