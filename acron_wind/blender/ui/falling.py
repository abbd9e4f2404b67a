"""Falling leaves and petals, for the active plant or forest."""

from bpy.types import Object

from ...falling.litter import seasons_of
from ...falling.settings import Falling
from ...skeleton import OrganKind
from ..data.objects import is_linked, present
from ..falling.following import can_shed
from ..forest import is_forest
from ..plant.model import Plant
from ..store.scene_settings import wind_settings
from ..store.settings import settings_of
from .forest_notices import season_note
from .panel import SidebarPanel, note, sliders
from .types import Context

_NOUNS = {OrganKind.LEAF: "Leaves", OrganKind.FLOWER: "Petals"}


class ACRON_WIND_PT_falling(SidebarPanel):
    bl_label = "Falling Leaves"
    bl_order = 35
    bl_options = {"DEFAULT_CLOSED"}

    @classmethod
    def poll(cls, context: Context) -> bool:
        return can_shed(context.object)

    def draw_header(self, context: Context) -> None:
        obj = present(context.object)
        self.layout.enabled = not is_linked(obj)
        self.layout.prop(settings_of(obj).falling, "enabled", text="")

    def draw(self, context: Context) -> None:
        obj, column = present(context.object), self.layout.column()
        settings = settings_of(obj).falling
        column.active, column.enabled = settings.enabled, not is_linked(obj)
        unused = ("enabled",) if is_forest(obj) else ("enabled", "nearest_trees")
        sliders(column, settings, [name for name in Falling.specs() if name not in unused])
        sliders(self.layout, wind_settings(context.scene), ["year"])
        if dates := _dates(obj):
            note(self.layout, context, dates, "INFO")
        season_note(self.layout, context, obj)


def _dates(obj: Object) -> str:
    """So that nobody waits for leaves in summer."""
    if plant := Plant.of(obj):
        sentences = _sentences([plant])
        if sentences and plant.is_held:
            sentences.append(f"Its season holds it at {plant.record.recipe.species.year:.2f}.")
        return " ".join(sentences) or "It keeps its fronds or blades, and sheds nothing."
    kinds = settings_of(obj).forest.kinds
    plants = Plant.among(item.tree for kind in kinds for item in kind.prototypes)
    if not _sentences(plants):
        return "Its plants keep their fronds or blades, and shed nothing."
    return " ".join(_sentences([plant for plant in plants if not plant.is_held]))


def _sentences(plants: list[Plant]) -> list[str]:
    """From the first of them that sheds, to the last."""
    recipes = (plant.record.recipe for plant in plants)
    seasons, sentences = [seasons_of(r.species, r.specimen.style) for r in recipes], []
    for kind, noun in _NOUNS.items():
        dates = [each[kind] for each in seasons if kind in each]
        if spans := [(each.begins, each.begins + each.lasts) for each in dates if each.lasts]:
            first, last = min(map(min, spans)) % 1, max(map(max, spans)) % 1
            sentences.append(f"{noun} fall from year {first:.2f} to {last:.2f}.")
        elif dates:
            sentences.append(f"A few {noun.lower()} fall all year.")
    return sentences
