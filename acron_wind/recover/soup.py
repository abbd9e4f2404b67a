"""A plant's triangles, welded and sorted into the pieces that their edges hold together."""

from dataclasses import dataclass
from enum import IntEnum
from functools import cached_property
from typing import Self

import numpy as np

from ..core.arrays import Bools, Floats, Ints, area_vectors, dot, edge_lengths, norm, sum_by
from ..core.graphs import components
from ..core.groups import extreme_by
from ..core.tables import Table
from ..errors import AcronError
from .search import cell_keys

WELD = 2e-6
"""Of the plant's size: vertices this near are one."""
GROUND_BAND = 0.02
"""Of the plant's height: what reaches this low touches the ground."""


class Role(IntEnum):
    UNKNOWN = 0
    LEAF = 1
    WOOD = 2
    RIGID = 3


@dataclass(frozen=True)
class Soup(Table):
    position: Floats
    """(vertices, 3) metres, Z up, with the ground at Z = 0."""
    triangles: Ints
    """(triangles, 3)"""
    hint: Ints
    """(triangles,) the Role that each one's material suggests."""
    mark: Ints
    """(triangles,) the Role that the artist gave it."""
    is_root: Bools
    """(vertices,) where the artist says that the plant grows from."""
    hold: Floats
    """(vertices,) 0 to 1: how far the artist holds each still."""

    def _counted(self) -> dict[str, int]:
        return {"triangles": len(self)}


