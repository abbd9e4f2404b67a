"""The outlines and veins of broad leaves.

A blade is 1 long. It runs along +Y from the origin, where it meets its stalk.
"""

from dataclasses import dataclass

import numpy as np

from ...core import keys
from ...core.arrays import Floats, mix, smoothstep, unit
from ...core.polylines import along, distances

Point = tuple[float, float]
OUTLINE_POINTS, VEIN_POINTS = 400, 8
FORKS = np.array([2, 3, 4, 5, 6])
"""The points of a vein where lesser ones leave it."""


@dataclass(frozen=True)
class Blade:
    margin: tuple[Point, ...]
    """The right half, from base to tip. Corners are rounded off, but for those given twice."""
    veins: tuple[tuple[float, float, float], ...] | int
    """Where each leaves the midrib, and the X and Y of its end; or how many pairs to space out."""
    sweep: float = 0.8
    """How far spaced veins run forward for each step outward."""
    teeth: int = 0
    """On each side."""
    tooth_depth: float = 0.0
    tooth_lean: float = 0.75
    """Where a tooth's point lies: 0.5 is a wave, and 1 a saw."""
    bend: float = 0.02
    """How far the midrib bows sideways."""
    stagger: float = 0.03
    """How far the left half lies ahead of the right."""
    hook: float = 0.0
    """How far the whole blade curves to one side, as a sickle does."""

    def outline(self) -> Floats:
        """(points, 2) anticlockwise."""
        right, left = (self._toothed(keys.from_seed(side)) for side in range(2))
        return self._grown(np.concatenate([right, left[::-1] * (-1, 1)]))

    def ribs(self) -> list[Floats]:
        """(veins, points, 2) for each of the midrib, its side veins and theirs."""
        share = np.linspace(0, 1, VEIN_POINTS)[:, None]
        start, end = self._vein_ends()
        # A vein peels away from the midrib, and bows towards the tip as it goes.
        span = (end - start)[:, None]
        bow = 0.1 * share * (1 - share) * (1 - 4 * share) * np.abs(span[..., :1]) * (-1, 2)
        veins = start[:, None] + span * share + bow
        key = keys.derive(keys.from_seed(0), "vein", np.arange(2 * veins[..., 0].size))
        veins = np.concatenate([veins, veins * (-1, 1)])
        veins += 0.006 * keys.vectors(key, "wander")[:, :2].reshape(veins.shape) * share**0.5

        heading = (veins[:, FORKS + 1] - veins[:, FORKS])[:, :, None]
        side = heading[..., ::-1] * (1, -1) * (-1.0) ** FORKS[:, None, None]
        length = 0.9 + 0.8 * keys.uniform(key, "fork").reshape(len(veins), -1)[:, FORKS, None, None]
        share = np.linspace(0, 1, 4)[:, None]
        forks = veins[:, FORKS, None] + length * share * (side * (1 - 0.25 * share) + heading)
        midrib = np.linspace((0, 0), (0, 0.99), 3 * VEIN_POINTS)[None]
        return [self._grown(paths) for paths in (midrib, veins, forks.reshape(-1, 4, 2))]

    def _vein_ends(self) -> tuple[Floats, Floats]:
        if isinstance(self.veins, int):
            x, y = self._smooth().T
            y = np.maximum.accumulate(y)
            height = np.linspace(0.2, 0.92, self.veins)
            width = 0.95 * np.interp(height, y, x)
            start = np.maximum(height - self.sweep * width, 0.3 * height - 0.05)
        else:
            start, width, height = np.array(self.veins).T
        return np.stack([0 * start, start], axis=1), np.stack([width, height], axis=1)

    def _smooth(self) -> Floats:
        """By Chaikin's corner cutting, then evenly spaced."""
        points = np.array(self.margin)
        for _ in range(4):
            cuts = mix(points[:-1, None], points[1:, None], np.array([[0.25], [0.75]]))
            points = np.concatenate([points[:1], cuts.reshape(-1, 2), points[-1:]])
        run = distances(points)
        return along(run, points, np.linspace(0, run[-1], OUTLINE_POINTS))

    def _toothed(self, key: keys.Keys) -> Floats:
        points, share = self._smooth(), np.linspace(0, 1, OUTLINE_POINTS)
        tooth, phase = np.divmod(self.teeth * share + keys.uniform(key, "phase"), 1)
        depth = self.tooth_depth * (0.6 + 0.8 * keys.uniform(key, "tooth", tooth.astype(np.int64)))
        depth *= smoothstep(0.08, 0.25, share) * smoothstep(1, 0.9, share)
        height = np.interp(phase, (0, self.tooth_lean, 1), (-0.5, 0.5, -0.5))
        outwards = unit(np.gradient(points, axis=0))[:, ::-1] * (1, -1)
        toothed: Floats = points + outwards * (depth * height)[:, None]
        return toothed

    def _grown(self, points: Floats) -> Floats:
        """No leaf is straight, nor its own mirror image."""
        x, y = points[..., 0], points[..., 1]
        middle = np.sin(np.pi * y.clip(0, 1))
        ahead = self.stagger * middle * np.tanh(-30 * x) / 2
        aside = self.bend * middle * (1 - 1.6 * y) + self.hook * y * (1.4 * y - 0.6)
        return np.stack([x + aside, y + ahead], axis=-1)


