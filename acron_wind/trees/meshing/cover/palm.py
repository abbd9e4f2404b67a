"""On a palm's trunk: fibre, the bases of fallen fronds, a skirt of dead ones, and coconuts."""

from dataclasses import dataclass

import numpy as np

from ....core import keys
from ....core.arrays import (
    TAU,
    UP,
    Floats,
    Ints,
    across,
    cross,
    dot,
    mix,
    norm,
    ragged,
    sideways,
    smoothstep,
    unit,
)
from ....core.spirals import GOLDEN_ANGLE
from ....core.tables import Table
from ....skeleton import OrganKind
from ....wind.binding import CARD_FLUTTER
from ...textures.trim.tiles import COCONUT, DEAD_FROND, FIBRE, LEAF_BASE
from ..bole import Boles
from ..builder import MeshBuilder, TreeMesh
from .pieces import as_organs, foremost, grid_triangles, grids, on_bark, riding, unit_square

LEAF_BASES, DEAD_FRONDS, BUNCHES, IN_A_BUNCH = 34, 16, 7, 7
"""At most, on a crown."""
NUT = 0.125
"""Metres of radius, at most."""
FRUITING_AGE = 0.4
THATCH, STUMPS = 16, 34
"""On a length of trunk that equals its radius."""
FEWEST_STUMPS = 0.25
"""Of those. Fewer would be too large to pass for them."""
GREYED, STRAW = np.array([[0.55, 0.55, 0.6], [1.0, 0.95, 0.8]])
GRIDS = np.array(
    [
        [(5, 13), (5, 5), (10, 5), (9, 13)],
        [(4, 9), (3, 3), (6, 3), (6, 8)],
        [(3, 9), (2, 3), (4, 3), (4, 6)],
        [(2, 5), (2, 2), (3, 2), (4, 4)],
    ]
)
"""The rows and columns of a sleeve, a leaf base, a frond and a nut, from fine to coarse."""


@dataclass(frozen=True)
class _Places(Table):
    """Of one kind of thing, on all the crowns."""

    trunk: Ints
    top: Floats
    """Metres along the trunk to its lowest frond."""
    girth: Floats
    """The trunk's radius a little below that."""
    frond: Floats
    """The length of its fronds."""
    rank: Ints
    key: keys.Keys

    def each_with(self, count: int | Ints, name: str) -> "_Places":
        row, rank = ragged(np.full(len(self), count))
        on = self.take(row)
        return _Places(on.trunk, on.top, on.girth, on.frond, rank, keys.derive(on.key, name, rank))


def make_palm_crown(builder: MeshBuilder, boles: Boles, triangles: int | None) -> list[TreeMesh]:
    life, crowns = builder.traits.life, _crowns(builder)
    fruit = life.coconuts * (builder.traits.shape.age >= FRUITING_AGE)
    nuts = crowns.each_with(IN_A_BUNCH * int(np.ceil(BUNCHES * fruit)), "nut")
    # Under whole fronds, the trunk's own stumps or sheaths show.
    matting = life.dead_wood * (not builder.traits.leaf.is_frond)
    places = [
        crowns.each_with(int(matting > 0), "sleeve"),
        crowns.each_with(int(np.ceil(LEAF_BASES * matting**0.5)), "leaf base"),
        crowns.each_with(round(DEAD_FRONDS * life.dead_wood), "dead frond"),
        nuts.take(keys.uniform(nuts.key, "set") < 0.8),
    ]
    for points in GRIDS.tolist():
        needed = sum(len(each) * grid_triangles(*n) for each, n in zip(places, points, strict=True))
        if (share := 1.0 if triangles is None else triangles / max(needed, 1)) >= 1:
            break
    makers = _sleeves, _leaf_bases, _dead_fronds, _nuts
    return [
        make(
            builder,
            boles,
            each.take(foremost(each.rank * 1.0, int(share * len(each)))),
            unit_square(*n),
        )
        for make, each, n in zip(makers, places, points, strict=True)
    ]


