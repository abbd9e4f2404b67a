"""The Acron Wind tab in the 3D viewport's sidebar."""

from collections.abc import Iterable
from textwrap import wrap
from typing import Any

import bpy

from ...trees.traits import SECTIONS
from ...wind import Gains, Wood
from ...wind.loops import looped_frequency
from ..nodes.wind_colours import FAST_HZ, SLOW_HZ
from ..scene.levels import are_current, is_level, levels_of
from ..scene.record import Record, is_tree
from ..scene.tree import world_frequencies

_LEGENDS = {
    "WEIGHTS": "Red trunk, green limbs, blue branches",
    "FREQUENCY": f"Blue {SLOW_HZ:g} Hz, green 1.4 Hz, red {FAST_HZ:g} Hz",
}


class _Panel(bpy.types.Panel):
    bl_space_type = "VIEW_3D"
    bl_region_type = "UI"
    bl_category = "Acron Wind"
    layout: Any


class _TreePanel(_Panel):
    @classmethod
    def poll(cls, context: Any) -> bool:
        tree = context.object
        return is_tree(tree) and not is_level(tree) and Record(tree.data).is_readable


class _ShapePanel(_TreePanel):
    """Its values regrow the mesh, so they are locked once the mesh has been edited."""

    def column(self, context: Any) -> Any:
        column = self.layout.column()
        column.enabled = context.mode == "OBJECT" and not Record(context.object.data).is_locked
        return column


class ACRON_WIND_PT_grow(_Panel):
    bl_label = "New Tree"

    def draw(self, context: Any) -> None:
        choices = context.window_manager.acron_wind
        split = self.layout.split(factor=0.36)
        split.template_icon_view(choices, "species", show_labels=True, scale=4.3, scale_popup=6)
        column = split.column()
        row = column.row(align=True)
        row.prop(choices, "species", text="", icon="NONE")
        row.menu("ACRON_WIND_MT_species", text="", icon="DOWNARROW_HLT")
        _specimen(column, choices)
        row = column.row()
        row.scale_y = 1.4
        grow = row.operator("acron_wind.grow_tree", icon="ADD")
        grow.species, grow.seed, grow.detail = choices.species, choices.seed, choices.detail
        grow.triangles = choices.triangles


class ACRON_WIND_PT_tree(_ShapePanel):
    bl_label = "Tree"

    def draw(self, context: Any) -> None:
        tree = context.object
        values = Record(tree.data).values
        if values["edited"]:
            box = _note(self.layout, context, "Mesh edited, so its shape is locked.", "LOCKED")
            box.operator("acron_wind.regrow", icon="FILE_REFRESH")
        elif tree.acron_wind.refusal:
            _note(self.layout, context, tree.acron_wind.refusal, "ERROR")
        _specimen(self.column(context), tree.acron_wind)
        self.layout.operator("acron_wind.export", text="Export…", icon="EXPORT")


class ACRON_WIND_PT_wood(_TreePanel):
    bl_label = "Wood and Sway"
    bl_parent_id = "ACRON_WIND_PT_tree"

    def draw(self, context: Any) -> None:
        self.layout.enabled = context.mode == "OBJECT"
        _sliders(self.layout, context.object.acron_wind, Wood.specs())
        row = self.layout.box().row()
        for part, (_, median) in world_frequencies(context.object).items():
            column = row.column(align=True)
            column.label(text=part.title())
            column.label(text=f"{median:.2f} Hz" if median else "None")
        _sliders(self.layout, context.object.acron_wind, Gains.specs())


class ACRON_WIND_PT_shape(_ShapePanel):
    bl_label = "Shape"
    bl_parent_id = "ACRON_WIND_PT_tree"
    bl_options = {"DEFAULT_CLOSED"}

    def draw(self, context: Any) -> None:
        column, settings = self.column(context), context.object.acron_wind
        column.row().prop(settings, "season", expand=True)
        _sliders(column, settings, [name for name in SECTIONS["shape"].specs() if name != "season"])


class ACRON_WIND_PT_branching(_ShapePanel):
    bl_label = "Branching"
    bl_parent_id = "ACRON_WIND_PT_tree"
    bl_options = {"DEFAULT_CLOSED"}

    def draw(self, context: Any) -> None:
        enabled = self.column(context).enabled
        for name in ("trunk", "limbs", "branches", "twigs", "sprays"):
            header, body = self.layout.panel(f"acron_wind_{name}", default_closed=True)
            header.label(text=name.title())
            if body:
                body.enabled = enabled
                _sliders(body, getattr(context.object.acron_wind, name), SECTIONS[name].specs())


class ACRON_WIND_PT_handwork(_ShapePanel):
    bl_label = "Hand Work"
    bl_parent_id = "ACRON_WIND_PT_tree"
    bl_options = {"DEFAULT_CLOSED"}

    def draw(self, context: Any) -> None:
        column, settings = self.column(context), context.object.acron_wind
        for name, operator, icon in (
            ("drawing", "acron_wind.draw_stems", "GREASEPENCIL"),
            ("envelope", "acron_wind.add_envelope", "MESH_ICOSPHERE"),
        ):
            row = column.row(align=True)
            row.operator(operator, icon=icon)
            row.prop(settings, name, text="")
        row = column.row(align=True)
        row.operator("acron_wind.cut_branch", icon="EYEDROPPER")
        row.operator("acron_wind.stiffen_branch", icon="EYEDROPPER")
        for item in settings.treatments:
            row = column.row(align=True)
            row.label(text=item.name or "Branch")
            row.prop(item, "cut", toggle=True)
            row.prop(item, "stiffness", text="")
            row.operator("acron_wind.restore_branch", text="", icon="X").key = item.key


