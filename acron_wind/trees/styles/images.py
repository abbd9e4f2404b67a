"""The stylised looks' textures. A mesh holds only places on them, so a new colour needs no mesh."""

import numpy as np

from ...core.arrays import Floats, mix, smoothstep, unit
from ...core.colours import srgb
from ..species.bark import Bark
from ..species.leaf import ATLAS_PIXELS, Leaf
from ..textures import bark_maps, foliage_atlas
from ..textures.palette import palette
from ..textures.raster import blurred
from .dabs import paint_dabs
from .ramps import bark_ramp, leaf_ramp

STYLES_VERSION = 1
"""Rises whenever the same species would be painted differently."""
SWATCHES, SWATCH_PIXELS = 16, 8
"""A low-poly palette is so many squares of flat colour a side, each of so many pixels."""
STRAW = (SWATCHES - 1) / (SWATCHES - 2)
"""The hue of its top row, which has the shoots' colour, for the heads of grasses."""
TONES, HUES = 8, 3
"""The columns and rows of a painted atlas's dabs. One more row, the top one, is a plain ramp."""
CALM_PIXELS = 512


def leaf_image(leaf: Leaf, season: str, style: str, side: int = 0) -> Floats:
    """(rows, columns, 4) sRGB, bottom row first. A `side` in pixels stands in for the usual one."""
    if style == "LOW_POLY":
        colour = leaf_ramp(leaf, season, *swatches())
        colour[-SWATCH_PIXELS:] = srgb(leaf.shoot_colour)
        return opaque(colour)
    return (_blades if leaf.length == 1 else _dabs)(leaf, season, side)


def bark_image(bark: Bark, style: str, side: int = 0) -> Floats:
    """As `leaf_image`. Across a low-poly palette, the bark goes from old to young."""
    if style == "LOW_POLY":
        tone, youth = swatches()
        return opaque(bark_ramp(bark, tone) * mix(1.0, srgb(bark.young_colour), youth[..., None]))
    # The real bark's pattern, with its fine grain washed out and its shades cut to three.
    light = bark_maps(bark, side or CALM_PIXELS).colour[..., :3].mean(axis=2)
    margin = len(light) // 8
    light = blurred(np.pad(light, margin, "wrap"), 0.012)[margin:-margin, margin:-margin]
    light /= np.median(light)
    tone = 0.3 + 0.22 * smoothstep(0.88, 0.94, light) + 0.16 * smoothstep(1.05, 1.1, light)
    mark = smoothstep(0.72, 0.6, light)[..., None]
    return opaque(mix(bark_ramp(bark, tone), srgb(bark.crack_colour), 0.6 * mark))


def swatch_uv(tone: Floats, hue: Floats) -> Floats:
    """(triangles, 3, 2) well inside the nearest swatch. With no area, it would have no tangent."""
    swatch = np.rint(
        np.column_stack([tone, hue]).clip(0, (1, STRAW)) * (SWATCHES - 1, SWATCHES - 2)
    )
    uv: Floats = (swatch[:, None] + np.array([(0.4, 0.4), (0.6, 0.4), (0.5, 0.6)])) / SWATCHES
    return uv


def dab_uv(tone: Floats, hue: Floats, corners: Floats) -> Floats:
    """(cards, corners, 2) from (cards, corners, 2) places on a dab's square."""
    tile = np.rint(np.column_stack([tone, hue]).clip(0, 1) * (TONES - 1, HUES - 1))
    uv: Floats = (tile[:, None] + corners) / (TONES, HUES + 1)
    return uv


def ramp_uv(tone: Floats, hue: Floats) -> Floats:
    """(n, 2) on a painted atlas's plain ramp, clear of the edges that filtering would blur."""
    place = np.column_stack([tone, hue]).clip(0, 1)
    uv: Floats = (place * (TONES - 1, 0.5) + (0.5, HUES + 0.25)) / (TONES, HUES + 1)
    return uv


def swatches() -> tuple[Floats, Floats]:
    steps = np.linspace(0, 1, SWATCHES).repeat(SWATCH_PIXELS)
    tone, hue = np.meshgrid(steps, (steps * STRAW).clip(0, 1))
    return tone, hue


def _dabs(leaf: Leaf, season: str, width: int) -> Floats:
    side = (width or ATLAS_PIXELS[leaf.resolution]) // TONES
    image = np.ones(((HUES + 1) * side, TONES * side, 4), np.float32)
    tiles = image.reshape(HUES + 1, side, TONES, side, 4)
    for row, hue in enumerate(np.linspace(0, 1, HUES)):
        shade, alpha = paint_dabs(leaf.uncoloured(), row, side)
        shades, index = np.unique(shade, return_inverse=True)
        tone = (np.linspace(0, 1, TONES)[:, None] + shades).clip(0, 1)
        colours = leaf_ramp(leaf, season, tone, np.array(hue))
        tiles[row, ..., :3] = colours[:, index.reshape(side, side)].swapaxes(0, 1)
        tiles[row, ..., 3] = alpha[:, None]
    tone = ((np.arange(TONES * side) / side - 0.5) / (TONES - 1)).clip(0, 1)
    hue = np.linspace(-0.5, 1.5, side).clip(0, 1)
    image[HUES * side :, :, :3] = leaf_ramp(leaf, season, *np.meshgrid(tone, hue))
    return image


def _blades(leaf: Leaf, season: str, side: int) -> Floats:
    """The real atlas's outlines, each washed from a dark base to a light tip."""
    real = foliage_atlas(leaf, season, None, side).colour
    tone = mix(0.5, 1.0, np.linspace(0, 2, len(real), endpoint=False) % 1)
    image = real.copy()
    wash = leaf_ramp(leaf, season, tone, np.array(0.5))[:, None]
    # What is not the colour of a leaf, such as a plume, keeps its own.
    blade = palette(leaf, season, is_picture=False)[0]
    likeness = smoothstep(0.965, 0.99, unit(real[..., :3]) @ unit(blade))
    image[..., :3] = mix(real[..., :3], wash, likeness[..., None])
    return image


def opaque(colour: Floats) -> Floats:
    return np.dstack([colour, np.ones_like(colour[..., 0])]).astype(np.float32)
