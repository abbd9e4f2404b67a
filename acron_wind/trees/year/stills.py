"""One moment of the year, for whatever has no shader of ours."""

import numpy as np

from ...core.arrays import Floats
from ...core.colours import to_linear, to_srgb
from ...core.images import texels
from ...wind.array_maths import ArrayMaths, single
from . import formula
from .formula import Sample, Term


def organ_sizes(term: Floats, year: float) -> Floats:
    """(rows,) from 0 to 1, for (rows, 4) terms at a plant's own year."""
    size: Floats = formula.organ_size(ArrayMaths(), year, Term(*term.T))
    return size


def sized(position: Floats, anchor: Floats, term: Floats, year: float) -> tuple[Floats, Floats]:
    """(vertices, 3) positions at a plant's own year, and (vertices,) their organs' sizes."""
    size = organ_sizes(term, year)
    return anchor + (position - anchor) * size[:, None], size


def plant_year(year: float, place: Floats) -> float:
    """Of one that stands (3,) metres from the world's origin."""
    return float(formula.own_year(ArrayMaths(), year, single(place))[0])


def repainted(
    colour: Floats, calendar: Floats, leaves: Floats | None, year: float, lateness: float = 0.5
) -> Floats:
    """An sRGB colour map, as a card of this lateness shows it at its plant's own year."""
    rows, columns, _ = colour.shape
    if leaves is not None:
        leaves = look_up(leaves, *np.meshgrid(*map(_middles, (columns, rows)))).rgb
    summer = Sample(to_linear(colour[..., :3]), colour[..., 3:])
    shown, _ = dated(summer, calendar, leaves, year, single(lateness))
    return np.dstack([to_srgb(shown.rgb), shown.alpha]).astype(np.float32)


def dated(
    summer: Sample, calendar: Floats, leaves: Floats | None, year: float, lateness: Floats
) -> tuple[Sample, Floats]:
    """Linear texels at their plant's own year, and (..., 1) which are leaves and not bare twigs."""
    m, painted = ArrayMaths(), single(0.5) if leaves is None else leaves[..., 1:2]
    row = formula.leaf_year(m, year, lateness, painted)[..., 0]
    ramp = look_up(calendar, formula.ramp_column(m, summer.rgb)[..., 0], row)
    shown = Sample(formula.recoloured(summer.rgb, ramp), summer.alpha)
    if leaves is None:
        return shown, np.ones_like(summer.alpha)
    state = look_up(calendar, single(formula.STATE), row)
    return formula.on_twigs(m, shown, leaves, state), formula.is_leaf_shown(m, leaves, state)


def look_up(image: Floats, u: Floats, v: Floats) -> Sample:
    pixels = texels(image, u, v)
    return Sample(pixels[..., :3], pixels[..., 3:])


def _middles(count: int) -> Floats:
    return (np.arange(count) + 0.5) / count
