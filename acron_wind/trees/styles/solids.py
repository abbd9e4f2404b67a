"""Closed shapes that stand for wood and foliage, before a style facets or paints them."""

from dataclasses import dataclass, replace

import numpy as np

from ...core.arrays import Floats, Ints, area_vectors, sum_by, unit
from ...core.groups import extreme_by
from ...core.tables import Table
from ...skeleton import OrganKind, Skeleton
from ...wind import Binding
from ..meshing.rings import Rings, ring_faces


@dataclass(frozen=True)
class Solids(Table):
    position: Floats
    """(vertices, 3) metres, object space."""
    part: Ints
    """(vertices,) each one's row of the binding."""
    tone: Floats
    """(vertices,) its place on the colour ramp: 0 is dark and cool, 1 light and warm."""
    hue: Floats
    """(vertices,) its place across the ramp, from 0 to 1."""
    triangle: Ints
    """(triangles, 3) vertices, anticlockwise from outside."""
    binding: Binding

    @property
    def normal(self) -> Floats:
        """(vertices, 3) smooth."""
        area = area_vectors(self.position, self.triangle).repeat(3, axis=0)
        return unit(sum_by(self.triangle.ravel(), area, len(self)))

    @property
    def boxes(self) -> tuple[Floats, Floats]:
        """(parts, 3) the middle of each one's bounds, and half their size."""
        low, high = (
            np.transpose(
                [extreme_by(self.part, x, len(self.binding), end) for x in self.position.T]
            )
            for end in (np.minimum, np.maximum)
        )
        return (low + high) / 2, (high - low) / 2

    def _counted(self) -> dict[str, int]:
        return {"part": len(self.binding), "triangle": len(self)}


def loft(solid: Ints, vertices: Ints) -> Ints:
    """(triangles, 3) between (rings,) of so many vertices, laid end to end, solid after solid.

    A ring runs anticlockwise about the way to the next. One of a single vertex closes an end.
    """
    quads, _, _ = ring_faces(Rings(solid, np.zeros(len(solid)), vertices))
    triangles = quads[:, [0, 1, 2, 0, 2, 3]].reshape(-1, 3).astype(np.int64)
    whole: Ints = triangles[(triangles != np.roll(triangles, 1, axis=1)).all(axis=1)]
    return whole


def riding(skeleton: Skeleton, site: Floats, size: Floats) -> Binding:
    """Foliage of so many metres that moves and turns as the wood does at these sites."""
    leaf = np.array(OrganKind.LEAF, np.int8)
    return replace(Binding.on_wood(skeleton, site), card=size, organ=leaf)
