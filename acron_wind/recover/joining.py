"""Finding what each loose stem grows on, where tubes only intersect, or leave a gap."""

from dataclasses import replace
from enum import IntEnum

import numpy as np

from ..core.arrays import Bools, Floats, Ints, dot, norm, unit
from ..core.graphs import components, gather_below, sum_above, tops
from ..core.groups import extreme_by, least_by
from .cylinders import Cylinders
from .search import Nearest, near_segments

CANDIDATES, SHOOT_CANDIDATES = 8, 4
SAMPLES_A_SIZE = 150
SLENDER = 10
"""A trunk that is clear of the ground is longer than so many of its radii."""


class Rank(IntEnum):
    """Nothing grows on a later one than its own, unless that stands in the ground."""

    WOOD = 0
    SHOOT = 1
    FOLIAGE = 2


def join(cylinders: Cylinders, is_planted: Bools, rank: Ints, nearest: Nearest) -> Cylinders:
    """Give every root a parent, but for those in the ground. The arrays are by cylinder."""
    is_foliage = rank == Rank.FOLIAGE
    roots, part = np.unique(tops(cylinders.parent), return_inverse=True)
    size = float(np.ptp(np.vstack([cylinders.start, cylinders.end]), axis=0).max())
    start, radius = cylinders.start[roots], cylinders.radius[roots]
    length = extreme_by(part, sum_above(cylinders.parent, cylinders.length), len(roots))
    rise = extreme_by(part, cylinders.end[:, 2], len(roots)) - start[:, 2]
    is_stalk = is_foliage & is_planted & (rise > 0.6 * length)[part]
    child, carrier, cost = _candidates(cylinders, roots, part, rank, is_stalk, size, nearest)

    # On a slope, another plant's foot is off the ground, but nothing is near enough to carry it.
    could_stand = (rise > 0.6 * length) & (radius > 0.25 * radius.max()) & ~is_foliage[roots]
    could_stand &= (length > SLENDER * radius) & (length > 0.3 * length.max())
    standing = np.minimum(start[:, 2].clip(0) * 2, np.where(could_stand, 0.3 * length, np.inf))
    standing[is_planted[roots]] = -size
    if not is_planted.any():
        carried = gather_below(cylinders.parent, cylinders.length * cylinders.radius**2)
        standing[carried[roots].argmax()] = -size
    else:
        low = 0.1 * np.maximum(length, cylinders.end[:, 2].max())
        is_low_frond = is_foliage[roots] & (start[:, 2] < low)
        standing[~(could_stand | is_low_frond | is_planted[roots])] += 4 * size
    child, cost = np.append(child, np.arange(len(roots))), np.append(cost, standing)
    carrier = np.append(carrier, np.full(len(roots), -1))
    chosen = _without_cycles(child, np.append(part, -1)[carrier], cost, len(roots))

    parent, carrier = cylinders.parent.copy(), carrier[chosen]
    is_adrift = (carrier < 0) & (cost[chosen] > 4 * size)
    is_held = ~is_adrift[tops(np.append(part, -1)[carrier])][part]
    if is_adrift.any():
        held = np.flatnonzero(is_held)
        ends = cylinders.start[held], cylinders.end[held]
        hit = near_segments(nearest, *ends, size / SAMPLES_A_SIZE, start[is_adrift])
        carrier[is_adrift] = held[hit.segment[:, 0]]
    parent[roots] = carrier
    may_continue = cylinders.may_continue.copy()
    may_continue[roots] = _carry_on(cylinders, roots, part, parent) & (rank[roots] == Rank.WOOD)
    return replace(cylinders, parent=parent, may_continue=may_continue)


