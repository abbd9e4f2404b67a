"""Keeping a directed armature with its mesh, however that is moved.

Constraints carry the armature along with the mesh, which so keeps its own parent and transform.
As the mesh's child, it would be misplaced by Blender's glTF exporter.
"""

from collections.abc import Container, Iterable, Mapping
from itertools import product
from typing import cast

import numpy as np
from bpy.types import ID, ChildOfConstraint, Object
from mathutils import Matrix

from ...core.arrays import Floats
from ...core.transforms import transformed
from ..data import meshes
from ..data.objects import mesh_of, present
from ..store.motion import GROUP
from ..store.skinned_motion import SkinRecord, own_armature

SAMPLES, TOLERANCE = 64, 1e-4
"""The vertices that are watched, and the share of their spread that is only rounding."""


def carry(armature: Object, leader: Object, place: Matrix) -> None:
    """At this place in the leader's space."""
    # Its own transform must count for nothing, or a parent of both would move it twice.
    add = armature.constraints.new
    for limit, rest in (
        (add("LIMIT_LOCATION"), 0),
        (add("LIMIT_ROTATION"), 0),
        (add("LIMIT_SCALE"), 1),
    ):
        is_turn = limit.type == "LIMIT_ROTATION"
        for end, axis in product(("min", "max"), "xyz"):
            setattr(limit, f"use_{'limit' if is_turn else end}_{axis}", True)
            setattr(limit, f"{end}_{axis}", rest)
    carrier = cast(ChildOfConstraint, armature.constraints.new("CHILD_OF"))
    carrier.name, carrier.target = GROUP, leader
    carrier.inverse_matrix, carrier.set_inverse_pending = place, False
    for lock in ("lock_location", "lock_rotation", "lock_scale"):
        setattr(armature, lock, (True, True, True))


def hand_over(armature: Object, heirs: Mapping[Object, Object]) -> None:
    for carrier in _carriers(armature):
        if carrier.target in heirs:
            carrier.target = heirs[present(carrier.target)]


def follow_applied(objects: Iterable[Object], changed: Container[ID | None] = ()) -> None:
    """Apply and Set Origin move the vertices within their object, and the bones must go along.

    The meshes that have `changed` may have done so without a vertex moving, if they are flat.
    """
    for obj in filter(SkinRecord.is_on, objects):
        if not ((armature := own_armature(obj)) and obj.is_editable and armature.is_editable):
            continue
        record, now, basis = SkinRecord(obj), _watched(obj), np.array(obj.matrix_basis)
        before = np.reshape(record.watched, (-1, 3))
        if before.shape == now.shape and now.size:
            guess = np.linalg.pinv(basis) @ np.reshape(record.basis, (4, 4))
            is_moved = obj.data in changed or not np.array_equal(before, now)
            if is_moved and (matrix := _fitted(before, now, guess)) is not None:
                for carrier in (each for each in _carriers(armature) if each.target == obj):
                    carrier.inverse_matrix = meshes.as_matrix(matrix) @ carrier.inverse_matrix
        note_place(obj)


def note_place(obj: Object) -> None:
    record = SkinRecord(obj)
    record.watched, record.basis = (
        _watched(obj).ravel().tolist(),
        np.array(obj.matrix_basis).ravel().tolist(),
    )


def _carriers(armature: Object) -> list[ChildOfConstraint]:
    return [each for each in armature.constraints if isinstance(each, ChildOfConstraint)]


def _watched(obj: Object) -> Floats:
    vertices = mesh_of(obj).vertices
    rows = range(0, len(vertices), len(vertices) // SAMPLES + 1)
    return np.array([vertices[row].co for row in rows], float).reshape(-1, 3)


def _fitted(before: Floats, now: Floats, guess: Floats) -> Floats | None:
    """(4, 4) from one to the other, or None if they were edited, or have stayed where they were.

    The `guess` is what would have kept them in place in the world. Only that tells what has become
    of a flat mesh's third axis.
    """
    limit = TOLERANCE * np.ptp(now, axis=0).max()
    if np.abs(transformed(guess, before) - now).max() <= limit:
        return None if np.allclose(guess, np.eye(4)) else guess
    if np.abs(before - now).max() <= limit:
        return None
    middle, matrix = before.mean(axis=0), guess.copy()
    miss = now - now.mean(axis=0) - (before - middle) @ guess[:3, :3].T
    matrix[:3, :3] += np.linalg.lstsq(before - middle, miss, rcond=TOLERANCE)[0].T
    matrix[:3, 3] = now.mean(axis=0) - matrix[:3, :3] @ middle
    fits = np.abs(transformed(matrix, before) - now).max() <= limit
    return matrix if fits and abs(np.linalg.det(matrix)) > 1e-12 else None
