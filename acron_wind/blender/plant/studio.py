"""A sunlit field to photograph trees in."""

import shutil
from math import radians, tan
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, cast

import bpy
import numpy as np
from bpy.types import ID, Camera, Object, Scene, World

from ...core.arrays import Floats
from ...core.steps import Steps
from ...errors import AcronError
from ...export.publishing import writing
from ..data.images import read_pixels
from ..data.objects import present
from ..data.spaces import box_corners
from ..nodes.graph import Graph
from ..nodes.materials import new_material
from ..store.changes import paused
from .scenes import TRANSPARENT_BOUNCES, cycles_of

EYE_HEIGHT = 1.7
FIELD_OF_VIEW = radians(26)
BANDS = 8


def cycles_scene(size: tuple[int, int], samples: int) -> Scene:
    """A new scene with only a camera. Cycles renders it on any machine, with or without a GPU."""
    if not hasattr(bpy.types.Scene, "cycles"):
        raise AcronError("This needs the Cycles add-on. Enable it in the preferences.")
    scene = bpy.data.scenes.new("Acron Wind Studio")
    cast(Any, scene.render).engine = "CYCLES"
    scene.render.resolution_x, scene.render.resolution_y = size
    scene.render.use_stamp_filename = False  # Or each picture would hold the path of the .blend.
    cycles, lens = cycles_of(scene), bpy.data.cameras.new("Camera")
    cycles.samples, cycles.use_denoising, cycles.filter_width = samples, False, 1.2
    cycles.transparent_max_bounces, cycles.max_bounces = TRANSPARENT_BOUNCES, 4
    cast(Any, scene.view_settings).view_transform = "Standard"
    scene.camera, lens.clip_end = add_object(scene, lens), 2e4
    return scene


def make_studio(size: tuple[int, int], samples: int = 32) -> Scene:
    """A new scene with sun, sky and ground."""
    scene = cycles_scene(size, samples)
    lens = cast(Camera, present(scene.camera).data)
    lens.sensor_fit, lens.angle_y = "VERTICAL", FIELD_OF_VIEW
    scene.world, graph = new_world()
    height = graph.components(graph.call("ShaderNodeTexCoord"))[2]
    haze = graph.power(1.0 - graph.maximum(height, 0.0), 4.0)
    sky = graph.vector(0.33, 0.5, 0.85) + graph.vector(0.5, 0.38, 0.1) * haze
    graph.node("ShaderNodeOutputWorld", {0: graph.call("ShaderNodeBackground", {0: sky})})

    sun: Any = bpy.data.lights.new("Sun", "SUN")
    sun.energy, sun.color, sun.angle = 4.2, (1.0, 0.95, 0.86), radians(2)
    add_object(scene, sun).rotation_euler = (radians(55), 0, radians(-42))

    ground = bpy.data.meshes.new("Ground")
    corners = [(-5e3, -5e3, 0), (5e3, -5e3, 0), (5e3, 5e3, 0), (-5e3, 5e3, 0)]
    ground.from_pydata(corners, [], [(0, 1, 2, 3)])
    material, graph = new_material("Ground")
    grass = graph.call("ShaderNodeBsdfDiffuse", {"Color": (0.17, 0.2, 0.07, 1)})
    graph.node("ShaderNodeOutputMaterial", {"Surface": grass})
    ground.materials.append(material)
    add_object(scene, ground)
    return scene


def frame_objects(scene: Scene, objects: list[Object]) -> None:
    """Stand the camera at eye level to the south, looking level, with the objects in view."""
    scene.view_layers[0].update()
    corners = box_corners(*objects)
    low, high = corners.min(axis=0), corners.max(axis=0)
    aspect = scene.render.resolution_x / scene.render.resolution_y
    view_height = 1.2 * max(high[2], (high[0] - low[0]) / aspect)
    eye = min(EYE_HEIGHT, high[2] / 2)
    middle = (low + high) / 2
    distance = view_height / 2 / tan(FIELD_OF_VIEW / 2)
    camera = present(scene.camera)
    camera.location = (middle[0], middle[1] - distance, eye)
    camera.rotation_euler = (radians(90), 0, 0)
    cast(Camera, camera.data).shift_y = 0.45 - eye / view_height
    scene.view_layers[0].update()


def render(scene: Scene, path: Path) -> None:
    """To a PNG file."""
    with TemporaryDirectory() as folder:
        # Blender would read a # in the path as the frame's number.
        scene.render.filepath = draft = str(Path(folder) / "picture.png")
        with paused(), bpy.context.temp_override(scene=scene, view_layer=scene.view_layers[0]):
            bpy.ops.render.render(write_still=True)
        with writing(path):
            path.parent.mkdir(parents=True, exist_ok=True)
            shutil.move(draft, path)


def rendered(scene: Scene) -> Floats:
    """(rows, columns, 4) sRGB, bottom row first."""
    with TemporaryDirectory() as folder:
        render(scene, path := Path(folder) / "picture.png")
        image = bpy.data.images.load(str(path))
        pixels = read_pixels(image)
    bpy.data.images.remove(image)
    return pixels


def rendering(scene: Scene) -> Steps[Floats]:
    """As `rendered`, in bands, since nothing can stop a render that a script has begun."""
    settings, bands = scene.render, []
    settings.use_border = settings.use_crop_to_border = settings.use_persistent_data = True
    try:
        for band in range(BANDS):
            yield f"its picture, {band / BANDS:.0%}"
            settings.border_min_y, settings.border_max_y = band / BANDS, (band + 1) / BANDS
            bands.append(rendered(scene))
    finally:
        settings.use_border = settings.use_persistent_data = False
    return np.concatenate(bands)


def remove_scene(scene: Scene, keep: list[ID]) -> None:
    """With its world and objects, and their data but for those to keep."""
    data = {obj.data for obj in scene.objects} - set(keep)
    materials = [material for item in data for material in getattr(item, "materials", ())]
    doomed = [*scene.objects, *data, *materials, scene.world]
    bpy.data.scenes.remove(scene)
    bpy.data.batch_remove([item for item in doomed if item])


def new_world() -> tuple[World, Graph]:
    world = bpy.data.worlds.new("Sky")
    if bpy.app.version < (5, 0):
        world.use_nodes = True
    (tree := present(world.node_tree)).nodes.clear()
    return world, Graph(tree)


def add_object(scene: Scene, data: ID) -> Object:
    obj = bpy.data.objects.new(data.name, data)
    scene.collection.objects.link(obj)
    return obj
