"""An impostor's hull in an export."""

import numpy as np
from bpy.types import Mesh

from ...core.digests import rounded
from ...core.transforms import square, transformed
from ...impostor.hull import CORNERS, folded
from ..data import meshes
from ..store.attributes import HULL_FRAME, HULL_PLACE


def take_hull(mesh: Mesh, has_shader: bool) -> tuple[float, ...]:
    """Take a hull's attributes off a staged mesh. Returns its space as it now stands, row by row,
    if it is one and a shader of ours is to draw it. Without that it is folded into planes."""
    if not meshes.is_readable(mesh, HULL_PLACE):
        return ()
    position, place = (meshes.read(mesh, name).astype(float) for name in ("position", HULL_PLACE))
    meshes.remove(mesh, HULL_PLACE, HULL_FRAME)
    space = np.linalg.lstsq(np.column_stack([position, np.ones(len(place))]), place, None)[0].T
    if has_shader:
        return tuple((rounded(space, 6)).ravel().tolist())
    # One that the artist has remodelled stays as it is.
    if len(place) == len(mesh.loops) == CORNERS and meshes.is_readable(mesh, meshes.UV_MAP):
        # Its UVs keep to the lowest sheet.
        sheets = 1 if meshes.read(mesh, meshes.UV_MAP)[:, 1].max() > 0.5 else 2
        place, uv = folded(place, sheets)
        to_mesh = np.linalg.pinv(square(space))
        meshes.write(mesh, "position", "FLOAT_VECTOR", transformed(to_mesh, place))
        meshes.write(mesh, meshes.UV_MAP, "FLOAT2", uv[meshes.read(mesh, ".corner_vert")], "CORNER")
    return ()
