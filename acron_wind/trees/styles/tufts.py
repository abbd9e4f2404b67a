"""A tuft of grass in each style."""

from dataclasses import replace
from types import MappingProxyType

import numpy as np

from ...core.arrays import UP, Bools, Floats, Ints, mix, smoothstep, unit
from ...skeleton import Skeleton, StemKind
from ..meshing.builder import MeshBuilder, TreeMesh
from ..meshing.slots import FOLIAGE
from ..meshing.thinning import spread_out
from ..meshing.tuft import TuftMesher
from .blades import RING_TRIANGLES, SPINDLE_TRIANGLES, make_ribbons, make_spindles
from .images import STRAW
from .low_poly import LowPolyMesher, faceted
from .painted import BLADE_SHADE

CULM_SHARE = 0.2
"""Of the stems that fit, at most, where blades grow from the ground too."""
BLADE_WIDTH, CULM_WIDTH, HEAD_WIDTH = 0.048, 0.01, 0.15
"""Half of each, as a share of its length."""
RINGS = {
    0: ((0.4,), (0.6,)),
    250: ((0.2, 0.68), (0.3, 0.9)),
    800: ((0.1, 0.5, 0.8), (0.1, 0.55, 0.95)),
}
"""From a budget of so many triangles: how far along a blade its rings are, and along a culm."""


class PaintedTuftMesher(TuftMesher):
    """The real tuft, which faces the sky and shades from cool to light."""

    def _pieces(self, skeleton: Skeleton) -> tuple[MeshBuilder, list[TreeMesh]]:
        builder, pieces = super()._pieces(skeleton)
        for piece in pieces:
            surface = piece.surface
            surface.normal[:] = unit(surface.normal + 3 * UP)
            rise = surface.position[:, 2] - self.terrain.height(surface.position)
            light = smoothstep(0, 0.5 * skeleton.length.max(), rise)
            piece.tint[:, :3] = mix(BLADE_SHADE, 1.0, light[:, None])
        return builder, pieces


class LowPolyTuftMesher(LowPolyMesher):
    """A few broad blades, and culms with solid heads."""

    budgets = MappingProxyType({"MOBILE": 200, "GAME": 600, "FILM": 1_500})

    def _pieces(self, skeleton: Skeleton) -> tuple[MeshBuilder, list[TreeMesh]]:
        rings = RINGS[max(least for least in RINGS if least <= self.budget)]
        culms, blades = _shown(skeleton, self.budget, RING_TRIANGLES * len(rings[0]))
        stem, is_blade = np.append(culms, blades), skeleton.kind == StemKind.BLADE
        on_blade, on_culm = (np.array([0, *shares, 1]) for shares in rings)
        share: Floats = np.where(is_blade[stem, None], on_blade, on_culm)
        breadth = BLADE_WIDTH * (is_blade.sum() / max(len(blades), 1)) ** 0.35
        breadth *= self.traits.trunk.blade_width**0.5
        # A culm's leaf is short, and would be a thread at that share of its length.
        breadth *= 1 + 1.2 * skeleton.level[stem]
        width = np.where(is_blade[stem], breadth, CULM_WIDTH) * skeleton.length[stem]
        width = width[:, None] * (1.15 - 0.5 * share)
        ribbons = make_ribbons(skeleton, stem, share, width, np.zeros(len(on_blade)))
        rise = ribbons.position[:, 2] / ribbons.position[:, 2].max()
        solids = [replace(ribbons, tone=ribbons.tone + 0.1 + 0.45 * rise)]

        heads = skeleton.organs.take(np.isin(skeleton.stem_at(skeleton.organs.site), culms))
        if len(heads):
            spikes = make_spindles(skeleton, heads, HEAD_WIDTH, HEAD_WIDTH)
            solids.append(replace(spikes, hue=np.full(len(spikes), STRAW)))
        builder = MeshBuilder(self.traits, skeleton, *self.centre_lines(skeleton))
        return builder, [faceted(each, FOLIAGE) for each in solids]


def _shown(skeleton: Skeleton, triangles: int, each: int) -> tuple[Ints, Ints]:
    """The culms and the blades that fit in so many triangles, at so many for `each`."""
    is_blade, is_rooted = skeleton.kind == StemKind.BLADE, skeleton.level == 0

    def some(is_wanted: Bools, count: float) -> Ints:
        stems = np.flatnonzero(is_wanted)
        middle = skeleton.position[(skeleton.base + skeleton.tip)[stems] // 2]
        return stems[spread_out(middle, int(count))] if len(stems) and count >= 1 else stems[:0]

    # Culms that are the whole plant still leave room for their leaves.
    share = CULM_SHARE if (is_blade & is_rooted).sum() > (~is_blade).sum() else 2 * CULM_SHARE
    culms = some(~is_blade, share * triangles / (each + SPINDLE_TRIANGLES / 2))
    room = (triangles - SPINDLE_TRIANGLES * len(culms)) // each - len(culms)
    is_leaf = np.isin(skeleton.parent, culms)
    leaves = some(is_leaf, room * is_leaf.sum() / max((is_leaf | is_blade & is_rooted).sum(), 1))
    return culms, np.append(leaves, some(is_blade & is_rooted, room - len(leaves)))
