"""An artist's own leaf as the blade of a whole frond, bent along the midrib."""

from dataclasses import replace

import numpy as np

from ...core.arrays import Floats, cross, unit
from ...core.surface import Surface
from ...skeleton import Skeleton
from ..textures import SPRAYS, tile_covers, tile_uv
from .builder import MeshBuilder, TreeMesh
from .cards import FAINTEST, bent
from .cover.blades import FEWEST_SEGMENTS, SMOOTH_SEGMENTS, Blades
from .cover.pieces import grid
from .mesher import TreeMesher
from .slots import FOLIAGE

FOLD = 0.35
"""The slope at which a picture's halves rise from the midrib, at the greatest curl."""


class FrondMesher(TreeMesher):
    """For a species whose leaf `is_winged`."""

    def _pieces(self, skeleton: Skeleton) -> tuple[MeshBuilder, list[TreeMesh]]:
        builder, pieces = super()._pieces(skeleton)
        rest = [piece for piece in pieces if FOLIAGE not in piece.surface.material]
        if len(rest) == len(pieces) or not (self.own_leaf.surface or self.own_leaf.picture):
            return builder, pieces
        blades, leaf = _without_gaps(builder, Blades.of(builder)), self.own_leaf.surface
        spare = self.budget - sum(p.surface.triangles for p in rest) if self.budget else np.inf
        if not (leaf and leaf.triangles * len(blades) <= spare):
            if not self.own_leaf.picture:
                return builder, pieces
            leaf = self._card(
                int(np.clip(spare / len(blades) / 4, FEWEST_SEGMENTS, SMOOTH_SEGMENTS))
            )
            blades = blades.boldest(int(min(spare / leaf.triangles, len(blades))))
        return builder, [*rest, _along_midribs(builder, blades, leaf)]

    def _card(self, segments: int) -> Surface:
        """As wide as the picture, and folded along its middle."""
        leaf = self.traits.leaf
        cover = tile_covers(leaf.uncoloured(), self.traits.season, self.own_leaf.picture)[SPRAYS[0]]
        columns = np.flatnonzero((cover > FAINTEST).any(axis=0))
        width = min(2 * (np.abs(columns + 0.5 - len(cover) / 2).max() + 1) / len(cover), 0.998)
        square = grid(segments + 1, 3)
        position = (square.position - (0.5, 0, 0)) * (width, 0.999, 0)
        uv = tile_uv(SPRAYS[0], position[square.corner_vertex])
        card = replace(square, position=position, uv=uv, material=np.full(2 * segments, FOLIAGE))
        return bent(card, FOLD * leaf.curl, 0, 0)


def _without_gaps(builder: MeshBuilder, blades: Blades) -> Blades:
    """One whose stalk the mesh leaves out starts at the stalk's foot."""
    gap = blades.start * ~np.isin(blades.stem, builder.full_stem)
    return replace(blades, start=blades.start - gap, length=blades.length + gap)


def _along_midribs(builder: MeshBuilder, blades: Blades, leaf: Surface) -> TreeMesh:
    """Each vertex is a part, which goes with the midrib beside it."""
    blade, vertex = np.indices((len(blades), len(leaf))).reshape(2, -1)
    on, point = blades.take(blade), leaf.position[vertex]
    along = point[:, 1].clip(0, 1)
    site, right, forward = on.frames(builder.full, along)
    axes = np.stack([right, forward, cross(right, forward)], axis=1)

    def placed(vectors: Floats) -> Floats:
        in_object: Floats = np.einsum("ni,nij->nj", vectors, axes)
        return in_object

    middle = builder.full.point_at(site)
    reach = placed(point - np.outer(along, (0, 1, 0))) * on.length[:, None]
    surface = replace(
        leaf.copies(np.zeros((len(blades), 3)), np.zeros((len(blades), 3, 3))),
        position=middle + reach,
        normal=unit(placed(unit(leaf.normal)[vertex]) + 0.4 * builder.light.at(middle)[1]),
        part=np.arange(len(vertex)),
    )
    outwards = right * np.sign(point[:, :1])
    binding = on.binding(builder, site, outwards, looseness=np.minimum(2 * np.abs(point[:, 0]), 1))
    return TreeMesh.of(surface, binding, on.tint(builder, middle))
