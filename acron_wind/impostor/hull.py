"""The closed mesh that an impostor is drawn on: rings that hug the plant, from foot to top.

A ray must meet it wherever it would meet the plant. The closer it fits, the less is drawn in vain,
and the truer is the shade that it takes and throws.
"""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ..core.arrays import TAU, UP, Floats, Ints, cross, dot, norm, unit
from ..core.rotations import quaternions_of
from ..core.spirals import compass
from ..core.surface import Surface
from ..core.transforms import transformed
from ..skeleton import Skeleton
from ..trees.meshing.builder import TreeMesh
from ..wind import Binding
from ..wind.array_maths import ArrayMaths
from .formula import VIEWS, sheet_uv
from .splatting import view_matrices

SIDES, RINGS = 8, 7
WALLS = SIDES * (RINGS - 1)
_STEPS = 48
"""Heights at which the plant's width is measured."""
_CAP = np.array([[0, 1, 2, 3], [0, 3, 4, 7], [4, 5, 6, 7]])
CORNERS = 4 * (WALLS + 2 * len(_CAP))
MATCHED_SPEED = 25.0
"""m/s at which a hull is made to lean as far as its mesh does."""


class Sole(NamedTuple):
    """The circle that a hull stands on, in the impostor's space."""

    middle: Floats
    radius: float


class Hull(NamedTuple):
    surface: Surface
    """Of flat quads that share no vertices. Its parts are the rings. Its UVs are for a viewer that
    has no shader of ours."""
    place: Floats
    """(vertices, 3) in the impostor's space."""
    frame: Floats
    """(vertices, 4) quaternions, w first, from each face's tangent space to the plant's. With them
    a material finds the plant's axes, however the hull has been turned or bent."""
    foot: Sole


def make_hull(position: Floats, margin: float, space: Floats, sheets: int) -> Hull:
    """Round (points, 3) of a plant, with so much to spare."""
    rings = _rings(position, margin)
    here = np.arange(WALLS)
    beside = here - here % SIDES + (here + 1) % SIDES
    walls = np.stack([here, beside, beside + SIDES, here + SIDES], axis=1)
    quads: Ints = np.vstack([walls, _CAP[:, ::-1], _CAP + (RINGS - 1) * SIDES])
    corner = rings.reshape(-1, 3)[quads]
    normal = unit(cross(corner[:, 2] - corner[:, 0], corner[:, 3] - corner[:, 1]))

    place = transformed(space, corner)
    uv = _laid_on(place, np.where(normal[:, 2:] < -0.99, UP, normal / np.diag(space)), sheets)

    count = quads.size
    surface = Surface.of(
        corner.reshape(-1, 3),
        normal.repeat(4, axis=0),
        quads.ravel() // SIDES,
        np.arange(count),
        uv.reshape(-1, 2),
        np.full(len(quads), 4),
        np.zeros(len(quads), int),
    )
    tangent = _tangents(corner, uv)
    frame = quaternions_of(np.stack([tangent, cross(normal, tangent), normal], axis=-1))
    lowest = transformed(space, rings[0])
    foot = Sole(lowest.mean(axis=0), float(norm(lowest - lowest.mean(axis=0)).max()))
    return Hull(surface, place.reshape(-1, 3), frame.repeat(4, axis=0), foot)


