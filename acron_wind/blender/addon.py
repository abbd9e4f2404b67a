"""Registration, and the one dispatch of Blender's events to the features.

Nothing here runs during playback.
"""

from collections.abc import Callable
from inspect import currentframe
from typing import Any

import bpy
from bpy.app import handlers
from bpy.types import Depsgraph, Object, Scene

from ..core.keeping import forget
from . import command, ui
from .data import timers
from .data.memory import forget_file
from .data.objects import present
from .data.probes import is_waking
from .data.updates import Updates
from .direct import preferences
from .direct.carrying import follow_applied
from .export.history import after_importing, after_loading, after_saving, before_saving
from .falling import following as falling
from .forest import brushes, live
from .forest import following as forests
from .grow import appending, arrivals, drafts, siting, tuning
from .instances import following as instances
from .instances.takeover import show_settings
from .nodes.materials import keep_exportable
from .plant.belongings import note_belongings
from .plant.copiers import follow_copiers, release_deleted_guides
from .plant.following import follow_join, follow_mesh
from .plant.grass import follow_grass
from .plant.model import Plant
from .plant.recipes import follow_relinking, show_new_keys
from .plant.scenes import follow_arrivals
from .plant.shapers import forget_scenes
from .preview.budget import IS_METAL
from .preview.colours import show_colours
from .preview.gpu import update_gpu_preview
from .store import forest_settings, settings
from .store.changes import LISTENERS, Change, is_paused
from .store.opening import migrate_file
from .store.plant import is_plant
from .store.properties import props
from .store.scene_settings import SceneSettings, wind_settings
from .ui import regrowing
from .wind.following import follow_wind, record_winds, wind_changed
from .wind.next_frame import stop_catching_up


def _after_edit(scene: Scene, depsgraph: Depsgraph) -> None:
    if is_waking():
        return
    updates = Updates.of(depsgraph)
    _follow_plants(updates)
    follow_applied(updates.objects, updates.blocks)
    tuning.follow_shapers(scene, updates)
    siting.follow_sites(scene, updates)
    if updates.is_relinked:
        follow_arrivals(scene, depsgraph)
    for material in (materials := updates.materials):
        keep_exportable(material)
    has_other_fields = follow_wind(updates.blocks)
    tuning.follow_gains(scene, updates.blocks)
    live.note_edits(set(updates.blocks), updates.placed, updates.is_relinked)
    # Motion blur takes some of Metal's buffers.
    may_not_fit = IS_METAL and scene in updates.blocks
    # Only a script's edit has Python beneath it.
    _follow_dependants(updates, depsgraph, bool(present(currentframe()).f_back))
    # A plant may have come, or changed its materials. Moving one does neither.
    may_differ = updates.reshaped or updates.is_relinked or materials or has_other_fields
    if (may_differ or may_not_fit) and wind_settings(scene).preview == "GPU":
        update_gpu_preview()


def _follow_plants(updates: Updates) -> None:
    for obj in updates.edited:
        if plant := Plant.of(obj):
            follow_mesh(plant)
        elif not (is_plant(obj) or is_paused()):
            follow_join(obj)
            follow_grass(obj)
    for plant in () if is_paused() else Plant.among(updates.objects):
        follow_relinking(plant)
        note_belongings(plant)
    for obj in () if is_paused() else updates.reshaped:
        follow_copiers(obj)


def _follow_dependants(updates: Updates, depsgraph: Depsgraph, is_scripted: bool) -> None:
    """These may delete what was updated, so the blocks are read first, and never again."""
    shedders = falling.shedders_among(updates.objects)
    instancers = {obj.session_uid for obj in updates.objects}
    forests.follow_edits(updates.blocks, updates.is_relinked)
    live.catch_up_soon()
    falling.follow_edits(shedders, updates.is_relinked)
    appending.discard_left_behind()
    if not is_paused():
        instances.follow_instancers(depsgraph, instancers, is_scripted)
        if updates.is_relinked:
            release_deleted_guides()
    arrivals.finish_assets()


def _after_reading(*_: object) -> None:
    migrate_file()
    follow_applied(bpy.data.objects)
    tuning.note_shapers()
    siting.note_sites()
    for plant in Plant.among(bpy.data.objects):
        note_belongings(plant)
        show_new_keys(plant)
    forests.after_reading()
    drafts.finish_drafts_later()


