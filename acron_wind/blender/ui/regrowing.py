"""A heavy tree follows its panel once the hand has rested, with progress, and Esc to go back."""

from collections.abc import Callable

import bpy
from bpy.types import Object

from ...core.steps import Steps
from ...trees.recipe import Specimen
from ..data import timers
from ..data.objects import present
from ..grow.tuning import put_back
from ..plant.model import Plant
from ..plant.preparing import foresee_setting, prepared
from ..plant.recipes import read_recipe
from ..store.changes import LISTENERS, Change, is_busy, is_dragged, is_paused, paused
from ..store.properties import read_section
from .background import BackgroundOperator
from .types import Context

HEAVY = 300_000
"""Triangles. A lighter tree is grown again within the drag."""
REST = 0.25
"""Seconds."""

_waiting: set[int] = set()
_have_waited: set[int] = set()
"""Both hold `session_uid`s."""


class ACRON_WIND_OT_follow_settings(BackgroundOperator):
    """Grow the heavy trees again whose settings have been changed"""

    bl_label = "Regrow"
    bl_options = {"UNDO", "INTERNAL"}

    def steps(self, _context: Context) -> Steps[None]:
        trees = _trees(_waiting)
        _waiting.clear()
        try:
            preparation = yield from prepared(*(foresee_setting(tree, {}) for tree in trees))
        except BaseException:
            _put_back(trees)
            raise
        with preparation:
            for tree in trees:
                LISTENERS[Change.SHAPE](tree.obj)


def later_if_heavy(listener: Callable[[Object], None]) -> Callable[[Object], None]:
    """A script's change is always followed at once."""

    def listen(obj: Object) -> None:
        is_in_panel = is_dragged() and not (is_paused() or bpy.app.background)
        if not (is_in_panel and (tree := Plant.of(obj)) and _is_heavy(tree)):
            listener(obj)
            return
        _waiting.add(obj.session_uid)
        _have_waited.add(obj.session_uid)
        timers.restart(_after_resting, REST)

    return listen


def catch_up(*_: object) -> None:
    """At once, as before a save."""
    trees = _trees(_waiting)
    _waiting.clear()
    for tree in trees:
        LISTENERS[Change.SHAPE](tree.obj)


def after_undo(*_: object) -> None:
    """A setting's own undo step was taken before the tree had followed it."""
    _waiting.clear()
    _put_back([tree for tree in _trees(_have_waited) if _is_waiting(tree)])


def _is_heavy(tree: Plant) -> bool:
    wanted, record = read_section(tree.settings, Specimen), tree.record
    if wanted.detail == "FILM":
        return record.recipe.specimen.detail != "FILM" or record.triangles > HEAVY
    return wanted.detail == "CUSTOM" and wanted.triangles > HEAVY


def _is_waiting(tree: Plant) -> bool:
    wanted = read_recipe(tree, (grown := tree.record.recipe).inputs)
    return wanted.growth_digest() != grown.growth_digest()


def _after_resting() -> float | None:
    if is_busy():
        return REST
    if _waiting:
        with bpy.context.temp_override(window=present(bpy.context.window_manager).windows[0]):
            getattr(bpy.ops, "acron_wind").follow_settings("INVOKE_DEFAULT", True)  # noqa: B009
    return None


def _trees(uids: set[int]) -> list[Plant]:
    return Plant.among(o for o in bpy.data.objects if o.session_uid in uids and o.is_editable)


def _put_back(trees: list[Plant]) -> None:
    with paused():
        for tree in trees:
            put_back(tree)
