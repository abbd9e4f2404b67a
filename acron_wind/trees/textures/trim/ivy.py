"""Ivy's leaves, the sprigs that they make, and its hairy stems.

A leaf lies along its tile's diagonal, from the foot of its stalk at (0, 0) to (1, 1), so that one
quad holds it and folds along its midrib.
"""

from functools import cache
from typing import NamedTuple

import numpy as np

from ....core.arrays import Floats, Ints, mix, smoothstep
from ....core.colours import srgb
from ....core.images import edge
from ....core.polylines import along
from .paint import Paint, chance, noise, ramp, slope_of
from .tiles import CELL, IVY_LEAVES, IVY_SPRIGS, VINE

STALK = 0.36
"""The share of a leaf's length."""
LOBED = np.array(
    [
        *[(0, 0.6), (0.06, 0.52), (0.125, 0.41), (0.155, 0.31), (0.2, 0.275), (0.31, 0.255)],
        *[(0.42, 0.19), (0.36, 0.11), (0.275, 0.04), (0.262, -0.02), (0.24, -0.085)],
        *[(0.14, -0.11), (0.05, -0.07), (0.001, -0.01)],
    ]
)
"""Half of a young leaf's outline, from its tip round to where it meets the stalk."""
OVATE = np.array([(0, 0.6), (0.12, 0.44), (0.25, 0.27), (0.3, 0.1), (0.22, -0.06), (0.001, -0.04)])
"""The same for an old one."""
VEINS = np.radians([0, 64, 112], dtype=np.float32)
"""From the midrib."""
LOBING = (1.0, 0.85, 0.6, 0.3)
GREENS = ("#3d5f26", "#375728", "#436628", "#4a6c2a")
SHOOT_LEAVES, CLUMP_LEAVES = 11, 28
_SHADOW_DROP = 5
"""Pixels."""


class Sprig(NamedTuple):
    """Leaves in the unit square, with Y up, each drawn over those before it."""

    base: Floats
    """(leaves, 2) where each stalk starts."""
    reach: Floats
    """(leaves, 2) from there to its tip."""
    tilt: Floats
    """(leaves, 2) its normal's x and y, where its z is 1."""
    variant: Ints
    tone: Floats
    """(leaves, 3) linear factors up to 1."""


@cache
def sprig_layout(variant: int) -> Sprig:
    """The first is a shoot that climbs flat on the bark. In the others, leaves hang like tiles."""
    random, count = chance(f"sprig {variant}"), CLUMP_LEAVES if variant else SHOOT_LEAVES
    rank = np.arange(count)
    if variant:
        out, way = 0.375 * np.sqrt((rank + 0.5) / count), 2.4 * rank + variant
        middle = (
            0.5 + (out * [np.cos(way), np.sin(way)]).T + random.uniform(-0.03, 0.03, (count, 2))
        )
        middle = middle[np.argsort(middle[:, 1] + random.uniform(-0.15, 0.15, count))]
        turn = 1.6 * (middle[:, 0] - 0.5) + random.uniform(-0.7, 0.7, count)
        size = random.uniform(0.2, 0.34, count)
    else:
        turn = (-1) ** rank * random.uniform(0.8, 1.6, count)
        size = np.linspace(0.3, 0.15, count) * random.uniform(0.85, 1.15, count)
    reach = (size * [np.sin(turn), -np.cos(turn)]).T
    on_shoot = np.column_stack([np.full(count, 0.5), np.linspace(0.22, 0.92, count)])
    base = middle - 0.6 * reach if variant else on_shoot
    tilt = random.uniform(-0.45, 0.45, (count, 2)) * (1 if variant else 0.5) + (0, 0.3)
    tone = random.uniform(0.55, 1, (count, 1)) * random.uniform((0.7, 1, 0.8), 1, (count, 3))
    return Sprig(base, reach, tilt, random.randint(4 if variant else 2, size=count), tone)


