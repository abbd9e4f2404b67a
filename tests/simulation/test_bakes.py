"""A bake in the file: playing, looping, editing, clearing and exporting it."""

import json

import bpy
import numpy as np
import OpenEXR
import pytest
from mathutils import Euler, Matrix

from acron_wind.blender.data import meshes
from acron_wind.blender.plant.columns import read_columns
from acron_wind.blender.plant.model import Plant
from acron_wind.blender.simulate.staleness import why_stale
from acron_wind.core.arrays import norm
from support.gltf import Glb
from support.gltf_player import skinned
from support.owned import select, state_of
from support.scene import (
    evaluated,
    export,
    furthest,
    in_plain_blender,
    in_world,
    mismatch,
    nearest,
    positions,
)
from support.simulating import played, sapling, simulate, trunk_top

STANCE = Matrix.LocRotScale((5, -3, 1), Euler((0.1, 0, 2)), (0.8, 0.8, 0.8))


def stormy(last=24, **options):
    tree = sapling(speed=28)
    tree.matrix_world = STANCE
    simulate(last, **options)
    return tree


def rms(vectors):
    return np.sqrt((vectors**2).sum(axis=-1).mean())


def test_it_plays_without_the_add_on_and_after_appending(tmp_path):
    tree = stormy()
    bpy.context.scene.acron_wind.flutter = 1
    expected = evaluated(tree, 17)[-1].tolist()
    bpy.ops.wm.save_as_mainfile(filepath=str(path := tmp_path / "storm.blend"))
    in_plain_blender(f"""
import bpy, math
bpy.ops.wm.open_mainfile(filepath={str(path)!r})
bpy.context.scene.frame_set(17)
tree = bpy.data.objects["Birch"].evaluated_get(bpy.context.evaluated_depsgraph_get())
assert math.dist(tree.data.vertices[-1].co, {expected}) < 1e-4
""")
    bpy.ops.wm.read_homefile(use_empty=True)
    bpy.ops.wm.append(directory=str(path / "Object"), filename="Birch")
    assert [obj.name for obj in bpy.context.visible_objects] == ["Birch"]
    bpy.context.scene.acron_wind.speed = 28
    assert evaluated(bpy.data.objects["Birch"], 17)[-1] == pytest.approx(expected, abs=1e-4)


def test_leaves_flutter_on_top_and_normals_turn_with_them():
    tree = stormy()
    still, bpy.context.scene.acron_wind.flutter = evaluated(tree, 9), 1
    quiver, is_leaf = norm(evaluated(tree, 9) - still), read_columns(tree.data).wind0[:, 2] > 0
    assert 0.01 < np.median(quiver[is_leaf]) < 0.3
    assert np.median(quiver[~is_leaf]) < 0.002

    bpy.context.scene.acron_wind.flutter = 0
    shown = tree.evaluated_get(bpy.context.evaluated_depsgraph_get()).data
    a, b = meshes.read(shown, ".edge_verts")[-2000:].T
    slants = [
        ((points[a] - points[b]) * meshes.read(mesh, "custom_normal")[a]).sum(axis=1)
        for points, mesh in ((still, shown), (positions(tree.data), tree.data))
    ]
    assert np.abs(np.subtract(*slants)).max() < 0.03


def test_a_loop_has_no_seam_flutter_and_all():
    tree = stormy(72, loop=True)
    bpy.context.scene.acron_wind.flutter = 1
    moved = played(tree, range(1, 80))
    assert furthest(moved[2], moved[74]) < 0.002
    jerk = norm(np.diff(moved[:, trunk_top(tree)], 2, axis=0))
    assert jerk[69:73].max() <= 1.2 * jerk[:69].max()


def test_one_bake_drives_every_level_and_detail():
    tree = sapling(speed=28, detail="GAME")
    bpy.ops.acron_wind.make_levels()
    simulate(8)
    is_limb = (read_columns(tree.data).wind0[:, 2:] == (0, 1)).all(axis=1)
    rest = positions(tree.data)[is_limb]
    offset = evaluated(tree, 8)[is_limb] - rest

    def gap(obj):
        is_limb = (read_columns(obj.data).wind0[:, 2:] == (0, 1)).all(axis=1)
        own = positions(obj.data)[is_limb]
        return np.median(norm(evaluated(obj, 8)[is_limb] - own - offset[nearest(own, rest)]))

    bpy.ops.acron_wind.make_levels()
    *lower, impostor = (level.obj for level in Plant(tree).made_levels)
    assert max(map(gap, lower)) < 0.03 * np.median(norm(offset))
    assert norm(evaluated(impostor, 8) - positions(impostor.data)).max() > 0.5
    tree.acron_wind.detail = "MOBILE"
    assert not tree.acron_wind.refusal
    assert gap(tree) < 0.03 * np.median(norm(offset))
    tree.acron_wind.seed = 2
    assert (tree.acron_wind.seed, "Clear its simulation" in tree.acron_wind.refusal) == (1, True)


