"""A tuft of grass in a few hundred triangles: ribbons for blades, and thin tubes for culms."""

from types import MappingProxyType
from typing import Any, NamedTuple

import numpy as np

from ...core import keys
from ...core.arrays import (
    TAU,
    UP,
    Bools,
    Floats,
    Ints,
    across,
    cross,
    mix,
    sideways,
    smoothstep,
    unit,
)
from ...core.surface import Surface
from ...skeleton import OrganKind, Skeleton, StemKind, ancestor_at, resample
from ...wind import Binding
from ...wind.binding import CARD_FLUTTER
from ..species.traits import Traits
from ..textures import LEAF, tile_uv
from ..textures.grasses import SHEETS, WHOLE, Sheet
from .builder import MeshBuilder, TreeMesh
from .detail import well_below
from .mesher import TreeMesher
from .slots import BARK, FOLIAGE
from .thinning import farthest_first

LEVEL_BUDGETS = (200,)
CULM_SIDES = 3
BROADENING = 0.95
"""The power of the share of stems that is lost. Fewer overlap less, so it is under 1."""
CURVE = 0.4
"""The wind turns a stalk by the share of its length to this power, so that it bows."""
DEEPEST_SHADE = 0.42
"""The tint at the foot of the sward."""
WARMTH = np.array([0.13, 0.025, -0.04])
"""How the tint differs between a stem that is drying and the mean."""
MOST_TWIST, HEAD_NOD = 0.7, 0.3
"""Radians along a blade, and the share of its length by which a head's tip leaves its line."""


class _Steps(NamedTuple):
    """The segments of each part."""

    blade: int
    culm: int
    leaf: int
    head: int


LADDER = (
    *(_Steps(8, 8, 6, 4), _Steps(6, 6, 4, 3), _Steps(4, 4, 3, 2), _Steps(3, 3, 2, 2)),
    *(_Steps(3, 3, 2, 1), _Steps(2, 2, 1, 1)),
)
"""Finest first. If the last does not fit, some stems are left out, and the rest are broader."""


class TuftMesher(TreeMesher):
    budgets = MappingProxyType({"MOBILE": 200, "GAME": 640, "FILM": 0})
    fewest_triangles = 100

    def lower_budgets(self, triangles: int) -> list[int]:
        return well_below(LEVEL_BUDGETS, triangles)

    def centre_lines(self, skeleton: Skeleton) -> tuple[Skeleton, Floats]:
        _, rest, leafy = self._after_layers(skeleton)
        return _reduced(leafy, _plan(leafy, rest.budget)[0])

    def _pieces(self, skeleton: Skeleton) -> tuple[MeshBuilder, list[TreeMesh]]:
        segments, head_segments = _plan(skeleton, self.budget)
        reduced = _reduced(skeleton, segments)
        tuft = _Tuft(self.traits, skeleton, *reduced)
        sheet = WHOLE if self.own_leaf.picture else SHEETS.get(self.traits.leaf.outline, WHOLE)
        pieces = [tuft.culms(), tuft.blades(sheet)]
        if sheet.heads:
            pieces.append(tuft.heads(sheet, head_segments))
        builder = MeshBuilder(self.traits, skeleton, *reduced)
        return builder, [piece for piece in pieces if len(piece.binding)]


def _reduced(skeleton: Skeleton, segments: Ints) -> tuple[Skeleton, Floats]:
    is_shown = segments[skeleton.stem_at(skeleton.organs.site)] > 0
    return resample(skeleton.bearing(skeleton.organs.take(is_shown)), segments)


def _plan(skeleton: Skeleton, budget: int) -> tuple[Ints, int]:
    """The (stems,) segments of each, which are 0 if it is left out, and those of a head."""
    is_blade, trunk = skeleton.kind == StemKind.BLADE, ancestor_at(skeleton, 0)
    heads = np.bincount(skeleton.stem_at(skeleton.organs.site), minlength=skeleton.stems)
    for steps in LADDER:
        segments = np.select([skeleton.level > 0, is_blade], [steps.leaf, steps.blade], steps.culm)
        cost = 2 * segments * np.where(is_blade, 1, CULM_SIDES) + 4 * steps.head * heads
        if not budget or cost.sum() <= budget:
            return segments, steps.head
    # Each kind of stem is thinned alike, and a culm goes with all that it bears.
    turn = np.full(skeleton.stems, np.inf)
    for kind in np.unique(skeleton.kind[rooted := skeleton.generations[0]]):
        alike = rooted[skeleton.kind[rooted] == kind]
        spread = alike[farthest_first(skeleton.position[skeleton.tip[alike]], len(alike))]
        turn[spread] = np.arange(len(spread)) / len(alike)
    order = np.lexsort([skeleton.level, trunk, turn[trunk]])
    segments[order[np.cumsum(cost[order]) > budget]] = 0
    return segments, steps.head


