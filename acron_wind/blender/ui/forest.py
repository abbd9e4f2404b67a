"""Scattering a forest and tending it."""

from typing import cast

import bpy
import numpy as np
from bpy.types import Event, Object, Operator, OperatorProperties

from ...core.steps import Steps
from ...core.transforms import transformed
from ...errors import AcronError
from ...scatter.biomes import biome_named, biomes
from ...scatter.settings import MOST_TREES, STEEP, PrototypeSettings, Reach, Rows, Rules, Scatter
from ..data.objects import present, select_only
from ..forest import Forest, is_forest, live
from ..forest.biomes import planting
from ..forest.following import put_settings_back
from ..forest.neighbours import neighbours_of
from ..forest.prototypes import show_beside
from ..forest.revoking import revocable
from ..forest.updating import is_old
from ..plant.grass import add_grass_wind
from ..plant.model import Plant, by_level, head_among
from ..plant.parts import whole_plants
from ..store.attributes import is_grass
from ..store.changes import paused
from ..store.forest_settings import can_be_ground
from ..store.properties import declare, props, read_values
from ..store.species import is_species_path
from ..wind.playback import record_wind
from .background import BackgroundOperator
from .operator import AcronOperator, frame_selection, show_textures, skip_save
from .types import Context

_NAMED = {
    "density_group": ("Vertex Group", "Plant more where this vertex group weighs more"),
    "density_image": ("Image", "Name an image, to plant more where it is brighter"),
    "keep_off": ("Keep Off", "Name a collection, to plant nothing on its curves and meshes"),
    "row_curve": ("Rows Along", "Name a curve, to plant in rows along it"),
    "around": ("Around", "Name an object, to plant only near it"),
}
BIOME_VARIANTS = 2
"""Fewer than a plain forest has, since a biome has so many kinds to grow."""
_OF_ANY_BIOME = ("seed", *PrototypeSettings.specs())
_OF_ONE_GROUND = skip_save(
    declare(Rules, defaults={"max_slope": STEEP})
    | declare(Reach)
    | declare(Rows)
    | {name: declare(Scatter)[name] for name in ("amount", "per_hectare")}
    | {key: props.StringProperty(name=n, description=d) for key, (n, d) in _NAMED.items()}
)


def selected_plants(context: Context) -> list[Object]:
    """One object stands for each of the artist's own plants."""
    plants = [plant for plant in Plant.among(context.selected_objects) if not plant.is_made_level]
    wholes = whole_plants(plant.obj for plant in plants if plant.is_adopted)
    trees = [plant.obj for plant in plants if not plant.is_adopted]
    trees += [head_among(by_level(Plant.among(parts))[0]).obj for parts in wholes]
    return sorted({*trees, *filter(is_grass, context.selected_objects)}, key=lambda obj: obj.name)


