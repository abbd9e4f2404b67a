"""Keeping the copies for renders up to date. Reading many instances waits for the hand to rest."""

from collections import defaultdict
from typing import Literal, get_args

import bpy
from bpy.types import Depsgraph, Object

from ...core.flags import ScopedFlag
from ..data import timers
from ..data.memory import until_load
from ..data.objects import active_scene, placed_objects
from ..forest.live import must_wait
from ..nodes.groups import role_of
from ..nodes.instance_sway import COPY
from ..store.instances import IS_COPY, MAKINGS, RENDER_COPY
from .makings import makings_digest
from .render_copy import refresh, release, remove_copy

REST = 0.1
"""Seconds. Nobody starts a render sooner after an edit."""
_Kind = Literal["OBJECT", "MESH", "COLLECTION", "PARTICLE", "TEXTURE", "ACTION"]
"""Of the data that instances are made from."""

_waiting: dict[int, bool] = until_load({})
"""By a copy's `session_uid`: whether it is known to be out of date, or only may be."""
_is_reading = ScopedFlag()
"""Reading the scene from a handler has Blender report the same edit again."""


def follow_instancers(depsgraph: Depsgraph, changed: set[int], is_scripted: bool) -> None:
    """`changed` are objects' `session_uid`s. A script may render next, so it cannot wait."""
    is_relinked = depsgraph.id_type_updated("COLLECTION")
    if not (is_relinked or any(role_of(g) == COPY and g.users for g in bpy.data.node_groups)):
        return
    if not _is_reading and any(map(depsgraph.id_type_updated, get_args(_Kind))):
        for copy, family in tidied_families().items():
            is_stale = any(obj.session_uid in changed for obj in family)
            _waiting[copy.session_uid] = is_stale or _waiting.get(copy.session_uid, False)
    if is_scripted:
        catch_up()
    elif _waiting:
        timers.restart(_tick, REST)


def after_undo(*_: object) -> None:
    """A copy follows after the undo step of an edit is taken, so that step has it out of date."""
    _waiting.update({obj.session_uid: True for obj in bpy.data.objects if IS_COPY.is_on(obj)})
    if _waiting:
        timers.restart(_tick, REST)


def catch_up(*_: object) -> None:
    """At once, as before a save."""
    waiting = _waiting.copy()
    _waiting.clear()
    for copy, family in tidied_families().items() if waiting else ():
        if copy.session_uid not in waiting or copy not in active_scene().objects.values():
            continue
        if waiting[copy.session_uid] or MAKINGS.get(copy) != makings_digest(family):
            with _is_reading.raised():
                refresh(copy, family)


def tidied_families() -> dict[Object, list[Object]]:
    """Each copy's instancers. One without any is removed, and one without a copy is released."""
    marked = [obj for obj in bpy.data.objects if RENDER_COPY.is_on(obj) and obj.is_editable]
    families: dict[Object, list[Object]] = defaultdict(list)
    placed = placed_objects() if marked else set()
    for instancer in filter(placed.__contains__, marked):
        if (copy := RENDER_COPY.get(instancer)) and copy in placed and copy.is_editable:
            families[copy].append(instancer)
        else:
            release(instancer)
    for copy in [obj for obj in bpy.data.objects if IS_COPY.is_on(obj) and obj.is_editable]:
        if copy not in families:
            remove_copy(copy)
    return families


def _tick() -> float | None:
    if must_wait() or bpy.context.mode == "EDIT_MESH":
        return REST
    catch_up()
    return None
