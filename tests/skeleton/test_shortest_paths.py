"""Shortest paths through a graph that is wide enough for part of the front to wait."""

import heapq

import numpy as np

from acron_wind.core.graphs import NARROW_FRONT, Paths


def dijkstra(count, edges, length, head_starts):
    beside = [[] for _ in range(count)]
    for (one, other), run in zip(edges.tolist(), length.tolist(), strict=True):
        beside[one].append((other, run))
        beside[other].append((one, run))
    distance, queue = np.full(count, np.inf), sorted((d, n) for n, d in head_starts.items())
    while queue:
        so_far, node = heapq.heappop(queue)
        if np.isinf(distance[node]):
            distance[node] = so_far
            for other, run in beside[node]:
                heapq.heappush(queue, (so_far + run, other))
    return distance


def test_they_are_as_long_as_dijkstras_and_each_arrives_by_its_last_edge():
    random, count = np.random.default_rng(0), 20 * NARROW_FRONT
    edges, length = random.integers(0, count, (2 * count, 2)), random.pareto(1.5, 2 * count) + 0.01
    sources, head_start = np.arange(0, count, 15), random.uniform(0, 60, count // 15)
    distance, arrival = Paths(count, edges, length).from_sources(sources, head_start)
    expected = dijkstra(count, edges, length, dict(zip(sources, head_start, strict=True)))
    np.testing.assert_allclose(distance, expected, rtol=1e-3)
    reached = np.flatnonzero(arrival >= 0)
    before = edges[arrival[reached]].sum(axis=1) - reached
    np.testing.assert_allclose(distance[before] + length[arrival[reached]], distance[reached], 1e-3)
