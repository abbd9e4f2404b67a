"""A species' foliage in one image of four tiles: two sprays, a bough of sprays, and one leaf.

It is painted in pigments, which are kept, so that another colour costs only one product.
"""

from dataclasses import dataclass, replace
from functools import lru_cache, partial

import numpy as np

from ...core import keys
from ...core.arrays import UP, Floats, Ints, across, cross, unit
from ...core.images import doubled, halved
from ...core.threads import in_parallel
from ..species.leaf import ATLAS_PIXELS, Leaf
from .canvas import ALPHA, BLADE, PALE, PIGMENTS, SLOPE, WARM, WOOD, Canvas
from .leaves import paint_leaf
from .maps import Maps, grey, mixed, normal_map, planes, unpainted
from .palette import palette, within_one
from .picture import Picture
from .spray import Spray, lay_out, lay_out_bough, without_leaves

SPRAYS, BOUGH, LEAF = (0, 1), 2, 3
"""The tiles, left to right from the bottom row."""
COVER_PIXELS, LESSER_TILE_PIXELS = 128, 512
"""A tile's side where only its cover matters, and the most that a bough or a leaf needs."""
SHOOT_WIDENING = 1.78
"""A bare shoot narrows when its card is seen at a slant, which a round one does not."""
FLATTENING = 0.6
"""For the same reason, a painted leaf is turned this far towards its card."""
SPRING_LEAF = 0.72
"""A spring leaf's length, as a share of a summer one's."""
WARMTH_STEP = 0.1
"""A tone's second factor grows by this for each step from the blade's pigment to the warm one."""
DEEPEST, NEAREST = 0.76, 1.16
"""The light on a spray's furthest leaf and on its nearest."""
_FAINT = 1e-3


@dataclass(frozen=True)
class _Painting:
    """An atlas with no colours yet."""

    tiles: list[Canvas]
    """Their pigments are not multiplied by alpha, and carry on past every edge."""
    normal: Floats
    dullness: Floats
    """(rows, columns) how much rougher than the leaf each place is."""


