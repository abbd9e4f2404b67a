"""Stakes and trellises. Unlike stems, they are straight and even, and nothing grows on them."""

from typing import NamedTuple

import numpy as np

from ..core.arrays import Bools, Floats, Ints, across, dot, norm, sum_by, unit
from ..core.graphs import components, tops
from ..core.groups import covariance_by, extreme_by, mean_by
from ..core.polylines import project
from ..skeleton import Skeleton, ancestor_at
from .frame import Frame
from .hanging import hang, nearest_sites
from .search import Nearest, gaps_to_edges
from .sorting import Kind
from .soup import Pieces, Role

MOST_BARS, MOST_BORDERS = 400, 30
SLENDER = 12
"""A bar is longer than so many of its radii."""
EVEN = 0.8
"""Of a bar's radius: neither end is thinner."""
FEWEST_HOLES = 4
"""Of a lattice that is all one piece."""
TIE = 0.12
"""Of its length: a stem that passes this near to a prop is tied to it."""
TIED_FREEDOM = (0.3, 0.3, 0.6)
"""How much of its trunk's, limb's and branch's sway such a stem keeps."""


class Bars(NamedTuple):
    """Rods, laths and flat strips. (bars, ...) each."""

    piece: Ints
    start: Floats
    end: Floats
    radius: Floats
    touches: Bools
    """(bars, bars)"""


class _Family(NamedTuple):
    carrier: Ints
    """(pieces,) the one that each grows on, or -1."""
    ends: Floats
    """(2, pieces, 3) where it does so, and where its stem ends if it has one."""


def find_bars(pieces: Pieces) -> Bars:
    could_be = np.isin(pieces.mark, (Role.UNKNOWN, Role.RIGID)) & (pieces.stack == 0)
    could_be &= (pieces.size > 0.05 * pieces.top.max()) & (pieces.area < 0.6 * pieces.size**2)
    rows, points = np.flatnonzero(could_be), np.flatnonzero(could_be[pieces.piece])
    row, count = np.searchsorted(rows, pieces.piece[points]), len(rows)
    middle, axes = _principal_axes(pieces.position[points], row, count)
    axis, arm = axes[:, :, 2], pieces.position[points] - middle[row]
    along, away = dot(arm, axis[row]), norm(across(arm, axis[row]))
    low, high = extreme_by(row, along, count, np.minimum), extreme_by(row, along, count)
    share = (along - low[row]) / (high - low)[row]
    radius, *ends = (extreme_by(row, away * of, count) for of in (1, share < 0.3, share > 0.7))
    # What is bent has less surface than the straight thing that would hold it.
    perimeter = radius * np.where(pieces.rim[rows] > 1.9 * (high - low), 1.7, 3.8)
    is_bar = (np.minimum(*ends) > EVEN * radius) & (pieces.area[rows] > perimeter * (high - low))
    kept = np.flatnonzero(is_bar & (high - low > SLENDER * radius))
    kept = kept[np.argsort((low - high)[kept])[:MOST_BARS]]
    start, end = ((middle + axis * reach[:, None])[kept] for reach in (low, high))
    touches = _gaps(start, end) < 1.5 * (radius[kept, None] + radius[kept])
    return Bars(rows[kept], start, end, radius[kept], touches & ~np.eye(len(kept), dtype=bool))


