"""What Direct Motion does: read the scene, solve without it, and write."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np
from bpy.types import Armature, Collection, Object, Scene, ViewLayer

from ...core.arrays import Floats
from ...core.steps import Steps
from ...direct import (
    Anchors,
    DirectedShot,
    Pacing,
    Prompting,
    Response,
    Result,
    SkinnedTake,
    Take,
    direct,
)
from ...direct.director import Director, NoCreatureError
from ...errors import AcronError
from ..data.objects import mesh_of
from ..data.probes import Probes
from ..data.units import frame_rate
from ..guides.paths import guide_objects, read_guides
from ..plant.model import Plant
from ..store.plant import is_plant
from ..store.settings import settings_of
from .armature import add_clip, check_skinnable, check_unskinnable, clear_armature, write_armature
from .parts import (
    bound_parts,
    followers,
    playing_armatures,
    posed_as,
    rested_for,
    set_resting,
    whole_creature,
)
from .posed_parts import PosedParts
from .preferences import chosen_weights
from .shape_keys import check_clearable, check_writable, clear_shape_keys, write_shape_keys

MISS = 0.005
"""A guide that is farther than this share of the mesh's size from its path is reported."""


class MotionOrder(NamedTuple):
    """What the artist asks of a mesh."""

    guides: Collection | None
    frames: range
    response: Response
    pacing: Pacing
    seed: int
    is_skinned: bool
    director: Director | None
    """With none, the solver alone follows the guides."""


class Cast(NamedTuple):
    """What a motion takes over."""

    parts: list[Object]
    """The directed mesh comes first."""
    rested: list[Armature]
    is_tentative: bool = False
    """Whether it is dropped if they turn out to be no creature."""


@dataclass
class MotionJob:
    cast: Cast
    order: MotionOrder
    names: list[str]
    shot: DirectedShot
    key_to_world: Floats
    """(vertices, 3, 3) from an offset in a shape key to one in the world."""
    take: Result = field(init=False)
    is_dropped: bool = False


def choose_director(prompting: Prompting) -> Director | None:
    """It refuses a prompt that the model does not know."""
    return Director.of(prompting, chosen_weights()) if prompting.is_asked else None


def choose_casts(
    view_layer: ViewLayer, obj: Object, order: MotionOrder, is_alone: bool
) -> list[Cast]:
    """The one for a creature, and then any other for a mesh that turns out to be none."""
    director = order.director
    if (plant := Plant.of(obj)) and not is_alone:
        others = (part.obj for part in plant.parts if part.level == plant.level)
        return [Cast(list(dict.fromkeys([obj, *others, *followers(obj)])), [])]
    if not (director and any(director.request)) or is_plant(obj):
        return [Cast([obj] if is_alone else [obj, *followers(obj)], [])]
    plain = Cast([obj] if is_alone else bound_parts(view_layer, obj), [])
    if not director.may_be_creature:
        return [plain]
    whole = [obj] if is_alone else whole_creature(view_layer, obj)
    # A gesture alone goes well on top of their clip.
    creature = Cast(whole, playing_armatures(whole) if director.request.kind else [])
    if director.needs_creature:
        _check_whole(whole)
        return [creature]
    return [plain] if creature == plain else [creature._replace(is_tentative=True), plain]


def read_job(
    scene: Scene, view_layer: ViewLayer, cast: Cast, order: MotionOrder
) -> Steps[MotionJob]:
    (obj, *_), frames = cast.parts, order.frames
    _check_clearable([*cast.parts, *followers(obj)])
    for part in cast.parts:
        (check_skinnable if order.is_skinned else check_writable)(part)
    objects = guide_objects(order.guides) if order.guides else []
    if any(settings_of(guide).motion.source in cast.parts for guide in objects):
        raise AcronError(f"'{obj.name}' cannot copy its own motion. Select the other mesh.")
    woken = rested_for([obj, *followers(obj)])
    with Probes(scene, view_layer) as probes, posed_as(woken, cast.rested):
        yield "reading the mesh"
        posed = PosedParts(probes, cast.parts, frames)
        names: list[str] = []
        offsets: Floats = np.zeros((len(frames), 0, 3))
        anchors = Anchors(np.zeros((0, 3), np.int64), np.zeros((0, 3)))
        if objects:
            names, paths = yield from read_guides(probes, objects, frames, order.pacing, posed)
            anchors, offsets = yield from posed.follow(paths)
    mesh = posed.position, posed.triangles, posed.edges
    fps, response = frame_rate(scene), order.response
    shot = DirectedShot(*mesh, anchors, offsets, fps, response, order.seed, order.is_skinned)
    return MotionJob(cast, order, names, shot, posed.key_to_world)


