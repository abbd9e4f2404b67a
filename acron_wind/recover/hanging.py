"""Hanging cards and rigid pieces on the stem that each is nearest to."""

from typing import NamedTuple

import numpy as np

from ..core.arrays import Bools, Floats, Ints, dot, norm, sum_by, unit
from ..core.groups import extreme_by, least_by, mean_by
from ..core.polylines import project
from ..skeleton import Skeleton
from .search import Nearest, near_segments
from .sorting import Kind
from .soup import Pieces

SIMPLE_RIM = 8
"""A card with no more edges round it than this may hang by the middle or an end of any."""
SAMPLES_A_SIZE = 300
TOUCHING = 0.005
"""Of a piece's size."""
MOST_LARGE, CROWD = 4000, 16000
"""Only so many of the largest pieces are searched from in all their places, and none that is
about the size of so many others."""
CLINGING = 4
"""Of a trunk's radius: nothing that is larger clings to its bark."""
WIDE_SEAM = 0.15
"""Of a card's size. One that is welded on along more than this would tear if it trailed."""
ROUND = 0.48
"""Area over size squared. A square has a half."""


class Hung(NamedTuple):
    """(pieces, ...) each, and of use for cards and rigid pieces only."""

    anchor: Floats
    site: Floats
    is_loose: Bools
    """Whether it is held at only one place on its rim, and so can trail in the wind."""


def hang(pieces: Pieces, kind: Ints, skeleton: Skeleton, nearest: Nearest) -> Hung:
    anchor, site, hangs = pieces.centre.copy(), np.zeros(len(pieces)), kind >= Kind.RIGID
    if not len(hung := np.flatnonzero(hangs)):
        return Hung(anchor, site, hangs)
    seam, seam_size = _seams(pieces)
    sewn = np.flatnonzero(hangs & (seam_size >= 0))
    owner, places = _places(pieces, hangs & (seam_size < 0))
    owner, places = np.append(owner, sewn), np.vstack([places, seam[sewn]])
    found, distance = _sites_of_places(pieces, owner, places, skeleton, nearest)
    best = least_by(owner, distance, len(pieces))
    anchor[hung], site[hung] = places[best[hung]], found[best[hung]]
    is_loose = seam_size < WIDE_SEAM * pieces.size

    # A stem may pass through the middle of a daisy's disc, or all along a picture of its stalk.
    height, fullness = pieces.top.max(), pieces.area / pieces.size**2
    is_round = (fullness > ROUND) & (pieces.size > 0.05 * height)
    if len(wide := np.flatnonzero((kind == Kind.CARD) & (is_round | (pieces.size > 0.3 * height)))):
        at_middle, away = nearest_sites(skeleton, pieces.centre[wide], nearest)
        is_threaded = away < 0.06 * pieces.size[wide]
        threaded = wide[is_threaded]
        anchor[threaded], site[threaded] = pieces.centre[threaded], at_middle[is_threaded]
        is_loose[threaded] = False

    clinging, on_trunk = _clinging(pieces, kind, skeleton, nearest)
    site[clinging] = on_trunk

    # Pots, rocks, and grass at a tree's foot, stay with the ground.
    is_apart = (kind[hung] == Kind.RIGID) | (distance[best[hung]] > pieces.size[hung])
    lying = hung[(pieces.stands[hung] & is_apart) | (kind[hung] == Kind.FIXED)]
    anchor[lying, :2], anchor[lying, 2] = pieces.centre[lying, :2], pieces.bottom[lying]
    site[lying] = 0
    return Hung(anchor, site, is_loose)


def nearest_sites(
    skeleton: Skeleton, points: Floats, nearest: Nearest, k: int = 1, among: Bools | None = None
) -> tuple[Floats, Floats]:
    """The sites, and how far each point is from its own. `among` is (stems,), or else all."""
    nodes = np.delete(np.arange(len(skeleton.stem)), skeleton.tip)
    nodes = nodes if among is None else nodes[among[skeleton.stem[nodes]]]
    spacing = max(map(np.ptp, skeleton.position.T)) / SAMPLES_A_SIZE
    ends = skeleton.position[nodes], skeleton.position[nodes + 1]
    hit = near_segments(nearest, *ends, spacing, points, k)
    segment, along, distance = (v[np.arange(len(points)), hit.distance.argmin(axis=1)] for v in hit)
    return nodes[segment] + along, distance


def _clinging(
    pieces: Pieces, kind: Ints, skeleton: Skeleton, nearest: Nearest
) -> tuple[Ints, Floats]:
    """Scales and bunches of nuts keep to the trunk, though a frond may pass nearer than its middle.

    Returns those pieces, and their sites.
    """
    is_trunk = skeleton.level == 0
    nodes = skeleton.position[is_trunk[skeleton.stem]]
    thickest = skeleton.radius[is_trunk[skeleton.stem]].max()
    reach = (CLINGING + 2) * thickest
    is_near = (pieces.centre > nodes.min(axis=0) - reach) & (
        pieces.centre < nodes.max(axis=0) + reach
    )
    is_small = (kind >= Kind.RIGID) & (pieces.size < CLINGING * thickest)
    small = np.flatnonzero(is_small & is_near.all(axis=1))
    site, away = nearest_sites(skeleton, pieces.centre[small], nearest, among=is_trunk)
    radius, size = skeleton.sample(skeleton.radius, site), pieces.size[small]
    clings = (away < 2 * radius + size * (kind[small] == Kind.RIGID)) & (size < CLINGING * radius)
    return small[clings], site[clings]


