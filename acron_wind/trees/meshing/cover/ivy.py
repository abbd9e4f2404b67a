"""Ivy's woody stems, and its sprigs: as single leaves where they fit, and else as cards."""

from dataclasses import dataclass, replace
from functools import cache
from typing import NamedTuple

import numpy as np

from ....core import keys
from ....core.arrays import UP, Floats, Ints, across, cross, mix, norm, ragged, smoothstep, unit
from ....core.surface import Surface
from ....core.tables import Table
from ....skeleton import OrganKind
from ....wind.binding import CARD_FLUTTER
from ...textures.trim.ivy import CLUMP_LEAVES, sprig_layout
from ...textures.trim.tiles import IVY_LEAVES, IVY_SPRIGS, VINE
from ..bole import Boles
from ..builder import MeshBuilder, TreeMesh
from .pieces import as_organs, foremost, grid, grid_triangles, grids, on_bark, riding, shade_at
from .vines import Vines, climb

SPRIG, SPRIG_SPACING = 0.5, 0.24
"""Metres: a sprig's side, and between those on a vine."""
YOUNG = 0.55
"""Metres behind its tip, within which a vine is a flat shoot."""
BUSHIEST = 0.5
"""Metres that the oldest growth stands out from the bark."""
MOST_SPRIGS, LARGEST_SPRIG = 4000, 2.4
"""Where fewer are shown, they are enlarged by up to this factor."""
MOST_LENGTHS = 2000
WOOD_SHARE = 0.25
"""Of ivy's triangles."""
ROUND = np.array([(-1.7, 0.1), (-0.8, 1.2), (0, 1.6), (0.8, 1.2), (1.7, 0.1)])
"""Across a vine, in its radii: sideways, and out from the bark."""
LENGTH_ROWS = 7
"""Vines are meshed in lengths of so many rows."""


@dataclass(frozen=True)
class _Sprigs(Table):
    site: Floats
    middle: Floats
    axes: Floats
    """(sprigs, 3, 3) metres: right, up and out."""
    outwards: Floats
    """(sprigs, 3) the bark's normal."""
    variant: Ints
    tint: Floats
    key: keys.Keys


class _Template(NamedTuple):
    """What stands for a sprig whose side is 1, about its middle."""

    surface: Surface
    anchor: Floats
    """(parts, 3) what each flutters about."""
    card: Floats
    """(parts,) each one's length."""
    tint: Floats


def make_ivy(builder: MeshBuilder, boles: Boles, triangles: int | None) -> list[TreeMesh]:
    vines = climb(boles, builder.traits.life.ivy)
    wood = _wood(builder, boles, vines, triangles and int(WOOD_SHARE * triangles))
    left = np.inf if triangles is None else triangles - wood.surface.triangles
    sprigs = _sprigs(builder, boles, vines, int(min(left / 2, MOST_SPRIGS)))
    template = _leaves if 2 * CLUMP_LEAVES * len(sprigs) <= left else _card
    return [wood] + [
        _foliage(builder, sprigs.take(sprigs.variant == variant), template(variant))
        for variant in range(len(IVY_SPRIGS))
    ]


