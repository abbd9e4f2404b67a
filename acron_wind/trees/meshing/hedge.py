"""Meshing a hedge, whose budget has to grow with it, and whose faces have to stay flat."""

from copy import copy
from dataclasses import replace
from typing import Any, Self

import numpy as np

from ...core.arrays import Bools, Floats, Ints, mix
from ...core.groups import extreme_by
from ...skeleton import Organs, Skeleton
from ...skeleton.reduce import down_to
from ..species.traits import Traits
from ..textures.palette import within_one
from .builder import MeshBuilder, TreeMesh
from .canopy import Canopy, plan_canopy, spray_frames
from .cover import cover_triangles
from .detail import Resolution, tube_resolution
from .mesher import TreeMesher
from .sprays import make_sprays
from .templates import Template

SPRAYS_A_BUDGET = 4000
"""A named budget is for so many sprays: a little over three metres of the preset."""
MOST_MODELLED = 8000
"""Film detail models the leaves of so many sprays. A larger hedge has Game's cards."""
FACE_SHARE = 0.75
"""Of a budget, at most. The wood is all but hidden."""
SIDE_LIGHT, TOP_LIGHT = 0.6, 0.9


class ScaledMesher(TreeMesher):
    """For a hedge in any style. A budget that is given as a number stays as it is."""

    def __init__(self, traits: Traits, detail: str | int = "GAME", *inputs: Any) -> None:
        super().__init__(traits, detail, *inputs)
        self.is_named = isinstance(detail, str)

    def mesh(self, skeleton: Skeleton) -> TreeMesh:
        return super(ScaledMesher, self._fitted(skeleton)).mesh(skeleton)

    def centre_lines(self, skeleton: Skeleton) -> tuple[Skeleton, Floats]:
        return super(ScaledMesher, self._fitted(skeleton)).centre_lines(skeleton)

    def _fitted(self, skeleton: Skeleton) -> Self:
        fitted, sprays = copy(self), len(skeleton.organs.leaves)
        if self.is_named:
            budget = self.budget or self.budgets["GAME"] * (sprays > MOST_MODELLED)
            fitted.budget = int(budget * max(sprays / SPRAYS_A_BUDGET, 1))
        return fitted


class HedgeMesher(ScaledMesher):
    """A tree's sprays gather on the wood that its mesh has. A hedge's stay on its faces."""

    def _pieces(self, skeleton: Skeleton) -> tuple[MeshBuilder, list[TreeMesh]]:
        canopy = self._canopy(skeleton)
        self._check_size(canopy, 0)
        builder, wood = super()._pieces(skeleton)
        whole = MeshBuilder(self.traits, skeleton, skeleton, np.arange(len(skeleton.stem)) * 1.0)
        # All its sprays are in the open. A crown's shade would darken it the more, the longer.
        whole.deepest_shade = 0
        leaves, axes = spray_frames(canopy, skeleton, skeleton)
        faces = [
            _face(whole, template, leaves.take(rows), axes[rows], canopy.lengthen)
            for template, rows in canopy.turns(leaves)
        ]
        return builder, [*wood, *(_on_shown_wood(builder, face) for face in faces)]

    def _canopy(self, skeleton: Skeleton) -> Canopy:
        triangles = int(FACE_SHARE * self._beside_cover(skeleton))
        return plan_canopy(self.traits, self.own_leaf, skeleton.organs, triangles)

    def _beside_cover(self, skeleton: Skeleton) -> int:
        return self.budget and self.budget - cover_triangles(self.traits, skeleton, self.budget)

    def _plan(self, skeleton: Skeleton) -> tuple[Canopy, Resolution]:
        """For the wood alone."""
        canopy, spare = self._canopy(skeleton), self._beside_cover(skeleton)
        resolution = tube_resolution(skeleton, spare and spare - canopy.triangles)
        return replace(canopy, shown=canopy.shown[:0]), resolution


def _face(
    builder: MeshBuilder, template: Template, leaves: Organs, axes: Floats, enlarged: float
) -> TreeMesh:
    face = make_sprays(builder, template, leaves, axes)
    surface, binding = face.surface, face.binding
    light = mix(SIDE_LIGHT, TOP_LIGHT, surface.normal[:, 2].clip(0, 1))
    face.tint[:, :3] *= light[:, None]
    within_one(face.tint[:, :3])
    if enlarged > 1:
        # A card that stands for several grows about its middle, and is then sheared.
        hinge, heading = binding.hinge[surface.part], binding.heading[surface.part]
        surface.position[:] -= heading * (1 - 1 / enlarged) / 2
        middle = hinge + heading / enlarged / 2
        surface.position[:] = _Outline(builder.full).sheared(middle, surface.position)
    return face


def _on_shown_wood(builder: MeshBuilder, face: TreeMesh) -> TreeMesh:
    """A spray whose twig is left out stays where it is, and sways with the nearest that is not."""
    full = builder.full
    site = down_to(full, np.isin(np.arange(full.stems), builder.full_stem), face.binding.site)
    return replace(face, binding=replace(face.binding, stem=full.stem_at(site), site=site))


class _Outline:
    """The room that a hedge's sprays take up, as upright columns on a grid."""

    def __init__(self, skeleton: Skeleton) -> None:
        sprays = skeleton.organs
        base, reach = skeleton.point_at(sprays.site), sprays.direction * sprays.size[:, None]
        points = np.vstack([base + share * reach for share in (0, 0.5, 1)])
        self._side = float(sprays.size.mean()) / 2
        self._columns, column = np.unique(self._column_of(points), return_inverse=True)
        self._top = extreme_by(column, points[:, 2], len(self._columns)) + self._side / 2
        self._bottom = points[:, 2].min()

    def sheared(self, inside: Floats, points: Floats) -> Floats:
        """Each of (n, 3) points, drawn towards one that is `inside` until it is too."""
        share, step = np.ones((len(points), 1)), 0.5
        is_out = ~self._holds(points)[:, None]
        for _ in range(5):
            holds = self._holds(mix(inside, points, share))[:, None]
            share, step = share + is_out * np.where(holds, step, -step), step / 2
        return mix(inside, points, share)

    def _holds(self, points: Floats) -> Bools:
        wanted, height = self._column_of(points), points[:, 2]
        row = np.searchsorted(self._columns, wanted).clip(max=len(self._columns) - 1)
        is_level = (self._bottom <= height) & (height <= self._top[row])
        holds: Bools = (self._columns[row] == wanted) & is_level
        return holds

    def _column_of(self, points: Floats) -> Ints:
        column: Ints = np.floor(points[:, :2] / self._side).astype(np.int64) @ (1 << 32, 1)
        return column
