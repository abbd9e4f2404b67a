"""A plant as points, spread evenly over whatever its materials do not cut out."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from ..core.arrays import Bools, Floats, Ints, area_vectors, mix, norm, unit
from ..core.colours import to_linear
from ..core.threads import in_parallel
from ..core.triangles import PLASTIC
from ..errors import AcronError
from ..trees.year import formula as year_formula
from ..trees.year.formula import TWIG_LIFT, Sample
from ..trees.year.stills import dated, look_up, organ_sizes
from ..wind.array_maths import ArrayMaths, single

_PROBES = 20_000
"""Points with which to find how much of a plant is cut out."""
_WOODS_SHARE, _ON_WOOD = 0.2, (2, 16)
"""A hole would show in a solid, so that gets this share, at between these times the density."""
_MOST_TRIED = 6
"""Times as many points as are wanted."""
_BATCH = 2**16
"""Points that a thread places at once: few enough to stay in the processor's cache."""


class Finish(NamedTuple):
    """What a material shows. Its images are as `trees/year/images.py` has them."""

    colour: Floats
    """(rows, columns, 4) sRGB, in summer, with an alpha of 1 if it is not cut out."""
    calendar: Floats | None = None
    leaves: Floats | None = None
    takes_snow: bool = True

    @property
    def is_cut_out(self) -> bool:
        return bool(self.colour[::4, ::4, 3].min() < 0.5)


class Subject(NamedTuple):
    """A mesh that stands on the origin, with Z up."""

    position: Floats
    """(vertices, 3)."""
    triangles: Ints
    """(triangles, 3) vertices."""
    corners: Ints
    """(triangles, 3) rows of `normal` and `uv`."""
    slot: Ints
    """(triangles,) each one's finish."""
    normal: Floats
    """(corners, 3)."""
    uv: Floats
    """(corners, 2)."""
    tint: Floats
    """(vertices, 4) a factor on the colour. Then a leaf's lateness, or the wood's summer light."""
    term: Floats
    """(vertices, 4)."""
    is_leaf: Bools
    """(vertices,) whether it is on a sheet that shows from both sides, and not on a solid."""
    finishes: Sequence[Finish]


class Appearance(NamedTuple):
    """Of each point, at one date."""

    colour: Floats
    """(points, 3) linear, before the tint."""
    tint: Floats
    """(points, 3)."""
    presence: Floats
    """(points,) the share of its area that is there."""
    is_leaf: Bools
    """(points,) not on wood, nor on a card's bare twigs."""


@dataclass(frozen=True)
class Points:
    """In the order of their finishes. Those fields that a `Subject` has mean the same."""

    position: Floats
    area: Floats
    """(points, 3) the true normal, times the area that it stands for."""
    normal: Floats
    texel: Floats
    """(points, 4) of its finish's colour, in linear light."""
    leaves: Floats
    """(points, 3) of its finish's leaves map."""
    tint: Floats
    term: Floats
    is_leaf: Bools
    slot: Ints

    def take(self, rows: Ints) -> Self:
        return type(self)(*(values.take(rows, axis=0) for values in vars(self).values()))

    def look(self, finishes: Sequence[Finish], year: float) -> Appearance:
        """As the materials and the modifier have it, at the plant's own year."""
        m, colour, tint = ArrayMaths(), self.texel[:, :3].copy(), self.tint[:, :3].copy()
        presence, is_leaf = np.empty(len(colour), np.float32), self.is_leaf.copy()
        ends = np.searchsorted(self.slot, np.arange(len(finishes) + 1))
        for finish, rows in zip(finishes, map(slice, ends, ends[1:]), strict=False):
            shown, is_shown = Sample(colour[rows], self.texel[rows, 3:]), single(1)[None]
            if finish.calendar is not None:
                leaves = None if finish.leaves is None else self.leaves[rows]
                shown, is_shown = dated(shown, finish.calendar, leaves, year, self.tint[rows, 3:])
                tint[rows] **= mix(TWIG_LIFT, 1.0, is_shown)
            colour[rows], presence[rows] = shown.rgb, shown.alpha[:, 0] > 0.5
            is_leaf[rows] &= is_shown[:, 0] > 0
        is_wood = ~self.is_leaf
        tint[is_wood] *= year_formula.winter_light(m, year, self.tint[is_wood, 3:])
        return Appearance(colour, tint, presence * organ_sizes(self.term, year) ** 2, is_leaf)


