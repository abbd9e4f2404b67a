"""What a tree remembers of its export, and what a second export leaves alone."""

import shutil

import bpy
import pytest

from acron_wind.blender.ui.export import _last_reports
from acron_wind.core.resources import SHADERS
from support.gltf import Glb
from support.outside import validate_gltf
from support.scene import export, grow

operators = bpy.ops.acron_wind


def names_in(path):
    found = Glb(path).json
    return {
        kind: sorted(part["name"] for part in found[kind])
        for kind in ("nodes", "meshes", "materials", "images")
    }


def files_in(folder):
    return sorted(file.relative_to(folder) for file in folder.rglob("*"))


def test_one_click_repeats_an_export_under_the_same_names(tmp_path):
    palm, oak = grow("palm", detail="MOBILE"), grow("oak", detail="MOBILE")
    palm.select_set(True)
    path = export(tmp_path / "game" / "trees.glb", target="UNITY", collider=True)
    names, files, before = names_in(path), files_in(path.parent), path.read_bytes()

    oak.name, oak.acron_wind.seed, oak.acron_wind.season = "Renamed", 2, "AUTUMN"
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "trees.blend"))
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "trees.blend"))
    bpy.data.objects["Palm"].select_set(False)
    assert operators.re_export() == {"FINISHED"}
    assert path.read_bytes() != before
    assert (names_in(path), files_in(path.parent)) == (names, files)
    assert bpy.context.object.name == "Renamed"


def test_a_duplicate_does_not_take_its_originals_place(tmp_path):
    original = grow("palm", detail="MOBILE")
    path = export(tmp_path / "palm.glb")
    names = names_in(path)
    bpy.ops.object.duplicate()
    with pytest.raises(RuntimeError, match="has not been exported itself"):
        operators.re_export()
    original.name = "Renamed"
    bpy.context.object.select_set(False)
    original.select_set(True)
    operators.re_export()
    assert names_in(path) == names


def test_a_tree_stays_in_one_file_when_it_also_goes_to_another(tmp_path):
    first, second = grow("palm", detail="MOBILE"), grow("palm", detail="MOBILE", seed=2)
    first.select_set(True)
    names = names_in(export(tmp_path / "both.glb"))
    first.select_set(False)
    export(tmp_path / "second.glb")
    first.select_set(True)
    second.select_set(False)
    operators.re_export()
    assert names_in(tmp_path / "both.glb") == names


def test_a_copy_of_a_project_exports_into_itself(tmp_path):
    grow("palm", detail="MOBILE")
    original = export(tmp_path / "old" / "game" / "palm.glb")
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "old" / "palm.blend"))
    shutil.copytree(tmp_path / "old", tmp_path / "new", ignore=shutil.ignore_patterns("game"))
    original.write_text("the original's")
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "new" / "palm.blend"))
    operators.re_export()
    assert Glb(tmp_path / "new" / "game" / "palm.glb").json["meshes"]
    assert original.read_text() == "the original's"


@pytest.mark.parametrize("copy", [False, True])
def test_saving_the_blend_elsewhere_leaves_the_export_where_it_is(tmp_path, copy):
    grow("palm", detail="MOBILE")
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "palm.blend"))
    export(tmp_path / "palm.glb").unlink()
    (tmp_path / "elsewhere").mkdir()
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "elsewhere" / "palm.blend"), copy=copy)
    operators.re_export()
    assert list(tmp_path.rglob("*.glb")) == [tmp_path / "palm.glb"]


def test_a_tree_that_was_dropped_from_a_file_does_not_overwrite_it(tmp_path):
    first, second = grow("palm", detail="MOBILE"), grow("palm", detail="MOBILE", seed=2)
    first.select_set(True)
    export(tmp_path / "both.glb")
    first.select_set(False)
    export(tmp_path / "both.glb")
    first.select_set(True)
    second.select_set(False)
    with pytest.raises(RuntimeError, match="has not been exported"):
        operators.re_export()


def test_godot_names_the_root_after_the_file_and_keeps_the_textures_that_it_has(tmp_path):
    grow("palm", detail="MOBILE")
    whole = Glb(export(tmp_path / "whole.glb"))
    (tmp_path / "palm v1.2_palm_bark_colour.png").touch()
    model, parts = export(tmp_path / "palm v1.2.glb", target="GODOT"), tmp_path / "palm v1.2_parts"
    assert '[node name="palm v1_2" type="Node3D"]' in model.with_suffix(".tscn").read_text()
    assert validate_gltf(model)["numErrors"] == 0
    for image, source in zip(Glb(model).json["images"], whole.json["images"], strict=True):
        file = parts / f"{image['name']}.png"
        assert file.exists() == ("uri" in image) == (image["name"] != "palm_bark_colour")
        assert Glb(model).image(image) == whole.image(source)
    assert (Glb(model).positions() == whole.positions()).all()

    (settings := parts / "palm_leaves_colour.png.import").write_text("mine")
    operators.re_export()
    assert settings.read_text() == "mine"
    (tmp_path / "palm v1.2.glb.import").write_text("[params]\ngltf/embedded_image_handling=2\n")
    operators.re_export()
    assert not any("uri" in image for image in Glb(model).json["images"])


