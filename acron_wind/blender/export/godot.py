"""The files that make an exported model sway in Godot 4."""

import json
import shutil
from pathlib import Path

from ...arguments import MODEL_SUFFIXES
from ...resources import SHADERS

FOLDER = "acron_wind"
_SOURCES = {
    "wind.gdshaderinc": SHADERS / "wind.glsl",
    "tree.gdshader": SHADERS / "godot" / "tree.gdshader",
    "sway.gd": SHADERS / "godot" / "sway.gd",
}

_SCENE = """\
[gd_scene format=3]

[ext_resource type="PackedScene" path={model} id="model"]
[ext_resource type="Script" path="{folder}/sway.gd" id="sway"]

[node name="Tree" type="Node3D"]
script = ExtResource("sway")

[node name="Model" parent="." instance=ExtResource("model")]
"""


def draft_support(model: Path, draft: Path) -> None:
    """Write the files that go beside a model into a draft folder.

    The artist may have edited one that is there already, so that is left alone.
    """
    (draft / FOLDER).mkdir()
    for name, source in _SOURCES.items():
        if not (model.parent / FOLDER / name).exists():
            shutil.copyfile(source, draft / FOLDER / name)
    scene = model.with_suffix(".tscn")
    untouched = [_scene(model.with_suffix(suffix)) for suffix in MODEL_SUFFIXES]
    if not scene.exists() or scene.read_bytes() in untouched:
        (draft / scene.name).write_bytes(_scene(model))


def _scene(model: Path) -> bytes:
    return _SCENE.format(model=json.dumps(model.name, ensure_ascii=False), folder=FOLDER).encode()
