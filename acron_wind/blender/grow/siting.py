"""Keeping trees fitted to where they stand, as they and the things about them change."""

import time
from collections.abc import Iterable
from functools import cache

import bpy
from bpy.types import Collection, Object, Scene

from ..data import timers
from ..data.objects import is_linked, is_placed, present
from ..data.updates import Updates
from ..plant.model import Plant
from ..plant.shapers import SITE_SHAPERS, set_shaper
from ..plant.site import (
    Surroundings,
    forget_sites,
    has_site,
    is_taking_site,
    note_reshaped,
    site_owner,
    surroundings_of,
)
from ..plant.walls import instanced_by
from ..store.changes import is_busy, is_paused
from .tuning import shape_changed

PAUSE = 0.25
"""Seconds. In a drag, trees wait for the hand to rest this long."""

_fitted: dict[int, Surroundings | None] = {}
"""What each tree that has a site was last fitted to, if that is known, by its `session_uid`."""
_concerns: dict[int, frozenset[int]] = {}
"""The objects that each of them was last seen to depend on."""
_recipes: dict[int, str] = {}
"""The digest of what each plant was last seen to be grown from."""
_waiting: set[int] = set()
_last_fitting = [-PAUSE]


def follow_sites(scene: Scene, updates: Updates) -> None:
    """After objects have moved or been reshaped, or a collection has gained or lost some."""
    for obj in updates.reshaped:
        note_reshaped(obj)
    if is_paused():
        return
    changed = updates.placed | set(filter(_has_changed, updates.reshaped))
    relinked = updates.is_relinked
    for tree in filter(has_site, Plant.among(scene.objects if relinked else changed)):
        _fitted.setdefault(tree.obj.session_uid, None)
    if not (_fitted and (changed or relinked)):
        return
    in_scene, changed_ids = _identities(scene.objects), _identities(changed)
    members_of = cache(lambda group: _identities(group.all_objects) & in_scene | _sources(group))
    for tree in Plant.among(obj for obj in scene.objects if obj.session_uid in _fitted):
        uid, ground, group = tree.obj.session_uid, tree.settings.ground, tree.settings.obstacles
        concerns = _identities(filter(None, (tree.obj, ground))) & in_scene
        concerns |= members_of(group) if group else frozenset()
        if concerns & changed_ids or (relinked and concerns != _concerns.get(uid)):
            _waiting.add(uid)
        _concerns[uid] = concerns
    if _waiting and (is_dragging() or is_busy()):
        timers.restart(fit_waiting, PAUSE)
    elif _waiting:
        fit_waiting()


def is_dragging() -> bool:
    """A slider's drag shows only in how soon one change follows another."""
    windows = present(bpy.context.window_manager).windows
    is_modal = any(window.modal_operators for window in windows)
    return not bpy.app.background and (is_modal or time.monotonic() - _last_fitting[0] < PAUSE)


def fit_waiting() -> float | None:
    if is_busy():
        return PAUSE
    trees = Plant.among(obj for obj in bpy.data.objects if obj.session_uid in _waiting)
    _waiting.clear()
    for tree in trees:
        if is_linked(tree.obj) or is_taking_site(tree):
            continue
        _let_go(tree)
        if tree.is_locked or tree.is_adopted or tree.mesh.is_editmode:
            continue
        if (around := surroundings_of(tree)) != _fitted.get(tree.obj.session_uid):
            _fitted[tree.obj.session_uid] = around
            shape_changed(tree.obj)
            _last_fitting[0] = time.monotonic()
        if not has_site(tree):
            del _fitted[tree.obj.session_uid]
    return None


def note_sites() -> None:
    """When a file opens, and after an undo."""
    forget_sites()
    for known in (_fitted, _concerns, _recipes, _waiting):
        known.clear()
    _fitted.update({t.obj.session_uid: None for t in Plant.among(bpy.data.objects) if has_site(t)})


def _identities(objects: Iterable[Object]) -> frozenset[int]:
    return frozenset(obj.session_uid for obj in objects)


def _sources(group: Collection) -> frozenset[int]:
    """Of its members' instances, which need not be in the scene."""
    return _identities(source for obj in group.all_objects for source in instanced_by(obj))


def _has_changed(reshaped: Object) -> bool:
    """Any change to the wind reshapes every plant, but only a new recipe concerns the others."""
    if not (plant := Plant.of(reshaped)):
        return True
    last, now = _recipes.get(reshaped.session_uid), plant.record.growth_digest
    _recipes[reshaped.session_uid] = now
    return last != now


def _let_go(tree: Plant) -> None:
    """Of a deleted ground, and of the site of the tree that it is a linked duplicate of."""
    if has_site(tree) and site_owner(tree) != tree:
        for name in SITE_SHAPERS:
            set_shaper(tree, name, None)
    if tree.settings.ground and not is_placed(tree.settings.ground):
        set_shaper(tree, "ground", None)
