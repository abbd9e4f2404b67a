"""How much of a view a mesh covers, with what its materials cut out."""

import numpy as np

from ..core.arrays import TAU, Ints
from ..core.spirals import compass
from ..core.triangles import Lattice
from ..trees.year.stills import look_up
from .points import Subject

RAYS = 80
"""Across the plant."""
VIEWS, ELEVATION = 3, 0.25


def ray_spacing(subject: Subject) -> float:
    return float(np.ptp(subject.position, axis=0).max() / RAYS)


def covered_area(subject: Subject, chosen: Ints, spacing: float) -> float:
    """Of these triangles, as a mean over views from all round and a little above."""
    points, rays = subject.position[subject.triangles[chosen]] / spacing, 0
    for across in compass((np.arange(VIEWS) + 0.1) * TAU / VIEWS):
        up = np.cos(ELEVATION) * np.eye(3)[2] + np.sin(ELEVATION) * np.cross(np.eye(3)[2], across)
        hit, ray, areas = Lattice(points @ np.column_stack([across, up]).astype(np.float32)).hits()
        triangle, weights = chosen[hit], areas / areas.sum(axis=1, keepdims=True)
        u, v = np.einsum("hc,hcx->xh", weights, subject.uv[subject.corners[triangle]])
        is_opaque = np.zeros(len(hit), bool)
        for slot, finish in enumerate(subject.finishes):
            own = np.flatnonzero(subject.slot[triangle] == slot)
            is_opaque[own] = look_up(finish.colour, u[own], v[own]).alpha[:, 0] > 0.5
        rays += len(np.unique(ray[is_opaque] @ (1 << 20, 1)))
    return rays * spacing**2 / VIEWS
