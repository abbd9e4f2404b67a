"""Array types, and the vector and ragged-array helpers that every package shares."""

from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating[Any]]
Ints = NDArray[np.signedinteger[Any]]
Bools = NDArray[np.bool_]
Bytes = NDArray[np.uint8]

UP: Floats = np.array([0.0, 0.0, 1.0])
TAU = 2 * np.pi


def dot(a: Floats, b: Floats) -> Floats:
    product: Floats = np.einsum("...i,...i->...", a, b)
    return product


def cross(a: Floats, b: Floats, order: Literal["C", "F"] = "C") -> Floats:
    """As `np.cross`, without its copies of both operands."""
    result = np.empty(np.broadcast(a, b).shape, np.result_type(a, b), order)
    for i, j, k in ((0, 1, 2), (1, 2, 0), (2, 0, 1)):
        np.subtract(a[..., j] * b[..., k], a[..., k] * b[..., j], out=result[..., i])
    return result


def norm(vectors: Floats) -> Floats:
    return np.sqrt(dot(vectors, vectors))


def unit(vectors: Floats) -> Floats:
    """The vectors at length one. Zero stays zero."""
    return vectors / np.maximum(norm(vectors), 1e-12)[..., None]


def share_within(vectors: Floats, length: float) -> Floats:
    """(..., 1) how much of each vector is within this length."""
    return length / np.maximum(norm(vectors), length)[..., None]


def across(vectors: Floats, axis: Floats) -> Floats:
    """The part of each vector that is square to a unit axis."""
    return vectors - dot(vectors, axis)[..., None] * axis


def sideways(direction: Floats) -> Floats:
    """A level unit vector square to each direction. For a vertical one it is +X."""
    side = cross(direction, UP)
    side[norm(side) < 1e-9] = (1.0, 0.0, 0.0)
    return unit(side)


def nearest_rotations(matrices: Floats) -> Floats:
    """(..., 3, 3) never a reflection."""
    left, _, right = np.linalg.svd(matrices)
    rotations: Floats = left @ right
    x, y, z = np.moveaxis(rotations, -2, 0)
    if (is_mirror := dot(cross(x, y), z) < 0).any():
        left[..., 2] *= np.where(is_mirror, -1, 1)[..., None]
        rotations = left @ right
    return rotations


def mix(start: Floats | float, end: Floats | float, share: Floats) -> Floats:
    return start + (end - start) * share


def smoothstep(low: Floats | float, high: Floats | float, value: Floats) -> Floats:
    share: Floats = np.minimum(np.maximum((value - low) / (high - low), 0.0), 1.0)
    return share * share * (3 - 2 * share)


def path_length(paths: Floats) -> Floats:
    """(...) of (..., points, 3)."""
    length: Floats = norm(np.diff(paths, axis=-2)).sum(axis=-1)
    return length


def along_paths(paths: Floats, share: Floats) -> Floats:
    """(paths, n, 3) points at (paths, n) shares of the way through each path's points."""
    place = share * (paths.shape[1] - 1)
    node = np.minimum(place.astype(np.int64), paths.shape[1] - 2)
    row = np.arange(len(paths))[:, None]
    start = paths[row, node]
    points: Floats = start + (paths[row, node + 1] - start) * (place - node)[..., None]
    return points


def sides(triangles: Ints) -> Ints:
    """(triangles * 3, 2) the ends of each one's edges."""
    return triangles[:, [0, 1, 1, 2, 2, 0]].reshape(-1, 2)


def edge_lengths(position: Floats, edges: Ints) -> Floats:
    return norm(position.take(edges[:, 0], axis=0) - position.take(edges[:, 1], axis=0))


def area_vectors(position: Floats, triangles: Ints) -> Floats:
    """(triangles, 3) each one's normal times its area."""
    a, b, c = position.take(triangles.T, axis=0)
    return cross(b - a, c - a) / 2


def starts(counts: Ints) -> Ints:
    """(groups + 1,) where each group begins, and the last ends, when laid end to end."""
    first = np.zeros(len(counts) + 1, np.int64)
    first[1:] = counts
    np.add.accumulate(first, out=first)
    return first


def ragged(counts: Ints) -> tuple[Ints, Ints]:
    """For groups of these sizes laid end to end: each item's group, and its rank within it."""
    group = np.arange(len(counts), dtype=np.int64).repeat(counts)
    return group, np.arange(len(group)) - starts(counts)[group]


def runs(*tables: Floats) -> tuple[Ints, Ints]:
    """Of neighbours that are alike in all these (rows, k): each run's first, and each row's."""
    is_first = np.arange(len(tables[0])) == 0
    for table in tables:
        differs = np.not_equal(table[1:], table[:-1], order="C")
        # Four flags in a row are read at once, as one number.
        for column in (differs.view(np.uint32) != 0 if table.shape[1] == 4 else differs).T:
            is_first[1:] |= column
    return is_first.nonzero()[0], is_first.cumsum(dtype=np.int64) - 1


def take_rows(table: Floats, rows: Ints | Bools | slice) -> Floats:
    if isinstance(rows, slice) or np.asarray(rows).dtype == bool:
        return table[rows]
    return table.take(rows, axis=0)


def sum_by(group: Ints, values: Floats, groups: int) -> Floats:
    """(groups, ...) the sum of the rows of `values` in each group."""
    if values.ndim == 1:
        return np.bincount(group, values, groups).astype(np.float64, copy=False)
    return np.stack([sum_by(group, column, groups) for column in values.T], axis=-1)