def leaf(variant: int) -> Paint:
    random, (u, v) = chance(f"ivy {variant}"), IVY_LEAVES[variant].grid()
    x, y, pixels = (u - v) / 2, (u + v) / 2 - STALK, CELL * 2**0.5
    x += 0.004 * noise(random, x, 22)
    radius, angle = np.hypot(x, y), np.abs(np.arctan2(x, y))
    outline = mix(_polar(OVATE, angle), _polar(LOBED, angle), np.array(LOBING[variant]))
    blade = edge((outline * (1 - 0.03 * (x > 0)) - radius) * pixels)
    stalk = edge((0.008 - np.abs(x)) * pixels) * (y < 0) * (y > 0.02 - STALK)

    # Each vein has side veins, and the blade is quilted between them.
    off = np.abs(angle - VEINS[:, None, None]).min(axis=0)
    along, aside = radius * np.cos(off), radius * np.sin(off)
    main = np.exp(-((aside / (0.009 - 0.009 * along)) ** 2))
    ribs = np.abs(np.sin(30 * (along - 0.9 * aside) + 0.5 * noise(random, x, 16)))
    side = np.exp(-((ribs / 0.22) ** 2)) * smoothstep(0.14, 0.0, aside)
    pale = 0.55 * main + 0.16 * side + 0.13 * np.exp(-aside / 0.025)
    green = srgb(GREENS[variant]) * (1 + 0.05 * noise(random, x, 18))[..., None]
    colour = mix(green, srgb("#b4c494"), (pale * mix(0.6, 1, np.array(LOBING[variant])))[..., None])
    colour = mix(colour, srgb("#66603a"), (stalk * (1 - blade))[..., None])
    height = 2.6 * np.sqrt(aside * 10 + 0.02) + 0.3 * ribs - 45 * radius**2
    return Paint(colour, np.maximum(blade, stalk), slope_of(height), 0.42)


def sprig(variant: int, leaves: list[Paint]) -> Paint:
    (x, y), layout = IVY_SPRIGS[variant].grid(), sprig_layout(variant)
    alpha = edge((0.007 - np.abs(x - 0.5)) * len(x)) * (y < 0.92) * (y > 0) * (not variant)
    colour = np.where(alpha[..., None] > 0, srgb("#5c5236"), 0.85 * srgb(GREENS[0]))
    slope = np.zeros((*x.shape, 2), np.float32)
    for base, reach, tilt, kind, tone in zip(*layout, strict=True):
        # The rows are the leaf tile's own axes.
        axes = (
            np.array(
                [
                    [reach[0] + reach[1], reach[1] - reach[0]],
                    [reach[0] - reach[1], reach[1] + reach[0]],
                ]
            )
            / 2
        )
        size = float(np.hypot(*axes[0]))
        window = _around(base + reach / 2, size / 2**0.5, x[0], y[:, 0])
        across, up = x[window] - base[0], y[window] - base[1]
        u, v = ((across * a + up * b) / size**2 for a, b in axes.tolist())
        is_on = (np.abs(u - 0.5) < 0.5) & (np.abs(v - 0.5) < 0.5)
        texel = tuple((each[is_on] * CELL).astype(np.intp) for each in (v, u))
        source, (colours, slopes, alphas) = (
            leaves[kind],
            (m[window] for m in (colour, slope, alpha)),
        )
        cover = np.asarray(source.alpha)[texel]
        # A leaf shades those under it.
        shadow = np.zeros_like(alphas)
        shadow[is_on] = cover
        colours[:-_SHADOW_DROP] *= (
            1 - 0.3 * (shadow[_SHADOW_DROP:] * alphas[:-_SHADOW_DROP])[..., None]
        )
        share = cover[:, None]
        colours[is_on] = mix(colours[is_on], source.colour[texel] * tone ** (1 / 2.2), share)
        slopes[is_on] = mix(slopes[is_on], source.slope[texel] @ axes / size + tilt, share)
        alphas[is_on] = np.maximum(alphas[is_on], cover)
    return Paint(colour, alpha, slope, 0.5)


def vine() -> Paint:
    """A stem along Y, fringed with the rootlets that hold it."""
    random, (x, _) = chance("vine"), VINE.grid()
    off, streak, hair = np.abs(x - 0.5), noise(random, x, 5, 16), noise(random, x, 26, 1.5)
    fringe = smoothstep(0.26, 0.36, off)
    light = 0.6 + 0.12 * streak + 0.08 * noise(random, x, 2) + fringe * (0.12 * hair - 0.35)
    alpha = edge(3 * (hair + 22 * (0.41 - off)))
    return Paint(ramp(light, "#211a13", "#524838", "#7f7865"), alpha, slope_of(0.7 * streak), 0.9)


def _around(middle: Floats, radius: float, x: Floats, y: Floats) -> tuple[slice, slice]:
    """The rows and columns at these places that a leaf within a circle, or its shadow, reaches."""
    (left, right), (bottom, top) = (
        places.searchsorted([at - radius, at + radius])
        for places, at in zip((x, y), middle, strict=True)
    )
    return slice(max(bottom - _SHADOW_DROP, 0), top), slice(left, right)


def _polar(outline: Floats, angle: Floats) -> Floats:
    """How far an outline is from the stalk's end, at these angles from the midrib."""
    x, y = along(np.linspace(0, 1, len(outline)), outline, np.linspace(0, 1, 200)).T
    radius: Floats = np.interp(angle, np.arctan2(x, y), np.hypot(x, y))
    return radius
