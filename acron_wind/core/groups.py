"""Reducing rows by the number of the group that each is in."""

import numpy as np

from .arrays import Floats, Ints, sum_by


def mean_by(group: Ints, values: Floats, groups: int = 0) -> Floats:
    """(groups, ...) of (rows, ...), for at least so many groups. An empty one has 0."""
    size = np.bincount(group, minlength=groups).clip(1)
    mean: Floats = (sum_by(group, values, len(size)).T / size).T
    return mean


def covariance_by(group: Ints, arms: Floats, others: Floats) -> Floats:
    """(groups, 3, 3) the mean outer product of two (rows, 3)."""
    return mean_by(group, (arms[:, :, None] * others[:, None]).reshape(-1, 9)).reshape(-1, 3, 3)


def extreme_by(
    group: Ints, values: Floats | Ints, groups: int, choose: np.ufunc = np.maximum
) -> Floats:
    found = np.full(groups, -np.inf if choose is np.maximum else np.inf)
    # With values of another type, numpy takes a path that is many times as slow.
    choose.at(found, group, values.astype(float, copy=False))
    return found


def least_by(group: Ints, cost: Floats | Ints, groups: int) -> Ints:
    """(groups,) the row of each group's least cost, or -1 where it has no rows."""
    rows = np.flatnonzero(cost == extreme_by(group, cost, groups, np.minimum)[group])[::-1]
    least = np.full(groups, -1)
    least[group[rows]] = rows
    return least


def cell_numbers(cells: Ints) -> Ints:
    """(...) a number for each of (..., 3) cells of a grid that is up to a million across."""
    numbers: Ints = cells[..., 0] * (1 << 40) + cells[..., 1] * (1 << 20) + cells[..., 2]
    return numbers