def find_lattices(pieces: Pieces, bars: Bars, nearest: Nearest) -> Bools:
    """(pieces,) no plant closes its stems into a grid."""
    axis = unit(bars.end - bars.start)
    is_parallel = (np.abs(dot(axis[:, None], axis)) > 0.995) & ~bars.touches
    np.fill_diagonal(is_parallel, False)
    touches = bars.touches.astype(np.float32)
    is_in_grid = (is_parallel & (touches @ touches >= 2)).any(axis=1)
    group = components(len(axis), *np.nonzero(bars.touches))
    is_fixed = np.bincount(group, is_in_grid) > 0.5 * np.bincount(group)
    is_lattice = np.zeros(len(pieces), bool)
    is_lattice[bars.piece] = is_fixed = is_fixed[group]

    # Its border may be bent, or mitred into one piece. Most of its bars end on that.
    ends = np.vstack([bars.start[is_fixed], bars.end[is_fixed]])
    reach = np.tile(2.5 * bars.radius[is_fixed], 2)
    is_wide = (pieces.size > pieces.size[is_lattice].max(initial=0) / 2) & ~is_lattice
    rows = np.flatnonzero(is_wide & (pieces.mark == 0) & is_fixed.any())
    for piece in rows[np.argsort(-pieces.size[rows])[:MOST_BORDERS]]:
        edges = pieces.edges_of(np.arange(len(pieces)) == piece)
        is_met = gaps_to_edges(nearest, edges, reach.min(), ends) < reach
        is_lattice[piece] = is_met.sum() >= max(3, 0.15 * len(ends))

    is_pierced = pieces.stands & (pieces.mark == 0) & (pieces.stack == 0)
    for piece in np.flatnonzero(is_pierced & (pieces.euler <= 1 - FEWEST_HOLES)):
        points = pieces.position[pieces.piece == piece]
        _, (axes,) = _principal_axes(points, np.zeros(len(points), np.int64), 1)
        depth, width = (np.ptp(dot(points, way)) for way in axes.T[:2])
        is_lattice[piece] = depth < 0.12 * width and abs(axes[2, 0]) < 0.3
    return is_lattice


def find_stakes(pieces: Pieces, kind: Ints, bars: Bars, frame: Frame, nearest: Nearest) -> Bools:
    """(pieces,) with their rails, hoops and labels, given a frame that took them all for stems."""
    radius = sum_by(bars.piece, bars.radius, len(pieces))
    is_rod = (radius > 0) & pieces.stands & (pieces.rim < pieces.size)
    is_stake: Bools = is_rod & (pieces.mark == Role.RIGID)
    is_post = is_rod & (kind <= Kind.FROND) & (pieces.top - pieces.bottom > 0.7 * pieces.size)
    if not (is_post | is_stake).any() or (frame.piece < 0).any():
        return is_stake
    family = _family(pieces, kind, frame, nearest)
    is_stake |= _needless(pieces, kind, is_post, radius, frame, family, nearest)

    # A rail between a stake and its tree may have been taken for a limb.
    is_bare = (family.carrier >= 0) & ~np.isin(np.arange(len(pieces)), family.carrier)
    is_rail = (is_bare | is_stake | (pieces.mark == Role.RIGID))[bars.piece]
    group = components(len(is_rail), *np.nonzero(bars.touches & is_rail & is_rail[:, None]))
    is_stake[bars.piece] = np.bincount(group, is_stake[bars.piece])[group] > 0
    if is_stake.any() and len(points := np.flatnonzero(pieces.is_hoop[pieces.piece])):
        edges, hoop = pieces.edges_of(is_stake), pieces.piece[points]
        gap = gaps_to_edges(nearest, edges, pieces.ground_band, pieces.position[points])
        is_stake[hoop[gap < 0.15 * pieces.size[hoop]]] = True
    return is_stake


def tied_stems(skeleton: Skeleton, pieces: Pieces, is_prop: Bools, nearest: Nearest) -> Bools:
    """(stems,) the trunks and limbs that run beside a prop, and the trunks of such limbs."""
    is_tied, stems = np.zeros(skeleton.stems, bool), np.flatnonzero(skeleton.level <= 1)
    if is_prop.any():
        middle = skeleton.point_at(skeleton.site_at(stems, skeleton.length[stems] / 3))
        gap = gaps_to_edges(nearest, pieces.edges_of(is_prop), pieces.ground_band, middle)
        is_tied[stems] = gap < TIE * skeleton.length[stems]
        is_tied[ancestor_at(skeleton, 0)[is_tied]] = True
    return is_tied


def tied_freedom(skeleton: Skeleton, is_tied: Bools) -> Floats:
    """(nodes, 3) the share of each mode that the ties leave."""
    ancestors = np.column_stack([ancestor_at(skeleton, level) for level in (0, 1, 1)])
    return np.where(is_tied[ancestors], TIED_FREEDOM, 1)[skeleton.stem]


