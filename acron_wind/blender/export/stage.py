"""Temporary copies for Blender's exporters, gone again whatever happens."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any, TypeVar

import bpy
import numpy as np
from bpy.types import ID, Object, Scene

from ...core.arrays import Floats
from ...errors import ExportError
from ..data import meshes

Block = TypeVar("Block", bound=ID)


class Stage:
    """For use while `leaving_nothing`. What it renames is put back when `undo` closes.

    Its scene is a new one, unless one is given.
    """

    def __init__(self, undo: ExitStack, scene: Scene | None = None) -> None:
        self.undo = undo
        self.scene = scene or bpy.data.scenes.new("Trees")
        self.collection = bpy.data.collections.new("Acron Wind Stage")
        self.scene.collection.children.link(self.collection)
        # Merely unlinked, its objects would still count as used by the scene's view layers.
        undo.callback(lambda: bpy.data.batch_remove([*self.collection.objects, self.collection]))

    @contextmanager
    def as_context(self) -> Iterator[None]:
        """Meanwhile the context's scene is the stage's. Blender must not handle events then."""
        with ExitStack() as undo:
            if window := bpy.context.window:
                # The glTF exporter leaves the window showing the scene that it exported.
                undo.callback(setattr, window, "view_layer", window.view_layer)
                undo.callback(setattr, window, "scene", window.scene)
            with bpy.context.temp_override(scene=self.scene, view_layer=self.scene.view_layers[0]):
                yield

    def add(
        self, name: str, data: ID | None, matrix: Floats | None = None, parent: Object | None = None
    ) -> Object:
        obj = self.named(bpy.data.objects, bpy.data.objects.new(name, data), name)
        obj.parent = parent
        obj.matrix_basis = meshes.as_matrix(np.eye(4) if matrix is None else matrix)
        self.collection.objects.link(obj)
        return obj

    def named(self, collection: Any, item: Block, name: str) -> Block:
        """Engines refer to things by name, so a copy must not go out as "Oak.001"."""
        if item.name != name and (holder := collection.get((name, None))):
            holder.name = "acron_wind_lent"
            self.undo.callback(holder.rename, name, mode="ALWAYS")
        item.name = name
        if item.name != name:
            raise ExportError(f"'{name}' is too long a name for Blender. Shorten the tree's.")
        return item
