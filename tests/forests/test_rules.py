"""Where a forest grows, how it follows its scene, and what stays put meanwhile."""

import bmesh
import bpy
import numpy as np
import pytest
from mathutils import Vector

from acron_wind.blender import Forest
from acron_wind.blender.forest import live
from acron_wind.blender.forest.following import QUICK
from acron_wind.blender.plant.model import Plant
from acron_wind.blender.store.changes import dragging
from acron_wind.errors import AcronError
from support.forests import CHEAP, ground, open_nursery, reopen, scatter, scatter_own, shown
from support.gltf import Glb
from support.owned import select
from support.scene import export, grow, positions

operators = bpy.ops.acron_wind


@pytest.fixture(autouse=True)
def nursery(empty_scene):
    open_nursery()


def feet(forest):
    bpy.context.view_layer.update()
    matrix = np.array(forest.obj.matrix_world)
    return forest.stand().position @ matrix[:3, :3].T + matrix[:3, 3]


def spots(forest):
    return set(map(tuple, feet(forest)[:, :2]))


def terrain(height=lambda x, y: 0 * x, size=400):
    land = ground(size, x_subdivisions=20, y_subdivisions=20)
    x, y, _ = positions(land.data).T
    land.data.vertices.foreach_set("co", np.column_stack([x, y, height(x, y)]).ravel())
    land.data.update()
    return land


def path(*points):
    curve = bpy.data.curves.new("Path", "CURVE")
    (spline := curve.splines.new("POLY")).points.add(len(points) - 1)
    spline.points.foreach_set("co", np.ravel([(*point, 0, 1) for point in points]))
    bpy.context.collection.objects.link(obj := bpy.data.objects.new("Path", curve))
    return obj


def tuft():
    bpy.ops.mesh.primitive_cone_add(vertices=5, radius1=0.3, depth=0.6, location=(0, 0, 0.3))
    bpy.ops.object.transform_apply()
    operators.add_grass_wind()
    return bpy.context.object


def test_slope_and_altitude_are_read_in_the_world_in_metres_on_any_ground(tmp_path):
    land = terrain(lambda x, y: np.maximum(x, 0) ** 2, 2)
    land.scale, land.rotation_euler.z, land.location.z = (200,) * 3, np.pi / 2, 100
    forest = scatter(400)
    assert 90 < feet(forest)[:, 1].max() < 100
    forest.settings.max_slope = 1.5
    assert feet(forest)[:, 1].max() > 190
    forest.settings.kinds[0].max_altitude = 120
    assert 115 < feet(forest)[:, 2].max() < 120
    forest.settings.min_altitude = 130
    assert (len(feet(forest)), forest.settings.note.count("Altitude")) == (0, 2)
    with pytest.raises(RuntimeError, match="no trees"):
        export(tmp_path / "empty.glb")
    forest.settings.min_altitude = 0
    assert (len(feet(forest)), forest.settings.note) == (400, "")
    select(land)
    before = set(bpy.data.objects)
    with pytest.raises(RuntimeError, match="Min Altitude leaves no room"):
        scatter(species="oak", min_altitude=900)
    assert set(bpy.data.objects) == before


def test_painting_and_sculpting_change_only_the_trees_that_they_touch():
    land = terrain()
    (mask := land.vertex_groups.new(name="Mask")).add(range(len(land.data.vertices)), 1, "REPLACE")
    forest = scatter(1000, density_group="Mask")
    before = spots(forest)
    mask.add([v.index for v in land.data.vertices if v.co.length < 30], 0, "REPLACE")
    land.data.update()
    assert np.abs(feet(forest)).max(axis=1).min() > 20
    elsewhere = {spot for spot in before if np.abs(spot).max() > 40}
    assert (len(spots(forest)), len(elsewhere - spots(forest)) < 20) == (1000, True)

    before = spots(forest)
    for vertex in land.data.vertices:
        vertex.co.z = 5 * (vertex.co.x > 90)
    x, _, z = feet(forest).T
    assert (spots(forest), set(z[x > 100]), set(z[x < 80])) == (before, {5}, {0})
    forest.settings.follows_edits, land.location.z = False, 3
    assert feet(forest)[:, 2].max() == 5
    forest.settings.follows_edits = True
    assert feet(forest)[:, 2].max() == 8


