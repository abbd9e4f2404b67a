from concurrent.futures import CancelledError

import bpy
import numpy as np
import pytest

from acron_wind.blender import command
from acron_wind.blender.grow.asset_library import LibraryBuild
from acron_wind.blender.plant.model import Plant
from acron_wind.core.resources import PRESETS
from support.looks import edit, image_of, pixels_of
from support.own_looks import barked_tree
from support.scene import evaluated, furthest, grow, positions, predicted

SPROUT = "[shape]\nheight = 1\n[limbs]\ncount = 3\n[branches]\ncount = 0"


@pytest.fixture
def libraries():
    listed = bpy.context.preferences.filepaths.asset_libraries
    before = len(listed)
    yield listed
    while len(listed) > before:
        listed.remove(listed[-1])


def append(path, name):
    before = set(bpy.context.scene.objects)
    bpy.ops.wm.append(directory=f"{path}/Object/", filename=name)
    (tree,) = set(bpy.context.scene.objects) - before
    return tree


def counts():
    return [len(kind) for kind in (bpy.data.node_groups, bpy.data.materials, bpy.data.images)]


def test_one_click_gives_trees_that_arrive_as_if_grown(tmp_path, own_folder, libraries):
    barked_tree(tmp_path)
    bpy.ops.acron_wind.export_species(filepath=str(own_folder / "cork.species"))
    edit(grow("bush").data.materials[1])
    folder, before = tmp_path / "my assets", counts()
    bpy.ops.acron_wind.build_asset_library(directory=str(folder), species="bush, cork")
    listed = libraries["Acron Wind"]
    assert (listed.path.rstrip("/"), listed.import_method) == (str(folder), "APPEND")
    assert counts() == before
    assert (folder / "bush.blend").stat().st_size < 5_000_000

    lines = (folder / "blender_assets.cats.txt").read_text().splitlines()
    catalogues = dict(line.split(":")[:2] for line in lines[2:])
    bpy.ops.wm.read_homefile(use_empty=True)
    with bpy.data.libraries.load(str(folder / "bush.blend"), link=True) as (_, into):
        into.objects = ["Bush"]
    (asset,), thumbnail = into.objects, bpy.data.images.load(str(PRESETS / "bush.png"))
    assert catalogues[asset.asset_data.catalog_id] == "Acron Wind/Shrubs and Ground"
    preview = np.array(asset.preview.image_pixels_float)
    np.testing.assert_allclose(preview, pixels_of(thumbnail).ravel(), atol=0.005)

    with bpy.data.libraries.load(str(folder / "cork.blend"), link=True) as (held, into):
        into.images = held.images
    assert "//textures/cork_jpg.jpg" in (paths := [image.filepath for image in into.images])
    assert all(path.startswith("//textures/") for path in paths)

    for name in ("bush", "cork"):
        bpy.ops.wm.read_homefile(use_empty=True)
        first = append(folder / f"{name}.blend", name.title())
        assert "Acron Wind Colours" in bpy.data.materials
        assert all(image.filepath.startswith("//textures/") for image in bpy.data.images)
        assert furthest(evaluated(first, 20), positions(first.data)) > 1e-4
        assert furthest(evaluated(first, 20), predicted(first, 20)) < 1e-3
        before, second, grown = counts(), append(folder / f"{name}.blend", name.title()), grow(name)
        assert counts() == before
        assert first.data.materials[:] == second.data.materials[:] == grown.data.materials[:]
        assert image_of(first, 1).size[0] > 512
        assert Plant(first).record.identity != Plant(second).record.identity
        second.acron_wind.seed = 2
        assert (second.acron_wind.refusal, second.data != first.data) == ("", True)
        np.testing.assert_array_equal(positions(first.data), positions(grown.data))
        assert not np.array_equal(positions(second.data), positions(first.data))


def test_building_again_replaces_only_its_own_unchanged_files(tmp_path, capfd):
    names, folder = ("same", "newer", "edited", "foreign", "broken"), tmp_path / "assets"
    for name in names:
        (tmp_path / f"{name}.toml").write_text(SPROUT)
    (tmp_path / "broken.toml").write_text("[wind]\ndamping = 5")
    folder.mkdir()
    (folder / "foreign.blend").write_bytes(b"mine")
    own_catalogue = "VERSION 1\n0b9a3c6e-0000-4000-8000-000000000001:Rocks:Rocks"
    (folder / "blender_assets.cats.txt").write_text(own_catalogue)
    arguments = ["assets", *(str(tmp_path / f"{name}.toml") for name in names), f"--out={folder}"]
    assert command.run(arguments) == 1
    with (folder / "edited.blend").open("ab") as file:
        file.write(b"work")
    for name in ("newer", "edited"):
        (tmp_path / f"{name}.toml").write_text(SPROUT.replace("= 3", "= 4"))
    before = {
        path: (path.stat().st_mtime_ns, path.read_bytes())
        for path in folder.glob("*.*")
        if path.is_file()
    }

    capfd.readouterr()
    command.run(arguments)
    changed = [p.name for p in before if (p.stat().st_mtime_ns, p.read_bytes()) != before[p]]
    assert (changed, (folder / "foreign.blend").read_bytes()) == (["newer.blend"], b"mine")
    printed = capfd.readouterr().out
    assert printed.count("left alone") == 2 and "damping is 5" in printed
    catalogues = (folder / "blender_assets.cats.txt").read_text()
    assert catalogues.startswith(f"{own_catalogue}\n") and catalogues.count("\n") == 4
    assert not (bpy.data.objects or bpy.data.images)


def test_a_build_that_is_stopped_or_cannot_write_lists_nothing(tmp_path, libraries):
    def stop(_share):
        raise CancelledError

    with pytest.raises(CancelledError):
        LibraryBuild(tmp_path / "assets", []).run(stop)
    (tmp_path / "file").touch()
    with pytest.raises(RuntimeError, match=r"not finished\. Could not write '"):
        bpy.ops.acron_wind.build_asset_library(directory=str(tmp_path / "file"), species="bush")
    assert "Acron Wind" not in libraries
    assert not (tmp_path / "assets").exists()
