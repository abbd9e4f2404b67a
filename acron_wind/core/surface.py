"""A polygon mesh as flat arrays, in the layout that Blender stores."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from .arrays import Bools, Floats, Ints, starts
from .tables import Table

MANY_VERTICES = 100_000
"""For more than these, it pays to share the work between threads."""


@dataclass(frozen=True)
class Surface(Table):
    IS_COMPACT = True

    position: Floats
    """(vertices, 3) metres, object space."""
    normal: Floats
    """(vertices, 3) of any length."""
    part: Ints
    """(vertices,) the ring or leaf that each belongs to, which the wind moves as one."""
    corner_vertex: Ints
    """(corners,) face after face, anticlockwise."""
    uv: Floats
    """(corners, 2)"""
    face_size: Ints
    """(faces,) corners in each."""
    material: Ints
    """(faces,) each one's slot."""
    edge_vertex: Ints
    """(edges, 2) found once for a template, where Blender would search the whole tree."""
    corner_edge: Ints
    """(corners,) the edge from each corner to the next."""

    @classmethod
    def of(
        cls,
        position: Floats,
        normal: Floats,
        part: Ints,
        corner_vertex: Ints,
        uv: Floats,
        face_size: Ints,
        material: Ints,
    ) -> Self:
        """With its edges found."""
        first = starts(face_size)
        following = np.roll(corner_vertex, -1)
        following[first[1:] - 1] = corner_vertex[first[:-1]]
        low, high = np.minimum(corner_vertex, following), np.maximum(corner_vertex, following)
        # Asking for the first corners makes the sort a stable one, which gains from their order.
        codes = low.astype(np.int64) * len(part) + high
        _, corner, corner_edge = np.unique(codes, return_index=True, return_inverse=True)
        edge_vertex = np.stack([low[corner], high[corner]], axis=1)
        return cls(
            position, normal, part, corner_vertex, uv, face_size, material, edge_vertex, corner_edge
        )

    @classmethod
    def of_strips(
        cls, position: Floats, normal: Floats, uv: Floats, part: Ints, goes_on: Bools, material: int
    ) -> Self:
        """Quads from each of the (rows, columns, ...) that `goes_on` to the next."""
        columns = position.shape[1]
        first = (np.flatnonzero(goes_on)[:, None] * columns + np.arange(columns - 1)).ravel()
        corners = (first[:, None] + (0, 1, columns + 1, columns)).ravel()
        return cls.of(
            position.reshape(-1, 3),
            normal.reshape(-1, 3),
            part,
            corners,
            uv.reshape(-1, 2)[corners],
            np.full(len(first), 4),
            np.full(len(first), material),
        )

    @property
    def triangles(self) -> int:
        return len(self.corner_vertex) - 2 * len(self.face_size)

    @cached_property
    def parts(self) -> int:
        return int(self.part.max(initial=-1)) + 1

    def copies(self, origin: Floats, axes: Floats) -> Self:
        """A copy at each (n, 3) origin, with its X, Y and Z along the (n, 3, 3) `axes`."""
        frames = np.concatenate([axes.reshape(-1, 9), origin], axis=1, dtype=np.float32)
        counted, rank = self._counted(), np.arange(len(origin), dtype=np.int32)[:, None]
        tiled: dict[str, np.ndarray] = {}
        for name, values in self._compact._fields().items():
            if name in self._placings:
                many = frames @ self._placings[name]
            elif name in counted:
                many = values.ravel() + rank * np.int32(counted[name])
            else:
                many = values[None].repeat(len(origin), axis=0)
            tiled[name] = many.reshape(len(origin) * len(values), *values.shape[1:])
        return type(self)(**tiled)

    @cached_property
    def _placings(self) -> dict[str, Floats]:
        """(12, vertices * 3) from a copy's axes and origin, so that one product places them all."""
        placings = {}
        for name, is_point in (("position", 1), ("normal", 0)):
            matrix = np.zeros((4, 3, len(self), 3), np.float32)
            for axis in range(3):
                matrix[:3, axis, :, axis], matrix[3, axis, :, axis] = vars(self)[name].T, is_point
            placings[name] = matrix.reshape(12, -1)
        return placings

    @cached_property
    def _compact(self) -> Self:
        return self.join([self])

    def _counted(self) -> dict[str, int]:
        return {
            "part": self.parts,
            "corner_vertex": len(self),
            "edge_vertex": len(self),
            "corner_edge": len(self.edge_vertex),
        }
