"""A scene that is open in real Godot's editor follows each new export by itself."""

import json
import shutil
from pathlib import Path

import bpy
import pytest

from support.forests import ground, scatter
from support.godot import KILLED, godot
from support.owned import select
from support.scene import export, grow, positions

PLUGIN = '[plugin]\nname="probe"\ndescription=""\nauthor=""\nversion=""\nscript="editor_probe.gd"\n'
PROJECT = """config_version=5
[editor_plugins]
enabled=PackedStringArray("res://addons/probe/plugin.cfg")
"""
LEVEL = """[gd_scene format=3]
[ext_resource type="PackedScene" path="tree.tscn" id="tree"]
[ext_resource type="PackedScene" path="wood.tscn" id="wood"]
[ext_resource type="Script" path="acron_wind/grove.gd" id="grove"]
[sub_resource type="MultiMesh" id="one"]
transform_format = 1
instance_count = 1
buffer = PackedFloat32Array(1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0)
[node name="Level" type="Node3D"]
[node name="Tree" parent="." instance=ExtResource("tree")]
lod_distance = 7.0
[node name="Wood" parent="." instance=ExtResource("wood")]
[node name="Grove" type="MultiMeshInstance3D" parent="."]
multimesh = SubResource("one")
script = ExtResource("grove")
tree = ExtResource("tree")
"""


def run_editor(project, exports):
    (plugin := project / "addons" / "probe").mkdir(parents=True)
    shutil.copy(Path(__file__).with_name("editor_probe.gd"), plugin)
    (plugin / "plugin.cfg").write_text(PLUGIN)
    (project / "project.godot").write_text(PROJECT)
    (project / "level.tscn").write_text(LEVEL)
    (project / "job.json").write_text(json.dumps({"exports": list(map(str, exports))}))
    godot(project, "--headless", "--editor", status=KILLED)
    return json.loads((project / "found.json").read_text())


def test_an_open_scene_follows_new_shapes_places_seasons_and_falling_leaves(tmp_path):
    tree, weather = grow("birch", detail="MOBILE"), bpy.context.scene.acron_wind
    tree.acron_wind.style, tree.acron_wind.height = "LOW_POLY", 8
    ground(20)
    tree.select_set(True)
    forest = scatter(6, species="")
    folder, exports, expected = tmp_path / "blender", [], []

    def export_both():
        for obj, name in ((tree, "tree"), (forest.obj, "wood")):
            select(obj)
            export(folder / f"{name}.glb", target="GODOT")
        exports.append(shutil.copytree(folder, tmp_path / f"export{len(exports)}"))
        height = pytest.approx(positions(tree.data)[:, 2].max(), abs=0.01)
        wind = pytest.approx([weather.speed, weather.year, weather.snow], abs=1e-5)
        expected.append((height, len(forest.numbers()), wind))

    export_both()
    # An edited scene is kept, with the weather that it was written with.
    with (folder / "wood_prototypes.tscn").open("a") as scene:
        scene.write("\n")
    tree.acron_wind.height, forest.settings.count, weather.year = 5, 9, 0.85
    tree.acron_wind.falling.enabled = forest.obj.acron_wind.falling.enabled = True
    select(forest.obj)
    bpy.ops.acron_wind.update_prototypes()
    export_both()
    # These leave the models as they are, so that Godot imports nothing.
    weather.speed, weather.year, weather.snow = 13, 0.86, 0.25
    tree.acron_wind.falling.carpet *= 2
    forest.obj.acron_wind.falling.enabled = False
    export_both()

    found = run_editor(exports[0], exports[1:])
    for seen, (height, plants, wind) in zip(found, expected, strict=True):
        assert all(height in each["heights"] for each in seen.values())
        assert [each["winds"] for each in seen.values()] == [[wind]] * 3
        assert seen["Wood"]["plants"] == plants
    assert [bool(seen["Wood"]["falling"]) for seen in found] == [False, True, False]
    none, thin, thick = (max(seen["Tree"]["falling"], default=0) for seen in found)
    assert (none, thick) == (0, pytest.approx(2 * thin, rel=0.01))
    assert thin > 0
    saved = (exports[0] / "saved.tscn").read_text()
    assert "lod_distance = 7.0" in saved
    assert not any(stale in saved for stale in ("cull_margin", "year", "Falling"))
