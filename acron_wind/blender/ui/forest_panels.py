"""The panels of a forest."""

from bpy.types import Object, UILayout

from ...errors import AcronError
from ...scatter.biomes import biomes
from ...scatter.settings import Display, PrototypeSettings, Rows
from ...trees.recipe import Specimen
from ..data.objects import is_linked, mesh_of, present
from ..forest import is_forest
from ..forest.following import outdated_by
from ..forest.live import is_any_asked, progress_of
from ..forest.mix import title_of
from ..forest.model import UPDATE
from ..forest.prototypes import prototype_collections
from ..plant.model import Plant
from ..store.forest_settings import ForestSettings, KindSettings, can_be_ground
from ..store.properties import read_section
from ..store.settings import settings_of
from ..store.species import load_species
from .forest import selected_plants
from .forest_notices import old_note
from .grow import next_tree
from .panel import AcronMenu, SidebarPanel, button, lock_note, note
from .picker import species_columns, undergrowth_items
from .types import Context

_ACTIVE_KIND = "object.acron_wind.forest.active_kind"


def forest_detail(choices: object) -> str:
    """New Tree's Detail, but a forest has no Custom."""
    detail = read_section(choices, Specimen).detail
    return PrototypeSettings.detail if detail == "CUSTOM" else detail


class ACRON_WIND_PT_scatter(SidebarPanel):
    bl_label, bl_order = "New Forest", 40

    @classmethod
    def poll(cls, context: Context) -> bool:
        return can_be_ground(context.object)

    def draw(self, context: Context) -> None:
        choices, row = next_tree(context), self.layout.row(align=True)
        plants = selected_plants(context)
        values = _looks(choices) | {"species": "" if plants else choices.species}
        habits = {p.habit for p in Plant.among(plants)} if plants else {_habit(choices.species)}
        if habits != {"GRASS"}:
            row.prop(choices, "count")
            values["count"] = choices.count
        text = None if "count" in values else "Cover with Grass"
        button(row, "scatter_forest", text, "OUTLINER_OB_POINTCLOUD", **values)
        self.layout.menu(ACRON_WIND_MT_biomes.__name__, icon="WORLD")


class ACRON_WIND_MT_biomes(AcronMenu):
    bl_label = "Plant a Biome"

    def draw(self, context: Context) -> None:
        self.layout.operator_context = "INVOKE_DEFAULT"
        looks = _looks(next_tree(context))
        for name, biome in biomes().items():
            button(self.layout, "scatter_forest", biome.title, biome=name, **looks)


def _looks(choices: object) -> dict[str, object]:
    """What a new forest takes from New Tree, but for the species."""
    specimen = read_section(choices, Specimen)
    return {"seed": specimen.seed, "detail": forest_detail(choices), "style": specimen.style}


def _habit(species: str) -> str:
    """Empty if its file cannot be read, which Scatter Forest will then say."""
    try:
        return load_species(species).shape.habit
    except AcronError:
        return ""


class ACRON_WIND_MT_mix(AcronMenu):
    bl_label = "Add to Mix"
    bl_options = {"SEARCH_ON_KEY_PRESS"}

    def draw(self, _context: Context) -> None:
        button(self.layout, "add_to_mix", "Selected Plants", "RESTRICT_SELECT_OFF")
        self.layout.separator()
        species_columns(self.layout, "add_to_mix", Undergrowth=undergrowth_items())


class ACRON_WIND_PT_forest(SidebarPanel):
    bl_label, bl_order = "This Forest", 10

    @classmethod
    def poll(cls, context: Context) -> bool:
        return is_forest(context.object)

    def draw(self, context: Context) -> None:
        layout, values = self.layout, _settings(context)
        if lock_note(layout, context, present(context.object)):
            return
        if context.mode != "OBJECT":
            _draw_edit_help(layout, context, values)
            return

        old_note(layout, context, present(context.object))
        column = layout.column(align=True)
        for index, kind in enumerate(values.kinds):
            row = column.row(align=True)
            if kind.is_own:
                row.label(text=title_of(kind), icon="OBJECT_DATA")
            else:
                row.prop(kind, "species_menu", text="")
            row.prop(kind, "share")
            button(row, "remove_from_mix", "", "X", index=index)
        column.menu(ACRON_WIND_MT_mix.__name__, icon="ADD")

        if not all(kind.is_own for kind in values.kinds):
            layout.row().prop(values, "style", expand=True)
        column = layout.column(align=True)
        if values.row_curve:
            column.label(text=f"{len(mesh_of(present(context.object)).vertices):,} in rows")
        else:
            column.row(align=True).prop(values, "amount", expand=True)
            column.prop(values, "count" if values.amount == "COUNT" else "per_hectare")
            column.prop(values, "spacing")
        column.prop(values, "size_variation")
        column.prop(values, "seed")
        layout.prop(values, "ground")
        # Below every slider, since a note comes and goes while one is being dragged.
        if (done := progress_of(present(context.object))) is not None:
            layout.progress(factor=done, text="Scattering" + ". Esc stops it" * is_any_asked())
        elif values.refusal.endswith(UPDATE):
            box = note(layout, context, values.refusal.removesuffix(UPDATE), "ERROR")
            button(box, "update_prototypes", None, "LOOP_FORWARDS")
        elif values.refusal or values.note:
            note(
                layout,
                context,
                values.refusal or values.note,
                "ERROR" if values.refusal else "INFO",
            )


