"""A tree's mesh, and what its bark, its foliage and its cover are all built from."""

from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np

from ...core.arrays import Floats, smoothstep
from ...core.surface import Surface
from ...core.tables import Table
from ...skeleton import Skeleton, ancestor_at
from ...skeleton.reduce import down_to
from ...wind import Binding
from ..growth.light import Light
from ..species.traits import Traits
from ..textures.atlas import leaf_tones

BARE_SHADE, LEAFY_SHADE = 0.2, 0.75
"""The deepest in a crown."""


@dataclass(frozen=True)
class TreeMesh(Table):
    IS_COMPACT = True

    surface: Surface
    binding: Binding
    """A row for each of the surface's parts."""
    tint: Floats
    """(vertices, 4) linear factors up to 1 on the texture's colour, and then a lateness, or 1."""
    term: Floats = field(default_factory=lambda: np.zeros((0, 4), np.float32))
    """(parts, 4) a `Term` for each, or no rows if all are always there."""

    @classmethod
    def of(cls, surface: Surface, binding: Binding, tint: Floats) -> Self:
        """With a (parts, 3) tint."""
        rgba = np.ones((len(tint), 4), np.float32)
        rgba[:, :3] = tint
        return cls(surface, binding, rgba.take(surface.part, axis=0, mode="clip"))


class MeshBuilder:
    """A reduced skeleton, with the full one's sites and shade."""

    def __init__(self, traits: Traits, full: Skeleton, reduced: Skeleton, source: Floats) -> None:
        self.traits = traits
        self.skeleton = reduced
        self.full, self.source = full, source
        self.full_stem = full.stem_at(source[reduced.base])
        leaves = full.organs.leaves
        foliage = full.point_at(leaves.site) + leaves.direction * leaves.size[:, None] / 2
        self.light = Light((foliage if len(leaves) else full.position).astype(np.float32))
        self.deepest_shade = BARE_SHADE if traits.season == "BARE" else LEAFY_SHADE
        # Leaves share some of their colour with their branch, their limb and their tree.
        tones = leaf_tones(full.key, traits.season)
        limb, branch = (tones[ancestor_at(full, level)] for level in (1, 2))
        self.stem_tone = (tones[0] * limb * branch) ** 0.9

    def site_of(self, full_site: Floats) -> Floats:
        """On the reduced skeleton. One on a stem that it lacks moves down to that stem's fork."""
        is_kept = np.isin(np.arange(self.full.stems), self.full_stem)
        nodes = np.arange(len(self.source))
        return np.interp(down_to(self.full, is_kept, full_site), self.source, nodes)

    def on_wood(self, site: Floats) -> Binding:
        """As `Binding.on_wood`, for sites of the reduced skeleton."""
        rows = Binding.on_wood(self.skeleton, site)
        source = self.skeleton.sample(self.source, site)
        return replace(rows, stem=self.full_stem[rows.stem], site=source)

    def rings_at(self, site: Floats) -> Binding:
        """As that, for the rings of the bark itself."""
        foot = self.skeleton.position[self.skeleton.base[self.skeleton.stem_at(site)]]
        return replace(self.on_wood(site), anchor=foot, is_ring=np.array(True))

    def shade(self, light: Floats) -> Floats:
        return shade_of(light, self.deepest_shade)


def shade_of(light: Floats, deepest: float) -> Floats:
    return 1 - deepest * smoothstep(0.8, 0.12, light)
