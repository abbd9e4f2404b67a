"""Pictures of points. Each adds its area to a texel, and hides that much of what is behind it."""

from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from ..core.arrays import Bools, Floats, Ints, cross, mix, norm, sum_by, unit
from ..core.colours import to_srgb
from ..core.images import bled
from ..core.spirals import GOLDEN
from ..core.threads import in_parallel
from ..wind.array_maths import ArrayMaths
from .formula import VIEWS, view_axes

Complexes = NDArray[np.complex64]

SLABS = 12
"""Of depth. Points in one do not hide each other."""
_FAINT = 0.25
"""Of the points that show less than this, a few stand for all."""
_SPREAD = 1.07
"""Leaves overlap a little less than by chance."""
_TILED = (0, 0.35, 0.8), (0, 0.27, 1)
"""From a solid's area in a texel to its coverage. Points fall unevenly, and must leave no holes."""
_SKY_RAYS = 12
_SOLID = 0.35, 0.9
"""The area in a cube of a texel's size, in texels, where all is specks and where it is a wall."""


class SplatCloud(NamedTuple):
    """In an impostor's space, with a row for each channel."""

    position: Floats
    """(3, points)."""
    area: Floats
    """(3, points) true normals, times areas in texels."""
    back: Floats
    """(points,) -1 on a sheet, whose back shows too, and 0 on a solid."""
    solidity: Floats
    """(points,) 1 where neighbours lie side by side, and 0 where they overlap by chance."""
    side: int
    """Texels across a picture."""

    @classmethod
    def of(cls, position: Floats, area: Floats, is_sheet: Bools, side: int) -> Self:
        """From (points, 3) positions and areas in that space."""
        area = (area * (side / 2) ** 2).astype(np.float32)
        x, y, z = ((position.T + 1) * (side / 2)).astype(np.int32).clip(0, side - 1)
        _, cube = np.unique((x * side + y) * side + z, return_inverse=True)
        # A twig's sides face all ways, and cancel. A trunk is too thick for that.
        leafy = np.bincount(cube, norm(area) * is_sheet)
        woody = sum_by(cube[~is_sheet], area[~is_sheet], len(leafy))
        filled = np.where(is_sheet, leafy[cube], 2 * norm(woody)[cube])
        solidity = np.interp(filled, _SOLID, (0, 1)).astype(np.float32)
        position, area = (np.ascontiguousarray(each.T, np.float32) for each in (position, area))
        return cls(position, area, -is_sheet.astype(np.float32), solidity, side)


class Splat(NamedTuple):
    """Each is (points,), from one direction."""

    texel: Ints
    depth: Floats
    """Towards the eye, from -1 to 1."""
    area: Floats
    """As it is seen, in texels."""


class Sight(NamedTuple):
    """What shows of a splat."""

    coverage: Floats
    """(texels,) from 0 to 1."""
    exposure: Floats
    """(points,) the share of each that nothing hides, for those that have any area."""


def view_matrices() -> Floats:
    """(VIEWS ** 2, 3, 3) each picture's right, up and back, row after row from the bottom."""
    row, column = np.indices((VIEWS, VIEWS), np.float32).reshape(2, -1, 1)
    return np.stack(view_axes(ArrayMaths(), np.hstack([column, row, 0 * row])), axis=1)


def splat(cloud: SplatCloud, axes: Floats) -> Splat:
    facing = _along(axes[2], cloud.area)
    return Splat(*_projected(cloud, axes), np.maximum(facing, facing * cloud.back, out=facing))


def sight(cloud: SplatCloud, seen: Splat) -> Sight:
    solid = seen.area * cloud.solidity
    # A solid's points do not overlap, so they hide more.
    cell, layers, before = _slabs(seen._replace(area=seen.area + solid), cloud.side, SLABS)
    solids = _summed(seen.texel, solid, cloud.side**2)
    areas = (before[-1] + layers[-1] - solids).clip(min=1e-9)
    by_chance = -np.expm1(-areas * _SPREAD)
    covered = mix(by_chance, np.interp(areas, *_TILED).astype(np.float32), solids / areas)

    filled, shown = np.flatnonzero(layers > 0), layers.ravel()
    shown[filled] = np.exp(-before.take(filled)) / (1 + 0.7 * layers.take(filled))
    return Sight(covered, shown.take(cell, mode="wrap"))


def openness(cloud: SplatCloud, normal: Floats, scale: Floats) -> Floats:
    """(points,) how much of the sky each sees, of that which its (points, 3) normal faces.

    The sky and the normals are in the plant's space, which a (3,) scale takes to the cloud's.
    """
    lit, facing = np.zeros((2, len(normal)), np.float32)
    normal = np.ascontiguousarray(normal.T)
    for way in _sky():
        back = unit(way * scale)
        right = unit(np.array([-back[1], back[0], 0], np.float32))
        seen = splat(cloud, np.array([right, cross(back, right), back]))
        cell, _, before = _slabs(seen, cloud.side, 3 * SLABS)
        weight = np.maximum(_along(way, normal), 0.05)
        lit += np.exp(-before.take(cell)) * weight
        facing += weight
    share: Floats = lit / facing
    return share


def _sky() -> Floats:
    """(rays, 3) directions that share it evenly."""
    step = np.arange(_SKY_RAYS, dtype=np.float32)
    rise, turn = (step + 0.5) / _SKY_RAYS, step * (GOLDEN * 2 * np.pi)
    reach = np.sqrt(1 - rise**2)
    return np.column_stack([reach * np.cos(turn), reach * np.sin(turn), rise])


