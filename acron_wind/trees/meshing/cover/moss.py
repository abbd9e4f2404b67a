"""Patches of moss where the bark stays damp, and of lichen where it has light."""

from dataclasses import dataclass

import numpy as np

from ....core import keys
from ....core.arrays import TAU, Bools, Floats, Ints, dot, mix, norm, ragged, smoothstep
from ....core.spirals import GOLDEN_ANGLE
from ....core.tables import Table
from ...textures.trim.tiles import LICHEN, MOSSES
from ..bole import Boles
from ..builder import MeshBuilder, TreeMesh
from .pieces import foremost, grid_triangles, grids, lowest, on_bark, riding, shade_at, unit_square

THINNEST_HOSTS = np.array([0.0, 0.045, 0.08, np.inf])
"""Metres of radius, for each level."""
SMALLEST, LARGEST, LICHEN_SIZE = 0.35, 0.8, 0.45
"""Metres across a patch."""
STREAK = 1.35
"""Moss runs this much further along a stem, as water does."""
OVERLAP = 4.0
"""How many patches could lie on one spot."""
LICHEN_SHARE = 0.3
"""Of the places for patches."""
WIDEST = 3.6
"""Radians round a stem."""
COARSE_BARK = 0.02
"""In radii: how far a budgeted stem's flat faces may stand over the creases of its shape."""
CUSHION = 0.03
"""Of a patch's width: its greatest thickness, where there is no budget."""
HOLLOW_SHADE = 0.3
"""Nothing grows where a hollow or a scar is darker than this."""
MOST_PATCHES = 1200
COARSE, FINE, FINEST = (4, 5), (6, 7), (11, 11)
"""A patch's rows and columns: within a budget, without one, and if it is also large."""


@dataclass(frozen=True)
class _Patches(Table):
    stem: Ints
    distance: Floats
    angle: Floats
    size: Floats
    """Metres."""
    is_lichen: Bools
    key: keys.Keys


