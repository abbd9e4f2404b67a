"""A collection's empties and curves, as a point in the world for each frame."""

from typing import Protocol

import bpy
import numpy as np
from bpy.types import Collection, Object, Scene

from ...core.arrays import Floats
from ...core.steps import Steps
from ...core.transforms import transformed
from ...direct import Pacing, Sketch
from ...direct.settings import MOST_FRAMES, MOST_GUIDES, MOST_SECONDS
from ...direct.sketches import TRACE, paths
from ...errors import AcronError, TooLargeError, suggestion
from ..data.curves import smooth_line, splines_of, waypoints
from ..data.keyframes import keyed_curves
from ..data.probes import Probes
from ..data.units import frame_rate
from ..store.settings import settings_of
from .matches import Matches

FAR = 0.25
"""A guide must start this near the surface, as a share of the mesh's size."""


class GuidedSurface(Protocol):
    """What guides start on, in the world and in the first frame."""

    size: float

    def snap(self, point: Floats) -> Floats:
        """The nearest point on it."""

    def check_start(self, name: str, point: Floats) -> None:
        """Refuse a guide that may not start here, for a reason other than its distance."""


def shot_frames(scene: Scene, first: int, last: int) -> range:
    if last <= first:
        raise AcronError(f"The last frame, {last}, must come after the first, {first}.")
    if last - first >= MOST_FRAMES or (last - first) / frame_rate(scene) > MOST_SECONDS:
        raise TooLargeError(
            f"The shot has {last - first + 1:,} frames, and the limit is {MOST_FRAMES:,} frames "
            f"or {MOST_SECONDS} seconds."
        )
    return range(first, last + 1)


def find_collection(name: str) -> Collection | None:
    """None for no name."""
    if name and name not in (known := bpy.data.collections.keys()):
        hint = suggestion(name, known) if known else ""
        raise AcronError(f"There is no collection '{name}'. {hint}".strip())
    return bpy.data.collections[name] if name else None


def guide_objects(collection: Collection) -> list[Object]:
    found = [obj for obj in collection.all_objects if obj.type in ("EMPTY", "CURVE")]
    count = sum(len(splines_of(obj)) if obj.type == "CURVE" else 1 for obj in found)
    if not count:
        raise AcronError(f"'{collection.name}' has no guides: it needs an empty or a curve.")
    if count > MOST_GUIDES:
        raise TooLargeError(
            f"'{collection.name}' has {count:,} guides, and the limit is {MOST_GUIDES}."
        )
    return found


def read_guides(
    probes: Probes, objects: list[Object], frames: range, pacing: Pacing, surface: GuidedSurface
) -> Steps[tuple[list[str], Floats]]:
    """Their names, and (frames, guides, 3) paths in the world, which start on the surface."""
    followers, matches = [probes.follower(obj) for obj in objects], Matches(probes, objects)
    sampled = []
    for _ in probes.visit(frames):
        sampled.append([probes.matrix(follower) for follower in followers])
        matches.sample()
        yield f"reading the guides, {len(sampled) / len(frames):.0%}"
    matrices = np.array(sampled).swapaxes(0, 1)
    for obj, matrix in zip(objects, matrices, strict=True):
        _check_finite(obj, matrix)
    matches.add_paths(matrices[..., :3, 3], surface.size)

    sketches: list[Sketch] = []
    carriers = {}
    for obj, matrix in zip(objects, matrices, strict=True):
        is_curve = obj.type == "CURVE"
        for sketch in _drawn(obj, matrix[0]) if is_curve else [_keyed(obj, matrix, frames)]:
            _check_start(sketch, surface)
            if is_curve:
                carriers[len(sketches)] = matrix
            sketches.append(sketch)
    found = paths(sketches, len(frames), pacing, surface.snap, surface.size)
    for row, matrix in carriers.items():
        found[:, row] = _carried(found[:, row], matrix)
    return [sketch.name for sketch in sketches], found


def _check_finite(obj: Object, values: Floats) -> None:
    if not np.isfinite(values).all():
        raise AcronError(f"Guide '{obj.name}' has a position that is not a number.")


def _check_start(sketch: Sketch, surface: GuidedSurface) -> None:
    line = sketch.waypoints if sketch.line is None else sketch.line
    surface.check_start(sketch.name, line[0])
    first, last = (np.linalg.norm(surface.snap(end) - end) for end in line[[0, -1]])
    if first > (most := FAR * surface.size):
        is_reversed = sketch.frames is None and last <= most
        advice = "Switch its direction" if is_reversed else "Move its start onto the mesh"
        raise AcronError(
            f"Guide '{sketch.name}' starts too far from the surface: {first:.3g} away, where "
            f"{most:.3g} is the most. {advice}."
        )


def _keyed(empty: Object, matrices: Floats, frames: range) -> Sketch:
    """Its waypoints are its keys, where nothing else moves it, and otherwise every frame."""
    line = matrices[:, :3, 3]
    curves = [curve for curve in keyed_curves(empty) if curve.data_path == "location"]
    rows = np.arange(len(frames))
    is_led = empty.constraints or settings_of(empty).motion.source or _may_move(empty.parent)
    is_driven = empty.animation_data and empty.animation_data.drivers
    if curves and not (is_led or is_driven or any(c.modifiers for c in curves)):
        keys = [round(key.co.x) - frames[0] for curve in curves for key in curve.keyframe_points]
        rows = np.unique(np.clip([0, *keys, rows[-1]], 0, rows[-1]))
    return Sketch(empty.name, line[rows], line, rows.astype(float))


def _may_move(obj: Object | None) -> bool:
    return bool(obj and (obj.animation_data or obj.constraints or _may_move(obj.parent)))


def _drawn(curve: Object, matrix: Floats) -> list[Sketch]:
    sketches, splines = [], splines_of(curve)
    for number, spline in enumerate(splines, 1):
        points, line = waypoints(spline), smooth_line(spline, TRACE)
        _check_finite(curve, points if line is None else line)
        name = curve.name if len(splines) == 1 else f"{curve.name} {number}"
        line = None if line is None else transformed(matrix, line)
        sketches.append(Sketch(name, transformed(matrix, points), line))
    return sketches


def _carried(path: Floats, matrices: Floats) -> Floats:
    """A curve that moves takes its path along."""
    change = (matrices - matrices[0])[:, :3]
    local = (path - matrices[0, :3, 3]) @ np.linalg.pinv(matrices[0, :3, :3]).T
    carried: Floats = path + np.einsum("fij,fj->fi", change[..., :3], local) + change[..., 3]
    return carried