def make_thatch(builder: MeshBuilder, boles: Boles, triangles: int | None) -> list[TreeMesh]:
    """Dead fronds that lie over each other down the trunk, each from a hinge on the bark."""
    crowns, (rows, columns) = _crowns(builder), (5, 3) if (triangles or np.inf) > 1500 else (3, 2)
    span = crowns.top * builder.traits.life.skirt
    most = np.inf if triangles is None else triangles // grid_triangles(rows, columns)
    wanted = THATCH * span / crowns.girth
    count = (wanted * min(most / max(wanted.sum(), 1), 1)).astype(np.int64)
    places = crowns.each_with(count, "thatch")
    key, square = places.key, unit_square(rows, columns)
    down = (places.rank + 0.5) / count.repeat(count)
    distance = places.top - span.repeat(count) * down * 0.85
    angle = GOLDEN_ANGLE * places.rank + 0.3 * keys.signed(key, "angle")
    site, middle, out, up = _frame(builder, boles, places, distance, angle)

    size = np.minimum(places.frond * mix(0.7, 1.2, keys.uniform(key, "length")), 0.9 * distance)
    # The newest have not yet sunk against the rest.
    splay = mix(0.15, 0.38, keys.uniform(key, "splay")) * (1 + 1.3 * (1 - down) ** 3)
    length, splay, girth = (each[:, None, None, None] for each in (size, splay, places.girth))
    x, y = square[..., :1] - 0.5, square[..., 1:]
    turn = x * 0.75 + 0.3 * keys.signed(key, "twist")[:, None, None, None] * y
    way = out * np.cos(turn) + cross(out, up) * np.sin(turn)
    away = 1.15 * girth + length * splay * (1 - (1 - y) ** 2.2)
    position = middle + way * away - up * length * y
    tint = mix(GREYED, STRAW, (keys.uniform(key, "tone") ** 0.4 * (1 - 0.4 * down))[:, None])
    tint = tint[:, None, None] * mix(0.75, 1.0, y)
    # The end of a frond, drawn out so that its leaflets hang straight.
    uv = DEAD_FROND.uv(np.dstack([0.5 + 0.98 * x, mix(0.55, 0.98, y)]))
    binding = as_organs(
        riding(builder, site),
        OrganKind.LEAF,
        (middle + out * girth)[:, 0, 0],
        size,
        CARD_FLUTTER / 3,
        keys.uniform(key, "detune"),
    )
    return [grids(binding, position, uv, tint, way + 0.3 * up)]


def make_stumps(builder: MeshBuilder, boles: Boles, triangles: int | None) -> list[TreeMesh]:
    """The sawn bases of old fronds, in the spirals that they grew in. Fewer are larger."""
    crowns, (rows, columns) = _crowns(builder), (3, 3) if (triangles or np.inf) > 3000 else (2, 2)
    span = crowns.top * builder.traits.bole.leaf_bases
    most = np.inf if triangles is None else triangles // grid_triangles(rows, columns)
    wanted = STUMPS * span / crowns.girth
    share = min(most / max(wanted.sum(), 1), 1)
    count = (wanted * share * (share > FEWEST_STUMPS)).astype(np.int64)
    places = crowns.each_with(count, "stump")
    key, square = places.key, unit_square(rows, columns)
    distance = places.top - span.repeat(count) * places.rank / count.repeat(count)

    # Each is a lip that stands out from the bark, and the newest stand furthest.
    width = np.sqrt(TAU / (STUMPS * max(share, FEWEST_STUMPS)))
    newness = smoothstep(5 * places.girth, places.girth, places.top - distance)
    stand = (mix(0.1, 0.17, keys.uniform(key, "stand")) + 0.42 * newness) * places.girth
    rise = places.girth * width * (1.25 + newness)
    x, y = square[..., 0] - 0.5, square[..., 1]
    angle = (GOLDEN_ANGLE * places.rank)[:, None, None] + 2.1 * width * x
    higher = distance[:, None, None] + rise[:, None, None] * (y - 0.5)
    point, normal = on_bark(boles, places.trunk[:, None, None], higher.clip(0), angle)
    lip = stand[:, None, None] * (0.15 + y**1.3 * (1 - 2.4 * x * x * (columns > 2)))
    tint = mix(GREYED, STRAW, np.maximum(newness, 0.6 * keys.uniform(key, "tone"))[:, None])
    tint = tint[:, None, None] * mix(0.4, 1.0, y)[..., None]
    binding = riding(builder, builder.skeleton.site_at(places.trunk, distance))
    return [grids(binding, point + normal * lip[..., None], LEAF_BASE.uv(square), tint)]


