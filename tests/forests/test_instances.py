"""Plants that other tools instance go out as a forest does, and sway out of step in a render."""

import csv

import bpy
import numpy as np
import pytest

from acron_wind.blender.instances.swaying import holder_of, sway_in_step
from support.editing import save_as_library
from support.forests import ground, matrices, scatter, true_sway
from support.gltf import Glb
from support.gltf_player import Z_UP, node_matrix
from support.godot import COMPATIBILITY, probe
from support.outside import validate_gltf
from support.owned import add_wind, select, static_tree
from support.scatters import (
    TOOLS,
    alone,
    by_empty,
    by_nodes,
    by_particles,
    collection_of,
    in_render,
    instances_of,
)
from support.scene import export, furthest, grow, in_plain_blender, mismatch, positions

FRAME = 137


@pytest.fixture(scope="module")
def saved_palm(tmp_path_factory):
    """With the node groups, which take a while to build."""
    bpy.ops.wm.read_homefile(use_empty=True)
    scene = bpy.context.scene
    bpy.ops.object.camera_add(location=(300, -80, 8), rotation=(np.pi / 2, 0, 0))
    scene.camera, scene.acron_wind.speed = bpy.context.object, 12
    tree = grow("palm", detail="MOBILE")
    tree.location = 2, 1, 0
    scene.frame_set(FRAME)
    field = by_nodes(tree)
    sway()
    for node in field.modifiers[-1].node_group.nodes:
        if node.type == "GROUP":
            node.node_tree.use_fake_user = True
    bpy.data.batch_remove([field, field.data, *(each.node_group for each in field.modifiers)])
    bpy.ops.wm.save_as_mainfile(filepath=str(path := tmp_path_factory.mktemp("palm") / "a.blend"))
    return path


@pytest.fixture
def palm(saved_palm, empty_scene, monkeypatch):
    monkeypatch.setattr("acron_wind.blender.plant.impostors.IMPOSTOR_PIXELS", 32)
    bpy.ops.wm.read_homefile(filepath=str(saved_palm))
    return bpy.data.objects["Palm"]


def of_plant(found, plant):
    return [each for each in found if len(each.vertices) == len(plant.data.vertices)]


def at_rest(plant):
    """(instances, vertices, 3) in the world, by Blender's own instances with the sway off."""
    bpy.context.scene.acron_wind.preview = "OFF"
    found = np.array([each.world for each in of_plant(instances_of(), plant)])
    bpy.context.scene.acron_wind.preview = "NODES"
    return found


def exported(path):
    """Each instance's vertices in the world, on Blender's axes."""
    glb, found = Glb(path), []
    for node in glb.json["nodes"]:
        attributes = node["extensions"]["EXT_mesh_gpu_instancing"]["attributes"]
        keys, points = ("translation", "rotation", "scale"), glb.positions(node["mesh"])
        for parts in zip(*(glb.accessor(attributes[key.upper()]) for key in keys), strict=True):
            matrix = Z_UP @ node_matrix(dict(zip(keys, parts, strict=True))) @ Z_UP.T
            found.append(points @ matrix[:3, :3].T + matrix[:3, 3])
    return found


def bounds(trees):
    """(trees, 6) in an order of their own. An export reorders vertices."""
    boxes = np.array([[*tree.min(axis=0), *tree.max(axis=0)] for tree in trees])
    return boxes[(boxes @ np.arange(1, 7) ** 0.5).argsort()]


def sway():
    assert bpy.ops.acron_wind.sway_instances() == {"FINISHED"}


def errors(plant, stands):
    """For each rendered instance: how far its furthest vertex is from where numpy sways it."""
    found = of_plant(in_render(), plant)
    assert len(found) == len(stands)
    truths = (true_sway(plant, matrix, FRAME) for matrix in stands)
    return np.array([furthest(a.world, b) for a, b in zip(found, truths, strict=True)])


def stands_of(plant):
    return [each.matrix for each in of_plant(instances_of(), plant)]


def state():
    objects = bpy.data.objects
    switches = [(o.name, o.hide_render, [m.show_render for m in o.modifiers]) for o in objects]
    # Blender 4.5 lists an add-on's settings among an object's own properties.
    return switches, [{*obj.keys()} - {"acron_wind"} for obj in objects], bpy.data.meshes.keys()