def test_it_keeps_off_a_path_and_a_house_wherever_they_go_even_hidden():
    land, road = terrain(), path((-200, 0), (200, 0))
    bpy.ops.mesh.primitive_cube_add(size=60, location=(100, 100, -90))
    house = bpy.context.object
    select(land)
    forest = scatter(1500)
    select(forest.obj, road, house)
    operators.keep_off_selected()
    forest.settings.path_width = 20
    for road.location.y, house.location.x in ((0, 100), (-70, -100)):
        x, y, _ = feet(forest).T
        assert 10 < np.abs(y - road.location.y).min() < 12
        assert 30 < np.maximum(np.abs(x - house.location.x), np.abs(y - 100)).min() < 33
        house.hide_viewport = road.hide_viewport = True
    bpy.data.objects.remove(road)
    assert np.abs(feet(forest)[:, 1] + 70).min() < 2
    select(land)
    assert scatter(5, keep_off="Keep Off").settings.keep_off == forest.settings.keep_off


def test_an_image_and_rows_along_a_curve():
    terrain()
    image = bpy.data.images.new("Mask", 2, 1)
    image.pixels = (0, 0, 0, 1, 1, 1, 1, 1)
    forest = scatter(200, density_image="Mask")
    assert 0 <= feet(forest)[:, 0].min() < 10
    forest.change(row_curve=(road := path((-95, 0), (95, 0))), row_gap=8)
    assert spots(forest) == {(x, y) for x in range(5, 96, 10) for y in (-4, 4)}
    road.location.y = 20
    assert set(feet(forest)[:, 1]) == {16, 24}
    forest.settings.row_curve = None
    assert len(feet(forest)) == 200


def test_trees_that_were_moved_added_and_deleted_stay_so_through_every_change(tmp_path):
    land = terrain()
    forest = scatter(100, species="birch, birch")
    mine = np.flatnonzero(forest.stand().prototype == 1)[:3]
    gone = set(map(tuple, feet(forest)[mine[:2], :2]))
    for row, tool in zip(
        mine[::-1],
        (
            lambda: bpy.ops.mesh.duplicate_move(TRANSFORM_OT_translate={"value": (0, 0, 50)}),
            lambda: bpy.ops.transform.translate(value=(3, 0, 60)),
            bpy.ops.mesh.delete,
        ),
        strict=True,
    ):
        for vertex in forest.obj.data.vertices:
            vertex.select = bool(vertex.index == row)
        bpy.ops.object.mode_set(mode="EDIT")
        tool()
        bpy.ops.object.mode_set(mode="OBJECT")

    def by_hand():
        rows = np.flatnonzero(feet(forest)[:, 2] > 40)
        return feet(forest)[rows].tolist(), [forest.numbers()[row] for row in rows]

    places, _ = by_hand()
    forest.settings.count = 10
    forest.settings.count = 200
    forest.settings.variants = 2
    assert by_hand() == (places, [2, 2])
    forest.settings.variants, land.data.vertices[5].co.z = 1, 1
    forest = reopen(tmp_path / "forest.blend")
    forest.settings.seed, forest.settings.clumping = 5, 1
    forest.change(seed=1, clumping=0)
    forest.remove_kind(0)
    assert (by_hand(), gone & spots(forest), forest.is_edited) == ((places, [0, 0]), set(), True)
    forest.discard_edits()
    assert (by_hand(), gone <= spots(forest), forest.is_edited) == (([], []), True, False)


