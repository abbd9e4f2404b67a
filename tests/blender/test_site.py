"""A tree's ground, and what it grows away from."""

import bpy
import numpy as np
import pytest
from mathutils.bvhtree import BVHTree

from acron_wind.blender.data import timers
from acron_wind.blender.grow import siting
from acron_wind.blender.plant.levels import make_levels
from acron_wind.blender.plant.model import Plant
from acron_wind.blender.plant.site import read_site
from support.forests import scatter_own
from support.scene import export, grow, in_world, positions


def update():
    bpy.context.view_layer.update()


def tree_at(x=0.0, y=0.0, species="maple", **options):
    tree = grow(species, detail="MOBILE", **options)
    tree.location = x, y, 0
    update()
    return tree


def add(name, points, faces, collection=None):
    mesh = bpy.data.meshes.new(name)
    mesh.from_pydata(points, [], faces)
    obj = bpy.data.objects.new(name, mesh)
    (collection or bpy.context.scene.collection).objects.link(obj)
    return obj


def wall_at(x):
    """An open plane, which is in no collection but its own."""
    bpy.context.scene.collection.children.link(walls := bpy.data.collections.new("Walls"))
    corners = [(0, -30, -1), (0, 30, -1), (0, 30, 30), (0, -30, 30)]
    wall = add("Wall", corners, [range(4)], walls)
    wall.location.x = x
    return wall, walls


def slope(x, y):
    return 0.3 * x - 0.1 * y


def hillside(height=slope, has_face=lambda x, y: True):
    steps = range(-20, 21)
    points = [(x, y, height(x, y)) for x in steps for y in steps]
    firsts = [i for i, (x, y, _) in enumerate(points) if max(x, y) < 20 and has_face(x, y)]
    return add("Hill", points, [(i, i + 41, i + 42, i + 1) for i in firsts])


def placed(tree):
    return in_world(tree, positions(tree.data))


def shape(tree):
    return positions(tree.data).tobytes()


def group(*objects):
    bpy.ops.object.select_all(action="DESELECT")
    for obj in objects:
        obj.select_set(True)
    assert bpy.ops.acron_wind.group_trees() == {"FINISHED"}
    update()


def delete(obj):
    with bpy.context.temp_override(selected_objects=[obj]):
        bpy.ops.object.delete()
    update()


def faces_of(obj):
    return BVHTree.FromPolygons(placed(obj).tolist(), [f.vertices[:] for f in obj.data.polygons])


@pytest.mark.parametrize("species", ["oak", "willow"])
def test_no_face_of_a_tree_passes_through_a_house_with_modifiers(species):
    tree = grow(species)
    bpy.ops.mesh.primitive_cube_add(size=1, location=(4.5, -3, 4), scale=(4, 3, 8))
    house = bpy.context.object
    house.modifiers.new("Terrace", "ARRAY").relative_offset_displace = 0, 1.2, 0
    whole = house.evaluated_get(bpy.context.evaluated_depsgraph_get())
    assert faces_of(tree).overlap(faces_of(whole))
    group(tree, house)
    whole = house.evaluated_get(bpy.context.evaluated_depsgraph_get())
    above_roots = [f for f, _ in faces_of(tree).overlap(faces_of(whole))]
    assert not [f for f in above_roots if tree.data.polygons[f].center.z > 0.5]
    assert house.parent is None
    assert len(house.users_collection) == 2


def test_a_tree_follows_a_wall_that_is_moved_edited_and_deleted():
    tree, (wall, walls) = tree_at(), wall_at(3)
    alone = shape(tree)
    tree.acron_wind.obstacles = walls
    assert 2 < placed(tree)[:, 0].max() < 3
    wall.location.x = 4
    update()
    assert 3 < placed(tree)[:, 0].max() < 4
    for vertex in wall.data.vertices:
        vertex.co.x -= 1.5
    wall.data.update()
    update()
    assert 1.5 < placed(tree)[:, 0].max() < 2.5
    tree.location.x, tree.rotation_euler.z, tree.scale = -2, 1, (1.5, 1.5, 1.5)
    update()
    assert 1 < placed(tree)[:, 0].max() < 2.5
    delete(wall)
    assert shape(tree) == alone