def _crowns(builder: MeshBuilder) -> _Places:
    full, skeleton = builder.full, builder.skeleton
    fronds = np.flatnonzero(full.is_limb)
    lowest, length = full.length.copy(), np.zeros(full.stems)
    np.minimum.at(lowest, full.parent[fronds], full.sample(full.distance, full.fork[fronds]))
    np.maximum.at(length, full.parent[fronds], full.length[fronds])
    trunk = np.flatnonzero(length[builder.full_stem] > 0)
    own = builder.full_stem[trunk]
    top = skeleton.length[trunk] * lowest[own] / full.length[own]
    girth = full.sample(full.radius, full.site_at(own, 0.9 * lowest[own]))
    crowns = _Places(trunk, top, girth, length[own], 0 * trunk, full.key[own])
    return crowns.take(top > 2 * girth)


def _frame(
    builder: MeshBuilder, boles: Boles, places: _Places, distance: Floats, angle: Floats
) -> tuple[Floats, Floats, Floats, Floats]:
    """Sites, and (n, 1, 1, 3) the trunk's middle there, the way out, and the way up it."""
    site = builder.skeleton.site_at(places.trunk, distance)
    middle, up = builder.skeleton.point_at(site), builder.skeleton.tangent_at(site)
    out = unit(across(boles.at(places.trunk, distance, angle)[1], up))
    return site, middle[:, None, None], out[:, None, None], up[:, None, None]


def _sleeves(builder: MeshBuilder, boles: Boles, places: _Places, square: Floats) -> TreeMesh:
    skeleton, up = builder.skeleton, square[:, 0, 1]
    first = np.maximum(places.top - 10 * places.girth, 0)
    last = np.minimum(places.top + 4 * places.girth, skeleton.length[places.trunk])
    distance = mix(first[:, None], last[:, None], up)
    trunk = places.trunk[:, None, None]
    point, normal = on_bark(boles, trunk, distance[..., None], TAU * square[..., 0])
    site = skeleton.site_at(places.trunk.repeat(len(up)), distance.ravel())
    middle = skeleton.point_at(site).reshape(*distance.shape, 1, 3)
    bulge = np.outer(places.girth, np.interp(up, [0, 0.7, 1], [1.05, 1.35, 1.0]))[..., None]
    radius = np.maximum(1.06 * norm(point - middle), bulge) / np.cos(np.pi / (square.shape[1] - 1))
    position = middle + normal * radius[..., None]
    return grids(riding(builder, site), position, FIBRE.uv(square), np.full(3, 0.8), normal)


def _leaf_bases(builder: MeshBuilder, boles: Boles, places: _Places, square: Floats) -> TreeMesh:
    """Each clasps the trunk, and curves away from it."""
    key, girth = places.key, places.girth[:, None, None, None]
    distance = places.top - places.girth * (2.0 + 0.3 * places.rank)
    site, middle, out, up = _frame(builder, boles, places, distance, GOLDEN_ANGLE * places.rank)
    x, y = square[..., :1] - 0.5, square[..., 1:]
    length = mix(2.2, 4.2, keys.uniform(key, "length") ** 2)[:, None, None, None]
    splay = mix(0.2, 0.5, keys.uniform(key, "splay"))[:, None, None, None]
    away = 1.25 + length * splay * y * (0.6 + 0.4 * y) - 1.8 * x * x * (square.shape[1] > 2)
    position = middle + girth * (out * away + up * length * y + cross(up, out) * 1.9 * x)
    tint = mix(0.6, 1.0, keys.uniform(key, "tone"))[:, None, None, None] * mix(0.6, 1.0, y)
    return grids(riding(builder, site), position, LEAF_BASE.uv(square), tint)


