"""The artist's own plant gets levels and an impostor, and is scattered, as a grown one is."""

import bpy
import numpy as np
import pytest
from mathutils import Euler, Matrix

from acron_wind.blender.data import meshes
from acron_wind.blender.nodes.graph import Graph
from acron_wind.blender.nodes.materials import new_material
from acron_wind.blender.plant.edits import is_worked_on
from acron_wind.blender.plant.levels import are_current
from acron_wind.blender.plant.model import Plant
from acron_wind.blender.plant.studio import add_object, cycles_scene, new_world, rendered
from acron_wind.blender.store.marks import is_impostor
from acron_wind.core.arrays import norm
from support import materials, modelled
from support.forests import matrices, scatter_own, shown
from support.gltf import Glb
from support.impostors import SUNS, Turntable, measured
from support.in_blender import small_impostors  # noqa: F401
from support.owned import add_wind, columns_of, select, state_of, world_motion, world_rest
from support.scene import export, mismatch, nearest, positions

operators = bpy.ops.acron_wind
LYING = Matrix.LocRotScale((3, -2, 5), Euler((1.5, 0.2, 2)), (100, 100, 100))
STRETCHED = Matrix.LocRotScale((-1, 4, 2), Euler((0.3, 1, 0)), (0.5, 0.3, -0.4))


def bark_and_leaves(*matrices):
    """It stands on the origin, whatever these transforms of its two objects are."""
    objects = modelled.broadleaf()
    for obj, name, matrix in zip(objects, ("Elm_bark", "Elm_leaves"), matrices, strict=True):
        obj.data.transform(matrix.inverted())
        obj.name, obj.matrix_world = name, matrix
    return objects


def make_levels(obj):
    select(obj)
    assert operators.make_levels() == {"FINISHED"}
    return [level.obj for level in Plant(obj).head.made_levels]


def test_levels_are_lighter_cover_as_much_and_have_the_plants_colours():
    objects = modelled.broadleaf()
    painted = bpy.data.materials.new("Painted")
    painted.use_nodes = True
    colours, shader = painted.node_tree.nodes.new("ShaderNodeVertexColor"), "Principled BSDF"
    painted.node_tree.links.new(colours.outputs[0], painted.node_tree.nodes[shader].inputs[0])
    for obj, colour in zip(objects, [(0.4, 0.05, 0.05, 1), (0.05, 0.4, 0.05, 1)], strict=True):
        layer = obj.data.color_attributes.new("Paint", "BYTE_COLOR", "CORNER")
        layer.data.foreach_set("color", colour * len(layer.data))
        obj.data.color_attributes.default_color_name = "Paint"
        obj.data.materials.append(painted)
    (tree,) = add_wind(*modelled.joined(objects))
    levels = make_levels(tree)
    triangles = np.array([len(obj.data.loop_triangles) for obj in (tree, *levels)])
    assert (triangles[1:] < 0.6 * triangles[:-1]).all()
    assert [is_impostor(level.active_material) for level in levels] == [False, False, True]

    table = Turntable(tree, 48, 8, [(20, 0), (140, 20)])
    pictures = [table.pictures(obj.data, SUNS[0]) for obj in (tree, *levels)]
    for cover, _ in map(measured, pictures[1:]):
        np.testing.assert_allclose(cover, measured(pictures[0])[0], rtol=0.12)
    for seen in pictures:
        red, green = (np.asarray(seen)[..., channel] for channel in (0, 1))
        assert min(np.sum(red > 2 * green + 0.01), np.sum(green > 2 * red + 0.01)) > 20


def test_a_switch_does_not_jump_and_levels_follow_the_plant_from_first_to_last():
    select(*(objects := bark_and_leaves(LYING, STRETCHED)))
    before = list(map(state_of, objects))
    bark, leaves = objects
    add_wind(*objects)
    levels, wind = make_levels(leaves), bpy.context.scene.acron_wind
    assert [level.name for level in levels] == ["Elm_LOD1", "Elm_LOD2", "Elm_LOD3"]
    assert np.all(np.diff([world_rest([obj])[:, 0].mean() for obj in (bark, *levels)]) > 4)
    wind.speed, wind.flutter, leaves.acron_wind.wood_stiffness = 20, 0, 2
    rest, frames = world_rest(objects), [30, 90, 170]
    offsets, is_leaf = world_motion(objects, frames) - rest, columns_of(objects).is_leaf
    for level in levels[:2]:
        level.location = 0, 0, 0
        own, own_leaves = world_rest([level]), columns_of([level]).is_leaf
        moved = world_motion([level], frames) - own
        theirs = offsets[:, ~is_leaf][:, nearest(own[~own_leaves], rest[~is_leaf])]
        jump = np.median(norm(moved[:, ~own_leaves] - theirs))
        print(f"measured: a switch jumps {jump:.4f} m of {np.median(norm(theirs)):.3f}")
        assert jump < 0.1 * np.median(norm(theirs))
        crown, next_crown = offsets[:, is_leaf].mean(axis=1), moved[:, own_leaves].mean(axis=1)
        assert norm(next_crown - crown).mean() < 0.25 * norm(crown).mean()

    bark.location.x += 2
    leaves.location.x += 2
    bpy.context.view_layer.update()
    assert are_current(Plant(bark))
    leaves.data.materials.append(bpy.data.materials.new("Autumn"))
    assert not are_current(Plant(bark))
    leaves.data.materials.clear()
    bark.location.x, leaves.location.x = LYING[0][3], STRETCHED[0][3]
    levels[1].data.vertices[0].co.z += 0.01
    add_wind(*objects)
    operators.remove_wind()
    assert set(bpy.data.objects.keys()) == {"Elm_bark", "Elm_leaves", "Elm_LOD2 (edited)"}
    assert (list(map(state_of, objects)), len(bpy.data.images)) == (before, 0)


