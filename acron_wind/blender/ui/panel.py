"""What the panels share."""

from collections.abc import Iterable
from textwrap import wrap
from typing import Any

from bpy.types import Object, UILayout

from ..data.objects import present
from ..plant.linking import why_locked
from ..plant.model import Plant
from .types import Context, Menu, Panel

OLD = "Made by an older Acron Wind."


class AcronMenu(Menu):
    """A drop-down."""


class SidebarPanel(Panel):
    bl_space_type = "VIEW_3D"
    bl_region_type = "UI"
    bl_category = "Acron Wind"


class TreePanel(SidebarPanel):
    """For the active plant."""

    @classmethod
    def poll(cls, context: Context) -> bool:
        return bool((plant := Plant.of(context.object)) and not plant.is_made_level)


class GrownPanel(TreePanel):
    """Under Fine Tuning, for a tree whose mesh the add-on makes."""

    bl_parent_id = "ACRON_WIND_PT_tuning"
    bl_options = {"DEFAULT_CLOSED"}

    @classmethod
    def poll(cls, context: Context) -> bool:
        return TreePanel.poll(context) and not active_plant(context).is_adopted


def active_plant(context: Context) -> Plant:
    """Where a poll has found one."""
    return Plant(present(context.object))


def shape_column(layout: UILayout, context: Context, align: bool = False) -> UILayout:
    """For values that regrow the mesh, and so are locked once that has been edited."""
    column = layout.column(align=align)
    column.enabled = context.mode == "OBJECT" and not active_plant(context).is_locked
    return column


def sliders(layout: UILayout, group: object, names: Iterable[str]) -> None:
    column = layout.column(align=True)
    for name in names:
        column.prop(group, name, slider=True)


def button(
    layout: UILayout, name: str, text: str | None = None, icon: Any = "NONE", /, **values: object
) -> None:
    """For one of the add-on's operators, with these values."""
    looks = {"icon_value" if isinstance(icon, int) else "icon": icon}
    operator = layout.operator(f"acron_wind.{name}", text=text, **looks)
    for key, value in values.items():
        setattr(operator, key, value)


def note(layout: UILayout, context: Context, text: str, icon: Any) -> UILayout:
    """A box of text, wrapped to the sidebar's width."""
    box = layout.box()
    column = box.column(align=True)
    characters = int(context.region.width / context.preferences.system.ui_scale / 6.2) - 14
    for index, line in enumerate(wrap(text, max(characters, 12))):
        column.label(text=line, icon="BLANK1" if index else icon)
    return box


def lock_note(layout: UILayout, context: Context, obj: Object) -> bool:
    """Returns whether it belongs to another file, which it then says."""
    if reason := why_locked(obj):
        button(note(layout, context, reason, "LINKED"), "make_editable", None, "UNLOCKED")
    return bool(reason)
