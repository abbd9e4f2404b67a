"""Skinning pinches the inside of a bend and pulls the outside thin. This takes the worst out."""

from collections.abc import Iterator

import numpy as np

from ...core.arrays import Floats, Ints, edge_lengths, norm
from ...core.groups import extreme_by

MOST_STRETCH = 0.18
SWEEPS, MOST_GROUPS = 20, 16
TRIAL_EDGES = 4000


def changes(rest: Floats, edges: Ints, poses: Floats, blend: Floats) -> Floats:
    """(frames, some edges) the shares that they change by, in (frames, poses) blends of offsets."""
    a, b = edges[:: len(edges) // TRIAL_EDGES + 1].T
    run = rest[a] - rest[b] + np.tensordot(blend.astype("f"), poses[:, a] - poses[:, b], 1)
    return np.abs(norm(run) / norm(rest[a] - rest[b]) - 1)


def unstretched(rest: Floats, edges: Ints, poses: Floats) -> Floats:
    """(poses, points, 3), by Gauss and Seidel's method."""
    place, is_stirred = poses.transpose(1, 2, 0).astype("f", order="C"), np.ones(len(rest), bool)
    groups = [(ends.T, edge_lengths(rest, ends).astype("f")[:, None]) for ends in _matchings(edges)]
    for sweep in range(SWEEPS):
        was_stirred, is_stirred = is_stirred, np.zeros(len(rest), bool)
        for ends, length in groups:
            rows = was_stirred[ends].any(axis=0)
            (a, b), own = ends[:, rows], length[rows]
            run = place[a] - place[b]
            now = np.sqrt(np.einsum("exp,exp->ep", run, run)) + 1e-12
            excess = now - now.clip((1 - MOST_STRETCH) * own, (1 + MOST_STRETCH) * own)
            is_bad = (np.abs(excess) > 0.01 * own).any(axis=1)
            # Overshooting spreads the slack in far fewer sweeps.
            share = (0.5 + 0.35 * (sweep < SWEEPS - 3)) * excess[is_bad] / now[is_bad]
            pull, a, b = run[is_bad] * share[:, None], a[is_bad], b[is_bad]
            place[a] -= pull
            place[b] += pull
            is_stirred[a] = is_stirred[b] = True
    return place.transpose(2, 0, 1)


def _matchings(edges: Ints) -> Iterator[Ints]:
    """Groups in which no two edges meet, so that each group can be set right at once."""
    edges = np.random.default_rng(0).permutation(edges)
    # A fan's last edges would each need a group, and are left to their neighbours.
    for _ in range(MOST_GROUPS):
        is_taken, is_free = np.zeros(len(edges), bool), np.ones(edges.max(initial=0) + 1, bool)
        while len(rows := np.flatnonzero(is_free[edges].all(axis=1))):
            first = extreme_by(edges[rows].ravel(), -rows.repeat(2), len(is_free))
            rows = rows[(first[edges[rows]] == -rows[:, None]).all(axis=1)]
            is_taken[rows], is_free[edges[rows]] = True, False
        if is_taken.any():
            yield edges[is_taken]
        edges = edges[~is_taken]
