"""A tree's leaves, bark, flowers and fruit."""

from collections.abc import Container
from pathlib import Path
from typing import Any, cast

import bpy
from bpy.types import Event, UILayout

from ...core.parameters import Colour, Number
from ...core.steps import Steps
from ...errors import AcronError
from ...skeleton import OrganKind
from ...trees.meshing.slots import BARK, FOLIAGE
from ...trees.species.traits import SECTIONS
from ...trees.textures.texture_sets import find_texture_set
from ..data.objects import is_linked
from ..grow.bark_sets import load_bark, remove_bark
from ..plant.growing import PAINT_KEYS, wanted_recipe
from ..plant.looks import MESH_KEYS
from ..plant.materials import hiding_material, use_painted_material
from ..plant.own_images import bark_images
from ..plant.preparing import foresee_painting, prepared
from ..store.properties import props
from ..store.settings import BARK_IMAGES, LAYER_INPUTS
from ..wind.playback import scene_time
from .background import BackgroundOperator
from .operator import TreeOperator
from .panel import GrownPanel, active_plant, button, note, shape_column
from .types import Context

_KINDS = {"leaf": FOLIAGE, "bark": BARK}


class ACRON_WIND_OT_load_bark(BackgroundOperator, TreeOperator):
    """Use a set of bark textures of your own. Pick its folder, or any one of its files"""

    bl_label = "Load Bark Set"
    directory: str = props.StringProperty(subtype="DIR_PATH", options={"HIDDEN", "SKIP_SAVE"})
    filename: str = props.StringProperty(subtype="FILE_NAME", options={"HIDDEN", "SKIP_SAVE"})
    filepath: str = props.StringProperty(subtype="FILE_PATH", options={"HIDDEN", "SKIP_SAVE"})
    filter_image: bool = props.BoolProperty(default=True, options={"HIDDEN"})
    filter_folder: bool = props.BoolProperty(default=True, options={"HIDDEN"})

    def invoke(self, context: Context, _event: Event) -> set[str]:
        context.window_manager.fileselect_add(cast(Any, self))
        return {"RUNNING_MODAL"}

    def steps(self, context: Context) -> Steps[None]:
        if not (self.directory or self.filepath):
            raise AcronError("Choose the folder of a texture set, or one of its files.")
        path = Path(bpy.path.abspath(self.directory or self.filepath)).absolute()
        folder, picked = (path.parent, path.name) if path.is_file() else (path, self.filename)
        if self.directory and self.filepath and not picked:
            picked = bpy.path.basename(self.filepath)
        maps = yield from load_bark(active_plant(context), find_texture_set(folder, picked))
        self.report({"INFO"}, f"Loaded the bark's {', '.join(maps).lower()}")


class ACRON_WIND_OT_remove_bark(BackgroundOperator, TreeOperator):
    """Go back to the species' painted bark"""

    bl_label = "Remove Bark Set"

    def steps(self, context: Context) -> Steps[None]:
        return remove_bark(active_plant(context))


class ACRON_WIND_OT_use_painted_material(BackgroundOperator, TreeOperator):
    """Show the settings in a freshly painted material. Yours stays in the file"""

    bl_label = "Use Painted Material"
    part: str = props.EnumProperty(
        name="Part", items=[("LEAF", "Leaves", ""), ("BARK", "Bark", "")], options={"HIDDEN"}
    )

    def steps(self, context: Context) -> Steps[None]:
        recipe, kind = wanted_recipe(tree := active_plant(context)), _KINDS[self.part.lower()]
        with (yield from prepared(foresee_painting(tree, recipe, kind))):
            use_painted_material(tree, recipe, kind)


class ACRON_WIND_PT_leaves(GrownPanel):
    bl_label = "Leaves"

    def draw(self, context: Context) -> None:
        layout, settings = self.layout, active_plant(context).settings
        _section(layout, context, "leaf")
        if settings.style != "REAL" and (settings.leaf_image or settings.leaf_object):
            note(layout, context, "Your own leaf shows only in the Real style.", "INFO")
        elif settings.leaf_image:
            note(layout, context, "Your image sets the leaf's outline and colour.", "INFO")
        _hiding_note(layout, context, "leaf")
        if column := _own_column(layout, context, "leaf", "Own Leaf"):
            column.prop(settings, "leaf_object", text="Object")
            column.template_ID(settings, "leaf_image", open="image.open", text="Image")
            if settings.leaf_image:
                column.prop(settings, "leaf_is_spray")


