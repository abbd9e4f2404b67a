"""Copied, separated, joined and modified plants go out as they play."""

import json
import shutil
from pathlib import Path

import bpy
import numpy as np
import pytest
from mathutils import Matrix

from acron_wind.blender.plant.model import Plant
from acron_wind.trees import Species
from support.fbx import Fbx
from support.gltf import Glb, read_wind_table
from support.gltf_player import skinned, swayed_by_table
from support.outside import validate_gltf
from support.scene import (
    evaluated,
    export,
    furthest,
    grow,
    in_world,
    mismatch,
    nearest,
    positions,
    scene_wind,
)


def linked_copies(tree, count):
    copies = [tree.copy() for _ in range(count)]
    for index, copy in enumerate(copies, 1):
        copy.location.x, copy.rotation_euler.z = 9 * index, index
        bpy.context.collection.objects.link(copy)
    bpy.ops.object.select_all(action="SELECT")
    return copies


def meshes_by_node(path):
    return {node["name"]: node.get("mesh") for node in Glb(path).json["nodes"]}


def test_linked_copies_share_their_levels_and_collider(tmp_path):
    linked_copies(grow("palm", detail="MOBILE"), 2)
    path = export(tmp_path / "palms.glb", lods=True, target="GODOT")
    found, each = meshes_by_node(path), len(Glb(path).json["meshes"])
    assert len(found) == 3 * each
    assert all(found[name.replace(".002", "")] == found[name] for name in found)
    assert validate_gltf(path)["numErrors"] == 0


def test_linked_copies_share_one_geometry_in_fbx(tmp_path):
    linked_copies(grow("palm", detail="MOBILE"), 2)
    path = export(tmp_path / "palms.fbx", collider=True)
    assert path.read_bytes().count(b"\0\1Geometry") == 2
    nodes = Fbx(path).nodes
    assert nodes["Palm.002"].world[:3, 3] == pytest.approx([18, 0, 0], abs=1e-4)
    assert nodes["Palm.002"].materials == ("Palm Bark", "Palm Leaves", "Tree Trim")


def test_unreal_gets_one_mesh_and_a_place_for_each_copy(tmp_path):
    linked_copies(grow("palm", detail="MOBILE"), 1)
    assert list(Fbx(export(tmp_path / "palms.fbx", target="UNREAL")).nodes) == ["Palm"]
    first, copy = json.loads((tmp_path / "palms.unreal.json").read_text())["trees"]
    assert (copy["levels"], copy["instances"]) == (["Palm"], first["instances"])
    assert copy["placement"]["location"] == pytest.approx([900, 0, 0])


def test_copies_share_only_what_is_the_same(tmp_path):
    thin, also_thin, thinner, painted, _ = linked_copies(grow("palm", detail="MOBILE"), 5)
    for copy, ratio in ((thin, 0.8), (also_thin, 0.8), (thinner, 0.5)):
        copy.modifiers.new("Fewer", "DECIMATE").ratio = ratio
    painted.material_slots[0].link = "OBJECT"
    painted.material_slots[0].material = bpy.data.materials.new("Paint")
    assert list(meshes_by_node(export(tmp_path / "palms.glb")).values()) == [0, 1, 1, 2, 3, 0]


@pytest.mark.parametrize(("motion", "count"), [("PIVOT_PAINTER", 1), ("VERTEX_TEXTURE", 2)])
def test_a_vertex_texture_keeps_each_copys_own_phase(tmp_path, motion, count):
    linked_copies(grow("palm", detail="MOBILE"), 1)
    assert len(Glb(export(tmp_path / "palms.glb", motion=motion)).json["meshes"]) == count


def test_separated_pieces_make_one_chain_and_one_collider(tmp_path):
    tree = grow("palm", detail="MOBILE")
    whole = Glb(export(tmp_path / "whole.glb", lods=True))
    bpy.ops.mesh.separate(type="MATERIAL")
    bpy.ops.object.select_all(action="SELECT")
    assert len(meshes_by_node(export(tmp_path / "plain.glb", collider=True))) == 4
    before = set(bpy.data.user_map())
    pieces = Glb(export(tmp_path / "pieces.glb", lods=True))
    assert set(bpy.data.user_map()) == before
    assert len(pieces.json["nodes"]) == len(whole.json["nodes"])
    assert tree.data.materials[0].name in [each["name"] for each in pieces.json["materials"]]
    for mesh in range(len(whole.json["meshes"])):
        ours, theirs = (glb.json["meshes"][mesh]["primitives"] for glb in (pieces, whole))
        assert [part.get("material") for part in ours] == [part.get("material") for part in theirs]
        ours, theirs = (np.sort(glb.positions(mesh), 0) for glb in (pieces, whole))
        np.testing.assert_allclose(ours, theirs, 0, 1e-4)


