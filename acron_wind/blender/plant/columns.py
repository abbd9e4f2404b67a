"""Writing a plant's wind columns to its mesh, whatever has been done to the mesh since it grew."""

import numpy as np
from bpy.types import Mesh

from ...core.arrays import Bools, Floats, Ints, norm, runs
from ...core.digests import digest
from ...core.transforms import transformed
from ...skeleton import Skeleton
from ...trees.recipe import Recipe
from ...wind import Binding, Columns, make_columns
from ...wind.columns import with_anchors
from ...wind.jointing import joints_of_weights
from ...wind.joints import STEM_JOINTS, Joints
from ..data import meshes
from ..data.memory import until_load
from ..data.objects import present
from ..data.search import nearest
from ..nodes.groups import VERSION
from ..store import attributes as stored
from ..store.attributes import COLUMNS, JOINTS, PIVOT, REST, read_binding, write_binding
from ..store.digests import positions_digest, tables_digest
from ..store.plant import PlantRecord

_PIVOTS = JOINTS[: STEM_JOINTS + 1]
JUST_WRITTEN: set[int] = until_load(set())
"""The meshes whose next update is the add-on's own doing, and needs no look."""


def note_written(mesh: Mesh) -> None:
    JUST_WRITTEN.add(mesh.session_uid)
    mesh.update_tag()


def read_columns(mesh: Mesh) -> Columns:
    """A mesh from 0.1 has no joints."""
    names = COLUMNS + JOINTS * all(meshes.is_readable(mesh, name) for name in JOINTS)
    return Columns.of([meshes.read(mesh, name) for name in names])


def write_columns(mesh: Mesh, columns: Columns) -> None:
    """With a row for each vertex, and nothing else that a plant keeps."""
    for name, column in zip(COLUMNS + JOINTS, columns.arrays, strict=False):
        meshes.write(mesh, name, "FLOAT_COLOR", column)


def bind(mesh: Mesh, recipe: Recipe, skeleton: Skeleton, binding: Binding, row: Ints) -> None:
    """For a mesh that has just got its record, and whose vertices have these rows."""
    record = PlantRecord(mesh)
    record.recipe, record.positions_digest = recipe, positions_digest(mesh)
    write_binding(mesh, record.owner, row)
    _write(mesh, _columns(record, record, recipe, skeleton, binding), row)


def rewrite_columns(mesh: Mesh, is_unchanged: bool = False) -> None:
    """For a mesh that may have been edited. Each leaf's anchor follows its first vertex.

    If the mesh `is_unchanged` since they were last written, only what differs is written again.
    """
    host, (owner, row) = PlantRecord(mesh), read_binding(mesh)
    is_first = (np.diff(row, prepend=-1) != 0) | (np.diff(owner, prepend=-1) != 0)
    first = np.flatnonzero(is_first)
    position, rest = (meshes.read(mesh, name)[first] for name in ("position", REST))
    unknown, pieces = np.ones(len(first), bool), list[tuple[Bools, Columns]]()
    for record in (host, *host.guests):
        skeleton, binding = record.arrays()
        own = (owner[first] == record.owner) & (row[first] < len(binding.stem))
        moved = position[own] - transformed(record.matrix, rest[own])
        moved[norm(moved) < 1e-4 / host.unit + 1e-6 * norm(position[own])] = 0
        if moved.any():
            # A leaf's vertices may be scattered through the mesh, and must agree.
            leaf = meshes.read_islands(mesh)[first[own]] * len(binding) + row[first[own]]
            _, firsts, same = np.unique(leaf, return_index=True, return_inverse=True)
            moved = moved[firsts[same]]
        columns = _columns(host, record, record.recipe, skeleton, binding, row[first[own]], moved)
        pieces.append((own, columns))
        unknown &= ~own
    if unknown.any():
        # Joined before its record could be kept: its leaves turn about their first vertex.
        kept = read_columns(mesh).take(first[unknown])
        kept.joints = joints_of_weights(kept.wind2, position[unknown], owner[first][unknown])
        pieces.append((unknown, with_anchors(kept, position[unknown], host.unit)))
    masks, tables = zip(*pieces, strict=True)
    arrays = zip(*(table.arrays for table in tables), strict=True)
    columns = Columns.of(list(map(np.concatenate, arrays))) if masks[1:] else tables[0]
    place = np.concatenate(list(map(np.flatnonzero, masks))).argsort(kind="stable")
    _write(mesh, columns, place.repeat(np.diff(first, append=len(row))), is_unchanged)


