"""Where a tree stands."""

from ...core.steps import Steps
from ..grow.grouping import gives_way, group
from ..plant.model import Plant
from .background import BackgroundOperator
from .panel import GrownPanel, active_plant, button, shape_column, sliders
from .types import Context

SITE_KEYS = ("woodland", "flagging", "flag_direction")


class ACRON_WIND_OT_group_trees(BackgroundOperator):
    """Make the selected trees share the sky, and keep clear of the other selected objects"""

    bl_label = "Grow as a Group"

    @classmethod
    def poll(cls, context: Context) -> bool:
        selected = context.selected_objects
        return cls.needs_object_mode(context) and cls.needs(
            len(selected) > 1 and Plant.among(selected), "Select a tree with other trees or walls"
        )

    def steps(self, context: Context) -> Steps[None]:
        collection = yield from group(context.scene, context.selected_objects)
        for tree in Plant.among(context.selected_objects):
            if gives_way(tree) and tree.settings.obstacles != collection:
                reason = tree.settings.refusal or "It is locked."
                self.warn([f"'{tree.name}' keeps its shape. {reason}"])


class ACRON_WIND_PT_site(GrownPanel):
    bl_label = "Where It Stands"

    def draw(self, context: Context) -> None:
        tree, column = active_plant(context), shape_column(self.layout, context)
        column.prop(tree.settings, "ground")
        if gives_way(tree):
            column.label(text="Grow Away From:")  # Beside its field, the name is cut short.
            column.prop(tree.settings, "obstacles", text="")
            button(column, "group_trees", None, "OUTLINER_COLLECTION")
            column.separator()
            sliders(column, tree.settings, SITE_KEYS)
