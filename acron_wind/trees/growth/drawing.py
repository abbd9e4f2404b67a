"""An artist's strokes as stems: which is a trunk or a root, and which grows from which."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import count

import numpy as np

from ...core import keys
from ...core.arrays import Floats, Ints, along_paths, nearest_rotations, norm, path_length
from ...core.digests import digest
from ...core.polylines import along, distances
from ...errors import AcronError, TooLargeError
from .shoots import Shoots, segments_at

MAX_STROKES = 200
SHORTEST_STROKE = 0.01
LONGEST_STROKE = 300.0
ROOTED = 0.12
"""A stroke is a trunk if one end is within this share of its length of the ground."""
RISING = 0.3
"""It must also climb by this share of its length."""
HIGHEST_ROOT, STEEPEST_ROOT = 1.5, 0.6
"""A root stays below so many metres, and below this share of its length."""
ON_THE_GROUND, BURIED = 0.05, 0.3
"""Of its length: its outer end is within the first of the ground, or it dives by the second."""
SAME_PLACE = 1e-3
"""Metres."""
WIDEST_EDIT = 0.5
"""A stroke of a new shape, this share of its length from any old one, is a new stroke."""
_COARSE = np.linspace(0, 1, 9)
_FINE = np.linspace(0, 1, 97)[None]


@dataclass(frozen=True)
class Stroke:
    number: int
    points: Floats
    """(points, 3) evenly spaced, base first."""


def number_strokes(previous: dict[int, Floats], present: Sequence[Floats]) -> dict[int, Floats]:
    """The present strokes, in their order, each under the number that it had.

    A stroke's number seeds all that grows on it, and so must outlast edits to the drawing.
    """
    _check_count(len(present))
    if not previous or not present:
        return dict(enumerate(present))
    old, new = (
        np.stack([_evenly(points, _COARSE) for points in strokes])
        for strokes in (previous.values(), present)
    )
    old_centre, new_centre = old.mean(axis=1, keepdims=True), new.mean(axis=1, keepdims=True)
    is_congruent = _gaps(new - new_centre, old - old_centre) == 0

    # The drawing may have stayed, been shifted, or been turned and scaled in the same order.
    guesses = [old]
    if len(shifts := (new_centre - old_centre[:, 0])[is_congruent]):
        _, first, votes = np.unique(shifts.round(3), axis=0, return_index=True, return_counts=True)
        guesses.append(old + shifts[first[votes.argmax()]])
    if len(old) == len(new):
        was, now = ((points - points.mean(axis=(0, 1))).reshape(-1, 3) for points in (old, new))
        scale = norm(now).sum() / max(norm(was).sum(), SHORTEST_STROKE)
        fitted = was @ nearest_rotations(was.T @ now) * scale + new.mean(axis=(0, 1))
        guesses.append(fitted.reshape(old.shape))
    gap = min((_gaps(new, guess) for guess in guesses), key=lambda g: np.sqrt(g.min(axis=1)).sum())

    gap[(gap > WIDEST_EDIT) & ~is_congruent] = np.inf
    numbers, matched = list(previous), {}
    while np.isfinite(gap.min()):
        row, column = divmod(int(gap.argmin()), len(old))
        matched[row], gap[row], gap[:, column] = numbers[column], np.inf, np.inf
    for row in sorted(set(range(len(new))) - set(matched)):
        # The next number up may be a deleted stroke's, whose treatments lie dormant.
        start = int(digest(new[row].round(3)), 16) >> 2
        matched[row] = next(number for number in count(start) if number not in numbers)
        numbers.append(matched[row])
    return {matched[row]: points for row, points in enumerate(present)}


def _gaps(new: Floats, old: Floats) -> Floats:
    """(new, old) how far apart strokes lie, over their length, whichever way they run."""
    gap = np.minimum(*(norm(new[:, None] - way).mean(axis=2) for way in (old, old[:, ::-1])))
    length = np.maximum(path_length(new)[:, None], path_length(old))
    gaps: Floats = np.where(gap < SAME_PLACE, 0, gap / np.maximum(length, SHORTEST_STROKE))
    return gaps


def sort_strokes(strokes: dict[int, Floats]) -> tuple[list[Stroke], list[Stroke]]:
    """Those that stand on the ground, and those that branch above it."""
    trunks, branches, _ = _sorted(strokes)
    return trunks, branches


def root_strokes(strokes: dict[int, Floats]) -> list[Stroke]:
    """Those that run along the ground, or into it."""
    return _sorted(strokes)[2]


def _sorted(strokes: dict[int, Floats]) -> tuple[list[Stroke], list[Stroke], list[Stroke]]:
    _check_count(len(strokes))
    trunks, branches, roots = (list[Stroke]() for _ in range(3))
    for number, points in sorted(strokes.items()):
        even, length = _evenly(points, _FINE[0]), path_length(points)
        if length >= SHORTEST_STROKE:
            even = even[::-1] if even[-1, 2] < even[0, 2] else even
            is_trunk = even[0, 2] < ROOTED * length and even[-1, 2] - even[0, 2] > RISING * length
            kind = roots if _is_root(even, float(length)) else trunks if is_trunk else branches
            kind.append(Stroke(number, even))
    return trunks, branches, roots


def _is_root(points: Floats, length: float) -> bool:
    outer = max(points[[0, -1]], key=lambda end: float(norm(end[:2])))
    is_low = points[:, 2].max() < min(HIGHEST_ROOT, STEEPEST_ROOT * length)
    is_down = outer[2] < ON_THE_GROUND * length or points[:, 2].min() < -BURIED * length
    return bool(is_low and is_down)


def _check_count(strokes: int) -> None:
    if strokes > MAX_STROKES:
        raise TooLargeError(f"The drawing has {strokes} strokes, and the limit is {MAX_STROKES}.")


def _evenly(points: Floats, shares: Floats) -> Floats:
    """(shares, 3) the points at these shares of a stroke's length."""
    distance = distances(points)
    if not distance[-1] <= LONGEST_STROKE:
        raise AcronError(
            f"A stroke is {distance[-1]:,.0f} m long, and the limit is {LONGEST_STROKE:.0f} m."
        )
    return along(distance, points, shares * distance[-1])


