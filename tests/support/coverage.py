"""How much of a view a mesh covers, found in numpy."""

import numpy as np

from acron_wind.core.arrays import ragged, starts
from acron_wind.trees.meshing.slots import FOLIAGE
from acron_wind.trees.textures import tile_covers


def leaf_cover(species):
    """(rows, columns) the share of each pixel of its atlas that is opaque."""
    a, b, c, d = tile_covers(species.leaf.uncoloured(), species.season)
    return np.block([[a, b], [c, d]])


def coverage(surface, cover, pixel):
    """(4,) m², from level directions 45° apart, with a ray every `pixel` metres.

    All but the foliage is taken to be opaque.
    """
    face, rank = ragged(surface.face_size - 2)
    corners = starts(surface.face_size)[face, None] + np.stack([0 * rank, rank + 1, rank + 2], 1)
    points, areas = surface.position[surface.corner_vertex[corners]] / pixel, []
    for angle in np.arange(4) * np.pi / 4:
        seen = points @ np.array([(np.cos(angle), 0), (np.sin(angle), 0), (0, 1)]) + 0.37
        low = np.ceil(seen.min(axis=1)).astype(int)
        span = np.floor(seen.max(axis=1)).astype(int) + 1 - low
        hit, rank = ragged(span.prod(axis=1))
        ray = low[hit] + np.stack(np.divmod(rank, span[hit, 1]), axis=1)
        x, y = (seen[hit] - ray[:, None]).T
        weight = np.roll(x, -1, 0) * np.roll(y, -2, 0) - np.roll(x, -2, 0) * np.roll(y, -1, 0)
        is_inside = (weight > 0).all(axis=0) | (weight < 0).all(axis=0)
        hit, ray, weight = hit[is_inside], ray[is_inside], weight[:, is_inside]
        uv = np.einsum("cn,ncx->xn", weight / weight.sum(axis=0), surface.uv[corners[hit]])
        column, row = (uv * len(cover)).astype(int).clip(0, len(cover) - 1)
        opacity = np.where(surface.material[face[hit]] == FOLIAGE, cover[row, column], 1)
        ray = np.unique(ray @ (1 << 20, 1), return_inverse=True)[1]
        clear = np.exp(np.bincount(ray, np.log1p(-opacity.clip(0, 0.9999))))
        areas.append((1 - clear).sum() * pixel**2)
    return np.array(areas)