def _sharp(x: float, y: float) -> tuple[Point, Point]:
    return (x, y), (x, y)


def _pinnules(pairs: int, width: float) -> tuple[Point, ...]:
    """The margin of a blade that is cut to its midrib into oblong leaflets."""
    share = (np.arange(pairs) + 0.5) / pairs
    reach = width * np.sin(np.pi * (0.2 + 0.68 * share)) ** 0.6
    x = np.outer(reach, (0.06, 0.5, 1, 1, 0.5, 0.06))
    y = 0.95 * (share[:, None] + np.array([-0.3, -0.46, -0.36, 0.36, 0.46, 0.3]) / pairs) + 0.35 * x
    return (0, 0), *zip(x.ravel().tolist(), y.ravel().tolist(), strict=True), (0, 1)


# fmt: off
HAZEL = Blade(
    ((0, 0.04), (0.05, -0.03), (0.19, 0), (0.33, 0.22), (0.38, 0.52), (0.3, 0.77), (0.12, 0.87),
     (0.04, 0.92), (0, 1)),
    veins=7, sweep=0.85, teeth=27, tooth_depth=0.02,
)
OAK = Blade(
    ((0, 0.02), (0.03, -0.025), (0.09, -0.01), (0.08, 0.06), (0.06, 0.1), (0.14, 0.11), (0.2, 0.2),
     (0.17, 0.255), (0.1, 0.245), (0.13, 0.3), (0.24, 0.31), (0.32, 0.43), (0.27, 0.485),
     (0.145, 0.44), (0.15, 0.505), (0.28, 0.53), (0.36, 0.66), (0.3, 0.725), (0.155, 0.65),
     (0.15, 0.715), (0.245, 0.76), (0.25, 0.87), (0.18, 0.885), (0.105, 0.84), (0.115, 0.925),
     (0.05, 1), (0, 1)),
    veins=((0.07, 0.17, 0.21), (0.19, 0.29, 0.44), (0.37, 0.32, 0.67), (0.59, 0.225, 0.85),
           (0.8, 0.08, 0.93)),
    stagger=0.07,
)
MAPLE = Blade(
    ((0, 0), (0.08, -0.11), (0.2, -0.15), *_sharp(0.32, -0.22), (0.35, -0.13), (0.52, -0.1),
     *_sharp(0.68, 0), (0.55, 0.05), *_sharp(0.54, 0.16), (0.38, 0.16), (0.42, 0.25), (0.55, 0.3),
     *_sharp(0.68, 0.36), (0.58, 0.42), (0.6, 0.53), *_sharp(0.68, 0.68), (0.54, 0.61),
     (0.43, 0.61), *_sharp(0.41, 0.73), (0.33, 0.59), (0.19, 0.44), (0.15, 0.52), (0.19, 0.67),
     *_sharp(0.26, 0.8), (0.14, 0.77), (0.06, 0.86), (0, 1)),
    veins=((0, 0.3, -0.2), (0, 0.65, 0), (0, 0.66, 0.66), (0.3, 0.15, 0.48), (0.5, 0.24, 0.78),
           (0.7, 0.07, 0.83)),
)
ASH = Blade(
    ((0, 0), (0.08, 0.06), (0.2, 0.3), (0.19, 0.58), (0.07, 0.83), (0, 1)),
    veins=7, sweep=1.0, teeth=15, tooth_depth=0.022, bend=0.04,
)
BIRCH = Blade(
    ((0, 0), (0.15, 0.02), (0.37, 0.11), (0.44, 0.3), (0.32, 0.55), (0.14, 0.76), (0.04, 0.88),
     (0, 1)),
    veins=7, sweep=0.8, teeth=21, tooth_depth=0.032,
)
ASPEN = Blade(
    ((0, 0.02), (0.2, -0.02), (0.45, 0.11), (0.56, 0.42), (0.46, 0.74), (0.21, 0.92), (0.06, 0.95),
     (0, 1)),
    veins=((0.02, 0.44, 0.22), (0.03, 0.46, 0.58), (0.27, 0.33, 0.78), (0.5, 0.2, 0.87),
           (0.7, 0.09, 0.91)),
    teeth=13, tooth_depth=0.035, tooth_lean=0.6,
)
WILLOW = Blade(
    ((0, 0), (0.04, 0.05), (0.1, 0.25), (0.095, 0.52), (0.035, 0.82), (0, 1)),
    veins=14, sweep=1.3, teeth=44, tooth_depth=0.005, bend=0.06,
)
COCONUT = Blade(
    ((0, 0), (0.02, 0.01), (0.044, 0.14), (0.046, 0.45), (0.028, 0.8), (0, 1)),
    veins=((0, 0.012, 0.9), (0, 0.03, 0.6)), bend=0.008, stagger=0,
)
BEECH = Blade(
    ((0, 0), (0.1, 0.04), (0.28, 0.22), (0.35, 0.48), (0.27, 0.74), (0.08, 0.91), (0, 1)),
    veins=8, sweep=0.8, teeth=9, tooth_depth=0.014, tooth_lean=0.55,
)
LIME = Blade(
    ((0, 0), (0.06, -0.1), (0.24, -0.15), (0.47, -0.01), (0.55, 0.28), (0.43, 0.58), (0.18, 0.78),
     (0.045, 0.85), (0, 1)),
    veins=((0, 0.32, -0.07), (0, 0.49, 0.2), (0, 0.4, 0.55), (0.27, 0.27, 0.68), (0.47, 0.15, 0.77),
           (0.66, 0.06, 0.83)),
    teeth=36, tooth_depth=0.018, stagger=0.07,
)
ELM = Blade(
    ((0, 0), (0.09, 0), (0.22, 0.16), (0.3, 0.44), (0.24, 0.7), (0.06, 0.87), (0, 1)),
    veins=12, sweep=0.75, teeth=24, tooth_depth=0.026, tooth_lean=0.85, stagger=0.06,
)
PLANE = Blade(
    ((0, 0), (0.1, -0.03), (0.26, -0.12), *_sharp(0.42, -0.13), (0.42, -0.06), *_sharp(0.62, 0),
     (0.5, 0.08), *_sharp(0.5, 0.14), (0.37, 0.17), (0.47, 0.25), *_sharp(0.6, 0.32), (0.54, 0.38),
     (0.58, 0.5), *_sharp(0.66, 0.66), (0.47, 0.58), *_sharp(0.4, 0.62), (0.33, 0.51), (0.18, 0.41),
     (0.2, 0.56), *_sharp(0.24, 0.69), (0.15, 0.69), *_sharp(0.14, 0.81), (0.07, 0.82), (0, 1)),
    veins=((0, 0.59, 0), (0, 0.63, 0.63), (0.24, 0.16, 0.42), (0.42, 0.22, 0.67),
           (0.6, 0.13, 0.79)),
)
HORSE_CHESTNUT = Blade(
    ((0, 0), (0.025, 0.08), (0.1, 0.35), (0.22, 0.66), (0.2, 0.86), (0.04, 0.94), (0, 1)),
    veins=13, sweep=0.8, teeth=30, tooth_depth=0.014,
)
ROWAN = Blade(
    ((0, 0), (0.11, 0.03), (0.17, 0.25), (0.17, 0.62), (0.1, 0.88), (0, 1)),
    veins=7, sweep=0.9, teeth=13, tooth_depth=0.04, tooth_lean=0.85,
)
JACARANDA = Blade(_pinnules(10, 0.15), veins=1, bend=0.04, stagger=0)
GINKGO = Blade(
    ((0, 0), (0.03, 0.12), (0.2, 0.28), (0.5, 0.36), *_sharp(0.72, 0.43), (0.68, 0.62),
     (0.52, 0.84), (0.3, 0.97), (0.09, 1.01), (0.035, 0.88), (0, 0.66)),
    veins=tuple((0, 0.8 * np.sin(turn), np.cos(turn)) for turn in np.linspace(0.05, 1.05, 12)),
    teeth=11, tooth_depth=0.03, tooth_lean=0.5,
)
MAGNOLIA = Blade(
    ((0, 0), (0.06, 0.05), (0.19, 0.27), (0.245, 0.56), (0.18, 0.84), (0.05, 0.98), (0, 1)),
    veins=9, sweep=0.6, stagger=0.015,
)
EUCALYPTUS = Blade(
    ((0, 0), (0.05, 0.04), (0.1, 0.18), (0.085, 0.45), (0.035, 0.78), (0, 1)),
    veins=14, sweep=1.0, bend=0, hook=0.24,
)
JAPANESE_MAPLE = Blade(
    ((0, 0), (0.06, 0.08), (0.15, 0.36), (0.125, 0.58), (0.035, 0.82), (0, 1)),
    veins=7, sweep=1.2, teeth=19, tooth_depth=0.022, tooth_lean=0.85,
)
# fmt: on
