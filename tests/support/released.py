"""Plants as a release saved them."""

import json

import bpy
import numpy as np
import pytest

from release_notes import contents_of, images_of, played

from .outside import PROJECT
from .owned import select

MILLIMETRE = 0.001


def tree_with_billboard():
    """Selected, with the levels that 0.1 made. They end in crossed planes."""
    bpy.ops.wm.open_mainfile(filepath=str(PROJECT / "tests" / "released" / "0.1" / "levels.blend"))
    select(tree := bpy.data.objects["Levelled"])
    return tree


class SavedFile:
    """One of the release's files, in a copy of its folder."""

    def __init__(self, folder, name):
        self.path = folder / f"{name}.blend"
        self.noted = json.loads(self.path.with_suffix(".json").read_text())
        with np.load(self.path.with_suffix(".npz")) as arrays:
            self.arrays = dict(arrays)

    def open(self):
        bpy.ops.wm.open_mainfile(filepath=str(self.path))
        return self

    def errors(self):
        """By object, the furthest that anything now plays from where it did."""
        now, errors = played(), {}
        for key, then in self.arrays.items():
            name, kind = key.split(":")
            if kind != "rest":
                error = np.linalg.norm(now[key] - then, axis=-1).max()
                errors[name] = max(error, errors.get(name, 0))
        assert errors
        return errors

    def assert_plays(self, but=()):
        errors = self.errors()
        assert not {n: e for n, e in errors.items() if n not in but and not e < MILLIMETRE}

    def assert_whole(self):
        for name, contents in self.noted["objects"].items():
            assert contents_of(bpy.data.objects[name]) == contents, name
            if contents["type"] == "MESH":
                self.assert_rests(name)
        for name, images in self.noted["materials"].items():
            assert images_of(bpy.data.materials[name]) == images
        assert_settings(bpy.context.scene.acron_wind, self.noted["wind"])
        for name, settings in self.noted["settings"].items():
            assert_settings(bpy.data.objects[name].acron_wind, settings)


def assert_settings(group, noted):
    values = {path: group.path_resolve(path) for path in noted}
    found = {path: getattr(value, "name", value) for path, value in values.items()}
    assert found == pytest.approx(noted)


def take(name):
    select(obj := bpy.data.objects[name])
    return obj


def change(tree, **values):
    for name, value in values.items():
        setattr(tree.acron_wind, name, value)
        assert tree.acron_wind.refusal == ""