@pytest.mark.parametrize("follows_edits", [True, False])
def test_trees_placed_by_hand_keep_their_height_above_a_sculpted_ground(tmp_path, follows_edits):
    terrain(lambda x, y: 0.1 * x)
    forest = scatter(20)
    forest.settings.follows_edits = follows_edits
    for row, place in enumerate([(50, 0, 5), (-100, 30, -8), (900, 0, 3)]):
        forest.obj.data.vertices[row].co = place
    bpy.context.view_layer.update()
    forest = reopen(tmp_path / "forest.blend")
    for slope in (0.3, -0.2):
        x, y, _ = positions((land := forest.settings.ground).data).T
        land.data.vertices.foreach_set("co", np.column_stack([x, y, slope * x]).ravel())
        land.data.update()
        if not follows_edits:
            forest.scatter()
        expected = [(50, 0, 50 * slope), (-100, 30, 2 - 100 * slope), (900, 0, 3)]
        np.testing.assert_allclose(feet(forest)[:3], expected, atol=1e-4)


def test_trees_ride_with_their_ground_but_a_forest_that_was_moved_away_stays_there():
    land = terrain()
    forest = scatter(200)
    forest.obj.data.vertices[0].co.z = 9
    x, y, z = feet(forest).T
    land.location, land.rotation_euler.z = (30, 0, 2), np.pi / 2
    moved = np.column_stack([30 - y, x, z + 2])
    np.testing.assert_allclose(feet(forest), moved, atol=1e-3)
    select(land)
    bpy.ops.object.transform_apply()
    np.testing.assert_allclose(feet(forest), moved, atol=1e-3)
    forest.obj.location.x, land.data.vertices[0].co.z = 1000, 1
    for forest.settings.follows_edits in (False, True):
        np.testing.assert_allclose(feet(forest), moved + np.array([1000, 0, 0]), atol=1e-3)


def test_a_lawn_gives_way_to_the_trunks_of_another_forest_as_they_come_and_move():
    def clearance():
        trunk = positions(trees.prototypes[0].data)
        radius = np.hypot(*trunk[np.abs(trunk[:, 2]) < 0.05, :2].T).max() * trees.stand().size
        return (np.linalg.norm(feet(lawn)[:, None] - feet(trees), axis=2) / radius).min()

    grass = tuft()
    select(land := terrain(size=20), grass)
    operators.scatter_forest(count=4000)
    lawn = Forest(bpy.context.object)
    assert [kind.plant for kind in lawn.settings.kinds] == [grass]
    select(land)
    trees = scatter(12)
    assert (1 < clearance() < 2, len(feet(lawn))) == (True, 4000)
    trees.settings.seed = 2
    assert clearance() > 1
    trees.obj.data.vertices[0].co = feet(lawn)[0]
    assert clearance() > 1


def test_a_drag_changes_a_small_forest_at_each_step_and_a_large_one_afterwards():
    terrain(size=4000)
    forest = scatter(50)
    with dragging():
        forest.settings.count = 60
        assert len(forest.stand().size) == 60
        forest.settings.count = QUICK + 1
        assert len(forest.stand().size) == 60
    live.catch_up()
    assert len(forest.stand().size) == QUICK + 1


def test_stopping_a_large_scatter_keeps_the_trees_and_puts_the_sliders_back():
    terrain(size=4000)
    before = spots(forest := scatter(50))
    with dragging():
        forest.settings.count = QUICK + 1
        forest.settings.kinds[0].clumping = 0.5
    live.stop_asked()
    live.catch_up()
    values = forest.settings
    assert (spots(forest), values.count, values.kinds[0].clumping) == (before, 50, 0)
    assert (values.note, forest.job_if_stale()) == ("", None)


def test_a_duplicate_that_is_changed_gives_way_to_its_original():
    terrain()
    original = scatter(50)
    before = spots(original)
    bpy.ops.object.duplicate()
    (copy := Forest(bpy.context.object)).settings.count = 60
    assert (spots(original), len(spots(copy) - before)) == (before, 60)


