"""Geometry that the artist adds to a plant, such as a nest box or a swing, rides its wood."""

import numpy as np
from bpy.types import Mesh

from ...core.arrays import Bools, Floats, Ints, norm
from ...core.graphs import components
from ...core.transforms import transformed
from ..data import meshes
from ..data.search import SurfaceSearch, nearest, places_apart
from ..store.attributes import REST, RIDER, TERM, read_binding, write_binding
from ..store.plant import PlantRecord
from .columns import read_columns, write_columns

RIGID = 0.1
"""A piece smaller than this share of the plant's size moves as one."""
TOUCHING = 0.02
"""A larger one is held wherever it comes within this share of its nearest to the wood."""
LOW = 0.1
"""One that lies mostly below this share of the plant's height is the ground."""
_ROUNDING = 2048


def seat_new_geometry(mesh: Mesh) -> None:
    """Bind added geometry, when it is new or has been moved, as the bark that holds it is."""
    host, (owner, row) = PlantRecord(mesh), read_binding(mesh)
    position, rest = meshes.read(mesh, "position"), meshes.read(mesh, REST)
    is_rider = (owner == 0) | (meshes.read(mesh, RIDER) > 0 if RIDER in mesh.attributes else False)
    is_new = owner == 0
    for record in (host, *host.guests) if is_rider.any() else ():
        has_moved = norm(transformed(record.matrix, rest) - position) > 1e-3 / host.unit
        is_new |= is_rider & has_moved & (owner == record.owner)
    if not is_new.any():
        return
    columns = read_columns(mesh)
    triangles = meshes.read_triangles(mesh)
    triangles = triangles[~is_rider[triangles].any(axis=1)]
    if len(triangles):
        is_bark = ~columns.is_leaf[triangles].any(axis=1)
        bark = triangles[is_bark] if is_bark.any() else triangles
        seat = _seats(mesh, position, is_new, bark, columns.bend_weights.sum(axis=1))
        owner[is_new], row[is_new] = owner[seat], row[seat]
        for column in columns.arrays:
            column[is_new] = column[seat]
        write_columns(mesh, columns)
    else:
        owner[is_new], row[is_new] = host.owner, _nearest_row(host, position[is_new])
    for record in (host, *host.guests):
        own = is_new & (owner == record.owner)
        rest[own] = transformed(record.to_grown, position[own])
    meshes.write(mesh, REST, "FLOAT_VECTOR", rest)
    meshes.write(mesh, RIDER, "INT8", is_rider)
    if meshes.is_readable(mesh, TERM):
        # Edit Mode gives new vertices white, which as a term would have them come and go.
        meshes.write(mesh, TERM, "FLOAT_COLOR", meshes.read(mesh, TERM) * ~is_rider[:, None])
    write_binding(mesh, owner, row)


def seat_blended_geometry(mesh: Mesh) -> None:
    """An applied modifier may blend bindings, and a blend of two rows is neither's. So each such
    vertex takes the row of the nearest that was left alone, on its own leaf or stem."""
    host, (owner, row) = PlantRecord(mesh), read_binding(mesh)
    for record in (host, *host.guests):
        is_exact = owner == record.owner
        if (is_blend := ~is_exact & (np.abs(owner - record.owner) < _ROUNDING)).any():
            rest = meshes.read(mesh, REST)
            islands = meshes.read_islands(mesh)
            places = rest + places_apart(islands.max() + 1, rest)[islands]
            if is_exact.any():
                row[is_blend] = row[is_exact][nearest(places[is_exact], places[is_blend], 1)[:, 0]]
            owner[is_blend] = record.owner
            write_binding(mesh, owner, row)


def _seats(mesh: Mesh, position: Floats, is_new: Bools, bark: Ints, reach: Floats) -> Ints:
    """(new vertices,) the vertex of bark that each moves with. `reach` is how far all sway."""
    points, size = position[is_new], np.ptp(position[~is_new], axis=0).max()
    place, _, triangle = SurfaceSearch(position, bark)(points)
    corners, gap = bark[triangle], norm(place - points)
    seat: Ints = corners[
        np.arange(len(points)), norm(position[corners] - place[:, None]).argmin(axis=1)
    ]

    # What stands on the ground, such as a bench, is held by the foot.
    height = transformed(PlantRecord(mesh).to_grown, position)[:, 2]
    foot, level = bark.flat[height[bark].argmin()], height[is_new] / np.ptp(height[~is_new])
    stands = level < 0.25 * TOUCHING
    seat[stands], gap[stands] = foot, 0

    piece = _pieces(mesh, position, is_new)
    order = np.lexsort((gap, piece))
    for members in np.split(order, np.flatnonzero(np.diff(piece[order])) + 1):
        if (extent := np.ptp(points[members], axis=0).max()) < RIGID * size:
            # A twig that brushes it must not carry it off the trunk.
            held = seat[members[gap[members] <= gap[members[0]] + extent]]
            seat[members] = held[reach[held].argmin()]
        elif np.median(level[members]) < LOW:
            seat[members] = foot
        else:
            held = members[gap[members] <= gap[members[0]] + TOUCHING * size]
            seat[members] = seat[held[nearest(points[held], points[members], 1)[:, 0]]]
    return seat


def _pieces(mesh: Mesh, position: Floats, is_new: Bools) -> Ints:
    """(new vertices,) numbered alike where edges join them. Those in one place count as joined."""
    places, welded = np.unique(position[is_new], axis=0, return_inverse=True)
    edges = meshes.read(mesh, ".edge_verts")
    ends = welded.ravel()[(np.cumsum(is_new) - 1)[edges[is_new[edges].all(axis=1)]]]
    return components(len(places), *ends.T)[welded.ravel()]


def _nearest_row(record: PlantRecord, points: Floats) -> int:
    """For what was added and separated in one go, which has only the skeleton to go by."""
    skeleton, binding = record.arrays()
    middle = transformed(record.to_grown, points.mean(axis=0))
    gap = norm(skeleton.sample(skeleton.position, binding.site) - middle)
    return int(np.lexsort((gap, ~binding.is_bark))[0])
