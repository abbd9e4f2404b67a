"""Pictures in even light: of the artist's own leaf, and of any material."""

from typing import Any, cast

import bpy
import numpy as np
from bpy.types import Camera, Material, Mesh, Object, Scene
from mathutils import Matrix

from ...core.arrays import Floats, Ints
from ...core.colours import to_linear, to_srgb
from ..data import meshes
from ..data.objects import mesh_of, present
from ..data.search import nearest
from ..store.attributes import TINT
from ..store.marks import kind_of
from ..store.scene_settings import wind_settings
from .coordinates import by_attributes, discard_unused_copies
from .inputs import leaf_surface
from .scenes import cycles_of
from .studio import add_object, cycles_scene, new_world, remove_scene, rendered

LEAF_PIXELS, SWATCH_PIXELS = 512, 256
SAMPLES = 5
_DISTANCE = 10.0
_SWATCHES = 32
"""Along each side of a picture of a material at many places."""
_DARKEST = 0.002
_SQUARE = np.array([[0, 0], [1, 0], [1, 1], [0, 1]])


def photograph_leaf(leaf: Object) -> Floats:
    """From above, with its stalk at the middle of the bottom row."""
    position = leaf_surface(leaf).position
    length = max(vertex.co.y for vertex in mesh_of(leaf).vertices) * leaf.scale.y
    pose = np.diag(
        [*(np.array(leaf.scale) * 2 / length / max(1, 2 * np.abs(position[:, 0]).max())), 1]
    )
    pose[1, 3] = -1
    return _photograph(cycles_scene((LEAF_PIXELS,) * 2, SAMPLES), mesh_of(leaf), pose, False)


def photograph_material(material: Material, mesh: Mesh) -> Floats:
    """Its colour and alpha over the square of UVs, with the mean of each of the mesh's colour
    attributes. One that the add-on made has no tint, and no shine."""
    return _photograph_swatches(material, mesh, 1, {})


def photograph_in_space(
    material: Material, mesh: Mesh, vertices: Ints
) -> tuple[Floats, Floats] | None:
    """As that, if it is laid by the object's coordinates, with a (vertices, 3) factor on its linear
    colour at each of these."""
    material, coordinates = by_attributes(material, mesh)
    if not coordinates:
        return None
    try:
        chosen = vertices[np.linspace(0, len(vertices) - 1, _SWATCHES**2).astype(int)]
        places = {name: values[chosen] for name, values in coordinates.items()}
        grid = _photograph_swatches(material, mesh, _SWATCHES, places)
        grid = grid.reshape(_SWATCHES, -1, _SWATCHES, SWATCH_PIXELS // _SWATCHES, 4)
        colours = _mean_colour(grid, axes=(1, 3)).reshape(-1, 3)
        lightest = {name: each[[colours.sum(axis=1).argmax()]] for name, each in places.items()}
        swatch = _photograph_swatches(material, mesh, 1, lightest)
    finally:
        discard_unused_copies()
    # The swatch keeps only its pattern, as it may lack a colour that other places have.
    mean, position = colours.mean(axis=0), meshes.read(mesh, "position")
    pattern = (to_linear(swatch[..., :3]) + _DARKEST) / _mean_colour(swatch, axes=(0, 1))
    swatch[..., :3] = to_srgb(pattern * mean)
    return swatch, colours[nearest(position[chosen], position[vertices], 1)[:, 0]] / mean


def _mean_colour(pixels: Floats, axes: tuple[int, int]) -> Floats:
    """Linear, of what is not cut out, and never quite black."""
    alpha = pixels[..., 3:] + 1e-6
    mean: Floats = (to_linear(pixels[..., :3]) * alpha).sum(axis=axes) / alpha.sum(axis=axes)
    return mean + _DARKEST


def _photograph_swatches(
    material: Material, mesh: Mesh, side: int, attributes: dict[str, Floats]
) -> Floats:
    """So many each way, row after row. Each has its own row of the (swatches, 3) attributes."""
    scene, swatch = cycles_scene((SWATCH_PIXELS,) * 2, SAMPLES), bpy.data.meshes.new("Swatch")
    try:
        cell = np.indices((side, side))[::-1].reshape(2, -1, 1).transpose(1, 2, 0)
        corners = ((cell + _SQUARE) * 2 / side - 1).reshape(-1, 2)
        faces = np.arange(len(corners)).reshape(-1, 4)
        swatch.from_pydata(np.pad(corners, ((0, 0), (0, 1))).tolist(), [], faces.tolist())
        for uv_map in mesh.uv_layers:
            meshes.write(swatch, uv_map.name, "FLOAT2", np.tile(_SQUARE, (side**2, 1)), "CORNER")
        for name, values in attributes.items():
            meshes.write(swatch, name, "FLOAT_VECTOR", values.repeat(4, axis=0))
        layer: Any
        for layer in mesh.color_attributes:
            colours = np.ones((len(corners), 4))
            if layer.name != TINT or kind_of(material) is None:
                colours[:] = meshes.read_each(layer.data, "color", np.float32, (4,)).mean(axis=0)
            meshes.write(swatch, layer.name, "FLOAT_COLOR", colours)
        swatch.color_attributes.default_color_name = mesh.color_attributes.default_color_name
        swatch.materials.append(material)
        cycles_of(scene).filter_width = 0.01  # A blurred alpha would lose needles when it is cut.
        return _photograph(scene, swatch, np.eye(4), True, shines=kind_of(material) is None)
    finally:
        bpy.data.meshes.remove(swatch)


def _photograph(
    scene: Scene, mesh: Mesh, pose: Floats, is_swatch: bool, shines: bool = True
) -> Floats:
    """From -1 to 1, seen from +Z. The scene is new, and so has a summer of its own. It goes.

    A swatch is lit only from the front.
    """
    try:
        scene.render.film_transparent = True
        wind_settings(scene).speed = 0  # Or the leaves that were glittering would stay pale.
        cycles_of(scene).max_bounces = 0
        scene.world, graph = new_world()
        cast(Any, scene.world).cycles.sampling_method = "NONE"
        is_shine = graph.output(graph.node("ShaderNodeLightPath"), "Is Glossy Ray")
        height = graph.components(graph.call("ShaderNodeTexCoord"))[2]
        light = {
            0: (1, 1, 1, 1),
            1: graph.greater(height, 0.0 if shines else is_shine) if is_swatch else 1.0,
        }
        graph.node("ShaderNodeOutputWorld", {0: graph.call("ShaderNodeBackground", light)})
        lens = cast(Camera, present(scene.camera).data)
        lens.type, lens.ortho_scale = "ORTHO", 2
        present(scene.camera).location.z = _DISTANCE
        # A parent's inverse can hold a shear, which an object's own transform cannot.
        copy, back = add_object(scene, mesh), Matrix.Translation((0, 0, -_DISTANCE))
        copy.parent, copy.matrix_parent_inverse = scene.camera, back @ meshes.as_matrix(pose)
        return rendered(scene)
    finally:
        remove_scene(scene, keep=[mesh])
