"""Fine tuning: the rest of a tree's shape, its hand work and its levels."""

from typing import Any, cast

import bpy
import numpy as np
from bpy.types import Event, SpaceView3D, UILayout
from mathutils import Vector

from ...core.steps import Steps
from ...errors import AcronError
from ...trees.growth.handwork import Treatment
from ...trees.species.form import HEDGE_KEYS, TUFT_KEYS
from ...wind import Gains
from ..data.objects import is_linked, select_only
from ..grow.handwork import add_drawing, add_envelope, restore_branch, treat_branch
from ..plant.levels import making_levels, remove_levels
from ..plant.model import Plant
from ..store.marks import is_impostor
from ..store.plant import Source
from ..store.properties import declare, props
from ..store.settings import GROUPS, LOOKS, TreatmentSettings
from .background import BackgroundOperator
from .clicking import ClickOperator, is_click
from .operator import TreeOperator, view_region
from .panel import GrownPanel, TreePanel, active_plant, button, note, shape_column, sliders
from .plant import MAIN_SHAPE, shape_keys
from .site import SITE_KEYS
from .types import Context

_DEEPEST = {"STEM": 99, "BRANCH": 2, "LIMB": 1}
_SHAPERS = (
    ("drawing", "draw_stems", "GREASEPENCIL"),
    ("envelope", "add_envelope", "MESH_ICOSPHERE"),
)
_FORM_TIPS = {
    "BARE": "Click a stem to strip it of the branches and leaves that grow on it",
    "DEAD": "Click a branch to let it die, with all that grows on it",
    "ROOT": "Click a stem to make it a root, which is bare and keeps still",
}


class _ShapingOperator(TreeOperator):
    @classmethod
    def poll(cls, context: Context) -> bool:
        return super().poll(context) and cls.needs(
            not active_plant(context).is_locked, "The mesh has been edited. Use Regrow first"
        )


class _BranchOperator(ClickOperator, BackgroundOperator, _ShapingOperator):
    """Waits for a click on a branch."""

    hint = "Click a branch"
    cursor = "EYEDROPPER"
    location: Vector = props.FloatVectorProperty(
        description="Choose the stem nearest this point, in world space", options={"HIDDEN"}
    )
    direction: Vector = props.FloatVectorProperty(
        description="Choose instead the stem that a ray from the location points at",
        options={"HIDDEN", "SKIP_SAVE"},
    )
    extent: str = props.EnumProperty(
        name="Extent",
        items=[
            ("STEM", "Picked Stem", "Take the stem that was clicked"),
            ("BRANCH", "Whole Branch", "Take the branch that it grows on"),
            ("LIMB", "Whole Limb", "Take the limb that it grows on, back to the trunk"),
        ],
    )

    def treat(self, context: Context, **changes: object) -> Steps[Treatment]:
        point, aim = np.array(self.location), np.array(self.direction)
        tree, level = active_plant(context), _DEEPEST[self.extent]
        name, treatment = yield from treat_branch(tree, point, aim, level, **changes)
        self.report({"INFO"}, f"{self.bl_label}: {name}")
        return treatment

    def take_event(self, _context: Context, event: Event) -> bool:
        if is_click(event):
            self.location, self.direction = self.ray(event)
        return is_click(event)

    def modal(self, context: Context, event: Event) -> set[str]:
        return (BackgroundOperator if self.is_working else ClickOperator).modal(
            self, context, event
        )

    def cancel(self, context: Context) -> None:
        (BackgroundOperator if self.is_working else ClickOperator).cancel(self, context)


class ACRON_WIND_OT_cut_branch(_BranchOperator):
    """Click a branch to cut it off, with all that grows on it"""

    bl_label = "Cut Branch"
    stub = cast(str, declare(Treatment)["stub"])
    stub_length = cast(float, declare(Treatment)["stub_length"])

    def invoke(self, context: Context, event: Event) -> set[str]:
        # Blender offers the last cut's length again, which would not be where the stem is clicked.
        if not self.properties.is_property_set("stub_length", ghost=False):
            self.properties.property_unset("stub_length")
        return super().invoke(context, event)

    def steps(self, context: Context) -> Steps[None]:
        is_given = self.properties.is_property_set("stub_length")
        length = {"stub_length": round(self.stub_length, 4)} if is_given else {}
        treatment = yield from self.treat(context, cut=True, stub=self.stub, **length)
        self.stub_length = treatment.stub_length

    @classmethod
    def description(cls, _context: Context, values: Any) -> str:
        if values.stub == "NONE":
            return ""
        return f"Click a branch or a trunk to leave it {values.stub.lower()} off at that point"