def folded(place: Floats, sheets: int) -> tuple[Floats, Floats]:
    """A hull's (vertices, 3) places and (corners, 2) UVs, with its walls made into upright planes
    that cross and its top into a level one. Without a shader, that has the plant's own outline."""
    quads = place.reshape(-1, 4, 3).copy()
    walls, floor, top = np.split(quads, [WALLS, WALLS + len(_CAP)])
    outwards = compass(np.arange(WALLS) * TAU / SIDES)
    rings = norm(walls[..., :2]).reshape(RINGS - 1, SIDES, 4).max(axis=1).repeat(SIDES, axis=0)
    walls[..., :2] = (outwards[:, None] * (rings * [1, 0, 0, 1])[..., None])[..., :2]
    top[:] = outwards[_CAP] + UP * np.average(walls[..., 2], weights=rings**4)
    floor[..., :2] *= 0.01
    # The two halves of a plane share a picture.
    facing = cross(outwards[np.arange(WALLS) % (SIDES // 2)], UP)
    uv = _laid_on(quads, np.vstack([facing, np.tile(UP, (2 * len(_CAP), 1))]), sheets)
    return quads.reshape(-1, 3), uv.reshape(-1, 2)


def on_trunk(surface: Surface, skeleton: Skeleton) -> TreeMesh:
    """It keeps the trunk's mode, at the strength that the real tree has at each ring's height."""
    trunk = int(skeleton.generations[0][skeleton.length[skeleton.level == 0].argmax()])
    nodes = skeleton.stem == trunk
    rising = np.maximum.accumulate(skeleton.position[nodes, 2])
    site = np.interp(np.unique(surface.position[:, 2]), rising, np.flatnonzero(nodes))
    binding = replace(Binding.on_wood(skeleton, site), anchor=np.zeros((RINGS, 3)))
    return TreeMesh.of(surface, binding, np.ones((RINGS, 3)))


def _laid_on(place: Floats, facing: Floats, sheets: int) -> Floats:
    """(faces, 4, 2) UVs into the pictures that were taken from nearest (faces, 3) directions."""
    views = view_matrices()
    view = (facing @ views[:, 2].T).argmax(axis=1)
    cell = np.stack([view % VIEWS, view // VIEWS], axis=1)[:, None]
    within = np.einsum("fcx,fax->fca", place, views[view, :2])
    uv: Floats = sheet_uv(ArrayMaths(), cell, within) / [1, sheets]
    return uv


def _rings(position: Floats, margin: float) -> Floats:
    """(RINGS, SIDES, 3) from the foot, and anticlockwise."""
    angle = np.arange(SIDES) * TAU / SIDES
    outwards = np.stack([np.cos(angle), np.sin(angle)], axis=1)
    heights = np.linspace(position[:, 2].min(), position[:, 2].max() + margin, _STEPS + 1)
    step = np.rint((position[:, 2] - heights[0]) / (heights[1] - heights[0])).astype(int)
    reach = np.full((SIDES, _STEPS + 1), -np.inf)
    for side, (x, y) in zip(reach, outwards.astype(position.dtype), strict=True):
        np.maximum.at(side, step, (position[:, 0] * x + position[:, 1] * y).astype(float))
        is_met = np.isfinite(side)
        side[:] = np.interp(heights, heights[is_met], side[is_met]) + margin

    chosen = _bends(reach)
    width = _envelope(reach, chosen)
    # A side that its neighbours have squeezed out would turn its face inside out.
    slack = np.roll(width, 1, 0) + np.roll(width, -1, 0) - 2 * np.cos(angle[1]) * width
    width += np.maximum(margin / 4 - slack.min(axis=0), 0) / (2 - 2 * np.cos(angle[1]))
    pairs = np.stack([np.roll(outwards, 1, 0), outwards], axis=1)
    plan = np.linalg.solve(pairs, np.stack([np.roll(width, 1, 0), width], axis=1))
    return np.dstack([plan.transpose(2, 0, 1), np.tile(heights[chosen, None], SIDES)])


def _bends(reach: Floats) -> list[int]:
    """The steps to put rings at. One by one, those go that an outline would miss the least."""
    outline, chosen = reach.mean(axis=0), list(range(_STEPS + 1))
    while len(chosen) > RINGS:
        corners = np.stack([chosen, outline[chosen]], axis=1)
        (x, y), (next_x, next_y) = (corners[1:-1] - corners[:-2]).T, (corners[2:] - corners[:-2]).T
        del chosen[1 + np.abs(x * next_y - y * next_x).argmin()]
    return chosen


def _envelope(reach: Floats, chosen: list[int]) -> Floats:
    """(SIDES, RINGS) widths, between which straight lines clear (SIDES, steps) reaches."""
    shares = np.array([np.interp(np.arange(_STEPS + 1), chosen, one) for one in np.eye(RINGS)])
    width = reach[:, chosen]
    for _ in range(4 * RINGS):
        short = reach - width @ shares
        worst = shares[:, short.argmax(axis=1)].T
        width += worst * (short.max(axis=1).clip(min=0) / dot(worst, worst))[:, None]
    return width


def _tangents(corner: Floats, uv: Floats) -> Floats:
    """(faces, 3) the way that U grows."""
    edges, steps = (each[:, 2:] - each[:, :2] for each in (corner, uv))
    return unit((np.linalg.pinv(steps) @ edges)[:, 0])
