"""Work on a prototype is never lost, and a forest follows its plants or says that it has not."""

import bpy
import numpy as np
import pytest

from acron_wind.blender.forest.following import outdated_by
from acron_wind.blender.plant.columns import read_columns
from acron_wind.blender.plant.model import Plant
from acron_wind.impostor.hull import CORNERS
from support.forests import (
    ground,
    open_nursery,
    places,
    reopen,
    scatter,
    scatter_own,
    shown,
    unused,
)
from support.owned import select
from support.scene import export, grow, positions

operators = bpy.ops.acron_wind


@pytest.fixture(autouse=True)
def nursery(empty_scene):
    open_nursery()


def levels(prototype):
    return [level.obj for level in Plant(prototype).lod_chain]


def height(obj):
    return positions(obj.data)[:, 2].max()


def paint_impostor(tree):
    nodes = levels(tree)[-1].data.materials[0].node_tree.nodes
    image = next(node.image for node in nodes if node.type == "TEX_IMAGE")
    image.pixels[:4] = (1, 0, 1, 1)
    image.pack()
    image.name = "Work"


def give_material(tree):
    tree.material_slots[0].material = bpy.data.materials.new("Work")


def give_child(tree):
    bpy.context.collection.objects.link(child := bpy.data.objects.new("Work", None))
    child.parent = tree


def has_impostor_paint(tree):
    nodes = levels(tree)[-1].data.materials[0].node_tree.nodes
    return any(node.image.name == "Work" for node in nodes if node.type == "TEX_IMAGE")


WORK = {
    "layer": (
        lambda tree: tree.data.uv_layers.new(name="Work"),
        lambda tree: "Work" in tree.data.uv_layers,
    ),
    "group on a level": (
        lambda tree: levels(tree)[1].vertex_groups.new(name="Work"),
        lambda tree: "Work" in levels(tree)[1].vertex_groups,
    ),
    "modifier": (
        lambda tree: tree.modifiers.new("Work", "SMOOTH"),
        lambda tree: "Work" in tree.modifiers,
    ),
    "wood": (
        lambda tree: setattr(tree.acron_wind, "damping", 0.25),
        lambda tree: tree.acron_wind.damping == 0.25,
    ),
    "material": (give_material, lambda tree: tree.data.materials[0].name == "Work"),
    "child": (give_child, lambda tree: "Work" in [child.name for child in tree.children]),
    "impostor": (paint_impostor, has_impostor_paint),
}


@pytest.mark.parametrize("work", WORK)
def test_work_on_a_prototype_stays_in_use_and_comes_back_with_its_kind(tmp_path, work):
    land = ground()
    forest, (do, is_there) = scatter(10, variants=2), WORK[work]
    do(forest.prototypes[1])
    bpy.context.view_layer.update()
    operators.update_prototypes()
    forest.settings.variants = 1
    select(land)
    assert not is_there(scatter(10, variants=2).prototypes[1])
    forest = reopen(tmp_path / "forest.blend")
    forest.settings.variants = 2
    assert is_there(forest.prototypes[1])
    forest.settings.variants = 1
    forest.settings.detail = "GAME" if work in ("layer", "impostor", "wood") else "MOBILE"
    forest.settings.variants = 2
    assert (is_there(forest.prototypes[1]), forest.settings.refusal) == (True, "")


def test_a_tuned_prototype_outlasts_another_species_and_leaving_the_mix():
    ground()
    forest = scatter(10)
    (tuned,), kinds = forest.prototypes, forest.settings.kinds
    tuned.acron_wind.height = 5
    kinds[0].species = "bush"
    assert forest.prototypes != [tuned]
    operators.add_to_mix(species="birch")
    assert forest.prototypes[1] == tuned
    operators.remove_from_mix(index=1)
    kinds[0].species = "birch"
    assert (forest.prototypes, max(map(height, levels(tuned))) < 7) == ([tuned], True)