def drawn_trunks(strokes: list[Stroke], key: keys.Keys) -> Shoots:
    path = np.stack([stroke.points for stroke in strokes])
    path[..., 2] -= path[:, :1, 2] * (1 - _FINE)
    return _shoots(strokes, path, 0, key, np.full(len(path), -1), np.zeros(len(path)))


def nearest_first(gap: Floats) -> Iterator[tuple[int, int]]:
    """Each stroke's row and its nearer end, by (strokes, 2) gaps that may be lowered meanwhile."""
    is_waiting = np.ones((len(gap), 1), bool)
    for _ in gap:
        row, end = divmod(int(np.where(is_waiting, gap, np.inf).argmin()), 2)
        is_waiting[row] = False
        yield row, end


def branch_levels(strokes: list[Stroke], trunks: Shoots, depth: int) -> list[list[Stroke]]:
    """The strokes of each level from 1 to `depth`, turned to start at their parent.

    One by one, the stroke with an end nearest to what is already joined joins that.
    """
    levels: list[list[Stroke]] = [[] for _ in range(depth)]
    if not strokes:
        return levels
    ends = np.stack([stroke.points[[0, -1]] for stroke in strokes])

    def gaps(points: Floats) -> Floats:
        nearest: Floats = norm(ends[:, :, None] - points.reshape(-1, 3)).min(axis=2)
        return nearest

    gap, level = gaps(along_paths(trunks.path, _FINE)), np.zeros(ends.shape[:2], np.int64)
    for row, end in nearest_first(gap):
        stroke = Stroke(strokes[row].number, strokes[row].points[:: 1 - 2 * end])
        levels[level[row, end]].append(stroke)
        if (next_level := level[row, end] + 1) < len(levels):
            # Not to its first part, or limbs that leave the trunk together would join each other.
            closer = (new_gap := gaps(stroke.points[10:])) < gap
            gap[closer], level[closer] = new_gap[closer], next_level
    return levels


def drawn_children(strokes: list[Stroke], parents: Shoots, level: int, key: keys.Keys) -> Shoots:
    """Each with its base eased onto the nearest parent. Past the limbs, that is a drawn one."""
    path = np.stack([stroke.points for stroke in strokes])
    candidates = np.flatnonzero(parents.drawn | (level == 1))
    points = along_paths(parents.path[candidates], _FINE)
    nearest = norm(path[:, :1] - points.reshape(-1, 3)).argmin(axis=1)
    parent, step = np.divmod(nearest, _FINE.size)
    path += (points[parent, step] - path[:, 0])[:, None] * (1 - _FINE.T) ** 3
    return _shoots(strokes, path, level, key, candidates[parent], _FINE[0, step])


def _shoots(
    strokes: list[Stroke], path: Floats, level: int, key: keys.Keys, parent: Ints, along: Floats
) -> Shoots:
    path = along_paths(path, np.linspace(0, 1, segments_at(level) + 1)[None])
    return Shoots(
        path,
        keys.derive(key, "drawn", np.array([stroke.number for stroke in strokes])),
        parent,
        along,
        upright=np.zeros((len(path), 3)),
        vigour=path_length(path),
        drawn=np.ones(len(path), bool),
        unbounded=np.full(len(path), level > 0),
    )
