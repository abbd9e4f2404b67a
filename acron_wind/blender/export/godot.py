"""The files that make an exported model sway in Godot 4."""

import json
from pathlib import Path

from ...resources import SHADERS

FOLDER = "acron_wind"

_SCENE = """\
[gd_scene format=3]

[ext_resource type="PackedScene" path={model} id="model"]
[ext_resource type="Script" path="{folder}/sway.gd" id="sway"]

[node name="Tree" type="Node3D"]
script = ExtResource("sway")

[node name="Model" parent="." instance=ExtResource("model")]
"""


def support_files(model: Path) -> dict[str, str]:
    """Each file's text, by its path from the model's folder."""
    sources = {
        "wind.gdshaderinc": SHADERS / "wind.glsl",
        "tree.gdshader": SHADERS / "godot" / "tree.gdshader",
        "sway.gd": SHADERS / "godot" / "sway.gd",
    }
    files = {f"{FOLDER}/{name}": path.read_text(encoding="utf-8") for name, path in sources.items()}
    scene = _SCENE.format(model=json.dumps(model.name, ensure_ascii=False), folder=FOLDER)
    return files | {f"{model.stem}.tscn": scene}
