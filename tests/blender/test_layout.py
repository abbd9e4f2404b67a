"""What import-linter and mypy cannot check of the add-on's layout."""

import re
from collections import Counter
from pathlib import Path

import bpy

from acron_wind import blender
from acron_wind.blender import ui
from acron_wind.blender.ui.background import BackgroundOperator

SOURCES = {path: path.read_text() for path in Path(blender.__file__).parent.rglob("*.py")}

QUICK = """
    add_grass_wind add_guide add_local_wind add_pin add_snow back_to_tree beaufort
    clear_motion clear_simulation draw_guide draw_stems export_species
    find_species keep_clip make_editable match_points paint_hold propose_loop
    release_instances remove_levels remove_snow remove_wind show_prototypes
    stop_scattering
"""
"""The operators whose own work takes under a second, even on a Film tree."""


def test_an_operator_is_known_to_be_quick_or_else_shows_progress_and_stops_on_esc():
    operators = [cls for cls in ui._CLASSES if issubclass(cls, bpy.types.Operator)]
    blocking = [cls for cls in operators if not issubclass(cls, BackgroundOperator)]
    assert {cls.bl_idname.removeprefix("acron_wind.") for cls in blocking} <= {*QUICK.split()}
    # One that has a `run` of its own would show no progress.
    assert all(cls.run is BackgroundOperator.run for cls in {*operators} - {*blocking})


def test_only_the_store_names_what_is_saved():
    saved = re.compile(
        r"""\bKey\[|\(Record\)|"acron_wind_\w+"( in|\])|^\w+ = "acron_wind_\w""",
        re.MULTILINE,
    )
    outside = {
        path.name: saved.findall(text)
        for path, text in SOURCES.items()
        if path.parent.name != "store"
    }
    assert not {name for name, found in outside.items() if found}


def test_no_two_classes_share_a_name():
    texts = (path.read_text() for path in Path(blender.__file__).parents[1].rglob("*.py"))
    names = Counter(name for text in texts for name in re.findall(r"^class (\w+)", text, re.M))
    assert names and not [name for name, count in names.items() if count > 1]


def test_blender_is_typed():
    assert sum(len(re.findall(r"\bAny\b", text)) for text in SOURCES.values()) <= 300


def test_the_sidebar_leads_with_the_tree_its_wind_and_export():
    panels = [cls for cls in ui._CLASSES if issubclass(cls, bpy.types.Panel)]
    top = [p for p in panels if not hasattr(p, "bl_parent_id") and hasattr(p, "bl_order")]
    bpy.ops.acron_wind.grow_tree(species="palm", detail="MOBILE")
    shown = [p for p in top if not hasattr(p, "poll") or p.poll(bpy.context)]
    shown.sort(key=lambda panel: panel.bl_order)
    is_closed = ["DEFAULT_CLOSED" in getattr(p, "bl_options", ()) for p in shown]
    assert [panel.bl_label for panel in shown[:4]] == ["New Tree", "", "Wind", "Export"]
    assert is_closed == [False] * 4 + [True] * (len(shown) - 4)
