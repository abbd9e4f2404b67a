"""Simulate, its guides and To Bones, on trees that have been separated, joined or added to."""

import bpy
import numpy as np
import pytest

from acron_wind.blender.data.keyframes import keyed_curves
from acron_wind.blender.plant.model import Plant
from acron_wind.blender.simulate.staleness import why_stale
from acron_wind.core.arrays import norm
from support.editing import add_box, in_edit_mode, join, motion, reopen, separate
from support.fields import add_field
from support.owned import select, world_motion, world_rest
from support.scene import nearest
from support.simulating import add_guide, sapling, simulate, trunk_top

operators = bpy.ops.acron_wind
FRAMES = (4, 8)


def bark_and_leaves(speed):
    return sorted(separate(sapling(speed=speed)), key=lambda piece: piece.data.materials[0].name)


def assert_bones_move_alike(*pieces):
    truth = world_motion(pieces, FRAMES)
    reach = norm(truth - world_rest(pieces)).max()
    operators.simulation_to_bones()
    copies = [bpy.data.objects[f"{piece.name} Rigged"] for piece in pieces]
    assert np.quantile(norm(world_motion(copies, FRAMES) - truth), 0.99) < 0.05 * reach
    assert not any(piece.visible_get() for piece in pieces)


def test_a_rig_stays_where_it_is_when_its_hidden_tree_is_deleted():
    tree = sapling(speed=25)
    tree.location, tree.rotation_euler.z = (6, 2, 0), 1
    simulate(8, pre_roll=0.5)
    operators.simulation_to_bones()
    copies = bpy.context.object.children
    before = world_motion(copies, FRAMES)
    bpy.data.objects.remove(tree)
    np.testing.assert_allclose(world_motion(copies, FRAMES), before, atol=1e-4)


def test_one_piece_simulates_all_even_after_its_transform_is_applied():
    whole = sapling(speed=25)
    whole.location.x = 4
    simulate(8, pre_roll=0.5)
    bark, leaves = bark_and_leaves(25)
    bark.location.x = leaves.location.x = 4
    select(leaves)
    bpy.ops.object.transform_apply()
    simulate(8, pre_roll=0.5)
    truth = world_motion([whole], FRAMES)[
        :, nearest(world_rest([bark, leaves]), world_rest([whole]))
    ]
    assert np.quantile(norm(world_motion([bark, leaves], FRAMES) - truth), 0.99) < 0.01
    assert_bones_move_alike(bark, leaves)


def test_guides_on_different_pieces_all_pull():
    bark, leaves = bark_and_leaves(0)
    top = world_rest([leaves])[row := world_rest([leaves])[:, 2].argmax()]
    select(bark)
    operators.add_pin(location=(0, 0, 0.5))
    select(leaves)
    operators.add_guide(location=top)
    (guide := bpy.context.object).location.x += 0.5
    guide.keyframe_insert("location", frame=8)
    select(bark)
    simulate(8, pre_roll=0)
    assert len(bark.acron_wind.motion.guides.objects) == 2
    assert motion(leaves, [8])[0, row, 0] == pytest.approx(0.5, abs=0.1)


def test_a_nest_box_rides_its_trunk_through_a_bake_and_bones():
    tree = sapling(speed=25)
    bark = world_rest([tree])
    seat = np.abs(bark[:200, 2] - 4).argmin()
    in_edit_mode(tree, add_box(bark[seat], 0.2))
    simulate(8, pre_roll=0.5)
    moved = motion(tree, FRAMES)
    assert norm(moved[:, -8:] - moved[:, [seat]]).max() < 0.3 * norm(moved[:, seat]).max()
    assert_bones_move_alike(tree)


def test_joined_trees_are_refused():
    other, tree = sapling("palm"), sapling("bush")
    other.location.x = 9
    simulate(2, pre_roll=0)
    join(tree, other)
    for refused in (operators.simulation_to_bones, lambda: simulate(2)):
        with pytest.raises(RuntimeError, match=r"2 plants in one mesh.*separate it with P"):
            refused()
    assert tree.visible_get()


def test_a_bake_knows_when_the_frame_rate_or_the_wind_has_changed():
    scene, tree = bpy.context.scene, sapling("palm", 10)
    wind = scene.acron_wind

    def key_speed(speed):
        wind.speed = speed
        wind.keyframe_insert("speed", frame=3)

    for change, cause in (
        (lambda: setattr(scene.render, "fps", 60), "the frame rate"),
        (lambda: setattr(wind, "direction", 1), "the wind"),
        (lambda: key_speed(5), "the wind"),
        (lambda: key_speed(7), "the wind"),
    ):
        simulate(4, pre_roll=0, joints=20)
        wind.flutter, wind.preview, scene.frame_end = 0.5, "OFF", scene.frame_end + 9
        scene.frame_set(scene.frame_current + 1)
        assert not why_stale(Plant(tree), scene)
        change()
        bpy.context.view_layer.update()
        assert why_stale(Plant(tree), scene) == cause


def test_a_bake_knows_when_a_collider_a_field_or_a_guide_has_changed(tmp_path):
    scene, tree = bpy.context.scene, sapling("palm", 10)
    bpy.ops.mesh.primitive_cube_add(location=(4, 0, 1))
    ball, field = bpy.context.object, add_field("WIND", 3)
    ball.modifiers.new("Solid", "COLLISION")
    for frame, ball.location.y in ((1, 0), (4, 2)):
        ball.keyframe_insert("location", index=1, frame=frame)
    guide = add_guide(tree, trunk_top(tree), {1: (0, 0, 0), 4: (0.1, 0, 0)})
    select(tree)
    scene.frame_end, tree.acron_wind.simulation.pre_roll = 4, 0
    operators.direct_motion(guides="Guides")
    scene.frame_set(3)
    ball.name, ball.color, field.empty_display_size = "Renamed", (1, 0, 0, 1), 3
    ball.modifiers[0].show_expanded = False
    tree.keyframe_insert("acron_wind.leaf_gain")
    assert not why_stale(Plant(tree), scene)

    def key(obj):
        return keyed_curves(obj)[0].keyframe_points[-1]

    for owner, name, value, cause in (
        (ball.location, "x", 5, "a collider"),
        (key(ball).co, "y", 3, "a collider"),
        (key(ball), "interpolation", "CONSTANT", ""),
        (ball.data.vertices[0].co, "z", -2, "a collider"),
        (ball.collision, "use", False, "a collider"),
        (field.field, "strength", 9, "a force field"),
        (field.rotation_euler, "x", 1, "a force field"),
        (field, "hide_viewport", True, "a force field"),
        (key(guide).co, "x", 3, "a guide"),
        (tree.acron_wind.motion, "guides", None, "a guide"),
        (tree.location, "x", 1, "its place"),
    ):
        before = getattr(owner, name)
        setattr(owner, name, value)
        assert why_stale(Plant(tree), scene) == cause, name
        setattr(owner, name, before)
        assert not why_stale(Plant(tree), scene), name
    name = tree.name
    reopen(tmp_path)
    tree, scene = bpy.data.objects[name], bpy.context.scene
    assert not why_stale(Plant(tree), scene)
    tree.keyframe_insert("acron_wind.limb_gain")
    assert why_stale(Plant(tree), scene) == "a gain"


def test_a_tree_that_only_the_wind_has_bent_can_be_put_anywhere():
    tree = sapling("palm", 10)
    simulate(2, pre_roll=0, joints=20)
    tree.location.x = 30
    assert not why_stale(Plant(tree), bpy.context.scene)
    add_field("VORTEX", 5)
    assert why_stale(Plant(tree), bpy.context.scene) == "a force field"
