"""Standing a forest's plants on its ground."""

from functools import partial
from typing import NamedTuple, Self

import numpy as np

from ..core.arrays import UP, Bools, Floats, Ints, cross, unit
from ..core.rotations import matrices_of_turns
from ..core.threads import Progress
from .discs import is_clear, overlaps
from .plan import Plan, Seedlings, no_seedlings
from .room import strictest, why_no_room
from .rows import in_rows
from .settings import MOST_TREES
from .stratum import Stratum

HECTARE = 10_000
MOST_COVERING = 200_000
DEEPEST_FOOT = 0.15
"""The share of its height by which a plant may be in the ground, on its uphill side."""
ROUND = 150_000
"""A round adds about so many plants at most, which bounds its memory and its time."""
MOST_SWEPT = 20_000_000
"""The search gives up once the ground that it has swept would hold so many plants."""
NO_WARP = 1e-5
"""Less than this is only rounding."""
ALL_BY_HAND = (
    "This forest was edited in an earlier release, so all its trees count as placed by hand, and "
    "stay. Discard Hand Edits lets its settings move them."
)


class Placements(NamedTuple):
    """(trees, ...) each."""

    position: Floats
    prototype: Ints
    turn: Floats
    size: Floats
    tilt: Floats
    """After the turn: a level axis, as long as the radians about it."""
    warp: Floats
    """After the tilt: a (3, 3) matrix less the identity, from a transform applied to the forest."""

    @classmethod
    def none(cls) -> Self:
        vectors, numbers = np.empty((0, 3)), np.empty(0)
        return cls(vectors, np.empty(0, int), numbers, numbers, vectors, no_warp(0))

    def axes(self) -> Floats:
        """(trees, 3, 3) from each plant's space to the forest's."""
        rotations = matrices_of_turns(self.tilt) @ matrices_of_turns(np.outer(self.turn, UP))
        axes: Floats = (rotations + self.warp @ rotations) * self.size[:, None, None]
        return axes

    def take(self, rows: Ints | Bools | slice) -> Self:
        columns: list[np.ndarray] = [column[rows] for column in self]
        return type(self)(*columns)

    def then(self, more: Self) -> Self:
        return type(self)(
            *(np.asarray(np.concatenate(pair)) for pair in zip(self, more, strict=True))
        )

    def moved(self, matrix: Floats) -> Self:
        """By a (4, 4) matrix. What is not a turn about Z, or its scale along that, warps them."""
        linear, turn = matrix[:3, :3], np.arctan2(matrix[1, 0], matrix[0, 0])
        rotation, scale = (
            matrices_of_turns(turn * UP),
            max(float(np.linalg.norm(linear[:, 2])), 1e-12),
        )
        warp = self.warp
        if warp.any() or not np.allclose(linear / scale, rotation, 0, NO_WARP):
            warp = linear / scale @ (warp + np.eye(3)) @ rotation.T - np.eye(3)
            warp = np.where(np.abs(warp) > NO_WARP, warp, 0).astype(np.float32)
        return self._replace(
            position=self.position @ linear.T + matrix[:3, 3],
            turn=self.turn + turn,
            size=self.size * scale,
            tilt=self.tilt @ rotation.T,
            warp=warp,
        )


def no_warp(count: int) -> Floats:
    return np.zeros((count, 3, 3), np.float32)


class Scattered(NamedTuple):
    stand: Placements
    spacing: float
    """The closest that any keep, which is less than was asked where room is short."""
    per_hectare: float
    """The density that gives the same plants."""
    note: str
    """How it fell short, if it did."""


def scatter(plan: Plan, progress: Progress = lambda _share: None) -> Scattered:
    settings = plan.settings
    if plan.lines is None and settings.amount == "COUNT" and settings.count <= plan.planted:
        return Scattered(Placements.none(), settings.spacing, 0.0, ALL_BY_HAND)
    if plan.lines is None:
        plants, is_short = _at_random(plan, progress)
    else:
        plants, is_short = in_rows(plan), False
    spacing = float(plants.spacing.min(initial=settings.spacing))
    absent = np.bincount(plan.kind_of[plants.prototype], minlength=len(plan.kinds)) == 0
    notes = [why_no_room(plan, k) for k, no in zip(plan.kinds, absent, strict=True) if no * k.share]
    if not len(plants):
        notes = [why_no_room(plan)]
    elif len(plants) == MOST_TREES and settings.amount == "DENSITY":
        notes.append(f"A forest holds at most {MOST_TREES:,} plants.")
    elif is_short:
        wanted = f" of {settings.count:,}" if settings.amount == "COUNT" else ""
        notes += [f"The ground has room for only {len(plants):,}{wanted} trees.", strictest(plan)]
    elif spacing < 0.9 * settings.spacing:
        notes += [f"To fit on the ground, the trees stand at a spacing of {spacing:.2f}."]
        notes += [strictest(plan)]
    density = plants.priority.max(initial=0.0) * HECTARE * (1 + 1e-5)  # Blender rounds it.
    return Scattered(_seated(plan, plants), spacing, float(density), " ".join(filter(None, notes)))