class ACRON_WIND_PT_textures(_ShapePanel):
    bl_label = "Own Leaves and Bark"
    bl_parent_id = "ACRON_WIND_PT_tree"
    bl_options = {"DEFAULT_CLOSED"}

    def draw(self, context: Any) -> None:
        column, settings = self.column(context), context.object.acron_wind
        column.use_property_split, column.use_property_decorate = True, False
        column.prop(settings, "leaf_object")
        for name in ("leaf_image", "bark_image", "bark_normal_image"):
            column.template_ID(
                settings, name, open="image.open", text=settings.bl_rna.properties[name].name
            )
            if name == "leaf_image" and settings.leaf_image:
                column.prop(settings, "leaf_is_spray")


class ACRON_WIND_PT_levels(_TreePanel):
    bl_label = "Levels of Detail"
    bl_parent_id = "ACRON_WIND_PT_tree"
    bl_options = {"DEFAULT_CLOSED"}

    def draw(self, context: Any) -> None:
        tree, column = context.object, self.layout.column(align=True)
        levels = levels_of(tree)
        for index, level in enumerate([tree, *levels]):
            column.label(text=f"LOD{index}: {Record(level.data).values['triangles']:,} triangles")
        if levels and not are_current(tree, levels):
            _note(self.layout, context, "Out of date. An export makes fresh ones.", "INFO")
        self.layout.operator("acron_wind.make_levels", icon="MOD_DECIM")


class ACRON_WIND_PT_part(_Panel):
    """For a tree's drawing, envelope or level of detail."""

    bl_label = "Part of a Tree"

    @classmethod
    def poll(cls, context: Any) -> bool:
        obj = context.object
        return bool(obj) and is_tree(obj.parent) and not _TreePanel.poll(context)

    def draw(self, context: Any) -> None:
        tree = context.object.parent
        if context.object == tree.acron_wind.drawing:
            hint = "Draw up from the ground for a trunk, or out from a stem for a limb."
            _note(self.layout, context, hint, "GREASEPENCIL")
        if tree.acron_wind.refusal:
            _note(self.layout, context, tree.acron_wind.refusal, "ERROR")
        self.layout.operator("acron_wind.back_to_tree", text=f"Back to {tree.name}", icon="BACK")


class ACRON_WIND_PT_wind(_Panel):
    bl_label = "Wind"

    def draw(self, context: Any) -> None:
        wind = context.scene.acron_wind
        column = self.layout.column(align=True)
        column.use_property_split = True
        for name in ("speed", "gust", "direction", "flutter"):
            column.prop(wind, name, slider=name != "direction")
        row = self.layout.row(align=True)
        row.prop(wind, "loop_seconds", text="Loop")
        row.operator("acron_wind.propose_loop", text="Propose")
        if wind.loop_seconds and _TreePanel.poll(context):
            free = world_frequencies(context.object)["trunk"][0]
            shift = looped_frequency(free, wind.loop_seconds) / free - 1
            icon = "ERROR" if abs(shift) > 0.1 else "CHECKMARK"
            self.layout.label(text=f"Trunk frequency shifts {shift:+.0%}", icon=icon)


class ACRON_WIND_PT_view(_Panel):
    bl_label = "Viewport"

    def draw(self, context: Any) -> None:
        wind = context.scene.acron_wind
        self.layout.row().prop(wind, "preview", expand=True)
        self.layout.row().prop(wind, "colours", expand=True)
        if wind.colours in _LEGENDS:
            self.layout.label(text=_LEGENDS[wind.colours])


def _specimen(layout: Any, group: Any) -> None:
    column = layout.column(align=True)
    row = column.row(align=True)
    row.prop(group, "seed")
    row.prop(group, "detail", text="")
    if group.detail == "CUSTOM":
        column.prop(group, "triangles")


def _sliders(layout: Any, group: Any, names: Iterable[str]) -> None:
    column = layout.column(align=True)
    for name in names:
        column.prop(group, name, slider=True)


def _note(layout: Any, context: Any, text: str, icon: str) -> Any:
    """A box of text, wrapped to the sidebar's width."""
    box = layout.box()
    column = box.column(align=True)
    characters = int(context.region.width / context.preferences.system.ui_scale / 6.2) - 14
    for index, line in enumerate(wrap(text, max(characters, 12))):
        column.label(text=line, icon="BLANK1" if index else icon)
    return box


CLASSES = (
    ACRON_WIND_PT_grow,
    ACRON_WIND_PT_tree,
    ACRON_WIND_PT_wood,
    ACRON_WIND_PT_shape,
    ACRON_WIND_PT_handwork,
    ACRON_WIND_PT_textures,
    ACRON_WIND_PT_branching,
    ACRON_WIND_PT_levels,
    ACRON_WIND_PT_part,
    ACRON_WIND_PT_wind,
    ACRON_WIND_PT_view,
)