def solve_job(job: MotionJob, progress: Callable[[float], None]) -> None:
    director = job.order.director
    method = replace(director, stands_in=not job.cast.is_tentative) if director else direct
    try:
        job.take = method(job.shot, progress)
    except NoCreatureError:
        job.is_dropped = True
        return
    if isinstance(job.take, Take):
        # A vertex that the armature has scaled to nothing cannot be moved.
        scale = np.linalg.norm(job.key_to_world, axis=(1, 2)) / 3**0.5
        is_flat = abs(np.linalg.det(job.key_to_world)) <= 1e-6 * scale**3
        is_free = ~is_flat & (scale > 1e-4 * np.median(scale))
        undo = np.zeros(job.key_to_world.shape, np.float32)
        undo[is_free] = np.linalg.inv(job.key_to_world[is_free])
        for shape in job.take.shapes:
            shape[:] = np.einsum("vi,vij->vj", shape, undo)


def write_job(scene: Scene, view_layer: ViewLayer, job: MotionJob) -> list[str]:
    """Returns what the artist should be warned of."""
    (obj, *others), take, frames = job.cast.parts, job.take, job.order.frames
    if take.creature:
        _check_whole(job.cast.parts)
    notes, woken = None, rested_for([obj, *followers(obj)])
    if isinstance(take, SkinnedTake) and not take.is_still:
        notes = add_clip(scene, view_layer, job.cast.parts, take, frames)
    if notes is None:
        notes = clear_motion(obj)
        if not take.is_still:
            _write(scene, view_layer, job)
    set_resting(woken, False)
    set_resting(job.cast.rested, True)
    for part in job.cast.parts:
        part.add_rest_position_attribute |= is_plant(part)
    for other in others:
        settings_of(other).motion.leader = None if take.is_still else obj
    told = settings_of(obj).motion
    told.understood, told.creature = take.understood, take.creature
    told.note = " ".join(filter(None, (take.note, *_cast_notes(job.cast))))
    return [*notes, *filter(None, [_shortfall(job)])]


def clear_motion(obj: Object) -> list[str]:
    """Of either output, from all that moved with it. Returns what the artist should hear."""
    _check_clearable(parts := [obj, *followers(obj)])
    set_resting(rested_for(parts), False)
    notes = [*clear_armature(parts), *(note for part in parts for note in clear_shape_keys(part))]
    for told in (settings_of(part).motion for part in parts):
        told.leader, told.understood, told.creature, told.note = None, "", "", ""
    return notes


def _write(scene: Scene, view_layer: ViewLayer, job: MotionJob) -> None:
    parts, take, frames = job.cast.parts, job.take, job.order.frames
    if isinstance(take, SkinnedTake):
        write_armature(scene, view_layer, parts, take, frames)
        return
    ends = np.cumsum([len(mesh_of(part).vertices) for part in parts])[:-1]
    for part, shapes in zip(parts, np.split(take.shapes, ends, axis=1), strict=True):
        write_shape_keys(part, shapes, take.weights, frames)


def _check_clearable(parts: list[Object]) -> None:
    for part in parts:
        check_clearable(part)
        check_unskinnable(part)


def _check_whole(parts: list[Object]) -> None:
    for part in parts:
        if mirror := next(
            (m for m in part.modifiers if m.type == "MIRROR" and m.show_viewport), None
        ):
            raise AcronError(
                f"A creature's two sides move differently, but '{part.name}' has only one, and a "
                f"copy of it. Apply its {mirror.name} modifier first."
            )


def _listed(names: list[str]) -> str:
    more = f" and {len(names) - 3} more" if len(names) > 3 else ""
    return ", ".join(f"'{name}'" for name in names[:3]) + more


def _cast_notes(cast: Cast) -> list[str]:
    others, rested = ([block.name for block in blocks] for blocks in (cast.parts[1:], cast.rested))
    return [
        f"It moves as one with {_listed(others)}." * bool(others),
        "Its own armature is in Rest Position until this motion is cleared." * bool(rested),
    ]


def _shortfall(job: MotionJob) -> str:
    if job.take.is_still and job.take.misses.max(initial=0) <= MISS:
        first, last = job.order.frames[0], job.order.frames[-1]
        return f"Nothing moves: the guides add no motion from frame {first} to {last}."
    missed = [job.names[row] for row in np.argsort(-job.take.misses) if job.take.misses[row] > MISS]
    if not missed:
        return ""
    return (
        f"Guides conflict: the mesh misses {_listed(missed)} by up to {job.take.misses.max():.0%} "
        "of its size. Pull them apart less, raise Stretch, or give the mesh more vertices between "
        "them."
    )
