"""Blender's own tools on a forest and on what it is made of. The fixture fails on a traceback."""

from contextlib import suppress

import bpy
import numpy as np
import pytest

from acron_wind.blender import Forest
from acron_wind.blender.falling.sources import sited_plants
from acron_wind.blender.forest import is_forest
from acron_wind.blender.forest.wiring import layout_of
from acron_wind.blender.store.plant import is_plant
from support.forests import ground, matrices, open_nursery, places, scatter, scatter_own, shown
from support.owned import select
from support.scene import evaluated, export, furthest, grow, in_world, mismatch, positions

operators = bpy.ops.acron_wind
TENDING = [
    operators.scatter_again,
    operators.discard_hand_edits,
    operators.update_prototypes,
    lambda: operators.add_to_mix(species="birch"),
    lambda: operators.remove_from_mix(index=0),
]


@pytest.fixture(autouse=True)
def nursery(empty_scene):
    open_nursery()


def instances():
    found = bpy.context.evaluated_depsgraph_get().object_instances
    return sum(instance.is_instance for instance in found)


def visible_trees():
    return list(filter(is_plant, bpy.context.visible_objects))


def feet(trees):
    return np.array([tree.matrix_world.translation for tree in trees])


def link(path, kind, name):
    bpy.ops.wm.save_as_mainfile(filepath=str(path), copy=True)
    bpy.ops.wm.read_homefile(use_empty=True)
    bpy.ops.wm.link(directory=str(path / kind), filename=name)
    select(bpy.context.selected_objects[0])
    return bpy.context.object


@pytest.mark.parametrize("options", [{}, {"use_base_parent": True}])
def test_make_instances_real_gives_each_tree_once_and_it_sways_as_before(options):
    ground(60)
    forest = scatter(10, variants=2)
    forest.settings.lod_distance = 100
    forest.obj.location, forest.obj.rotation_euler.z = (3, 1, 2), 0.4
    bpy.context.scene.frame_set(50)
    before = {tuple(tree.matrix[:3, 3].round(1)): tree.world for tree in shown(forest)}
    bpy.ops.object.duplicates_make_real(**options)
    assert (instances(), len(visible_trees())) == (0, 10)
    assert list(filter(is_forest, bpy.data.objects)) == [forest.obj]
    for tree in visible_trees():
        then = before.pop(tuple(np.array(tree.matrix_world)[:3, 3].round(1)))
        assert furthest(in_world(tree, evaluated(tree)), then) < 0.002
        assert not tree.hide_render
    forest.settings.kinds[0].species = "bush"
    assert furthest(evaluated(tree, 90), evaluated(tree, 50)) > 0.01


def test_make_instances_real_on_an_instance_of_a_forests_collection(tmp_path):
    ground(60)
    forest = scatter(10)
    expected = matrices(forest)[:, :3, 3]
    (woods := bpy.data.collections.new("Forest")).objects.link(forest.obj)
    woods.use_fake_user = True
    link(tmp_path / "woods.blend", "Collection", "Forest").location.z = 5
    expected[:, 2] += 5
    bpy.ops.object.duplicates_make_real()
    found = feet(visible_trees())
    assert (instances(), len(found)) == (0, 10)
    assert mismatch(found, found, expected, expected).max() < 0.001


def test_separate_and_join_keep_every_tree():
    ground()
    forest = scatter(20, variants=2)
    before = places(forest)
    for vertex in forest.obj.data.vertices:
        vertex.select = vertex.index >= 12
    bpy.ops.object.mode_set(mode="EDIT")
    bpy.ops.mesh.separate()
    bpy.ops.object.mode_set(mode="OBJECT")
    other = Forest(bpy.data.objects["Forest.001"])
    np.testing.assert_array_equal(np.concatenate([places(forest), places(other)]), before)
    select(forest.obj, other.obj)
    bpy.ops.object.join()
    np.testing.assert_array_equal(places(forest), before)


def assert_shows(forest, trees):
    for found, tree in zip(shown(forest), trees, strict=True):
        np.testing.assert_allclose(found.world, tree.world, atol=2e-3)