def _wood(builder: MeshBuilder, boles: Boles, vines: Vines, triangles: int | None) -> TreeMesh:
    profile, span, most = ROUND, 0.5, MOST_LENGTHS
    if triangles is not None:
        profile, span = ROUND[::2], 1.2
        most = min(most, triangles // grid_triangles(LENGTH_ROWS, len(profile)))
    row, rank = ragged(np.ceil(vines.length / span - 0.02).astype(np.int64))
    # The thick ones near the ground are those that show.
    shown = foremost((1 + vines.climbed[row] + rank * span) ** 2 / vines.growth[row], most)
    vines, start = vines.take(row[shown]), rank[shown] * span
    end = np.minimum(start + span, vines.length)
    along = mix(start[:, None], end[:, None], np.linspace(0, 1, LENGTH_ROWS))

    def bark_at(along: Floats) -> tuple[Floats, Floats]:
        return on_bark(boles, vines.stem[:, None], *vines.at(along))

    point, normal = bark_at(along)
    side = unit(cross(bark_at(along + 0.02)[0] - point, normal))
    radius = np.minimum(_radius(vines.growth[:, None] - along), 0.2 * vines.girth[:, None])
    radius *= mix(0.6, 1.2, keys.uniform(vines.key, "girth"))[:, None]
    offset = side[:, :, None] * profile[:, :1] + normal[:, :, None] * profile[:, 1:]
    position = point[:, :, None] + offset * radius[..., None, None]
    # Every other segment mirrors the tile, which then meets itself.
    uv = np.dstack(np.meshgrid(0.5 + profile[:, 0] / 3.4, np.arange(LENGTH_ROWS) % 2))
    site = builder.skeleton.site_at(vines.stem.repeat(LENGTH_ROWS), vines.at(along)[0].ravel())
    tint = shade_at(builder, point[:, 0])[:, None, None]
    rounded = offset + 0.3 * normal[:, :, None]
    return grids(riding(builder, site), position, VINE.uv(uv), tint, rounded)


def _radius(growth: Floats) -> Floats:
    """Of a vine that has grown so many metres further."""
    radius: Floats = 0.0025 + 0.0045 * growth.clip(0, 15) ** 0.8
    return radius


def _sprigs(builder: MeshBuilder, boles: Boles, vines: Vines, most: int) -> _Sprigs:
    row, rank = ragged(np.ceil(vines.length / SPRIG_SPACING).astype(np.int64))
    key = keys.derive(vines.key[row], "sprig", rank)
    along = (rank + keys.uniform(key, "place")) * SPRIG_SPACING
    # Old ivy is thinner near the ground, where its stems show.
    is_low = smoothstep(2.2, 0.3, vines.climbed[row] + along)
    leafy = 1 - 0.7 * is_low * smoothstep(2.0, 6.0, vines.growth[row] - along)
    luck = keys.uniform(key, "shown") / leafy
    wanted = np.flatnonzero((luck < 1) & (along < vines.length[row]))
    shown = wanted[foremost(luck[wanted], most)]
    enlarge = min(np.sqrt(len(wanted) / max(len(shown), 1)), LARGEST_SPRIG)
    vines, key, along = vines.take(row[shown]), key[shown], along[shown]

    distance, angle = vines.at(along[:, None] + (0, -SPRIG / 3, SPRIG / 3))
    point, normal = on_bark(boles, vines.stem[:, None], distance, angle)
    middle, outwards, onwards = point[:, 0], normal[:, 0], unit(point[:, 2] - point[:, 1])
    age = vines.growth - along
    is_clump = age > YOUNG
    bushy = smoothstep(YOUNG, 8.0, age) * smoothstep(1.0, 5.0, vines.climbed + along)
    out = keys.uniform(key, "out") ** 2
    lift = 0.015 + is_clump * (1.6 * _radius(age) + 0.01 + out * mix(0.04, BUSHIEST, bushy))
    wayward = (is_clump * mix(0.15, 1.0, out * bushy))[:, None]
    facing = unit(outwards + wayward * (keys.vectors(key, "facing") + 0.6 * UP))
    upright = UP + 0.3 * onwards + wayward * keys.vectors(key, "turn")
    up = unit(across(np.where(is_clump[:, None], upright, onwards), facing))
    size = SPRIG * enlarge * mix(0.8, 1.15, keys.uniform(key, "size")) * mix(0.85, 1.1, bushy)
    size *= min(1.0, float(builder.skeleton.length.max()) / (4 * SPRIG)) ** 0.5
    axes = np.stack([cross(up, facing), up, facing], axis=1) * size[:, None, None]

    # Young leaves are a fresher green, and those that others stand over are in shade.
    tint = mix(
        np.array([0.7, 0.78, 0.8]), np.array([1.0, 1.0, 0.7]), keys.uniform(key, "tone")[:, None]
    )
    tint *= mix(1.0, mix(0.65, 1.0, np.sqrt(out)), bushy)[:, None]
    tint *= np.sqrt(shade_at(builder, middle))
    variant = is_clump * (1 + (keys.uniform(key, "variant") * (len(IVY_SPRIGS) - 1)).astype(int))
    site = builder.skeleton.site_at(vines.stem, distance[:, 0])
    return _Sprigs(site, middle + outwards * lift[:, None], axes, outwards, variant, tint, key)


def _foliage(builder: MeshBuilder, sprigs: _Sprigs, template: _Template) -> TreeMesh:
    parts = len(template.card)
    surface = template.surface.copies(sprigs.middle, sprigs.axes)
    normal = unit(surface.normal).reshape(len(sprigs), len(template.surface), 3)
    normal += sprigs.outwards[:, None].astype(np.float32) * (0.7 if parts == 1 else 0.2)
    binding = as_organs(
        riding(builder, sprigs.site, parts),
        OrganKind.LEAF,
        (template.anchor @ sprigs.axes + sprigs.middle[:, None]).reshape(-1, 3),
        np.outer(norm(sprigs.axes[:, 1]), template.card).ravel(),
        CARD_FLUTTER,
        keys.uniform(sprigs.key[:, None], "detune", np.arange(parts)).ravel(),
    )
    tint = (sprigs.tint[:, None] * template.tint).reshape(-1, 3)
    return TreeMesh.of(replace(surface, normal=unit(normal).reshape(-1, 3)), binding, tint)


@cache
def _card(variant: int) -> _Template:
    square = grid(2, 2)
    position, uv = square.position - (0.5, 0.5, 0), IVY_SPRIGS[variant].uv(square.uv)
    card = replace(square, position=position, uv=uv)
    return _Template(card, np.array([[0, 0.25, 0]]), np.ones(1), np.ones((1, 3)))


@cache
def _leaves(variant: int) -> _Template:
    """The same leaves that the card shows, each a quad that is folded along its midrib."""
    layout, square = sprig_layout(variant), grid(2, 2)
    u, v, _ = square.position.T
    position = np.column_stack([(u - v) / 2, (u + v) / 2, 0.1 * np.abs(u - v)])
    folded = replace(
        square, position=position, normal=UP - (position - (0, 0.5, 0)) * (0.5, -0.4, 0)
    )
    uv = np.concatenate([IVY_LEAVES[kind].uv(square.uv) for kind in layout.variant])

    size = norm(layout.reach)[:, None]
    normal = unit(np.pad(layout.tilt, ((0, 0), (0, 1)), constant_values=1))
    forward = unit(across(np.pad(layout.reach, ((0, 0), (0, 1))), normal))
    axes = np.stack([cross(forward, normal), forward, normal], axis=1) * size[..., None]
    # Each stands as far out as it is late in the order, and none dips into the bark.
    depth = (
        np.linspace(0, 0.16 if variant else 0.01, len(size)) - np.minimum(axes[:, 1, 2], 0) * 0.6
    )
    base = np.column_stack([layout.base - 0.5, depth])
    return _Template(replace(folded.copies(base, axes), uv=uv), base, size[:, 0], layout.tone)
