"""The add-on: the only package that imports bpy."""

from . import command, ui
from .scene import handlers, settings

_MODULES = (settings, handlers, ui, command)


def register() -> None:
    for module in _MODULES:
        module.register()


def unregister() -> None:
    for module in reversed(_MODULES):
        module.unregister()
