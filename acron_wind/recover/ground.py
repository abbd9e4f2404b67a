"""What a plant stands in: the ground, a pot, a box, a mound of soil or a hanging basket."""

from dataclasses import replace

import numpy as np

from ..core.arrays import Bools, Floats, Ints, dot, norm
from ..core.groups import extreme_by
from .search import Nearest
from .soup import Pieces, Role

POT, VASE, BED = 1.3, 0.8, 0.6
"""Area over size squared: the least of each. A box or a mound is a bed."""
SHALLOW = 0.3
"""Of its size: no bed is deeper."""
TALLEST_POT = 1.2
"""Metres. What is solid and taller is a trunk."""
MOST_POTS = 50


def find_pots(pieces: Pieces) -> Bools:
    """(pieces,) with the beds."""
    if (is_basket := _is_basket(pieces)).any():
        return is_basket
    height, tall = pieces.top.max(), pieces.top - pieces.bottom
    fullness, role = pieces.area / pieces.size**2, pieces.role
    could_be = np.isin(pieces.mark, (Role.UNKNOWN, Role.RIGID)) & (pieces.stack == 0)
    could_be &= (pieces.top < 0.7 * height) & (pieces.size > 0.05 * height)
    is_box = (pieces.rim == 0) & (pieces.faces == 12) & (pieces.girth > 0.02 * pieces.size)
    is_bed: Bools = (
        could_be & pieces.stands & ((fullness > BED) | is_box) & (pieces.top < 0.5 * height)
    )
    is_bed &= tall < SHALLOW * pieces.size * np.where(role == Role.LEAF, 0.5, 1)

    # A pot may stand on a saucer.
    could_be &= pieces.bottom < pieces.top[is_bed].max(initial=0) + pieces.ground_band
    if not (is_full := could_be & (fullness > VASE)).any():
        return is_bed
    # A trunk is widest at its foot, and a pot or a vase further up.
    flare = _flare(pieces)
    is_stump = (tall > 0.5 * pieces.size) & ((flare > 1.05) | (tall > TALLEST_POT))
    is_full &= (fullness > POT) | (flare < 0.8)
    is_pot = (role == Role.UNKNOWN) & ~is_stump
    found: Bools = is_bed | (is_full & (is_pot | (role == Role.RIGID) | _is_hollow(pieces)))
    return found


def with_soil(pieces: Pieces, is_pot: Bools, nearest: Nearest) -> Pieces:
    """With the height of the pot or the bed that is under each point, which holds what is in it."""
    if not len(pots := np.flatnonzero(is_pot)):
        return pieces
    z, is_hanging = pieces.position[:, 2], pieces.bottom[pots].min() > 0.2 * pieces.top.max()
    soil = np.full(len(z), -np.inf if is_hanging else 0.0)
    low = np.flatnonzero(z < pieces.top[pots].max() + pieces.ground_band)
    low = low[z[low] >= pieces.bottom[pots].min()] if is_hanging else low
    for pot in pots[np.argsort(-pieces.size[pots])[:MOST_POTS]]:
        over = low[_is_over(pieces, pot, low)]
        soil[over] = np.maximum(soil[over], _surface(pieces, pot, over, nearest))
    # A stalk in a vase bends from the brim, and not through the side.
    hold = np.where((z < soil - pieces.ground_band) & (soil > 0), 1, pieces.hold)
    return replace(pieces, soil=soil, hold=hold)


def _surface(pieces: Pieces, pot: int, points: Ints, nearest: Nearest) -> Floats:
    """(points,) the height of a mound's slope under each, or else that of a pot's brim."""
    faces = np.flatnonzero(pieces.face_piece == pot)
    centre, normal = pieces.face_centre[faces], pieces.face_vector[faces]
    is_mound = pieces.is_disc[pot] and np.ptp(centre[:, 2]) < SHALLOW * pieces.size[pot]
    if not is_mound or (np.abs(normal[:, 2]) < 0.3 * pieces.face_area[faces]).any():
        return np.full(len(points), pieces.top[pot])
    level = pieces.position[points] * (1, 1, 0)
    face = nearest(centre * (1, 1, 0), level, 1)[:, 0]
    height: Floats = dot(centre[face] - level, normal[face]) / normal[face, 2]
    return height.clip(max=pieces.top[pot])


def _is_hollow(pieces: Pieces) -> Bools:
    """(pieces,) whether it has a wall that faces its middle, as well as one that faces away."""
    outwards = (pieces.face_centre - pieces.centre[pieces.face_piece])[:, :2]
    facing = dot(outwards, pieces.face_vector[:, :2]) / pieces.face_area
    is_hollow: Bools = np.abs(pieces.mean(facing)) < 0.6 * pieces.mean(np.abs(facing))
    return is_hollow


def _is_basket(pieces: Pieces) -> Bools:
    """(pieces,) a pot with nothing under it, from which stems trail to various lengths."""
    is_basket, z = np.zeros(len(pieces), bool), pieces.position[:, 2]
    could_be = (pieces.area > VASE * pieces.size**2) & (pieces.bottom > 0.2 * pieces.top.max())
    could_be &= np.isin(pieces.role, (Role.UNKNOWN, Role.RIGID))
    pot = int(np.argmax(pieces.size * could_be))
    if could_be[pot] and pieces.size[pot] > 0.1 * pieces.top.max():
        is_over = _is_over(pieces, pot, np.arange(len(z)))
        is_within = is_over & (z > pieces.bottom[pot]) & (z < pieces.top[pot] + pieces.ground_band)
        trails = np.bincount(pieces.piece, is_within) > 0
        trails &= pieces.bottom < pieces.bottom[pot] - pieces.size[pot]
        # A stalk or a trunk would reach the ground, and be stouter than what hangs beside it.
        if trails.sum() >= 3 and pieces.stands[trails].mean() < 0.5:
            is_stout = pieces.area > 2 * np.median(pieces.area[trails])
            is_basket[pot] = not (
                (is_stout & pieces.stands).any() or pieces.is_buried[is_over].any()
            )
    return is_basket


def _is_over(pieces: Pieces, pot: int, points: Ints) -> Bools:
    """(points,) whether each is within a round or a square pot, as seen from above."""
    own, arm = (
        np.abs(pieces.position[rows, :2] - pieces.centre[pot, :2])
        for rows in (pieces.piece == pot, points)
    )
    is_over: Bools = (norm(arm) < 1.05 * norm(own).max()) & (arm < 1.05 * own.max(axis=0)).all(
        axis=1
    )
    return is_over


def _flare(pieces: Pieces) -> Floats:
    """(pieces,) the width of each one's foot, over that of the rest."""
    piece, tall = pieces.piece, pieces.top - pieces.bottom
    radius = norm((pieces.position - pieces.centre[piece])[:, :2])
    is_foot = pieces.position[:, 2] < (pieces.bottom + 0.25 * tall)[piece]
    foot, above = (extreme_by(piece, radius * part, len(pieces)) for part in (is_foot, ~is_foot))
    flare: Floats = foot / np.maximum(above, 1e-9)
    return flare
