"""Direct Motion, and clearing it."""

from functools import partial

from bpy.types import Object

from ...core.steps import Steps
from ...direct import Pacing, Prompting, Response
from ...errors import AcronError
from ..data.objects import is_linked, present
from ..direct.armature import check_skinnable, keep_clip, unkept_clip
from ..direct.directing import (
    MotionOrder,
    choose_casts,
    choose_director,
    clear_motion,
    read_job,
    solve_job,
    write_job,
)
from ..direct.parts import has_directed_motion
from ..forest import is_forest
from ..guides.paths import find_collection, shot_frames
from ..guides.placing import directed_mesh
from ..plant.model import Plant
from ..simulate.job import TreeGuides, guided_job
from ..store.plant import is_plant
from ..store.properties import props, read_section, write_section
from ..store.settings import MOTION, MotionSettings, settings_of
from ..store.skinned_motion import own_armature
from .background import BackgroundOperator
from .operator import AcronOperator, scene_frames, skip_save
from .panel import SidebarPanel, button, note, sliders
from .simulate import FRAME_RANGE, simulation_steps
from .types import Context

_FOLLOWING = ("hold", "stretch")


def directed(context: Context) -> Object:
    """For operators and panels whose `poll` has passed."""
    return present(directed_mesh(context.scene, context.object))


def _has_mesh(context: Context) -> bool:
    obj = directed_mesh(context.scene, context.object)
    return obj is not None and not is_forest(obj)


def _keep_active(context: Context, obj: Object) -> None:
    """Its armature may have been the active object, and be gone."""
    objects = context.view_layer.objects
    if not (objects.active and objects.active.visible_get()) and obj.name in objects:
        objects.active = obj


def _acting(obj: Object, prompting: Prompting) -> list[str]:
    """The sliders that do anything. Only a motion that has been made tells a creature."""
    is_no_creature = (has_directed_motion(obj) or is_plant(obj)) and not settings_of(
        obj
    ).motion.creature
    if prompting.is_asked and is_no_creature:
        return ["stiffness", *_FOLLOWING]
    return ["stretch"] if prompting.prompt.strip() else list(Response.specs())


def _told(settings: MotionSettings) -> dict[str, str]:
    """By icon."""
    lines = {
        "CHECKMARK": settings.understood and f"Understood: {settings.understood}.",
        "ARMATURE_DATA": settings.creature and f"Found: {settings.creature}.",
        "INFO": settings.note,
    }
    return {icon: text for icon, text in lines.items() if text}


class MeshOperator(AcronOperator):
    """Acts on the active mesh, or on the one that the active guide leads."""

    @classmethod
    def poll(cls, context: Context) -> bool:
        return (
            cls.needs(_has_mesh(context), "Select a mesh")
            and cls.needs(not is_linked(directed(context)), "Make the linked mesh local first")
            and cls.needs_object_mode(context)
        )


class ACRON_WIND_OT_direct_motion(
    MeshOperator, BackgroundOperator, also=skip_save(FRAME_RANGE | MOTION)
):
    """Animate the mesh by its guides and its prompt, in place of its last directed motion"""

    bl_label = "Direct Motion"

    seed: int
    output: str
    alone: bool
    guides: str = props.StringProperty(
        name="Guides",
        description="Name a collection of empties and curves. Empty takes the mesh's own",
        options={"SKIP_SAVE"},
    )

    def draw(self, context: Context) -> None:
        self.layout.use_property_split = True
        # A tree that is only guided answers by its wood.
        obj, prompting = directed(context), read_section(self, Prompting)
        is_simulated = is_plant(obj) and not prompting.is_asked
        feel = () if is_simulated else ("seed", *_acting(obj, prompting), "output", "alone")
        for name in (*FRAME_RANGE, *Prompting.specs(), *Pacing.specs(), *feel):
            self.layout.prop(self, name)

    def steps(self, context: Context) -> Steps[None]:
        scene, settings = context.scene, settings_of(obj := directed(context)).motion
        frames = scene_frames(self, scene)
        frames = shot_frames(scene, frames.start, frames.stop - 1)
        pacing, prompting = read_section(self, Pacing), read_section(self, Prompting)
        guides = find_collection(self.guides) or settings.guides
        if not prompting.prompt.strip() and not guides:
            raise AcronError(
                f"'{obj.name}' has no guides. Draw one, choose some, or type a prompt."
            )
        if is_skinned := self.output == "ARMATURE":
            check_skinnable(obj)
        if guides and is_plant(obj) and not prompting.is_asked:
            simulation = guided_job(scene, Plant(obj), TreeGuides(guides, pacing), frames)
            yield from simulation_steps(self, context, simulation)
            return

        is_free = prompting.prompt.strip() and not (self.guides or (guides and guides.all_objects))
        how = (response := read_section(self, Response)), pacing, self.seed, is_skinned
        order = MotionOrder(None if is_free else guides, frames, *how, choose_director(prompting))
        for cast in choose_casts(context.view_layer, obj, order, self.alone):
            job = yield from read_job(scene, context.view_layer, cast, order)
            yield partial(solve_job, job)
            if not job.is_dropped:
                break
        notes = write_job(scene, context.view_layer, job)
        _keep_active(context, obj)
        if told := " ".join(_told(settings).values()):
            self.report({"INFO"}, told)
        self.warn(notes)
        settings.warning, settings.seed, settings.guides = " ".join(notes), self.seed, guides
        settings.output, settings.alone = self.output, self.alone
        for section in (response, pacing, prompting):
            write_section(settings, section)