def test_a_plant_of_several_objects_is_scattered_whole_and_follows_its_source(tmp_path):
    bark, leaves = objects = bark_and_leaves(STRETCHED, LYING)
    add_wind(*objects)
    upright, wind = world_rest(objects), bpy.context.scene.acron_wind
    forest = scatter_own(leaves, 3, size_variation=0)
    (prototype,) = forest.prototypes
    assert len(Plant(prototype).made_levels) == 3
    bpy.ops.object.camera_add()
    bpy.context.scene.camera, forest.settings.lod_distance = bpy.context.object, 1000
    wind.speed = 0
    found = (still := shown(forest)[0].world) - matrices(forest)[0, :3, 3]
    np.testing.assert_allclose(found[:, 2], upright[:, 2], atol=0.06)
    np.testing.assert_allclose(norm(found[:, :2]), norm(upright[:, :2]), atol=0.06)
    wind.speed = 20
    assert norm(shown(forest)[0].world - still).max() > 0.03

    bark.acron_wind.wood_stiffness /= 4
    hertz = [columns_of([obj]).wind3[0, 0] for obj in (bark, *Plant(prototype).obj.children)]
    assert (len(set(hertz)), forest.settings.refusal) == (1, "")
    select(forest.obj)
    glb = Glb(export(tmp_path / "forest.glb", lods=True, collider=False))
    assert [node["name"] for node in glb.json["nodes"]] == [
        f"Elm_Prototype_LOD{n}" for n in range(4)
    ]

    leaves.data.vertices[0].co.z += 0.01
    leaves.data.update()
    bpy.context.view_layer.update()
    assert "has changed" in forest.settings.refusal
    count = len(bpy.data.objects), len(bpy.data.meshes)
    forest.update_prototypes()
    assert (forest.settings.refusal, (len(bpy.data.objects), len(bpy.data.meshes))) == ("", count)


@pytest.mark.usefixtures("small_impostors")
def test_a_forest_takes_the_levels_of_a_plant_of_several_objects_and_stands_them_upright():
    add_wind(*(objects := bark_and_leaves(STRETCHED, LYING)))
    levels, images = make_levels(objects[0]), len(bpy.data.images)
    (prototype,) = (forest := scatter_own(objects[0], 3)).prototypes
    assert (len(bpy.data.images), forest.why_stale()) == (images, "")
    assert not is_worked_on(Plant(prototype))
    for level, own in zip(levels, Plant(prototype).made_levels, strict=True):
        level.location = 0, 0, 0
        bpy.context.view_layer.update()
        np.testing.assert_allclose(positions(own.mesh), world_rest([level]), atol=1e-3)
    table = Turntable(prototype, 16, 8, [(20, 0), (140, 40)])
    near, far = (measured(table.pictures(m, SUNS[0]))[0] for m in (prototype.data, own.mesh))
    np.testing.assert_allclose(far, near, rtol=0.25)


@pytest.mark.usefixtures("small_impostors")
@pytest.mark.parametrize("form", ["two objects", "one object", "a stand-in"])
def test_a_forest_outlasts_remove_wind_and_follows_its_plant_after_add_wind(tmp_path, form):
    objects = modelled.broadleaf()
    objects = objects if form == "two objects" else modelled.joined(objects)
    if form == "a stand-in":
        objects[0].modifiers.new("Halves", "MIRROR")
    swaying = add_wind(*objects)
    forest = scatter_own(swaying[0], 3)
    select(*swaying)
    operators.remove_wind()
    assert not any(Plant.of(obj) or obj.hide_render for obj in objects)
    forest.settings.count = 4
    assert (forest.settings.refusal, len(matrices(forest))) == ("", 4)
    select(forest.obj)
    export(tmp_path / "forest.glb")

    if form != "a stand-in":
        add_wind(*objects, species="willow")
        forest.update_prototypes()
        assert Plant(forest.prototypes[0]).record.recipe.species.name == "willow"