def _columns(
    host: PlantRecord,
    record: PlantRecord,
    recipe: Recipe,
    skeleton: Skeleton,
    binding: Binding,
    rows: Ints | slice = slice(None),
    moved: Floats | float = 0.0,
) -> Columns:
    """Of these rows, which have been moved so far by hand. It notes the panel's frequencies too."""
    scale, unit, pivot = record.scale, host.unit, host.pivot
    frequencies = recipe.make_mesher().branch_frequencies(skeleton)
    wood, gains = recipe.species.wind, recipe.gains
    columns = make_columns(binding, skeleton, frequencies, wood, gains, scale, unit).take(rows)
    is_transformed = not np.array_equal(record.matrix, np.eye(3, 4))
    if is_transformed or pivot.any() or np.any(moved):
        # An export moves the origin to the pivot, so it is from there that anchors must be exact.
        from_pivot = record.matrix - np.outer(pivot, [0, 0, 0, 1])
        with_anchors(columns, transformed(from_pivot, binding.anchor[rows]) + moved, unit)
        columns.anchor[:] += pivot
    if is_transformed:
        present(columns.joints).transform(record.matrix)
    if np.any(moved):
        _move_pivots(present(columns.joints), np.asarray(moved), ~columns.is_leaf)
    record.hertz = {
        "trunk": _typical(frequencies[(skeleton.level == 0) & ~skeleton.is_root] / (scale * unit)),
        "limbs": _typical(frequencies[skeleton.is_limb] / (scale * unit)),
        "leaves": _typical(columns.flutter_hertz[columns.is_leaf]),
    }
    return columns


def _move_pivots(joints: Joints, moved: Floats, is_bark: Bools) -> None:
    """A spray's pivot goes with its own row, and a stem's with the bark that is nearest to it."""
    hinge, bark = joints.spray[:, :3], np.flatnonzero(is_bark)
    pivots = np.stack([column[:, :3] for column in joints[:STEM_JOINTS]])
    is_own = (pivots == hinge).all(axis=2) & (joints.compliance.T == 0)
    shifts = moved * is_own[..., None]
    if moved[bark].any() and not is_own.all():
        places, place = np.unique(pivots[~is_own], axis=0, return_inverse=True)
        shifts[~is_own] = moved[bark[nearest(hinge[bark], places, 1)[:, 0]]][place.ravel()]
    for column, shift in zip(joints, (*shifts, moved), strict=False):
        column[:, :3] += shift


def _typical(hertz: Floats) -> list[float]:
    """The lowest and the median."""
    return [float(hertz.min()), float(np.median(hertz))] if len(hertz) else [0.0, 0.0]


def _write(mesh: Mesh, columns: Columns, row: Ints, is_unchanged: bool = False) -> None:
    record, row = PlantRecord(mesh), row.astype(np.intp)
    tables = dict(zip(COLUMNS + JOINTS, columns.arrays, strict=True))
    first, spray = runs(*present(columns.joints), columns.bend_hertz)
    # Most wood sliders move no pivot, and these are half of all that there is to write.
    pivots = digest(first, *(tables[name].take(first, axis=0) for name in _PIVOTS))
    if is_unchanged and pivots == record.pivots_digest and all(map(mesh.attributes.get, _PIVOTS)):
        tables = {name: table for name, table in tables.items() if name not in _PIVOTS}
    else:
        _write_runs(mesh, row, spray)
    meshes.write_rows(mesh, "FLOAT_COLOR", tables, row)
    record.pivots_digest = pivots
    if has_point_normals(mesh):
        meshes.write(mesh, stored.HAS_NORMALS, "INT8", np.ones(len(row), np.int8))
    else:
        meshes.remove(mesh, stored.HAS_NORMALS)
    if (pivot := record.pivot).any() or PIVOT in mesh.attributes:
        meshes.write(mesh, PIVOT, "FLOAT_VECTOR", np.tile(pivot, (len(row), 1)))
    record.columns_digest, record.sway_version = tables_digest(columns, row), VERSION
    record.has_painted_columns = False
    note_written(mesh)


def _write_runs(mesh: Mesh, row: Ints, spray: Ints) -> None:
    """Of the vertices' rows, and of those rows' sprays."""
    leaves = _changes(row)
    sprays = leaves[_changes(spray[row[leaves]])]
    for of_vertices, of_runs, first in (
        (stored.SPRAY_RUN, stored.SPRAY_RUNS, sprays),
        (stored.LEAF_RUN, stored.LEAF_RUNS, leaves),
    ):
        firsts = np.full(len(row), len(row), np.int32)
        firsts[: len(first)] = first
        run = np.arange(len(first), dtype=np.int32).repeat(np.diff(first, append=len(row)))
        meshes.write(mesh, of_vertices, "INT", run)
        meshes.write(mesh, of_runs, "INT", firsts)


def _changes(values: Ints) -> Ints:
    """Where each run of equal ones starts."""
    is_first = np.ones(len(values), bool)
    np.not_equal(values[1:], values[:-1], out=is_first[1:])
    return np.flatnonzero(is_first)


def has_point_normals(mesh: Mesh) -> bool:
    normals = mesh.attributes.get(stored.NORMAL)
    return (normals and (normals.data_type, normals.domain)) == ("FLOAT_VECTOR", "POINT")
