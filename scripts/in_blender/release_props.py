"""What an artist has modelled, in the files that a release saves."""

from collections.abc import Sequence
from typing import Any

import bpy
import numpy as np

Place = Sequence[float]

blender: Any = bpy
operators: Any = blender.ops.acron_wind


def select(*objects: Any) -> None:
    layer = blender.context.view_layer
    layer.update()
    for obj in layer.objects:
        obj.select_set(obj in objects)
    layer.objects.active = objects[0]


def add(name: str, data: Any, collection: Any = None) -> Any:
    obj = blender.data.objects.new(name, data)
    (collection or blender.context.scene.collection).objects.link(obj)
    return obj


def add_curve(name: str, strokes: Sequence[Sequence[Place]], collection: Any = None) -> Any:
    data = blender.data.curves.new(name, "CURVE")
    data.dimensions = "3D"
    for stroke in strokes:
        points = data.splines.new("POLY").points
        points.add(len(stroke) - 1)
        for point, place in zip(points, stroke, strict=True):
            point.co = (*place, 1)
    return add(name, data, collection)


def add_quads(name: str, corners: Any) -> Any:
    mesh, points = blender.data.meshes.new(name), np.reshape(corners, (-1, 3))
    mesh.from_pydata(points.tolist(), [], np.arange(len(points)).reshape(-1, 4).tolist())
    return add(name, mesh)


def _limbs() -> Any:
    """(limbs, points, 3) of a modelled plant that is 5 m tall."""
    number, along = np.arange(8)[:, None], np.linspace(0, 1, 6)
    reach, turn = (2 - 0.15 * number) * along, 2.4 * number
    return np.stack([reach * np.cos(turn), reach * np.sin(turn), 1.5 + 0.4 * number + along], -1)


def add_stems(name: str, resolution: int) -> Any:
    curve = add_curve(name, [np.linspace((0, 0, 0), (0, 0, 5), 11).tolist(), *_limbs().tolist()])
    curve.data.bevel_depth, curve.data.bevel_resolution = 1, resolution
    for number, spline in enumerate(curve.data.splines):
        radii = np.linspace(1, 0.2, len(spline.points)) * (0.035 if number else 0.11)
        spline.points.foreach_set("radius", radii)
    return curve


def add_bark(name: str, resolution: int) -> Any:
    select(bark := add_stems(name, resolution))
    blender.ops.object.convert(target="MESH")
    bark.data.materials.append(_plain("Own Bark"))
    return bark


def add_cards(name: str, step: int) -> Any:
    card = np.array([(0, -0.08, 0), (0, 0.08, 0), (0.2, 0.08, 0.25), (0.2, -0.08, 0.25)])
    leaves = add_quads(name, _limbs()[:, 2::step, None] + card)
    leaves.data.materials.append(_plain("Own Leaves"))
    return leaves


def _plain(name: str) -> Any:
    return blender.data.materials.get(name) or blender.data.materials.new(name)


def add_grass(x: float) -> Any:
    blade = np.array([(0, -0.01, 0), (0, 0.01, 0), (0.1, 0.003, 0.5), (0.1, -0.003, 0.5)])
    select(
        tuft := add_quads("Grass", [blade * (n / 2, 1, 1) + (0, n / 30, 0) for n in range(-3, 4)])
    )
    tuft.location.x = x
    tuft.data.materials.append(_plain("Blades"))
    operators.add_grass_wind()
    return tuft


def add_collection(name: str) -> Any:
    blender.context.scene.collection.children.link(collection := blender.data.collections.new(name))
    return collection


def add_hill(size: float) -> Any:
    blender.ops.mesh.primitive_grid_add(size=size)
    (hill := blender.context.object).name = "Ground"
    for vertex in hill.data.vertices:
        vertex.co.z = size / 20 * np.sin(4 * vertex.co.x / size)
    return hill


def add_picture(name: str) -> Any:
    """A blue strip, cut out."""
    image, pixels = blender.data.images.new(name, 16, 32, alpha=True), np.zeros((32, 16, 4))
    pixels[:, 4:12] = (0.1, 0.2, 0.9, 1)
    image.pixels = pixels.ravel().tolist()
    image.pack()
    return image


def add_dog(name: str) -> Any:
    """With no rig. It faces -Y."""
    back = [(0, 0.7, 0.62), (0, 0.3, 0.52), (0, -0.25, 0.52), (0, -0.45, 0.72), (0, -0.67, 0.7)]
    legs = [[(x, y, 0.5), (x, y, 0.25), (x, y, 0)] for x in (-0.09, 0.09) for y in (-0.22, 0.26)]
    select(dog := add_curve(name, [back, *legs]))
    dog.data.bevel_depth, dog.data.bevel_resolution, dog.data.use_fill_caps = 1, 1, True
    for spline in dog.data.splines:
        is_leg = len(spline.points) == 3
        radii = (0.06, 0.04, 0.03) if is_leg else (0.02, 0.12, 0.14, 0.07, 0.04)
        spline.points.foreach_set("radius", radii)
    blender.ops.object.convert(target="MESH")
    return dog