class ACRON_WIND_PT_bark(GrownPanel):
    bl_label = "Bark"

    def draw(self, context: Context) -> None:
        layout, settings = self.layout, active_plant(context).settings
        button(
            row := shape_column(layout, context).row(align=True), "load_bark", None, "FILEBROWSER"
        )
        if bark_images(settings):
            button(row, "remove_bark", "", "X")
        if settings.style == "LOW_POLY":
            _section(layout, context, "bark", only=("colour", "young_colour"))
            if bark_images(settings):
                note(layout, context, "Your images do not show in the Low Poly style.", "INFO")
        elif settings.bark_image:
            _section(layout, context, "bark", only=MESH_KEYS)
            note(layout, context, "Your images replace the painted bark.", "INFO")
        else:
            _split(_paint_column(layout, context)).prop(settings, "bark_size", text="Size")
            _section(layout, context, "bark")
        _hiding_note(layout, context, "bark")
        if column := _own_column(layout, context, "bark", "Own Images"):
            for text, name in BARK_IMAGES.items():
                column.template_ID(settings, name, open="image.open", text=text)


class ACRON_WIND_PT_flowers(GrownPanel):
    bl_label = "Flowers"

    def draw(self, context: Context) -> None:
        _layer(self.layout, context, "flowers", OrganKind.FLOWER)


class ACRON_WIND_PT_fruit(GrownPanel):
    bl_label = "Fruit and Cones"

    def draw(self, context: Context) -> None:
        _layer(self.layout, context, "fruit", OrganKind.FRUIT)


def _layer(layout: UILayout, context: Context, section: str, kind: OrganKind) -> None:
    tree = active_plant(context)
    species, names = tree.record.recipe.species, LAYER_INPUTS[kind]
    _section(layout, context, section, only=("amount",))
    if not (layer := getattr(species, section)).amount:
        return
    if not layer.is_out(scene_time(context.scene).year if species.follows_year else species.year):
        setting = "Year" if species.follows_year else "Season"
        text = f"They are not out now. Change the {setting}, or their Starts and Ends."
        note(layout, context, text, "TIME")
    _section(layout, context, section, only=layer.specs().keys() - {"amount"})
    if column := _own_column(layout, context, section, f"Own {kind.name.title()}"):
        column.prop(tree.settings, names.object, text="Object")
        column.template_ID(tree.settings, names.image, open="image.open", text="Image")


def _section(
    layout: UILayout, context: Context, section: str, only: Container[str] | None = None
) -> None:
    """Colours first, then choices and switches, then sliders."""
    group, specs = getattr(active_plant(context).settings, section), SECTIONS[section].specs()
    fields, numbers = _split(layout.column()), layout.column(align=True)
    for name in sorted(specs, key=lambda name: not isinstance(specs[name], Colour)):
        if only is None or name in only:
            is_number = isinstance(specs[name], Number)
            column = _paint_column if name in PAINT_KEYS[section] else shape_column
            row = column(numbers if is_number else fields, context, align=is_number)
            text = name.removesuffix("_colour").replace("_", " ").title()
            row.prop(group, name, text=None if is_number else text, slider=is_number)


def _paint_column(layout: UILayout, context: Context, align: bool = False) -> UILayout:
    """For values that need no new mesh, and so can be set on an edited one."""
    column = layout.column(align=align)
    column.enabled = context.mode == "OBJECT" and not is_linked(active_plant(context).obj)
    return column


def _own_column(layout: UILayout, context: Context, section: str, title: str) -> UILayout | None:
    header, body = layout.panel(f"acron_wind_own_{section}", default_closed=True)
    header.label(text=title)
    return _split(shape_column(body, context)) if body else None


def _split(column: UILayout) -> UILayout:
    column.use_property_split, column.use_property_decorate = True, False
    return column


def _hiding_note(layout: UILayout, context: Context, section: str) -> None:
    if material := hiding_material(active_plant(context), _KINDS[section]):
        text = f"'{material.name}' is your work, so it stays. New colours and patterns do not show."
        box = note(layout, context, text, "MATERIAL")
        button(box, "use_painted_material", None, "BRUSH_DATA", part=section.upper())