@pytest.mark.parametrize("tool", TOOLS)
def test_each_tools_instances_go_out_and_sway_where_blender_has_them(palm, tmp_path, tool):
    instancer = alone(TOOLS[tool](palm))
    expected, stands, before = bounds(at_rest(palm)), stands_of(palm), state()
    in_step = in_render()
    sway()
    holder = bpy.data.objects.get(f"{instancer.name} Swaying", instancer)
    assert (errors(palm, stands) < 0.002).sum() == min(12, len(stands))
    assert len(in_render()) == len(in_step)
    holder.acron_wind.forest.near_trees = 100
    assert errors(palm, stands).max() < 0.002

    np.testing.assert_allclose(bounds(exported(export(tmp_path / "a.glb"))), expected, atol=0.002)
    assert bpy.ops.acron_wind.release_instances() == {"FINISHED"}
    del instancer["acron_wind_exports"]
    assert state() == before
    assert max(furthest(a.world, b.world) for a, b in zip(in_render(), in_step, strict=True)) == 0


def test_every_target_takes_them_with_levels_and_godot_finds_them_there(palm, tmp_path):
    field = alone(by_nodes(palm))
    places = np.array(stands_of(palm))[:, :3, 3]
    assert validate_gltf(export(tmp_path / "a.glb", target="THREE", lods=True))["numErrors"] == 0
    assert {"Palm_LOD0", "Palm_LOD1"} < {n["name"] for n in Glb(tmp_path / "a.glb").json["nodes"]}
    for target, axes in (("UNITY", (-1, 1, -1)), ("UNREAL", (100, -100, 100))):
        export(tmp_path / target / "a.fbx", target=target)
        with (tmp_path / target / "a_trees.csv").open(newline="") as file:
            found = (
                np.array([[row[n] for n in "xyz"] for row in csv.DictReader(file)], float) / axes
            )
        found = found[:, [0, 2, 1]] if target == "UNITY" else found
        assert mismatch(found, found, places, places).max() < 0.001
    path = export(tmp_path / "woods" / "a.glb", target="GODOT", lods=True)
    drawn = probe(tmp_path, path, COMPATIBILITY, "forest", time=1.0, local_winds=[])
    for level in map(np.array, drawn["levels"]):
        assert len(level) == 25 and mismatch(level, level, places, places).max() < 0.001

    export(tmp_path / "b.glb")
    field.location.z += 5
    bpy.ops.acron_wind.re_export()
    assert bounds(exported(tmp_path / "b.glb"))[:, 2].min() > 5


@pytest.mark.parametrize("scale", [(-1, 1, 1), (0.6, 0.9, 1.3)])
def test_mirrored_and_stretched_instances_are_exact(palm, tmp_path, scale):
    plants = collection_of(palm)
    empties = [by_empty(plants, (30 * n, 0, 0), n) for n in range(4)]
    empties[1].scale = empties[2].scale = scale
    select(*empties)
    expected, stands = bounds(at_rest(palm)), stands_of(palm)
    np.testing.assert_allclose(bounds(exported(export(tmp_path / "a.glb"))), expected, atol=0.002)
    glb = Glb(tmp_path / "a.glb")
    assert len(glb.json["meshes"]) == 2
    for bark, *_ in (mesh["primitives"] for mesh in glb.json["meshes"]):
        corners = glb.accessor(bark["indices"]).reshape(-1, 3)
        point, normal = (glb.accessor(bark["attributes"][key]) for key in ("POSITION", "NORMAL"))
        a, b, c = point[corners.T]
        assert ((np.cross(b - a, c - a) * normal[corners[:, 0]]).sum(axis=1) > 0).mean() > 0.9
    sway()
    assert errors(palm, stands).max() < 0.002


def test_what_cannot_go_out_exactly_is_named(palm, tmp_path, capfd):
    bpy.ops.mesh.primitive_cube_add()
    alone(by_nodes(collection_of(palm, bpy.context.object), scale=((0.8,) * 3, (1.2,) * 3)))
    found, expected = bounds(exported(export(tmp_path / "a.glb"))), bounds(at_rest(palm))
    np.testing.assert_allclose(np.sort(found[:, 5]), np.sort(expected[:, 5]), rtol=0.02)
    said = capfd.readouterr().out
    assert "'Palm' are stretched in many ways" in said and "'Cube', which are not plants" in said
    with pytest.raises(RuntimeError, match="with Wind Data"):
        export(tmp_path / "a.glb", motion="SKELETON")
    alone(by_nodes(bpy.data.objects["Cube"]))
    for refused in (sway, lambda: export(tmp_path / "b.glb")):
        with pytest.raises(RuntimeError, match="no instances of a plant"):
            refused()


