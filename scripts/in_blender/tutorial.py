"""Follow docs/tutorial.md by mouse in a new profile, and take its screenshots: tutorial.py FOLDER

The willow is exported into FOLDER, to open in Godot. It needs Xvfb, and a Blender with a window.
The buttons' places are those of Blender 5.2, so each step checks that its click did its work.
"""

import sys
from math import radians
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, cast

import bpy
from mathutils import Euler

from build import build_zip
from hands import Hands, Waits, open_blender, perform, screenshot, until_idle, window

VIEW = 70, 28, 1150, 903
"""The viewport with its sidebar."""
IN_VIEW = 600, 600
GROW_TREE = 1030, 179

hands = Hands()
context: Any = bpy.context


def viewport() -> Any:
    return next(area for area in window().screen.areas if area.type == "VIEW_3D")


def look(turn: float, centre: tuple[float, float, float], distance: float) -> None:
    """From a little above, `turn` degrees round from the front."""
    view = viewport().spaces.active.region_3d
    view.view_rotation = Euler((radians(82), 0, radians(turn))).to_quaternion()
    view.view_location, view.view_distance = centre, distance


def delete_selected() -> Waits:
    yield from hands.point(*IN_VIEW)
    yield from hands.press("DEL")


def install(archive: str) -> Waits:
    yield from hands.press("ESC")  # A new profile's splash screen.
    yield from hands.point(500, 350)
    with context.temp_override(window=window(), area=viewport()):  # What a dropped zip calls.
        cast(Any, bpy.ops).extensions.package_install_files("INVOKE_DEFAULT", url=archive)
    yield from screenshot("tutorial-install", (100, 285, 680, 550), (338, 431, 542, 452))
    yield from hands.click(440, 441)
    yield from until_idle()
    assert hasattr(context.scene, "acron_wind")


def grow_oak() -> Waits:
    yield from delete_selected()
    yield from hands.press("N")
    yield from hands.click(1135, 292)
    tab, grow = (1126, 250, 1145, 334), (957, 164, 1089, 193)
    yield from screenshot("tutorial-tab", (740, 28, 1150, 490), tab, grow)
    yield from hands.click(975, 40)  # Overlays
    yield from hands.click(*GROW_TREE)
    yield from until_idle()
    assert context.object.name == "Oak"
    look(66, (1.2, 2.8, 10), 37)
    yield from screenshot("panel", VIEW)


def grow_willow() -> Waits:
    yield from delete_selected()
    yield from hands.click(908, 155)
    yield from screenshot("tutorial-species", (366, 82, 1394, 650), (505, 495, 626, 636))
    yield from hands.click(565, 555)
    yield from hands.click(*GROW_TREE)
    yield from until_idle()
    assert context.object.name == "Willow"
    look(0, (2.6, 0, 6), 34)


def raise_wind() -> Waits:
    yield from hands.click(1000, 637)
    yield from screenshot("tutorial-wind", (70, 200, 1150, 955), (876, 788, 1108, 809))
    yield from hands.click(960, 799)
    assert context.scene.acron_wind.speed > 10
    yield from hands.point(*IN_VIEW)
    yield from hands.press("SPACE")
    assert window().screen.is_animation_playing
    yield from hands.press("ESC")


def tune() -> Waits:
    yield from hands.fill(1000, 318, "12")
    yield from hands.fill(1000, 386, "2.5")
    assert context.object.acron_wind.height == 12
    sliders = (874, 308, 1110, 328), (874, 376, 1110, 396)
    yield from screenshot("tutorial-sliders", (70, 200, 1150, 780), *sliders)


def make_levels() -> Waits:
    for header in (848, 537, 218, 766):  # Open Fine Tuning, close two above it, open the levels.
        yield from hands.click(950, header)
        yield from until_idle()
    yield from hands.click(990, 819)
    yield from until_idle()
    assert len(context.object.children) == 3
    look(0, (34, 0, 24), 72)
    yield from hands.point(950, 715)
    for _ in range(4):
        yield from hands.press("WHEELDOWNMOUSE")
    yield from screenshot("tutorial-levels", (70, 520, 1150, 810), (874, 712, 1088, 733))
    yield from hands.press("HOME")


def export(folder: Path) -> Waits:
    yield from hands.click(1060, 305)  # In Browser
    yield from until_idle()
    assert any(Path(bpy.app.tempdir).glob("*/preview.html"))
    yield from hands.click(935, 305)
    yield from until_idle()
    window().screen.areas[0].spaces.active.params.directory = bytes(folder)
    yield from hands.click(1026, 62)
    yield from hands.click(1000, 109)
    yield from screenshot("tutorial-export", (962, 52, 1208, 226), (1066, 62, 1200, 84))
    yield from hands.click(1030, 603)
    yield from until_idle()
    assert (folder / "willow.tscn").exists()
    written = (folder / "willow.glb").stat().st_mtime_ns
    yield from hands.click(990, 327)  # Re-export
    yield from until_idle()
    assert (folder / "willow.glb").stat().st_mtime_ns > written


def follow(archive: str, folder: str) -> None:
    """In the Blender that has the window."""
    view = context.preferences.view
    view.show_tooltips, view.smooth_view = False, 0
    steps = install(archive), grow_oak(), grow_willow(), raise_wind(), tune(), make_levels()
    perform(wait for step in (*steps, export(Path(folder))) for wait in step)


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    (project := Path(sys.argv[1]).resolve()).mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory() as temporary:
        open_blender(Path(temporary), "tutorial", build_zip(Path(temporary)), project)
