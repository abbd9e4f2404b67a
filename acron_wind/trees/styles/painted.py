"""The painted style: soft clumps of dabs, each shaded as one body, on calm wood."""

from dataclasses import replace
from types import MappingProxyType

import numpy as np

from ...core.arrays import UP, Floats, mix, smoothstep, unit
from ...skeleton import Skeleton
from ..meshing.bark import make_bark
from ..meshing.builder import MeshBuilder, TreeMesh
from ..meshing.detail import SMALLEST_FINE, tube_resolution
from ..meshing.mesher import TreeMesher
from ..meshing.slots import FOLIAGE
from ..meshing.tubes import make_tubes
from ..species.life import Life
from ..species.traits import Traits
from ..year.calendar import sheds
from .blocks import make_blocks
from .clumps import Clumps
from .coat import make_coat
from .habit import Habit, has_blades, has_leaves
from .masses import make_masses
from .mesher import StyledMesher
from .solids import Solids
from .tiers import make_tiers
from .wood import Scaffold

LEVEL_BUDGETS = (12_000, 4_000, 1_500)
WOOD_SHARE, CORE_SHARE = 0.2, 0.16
"""Of the budget of a plant in leaf, at most."""
CLUMPS, TIERS = 34, 10
"""On a full-grown tree, at any detail that has room for them."""
MOST_DABS, DABS_A_SPRAY = 16_000, 6
"""More would be too small to read as brushwork."""
FOR_LEAFLETS = 3_000
"""Triangles, at most. So few leaflets are broad enough to read as strokes."""
DEEPEST_SHADE = 0.35
"""On the bark."""
BLADE_SHADE = np.array([0.32, 0.55, 0.7])
"""The tint of the lowest blades."""


class PaintedMesher(StyledMesher):
    budgets = MappingProxyType({"MOBILE": 4_000, "GAME": 12_000, "FILM": 40_000})
    level_budgets = LEVEL_BUDGETS

    def _pieces(self, skeleton: Skeleton) -> tuple[MeshBuilder, list[TreeMesh]]:
        if has_blades(self.traits):
            return self._blades(skeleton)
        if not has_leaves(skeleton, self.traits):
            builder, bark = self._bark(Scaffold.boldest(skeleton, self.budget // 9), self.budget)
            return builder, [bark]
        habit = Habit(skeleton, self.traits)
        solids, exposure = _bodies(habit, int(CORE_SHARE * self.budget))
        roots = skeleton.tip[skeleton.is_root & (skeleton.level == 1)]
        wood = Scaffold.reaching(skeleton, np.append(solids.binding.site, roots))
        if sheds(self.traits):
            wood = wood.with_boldest(self.budget // 80, None if habit.is_tiered else solids)
        builder, bark = self._bark(wood, int(WOOD_SHARE * self.budget))
        cards = (self.budget - bark.surface.triangles - len(solids.triangle)) // 2
        cards = min(cards, MOST_DABS, DABS_A_SPRAY * len(skeleton.organs))
        return builder, [bark, *make_coat(habit, solids, exposure, cards)]

    def _bark(self, wood: Scaffold, triangles: int) -> tuple[MeshBuilder, TreeMesh]:
        traits, full = _calm(self.traits), wood.skeleton
        shown, source = wood.reduced(wood.ends - full.base)
        stem = full.stem_at(source[shown.base])
        planned = tube_resolution(shown, min(triangles, SMALLEST_FINE - 1))
        sides, segments = np.zeros((2, full.stems), np.int64)
        sides[stem], segments[stem] = planned.sides, planned.segments
        builder = MeshBuilder(traits, full, *wood.reduced(segments))
        builder.deepest_shade = min(builder.deepest_shade, DEEPEST_SHADE)
        sides, own = sides[builder.full_stem], self.own_bark
        tubes = make_tubes(builder.skeleton, sides, False, traits, self.terrain, own)
        return builder, make_bark(builder, tubes, own)

    def _blades(self, skeleton: Skeleton) -> tuple[MeshBuilder, list[TreeMesh]]:
        """Fronds are brush strokes as they are. They only take the crown's shading."""
        real = TreeMesher(_calm(self.traits), "GAME", None, self.own_bark, self.terrain)
        real.budget = self.budget if self.traits.leaf.is_frond else min(self.budget, FOR_LEAFLETS)
        builder, pieces = real._pieces(skeleton)
        whole = TreeMesh.join(pieces)
        if len(skeleton.organs):
            _shade_blades(Habit(skeleton, self.traits), whole)
        return builder, [whole]


def _calm(traits: Traits) -> Traits:
    """Without the blemishes and the litter that only a real tree's textures can carry."""
    bole = replace(traits.bole, burrs=0.0, knots=0.0, hollow=0.0, leaf_bases=0.0)
    return replace(traits, bole=bole, life=Life(coconuts=traits.life.coconuts))


def _bodies(habit: Habit, triangles: int) -> tuple[Solids, Floats]:
    """And (vertices,) how far each is in the open, from 0 to 1."""
    if habit.is_clipped or habit.is_tiered:
        solids = (
            make_blocks(habit, triangles, roughness=0.05)
            if habit.is_clipped
            else make_tiers(habit, TIERS, triangles)
        )
        return solids, smoothstep(-1.0, -0.5, solids.normal[:, 2])
    finest = min(CLUMPS, round(len(habit.points) ** 0.46))
    clumps = Clumps.of(habit, min(finest, triangles // 12), finest)
    masses = make_masses(habit, clumps, triangles, roughness=0.1)
    depth = clumps.depth(masses.position)
    depth[masses.part, np.arange(len(masses))] = np.inf
    return masses, smoothstep(0.65, 1.15, depth.min(axis=0))


def _shade_blades(habit: Habit, piece: TreeMesh) -> None:
    """In place."""
    surface = piece.surface
    rows = np.unique(surface.corner_vertex[surface.material.repeat(surface.face_size) == FOLIAGE])
    point = surface.position[rows]
    surface.normal[rows] = unit(0.5 * unit(surface.normal[rows]) + habit.outwards(point) + 0.6 * UP)
    light = smoothstep(-0.1, 0.75, habit.height_share(point))
    piece.tint[rows, :3] = mix(BLADE_SHADE, 1.0, light[:, None])
