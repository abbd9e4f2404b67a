"""Registration, and the one dispatch of Blender's events to the features.

Nothing here runs during playback.
"""

from collections.abc import Callable
from typing import Any

import bpy
from bpy.app import handlers
from bpy.types import Depsgraph, Material, Mesh, Object, Scene

from . import command, ui
from .data.probes import is_waking
from .direct import preferences
from .export.history import after_importing, after_loading, after_saving, before_saving
from .falling import following as falling
from .forest import brushes, live
from .forest import following as forests
from .grow import appending, arrivals, drafts, siting, tuning
from .instances.render_copy import follow_instancers
from .instances.takeover import show_settings
from .nodes.materials import keep_exportable
from .plant.belongings import note_belongings
from .plant.following import follow_join, follow_mesh
from .plant.grass import follow_grass
from .plant.model import Plant
from .plant.recipes import follow_relinking, show_new_keys
from .plant.scenes import follow_arrivals
from .plant.shapers import forget_scenes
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
    is_relinked = depsgraph.id_type_updated("COLLECTION")
    updates = [(update.id.original, update) for update in depsgraph.updates if update.id]
    objects = {block: update for block, update in updates if isinstance(block, Object)}
    meshes = {block for block, _ in updates if isinstance(block, Mesh) and not block.is_editmode}
    materials = [block for block, _ in updates if isinstance(block, Material)]

    edited = {obj.data: obj for obj in objects if obj.data in meshes and obj.mode == "OBJECT"}
    for obj in edited.values():
        if plant := Plant.of(obj):
            follow_mesh(plant)
        elif not (is_plant(obj) or is_paused()):
            follow_join(obj)
            follow_grass(obj)
    for plant in () if is_paused() else Plant.among(objects):
        follow_relinking(plant)
        note_belongings(plant)
    # A tree's pointer makes a second user of its shaper, which rules out most objects.
    moved = {
        obj
        for obj, update in objects.items()
        if (update.is_updated_transform and (is_plant(obj) or obj.users > 1))
        or (update.is_updated_geometry and not is_plant(obj) and obj.users > 1)
    }
    if moved or is_relinked:
        tuning.follow_shapers(scene, moved)
    reshaped = {obj for obj, update in objects.items() if update.is_updated_geometry}
    placed = {obj for obj, update in objects.items() if update.is_updated_transform}
    siting.follow_sites(scene, placed, reshaped, is_relinked)
    if is_relinked:
        follow_arrivals(scene, depsgraph)
    for material in materials:
        keep_exportable(material)
    has_other_fields = follow_wind(block for block, _ in updates)
    tuning.follow_gains(scene, [block for block, _ in updates])
    wind = wind_settings(scene)
    # A plant may have come, or changed its materials. Moving one does neither.
    is_reshaped = bool(reshaped)
    shedders = falling.shedders_among(objects)
    live.note_edits({block for block, _ in updates}, placed, is_relinked)
    instancers = {obj.session_uid for obj in objects}
    # Last, since they may delete what was updated.
    forests.follow_edits([block for block, _ in updates], is_relinked)
    live.catch_up_soon()
    falling.follow_edits(shedders, is_relinked)
    appending.discard_left_behind()
    if not is_paused():
        follow_instancers(depsgraph, instancers, is_relinked)
    arrivals.finish_assets()
    if wind.preview == "GPU" and (is_reshaped or is_relinked or materials or has_other_fields):
        update_gpu_preview()


def _after_reading(*_: object) -> None:
    migrate_file()
    tuning.note_shapers()
    siting.note_sites()
    for plant in Plant.among(bpy.data.objects):
        note_belongings(plant)
        show_new_keys(plant)
    forests.after_reading()
    drafts.finish_drafts_later()


def _after_undo(*_: object) -> None:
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
    (handlers.load_post, _after_undo),
    (handlers.undo_post, _after_undo),
    (handlers.redo_post, _after_undo),
    (handlers.load_pre, live.forget),
    (handlers.undo_post, live.after_undo),
    (handlers.redo_post, live.after_undo),
    (handlers.blend_import_post, appending.leave_sites_behind),
    (handlers.blend_import_post, arrivals.receive_assets),
    (handlers.blend_import_post, _after_reading),
    (handlers.save_pre, live.catch_up),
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
    bpy.app.timers.register(_after_reading)
    brushes.register()
    ui.register()
    command.register()


def unregister() -> None:
    command.unregister()
    ui.unregister()
    stop_catching_up()
    drafts.stop_waiting()
    regrowing.stop_waiting()
    siting.stop_following_sites()
    brushes.unregister()
    live.forget()
    if bpy.app.timers.is_registered(_after_reading):
        bpy.app.timers.unregister(_after_reading)
    for event, handler in _HANDLERS:
        event.remove(handler)
    for owner in _SETTINGS:
        del owner.acron_wind
    for cls in reversed(_CLASSES):
        bpy.utils.unregister_class(cls)
