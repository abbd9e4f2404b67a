"""A polygon mesh as flat arrays, in the layout that Blender stores."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from ..arrays import Floats, Ints

BARK, FOLIAGE, OWN_LEAF = 0, 1, 2
"""The material slots."""


@dataclass(frozen=True)
class Surface:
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

    @property
    def triangles(self) -> int:
        return len(self.corner_vertex) - 2 * len(self.face_size)

    @property
    def parts(self) -> int:
        return int(self.part.max(initial=-1)) + 1

    def copies(self, origin: Floats, axes: Floats) -> Self:
        """A copy at each (n, 3) origin, with its X, Y and Z along the (n, 3, 3) `axes`."""
        count, axes = len(origin), axes.astype(np.float32)
        copy = np.arange(count, dtype=np.int32)[:, None]
        position = self.position.astype(np.float32) @ axes
        position += origin.astype(np.float32)[:, None]
        return replace(
            self,
            position=position.reshape(-1, 3),
            normal=(self.normal.astype(np.float32) @ axes).reshape(-1, 3),
            part=(self.part.astype(np.int32) + copy * self.parts).ravel(),
            corner_vertex=(self.corner_vertex.astype(np.int32) + copy * len(self.part)).ravel(),
            uv=np.tile(self.uv.astype(np.float32), (count, 1)),
            face_size=np.tile(self.face_size.astype(np.int32), count),
            material=np.tile(self.material.astype(np.int32), count),
        )

    @classmethod
    def join(cls, pieces: list[Self]) -> Self:
        def joined(name: str, dtype: type) -> np.ndarray:
            return np.concatenate([getattr(piece, name) for piece in pieces], dtype=dtype)

        part, corner_vertex = joined("part", np.int32), joined("corner_vertex", np.int32)
        vertices = corners = parts = 0
        for piece in pieces:
            part[vertices : vertices + len(piece.part)] += parts
            corner_vertex[corners : corners + len(piece.uv)] += vertices
            vertices, corners = vertices + len(piece.part), corners + len(piece.uv)
            parts += piece.parts
        return cls(
            joined("position", np.float32),
            joined("normal", np.float32),
            part,
            corner_vertex,
            joined("uv", np.float32),
            joined("face_size", np.int32),
            joined("material", np.int32),
        )
