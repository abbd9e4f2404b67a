"""What lasts only while settings are changing: drafts of a tree's materials, and kept work."""

import bpy

from ...core.keeping import forget
from ..data import timers
from ..plant.model import Plant
from ..store.changes import LISTENERS, Change, is_busy
from ..store.marks import DRAFT

SETTLING_SECONDS, KEEPING_SECONDS = 1.0, 20.0


def finish_drafts_later() -> None:
    """Once the settings have rested. An undo may bring a draft back, so this follows one too."""
    if _drafts():
        timers.restart(_after_settling, SETTLING_SECONDS)


def finish_drafts(*_: object) -> None:
    for tree in _drafts():
        if DRAFT.is_on(tree.mesh) and not tree.mesh.is_editmode:
            LISTENERS[Change.LOOK](tree.obj)


def forget_later() -> None:
    timers.restart(forget, KEEPING_SECONDS, persistent=True)


def _after_settling() -> float | None:
    if is_busy() or any(tree.mesh.is_editmode for tree in _drafts()):
        return SETTLING_SECONDS
    finish_drafts()
    return None


def _drafts() -> list[Plant]:
    return Plant.among(o for o in bpy.data.objects if DRAFT.is_on(o.data) and o.is_editable)