def _slabs(seen: Splat, side: int, count: int) -> tuple[Ints, Floats, Floats]:
    """Each point's cell, and the (count, texels) optical depth in each cell and in front of it."""
    slab = ((1 - seen.depth) * np.float32(count / 2)).astype(np.int32)
    slab *= side**2
    cell = (slab + seen.texel).astype(np.intp)
    layers = _summed(cell, seen.area, count * side**2).reshape(count, -1)
    before = np.zeros_like(layers)
    for index in range(1, count):
        np.add(before[index - 1], layers[index - 1], out=before[index])
    return cell, layers, before


def sheet(cloud: SplatCloud, colour: Floats, data: Floats) -> tuple[Floats, Floats]:
    """All the pictures of a (3, points) linear colour and of (8, points) data.

    The first is (rows, columns, 4) sRGB and coverage. The second is half as wide, and has the depth
    after the data. All else is carried on past the plant's edge, so that no fringe shows.
    """
    side, half, ones = cloud.side, cloud.side // 2, np.ones_like(cloud.solidity)
    dice = (np.arange(len(ones)) * GOLDEN % 1 * _FAINT).astype(np.float32)
    row, column = np.indices((side, side)).reshape(2, -1) // 2
    larger = row * half + column
    # The eye follows limbs from one picture to the next, and not twigs.
    say = cloud.solidity + 0.1
    fine, coarse = _paired(*colour, ones), _paired(*data, ones, say)

    def sums(axes: Floats) -> tuple[Floats, ...]:
        seen = splat(cloud, axes)
        covered, exposed = sight(cloud, seen)
        kept = np.flatnonzero((exposed > dice) & (seen.area > 0))
        texel, weight = seen.texel.take(kept), exposed.take(kept).clip(min=_FAINT)
        weight *= seen.area.take(kept)
        colours = _sums(texel, fine, kept, weight, side)

        # Half of the points are enough for texels that are four times as large.
        kept, texel, weight = kept[::2].copy(), larger.take(texel[::2]), weight[::2] / 2
        others = _sums(texel, coarse, kept, weight, half)
        depth = _summed(texel, weight * say.take(kept) * seen.depth.take(kept), half**2)
        depth = np.array([depth.reshape(half, half), others[-1]])
        return colours, covered.reshape(1, side, side), others[:-1], depth

    first = np.empty((4, VIEWS, side, VIEWS, side), np.float32)
    second = np.empty((len(data) + 1, VIEWS, half, VIEWS, half), np.float32)

    def strip(row: int) -> None:
        views = view_matrices()[row * VIEWS :][:VIEWS]
        colours, covered, others, depth = map(np.array, zip(*map(sums, views), strict=True))
        shown, measured = (each[:, row].transpose(2, 0, 1, 3) for each in (first, second))
        shown[:, :-1], shown[:, -1:] = to_srgb(_means(colours)), covered
        measured[:, :-1], measured[:, -1:] = _means(others), _means(_blurred(depth) * 10)

    # The pictures are small, so it is quicker to finish a row of them at once.
    in_parallel(strip, range(VIEWS))
    return _as_image(first), _as_image(second)


def _projected(cloud: SplatCloud, axes: Floats) -> tuple[Ints, Floats]:
    """Each point's texel and depth."""
    half = np.float32(cloud.side / 2)
    x, y = ((_along(axis * half, cloud.position) + half).astype(np.int32) for axis in axes[:2])
    y *= cloud.side
    return (y + x).astype(np.intp), _along(axes[2], cloud.position)


def _paired(*channels: Floats) -> Complexes:
    """Two to a row, as numpy gathers and adds complex numbers as quickly as real ones."""
    pairs = np.stack([channels[::2], channels[1::2]], axis=-1, dtype=np.float32)
    return pairs.view(np.complex64)[..., 0]


def _sums(texel: Ints, pairs: Complexes, kept: Ints, weight: Floats, side: int) -> Floats:
    """(channels, side, side) of those points that are kept, weighted."""
    sums, factor = list[Floats](), weight.astype(np.complex64)
    for pair in pairs:
        values = pair.take(kept, mode="wrap")
        values *= factor
        total = _summed(texel, values, side**2)
        sums += [total.real, total.imag]
    return np.array(sums).reshape(-1, side, side)


def _summed(place: Ints, values: np.ndarray, places: int) -> np.ndarray:
    """As `np.bincount`, but of the values' own type."""
    sums = np.zeros(places, values.dtype)
    np.add.at(sums, place, values)
    return sums


def _means(sums: Floats) -> Floats:
    """(pictures, k, side, side). A texel with next to nothing in it takes after its neighbours."""
    weight = sums[:, -1:]
    images = (sums * (np.minimum(weight * 16, 1) / np.maximum(weight, 1e-9))).transpose(2, 3, 0, 1)
    return bled(images[..., :-1], images[..., -1:]).transpose(2, 3, 0, 1)


def _blurred(images: Floats) -> Floats:
    """A rough depth would scatter a picture that is seen from a little aside."""
    for axis in (-2, -1) * 2:
        images = (images + np.roll(images, 1, axis) + np.roll(images, -1, axis)) / 3
    return images


def _as_image(pictures: Floats) -> Floats:
    """(rows, columns, channels) of (channels, VIEWS, side, VIEWS, side)."""
    return pictures.reshape(len(pictures), VIEWS * pictures.shape[-1], -1).transpose(1, 2, 0)


def _along(axis: Floats, vectors: Floats) -> Floats:
    """(points,) of (3, points)."""
    product: Floats = np.einsum("x,xp->p", axis.astype(np.float32), vectors)
    return product
