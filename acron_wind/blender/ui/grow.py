"""Growing a tree."""

from typing import cast

from bpy.types import Event, Operator, PropertyGroup, UILayout

from ...core.steps import Steps
from ...scatter.settings import Scatter
from ...trees.recipe import Recipe, Specimen
from ..data.objects import select_only
from ..grow.planting import planting_tree
from ..plant.model import Plant
from ..store.properties import Declares, declare, props, read_section, read_values
from ..store.species import load_species
from . import picker
from .background import BackgroundOperator
from .operator import AcronOperator, frame_selection, show_textures
from .panel import AcronMenu, SidebarPanel, button
from .types import Context


class AcronNextTree(Declares, PropertyGroup, also=declare(Specimen)):
    """What the panel's Grow Tree and Scatter Forest buttons will grow."""

    seed: int
    detail: str
    picked: str = props.StringProperty(default=picker.DEFAULT, options={"HIDDEN"})
    species: str = picker.picked_species()
    thumbnail: str = picker.picked_thumbnail()
    group: str = picker.picked_group()
    count = cast(int, declare(Scatter)["count"])


def next_tree(context: Context) -> AcronNextTree:
    return cast(AcronNextTree, context.window_manager.path_resolve("acron_wind"))


def specimen(layout: UILayout, group: object) -> None:
    column = layout.column(align=True)
    row = column.row(align=True)
    row.prop(group, "seed")
    row.prop(group, "detail", text="")
    if read_section(group, Specimen).detail == "CUSTOM":
        column.prop(group, "triangles")
    layout.row().prop(group, "style", expand=True)


class ACRON_WIND_OT_grow_tree(BackgroundOperator, also=declare(Specimen)):
    """Grow a tree at the 3D cursor, swaying in the scene's wind"""

    bl_label = "Grow Tree"
    species: str = picker.species_property("Name a species, or give the path of a species file")

    @classmethod
    def poll(cls, context: Context) -> bool:
        return cls.needs_object_mode(context)

    def draw(self, _context: Context) -> None:
        self.layout.prop(self, "species", text="")
        specimen(self.layout, self)

    def invoke(self, context: Context, _event: Event) -> set[str]:
        show_textures(context)
        return self.execute(context)

    def steps(self, context: Context) -> Steps[None]:
        recipe = Recipe(load_species(self.species), read_section(self, Specimen))
        tree = yield from planting_tree(context.scene, context.collection, recipe)
        select_only(context.view_layer, tree)
        if self.is_clicked and len(Plant.among(context.scene.objects)) == 1:
            frame_selection(context)


class ACRON_WIND_OT_find_species(AcronOperator):
    """Find a species by its name or its group"""

    bl_label = "Find Species"
    bl_options = {"INTERNAL"}
    bl_property = "species"
    species: str = props.EnumProperty(items=lambda _self, _context: picker.search_items())

    def invoke(self, context: Context, _event: Event) -> set[str]:
        context.window_manager.invoke_search_popup(cast(Operator, self))
        return {"INTERFACE"}

    def run(self, context: Context) -> None:
        next_tree(context).species = self.species
        if context.area:
            context.area.tag_redraw()


class ACRON_WIND_MT_add(AcronMenu):
    bl_label = "Acron Tree"
    bl_options = {"SEARCH_ON_KEY_PRESS"}

    def draw(self, _context: Context) -> None:
        self.layout.operator_context = "INVOKE_REGION_WIN"
        self.layout.label(text="Species")  # Blender's search heads each find with the first label.
        picker.species_columns(self.layout, "grow_tree")


def add_menu_entry(menu: AcronMenu, _context: Context) -> None:
    menu.layout.menu(ACRON_WIND_MT_add.__name__, icon="FORCE_WIND")


class ACRON_WIND_PT_next_tree(SidebarPanel):
    """Choose the next tree's seed and detail"""

    bl_label = "Next Tree"
    bl_options = {"INSTANCED"}

    def draw(self, context: Context) -> None:
        self.layout.label(text="For the next tree or forest")
        specimen(self.layout, next_tree(context))


class ACRON_WIND_PT_grow(SidebarPanel):
    bl_label = "New Tree"
    bl_order = 0

    def draw(self, context: Context) -> None:
        choices = next_tree(context)
        split = self.layout.split(factor=0.33)
        split.template_icon_view(choices, "thumbnail", show_labels=True, scale=3.7, scale_popup=6)
        column = split.column()
        row = column.row(align=True)
        row.prop(choices, "group", text="")
        button(row, "find_species", "", "VIEWZOOM")
        row = column.row(align=True)
        row.prop(choices, "species", text="", icon="NONE")
        row.menu("ACRON_WIND_MT_species", text="", icon="DOWNARROW_HLT")
        row = column.row(align=True)
        row.scale_y = 1.5
        button(
            row, "grow_tree", None, "ADD", species=choices.species, **read_values(choices, Specimen)
        )
        row.popover(ACRON_WIND_PT_next_tree.__name__, text="", icon="PREFERENCES")