class ACRON_WIND_OT_change_stem(_BranchOperator):
    """Click a stem to make it bare, dead or a root"""

    bl_label = "Change Stem"
    form = cast(str, declare(Treatment, defaults={"form": "BARE"})["form"])

    def steps(self, context: Context) -> Steps[None]:
        yield from self.treat(context, form=self.form)

    @classmethod
    def description(cls, _context: Context, values: Any) -> str:
        return _FORM_TIPS.get(values.form, "")


class ACRON_WIND_OT_stiffen_branch(_BranchOperator):
    """Click a branch to make it stiffer or looser than the rest of the wood"""

    bl_label = "Stiffen Branch"
    stiffness = cast(float, declare(Treatment, defaults={"stiffness": 3.0})["stiffness"])

    def steps(self, context: Context) -> Steps[None]:
        yield from self.treat(context, stiffness=round(self.stiffness, 4))


class ACRON_WIND_OT_restore_branch(BackgroundOperator, _ShapingOperator):
    """Take back what was done to this branch"""

    bl_label = "Restore Branch"
    key: str = props.StringProperty(options={"HIDDEN"})

    def steps(self, context: Context) -> Steps[None]:
        return restore_branch(active_plant(context), int(self.key or 0))


class ACRON_WIND_OT_add_envelope(BackgroundOperator, _ShapingOperator):
    """Add a mesh around the crown and prune the tree to it. Scale or sculpt it as you like"""

    bl_label = "Add Envelope"

    def steps(self, context: Context) -> Steps[None]:
        select_only(context.view_layer, (yield from add_envelope(active_plant(context))))


class ACRON_WIND_OT_draw_stems(_ShapingOperator):
    """Draw strokes: up from the ground for a trunk, along it for a root, or else for a limb"""

    bl_label = "Draw Stems"

    def run(self, context: Context) -> None:
        tree = active_plant(context)
        drawing = tree.settings.drawing or add_drawing(tree)
        if drawing.name not in context.view_layer.objects:
            raise AcronError(f"'{drawing.name}' is in a collection that is excluded from the view.")
        drawing.hide_viewport = False
        drawing.hide_set(False)
        select_only(context.view_layer, drawing)
        # Strokes land on the plane through the 3D cursor.
        context.scene.cursor.location = tree.obj.matrix_world @ Vector(
            tree.record.matrix[:, 3].tolist()
        )
        bpy.ops.object.mode_set(mode="EDIT")
        if view_region(context):
            bpy.ops.wm.tool_set_by_id(name="builtin.draw")


def _chosen_plants(context: Context) -> list[Plant]:
    """The active one and the selected ones, but for those that are linked from another file."""
    plants = Plant.among(dict.fromkeys([context.object, *context.selected_objects]))
    return [plant for plant in plants if not is_linked(plant.tree.obj)]


class ACRON_WIND_OT_make_levels(BackgroundOperator, TreeOperator):
    """Make lower levels of detail, down to an impostor, in a row beside each selected tree"""

    bl_label = "Make Levels"

    def steps(self, context: Context) -> Steps[None]:
        plants = _chosen_plants(context)
        # An old plant is updated first, and Undo must be able to take that back.
        self.keeps_finished_work = any(plant.is_outdated for plant in plants)
        for tree, levels in (yield from making_levels(plants)).items():
            if not levels:
                self.report({"INFO"}, f"'{tree.name}' is light enough, and needs no more levels")


class ACRON_WIND_OT_remove_levels(TreeOperator):
    """Remove the selected trees' lower levels. Any that you have edited are kept, hidden"""

    bl_label = "Remove Levels"

    def run(self, context: Context) -> None:
        for tree in dict.fromkeys(plant.head for plant in _chosen_plants(context)):
            remove_levels(tree)


class ACRON_WIND_PT_hedge(TreePanel):
    bl_label, bl_order = "Hedge", 11

    @classmethod
    def poll(cls, context: Context) -> bool:
        return TreePanel.poll(context) and active_plant(context).habit == "HEDGE"

    def draw(self, context: Context) -> None:
        column, settings = shape_column(self.layout, context), active_plant(context).settings
        if settings.envelope:
            sliders(column, settings, ["shagginess"])
        else:
            names = (*HEDGE_KEYS[:2], "height", *HEDGE_KEYS[2:])
            sliders(column, settings, names[bool(settings.drawing) :])
        _shapers(column, settings)


