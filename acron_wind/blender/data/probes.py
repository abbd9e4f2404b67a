"""Short-lived objects through which the scene is read at other frames, or while hidden.

Blender evaluates what is hidden, excluded or in no scene only if something visible needs it.
"""

from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager
from typing import Self, TypeVar, cast

import bpy
import numpy as np
from bpy.types import ID, CopyTransformsConstraint, DataTransferModifier, Object, Scene, ViewLayer

from ...core.arrays import Floats, Ints
from ...core.flags import ScopedFlag
from . import meshes
from .objects import active_scene, is_placed, mesh_of, present

Block = TypeVar("Block", bound=ID)
_is_waking = ScopedFlag()


@contextmanager
def awake(objects: Iterable[Object]) -> Iterator[None]:
    """The scene is up to date, and so are the places and the shapes of these, even if hidden."""
    bpy.context.evaluated_depsgraph_get()
    if not (asleep := set(filter(_may_be_stale, objects))):
        yield
        return
    probe, shown = bpy.data.objects.new("Probe", None), bpy.data.collections.new("Probe")
    with waking():
        try:
            for obj in asleep:
                shown.objects.link(obj)
            probe.instance_type, probe.instance_collection = "COLLECTION", shown
            active_scene().collection.objects.link(probe)
            bpy.context.evaluated_depsgraph_get()
            yield
        finally:
            bpy.data.batch_remove([probe, shown])
            bpy.context.evaluated_depsgraph_get()


def waking() -> AbstractContextManager[None]:
    """For changes that are made only to read the scene, and are then taken back."""
    return _is_waking.raised()


def is_waking() -> bool:
    """Whether Blender reports an update only while `waking`, and nothing was edited."""
    return bool(_is_waking)


def _may_be_stale(obj: Object) -> bool:
    """Blender goes on evaluating what only the Outliner's eye hides."""
    if obj.visible_get() or not is_placed(obj):
        return False
    is_disabled = obj.hide_viewport or any(each.hide_viewport for each in obj.users_collection)
    if obj.hide_get() and not is_disabled:
        return False
    is_plain = obj.type == "MESH" and not (obj.modifiers or mesh_of(obj).shape_keys)
    return obj.matrix_world != obj.matrix_basis or not (is_plain or obj.type == "EMPTY")


class Probes:
    """Leaves the scene as it found it, at the same frame."""

    def __init__(self, scene: Scene, view_layer: ViewLayer) -> None:
        self._scene, self._view_layer = scene, view_layer
        self._made: list[ID] = []

    def __enter__(self) -> Self:
        self._frame = self._scene.frame_current, self._scene.frame_subframe
        return self

    def __exit__(self, *_: object) -> None:
        bpy.data.batch_remove(self._made)
        self._scene.frame_set(self._frame[0], subframe=self._frame[1])

    def own(self, block: Block) -> Block:
        self._made.append(block)
        return block

    def follower(self, obj: Object) -> Object:
        """An empty with the object's world matrix."""
        empty = self._show(bpy.data.objects.new("Probe", None))
        cast(CopyTransformsConstraint, empty.constraints.new("COPY_TRANSFORMS")).target = obj
        return empty

    def twin(self, obj: Object) -> Object:
        return self._show(present(obj.copy()))

    def watch(self, obj: Object) -> None:
        """Keeps a mesh's own shape and place evaluated. A twin would not have its physics."""
        watcher = self._show(bpy.data.objects.new("Probe", self.own(bpy.data.meshes.new("Probe"))))
        cast(DataTransferModifier, watcher.modifiers.new("Watch", "DATA_TRANSFER")).object = obj

    def visit(self, frames: range) -> Iterator[int]:
        for frame in frames:
            self._scene.frame_set(frame)
            yield frame

    def refresh(self) -> None:
        self._view_layer.update()

    def evaluated(self, probe: Object) -> Object:
        return probe.evaluated_get(present(self._view_layer.depsgraph))

    def matrix(self, probe: Object) -> Floats:
        return np.array(self.evaluated(probe).matrix_world, float)

    def points(self, probe: Object, vertices: Ints | None = None) -> Floats:
        """(vertices, 3) in the world, after its modifiers."""
        mesh, matrix = mesh_of(self.evaluated(probe)), self.matrix(probe)
        if vertices is None:
            local = meshes.read(mesh, "position")
        else:
            local = np.array([mesh.vertices[index].co for index in vertices.tolist()])
        with np.errstate(invalid="ignore"):  # The caller names what is not a number.
            points: Floats = local @ matrix[:3, :3].T + matrix[:3, 3]
        return points

    def _show(self, obj: Object) -> Object:
        self._scene.collection.objects.link(self.own(obj))
        obj.hide_viewport = False
        return obj