def _candidates(
    cylinders: Cylinders,
    roots: Ints,
    part: Ints,
    rank: Ints,
    is_stalk: Bools,
    size: float,
    nearest: Nearest,
) -> tuple[Ints, Ints, Floats]:
    """Rows of a root, a cylinder that might carry it, and the metres that speak against that."""
    start, radius, is_foliage = cylinders.start, cylinders.radius, rank == Rank.FOLIAGE
    # Each thickness is searched by itself, or a crowd of twigs would hide the limb among them.
    grade = np.floor(np.log(radius / radius.max()) / np.log(3)).clip(-5)
    grade = np.select([rank == Rank.WOOD, rank == Rank.SHOOT], [grade, -7], -9)
    asks_from = grade[roots] - 1
    grade[is_stalk] = 1
    # Shoots are many, and go where they join the wood, so one search of all of that does.
    is_shoot = rank[roots] == Rank.SHOOT
    searches = [(grade == each, (asks_from <= each) & ~is_shoot) for each in np.unique(grade)]
    searches += [(grade >= -3, is_shoot), ((grade < -3) & (grade > -9), is_shoot)]
    found = []
    for rows, asking in (map(np.flatnonzero, search) for search in searches):
        if not (len(rows) and len(asking)):
            continue
        ends = start[rows], cylinders.end[rows]
        k = SHOOT_CANDIDATES if is_shoot[asking[0]] else CANDIDATES
        hit = near_segments(nearest, *ends, size / SAMPLES_A_SIZE, start[roots[asking]], k)
        asked = asking.repeat(hit.segment.shape[1])
        found.append((asked, rows[hit.segment].ravel(), hit.along.ravel(), hit.distance.ravel()))
    child, carrier, along, distance = map(np.concatenate, zip(*found, strict=True))

    own, theirs = radius[roots[child]], radius[carrier]
    cost = np.maximum(distance - theirs, 0) + 0.25 * distance - 0.3 * np.minimum(theirs, 4 * own)
    cost += np.where(is_foliage[roots[child]], -4 * theirs, 2 * np.maximum(own - theirs, 0))
    # Stems of one whorl start in one place, and none of them grows on another's foot.
    place = start[carrier] + (cylinders.end - start)[carrier] * along[:, None]
    cost += np.maximum(3 * theirs - norm(place - start[roots[part[carrier]]]), 0) * 0.5
    cost += size * np.select([is_stalk, is_foliage], [0.02, 0.15])[carrier]
    is_other = part[carrier] != child
    return child[is_other], carrier[is_other], cost[is_other]


def _without_cycles(child: Ints, host: Ints, cost: Floats, parts: int) -> Ints:
    """(parts,) the row that each takes. A cycle is left the cheapest way, as Edmonds does."""
    chosen = least_by(child, cost, parts)
    while True:
        parent = host[chosen]
        top = tops(parent)
        if not (is_stuck := parent[top] >= 0).any():
            return chosen
        in_cycle = np.zeros(parts, bool)
        in_cycle[top[is_stuck]] = True
        while not in_cycle[parent[in_cycle]].all():
            in_cycle[parent[in_cycle]] = True
        group = components(parts, np.flatnonzero(parent >= 0), parent[parent >= 0])
        exits = np.flatnonzero(in_cycle[child] & ((host < 0) | (group[host] != group[child])))
        best = least_by(group[child[exits]], (cost - cost[chosen[child]])[exits], parts)
        rows = exits[best[best >= 0]]
        chosen[child[rows]] = rows


def _carry_on(cylinders: Cylinders, roots: Ints, part: Ints, parent: Ints) -> Bools:
    """Whether each root is the next section of a stem that was modelled in several."""
    carrier, radius = parent[roots], cylinders.radius
    heading = unit(cylinders.end - cylinders.start)
    is_last = ~np.isin(carrier, cylinders.parent)
    is_blunt = radius[carrier] > 0.45 * radius[roots[part[carrier]]]
    is_alike = radius[roots] > 0.7 * radius[carrier]
    is_alike &= dot(heading[roots], heading[carrier]) > 0.75
    carries_on: Bools = is_last & is_blunt & is_alike
    return carries_on