def _sites_of_places(
    pieces: Pieces, owner: Ints, places: Floats, skeleton: Skeleton, nearest: Nearest
) -> tuple[Floats, Floats]:
    """As `nearest_sites`, with a search from each place only where that could matter."""
    count, size = len(pieces), pieces.size[owner]
    # Most leaves touch a stem with one end, and the rest are near the stem that an end is near.
    ends = _ends(pieces, owner, places)
    sites, gaps = nearest_sites(skeleton, places[ends.ravel()], nearest)
    site = np.choose(gaps.reshape(2, -1).argmin(axis=0), sites.reshape(2, -1))
    node = np.zeros(count, np.int64)
    node[owner[ends[0]]] = np.minimum(site, skeleton.tip[skeleton.stem_at(site)] - 1)
    start, end = (skeleton.position.take(node[owner] + step, axis=0) for step in (0, 1))
    along, distance = project(start, end, places)
    found = node[owner] + along

    sizes = np.sort(np.append(pieces.size, np.zeros(CROWD)))
    is_large = pieces.size > max(sizes[-MOST_LARGE], 1.2 * sizes[-CROWD], pieces.ground_band / 2)
    # In thick foliage the first stem found may only pass by, so near misses get a second look.
    for k, margin in ((1, np.inf), (6, 0.3)):
        least = extreme_by(owner, distance, count, np.minimum)[owner]
        is_doubtful = (least > TOUCHING * size) & (distance < least + margin * size)
        if len(rows := np.flatnonzero(is_doubtful & is_large[owner])):
            among = _stems_within(skeleton, places[rows], float(distance[rows].max()))
            found[rows], distance[rows] = nearest_sites(skeleton, places[rows], nearest, k, among)
    return found, distance


def _stems_within(skeleton: Skeleton, points: Floats, reach: float) -> Bools:
    """(stems,) at least those that pass so near to the box round the points."""
    margin = (reach + skeleton.step)[:, None]
    is_near = skeleton.position >= points.min(axis=0) - margin
    is_near &= skeleton.position <= points.max(axis=0) + margin
    return np.bincount(skeleton.stem, is_near.all(axis=1)) > 0


def _ends(pieces: Pieces, owner: Ints, places: Floats) -> Ints:
    """(2, owners) the rows of the places at either end of each one's length."""
    arm = places - pieces.centre.take(owner, axis=0)
    squared = dot(arm, arm)
    axis: Floats = arm[least_by(owner, -squared, len(pieces))]
    # A step towards the principal axis, since a rectangle's furthest place is a corner.
    axis = unit(sum_by(owner, arm * dot(arm, axis.take(owner, axis=0))[:, None], len(pieces)))
    along = dot(arm, axis.take(owner, axis=0))
    aside = np.sqrt(np.maximum(squared - along**2, 0))
    ends = np.array([least_by(owner, aside + way, len(pieces)) for way in (along, -along)])
    return ends[:, ends[0] >= 0]


def _seams(pieces: Pieces) -> tuple[Floats, Floats]:
    """The middle of the points that each piece shares with others, and their span, or -1."""
    points = np.flatnonzero(np.bincount(pieces.weld)[pieces.weld] > 1)
    piece, position = pieces.piece[points], pieces.position[points]
    count = np.bincount(piece, minlength=len(pieces))
    middle = mean_by(piece, position, len(pieces))
    span = 2 * extreme_by(piece, norm(position - middle[piece]), len(pieces))
    return middle, np.where(count > 0, span, -1)


def _places(pieces: Pieces, hangs: Bools) -> tuple[Ints, Floats]:
    """Where each piece might be attached."""
    rim_edges = np.bincount(pieces.edge_piece, pieces.is_rim, len(pieces))
    is_simple = hangs & (rim_edges > 0) & (rim_edges <= SIMPLE_RIM)
    rim = pieces.edges[pieces.is_rim & is_simple[pieces.edge_piece]]
    corners = np.flatnonzero(is_simple[pieces.piece])

    # Any other hangs by one of its two ends, or of its two sides.
    points = np.flatnonzero((hangs & ~is_simple)[pieces.piece])
    piece, arm = pieces.piece[points], (pieces.position - pieces.centre[pieces.piece])[points]
    for _ in range(2 if len(points) else 0):
        far = least_by(piece, -norm(arm), len(pieces))
        axis = unit(arm[far])[piece]
        opposite = least_by(piece, dot(arm, axis), len(pieces))
        corners = np.concatenate([corners, points[far[far >= 0]], points[opposite[far >= 0]]])
        arm = arm - axis * dot(arm, axis)[:, None]
    owner = pieces.piece[np.append(rim[:, 0], corners)]
    return owner, np.vstack(
        [pieces.position.take(rim.T, axis=0).mean(axis=0), pieces.position[corners]]
    )