class ACRON_WIND_OT_clear_motion(MeshOperator):
    """Remove the directed motion's shape keys or armature. The guides stay"""

    bl_label = "Clear Motion"

    @classmethod
    def poll(cls, context: Context) -> bool:
        return super().poll(context) and cls.needs(
            has_directed_motion(directed(context)), "The mesh has no directed motion"
        )

    def run(self, context: Context) -> None:
        self.warn(notes := clear_motion(obj := directed(context)))
        settings_of(obj).motion.warning = " ".join(notes)
        _keep_active(context, obj)


class ACRON_WIND_OT_keep_clip(MeshOperator):
    """Stash this action in the armature's NLA, so that the next motion is added beside it"""

    bl_label = "Keep Clip"

    @classmethod
    def poll(cls, context: Context) -> bool:
        return (
            super().poll(context)
            and cls.needs(own_armature(directed(context)), "Direct it as an armature first")
            and cls.needs(unkept_clip(directed(context)), "There is no new clip to keep")
        )

    def run(self, context: Context) -> None:
        keep_clip(directed(context))


class ACRON_WIND_PT_direct(SidebarPanel):
    bl_label = "Direct Motion"
    bl_order = 60
    bl_options = {"DEFAULT_CLOSED"}

    @classmethod
    def poll(cls, context: Context) -> bool:
        return _has_mesh(context)

    def draw(self, context: Context) -> None:
        layout, obj = self.layout, directed(context)
        settings, simulation = settings_of(obj).motion, settings_of(obj).simulation
        if obj != context.object:
            layout.label(text=obj.name, icon="OUTLINER_OB_MESH")
        column = layout.column(align=True)
        column.prop(
            settings,
            "prompt",
            placeholder=f"Such as: {'sways' if is_plant(obj) else 'walks slowly'}",
        )
        if is_prompted := (prompting := read_section(settings, Prompting)).is_asked:
            column.prop(settings, "seconds", text="Take")
            row = column.row(align=True)
            row.prop(settings, "seed")
            row.prop(settings, "loop", toggle=True)
            if not is_plant(obj):
                layout.prop(settings, "facing")
        is_simulated = is_plant(obj) and not (is_prompted or has_directed_motion(obj))
        column = layout.column(align=True)
        column.operator("acron_wind.draw_guide", icon="GREASEPENCIL")
        row = column.row(align=True)
        row.operator("acron_wind.add_guide", icon="SPHERE")
        row.operator("acron_wind.add_pin", icon="PINNED")
        column.operator("acron_wind.match_points", icon="CON_TRANSLIKE")
        layout.prop(settings, "guides")
        if is_simulated:
            layout.prop(simulation, "let_go")
        else:
            sliders(layout, settings, [n for n in _acting(obj, prompting) if n not in _FOLLOWING])
        if not is_plant(obj) or settings.output != "SHAPE_KEYS":
            layout.row().prop(settings, "output", expand=True)

        row = layout.row(align=True)
        row.scale_y = 1.3
        values = {name: getattr(settings, name) for name in MOTION}
        button(row, "direct_motion", None, "PLAY", **values)
        clear = "clear_simulation" if is_simulated else "clear_motion"
        row.operator(f"acron_wind.{clear}", text="", icon="X")
        if own_armature(obj):
            layout.operator("acron_wind.keep_clip", icon="NLA_PUSHDOWN")
        column = layout.column(align=True)
        for icon, text in _told(settings).items() if has_directed_motion(obj) else ():
            note(column, context, text, icon)
        if warning := f"{simulation.note} {settings.warning}".strip():
            note(layout, context, warning, "ERROR")


class ACRON_WIND_PT_following(SidebarPanel):
    bl_label = "Following"
    bl_parent_id = "ACRON_WIND_PT_direct"
    bl_options = {"DEFAULT_CLOSED"}

    def draw(self, context: Context) -> None:
        settings = settings_of(obj := directed(context)).motion
        if not is_plant(obj):
            acting = _acting(obj, read_section(settings, Prompting))
            sliders(self.layout, settings, [name for name in acting if name in _FOLLOWING])
        self.layout.prop(settings, "timing")
        self.layout.prop(settings, "smoothing")
        self.layout.prop(settings, "learned")
        self.layout.prop(settings, "alone")