@pytest.mark.parametrize("guest", ["another", "linked duplicate"])
def test_joined_trees_stay_as_they_stood_and_keep_their_kinds(tmp_path, guest):
    bpy.context.scene.acron_wind.preview = "OFF"
    land = ground()
    forest = scatter(10, variants=2)
    if guest == "another":
        bpy.ops.mesh.primitive_cone_add(vertices=5, location=(0, 0, 1))
        bpy.ops.object.transform_apply()
        operators.add_grass_wind()
        tuft = bpy.context.object
        select(ground(), tuft)
        other = scatter(10, seed=2)
    else:
        bpy.ops.object.duplicate(linked=True)
        other = Forest(bpy.context.object)
    for obj in (forest.obj, land):
        obj.location.x, obj.rotation_euler.z = 5, -0.3
    other.obj.location.y, other.obj.rotation_euler, other.obj.scale = 900, (0.2, 0, 1), (-1, 2, 3)
    forest.settings.lod_distance = other.settings.lod_distance = 1000
    before = shown(forest) + shown(other)
    select(forest.obj, other.obj)
    bpy.ops.ed.undo_push()
    bpy.ops.object.join()
    assert_shows(forest, before)
    assert [kind.share for kind in forest.settings.kinds] == [1, 0][: 1 + (guest == "another")]
    bpy.ops.ed.undo_push()
    bpy.ops.ed.undo()
    bpy.ops.object.join()
    forest = Forest(bpy.context.object)
    operators.scatter_again()
    operators.update_prototypes()
    assert_shows(forest, before)
    assert export(tmp_path / "forest.glb").exists()


@pytest.mark.parametrize(
    ("rotation", "scale"),
    [((0, 0, 0), (1, 1, 2)), ((0, 0, 1), (-1, 1, 1)), ((0.3, -0.2, 1), (2, 1, 3))],
    ids=["stretch", "mirror", "tilt"],
)
def test_applying_any_transform_changes_nothing_that_shows(rotation, scale):
    land = ground()
    forest = scatter(10)
    forest.settings.lod_distance, forest.settings.near_trees = 1000, 20
    forest.obj.data.vertices[0].co.z += 1
    bpy.context.scene.frame_set(50)
    for _ in range(2):
        for obj in (forest.obj, land):
            obj.location.x, obj.rotation_euler, obj.scale = 7, rotation, scale
        before = shown(forest)
        for obj in (forest.obj, land):
            select(obj)
            bpy.ops.object.transform_apply(isolate_users=True)
        assert_shows(forest, before)
    forest.scatter()
    assert_shows(forest, before)
    # Its leaves fall from where its crowns are.
    (sited,), crown = sited_plants(forest.obj), positions(forest.prototypes[0].data)[:, 2].mean()
    falls = sited.position + np.outer(sited.size * crown, sited.from_grown[:, 2])
    crowns = np.array([tree.matrix[:3] @ (0, 0, crown, 1) for tree in before])
    np.testing.assert_allclose(falls, crowns, atol=0.01)
    forest.settings.count = 4
    assert len(shown(forest)) in (4, 5)


def test_set_origin_leaves_the_scattered_trees_to_their_settings():
    ground(rotation=(0.1, 0.2, 0))
    forest = scatter(300)
    forest.obj.data.vertices[299].co.z += 1
    before = places(forest)
    for bpy.context.scene.cursor.location in ((901.3, -7.77, 33.3), (-0.1, 0.2, 0.3)):
        bpy.ops.object.origin_set(type="ORIGIN_CURSOR")
    forest.settings.count = 5
    np.testing.assert_allclose(places(forest), before[[0, 1, 2, 3, 4, 299]], atol=1e-3)


@pytest.mark.parametrize(
    "tool",
    [
        lambda forest: bpy.ops.object.convert(target="MESH"),
        lambda forest: bpy.ops.object.modifier_apply(modifier="Acron Wind", single_user=True),
        lambda forest: forest.obj.modifiers.clear(),
        lambda forest: bpy.data.objects.remove(layout_of(forest.obj)),
        lambda forest: layout_of(forest.obj).modifiers.clear(),
        lambda forest: bpy.data.node_groups.remove(forest.obj.modifiers[0].node_group),
        lambda forest: bpy.data.collections.remove(forest.settings.stock),
    ],
    ids=["convert", "apply", "no modifier", "no layout", "bare layout", "no group", "no stock"],
)
def test_scatter_again_mends_a_forest_that_a_tool_has_taken_apart(tool):
    ground()
    forest = scatter(5)
    before = places(forest)
    bpy.context.scene.acron_wind.preview = "GPU"
    with suppress(RuntimeError):  # Some versions of Blender will not apply instances.
        tool(forest)
    bpy.context.view_layer.update()
    bpy.ops.object.empty_add()
    select(forest.obj)
    if is_forest(forest.obj):
        operators.scatter_again()
        np.testing.assert_array_equal(places(forest), before)
    else:
        assert not forest.obj.modifiers


