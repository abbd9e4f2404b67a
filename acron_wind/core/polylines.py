"""Straight segments, and the lines that they make, in two or three dimensions."""

import numpy as np

from .arrays import Floats, Ints, dot, norm, ragged

LONGEST_MITRE = 2.0
"""In offsets. A sharper corner is drawn in."""


def distances(line: Floats) -> Floats:
    """(points,) how far along the line each is."""
    return np.append(0.0, norm(np.diff(line, axis=0)).cumsum())


def along(knots: Floats, points: Floats, at: Floats) -> Floats:
    """(at, k) on the straight lines between (knots, k) points."""
    return np.stack([np.interp(at, knots, column) for column in points.T], axis=1)


def mitres(normals: Floats, is_loop: bool) -> Floats:
    """(points, k) the shifts that move each segment by its unit normal, of (segments, k)."""
    before, after = (normals[-1:], normals[:1]) if is_loop else (normals[:1], normals[-1:])
    middle = (np.vstack([before, normals]) + np.vstack([normals, after])) / 2
    shifts: Floats = middle / np.maximum(dot(middle, middle), LONGEST_MITRE**-2)[:, None]
    return shifts


def project(start: Floats, end: Floats, points: Floats) -> tuple[Floats, Floats]:
    """How far along each segment the place nearest to its point is, and how far from the point."""
    run = end - start
    along = np.clip(dot(points - start, run) / np.maximum(dot(run, run), 1e-30), 0, 1)
    return along, norm(start + run * along[..., None] - points)


def segment_samples(start: Floats, end: Floats, spacing: float) -> tuple[Ints, Floats]:
    """Points along the segments, after the segment that each is on."""
    run = end - start
    count = np.ceil(norm(run) / spacing).clip(1).astype(np.int64)
    segment, rank = ragged(count)
    share = (rank + 0.5) / count[segment]
    return segment, start.repeat(count, axis=0) + run.repeat(count, axis=0) * share[:, None]
