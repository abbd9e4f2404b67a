"""Long work in a Blender that has a window, where it runs between events."""

import json
import subprocess
from pathlib import Path

import bpy
import pytest

import support
from support.gltf import Glb
from support.godot import display


@pytest.mark.skipif(not bpy.app.binary_path, reason="the bpy module has no window")
def test_long_work_lets_blender_run_on_and_esc_leaves_all_as_it_was(tmp_path):
    for file in ("project.godot", "unity/ProjectSettings/ProjectVersion.txt", "unreal/a.uproject"):
        (tmp_path / file).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / file).touch()
    (tmp_path / "unity" / "Assets").mkdir()
    script = Path(support.__file__).with_name("on_screen.py")
    options = ["--enable-event-simulate", "--window-geometry", "0", "0", "480", "360"]
    command = [bpy.app.binary_path, *options, "--python", script, "--", tmp_path]
    with display() as env:
        env |= {"WAYLAND_DISPLAY": "", "XDG_RUNTIME_DIR": str(tmp_path)}
        result = subprocess.run(command, env=env, capture_output=True, text=True, timeout=300)
    assert "FOUND" in result.stdout, result.stdout + result.stderr
    assert "Traceback" not in result.stderr
    found = json.loads(result.stdout.partition("FOUND")[2])
    assert found.pop("ran_on")
    assert Glb(tmp_path / "birch.glb").json["animations"]
    for before, after in found.values():
        assert after == before
