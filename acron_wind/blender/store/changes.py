"""What happens when a setting is set: the feature that owns it hears, and may refuse."""

import logging
from collections.abc import Callable, Container, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from enum import Enum, auto
from inspect import currentframe
from typing import Any, Protocol

import bpy
from bpy.types import PropertyGroup

from ...core.flags import ScopedFlag
from ...errors import AcronError

_is_paused = ScopedFlag()
_is_dragged = ScopedFlag()
_log = logging.getLogger(__name__)


class Change(Enum):
    """A kind of setting, which one listener hears of."""

    WOOD = auto()
    SHAPE = auto()
    SHAPER = auto()
    LEAF_OBJECT = auto()
    LOOK = auto()
    BARK_DATA = auto()
    SCATTER = auto()
    FOREST_RULES = auto()
    FOREST_DISPLAY = auto()
    FOREST_FOLLOWING = auto()
    FALLING = auto()
    WIND = auto()
    PREVIEW = auto()
    COLOURS = auto()

    @property
    def update(self) -> Callable[[PropertyGroup, object], None]:
        def update(group: PropertyGroup, _context: object) -> None:
            # Only a script's change has Python beneath it.
            frame = currentframe()
            with dragging() if frame and not frame.f_back else nullcontext():
                LISTENERS[self](group.id_data)

        return update


LISTENERS: dict[Change, Callable[[Any], None]] = {}
"""Each takes the object or scene whose setting it is. The add-on fills this as it registers."""


class Revocable(Protocol):
    refusal: str


def is_paused() -> bool:
    return bool(_is_paused)


def paused() -> AbstractContextManager[None]:
    """While the add-on itself sets an object's settings, nothing acts on them."""
    return _is_paused.raised()


def is_dragged() -> bool:
    """Whether a change comes from the panel, where more may follow it at once."""
    return bool(_is_dragged)


def dragging() -> AbstractContextManager[None]:
    return _is_dragged.raised()


def attempt(
    name: str, settings: Revocable, act: Callable[[], object], put_back: Callable[[], None]
) -> None:
    """Act from a callback, which cannot raise: a refused value goes back, and leaves its reason."""
    if is_paused():
        return
    with paused():
        refusal = ""
        try:
            act()
        except AcronError as error:
            refusal = str(error)
            put_back()
        if refusal != settings.refusal:
            settings.refusal = refusal
            if refusal:
                _log.warning("%s: %s", name, refusal)


@contextmanager
def noting_refusal(settings: Revocable) -> Iterator[None]:
    """For what nobody asked for, so that a refusal is only shown in the panel."""
    with paused():
        try:
            yield
        except AcronError as error:
            settings.refusal = str(error)


def copy_settings(source: object, target: object, like: object, but: Container[str] = ()) -> None:
    """Those that `like` declares, where they differ."""
    for name in type(like).__annotations__:
        if name not in but and getattr(target, name) != getattr(source, name):
            setattr(target, name, getattr(source, name))


def is_busy() -> bool:
    """Whether a timer must leave the file alone for now."""
    return is_paused() or bpy.app.is_job_running("RENDER")
