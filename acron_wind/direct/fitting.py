"""The nearest that an elastic surface can come to given places for its nodes."""

from collections.abc import Callable

import numpy as np

from ..core.arrays import Bools, Floats, edge_lengths, mix, nearest_rotations, norm, sides
from ..rig.fitting import fit_rigid
from .body import ElasticBody
from .dynamics import GRIP, RIGIDITY
from .takes import GuidedMesh

MOST_STRETCH, STRETCHED_SHARE = 0.17, 0.007
"""No more than this share of the edges may change by more than that."""
COMPROMISES = ((200, 1), (50, 1), (12, 1), (12, 0.8), (12, 0.6), (12, 0.4), (12, 0.2), (12, 0.05))
"""How hard the nodes are drawn to their places, and how much of the bending is kept."""
PASSES, BATCH, EDGES, TRIAL_FRAMES = 5, 100, 3000, 24


def fit(
    mesh: GuidedMesh,
    body: ElasticBody,
    adjacency: Bools,
    places: Floats,
    progress: Callable[[float], None],
) -> Floats:
    """(frames, nodes, 4, 3) transforms, by the first compromise that stretches little enough."""
    graph, shell = mesh.graph, mesh.shell
    rows = np.random.default_rng(0).permutation(shell.triangles.size)[:EDGES]
    ends = sides(shell.triangles)[rows]
    to_edges = graph.rows(ends[:, 0]) - graph.rows(ends[:, 1])
    length = edge_lengths(shell.position, ends)
    trial = np.random.default_rng(0).permutation(len(places))[:TRIAL_FRAMES]
    for pull, kept in _compromises(mesh, body, places):
        solve = _solver(mesh, body, adjacency, pull, kept)
        transforms = solve(places[trial], mesh.offsets[trial])
        change = norm(to_edges @ transforms.reshape(len(trial), -1, 3)) / length - 1
        if (np.abs(change).max(axis=0) > MOST_STRETCH).mean() <= STRETCHED_SHARE:
            break
    batches = []
    for frames in (slice(start, start + BATCH) for start in range(0, len(places), BATCH)):
        progress(frames.start / len(places))
        batches.append(solve(places[frames], mesh.offsets[frames]))
    return np.concatenate(batches)


def _compromises(
    mesh: GuidedMesh, body: ElasticBody, places: Floats
) -> tuple[tuple[float, float], ...]:
    if len(mesh.start):  # Guides may ask for stretch, so the bending is never given up.
        return COMPROMISES[:3]
    # The model's error grows with the distance moved, and is all the bending that a spin has.
    whole, _ = fit_rigid(mesh.graph.centre, places, body.mass)
    turns_round = np.trace(whole, axis1=1, axis2=2).min() < -0.5
    return ((200, 0),) if turns_round else COMPROMISES


def _solver(
    mesh: GuidedMesh, body: ElasticBody, adjacency: Bools, pull: float, kept: float
) -> Callable[[Floats, Floats], Floats]:
    """From some frames' places for the nodes, and offsets for the guides, to their transforms."""
    rest, rigidity = mesh.graph.centre, 3 * RIGIDITY * body.mass * body.toughness
    weight = np.column_stack([pull * body.mass, *[rigidity] * 3]).reshape(-1, 1)
    inverse = np.linalg.inv(body.glue + GRIP * mesh.held.T @ mesh.held + np.diagflat(weight))
    near = adjacency @ adjacency.astype(float)
    near /= near.sum(axis=1, keepdims=True)
    arm = (rest - (near @ rest)[:, None]) * near[..., None]

    def solve(places: Floats, offsets: Floats) -> Floats:
        whole, shift = fit_rigid(rest, places, body.mass)
        places = mix(rest @ whole + shift[:, None], places, np.array(kept))
        # Each node first turns as its neighbours do. Where they lie in a line, the whole decides.
        turn = arm.swapaxes(1, 2) @ places[:, None] + 0.05 * mesh.graph.radius**2 * whole[:, None]
        pulled = mesh.held.T @ (GRIP * (mesh.start + offsets))
        for _ in range(PASSES):
            wanted = np.concatenate([places[:, :, None], nearest_rotations(turn)], axis=2)
            load = weight * wanted.reshape(len(places), -1, 3) + pulled
            transforms = np.tensordot(inverse, load, (1, 1)).swapaxes(0, 1).reshape(wanted.shape)
            turn = transforms[:, :, 1:]
        return transforms

    return solve
