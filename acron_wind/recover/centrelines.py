"""The centre lines of tubes and fronds, however they fork: a Reeb graph of distance from the base.

Each piece is cut at even distances along its surface. A cut that closes on itself is a *ring*, and
each ring ends a cylinder that began at the ring before it.
"""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ..core.arrays import Bools, Floats, Ints, across, norm, ragged, starts, sum_by, unit
from ..core.graphs import Paths, components, gather_below, tops
from ..core.groups import extreme_by
from .bases import Bases
from .cylinders import Cylinders
from .sorting import Kind
from .soup import Pieces

FEWEST_CUTS, MOST_CUTS = 3, 120
SPUR = 2.5
"""A side shoot shorter than so many of its parent's radii is a bump, a root or a cap."""


class Centrelines(NamedTuple):
    cylinders: Cylinders
    piece: Ints
    """(cylinders,)"""
    rider: Ints
    """(points,) the cylinder that each is on, or -1."""
    along: Floats
    """(points,) in that cylinder's lengths from its start. Past 1, it is further up the stem."""


def trace(pieces: Pieces, kind: Ints, paths: Paths, bases: Bases, is_shoot: Bools) -> Centrelines:
    """The (pieces,) that are shoots never bend, and so get only one cut."""
    distance, arrival = paths.from_sources(bases.points, bases.head_start)
    is_stem = np.isfinite(distance)
    distance[~is_stem] = 0
    cuts = np.clip(np.rint(1.2 * np.sqrt(pieces.faces)), FEWEST_CUTS, MOST_CUTS)
    cuts = np.where(is_shoot, 1, cuts) + 0.7
    step = np.maximum(extreme_by(pieces.piece, distance, len(pieces)), 1e-12) / cuts
    height = distance / step[pieces.piece]
    rings = _Rings(pieces, height, arrival)

    # A ring with none after it gets one more cylinder, to the far end of what lies beyond it.
    count, beyond = len(rings.parent), np.flatnonzero(rings.below >= 0)
    last = np.flatnonzero(np.bincount(rings.parent + 1, minlength=count + 1)[1:] == 0)
    ring, rise = rings.below[beyond], height[beyond] % 1
    is_far = rise >= 0.75 * extreme_by(ring, rise, count)[ring]
    far = np.bincount(ring, is_far, count)[:, None]
    tip = sum_by(ring, pieces.position[beyond] * is_far[:, None], count) / np.maximum(far, 1)
    last = last[far[last, 0] > 0]

    parent = np.append(rings.parent, last)
    origin = np.vstack([rings.origin, tip[last]])
    start = np.where(parent[:, None] < 0, origin, rings.centre[parent])
    end, own = np.vstack([rings.centre, tip[last]]), np.append(np.arange(count), last)
    radius = rings.radii(start[:count], end, parent)
    # Before a first ring, the taper is taken to go on as it does after it.
    follows = rings.parent >= 0
    following = np.maximum(extreme_by(rings.parent[follows], radius[follows], count), 0)
    at_base = np.clip(2 * radius - following, radius, 1.5 * radius)
    radius = (radius[own] + np.where(parent < 0, at_base[own], radius[parent])) / 2
    cylinders = Cylinders(start, end, np.maximum(radius, 1e-5), parent, np.ones(len(parent), bool))

    # A point before the first ring rides a cylinder that starts where its own path did.
    piece = rings.piece[own]
    first = np.full(len(pieces), -1)
    first[piece[parent < 0]] = np.flatnonzero(parent < 0)
    heir = cylinders.heirs()
    carrier = np.where(heir[rings.below] < 0, rings.below, heir[rings.below])
    rider = np.where(rings.below >= 0, carrier, np.where(is_stem, first[pieces.piece], -1))
    level = np.append(rings.level - 1, rings.level[last])
    return _without_spurs(cylinders, piece, level, rider, height, kind[piece] == Kind.FROND)


