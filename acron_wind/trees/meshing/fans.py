"""A fan palm's leaf, as a spray: from the end of its stalk at the origin, with a radius of 1."""

from functools import lru_cache

import numpy as np

from ...core.arrays import cross, smoothstep, unit
from ...core.surface import Surface
from ..textures import SPRAYS, tile_uv
from ..textures.fronds import FAN_HUB, FAN_RADIUS, FAN_SPREAD, PLEATS
from .slots import FOLIAGE

GRIDS: tuple[tuple[tuple[float, ...], int], ...] = (
    ((0.3, 0.55, 0.7, 0.85, 1), 2 * PLEATS),
    ((0.55, 0.78, 1), 2 * PLEATS),
    ((0.55, 0.78, 1), 15),
    ((0.65, 1), 8),
    ((1,), 6),
    ((1,), 4),
)
"""The radii of its rings and the number of its sectors, from fine to coarse."""
FORMS = ((0.55, 0.5, 0.0), (0.3, 1.0, 1.0), (0.75, 0.8, 2.5), (0.15, 1.3, 4.0))
"""At the greatest curl: how far its sides rise, how far its fingers hang, and its waves' phase."""
PLEAT_DEPTH = 0.026
UNFOLDED = float(np.hypot(1, 2 * PLEAT_DEPTH * PLEATS / FAN_SPREAD)) / FAN_RADIUS**2
"""The area that its texture's square would have, with the pleats drawn flat."""


@lru_cache(maxsize=4 * len(GRIDS))
def fans(curl: float, grid: int) -> list[Surface]:
    """The shapes that it takes, on one of the GRIDS."""
    rings, sectors = GRIDS[grid]
    return [_fan(rings, sectors, curl * cup, curl * hang, phase) for cup, hang, phase in FORMS]


def _fan(rings: tuple[float, ...], sectors: int, cup: float, hang: float, phase: float) -> Surface:
    spoke, radius = np.meshgrid(np.arange(sectors + 1), np.array([0, *rings], float))
    angle = FAN_SPREAD * (2 * spoke / sectors - 1)
    x, y = radius * np.sin(angle), radius * np.cos(angle)
    uv = tile_uv(SPRAYS[0], np.dstack([x, y]).reshape(-1, 2) * FAN_RADIUS + (0, FAN_HUB))

    # Past where they part, the fingers bend over, and so reach less far.
    limp = smoothstep(0.55, 1.15, radius) * hang * (1 + 0.35 * np.sin(7 * angle + 3 * phase))
    z = cup * np.abs(x) ** 1.4 - 0.25 * cup * y + 0.07 * radius * np.sin(3 * angle + phase)
    shrink = (1 - 0.16 * limp) / np.hypot(1, 0.7 * cup * np.sin(angle))
    position = np.dstack([x * shrink, y * shrink, z * shrink - 0.42 * limp])
    normal = cross(np.gradient(position, axis=1), np.gradient(position, axis=0))
    normal[0] = normal[1].mean(axis=0)
    if sectors == 2 * PLEATS:
        position[..., 2] += PLEAT_DEPTH * np.minimum(radius, 0.7) * (2 * (spoke % 2) - 1)

    # The hub is one vertex, so the first ring's faces are triangles.
    vertex = (np.arange(spoke.size) - sectors).clip(0).reshape(spoke.shape)
    quads = np.dstack([vertex[:-1, :-1], vertex[:-1, 1:], vertex[1:, 1:], vertex[1:, :-1]])
    corners = np.append(quads[0, :, 1:], quads[1:])
    return Surface.of(
        position.reshape(-1, 3)[sectors:],
        unit(normal).reshape(-1, 3)[sectors:],
        np.zeros(spoke.size - sectors, np.int32),
        corners,
        uv[sectors:][corners],
        np.repeat([3, 4], [sectors, sectors * (len(rings) - 1)]),
        np.full(sectors * len(rings), FOLIAGE),
    )