def test_applying_the_transform_and_the_gpu_preview_change_nothing():
    tree = stormy()
    # Applying a scale changes the sway's phases, so the bake is left to play alone.
    bpy.context.scene.acron_wind.speed = 0
    before = in_world(tree, evaluated(tree, 9))
    bpy.ops.object.transform_apply()
    bpy.context.scene.acron_wind.preview = "GPU"
    bpy.context.view_layer.update()
    assert furthest(evaluated(tree, 9), before) < 0.001


def test_clearing_leaves_no_trace_and_spares_a_duplicates_bake():
    tree = sapling(speed=12)
    tree.modifiers.new("Own", "TRIANGULATE")
    swaying, layers = evaluated(tree, 9), state_of(tree)["layers"]
    simulate(12)
    simulate(12)
    baked = evaluated(tree, 9)
    bpy.ops.object.duplicate()
    copy = bpy.context.object
    select(tree)
    bpy.ops.acron_wind.clear_simulation()
    assert furthest(evaluated(tree, 9), swaying) == 0
    assert (state_of(tree)["layers"], tree.modifiers.keys()) == (layers, ["Acron Wind", "Own"])
    assert furthest(evaluated(copy, 9), baked) == 0
    select(copy)
    bpy.ops.acron_wind.clear_simulation()
    assert (len(bpy.data.objects), len(bpy.data.meshes), len(bpy.data.collections)) == (2, 2, 0)


def test_clearing_frees_a_bake_whose_levels_were_removed():
    sapling("palm")
    bpy.ops.acron_wind.make_levels()
    simulate(2, pre_roll=0)
    bpy.ops.acron_wind.remove_levels()
    bpy.ops.acron_wind.clear_simulation()
    assert bpy.data.objects.keys() == ["Palm"]


def test_a_bake_outlives_its_hidden_collection_a_purge_and_a_linked_duplicate():
    tree = stormy(4, pre_roll=0.2)
    bpy.context.scene.acron_wind.speed = 0
    before = in_world(tree, evaluated(tree, 3))
    bpy.ops.object.duplicate(linked=True)
    bpy.ops.acron_wind.clear_simulation()
    bpy.ops.object.delete()
    bpy.data.batch_remove(list(bpy.data.collections))
    bpy.data.orphans_purge(do_recursive=True)
    select(tree)
    bpy.ops.object.transform_apply()
    assert furthest(evaluated(tree, 3), before) < 0.001


def test_a_tree_whose_bake_was_deleted_can_be_cleared():
    tree = sapling(speed=12)
    swaying = evaluated(tree, 3)
    simulate(4, pre_roll=0)
    bpy.data.objects.remove(Plant(tree).bake)
    with pytest.raises(RuntimeError, match="bake has been deleted"):
        bpy.ops.acron_wind.simulation_to_bones()
    bpy.ops.acron_wind.clear_simulation()
    assert furthest(evaluated(tree, 3), swaying) == 0


def test_only_changes_that_the_bend_would_feel_leave_a_bake_stale(tmp_path, capfd):
    tree = sapling("palm")
    own = tree.acron_wind
    simulate(2, pre_roll=0)
    own.leaf_flutter, own.leaf_gain, own.detail = 0.3, 2, "GAME"
    assert not why_stale(Plant(tree), bpy.context.scene)
    for change in (
        lambda: setattr(own, "wood_stiffness", own.wood_stiffness * 2),
        lambda: setattr(own, "leaf_drag", own.leaf_drag * 2),
        lambda: setattr(own.sprays, "load", own.sprays.load * 2),
        lambda: bpy.ops.acron_wind.stiffen_branch(location=(0, 0, 2), stiffness=3),
    ):
        simulate(2, pre_roll=0)
        assert not why_stale(Plant(tree), bpy.context.scene)
        change()
        assert (own.refusal, why_stale(Plant(tree), bpy.context.scene)) == ("", "its wood")
    export(tmp_path / "palm.glb", motion="SKELETON", bones=4)
    assert "simulated before its wood changed" in capfd.readouterr().out