class _Rings:
    """`height` is each point's distance in cuts. An edge has a *crossing* for each cut in it."""

    def __init__(self, pieces: Pieces, height: Floats, arrival: Ints) -> None:
        level = height.astype(np.int64)
        is_falling = height[pieces.edges[:, 0]] > height[pieces.edges[:, 1]]
        low, high = np.where(is_falling, pieces.edges[:, ::-1].T, pieces.edges.T)
        spans = level[high] - level[low]
        # Plus a cut's number, an edge's crossing there.
        shift = starts(spans)[:-1] - level[low] - 1
        edge, rank = ragged(spans)
        cut = level[low[edge]] + 1 + rank
        share = ((cut - height[low[edge]]) / (height[high] - height[low])[edge])[:, None]
        self._at = pieces.position[low[edge]] * (1 - share) + pieces.position[high[edge]] * share

        # A cut enters a triangle by the side that spans most, and leaves by one of the others.
        longest = spans[pieces.sides].argmax(axis=1)
        links = []
        for turn in (1, 2):
            entry, leaving = (
                pieces.sides[np.arange(len(longest)), (longest + t) % 3] for t in (0, turn)
            )
            face, rank = ragged(spans[leaving])
            through = level[low[leaving]][face] + 1 + rank
            links.append([shift[entry[face]] + through, shift[leaving[face]] + through])
        one, other = np.concatenate(links, axis=1)
        self._ring = ring = components(len(edge), one, other)
        count = ring.max() + 1
        run = norm(self._at[one] - self._at[other]) + 1e-15
        weight = sum_by(one, run, len(edge)) + sum_by(other, run, len(edge))
        weight /= sum_by(ring, weight, count)[ring]
        self.centre = sum_by(ring, self._at * weight[:, None], count)

        other_end = pieces.edges[arrival].sum(axis=1) - np.arange(len(level))
        previous = np.where(arrival < 0, -1, other_end)
        crosses = (arrival >= 0) & (level > level[previous])
        own = np.where(crosses, ring[np.where(crosses, shift[arrival] + level, 0)], -1)
        self.below: Ints = own[tops(np.where(crosses, -1, previous))]
        """(points,) the last ring that each one's path went through, or -1."""
        _, sample = np.unique(ring, return_index=True)
        foot = low[edge[sample]]
        self.level, self.piece = cut[sample], pieces.piece[foot]
        is_later = self.level - 1 > level[foot]
        self.parent: Ints = np.where(is_later, ring[sample - 1], self.below[foot])
        source = pieces.position[tops(previous)[low[edge]]]
        self.origin = sum_by(ring, source * weight[:, None], count)

    def radii(self, start: Floats, end: Floats, parent: Ints) -> Floats:
        """(rings,) square to the centre line, and nearer a polygon's corners than its sides."""
        count, children = len(start), np.flatnonzero(parent >= 0)
        heading = unit(end[:count] - start)
        heading += unit(sum_by(parent[children], end[children] - end[parent[children]], count))
        away = norm(across(self._at - self.centre[self._ring], unit(heading)[self._ring]))
        return sum_by(self._ring, away**9, count) / sum_by(self._ring, away**8 + 1e-90, count)


def _without_spurs(
    cylinders: Cylinders, piece: Ints, level: Ints, rider: Ints, height: Floats, is_frond: Bools
) -> Centrelines:
    """The points of a spur go along the stem that it was on. A frond keeps only its midrib."""
    parent, row, heir = cylinders.parent, np.arange(len(piece)), cylinders.heirs()
    reach = (gather_below(parent, level * 1.0, np.maximum) - level + 1) * cylinders.length
    carried = gather_below(parent, cylinders.length * cylinders.radius**1.5)
    main = np.zeros(piece.max() + 1, np.int64)
    roots = np.flatnonzero(parent < 0)
    roots = roots[np.argsort(carried[roots])]
    main[piece[roots]] = roots
    rival = np.where(parent < 0, main[piece], heir[parent])
    girth = np.maximum(cylinders.radius[rival], cylinders.radius[parent] * (parent >= 0))
    is_spur = (rival != row) & (is_frond | (reach < SPUR * girth))

    spur = tops(np.where(is_spur, -1, parent))
    while (is_nested := is_spur[spur] & is_spur[spur[rival[spur]]]).any():
        spur = np.where(is_nested, spur[rival[spur]], spur)
    is_kept = ~is_spur[spur]
    stand_in = np.where(is_kept, row, rival[spur])
    number = np.append(np.cumsum(is_kept) - 1, -1)
    kept = replace(cylinders, parent=number[parent]).take(is_kept)
    rider = np.append(stand_in, -1)[rider]
    return Centrelines(kept, piece[is_kept], number[rider], height - level[rider])
