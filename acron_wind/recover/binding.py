"""Binding a plant's points to its skeleton, or to the skeleton of its curves or a finer level."""

from dataclasses import replace

import numpy as np

from ..core import keys
from ..core.arrays import Bools, Floats, Ints, norm, smoothstep, sum_by, unit
from ..core.groups import extreme_by, least_by, mean_by
from ..core.polylines import project
from ..skeleton import OrganKind, Skeleton, StemKind, ancestor_at, inherit, path_sum
from ..wind import Binding, twig_weights
from ..wind.binding import CARD_FLUTTER
from ..wind.formula import MODES
from .frame import Frame
from .hanging import Hung, nearest_sites
from .search import Nearest
from .sorting import Kind
from .soup import Pieces

LUMP_SITE = 0.1
"""The share of its stem's length at which a solid lump of foliage is held."""
HELD_FLUTTER = 0.3
"""The share of its flutter that a card keeps if it is not loose."""


def matched_sites(own: Skeleton, known: Skeleton, nearest: Nearest) -> Floats:
    """(own nodes,) sites on the known skeleton. Each stem keeps to the one that it is mostly on."""
    site, _ = nearest_sites(known, own.position, nearest, 4)
    pairs, pair = np.unique(own.stem * known.stems + known.stem_at(site), return_inverse=True)
    # Every stem that meets at a fork is as near to it, so a stem's base has no vote.
    votes = np.bincount(pair, np.sqrt(own.distance) * known.sample(known.radius, site) ** 0.25)
    stem = (pairs % known.stems)[least_by(pairs // known.stems, -votes, own.stems)]
    stem = np.where(own.level == 0, ancestor_at(known, 0)[stem], stem)[own.stem]
    site = np.where(known.stem_at(site) == stem, site, known.site_at(stem, own.distance))
    node = np.minimum(site.astype(np.int64), known.tip[stem] - 1)
    along, _ = project(known.position[node], known.position[node + 1], own.position)
    return node + along


def node_freedom(skeleton: Skeleton, pieces: Pieces, frame: Frame, match: Floats | None) -> Floats:
    """(nodes, 3) the share of each mode that is left, if it starts afresh beyond any held stem."""
    points = np.flatnonzero(frame.site >= 0)
    if not pieces.hold[points].any():
        return np.ones((len(skeleton.stem), MODES))
    from_ground = path_sum(skeleton, skeleton.step)
    bases = [skeleton.base[ancestor_at(skeleton, level)[skeleton.stem]] for level in range(MODES)]
    reached = skeleton.level[skeleton.stem, None] >= np.arange(MODES)
    weights = (from_ground[:, None] - from_ground[np.column_stack(bases)]) ** 2 * reached
    site = frame.site[points] if match is None else frame.skeleton.sample(match, frame.site[points])
    node, nodes = np.rint(site).astype(np.int64), len(weights)
    seen = np.unique(node)
    hold = mean_by(node, pieces.hold[points])[seen]
    # A node with no vertices of its own is held as its neighbours are.
    free = 1 - np.interp(np.arange(nodes), seen, hold)[:, None]

    own = free.copy()
    # Each node keeps its share of its own growth and of what comes up to it, found by doubling.
    before = np.where(skeleton.previous == np.arange(nodes), -1, skeleton.previous)
    held = free * (weights - weights[skeleton.previous])
    while len(rows := np.flatnonzero(before >= 0)):
        held[rows] += free[rows] * held[before[rows]]
        free[rows] *= free[before[rows]]
        before[rows] = before[before[rows]]
    return np.where(weights > 0, held / weights.clip(1e-20), own).clip(0, 1)


def with_roots(skeleton: Skeleton) -> Skeleton:
    """A root is a bare stem that leaves a trunk's foot, or the ground, and does not rise."""
    z, trunk, stems = skeleton.position[:, 2], ancestor_at(skeleton, 0), skeleton.stems
    start = z[skeleton.base]
    is_at_foot = start - start[trunk] < 0.1 * skeleton.length[trunk]
    is_root = is_at_foot & (extreme_by(skeleton.stem, z, stems) - start < 0.15 * skeleton.length)
    for level in (0, 1):
        is_root[ancestor_at(skeleton, level)[skeleton.stem_at(skeleton.organs.site)]] = False
    is_root[0] = False
    is_root = inherit(skeleton, is_root & (skeleton.level <= 1))
    return replace(skeleton, kind=np.where(is_root, np.int8(StemKind.ROOT), skeleton.kind))


def bind(
    pieces: Pieces,
    kind: Ints,
    frame: Frame,
    hung: Hung,
    skeleton: Skeleton,
    freedom: Floats,
    match: Floats | None,
    is_laden: Bools,
) -> tuple[Binding, Ints]:
    """A row for each point on a stem and then one for each piece, and each point's row."""
    own, points = frame.skeleton, np.flatnonzero(frame.site >= 0)
    site, piece, free = frame.site[points], pieces.piece[points], 1 - pieces.hold[points]
    stem, twig = own.stem_at(site), twig_weights(skeleton)
    # A solid lump of foliage would tear if it bent, so it rocks on its limb in one piece.
    is_alone = np.bincount(frame.piece + 1, minlength=len(pieces) + 1)[piece + 1] == 1
    is_lump = (kind[piece] == Kind.CROWN) & is_alone & (own.level[stem] > 0)
    held_at = own.site_at(np.arange(own.stems), LUMP_SITE * own.length)
    site = np.where(is_lump, held_at[stem], site)
    if match is None:
        bearer = own.stem_at(hung.site)
        is_on_lump = np.isin(bearer, stem[is_lump])
        hung = hung._replace(site=np.where(is_on_lump, held_at[bearer], hung.site))
    known_site = site if match is None else own.sample(match, site)
    if match is not None:
        twig = np.zeros(len(match))

    # A frond also turns about its base as a card does, but for the part that holds it.
    out = own.sample(own.distance, site) / own.length[stem]
    is_twig = (kind[piece] == Kind.TUBE) & (frame.piece[stem] == piece)
    turn = CARD_FLUTTER * smoothstep(0.0, 0.4, out) * (kind[piece] == Kind.FROND)
    # What it carries could not follow that, and nor could its midrib.
    turn *= ~is_laden[stem] & (frame.piece[stem] == piece)
    # A bush that sits on the ground leans over, and does not rock off it.
    is_bush = (kind[piece] == Kind.CROWN) & (own.level[stem] == 0) & pieces.stands[piece]
    lean = np.where(is_bush, smoothstep(-0.1, 0.9, out) * (out > 0), 1)
    on_stems = Binding(
        stem=skeleton.stem_at(known_site),
        site=known_site,
        free=skeleton.sample(freedom, known_site) * (free * lean)[:, None],
        hinge=own.point_at(site),
        heading=np.zeros((len(site), 3)),
        anchor=own.position[own.base[stem]],
        flutter=(turn + own.sample(twig, site) * is_twig) * free,
        card=pieces.size[piece] * (kind[piece] != Kind.TUBE),
        detune=keys.uniform(keys.from_seed(0), "detune", piece),
        organ=np.int8(OrganKind.LEAF) * (kind[piece] != Kind.TUBE),
    )
    is_card, arm = kind == Kind.CARD, norm(pieces.position - hung.anchor[pieces.piece])
    free = 1 - mean_by(pieces.piece, pieces.hold)
    length = extreme_by(pieces.piece, arm, len(pieces)) * is_card
    middle = sum_by(pieces.piece, pieces.position - hung.anchor[pieces.piece], len(pieces))
    whole = Binding(
        stem=skeleton.stem_at(hung.site),
        site=hung.site,
        free=skeleton.sample(freedom, hung.site) * free[:, None],
        hinge=hung.anchor,
        heading=unit(middle) * (length * hung.is_loose)[:, None],
        anchor=hung.anchor,
        flutter=CARD_FLUTTER * is_card * free * np.where(hung.is_loose, 1, HELD_FLUTTER),
        card=length,
        detune=keys.uniform(keys.from_seed(0), "detune", np.arange(len(pieces))),
        organ=np.int8(OrganKind.LEAF) * is_card,
    )
    row = len(points) + pieces.piece
    row[points] = np.arange(len(points))
    return Binding.join([on_stems, whole]), row