def _dead_fronds(builder: MeshBuilder, boles: Boles, places: _Places, square: Floats) -> TreeMesh:
    """Each has buckled at its base, and hangs with its leaflets drawn in."""
    key, girth = places.key, places.girth[:, None, None, None]
    distance = places.top - places.girth * (0.5 + 0.15 * places.rank)
    angle = GOLDEN_ANGLE * places.rank + TAU * keys.uniform(key, "angle") / 8
    site, middle, out, up = _frame(builder, boles, places, distance, angle)
    size = np.minimum(places.frond * mix(0.55, 0.8, keys.uniform(key, "length")), 0.8 * distance)
    length, splay = size[:, None, None, None], keys.uniform(key, "splay")[:, None, None, None] ** 2
    x, y = square[..., :1] - 0.5, square[..., 1:] ** 1.3

    # On the upper side of a leaning trunk it lies along that, and on the lower it hangs free.
    down = -unit(mix(up, UP, smoothstep(0.1, -0.2, dot(out, UP))[..., None]))
    twist = 1.1 * keys.signed(key, "twist")[:, None, None, None] * y
    side = cross(down, out) * np.cos(twist) + out * np.sin(twist)
    away = 0.09 * (1 - np.exp(-y / 0.1)) + mix(0.02, 0.4, splay) * y * (1 - 0.45 * y)
    away = away - 0.13 * np.abs(x) * smoothstep(0, 0.3, y)
    drop = y - 0.06 * (1 - np.exp(-y / 0.1))
    position = middle + out * girth + length * (out * away + down * drop + side * 0.3 * x)
    anchor, detune = (middle + out * girth)[:, 0, 0], keys.uniform(key, "detune")
    binding = as_organs(
        riding(builder, site), OrganKind.LEAF, anchor, size, CARD_FLUTTER / 2, detune
    )
    tint = mix(GREYED, STRAW, keys.uniform(key, "tone")[:, None])
    uv = DEAD_FROND.uv(np.dstack([square[..., :1], y]))
    return grids(binding, position, uv, tint[:, None, None])


def _nuts(builder: MeshBuilder, boles: Boles, places: _Places, square: Floats) -> TreeMesh:
    """A bunch is a spiral of nuts about a stalk that hangs out from between the fronds."""
    bunch, member = np.divmod(places.rank, IN_A_BUNCH)
    ripeness = (0.8 - bunch * 0.382) % 1
    size = np.minimum(NUT, places.frond / 30) * mix(0.72, 1.0, ripeness)
    distance = places.top - places.girth * mix(-0.6, 1.2, ripeness)
    site, middle, out, up = _frame(builder, boles, places, distance, GOLDEN_ANGLE * bunch + 1)
    turn = (GOLDEN_ANGLE * member)[:, None, None, None]
    radius, girth = size[:, None, None, None], places.girth[:, None, None, None]
    spread = cross(up, out) * np.cos(turn) + 0.8 * out * np.sin(turn)
    stalk = middle + out * (1.3 * girth + 1.6 * radius)
    centre = stalk + radius * (1.35 * spread - UP * 0.42 * member[:, None, None, None])
    axis = unit(0.5 * spread + 0.25 * keys.vectors(places.key, "tilt")[:, None, None] - UP)

    # The poles are left a hair open, so that every face is a quad.
    polar, azimuth = np.pi * mix(0.01, 0.99, square[..., 1:]), TAU * square[..., :1]
    right = sideways(axis)
    ring = right * np.cos(azimuth) + cross(axis, right) * np.sin(azimuth)
    normal = ring * np.sin(polar) - axis * np.cos(polar)
    husk = 1 + 0.04 * np.cos(3 * azimuth) + 0.08 * np.cos(polar)
    position = centre + radius * (ring * np.sin(polar) * husk - 1.2 * axis * np.cos(polar))
    anchor = (centre - 1.2 * radius * axis)[:, 0, 0]
    binding = as_organs(riding(builder, site), OrganKind.FRUIT, anchor, 2 * size, 0.0, 0 * size)
    tint = mix(np.array([0.55, 0.75, 0.7]), np.array([1.0, 0.72, 0.6]), ripeness[:, None] ** 2)
    tint *= mix(0.8, 1.0, keys.uniform(places.key, "tone"))[:, None]
    return grids(binding, position, COCONUT.uv(square), tint[:, None, None], normal)