def test_a_mesh_that_the_nodes_move_goes_out_there_and_says_how_to_sway_it(palm, tmp_path):
    alone(by_nodes(palm, space="RELATIVE"))
    expected = bounds(at_rest(palm))
    np.testing.assert_allclose(bounds(exported(export(tmp_path / "a.glb"))), expected, atol=0.005)
    with pytest.raises(RuntimeError, match="Turn As Instance on"):
        sway()


@pytest.mark.parametrize("tool", [by_empty, lambda plants: by_nodes(plants, as_instance=True)])
def test_levels_in_a_plants_collection_stay_out_of_sight(palm, tmp_path, tool):
    select(palm)
    bpy.ops.acron_wind.make_levels()
    alone(tool(collection_of(palm, *palm.children)))
    stands = stands_of(palm)
    assert len(exported(export(tmp_path / "a.glb"))) == len(stands)
    sway()
    assert len(in_render()) == len(stands) and errors(palm, stands).min() < 0.002


def test_a_plant_with_an_applied_transform_and_grass_beside_it(palm, tmp_path):
    palm.rotation_euler, palm.scale = (1.2, 0, 0.3), (0.5,) * 3
    bpy.ops.object.transform_apply()
    palm.rotation_euler.x = -1
    bpy.ops.mesh.primitive_cone_add(vertices=5, radius1=0.1, depth=0.6, location=(0, 0, 0.3))
    bpy.ops.object.transform_apply()
    bpy.ops.acron_wind.add_grass_wind()
    tuft = bpy.context.object
    alone(by_nodes(collection_of(palm, tuft)))
    expected, stands = bounds([*at_rest(palm), *at_rest(tuft)]), stands_of(palm)
    np.testing.assert_allclose(bounds(exported(export(tmp_path / "a.glb"))), expected, atol=0.002)
    sway()
    assert np.sort(errors(palm, stands))[:12].max() < 0.002
    tufts = of_plant(in_render(), tuft)
    assert max(furthest(each.vertices, positions(tuft.data)) for each in tufts) < 1e-6
    assert np.ptp([each.world[-1, 0] - each.matrix[0, 3] for each in tufts]) > 0.05


def test_the_bark_and_the_leaves_of_an_own_plant_keep_together(palm):
    parts = [static_tree(name, "birch", part=name) for name in ("bark", "leaves")]
    add_wind(*parts)
    field = alone(by_nodes(collection_of(*parts), as_instance=True))
    sway()
    field.acron_wind.forest.near_trees = 3
    bark, leaves = (np.array([i.matrix for i in of_plant(in_render(), part)]) for part in parts)
    assert np.ptp(bark[:, 0, 2]) > 0.02
    np.testing.assert_allclose(bark, leaves, atol=1e-3)


def test_instances_keep_their_attributes_and_their_objects_materials(palm):
    palm.material_slots[0].link = "OBJECT"
    palm.material_slots[0].material = bpy.data.materials.new("Red")
    field = alone(by_nodes(palm, as_instance=True))
    tree = field.modifiers[0].node_group
    store = tree.nodes.new("GeometryNodeStoreNamedAttribute")
    store.domain, store.inputs["Name"].default_value = "INSTANCE", "age"
    store.inputs["Value"].default_value = 7
    tree.links.new(tree.nodes["Join Geometry"].outputs[0], store.inputs[0])
    tree.links.new(store.outputs[0], tree.nodes["Group Output"].inputs[0])
    sway()
    depsgraph = bpy.context.evaluated_depsgraph_get()
    geometry = field.evaluated_get(depsgraph).evaluated_geometry()
    assert {each.value for each in geometry.instances_pointcloud().attributes["age"].data} == {7}
    assert len(geometry.mesh.polygons) == 16
    meshes = (each.object.data for each in depsgraph.object_instances if each.is_instance)
    assert {m.materials[m.polygons[0].material_index].name for m in meshes} == {"Red"}


