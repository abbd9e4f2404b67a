"""What stands for one spray in a mesh: a card trimmed to its texture, or shoots and leaves.

A template is a Surface in the spray's own space (see `spray.py`).
"""

from dataclasses import dataclass, replace

import numpy as np

from ..arrays import TAU, Floats, cross, sideways, unit
from .spray import BUD_RADIUS, Spray
from .surface import BARK, FOLIAGE, Surface
from .textures import tile_uv

ARCH = 0.12
"""How far a card's tip hangs below its middle."""
SPIKE_WIDENING = 1.75
"""A three-sided spike needs this much more radius to cover as much as a painted shoot."""
TRIM_ROWS = 64


@dataclass(frozen=True)
class Template:
    surface: Surface
    anchor: Floats
    """(parts, 3) what each part flutters about."""
    card: Floats
    """(parts,) each part's length, or 0 for wood."""


def card(alpha: Floats, tile: int, arched: bool) -> Template:
    """The smallest card, of two quads or of one, that shows all of a tile's alpha."""
    height, half_width = _trim(alpha, arched)
    position = np.zeros((len(height), 2, 3))
    position[..., 0] = half_width[:, None] * (-1, 1)
    position[..., 1] = height[:, None]
    position[-1, :, 2] = -ARCH * arched
    position = position.reshape(-1, 3)
    quads = len(height) - 1
    corners = (2 * np.arange(quads)[:, None] + (0, 1, 3, 2)).ravel()
    surface = Surface(
        position,
        (position - (0, 0.4, 0)) * (0.6, 0.6, 0) + (0, 0, 1),
        np.zeros(len(position), np.int32),
        corners,
        tile_uv(tile, position[corners]),
        np.full(quads, 4),
        np.full(quads, FOLIAGE),
    )
    return Template(surface, np.zeros((1, 3)), np.ones(1))


def modelled(spray: Spray, leaf: Surface | None) -> Template:
    """A spray's shoots with a copy of `leaf` for each leaf. Without one, buds take their place."""
    forward = spray.leaf_direction * spray.leaf_length[:, None]
    base, tip, radius = spray.shoot_base, spray.shoot_tip, spray.shoot_radius
    if leaf is None:
        base = np.concatenate([base, spray.leaf_base])
        tip = np.concatenate([tip, spray.leaf_base + 0.6 * forward])
        radius = np.concatenate([radius, np.full(len(forward), BUD_RADIUS)])
    along = tip - base
    right = sideways(along) * (radius * SPIKE_WIDENING)[:, None]
    shoots = _spike().copies(base, np.stack([right, along, cross(right, unit(along))], axis=1))
    shoots = replace(shoots, normal=unit(shoots.normal))
    if leaf is None:
        return Template(shoots, base, np.zeros(len(base)))
    up = spray.leaf_normal * spray.leaf_length[:, None]
    axes = np.stack([cross(forward, spray.leaf_normal), forward, up], axis=1)
    leaves = leaf.copies(spray.leaf_base, axes)
    leaves = replace(leaves, normal=unit(leaves.normal))
    return Template(
        Surface.join([shoots, leaves]),
        np.concatenate([base, spray.leaf_base]),
        np.concatenate([np.zeros(len(base)), spray.leaf_length]),
    )


def _spike() -> Surface:
    """A three-sided shoot of radius 1 and length 1, along +Y."""
    angle = TAU * np.arange(3) / 3
    ring = np.stack([np.sin(angle), np.zeros(3), np.cos(angle)], axis=1)
    corners = np.array([0, 1, 3, 1, 2, 3, 2, 0, 3])
    return Surface(
        np.concatenate([ring, [(0, 1, 0)]]),
        np.concatenate([ring, [(0, 0, 1)]]),
        np.zeros(4, np.int32),
        corners,
        np.tile([(0, 0), (0.02, 0), (0.01, 0.25)], (3, 1)),
        np.full(3, 3),
        np.full(3, BARK),
    )


def _trim(alpha: Floats, kinked: bool) -> tuple[Floats, Floats]:
    """Heights and half-widths of the outline: base and tip, with the best kink between if asked."""
    columns = alpha.shape[1]
    off_centre = np.abs(np.arange(columns) + 0.5 - columns / 2) / columns + 1.5 / columns
    by_row = ((alpha > 0.4) * off_centre.astype(np.float32)).max(axis=1)
    bands = np.maximum.reduceat(by_row, np.arange(TRIM_ROWS) * len(by_row) // TRIM_ROWS)
    used = np.flatnonzero(bands).max(initial=3) + 1
    bands = bands[: max(used, 4)]
    needed = np.maximum(np.pad(bands, (0, 1)), np.pad(bands, (1, 0))).clip(0.01, 0.5)
    rows = np.arange(len(needed))

    # Try every row and several widths for the kink; each fixes how narrow the two ends can be.
    kink = (rows[1:-1] if kinked else rows[:1])[:, None, None]
    width = np.linspace(needed.max() if kinked else needed[0], 0.5, 24)[None, :, None]

    def end_width(span: Floats, away: Floats) -> Floats:
        reach = width + (needed - width) * span / np.maximum(away, 1e-9)
        return np.where(away > 0, reach, 0.01).max(axis=2, keepdims=True)

    base, tip = end_width(kink, kink - rows), end_width(rows[-1] - kink, rows - kink)
    area = (base + width) * kink + (tip + width) * (rows[-1] - kink)
    area = area + 1e3 * (np.maximum(base, tip) > 0.5 + 1e-6)
    row, choice, _ = np.unravel_index(area.argmin(), area.shape)
    heights = np.array([0, kink[row, 0, 0], rows[-1]]) / TRIM_ROWS
    widths = np.array([base[row, choice, 0], width[0, choice, 0], tip[row, choice, 0]])
    return (heights, widths) if kinked else (heights[1:], widths[1:])
