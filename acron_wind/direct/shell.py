"""A mesh as one connected surface: split vertices welded, and loose parts tied on."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..core.arrays import (
    Floats,
    Ints,
    area_vectors,
    edge_lengths,
    norm,
    sides,
    sum_by,
)
from ..core.graphs import Paths, components
from ..core.groups import cell_numbers, least_by
from ..core.triangles import blended, surface_samples

WELD = 4e-5
"""Vertices in one cell of this width are one. Lengths here are shares of the mesh's size."""
CONTACT = 0.008
MOST_SAMPLES = 60_000


@dataclass(frozen=True)
class Shell:
    position: Floats
    """(points, 3)"""
    triangles: Ints
    edges: Ints
    """(edges, 2) of the triangles, the wire, and the ties."""
    width: Floats
    """(edges,) of the strip of surface that each stands for."""
    part: Ints
    """(points,) the loose part that each is in."""
    rim: Floats
    """(parts,) the length of each one's open border."""
    point_of: Ints
    """(vertices,) the point that each of the mesh's became."""

    @cached_property
    def paths(self) -> Paths:
        return Paths(len(self.position), self.edges, edge_lengths(self.position, self.edges))


def make_shell(position: Floats, triangles: Ints, edges: Ints) -> Shell:
    """From a mesh of size 1."""
    pairs = _cell_mates(position, WELD, np.arange(len(position)))
    point_of = components(len(position), *pairs.T)
    position = position[np.unique(point_of, return_index=True)[1]]
    triangles, count = point_of[triangles], len(position)
    area = norm(area_vectors(position, triangles))
    triangles, area = triangles[area > 0], area[area > 0]

    edges, row = distinct_pairs(np.concatenate([sides(triangles), point_of[edges]]), count)
    length, row = edge_lengths(position, edges), row[: triangles.size]
    width = sum_by(row, np.repeat(area, 3), len(edges)) / np.maximum(length, WELD) / 1.5
    part = components(count, *edges.T)
    is_open = np.bincount(row, minlength=len(edges)) == 1
    rim = sum_by(part[edges[:, 0]], length * is_open, part.max() + 1)

    ties = _ties(position, triangles, area, part)
    width = np.concatenate([width, np.full(len(ties), CONTACT)])
    return Shell(position, triangles, np.concatenate([edges, ties]), width, part, rim, point_of)


def distinct_pairs(pairs: Ints, count: int) -> tuple[Ints, Ints]:
    """Each pair once, whichever way round, and the row that each given one became."""
    low, high = pairs.min(axis=1).astype(np.int64), pairs.max(axis=1)
    codes, row = np.unique(low * count + high, return_inverse=True)
    return np.stack(np.divmod(codes, count), axis=1), row


def _ties(position: Floats, triangles: Ints, area: Floats, part: Ints) -> Ints:
    """(ties, 2) that join parts wherever they touch, and then across ever wider gaps."""
    ties = [np.empty((0, 2), np.int64)]
    if not part.any():
        return ties[0]
    # A button in the middle of a large face is near none of its corners.
    triangle, weight = surface_samples(area, min(int(2 * area.sum() / CONTACT**2), MOST_SAMPLES))
    corners = triangles[triangle]
    places = np.concatenate([position, blended(weight, position[corners])])
    nearest_corner = corners[np.arange(len(corners)), weight.argmax(axis=1)]
    owner = np.concatenate([np.arange(len(position)), nearest_corner])
    cell = CONTACT
    while part.any():
        ties.append(owner[_cell_mates(places, cell, part[owner])])
        part = components(part.max() + 1, *part[ties[-1]].T)[part]
        cell *= 1.6
    return distinct_pairs(np.concatenate(ties), len(position))[0]


def _cell_mates(places: Floats, cell: float, group: Ints) -> Ints:
    """(pairs, 2) of places in one cell and different groups, enough to join all such groups.

    Of four staggered grids, at least one keeps together any two places a quarter cell apart.
    """
    pairs = []
    for shift in (0.1, 0.35, 0.6, 0.85):
        grid = (places - places.min(axis=0)) / cell + shift
        whole = grid.astype(np.int64)
        cells, row = np.unique(cell_numbers(whole), return_inverse=True)
        hub = least_by(row, norm(grid - whole - 0.5), len(cells))[row]
        other = np.flatnonzero(group != group[hub])
        pairs.append(np.stack([other, hub[other]], axis=1))
    return np.concatenate(pairs)
