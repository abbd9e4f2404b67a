"""The shape that a hedge is clipped to: a mesh, or a cross-section swept along lines."""

import numpy as np

from ...core import keys
from ...core.arrays import UP, Bools, Floats, cross, dot, norm, unit
from ...core.polylines import mitres
from ...core.spirals import GOLDEN
from ...core.triangle_grid import TriangleGrid
from ...core.triangles import pierced
from ...errors import AcronError
from .envelope import MAX_SAMPLES

SKIN = 0.004
"""Metres to either side of a face, at which the solid is looked for."""


class Solid:
    """A point is inside if the faces above it wind round it, so the solid needs no floor.

    Unlike an Envelope it has no voxels, and is as exact along a hundred metres as along one.
    """

    def __init__(self, triangles: Floats) -> None:
        """`triangles` is (triangles, 3, 3) metres, object space. Parts may overlap."""
        self.triangles = triangles
        self._areas = (
            cross(triangles[:, 1] - triangles[:, 0], triangles[:, 2] - triangles[:, 0]) / 2
        )
        self._roofs = triangles[np.abs(self._areas[:, 2]) > 1e-12]
        if not len(self._roofs) or np.ptp(triangles, axis=(0, 1)).min() < 10 * SKIN:
            raise AcronError("The hedge's shape is flat, so there is nothing to fill.")
        boxes = np.ptp(self._roofs[..., :2], axis=1).prod(axis=1)
        layers = boxes.sum() / np.ptp(triangles[..., :2], axis=(0, 1)).prod()
        if layers * len(boxes) > MAX_SAMPLES:
            raise AcronError("The hedge's shape has too many overlapping faces. Simplify it.")
        self._grid = TriangleGrid(self._roofs[..., :2])

    @property
    def area(self) -> float:
        """m² of all its faces."""
        return float(norm(self._areas).sum())

    def holds(self, points: Floats) -> Bools:
        """For (n, 3) points."""
        # The odd shift keeps a ray off the edges of a regular mesh, where it would meet no face.
        points, winding = points + np.array([1.3e-6, 2.9e-6, 0]), np.zeros(len(points))
        for point, roof in self._grid.near(points[:, :2]):
            corners = self._roofs[roof] - points[point, None]
            rows, share = pierced(corners[..., :2])
            turn = np.sign(share[:, 0])
            np.add.at(winding, point[rows], turn * (dot(share, corners[rows, :, 2]) * turn > 0))
        is_inside: Bools = winding != 0
        return is_inside

    def surface(self, count: int, key: keys.Keys) -> tuple[Floats, Floats]:
        """(n, 3) points and outward normals: those of so many, spread evenly over its faces, that
        have the solid to one side only."""
        area, rank = norm(self._areas), np.arange(count)
        ends = np.cumsum(area)
        place = (rank + 0.5) / count * ends[-1]
        face = np.searchsorted(ends[:-1], place)
        out = np.sqrt((1 + (place - ends[face]) / area[face]).clip(0, 1))[:, None]
        aside = (keys.uniform(key, "surface") + GOLDEN * rank)[:, None] % 1
        a, b, c = self.triangles[face].swapaxes(0, 1)
        point = a + out * (b - a + aside * (c - b))
        normal = unit(self._areas[face])
        behind, before = (self.holds(point + side * SKIN * normal) for side in (-1, 1))
        normal[before] *= -1
        return point[behind != before], normal[behind != before]


def swept(line: Floats, width: float, top_width: float, height: float) -> Floats:
    """(triangles, 3, 3) the sides, top and ends of a wall that stands on (points, 3).

    A line that ends where it began is a loop, which has no ends.
    """
    is_loop = len(line) > 3 and bool(norm(line[0] - line[-1]) < SKIN)
    mitre = mitres(unit(cross(UP, np.diff(line, axis=0))), is_loop)
    aside = np.array([width, top_width, -top_width, -width]) / 2
    rings = line[:, None] + mitre[:, None] * aside[:, None] + np.outer([0, height, height, 0], UP)
    quads = np.stack([rings[:-1, :-1], rings[:-1, 1:], rings[1:, 1:], rings[1:, :-1]], axis=2)
    ends = rings[:0] if is_loop else np.stack([rings[0, ::-1], rings[-1]])
    triangles: Floats = np.vstack([quads.reshape(-1, 4, 3), ends])[:, [0, 1, 2, 0, 2, 3]]
    return triangles.reshape(-1, 3, 3)