def test_the_panel_keeps_what_the_last_export_said_until_the_next(tmp_path):
    (tmp_path / "project.godot").touch()
    grow("bush", detail="MOBILE").acron_wind.style = "LOW_POLY"
    bpy.context.scene.acron_wind.snow = 1  # A script's target is Generic, which has no snow.
    model = export(tmp_path / "bush.glb")
    assert list(_last_reports.values()) == ["INFO", "WARNING"]
    assert [text[:8] for text in _last_reports] == ["Exported", "The snow"]
    bpy.context.scene.acron_wind.snow = 0
    operators.re_export()
    assert _last_reports == {f"Exported {model}": "INFO"}
    with pytest.raises(RuntimeError, match="must end in"):
        export(tmp_path / "bush.obj")
    assert list(_last_reports.values()) == ["ERROR"]


def test_edited_files_are_kept_and_untouched_ones_renewed(tmp_path, capfd):
    tree = grow("oak", detail="MOBILE")
    export(tmp_path / "oak.gltf", target="GODOT")
    scene, shader = tmp_path / "oak.tscn", tmp_path / "acron_wind" / "tree.gdshader"
    bark, leaves = (
        tmp_path / "oak_textures" / f"oak_{part}_colour.png" for part in ("bark", "leaves")
    )
    summer = leaves.read_bytes()
    for edited in (shader, bark):
        edited.write_text("mine")
    scene.write_bytes(scene.read_bytes().replace(b"\n", b"\r\n"))  # As git does on Windows.

    bpy.context.scene.acron_wind.speed, tree.acron_wind.season = 11, "AUTUMN"
    operators.re_export()
    assert shader.read_text() == bark.read_text() == "mine"
    assert "Kept your edits to tree.gdshader, oak_bark_colour.png" in capfd.readouterr().out
    assert "speed = 11" in scene.read_text()
    assert leaves.read_bytes() != summer

    shader.unlink()
    operators.re_export()
    assert shader.read_bytes() == (SHADERS / "godot" / "tree.gdshader").read_bytes()


def test_a_file_that_was_there_first_is_kept(tmp_path):
    grow("palm", detail="MOBILE")
    (tmp_path / "palm.tscn").write_text("a level")
    export(tmp_path / "palm.glb", target="GODOT")
    assert (tmp_path / "palm.tscn").read_text() == "a level"


def save(path):
    path.parent.mkdir(exist_ok=True)
    bpy.ops.wm.save_as_mainfile(filepath=str(path))


def project(folder, species="palm", model="tree.glb", blend="scene.blend", **options):
    """A new .blend with one tree, exported beside it and saved."""
    bpy.ops.wm.read_homefile(use_empty=True)
    grow(species, detail="MOBILE")
    save(folder / blend)
    export(folder / model, **options)
    bpy.ops.wm.save_mainfile()
    return folder / model


def contents(folder):
    return {file: file.read_bytes() for file in folder.rglob("*") if file.is_file()}


def re_export(tree):
    """With another seed, so that whatever it writes shows."""
    bpy.ops.object.select_all(action="DESELECT")
    tree.select_set(True)
    tree.acron_wind.seed += 1
    operators.re_export()


def is_held_back(tree, folder, capfd):
    before = contents(folder)
    re_export(tree)
    return contents(folder) == before and "Nothing was replaced" in capfd.readouterr().out


def is_renewed(tree, model):
    before = model.read_bytes()
    re_export(tree)
    return model.read_bytes() != before


@pytest.mark.parametrize("way", ["append", "link", "paste"])
def test_a_tree_from_another_project_goes_back_to_its_own_file(tmp_path, way):
    project(tmp_path / "old")
    (tmp_path / "old").rename(tmp_path / "a")
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "a" / "scene.blend"))
    bpy.ops.view3d.copybuffer()
    theirs = project(tmp_path / "b", "bush").read_bytes()
    if way == "paste":
        bpy.ops.view3d.pastebuffer()
    else:
        getattr(bpy.ops.wm, way)(directory=f"{tmp_path}/a/scene.blend/Object", filename="Palm")
    bpy.ops.wm.save_mainfile()
    bpy.ops.wm.revert_mainfile()
    bpy.ops.object.make_local(type="ALL")
    assert is_renewed(bpy.data.objects["Palm"], tmp_path / "a" / "tree.glb")
    assert (tmp_path / "b" / "tree.glb").read_bytes() == theirs


def test_an_appended_tree_does_not_drop_the_others_from_its_file(tmp_path, capfd):
    grow("palm", detail="MOBILE")
    grow("palm", detail="MOBILE", seed=2)
    bpy.ops.object.select_all(action="SELECT")
    export(tmp_path / "both.glb")
    save(tmp_path / "both.blend")
    bpy.ops.wm.read_homefile(use_empty=True)
    bpy.ops.wm.append(directory=f"{tmp_path}/both.blend/Object", filename="Palm")
    assert is_held_back(bpy.data.objects["Palm"], tmp_path, capfd)


