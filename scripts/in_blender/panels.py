"""Take the manual's screenshots of single panels. It needs Xvfb, and a Blender with a window."""

from math import radians
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import bpy
import numpy as np
from mathutils import Euler

from acron_wind import blender
from acron_wind.blender.data.objects import present
from acron_wind.blender.ui.panel import SidebarPanel
from hands import (
    SCREEN,
    Box,
    Hands,
    Waits,
    on_screen,
    open_blender,
    perform,
    screenshot,
    until_idle,
)
from pictures import IMAGES, save
from tutorial import viewport

OPERATORS: Any = bpy.ops
TABS = 22
"""Pixels at the sidebar's right."""
TREE = 130, 110, 830, 810
"""Where `face` puts a grown oak."""

context: Any = bpy.context
panels: dict[str, Any] = {}
"""The sidebar's, by the ends of their names."""


def act(operator: Any, **values: object) -> None:
    with context.temp_override(window=context.window_manager.windows[0], area=viewport()):
        assert operator(**values) == {"FINISHED"}


def grow(species: str, detail: str = "MOBILE") -> Any:
    bpy.data.batch_remove(list(bpy.data.objects))
    act(OPERATORS.acron_wind.grow_tree, species=species, detail=detail)
    return present(bpy.context.view_layer).objects.active


def face(centre: tuple[float, float, float]) -> None:
    view = viewport().spaces.active.region_3d
    view.view_rotation = Euler((radians(90), 0, 0)).to_quaternion()
    view.view_location, view.view_distance, view.view_perspective = centre, 27, "ORTHO"


def sidebar() -> Any:
    return next(region for region in viewport().regions if region.type == "UI")


def show_only(*names: str) -> Waits:
    """Open, and at the top of the sidebar. A parent comes before its children."""
    for panel in reversed(panels.values()):
        if panel.is_registered:
            bpy.utils.unregister_class(panel)
    for name in names:
        panels[name].bl_options = set()
        bpy.utils.register_class(panels[name])
    viewport().tag_redraw()
    yield from until_idle()
    sidebar().active_panel_category = SidebarPanel.bl_category
    viewport().tag_redraw()
    yield from until_idle()


def filled_sidebar() -> Box:
    """Down to the last row that differs from the empty viewport."""
    region = sidebar()
    left, right = region.x + 4, region.x + region.width - TABS
    top, bottom = SCREEN[1] - region.y - region.height, SCREEN[1] - region.y - 10
    rows = on_screen()[top:bottom, left + 20 : right - 20]
    is_filled = np.abs(rows - rows[-1]).max(axis=(1, 2)) > 0.05
    return left, top, right, top + int(np.flatnonzero(is_filled)[-1]) + 12


def portrait(*names: str) -> Waits:
    """Of these panels, as if none of them lay inside another that is not named."""
    panels[names[0]].bl_parent_id = ""
    yield from show_only(*names)
    yield from screenshot(f"panel-{names[-1].replace('_', '-')}", filled_sidebar())


def of_a_tree() -> Waits:
    grow("cherry").acron_wind.falling.enabled = True
    for name in ("export", "year", "falling", "simulate", "handwork", "life", "site", "flowers"):
        yield from portrait(name)
    yield from portrait("leaves")
    grow("hedge")
    yield from portrait("hedge")


def of_a_forest() -> Waits:
    bpy.data.batch_remove(list(bpy.data.objects))
    act(OPERATORS.mesh.primitive_plane_add, size=60)
    act(OPERATORS.acron_wind.scatter_forest, species="birch", detail="MOBILE", count=30, variants=1)
    yield from portrait("forest")
    yield from portrait("forest_rules")


def of_the_wind() -> Waits:
    tree, wind, views = grow("oak", "GAME"), context.scene.acron_wind, []
    wind.speed = 0
    face((3.5, 0, 10))
    for wind.colours in ("WEIGHTS", "FREQUENCY"):
        yield from until_idle()
        views.append(on_screen()[TREE[1] : TREE[3], TREE[0] : TREE[2]])
    save(np.hstack(views)[::-1], IMAGES / "wind-colours.jpg")
    wind.colours = wind.bl_rna.properties["colours"].default

    plain = bpy.data.meshes.new("My Tree")
    faces = [polygon.vertices[:] for polygon in tree.data.polygons]
    plain.from_pydata([vertex.co[:] for vertex in tree.data.vertices], [], faces)
    bpy.data.objects.remove(tree)
    context.scene.collection.objects.link(own := bpy.data.objects.new(plain.name, plain))
    own.select_set(True)
    context.view_layer.objects.active = own
    act(OPERATORS.acron_wind.add_wind, species="oak")
    wind.show_skeleton = True
    yield from show_only("tree", "any_plant", "corrections")
    _, top, right, _ = filled_sidebar()
    yield from screenshot("skeleton", (TREE[0], top, right, TREE[3]))


def begin() -> Waits:
    yield from Hands().press("ESC")  # A new profile's splash screen.
    space = viewport().spaces.active
    space.show_region_ui, space.show_gizmo, overlay = True, False, space.overlay
    overlay.show_floor = overlay.show_ortho_grid = overlay.show_axis_x = overlay.show_axis_y = False
    overlay.show_axis_z = overlay.show_cursor = overlay.show_outline_selected = False
    overlay.show_text = False
    face((0, 0, 500))  # At nothing, so that no plant shows behind a panel.


def follow() -> None:
    """In the Blender that has the window."""
    blender.register()
    for name in dir(bpy.types):
        if name.startswith("ACRON_WIND_PT_"):
            panels[name.removeprefix("ACRON_WIND_PT_")] = getattr(bpy.types, name)
    steps = begin(), of_a_tree(), of_a_forest(), of_the_wind()
    perform(wait for step in steps for wait in step)


if __name__ == "__main__":
    with TemporaryDirectory() as temporary:
        open_blender(Path(temporary), "panels")
