"""Wind for the artist's own plants: Add Wind, and its corrections."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import cast

import bpy
from bpy.types import Object, Operator

from ...core.steps import Steps
from ...errors import AcronError
from ...recover.soup import Role
from ...trees.recipe import Recipe
from ..adopt.adding import adding_wind
from ..adopt.corrections import mark_faces, mark_root, revocable_marks
from ..adopt.generated import may_generate
from ..adopt.placing import TALLEST, ImplausibleSizeError, is_under
from ..adopt.removing import remove_wind
from ..data.curves import curve_of
from ..data.objects import is_linked, mesh_of, present
from ..forest import is_forest
from ..plant.model import Plant
from ..store.adoption import HOLD, STOOD_FOR
from ..store.marks import LEVEL
from ..store.plant import is_plant
from ..store.properties import props
from ..store.scene_settings import wind_settings
from ..store.species import load_species
from .background import BackgroundOperator
from .grow import next_tree
from .operator import AcronOperator
from .panel import SidebarPanel, button, note
from .picker import species_property
from .types import Context

_NO_WIND = "Select a plant that has had Add Wind"
_ROLES = [
    ("LEAF", "Leaf", "Flutter, or bend as a frond or a crown"),
    ("WOOD", "Wood", "Bend as a stem"),
    ("RIGID", "Rigid", "Keep its shape: ride a branch, or stay on the ground"),
    ("UNKNOWN", "Auto", "Take the mark off"),
]


def _adopted(*objects: Object | None) -> list[Object]:
    """A made level stands for the plant that it was made from."""
    return [plant.tree.obj for plant in Plant.among(objects) if plant.is_adopted]


def _candidates(context: Context) -> list[Object]:
    """With what is parented to them: a Sapling tree's leaves, or an imported model's parts."""
    selected = dict.fromkeys(obj for obj in context.selected_objects if not is_forest(obj))
    children = (obj for obj in context.scene.objects if is_under(obj, selected))
    chosen = [obj for obj in (*selected, *filter(_is_plant_part, children)) if not LEVEL.is_on(obj)]
    curves = (curve_of(obj) for obj in chosen if obj.type == "CURVE")
    shapes = {obj for curve in curves for obj in (curve.bevel_object, curve.taper_object)}
    return [
        obj for obj in chosen if (obj.type == "MESH" or may_generate(obj)) and obj not in shapes
    ]


def _is_plant_part(obj: Object) -> bool:
    has_faces = obj.type == "MESH" and len(mesh_of(obj).polygons) > 0
    is_ours = is_forest(obj) or (is_plant(obj) and not _adopted(obj))
    is_set_aside = obj.hide_render and "(edited)" in obj.name
    return (has_faces or may_generate(obj)) and not (is_ours or is_set_aside)


def _select(context: Context, objects: list[Object]) -> None:
    context.view_layer.update()
    in_view = set(context.view_layer.objects)
    shown = [obj for obj in objects if obj in in_view]
    was_active = (obj for obj in shown if context.object in (obj, STOOD_FOR.get(obj) or obj))
    active = next(was_active, next(iter(shown), None))
    for obj in shown:
        obj.select_set(True)
    context.view_layer.objects.active = active


class ACRON_WIND_OT_add_wind(BackgroundOperator):
    """Find the stems and leaves of the selected meshes or curves, and sway them by their wood"""

    bl_label = "Add Wind"

    species: str = species_property("Take the wood from this species, or from a species file")
    real_height: float = props.FloatProperty(
        name="Real Height (m)",
        description="Scale each plant to this height. 0 takes it as it is",
        min=0,
        max=TALLEST,
        options={"SKIP_SAVE"},
    )
    _problem = ""

    @classmethod
    def poll(cls, context: Context) -> bool:
        has_plant = any(obj.type in ("MESH", "CURVE", "EMPTY") for obj in context.selected_objects)
        return cls.needs(has_plant, "Select a plant") and cls.needs_object_mode(context)

    def draw(self, _context: Context) -> None:
        if self._problem:
            self.layout.label(text=self._problem, icon="ERROR")
        self.layout.use_property_split = True
        self.layout.prop(self, "species")
        self.layout.prop(self, "real_height")

    def steps(self, context: Context) -> Steps[None]:
        recipe, self._problem = Recipe(load_species(self.species)), ""
        plants = _candidates(context)
        _select(context, (yield from adding_wind(context.scene, plants, recipe, self.real_height)))

    def refuse(self, context: Context, error: AcronError) -> set[str]:
        if not isinstance(error, ImplausibleSizeError):
            return super().refuse(context, error)
        self._problem, self.real_height = str(error), load_species(self.species).shape.height
        context.window_manager.invoke_props_dialog(cast(Operator, self), width=380)
        return {"RUNNING_MODAL"}


class PlantOperator(AcronOperator):
    """Acts on the artist's own plant that is active."""

    @classmethod
    def poll(cls, context: Context) -> bool:
        is_own = cls.needs(_adopted(context.object), _NO_WIND)
        return is_own and cls.needs(not is_linked(present(context.object)), "Click Make Editable")


