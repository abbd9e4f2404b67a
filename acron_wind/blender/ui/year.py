"""The scene's year and snow."""

from typing import cast

from bpy.types import Material, SpaceView3D

from ...errors import AcronError
from ...trees.year.settings import Time
from ..data.objects import materials_of
from ..nodes.seasons import has_own_snow
from ..nodes.snow import add_snow, can_take_snow, has_snow, remove_snow
from ..plant.model import Plant
from ..store.scene_settings import wind_settings
from ..wind.playback import record_wind, scene_time
from .forest_notices import season_note
from .operator import AcronOperator
from .panel import SidebarPanel, button, note
from .types import Context


class ACRON_WIND_OT_add_snow(AcronOperator):
    """Let the scene's snow settle on the selected objects' materials, such as a ground's"""

    bl_label = "Snow on Selected"

    @classmethod
    def poll(cls, context: Context) -> bool:
        return cls.needs(_materials(context), "Select an object that has a material")

    def run(self, context: Context) -> None:
        lacking = [each for each in _materials(context) if not has_own_snow(each)]
        if unable := [each for each in lacking if not can_take_snow(each)]:
            why = "has no Principled BSDF" if unable[0].is_editable else "belongs to another file"
            raise AcronError(f"The material '{unable[0].name}' {why}, so snow cannot settle on it.")
        for material in lacking:
            add_snow(material)
        record_wind(context.scene)


class ACRON_WIND_OT_remove_snow(AcronOperator):
    """Put the selected objects' materials back as they were before Snow on Selected"""

    bl_label = "Remove Snow"

    @classmethod
    def poll(cls, context: Context) -> bool:
        return cls.needs(any(map(has_snow, _materials(context))), "No snow was added to these")

    def run(self, context: Context) -> None:
        for material in _materials(context):
            if material.is_editable:
                remove_snow(material)


class ACRON_WIND_PT_year(SidebarPanel):
    bl_label = "Year and Snow"
    bl_order = 33
    bl_options = {"DEFAULT_CLOSED"}

    def draw_header_preset(self, context: Context) -> None:
        self.layout.prop(wind_settings(context.scene), "year", text="", slider=True)

    def draw(self, context: Context) -> None:
        layout, plant = self.layout, Plant.of(context.object)
        column = layout.column(align=True)
        column.use_property_split = True
        for name in Time.specs():
            column.prop(wind_settings(context.scene), name, slider=True)
        button(row := layout.row(align=True), "add_snow", None, "FREEZE")
        button(row, "remove_snow", "", "X")
        shading = cast(SpaceView3D, context.space_data).shading
        if shading.type in ("WIREFRAME", "SOLID") and scene_time(context.scene) != Time():
            box = note(layout, context, "Solid shading shows the summer's leaves.", "INFO")
            box.prop_enum(shading, "type", "MATERIAL")
        if plant and plant.is_held:
            note(layout, context, "For this plant to follow, set its Season to Scene.", "INFO")
        season_note(layout, context, context.object)


def _materials(context: Context) -> list[Material]:
    selected = (obj for obj in context.view_layer.objects if obj.select_get())
    return list(dict.fromkeys(each for obj in selected for each in materials_of(obj) if each))