def test_the_scatter_and_its_plant_stay_live(palm):
    field = alone(by_particles(palm))
    sway()
    field.particle_systems[0].settings.count = 9
    palm.acron_wind.seed += 1
    stands = stands_of(palm)
    assert len(stands) == 9 and errors(palm, stands).max() < 0.002
    field.hide_viewport = True
    bpy.context.view_layer.update()
    assert errors(palm, stands).max() < 0.002

    bpy.data.objects.remove(bpy.data.objects["Grid Swaying"])
    bpy.context.view_layer.update()
    assert field.modifiers[0].show_render and len(in_render()) == 9


def test_a_ground_with_both_nodes_and_particles_stays_in_the_render(palm):
    bpy.ops.mesh.primitive_cube_add()
    field, other = by_particles(bpy.context.object), by_nodes(palm)
    field.modifiers.new("Scatter", "NODES").node_group = other.modifiers[0].node_group
    bpy.data.objects.remove(other)
    select(field)
    sway()
    assert (field.hide_render, len(in_render())) == (False, 121)


def test_particles_that_are_disabled_in_renders_stay_out_of_them(palm):
    field = alone(by_particles(palm))
    field.modifiers[0].show_render = False
    with pytest.raises(RuntimeError, match="disabled in renders"):
        sway()
    field.modifiers[0].show_render = True
    sway()
    for field.hide_render, field.hide_viewport, count in ((1, 0, 0), (1, 1, 0), (0, 0, 25)):
        bpy.context.view_layer.update()
        assert len(in_render()) == count


def places_in_render():
    """(instances, 2, 3) the origin and the X axis of each, which a lean leaves as they are."""
    return np.array([each.matrix[:3, [3, 0]].T for each in in_render()])


def assert_renders_as_blender_does(instancer, frames=(FRAME,)):
    def places():
        found = []
        for frame in frames:
            bpy.context.scene.frame_set(frame)
            found.append(places_in_render())
        return found

    with_copy, is_in_step = places(), not holder_of(instancer).data.vertices
    sway_in_step([instancer])
    for found, expected in zip(with_copy, places(), strict=True):
        np.testing.assert_allclose(found, expected, atol=0.002)
    return is_in_step


def viewport_state():
    layer = bpy.context.view_layer
    amounts = [(s.display_percentage, s.display_method) for s in bpy.data.particles]
    shown = [
        (o.hide_viewport, o.visible_get(), o.select_get())
        for o in layer.objects
        if "Swaying" not in o.name
    ]
    return amounts, shown, bpy.data.collections.keys()


@pytest.mark.parametrize("hidden_by", ["eye", "monitor", "collection"])
def test_the_copy_of_a_hidden_instancer_follows_its_edits(palm, hidden_by):
    field = alone(by_particles(palm))
    bpy.context.scene.collection.children.link(home := collection_of(field))
    bpy.context.scene.collection.objects.unlink(field)
    select(field)
    sway()
    field.hide_viewport, home.hide_viewport = hidden_by == "monitor", hidden_by == "collection"
    field.hide_set(hidden_by == "eye")
    bpy.context.view_layer.update()
    before = viewport_state()
    field.location.x += 20
    bpy.context.view_layer.update()
    field.particle_systems[0].settings.count = 9
    assert (len(in_render()), viewport_state()) == (9, before)
    assert not assert_renders_as_blender_does(field)


def test_the_copy_has_what_a_render_would_where_the_viewport_shows_something_else(palm):
    cubes = []
    for hidden in ("hide_viewport", "hide_render"):
        bpy.ops.mesh.primitive_cube_add()
        cubes.append(bpy.context.object)
        setattr(cubes[-1], hidden, True)
    plants = collection_of(palm, *cubes)
    field, empty = by_particles(plants), by_empty(plants)
    field.modifiers.new("Smooth", "SUBSURF")
    field.modifiers.move(1, 0)
    settings = field.particle_systems[0].settings
    settings.count, settings.display_percentage, settings.use_modifier_stack = 10, 20, True
    settings.child_type, settings.child_percent, settings.rendered_child_count = "SIMPLE", 1, 2
    select(field, empty, cubes[1])
    before, expected = viewport_state(), in_render()
    sway()
    assert viewport_state() == before
    for found, tree in zip(in_render(), expected, strict=True):
        assert len(found.vertices) == len(tree.vertices)
        np.testing.assert_allclose(found.matrix[:3, [0, 3]], tree.matrix[:3, [0, 3]], atol=0.002)
    assert len({each.vertices.tobytes() for each in in_render()}) > 5


