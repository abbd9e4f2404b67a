"""Operators, the sidebar and menu entries."""

from typing import Any

import bpy

from . import (
    adopt,
    direct,
    export,
    falling,
    forest,
    forest_notices,
    forest_panels,
    grow,
    guiding,
    instances,
    life,
    looks,
    overlay,
    picker,
    plant,
    regrowing,
    scans,
    shaping,
    simulate,
    site,
    species,
    wind,
    year,
)

_MODULES = (
    grow,
    plant,
    shaping,
    looks,
    life,
    site,
    simulate,
    adopt,
    scans,
    forest,
    forest_notices,
    forest_panels,
    instances,
    direct,
    falling,
    wind,
    year,
    export,
    species,
    guiding,
    regrowing,
)
_CLASSES: list[Any] = [
    value
    for module in _MODULES
    for name, value in vars(module).items()
    if name.startswith(("ACRON_WIND_", "Acron")) and value.__module__ == module.__name__
]
_MENUS: tuple[tuple[Any, Any], ...] = (
    (bpy.types.VIEW3D_MT_mesh_add, grow.add_menu_entry),
    (bpy.types.TOPBAR_MT_file_export, export.export_menu_entry),
    (bpy.types.TOPBAR_MT_file_import, scans.import_menu_entry),
)
_WINDOW_MANAGER: Any = bpy.types.WindowManager


def register() -> None:
    picker.register()
    overlay.register()
    for cls in _CLASSES:
        bpy.utils.register_class(cls)
    _WINDOW_MANAGER.acron_wind = bpy.props.PointerProperty(type=grow.AcronNextTree)
    for menu, entry in _MENUS:
        menu.append(entry)


def unregister() -> None:
    for menu, entry in _MENUS:
        menu.remove(entry)
    del _WINDOW_MANAGER.acron_wind
    for cls in reversed(_CLASSES):
        bpy.utils.unregister_class(cls)
    overlay.unregister()
    picker.unregister()
