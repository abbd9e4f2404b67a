"""Leaves that are instances, and what Mirror and Array make, sway through a stand-in."""

from functools import partial

import bpy
import numpy as np
import pytest

from acron_wind.blender.plant.model import Plant
from acron_wind.core.arrays import norm
from acron_wind.core.colours import to_linear
from support import modelled
from support.gltf import Glb
from support.impostors import SUNS, Turntable
from support.owned import add_wind, columns_of, select, state_of, world_motion, world_rest
from support.scene import export, in_world, nearest, positions

operators = bpy.ops.acron_wind


def one_leaf():
    leaf = modelled.model("Leaf", [modelled.card(np.zeros(3), modelled.X * 0.3, 0.2)])
    leaf.data.materials.append(bpy.data.materials.new("Green Leaf"))
    leaf.data.uv_layers.new(name="Its Own")
    return leaf


def on_holder(kind):
    def make(tree, cards):
        cards.parent, cards.instance_type, cards.show_instancer_for_render = tree, kind, False
        cards.show_instancer_for_viewport = False
        one_leaf().parent = cards

    return make


def from_particles(tree, cards):
    bpy.data.objects.remove(cards)
    high = np.flatnonzero(positions(tree.data)[:, 2] > 4).tolist()
    tree.vertex_groups.new(name="Crown").add(high, 1, "REPLACE")
    system = tree.modifiers.new("Leaves", "PARTICLE_SYSTEM").particle_system
    system.vertex_group_density, own = "Crown", system.settings
    own.type, own.count, own.hair_length, own.particle_size = "HAIR", 200, 1, 1
    own.render_type, own.instance_object = "OBJECT", one_leaf()


def from_nodes(as_instance, is_realised=False):
    """Another object scatters them over the tree, which it reads."""

    def make(tree, cards):
        group = bpy.data.node_groups.new("Leaves", "GeometryNodeTree")
        group.interface.new_socket("Geometry", in_out="OUTPUT", socket_type="NodeSocketGeometry")
        kinds = "ObjectInfo", "ObjectInfo", "DistributePointsOnFaces", "InstanceOnPoints"
        wood, leaf, points, last = (group.nodes.new(f"GeometryNode{kind}") for kind in kinds)
        wood.inputs[0].default_value, wood.transform_space = tree, "RELATIVE"
        leaf.inputs[0].default_value, leaf.inputs[1].default_value = one_leaf(), as_instance
        points.inputs["Density"].default_value = 15
        group.links.new(wood.outputs["Geometry"], points.inputs[0])
        group.links.new(points.outputs[0], last.inputs[0])
        group.links.new(leaf.outputs["Geometry"], last.inputs["Instance"])
        if is_realised:
            real = group.nodes.new("GeometryNodeRealizeInstances")
            group.links.new(last.outputs[0], (last := real).inputs[0])
        group.links.new(last.outputs[0], group.nodes.new("NodeGroupOutput").inputs[0])
        cards.data.clear_geometry()
        cards.modifiers.new("Leaves", "NODES").node_group = group

    return make


def mirrored(_tree, cards):
    cards.modifiers.new("Halves", "MIRROR")


def arrayed(_tree, cards):
    cards.modifiers.new("Tiers", "ARRAY").relative_offset_displace = 0, 0, 0.02


SET_UPS = {
    "faces": on_holder("FACES"),
    "vertices": on_holder("VERTS"),
    "particles": from_particles,
    "nodes": from_nodes(True),
    "nodes, of a bare mesh": from_nodes(False),
    "nodes, realised": from_nodes(True, is_realised=True),
    "mirror": mirrored,
    "array": arrayed,
}


def set_up(name):
    """What the artist selects: everything, but for a leaf that only nodes know of."""
    SET_UPS[name](*modelled.broadleaf())
    bpy.context.view_layer.update()
    return [o for o in bpy.data.objects if (o.name, name) != ("Leaf", "nodes, realised")][::-1]