def spread_points(subject: Subject, wanted: int) -> Points:
    """About so many."""
    order = np.argsort(subject.slot, kind="stable")
    area = area_vectors(subject.position, subject.triangles)
    size, is_leaf = norm(area), subject.is_leaf[subject.triangles[:, 0]]
    on_wood = _WOODS_SHARE * size.sum() / max(size[~is_leaf].sum(), 1e-12)
    density = np.where(is_leaf, 1, np.clip(on_wood, *_ON_WOOD))
    running = np.cumsum((size * density)[order], dtype=float)
    if not running[-1:].any():
        raise AcronError("The plant's faces have no area, so an impostor would be empty.")

    def triangles(count: int) -> Ints:
        counts = np.diff(np.rint(running * (count / running[-1])).astype(np.int64), prepend=0)
        return order.repeat(counts)

    share = len(_scatter(subject, triangles(_PROBES), 0)[0]) / _PROBES
    if not share:
        raise AcronError("The plant's materials cut all of it out, so an impostor would be empty.")
    count = int(wanted * min(1 / share, _MOST_TRIED))
    tried = triangles(count)
    each = unit(area) * (running[-1] / count / density)[:, None].astype(np.float32)
    batches = in_parallel(
        lambda first: vars(_points(subject, each, tried[first:][:_BATCH], first)).values(),
        range(0, count, _BATCH),
    )
    return Points(*map(np.concatenate, zip(*batches, strict=True)))


def _points(subject: Subject, area: Floats, tried: Ints, first_step: int) -> Points:
    """`area` is (triangles, 3) that of a point on each."""
    triangle, weights, texel, leaves = _scatter(subject, tried, first_step)
    vertices = subject.triangles.take(triangle, axis=0)
    normal = _blended(subject.normal, subject.corners.take(triangle, axis=0), weights)
    texel[:, :3] = to_linear(texel[:, :3])
    return Points(
        _blended(subject.position, vertices, weights),
        area.take(triangle, axis=0),
        unit(normal),
        texel,
        leaves,
        _blended(subject.tint, vertices, weights),
        subject.term.take(vertices[:, 0], axis=0),
        subject.is_leaf[vertices[:, 0]],
        subject.slot[triangle],
    )


def _scatter(
    subject: Subject, triangle: Ints, first_step: int
) -> tuple[Ints, Floats, Floats, Floats]:
    """Of a point on each of these triangles, those that ever show: their triangles, (points, 3)
    weights for the corners, and their texels of the colour and the leaves map."""
    step = first_step + np.arange(count := len(triangle))
    along, across = (
        (turns - np.floor(turns)).astype(np.float32)
        for turns in (step / PLASTIC, step / PLASTIC**2)
    )
    far = np.sqrt(along)
    weights = np.stack([1 - far, far * (1 - across), far * across], axis=1)
    u, v = _blended(subject.uv, subject.corners.take(triangle, axis=0), weights).T

    texel, leaves = np.empty((count, 4), np.float32), np.zeros((count, 3), np.float32)
    ends = np.searchsorted(subject.slot[triangle], np.arange(len(subject.finishes) + 1))
    for finish, rows in zip(subject.finishes, map(slice, ends, ends[1:]), strict=False):
        texel[rows, :3], texel[rows, 3:] = look_up(finish.colour, u[rows], v[rows])
        if finish.leaves is not None:
            leaves[rows] = look_up(finish.leaves, u[rows], v[rows]).rgb
    kept = np.flatnonzero(np.maximum(texel[:, 3], leaves[:, 2]) > 0.5)
    return triangle[kept], weights.take(kept, 0), texel.take(kept, 0), leaves.take(kept, 0)


def _blended(table: Floats, rows: Ints, weights: Floats) -> Floats:
    """(points, k) from (points, 3) rows of a table, and their weights."""
    blended: Floats = np.einsum("pc,pck->pk", weights, table.take(rows, axis=0))
    return blended
