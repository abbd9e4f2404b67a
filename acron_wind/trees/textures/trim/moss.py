"""Patches of moss, and rosettes of lichen."""

import numpy as np

from ....core.arrays import TAU, smoothstep
from ....core.images import edge
from .paint import Paint, chance, noise, ramp, slope_of
from .tiles import LICHEN, Tile

ROSETTES = 60


def moss(tile: Tile) -> Paint:
    """A mat that breaks up into islands, and those into single shoots."""
    random, (x, y) = chance(f"moss {tile.column}"), tile.grid()
    out = np.hypot(x - 0.5, y - 0.5) * 2
    broad, cushion = noise(random, x, 46, 80), noise(random, x, 13, 20)
    tuft, shoot = noise(random, x, 4.5, 6), noise(random, x, 1.6, 2.4)
    depth = 3.0 - 4.4 * out + 0.75 * broad + 0.5 * cushion - 6 * smoothstep(0.85, 1.0, out)
    alpha = edge(2 * (depth + 0.4 * tuft + 0.55 * shoot))

    lush = smoothstep(-0.5, 2.5, depth)
    light = 0.27 + 0.22 * lush + 0.06 * cushion + 0.09 * tuft + 0.1 * shoot
    colour = ramp(light, "#1c2610", "#3c5019", "#627a26", "#98a545")
    dry = smoothstep(0.3, 2.0, noise(random, x, 34) + 0.4 * tuft)[..., None]
    colour *= 1 + dry * np.array([0.13, -0.04, 0.05], np.float32)
    return Paint(colour, alpha, slope_of(1.8 * cushion + 0.9 * tuft + 0.4 * shoot), 1.0)


def lichen() -> Paint:
    """Rosettes whose lobes spread from a darker middle, which the oldest have lost."""
    random, (x, y) = chance("lichen"), LICHEN.grid()
    size, crust, grain = len(x), noise(random, x, 7), noise(random, x, 2)
    dust = noise(random, x, 26) + 0.5 * crust + 0.7 * grain - 9 * np.hypot(x - 0.5, y - 0.5) ** 2
    alpha = edge(2 * (dust - 0.7) - 40 * smoothstep(0.42, 0.5, np.hypot(x - 0.5, y - 0.5)))
    light, height = 0.4 + 0.08 * grain, 0.3 * grain
    for radius in 0.01 + 0.07 * np.linspace(1, 0, ROSETTES) ** 3.5:
        way, out = random.uniform(0, TAU), (0.48 - 1.5 * radius) * random.uniform() ** 0.4
        middle = 0.5 + out * np.array([np.cos(way), np.sin(way)])
        low, high = (np.rint((middle + s * 1.6 * radius) * size).astype(int) for s in (-1, 1))
        window = np.s_[max(low[1], 0) : high[1], max(low[0], 0) : high[0]]
        across, up = x[window] - middle[0], y[window] - middle[1]
        angle, share = np.arctan2(up, across), np.hypot(across, up) / radius
        lobe = np.abs(np.sin(int(3 + 90 * radius) * angle + 1.3 * crust[window]))
        outline = 0.9 + 0.1 * lobe + 0.16 * np.sin(2 * angle + way) + 0.14 * crust[window]
        cover = edge((outline - share) * radius * size)
        cover *= edge(3 * (share + 0.2 * crust[window] - 7 * radius + 0.45))
        own = random.uniform(0.25, 0.5) + share * (0.15 + 0.25 * np.sqrt(lobe))
        light[window] += (own + 0.07 * grain[window] - light[window]) * cover
        height[window] += cover * (0.3 + 0.6 * lobe * share)
        alpha[window] = np.maximum(alpha[window], cover)
    return Paint(ramp(light, "#474e3e", "#7d8770", "#a5ad96"), alpha, slope_of(height), 0.95)