@pytest.mark.parametrize("edited", ["source", "variant", "level", "ground", "forest"])
def test_a_change_is_refused_while_anything_that_it_needs_is_in_edit_mode(edited):
    tree = grow("palm", detail="MOBILE")
    forest = scatter_own(tree, 5, variants=2)
    before, variant = places(forest), forest.prototypes[1]
    operators.show_prototypes()
    objects = {"source": tree, "variant": variant, "level": variant.children[0]}
    select((objects | {"ground": forest.settings.ground, "forest": forest.obj})[edited])
    bpy.ops.object.mode_set(mode="EDIT")
    forest.settings.count = 9
    assert (forest.settings.count, forest.settings.refusal[:15]) == (5, "Leave Edit Mode")
    bpy.context.collection.objects.link(bpy.data.objects.new("Other", None))
    bpy.context.view_layer.update()
    bpy.ops.object.mode_set(mode="OBJECT")
    np.testing.assert_array_equal(places(forest), before)
    assert forest.why_stale() == ""


@pytest.mark.parametrize("is_overridden", [False, True])
def test_a_forest_of_another_file_refuses_every_change(tmp_path, is_overridden):
    ground()
    scatter(5, species="birch, birch")
    link(tmp_path / "woods.blend", "Object", "Forest")
    if is_overridden:
        bpy.ops.object.make_override_library()
        select(next(o for o in bpy.context.scene.objects if o.override_library and is_forest(o)))
    forest, before = Forest(bpy.context.object), (2, len(bpy.data.objects), instances())
    for operator in TENDING:
        with pytest.raises(RuntimeError, match="Make it local"):
            operator()
    assert (len(forest.settings.kinds), len(bpy.data.objects), instances()) == before
    operators.make_editable()
    forest = Forest(bpy.context.object)
    forest.settings.ground = ground()
    forest.settings.count = 7
    assert (forest.settings.refusal, len(shown(forest))) == ("", 7)


def test_a_forest_that_is_made_local_without_its_prototypes_can_be_changed(tmp_path):
    ground()
    scatter(5)
    forest = Forest(link(tmp_path / "woods.blend", "Object", "Forest").make_local())
    forest.obj.data = forest.obj.data.make_local()
    forest.settings.ground = ground()
    forest.settings.count = 7
    assert (forest.settings.refusal, len(shown(forest))) == ("", 7)


def test_a_linked_tree_can_be_scattered(tmp_path):
    grow("palm", detail="MOBILE").name = "Palm"
    forest = scatter_own(link(tmp_path / "palm.blend", "Object", "Palm"), 5, variants=2)
    prototypes = forest.prototypes
    forest.settings.count = 6
    assert (forest.settings.refusal, forest.prototypes, len(shown(forest))) == ("", prototypes, 6)
    assert all(tree.children for tree in prototypes)


def delete_every_vertex(obj):
    select(obj)
    bpy.ops.object.mode_set(mode="EDIT")
    bpy.ops.mesh.select_all(action="SELECT")
    bpy.ops.mesh.delete()
    bpy.ops.object.mode_set(mode="OBJECT")


def test_a_forest_that_has_lost_all_its_trees_can_be_tended():
    ground()
    forest = scatter(5, species="birch, birch")
    forest.settings.kinds[1].share = 0
    operators.remove_from_mix(index=0)
    assert instances() == 0
    forest.settings.kinds[0].share = 1
    delete_every_vertex(forest.obj)
    operators.update_prototypes()
    bpy.ops.object.duplicate(linked=True)
    operators.scatter_again()
    assert instances() == 0
    operators.discard_hand_edits()
    assert instances() == 5


def test_a_prototype_that_has_been_emptied_is_kept_and_breaks_nothing():
    ground()
    forest = scatter(5)
    operators.show_prototypes()
    delete_every_vertex(prototype := forest.prototypes[0])
    forest.settings.count = 6
    assert "'Birch 1' has no faces" in forest.settings.refusal
    forest.settings.kinds[0].species = "bush"
    assert (len(shown(forest)), prototype.name) == (5, "Birch 1")


def test_make_instances_real_gives_grass_that_sways():
    bpy.ops.mesh.primitive_cone_add(vertices=5, radius1=0.1, depth=0.6, location=(0, 0, 0.3))
    bpy.ops.object.transform_apply()
    operators.add_grass_wind()
    scatter_own(bpy.context.object, 4)
    bpy.ops.object.duplicates_make_real()
    tufts = [obj for obj in bpy.context.visible_objects if "Prototype" in obj.name]
    assert (len(tufts), instances()) == (4, 0)
    assert min(furthest(evaluated(tuft, 30), evaluated(tuft, 90)) for tuft in tufts) > 0.001