def shown_points():
    """All that Blender draws, but the one leaf where it was modelled."""
    return np.vstack(
        [
            in_world(each, positions(each.object.data))
            for each in bpy.context.evaluated_depsgraph_get().object_instances
            if each.show_self
            and each.object.data
            and (each.is_instance or each.object.name != "Leaf")
        ]
    )


def assert_same_points(found, expected):
    assert len(found) == len(expected)
    assert norm(found - expected[nearest(found, expected)]).max() < 1e-3


def scene_state():
    return {
        obj.name: (state_of(obj), obj.parent, obj.hide_render, obj.visible_get(), obj.instance_type)
        for obj in bpy.data.objects
    }, [each.keys() for each in (bpy.data.meshes, bpy.data.scenes, bpy.data.collections)]


@pytest.mark.parametrize("name", SET_UPS)
def test_they_sway_and_export_and_remove_wind_gives_the_set_up_back(name, tmp_path):
    select(*(objects := set_up(name)))
    before, still = scene_state(), shown_points()
    swaying, wind = add_wind(*objects), bpy.context.scene.acron_wind
    swaying, wind.speed = [plant.obj for plant in Plant.among(swaying)], 0
    assert_same_points(shown_points(), still)
    assert_same_points(rest := world_rest(swaying), still)

    wind.speed, is_leaf = 25, columns_of(swaying).is_leaf
    reach = norm(world_motion(swaying, [20, 70, 140]) - rest).mean(axis=0)
    is_high = is_leaf & (rest[:, 2] > 5)
    wood_reach = reach[~is_leaf][nearest(rest[is_high], rest[~is_leaf])]
    assert is_high.sum() > 100
    assert np.median(reach[is_high]) > 0.8 * np.median(wood_reach) > 0.005

    glb = Glb(export(tmp_path / "plant.glb"))
    drawn = [part for mesh in glb.json["meshes"] for part in mesh["primitives"]]
    triangles = sum(len(obj.data.loop_triangles) for obj in swaying)
    assert sum(len(glb.accessor(part["indices"])) for part in drawn) == 3 * triangles

    operators.remove_wind()
    assert scene_state() == before


def test_instanced_leaves_keep_their_material_and_uvs_and_come_as_a_render_has_them():
    objects = set_up("particles")
    tree, leaf = bpy.data.objects["Tree"], bpy.data.objects["Leaf"]
    tree.data.uv_layers.new(name="Bark")
    tree.particle_systems[0].settings.display_percentage = 10
    add_wind(*objects)
    mesh = bpy.data.objects["Tree Wind"].data
    leaves = [f for f in mesh.polygons if mesh.materials[f.material_index] == leaf.active_material]
    assert (len(leaves), tree.particle_systems[0].settings.display_percentage) == (200, 10)
    (rendered,) = (layer for layer in mesh.uv_layers if layer.active_render)
    uvs = [rendered.uv[corner].vector[:] for corner in leaves[7].loop_indices]
    assert uvs == [corner.vector[:] for corner in leaf.data.uv_layers[0].uv]


def test_each_leaf_keeps_a_colour_and_coordinates_of_its_own():
    objects = set_up("faces")
    (material := bpy.data.objects["Leaf"].active_material).use_nodes = True
    nodes, links = material.node_tree.nodes, material.node_tree.links
    kinds = "ObjectInfo", "TexGradient", "CombineXYZ", "Emission"
    info, gradient, colour, glow = (nodes.new(f"ShaderNode{kind}") for kind in kinds)
    links.new(info.outputs["Random"], colour.inputs[0])
    links.new(gradient.outputs[1], colour.inputs[1])
    links.new(colour.outputs[0], glow.inputs[0])
    links.new(glow.outputs[0], nodes["Material Output"].inputs[0])
    add_wind(*objects)
    leaves = bpy.data.objects["Cards Wind"]
    (seen,) = Turntable(leaves, 96, 4, [(0, 80)]).pictures(leaves.data, SUNS[0])
    red, green, _ = to_linear(seen[seen[..., 3] > 0.99, :3]).T
    assert min(red.std() / red.mean(), green.std() / green.mean()) > 0.35
    # Across the whole crown, the gradient would rise from one side to the other.
    for place in np.nonzero(seen[..., 3] > 0.99):
        assert abs(np.corrcoef(place, green)[0, 1]) < 0.3
    select(leaves)
    operators.remove_wind()
    assert [m.name for m in bpy.data.materials if "Leaf" in m.name] == ["Green Leaf"]


