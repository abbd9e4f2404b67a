"""Operators that wait for clicks in the viewport."""

from typing import Literal, cast

from bpy.types import Event, Operator, Region, RegionView3D
from bpy_extras import view3d_utils
from mathutils import Vector

from .operator import AcronOperator, view_region
from .types import Context

_NAVIGATION = ("MIDDLEMOUSE", "WHEEL", "NUMPAD_", "TRACKPAD", "NDOF")


class ClickOperator(AcronOperator):
    """Gathers what it needs from the mouse, and then runs as a script would run it."""

    hint = "Click the mesh"
    cursor: Literal["CROSSHAIR", "EYEDROPPER"] = "CROSSHAIR"

    def take_event(self, context: Context, event: Event) -> bool:
        """Whether it now has all that it needs."""
        raise NotImplementedError

    def invoke(self, context: Context, _event: Event) -> set[str]:
        if not (region := view_region(context)):
            return self.execute(context)
        self._region = region
        self.begin_picking(context)
        context.window_manager.modal_handler_add(cast(Operator, self))
        return {"RUNNING_MODAL"}

    def begin_picking(self, context: Context) -> None:
        """`cancel` takes it back, however the picking ends."""
        context.window.cursor_modal_set(self.cursor)
        context.workspace.status_text_set(f"{self.hint}. Esc cancels")

    def modal(self, context: Context, event: Event) -> set[str]:
        if event.type.startswith(_NAVIGATION):
            return {"PASS_THROUGH"}
        is_cancelled = event.type in ("ESC", "RIGHTMOUSE") or not self.poll(context)
        if not (is_cancelled or self.take_event(context, event)):
            return {"RUNNING_MODAL"}
        self.cancel(context)
        return {"CANCELLED"} if is_cancelled else self.execute(context)

    def cancel(self, context: Context) -> None:
        context.window.cursor_modal_restore()
        context.workspace.status_text_set(None)

    def pixel(self, event: Event) -> Vector:
        return Vector((event.mouse_x - self._region.x, event.mouse_y - self._region.y))

    def view(self, event: Event) -> tuple[Region, RegionView3D, tuple[float, ...]]:
        return self._region, cast(RegionView3D, self._region.data), self.pixel(event)[:]

    def ray(self, event: Event) -> tuple[Vector, Vector]:
        view = self.view(event)
        origin = view3d_utils.region_2d_to_origin_3d(*view)
        return origin, view3d_utils.region_2d_to_vector_3d(*view)


def is_click(event: Event) -> bool:
    return event.type == "LEFTMOUSE" and event.value == "PRESS"
