"""How a mesh hangs on its Skeleton: the part of the wind columns that the wood does not change."""

from dataclasses import dataclass, field
from typing import Self

import numpy as np

from ..core.arrays import Bools, Floats, Ints, norm
from ..core.tables import Table, filled
from ..skeleton import OrganKind, Skeleton
from .formula import FLUTTER_HALF_SPEED, GUST_DEPTH, MODES
from .settings import MAX_SPEED

CARD_FLUTTER = 0.085
"""A card's flutter weight, which turns it a degree or two at 6 m/s."""
TWIG_FLUTTER = 0.04
"""The flutter weight of a twig's free tip, in the small-angle form."""
WIDEST_TURN = 1.5 * 2**0.5 * (1 + GUST_DEPTH) * MAX_SPEED / (MAX_SPEED + FLUTTER_HALF_SPEED)
"""Radians that a flutter weight of 1 can reach: both partials, the longest axis, a full gale."""


@dataclass(frozen=True)
class Binding(Table):
    """One row for each vertex, or for each group of vertices that move as one."""

    IS_COMPACT = True

    stem: Ints
    """(rows,) the stem that it is on, in the full skeleton."""
    site: Floats
    """(rows,) where on that stem."""
    free: Floats
    """(rows, 3) how much of its trunk's, limb's and branch's turn it takes: 0 where it is held,
    and over 1 where a style overstates it."""
    hinge: Floats
    """(rows, 3) metres, object space: where its spray or leaf grows, or else its stem's middle."""
    heading: Floats
    """(rows, 3) metres from there to the tip of its spray or leaf, or 0 if that does not trail."""
    anchor: Floats
    """(rows, 3) metres, object space: what it flutters about."""
    flutter: Floats = field(default_factory=filled(0.0))
    """(rows,) flutter weight."""
    card: Floats = field(default_factory=filled(0.0))
    """(rows,) metres: the size of its leaf card, the pendulum of its fruit, or 0 for bark."""
    detune: Floats = field(default_factory=filled(0.0))
    """(rows,) 0 to 1: how far its card flutters below others of that size."""
    organ: Ints = field(default_factory=filled(OrganKind.NONE, np.int8))
    """(rows,) the OrganKind of what it is part of."""
    is_ring: Bools = field(default_factory=filled(False, np.bool_))
    """(rows,) whether it is a ring of a grown stem, which runs straight to the next."""

    @classmethod
    def on_wood(cls, skeleton: Skeleton, site: Floats) -> Self:
        """Rows that move just as the wood does at these sites of the full skeleton."""
        hinge = skeleton.point_at(site)
        free, heading = np.ones_like(hinge), np.zeros_like(hinge)
        return cls(skeleton.stem_at(site), site, free, hinge, heading, anchor=hinge)

    @property
    def is_bark(self) -> Bools:
        is_bark: Bools = self.organ == OrganKind.NONE
        return is_bark


def twig_weights(skeleton: Skeleton) -> Floats:
    """(nodes,) flutter weights, for the stems too deep to have a small-angle mode.

    What a twig carries cannot follow its shake, so up to its last fork or leaf the shake stays
    within the twig's radius.
    """
    sites = np.concatenate([skeleton.fork[skeleton.level > 0], skeleton.organs.site])
    last_held = skeleton.base.copy()
    np.maximum.at(last_held, skeleton.stem_at(sites), np.ceil(sites).astype(np.int64))
    held = np.arange(len(skeleton.stem)) <= last_held[skeleton.stem]
    arm = norm(skeleton.position - skeleton.position[skeleton.base[skeleton.stem]])
    within_radius = skeleton.radius / (WIDEST_TURN * np.maximum(arm, 1e-9))
    weight = np.where(held, np.minimum(within_radius, TWIG_FLUTTER), TWIG_FLUTTER)
    weight[skeleton.base] = 0
    is_twig = (skeleton.level >= MODES) & skeleton.is_live
    return np.where(is_twig[skeleton.stem], weight, 0.0)
