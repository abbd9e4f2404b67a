"""The low-poly style: solid shapes, each of whose faces is flat and of one colour."""

from dataclasses import replace
from types import MappingProxyType

import numpy as np

from ...core import keys
from ...core.arrays import Floats, area_vectors, unit
from ...core.surface import Surface
from ...skeleton import Skeleton
from ..meshing.builder import MeshBuilder, TreeMesh
from ..meshing.slots import BARK, FOLIAGE
from ..year.calendar import sheds
from .blades import make_blades, make_cane_leaves
from .blocks import make_blocks
from .clumps import Clumps
from .habit import Habit, has_blades, has_leaves
from .images import swatch_uv
from .masses import make_masses
from .mesher import StyledMesher
from .poles import make_poles, plan_poles
from .rocking import rocking, supple
from .solids import Solids
from .tiers import make_tiers
from .wood import Scaffold

LEVEL_BUDGETS = (1_500, 600, 250, 100)
"""The last is about as cheap as an impostor, and takes its place."""
WOOD_SHARE, TRUNK_SHARE = 0.3, 1 / 6
"""What foliage leaves of a budget: where limbs show, and where only trunks do."""
MOST_SHAPES_AT = 8_000
"""Triangles. More make each mass or tier finer, and add none."""
ROUGHNESS = 0.13
"""How far a mass's corners stand in and out, as a share of its radius."""
MOTTLE = 0.04
"""How far a facet's tone strays from its neighbours'."""


class LowPolyMesher(StyledMesher):
    budgets = MappingProxyType({"MOBILE": 400, "GAME": 1_200, "FILM": 4_000})
    level_budgets, fewest_triangles, ends_in_impostor = LEVEL_BUDGETS, LEVEL_BUDGETS[-1], False

    def _pieces(self, skeleton: Skeleton) -> tuple[MeshBuilder, list[TreeMesh]]:
        if not has_leaves(skeleton, self.traits):
            wood = Scaffold.boldest(skeleton, int(0.33 * self.budget**0.8))
            builder, poles = self._poles(wood, self.budget)
            return builder, [faceted(poles, BARK)]
        foliage = self._foliage(habit := Habit(skeleton, self.traits))
        wood = Scaffold.reaching(skeleton, _held_at(skeleton, foliage))
        for_wood = self.budget - len(foliage.triangle)
        if sheds(self.traits):
            wood = wood.with_boldest(for_wood // 12, None if habit.is_tiered else foliage)
        builder, poles = self._poles(wood, for_wood)
        foliage = _seated(foliage, builder)
        # A column's limbs stay as they are, or a gale would splay it.
        if foliage.binding.heading.any() and not habit.is_column:
            poles, foliage = supple(poles), supple(foliage)
        return builder, [faceted(poles, BARK), faceted(foliage, FOLIAGE)]

    def _poles(self, wood: Scaffold, triangles: int) -> tuple[MeshBuilder, Solids]:
        sides, segments = plan_poles(wood, triangles)
        builder = MeshBuilder(self.traits, wood.skeleton, *wood.reduced(segments))
        return builder, make_poles(builder, sides, self.terrain)

    def _foliage(self, habit: Habit) -> Solids:
        triangles, on_a_trunk = (int(self.budget * (1 - s)) for s in (WOOD_SHARE, TRUNK_SHARE))
        if has_blades(self.traits):
            return make_blades(habit, triangles if self.traits.leaf.is_fan else on_a_trunk)
        if habit.has_canes:
            return make_cane_leaves(habit, round(0.33 * self.budget**0.5), triangles)
        if habit.is_clipped:
            return make_blocks(habit, on_a_trunk, ROUGHNESS)
        if habit.is_tiered:
            count = 0.95 * min(self.budget, MOST_SHAPES_AT) ** 0.3
            return rocking(habit, make_tiers(habit, round(count), on_a_trunk))
        # The first of the lower levels has Game's masses, and the rest join those.
        game = self.budgets["GAME"]
        budget = game if game < self.budget <= LEVEL_BUDGETS[0] else self.budget
        clumps = Clumps.of(habit, _mass_count(habit, budget), _mass_count(habit, game))
        return rocking(habit, make_masses(habit, clumps, triangles, ROUGHNESS))


def _mass_count(habit: Habit, budget: int) -> int:
    return round(0.4 * float(min(budget, MOST_SHAPES_AT) ** 0.5) * (1.3 if habit.weeps else 1))


def _held_at(skeleton: Skeleton, foliage: Solids) -> Floats:
    """The sites that the wood must reach. A frond is its own stem."""
    binding = foliage.binding
    sites: Floats = np.where(binding.is_ring, skeleton.fork[binding.stem].clip(0), binding.site)
    return sites


def _seated(foliage: Solids, builder: MeshBuilder) -> Solids:
    """Moved with the wood that holds it, whose poles cut the corners of its stems."""
    full, poles, binding = builder.full, builder.skeleton, foliage.binding
    site = _held_at(full, foliage)
    on_pole = poles.point_at(np.interp(site, builder.source, np.arange(len(builder.source))))
    has_pole = np.isin(full.stem_at(site), builder.full_stem)
    shift = (on_pole - full.point_at(site)) * has_pole[:, None]
    binding = replace(binding, hinge=binding.hinge + shift, anchor=binding.anchor + shift)
    return replace(foliage, position=foliage.position + shift[foliage.part], binding=binding)


def faceted(solids: Solids, material: int) -> TreeMesh:
    """Each triangle has vertices of its own, so its normal stays flat in any file or engine."""
    corner, faces = solids.triangle.ravel(), len(solids.triangle)
    tone, hue = (each[solids.triangle].mean(axis=1) for each in (solids.tone, solids.hue))
    tone += MOTTLE * keys.signed(np.arange(faces, dtype=np.uint64), "mottle")
    # Blender's meshes keep the vertices of a part together.
    order = np.argsort(solids.part[corner], kind="stable")
    surface = Surface.of(
        solids.position[corner[order]],
        unit(area_vectors(solids.position, solids.triangle))[order // 3],
        solids.part[corner[order]],
        np.argsort(order),
        swatch_uv(tone, hue).reshape(-1, 2),
        np.full(faces, 3),
        np.full(faces, material),
    )
    return TreeMesh.of(surface, solids.binding, np.ones((len(solids.binding), 3)))
