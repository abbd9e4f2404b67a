"""Saying that a forest is old or ignores the year, each with the click that puts it right."""

from contextlib import suppress

from bpy.types import Object, UILayout

from ...core.steps import Steps
from ...errors import AcronError
from ..data.objects import is_linked
from ..forest import Forest, is_forest
from ..forest.updating import following_year, held_kinds, is_old, updating
from ..store.settings import settings_of
from .forest import ForestOperator
from .panel import OLD, button, note
from .types import Context


class ACRON_WIND_OT_update_forest(ForestOperator):
    """Give the forest this release's sway, and impostors for its billboards. No tree moves"""

    bl_label = "Update Forest"
    keeps_finished_work = True

    def tending(self, _context: Context, forest: Forest) -> Steps[None]:
        replaced, kept = yield from updating(forest)
        sentences = ["The forest has this release's sway"]
        if replaced:
            sentences.append(f"Impostors replaced the billboards of {', '.join(replaced)}")
        if kept:
            sentences.append(f"Your edited levels of {', '.join(kept)} are kept")
        if held_kinds(forest.settings):
            sentences.append("For seasons, click Follow the Year under Year and Snow")
        self.report({"INFO"}, ". ".join(sentences))


class ACRON_WIND_OT_follow_year(ForestOperator):
    """Set Season to Scene on all the forest's kinds, your own trees too. They regrow in place"""

    bl_label = "Follow the Year"
    keeps_finished_work = True

    def tending(self, _context: Context, forest: Forest) -> Steps[None]:
        yield from following_year(forest)
        if held := ", ".join(held_kinds(forest.settings)):
            self.warn([f"Linked or hand-edited trees cannot regrow, and keep their season: {held}"])
        else:
            self.report({"INFO"}, "The forest follows the scene's year")


def old_note(layout: UILayout, context: Context, obj: Object) -> None:
    with suppress(AcronError):  # A newer add-on made it.
        if is_old(Forest(obj)):
            button(note(layout, context, OLD, "INFO"), "update_forest", "Update", "FILE_REFRESH")


def season_note(layout: UILayout, context: Context, obj: Object | None) -> None:
    if is_forest(obj) and (held := held_kinds(settings_of(obj).forest)):
        text = f"Held in one season, whatever the year: {', '.join(held)}."
        box = note(layout, context, text, "INFO")
        if not is_linked(obj):
            button(box, "follow_year", None, "TIME")
