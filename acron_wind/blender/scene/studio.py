"""A sunlit field to photograph trees in."""

from math import radians, tan
from pathlib import Path
from typing import Any

import bpy
import numpy as np
from mathutils import Vector

from ..nodes.graph import Graph
from ..nodes.materials import new_material

EYE_HEIGHT = 1.7
FIELD_OF_VIEW = radians(26)


def make_studio(size: tuple[int, int], samples: int = 32) -> Any:
    """A new scene with sun, sky, ground and a camera, which renders with Cycles on any machine."""
    scene: Any = bpy.data.scenes.new("Acron Wind Studio")
    scene.render.engine = "CYCLES"
    scene.render.resolution_x, scene.render.resolution_y = size
    scene.cycles.samples = samples
    scene.cycles.use_denoising = False
    scene.cycles.transparent_max_bounces = 64
    scene.cycles.max_bounces = 4
    scene.cycles.filter_width = 1.2
    scene.view_settings.view_transform = "Standard"
    scene.world = _sky()

    sun: Any = bpy.data.lights.new("Sun", "SUN")
    sun.energy, sun.color, sun.angle = 4.2, (1.0, 0.95, 0.86), radians(2)
    _add(scene, sun).rotation_euler = (radians(55), 0, radians(-42))

    ground = bpy.data.meshes.new("Ground")
    corners = [(-5e3, -5e3, 0), (5e3, -5e3, 0), (5e3, 5e3, 0), (-5e3, 5e3, 0)]
    ground.from_pydata(corners, [], [(0, 1, 2, 3)])
    material, graph = new_material("Ground")
    grass = graph.call("ShaderNodeBsdfDiffuse", {"Color": (0.17, 0.2, 0.07, 1)})
    graph.node("ShaderNodeOutputMaterial", {"Surface": grass})
    ground.materials.append(material)
    _add(scene, ground)

    camera = bpy.data.cameras.new("Camera")
    camera.sensor_fit, camera.angle_y, camera.clip_end = "VERTICAL", FIELD_OF_VIEW, 2e4
    scene.camera = _add(scene, camera)
    return scene


def frame_objects(scene: Any, objects: list[Any]) -> None:
    """Stand the camera at eye level to the south, looking level, with the objects in view."""
    scene.view_layers[0].update()
    corners = np.array([o.matrix_world @ Vector(c) for o in objects for c in o.bound_box])
    low, high = corners.min(axis=0), corners.max(axis=0)
    aspect = scene.render.resolution_x / scene.render.resolution_y
    view_height = 1.2 * max(high[2], (high[0] - low[0]) / aspect)
    eye = min(EYE_HEIGHT, high[2] / 2)
    middle = (low + high) / 2
    distance = view_height / 2 / tan(FIELD_OF_VIEW / 2)
    scene.camera.location = (middle[0], middle[1] - distance, eye)
    scene.camera.rotation_euler = (radians(90), 0, 0)
    scene.camera.data.shift_y = 0.45 - eye / view_height
    scene.view_layers[0].update()


def render(scene: Any, path: Path) -> None:
    with bpy.context.temp_override(scene=scene):
        bpy.ops.render.render()
    bpy.data.images["Render Result"].save_render(str(path), scene=scene)


def _sky() -> Any:
    world: Any = bpy.data.worlds.new("Sky")
    if bpy.app.version < (5, 0):
        world.use_nodes = True
    world.node_tree.nodes.clear()
    graph = Graph(world.node_tree)
    height = graph.components(graph.call("ShaderNodeTexCoord"))[2]
    haze = graph.power(1.0 - graph.maximum(height, 0.0), 4.0)
    colour = graph.vector(0.33, 0.5, 0.85) + graph.vector(0.5, 0.38, 0.1) * haze
    graph.node(
        "ShaderNodeOutputWorld", {"Surface": graph.call("ShaderNodeBackground", {0: colour})}
    )
    return world


def _add(scene: Any, data: Any) -> Any:
    obj = bpy.data.objects.new(data.name, data)
    scene.collection.objects.link(obj)
    return obj
