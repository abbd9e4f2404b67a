"""Sounding the ground under a tree, with rays."""

from collections.abc import Callable

import bpy
import numpy as np
from bpy.types import Object
from mathutils import Matrix, Vector
from mathutils.bvhtree import BVHTree

from ...core.arrays import Floats
from ...core.digests import rounded
from ...errors import AcronError
from ...trees.growth.terrain import Terrain
from ..data.evaluated import read_faces
from ..data.objects import present

FOOTING = 0.06
"""Of a tree's height: how far above or below its foot the ground may be."""
LEAST_FOOTING = 0.3
"""Metres."""
ON_FACE = 1e-3
"""Metres. Rays start this far back, so as not to miss a face that they start on."""

_Cast = Callable[[Vector, Vector], tuple[Vector | None, Vector | None]]


class HeightProbe:
    """Finds heights in the tree's space, in a time that hardly depends on the ground's size."""

    def __init__(self, ground: Object, to_tree: Floats) -> None:
        """`to_tree` is (4, 4), from the ground's space."""
        self.name, self.cast = ground.name, _caster(ground)
        self.from_tree = Matrix(np.linalg.pinv(to_tree).tolist())
        self.up = (self.from_tree.to_3x3() @ Vector((0, 0, 1))).normalized()
        self.rise = Vector(to_tree[2].tolist())

    def footing(self, tree_height: float) -> tuple[float, bool]:
        """The height under the origin, and whether the ground's normals point up there."""
        hits = filter(None, (self._hit(0, 0, 0, way) for way in (-1, 1)))
        if not (hit := min(hits, key=lambda hit: abs(hit[0]), default=None)):
            raise AcronError(f"The ground '{self.name}' is not under the tree. Move it there.")
        if abs(hit[0]) > max(FOOTING * tree_height, LEAST_FOOTING):
            raise AcronError(
                f"The ground '{self.name}' is {abs(hit[0]):.1f} m "
                f"{'above' if hit[0] > 0 else 'below'} the tree's foot. Stand the tree on it."
            )
        return hit

    def terrain(self, footing: tuple[float, bool], reach: float, rings: int) -> Terrain:
        """Each height is the surface nearest to the one inside it, so that the ground is followed
        under an overhang. A hole is bridged."""
        heights = {(0, 0): footing[0]}
        cells = [(x, y) for x in range(-rings, rings + 1) for y in range(-rings, rings + 1)]
        for x, y in sorted(cells, key=lambda cell: max(map(abs, cell)))[1:]:
            inner = max(abs(x), abs(y)) - 1
            last = heights[min(max(x, -inner), inner), min(max(y, -inner), inner)]
            found = []
            for way in (-1, 1):
                hit = self._hit(x * reach / rings, y * reach / rings, last, way)
                if hit and abs(hit[0] - last) < reach and (way < 0 or hit[1] == footing[1]):
                    found.append(hit[0])
            heights[x, y] = min(found, key=lambda height: abs(height - last), default=last)
        grid = np.array([heights[cell] for cell in cells]).reshape(2 * rings + 1, -1)
        return Terrain(rounded(grid, 3), reach)

    def _hit(self, x: float, y: float, z: float, way: int) -> tuple[float, bool] | None:
        # The odd shift keeps the rays off the edges of a regular mesh.
        origin = self.from_tree @ Vector((x + 1.3e-4, y + 2.9e-4, z - way * ON_FACE))
        point, normal = self.cast(origin, self.up * way)
        if point is None:
            return None
        return self.rise.dot(point.to_4d()), present(normal).dot(self.up) > 0


def _caster(ground: Object) -> _Cast:
    """Blender keeps the BVH of a mesh that it has evaluated. A disabled object has none."""
    depsgraph = present(bpy.context.view_layer).depsgraph
    evaluated = ground.evaluated_get(present(depsgraph))

    def cast(origin: Vector, way: Vector) -> tuple[Vector | None, Vector | None]:
        is_hit, point, normal, _ = evaluated.ray_cast(origin, way, depsgraph=depsgraph)
        return (point, normal) if is_hit else (None, None)

    try:
        cast(Vector(), Vector((0, 0, 1)))
    except RuntimeError:
        position, corners = read_faces(ground)
        lookup = BVHTree.FromPolygons(position.tolist(), corners.tolist(), all_triangles=True)
        return lambda origin, way: lookup.ray_cast(origin, way)[:2]
    return cast