def test_a_tree_pasted_beside_its_original_leaves_the_file_to_that(tmp_path, capfd):
    model = project(tmp_path)
    bpy.ops.view3d.copybuffer()
    bpy.ops.view3d.pastebuffer()
    assert is_held_back(bpy.data.objects["Palm.001"], tmp_path, capfd)
    assert is_renewed(bpy.data.objects["Palm"], model)


@pytest.mark.parametrize("reopen", [False, True])
@pytest.mark.parametrize("original", ["deleted", "renamed", "in another scene"])
def test_a_duplicate_never_inherits_the_file(tmp_path, original, reopen):
    before = project(tmp_path).read_bytes()
    first = bpy.context.object
    bpy.ops.object.duplicate()
    if original == "deleted":
        bpy.data.objects.remove(first)
    elif original == "renamed":
        first.name = "Renamed"
    else:
        first.users_collection[0].objects.unlink(first)
        bpy.data.scenes.new("Other").collection.objects.link(first)
    bpy.context.object.name = "Palm"
    if reopen:
        bpy.ops.wm.save_mainfile()
        bpy.ops.wm.revert_mainfile()
    with pytest.raises(RuntimeError, match="has not been exported itself"):
        re_export(bpy.context.object)
    assert (tmp_path / "tree.glb").read_bytes() == before


@pytest.mark.parametrize("other", ["another .blend", "save as", "same textures"])
def test_what_another_blend_has_written_since_is_left_alone(tmp_path, capfd, other):
    project(tmp_path, model="tree.gltf")
    if other == "save as":
        save(tmp_path / "variant.blend")
        bpy.context.object.acron_wind.seed = 7
        assert is_renewed(bpy.context.object, tmp_path / "tree.bin")
    elif other == "another .blend":
        project(tmp_path, "bush", "tree.gltf", "other.blend")
    else:
        bpy.ops.wm.read_homefile(use_empty=True)
        grow("palm", detail="MOBILE").data.materials[0].node_tree.nodes["Colour"].image.scale(8, 8)
        export(tmp_path / "tree.fbx", target="UNREAL")
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "scene.blend"))
    assert is_held_back(bpy.context.object, tmp_path, capfd)


@pytest.mark.parametrize("name", ["tree.gltf", "tree.bin", "tree_axes.png"])
def test_a_file_that_the_artist_has_put_there_takes_an_export(tmp_path, capfd, name):
    model = project(tmp_path, model="tree.gltf", motion="PIVOT_PAINTER")
    (tmp_path / name).write_text("mine")
    assert is_held_back(bpy.context.object, tmp_path, capfd)
    export(model, motion="PIVOT_PAINTER")
    assert is_renewed(bpy.context.object, tmp_path / "tree.bin")


@pytest.mark.parametrize("has_ledger", [False, True])
def test_a_project_that_is_checked_out_elsewhere_goes_on(tmp_path, has_ledger):
    model = project(tmp_path / "old", model="tree.gltf", target="GODOT")
    if has_ledger:
        re_export(bpy.context.object)  # And it is not saved.
    model.write_bytes(model.read_bytes().replace(b"\n", b"\r\n"))
    left_out = shutil.ignore_patterns("" if has_ledger else ".acron_wind")
    shutil.copytree(tmp_path / "old", tmp_path / "new", ignore=left_out)
    before = contents(tmp_path / "old")
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "new" / "scene.blend"))
    bpy.context.object.acron_wind.seed = 7
    assert is_renewed(bpy.context.object, tmp_path / "new" / "tree.bin")
    assert contents(tmp_path / "old") == before


@pytest.mark.parametrize("again", ["export", "re_export"])
def test_it_goes_on_after_an_undo(tmp_path, again):
    model = project(tmp_path)
    bpy.ops.ed.undo_push()
    bpy.context.object.acron_wind.seed = 7
    export(model) if again == "export" else operators.re_export()
    bpy.ops.ed.undo_push()
    bpy.ops.ed.undo()
    assert bpy.context.object.acron_wind.seed != 7
    assert is_renewed(bpy.context.object, model)


@pytest.mark.parametrize("is_replaced", [False, True])
def test_an_export_that_was_remembered_without_digests_is_known_by_its_trees(
    tmp_path, capfd, is_replaced
):
    other = project(tmp_path / "other", "bush")
    model = project(tmp_path / "own")
    (entry,) = bpy.context.object["acron_wind_exports"]["entries"].values()
    del entry["digests"], entry["is_alone"], entry["is_duplicate"]
    shutil.rmtree(tmp_path / "own" / ".acron_wind")
    if is_replaced:
        shutil.copy(other, model)
        assert is_held_back(bpy.context.object, tmp_path, capfd)
    else:
        assert is_renewed(bpy.context.object, model)
