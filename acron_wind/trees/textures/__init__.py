"""Bark and foliage textures, painted from a species' traits. They are CC0."""

from .atlas import BOUGH, LEAF, SPRAYS, foliage_atlas, tile_alpha, tile_covers, tile_uv
from .bark import BARK_ASPECT, BARK_VERSION, bark_maps, bark_relief
from .maps import Maps
from .picture import Picture

__all__ = [
    "BARK_ASPECT",
    "BARK_VERSION",
    "BOUGH",
    "LEAF",
    "SPRAYS",
    "Maps",
    "Picture",
    "bark_maps",
    "bark_relief",
    "foliage_atlas",
    "tile_alpha",
    "tile_covers",
    "tile_uv",
]