@pytest.mark.usefixtures("small_impostors")
def test_levels_are_still_up_to_date_once_saving_has_made_the_images_paths_relative(tmp_path):
    (tree,) = add_wind(*modelled.joined(modelled.broadleaf()))
    material, graph = new_material("Bought")
    bpy.data.images.new("Leaf", 4, 4).save(filepath=str(tmp_path / "maps" / "leaf.png"))
    image = bpy.data.images.load(str(tmp_path / "maps" / "leaf.png"))
    graph.node("ShaderNodeOutputMaterial", {0: graph.call("ShaderNodeTexImage", image=image)})
    tree.data.materials.append(material)
    make_levels(tree)
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "plant.blend"))
    bpy.ops.file.make_paths_relative()
    assert image.filepath.startswith("//") and are_current(Plant(tree))
    image.filepath = "//autumn/leaf.png"
    assert not are_current(Plant(tree))


@pytest.mark.usefixtures("small_impostors")
def test_levels_keep_each_objects_default_layers_and_notice_paint_and_changes_to_a_group():
    bark, leaves = objects = modelled.broadleaf()
    for obj, names in ((bark, ["First"]), (leaves, ["First", "Second"])):
        for name in names:
            value = 0.25 if name == names[-1] else 0.75
            layer = obj.data.uv_layers.new(name=name)
            layer.data.foreach_set("uv", np.full(2 * len(layer.data), value))
            layer.active_render = True
            materials.paint(obj, f"{name} Colour", lambda _, value=value: [value] * 3)
            obj.data.color_attributes.default_color_name = f"{name} Colour"
    material, graph = new_material("Leaves")
    graph.node("ShaderNodeOutputMaterial", {0: materials.translucent_group(graph, leaves)})
    leaves.data.materials.append(material)
    add_wind(*objects)
    level = make_levels(bark)[0].data
    uv_map = next(layer.name for layer in level.uv_layers if layer.active_render)
    np.testing.assert_allclose(meshes.read(level, uv_map), 0.25, atol=1e-4)
    colours = meshes.read(level, level.color_attributes.default_color_name)
    np.testing.assert_allclose(colours[:, :3], 0.25, atol=1e-4)

    nodes = bpy.data.node_groups["Leaf Shader"].nodes
    for is_changed in (True, False):
        next(node for node in nodes if node.type == "HUE_SAT").mute = is_changed
        assert are_current(Plant(bark)) != is_changed
    leaves.data.color_attributes["Second Colour"].data[0].color = 1, 0, 0, 1
    leaves.data.update()
    bpy.context.view_layer.update()
    assert not are_current(Plant(bark))


@pytest.mark.usefixtures("small_impostors")
def test_a_mirrored_objects_custom_normals_reach_the_levels():
    bark, leaves = objects = modelled.broadleaf()
    bark.data.materials.append(bpy.data.materials.new("Bark"))
    leaves.data.shade_smooth()
    leaves.data.normals_split_custom_set_from_vertices([(0.6, 0, 0.8)] * len(leaves.data.vertices))
    leaves.scale.x = -1
    add_wind(*objects)
    level = make_levels(bark)[0].data
    cards = (face for face in level.polygons if not level.materials[face.material_index])
    normals = [level.corner_normals[n].vector[:] for face in cards for n in face.loop_indices]
    assert np.quantile(norm(np.array(normals) - (-0.6, 0, 0.8)), 0.9) < 0.02


def banded(obj, coordinates, is_grouped):
    """Red below the middle of its height, and green above it."""
    material, graph = new_material(obj.name)
    middle = 0.5 if coordinates == "Generated" else np.median(positions(obj.data)[:, 2])

    def bands(graph):
        place = graph.output(graph.node("ShaderNodeTexCoord"), coordinates)
        is_high = graph.greater(graph.components(place)[2], float(middle))
        return graph.vector(1.0 - is_high, is_high, 0.0) * 0.5

    if is_grouped:
        group = bpy.data.node_groups.new("Bands", "ShaderNodeTree")
        group.interface.new_socket("Colour", in_out="OUTPUT", socket_type="NodeSocketVector")
        (inner := Graph(group)).node("NodeGroupOutput", {0: bands(inner)})
    colour = graph.call("ShaderNodeGroup", node_tree=group) if is_grouped else bands(graph)
    graph.node("ShaderNodeOutputMaterial", {0: graph.call("ShaderNodeBsdfDiffuse", {0: colour})})
    obj.data.materials.append(material)


