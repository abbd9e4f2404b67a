"""Bringing a scatter's result and the artist's own trees together."""

from dataclasses import replace

import numpy as np

from ...core.arrays import Bools, Ints
from ...scatter.clearance import Clearances, heights_above, raised
from ...scatter.discs import is_clear
from ...scatter.ledger import places_of
from ...scatter.placement import Placements
from ..data.objects import active_scene
from ..data.units import scene_unit
from ..store.forest_settings import ForestSettings, KindSettings
from .history import History
from .mix import Slot, has_woodland, open_count, scales_of
from .neighbours import stem_discs
from .planning import ScatterJob

FEWEST_INNER = 10
"""A kind's woodland prototypes are grown once so many of its trees are inside a stand."""


def kinds_lacking_woodland(values: ForestSettings, job: ScatterJob) -> list[KindSettings]:
    kind_of = job.plan.kind_of[job.result.stand.prototype]
    inner = np.bincount(kind_of[job.is_inner], minlength=len(values.kinds)) * values.woodland_form
    kinds = zip(values.kinds, inner, strict=True)
    return [kind for kind, count in kinds if count >= FEWEST_INNER and not has_woodland(kind)]


def reseated(job: ScatterJob, old: History, known: Clearances) -> tuple[Placements, Clearances]:
    """The artist's own trees go with their ground, and stay as far above it as they were."""
    trees = (before := old.stand.take(old.is_by_hand)).moved(job.shift)
    if not len(trees.size):
        return trees, Clearances.none()
    heights = heights_above(job.plan.ground, job.frame, trees.position)
    wanted = known.at(before.position, heights)
    position = raised(trees.position, job.frame, wanted - heights)
    return trees._replace(position=position), Clearances.of(position, wanted)


def replanted(
    values: ForestSettings, job: ScatterJob, old: History, by_hand: Placements
) -> tuple[History, Bools]:
    """Also returns which of the old points are kept. They come first, in the order they had."""
    new, in_plan = _numbered(values, job), by_hand.moved(np.linalg.inv(job.frame))
    is_free = is_clear(stem_discs(values, new), stem_discs(values, in_plan))
    new = new.moved(job.frame)
    new = new.take(is_free & ~old.ledger.is_vacated(new, job.frame))

    places = places_of(old.stand, old.frame), places_of(new, job.frame)
    scattered = np.flatnonzero(~old.is_by_hand)
    _, before, after = np.intersect1d(places[0][scattered], places[1], return_indices=True)
    source = np.full(len(old.is_by_hand), -1)
    source[scattered[before]] = after
    source[old.is_by_hand] = len(new.size) + np.arange(len(by_hand.size))
    rows = np.concatenate([source[source >= 0], np.delete(np.arange(len(new.size)), after)])
    stand, is_by_hand = new.then(by_hand).take(rows), rows >= len(new.size)
    history = replace(old, stand=stand, is_by_hand=is_by_hand, frame=job.frame, mooring=job.mooring)
    return history, source >= 0


def renumbered(old: History, before: list[Slot], after: list[Slot]) -> tuple[History, Bools]:
    """A tree whose variant has gone takes its kind's first, or goes with its kind."""
    numbers = {slot: number for number, slot in enumerate(after)}
    table = np.array([numbers.get(slot, numbers.get((slot[0], 0), -1)) for slot in before])
    stand = old.stand._replace(prototype=table[old.stand.prototype % len(table)])
    kept = stand.prototype >= 0
    return replace(old, stand=stand.take(kept), is_by_hand=old.is_by_hand[kept]), kept


def _numbered(values: ForestSettings, job: ScatterJob) -> Placements:
    stand = job.result.stand
    numbers = _numbers(values, job)
    # A size is by the prototype's mesh, which is in the scene's unit already.
    sizes = scales_of(values).mean(axis=1) * scene_unit(active_scene())
    sizes *= [kind.size for kind in values.kinds for _ in kind.prototypes]
    return stand._replace(prototype=numbers, size=stand.size * sizes[numbers])


def _numbers(values: ForestSettings, job: ScatterJob) -> Ints:
    """(trees,) among all the forest's prototypes, where the plan knows only the open ones."""
    stand, kind_of = job.result.stand, job.plan.kind_of
    opens = np.array([open_count(kind) for kind in values.kinds])
    inners = np.array([len(kind.prototypes) for kind in values.kinds]) - opens
    kind = kind_of[stand.prototype]
    variant = stand.prototype - (opens.cumsum() - opens)[kind]
    is_drawn_up = job.is_inner & (inners[kind] > 0)
    variant = np.where(is_drawn_up, opens[kind] + variant % np.maximum(inners[kind], 1), variant)
    numbers: Ints = ((opens + inners).cumsum() - opens - inners)[kind] + variant
    return numbers
