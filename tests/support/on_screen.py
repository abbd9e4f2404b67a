"""Run by a Blender with a window: it exports through the file browser, and presses Esc."""

import json
import os
import sys
import traceback
from pathlib import Path

import bpy

FOLDER, OPERATORS = Path(sys.argv[-1]), bpy.ops.acron_wind
WINDOW = bpy.context.window_manager.windows[0]


def installed(suffix):
    return next(module for name, module in sys.modules.items() if name.endswith(suffix))


def state():
    kinds = "objects", "meshes", "materials", "images", "scenes", "collections", "armatures"
    files = {file.name: file.stat().st_mtime_ns for file in FOLDER.glob("*")}
    return [WINDOW.scene.name, *(sorted(getattr(bpy.data, kind).keys()) for kind in kinds), files]


def until_done():
    yield
    while WINDOW.modal_operators:
        yield


def stopped(operator):
    """Once it has made an object. Returns the state before and after."""
    before = state()
    with bpy.context.temp_override(window=WINDOW):
        assert operator("INVOKE_DEFAULT") == {"RUNNING_MODAL"}
    while state()[1] == before[1]:
        yield
    yield from escape()
    return before, state()


def escape():
    for value in ("PRESS", "RELEASE"):
        WINDOW.event_simulate("ESC", value)
    yield from until_done()


def shape():
    tree = WINDOW.view_layer.objects.active
    return [tree.acron_wind.detail, len(tree.data.vertices)]


def film_chosen():
    """As in the panel, which takes an undo step at once."""
    with installed("store.changes").dragging():
        WINDOW.view_layer.objects.active.acron_wind.detail = "FILM"
    in_window(bpy.ops.ed.undo_push)
    while not WINDOW.modal_operators:
        yield


def in_window(operator):
    with bpy.context.temp_override(window=WINDOW):
        operator()


def changes_of_detail(found):
    in_window(bpy.ops.ed.undo_push)
    mobile = shape()
    yield from film_chosen()
    yield from escape()
    found["stopped detail"] = mobile, shape()
    yield from film_chosen()
    yield from until_done()
    found["detail"] = ["FILM", True], [(film := shape())[0], film[1] > 10 * mobile[1]]
    in_window(bpy.ops.ed.undo)
    found["undone detail"] = mobile, shape()
    in_window(bpy.ops.ed.redo)
    found["redone detail"] = film, shape()


def forest_changed(forest, **values):
    with installed("store.changes").dragging():
        for name, value in values.items():
            setattr(forest, name, value)
    in_window(bpy.ops.ed.undo_push)
    while not WINDOW.modal_operators:
        yield


def changes_of_a_forest(found):
    def settings():
        return bpy.data.objects["Forest"].acron_wind.forest

    def mix():
        return [settings().variants, len(settings().kinds[0].prototypes), state()[1]]

    in_window(lambda: bpy.ops.mesh.primitive_grid_add(size=9))
    in_window(
        lambda: OPERATORS.scatter_forest(species="grass", count=9, variants=1, detail="MOBILE")
    )
    in_window(bpy.ops.ed.undo_push)
    one = mix()
    yield from forest_changed(settings(), variants=4)
    yield from escape()
    found["stopped variants"] = one, mix()
    yield from forest_changed(settings(), variants=4)
    yield from until_done()
    found["variants"] = [4, 4], mix()[:2]
    in_window(bpy.ops.ed.undo)
    found["undone variants"] = one, mix()


def browse(browser, found):
    """From the Unity project that it opened in. The Godot project round them is the last."""
    area, seen = browser.screen.areas[0], []
    for folder in ("unity/Assets", "unreal", "..", "."):
        if seen:
            with bpy.context.temp_override(window=browser, area=area):
                bpy.ops.file.select_bookmark(dir=str((FOLDER / folder).resolve()))
        yield
        dialog = area.spaces.active
        seen.append(f"{dialog.active_operator.target} {dialog.params.filename}")
    found["followed"] = (
        seen,
        ["UNITY birch.fbx", "UNREAL birch.fbx", "GENERIC birch.glb", "GODOT birch.glb"],
    )
    dialog.active_operator.target = "GODOT"
    for folder in ("unreal", "."):
        with bpy.context.temp_override(window=browser, area=area):
            bpy.ops.file.select_bookmark(dir=str((FOLDER / folder).resolve()))
        found[f"chosen in {folder}"] = dialog.active_operator.target, "GODOT"


def clicks(found):
    with bpy.context.temp_override(window=WINDOW):
        OPERATORS.grow_tree(species="birch", detail="MOBILE")
        path = str(FOLDER / "unity" / "Assets" / "tree.glb")
        OPERATORS.export("INVOKE_DEFAULT", filepath=path, motion="SKELETON", lods=True, bones=20)
    while (browser := bpy.context.window_manager.windows[-1]) == WINDOW:
        yield
    yield from range(5)  # It must have been drawn.
    yield from browse(browser, found)
    with bpy.context.temp_override(window=browser, area=browser.screen.areas[0]):
        bpy.ops.file.execute()
    while not (FOLDER / "birch.glb").exists():
        found["ran_on"] |= bool(WINDOW.modal_operators)
        yield
    yield from until_done()
    for name in ("re_export", "make_levels"):
        found[name] = yield from stopped(getattr(OPERATORS, name))
    yield from changes_of_detail(found)
    yield from changes_of_a_forest(found)


def tick(steps, found):
    try:
        next(steps)
        return 0.05
    except StopIteration:
        print("FOUND", json.dumps(found), flush=True)
    except Exception:
        traceback.print_exc()
    os._exit(0)


bpy.context.preferences.view.show_splash = False
installed("ui.background").TICK = 0.01  # Work that is over within a tick cannot be stopped.
FOUND = {"ran_on": False}
STEPS = clicks(FOUND)
bpy.app.timers.register(lambda: tick(STEPS, FOUND), first_interval=0.5)