def _draw_edit_help(layout: UILayout, context: Context, values: ForestSettings) -> None:
    note(layout, context, "Each point is a tree: move, duplicate or delete it.", "INFO")
    note(layout, context, "X-Ray (Alt+Z) shows the points under the trees.", "XRAY")
    column, first = layout.column(align=True), 0
    column.label(text="Values of the attribute 'prototype':")
    for kind in values.kinds:
        last = first + len(kind.prototypes) - 1
        numbers = f"{first} to {last}" if last > first else first
        column.label(text=f"{title_of(kind)}: {numbers}", translate=False)
        first = last + 1


def outdated_forest_notes(layout: UILayout, context: Context, plant: Object) -> None:
    """For a plant's own panel."""
    for forest in outdated_by(plant, context.scene):
        box = note(layout, context, f"The forest '{forest.name}' is out of date.", "INFO")
        box.context_pointer_set("object", forest)
        button(box, "update_prototypes", None, "LOOP_FORWARDS")


class _ForestPanel(SidebarPanel):
    """Under This Forest."""

    bl_parent_id = "ACRON_WIND_PT_forest"
    bl_options = {"DEFAULT_CLOSED"}

    def draw(self, context: Context) -> None:
        self.layout.enabled = context.mode == "OBJECT" and not is_linked(present(context.object))
        self.fill(self.layout, context, _settings(context))

    def fill(self, layout: UILayout, context: Context, values: ForestSettings) -> None:
        raise NotImplementedError


class ACRON_WIND_PT_forest_rules(_ForestPanel):
    bl_label = "Where It Grows"

    def fill(self, layout: UILayout, context: Context, values: ForestSettings) -> None:
        _draw_rules(layout, values, -1)
        if any(group.keep_off for group in (values, *values.kinds)):
            layout.prop(values, "clear_low_crowns")
        column = layout.column(align=True)
        column.prop(values, "around")
        if values.around:
            column.prop(values, "reach")


class ACRON_WIND_PT_kind_rules(_ForestPanel):
    bl_label = "Where Each Kind Grows"

    def fill(self, layout: UILayout, context: Context, values: ForestSettings) -> None:
        index, column = min(values.active_kind, len(values.kinds) - 1), layout.column(align=True)
        for number, kind in enumerate(values.kinds):
            choice = column.operator(
                "wm.context_set_int", text=title_of(kind), translate=False, depress=number == index
            )
            for key, value in (("data_path", _ACTIVE_KIND), ("value", number)):
                setattr(choice, key, value)
        layout.prop(values.kinds[index], "layer")
        layout.prop(values.kinds[index], "size")
        _draw_rules(layout, values.kinds[index], index)


def _draw_rules(layout: UILayout, group: ForestSettings | KindSettings, kind: int) -> None:
    layout.prop(group, "max_slope", slider=True)
    column = layout.column(align=True)
    for name in ("min_altitude", "max_altitude", "altitude_fade"):
        column.prop(group, name)
    column = layout.column(align=True)
    column.prop(group, "clumping", slider=True)
    column.prop(group, "clump_size")

    column = layout.column(align=True)
    column.label(text="Masks")
    column.prop(group, "density_menu", text="", icon="GROUP_VERTEX")
    column.template_ID(group, "density_image", open="image.open")

    column = layout.column(align=True)
    column.label(text="Keep Off")
    row = column.row(align=True)
    row.prop(group, "keep_off", text="")
    button(row, "keep_off_selected", "", "RESTRICT_SELECT_OFF", kind=kind)
    if group.keep_off:
        column.prop(group, "path_width")
        column.prop(group, "margin")


class ACRON_WIND_PT_forest_rows(_ForestPanel):
    bl_label = "Rows Along a Curve"

    def fill(self, layout: UILayout, context: Context, values: ForestSettings) -> None:
        layout.prop(values, "row_curve")
        column = layout.column(align=True)
        column.active = bool(values.row_curve)
        for name in Rows.specs():
            column.prop(values, name)


class ACRON_WIND_PT_forest_edits(_ForestPanel):
    bl_label = "Edits"

    def fill(self, layout: UILayout, context: Context, values: ForestSettings) -> None:
        layout.prop(values, "follows_edits")
        button(layout, "scatter_again", None, "FILE_REFRESH")
        note(layout, context, "In Edit Mode, each point is a tree. Your changes stay.", "INFO")
        button(layout, "discard_hand_edits", None, "LOOP_BACK")


class ACRON_WIND_PT_prototypes(_ForestPanel):
    bl_label = "Prototypes and Levels"

    def fill(self, layout: UILayout, context: Context, values: ForestSettings) -> None:
        column = layout.column(align=True)
        for name in (*PrototypeSettings.specs(), *Display.specs()):
            if name != "style":
                column.prop(values, name)
        row = layout.row(align=True)
        button(row, "show_prototypes", None, "HIDE_OFF")
        for collection in prototype_collections(context.scene)[:1]:
            if not collection.hide_viewport:
                row.prop(collection, "hide_viewport", text="Hide")
        if not values.refusal.endswith(UPDATE):
            button(layout, "update_prototypes", None, "LOOP_FORWARDS")


def _settings(context: Context) -> ForestSettings:
    return settings_of(present(context.object)).forest