def test_untouched_prototypes_leave_nothing_behind():
    def names():
        kinds = (bpy.data.objects, bpy.data.meshes, bpy.data.materials, bpy.data.images)
        return [sorted(blocks.keys()) for blocks in kinds]

    palm = grow("palm", detail="MOBILE")
    ground()
    forest = scatter(10)
    before = names()
    forest.settings.variants = 2
    select(forest.obj, palm)
    operators.add_to_mix()
    palm.acron_wind.height = 5
    operators.update_prototypes()
    forest.settings.kinds[0].species = "birch"
    operators.remove_from_mix(index=1)
    operators.add_to_mix(species="bush")
    operators.remove_from_mix(index=1)
    forest.settings.variants = 1
    assert (unused(), names()) == ([], before)


def test_the_artists_copy_of_a_prototype_is_not_a_spare():
    ground()
    forest = scatter(10)
    copy = forest.prototypes[0].copy()
    forest.prototypes[0].users_collection[0].objects.link(copy)
    forest.settings.count = 11
    assert copy.name in bpy.data.objects


@pytest.mark.parametrize("layer", ["attribute", "group"])
def test_what_the_artist_puts_on_the_points_is_an_edit(layer):
    def values(obj, count):
        if layer == "group":
            return [obj.vertex_groups["Mine"].weight(n) for n in range(count)]
        return [item.value for item in obj.data.attributes["Mine"].data[:count]]

    ground()
    forest = scatter(20, species="birch, birch")
    weights, is_second = np.arange(20) / 32, forest.stand().prototype == 1
    if layer == "group":
        group = forest.obj.vertex_groups.new(name="Mine")
        for index, weight in enumerate(weights):
            group.add([index], weight, "REPLACE")
    else:
        forest.obj.data.attributes.new("Mine", "FLOAT", "POINT").data.foreach_set("value", weights)
    before = places(forest)
    forest.settings.count = 30
    operators.remove_from_mix(index=0)
    kept = is_second.sum()
    np.testing.assert_array_equal(places(forest)[:kept], before[is_second])
    np.testing.assert_array_equal(values(forest.obj, kept), weights[is_second])
    np.testing.assert_array_equal(values(forest.discard_edits(), kept), weights[is_second])
    assert (forest.is_edited, len(places(forest))) == (False, 30)


def test_a_change_of_shape_is_announced_at_once_and_an_update_reaches_every_level():
    tree = grow("birch", detail="MOBILE")
    forest = scatter_own(tree, variants=3)
    before, tuned = places(forest), forest.prototypes[2]
    tuned.acron_wind.lean = 0.25
    tree.acron_wind.height, tree.acron_wind.season = 6, "AUTUMN"
    assert "Update Prototypes" in forest.settings.refusal
    forest.settings.near_trees = 3
    assert "Update Prototypes" in forest.settings.refusal
    operators.update_prototypes()
    bpy.context.view_layer.update()
    assert (forest.settings.refusal, forest.prototypes[2], unused()) == ("", tuned, [])
    assert tuned.acron_wind.lean == pytest.approx(0.25, abs=1e-5)
    for prototype in forest.prototypes:
        assert max(map(height, levels(prototype))) < 8
        assert {level.data.materials[1] for level in levels(prototype)[:-1]} == {
            tree.data.materials[1]
        }
    np.testing.assert_array_equal(places(forest), before)


def test_a_change_of_material_is_announced():
    def repaint(tree):
        nodes = tree.data.materials[0].node_tree.nodes
        next(n for n in nodes if n.type == "BSDF_PRINCIPLED").inputs["Metallic"].default_value = 1

    tree = grow("birch", detail="MOBILE")
    forest = scatter_own(tree, variants=2)
    for change in (repaint, give_material):
        bpy.context.view_layer.update()
        assert forest.settings.refusal == ""
        change(tree)
        bpy.context.view_layer.update()
        assert "Update Prototypes" in forest.settings.refusal
        operators.update_prototypes()
    assert [levels(each)[1].data.materials[0].name for each in forest.prototypes] == ["Work"] * 2


