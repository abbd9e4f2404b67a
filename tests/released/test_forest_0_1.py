"""A forest of 0.1 keeps its node groups until it is changed, and then all of it moves on."""

from pathlib import Path

import bpy
import numpy as np
import pytest
from mathutils import Matrix

from acron_wind.blender import Forest
from acron_wind.blender.data.images import read_pixels
from acron_wind.blender.falling.sources import sited_plants
from acron_wind.blender.forest.updating import held_kinds, is_old
from acron_wind.blender.forest.wiring import layout_of
from acron_wind.blender.nodes.forest_sway import is_forest_group
from acron_wind.blender.nodes.groups import is_current
from acron_wind.blender.plant.columns import read_columns
from acron_wind.blender.plant.model import Plant
from acron_wind.blender.store.falling import LitterRecord
from acron_wind.blender.store.marks import is_impostor
from acron_wind.core.digests import digest
from support.forests import places, reopen, scatter, shown, unused
from support.litter import children
from support.owned import select
from support.scene import grow


@pytest.fixture
def forest(empty_scene):
    bpy.ops.wm.open_mainfile(filepath=str(Path(__file__).with_name("0.1") / "forest.blend"))
    select(bpy.data.objects["Forest"])
    return Forest(bpy.context.object)


def currency(forest):
    groups = [obj.modifiers[0].node_group for obj in (forest.obj, layout_of(forest.obj))]
    levels = [level for tree in forest.prototypes for level in Plant(tree).lod_chain]
    return {*map(is_current, groups), *(not level.is_outdated for level in levels)}


def test_other_work_in_the_file_leaves_it_alone(forest):
    nodes = list(layout_of(forest.obj).modifiers[0].node_group.nodes)
    forest.obj.location.x = bpy.data.objects["Own"].location.x = 3
    grow("palm", detail="MOBILE").acron_wind.damping = 0.2
    select(bpy.data.objects["Ground"])
    scatter(3, species="palm")
    assert (currency(forest), forest.settings.refusal) == ({False}, "")
    assert list(layout_of(forest.obj).modifiers[0].node_group.nodes) == nodes


@pytest.mark.parametrize(
    "change",
    [
        lambda forest: setattr(forest.settings, "seed", 4),
        lambda forest: setattr(forest.settings, "flutter", 2),
        lambda forest: bpy.ops.acron_wind.update_prototypes(),
        lambda forest: setattr(bpy.data.objects["Own"].acron_wind, "damping", 0.2),
    ],
    ids=["seed", "flutter", "update", "wood"],
)
def test_a_change_moves_all_of_it_on_and_grows_nothing(forest, change):
    def levels():
        return [level.mesh for tree in forest.prototypes for level in Plant(tree).lod_chain]

    before = levels()
    change(forest)
    assert len(shown(forest)) == 24
    assert (currency(forest), levels(), forest.settings.refusal) == ({True}, before, "")
    assert (sum(map(is_forest_group, bpy.data.node_groups)), unused()) == (1, [])


def test_an_untouched_prototype_goes_with_its_species(forest):
    palm = forest.prototypes[0].name
    forest.settings.kinds[0].species = "bush"
    assert palm not in bpy.data.objects


def test_a_tuned_prototype_keeps_its_sliders_at_another_detail(forest):
    palm = forest.prototypes[0]
    palm.acron_wind.height = 5
    forest.settings.detail = "GAME"
    assert (forest.prototypes[0], palm.acron_wind.height, palm.acron_wind.detail) == (
        palm,
        5,
        "GAME",
    )


def test_its_trees_sway_when_they_are_made_real(forest):
    before = set(bpy.data.objects)
    bpy.ops.object.duplicates_make_real()
    bpy.context.view_layer.update()
    trees = Plant.among(obj for obj in set(bpy.data.objects) - before if obj.visible_get())
    assert len(trees) == 24
    assert all(read_columns(tree.mesh).joints for tree in trees)


