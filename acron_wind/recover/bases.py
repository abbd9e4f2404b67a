"""Finding the end from which each tube or frond grows."""

from typing import NamedTuple

import numpy as np

from ..core.arrays import TAU, Bools, Floats, Ints, norm
from ..core.graphs import Paths, components
from ..core.groups import extreme_by, least_by
from .ends import are_clubs, is_second_the_base
from .search import Nearest
from .sorting import Kind
from .soup import Pieces

TAPERED = 0.04
"""A tube whose area's middle lies this share of its length off centre is thicker at that end."""


class Bases(NamedTuple):
    points: Ints
    head_start: Floats
    """(points,) how far along its piece each already is."""
    is_planted: Bools
    """(pieces,) whether it stands in the ground."""


def find_bases(pieces: Pieces, kind: Ints, paths: Paths, nearest: Nearest) -> Bases:
    count, piece, z = len(pieces), pieces.piece, pieces.position[:, 2]
    is_stem = (kind <= Kind.FROND) & (pieces.stack == 0)
    is_tube = is_stem & (kind == Kind.TUBE)
    one = least_by(piece, -norm(pieces.position - pieces.centre[piece]), count)
    distance, _ = paths.from_sources(one[is_stem])
    distance[~is_stem[piece]] = 0
    other = least_by(piece, -distance, count)
    length = np.maximum(distance[other], 1e-12)
    off_centre = pieces.mean(distance[pieces.triangles].mean(axis=1)) / length - 0.5

    is_tapered = is_tube & (np.abs(off_centre) > TAPERED)
    from_other, ends = off_centre > 0, np.stack([one, other])
    if len(unsure := np.flatnonzero(is_stem & ~is_tapered & ~(is_tube & pieces.is_disc))):
        from_other[unsure] = is_second_the_base(pieces, kind, ends[:, unsure], nearest)
    ends, mouth = np.where(from_other, ends[::-1], ends), _widest_mouths(pieces, is_tube)
    is_club = are_clubs(pieces, kind, is_tapered & ~mouth[ends[0]], ends, nearest)
    base = np.where(is_club, ends[1], ends[0])
    is_forked = is_tube & ~is_club & (pieces.area > 2.2 * TAU * pieces.girth * length)
    base = np.where(is_forked, least_by(piece, z, count), base)
    is_source = np.zeros(len(piece), bool)
    is_source[base] = True

    mouth &= (is_tapered | is_forked | pieces.is_disc)[piece]
    has_mouth = np.bincount(piece, mouth, count) > 0
    # A mouth at the thin end, or a hole in the side, is no base.
    from_base = norm(pieces.position - pieces.position[base[piece]])
    gap = extreme_by(piece[mouth], from_base[mouth], count, np.minimum)
    has_mouth &= is_forked | ~is_tapered | (gap < 0.3 * length)
    is_source = np.where(has_mouth[piece], mouth, is_source)

    is_main = is_tube & (pieces.area > 0.3 * pieces.area[kind == Kind.TUBE].max(initial=0))
    starts_low = np.bincount(piece, is_source & pieces.is_buried, count) > 0
    is_planted = is_stem & (starts_low | (is_main & pieces.stands))
    # What trails over a pot's brim is lowest at its tip.
    trails = pieces.is_potted[base] & ~pieces.is_potted[least_by(piece, z, count)]
    foot, slack = np.maximum(pieces.bottom, 0), pieces.ground_band / 4
    on_sole = is_planted & ~trails & (is_tube | (pieces.top - foot > 0.6 * pieces.size))
    sole = np.where(foot > pieces.ground_band, foot + slack, np.maximum(foot, slack))
    is_source = np.where(on_sole[piece], z <= sole[piece], is_source)
    if pieces.is_root.any():
        is_planted = np.bincount(piece, pieces.is_root, count) > 0
        is_source = np.where(is_planted[piece], pieces.is_root, is_source)
        on_sole &= ~is_planted
    points = np.flatnonzero(is_source & is_stem[piece])
    above = (z - foot[piece]).clip(0) * on_sole[piece]
    return Bases(points, above[points], is_planted)


def _widest_mouths(pieces: Pieces, wanted: Bools) -> Bools:
    """(points,) whether each is on the longest rim of a wanted piece."""
    rim = np.flatnonzero(pieces.is_rim & wanted[pieces.edge_piece])
    loop = components(len(pieces.piece), *pieces.edges[rim].T)
    around = np.bincount(loop[pieces.edges[rim, 0]], pieces.edge_length[rim], len(loop))[loop]
    widest = extreme_by(pieces.piece, around, len(pieces))[pieces.piece]
    is_mouth: Bools = (around == widest) & (around > TAU * pieces.girth[pieces.piece] / 2)
    return is_mouth