def covering(plan: Plan) -> int:
    """How many plants fill the ground at their spacing, up to what is quick to scatter."""
    layers = _layers(plan, no_seedlings())
    full = min((layer.full for layer in layers if layer.full), default=0.0)
    return int(np.clip(full * sum(layer.area for layer in layers), 1, MOST_COVERING))


def has_room(plan: Plan) -> bool:
    """Whether its rules leave any. That hardly depends on its figures."""
    return any(layer.area for layer in _layers(plan, no_seedlings()))


def _layers(plan: Plan, first: Seedlings) -> list[Stratum]:
    return [Stratum(plan, index, first) for index in np.unique(plan.layer_of[plan.shares > 0])]


def _at_random(plan: Plan, progress: Progress) -> tuple[Seedlings, bool]:
    """In order of priority. Also returns whether the room ran out."""
    settings, layers = plan.settings, _layers(plan, _heirs(plan))
    area, swept = sum(layer.area for layer in layers), sum(layer.swept for layer in layers)
    if not area:
        return no_seedlings(), True
    count, goal = settings.count - plan.planted, np.inf
    if settings.amount == "DENSITY":
        count, goal = MOST_TREES, settings.per_hectare / HECTARE
    last = min(max(layer.last for layer in layers), MOST_SWEPT / swept, goal)
    roomy, reached = min(layer.full for layer in layers if layer.full) / 2, 0.0
    while True:
        have = sum(len(layer.standing) for layer in layers)
        if have >= count or reached >= last:
            plants = _first(plan, [layer.standing for layer in layers], count)
            if (have := len(plants)) == count or reached >= last:
                return plants, have < count and reached < goal
        check = partial(progress, max(have / count, reached / last))
        needed = (1.05 * (count - have) + 3 * np.sqrt(count) + 8) / area
        reached = min(reached + min(needed, max(reached, roomy), ROUND / swept), last)
        for layer in layers:
            layer.fill(reached, check)


def _first(plan: Plan, layers: list[Seedlings], count: int) -> Seedlings:
    """So many, or all. A plant goes as soon as one of a higher layer has a stem in its place."""
    stem, ends = plan.measure("stem"), []
    for index, lower in enumerate(layers):
        ends.append(end := np.full(len(lower), np.inf))
        for upper in layers[:index]:
            one, other = overlaps(lower.discs(stem), upper.discs(stem))
            np.minimum.at(end, one, upper.priority[other])
    plants, end = Seedlings.join(layers), np.concatenate(ends)
    order = np.argsort(plants.priority, kind="stable")
    order = order[end[order] > plants.priority[order]]
    priority, end = plants.priority[order], end[order]
    standing = np.arange(1, len(order) + 1) - np.searchsorted(np.sort(end), priority, "right")
    taken = np.searchsorted(np.maximum.accumulate(standing), count) + 1
    limit = priority[taken - 1] if taken <= len(order) else np.finfo(float).max
    return plants.take(order[:taken][end[:taken] > limit])


def _heirs(plan: Plan) -> Seedlings:
    """Those that the rules and the other forests let stand."""
    if not plan.heirs:
        return no_seedlings()
    rows, spots = plan.ground.under(plan.heirs.place)
    prototype, turn, size = plan.heirs.prototype[rows], plan.heirs.turn[rows], plan.heirs.size[rows]
    spacing = np.array(plan.settings.spacing)
    heirs = Seedlings(spots.position, spots.triangle, prototype, turn, size, rows * 1e-18, spacing)
    discs = heirs.discs(plan.measure("stem"))
    suits = plan.suitability(spots, plan.berth[prototype] * size, range(len(plan.kinds)))
    stays = suits[plan.kind_of[prototype], np.arange(len(rows))] * plan.shares[prototype] > 0
    for layer, stems in enumerate(plan.stems):
        stays &= is_clear(discs, stems) | (plan.layer_of[prototype] != layer)
    return heirs.take(stays)


def _seated(plan: Plan, plants: Seedlings) -> Placements:
    """Each sinks until none of its foot is in the air.

    Grass grows upright, so it tilts only as far as it must to keep out of the ground.
    """
    foot, height = (plan.measure(name)[plants.prototype] for name in ("foot", "height"))
    normal, slope = plan.ground.normal[plants.triangle], plan.ground.slope[plants.triangle]
    steepest = np.arcsin(np.minimum(DEEPEST_FOOT * height / np.maximum(2 * foot, 1e-9), 1))
    lean = np.maximum(slope - steepest, 0) * plan.measure("leans")[plants.prototype]
    depth = foot * np.sin(slope - lean) / np.maximum(normal[:, 2], 0.1)
    position = plants.position - np.outer(depth * plants.size, UP)
    tilt = unit(cross(UP, normal)) * lean[:, None]
    return Placements(
        position, plants.prototype, plants.turn, plants.size, tilt, no_warp(len(tilt))
    )