class _Tuft:
    """The stems as the mesh has them."""

    def __init__(self, traits: Traits, full: Skeleton, skeleton: Skeleton, source: Floats) -> None:
        self.traits, self.full = traits, full
        self.skeleton, self.source = skeleton, source
        self.share = skeleton.distance / skeleton.length[skeleton.stem]
        """(nodes,) of the way along its stem."""
        self.trunk = ancestor_at(skeleton, 0)
        self.broadening = float(full.length.sum() / skeleton.length.sum()) ** BROADENING
        """Makes up for the stems that are left out."""

    def culms(self) -> TreeMesh:
        skeleton = self.skeleton
        node = np.flatnonzero(skeleton.kind[skeleton.stem] != StemKind.BLADE)
        stem, centre, tangent = skeleton.stem[node], skeleton.position[node], skeleton.tangent[node]
        side = unit(across(sideways(skeleton.chord)[stem], tangent))
        # The last is the first again, at the far edge of the bark.
        turn = np.linspace(0, 1, CULM_SIDES + 1)
        cos, sin = (wave(TAU * turn)[:, None] for wave in (np.cos, np.sin))
        normal = side[:, None] * cos + cross(tangent, side)[:, None] * sin
        # A triangle is narrower than its circle.
        position = (
            centre[:, None] + normal * skeleton.radius[node, None, None] * 1.2 * self.broadening
        )
        tiles = skeleton.distance[node] / self.traits.bark.tile
        tiles += keys.uniform(skeleton.key, "bark")[stem]
        uv = np.dstack(np.broadcast_arrays(turn, tiles[:, None]))
        surface = _strips(position, normal + 0.5 * UP, uv, self.share[node] < 1, BARK, False)
        binding = self._binding(node * 1.0, centre, centre, is_ring=np.ones(len(node), bool))
        return TreeMesh.of(surface, binding, self._tint(stem, centre))

    def blades(self, sheet: Sheet) -> TreeMesh:
        """One from the ground is a sheaf of several."""
        skeleton = self.skeleton
        node = np.flatnonzero(skeleton.kind[skeleton.stem] == StemKind.BLADE)
        stem, share, tangent = skeleton.stem[node], self.share[node], skeleton.tangent[node]
        is_leaf, on_herb = skeleton.level > 0, skeleton.kind[self.trunk] == StemKind.HERB
        form = (is_leaf * 1 + on_herb)[stem]
        edges = np.array([sheet.sheaf, sheet.blade, sheet.herb])[form]
        width = np.diff(edges)[:, 0] * np.take(sheet.widening, form) * skeleton.length[stem]
        width *= self.traits.trunk.blade_width * self.broadening

        level = unit(across(sideways(skeleton.chord)[stem], tangent))
        # A culm's leaf stands half on edge, as a flag does.
        twist = keys.signed(skeleton.key, "twist")[stem]
        twist = MOST_TWIST * (twist * share + np.sign(twist) * is_leaf[stem])
        side = level * np.cos(twist)[:, None] + cross(level, tangent) * np.sin(twist)[:, None]
        position = skeleton.position[node, None] + _across_strip(side * width[:, None])
        foot = skeleton.position[skeleton.base[self.trunk[stem]], 2:]
        position[..., 2] = np.maximum(
            position[..., 2], np.minimum(foot, skeleton.position[node, 2:])
        )
        is_mirrored = keys.uniform(skeleton.key, "hand")[stem, None] < 0.5
        uv = _uv(np.where(is_mirrored, edges[:, ::-1], edges), share)
        # Normals that lean to the sky shade a sward as one body.
        normal = (0.6 * cross(side, tangent) + UP)[:, None].repeat(2, axis=1)
        surface = _strips(position, normal, uv, share < 1, FOLIAGE, True)

        # Each vertex has its own hinge, which the wind keeps above the ground.
        node, stem, position = node.repeat(2), stem.repeat(2), position.reshape(-1, 3)
        binding = self._binding(
            node * 1.0,
            position,
            skeleton.position[skeleton.base[stem]],
            flutter=CARD_FLUTTER * is_leaf[stem],
            card=skeleton.length[stem],
            detune=keys.uniform(skeleton.key, "detune")[stem],
            organ=np.full(len(node), OrganKind.LEAF, np.int8),
        )
        return TreeMesh.of(surface, binding, self._tint(stem, position))

    def heads(self, sheet: Sheet, segments: int) -> TreeMesh:
        """Each is two strips that cross."""
        heads = self.skeleton.organs
        head, plane, ring = np.indices((len(heads), 2, segments + 1)).reshape(3, -1)
        kind = (keys.uniform(heads.key, "kind") * len(sheet.heads)).astype(np.int64)
        edges, share = np.array(sheet.heads)[kind[head]], ring / segments
        base, under = self.skeleton.point_at(heads.site), cross(heads.direction, heads.normal)
        nod = HEAD_NOD * min(max(self.traits.sprays.droop, 0), 2)
        line = heads.direction[head] * share[:, None] + under[head] * (nod * share**2)[:, None]
        side = unit(heads.normal[head] + under[head] * (2 * plane - 1)[:, None])
        flat = line[:, None] + _across_strip(side * np.diff(edges) * self.broadening)
        position = base[head, None] + flat * heads.size[head, None, None]
        normal = (0.4 * cross(side, heads.direction[head]) + UP)[:, None].repeat(2, axis=1)
        surface = _strips(position, normal, _uv(edges, share), share < 1, FOLIAGE, False)
        binding = self._binding(
            heads.site[head],
            base[head],
            base[head],
            heading=(heads.direction * heads.size[:, None])[head],
            flutter=np.full(len(head), CARD_FLUTTER),
            card=heads.size[head],
            detune=keys.uniform(heads.key, "detune")[head],
            organ=heads.kind[head],
        )
        stem = self.skeleton.stem_at(heads.site)[head]
        return TreeMesh.of(surface, binding, self._tint(stem, base[head]))

    def _binding(self, site: Floats, hinge: Floats, anchor: Floats, **rest: Any) -> Binding:
        """For rows at these sites of the reduced skeleton."""
        skeleton, free = self.skeleton, np.ones((len(site), 3))
        stem = skeleton.stem_at(site)
        # A leaf goes with its culm, which is straight between its rings.
        held = np.where(skeleton.level[stem] > 0, skeleton.fork[stem], site)
        bowed, along = (skeleton.sample(self.share**power, held) for power in (1 + CURVE, 1))
        free[:, 0] = bowed / np.maximum(along, 1e-9)
        source = skeleton.sample(self.source, site)
        rest = {"heading": np.zeros_like(hinge)} | rest
        return Binding(self.full.stem_at(source), source, free, hinge, anchor=anchor, **rest)

    def _tint(self, stem: Ints, position: Floats) -> Floats:
        """(rows, 3) darker down among the others, and a little different for each stem."""
        skeleton, trunk = self.skeleton, self.trunk[stem]
        rise = position[:, 2] - skeleton.position[skeleton.base[trunk], 2]
        light = smoothstep(0, 0.55 * float(np.median(self.full.length[self.full.level == 0])), rise)
        tone, warmth = (keys.signed(skeleton.key, name)[trunk, None] for name in ("tone", "hue"))
        shade = mix(DEEPEST_SHADE, 1.0, light)[:, None]
        tint: Floats = (0.78 + 0.1 * tone) * (1 + WARMTH * warmth) * shade
        return tint


def _across_strip(span: Floats) -> Floats:
    """(rings, 2, 3) from the middle of each (rings, 3) span to its ends."""
    return np.stack([-span, span], axis=1) / 2


def _uv(edges: Floats, share: Floats) -> Floats:
    """(rings, 2, 2) between (rings, 2) edges on the sheet, and this far up it."""
    points = np.dstack(np.broadcast_arrays(edges, mix(0.004, 0.996, share)[:, None]))
    return tile_uv(LEAF, points.reshape(-1, 2)).reshape(-1, 2, 2)


def _strips(
    position: Floats, normal: Floats, uv: Floats, goes_on: Bools, material: int, is_supple: bool
) -> Surface:
    """Each of the (rings, columns, ...) is a part, or in a supple strip each vertex is."""
    rings, columns, _ = position.shape
    part = np.arange(rings * columns) // (1 if is_supple else columns)
    return Surface.of_strips(position, unit(normal), uv, part, goes_on, material)
