"""From a table's columns to cylinders, with a check that they make a tree."""

from typing import NamedTuple

import numpy as np

from ...core.arrays import Floats, Ints, norm, unit
from ...core.graphs import tops
from ...core.groups import extreme_by
from ...core.polylines import project
from ...errors import ParameterError
from ..cylinders import Cylinders
from .headings import UNITS
from .sheet import Spreadsheet

ENOUGH = 20
"""The fewest cylinders from which to tell what is usual in a table."""
MOST_MISSES = 0.3
"""The share of parents that no child may start at the end of. Real scans have up to a tenth."""
FAR, COARSE = 1e4, 0.05
"""A place so far from the origin has lost its digits if it comes in such steps."""


class Survey(NamedTuple):
    """Cylinders in a table's own numbers, with the units that its headings name, if any."""

    wood: Cylinders
    unit: str
    radius_unit: str


def read_survey(sheet: Spreadsheet, notes: list[str]) -> Survey:
    if sheet.has_unknown_headings:
        notes.append("its headings are not known, so its columns were read in TreeQSM's order.")
    has_ends = sheet.has("endx") or not sheet.has("ax")
    places = [prefix + axis for prefix in ("", "end")[: 1 + has_ends] for axis in "xyz"]
    place_unit = next(filter(None, (_unit(sheet, name) for name in places)), "")
    place = np.column_stack([_lengths(sheet, name, place_unit) for name in places])
    start, parent = place[:, :3], _parents(sheet)
    if has_ends:
        end = place[:, 3:]
    else:
        axis = unit(np.column_stack([sheet.numbers(f"a{axis}") for axis in "xyz"]))
        length, place_unit = _fitted_lengths(sheet, start, parent, place_unit, notes)
        end = start + axis * length[:, None]

    girth = "radius" if sheet.has("radius") else "diameter"
    radius = sheet.numbers(girth) / (1 if girth == "radius" else 2)
    if (radius < 0).any() or not radius.any():
        raise sheet.fault(radius.argmin(), f"the {girth} is not above 0.")
    if np.mean(radius == 0) > 0.1:
        notes.append(f"many a {girth} is 0. It may have been saved with too few decimals.")
    if grouping := next(filter(sheet.has, ("branch", "order")), None):
        may_continue = (number := sheet.numbers(grouping, blank=-1)) == number[parent]
    else:
        may_continue = project(start[parent], end[parent], start)[0] > 0.75
    wood = Cylinders(start, end, radius, parent, may_continue)
    if len(wood) >= ENOUGH:
        _check_digits(wood)
        _check_strays(sheet, wood)
    _check_joints(sheet, wood)
    return Survey(wood, place_unit, _unit(sheet, girth))


def _unit(sheet: Spreadsheet, name: str) -> str:
    if (named := sheet.unit(name)) not in ("", *UNITS):
        raise ParameterError(f"gives '{name}' in '{named}', and not in {', '.join(UNITS).lower()}.")
    return named


def _lengths(sheet: Spreadsheet, name: str, wanted: str) -> Floats:
    """In the wanted unit, if the column names its own."""
    named = _unit(sheet, name)
    return sheet.numbers(name) * (UNITS[named] / UNITS[wanted] if named and wanted else 1)


def _fitted_lengths(
    sheet: Spreadsheet, start: Floats, parent: Ints, place_unit: str, notes: list[str]
) -> tuple[Floats, str]:
    """In the unit of the places, and its name if that is now known.

    A cylinder reaches as far as its last child, which shows whether the two units differ.
    """
    length, named = _lengths(sheet, "length", place_unit), _unit(sheet, "length")
    if (length < 0).any():
        raise sheet.fault(length.argmin(), "the length is below 0.")
    child = np.flatnonzero(parent >= 0)
    reach = extreme_by(parent[child], norm(start[child] - start[parent[child]]), len(start))
    shows = (reach > 0) & (length > 0)
    ratio = np.median(reach[shows] / length[shows]) if shows.any() else 1.0
    factor = 10.0 ** np.rint(np.log10(ratio))
    if named and not place_unit:
        fitting = (key for key, size in UNITS.items() if np.isclose(size * factor, UNITS[named]))
        place_unit = next(fitting, "")
    elif factor != 1:
        notes.append(f"the lengths were multiplied by {factor:g}, to fit the places.")
    return length * factor, place_unit