def animate(obj, **values):
    for name, value in values.items():
        obj.keyframe_insert(name, frame=1)
        setattr(obj, name, value)
        obj.keyframe_insert(name, frame=100)


@pytest.mark.parametrize("tool", ["particles", "vertices", "faces", "collection"])
def test_the_copy_follows_an_instancer_that_is_animated(palm, tool):
    instancer = alone(TOOLS[tool](palm))
    sway()
    animate(instancer, location=(330, 5, 9))
    if tool != "particles":
        animate(instancer, rotation_euler=(0.2, 0, 2), scale=(2, 2, 2))
    if tool == "collection":
        animate(palm, location=(9, 3, 1), rotation_euler=(0, 0.1, 1))
    bpy.context.view_layer.update()
    assert not assert_renders_as_blender_does(instancer, (40,))


def test_instances_that_the_copy_cannot_follow_are_rendered_by_blender(palm):
    field = alone(by_particles(palm))
    sway()
    animate(field.particle_systems[0].settings, particle_size=0.5)
    bpy.context.view_layer.update()
    assert assert_renders_as_blender_does(field, (1, 40))
    with pytest.raises(RuntimeError, match="a copy cannot follow"):
        sway()


def test_a_duplicated_collection_instance_joins_and_a_deleted_one_leaves(palm):
    first = by_empty(collection_of(palm))
    sway()
    bpy.ops.object.duplicate_move(TRANSFORM_OT_translate={"value": (30, 0, 0)})
    assert errors(palm, stands := stands_of(palm)).max() < 0.002 and len(stands) == 2
    for left in (1, 0):
        bpy.ops.object.delete()
        bpy.context.view_layer.update()
        assert len(in_render()) == left
        left and select(first)
    assert not [obj for obj in bpy.data.objects if "Swaying" in obj.name]


def test_the_gpu_preview_keeps_the_artists_instances_and_cycles_still_gets_its_own(palm):
    alone(by_nodes(palm))
    stands, bpy.context.scene.acron_wind.preview = stands_of(palm), "GPU"
    sway()
    np.testing.assert_allclose(stands_of(palm), stands, atol=1e-6)
    assert furthest(instances_of()[0].vertices, positions(palm.data)) < 1e-6
    assert (errors(palm, stands) < 0.002).sum() == 12


def test_a_linked_collection_with_a_plant_and_a_forest(palm, tmp_path):
    select(ground(100), palm)
    forest = scatter(5, species="")
    stands = matrices(forest)
    collection_of(palm, forest.obj, name="Wood").use_fake_user = True
    library = save_as_library(tmp_path)
    with bpy.data.libraries.load(library, link=True) as (_, linked):
        linked.collections = ["Wood"]
    empty = by_empty(linked.collections[0])
    bpy.context.view_layer.update()
    feet = np.vstack([stands[:, :, 3], (2, 1, 0, 1)]) @ np.array(empty.matrix_world)[:3].T
    found = np.array([tree[tree[:, 2].argmin()] for tree in exported(export(tmp_path / "a.glb"))])
    assert len(found) == 6
    assert np.linalg.norm(found[:, None] - feet, axis=2).min(axis=0).max() < 1
    bpy.ops.object.camera_add()
    bpy.context.scene.camera = bpy.context.object
    select(empty)
    sway()
    assert len(in_render()) == 6


def test_a_saved_scatter_sways_without_the_add_on(palm, tmp_path):
    alone(by_nodes(palm))
    sway()
    expected = np.array([each.world[-1] for each in instances_of()])
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "field.blend"))
    in_plain_blender(f"""
import bpy, numpy as np
bpy.ops.wm.open_mainfile(filepath={str(tmp_path / "field.blend")!r})
np.save({str(tmp_path / "found.npy")!r}, [
    each.matrix_world @ each.object.data.vertices[-1].co
    for each in bpy.context.evaluated_depsgraph_get().object_instances if each.is_instance
])
""")
    found = np.load(tmp_path / "found.npy")
    assert len(found) == 25 and mismatch(found, found, expected, expected).max() < 0.001
