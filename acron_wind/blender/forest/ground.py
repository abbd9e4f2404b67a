"""Reading the ground that a forest stands on, and the masks that are painted on it."""

from functools import cache, cached_property

import bpy
import numpy as np
from bpy.types import Image, Mesh, Object

from ...core.arrays import Floats
from ...core.colours import LUMINANCE
from ...core.transforms import transformed
from ...errors import AcronError
from ...scatter.ground import Ground
from ...scatter.habitat import ImageMask
from ..data import meshes
from ..data.images import read_pixels
from ..data.objects import active_scene, is_placed, mesh_of, present
from ..data.units import scene_unit


def check_ground(ground: Object | None) -> Object:
    if not is_placed(ground) or ground.type != "MESH":
        raise AcronError("The forest has no ground. Choose a mesh for it.")
    if mesh_of(ground).is_editmode:
        raise AcronError(f"Leave Edit Mode to scatter on '{ground.name}'.")
    if is_out_of_reach(ground):
        raise AcronError(f"Leave Sculpt Mode to scatter on '{ground.name}'.")
    return ground


def is_out_of_reach(ground: Object) -> bool:
    """Whether Blender holds its shape apart from its mesh, until the artist leaves their mode."""
    has_levels = any(m.type == "MULTIRES" and m.show_viewport for m in ground.modifiers)
    is_apart = ground.mode == "SCULPT" and (has_levels or ground.use_dynamic_topology_sculpting)
    return is_apart or mesh_of(ground).is_editmode


class GroundReader:
    """It reads each thing once, with the ground's modifiers, and keeps none of Blender's data."""

    def __init__(self, ground: Object, from_world: Floats) -> None:
        """The (4, 4) `from_world` leads to the space that trees are placed in."""
        self._uid, self._name = ground.session_uid, ground.name
        mesh, matrix = self._mesh(), np.array(ground.matrix_world)
        if not mesh.polygons:
            raise AcronError(f"'{ground.name}' has no faces for trees to stand on.")
        self._local = meshes.read(mesh, "position").astype(float)
        if not np.isfinite(self._local).all():
            raise AcronError(f"Some of the coordinates of '{ground.name}' are not numbers.")
        self._corners = meshes.read_triangles(mesh)
        altitude = transformed(matrix[:3], self._local)[:, 2] * scene_unit(active_scene())
        position = transformed((from_world @ matrix)[:3], self._local)
        self.ground = Ground(position.take(self._corners, axis=0), altitude[self._corners])
        self.painted = cache(self._painted)
        self._pictures: dict[int, ImageMask] = {}

    def picture(self, image: Image) -> ImageMask:
        """What is black or clear in it has no plants."""
        if image.session_uid not in self._pictures:
            pixels = read_pixels(image)
            brightness = pixels[..., :3] @ np.array(LUMINANCE, np.float32)
            values = np.nan_to_num(brightness * pixels[..., 3]).clip(0, 1)
            self._pictures[image.session_uid] = ImageMask(values, self._uv)
        return self._pictures[image.session_uid]

    def _painted(self, name: str) -> Floats:
        """(triangles, 3) a vertex group's weights."""
        if not (group := self._object().vertex_groups.get(name)):
            raise AcronError(f"'{self._name}' has no vertex group named '{name}'.")
        weights: Floats = meshes.read_group(self._mesh(), group.index)[self._corners]
        return weights

    @cached_property
    def _uv(self) -> Floats:
        """(2, triangles, 3). A ground with no UV map has an image stretched over it from above."""
        mesh = self._mesh()
        if layer := next((layer for layer in mesh.uv_layers if layer.active_render), None):
            corners = meshes.read_each(mesh.loop_triangles, "loops", np.int32, (3,))
            return np.ascontiguousarray(np.nan_to_num(meshes.read(mesh, layer.name)).T[:, corners])
        flat = self._local[:, :2] - self._local[:, :2].min(axis=0)
        return np.ascontiguousarray((flat / (flat.max(axis=0) + 1e-9)).T[:, self._corners])

    def _object(self) -> Object:
        return next(obj for obj in bpy.data.objects if obj.session_uid == self._uid)

    def _mesh(self) -> Mesh:
        """A brush changes a plain mesh without having Blender evaluate it again."""
        ground = self._object()
        if not (ground.modifiers or mesh_of(ground).shape_keys):
            return mesh_of(ground)
        return mesh_of(ground.evaluated_get(present(present(bpy.context.view_layer).depsgraph)))