def _parents(sheet: Spreadsheet) -> Ints:
    """As rows."""
    named = sheet.numbers("parent", blank=-1)
    ids = _ids(sheet, named)
    order = np.argsort(ids, kind="stable")
    if len(twice := order[1:][np.diff(ids[order]) == 0]):
        raise sheet.fault(
            twice[0], f"the id {ids[twice[0]]:.12g} is used again. A table holds one tree."
        )
    row = order[np.searchsorted(ids[order], named).clip(0, len(ids) - 1)]
    parent = np.where(ids[row] == named, row, -1)
    if len(lost := np.flatnonzero((parent < 0) & (named > 0))):
        raise sheet.fault(
            lost[0], f"the parent {named[lost[0]]:.12g} is not in the table.{_row_hint(sheet)}"
        )
    top = tops(parent)
    if len(circling := top[parent[top] >= 0]):
        raise sheet.fault(
            circling[0],
            f"cylinder {ids[circling[0]]:.12g} is its own ancestor: the parents go round in a "
            f"cycle.{_row_hint(sheet)}",
        )
    return parent


def _ids(sheet: Spreadsheet, parent: Floats) -> Floats:
    if sheet.has("id"):
        return sheet.numbers("id")
    # TreeQSM's extension is the next cylinder, or 0 at a tip. rTwig makes it each one's own id.
    if sheet.has("extension") and (extension := sheet.numbers("extension", blank=0)).all():
        return extension
    # Rows count from 1, unless 0 is the first row's number, and not a sign of no parent.
    return np.arange(len(sheet)) + float(parent.min() >= 0 or 0 not in parent)


def _row_hint(sheet: Spreadsheet) -> str:
    hint = " Without an 'id' column, rows must not be sorted, added or deleted."
    return "" if sheet.has("id") else hint


def _check_digits(wood: Cylinders) -> None:
    """TreeQSM writes six digits, and a spreadsheet those that it shows: too few for a map grid."""
    for axis, start, end in zip("xyz", wood.start.T, wood.end.T, strict=True):
        steps = np.diff(np.unique(start))
        is_coarse = len(steps) < len(start) / 10 and (steps > COARSE).all()
        if np.abs(start).min() > FAR and is_coarse and np.mean(start != end) > 0.1:
            raise ParameterError(
                f"'{axis}' is about {start[0]:,.0f}, and has too few digits left to place the "
                "branches. Save it with more digits, or move the tree to the origin first."
            )


def _check_strays(sheet: Spreadsheet, wood: Cylinders) -> None:
    """One cell that has lost its decimal mark, or become a date, shows against all the others."""
    size = norm(np.ptp(np.quantile(wood.start, [0.05, 0.95], axis=0), axis=0))
    _, gap = project(wood.start[wood.parent], wood.end[wood.parent], wood.start)
    faults = {
        "is longer than the rest of the tree": wood.length > 1.5 * size,
        "starts far from its parent": (gap > size / 4) & (wood.parent >= 0),
        "is far thicker than any other": wood.radius > 5 * np.sort(wood.radius)[-5],
    }
    for fault, is_faulty in faults.items():
        if 0 < is_faulty.sum() < len(wood) / 10:
            raise sheet.fault(is_faulty.argmax(), f"the cylinder {fault}.")


def _check_joints(sheet: Spreadsheet, wood: Cylinders) -> None:
    """Columns under the wrong headings, and rows in the wrong order, leave the wood in pieces."""
    if not sheet.has("id"):
        order = np.lexsort((shapes := np.hstack([wood.start, wood.end])).T)
        is_repeat = ~np.diff(shapes[order], axis=0).any(axis=1) & (wood.length[order[1:]] > 0)
        if is_repeat.any():
            row = order[1:][is_repeat].min()
            raise sheet.fault(row, f"a cylinder comes again.{_row_hint(sheet)}")
    child = np.flatnonzero(wood.parent >= 0)
    parent = wood.parent[child]
    miss = extreme_by(parent, norm(wood.start[child] - wood.end[parent]), len(wood), np.minimum)
    misses = np.flatnonzero(np.isfinite(miss) & (miss > 0.5 * wood.length))
    if len(misses) > max(MOST_MISSES * np.isfinite(miss).sum(), ENOUGH / 4):
        raise sheet.fault(
            misses[0],
            f"and on {len(misses) - 1:,} more, the cylinder does not reach those that grow on it. "
            f"Check the headings and their units.{_row_hint(sheet)}",
        )
