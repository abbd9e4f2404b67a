"""Putting a forest back as it was, when Esc stops a change part of the way through."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress

import bpy
from bpy.types import Collection

from ...errors import AcronError
from ..data import meshes
from ..data.objects import active_scene, check_editable, hidden_collection, mesh_of
from ..plant.model import Plant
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
    growths = _growths(held)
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
            if _growths(held) != growths:  # One that the artist has tuned is regrown in place.
                with suppress(AcronError):
                    forest.update_prototypes()
        raise
    finally:
        bpy.data.batch_remove([held, *[points] * (not points.users)])
        with paused():
            prototypes.discard_unused(active_scene())


def _growths(held: Collection) -> list[str]:
    return [plant.record.growth_digest for plant in Plant.among(held.objects)]