class ACRON_WIND_OT_scatter_forest(
    BackgroundOperator, also=declare(Scatter) | declare(PrototypeSettings) | _OF_ONE_GROUND
):
    """Scatter a forest over the active mesh. Trees and grass selected with it are its plants"""

    bl_label = "Scatter Forest"
    species: str = props.StringProperty(
        name="Species",
        description="Name one species or several, with commas between, or a species file",
        default="oak",
    )
    biome: str = props.StringProperty(
        name="Biome",
        description="Name a biome, to plant its canopy, understorey and ground cover",
        search=lambda _self, _context, _text: list(biomes()),
        options={"SKIP_SAVE"},
    )
    amount: str
    variants: int
    count: int = props.IntProperty(  # Blender would quietly lower a count past a hard limit.
        name="Count",
        description=f"Set how many trees there are, up to {MOST_TREES:,}",
        default=Scatter.count,
        soft_min=1,
        soft_max=20_000,
    )

    @classmethod
    def poll(cls, context: Context) -> bool:
        # Blender asks this before it offers the redo panel, when the new forest is active.
        is_ground = can_be_ground(context.object) or is_forest(context.object)
        return cls.needs(is_ground, "Select the ground last") and cls.needs_object_mode(context)

    @classmethod
    def description(cls, _context: Context, properties: OperatorProperties) -> str:
        biome = biomes().get(getattr(properties, "biome", ""))
        return f"Plant {biome.description}. It keeps off what is selected" if biome else ""

    def invoke(self, context: Context, event: Event) -> set[str]:
        show_textures(context)
        context.window.cursor_set("WAIT")
        return super().invoke(context, event)

    def draw(self, _context: Context) -> None:
        """The rest is in This Forest, where a change is quicker."""
        self.layout.use_property_split = True
        own = ("biome",) if self.biome else ("species", "count", "spacing", "max_slope")
        for name in (*own, "seed", "variants", "detail"):
            self.layout.prop(self, name)

    def steps(self, context: Context) -> Steps[None]:
        if is_forest(context.object):
            raise AcronError("Select the ground last: a forest cannot stand on another.")
        values: dict[str, object] = {name: getattr(self, name) for name in _NAMED}
        for section in (Scatter, Rules, Reach, Rows, PrototypeSettings):
            values |= read_values(self, section)
        yield from (self._plant_biome if self.biome else self._plant_mix)(context, values)

    def _plant_biome(self, context: Context, values: dict[str, object]) -> Steps[None]:
        """What was not given is the biome's to choose."""
        if self._is_given("species") and self.species:
            raise AcronError("Name either species or a biome.")
        if not self._is_given("variants"):
            self.variants = values["variants"] = BIOME_VARIANTS
        given = {k: v for k, v in values.items() if k in _OF_ANY_BIOME or self._is_given(k)}
        paths = [o for o in context.selected_objects if o != context.object and not is_forest(o)]
        biome = biome_named(self.biome)
        made = yield from planting(context.collection, context.object, biome, paths, given)
        select_only(present(bpy.context.view_layer), made.forests[0])
        if made.notes:
            self.report({"INFO"}, " ".join(made.notes))

    def _plant_mix(self, context: Context, values: dict[str, object]) -> Steps[None]:
        plants = [plant for plant in selected_plants(context) if plant != context.object]
        if plants and not self._is_given("species"):
            self.species = ""
        names = [self.species] if is_species_path(self.species) else self.species.split(",")
        for name in ("count", "amount", "per_hectare"):
            if not self._is_given(name):
                del values[name]
        mix: list[str | Object] = [*filter(None, map(str.strip, names)), *plants]
        obj = yield from Forest.planting(context.collection, context.object, mix, values)
        self.count = (settings := Forest(obj).settings).count
        self.amount = settings.amount
        select_only(present(bpy.context.view_layer), obj)
        self.warn([settings.note] if settings.note else [])

    def _is_given(self, name: str) -> bool:
        return bool(self.properties.is_property_set(name, ghost=False))


class ForestOperator(BackgroundOperator):
    """Changes the active forest."""

    def tending(self, context: Context, forest: Forest) -> Steps[None]:
        raise NotImplementedError

    @classmethod
    def poll(cls, context: Context) -> bool:
        is_there = cls.needs(is_forest(context.object), "Select a forest")
        return is_there and cls.needs_object_mode(context)

    def steps(self, context: Context) -> Steps[None]:
        yield from self._whole(context, Forest(present(context.object)))

    def _whole(self, context: Context, forest: Forest) -> Steps[None]:
        # An old forest is updated first, and Undo must be able to take that back.
        self.keeps_finished_work |= is_old(forest)
        with revocable(forest):
            yield from self.tending(context, forest)
        forest.settings.refusal = forest.why_stale()
        if self.is_clicked:
            live.catch_up_later(neighbours_of(forest.obj))
        else:
            forest.settle_neighbours()


class ACRON_WIND_OT_scatter_again(ForestOperator):
    """Bring the forest up to date with its ground as it is now. Trees placed by hand stay"""

    bl_label = "Scatter Again"

    def tending(self, _context: Context, forest: Forest) -> Steps[None]:
        yield from forest.scattering(grows_ahead=True)


class ACRON_WIND_OT_follow_forest_settings(ForestOperator):
    """Grow the prototypes that a forest's settings have asked for, and scatter it"""

    bl_label = "Change Forest"
    bl_options = {"UNDO", "INTERNAL"}

    @classmethod
    def poll(cls, _context: Context) -> bool:
        return True

    def steps(self, context: Context) -> Steps[None]:
        if forest := live.take_ungrown():
            try:
                yield from self._whole(context, forest)
            except AcronError as error:  # A timer has started it, so only the panel can tell.
                with paused():
                    put_settings_back(forest.obj)
                forest.settings.refusal = str(error)

    def tending(self, _context: Context, forest: Forest) -> Steps[None]:
        yield from forest.scattering(grows_ahead=True)