def text_wall(walls):
    walls.objects.link(wall := bpy.data.objects.new("Sign", bpy.data.curves.new("Sign", "FONT")))
    wall.data.body, wall.data.size, wall.data.align_x = "H", 14, "CENTER"
    wall.rotation_euler = np.pi / 2, 0, np.pi / 2
    return wall


def curve_wall(walls):
    walls.objects.link(wall := bpy.data.objects.new("Rail", bpy.data.curves.new("Rail", "CURVE")))
    (points := wall.data.splines.new("POLY").points).add(1)
    points[0].co, points[1].co, wall.data.extrude = (0, -30, 0, 1), (0, 30, 0, 1), 30
    return wall


def instanced_wall(walls):
    """Its empty is far off, and only the instance is near."""
    source, parts = wall_at(0)
    bpy.context.scene.collection.children.unlink(parts)
    source.location.y = -500
    walls.objects.link(wall := bpy.data.objects.new("House", None))
    wall.instance_type, wall.instance_collection, wall.location.y = "COLLECTION", parts, 500
    return wall


def wall_of_nodes(walls):
    source, wall = wall_at(0)[0], add("Scattered", [(0, 0, 500)], [], walls)
    tree = wall.modifiers.new("Nodes", "NODES").node_group = bpy.data.node_groups.new(
        "Instancing", "GeometryNodeTree"
    )
    tree.interface.new_socket("Geometry", in_out="OUTPUT", socket_type="NodeSocketGeometry")
    info = tree.nodes.new("GeometryNodeObjectInfo")
    info.inputs["Object"].default_value, info.inputs["As Instance"].default_value = source, True
    tree.links.new(info.outputs["Geometry"], tree.nodes.new("NodeGroupOutput").inputs[0])
    return wall


@pytest.mark.parametrize("make", [curve_wall, instanced_wall, wall_of_nodes])
def test_a_curve_or_an_instance_is_a_wall_as_a_mesh_is(make):
    tree, wall = tree_at(), make(bpy.context.scene.collection)
    wall.location.x = 3
    group(tree, wall)
    assert 2 < placed(tree)[:, 0].max() < 3
    wall.location.x = 4
    update()
    assert 3 < placed(tree)[:, 0].max() < 4


def test_a_tree_follows_the_source_of_an_instance_and_ignores_instanced_plants():
    tree, wall = tree_at(), instanced_wall(bpy.context.scene.collection)
    wall.location.x = 3
    group(tree, wall)
    (source,) = wall.instance_collection.objects
    source.location.x = 1
    update()
    assert 3 < placed(tree)[:, 0].max() < 4
    fitted = shape(tree)
    wall.instance_collection.objects.link(tree_at(-2, -500))
    update()
    assert shape(tree) == fitted


def test_text_is_the_wall_that_its_mesh_would_be():
    tree, wall = tree_at(), text_wall(bpy.context.scene.collection)
    wall.location.x, alone = 2, shape(tree)
    group(tree, wall)
    assert (beside_text := shape(tree)) != alone
    tree.select_set(False)
    bpy.context.view_layer.objects.active = wall
    bpy.ops.object.convert()
    update()
    assert wall.type == "MESH" and shape(tree) == beside_text


def test_a_far_wall_changes_nothing_and_a_deleted_group_is_let_go():
    tree, (wall, walls) = tree_at(), wall_at(300)
    alone = shape(tree)
    tree.acron_wind.obstacles = walls
    assert read_site(Plant(tree)).digest == 0
    wall.location.x = 3
    update()
    assert shape(tree) != alone
    bpy.data.collections.remove(walls)
    update()
    assert shape(tree) == alone