@contextmanager
def _in_object_mode(context: Context) -> Iterator[Object]:
    mode = (obj := present(context.object)).mode
    bpy.ops.object.mode_set(mode="OBJECT")
    try:
        yield obj
    finally:
        if obj.visible_get():
            bpy.ops.object.mode_set(mode=mode)


class ACRON_WIND_OT_update_wind(BackgroundOperator, PlantOperator):
    """Find the selected plants' stems and leaves again, after editing them or their sources"""

    bl_label = "Update Wind"

    def steps(self, context: Context) -> Steps[None]:
        with _in_object_mode(context) as obj:
            plants = _adopted(obj, *context.selected_objects)
            swaying = yield from adding_wind(context.scene, plants, None)
        if not is_plant(obj):  # A modifier that was added to it has called for a stand-in.
            _select(context, swaying)


class ACRON_WIND_OT_remove_wind(AcronOperator):
    """Take the wind off the selected plants. Marks, guides and other work of yours stay"""

    bl_label = "Remove Wind"

    @classmethod
    def poll(cls, context: Context) -> bool:
        has_wind = any(map(_adopted, context.selected_objects))
        return cls.needs(has_wind, _NO_WIND) and cls.needs_object_mode(context)

    def run(self, context: Context) -> None:
        _select(context, remove_wind(context.view_layer, _adopted(*context.selected_objects)))


class _MarkOperator(BackgroundOperator):
    """A mesh may be marked before it has wind, too."""

    def mark(self, obj: Object) -> None:
        raise NotImplementedError

    @classmethod
    def poll(cls, context: Context) -> bool:
        obj = context.object
        is_own = obj and obj.type == "MESH" and (_adopted(obj) or not is_plant(obj))
        return cls.needs(is_own and not is_linked(present(obj)), "Select a mesh of this file")

    def steps(self, context: Context) -> Steps[None]:
        with _in_object_mode(context) as obj, revocable_marks(mesh_of(obj)):
            self.mark(obj)
            try:
                if _adopted(obj):
                    yield from adding_wind(context.scene, [obj], None)
            except AcronError as error:
                self.warn([f"Marked, but the wind is as it was. {error}"])


class ACRON_WIND_OT_mark_plant(_MarkOperator):
    """Say what the selected faces are, or in Object Mode those of the active material"""

    bl_label = "Mark"

    role: str = props.EnumProperty(name="Role", items=_ROLES)
    by_material: bool = props.BoolProperty(
        name="By Material", description="Mark the active material's faces"
    )

    def mark(self, obj: Object) -> None:
        mark_faces(obj, Role[self.role], self.by_material)


class ACRON_WIND_OT_mark_root(_MarkOperator):
    """Grow the plant from the selected vertices. With none selected, find its root by itself"""

    bl_label = "Mark Root"

    def mark(self, obj: Object) -> None:
        mark_root(obj)


class ACRON_WIND_OT_paint_hold(PlantOperator):
    """Paint where the plant is held still, and then click Update Wind"""

    bl_label = "Paint Hold"

    def run(self, context: Context) -> None:
        groups = present(context.object).vertex_groups
        groups.active = groups.get(HOLD) or groups.new(name=HOLD)
        bpy.ops.object.mode_set(mode="WEIGHT_PAINT")


class ACRON_WIND_PT_any_plant(SidebarPanel):
    bl_label = "Your Own Plants"
    bl_order = 50
    bl_options = {"DEFAULT_CLOSED"}

    def draw(self, context: Context) -> None:
        species, column = next_tree(context).species, self.layout.column(align=True)
        button(row := column.row(align=True), "add_wind", None, "FORCE_WIND", species=species)
        button(row, "add_grass_wind", "Grass Wind", "STRANDS")
        button(column, "import_scan", "Import Scan…", "IMPORT", species=species)


class ACRON_WIND_PT_corrections(SidebarPanel):
    bl_label = "Corrections"
    bl_parent_id = "ACRON_WIND_PT_any_plant"

    @classmethod
    def poll(cls, context: Context) -> bool:
        return bool(_adopted(context.object)) or context.mode == "EDIT_MESH"

    def draw(self, context: Context) -> None:
        layout, by_material = self.layout, context.mode != "EDIT_MESH"
        layout.prop(wind := wind_settings(context.scene), "show_skeleton")
        if wind.show_skeleton:
            note(layout, context, "Red trunks, green limbs, blue branches, yellow twigs.", "INFO")
        material = present(context.object).active_material
        subject = (material.name if material else "Everything") if by_material else "The selection"
        layout.label(text=f"{subject} is:")
        row = layout.row(align=True)
        for role, text, _ in _ROLES:
            button(row, "mark_plant", text, role=role, by_material=by_material)
        row = layout.row(align=True)
        root = row.row(align=True)
        root.enabled = not by_material
        root.operator("acron_wind.mark_root", icon="PINNED")
        row.operator("acron_wind.paint_hold", icon="WPAINT_HLT")
        row = layout.row(align=True)
        row.operator("acron_wind.update_wind", icon="FILE_REFRESH")
        row.operator("acron_wind.remove_wind", icon="X")
