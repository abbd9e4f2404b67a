"""A tree's guides, as pulls on its simulation."""

import numpy as np
from bpy.types import Object, Scene

from ...core.arrays import Floats, norm, starts
from ...core.steps import Steps
from ...core.transforms import transformed
from ...direct import Pacing
from ...simulation import Pull
from ..data import meshes
from ..data.keyframes import keyed_curves
from ..data.probes import Probes
from ..data.search import SurfaceSearch
from ..data.units import frame_rate, scene_unit
from ..guides.paths import read_guides
from ..plant.model import Plant
from ..store.attributes import read_binding


class RestSurface:
    """A tree's meshes at rest, which its guides start on. Its interface is in the world."""

    def __init__(self, parts: list[Plant], to_world: Floats) -> None:
        """`to_world` is (4, 4) from the skeleton's space."""
        points = [transformed(p.record.to_grown, meshes.read(p.mesh, "position")) for p in parts]
        shifts = starts(np.array([len(each) for each in points]))
        triangles = [meshes.read_triangles(p.mesh) + n for p, n in zip(parts, shifts, strict=False)]
        sites = [part.record.arrays()[1].site[read_binding(part.mesh)[1]] for part in parts]
        self._position, self._triangles = np.vstack(points), np.vstack(triangles)
        self._site, self._to_world = np.concatenate(sites), to_world
        self._search = SurfaceSearch(self._position, self._triangles)
        self.size = float(np.ptp(transformed(to_world, self._position), axis=0).max())

    def grip(self, point: Floats) -> tuple[float, Floats]:
        """The site and the point of the skeleton's space, for the nearest place on it."""
        (place,), _, (row,) = self._search(transformed(np.linalg.inv(self._to_world), point[None]))
        corners = self._triangles[row]
        return float(self._site[corners[norm(self._position[corners] - place).argmin()]]), place

    def snap(self, point: Floats) -> Floats:
        return transformed(self._to_world, self.grip(point)[1])

    def check_start(self, name: str, point: Floats) -> None:
        """Any part of a tree may be pulled."""


def read_pulls(
    probes: Probes,
    scene: Scene,
    guides: list[Object],
    surface: RestSurface,
    frames: range,
    pacing: Pacing,
) -> Steps[list[Pull]]:
    """Their paths cover these frames, after which all but the pins let go."""
    names, paths = yield from read_guides(probes, guides, frames, pacing, surface)
    empties = (guide for guide in guides if guide.type == "EMPTY")
    keys = {empty.name: [curve.range()[1] for curve in keyed_curves(empty)] for empty in empties}
    pulls = []
    for name, path in zip(names, paths.swapaxes(0, 1), strict=True):
        moving = np.flatnonzero(norm(np.diff(path, axis=0)) > 1e-6 * surface.size)
        ends = [frames[moving[-1] + 1], *keys.get(name, ())] if len(moving) else []
        last = min(max(ends), frames[-1]) if ends else np.inf
        release = (last + 1e-3) / frame_rate(scene)
        pulls.append(Pull(*surface.grip(path[0]), path * scene_unit(scene), release))
    return pulls
