"""Taking a mesh's wind data through the artist's modifiers, which blend it and leave it behind."""

from collections.abc import Iterator

import numpy as np
from bpy.types import Mesh

from ...core.arrays import Floats, Ints, norm, ragged, unit
from ...core.groups import least_by, mean_by
from ...core.transforms import transformed
from ...wind import Columns
from ...wind.columns import with_anchors
from ...wind.joints import STEM_JOINTS, Joints
from ..data import meshes
from ..data.search import nearest, places_apart
from ..store.attributes import NORMAL, TERM, is_bound, read_binding, write_binding
from .columns import has_point_normals, read_columns, write_columns

_BEFORE, _ISLAND = "acron_before", "acron_island"
"""On the way through the modifiers: where a vertex was, and a far-off place for its island."""
_REACH = "acron_reach"
"""Each compliance times its lever. That is what blends, if a straight length is to stay so."""
SMOOTHING = 0.01
"""Of a plant's size: a shift that smoothing or thickening may give, and that moves no joint."""


def trace(mesh: Mesh) -> None:
    """Before the modifiers."""
    position, island = meshes.read(mesh, "position"), meshes.read_islands(mesh)
    places = places_apart(island.max() + 1, position)
    meshes.write(mesh, _BEFORE, "FLOAT_VECTOR", position)
    meshes.write(mesh, _ISLAND, "FLOAT_VECTOR", places[island])
    if joints := read_columns(mesh).joints:
        meshes.write(mesh, _REACH, "FLOAT_COLOR", joints.compliance * _levers(joints))


def follow_modifiers(mesh: Mesh, source: Mesh) -> None:
    """A blend of two rows or two frequencies is neither's. So each vertex takes those of the
    nearest that it came from, on its own leaf or stem, and its pivots go where that has gone."""
    if _ISLAND not in mesh.attributes or not mesh.polygons:
        return
    before, position = meshes.read(mesh, _BEFORE), meshes.read(mesh, "position")
    seat, island = _seats(mesh, source), meshes.read_islands(mesh)
    blended, columns = read_columns(mesh), read_columns(source).take(seat)
    if joints := blended.joints:
        levers = _levers(joints)
        np.divide(meshes.read(mesh, _REACH), levers, joints.compliance, where=levers > 1e-4)
    meshes.remove(mesh, _BEFORE, _ISLAND, _REACH)
    _keep_blends(columns, blended)

    slack = SMOOTHING * np.ptp(meshes.read(source, "position"), axis=0).max()
    copy = _copy_numbers(meshes.read_islands(source)[seat], island)
    for rows, matrix in _copies(copy, before, position, slack):
        _turn_normals(mesh, source, rows, seat[rows], matrix[:, :3])
        own, expected = columns.take(rows), transformed(matrix, before[rows])
        anchor = transformed(matrix, own.anchor)
        shift = _anchor_shifts(island[rows], expected, position[rows], anchor)
        # An anchor that has stayed must keep its phase.
        moved = np.flatnonzero((anchor + shift != own.anchor).any(axis=1))
        anchored = with_anchors(own.take(moved), (anchor + shift)[moved], float(columns.unit[0]))
        own.wind0[moved], own.wind1[moved] = anchored.wind0, anchored.wind1
        if own.joints:
            own.joints.transform(matrix)
            is_card = own.is_leaf & (norm(own.joints.spray[:, :3] - anchor) < slack / 10)
            is_carried, hinge = is_card & shift.any(axis=1), own.joints.spray[:, :3] + shift
            _follow_bending(own.joints, expected, position[rows], slack)
            own.joints.spray[is_carried, :3] = hinge[is_carried]
        for whole, part in zip(columns.arrays, own.arrays, strict=True):
            whole[rows] = part
    write_columns(mesh, columns)
    # What a modifier has made from nothing has no columns, and is left to be seated.
    is_grown = blended.unit > 0
    if meshes.is_readable(source, TERM):
        meshes.write(mesh, TERM, "FLOAT_COLOR", meshes.read(source, TERM)[seat] * is_grown[:, None])
    if is_bound(source):
        owner, row = read_binding(source)
        write_binding(mesh, owner[seat] * is_grown, row[seat])


def _turn_normals(mesh: Mesh, source: Mesh, rows: Ints, seats: Ints, linear: Floats) -> None:
    """Of a copy. Mirror and Array leave those that are vectors on the points as they were."""
    if (linear != np.eye(3)).any() and has_point_normals(mesh) and has_point_normals(source):
        normal = meshes.read(mesh, NORMAL)
        normal[rows] = unit(meshes.read(source, NORMAL)[seats] @ np.linalg.inv(linear))
        meshes.write(mesh, NORMAL, "FLOAT_VECTOR", normal)


def _levers(joints: Joints) -> Floats:
    """(vertices, 4) from each stem's pivot to the hinge."""
    return np.column_stack([norm((joints.spray - each)[:, :3]) for each in joints[:STEM_JOINTS]])