def test_a_modifier_on_the_artists_tree_is_announced_and_an_update_brings_it(tmp_path):
    forest = scatter_own(tree := grow("bush", detail="MOBILE"), count=1)
    forest.settings.lod_distance, bpy.context.scene.acron_wind.speed = 1000, 0
    before = shown(forest)[0].vertices[:, 2].mean()
    lift = tree.modifiers.new("Lift", "DISPLACE")
    lift.direction, lift.mid_level = "Z", 0
    for lift.strength in (1, 3):
        bpy.context.view_layer.update()
        assert "'Bush' has changed" in forest.settings.refusal
        forest.update_prototypes()
        after = shown(forest)[0].vertices[:, 2].mean()
        assert after - before == pytest.approx(lift.strength, abs=0.05)
        assert not forest.settings.refusal
    assert sum("Lift" in obj.modifiers for obj in bpy.data.objects) == 2
    assert not reopen(tmp_path / "forest.blend").why_stale()


def test_a_change_to_a_species_prototype_is_announced():
    ground()
    forest = scatter(10)
    (prototype,) = forest.prototypes
    for change in (give_material, lambda tree: setattr(tree.acron_wind, "season", "AUTUMN")):
        change(prototype)
        bpy.context.view_layer.update()
        assert "The levels of 'Birch 1' are out of date" in forest.settings.refusal
        operators.update_prototypes()
        assert (forest.settings.refusal, forest.prototypes) == ("", [prototype])


def test_wood_follows_at_once_but_for_a_variants_own():
    tree = grow("birch", detail="MOBILE")
    forest = scatter_own(tree, variants=3)
    forest.prototypes[2].acron_wind.damping = 0.125
    tree.acron_wind.damping = 0.25
    for prototype, damping in zip(forest.prototypes, (0.25, 0.25, 0.125), strict=True):
        assert {read_columns(each.data).damping[0] for each in levels(prototype)} == {damping}
    bpy.context.view_layer.update()
    assert forest.settings.refusal == ""


def test_a_deleted_level_is_announced_and_made_again():
    ground()
    forest = scatter(10)
    impostor = levels(forest.prototypes[0])[-1]
    hull = len(impostor.data.vertices)
    impostor.users_collection[0].objects.unlink(impostor)
    assert min(len(tree.vertices) for tree in shown(forest)) > hull
    assert len(shown(forest)) == 10
    assert "out of date" in forest.settings.refusal
    operators.update_prototypes()
    assert min(len(tree.vertices) for tree in shown(forest)) == hull
    assert (forest.settings.refusal, unused()) == ("", [])


def test_a_retuned_tree_leaves_its_forest_as_it_stood_and_offers_the_update(tmp_path, capfd):
    def heights():
        return np.array([tree.vertices[:, 2].max() for tree in shown(forest)])

    def impostors():
        return [len(tree.vertices) == CORNERS for tree in shown(forest)]

    scene, tree = bpy.context.scene, grow("birch", detail="MOBILE")
    select(ground(300), tree)
    forest, scene.acron_wind.speed = scatter(40, species=""), 0
    scene.camera.location = places(forest)[0]
    before, far = heights(), impostors()
    assert (0 < sum(far) < 40, outdated_by(tree, scene)) == (True, [])
    tree.acron_wind.height /= 2
    np.testing.assert_allclose(heights(), before, rtol=0.05)
    assert (impostors(), outdated_by(tree, scene)) == (far, [forest.obj])

    capfd.readouterr()
    select(forest.obj)
    export(tmp_path / "forest.glb")
    assert "out of date" not in capfd.readouterr().out

    select(tree)
    with bpy.context.temp_override(object=forest.obj):
        operators.update_prototypes()
    np.testing.assert_allclose(heights(), before / 2, rtol=0.2)
    assert not outdated_by(tree, scene)
