"""The map that takes a card's leaves apart again, on the UVs of the foliage's atlas.

Red is the size at which a growing leaf reaches the pixel, green that leaf's lateness, and blue the
alpha of the bare twigs. The leaves in front are the latest, so none leaves a hole in another.
"""

from functools import lru_cache

import numpy as np

from ...core.arrays import TAU, Floats
from ...core.images import bled, doubled, halved
from ...core.threads import in_parallel
from ..species.leaf import Leaf
from ..textures.atlas import (
    BOUGH,
    LEAF,
    SHOOT_WIDENING,
    SPRAYS,
    cut_true,
    flattened,
    seasonal_spray,
    tile_of,
)
from ..textures.canvas import ALPHA, Canvas
from ..textures.leaves import paint_leaf
from ..textures.maps import blank, planes
from ..textures.picture import Picture
from ..textures.raster import lines
from ..textures.spray import Spray, lay_out_bough

TILE_PIXELS, LEAF_PIXELS = 512, 128
REACH, LATENESS, TWIGS = range(3)
NOTHING = np.array([1, 0, 0], np.float32)
"""A pixel with no leaf. On a twig, it shows as wood for all but the summer."""
WHOLE = np.array([0.02, 0.5, 0], np.float32)
"""That of a modelled leaf, which its term grows."""
FAINTEST, SECTORS = 0.12, 48


@lru_cache(maxsize=2)
def leaves_map(shape: Leaf, picture: Picture | None, side: int) -> Floats:
    """(rows, columns, 3) data in tiles of this side, for a leaf that is `uncoloured`."""
    single = picture.on_canvas(LEAF_PIXELS) if picture else paint_leaf(shape.outline, LEAF_PIXELS)
    is_spray = shape.length == 1 or bool(picture and picture.is_spray)
    tiles = []
    for tile in SPRAYS:
        pixels = _twigs(seasonal_spray(shape, tile, "BARE"), SHOOT_WIDENING, side)
        if is_spray:
            whole, times = _growth(single), side // LEAF_PIXELS
            whole[..., LATENESS] *= WHOLE[LATENESS]
            _overlay(pixels, whole.repeat(times, axis=0).repeat(times, axis=1))
        else:
            spray = seasonal_spray(shape, tile, "SUMMER")
            stamp = _growth(single.shrunk(spray.leaf_length.mean() * side))
            _lay(pixels, spray, stamp, are_ranked=True)
        tiles.append(pixels)
    bough = lay_out_bough(shape)
    tiles.append(_lay(_twigs(bough, 1.0, side), bough, tiles[0], are_ranked=False))
    image = blank(2 * side, 2 * side, 3)
    in_parallel(lambda tile: _finish(tiles[tile], tile_of(image, tile)), (*SPRAYS, BOUGH))
    tile_of(image, LEAF)[:] = WHOLE
    return image


def _twigs(spray: Spray, widening: float, side: int) -> Floats:
    radius, pixels = spray.shoot_radius * widening, blank(side, side, 3)
    bits = lines(spray.shoot_base, spray.shoot_tip, radius, spray.shoot_taper, side)
    touched, clear, _ = bits.uppermost()
    pixels[:] = NOTHING
    pixels[..., TWIGS].put(touched, 1 - clear)
    return pixels


def _growth(leaf: Canvas) -> Floats:
    """One leaf, as its outline grows from its stalk."""
    place = (np.arange(leaf.size, dtype=np.float32) + 0.5) / leaf.size
    x, y = np.meshgrid(place - 0.5, place)
    radius, sector = np.hypot(x, y), np.arctan2(y, x) * (2 * SECTORS / TAU)
    is_inside = leaf.pixels[..., ALPHA] > FAINTEST
    furthest = np.zeros(SECTORS)
    np.maximum.at(furthest, sector[is_inside].astype(int), radius[is_inside])
    outline = np.interp(sector - 0.5, np.arange(SECTORS), furthest.clip(0.05, None))
    pixels = np.dstack([(radius / outline).clip(WHOLE[REACH], 0.99), np.ones_like(x), 0 * x])
    return np.where(is_inside[..., None], pixels, NOTHING).astype(np.float32)


def _lay(pixels: Floats, spray: Spray, stamp: Floats, are_ranked: bool) -> Floats:
    """Put the stamp on each leaf's place, in place."""
    right, forward, order = flattened(spray)
    source, frame = planes(stamp).reshape(3, -1).copy(), Canvas(pixels)
    source[:, 0] = NOTHING
    places = (each[order, :2] for each in (spray.leaf_base, right, forward))
    lateness = (np.arange(1, len(order) + 1) / len(order)).astype(np.float32)
    for rows, windows, picked in frame.footprints(len(stamp), *places):
        leaves = source.take(picked, axis=1, mode="wrap").transpose(1, 2, 3, 0)
        if are_ranked:
            leaves[..., LATENESS] *= lateness[rows, None, None]
        for window, leaf in zip(windows, leaves, strict=True):
            _overlay(pixels[window], leaf)
    return pixels


def _overlay(under: Floats, over: Floats) -> None:
    """A pixel shows while any of its leaves does."""
    np.minimum(under[..., REACH], over[..., REACH], out=under[..., REACH])
    np.maximum(under[..., LATENESS:], over[..., LATENESS:], out=under[..., LATENESS:])


def _finish(tile: Floats, image: Floats) -> None:
    """Copy it, with the leaves' numbers carried past their edges, so that filtering keeps them."""
    is_leaf, is_wood = tile[..., LATENESS, None] > 0, tile[..., TWIGS] > 0
    weight = is_leaf.astype(np.float32)
    image[..., TWIGS][is_wood] = cut_true(tile[..., TWIGS][is_wood])
    image[..., :2] = doubled(bled(halved(tile[..., :2] * weight), halved(weight)))
    np.copyto(image[..., :2], tile[..., :2], where=is_leaf | (image[..., TWIGS, None] > 0.5))