def _reading(tree, kind, output, **settings):
    node = tree.nodes.new(f"ShaderNode{kind}")
    for name, value in settings.items():
        setattr(node, name, value)
    return node.outputs[output]


def _grouped(tree, reading):
    """The reading is made in a group of its own."""
    group = bpy.data.node_groups.new("Variation", "ShaderNodeTree")
    group.interface.new_socket("Value", in_out="OUTPUT", socket_type="NodeSocketFloat")
    group.links.new(reading(group), group.nodes.new("NodeGroupOutput").inputs[0])
    return _reading(tree, "Group", 0, node_tree=group)


def _glow(*channels):
    """The leaf's red, green and blue are each what a function makes in its material."""
    (material := bpy.data.objects["Leaf"].active_material).use_nodes = True
    tree = material.node_tree
    colour, glow = (tree.nodes.new(f"ShaderNode{kind}") for kind in ("CombineXYZ", "Emission"))
    for socket, channel in zip(colour.inputs, channels, strict=False):
        tree.links.new(channel(tree), socket)
    tree.links.new(colour.outputs[0], glow.inputs[0])
    tree.links.new(glow.outputs[0], tree.nodes["Material Output"].inputs[0])


def _attribute(kind, name):
    return lambda tree: _reading(tree, "Attribute", 2, attribute_type=kind, attribute_name=name)


def _colours_seen(leaves):
    """(pixels, 3) from above."""
    (seen,) = Turntable(leaves, 96, 4, [(0, 80)]).pictures(leaves.data, SUNS[0])
    return 2 * to_linear(seen[seen[..., 3] > 0.99, :3])


def test_a_random_number_within_groups_is_each_leafs_own_and_the_copies_go_again():
    objects = set_up("faces")
    inner = partial(_grouped, reading=lambda tree: _reading(tree, "ObjectInfo", "Random"))
    _glow(partial(_grouped, reading=inner))
    add_wind(*objects)
    red = _colours_seen(leaves := bpy.data.objects["Cards Wind"])[:, 0]
    assert red.std() / red.mean() > 0.35
    select(leaves)
    operators.remove_wind()
    assert sum("Variation" in group.name for group in bpy.data.node_groups) == 2


def test_a_material_still_reads_what_nodes_stored_and_the_objects_custom_properties():
    objects, group = set_up("nodes"), bpy.data.node_groups["Leaves"]
    kinds = "StoreNamedAttribute", "InputPosition", "GeometryToInstance"
    store, position, nest = (group.nodes.new(f"GeometryNode{kind}") for kind in kinds)
    (height := group.nodes.new("ShaderNodeVectorMath")).operation = "DOT_PRODUCT"
    height.inputs[1].default_value = (0, 0, 0.08)
    store.domain, store.inputs["Name"].default_value = "INSTANCE", "height"
    (last,) = (link for link in group.links if link.to_node.type == "GROUP_OUTPUT")
    chain = last.from_socket, store.inputs[0], store.outputs[0], nest.inputs[0], nest.outputs[0]
    chain += last.to_socket, position.outputs[0], height.inputs[0], height.outputs[1]
    for start, end in zip(chain[::2], (*chain[1::2], store.inputs["Value"]), strict=True):
        group.links.new(start, end)
    source, bpy.data.objects["Leaf"]["green"] = bpy.data.objects["Cards"], 0.25
    source["blue"], source["notes"] = 0.5, {"by": "me", "sizes": [1, 2]}
    source.id_properties_ui("blue").update(max=0.75)
    _glow(*map(_attribute, ("INSTANCER", "OBJECT", "INSTANCER"), ("height", "green", "blue")))
    add_wind(*objects)
    leaves = bpy.data.objects["Cards Wind"]
    assert leaves.id_properties_ui("blue").as_dict()["max"] == 0.75
    assert (leaves["blue"], leaves["notes"]["by"]) == (0.5, "me")
    stalks = positions(leaves.data).reshape(-1, 4, 3)[:, :2].mean(axis=1)
    colours, level = _colours_seen(leaves), 0.08 * stalks[:, 2].repeat(4)
    stored = [each.vector.x for each in leaves.data.attributes["leaf_instancer_height"].data]
    assert stored == pytest.approx(level, abs=1e-4)
    assert np.ptp(colours[:, 0]) == pytest.approx(np.ptp(level), rel=0.2)
    assert np.median(colours[:, 1]) == pytest.approx(0.25, abs=0.02)
    # The stand-in has that one itself, so that it can still be changed or keyed.
    assert "blue" in [
        getattr(n, "attribute_name", "") for n in leaves.active_material.node_tree.nodes
    ]
    assert not leaves.data.color_attributes.default_color_name
    select(leaves)
    operators.remove_wind()
    assert not [obj for obj in bpy.data.objects if "Wind" in obj.name]