@pytest.fixture
def edited_in_0_1(forest, tmp_path):
    """0.1 kept only a digest of the points, and no ledger."""
    forest.obj.data.vertices[0].co.x += 1
    del forest.obj.data["acron_wind_forest"]["history"]
    return reopen(tmp_path / "edited.blend")


@pytest.mark.parametrize("is_edited", [False, True])
def test_its_trees_stay_where_they_were_when_more_are_added(forest, is_edited, request):
    forest = request.getfixturevalue("edited_in_0_1") if is_edited else forest
    before = forest.stand()
    forest.settings.ground.update_tag()
    bpy.context.view_layer.update()
    assert currency(forest) == {False}
    if is_edited:
        forest.settings.count = 20
        assert "Discard Hand Edits" in forest.settings.note
    forest.settings.count = 30
    after = forest.stand()
    assert (len(after.size), forest.is_edited) == (30, is_edited)
    for old, new in zip(before, after, strict=True):
        assert new[:24] == pytest.approx(old, abs=1e-5)


def test_only_the_tree_that_is_moved_counts_as_placed_by_hand(forest):
    forest.obj.data.vertices[20].co.x += 1
    before = places(forest)
    bpy.context.scene.cursor.location = 31.7, -2.3, 5.1
    bpy.ops.object.origin_set(type="ORIGIN_CURSOR")
    forest.settings.count = 5
    assert places(forest)[:, :2] == pytest.approx(before[[0, 1, 2, 3, 4, 20], :2], abs=1e-3)


def test_trees_that_were_edited_in_0_1_rise_with_their_ground(edited_in_0_1):
    before, land = places(edited_in_0_1), edited_in_0_1.settings.ground
    land.data.transform(Matrix.Translation((0, 0, 2)))
    land.data.update()
    edited_in_0_1.scatter()
    assert (places(edited_in_0_1) - before)[:, 2] == pytest.approx(2 * land.scale.z, abs=1e-3)


def last_looks(forest):
    return [Plant(tree).made_levels[-1].mesh.materials[-1] for tree in forest.prototypes]


def test_update_replaces_its_billboards_but_for_one_that_was_painted_in_0_1(forest):
    painted = last_looks(forest)[1]
    (image,) = {node.image for node in painted.node_tree.nodes if node.type == "TEX_IMAGE"}
    pixels = read_pixels(image)
    row, column = np.argwhere(pixels[..., 3] == 1)[-9]
    pixels[row - 2 : row + 2, column - 2 : column + 2, :3] = 0.6, 0.3, 0.1
    image.pixels.foreach_set(pixels.ravel())
    image.pack()
    before = forest.stand().position
    assert is_old(forest)
    bpy.ops.acron_wind.update_forest()
    palm, own = last_looks(forest)
    assert (is_impostor(palm), own) == (True, painted)
    assert (is_old(forest), currency(forest), forest.settings.refusal) == (False, {True}, "")
    assert (len(shown(forest)), forest.stand().position) == (24, pytest.approx(before))


def test_one_click_makes_all_its_kinds_follow_the_year(forest):
    before, own = forest.stand().position, bpy.data.objects["Own"]
    assert held_kinds(forest.settings) == ["Palm", "Own"]
    forest.obj.acron_wind.falling.enabled = True
    bpy.ops.acron_wind.follow_year()
    bpy.context.view_layer.update()
    assert (held_kinds(forest.settings), forest.settings.refusal) == ([], "")
    assert {tree.acron_wind.season for tree in (own, *forest.prototypes)} == {"SCENE"}
    assert "Calendar" in forest.prototypes[1].data.materials[1].node_tree.nodes
    assert (len(shown(forest)), forest.stand().position) == (24, pytest.approx(before))
    assert not is_old(forest)
    falling, _ = children(forest.obj)
    assert LitterRecord(falling).mesh_source == digest([s.digest for s in sited_plants(forest.obj)])
