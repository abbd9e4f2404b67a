"""Keeping forests up to date as their grounds, their masks and what they keep off are edited.

A brush or a drag is never held up. A forest waits for the hand to rest, and is then worked out in a
thread. In background mode it follows at once.
"""

from collections.abc import Iterable
from typing import NamedTuple

import bpy
from bpy.types import ID, Object

from ...core.parameters import Section
from ...core.threads import BackgroundWork
from ...scatter.settings import KindRole, Reach, Rows, Rules, Scatter
from ..data import timers
from ..data.objects import mesh_of, present
from ..nodes.forest_sway import is_forest_group
from ..store.changes import is_busy, is_paused, noting_refusal, paused
from ..store.forest import ForestRecord
from ..store.forest_settings import ForestSettings, KindSettings, accept, put_back
from ..store.plant import is_plant
from ..store.properties import read_section, write_section
from ..store.settings import settings_of
from .mix import is_forest
from .model import Forest
from .neighbours import neighbours_of
from .planning import ScatterJob, forget_ground, sources_of
from .points import are_as_written

REST, TICK = 0.25, 0.1
"""Seconds: how long the hand must rest, and between looks at the work."""
STOPPED = "Scattering was stopped. Scatter Again, under Edits, brings the forest up to date."
_TOOLS = ("PAINT_OT", "SCULPT_OT", "TRANSFORM_OT")


class _Work(NamedTuple):
    uid: int
    is_asked: bool
    job: ScatterJob
    before: str
    """The forest's state when it was read. If that changes, the work is of no use."""
    running: BackgroundWork


_waiting: dict[int, bool] = {}
"""By a forest's `session_uid`: whether its own setting has changed, so that it must follow."""
_working: list[_Work] = []
_followed: set[int] = set()
"""The forests that have waited since the file was opened."""
_ungrown: dict[int, bool] = {}
"""The forests whose settings have asked for other prototypes, and whether those still wait."""
_seen: dict[tuple[int, str], object] = {}
_sliders: dict[int, tuple[str, list[list[Section]]]] = {}
"""For a forest that waits on a setting: its state, and what it and each kind then stood by."""


def note_edits(updated: set[ID | None], moved: set[Object], is_relinked: bool) -> None:
    if not any(map(is_forest_group, bpy.data.node_groups)):
        return
    # A change to the wind updates every plant.
    updated = {b for b in updated if not (isinstance(b, Object) and is_plant(b))} | moved
    for obj in filter(is_forest, bpy.data.objects):
        if not ForestRecord.find(mesh := mesh_of(obj)):
            continue
        sources = sources_of(settings_of(obj).forest)
        has_other_company = is_relinked and _differs(obj, "company", _company(obj, sources))
        if has_other_company or updated & sources:
            _wait(obj)
        is_edited = mesh in updated and not (mesh.is_editmode or are_as_written(mesh))
        # Blender reports a move after any of an object's settings is set.
        if is_edited or (obj in moved and _differs(obj, "place", obj.matrix_world.copy())):
            for other in neighbours_of(obj):
                _wait(other)


def progress_of(forest: Object) -> float | None:
    """The share that is done, while it is being worked out."""
    return next((work.running.done for work in _working if work.uid == forest.session_uid), None)


def catch_up_later(forests: Iterable[Object], is_asked: bool = False) -> None:
    for obj in forests:
        _wait(obj, is_asked)
    catch_up_soon()


def scatter_later(forest: Forest) -> None:
    """By the settings that it has now. Until that is done, `stop_asked` puts them back."""
    values, uid = forest.settings, forest.obj.session_uid
    if uid not in _sliders or _sliders[uid][0] != forest.state:
        own = [
            (values.accepted, (Scatter, Rules, Reach, Rows)),
            *((k.accepted, (KindRole, Rules)) for k in values.kinds),
        ]
        before = [[read_section(group, s) for s in sections] for group, sections in own]
        _sliders[uid] = forest.state, before
    accept(values)
    catch_up_later([forest.obj], is_asked=True)


def grow_later(forest: Object) -> None:
    """Once the hand has rested, by an operator that shows its progress."""
    _ungrown[forest.session_uid] = True
    timers.restart(_tick, REST)


def is_ungrown(forest: Object) -> bool:
    return _ungrown.get(forest.session_uid, False)


def take_ungrown() -> Forest | None:
    """The next that waits for its prototypes."""
    for uid in (uid for uid, is_waiting in _ungrown.items() if is_waiting):
        _ungrown[uid] = False
        return _find(uid)
    return None


def is_any_asked() -> bool:
    """Whether a forest has yet to be scattered by a setting that was changed."""
    return any(_waiting.values()) or any(work.is_asked for work in _working)


def stop_asked() -> None:
    """The trees stay as they are, and the sliders go back to match."""
    _stop_work()
    for uid in [uid for uid, is_asked in _waiting.items() if is_asked]:
        del _waiting[uid]
        state, before = _sliders.pop(uid, ("", []))
        if forest := _find(uid):
            with noting_refusal(forest.settings):
                values = forest.settings
                groups: list[ForestSettings | KindSettings] = [values, *values.kinds]
                for group, sections in zip(groups, before * (state == forest.state), strict=False):
                    for section in sections:
                        write_section(group, section)
                accept(values)
                values.note = STOPPED * bool(forest.job_if_stale(is_asked=True))
    _redraw_sidebars()


