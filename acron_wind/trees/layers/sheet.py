"""A layer's images. Each of two variants has a row: one member's skin, and then a whole cluster."""

from collections.abc import Iterable
from dataclasses import replace
from functools import lru_cache
from itertools import chain
from typing import NamedTuple, TypeVar

import numpy as np

from ...core.arrays import Floats, Ints, cross, mix, norm, unit
from ...core.colours import srgb
from ...core.images import bled
from ...core.threads import in_parallel
from ..species.layers import Flowers, Fruit, Layer
from ..textures import Maps, Picture
from ..textures.maps import blank, grey, mixed, normal_map, planes
from .shapes import Cluster, cluster_of, member
from .skins import paint_skin

VARIANTS = 2
SKIN, CLUSTER = 0, 1
"""The columns."""
MARGIN = 0.02
"""Of a tile. That over the skin has the stalks' colour."""
STALK_PLACE = np.array([0.5, 1 + MARGIN / 2])
STALK_COLOUR = srgb("#4b3d28")
SKETCH_STEPS, SMOOTH_STEPS = 12, 96
"""Each way over a member: enough to measure it by, and to look round."""
MANY = 24
"""A cluster of more than this needs a larger tile."""
OPEN_CUP = 0.6
FACE_UP = np.array([[1.0, 0, 0], [0, 0, 1], [0, -1, 0]])
"""Turns +Y to +Z."""
RELIEF = 0.5
"""How much of its members' slope a cluster's picture keeps. The crown's normal is the rest."""
DEEPEST_SHADE = 0.22
ROUGHNESS = {"SMOOTH": 0.35, "CONE": 0.85}
_DEPTH_STEP, _NO_POINT = 1e-6, np.iinfo(np.int64).min

L = TypeVar("L", bound=Layer)


class Bounds(NamedTuple):
    """Of a cluster as it is pictured, with Z towards the eye."""

    low: Floats
    size: Floats


def is_seen_from_above(layer: Layer) -> bool:
    """A dome of open flowers shows its face there. Anything else is pictured from the side."""
    return isinstance(layer, Flowers) and layer.arrangement == "DOME" and layer.cup <= OPEN_CUP


def pictured(layer: Layer, variant: int) -> Cluster:
    cluster = cluster_of(layer, variant)
    return Cluster(*(each @ FACE_UP for each in cluster)) if is_seen_from_above(layer) else cluster


def as_painted(layer: L, year: float | None) -> L:
    """The same for all layers that have the same images. With no year, fruit is ripe."""
    unseen = ("amount", "place", "droop", "starts", "ends", "ripens", "before_leaves", "shade")
    values = {name: getattr(type(layer), name) for name in unseen if name in layer.specs()}
    if isinstance(layer, Fruit):
        values["unripe_colour"] = Fruit.unripe_colour
        if year is not None and not layer.is_ripe(year):
            values |= dict.fromkeys(("colour", "other_colour"), layer.unripe_colour)
    return replace(layer, **values)


def tile_uv(place: Floats, column: int, variant: int) -> Floats:
    """(..., 2) for places in the unit square."""
    uv: Floats = (np.array([column, variant]) + MARGIN + place * (1 - 2 * MARGIN)) / VARIANTS
    return uv


def stalk_radius(layer: Layer) -> float:
    return 0.0006 + 0.012 * layer.size + 0.004 * layer.length


@lru_cache(maxsize=16)
def bounds_of(layer: Layer, is_picture: bool, variant: int) -> Bounds:
    cluster = pictured(layer, variant)
    point = _sketch(layer, is_picture).reshape(-1, 3)
    placed = (point @ cluster.axes + cluster.origin[:, None]).reshape(-1, 3)
    if not is_seen_from_above(layer):
        placed = np.vstack([placed, cluster.stalks.reshape(-1, 3)])
    return Bounds(placed.min(axis=0), np.maximum(np.ptp(placed, axis=0), layer.size / 4))


def layer_sheet(layer: Layer, picture: Picture | None, side: int = 0) -> Maps:
    """Of a layer that is `as_painted`. A `side` in pixels stands in for the one that it needs."""
    size = side // 2 or (512 if layer.count > MANY or picture else 256)
    image = blank(VARIANTS * size, 2 * size, 6)
    rows, colours = np.vsplit(image, VARIANTS), (layer.colour, layer.other_colour)
    in_parallel(lambda n: _paint_row(rows[n], layer, srgb(colours[n]), picture, n), range(VARIANTS))
    roughness = np.full((4, 4), ROUGHNESS[layer.skin] if isinstance(layer, Fruit) else 0.7)
    return Maps(image[..., :4], normal_map(image[..., 4:]), grey(roughness))


def _sketch(layer: Layer, is_picture: bool) -> Floats:
    """(out, round, 3) enough points of one member to measure it by."""
    return member(layer, is_picture, *np.meshgrid(*[np.linspace(0, 1, SKETCH_STEPS + 1)] * 2))[0]


def _paint_row(
    row: Floats, layer: Layer, colour: Floats, picture: Picture | None, variant: int
) -> None:
    """Fill a blank (size, 2 * size, 6) with colour, alpha and slope."""
    margin, tiles = max(round(MARGIN * len(row)), 2), np.hsplit(row, 2)
    skin = paint_skin(layer, colour, picture, len(row) - 2 * margin).astype(np.float32)
    tiles[SKIN][..., :4] = np.pad(skin, ((margin, margin), (margin, margin), (0, 0)), "edge")
    tiles[SKIN][1 - margin :, :, :4] = (*STALK_COLOUR, 1)
    tiles[CLUSTER][margin:-margin, margin:-margin] = _photograph(
        layer, bool(picture), variant, skin
    )
    for tile in tiles:
        tile[..., :3] = bled(tile[..., :3] * tile[..., 3:4], tile[..., 3:4]).clip(0, 1)


