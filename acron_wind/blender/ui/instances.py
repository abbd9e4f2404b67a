"""Plants that other tools have instanced."""

from bpy.types import Object

from ...core.steps import Steps
from ..data.objects import present
from ..instances.census import is_instancer
from ..instances.swaying import ANIMATED, holder_of, sway_in_step, swaying_apart
from ..store.instances import IS_ANIMATED
from ..store.settings import settings_of
from .background import BackgroundOperator
from .operator import AcronOperator
from .panel import SidebarPanel, button, note, sliders
from .types import Context


def _instancers(context: Context) -> list[Object]:
    return sorted(filter(is_instancer, context.selected_objects), key=lambda obj: obj.name)


class ACRON_WIND_OT_sway_instances(BackgroundOperator):
    """Sway each plant that the selected objects instance on its own, in Cycles too"""

    bl_label = "Sway Out of Step"

    @classmethod
    def poll(cls, context: Context) -> bool:
        message = "Select what instances your plants: by nodes, particles or a collection"
        return cls.needs(_instancers(context), message) and cls.needs_object_mode(context)

    def steps(self, context: Context) -> Steps[None]:
        self.warn((yield from swaying_apart(_instancers(context))))


class ACRON_WIND_OT_release_instances(AcronOperator):
    """Leave the selected objects' instances as they were before Sway Out of Step"""

    bl_label = "Take Off"

    @classmethod
    def poll(cls, context: Context) -> bool:
        is_taken = any(map(holder_of, context.selected_objects))
        message = "Select what you clicked Sway Out of Step on"
        return cls.needs(is_taken, message) and cls.needs_object_mode(context)

    def run(self, context: Context) -> None:
        sway_in_step(list(filter(holder_of, context.selected_objects)))


class ACRON_WIND_PT_instances(SidebarPanel):
    bl_label = "Instances"
    bl_order = 45
    bl_options = {"DEFAULT_CLOSED"}

    @classmethod
    def poll(cls, context: Context) -> bool:
        return context.object is not None and is_instancer(context.object)

    def draw(self, context: Context) -> None:
        holder, row = holder_of(present(context.object)), self.layout.row(align=True)
        button(row, "sway_instances", "Update" if holder else None, "FORCE_WIND")
        if holder:
            button(row, "release_instances", None, "X")
            names = "near_trees", "flutter", "colour_variation"
            sliders(self.layout, settings_of(holder).forest, names)
            if IS_ANIMATED.is_on(context.object):
                note(self.layout, context, f"For now they sway in step: {ANIMATED}", "ERROR")
            elif holder != context.object:
                note(self.layout, context, "They sway out of step in a final render.", "INFO")
