"""What stands for one cluster in a mesh, from every member modelled down to one card."""

from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache

import numpy as np

from ...core.arrays import Floats, cross, sideways, unit
from ...core.surface import Surface
from ..meshing.canopy import OwnOrgan
from ..meshing.cover.pieces import grid, unit_square
from ..species.layers import Flowers, Fruit, Layer
from .shapes import cluster_of, member
from .sheet import (
    CLUSTER,
    FACE_UP,
    SKIN,
    STALK_PLACE,
    VARIANTS,
    bounds_of,
    is_seen_from_above,
    stalk_radius,
    tile_uv,
)

FLOWER_GRIDS = ((4, 9), (3, 6))
FRUIT_GRIDS = ((8, 11), (5, 8), (4, 7))
"""Rows from the stalk, and columns round, of the points of a member."""
POLE = 0.03
"""The share of a member that is left open at each end, where its faces would have no area."""
NEARLY_FLAT = 0.5
"""The deepest cup that one quad can stand for."""


def choices(layer: Layer, own: OwnOrgan) -> Iterator[list[Surface]]:
    """A surface for each variant, from the finest choice to the coarsest. Each is one part."""
    if own.surface:
        length = layer.size * (layer.elongation if isinstance(layer, Fruit) else 1)
        one = replace(own.surface, position=own.surface.position * length)
        yield [_whole(_members(layer, one, variant)) for variant in range(VARIANTS)]
        return
    is_picture = bool(own.picture)
    if isinstance(layer, Flowers):
        grids = [*FLOWER_GRIDS, *[(2, 2)] * (layer.cup <= NEARLY_FLAT)]
    else:
        grids = [(2, 2)] if is_picture else [*FRUIT_GRIDS]
    for rows, columns in grids:
        yield [_modelled(layer, is_picture, rows, columns, v) for v in range(VARIANTS)]
    if isinstance(layer, Fruit) and layer.arrangement == "DOME" and layer.count > 1:
        yield [_bunch(layer, is_picture, variant) for variant in range(VARIANTS)]
    make = _cap if is_seen_from_above(layer) else _cards
    for is_fine in (True, False):
        yield [make(layer, is_picture, is_fine, variant) for variant in range(VARIANTS)]


@lru_cache(maxsize=32)
def _modelled(layer: Layer, is_picture: bool, rows: int, columns: int, variant: int) -> Surface:
    round_, out = np.moveaxis(unit_square(rows, columns), -1, 0)
    if isinstance(layer, Flowers) and rows == 2:
        round_, out = np.array([[0.625, 0.375], [0.875, 0.125]]), np.full((2, 2), 2**0.5)
    elif isinstance(layer, Flowers):
        # The edges between its corners must clear the petals' tips.
        out = np.maximum(out / np.cos(np.pi / (columns - 1)), POLE)
    elif not is_picture:
        out = out.clip(POLE, 1 - POLE)
    point, place = member(layer, is_picture, round_, out)
    normal = unit(cross(np.gradient(point, axis=1), np.gradient(point, axis=0)))
    if isinstance(layer, Fruit) and not is_picture:
        # Smooth across its seam.
        normal[:, [0, -1]] = unit(normal[:, :1] + normal[:, -1:])
    one = _patch(point, tile_uv(place, SKIN, variant), normal)
    return _whole(Surface.join([_members(layer, one, variant), _stalks(layer, variant)]))


@lru_cache(maxsize=32)
def _cards(layer: Layer, is_picture: bool, is_crossed: bool, variant: int) -> Surface:
    """Through the cluster's axis. They have no normals, and take the crown's."""
    low, size = bounds_of(layer, is_picture, variant)
    point = np.pad(low[:2] + size[:2] * unit_square(2, 2), ((0, 0), (0, 0), (0, 1)))
    card = _patch(point, tile_uv(unit_square(2, 2), CLUSTER, variant), 0 * point)
    turns = np.array([np.eye(3), [[0, 0, 1], [0, 1, 0], [-1, 0, 0]]])[: 1 + is_crossed]
    return _whole(card.copies(np.zeros((len(turns), 3)), turns))


@lru_cache(maxsize=32)
def _bunch(layer: Layer, is_picture: bool, variant: int) -> Surface:
    """Crossed cards, and a third across them, without which it is a cross from above and below."""
    size = bounds_of(layer, is_picture, variant).size
    square, height = unit_square(2, 2), min(size[0] / size[1], 1)
    middle = cluster_of(layer, variant).origin[:, 1].mean()
    point = np.insert((square - 0.5) * size[0], 1, middle, axis=-1)
    uv = tile_uv(square * (1, height) + (0, 1 - height), CLUSTER, variant)
    crossed = _cards(layer, is_picture, True, variant)
    return _whole(Surface.join([crossed, _patch(point, uv, 0 * point)]))


@lru_cache(maxsize=32)
def _cap(layer: Layer, is_picture: bool, is_domed: bool, variant: int) -> Surface:
    """Over the top of a cluster."""
    low, size = bounds_of(layer, is_picture, variant)
    place = unit_square(2 + is_domed, 2 + is_domed)
    off = np.minimum(4 * ((place - 0.5) ** 2).sum(axis=-1), 1.3) if is_domed else 0.5
    height = np.broadcast_to(0.8 - 0.45 * off if layer.count > 1 else off, place.shape[:2])
    point = (low + size * np.dstack([place, height])) @ FACE_UP.T
    normal = np.dstack([place - 0.5, 0 * height + 0.5]) @ FACE_UP.T
    return _whole(_patch(point, tile_uv(place, CLUSTER, variant), normal))


def _members(layer: Layer, one: Surface, variant: int) -> Surface:
    cluster = cluster_of(layer, variant)
    return one.copies(cluster.origin, cluster.axes)


def _stalks(layer: Layer, variant: int) -> Surface:
    """A ribbon each. That of a lone member is in one piece."""
    base, tip = np.moveaxis(cluster_of(layer, variant).stalks, 1, 0)
    if layer.count == 1:
        base, tip = base[:1], tip[-1:]
    point = np.pad(unit_square(2, 2) * (2, 1) - (1, 0), ((0, 0), (0, 0), (0, 1)))
    place = STALK_PLACE + unit_square(2, 2) * (0.1, 0.002)
    ribbon = _patch(point, tile_uv(place, SKIN, variant), 0 * point + (0, 0, 1))
    right = sideways(tip - base)
    axes = np.stack([right * stalk_radius(layer), tip - base, unit(cross(right, tip - base))], 1)
    return ribbon.copies(base, axes)


def _patch(point: Floats, uv: Floats, normal: Floats) -> Surface:
    """Of (rows, columns, ...) values."""
    square = grid(*point.shape[:2])
    corners = uv.reshape(-1, 2)[square.corner_vertex]
    return replace(square, position=point.reshape(-1, 3), normal=normal.reshape(-1, 3), uv=corners)


def _whole(surface: Surface) -> Surface:
    return replace(surface, part=np.zeros_like(surface.part), normal=unit(surface.normal))