def _photograph(layer: Layer, is_picture: bool, variant: int, skin: Floats) -> Floats:
    """The cluster from +Z, as so many points that no pixel is missed."""
    size, cluster = len(skin), pictured(layer, variant)
    low, span = bounds_of(layer, is_picture, variant)
    spacing, scale = span[:2].min() / size / 1.5, np.append(size / span[:2], 1)
    point, normal, texel = _samples(layer, is_picture, skin, spacing)
    members = (
        mixed(point, axes * scale) + ((origin - low) * scale).astype(np.float32)[:, None]
        for origin, axes in zip(cluster.origin, cluster.axes, strict=True)
    )
    stalks = (_stalk_points(cluster.stalks, stalk_radius(layer), spacing) - low) * scale
    pixel, nearest, depth, deepest = _nearest(chain(members, [stalks.T]), size)

    number, sample = np.divmod(nearest, max(len(texel), 1))
    is_member = (number < layer.count)[:, None]
    axes = cluster.axes.astype(np.float32).take(number, axis=0, mode="clip")
    facing = np.einsum("in,nij->jn", normal.take(sample, axis=1), axes)
    slope = facing[:2] * np.sign(facing[2]) / np.maximum(np.abs(facing[2]), 0.5)
    paint = np.where(is_member, skin.reshape(-1, 4).take(texel[sample], 0), (*STALK_COLOUR, 1)).T
    # What lies deep in a flower is lit through its petals, and keeps its colour.
    shade = DEEPEST_SHADE / (1 + isinstance(layer, Flowers))
    paint[:3] *= 1 - shade * depth / max(deepest, layer.size)
    image = blank(size, size, 6)
    for plane, values in zip(planes(image), (*paint, *RELIEF * slope * is_member.T), strict=True):
        plane.put(pixel, values)
    return image


def _samples(
    layer: Layer, is_picture: bool, skin: Floats, spacing: float
) -> tuple[Floats, Floats, Ints]:
    """Where one member is solid: (3, n) points so far apart at most, their normals and texels."""
    coarse, size = _sketch(layer, is_picture), len(skin)
    lengths = (norm(np.diff(coarse, axis=axis)).max() * SKETCH_STEPS for axis in (0, 1))
    shape = [int(length / spacing) + 3 for length in lengths]
    point, place = member(layer, is_picture, *np.meshgrid(*[np.linspace(0, 1, SMOOTH_STEPS)] * 2))
    normal = unit(cross(np.gradient(point, axis=1), np.gradient(point, axis=0)))
    column, row = _stretched((place * size).clip(0, size - 1), shape).astype(np.int32)
    texel = row * size + column
    is_solid = (skin[..., 3] > 0.5).take(texel)
    point, normal = (_stretched(each, shape) for each in (point, normal))
    if is_solid.all():
        return point, normal, texel
    return point.compress(is_solid, 1), normal.compress(is_solid, 1), texel[is_solid]


def _stretched(grid: Floats, shape: list[int]) -> Floats:
    """(k, rows * columns) between the points of a square (side, side, k), from edge to edge."""
    rows, columns = (np.linspace(0, len(grid) - 1, count, dtype=np.float32) for count in shape)
    fine = planes(grid).astype(np.float32)
    for axis, place in ((2, columns), (1, rows[:, None])):
        cell = place.ravel().astype(np.intp)
        rise = np.diff(fine, axis=axis).take(cell, axis, mode="clip")
        rise *= place % 1
        fine = np.add(rise, fine.take(cell, axis), out=rise)
    return fine.reshape(len(fine), -1)


def _nearest(batches: Iterable[Floats], size: int) -> tuple[Ints, Ints, Floats, float]:
    """Of (3, n) points, with X and Y in pixels and Z in metres towards the eye.

    Returns the pixels that any falls on, the nearest on each, counted through the batches, how far
    that lies behind the nearest of all, and how far the furthest does.
    """
    best, count, lowest = np.full(size * size, _NO_POINT), 0, np.inf
    for points in batches:
        column, row = points[:2].clip(0, size - 1).astype(np.int32)
        # One number sorts by Z, and then says which point it is.
        key = (points[2] / _DEPTH_STEP).astype(np.int64) << 32
        np.maximum.at(best, row * size + column, key + np.arange(count, count + len(key)))
        count, lowest = count + len(key), points[2].min(initial=lowest)
    pixel = np.flatnonzero(best != _NO_POINT)
    level, nearest = np.divmod(best[pixel], 2**32)
    height = level * _DEPTH_STEP
    return pixel, nearest, height.max() - height, height.max() - lowest


def _stalk_points(stalks: Floats, radius: float, step: float) -> Floats:
    """(points, 3) no more than a step apart, over each stalk as it is seen from +Z."""
    base, tip = stalks[:, 0, None, None], stalks[:, 1, None, None]
    along = np.linspace(0, 1, int(norm(tip - base).max() / step) + 2)[:, None, None]
    across = np.linspace(-radius, radius, int(2 * radius / step) + 2)[:, None] * (1 - 0.5 * along)
    aside = unit(cross(tip - base + 1e-9, np.array([0.0, 0.0, 1.0])))
    return (mix(base, tip, along) + aside * across).reshape(-1, 3)