def test_a_group_is_the_same_in_any_order_and_follows_its_members():
    trees = [tree_at(x, y, seed=seed) for seed, (x, y) in enumerate([(-2, 0), (2, 0), (0, 3)])]
    group(*trees)
    shapes, collection = list(map(shape, trees)), trees[0].acron_wind.obstacles
    assert set(collection.objects) == set(trees)
    for tree in trees:
        tree.acron_wind.obstacles = None
    for tree in reversed(trees):
        tree.acron_wind.obstacles = collection
    update()
    assert list(map(shape, trees)) == shapes

    owners = [Plant(tree).record.owner for tree in trees]
    trees[1].acron_wind.detail = "GAME"
    update()
    update()
    assert [Plant(tree).record.owner for tree in trees[::2]] == owners[::2], "it regrew for nothing"
    trees[1].acron_wind.height = 6
    update()
    assert placed(trees[0])[:, 0].max() > 2


def test_a_drag_waits_and_then_every_tree_catches_up(monkeypatch):
    tree, (wall, walls) = tree_at(), wall_at(5)
    tree.acron_wind.obstacles = walls
    update()
    before = shape(tree)
    monkeypatch.setattr(siting, "is_dragging", lambda: True)
    for wall.location.x in (4, 3, 2):
        update()
    assert shape(tree) == before
    assert bpy.app.timers.is_registered(siting.fit_waiting)
    timers.cancel(siting.fit_waiting)
    siting.fit_waiting()
    assert placed(tree)[:, 0].max() < 2


def test_an_edited_tree_is_left_alone():
    tree, (wall, walls) = tree_at(), wall_at(5)
    tree.acron_wind.obstacles = walls
    tree.data.vertices[0].co.z += 0.5
    tree.data.update()
    update()
    edited, wall.location.x = shape(tree), 2
    update()
    assert shape(tree) == edited


@pytest.mark.parametrize("is_disabled", [False, True])
def test_the_terrain_is_the_ground_under_an_overhang_and_across_a_hole(is_disabled):
    tree, hill = tree_at(4, 2), hillside(has_face=lambda x, y: (x, y) != (6, 3))
    roof = np.array([(-9, -9, 2.6), (-9, 9, 2.6), (5, 9, 2.6), (5, -9, 2.6)])
    with bpy.context.temp_override(
        active_object=hill, selected_editable_objects=[hill, add("Roof", roof, [range(4)])]
    ):
        bpy.ops.object.join()
    hill.hide_viewport = is_disabled
    tree.location.z, tree.rotation_euler.z = slope(4, 2), 0.7
    tree.acron_wind.ground = hill
    assert tree.acron_wind.refusal == ""
    terrain = read_site(Plant(tree)).terrain
    assert terrain.heights.shape == (65, 65)
    points = np.random.default_rng(1).uniform(-4, 4, (2000, 3))
    points[:, 2] = terrain.height(points)
    x, y, z = in_world(tree, points).T
    error, is_by_hole = np.abs(z - slope(x, y)), np.hypot(x - 6.5, y - 3.5) < 1
    assert error[~is_by_hole].max() < 0.003
    assert 0.003 < error[is_by_hole].max() < 0.5


@pytest.mark.parametrize(
    ("place", "message"), [((50, 0, 0), "is not under the tree"), ((0, 0, -4), "4.0 m below")]
)
def test_a_ground_that_the_tree_does_not_stand_on_is_refused(place, message):
    tree, hill = tree_at(), hillside()
    before, hill.location = shape(tree), place
    tree.acron_wind.ground = hill
    assert message in tree.acron_wind.refusal
    assert (tree.acron_wind.ground, shape(tree)) == (None, before)


def test_a_willow_hangs_clear_of_a_bank_and_lets_go_of_it(tmp_path):
    def buried():
        skeleton, _ = Plant(tree).record.arrays()
        x, y, z = skeleton.position[skeleton.level[skeleton.stem] > 1].T
        return np.count_nonzero((z < 0.9 * x - 0.01) & (np.hypot(x, y) > 5))

    tree, bank = tree_at(species="willow"), hillside(lambda x, y: 0.9 * x)
    level, tree.acron_wind.roots = buried(), 0
    alone, tree.acron_wind.ground = shape(tree), bank
    assert level > 50
    assert buried() == 0

    # Off its ground, it is a tree like any other.
    tree.location.y = 100
    update()
    assert (shape(tree), tree.acron_wind.ground) == (alone, bank)
    export(tmp_path / "willow.glb")
    tree.location.y = 0
    update()
    assert buried() == 0
    delete(bank)
    assert (shape(tree), tree.acron_wind.ground) == (alone, None)