def catch_up_soon() -> None:
    if not _waiting:
        return
    if not bpy.app.background:
        timers.restart(_tick, REST)
    elif not is_paused():
        catch_up()


def catch_up() -> None:
    """At once, as before a save."""
    _stop_work()
    while _waiting:
        if forest := _next_forest():
            with noting_refusal(forest.settings):
                forest.follow(_waiting.pop(forest.obj.session_uid))


def after_undo(*_: object) -> None:
    """A forest follows after the undo step of an edit is taken, so that step has it out of date."""
    _seen.clear()
    for forest in filter(None, map(_find, _ungrown)):
        with paused():  # Its setting's own undo step was taken before it had followed.
            put_back(forest.settings)
    _ungrown.update(dict.fromkeys(_ungrown, False))
    catch_up_later([obj for obj in bpy.data.objects if obj.session_uid in _followed])


def forget(*_: object) -> None:
    _stop_work()
    timers.cancel(_tick)
    forget_ground()
    for known in (_waiting, _followed, _seen, _sliders, _ungrown):
        known.clear()


def _differs(forest: Object, aspect: str, now: object) -> bool:
    """From when this was last asked."""
    last, _seen[forest.session_uid, aspect] = _seen.get((forest.session_uid, aspect)), now
    return last != now


def _company(forest: Object, sources: set[ID | None]) -> set[int]:
    return {block.session_uid for block in (*sources, *neighbours_of(forest)) if block}


def _wait(obj: Object, is_asked: bool = False) -> None:
    if any(work.uid == obj.session_uid for work in _working):
        _stop_work()
    _followed.add(obj.session_uid)
    _waiting[obj.session_uid] = is_asked or _waiting.get(obj.session_uid, False)


def _tick() -> float | None:
    if must_wait() or bpy.context.mode == "EDIT_MESH":
        return REST
    if any(_ungrown.values()):
        _stop_work()
        with bpy.context.temp_override(window=present(bpy.context.window_manager).windows[0]):
            getattr(bpy.ops, "acron_wind").follow_forest_settings("INVOKE_DEFAULT", True)  # noqa: B009
    elif _working:
        _redraw_sidebars()
        if _working[0].running.future.done():
            _finish(_working.pop())
    elif forest := _next_forest():
        with noting_refusal(forest.settings):
            if job := forest.job_if_stale(is_asked := _waiting.pop(forest.obj.session_uid)):
                _start(forest, job, is_asked)
    return TICK if _working or _waiting or any(_ungrown.values()) else None


def must_wait() -> bool:
    """Whether a brush, a transform, a render or the add-on itself is at work."""
    windows = present(bpy.context.window_manager).windows
    tools = (tool.bl_idname for window in windows for tool in window.modal_operators)
    is_in_hand = any(tool.startswith(_TOOLS) for tool in tools)
    return is_in_hand or is_busy()


def _redraw_sidebars() -> None:
    windows = present(bpy.context.window_manager).windows
    for area in (area for window in windows for area in present(window.screen).areas):
        for region in area.regions if area.type == "VIEW_3D" else ():
            if region.type == "UI":
                region.tag_redraw()


def _start(forest: Forest, job: ScatterJob, is_asked: bool) -> None:
    running = BackgroundWork(job.work)
    _working.append(_Work(forest.obj.session_uid, is_asked, job, forest.state, running))
    if is_asked:
        _listen_for_esc()


def _listen_for_esc() -> None:
    """A timer hears no keys, but a modal operator does."""
    for window in present(bpy.context.window_manager).windows:
        if "ACRON_WIND_OT_stop_scattering" not in [o.bl_idname for o in window.modal_operators]:
            with bpy.context.temp_override(window=window):
                getattr(bpy.ops, "acron_wind").stop_scattering("INVOKE_DEFAULT")  # noqa: B009


def _finish(work: _Work) -> None:
    if not (forest := _find(work.uid)):
        return
    with noting_refusal(forest.settings):
        work.running.future.result()
        if forest.state != work.before:
            _wait(forest.obj)
        else:
            forest.write(work.job)
            for obj in neighbours_of(forest.obj):
                _wait(obj)


def _next_forest() -> Forest | None:
    if not (forest := _find(uid := next(iter(_waiting), -1))):
        _waiting.pop(uid, None)
    return forest


def _find(uid: int) -> Forest | None:
    found = (obj for obj in bpy.data.objects if obj.session_uid == uid and is_forest(obj))
    return next((Forest(obj) for obj in found if ForestRecord.find(obj.data)), None)


def _stop_work() -> None:
    """Its forest waits again."""
    while _working:
        work = _working.pop()
        work.running.stop()
        _waiting[work.uid] = work.is_asked or _waiting.get(work.uid, False)
