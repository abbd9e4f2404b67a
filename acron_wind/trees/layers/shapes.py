"""One flower or fruit, and a cluster of them. Each grows from the origin along +Y, in metres."""

from collections.abc import Mapping
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from ...core import keys
from ...core.arrays import TAU, Floats, cross, sideways, unit
from ...core.spirals import GOLDEN_ANGLE
from ...skeleton import OrganKind
from ..meshing.canopy import OwnOrgan
from ..species.layers import Flowers, Fruit, Layer

AHEAD = np.array([0.0, 1.0, 0.0])
PETAL_REACH = 0.39
"""Of a flower's tile. The corners of a coarse mesh lie further out, and must not leave it."""
GOBLET_TURN = 2.1
"""Radians that a petal curves through at the deepest cup."""
SIDE_TWIGS = 5


OwnLayers = Mapping[OrganKind, OwnOrgan]


class Cluster(NamedTuple):
    origin: Floats
    """(count, 3) where each member starts."""
    axes: Floats
    """(count, 3, 3) each one's X, Y and Z, as long as its share of the usual size."""
    stalks: Floats
    """(stalks, 2, 3) their ends."""


def member(layer: Layer, is_picture: bool, round_: Floats, out: Floats) -> tuple[Floats, Floats]:
    """(..., 3) points of one flower or fruit, and their (..., 2) places on its tile.

    `round_` goes once round it from 0 to 1, and `out` from its stalk to its rim or its end.
    """
    cos, sin = np.cos(TAU * round_), np.sin(TAU * round_)
    if isinstance(layer, Flowers):
        turn = max(layer.cup * GOBLET_TURN, 1e-3)
        radius, height = np.sin(turn * out) / turn, (1 - np.cos(turn * out)) / turn
        # A goblet's petals are long for its width.
        radius, height = radius * (1 + 0.6 * layer.cup), height * (1 + 2.4 * layer.cup**3)
        place = 0.5 + PETAL_REACH * np.stack([out * cos, out * sin], axis=-1)
        return np.stack([radius * cos, height, radius * sin], axis=-1) * layer.size / 2, place
    assert isinstance(layer, Fruit)
    place = np.stack([round_, 1 - out], axis=-1)
    if is_picture:
        flat = np.stack([0.5 - round_, out, 0 * out], axis=-1)
        return flat * layer.size * layer.elongation, place
    height = (1 - np.cos(np.pi * out)) / 2
    radius = np.sin(np.pi * out) ** (0.9 if layer.skin == "SMOOTH" else 0.6) / 2
    radius *= 1.06 - (0.12 if layer.skin == "SMOOTH" else 0.4) * height**1.5
    return np.stack(
        [radius * cos, height * layer.elongation, -radius * sin], -1
    ) * layer.size, place


@lru_cache(maxsize=16)
def cluster_of(layer: Layer, variant: int) -> Cluster:
    rank = np.arange(layer.count)
    key = keys.derive(keys.from_seed(variant), "member", rank)
    share, angle = (rank + 0.5) / layer.count, GOLDEN_ANGLE * rank + variant
    aside = np.stack([np.cos(angle), 0 * angle, np.sin(angle)], axis=1)
    arrange = {"DOME": _dome, "SPIRE": _spire, "ALONG": _along}[layer.arrangement]
    origin, heading, stalks = arrange(layer, key, share[:, None], aside)
    heading = unit(heading + 0.3 * keys.vectors(key, "heading") * (layer.count > 1))
    right = unit(cross(heading, sideways(heading) + keys.vectors(key, "roll") * (layer.count > 1)))
    axes = np.stack([right, heading, cross(right, heading)], axis=1)
    size = 1 + 0.15 * keys.signed(key, "size") * (layer.count > 1)
    return Cluster(origin, axes * size[:, None, None], stalks)


def _dome(layer: Layer, _key: keys.Keys, share: Floats, aside: Floats) -> tuple[Floats, ...]:
    """Packed over a cap, at the end of one stalk."""
    radius = 0.27 * layer.size * np.sqrt(layer.count - 1)
    rise = 1 - 1.25 * share * (1 - 1 / layer.count)
    heading = rise * AHEAD + np.sqrt(1 - rise**2) * aside
    origin = layer.length * AHEAD + radius * heading
    fork = np.broadcast_to(0.4 * layer.length * AHEAD, origin.shape)
    spokes = np.stack([fork, origin], axis=1)[:: max(layer.count // 4, 1)]
    is_heavy = isinstance(layer, Fruit)
    return origin, heading + AHEAD * is_heavy, np.vstack([[[0 * AHEAD, fork[0]]], spokes])


def _spire(layer: Layer, key: keys.Keys, share: Floats, aside: Floats) -> tuple[Floats, ...]:
    """As wide at its foot as it takes to hold them all."""
    along = 1 - np.sqrt(1 - share)
    radius = min(0.2 * layer.count * layer.size**2 / layer.length, 0.4 * layer.length)
    radius *= (1 - along) ** 0.8 * (0.7 + 0.5 * keys.uniform(key, "out")[:, None])
    origin = layer.length * (0.2 + 0.8 * along) * AHEAD + radius * aside
    return origin, aside + (0.3 + along**4) * AHEAD, np.array([[0 * AHEAD, layer.length * AHEAD]])


def _along(layer: Layer, key: keys.Keys, share: Floats, aside: Floats) -> tuple[Floats, ...]:
    """In knots, on a twig and its side twigs."""
    rank = np.arange(SIDE_TWIGS + 1)
    start = (np.where(rank, 0.05 + 0.5 * rank / SIDE_TWIGS, 0))[:, None]
    turn = np.pi * rank + 0.7 * keys.signed(key[:1], "twig", rank)
    way = unit(np.stack([np.cos(turn), 0 * turn + 1.3, np.sin(turn)], axis=1))
    way = np.where(rank[:, None], way * (0.6 - 0.45 * start), AHEAD)
    stalks = layer.length * np.stack([start * AHEAD, start * AHEAD + way], axis=1)
    # The main twig is the longest, and takes a third of them.
    twig = (share[:, 0] * 1.5 * SIDE_TWIGS - 0.5 * SIDE_TWIGS + 1).astype(int).clip(0, SIDE_TWIGS)
    knots = np.where(twig, 3, 7)
    along = (np.floor(keys.uniform(key, "knot") * knots) + 1) / knots
    along -= 0.4 / knots * keys.uniform(key, "slip")
    origin = stalks[twig, 0] + along[:, None] * (stalks[twig, 1] - stalks[twig, 0])
    heading = unit(aside + 0.6 * keys.vectors(key, "out"))
    return origin + 0.7 * layer.size * heading, heading, stalks
