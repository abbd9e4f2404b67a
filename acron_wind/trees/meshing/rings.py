"""The rings of vertices along each stem, and the faces between them."""

from dataclasses import dataclass, field

import numpy as np

from ...core.arrays import TAU, Bools, Floats, Ints, mix, ragged, starts
from ...core.tables import Table, filled
from ...skeleton import Skeleton, StemEnd, StemKind
from .bole import Boles, is_blunt
from .junctions import Junctions

COLLAR_SIDES, ROUNDED_SIDES = 5, 8
"""A stem with so many sides gets a collar, and a rounded one. Thinner ones start in the parent."""
HERO_SIDES = 12
"""A trunk with so many has twice as many about its foot, and more rings there."""
SOLE = -0.9
FOOT_RINGS = np.array([0.25, 0.6, 1.1, 1.8, 2.8, 4.2])
"""In radii up a trunk: its closed bottom, and the rings that shape its foot."""
DOUBLED_RINGS = 8
FINE_SPACING, FINE_SHARE, FINE_HEIGHT = 0.016, 1 / 48, 6.0
"""A fine mesh's vertices are so many metres apart near the ground, or this share of the trunk's
radius if that is more. They are twice as far apart so many metres up."""
FINE_ELONGATION = 1.8
"""Bark changes more slowly along a stem than round it."""
PLAIN = 2.0


@dataclass(frozen=True)
class Rings(Table):
    """Stem after stem, base to tip. The point that closes an end is a ring of one vertex."""

    stem: Ints
    distance: Floats
    vertices: Ints
    collar: Floats = field(default_factory=filled(PLAIN))
    """0 on a collar's rim, 1 at its neck, and PLAIN once the rings are square to the stem."""
    scale: Floats = field(default_factory=filled(1.0))
    """Under 1 on the face of a cut."""


def extra_triangles(skeleton: Skeleton, sides: Ints, segments: Ints) -> Ints:
    """(stems,) the most that come on top of a ring for each node, in a mesh that is not fine."""
    is_hero = sides >= HERO_SIDES
    foot = np.where(is_hero, 2 + len(FOOT_RINGS) + DOUBLED_RINGS, 2 + len(FOOT_RINGS[1::2]))
    collar = (sides >= COLLAR_SIDES) + 2 * (sides >= ROUNDED_SIDES)
    tip = is_blunt(skeleton, segments) * (1 + (skeleton.end != StemEnd.TAPERED))
    triangles: Ints = 2 * sides * (np.where(skeleton.level == 0, foot, collar) + tip)
    return triangles


def fine_spacing(skeleton: Skeleton, height: Floats) -> Floats:
    """Metres between the vertices of a fine mesh."""
    spacing = max(FINE_SPACING, FINE_SHARE * float(skeleton.radius.max()))
    growth = np.maximum(height, 0) / (FINE_HEIGHT * spacing / FINE_SPACING)
    spaced: Floats = spacing * (1 + growth)
    return spaced


def collared_stems(boles: Boles) -> Ints:
    """A frond has none: it is a leaf's stalk, and bends just where a collar would be."""
    is_branch = (boles.skeleton.level > 0) & (boles.skeleton.kind != StemKind.FROND)
    return np.flatnonzero(is_branch & (boles.sides >= COLLAR_SIDES))


def place_rings(boles: Boles, junctions: Junctions) -> Rings:
    skeleton, sides = boles.skeleton, boles.sides
    along = _along(boles)
    clear = np.full(skeleton.stems, -np.inf)
    clear[junctions.stem] = junctions.clear + 0.15 * (junctions.clear - junctions.exit)
    along = along.take(along.distance > clear[along.stem])
    rings = Rings.join(
        [_soles(boles), _collars(boles, junctions), along, _feet(boles), _ends(boles)]
    )
    # Complex numbers sort by their real parts first, in one pass over these few sorted runs.
    rings = rings.take(np.argsort(rings.stem + 1j * rings.distance, kind="stable"))
    if not boles.is_fine:
        rank = np.arange(len(rings)) - np.searchsorted(rings.stem, rings.stem)
        is_hero = (skeleton.level == 0) & (sides >= HERO_SIDES)
        rings.vertices[is_hero[rings.stem] & (rank <= DOUBLED_RINGS) & (rings.vertices > 1)] *= 2
    return rings


