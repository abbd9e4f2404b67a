"""Filling one layer of a forest, in which each plant needs room for its crown.

Candidates take their turns in order of priority, and each stays if there is room among those that
have stayed. So more plants never move the first ones, and a change reaches only a few crowns away.
"""

from collections.abc import Callable

import numpy as np

from ..core import keys
from ..core.arrays import Bools, Floats, Ints
from .candidates import Rain
from .crowding import Crowding
from .discs import NO_ROWS, classes, first_come, is_clear, overlaps
from .plan import Plan, Seedlings, no_seedlings, turn_of

SURVEYED = 4096
"""Spots from which the room on a ground is judged."""


class Stratum:
    def __init__(self, plan: Plan, index: int, first: Seedlings) -> None:
        """Those of the `first` seedlings that belong in it stand already."""
        self._plan, self._stems = plan, plan.stems[index]
        self._prototypes = np.flatnonzero((plan.layer_of == index) & (plan.shares > 0))
        self._room, self._stem = plan.measure("room"), plan.measure("stem")
        shares, radii = plan.shares[self._prototypes], self._room[self._prototypes]
        kinds, self._kind = np.unique(plan.kind_of[self._prototypes], return_inverse=True)
        self._kinds: list[int] = kinds.tolist()
        self._crowns = np.bincount(self._kind, shares * np.pi * radii**2)
        """(kinds,) the load that each brings for each plant of the forest to a square metre."""
        self._crowding = Crowding(shares, radii, plan.settings.spacing)

        ground = plan.ground
        shared = plan.habitat.at_best(ground)
        best = [shared * plan.kinds[kind].habitat.at_best(ground) for kind in self._kinds]
        self._rains = [Rain(ground.grid, each, plan.habitat.patch) for each in best]
        spots, areas = plan.habitat.survey(ground, np.max(best, axis=0), SURVEYED)
        suits = plan.suitability(spots, np.zeros(len(spots)), self._kinds)
        self.area = float(np.bincount(self._kind, shares) @ suits @ areas)
        """Its plants, for each one of the forest to a square metre."""
        swept = np.bincount(self._kind, shares) @ best
        self.swept = float(
            swept[spots.triangle] @ areas if plan.habitat.patch else swept @ ground.area
        )
        """The same, if all the ground that candidates fall on suited them."""
        densest = (self._crowns @ suits).max(initial=0.0)
        self.full = self._crowding.full / densest if densest else 0.0
        """The priority beyond which its plants stand closer than was asked."""
        self.last = self._crowding.most / densest if densest else 0.0
        """That beyond which there is no room at all."""

        self.standing = first.take(plan.layer_of[first.prototype] == index)
        self._waiting, self._reached = no_seedlings(), 0.0

    def fill(self, priority: float, check: Callable[[], None]) -> None:
        """Give all the candidates up to this one their turns. It calls `check` now and then."""
        if (priority := min(priority, self.last)) <= self._reached:
            return
        fresh = []
        for member in range(len(self._prototypes)):
            fresh.append(self._candidates(member, priority))
            check()
        waiting = Seedlings.join([self._waiting, *fresh])
        is_due = waiting.priority <= priority
        due, self._waiting, self._reached = waiting.take(is_due), waiting.take(~is_due), priority
        due = due.take(np.bincount(self._clashes(due, self.standing)[0], minlength=len(due)) == 0)
        due = due.take(np.argsort(due.priority))
        due = due.take(is_clear(due.discs(self._stem), self._stems))
        later, earlier = self._clashes(due, due)
        is_rival: Bools = earlier < later
        stays = first_come(len(due), later[is_rival], earlier[is_rival])
        self.standing = Seedlings.join([self.standing, due.take(stays)])

    def _candidates(self, member: int, priority: float) -> Seedlings:
        """Of one prototype: all the new ones that may be due by this priority, and some others."""
        plan, prototype, row = self._plan, self._prototypes[member], self._kind[member]
        kind, share = plan.kinds[self._kinds[row]], plan.shares[prototype]
        variant = int(prototype - np.searchsorted(plan.kind_of, self._kinds[row]))
        heaviest = float(self._crowns @ [rain.best for rain in self._rains])
        start, end = (
            share * limit * self._crowding.tries(member, limit * heaviest)
            for limit in (self._reached, priority)
        )
        stream = keys.derive(plan.key_of(kind), "variant", variant)
        key, place, arrival = self._rains[row].between(stream, start, end)
        rows, spots = plan.ground.under(place)
        key, size = key[rows], plan.size_of(key[rows])
        suits = plan.suitability(spots, plan.berth[prototype] * size, self._kinds)
        crowns = self._crowns @ suits
        with np.errstate(divide="ignore", invalid="ignore"):
            load = self._crowding.load(member, arrival[rows] * crowns / (share * suits[row]))
        may = np.flatnonzero(load <= self._crowding.most)
        return Seedlings(
            spots.position.take(may, axis=0),
            spots.triangle[may],
            np.array(prototype),
            turn_of(key[may]),
            size[may],
            load[may] / crowns[may],
            self._crowding.spacing(load[may]),
        )

    def _clashes(self, these: Seedlings, those: Seedlings) -> tuple[Ints, Ints]:
        """The rows of each pair that is closer than the spacing of the one among these."""

        def radius(plants: Seedlings, rows: Ints | slice, spacing: Floats | float) -> Floats:
            prototype = plants.prototype[rows]
            own: Floats = np.maximum(self._room[prototype] * spacing, self._stem[prototype])
            return own * plants.size[rows]

        found = [(NO_ROWS, NO_ROWS)]
        for rows in classes(these.spacing, 2):
            spacing = these.spacing[rows]
            asking = np.column_stack([these.position[rows, :2], radius(these, rows, spacing)])
            widest = radius(those, slice(None), spacing.max())
            one, other = overlaps(asking, np.column_stack([those.position[:, :2], widest]))
            if spacing.min() < spacing.max():
                apart = np.hypot(*(asking[one, :2] - those.position[other, :2]).T)
                is_close = apart < asking[one, 2] + radius(those, other, spacing[one])
                one, other = one[is_close], other[is_close]
            found.append((rows[one], other))
        one, other = map(np.concatenate, zip(*found, strict=True))
        return one, other
