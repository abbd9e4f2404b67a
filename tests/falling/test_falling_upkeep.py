"""Falling leaves through an artist's ordinary work."""

import json

import bpy
import numpy as np
import pytest

from acron_wind.blender.export.files import export_trees
from acron_wind.blender.export.job import present_names
from acron_wind.blender.plant.columns import read_columns
from acron_wind.export.options import ExportOptions
from support import forests
from support.editing import join, separate, small, unused
from support.gltf import Glb
from support.litter import PEAK, carpet, children, flock, shedding_file, shedding_tree
from support.own_looks import leaf_object
from support.owned import add_object, add_wind, select
from support.scene import export
from support.simulating import simulate


def update():
    bpy.context.view_layer.update()


def test_it_is_off_at_first_and_leaves_nothing_behind():
    tree = shedding_tree()
    tree.acron_wind.falling.enabled = False
    kinds = bpy.data.objects, bpy.data.meshes, bpy.data.materials, bpy.data.images
    before = [set(blocks) for blocks in kinds]
    assert not tree.children
    assert not tree.acron_wind.falling.bl_rna.properties["enabled"].default
    assert not [block for blocks in kinds for block in blocks if "Fall" in block.name]
    bpy.ops.ed.undo_push(message="Grow")
    tree.acron_wind.falling.enabled = True
    bpy.ops.ed.undo_push(message="Shed")
    tree.acron_wind.falling.enabled = False
    assert [set(blocks) for blocks in kinds] == before
    bpy.ops.ed.undo_push(message="Stop")
    bpy.ops.ed.undo()
    assert len(children(bpy.data.objects["Maple"])) == 2
    bpy.ops.ed.undo()
    update()
    assert bpy.data.objects.keys() == ["Maple"]


def test_they_follow_a_tree_that_is_moved_regrown_and_restyled():
    tree = shedding_tree()
    middle, top = carpet(tree).mean(axis=0), flock(tree).places[:, 2].max()
    tree.location, tree.rotation_euler.z = (40, 5, 3), 2
    for _ in ("moved", "applied"):
        assert carpet(tree).mean(axis=0) - tree.location - middle == pytest.approx(
            (40, 5, 3) - np.array(tree.location), abs=1.5
        )
        assert flock(tree).places[:, 2].min() == pytest.approx(3.03, abs=0.03)
        bpy.ops.object.transform_apply()
        update()

    tree.acron_wind.height /= 2
    assert flock(tree).places[:, 2].max() - 3 == pytest.approx(top / 2, rel=0.15)
    for style, corners in (("LOW_POLY", 3), ("PAINTED", 4)):
        tree.acron_wind.style = style
        assert {len(face.vertices) for face in children(tree)[0].data.polygons} == {corners}
        assert len(flock(tree).matrices) > 10
    leaf = tree.acron_wind.leaf_object = leaf_object()
    tree.acron_wind.style = "REAL"
    # The crown's cards turn with the year, which the object's material would not.
    assert "Fallen Leaves" in children(tree)[0].data.materials[0].name
    tree.acron_wind.season = "AUTUMN"
    assert children(tree)[0].data.materials[:] == [leaf.active_material]
    assert not unused()

    faces = len(children(tree)[0].data.polygons)
    bpy.context.collection.objects.link(leaf)
    select(leaf)
    bpy.ops.object.mode_set(mode="EDIT")
    bpy.ops.mesh.select_all(action="SELECT")
    bpy.ops.mesh.subdivide()
    bpy.ops.object.mode_set(mode="OBJECT")
    update()
    assert len(children(tree)[0].data.polygons) == len(leaf.data.polygons) > faces


def test_duplicates_get_their_own_and_deleted_trees_take_theirs_along():
    tree = shedding_tree()
    bpy.ops.object.duplicate_move(TRANSFORM_OT_translate={"value": (100, 0, 0)})
    update()
    copy = bpy.context.object
    assert flock(copy).places[:, 0].min() > 80 > flock(tree).places[:, 0].max()

    bpy.context.scene.collection.children.link(other := bpy.data.collections.new("Other"))
    copy.users_collection[0].objects.unlink(copy)
    other.objects.link(copy)
    copy.hide_render = True
    update()
    assert all(c.users_collection == (other,) and c.hide_render for c in children(copy))
    select(copy)
    bpy.ops.object.delete()
    update()
    assert set(bpy.data.objects) == {tree, *children(tree)}
    assert len(flock(tree).matrices) > 100


@pytest.mark.parametrize("link", [True, False])
def test_a_tree_from_another_file_sheds(link):
    with bpy.data.libraries.load(shedding_file(), link=link) as (_, wanted):
        wanted.objects = ["Maple"]
    bpy.context.collection.objects.link(tree := wanted.objects[0])
    bpy.context.scene.acron_wind.year = PEAK
    update()
    assert len(flock(tree).matrices) > 100


def plant_with_leaves():
    """A pole 3 m tall, with 60 leaves of 12 cm up its top half."""
    ring = [(0.03 * np.cos(a), 0.03 * np.sin(a)) for a in np.arange(6) * np.pi / 3]
    points = [(x, y, z) for z in np.linspace(0, 3, 13) for x, y in ring]
    faces = [(n, m := n - n % 6 + (n + 1) % 6, m + 6, n + 6) for n in range(72)]
    for n, height in enumerate(np.linspace(1.5, 3, 60)):
        outline = np.array([0.03, 0.09 - 0.03j, 0.15, 0.09 + 0.03j]) * np.exp(2.4j * n)
        faces.append(range(len(points), len(points) + 4))
        points += [(point.real, point.imag, height) for point in outline]
    return add_object("Own", points, faces)


