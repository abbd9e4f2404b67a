"""The README's picture: an aspen and an oak in one wind, over a time strip through each crown."""

from math import pi
from typing import Any

import numpy as np
from bpy_extras.object_utils import world_to_camera_view
from mathutils import Vector
from pictures import IMAGES, rendered, save

from acron_wind import blender
from acron_wind.arrays import Floats
from acron_wind.blender.scene import meshes
from acron_wind.blender.scene.columns import read_columns
from acron_wind.blender.scene.planting import plant_tree
from acron_wind.blender.scene.studio import frame_objects, make_studio
from acron_wind.trees import Species
from acron_wind.trees.recipe import Recipe

WIDTH, HEIGHT, GAP = 1400, 720, 12
SPEED, SECONDS, FPS = 7.0, 6, 60
LINE_METRES = 1.2
RED = (0.9, 0.05, 0.05, 1)


def line_centre(tree: Any) -> Vector:
    """Among the outermost leaves of the limb that swings furthest, on the camera's side."""
    position, columns = meshes.read(tree.data, "position"), read_columns(tree.data)
    near = (columns.wind0[:, 2] == 1) & (position[:, 1] < 0.5 * position[:, 1].min())
    outermost = np.argsort(columns.wind2[:, 1] * near)[-60:]
    middle = np.median(position[outermost], axis=0)
    return Vector(tree.matrix_world @ Vector(middle.tolist()))


def time_strip(scene: Any, centre: Vector, width: int) -> Floats:
    """One row of pixels for each frame, of what lies within a metre of a line."""
    camera = scene.camera
    camera.data.type, camera.data.sensor_fit = "ORTHO", "HORIZONTAL"
    camera.data.ortho_scale, camera.data.shift_y, camera.data.clip_end = LINE_METRES, 0, 2.0
    camera.location, camera.rotation_euler = centre - Vector((0, 1, 0)), (pi / 2, 0, 0)
    scene.render.resolution_x, scene.render.resolution_y = width, 4
    scene.cycles.samples = 8
    rows = []
    for frame in range(SECONDS * FPS):
        scene.frame_set(frame)
        rows.append(rendered(scene)[1:3].mean(axis=0))
    return np.array(rows)


def main() -> None:
    blender.register()
    scene = make_studio((WIDTH, HEIGHT), samples=64)
    scene.render.fps, scene.render.use_persistent_data = FPS, True
    scene.acron_wind.speed = SPEED
    trees = []
    for name, x in (("aspen", -19), ("oak", 5)):
        scene.cursor.location.x = x
        trees.append(plant_tree(scene, scene.collection, Recipe(Species.load(name))))
    frame_objects(scene, trees)
    picture, centres = rendered(scene), [line_centre(tree) for tree in trees]
    for centre in centres:
        ends = [centre + Vector((side * LINE_METRES / 2, 0, 0)) for side in (-1, 1)]
        left, right = (world_to_camera_view(scene, scene.camera, end) for end in ends)
        row = round((1 - left.y) * HEIGHT)
        picture[row - 2 : row + 2, round(left.x * WIDTH) : round(right.x * WIDTH)] = RED

    aspen, oak = (time_strip(scene, centre, (WIDTH - GAP) // 2) for centre in centres)
    ticks = np.ones((len(oak), GAP, 4))
    ticks[::FPS, :, :3] = 0
    strips = np.hstack([aspen, ticks, oak])
    save(np.vstack([picture, np.ones((GAP, WIDTH, 4)), strips]), IMAGES / "aspen-and-oak.jpg")


if __name__ == "__main__":
    main()
