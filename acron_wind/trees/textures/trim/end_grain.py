"""A sawn face: growth rings, heartwood, the saw's marks, and checks where it has dried."""

from math import cos, sin

import numpy as np

from ....core.arrays import TAU, mix, smoothstep
from ....core.colours import srgb
from ....core.images import edge
from .paint import Paint, chance, noise, ramp, slope_of
from .tiles import END_GRAIN, SAWN_RADIUS

RINGS, CHECKS = 30, 9
HEARTWOOD, BARK = 0.7, 0.93
"""Shares of the radius."""


def end_grain() -> Paint:
    random, (x, y) = chance("end grain"), END_GRAIN.grid()
    x, y = (x - 0.5) / SAWN_RADIUS, (y - 0.5) / SAWN_RADIUS
    grain, stain, pixel = noise(random, x, 2), noise(random, x, 70), 2 / len(x)
    rim = np.hypot(x, y)
    # The pith is off centre, and the rings come round to the outline as they grow.
    x, y = x - 0.13 * (1 - rim), y + 0.08 * (1 - rim)
    angle = np.arctan2(y, x)
    radius = np.hypot(x, y) * (1 + 0.012 * stain + 0.003 * noise(random, x, 14))

    years = np.cumsum(random.uniform(0.4, 1.6, 2 * RINGS) * np.linspace(1.4, 0.3, 2 * RINGS))
    season = np.interp(radius, years / years[RINGS], np.arange(2 * RINGS)).astype(np.float32) % 1
    latewood = season * season**2 * smoothstep(1.0, 0.85, season) / 0.6
    heart = smoothstep(HEARTWOOD + 0.04, HEARTWOOD - 0.04, radius + 0.015 * stain)
    colour = ramp(0.8 - 0.42 * heart + 0.06 * stain, "#6f5034", "#a8855a", "#cfb78e")
    saw = noise(random, x, 160, 3)
    tone = 1 - 0.24 * latewood + 0.025 * (grain + saw) - 0.5 * np.exp(-((radius / 0.02) ** 2))

    check, wander = np.zeros_like(x), 0.006 * noise(random, x, 16) + 0.002 * grain
    for number, way in enumerate(random.uniform(0, TAU, CHECKS).tolist()):
        start, end = (
            (0.0, random.uniform(0.35, 0.8)) if number < 4 else (random.uniform(0.4, 0.8), 1.3)
        )
        along, aside = x * cos(way) + y * sin(way), y * cos(way) - x * sin(way)
        share = (along - start) / (end - start)
        width = random.uniform(0.015, 0.05) * share * (1 - share)
        check = np.maximum(check, edge((width - np.abs(aside + wander)) / pixel) * (width > 0))
    colour *= (tone * (1 - 0.75 * check))[..., None]
    bark = smoothstep(BARK - 0.01, BARK + 0.01, rim + 0.006 * np.sin(23 * angle + 2 * stain))
    colour = mix(colour, srgb("#43342a") * (1 + 0.15 * grain[..., None]), bark[..., None])
    return Paint(colour, 1.0, slope_of(0.3 * latewood + 0.2 * saw - 1.5 * check), 0.85)
