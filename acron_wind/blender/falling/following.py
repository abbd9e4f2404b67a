"""Keeping falling leaves in step with their plants, and with the wind, after each edit."""

from collections import defaultdict
from collections.abc import Collection
from contextlib import suppress

import bpy
from bpy.types import Object, Scene

from ...errors import AcronError
from ..data.objects import is_linked, placed_objects
from ..forest import is_forest
from ..nodes.groups import role_of
from ..nodes.litter import LITTER
from ..plant.model import Plant
from ..store.changes import is_paused, paused
from ..store.falling import PAST, LitterRecord
from ..store.forest import OrderRecord
from ..store.plant import is_plant
from ..store.settings import settings_of
from ..wind.next_frame import before_next_frame
from ..wind.sources import animated_settings
from . import children
from .past import record_past
from .sources import seen_as


def can_shed(obj: Object | None) -> bool:
    """A level of detail and a forest's prototype leave it to their tree and their forest."""
    plant = Plant.of(obj)
    return is_forest(obj) or bool(plant and not plant.is_made_level and not OrderRecord.is_on(obj))


def sheds(obj: Object) -> bool:
    return can_shed(obj) and settings_of(obj).falling.enabled


def shedders_among(objects: Collection[Object]) -> set[int]:
    """With those that may shed copies of any of them. They are `session_uid`s, which may be kept
    while objects are deleted."""
    # A tree's pointer makes a second user of its leaf object, which rules out most objects.
    leaves = {obj for obj in objects if obj.type == "MESH" and obj.users > 1 and not is_plant(obj)}
    others = bpy.data.objects[:] if leaves and _has_litter() else []
    wearers = [obj for obj in others if is_plant(obj) and settings_of(obj).leaf_object in leaves]
    forests = filter(is_forest, others) if wearers else ()
    return {obj.session_uid for obj in (*objects, *wearers, *forests) if sheds(obj)}


def settings_changed(obj: Object) -> None:
    """Of a plant or a forest. A plant may be a forest's prototype, or its source."""
    if not is_paused() and (sheds(obj) or _has_litter()):
        follow_edits(shedders_among([obj, *filter(is_forest, bpy.data.objects)]), False)


def follow_edits(changed: set[int], is_relinked: bool) -> None:
    """`changed` are the shedders that may have changed. If `is_relinked`, any may have come,
    or lost its ground."""
    if is_paused() or not (changed or is_relinked or _has_litter()):
        return
    for obj in [obj for obj in bpy.data.objects if obj.session_uid in changed]:
        _shed_for_all_pieces(obj)
    families: dict[Object | None, list[Object]] = defaultdict(list)
    for obj in bpy.data.objects:
        if LitterRecord.is_on(obj):
            families[obj.parent].append(obj)
        elif obj.session_uid in changed or (is_relinked and sheds(obj)):
            families.setdefault(obj, [])
        elif is_relinked and OrderRecord.is_on(obj):
            _leave_to_forest(obj)
    placed = placed_objects() if families else set()
    for owner, had in families.items():
        # What another file or a newer add-on made plays as it is.
        if not any(is_linked(child) or not LitterRecord.find(child) for child in had):
            is_changed = is_relinked or bool(owner and owner.session_uid in changed)
            with paused(), suppress(AcronError):
                _tend(owner if owner in placed else None, had, is_changed)
    record_pasts()


def wind_changed(scene: Scene) -> None:
    """After the wind's own record."""
    if _has_litter():
        record_pasts()
        if animated_settings(scene):
            before_next_frame(record_pasts)


def record_pasts(*_: object) -> None:
    is_wanted = _has_litter()
    for scene in bpy.data.scenes[:]:
        if scene.is_editable and (is_wanted or PAST.is_on(scene)):
            record_past(scene, is_wanted)


def _tend(owner: Object | None, had: list[Object], is_changed: bool) -> None:
    if owner and Plant.of(owner) is None and is_plant(owner):
        return
    if not (owner and sheds(owner)):
        children.remove(had)
    elif len(had) == 2 and not is_changed:
        for child in had:
            children.keep_with(child, owner)
    # A copy that was set aside has the setting too, and so may a plant that is in no scene.
    elif had or (not seen_as(owner).hide_render and (owner.is_editable or owner.users_scene)):
        children.provide(owner, had)


def _shed_for_all_pieces(obj: Object) -> None:
    """Separate hands the setting to every piece, and each would shed the whole crown's leaves."""
    if not ((plant := Plant.of(obj)) and plant.record.is_edited and sheds(obj)):
        return
    for piece in plant.parts:
        is_same = piece != plant and piece.record.owner == plant.record.owner
        if is_same and sheds(piece.obj) and not is_linked(piece.obj):
            with paused():
                piece.settings.falling.enabled = False


def _leave_to_forest(prototype: Object) -> None:
    """It has its source's settings, and Make Instances Real would hand them to every tree."""
    if not is_linked(prototype) and (falling := settings_of(prototype).falling).enabled:
        with paused():
            falling.enabled = False


def _has_litter() -> bool:
    return any(role_of(group) == LITTER and group.users for group in bpy.data.node_groups)