class ACRON_WIND_OT_stop_scattering(AcronOperator):
    """Stop scattering, and put the forest's sliders back (Esc)"""

    bl_label = "Stop Scattering"
    bl_options = {"UNDO", "INTERNAL"}

    def run(self, _context: Context) -> None:
        live.stop_asked()

    def invoke(self, context: Context, _event: Event) -> set[str]:
        """It listens for Esc while a setting is worked out, and lets all else through."""
        context.window_manager.modal_handler_add(cast(Operator, self))
        return {"RUNNING_MODAL"}

    def modal(self, context: Context, event: Event) -> set[str]:
        if not live.is_any_asked():
            return {"CANCELLED", "PASS_THROUGH"}
        is_stopped = event.type == "ESC" and event.value == "PRESS"
        return self.execute(context) if is_stopped else {"PASS_THROUGH"}


class ACRON_WIND_OT_discard_hand_edits(ForestOperator):
    """Put back the trees that you moved or deleted. The edited forest is kept as a hidden copy"""

    bl_label = "Discard Hand Edits"

    def tending(self, context: Context, forest: Forest) -> Steps[None]:
        kept = yield from forest.discarding_edits()
        text = f"The edited forest is kept, hidden, as '{kept.name}'" if kept else "It has none"
        self.report({"INFO"}, text)


class ACRON_WIND_OT_keep_off_selected(ForestOperator):
    """Keep the forest off the curves and meshes that are selected with it"""

    bl_label = "Keep Off Selected"
    kind: int = props.IntProperty(
        name="Kind", description="Its place in the mix, or -1 for all", default=-1, min=-1
    )

    def tending(self, context: Context, forest: Forest) -> Steps[None]:
        values = forest.settings
        chosen = [o for o in context.selected_objects if o != values.ground and not is_forest(o)]
        if not chosen:
            raise AcronError("Select the paths and buildings to keep off, and then the forest.")
        yield from forest.keeping_off(chosen, None if self.kind < 0 else self.kind)


class ACRON_WIND_OT_update_prototypes(ForestOperator):
    """Bring the prototypes and their levels up to date, and regrow deleted ones. No tree moves"""

    bl_label = "Update Prototypes"

    def tending(self, context: Context, forest: Forest) -> Steps[None]:
        yield from forest.updating_prototypes()
        self.report({"INFO"}, "The prototypes are up to date")


class ACRON_WIND_OT_show_prototypes(AcronOperator):
    """Stand the prototypes beside the forest and select its own, to change with their sliders"""

    bl_label = "Show, to Edit"

    @classmethod
    def poll(cls, context: Context) -> bool:
        return ACRON_WIND_OT_scatter_again.poll(context)

    def run(self, context: Context) -> None:
        forest = Forest(present(context.object))
        outlines = {forest.obj: forest.stand().position}
        if ground := forest.settings.ground:
            outlines[ground] = np.array(ground.bound_box)
        places = [transformed(np.array(o.matrix_world)[:3], p) for o, p in outlines.items()]
        show_beside(context.scene, float(np.concatenate(places)[:, 0].max(initial=0.0)))
        if not (own := [tree for tree in forest.prototypes if tree and tree.visible_get()]):
            self.report({"WARNING"}, "The prototypes are hidden in the Outliner, or deleted")
            return
        select_only(context.view_layer, own[0])
        for tree in own:
            tree.select_set(True)
        frame_selection(context)


class ACRON_WIND_OT_add_to_mix(ForestOperator):
    """Add a species to the forest's mix, or the trees and grass that are selected with it"""

    bl_label = "Add to Mix"
    species: str = props.StringProperty(name="Species", options={"SKIP_SAVE"})

    def tending(self, context: Context, forest: Forest) -> Steps[None]:
        if not (self.species or selected_plants(context)):
            raise AcronError("Select your trees or grass, and then the forest.")
        yield from forest.adding_kinds([self.species] if self.species else selected_plants(context))
        forest.settings.active_kind = len(forest.settings.kinds) - 1


class ACRON_WIND_OT_remove_from_mix(ForestOperator):
    """Take this kind out of the forest's mix"""

    bl_label = "Remove from Mix"
    index: int = props.IntProperty(name="Index", min=0)

    def tending(self, context: Context, forest: Forest) -> Steps[None]:
        yield from forest.removing_kind(self.index)


class ACRON_WIND_OT_add_grass_wind(AcronOperator):
    """Sway the selected meshes as grass, each from its origin up. Use it for any small plant"""

    bl_label = "Add Grass Wind"

    @classmethod
    def poll(cls, context: Context) -> bool:
        has_mesh = cls.needs(_selected_meshes(context), "Select a plant's mesh")
        return has_mesh and cls.needs_object_mode(context)

    def run(self, context: Context) -> None:
        add_grass_wind(_selected_meshes(context))
        record_wind(context.scene)


def _selected_meshes(context: Context) -> list[Object]:
    return [obj for obj in context.selected_objects if obj.type == "MESH" and not is_forest(obj)]