def test_trees_inside_a_stand_take_the_woodland_form_once_there_are_any(tmp_path):
    terrain(size=200)
    forest = scatter(20, woodland_form=True)
    (open_grown,) = forest.prototypes
    forest.settings.count = 1200
    forms = [Plant(tree).record.recipe.species.shape.woodland for tree in forest.prototypes]
    from_edge, is_drawn_up = 100 - np.abs(feet(forest)).max(axis=1), forest.numbers() == 1
    assert (forms, forest.why_stale()) == ([0, 0.7], "")
    assert is_drawn_up[from_edge < 1].mean() < 0.1 < 0.8 < is_drawn_up[from_edge > 15].mean()
    glb = Glb(export(tmp_path / "wood.glb", lods=False))
    instancing = [node["extensions"]["EXT_mesh_gpu_instancing"] for node in glb.json["nodes"]]
    counts = [len(glb.accessor(each["attributes"]["TRANSLATION"])) for each in instancing]
    assert sorted(counts) == sorted(np.bincount(forest.numbers()))
    before = spots(forest)
    forest.settings.woodland_form = False
    assert (forest.prototypes, spots(forest), set(forest.numbers())) == ([open_grown], before, {0})


def test_a_forest_is_made_from_plain_data_and_holds_its_density():
    land, grass = terrain(lambda x, y: x / 10), tuft()
    mix = [{"species": "birch", "min_altitude": 0}, {"plant": grass.name, "share": 2}]
    looks = {name: value for name, value in CHEAP.items() if name != "species"}
    forest = Forest.plant(bpy.context.collection, land, mix, per_hectare=150, **looks)
    assert np.bincount(forest.numbers()) == pytest.approx([400, 1600], rel=0.1)
    assert forest.settings.count == len(before := spots(forest))
    forest.change_kind(1, max_altitude=10)
    assert spots(forest) < before
    forest.settings.amount, before = "COUNT", spots(forest)
    forest.settings.amount = "DENSITY"
    assert spots(forest) == before
    for values, message in (
        ({"max_slop": 1}, "Did you mean 'max_slope'"),
        ({"seed": 3, "max_slope": 30}, "from 0 to 1.5708 rad"),
        ({"keep_off": "Roads"}, "Roads"),
        ({"seed": 3, "density_group": "Wet"}, "no vertex group"),
    ):
        with pytest.raises(AcronError, match=message):
            forest.change(**values)
    with pytest.raises(AcronError, match="cannot become a species"):
        forest.change_kind(1, species="oak")
    assert (forest.settings.seed, spots(forest)) == (1, before)
    forest.settings.count = 10
    assert (forest.settings.amount, len(feet(forest))) == ("COUNT", 10)


def test_it_keeps_off_a_nurbs_path_among_other_objects_and_an_empty_curve():
    terrain()
    forest, kept_off = scatter(1500), []
    for y in (-100, 0, 100):
        bpy.ops.curve.primitive_nurbs_path_add(radius=100, location=(0, y, 0))
        kept_off.append(bpy.context.object)
    bpy.ops.object.add(type="CURVE")
    forest.keep_off([*kept_off, bpy.context.object])
    assert 2 < np.abs(feet(forest)[:, 1, None] - (-100, 0, 100)).min(axis=0).max() < 4

    forest.follow()
    bpy.app.handlers.depsgraph_update_post.append(lambda *_: updates.append(1))
    updates = []
    bpy.context.view_layer.update()
    bpy.app.handlers.depsgraph_update_post.pop()
    assert not updates, "Reading the paths again would set the forest off again."


@pytest.mark.parametrize("is_excluded", [False, True])
def test_hidden_objects_keep_their_places_and_modifiers_in_a_reopened_file(tmp_path, is_excluded):
    land, road = ground(location=(0, 0, 3)), path((-95, 0), (95, 0))
    land.modifiers.new("Lift", "DISPLACE").strength, road.location.y = 10, 20
    forest = scatter(row_curve=road.name)
    bpy.ops.mesh.primitive_cube_add(size=30, location=(0, 20, 0))
    (house := bpy.context.object).modifiers.new("Wings", "ARRAY")
    forest.keep_off([house])
    before, hidden = feet(forest), forest.settings.keep_off
    assert (len(before), set(before[:, 2])) == (26, {8})
    for obj in (land, road, house):
        bpy.context.collection.objects.unlink(obj)
    bpy.context.collection.children.link(others := bpy.data.collections.new("Others"))
    for obj in (land, road):
        others.objects.link(obj)
    hidden.hide_viewport, others.hide_viewport = True, not is_excluded
    bpy.context.view_layer.layer_collection.children["Others"].exclude = is_excluded
    np.testing.assert_array_equal(feet(forest), before)
    forest = reopen(tmp_path / "forest.blend")
    forest.scatter()
    np.testing.assert_array_equal(feet(forest), before)