@dataclass(frozen=True)
class Pieces:
    """A *point* is a welded vertex of one piece. Pieces that only touch have a point each there."""

    position: Floats
    """(points, 3)"""
    piece: Ints
    """(points,)"""
    is_root: Bools
    hold: Floats
    weld: Ints
    """(points,) the same for points in one place."""
    triangles: Ints
    """(triangles, 3) points."""
    sides: Ints
    """(triangles, 3) edges."""
    edges: Ints
    """(edges, 2) points."""
    hint: Ints
    """(pieces,)"""
    mark: Ints
    """(pieces,)"""
    stack: Ints
    """(pieces,) the Role of one that was fused from several, or UNKNOWN."""
    section: Ints
    """(points,) the piece that each was in before that."""
    soil: Floats
    """(points,) the height of the ground under each, or of the pot or the bed. Round a hanging
    basket there is none, and it is minus infinity."""

    @classmethod
    def of(cls, soup: Soup) -> tuple[Self, Ints]:
        """With each of the soup's vertices' weld."""
        size = max(map(np.ptp, soup.position.T))
        _, kept, weld = np.unique(cell_keys(soup.position, size * WELD), True, True)
        triangles = weld[soup.triangles]
        low, middle, high = np.sort(triangles, axis=1).T
        # A sheet that is doubled for its back would otherwise seem closed.
        _, rows = np.unique((low * len(kept) + middle) * len(kept) + high, return_index=True)
        rows = rows[((low < middle) & (middle < high))[rows]]
        triangles, hint, mark = triangles.take(rows, axis=0), soup.hint[rows], soup.mark[rows]

        # A crown that is welded to its trunk is still a piece of its own.
        layer = np.where(mark > 0, mark + 1, hint == Role.LEAF)
        following = triangles[:, [1, 2, 0]]
        codes = np.minimum(triangles, following) * len(kept) + np.maximum(triangles, following)
        codes = codes * 8 + layer[:, None]
        _, first, sides = np.unique(codes.ravel(), True, True)
        piece = components(len(rows), np.arange(3 * len(rows)) // 3, first[sides] // 3)
        points, corner = np.unique((piece[:, None] * len(kept) + triangles).ravel(), False, True)
        corner, (owner, place) = corner.reshape(-1, 3), np.divmod(points, len(kept))
        edges = np.column_stack([corner.ravel()[first], np.roll(corner, -1, axis=1).ravel()[first]])
        count = piece.max(initial=-1) + 1
        hints, marks = (extreme_by(piece, role, count).astype(int) for role in (hint, mark))
        is_root = np.bincount(weld, soup.is_root)[place] > 0
        hold = extreme_by(weld, soup.hold, len(kept))[place]
        parts = (corner, sides.reshape(-1, 3), edges, hints, marks, np.zeros_like(hints), owner)
        position, soil = soup.position.take(kept[place], axis=0), np.zeros(len(place))
        pieces = cls(position, owner, is_root, hold, place, *parts, soil)
        if not 2 * norm(pieces.face_vector).sum() > (size * WELD) ** 2:
            raise AcronError("has no face with any area.")
        return pieces, weld

    def __len__(self) -> int:
        return len(self.hint)

    @cached_property
    def face_piece(self) -> Ints:
        return self.piece[self.triangles[:, 0]]

    @cached_property
    def face_centre(self) -> Floats:
        centres: Floats = self.position.take(self.triangles.T, axis=0).mean(axis=0)
        return centres

    @cached_property
    def face_vector(self) -> Floats:
        return area_vectors(self.position, self.triangles)

    @cached_property
    def face_area(self) -> Floats:
        return np.maximum(norm(self.face_vector), 1e-20)

    @cached_property
    def edge_piece(self) -> Ints:
        return self.piece[self.edges[:, 0]]

    def edges_of(self, wanted: Bools) -> Floats:
        """(edges, 2, 3) the ends of the (pieces,) that are wanted."""
        return self.position.take(self.edges[wanted[self.edge_piece]], axis=0)

    @cached_property
    def edge_length(self) -> Floats:
        return edge_lengths(self.position, self.edges)

    @cached_property
    def is_rim(self) -> Bools:
        """(edges,) whether only one triangle has it."""
        is_rim: Bools = np.bincount(self.sides.ravel()) == 1
        return is_rim

    @cached_property
    def area(self) -> Floats:
        """(pieces,) as are the rest."""
        return sum_by(self.face_piece, self.face_area, len(self))

    @cached_property
    def centre(self) -> Floats:
        return self.mean(self.face_centre)

    @cached_property
    def size(self) -> Floats:
        """About its greatest length."""
        away = norm(self.position - self.centre.take(self.piece, axis=0))
        return 2 * extreme_by(self.piece, away, len(self))

    @cached_property
    def bottom(self) -> Floats:
        return extreme_by(self.piece, self.position[:, 2], len(self), np.minimum)

    @cached_property
    def top(self) -> Floats:
        return extreme_by(self.piece, self.position[:, 2], len(self))

    @cached_property
    def girth(self) -> Floats:
        """Twice its volume over its area, which is a tube's radius. A sheet's is near 0."""
        outwards = self.face_centre - self.centre.take(self.face_piece, axis=0)
        girth: Floats = np.abs(self.mean(dot(outwards, self.face_vector) / self.face_area)) * 2 / 3
        return girth

    @cached_property
    def rim(self) -> Floats:
        return sum_by(self.edge_piece, self.edge_length * self.is_rim, len(self))

    @cached_property
    def faces(self) -> Ints:
        return np.bincount(self.face_piece)

    @cached_property
    def euler(self) -> Ints:
        """Euler's characteristic: 2 for a ball, 1 for a disc, and less for each hole or handle."""
        return np.bincount(self.piece) - np.bincount(self.edge_piece) + self.faces

    @property
    def is_disc(self) -> Bools:
        is_disc: Bools = self.euler == 1
        return is_disc

    @cached_property
    def is_hoop(self) -> Bools:
        """A level ring, such as a tie or a part of a cage."""
        is_ring: Bools = (self.euler == 0) & (self.rim == 0)
        return is_ring & (self.top - self.bottom < 0.25 * self.size)

    @cached_property
    def role(self) -> Ints:
        """Its mark, or else its hint. A material that covers everything says nothing."""
        return np.where(self.mark > 0, self.mark, self.hint * (np.ptp(self.hint) > 0))

    @cached_property
    def ground_band(self) -> float:
        return GROUND_BAND * float(self.top.max())

    @cached_property
    def is_buried(self) -> Bools:
        """(points,) whether each is in the soil, or only just above it."""
        return self.position[:, 2] < self.soil + self.ground_band

    @cached_property
    def is_potted(self) -> Bools:
        """(points,) whether each is buried in a pot or a bed."""
        return self.is_buried & (self.soil > 0)

    @cached_property
    def stands(self) -> Bools:
        """Whether it reaches the ground, or into a pot."""
        return np.bincount(self.piece, self.is_buried) > 0

    def mean(self, by_face: Floats) -> Floats:
        """Over each piece's area."""
        share = self.face_area / self.area[self.face_piece]
        return sum_by(self.face_piece, (by_face.T * share).T, len(self))