def test_a_keyed_modifier_goes_out_as_it_is_at_the_present_frame(tmp_path):
    copies = (tree := grow("palm", detail="MOBILE")).modifiers.new("Array", "ARRAY")
    for frame, count in (1, 1), (10, 2):
        copies.count = count
        copies.keyframe_insert("count", frame=frame)
    bpy.context.scene.frame_set(10)
    width = np.ptp(Glb(export(tmp_path / "palm.glb")).positions()[:, 0])
    assert width == pytest.approx(2 * np.ptp(positions(tree.data)[:, 0]), rel=0.01)


def test_subdivided_leaves_keep_one_anchor_and_their_frequencies(tmp_path):
    tree = grow("birch", detail="MOBILE")
    plain = Glb(export(tmp_path / "plain.glb")).columns()
    tree.modifiers.new("Finer", "SUBSURF").levels = 1
    finer = Glb(export(tmp_path / "finer.glb")).columns()
    assert len(finer[0]) > 2 * len(plain[0])
    kinds = [np.unique(np.hstack([c[1], c[3]])[c[0][:, 2] > 0], axis=0) for c in (plain, finer)]
    np.testing.assert_array_equal(*kinds)


def joined():
    bush = grow("bush", detail="MOBILE")
    bush.location, bush.rotation_euler.z = (5, 0, 0), 1
    palm = grow("palm", detail="MOBILE")
    bush.select_set(True)
    bpy.ops.object.join()
    return palm


def joined_to_a_bake():
    palm = grow("palm", detail="MOBILE")
    bpy.context.scene.frame_end = 24
    bpy.ops.acron_wind.simulate(joints=40, pre_roll=0.5)
    grow("bush", detail="MOBILE").location.x = 5
    palm.select_set(True)
    bpy.context.view_layer.objects.active = palm
    bpy.ops.object.join()
    return palm


def with_a_nest_box():
    palm = grow("palm", detail="MOBILE")
    corners = positions(palm.data)
    place = corners[np.abs(corners[:, 2] - 0.6 * corners[:, 2].max()).argmin()]
    bpy.ops.object.mode_set(mode="EDIT")
    bpy.ops.mesh.primitive_cube_add(size=0.3, location=place)
    bpy.ops.object.mode_set(mode="OBJECT")
    return palm


def off_its_origin():
    palm = grow("palm", detail="MOBILE")
    palm.location, palm.rotation_euler.z, palm.scale = (7, 3, 1), 1, (1.5,) * 3
    bpy.ops.object.transform_apply()
    return palm


def subdivided():
    birch = grow("birch", detail="MOBILE")
    birch.modifiers.new("Finer", "SUBSURF").subdivision_type = "SIMPLE"
    return birch


EDITS = [joined, joined_to_a_bake, with_a_nest_box, off_its_origin, subdivided]


def played(tree, frame):
    """In the world: where each vertex rests, and where it is at this frame."""
    moved = in_world(tree, evaluated(tree, frame))
    tree.modifiers[0].show_viewport = False
    return in_world(tree, evaluated(tree)), moved


def z_up(points):
    return points[:, [0, 2, 1]] * [1, -1, 1]


@pytest.mark.parametrize("edit", EDITS)
def test_a_skeleton_plays_an_edited_plant(tmp_path, edit):
    wind = bpy.context.scene.acron_wind
    wind.flutter, wind.loop_seconds, wind.speed = 0, 4 * (edit is not joined_to_a_bake), 10
    tree = edit()
    glb = Glb(export(tmp_path / "tree.glb", motion="SKELETON"))
    node = next(node for node in glb.json["nodes"] if "skin" in node)
    rest, moved = played(tree, 12 + (edit is joined_to_a_bake))
    error = mismatch(skinned(glb, node), skinned(glb, node, 12), rest, moved)
    motion = np.linalg.norm(moved - rest, axis=1)
    bark = slice(
        len(glb.accessor(glb.json["meshes"][0]["primitives"][0]["attributes"]["POSITION"]))
    )
    assert error[bark].mean() < 0.1 * motion[nearest(skinned(glb, node)[bark], rest)].mean()
    # A birch is mostly sprays, which share their bones.
    assert error.mean() < (0.15 if edit is subdivided else 0.1) * motion.mean()
    assert error.max() < 0.25 * motion.max()


def by_table(path, tree, frame=12, **options):
    glb = Glb(export(path, four_sets=True, **options))
    return swayed_by_table(glb, tree.name, scene_wind(), frame / 24)


def thickened():
    birch = grow("birch", detail="MOBILE")
    birch.modifiers.new("Thicker", "SOLIDIFY").thickness = 0.002
    return birch


