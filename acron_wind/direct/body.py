"""The mass and stiffness of a surface's nodes.

Each node's cell is a nearly rigid block, glued to its neighbours along their shared border, after
the prisms of Botsch and others' PriMo. A straight border is a hinge, so a sheet folds; a ring
resists, so a limb is as stiff as it is stout. In a solid, the glue also reaches down to the middle.
"""

from dataclasses import dataclass

import numpy as np

from ..core.arrays import Floats, area_vectors, dot, edge_lengths, norm, sum_by, unit
from ..core.groups import mean_by
from ..core.triangles import blended, surface_samples
from .graph import DeformationGraph, levers
from .shell import Shell, distinct_pairs

SHEET = 0.012
"""The least depth, as a share of the mesh's size."""
STOUT = 0.06
"""A thinner part is harder to stretch, in proportion, so that it folds instead."""
OPEN = 2.0
"""A part is a sheet if its rim is this many times the root of its area. A dome's is 2.5 times."""
DEPTH_SAMPLES = 1200
NARROW = 0.15
"""No cell or border counts as narrower than this share of the cells' radius: a wire has none."""


@dataclass(frozen=True)
class ElasticBody:
    mass: Floats
    """(nodes,) summing to 1."""
    toughness: Floats
    """(nodes,) how much harder each is to stretch than a stout part."""
    glue: Floats
    """(nodes * 4, nodes * 4) the stiffness that keeps neighbours' transforms in agreement."""


def make_body(shell: Shell, graph: DeformationGraph, bending: float) -> ElasticBody:
    """`bending` scales the depth of the glue."""
    nodes = len(graph.centre)
    area = norm(area_vectors(shell.position, shell.triangles))
    cell_area = sum_by(graph.cell[shell.triangles].ravel(), np.repeat(area / 3, 3), nodes)
    cell_area = np.maximum(cell_area, (NARROW * graph.radius) * graph.radius)
    depth = np.maximum(_depths(shell, graph), SHEET)

    crosses = graph.cell[shell.edges[:, 0]] != graph.cell[shell.edges[:, 1]]
    edges, width = shell.edges[crosses], shell.width[crosses] + 1e-9
    joints, joint = distinct_pairs(graph.cell[edges], nodes)
    border = sum_by(joint, width, len(joints))
    span = np.maximum(edge_lengths(graph.centre, joints), graph.radius)
    strength = np.maximum(border, NARROW * graph.radius) / span / cell_area.sum()

    # The gap that opens at a place on a border is linear in the two transforms.
    lever = levers(shell.position[edges].mean(axis=1)[:, None] - graph.centre[joints[joint]])
    gap = (lever * [[1], [-1]]).reshape(-1, 8)
    gaps = (gap[:, :, None] * gap[:, None]).reshape(-1, 64) * (width / border[joint])[:, None]
    blocks = sum_by(joint, gaps, len(joints)).reshape(-1, 8, 8)
    toughness = np.maximum(STOUT / depth, 1)
    blocks *= toughness[joints].min(axis=1)[:, None, None]
    turn = np.kron([[1, -1], [-1, 1]], np.diag([0, 1, 1, 1]))
    blocks += turn * (bending * depth[joints].min(axis=1))[:, None, None] ** 2

    glue, rows = np.zeros((nodes * 4,) * 2), (joints[..., None] * 4 + np.arange(4)).reshape(-1, 8)
    np.add.at(glue, (rows[:, :, None], rows[:, None]), blocks * strength[:, None, None])
    return ElasticBody(cell_area / cell_area.sum(), toughness, glue)


def _depths(shell: Shell, graph: DeformationGraph) -> Floats:
    """(nodes,) the radius of the largest ball that fits under each cell. 0 in a sheet."""
    vector = area_vectors(shell.position, shell.triangles)
    part, parts, nodes = shell.part[shell.triangles[:, 0]], len(shell.rim), len(graph.centre)
    is_solid = shell.rim < OPEN * np.sqrt(sum_by(part, norm(vector), parts))
    triangle, weight = surface_samples(norm(vector) * is_solid[part], DEPTH_SAMPLES)
    if not len(triangle):
        return np.zeros(nodes)
    corners, part = shell.triangles[triangle], part[triangle]
    place = blended(weight, shell.position[corners])
    outward = unit(vector[triangle])
    middle = mean_by(part, place)[part]
    outward *= np.sign(sum_by(part, dot(place - middle, outward), parts))[part, None]

    apart = dot(place, place)[:, None] + dot(place, place) - 2 * place @ place.T
    below = dot(place, outward)[:, None] - outward @ place.T
    is_across = (below > 1e-6) & (outward @ outward.T < 0.3) & (part[:, None] == part)
    radius = np.where(is_across, apart / np.maximum(2 * below, 1e-6), np.inf).min(axis=1)
    radius[np.isinf(radius)] = 0
    cell = graph.cell[corners].ravel()
    counts = np.maximum(np.bincount(cell, minlength=nodes), 1)
    return sum_by(cell, np.repeat(radius, 3), nodes) / counts
