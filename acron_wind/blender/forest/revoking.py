"""Putting a forest back as it was, when Esc stops a change part of the way through."""

from collections.abc import Iterator
from contextlib import contextmanager

import bpy

from ..data import meshes
from ..data.objects import active_scene, check_editable, hidden_collection, mesh_of
from ..store.changes import paused
from ..store.forest_settings import put_back
from . import prototypes
from .known_mix import known_mix
from .model import Forest


@contextmanager
def revocable(forest: Forest) -> Iterator[None]:
    """For steps, which are stopped by being closed. Its settings go back to those last accepted."""
    check_editable(forest.obj)
    values, mesh = forest.settings, mesh_of(forest.obj)
    points, kinds = meshes.copy_of(mesh), known_mix(values)
    # An untouched prototype is discarded once nothing uses it.
    held = hidden_collection("Held", *dict.fromkeys(filter(None, forest.prototypes)))
    try:
        with paused():
            yield
    except GeneratorExit:
        with paused():
            values.kinds.clear()
            for kind in kinds:
                kind.add_to(values)
            put_back(values)
            (changed := mesh_of(forest.obj)).user_remap(mesh if changed != mesh else points)
            name = mesh.name
            bpy.data.meshes.remove(changed)
            mesh_of(forest.obj).name = name
            forest.rewire()
        raise
    finally:
        bpy.data.batch_remove([held, *[points] * (not points.users)])
        with paused():
            prototypes.discard_unused(active_scene())