def _seats(mesh: Mesh, source: Mesh) -> Ints:
    """(vertices,) the source's that each came from."""
    before, old = meshes.read(mesh, _BEFORE), meshes.read(source, _BEFORE)
    if np.array_equal(before, old):
        return np.arange(len(old))
    places, found = old + meshes.read(source, _ISLAND), before + meshes.read(mesh, _ISLAND)
    seat = nearest(places, found, 1)[:, 0]
    if (is_welded := norm(places[seat] - found) > 0.1 * np.ptp(old)).any():
        seat[is_welded] = nearest(old, before[is_welded], 1)[:, 0]
    return seat


def _keep_blends(columns: Columns, blended: Columns) -> None:
    """Weights do blend along a stem. Mere rounding must not give each vertex a row of its own."""

    def keep(own: Floats, blend: Floats, hertz: Floats, blended_hertz: Floats) -> None:
        is_same_stem = np.isclose(blended_hertz, hertz, rtol=1e-4)
        np.copyto(own, blend, where=is_same_stem & ~np.isclose(own, blend, rtol=1e-5, atol=1e-6))

    bend = columns.bend_hertz, blended.bend_hertz
    keep(columns.bend_weights, blended.bend_weights, *bend)
    flutter = columns.flutter_hertz, blended.flutter_hertz
    keep(columns.flutter_weight, blended.flutter_weight, *flutter)
    if columns.joints and blended.joints:
        sums = [hertz.sum(axis=1, keepdims=True) for hertz in bend]
        for own, blend in zip(columns.joints[: STEM_JOINTS + 1], blended.joints, strict=False):
            keep(own[:, :3], blend[:, :3], *sums)
        keep(columns.joints.compliance, blended.joints.compliance, *sums)


def _copy_numbers(source_island: Ints, island: Ints) -> Ints:
    """(vertices,) which copy of the plant each is in, as Mirror and Array lay them end to end, or
    -1 where they have cut or merged its leaf or stem."""
    _, first, part = np.unique(source_island * len(island) + island, True, True)
    counts = np.unique(source_island[first], return_counts=True)[1]
    (group, rank), order = ragged(counts), np.lexsort((first, source_island[first]))
    number = np.empty(len(first), np.int64)
    number[order] = np.where(counts[group] == np.bincount(counts).argmax(), rank, -1)
    return number[part]


def _copies(
    copy: Ints, before: Floats, position: Floats, slack: float
) -> Iterator[tuple[Ints, Floats]]:
    """Each one's vertices, and the (3, 4) matrix that took them there."""
    matrices = [
        _fitted(before[copy == n], position[copy == n], slack) for n in range(copy.max() + 1)
    ]
    unsure = np.flatnonzero(copy < 0)
    gaps = [norm(transformed(matrix, before[unsure]) - position[unsure]) for matrix in matrices]
    copy[unsure] = np.argmin(gaps, axis=0)
    return ((np.flatnonzero(copy == number), matrix) for number, matrix in enumerate(matrices))


def _fitted(before: Floats, position: Floats, slack: float) -> Floats:
    """A plain shift, or none, if that is as good."""
    shift, middle = (position - before).mean(axis=0, dtype=float), before.mean(axis=0, dtype=float)
    arm = before - middle
    change = np.linalg.lstsq(arm, position - before - shift, rcond=1e-4)[0].T
    is_flattened = np.linalg.cond(change + np.eye(3)) > 20
    if is_flattened or norm(arm @ change.T).max() < slack:
        return np.column_stack([np.eye(3), shift * (norm(shift) > slack)])
    return np.column_stack([change + np.eye(3), shift - change @ middle])


def _follow_bending(joints: Joints, expected: Floats, position: Floats, slack: float) -> None:
    """A lattice or a curve moves each pivot as it does the nearest vertex."""
    shift = position - expected
    shift *= (1 - slack / norm(shift).clip(slack))[:, None]
    if shift.any():
        pivots = np.vstack([column[:, :3] for column in joints[: STEM_JOINTS + 1]])
        distinct, same = np.unique(pivots, axis=0, return_inverse=True)
        shifts = shift[nearest(expected, distinct, 1)[same.ravel(), 0]]
        for column, each in zip(joints, np.split(shifts, STEM_JOINTS + 1), strict=False):
            column[:, :3] += each


def _anchor_shifts(island: Ints, before: Floats, position: Floats, anchor: Floats) -> Floats:
    """(vertices, 3) how far each one's leaf or twig has been carried. Smoothing carries none."""
    part = np.unique(np.column_stack([island, anchor]), axis=0, return_inverse=True)[1].ravel()
    shift = position - before
    mean = mean_by(part, shift)
    spread = np.sqrt(mean_by(part, norm(shift - mean[part]) ** 2))
    innermost = least_by(part, norm(before - anchor), len(mean))
    is_carried = norm(mean) > spread + 1e-5 * np.ptp(before)
    shifts: Floats = (shift[innermost] * is_carried[:, None])[part]
    return shifts
