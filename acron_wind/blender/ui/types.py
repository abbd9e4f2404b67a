"""Blender's interface classes, typed as they are in a window: its stubs allow None for anything."""

from typing import TYPE_CHECKING, Any, Protocol

import bpy
from bpy.types import Area, Collection, Depsgraph, Object, Preferences, Region, Scene, UILayout

__all__ = ["Context", "Menu", "Operator", "Panel"]


class Context(Protocol):
    scene: Scene
    view_layer: bpy.types.ViewLayer
    collection: Collection
    object: Object | None
    selected_objects: list[Object]
    mode: str
    engine: str
    preferences: Preferences
    window_manager: bpy.types.WindowManager
    window: bpy.types.Window
    workspace: bpy.types.WorkSpace
    screen: bpy.types.Screen
    area: Area | None
    region: Region
    space_data: bpy.types.Space | None
    temp_override: Any

    def evaluated_depsgraph_get(self) -> Depsgraph: ...


if TYPE_CHECKING:

    class Menu:
        bl_label: str
        layout: UILayout

    class Panel(Menu): ...

    class Operator(Menu):
        bl_idname: str
        properties: bpy.types.OperatorProperties
        options: bpy.types.OperatorOptions

        @classmethod
        def poll(cls, context: Context) -> bool: ...
        def report(self, kind: set[str], message: str) -> None: ...
        @classmethod
        def poll_message_set(cls, message: str) -> None: ...

else:
    from bpy.types import Menu, Operator, Panel
