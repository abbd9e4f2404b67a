"""Loose pieces that are one body: sections of bamboo, a fir of cones, a bush of crossed planes."""

from dataclasses import replace

import numpy as np

from ..core.arrays import TAU, Bools, Floats, Ints, across, dot, norm, ragged, starts, sum_by, unit
from ..core.graphs import components
from ..core.groups import extreme_by, least_by
from .search import Nearest
from .sorting import OPEN
from .soup import GROUND_BAND, Pieces, Role

FEWEST_SECTIONS = 3
CANDIDATES = 6
STOUT = 0.09
"""A stack whose sections' radius is over this share of its height is a crown, and not a trunk."""


def fuse_stacks(pieces: Pieces, nearest: Nearest) -> Pieces:
    """Each stack becomes one piece, whose `stack` says what it is."""
    is_sheet = (pieces.rim**2 > OPEN * pieces.area) & pieces.is_disc
    lower, upper, radius = _sections(pieces, ~is_sheet, nearest)
    group = components(len(pieces), lower, upper)
    top = extreme_by(group, pieces.top, len(group))
    bottom, height = extreme_by(group, pieces.bottom, len(group), np.minimum), pieces.top.max()
    tall, links = (top - bottom)[group], np.bincount(group[lower], minlength=len(group))[group]
    is_stacked = (links >= FEWEST_SECTIONS - 1) & (tall > 0.15 * height)
    is_stout = sum_by(group[lower], radius, len(group))[group] > STOUT * tall * links
    # On the ground and under the rest of the plant, even a stout one is its trunk.
    is_stout &= (bottom[group] > GROUND_BAND * height) | (top[group] > 0.7 * height)
    role = np.where(is_stout | (pieces.hint == Role.LEAF), Role.LEAF, Role.WOOD) * is_stacked

    one, other = _crossings(pieces, is_sheet, nearest)
    role[one] = role[other] = Role.LEAF
    if not role.any():
        return pieces
    is_kept = is_stacked[lower]
    one, other = np.append(lower[is_kept], one), np.append(upper[is_kept], other)
    group = components(len(pieces), one, other)
    _, first = np.unique(group, return_index=True)
    hint, mark = pieces.hint[first], pieces.mark[first]
    return replace(pieces, piece=group[pieces.piece], hint=hint, mark=mark, stack=role[first])


def _sections(pieces: Pieces, is_solid: Bools, nearest: Nearest) -> tuple[Ints, Ints, Floats]:
    """Pairs of which the second stands on the first and is about as thick, and their radii."""
    tall = pieces.top - pieces.bottom
    is_stout = (pieces.area > 0.15 * pieces.size**2) & (tall > 0.2 * pieces.size)
    rows = np.flatnonzero(is_solid & is_stout)
    if len(rows) < FEWEST_SECTIONS:
        return rows[:0], rows[:0], np.zeros(0)
    feet, heads = (
        np.column_stack([pieces.centre[rows, :2], z[rows]]) for z in (pieces.bottom, pieces.top)
    )
    near = nearest(feet, heads, min(CANDIDATES, len(rows)))
    lower, upper = rows.repeat(near.shape[1]), rows[near.ravel()]
    run = pieces.centre[upper] - pieces.centre[lower]
    is_likely = (run[:, 2] > 0.7 * norm(run)) & (run[:, 2] > 0.2 * tall[lower])
    is_likely &= _is_alike(pieces.area[lower], pieces.area[upper], 4)
    is_likely &= pieces.mark[lower] == pieces.mark[upper]
    is_likely &= pieces.hint[lower] == pieces.hint[upper]
    lower, upper, run = lower[is_likely], upper[is_likely], run[is_likely]

    ahead, radius, is_round = _about_axis(pieces, lower, unit(run))
    behind, next_radius, is_next_round = _about_axis(pieces, upper, -unit(run))
    fits = is_round & is_next_round & _is_alike(radius, next_radius, 2)
    fits &= ahead + behind > 0.9 * norm(run)
    kept = np.flatnonzero(fits)
    for end in (lower, upper):
        best = least_by(end[kept], norm(run)[kept], len(pieces))
        kept = kept[best[best >= 0]]
    return lower[kept], upper[kept], radius[kept]


def _about_axis(pieces: Pieces, piece: Ints, axis: Floats) -> tuple[Floats, Floats, Bools]:
    """How far each reaches along an axis and from it, and whether it is wrapped round it."""
    count = np.bincount(pieces.piece)
    row, rank = ragged(count[piece])
    arm = pieces.position[starts(count)[piece[row]] + rank] - pieces.centre[piece[row]]
    along = dot(arm, axis[row])
    away = norm(across(arm, axis[row]))
    ahead, behind, radius = (extreme_by(row, of, len(piece)) for of in (along, -along, away))
    return ahead, radius, pieces.area[piece] > 0.45 * TAU * radius * (ahead + behind)


def _crossings(pieces: Pieces, is_sheet: Bools, nearest: Nearest) -> tuple[Ints, Ints]:
    """Pairs of sheets that stand on the ground, and pass through each other's middle."""
    is_broad = pieces.area > 0.2 * pieces.size**2
    is_upright = pieces.top - pieces.bottom > np.where(is_broad, 0.3, 0.9) * pieces.size
    is_low = pieces.stands | (~is_broad & (pieces.bottom < 0.1 * pieces.top))
    is_standing = is_low & (pieces.top > 0.4 * pieces.top.max())
    rows = np.flatnonzero(is_sheet & is_upright & is_standing)
    if len(rows) < 2:
        return rows[:0], rows[:0]
    near = nearest(pieces.centre[rows], pieces.centre[rows], min(CANDIDATES, len(rows)))
    one, other = rows.repeat(near.shape[1]), rows[near.ravel()]
    within = np.minimum(0.1 * pieces.size, 0.5 * pieces.area / pieces.size)
    crosses = norm(pieces.centre[one] - pieces.centre[other]) < within[one]
    crosses &= (one != other) & (pieces.mark[one] == pieces.mark[other])
    return one[crosses], other[crosses]


def _is_alike(one: Floats, other: Floats, factor: float) -> Bools:
    return (one < factor * other) & (other < factor * one)