def _after_restoring(*_: object) -> None:
    forget_scenes()
    regrowing.after_undo()
    _after_reading()


def _wind_changed(scene: Scene) -> None:
    wind_changed(scene)
    falling.wind_changed(scene)


def _with_falling(listener: Callable[[Object], None]) -> Callable[[Object], None]:
    def listen(obj: Object) -> None:
        listener(obj)
        falling.settings_changed(obj)

    return listen


def _display_changed(obj: Object) -> None:
    forests.display_changed(obj)
    show_settings(obj)


def _preview_changed(scene: Scene) -> None:
    _wind_changed(scene)
    update_gpu_preview()


def _with_forests(listener: Callable[[Object], None]) -> Callable[[Object], None]:
    """Forests and falling leaves hear of a plant's change at once: a script may cause no update."""

    def listen(obj: Object) -> None:
        listener(obj)
        forests.plant_changed(obj)
        falling.settings_changed(obj)

    return listen


_HANDLERS: tuple[tuple[list[Any], Callable[..., None]], ...] = (
    (handlers.depsgraph_update_pre, forests.before_edit),
    (handlers.depsgraph_update_post, _after_edit),
    (handlers.load_post, _after_restoring),
    (handlers.undo_post, _after_restoring),
    (handlers.redo_post, _after_restoring),
    (handlers.load_pre, live.forget),
    (handlers.load_pre, forget_file),
    (handlers.undo_post, live.after_undo),
    (handlers.redo_post, live.after_undo),
    (handlers.undo_post, instances.after_undo),
    (handlers.redo_post, instances.after_undo),
    (handlers.blend_import_post, appending.leave_sites_behind),
    (handlers.blend_import_post, arrivals.receive_assets),
    (handlers.blend_import_post, _after_reading),
    (handlers.save_pre, regrowing.catch_up),
    (handlers.save_pre, forests.before_saving),
    (handlers.save_pre, instances.catch_up),
    (handlers.save_pre, drafts.finish_drafts),
    (handlers.save_pre, record_winds),
    (handlers.save_pre, falling.record_pasts),
    (handlers.save_pre, tuning.record_all_gains),
    (handlers.load_post, after_loading),
    (handlers.blend_import_post, after_importing),
    (handlers.save_pre, before_saving),
    (handlers.save_post, after_saving),
    (handlers.save_post_fail, after_saving),
)
_LISTENERS: dict[Change, Callable[[Any], None]] = {
    Change.WOOD: _with_forests(tuning.wood_changed),
    Change.SHAPE: regrowing.later_if_heavy(_with_forests(tuning.shape_changed)),
    Change.SHAPER: _with_forests(tuning.shaper_changed),
    Change.LEAF_OBJECT: _with_forests(tuning.leaf_object_changed),
    Change.LOOK: _with_forests(tuning.look_changed),
    Change.BARK_DATA: _with_forests(tuning.bark_data_changed),
    Change.SCATTER: _with_falling(forests.scatter_changed),
    Change.FOREST_RULES: _with_falling(forests.rules_changed),
    Change.FOREST_DISPLAY: _display_changed,
    Change.FOREST_FOLLOWING: forests.following_changed,
    Change.FALLING: falling.settings_changed,
    Change.WIND: _wind_changed,
    Change.PREVIEW: _preview_changed,
    Change.COLOURS: show_colours,
}
_SETTINGS: dict[Any, type] = {Object: settings.ObjectSettings, Scene: SceneSettings}
_CLASSES = (preferences.Preferences, *forest_settings.CLASSES, *settings.CLASSES, SceneSettings)


def register() -> None:
    LISTENERS.update(_LISTENERS)
    for cls in _CLASSES:
        bpy.utils.register_class(cls)
    for owner, group in _SETTINGS.items():
        owner.acron_wind = props.PointerProperty(type=group)
    for event, handler in _HANDLERS:
        event.append(handlers.persistent(handler))
    # A file may be open already, and cannot be read until registration is over.
    timers.restart(_after_reading)
    brushes.register()
    ui.register()
    command.register()


def unregister() -> None:
    command.unregister()
    ui.unregister()
    stop_catching_up()
    brushes.unregister()
    live.forget()
    timers.cancel_all()
    forget()
    forget_file()
    for event, handler in _HANDLERS:
        event.remove(handler)
    for owner in _SETTINGS:
        del owner.acron_wind
    for cls in reversed(_CLASSES):
        bpy.utils.unregister_class(cls)
