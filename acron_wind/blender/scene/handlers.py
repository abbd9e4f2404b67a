"""Keeping trees and the wind's record right after an edit. Nothing here runs during playback."""

from typing import Any

import bpy
from bpy.app import handlers

from ..nodes.names import PLAYBACK
from .playback import record_wind, wind_curves
from .record import has_record
from .tree import follow_edits


def wind_changed(scene: Any) -> None:
    if not scene.is_editable:
        return
    record_wind(scene)
    scene.update_tag()
    # A script that sets an animated value is about to key it, and may then change frame with no
    # update between for `_after_edit` to see.
    if wind_curves(scene) and _catch_up not in handlers.frame_change_pre:
        handlers.frame_change_pre.append(_catch_up)


def _catch_up(*_: Any) -> None:
    handlers.frame_change_pre.remove(_catch_up)
    _record_winds()


@handlers.persistent
def _record_winds(*_: Any) -> None:
    for scene in bpy.data.scenes:
        if scene.is_editable and (PLAYBACK in scene or wind_curves(scene)):
            record_wind(scene)


@handlers.persistent
def _after_edit(scene: Any, depsgraph: Any) -> None:
    if depsgraph.id_type_updated("MESH") and bpy.context.mode == "OBJECT":
        for update in depsgraph.updates:
            data = update.id.original
            if isinstance(data, bpy.types.Mesh) and has_record(data):
                follow_edits(data)
    if depsgraph.id_type_updated("ACTION") or depsgraph.id_type_updated("SCENE"):
        _record_winds()


_HANDLERS: tuple[tuple[Any, Any], ...] = (
    (handlers.depsgraph_update_post, _after_edit),
    (handlers.save_pre, _record_winds),
)


def register() -> None:
    for event, handler in _HANDLERS:
        event.append(handler)


def unregister() -> None:
    for event, handler in (*_HANDLERS, (handlers.frame_change_pre, _catch_up)):
        if handler in event:
            event.remove(handler)