def test_a_disabled_plant_keeps_its_scale_in_a_reopened_file(tmp_path):
    (grass := tuft()).scale = (0.25,) * 3
    scatter_own(grass)
    grass.hide_viewport = True
    forest = reopen(tmp_path / "forest.blend")
    assert forest.why_stale() == ""
    forest.settings.count = 50
    assert forest.stand().size.mean() == pytest.approx(0.25, abs=0.02)


def test_mirroring_the_ground_and_setting_the_forests_origin_move_no_tree():
    land = terrain()
    forest = scatter(20)
    before, land.scale.x = feet(forest), -1
    np.testing.assert_allclose(feet(forest), before, atol=1e-3)
    bpy.context.scene.cursor.location = 90, 7, 3
    bpy.ops.object.origin_set(type="ORIGIN_CURSOR")
    forest.settings.count = 25
    assert len(feet(forest)) == 25
    np.testing.assert_allclose(feet(forest)[:20], before, atol=1e-3)


def test_trees_show_in_edit_mode_and_those_moved_there_stay_on_the_ground():
    terrain(lambda x, y: 0.2 * x)
    forest = scatter(10)
    before = feet(forest)
    rows = before[:, 0].argsort()[3:7]
    moves = np.array([(20, 0, 0), (20, 0, 1), (0, 0, -1), (-5, 0, 3)])
    bpy.ops.object.mode_set(mode="EDIT")
    points = bmesh.from_edit_mesh(forest.obj.data).verts
    points.ensure_lookup_table()
    for row, move in zip(rows, moves, strict=True):
        points[row].co += Vector(move)
    bmesh.update_edit_mesh(forest.obj.data)
    instances = bpy.context.evaluated_depsgraph_get().object_instances
    seen = [each.matrix_world.translation[:] for each in instances if each.is_instance]
    assert all(np.isclose(seen, foot, atol=1e-3).all(axis=1).any() for foot in before[rows] + moves)
    bpy.ops.object.mode_set(mode="OBJECT")
    bpy.context.view_layer.update()
    after = feet(forest)
    was, now = ((each[:, 2] - 0.2 * each[:, 0])[rows] for each in (before, after))
    np.testing.assert_allclose(now, [was[0], 0, was[2] - 1, was[3] + 4], atol=1e-3)
    np.testing.assert_array_equal(np.delete(after, rows, 0), np.delete(before, rows, 0))


def test_low_crowns_leave_a_path_open_and_high_ones_hang_over_it():
    def lowest_over_the_path():
        vertices = np.concatenate([tree.world for tree in shown(forest)])
        return vertices[np.abs(vertices[:, 1]) < 1.2, 2].min()

    road = path((-50, 0), (50, 0))
    select(ground(30), grow("bush", detail="MOBILE"))
    forest = scatter(25, species="")
    forest.change(lod_distance=1000)
    forest.keep_off([road])
    assert np.abs(np.concatenate([tree.world for tree in shown(forest)])[:, 1]).min() > 1.5
    forest.change(clear_low_crowns=False)
    assert lowest_over_the_path() < 2

    select(ground(30))
    forest = scatter(30)
    forest.change(lod_distance=1000)
    forest.keep_off([road])
    assert lowest_over_the_path() > 2
    forest.settings.kinds[0].size = 0.15
    assert np.abs(np.concatenate([tree.world for tree in shown(forest)])[:, 1]).min() > 1.2
