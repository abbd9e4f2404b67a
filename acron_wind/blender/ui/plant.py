"""The active plant: its main shape and its wood, and whatever keeps those from being changed."""

import bpy

from ...core.steps import Steps
from ...trees.species.form import Shape
from ...wind import Wood
from ..data.objects import present, select_only
from ..plant.following import updating
from ..plant.growing import regrow, wanted_recipe
from ..plant.levels import are_current
from ..plant.linking import make_editable, why_locked
from ..plant.model import Plant
from ..plant.preparing import foresee, prepared
from ..store.plant import Source, is_plant
from .background import BackgroundOperator
from .forest_panels import outdated_forest_notes
from .grow import specimen
from .operator import AcronOperator, TreeOperator
from .panel import (
    OLD,
    SidebarPanel,
    TreePanel,
    active_plant,
    button,
    lock_note,
    note,
    shape_column,
    sliders,
)
from .simulate import stale_note
from .types import Context

MAIN_SHAPE = ("height", "crown_width", "age")
_CROWN = ("crown_base", "crown_peak", "crown_roundness", "spreading")
_UNUSED = {"HEDGE": (*_CROWN, "crown_width", "lean", "droop"), "GRASS": _CROWN}
"""By habit."""


class ACRON_WIND_OT_regrow(BackgroundOperator, TreeOperator):
    """Grow this tree afresh, and keep its edited mesh as a hidden copy"""

    bl_label = "Regrow"

    def steps(self, context: Context) -> Steps[None]:
        recipe = wanted_recipe(tree := active_plant(context))
        with (yield from prepared(foresee(tree, recipe, tree.record.recipe))):
            kept = regrow(tree, recipe)
        tree.settings.refusal = ""
        self.report({"INFO"}, f"The edited mesh is kept, hidden, as '{kept.name}'")


class ACRON_WIND_OT_update(BackgroundOperator, TreeOperator):
    """Give the selected plants this release's sway and materials. Their shapes stay"""

    bl_label = "Update"
    keeps_finished_work = True

    def steps(self, context: Context) -> Steps[None]:
        return updating(*Plant.among({context.object, *context.selected_objects}))


class ACRON_WIND_OT_make_editable(AcronOperator):
    """Make this file its own copy of the plant, which no longer follows the original"""

    bl_label = "Make Editable"

    @classmethod
    def poll(cls, context: Context) -> bool:
        is_locked = why_locked(context.object)
        return cls.needs(is_locked, "Select a linked plant") and cls.needs_object_mode(context)

    def run(self, context: Context) -> None:
        obj = make_editable(present(context.object))
        context.view_layer.update()
        if obj.name in context.view_layer.objects:
            select_only(context.view_layer, obj)


class ACRON_WIND_OT_back_to_tree(AcronOperator):
    """Select the tree that this belongs to"""

    bl_label = "Back to Tree"

    @classmethod
    def poll(cls, context: Context) -> bool:
        return cls.needs(
            context.object and is_plant(context.object.parent), "Select part of a tree"
        )

    def run(self, context: Context) -> None:
        if context.mode != "OBJECT":
            bpy.ops.object.mode_set(mode="OBJECT")
        select_only(context.view_layer, present(present(context.object).parent))


class ACRON_WIND_PT_tree(TreePanel):
    bl_label = ""
    bl_order = 10

    def draw_header(self, context: Context) -> None:
        plant = active_plant(context)
        self.layout.label(text=f"This {'Plant' if plant.is_adopted else plant.record.title}")

    def draw(self, context: Context) -> None:
        layout, plant = self.layout, active_plant(context)
        settings, is_linked = plant.settings, lock_note(layout, context, plant.obj)
        if context.mode != "OBJECT":
            note(layout, context, "Switch to Object Mode to change the tree.", "INFO")
        elif plant.record.is_edited and not (plant.is_adopted or is_linked):
            box = note(layout, context, "Mesh edited, so its shape is locked.", "LOCKED")
            button(box, "regrow", None, "FILE_REFRESH")

        if not plant.is_adopted:
            specimen(column := shape_column(layout, context), settings)
            column.prop(settings, "season")
            sliders(column, settings, [name for name in MAIN_SHAPE if name in shape_keys(plant)])
        column = layout.column()
        column.enabled = context.mode == "OBJECT" and not is_linked
        sliders(column, settings, Wood.specs())
        row = column.row()
        for part, (_, median) in plant.frequencies(context.scene).items():
            readout = row.column(align=True)
            readout.scale_y = 0.8
            readout.label(text=part.title())
            readout.label(text=f"{median:.2f} Hz" if median else "None")

        # Below every slider, since these come and go while one is being dragged.
        if settings.refusal:
            note(layout, context, settings.refusal, "ERROR")
        stale_note(layout, context, plant)
        if plant.made_levels and not (is_linked or are_current(plant)):
            box = note(layout, context, "Its levels are out of date.", "INFO")
            button(box, "make_levels", None, "MOD_DECIM")
        outdated_forest_notes(layout, context, plant.obj)
        if plant.is_outdated and not is_linked:
            box = note(layout, context, OLD, "INFO")
            button(box, "update", None, "FILE_REFRESH")


def shape_keys(plant: Plant) -> list[str]:
    """The sliders of `[shape]` that act on it. A scan has none, and a drawn trunk no height."""
    unused = ["season", "height", "lean"] if plant.record.drawn_height else ["season"]
    unused += _UNUSED.get(plant.habit, ())
    return [key for key in Shape.specs() if key not in unused and plant.source is Source.GROWN]


class ACRON_WIND_PT_part(SidebarPanel):
    """For a tree's drawing, envelope or level, an instance of a tree, or a newer add-on's tree."""

    bl_label = "This Object"
    bl_order = 10

    @classmethod
    def poll(cls, context: Context) -> bool:
        if not (obj := context.object) or TreePanel.poll(context):
            return False
        return (
            is_plant(obj) or is_plant(obj.parent) or bool(obj.type == "EMPTY" and why_locked(obj))
        )

    def draw(self, context: Context) -> None:
        layout, obj = self.layout, present(context.object)
        lock_note(layout, context, obj)
        if is_plant(obj) and not Plant.of(obj):
            note(layout, context, "A newer Acron Wind made it. Update the add-on.", "LOCKED")
        if tree := Plant.of(obj.parent):
            if obj == tree.settings.drawing:
                hint = "Draw up from the ground for a trunk, or out from a stem for a limb."
                note(layout, context, hint, "GREASEPENCIL")
            if tree.settings.refusal:
                note(layout, context, tree.settings.refusal, "ERROR")
            button(layout, "back_to_tree", f"Back to {tree.name}", "BACK")