def greenness(*objects):
    """Of each square of a side view of them, and whether they fill it well."""
    scene = cycles_scene((96, 96), 2)
    scene.render.film_transparent, scene.cycles.max_bounces = True, 0
    scene.world, graph = new_world()
    graph.node("ShaderNodeOutputWorld", {0: graph.call("ShaderNodeBackground", {0: (1, 1, 1, 1)})})
    scene.camera.data.type, scene.camera.data.ortho_scale = "ORTHO", 14
    scene.camera.location, scene.camera.rotation_euler = (0, -50, 7), (np.pi / 2, 0, 0)
    for obj in objects:
        add_object(scene, obj.data).matrix_world = obj.matrix_world
    pixels = rendered(scene)
    red, green, _, alpha = (pixels * pixels[..., 3:]).reshape(12, 8, 12, 8, 4).sum(axis=(1, 3)).T
    return green / (red + green + 1e-6), alpha > 6


@pytest.mark.parametrize("is_one_object", [False, True])
def test_a_texture_that_is_laid_by_an_objects_coordinates_stays_in_place(
    monkeypatch, is_one_object
):
    monkeypatch.setattr("acron_wind.blender.plant.own_levels.IMPOSTOR_PIXELS", 256)
    if is_one_object:
        objects = modelled.joined(modelled.broadleaf())
        objects[0].data.use_auto_texspace = False
        objects[0].data.texspace_location.z = 5
        banded(objects[0], "Generated", is_grouped=False)
    else:
        objects = bark_and_leaves(LYING, STRETCHED)
        banded(objects[0], "Object", is_grouped=False)
        banded(objects[1], "Generated", is_grouped=True)
    add_wind(*objects)
    before = set(bpy.data.materials)
    shown = make_levels(objects[0])
    for level in shown:
        level.location = 0, 0, 0
    shown.append(scatter_own(objects[0], 1).prototypes[0])
    shown[-1].location = 0, 0, 0
    bpy.context.view_layer.update()
    wanted, is_filled = greenness(*objects)
    assert (is_filled.sum() > 10, wanted[is_filled].std() > 0.25) == (True, True)
    for obj in shown:
        found, is_there = greenness(obj)
        assert np.abs(found - wanted)[is_filled & is_there].mean() < 0.08, obj.name
    assert len(set(bpy.data.materials) - before) == (1 if is_one_object else 3)


@pytest.mark.usefixtures("small_impostors")
def test_merged_parts_go_out_with_their_own_materials_names_and_leave_no_copies(tmp_path):
    for obj in (objects := bark_and_leaves(LYING, STRETCHED)):
        banded(obj, "Object", is_grouped=True)
    add_wind(*objects)
    before = bpy.data.materials.keys(), bpy.data.node_groups.keys()
    glb = Glb(export(tmp_path / "elm.glb", lods=True))
    names = {material["name"].rstrip("_") for material in glb.json["materials"]}
    assert names == {"Elm_bark", "Elm_leaves", "Elm Impostor"}
    assert (bpy.data.materials.keys(), bpy.data.node_groups.keys()) == before


def pack():
    bark, leaves = bark_and_leaves(Matrix(), Matrix.Translation((0, 1, 4)))
    (planes,) = modelled.crossed_planes()
    planes.name = "Elm_Billboard"
    add_wind(bark, leaves, planes)
    return bark, leaves, planes


def test_a_packs_billboard_is_a_forests_last_level():
    _, leaves, planes = pack()
    forest = scatter_own(leaves, 3)
    bpy.ops.object.camera_add(location=(0, 0, 5000))
    bpy.context.scene.camera = bpy.context.object
    assert [len(tree.vertices) for tree in shown(forest)] == [len(planes.data.vertices)] * 3


def test_collection_instances_of_a_pack_go_out_as_one_chain(tmp_path):
    kit, objects = bpy.data.collections.new("Kit"), pack()
    for obj in objects:
        bpy.context.collection.objects.unlink(obj)
        kit.objects.link(obj)
    bpy.ops.object.collection_instance_add(collection="Kit", location=(4, 0, 0))
    glb = Glb(export(tmp_path / "kit.glb", lods=True, collider=False))
    finest, _ = glb.json["nodes"]
    sent, expected = glb.positions(finest["mesh"]), world_rest(objects[:2])
    assert mismatch(sent, sent, expected, expected).max() < 0.001


@pytest.mark.parametrize(
    ("target", "motion"),
    [("UNITY", "VERTEX_TEXTURE"), ("UNREAL", "PIVOT_PAINTER")],
)
def test_other_carriers_take_a_pack_as_one_chain(tmp_path, target, motion):
    pack()
    path = export(tmp_path / "elm.fbx", target=target, motion=motion, lods=True, collider=False)
    bpy.ops.wm.read_homefile(use_empty=True)
    bpy.ops.import_scene.fbx(filepath=str(path))
    assert [o.name for o in bpy.data.objects if o.type == "MESH"] == ["Elm_LOD0", "Elm_LOD1"]
