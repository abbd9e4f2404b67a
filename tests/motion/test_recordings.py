"""The script that turns a folder of animated files into arrays for training."""

import runpy
import sys

import bpy
import numpy as np
import pytest

from support.directing import flag
from support.outside import PROJECT

SCRIPT = PROJECT / "scripts/in_blender/dump_clips.py"
EXPORTERS = {"wave.glb": bpy.ops.export_scene.gltf, "wave.fbx": bpy.ops.export_scene.fbx}


@pytest.mark.parametrize("name", EXPORTERS)
def test_a_files_animation_is_recorded_in_the_world(tmp_path, monkeypatch, name):
    obj = flag()
    for frame in range(1, 21):
        obj.location.z = 0.1 * frame
        obj.keyframe_insert("location", frame=frame)
    (source := tmp_path / "models" / "flags").mkdir(parents=True)
    EXPORTERS[name](filepath=str(source / name))
    monkeypatch.setattr(sys, "argv", ["", str(source.parent), str(tmp_path / "out")])
    monkeypatch.syspath_prepend(PROJECT)
    runpy.run_path(str(SCRIPT), run_name="__main__")

    arrays = dict(np.load(tmp_path / "out" / "flags_wave.npz"))
    assert len(arrays.pop("triangles")) == 2 * 12 * 20
    (clip,) = arrays.values()
    assert clip[..., 2].min(axis=1) == pytest.approx(0.1 * np.arange(1, 21), abs=1e-3)
    assert np.ptp(clip[0], axis=0) == pytest.approx([2, 0, 1.2], abs=1e-3)