def test_duplicates_share_the_walls_and_linked_ones_leave_the_mesh_alone():
    tree, (wall, walls) = tree_at(), wall_at(3)
    tree.acron_wind.obstacles = walls
    fitted = shape(tree)
    bpy.ops.object.duplicate(linked=True)
    linked = bpy.context.object
    linked.location.x = -40
    update()
    assert shape(tree) == fitted
    linked.acron_wind.density = 0.5
    assert placed(tree)[:, 0].max() < 3
    assert (tree.acron_wind.obstacles, linked.acron_wind.obstacles) == (walls, None)

    linked.location.x = -4
    group(tree, linked)
    assert tree.data != linked.data
    assert set(tree.acron_wind.obstacles.objects) == {tree, linked, wall}
    assert list(walls.objects) == [wall]
    assert placed(tree)[:, 0].max() < 3
    assert np.median(placed(linked)[:, 0]) < -4


def test_levels_and_an_envelope_in_the_group_are_not_obstacles(small_impostors):
    tree, other = tree_at(), tree_at(4)
    group(tree, other)
    site = read_site(Plant(tree))
    make_levels(Plant(other))
    assert bpy.ops.acron_wind.add_envelope() == {"FINISHED"}
    update()
    assert len(tree.acron_wind.obstacles.objects) > 3
    assert read_site(Plant(tree)).digest == site.digest != 0


def test_undo_and_reopening_keep_the_tree_fitted_without_regrowing_it(tmp_path):
    tree, (wall, walls) = tree_at(), wall_at(3)
    tree.acron_wind.obstacles, tree.acron_wind.ground = walls, hillside()
    fitted, owner = shape(tree), Plant(tree).record.owner
    bpy.ops.ed.undo_push(message="Fitted")
    wall.location.x = 2
    update()
    bpy.ops.ed.undo_push(message="Moved")
    bpy.ops.ed.undo()
    update()
    assert shape(bpy.data.objects["Maple"]) == fitted
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "site.blend"))
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "site.blend"))
    add("Anything", [], [])
    update()
    tree = bpy.data.objects["Maple"]
    assert Plant(tree).record.owner == owner
    bpy.data.objects["Wall"].location.x = 2
    update()
    assert placed(tree)[:, 0].max() < 2


@pytest.mark.parametrize("names", [["Maple"], ["Maple", "Hill"], ["Maple", "Birch", "Hill"]])
def test_append_brings_only_what_was_asked_for(tmp_path, names):
    tree, other = tree_at(), tree_at(0, 4, "birch")
    tree.acron_wind.ground = hillside()
    group(tree, other)
    fitted, path = shape(tree), tmp_path / "site.blend"
    bpy.ops.wm.save_as_mainfile(filepath=str(path), copy=True)
    bpy.ops.wm.read_homefile(use_empty=True)
    bpy.ops.wm.append(directory=f"{path}/Object/", files=[{"name": name} for name in names])
    update()
    assert {obj.name for obj in bpy.context.scene.objects} == set(names)
    assert {mesh.name for mesh in bpy.data.meshes} == set(names)
    settings = (tree := bpy.data.objects["Maple"]).acron_wind
    assert (bool(settings.ground), bool(settings.obstacles)) == ("Hill" in names, "Birch" in names)
    if len(names) != 2:
        assert shape(tree) == fitted


def test_a_forest_of_a_tree_ignores_where_that_stands():
    tree, (_, walls) = tree_at(), wall_at(2)
    tree.acron_wind.obstacles = walls
    (item,) = scatter_own(tree, variants=1).obj.acron_wind.forest.kinds[0].prototypes
    assert positions(item.tree.data)[:, 0].max() > 5
    assert item.tree.acron_wind.obstacles is None
    assert placed(tree)[:, 0].max() < 2
