"""Grids of quads on the trim sheet, bound to the stems that they lie on."""

from dataclasses import replace
from functools import cache

import numpy as np

from ....core.arrays import UP, Floats, Ints, cross, norm, unit
from ....core.surface import Surface
from ....skeleton import OrganKind
from ....wind import Binding
from ..bole import Boles
from ..builder import MeshBuilder, TreeMesh
from ..slots import TRIM

SUNK = 0.05
"""Metres."""


def on_bark(boles: Boles, stem: Ints, distance: Floats, angle: Floats) -> tuple[Floats, Floats]:
    """`Boles.at`, for arrays that broadcast to any shape."""
    stems, distances, angles = np.broadcast_arrays(stem, distance, angle)
    point, normal = boles.at(stems.ravel(), distances.ravel(), angles.ravel())
    return point.reshape(*stems.shape, 3), normal.reshape(*stems.shape, 3)


def lowest(boles: Boles, stem: Ints, angle: Floats) -> Floats:
    """Metres along these stems at which their bark starts: just inside the parent or the ground."""
    skeleton = boles.skeleton
    fork, on_trunk = skeleton.fork[stem].clip(0), skeleton.level[stem] == 0
    slant = norm(cross(skeleton.tangent_at(fork), skeleton.tangent[skeleton.base[stem]]))
    start = skeleton.sample(skeleton.radius, fork) / np.maximum(slant, 0.4)
    start = np.minimum(start, skeleton.length[stem] / 2)
    start[on_trunk] = boles.ground(stem[on_trunk], angle[on_trunk]) - SUNK
    return start


def riding(builder: MeshBuilder, site: Floats, copies: int = 1) -> Binding:
    """So many rows for each site of the builder's skeleton, which move as the bark does there."""
    return builder.on_wood(site).take(np.arange(len(site)).repeat(copies))


def as_organs(
    binding: Binding, kind: OrganKind, anchor: Floats, size: Floats, flutter: float, detune: Floats
) -> Binding:
    """With each row an organ of so many metres, that flutters about its anchor."""
    organ, weight = np.array(kind, np.int8), np.array(flutter, np.float32)
    return replace(binding, organ=organ, anchor=anchor, card=size, flutter=weight, detune=detune)


def grids(
    binding: Binding, position: Floats, uv: Floats, tint: Floats, normal: Floats | None = None
) -> TreeMesh:
    """From (pieces, rows, columns, 3) points. The rest broadcast against those.

    The binding has a row for each piece, or else for each row of each.
    """
    count, rows, columns, _ = position.shape
    if normal is None:
        normal = cross(np.gradient(position, axis=2), np.gradient(position, axis=1))
    surface = grid(rows, columns).copies(np.zeros((count, 3)), np.zeros((count, 3, 3)))
    vertices, uv = np.arange(len(surface)), np.broadcast_to(uv, (count, rows, columns, 2))
    surface = replace(
        surface,
        position=position.reshape(-1, 3),
        normal=np.broadcast_to(unit(normal), position.shape).reshape(-1, 3),
        part=vertices // (columns if len(binding) > count else rows * columns),
        uv=uv.reshape(-1, 2).take(surface.corner_vertex, axis=0),
    )
    rgba = np.ones((count, rows, columns, 4), np.float32)
    rgba[..., :3] = tint
    return TreeMesh(surface, binding, rgba.reshape(-1, 4))


@cache
def grid(rows: int, columns: int) -> Surface:
    """Of so many points, over the unit square, facing +Z."""
    uv, part = unit_square(rows, columns), np.zeros(rows * columns, np.int32)
    position, normal = np.pad(uv, ((0, 0), (0, 0), (0, 1))), np.tile(UP, (rows, columns, 1))
    return Surface.of_strips(position, normal, uv, part, np.arange(rows) < rows - 1, TRIM)


def grid_triangles(rows: int, columns: int) -> int:
    return 2 * (rows - 1) * (columns - 1)


@cache
def unit_square(rows: int, columns: int) -> Floats:
    """(rows, columns, 2) across and up."""
    square = np.dstack(np.meshgrid(np.linspace(0, 1, columns), np.linspace(0, 1, rows)))
    square.flags.writeable = False
    return square


def foremost(rank: Floats, count: int) -> Ints:
    """So many of the lowest ranks, in their own order."""
    return np.sort(np.argsort(rank, kind="stable")[:count])


def shade_at(builder: MeshBuilder, points: Floats) -> Floats:
    """(points, 1) factors on a tint."""
    return builder.shade(builder.light.strength(points))[:, None]