def _family(pieces: Pieces, kind: Ints, frame: Frame, nearest: Nearest) -> _Family:
    skeleton, hung = frame.skeleton, hang(pieces, kind, frame.skeleton, nearest)
    hangs, ends = (kind >= Kind.RIGID) & (hung.site > 0), np.stack([hung.anchor] * 2)
    carrier = np.where(hangs, frame.piece[skeleton.stem_at(hung.site)], -1)
    piece, stem = np.unique(frame.piece, return_index=True)
    carrier[piece] = np.append(frame.piece, -1)[skeleton.parent[stem]]
    ends[:, piece] = skeleton.position[[skeleton.base[stem], skeleton.tip[stem]]]
    return _Family(carrier, ends)


def _needless(
    pieces: Pieces,
    kind: Ints,
    is_post: Bools,
    radius: Floats,
    frame: Frame,
    family: _Family,
    nearest: Nearest,
) -> Bools:
    """(pieces,) posts whose leaves might as well grow on the plant beside them, and their fittings.

    `radius` is a bar's, or else 0.
    """
    count, (carrier, ends), plant = len(pieces), family, tops(family.carrier)
    is_made, could_be = (radius > 0) | pieces.is_hoop, is_post & (carrier < 0)
    load = sum_by(plant, pieces.area * ~is_made * (carrier >= 0), count)
    if is_post[load.argmax()] and load.any():
        could_be &= load < 0.5 * load.max()
    is_host = ~could_be & (kind <= Kind.FROND) & ((load > 0) | (kind == Kind.TUBE))
    if not (hosts := is_host[plant[frame.piece]]).any():
        return np.zeros(count, bool)

    # An orphan is on a post, and has no other stem near it.
    borne, is_orphan = tops(np.where(is_made[carrier], -1, carrier)), np.zeros(count, bool)
    first = np.flatnonzero(could_be[plant] & ~is_made & (borne == np.arange(count)))
    _, own = nearest_sites(frame.skeleton, ends[0, first], nearest)
    _, other = nearest_sites(frame.skeleton, ends[:, first].reshape(-1, 3), nearest, among=hosts)
    slack = 3 * radius[plant[first]] + 0.1 * pieces.size[first]
    is_orphan[first] = other.reshape(2, -1).min(axis=0) > own + slack
    could_be &= sum_by(plant, pieces.area * is_orphan[borne], count) < 0.5 * pieces.area
    is_head = is_orphan & (pieces.top > pieces.top[plant]) & (pieces.size > 5 * radius[plant])
    could_be[plant[is_head]] = False

    # A bare rod among others like it that bear flowers is a reed.
    stalks, posts = np.flatnonzero(is_post & ~could_be), np.flatnonzero(could_be)
    unlike = [np.abs(np.log(of[posts, None] / of[stalks])) for of in (radius, pieces.size)]
    could_be[posts] = (np.maximum(*unlike) > 0.25).all(axis=1)
    is_needless: Bools = could_be[plant] & (is_made | is_orphan)[borne]
    return is_needless


def _principal_axes(points: Floats, group: Ints, groups: int) -> tuple[Floats, Floats]:
    """Each group's middle, and its (groups, 3, 3) axes in columns, the longest last."""
    middle = mean_by(group, points, groups)
    arm = points - middle[group]
    return middle, np.linalg.eigh(covariance_by(group, arm, arm))[1]


def _gaps(start: Floats, end: Floats) -> Floats:
    """(segments, segments) how near each comes to each."""
    axis = unit(end - start)
    # Seen along one segment, the other is nearest to it where it passes the origin.
    one, other = (across(ends - start[:, None], axis[:, None]) for ends in (start, end))
    along, _ = project(one, other, np.zeros(3))
    gaps = project(start[:, None], end[:, None], start + (end - start) * along[..., None])[1]
    least: Floats = np.minimum(gaps, gaps.T)
    return least