class ACRON_WIND_PT_tuft(TreePanel):
    bl_label, bl_order = "Grass", 11

    @classmethod
    def poll(cls, context: Context) -> bool:
        return TreePanel.poll(context) and active_plant(context).habit == "GRASS"

    def draw(self, context: Context) -> None:
        column, trunk = (
            shape_column(self.layout, context),
            cast(Any, active_plant(context).settings).trunk,
        )
        sliders(column, trunk, TUFT_KEYS)
        column.prop(trunk, "count", text="Culms")


def _shapers(layout: UILayout, settings: object) -> None:
    for name, operator, icon in _SHAPERS:
        button(row := layout.row(align=True), operator, None, icon)
        row.prop(settings, name, text="")


class ACRON_WIND_PT_tuning(TreePanel):
    bl_label = "Fine Tuning"
    bl_order = 40
    bl_options = {"DEFAULT_CLOSED"}

    def draw(self, context: Context) -> None:
        column, plant = self.layout.column(), active_plant(context)
        column.enabled = context.mode == "OBJECT" and not is_linked(plant.obj)
        sliders(column, plant.settings, Gains.specs())
        elsewhere = (*MAIN_SHAPE, *SITE_KEYS, *HEDGE_KEYS)
        rest = [name for name in shape_keys(plant) if name not in elsewhere]
        sliders(shape_column(self.layout, context), plant.settings, rest)


class ACRON_WIND_PT_handwork(GrownPanel):
    bl_label = "Hand Work"

    def draw(self, context: Context) -> None:
        column, tree = shape_column(self.layout, context), active_plant(context)
        if tree.source is Source.GROWN and tree.habit == "TREE":
            _shapers(column, tree.settings)
        button(row := column.row(align=True), "cut_branch", None, "TRASH", stub="NONE")
        button(row, "stiffen_branch", None, "EYEDROPPER")
        row = column.row(align=True)
        for stub, label in (("SAWN", "Saw"), ("BROKEN", "Break")):
            button(row, "cut_branch", label, stub=stub)
        for form in _FORM_TIPS:
            button(row, "change_stem", form.title(), form=form)
        for item in tree.settings.treatments:
            _draw_treatment(column.box().column(align=True), item, tree.settings.seed)


def _draw_treatment(layout: UILayout, item: TreatmentSettings, seed: int) -> None:
    row = layout.row()
    row.label(text=(item.name or "Branch") + ": cut off" * item.cut)
    button(row, "restore_branch", "", "X", key=item.key)
    if item.seed != seed:
        layout.label(text=f"Only on seed {item.seed}")
        return
    layout.use_property_split, layout.use_property_decorate = True, False
    layout.prop(item, "stub" if item.cut else "form")
    if not item.cut:
        layout.prop(item, "stiffness")
    elif cast(Any, item).stub != "NONE":
        layout.prop(item, "stub_length", text="Length (m)")


class ACRON_WIND_PT_branching(GrownPanel):
    bl_label = "Branching"

    def draw(self, context: Context) -> None:
        tree = active_plant(context)
        sections = tree.record.recipe.species.sections
        names = [name for name in GROUPS if name in sections and name not in LOOKS]
        for name in names if tree.source is Source.GROWN else ("sprays",):
            header, body = self.layout.panel(f"acron_wind_{name}", default_closed=True)
            header.label(text=name.replace("_", " ").title())
            if body:
                keys = [key for key in GROUPS[name].specs() if key not in TUFT_KEYS]
                sliders(shape_column(body, context), getattr(tree.settings, name), keys)


class ACRON_WIND_PT_levels(GrownPanel):
    bl_label = "Levels of Detail"

    @classmethod
    def poll(cls, context: Context) -> bool:
        return TreePanel.poll(context)

    def draw(self, context: Context) -> None:
        tree, column = active_plant(context).head, self.layout.column(align=True)
        own, made = tree.own_levels if tree.is_adopted else [[tree]], tree.made_levels
        for index, parts in enumerate([*own, *([level] for level in made)]):
            column.label(text=f"LOD{index}: {sum(p.record.triangles for p in parts):,} triangles")
        button(row := self.layout.row(align=True), "make_levels", None, "MOD_DECIM")
        if made:
            button(row, "remove_levels", "", "X")
            is_solid = cast(SpaceView3D, context.space_data).shading.type == "SOLID"
            if is_solid and any(map(is_impostor, made[-1].mesh.materials)):
                hint = "To see the last level as a tree, use Material Preview."
                note(self.layout, context, hint, "SHADING_TEXTURE")
