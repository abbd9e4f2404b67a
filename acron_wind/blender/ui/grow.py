"""Grow Tree and Regrow."""

from typing import Any

import bpy
from bpy.props import EnumProperty, StringProperty

from ...trees import Species
from ...trees.recipe import Recipe, Specimen
from ..scene.planting import plant_tree, select_only
from ..scene.properties import declare
from ..scene.tree import regrow_tree
from .operator import AcronOperator, TreeOperator

_PRESETS = [(name, name.title(), "") for name in Species.presets()]


class AcronNextTree(bpy.types.PropertyGroup):
    """What the panel's Grow Tree button will grow."""

    __annotations__ = {
        "species": EnumProperty(
            name="Species", description="Choose the kind of tree", items=_PRESETS, default="oak"
        ),
        **declare(Specimen),
    }


class ACRON_WIND_OT_grow_tree(AcronOperator):
    """Grow a tree at the 3D cursor, swaying in the scene's wind"""

    bl_idname = "acron_wind.grow_tree"
    bl_label = "Grow Tree"

    __annotations__ = {
        "species": StringProperty(
            name="Species",
            description="Name a species, or give the path of a species file",
            default="oak",
            search=lambda _self, _context, _text: Species.presets(),
        ),
        **declare(Specimen),
    }

    @classmethod
    def poll(cls, context: Any) -> bool:
        return cls.needs_object_mode(context)

    def invoke(self, context: Any, _event: Any) -> Any:
        # In plain solid colours, a leaf card is an opaque slab.
        shading = getattr(context.space_data, "shading", None)
        if shading and shading.color_type == "MATERIAL":
            shading.color_type = "TEXTURE"
        return self.execute(context)

    def run(self: Any, context: Any) -> None:
        species = Species.load(bpy.path.abspath(self.species))
        recipe = Recipe(species, Specimen(self.seed, self.detail))
        select_only(context.view_layer, plant_tree(context.scene, context.collection, recipe))


class ACRON_WIND_OT_regrow(TreeOperator):
    """Grow this tree afresh, and keep its edited mesh as a hidden copy"""

    bl_idname = "acron_wind.regrow"
    bl_label = "Regrow"

    def run(self, context: Any) -> None:
        kept = regrow_tree(context.object)
        context.object.acron_wind.refusal = ""
        self.report({"INFO"}, f"The edited mesh is kept, hidden, as '{kept.name}'")


class ACRON_WIND_MT_add(bpy.types.Menu):
    bl_label = "Acron Tree"

    def draw(self, context: Any) -> None:
        layout: Any = self.layout
        layout.operator_context = "INVOKE_REGION_WIN"
        for name, label, _ in _PRESETS:
            layout.operator(ACRON_WIND_OT_grow_tree.bl_idname, text=label).species = name


def add_menu_entry(menu: Any, _context: Any) -> None:
    menu.layout.menu(ACRON_WIND_MT_add.__name__, icon="FORCE_WIND")


CLASSES = (AcronNextTree, ACRON_WIND_OT_grow_tree, ACRON_WIND_OT_regrow, ACRON_WIND_MT_add)
