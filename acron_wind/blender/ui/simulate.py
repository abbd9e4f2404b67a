"""Simulate, clearing its bake, and turning that into bones."""

from functools import partial

import bpy
from bpy.types import Object, UILayout

from ...core.steps import Steps
from ...errors import AcronError
from ...export.options import ExportOptions
from ...simulation import Simulation
from ..data.objects import select_only
from ..guides.paths import find_collection
from ..guides.placing import directed_mesh
from ..plant.bakes import layout_of
from ..plant.model import Plant
from ..simulate import simulating
from ..simulate.job import SimulationJob, check_on_skeleton, whole_trees
from ..simulate.rigging import making_rigged_copies
from ..simulate.staleness import why_stale
from ..simulate.survey import survey
from ..store.properties import declare, props, read_section
from .background import BackgroundOperator
from .operator import AcronOperator, scene_frames, skip_save
from .panel import TreePanel, active_plant, button, note
from .types import Context

FRAME_RANGE = {
    "frame_start": props.IntProperty(name="Start", description="Begin here, not with the scene"),
    "frame_end": props.IntProperty(name="End", description="End here, not with the scene"),
}


def _chosen(context: Context) -> list[Plant]:
    """Those that are selected, or the one that the active guide leads."""
    selected = Plant.among(context.selected_objects)
    return selected or Plant.among([directed_mesh(context.scene, context.object)])


def simulation_steps(
    operator: BackgroundOperator, context: Context, job: SimulationJob
) -> Steps[None]:
    yield from survey(context.scene, context.view_layer, job)
    yield partial(simulating.solve, job)
    operator.warn(simulating.write(context.scene, job))


class ACRON_WIND_OT_simulate(BackgroundOperator, also=skip_save(FRAME_RANGE | declare(Simulation))):
    """Bake how the selected trees answer wind, force fields, colliders, guides and being moved"""

    bl_label = "Simulate"

    colliders: str = props.StringProperty(
        name="Colliders",
        description="Name a collection of meshes to collide with too",
        options={"SKIP_SAVE"},
    )

    @classmethod
    def poll(cls, context: Context) -> bool:
        return cls.needs(_chosen(context), "Select a tree") and cls.needs_object_mode(context)

    def draw(self, _context: Context) -> None:
        self.layout.use_property_split = True
        for name in (*FRAME_RANGE, *Simulation.specs()):
            self.layout.prop(self, name)
        self.layout.prop_search(self, "colliders", bpy.data, "collections")

    def steps(self, context: Context) -> Steps[None]:
        context.view_layer.update()
        trees, frames = whole_trees(_chosen(context)), scene_frames(self, context.scene)
        settings, colliders = read_section(self, Simulation), find_collection(self.colliders)
        return simulation_steps(self, context, SimulationJob(trees, frames, settings, colliders))


class BakeOperator(AcronOperator):
    """Acts on trees that have been simulated."""

    @classmethod
    def poll(cls, context: Context) -> bool:
        is_baked = any(plant.player for plant in _chosen(context))
        return cls.needs(is_baked, "Select a simulated tree") and cls.needs_object_mode(context)


class ACRON_WIND_OT_clear_simulation(BakeOperator):
    """Delete the selected trees' bakes, so that they sway in the wind again"""

    bl_label = "Clear Simulation"

    def run(self, context: Context) -> None:
        simulating.clear(whole_trees(plant for plant in _chosen(context) if plant.player))


class ACRON_WIND_OT_simulation_to_bones(
    BackgroundOperator, BakeOperator, also={"bones": declare(ExportOptions)["bones"]}
):
    """Make a copy of the tree on an armature, with the simulation as keyframes that you can edit"""

    bl_label = "To Bones"

    bones: int

    def steps(self, context: Context) -> Steps[None]:
        if not (trees := [tree for tree in whole_trees(_chosen(context)) if tree.first.bake]):
            raise AcronError("The tree's bake has been deleted. Simulate it again.")
        for part in (part for tree in trees for part in tree.parts):
            check_on_skeleton(part)
        # An old plant is updated first, and Undo must be able to take that back.
        self.keeps_finished_work = any(each.is_outdated for tree in trees for each in tree.members)
        rigs = yield from making_rigged_copies(context.scene, context.view_layer, trees, self.bones)
        select_only(context.view_layer, rigs[0])
        for rig in rigs:
            rig.select_set(True)


class ACRON_WIND_PT_simulate(TreePanel):
    bl_label = "Simulation"
    bl_order = 42
    bl_options = {"DEFAULT_CLOSED"}

    def draw(self, context: Context) -> None:
        layout, tree = self.layout, active_plant(context)
        settings = tree.settings.simulation
        column = layout.column(align=True)
        for name in ("pre_roll", "joints", "let_go"):
            column.prop(settings, name)
        row = layout.row()
        row.prop(settings, "ground")
        row.prop(settings, "loop")
        layout.prop(settings, "colliders")

        row = layout.row(align=True)
        row.scale_y = 1.3
        _simulate_button(row, tree, "Simulate")
        row.operator("acron_wind.clear_simulation", text="", icon="X")
        if bake := tree.bake:
            layout.operator("acron_wind.simulation_to_bones", icon="ARMATURE_DATA")
            note(layout, context, _status(tree, bake), "INFO")
        elif tree.player:
            note(layout, context, "Its bake has been deleted. Simulate again, or clear.", "ERROR")


def stale_note(layout: UILayout, context: Context, tree: Plant) -> None:
    if cause := why_stale(tree, context.scene):
        box = note(layout, context, f"It was simulated before {cause} changed.", "ERROR")
        _simulate_button(box, tree, "Simulate Again")


def _simulate_button(layout: UILayout, tree: Plant, text: str) -> None:
    settings = tree.settings.simulation
    values = {name: getattr(settings, name) for name in Simulation.specs()}
    colliders = settings.colliders.name if settings.colliders else ""
    button(layout, "simulate", text, "PLAY", **values, colliders=colliders)


def _status(tree: Plant, bake: Object) -> str:
    try:
        layout = layout_of(bake)
    except AcronError as error:
        return str(error)
    frames = f"{layout.first_frame} to {layout.first_frame + layout.frames - 1}"
    return f"Frames {frames} are baked. {tree.settings.simulation.note}"