def under(tree, x):
    """How many of its carpet's vertices lie within 15 m of there."""
    return (np.abs(carpet(tree)[:, 0] - x) < 15).sum()


@pytest.mark.parametrize("host", ["tree", "tree that does not shed", "plain mesh"])
def test_a_tree_sheds_on_after_join(host):
    maple = shedding_tree()
    update()
    before = under(maple, 0)
    other = add_object("Rock", np.eye(3), [(0, 1, 2)]) if host == "plain mesh" else small("birch")
    other.location.x = 60
    if host == "tree":
        other.acron_wind.falling.carpet, other.acron_wind.falling.enabled = 0.1, True
    join(other, maple)
    update()
    assert under(other, 0) == pytest.approx(before, rel=0.1)
    assert (under(other, 60) > 0) == (host != "plain mesh")
    assert len(bpy.data.objects) == 3


def test_one_piece_sheds_for_a_separated_tree():
    tree = shedding_tree()
    before = len(carpet(tree))
    piece = next(obj for obj in separate(tree)[1:] if not obj.parent)
    update()
    assert len(carpet(tree)) == before and not children(piece)
    piece.acron_wind.falling.enabled = True
    assert len(children(piece)) == 2 and not children(tree)


def test_they_stay_in_sight_when_bones_take_the_trees_place():
    tree = shedding_tree()
    simulate(4, joints=20, pre_roll=0)
    bpy.ops.acron_wind.simulation_to_bones(bones=8)
    update()
    update()
    assert tree.hide_render and not tree.visible_get()
    assert all(child.visible_get() and not child.hide_render for child in children(tree))
    assert len(flock(tree).matrices) > 10
    bpy.data.objects["Maple Rigged"].hide_render = True
    update()
    assert all(child.hide_render for child in children(tree))


def test_an_artists_own_plant_sheds_its_own_leaves():
    shedding_tree()
    bpy.ops.object.delete()
    plant = plant_with_leaves()
    plant.data.materials.append(own := bpy.data.materials.new("Own"))
    add_wind(plant)
    bpy.context.scene.acron_wind.year = PEAK
    plant.acron_wind.falling.enabled = True
    assert children(plant)[0].data.materials[:] == [own]
    assert len(flock(plant).matrices) > 5


def test_a_forest_sheds_round_the_camera_and_no_more_when_it_is_larger():
    tree, scene = shedding_tree(), bpy.context.scene
    tree.acron_wind.style = "LOW_POLY"
    bpy.ops.object.camera_add(location=(0, -20, 2))
    scene.camera, scene.acron_wind.speed = bpy.context.object, 0
    select(forests.ground(200), tree)
    forest = forests.scatter(300, species="", variants=1).obj
    falling = forest.acron_wind.falling
    falling.nearest_trees, falling.carpet, falling.enabled = 12, 0.05, True
    forest.modifiers[0].show_viewport = False
    update()
    assert len([obj for obj in bpy.data.objects if "Fall" in obj.name]) == 4
    assert not bpy.data.objects["Maple Prototype"].acron_wind.falling.enabled
    near = flock(forest)
    assert len(near.matrices) > 100
    for points in (near.places, carpet(forest)):
        assert np.linalg.norm(points[:, :2] - (0, -20), axis=1).max() < 35

    # A step of the camera changes no leaf by much.
    scene.camera.location.x += 0.02
    stepped = flock(forest)
    for number in near.matrices.keys() ^ stepped.matrices.keys():
        assert np.linalg.norm((near.matrices | stepped.matrices)[number][:3, 1]) < 0.06
    scene.camera.location = (70, 60, 2)
    assert np.linalg.norm(flock(forest).places[:, :2] - (70, 60), axis=1).max() < 35
    forest.acron_wind.forest.count = 600
    assert len(flock(forest).matrices) < 3 * len(near.matrices)


def test_an_export_finds_the_piece_that_sheds(tmp_path, small_impostors):
    pieces = [obj for obj in separate(shedding_tree()) if not obj.parent]
    leafy = max(pieces, key=lambda piece: read_columns(piece.data).is_leaf.mean())
    leafy.acron_wind.falling.enabled = True
    select(*pieces)
    export(tmp_path / "maple.glb", target="GODOT", lods=True)
    (plant,) = json.loads((tmp_path / "maple.falling.json").read_text())["plants"]
    assert plant["node"] in [node["name"] for node in Glb(tmp_path / "maple.glb").json["nodes"]]


def test_an_export_that_leaves_them_out_says_so(tmp_path):
    tree, path = shedding_tree(), tmp_path / "maple.glb"
    trees = {tree: present_names(tree)}
    notes = export_trees(bpy.context.scene, trees, path, ExportOptions("GENERIC")).notes
    assert any("falling leaves" in note for note in notes)
    assert [node["name"] for node in Glb(path).json["nodes"]] == ["Maple"]
    update()
    assert set(bpy.data.objects) == {tree, *children(tree)}
