"""From what the artist drew or keyed to a point for each frame, starting on the surface."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from ..core.arrays import Floats, norm, smoothstep
from ..core.polylines import along, distances
from .settings import Pacing
from .smoothing import FEWEST, WINDOW, smooth
from .splines import through

Snap = Callable[[Floats], Floats]
"""Gives the nearest point on the surface."""

TRACE = 24
"""Points on a curve from one waypoint to the next."""
ON_SURFACE = 1e-3
"""A start this near, as a share of the mesh's size, was put there on purpose."""
JITTER = 2e-3
"""Waypoints with less noise than this share of it are clean."""


@dataclass(frozen=True)
class Sketch:
    name: str
    waypoints: Floats
    """(n, 3)"""
    line: Floats | None = None
    """(m, 3) the way that it goes. None is a smooth curve through the waypoints."""
    frames: Floats | None = None
    """(n,) when each waypoint is reached, from 0, if it is timed. The line then has every frame."""

    @property
    def times(self) -> Floats:
        return np.arange(float(len(self.waypoints))) if self.frames is None else self.frames

    def path(
        self, count: int, pacing: Pacing, snap: Snap, size: float, most_noise: float
    ) -> Floats:
        points, line = self.waypoints, self.line
        if pacing.smoothing and len(points) >= FEWEST:
            points, line = self._smoothed(snap, size, most_noise), None
        if self.frames is None:
            path = _travel(_trace(points, pacing) if line is None else line, count, pacing)
        else:
            path = through(self.frames, points, np.arange(float(count))) if line is None else line
        snapped: Floats = path - path[0] + snap(path[0])
        return snapped

    def _smoothed(self, snap: Snap, size: float, most_noise: float) -> Floats:
        points, times = self.waypoints, self.times
        if norm(snap(points[0]) - points[0]) > ON_SURFACE * size:
            clean, noise = smooth(times, points, keeps_start=False, most_noise=most_noise)
            start = snap(clean[0])
            if norm(start - clean[0]) > 3 * noise:
                return clean
            # The gap is the start's own jitter, and must not shift the whole path.
            points = np.concatenate([start[None], points[1:]])
        return smooth(times, points, keeps_start=True, most_noise=most_noise)[0]


def paths(sketches: list[Sketch], count: int, pacing: Pacing, snap: Snap, size: float) -> Floats:
    """(count, guides, 3). Each is moved as a whole, so as to start on the surface."""
    noises = [
        smooth(sketch.times[:WINDOW], sketch.waypoints[:WINDOW], keeps_start=False)[1]
        for sketch in sketches
        if pacing.smoothing and len(sketch.waypoints) >= FEWEST
    ]
    # A wing that beats from frame to frame looks like noise, but for its calmer neighbours.
    most = float(np.median([noise for noise in noises if noise > JITTER * size] or np.inf))
    return np.stack([sketch.path(count, pacing, snap, size, most) for sketch in sketches], axis=1)


def _trace(points: Floats, pacing: Pacing) -> Floats:
    """Centripetal knots keep it from looping where the waypoints are unevenly spaced."""
    gaps = np.sqrt(norm(np.diff(points, axis=0)))
    if not gaps.any():
        return points
    least = gaps.max() * (1 if pacing.timing == "WAYPOINTS" else 1e-3)
    knots = np.concatenate([[0], np.cumsum(gaps.clip(least))])
    at = np.interp(np.arange(len(gaps) * TRACE + 1) / TRACE, np.arange(len(knots)), knots)
    return through(knots, points, at)


def _travel(line: Floats, count: int, pacing: Pacing) -> Floats:
    share: Floats = np.linspace(0, 1, count)
    if pacing.timing == "WAYPOINTS":
        return along(np.linspace(0, 1, len(line)), line, share)
    passed = distances(line)
    share = smoothstep(0, 1, share) if pacing.timing == "EASED" else share
    return along(passed, line, share * passed[-1])
