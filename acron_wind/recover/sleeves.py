"""A tube that a stem runs through is its cover, as a palm's fibre or a tree guard is."""

from dataclasses import replace

import numpy as np

from ..core.arrays import Ints
from ..core.groups import extreme_by
from .centrelines import Centrelines
from .joining import CANDIDATES, SAMPLES_A_SIZE
from .search import Nearest, near_segments
from .sorting import LOOSEST, Kind
from .soup import Pieces

LONGEST = 20
"""Of a sleeve's radius."""


def without_sleeves(
    lines: Centrelines, pieces: Pieces, kind: Ints, nearest: Nearest
) -> Centrelines:
    """Their points ride the stems that they cover."""
    cylinders, spacing = lines.cylinders, float(pieces.size.max()) / SAMPLES_A_SIZE
    host = _hosts(lines, pieces, kind, spacing, nearest)
    rider, along = lines.rider.copy(), lines.along.copy()
    for stem in np.unique(host[host >= 0]):
        rows, points = np.flatnonzero(lines.piece == stem), host[pieces.piece] == stem
        ends = cylinders.start[rows], cylinders.end[rows]
        hit = near_segments(nearest, *ends, spacing, pieces.position[points])
        rider[points], along[points] = rows[hit.segment[:, 0]], hit.along[:, 0]
    is_kept = host[lines.piece] < 0
    number = np.append(np.cumsum(is_kept) - 1, -1)
    kept = replace(cylinders, parent=number[cylinders.parent]).take(is_kept)
    return Centrelines(kept, lines.piece[is_kept], number[rider], along)


def _hosts(
    lines: Centrelines, pieces: Pieces, kind: Ints, spacing: float, nearest: Nearest
) -> Ints:
    """(pieces,) the longer tube that runs through nearly all of each, or -1."""
    cylinders, piece, count = lines.cylinders, lines.piece, len(pieces)
    radius, is_tube = cylinders.radius, kind == Kind.TUBE
    # A sleeve is open at both ends, unlike a stub or a twig.
    is_short = is_tube & (pieces.rim > 0) & ~pieces.is_disc
    is_short &= pieces.size < LONGEST * extreme_by(piece, radius, count)
    own = np.flatnonzero(is_short[piece])
    is_thick = LOOSEST * radius > radius[own].min(initial=np.inf)
    if not len(rows := np.flatnonzero((is_tube & ~is_short)[piece] & is_thick)):
        return np.full(count, -1)
    middle = (cylinders.start + cylinders.end)[own] / 2
    ends = cylinders.start[rows], cylinders.end[rows]
    hit = near_segments(nearest, *ends, spacing, middle, CANDIDATES)
    inner, outer = rows[hit.segment], radius[own, None]
    fits = (hit.distance < 0.7 * outer) & (LOOSEST * radius[inner] > outer)
    fits &= (radius[inner] < 1.1 * outer) & (
        pieces.size[piece[inner]] > pieces.size[piece[own], None]
    )
    through = np.where(fits, piece[inner], -1).max(axis=1)
    covers = np.bincount(piece[own], through >= 0, count) > 0.7 * np.bincount(piece, None, count)
    return np.where(covers, extreme_by(piece[own], through, count), -1).astype(np.int64)