@lru_cache(maxsize=2)
def foliage_atlas(leaf: Leaf, season: str, picture: Picture | None = None, side: int = 0) -> Maps:
    """With a picture, the sprays are made of that leaf, or are that spray.

    A `side` in pixels stands in for the leaf's resolution.
    """
    side, colours = (
        side or ATLAS_PIXELS[leaf.resolution],
        palette(leaf, season, picture is not None),
    )
    painting = _painting(leaf.uncoloured(), season, picture, side // 2)
    colour = unpainted(side, side, 4)

    def colour_in(index: int) -> None:
        tile, target = painting.tiles[index].pixels, tile_of(colour, index)
        rgb = mixed(planes(tile)[PIGMENTS], colours).transpose(1, 2, 0)
        _fit(target[..., :3], within_one(rgb.clip(0) if rgb.min() < 0 else rgb))
        _fit(target[..., 3], tile[..., ALPHA])

    in_parallel(colour_in, range(len(painting.tiles)))
    return Maps(colour, painting.normal, grey(leaf.roughness + painting.dullness))


@lru_cache(maxsize=32)
def tile_covers(shape: Leaf, season: str, picture: Picture | None = None) -> list[Floats]:
    """For each tile, a small image of the share of each pixel that is opaque in the atlas."""
    return [tile.pixels[..., ALPHA].copy() for tile in _tiles(shape, season, picture, COVER_PIXELS)]


def seasonal_spray(leaf: Leaf, variant: int, season: str) -> Spray:
    spray = lay_out(leaf, variant)
    if season == "SPRING":
        return replace(spray, leaf_length=spray.leaf_length * SPRING_LEAF)
    return without_leaves(spray) if season == "BARE" else spray


def tile_uv(tile: int, points: Floats) -> Floats:
    """(n, 2) where points of a spray's square lie in the atlas."""
    uv: Floats = (points[:, :2] + np.array([0.5 + tile % 2, tile // 2])) / 2
    return uv


def tile_alpha(atlas: Maps, tile: int) -> Floats:
    return tile_of(atlas.colour, tile)[..., 3]


def leaf_tones(key: keys.Keys, season: str) -> Floats:
    """(leaves, 2) factors near 1 on each one's brightness and warmth. Autumn leaves differ most."""
    warmth = WARMTH_STEP * (1.8 if season == "AUTUMN" else 0.65) * keys.signed(key, "hue")
    return 1 + np.stack([0.08 * keys.signed(key, "tone"), warmth], axis=1)


def spray_tones(spray: Spray, season: str) -> Floats:
    """As `leaf_tones`, with young leaves paler and warmer, and the odd old one yellowing."""
    youth, is_failing = spray.leaf_youth, keys.uniform(spray.leaf_key, "failing") < 0.03
    warmth = WARMTH_STEP * (0.6 * youth + 1.5 * is_failing * (len(youth) > 1))
    return leaf_tones(spray.leaf_key, season) + np.stack([0.14 * youth, warmth], axis=1)


def flattened(spray: Spray) -> tuple[Floats, Floats, Ints]:
    """Each leaf's (leaves, 3) X and Y axes on its card, and their order from back to front."""
    direction = unit(spray.leaf_direction * (1, 1, 1 / (1 + FLATTENING)))
    normal = unit(across(spray.leaf_normal + FLATTENING * UP, direction))
    forward = direction * spray.leaf_length[:, None]
    right = cross(forward, normal) * np.sign(keys.signed(spray.leaf_key, "hand"))[:, None]
    return right, forward, np.argsort(spray.leaf_base[:, 2] + forward[:, 2] / 2)


@lru_cache(maxsize=3)
def _painting(shape: Leaf, season: str, picture: Picture | None, side: int) -> _Painting:
    tiles = _tiles(shape, season, picture, side)
    in_parallel(_straighten, set(tiles))
    slope, coarse = unpainted(side, side, 2), unpainted(side // 2, side // 2, 4)
    for index, tile in enumerate(tiles):
        step = 4 * tile.size // side
        _fit(tile_of(slope, index), tile.pixels[..., SLOPE])
        tile_of(coarse, index)[:] = tile.pixels[::step, ::step, PIGMENTS]
    light = coarse.sum(axis=2)
    # Wood is dull, and so is what lies in shade, where no shine would reach.
    dullness = (0.25 * (1 - light / light.mean())).clip(-0.1, 0.2) + 0.15 * coarse[..., 3]
    return _Painting(tiles, normal_map(slope), dullness)


def _straighten(tile: Canvas) -> None:
    """Divide its pigments by alpha, and ready that to be cut off."""
    alpha = tile.pixels[..., ALPHA]
    is_clear = alpha <= _FAINT
    inside, divisor = alpha[~is_clear], np.maximum(alpha, _FAINT)
    for pigment in planes(tile.pixels)[PIGMENTS]:
        mean = pigment.sum() / max(inside.sum(), _FAINT)
        pigment /= divisor
        # Where it is clear, the tile's mean shows no fringe.
        pigment[is_clear] = mean
    alpha[is_clear], alpha[~is_clear] = 0, cut_true(inside)


def tile_of(image: Floats, tile: int) -> Floats:
    """A view of it, in any image that is laid out as the atlas is."""
    side = len(image) // 2
    row, column = (side * part for part in divmod(tile, 2))
    return image[row : row + side, column : column + side]


def _fit(target: Floats, image: Floats) -> None:
    """Copy an image to one of half, the same or twice its side."""
    if len(image) < len(target):
        image = doubled(image)
    target[:] = halved(image) if len(image) > len(target) else image


def cut_true(alpha: Floats) -> Floats:
    """Alpha that covers as much as it did when it is cut off at one half, however fine its parts.

    After Castaño, "Computing Alpha Mipmaps" (2010).
    """
    if not (covered := round(float(alpha.sum()))):
        return alpha
    cut = np.partition(alpha, -covered)[-covered].clip(0.2, 0.6)
    lifted: Floats = np.minimum(alpha, 1) ** np.float32(np.log(0.5) / np.log(cut))
    return lifted


def _tiles(shape: Leaf, season: str, picture: Picture | None, side: int) -> list[Canvas]:
    lesser = min(side, LESSER_TILE_PIXELS)
    is_spray = (shape.length == 1 or bool(picture and picture.is_spray)) and season != "BARE"
    size = side if is_spray else lesser
    single = picture.on_canvas(size) if picture else paint_leaf(shape.outline, size)
    sprays = [single, single]
    if not is_spray:
        layouts = (seasonal_spray(shape, tile, season) for tile in SPRAYS)
        paint = partial(
            _paint_spray, leaf=single, season=season, side=side, keeps_hue=bool(picture)
        )
        # A cover is too small for threads to pay.
        sprays = in_parallel(paint, layouts) if side > COVER_PIXELS else [*map(paint, layouts)]
    return [*sprays, _paint_spray(lay_out_bough(shape), sprays[0], "SUMMER", lesser, True), single]


def _paint_spray(spray: Spray, leaf: Canvas, season: str, side: int, keeps_hue: bool) -> Canvas:
    canvas = Canvas.blank(side)
    radius = spray.shoot_radius * (SHOOT_WIDENING if season == "BARE" else 1)
    canvas.rods(spray.shoot_base, spray.shoot_tip, radius, spray.shoot_taper, WOOD)
    if not len(spray.leaf_key):
        return canvas
    source = leaf.as_stamp(spray.leaf_length.mean() * side)
    right, forward, order = flattened(spray)
    # The further leaves are in the shade of the nearer.
    brightness, warmth = spray_tones(spray, season).T
    brightness[order] *= np.linspace(DEEPEST, NEAREST, len(order))
    mixing = np.tile(np.stack([BLADE, WARM, PALE, WOOD]), (len(order), 1, 1))
    if not keeps_hue:
        mixing[:, 0] = BLADE + np.outer(warmth - 1, WARM - BLADE) / WARMTH_STEP
    base, right, forward, tilt = (
        each[order, :2] for each in (spray.leaf_base, right, forward, spray.leaf_normal)
    )
    canvas.stamp(source, base, right, forward, (mixing * brightness[:, None, None])[order], tilt)
    return canvas