def test_update_wind_follows_the_set_up_and_keeps_marks_sliders_and_place():
    add_wind(*set_up("nodes"))
    tree, leaves = bpy.data.objects["Tree"], bpy.data.objects["Cards Wind"]
    select(leaves, tree)
    operators.mark_plant(role="RIGID", by_material=True)
    leaves.acron_wind.wood_stiffness, count = 3, len(leaves.data.polygons)
    tree.location.x = leaves.location.x = 30
    bpy.context.scene.acron_wind.speed = 25
    bpy.data.node_groups["Leaves"].nodes[2].inputs["Density"].default_value *= 2
    names = bpy.data.objects.keys(), bpy.data.meshes.keys()
    operators.update_wind()
    assert len(leaves.data.polygons) == pytest.approx(2 * count, rel=0.15)
    stalks = world_rest([leaves]).reshape(-1, 4, 3)[:, :2].mean(axis=1)
    stalks -= tree.location
    bpy.context.scene.acron_wind.speed = 0
    bpy.context.view_layer.update()
    assert (
        max((tree.closest_point_on_mesh(p)[1] - type(tree.location)(p)).length for p in stalks)
        < 0.01
    )
    assert not columns_of([leaves]).is_leaf.any()
    assert leaves.acron_wind.wood_stiffness == 3
    assert (bpy.data.objects.keys(), bpy.data.meshes.keys()) == names


def test_work_on_a_stand_in_stays_until_its_source_changes_and_is_then_kept_hidden():
    add_wind(*set_up("array"))
    select(leaves := bpy.data.objects["Cards Wind"])
    leaves.data.vertices[0].co.z += 0.05
    edited = positions(leaves.data)
    operators.update_wind()
    assert np.array_equal(positions(leaves.data), edited)
    bpy.data.objects["Cards"].modifiers["Tiers"].count = 3
    operators.update_wind()
    kept = bpy.data.objects["Cards Wind (edited)"]
    assert np.array_equal(positions(kept.data), edited)
    assert (len(leaves.data.vertices), kept.visible_get()) == (1.5 * len(edited), False)


def test_a_transform_that_was_applied_to_a_stand_in_outlasts_an_update_and_remove_wind():
    tree, cards = modelled.broadleaf()
    mirrored(tree, cards)
    for obj in (tree, cards):
        obj.scale, obj.rotation_euler.z, obj.location.y = (2, 2, 2), 1, 5
    add_wind(tree, cards)
    bpy.ops.object.transform_apply()
    before = world_rest([leaves := bpy.data.objects["Cards Wind"]])
    cards.data.vertices[0].co.z += 0.0001
    operators.update_wind()
    assert "Cards Wind (edited)" in bpy.data.objects
    assert_same_points(world_rest([leaves]), before)
    operators.remove_wind()
    restored = world_rest([cards])
    assert norm(restored - before[nearest(restored, before)]).max() < 0.01