def test_a_forests_prototype_is_refused():
    bpy.ops.mesh.primitive_plane_add(size=40)
    bpy.ops.acron_wind.scatter_forest(species="palm", count=2, variants=1, detail="MOBILE")
    bpy.ops.acron_wind.show_prototypes()
    with pytest.raises(RuntimeError, match="forest's prototype"):
        simulate(2)


@pytest.mark.parametrize(("loop", "name"), [(False, "Simulation"), (True, "Sway-loop")])
def test_a_baked_and_a_swaying_tree_share_one_clip(tmp_path, loop, name):
    swaying, baked = sapling("palm", 25, seed=2), sapling("palm", 25)
    swaying.location.x = 20
    simulate(6, frame_start=-5, loop=loop, pre_roll=0.2)
    select(baked, swaying)
    glb = Glb(export(tmp_path / "palms.glb", target="GODOT", motion="SKELETON"))
    assert [clip["name"] for clip in glb.json["animations"]] == [name]
    nodes = {node["name"]: node for node in glb.json["nodes"] if "skin" in node}
    other, node = (node for _, node in sorted(nodes.items()))
    assert furthest(skinned(glb, other, 0), skinned(glb, other, 5)) > 0.001
    rest = positions(baked.data)
    rows = nearest(start := skinned(glb, node), rest)
    truth = evaluated(baked, -2)[rows]
    assert rms(skinned(glb, node, 3) - truth) < 0.1 * rms(truth - start)


def test_the_skeleton_carrier_holds_the_storm(tmp_path):
    tree = stormy(joints=1000)
    glb = Glb(export(tmp_path / "storm.glb", motion="SKELETON"))
    (node,) = (node for node in glb.json["nodes"] if "skin" in node)
    rest = in_world(tree, positions(tree.data))
    rows = nearest(start := skinned(glb, node), rest)
    assert furthest(start, rest[rows]) < 0.001
    truth = np.array([in_world(tree, evaluated(tree, frame))[rows] for frame in (1, 12, 24)])
    error = rms(np.array([skinned(glb, node, key) for key in (0, 11, 23)]) - truth)
    print(f"measured: 256 bones are off by {error / rms(truth - start):.1%} of a storm's motion")
    assert error < 0.1 * rms(truth - start)


def test_the_vertex_texture_holds_the_storm_and_its_flutter(tmp_path):
    tree = stormy(frame_start=11)
    bpy.context.scene.acron_wind.flutter = 1
    glb = Glb(export(tmp_path / "storm.glb", motion="VERTEX_TEXTURE"))
    info = json.loads((tmp_path / "storm-remap_info.json").read_text())["os-remap"]
    with OpenEXR.File(str(tmp_path / "storm_vat.exr")) as file:
        pixels = file.channels()["RGBA"].pixels.astype(float)
    column, row = (glb.attribute("TEXCOORD_1") * pixels.shape[1::-1]).astype(int).T
    offset = info["Min"] + pixels[row + 5, column, :3] * np.subtract(info["Max"], info["Min"])
    assert info["Frames"] == 14
    rest = glb.positions()
    assert mismatch(rest, rest + offset, positions(tree.data), evaluated(tree, 16)).max() < 0.005


def test_wind_data_says_that_it_leaves_the_simulation_behind(tmp_path, capfd):
    stormy(4)
    export(tmp_path / "storm.glb")
    assert "For its simulation, choose Skeleton" in capfd.readouterr().out


@pytest.mark.parametrize("loop", [False, True])
def test_to_bones_gives_keyframes_that_move_a_copy_alike(loop):
    tree = stormy(loop=loop)
    truth, rest = in_world(tree, evaluated(tree, 30)), in_world(tree, positions(tree.data))
    bpy.ops.acron_wind.simulation_to_bones()
    (copy,) = bpy.context.object.children
    assert bpy.context.object.animation_data.action
    assert rms(in_world(copy, evaluated(copy, 30)) - truth) < 0.02 * rms(truth - rest)
    assert not tree.visible_get()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"frame_end": 1}, "must come after the first"),
        ({"frame_end": 100_000}, "limit is 600 s"),
        ({"frame_end": 5000, "joints": 5000}, "limit of 10,000,000 joint frames"),
        ({"colliders": "Rocks"}, "no collection 'Rocks'"),
    ],
)
def test_a_refused_bake_leaves_the_last_one(options, message):
    tree = stormy(4)
    before = evaluated(tree, 3)
    with pytest.raises(RuntimeError, match=message):
        simulate(**options)
    assert (furthest(evaluated(tree), before), bpy.context.scene.frame_current) == (0, 3)