@pytest.mark.parametrize("edit", [joined, with_a_nest_box, off_its_origin, subdivided, thickened])
def test_a_table_plays_an_edited_plant(tmp_path, edit):
    bpy.context.scene.acron_wind.speed = 10
    tree = edit()
    error = mismatch(*by_table(tmp_path / "tree.glb", tree), *played(tree, 12))
    if edit is subdivided:
        assert np.quantile(error, 0.99) < 0.02
        assert len(read_wind_table(tmp_path / "tree.wind.bytes")) < len(error) / 4
    else:
        assert error.max() < 0.002


def mirrored(tree, other):
    tree.data.transform(Matrix.Translation((0.5, 0, 0)))
    tree.modifiers.new("Pair", "MIRROR").merge_threshold = 0.01
    other.scale.x = -1


def arrayed(tree, other):
    other.location, other.rotation_euler.z = (12, 3, 0), 2
    array = tree.modifiers.new("Row", "ARRAY")
    array.use_relative_offset, array.use_object_offset, array.offset_object = False, True, other


def arrayed_and_thickened(tree, other):
    arrayed(tree, other)
    tree.modifiers.new("Thicker", "SOLIDIFY").thickness = 0.0005


def test_a_mirrored_copy_is_exported_with_mirrored_normals(tmp_path):
    tree = grow("palm", detail="MOBILE")
    tree.data.transform(Matrix.Translation((9, 0, 0)))
    tree.modifiers.new("Pair", "MIRROR")
    glb = Glb(export(tmp_path / "tree.glb"))
    x, facing = glb.positions()[:, 0], glb.normals()[:, 0]
    left, right = (np.corrcoef(x[own], facing[own])[0, 1] for own in (x < x.mean(), x > x.mean()))
    assert left == pytest.approx(right, rel=0.05) and left > 0.1


@pytest.mark.parametrize("copy", [mirrored, arrayed, arrayed_and_thickened])
def test_a_modifiers_copy_sways_as_a_tree_that_stood_there(tmp_path, copy):
    # A copy's leaves take new phases with their anchors.
    bpy.context.scene.acron_wind.flutter, bpy.context.scene.acron_wind.speed = 0, 20
    tree = grow("birch", detail="MOBILE")
    bpy.context.collection.objects.link(other := tree.copy())
    copy(tree, other)
    start, moved = by_table(tmp_path / "tree.glb", tree)
    for modifier in set(tree.modifiers) - set(Plant(tree).wind_modifiers):
        tree.modifiers.remove(modifier)
    rest, expected = map(np.vstack, zip(played(tree, 12), played(other, 12), strict=True))
    error = mismatch(start, moved, rest, expected, within=0.011)
    assert np.linalg.norm(expected - rest, axis=1).mean() > 0.3
    assert np.quantile(error, 0.995) < 0.02


def test_joints_stay_in_the_wood_of_a_tree_that_a_modifier_bends(tmp_path):
    tree = grow("birch", detail="MOBILE")
    bend = tree.modifiers.new("Lean", "SIMPLE_DEFORM")
    bend.deform_method, bend.deform_axis, bend.angle = "TWIST", "Z", 4
    glb = Glb(export(tmp_path / "tree.glb", four_sets=True))
    columns, points = glb.table_columns(), glb.positions()
    for joint in columns.joints[:5]:
        pivots = np.unique(joint[:, :3], axis=0)
        assert furthest(pivots, points[nearest(pivots, points)]) < 0.5


def test_each_joined_plant_keeps_its_own_undersides(tmp_path):
    grow("willow", detail="MOBILE").location.x = 50
    grow("pine", detail="MOBILE")
    bpy.ops.object.select_all(action="SELECT")
    bpy.ops.object.join()
    glb = Glb(export(tmp_path / "two.glb", four_sets=True))
    columns, is_willow = glb.table_columns(), glb.positions()[:, 0] > 25
    willow, pine = (Species.load(name).leaf.underside for name in ("willow", "pine"))
    assert willow != pine
    np.testing.assert_allclose(
        columns.wind0[:, 3], np.where(is_willow, willow, pine) * columns.leaf
    )


def test_separated_pieces_sway_together_as_one_level(tmp_path):
    tree = grow("palm", detail="MOBILE")
    bpy.context.scene.acron_wind.speed = 20
    expected = positions(tree.data), evaluated(tree, 12)
    bpy.ops.mesh.separate(type="MATERIAL")
    bpy.ops.object.select_all(action="SELECT")
    glb = Glb(export(tmp_path / "pieces.glb", lods=True, four_sets=True))
    (name,) = (node["name"] for node in glb.json["nodes"] if node["name"].endswith("LOD0"))
    assert mismatch(*swayed_by_table(glb, name, scene_wind(), 0.5), *expected).max() < 0.001


