"""The add-on: the only package that imports bpy."""

from . import command, handlers, preferences, settings, ui
from .forest import Forest

__all__ = ["Forest", "register", "unregister"]

_MODULES = (preferences, settings, handlers, ui, command)


def register() -> None:
    for module in _MODULES:
        module.register()


def unregister() -> None:
    for module in reversed(_MODULES):
        module.unregister()
