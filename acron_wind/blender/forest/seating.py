"""Keeping on the ground the trees that the artist has moved in Edit Mode."""

from dataclasses import dataclass

import numpy as np
from bpy.types import Object

from ...core.arrays import Floats
from ...scatter.clearance import reseated_after_edit
from ..data import meshes
from ..data.memory import until_load
from ..data.objects import mesh_of
from ..store.settings import settings_of
from .history import read_history
from .planning import ground_under


@dataclass
class _Edit:
    before: Floats
    after: Floats | None = None
    """As the artist left them, which is how an undo brings them back."""


_edits: dict[int, _Edit] = until_load({})


def note_edit(forest: Object) -> None:
    """In Edit Mode, a mesh's vertices are still as they were before it."""
    mesh = mesh_of(forest)
    if (edit := _edits.get(mesh.session_uid)) is None or edit.after is not None:
        before = np.empty((len(mesh.vertices), 3), np.float32)
        mesh.vertices.foreach_get("co", before.ravel())
        _edits[mesh.session_uid] = _Edit(before)


def seat_moved_trees(forest: Object) -> None:
    """If it has just left Edit Mode."""
    if not (edit := _edits.get((mesh := mesh_of(forest)).session_uid)):
        return
    position = meshes.read(mesh, "position")
    edit.after = position if edit.after is None else edit.after
    if np.array_equal(position, edit.after) and not np.array_equal(position, edit.before):
        frame = read_history(forest, settings_of(forest).forest).frame
        seated = reseated_after_edit(ground_under(forest, frame), frame, edit.before, position)
        if not np.array_equal(seated, position):
            meshes.write(mesh, "position", "FLOAT_VECTOR", seated)
            mesh.update()
