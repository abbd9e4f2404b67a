"""Reading what a forest keeps off, and the curve that its rows follow, as seen from above."""

from collections.abc import Iterator

import numpy as np
from bpy.types import Collection, Object, Spline

from ...core.arrays import Floats
from ...core.polylines import along
from ...core.transforms import transformed
from ...errors import AcronError
from ...scatter.footprint import Footprint
from ...scatter.settings import Rules
from ..data import meshes
from ..data.curves import control_points, smooth_line, splines_of, waypoints
from ..data.evaluated import read_faces
from ..data.objects import is_placed, mesh_of
from ..store.forest import ForestRecord
from ..store.plant import is_plant

STEPS = 24
"""Along each span of a curve."""
_SOLID = ("MESH", "CURVE", "SURFACE", "FONT", "META")


def members_of(collection: Collection) -> Iterator[tuple[Object, Floats]]:
    """Its objects, and those of the collections that they instance, each with its (4, 4) matrix."""
    for obj in list(collection.all_objects):  # Reading a NURBS curve frees Blender's own list.
        yield obj, (matrix := np.array(obj.matrix_world))
        if obj.instance_type == "COLLECTION" and (inner := obj.instance_collection):
            offset = np.eye(4)
            offset[:3, 3] = -np.array(inner.instance_offset)
            yield from ((each, matrix @ offset @ own) for each, own in members_of(inner))


def read_footprint(
    collection: Collection, ground: Object, from_world: Floats, rules: Rules
) -> Footprint | None:
    """None if it covers nothing. The ground and forests do not count."""
    found: list[tuple[Floats, Floats]] = [(np.empty((0, 3, 2)), np.empty(0))]
    for obj, matrix in members_of(collection):
        if obj == ground or obj.type not in _SOLID or ForestRecord.is_on(obj.data):
            continue
        flatten = (from_world @ matrix)[:3]
        position, corners = _at_rest(obj) if is_plant(obj) else read_faces(obj)
        found.append((transformed(flatten, position)[:, :2][corners], np.zeros(len(corners))))
        for spline in splines_of(obj) if obj.type == "CURVE" else ():
            line, radii = _line(spline, flatten), [point.radius for point in control_points(spline)]
            radii += radii[: spline.use_cyclic_u]
            radius = np.interp(np.linspace(0, len(radii) - 1, len(line)), range(len(radii)), radii)
            start = np.arange(max(len(line) - 1, 1))
            ends = np.minimum(start[:, None] + [0, 1, 1], len(line) - 1)
            found.append((line[ends], radius[ends].max(axis=1) * rules.path_width / 2))
    triangles, reach = map(np.concatenate, zip(*found, strict=True))
    rows = np.isfinite(triangles).all(axis=(1, 2))
    return Footprint(triangles[rows], reach[rows] + rules.margin) if rows.any() else None


def read_lines(curve: Object, from_world: Floats) -> list[Floats]:
    """(points, 2) for each spline."""
    if not is_placed(curve):
        raise AcronError(f"The curve '{curve.name}' has been deleted. Choose another for the rows.")
    if curve.type != "CURVE":
        raise AcronError(f"Rows follow a curve, and '{curve.name}' is not one.")
    flatten = (from_world @ np.array(curve.matrix_world))[:3]
    return [_line(spline, flatten) for spline in splines_of(curve)]


def _line(spline: Spline, flatten: Floats) -> Floats:
    line = smooth_line(spline, STEPS)
    if line is None:  # In steps too, so that its width can change along a span.
        corners = waypoints(spline)
        steps = np.arange((len(corners) - 1) * STEPS + 1) / STEPS
        line = along(steps[::STEPS], corners, steps)
    return transformed(flatten, line)[:, :2]


def _at_rest(plant: Object) -> tuple[Floats, np.ndarray]:
    mesh = mesh_of(plant)
    if mesh.is_editmode:
        return read_faces(plant)
    return meshes.read(mesh, "position").astype(float), meshes.read_triangles(mesh)