def make_moss(builder: MeshBuilder, boles: Boles, triangles: int | None) -> list[TreeMesh]:
    if triangles is not None:
        most = min(triangles // grid_triangles(*COARSE), MOST_PATCHES)
        return [_meshed(builder, boles, _patches(builder, boles, most), COARSE, 0.0)]
    patches = _patches(builder, boles, MOST_PATCHES)
    is_large = patches.size > (SMALLEST + LARGEST) / 2
    return [
        _meshed(builder, boles, patches.take(chosen), points, CUSHION)
        for chosen, points in ((is_large, FINEST), (~is_large, FINE))
    ]


def _patches(builder: MeshBuilder, boles: Boles, most: int) -> _Patches:
    """Places spiral up each stem. More moss takes more of them, and widens those that it had."""
    skeleton, amount = builder.skeleton, builder.traits.life.moss**1.3
    radius = skeleton.radius[skeleton.base]
    hosts = np.flatnonzero(radius > THINNEST_HOSTS.take(skeleton.level, mode="clip"))
    width = _width(radius[hosts])
    spacing = width / (OVERLAP * np.maximum(TAU * radius[hosts] / width, 1))
    row, rank = ragged(np.minimum(skeleton.length[hosts] / spacing, 4000).astype(np.int64))
    key = keys.derive(skeleton.key[hosts[row]], "patch", rank)
    luck = keys.uniform(key, "shown") / amount
    row, rank, key, luck = (each[luck < 1] for each in (row, rank, key, luck))
    stem, distance = hosts[row], (rank + keys.uniform(key, "place")) * spacing[row]
    angle = GOLDEN_ANGLE * rank + 0.5 * keys.signed(key, "angle")
    start = lowest(boles, stem, angle)
    distance = mix(start, skeleton.length[stem], distance / skeleton.length[stem])

    point, normal = boles.at(stem, distance, angle)
    height, tree = point[:, 2] - boles.terrain.height(point), float(skeleton.length.max())
    girth = skeleton.sample(skeleton.radius, skeleton.site_at(stem, distance))
    # North is +Y, as it is for Blender's sun.
    shaded, low = smoothstep(-0.3, 0.9, normal[:, 1]), smoothstep(0.7 * tree, 0.15 * tree, height)
    foot = smoothstep(0.5 + 1.5 * girth, 0.1, height) * mix(0.8, 1.6, shaded)
    crotch = smoothstep(8 * girth, 2 * girth, distance) * (skeleton.level[stem] > 0)
    upper_side = smoothstep(0.15, 0.75, normal[:, 2]) * mix(0.6, 1.5, crotch)
    drifts = 1 + 0.6 * np.sin(2.1 * distance + TAU * keys.uniform(skeleton.key[stem], "drifts"))
    # A little moss keeps to where water stands. Upright bark would show it as lone stamps.
    upright = 0.6 * shaded * low * smoothstep(0.15, 0.4, np.array(amount))
    damp = np.maximum(foot, drifts * low * np.maximum(upper_side, upright))
    # It spreads from the foot, and leaves the ends of the roots bare.
    damp *= 1 - skeleton.is_root[stem] * smoothstep(1.5 * radius[0], 3.5 * radius[0], distance)
    is_lichen = (keys.uniform(key, "lichen") < LICHEN_SHARE) & (height > 0.8)
    luck /= np.where(is_lichen, 1.3 * (1 - 0.8 * shaded) * (normal[:, 2] > -0.5), damp) + 1e-9

    size = np.where(is_lichen, LICHEN_SIZE, _width(girth) * mix(1.2, 0.7, luck))
    size *= mix(0.8, 1.1, keys.uniform(key, "size")) * min(1.0, tree / 4)
    luck[boles.spots(stem, distance, angle).shade > HOLLOW_SHADE] = np.inf
    luck[distance > 0.97 * skeleton.length[stem]] = np.inf
    wanted = np.flatnonzero((luck < 1) & (height > -0.05) & (girth > 0.4 * THINNEST_HOSTS[1]))
    # What is seen from the ground comes first.
    rank = luck * (1 + height.clip(0) / 2 + 1.5 * skeleton.is_root[stem])
    shown = wanted[foremost(rank[wanted], most)]
    return _Patches(stem, distance, angle, size, is_lichen, key).take(shown)


def _width(radius: Floats) -> Floats:
    width: Floats = np.clip(2.2 * radius, SMALLEST, LARGEST)
    return width


def _meshed(
    builder: MeshBuilder, boles: Boles, patches: _Patches, points: tuple[int, int], cushion: float
) -> TreeMesh:
    skeleton, (rows, columns) = builder.skeleton, points
    stem, key, size = patches.stem, patches.key, patches.size[:, None]
    middle, along, around = boles.slopes(stem, patches.distance, patches.angle)
    radius, (across, up) = norm(around)[:, None], unit_square(*points).transpose(2, 0, 1)
    span = np.minimum(size / radius, WIDEST)

    # A patch that runs off the end of its stem is cropped, and so reaches the ground.
    flare = norm(along).clip(1, 3)[:, None]
    long = size * np.where(patches.is_lichen, 1.0, STREAK)[:, None] / flare
    ends = patches.distance[:, None] + long * (-0.5, 0.5)
    start = lowest(boles, stem, patches.angle)[:, None]
    first, last = ends.clip(start, 0.98 * skeleton.length[stem, None]).T[..., None]
    distance = mix(first, last, up[:, 0])
    angle = patches.angle[:, None] + span * (across[0] - 0.5)
    point, normal = on_bark(boles, stem[:, None, None], distance[..., None], angle[:, None])
    place = np.stack(np.broadcast_arrays(across, ((distance - ends[:, :1]) / long)[..., None]), -1)

    # Each lies at its own height, with its flat faces clear of the round bark.
    layer = mix(0.002, 0.008, keys.uniform(key, "layer"))[:, None]
    clear = (
        _bulge(point, normal) + (layer + COARSE_BARK * radius * flare**2 * (not cushion))[..., None]
    )
    bumps = keys.uniform(key[:, None], "bump", np.arange(rows * columns)).reshape(-1, *points)
    dome = smoothstep(0.42, 0.15, norm(place - 0.5)) * mix(0.35, 1.0, bumps)
    lift = clear + dome * (cushion * size * ~patches.is_lichen[:, None])[..., None]
    position = point + normal * lift[..., None]

    flips = (keys.vectors(key, "flip") > 0)[:, None, None]
    place = np.where(flips[..., :2], 1 - place, place)
    moss = np.where(flips[..., 2:], MOSSES[0].uv(place), MOSSES[1].uv(place))
    uv = np.where(patches.is_lichen[:, None, None, None], LICHEN.uv(place), moss)
    tint = mix(
        np.array([0.36, 0.34, 0.45]), np.array([0.7, 0.62, 0.8]), keys.uniform(key, "tone")[:, None]
    )
    tint *= shade_at(builder, middle)
    binding = riding(builder, skeleton.site_at(stem.repeat(rows), distance.ravel()))
    return grids(binding, position, uv, tint[:, None, None], None if cushion else normal)


def _bulge(point: Floats, normal: Floats) -> Floats:
    """(patches, rows, columns) how far the bark rises over the chords from each point to the next.

    An arc stands over its chord by an eighth of that, times the angle that it turns through.
    """
    bulge = np.zeros(point.shape[:3])
    for axis in (1, 2):
        rise = dot(np.diff(point, axis=axis), np.diff(normal, axis=axis)).clip(0) / 8
        before, after = (np.insert(rise, end, 0, axis) for end in (0, rise.shape[axis]))
        bulge += np.maximum(before, after)
    return bulge