def ring_faces(rings: Rings) -> tuple[Ints, Bools, Ints]:
    """(faces, 4) vertices, of which a triangle repeats one; the corners where a ring comes
    back to its first vertex; and each face's lower ring."""
    lower = np.flatnonzero(rings.stem[:-1] == rings.stem[1:])
    most = np.maximum(rings.vertices[lower], rings.vertices[lower + 1])
    band, side = ragged(most)
    first = starts(rings.vertices).astype(np.int32)
    ring, most, side = lower[band], most.astype(np.int32)[band], side.astype(np.int32)
    vertex, is_closing = np.empty((len(ring), 4), np.int32), np.empty((len(ring), 4), bool)
    for up, corners in enumerate(((0, 1), (3, 2))):
        count, start = rings.vertices.astype(np.int32)[ring + up], first[ring + up]
        for on, corner in enumerate(corners):
            step = ((side + on) * count + most // 2) // most
            is_closing[:, corner] = has_come_round = step == count
            vertex[:, corner] = start + step * ~has_come_round
    return vertex, is_closing, ring


def _sides_at(boles: Boles, stem: Ints, distance: Floats) -> Ints:
    """A fine mesh spaces its vertices evenly, and so drops sides as a stem thins."""
    skeleton, sides = boles.skeleton, boles.sides[stem]
    if not boles.is_fine:
        return sides
    site = skeleton.site_at(stem, distance)
    radius, height = (
        skeleton.sample(of, site) for of in (skeleton.radius, skeleton.position[:, 2])
    )
    is_trunk = skeleton.level[stem] == 0
    spread = 1 + is_trunk * boles.foot.flare * np.exp(-np.maximum(distance, 0) / (2 * radius))
    even = TAU * radius * spread / fine_spacing(skeleton, height)
    least = np.maximum(sides * np.sqrt(radius / boles.girth[stem]), np.where(is_trunk, 16, 4))
    # In steps, so that most bands are all quads.
    wanted = 1.2 ** np.rint(np.log(np.maximum(even, least)) / np.log(1.2))
    count: Ints = np.maximum(np.rint(wanted).astype(np.int64), np.minimum(sides, 6))
    return count


def _along(boles: Boles) -> Rings:
    """One at each node but the last, and in a fine mesh more between those of thick wood."""
    skeleton = boles.skeleton
    count = np.ones(len(skeleton.stem), np.int64)
    step = np.roll(skeleton.step, -1)
    if boles.is_fine:
        spacing = fine_spacing(skeleton, skeleton.position[:, 2])
        is_thick = skeleton.radius > 1.6 * spacing
        count = np.maximum(np.rint(step * is_thick / (FINE_ELONGATION * spacing)), 1).astype(
            np.int64
        )
    count[skeleton.tip] = 0
    node, rank = ragged(count)
    stem, distance = skeleton.stem[node], skeleton.distance[node] + step[node] * rank / count[node]
    return Rings(stem, distance, _sides_at(boles, stem, distance))


def _collars(boles: Boles, at: Junctions) -> Rings:
    sides = _sides_at(boles, at.stem, at.exit)
    if boles.is_fine:
        height = boles.skeleton.position[boles.skeleton.base[at.stem], 2]
        spacing = FINE_ELONGATION * fine_spacing(boles.skeleton, height)
        fillet = np.clip(1.8 * at.radius / spacing, 2, 14).astype(np.int64) + (
            sides >= ROUNDED_SIDES
        )
        easing = np.clip((at.clear - at.exit) / spacing, 1, 40).astype(np.int64)
    else:
        fillet, easing = 2 * (sides >= ROUNDED_SIDES), np.ones(len(at), np.int64)
    row, rank = ragged(1 + fillet + easing)
    fillet, easing = fillet[row], easing[row]
    collar = np.where(rank <= fillet, rank / fillet.clip(1), 1 + (rank - fillet) / easing)
    # The rim stays with the parent, so it counts as the stem's very base.
    neck = at.neck(np.array(np.pi / 2))[row]
    distance = np.where(collar < 1, neck * collar, mix(neck, at.clear[row], collar - 1))
    return Rings(at.stem[row], distance, sides[row], collar)


def _soles(boles: Boles) -> Rings:
    trunks = boles.skeleton.generations[0]
    depth = np.array([1, 1, 0.35, 0.2, 0.12, 0.05] if boles.is_fine else [1, 1]) * SOLE
    stem, distance = trunks.repeat(len(depth)), np.outer(boles.girth[trunks], depth).ravel()
    is_point = np.arange(len(stem)) % len(depth) == 0
    return Rings(stem, distance, np.where(is_point, 1, _sides_at(boles, stem, distance)))


def _feet(boles: Boles) -> Rings:
    skeleton, trunks = (
        boles.skeleton,
        boles.skeleton.generations[0][: None if not boles.is_fine else 0],
    )
    stem, rank = trunks.repeat(len(FOOT_RINGS)), np.tile(np.arange(len(FOOT_RINGS)), len(trunks))
    distance = boles.girth[stem] * FOOT_RINGS[rank] * max(boles.foot.height, 0.7)
    site = skeleton.site_at(stem, distance)
    # Rings that crowd a node would leave slivers.
    from_node = np.abs(skeleton.distance[np.rint(site).astype(np.int64)] - distance)
    is_kept = (from_node > 0.12 * distance) & (distance < 0.4 * skeleton.length[stem])
    is_kept &= (boles.sides[stem] >= HERO_SIDES) | (rank % 2 == 1)
    return Rings(stem, distance, boles.sides[stem]).take(is_kept)


def _ends(boles: Boles) -> Rings:
    """A blunt stem's last full ring, a ring within the face of a cut, and every stem's point."""
    skeleton = boles.skeleton
    stems, is_cut = np.arange(skeleton.stems), skeleton.end != StemEnd.TAPERED
    shy = np.minimum(0.03 * skeleton.step[skeleton.tip], skeleton.radius[skeleton.tip]) * ~is_cut
    sides = _sides_at(boles, stems, skeleton.length)
    # The point stands clear of the spray that starts at the tip, or the two would weld.
    bud = 0.2 * skeleton.radius[skeleton.tip] * ~is_cut
    inner = np.where(skeleton.end == StemEnd.SAWN, 0.9, 0.6)
    return Rings.join(
        [
            Rings(stems, skeleton.length - shy, sides).take(boles.is_blunt),
            Rings(stems, skeleton.length, sides, scale=inner).take(is_cut),
            Rings(stems, skeleton.length + bud, np.ones_like(sides), scale=np.array(0.0)),
        ]
    )