@pytest.mark.parametrize(
    ("file", "name"), [("tuned", "Tuned"), ("edited", "Edited"), ("own_plants", "Shrub_LOD0")]
)
def test_a_tree_from_0_1_goes_out_as_updated_and_stays_as_it_is(tmp_path, capfd, file, name):
    saved = Path(__file__).parents[1] / "released" / "0.1" / f"{file}.blend"
    bpy.ops.wm.open_mainfile(filepath=shutil.copy(saved, str(tmp_path)))
    bpy.ops.object.select_all(action="DESELECT")
    (tree := bpy.data.objects[name]).select_set(True)
    bpy.context.view_layer.objects.active, before = tree, evaluated(tree, 12)
    fps = bpy.context.scene.render.fps
    found = by_table(tmp_path / "tree.glb", tree, 12 * 24 / fps)
    assert "until you click Update" in capfd.readouterr().out
    assert Plant(tree).is_outdated
    np.testing.assert_array_equal(evaluated(tree, 12), before)
    bpy.ops.acron_wind.update()
    assert mismatch(*found, *played(tree, 12)).max() < 0.002


def texels(path):
    image = bpy.data.images.load(str(path))
    image.colorspace_settings.name, image.alpha_mode = "Non-Color", "CHANNEL_PACKED"
    return np.reshape(image.pixels[:], (image.size[1], image.size[0], 4))[::-1]


@pytest.mark.parametrize("edit", EDITS)
def test_a_vertex_texture_plays_an_edited_plant(tmp_path, edit):
    wind = bpy.context.scene.acron_wind
    wind.loop_seconds, wind.speed = 2 * (edit is not joined_to_a_bake), 10
    tree = edit()
    glb = Glb(export(tmp_path / "tree.glb", motion="VERTEX_TEXTURE"))
    pixels = texels(tmp_path / "tree_vat.exr")
    info = json.loads((tmp_path / "tree-remap_info.json").read_text())["os-remap"]
    column, row = (glb.attribute("TEXCOORD_1") * pixels.shape[1::-1]).astype(int).T
    offset = pixels[row + 12, column, :3] * np.subtract(info["Max"], info["Min"]) + info["Min"]
    start = glb.positions() + z_up(np.array([glb.json["nodes"][0].get("translation", [0, 0, 0])]))
    rest, moved = played(tree, 12 + (edit is joined_to_a_bake))
    error = mismatch(start, start + offset, rest, moved)
    assert np.quantile(error, 0.99) < (0.02 if edit is subdivided else 0.002)


def test_pivot_painter_gives_each_joined_plant_its_own_trunk(tmp_path):
    joined()
    glb = Glb(export(tmp_path / "tree.glb", motion="PIVOT_PAINTER"))
    pixels = texels(tmp_path / "tree_pivots.exr")
    column, row = (glb.attribute("TEXCOORD_1") * len(pixels)).astype(int).T
    element, table = row * len(pixels) + column, pixels.reshape(-1, 4)
    for _ in range(4):
        element = table[element, 3].astype(np.float16).view(np.uint16) - 1024
    feet = np.array([[0, 0, 0], [5, 0, 0]])
    is_low = glb.positions()[:, 2] < 2
    roots = nearest(table[element, :3] * [0.01, -0.01, 0.01], feet)
    np.testing.assert_array_equal(roots[is_low], nearest(glb.positions()[is_low], feet))
    assert set(roots) == {0, 1}


def test_re_export_takes_the_pieces_that_separate_has_made_since(tmp_path):
    def vertices():
        glb = Glb(path)
        return sum(len(glb.positions(mesh)) for mesh in range(len(glb.json["meshes"])))

    grow("palm", detail="MOBILE")
    path = export(tmp_path / "palm.glb")
    whole = vertices()
    bpy.ops.mesh.separate(type="MATERIAL")
    for _ in range(2):
        bpy.ops.acron_wind.re_export()
        assert (len(meshes_by_node(path)), vertices()) == (3, whole)


def test_re_export_from_a_scene_with_only_some_of_the_trees_writes_nothing(tmp_path):
    grow("palm", detail="MOBILE")
    bush = grow("bush", detail="MOBILE")
    bpy.ops.object.select_all(action="SELECT")
    before = (path := export(tmp_path / "pair.glb")).read_bytes()
    bpy.context.window.scene = bpy.data.scenes.new("Second")
    bpy.context.scene.collection.objects.link(bush)
    bpy.ops.object.select_all(action="SELECT")
    bpy.ops.acron_wind.re_export()
    assert path.read_bytes() == before