def test_a_mirror_that_is_added_later_is_taken_in_by_update_wind():
    tree, cards = modelled.broadleaf()
    add_wind(cards, tree)
    cards.acron_wind.wood_stiffness = 3
    mirrored(tree, cards)
    operators.update_wind()
    leaves = bpy.context.object
    assert (leaves.name, leaves.acron_wind.wood_stiffness) == ("Cards Wind", 3)
    assert {part.obj for part in Plant(tree).parts} == {tree, leaves}
    assert (cards.modifiers.keys(), Plant.of(cards), cards.visible_get()) == (
        ["Halves"],
        None,
        False,
    )


@pytest.mark.parametrize("holder", ["constraint", "vertex", "keys"])
def test_a_stand_in_is_held_and_coloured_as_its_source_is(holder):
    (tree,) = modelled.lollipop()
    tree.modifiers.new("Halves", "MIRROR")
    tree.color, tree.visible_shadow = (1, 0, 0, 1), False
    bpy.ops.mesh.primitive_plane_add(size=20, location=(5, 6, 2))
    if holder == "constraint":
        tree.constraints.new("COPY_LOCATION").target = bpy.context.object
    elif holder == "vertex":
        tree.parent, tree.parent_type, tree.parent_vertices[0] = bpy.context.object, "VERTEX", 3
    else:
        for frame in (1, 9):
            tree.location.x = frame
            tree.keyframe_insert("location", frame=frame)

    def places(obj):
        return [(bpy.context.scene.frame_set(n), obj.matrix_world.copy()) for n in (9, 1)]

    before = places(tree)
    (stand_in,) = add_wind(tree)
    assert places(stand_in) == before
    assert (stand_in.color[:], stand_in.visible_shadow) == ((1, 0, 0, 1), False)
    operators.remove_wind()
    assert places(tree) == before


def test_update_wind_follows_a_curve():
    curve, _ = modelled.curve_tree()
    add_wind(curve)
    curve.data.splines[0].bezier_points[-1].co.z += 1
    operators.update_wind()
    assert modelled.height_of([bpy.data.objects["tree Wind"]]) > 8.9


def test_a_collection_instance_of_a_still_plant_gets_a_stand_in():
    kit = bpy.data.collections.new("Kit")
    for obj in modelled.broadleaf():
        bpy.context.collection.objects.unlink(obj)
        kit.objects.link(obj)
    bpy.ops.object.collection_instance_add(collection="Kit", location=(4, 0, 0))
    still = shown_points()
    swaying = add_wind(bpy.context.object)
    assert_same_points(world_rest([bpy.context.object]), still)
    assert columns_of(swaying[-1:]).is_leaf.sum() == 700
    assert not Plant.among(kit.objects)


def test_nodes_that_make_nothing_new_need_no_stand_in():
    tree, cards = modelled.broadleaf()
    group = bpy.data.node_groups.new("Smooth", "GeometryNodeTree")
    for side in ("INPUT", "OUTPUT"):
        group.interface.new_socket("Geometry", in_out=side, socket_type="NodeSocketGeometry")
    kinds = "NodeGroupInput", "GeometryNodeSetShadeSmooth", "NodeGroupOutput"
    first, smooth, last = map(group.nodes.new, kinds)
    group.links.new(first.outputs[0], smooth.inputs[0])
    group.links.new(smooth.outputs[0], last.inputs[0])
    tree.modifiers.new("Smooth", "NODES").node_group = group
    assert set(add_wind(tree, cards)) == {tree, cards}
    assert len(bpy.data.meshes) == 2


def test_a_refusal_leaves_no_stand_in_and_names_the_artists_object():
    (tree,) = modelled.joined(modelled.broadleaf(800))
    mirrored(None, tree)
    select(tree)
    before = scene_state()
    with pytest.raises(RuntimeError, match=r"'Tree' is .* Give its Real Height"):
        operators.add_wind()
    assert scene_state() == before


def test_an_export_says_so_if_instances_came_after_the_wind(tmp_path, capfd):
    tree, cards = modelled.broadleaf()
    add_wind(tree)
    on_holder("VERTS")(tree, cards)
    export(tmp_path / "bare.glb")
    assert "'Tree' goes out without its instances" in "".join(capfd.readouterr())
