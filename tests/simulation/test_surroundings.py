"""What acts on a simulated tree: fields, its own motion, colliders and guides."""

import bpy
import numpy as np
import pytest

from acron_wind.blender.guides.placing import add_path
from acron_wind.blender.plant.columns import read_columns
from acron_wind.blender.plant.model import Plant
from acron_wind.blender.simulate.job import SimulationJob, whole_trees
from acron_wind.blender.simulate.staleness import why_stale
from acron_wind.blender.simulate.survey import survey
from acron_wind.core.arrays import norm
from acron_wind.simulation import Simulation
from support.owned import add_wind, select, static_tree
from support.scene import positions
from support.simulating import Rings, add_guide, played, sapling, simulate, trunk_top


def lean(tree, frame=4):
    return (played(tree, [frame])[0] - positions(tree.data))[trunk_top(tree)]


def add_field(kind, strength, **options):
    bpy.ops.object.effector_add(type=kind, **options)
    bpy.context.object.field.strength = strength
    return bpy.context.object


def test_a_wind_field_blows_as_the_scenes_wind_does_and_is_not_counted_twice():
    tree, wind = sapling(speed=10), bpy.context.scene.acron_wind
    wind.gust = 0
    simulate(4)
    expected, wind.speed = lean(tree), 0
    field = add_field("WIND", 10, rotation=(0, np.pi / 2, 0))
    select(tree)
    for wind.force_field in (None, field):
        simulate(4)
        assert lean(tree) == pytest.approx(expected, abs=0.01)


def test_a_fields_reach_kind_and_keys_are_felt(capfd):
    tree = sapling()
    field = add_field("FORCE", 0, location=(0, 30, 10))
    for frame, field.field.strength in ((10, 0), (12, 15)):
        field.field.keyframe_insert("strength", frame=frame)
    add_field("MAGNET", 50)
    select(tree)
    swayed = np.mean([lean(tree, frame) for frame in range(12, 49, 3)], axis=0)[1]
    simulate()
    assert norm(lean(tree, 9)) < 0.01
    assert not why_stale(Plant(tree), bpy.context.scene)
    simulated = np.mean([lean(tree, frame) for frame in range(12, 49, 3)], axis=0)[1]
    assert 1.4 * swayed < simulated < 0.7 * swayed < -0.05
    assert "does not feel the force field 'Magnet'" in tree.acron_wind.simulation.note
    field.field.use_max_distance, field.field.distance_max = True, 10
    simulate()
    assert norm(lean(tree, 48)) < 1e-4


def test_a_vortex_twists_the_crown_and_turbulence_shakes_it():
    tree = sapling()
    rest, field = positions(tree.data), add_field("VORTEX", 10)
    select(tree)
    simulate(4)
    assert np.cross(rest, played(tree, [4])[0] - rest)[:, 2].mean() > 0.2
    field.field.type = "TURBULENCE"
    simulate(24)
    assert played(tree, range(1, 25)).std(axis=0).max() > 0.05


def test_a_tree_that_is_carried_off_lags_and_then_whips_forwards():
    tree = sapling("oak")
    for frame, tree.location.x in ((5, 0), (35, 2)):
        tree.keyframe_insert("location", frame=frame)
    simulate()
    assert norm(lean(tree, 3)) < 1e-4
    assert lean(tree, 15)[0] < -0.1
    assert lean(tree, 38)[0] > 0.1


def add_ball(radius, start, end, physics=True):
    bpy.ops.mesh.primitive_uv_sphere_add(radius=radius)
    ball = bpy.context.object
    for frame, ball.location in ((1, start), (60, end)):
        ball.keyframe_insert("location", frame=frame)
    if physics:
        ball.modifiers.new("Collision", "COLLISION")
    return ball


@pytest.mark.parametrize(
    ("species", "radius", "height", "aside"),
    [("oak", 2, 12, 8), ("birch", 1, 10, 0.3), ("spruce", 1.5, 8, 2), ("bush", 0.3, 1.2, 0.2)],
)
def test_no_stem_enters_a_sphere_that_passes_through_the_crown(species, radius, height, aside):
    tree = sapling(species, detail="GAME")
    rest, rings = positions(tree.data), Rings(tree)
    way = np.abs(rest[:, 0]).max() + radius
    ball = add_ball(radius, (-way, aside, height), (way, aside, height))
    select(tree)
    simulate(60, joints=1000, pre_roll=0)
    depth, would_be = [], []
    for frame in range(1, 61):
        middles = rings.middles(played(tree, [frame])[0])
        # Halfway between two rings is the nearest that a stem's faces come.
        between = ((middles[1:] + middles[:-1]) / 2)[
            (np.diff(rings.stem) == 0) & (rings.level[1:] <= 1)
        ]
        depth.append(radius - norm(np.vstack([middles, between]) - ball.location).min())
        would_be.append(radius - norm(rings.middles(rest) - ball.location).min())
    print(f"measured: in the {species}, centre lines stay {-max(depth) * 1000:.0f} mm outside")
    assert max(would_be) > radius / 2
    assert max(depth) < 0


@pytest.mark.parametrize(("height", "aside"), [(12, 4), (3, 0)], ids=["fork", "bole"])
def test_wood_that_would_break_lets_a_ball_through_and_the_tree_recovers(height, aside):
    tree = sapling("oak")
    rest, rings = positions(tree.data), Rings(tree)
    add_ball(2, (-20, aside, height), (20, aside, height))
    select(tree)
    simulate(96, pre_roll=0)
    moved = [rings.middles(each - rest) for each in played(tree, range(20, 97, 4))]
    reach, is_bole = norm(np.array(moved)), (rings.level == 0) & (rings.middles(rest)[:, 2] < 5)
    print(f"measured: the bole moves {reach[:, is_bole].max():.2f} m")
    assert reach[:, is_bole].max() < 0.2
    assert reach.max() > 1
    assert reach.mean(axis=1).max() < 1
    assert reach[-6:].mean() < 0.4


def test_reading_the_scene_neither_sways_nor_shows_a_plant_and_leaves_it_as_it_was():
    scene, layer = bpy.context.scene, bpy.context.view_layer
    other, ridden, tree = sapling("palm"), sapling("palm"), sapling(speed=10)
    ball = add_ball(0.1, (0, 0, 0), (0, 0, 0))
    ball.parent, ball.parent_type = ridden, "VERTEX"
    for frame, tree.acron_wind.trunk_gain in ((1, 0), (3, 2)):
        tree.acron_wind.keyframe_insert("trunk_gain", frame=frame)
    select(tree)
    job = SimulationJob(whole_trees([Plant(tree)]), range(1, 4), Simulation(pre_roll=0), None)
    steps = survey(scene, layer, job)
    next(steps)
    assert not (tree.visible_get() or other.visible_get())
    assert np.array_equal(played(tree, [2])[0], positions(tree.data))
    assert norm(played(ridden, [2])[0] - positions(ridden.data)).max() > 0.01
    list(steps)
    assert job.subjects[0].gains[:, 0] == pytest.approx([0, 1, 2])
    assert other.visible_get()
    assert norm(played(tree, [3])[0] - positions(tree.data)).max() > 0.01
    assert bpy.context.selected_objects == [tree]


def test_a_hidden_wall_in_a_collection_holds_the_crown_back_from_either_side():
    tree, walls = sapling(speed=30), bpy.data.collections.new("Walls")
    rings, rest = Rings(tree), positions(tree.data)
    place = rings.middles(rest)[:, 0].max() + 0.3
    bpy.ops.mesh.primitive_plane_add(size=60, location=(place, 0, 0))
    walls.objects.link(wall := bpy.context.object)
    wall.hide_set(True)
    select(tree)
    simulate(24)
    assert rings.middles(played(tree, [24])[0])[:, 0].max() > place + 0.5
    for wall.rotation_euler.y in (np.pi / 2, -np.pi / 2):
        simulate(24, colliders="Walls")
        assert max(rings.middles(each)[:, 0].max() for each in played(tree, range(1, 25))) < place


def test_terrain_that_the_trunk_stands_in_leaves_it_at_rest():
    tree = sapling("oak")
    bpy.ops.mesh.primitive_cube_add(size=60, location=(0, 0, -29.7))
    bpy.context.object.modifiers.new("Collision", "COLLISION")
    select(tree)
    simulate(12)
    assert norm(played(tree, [12])[0] - positions(tree.data)).max() < 1e-4


def test_a_drawn_path_leads_a_leaf_in_the_wind_and_lets_go_while_a_pin_holds():
    tree, scene = sapling(speed=8), bpy.context.scene
    rest, scene.frame_end = positions(tree.data), 80
    leaf, pinned = int(rest[:, 1].argmax()), int(rest[:, 1].argmin())
    tree.acron_wind.motion.guides = add_guide(tree, pinned, {}).users_collection[0]
    add_path(scene, tree, rest[leaf] + np.array([(0, 0, 0), (0.5, -0.3, 0), (1, -0.8, -0.6)]))
    bpy.ops.acron_wind.direct_motion(frame_start=1, frame_end=30)
    moved = played(tree, [30, 80]) - rest
    assert moved[0, leaf] == pytest.approx([1, -0.8, -0.6], abs=0.03)
    assert norm(moved[1, leaf] - moved[0, leaf]) > 0.5
    assert norm(moved[:, pinned]).max() < 0.03
    assert not tree.acron_wind.simulation.note


def test_guides_that_tear_at_a_tree_get_a_compromise_and_a_warning():
    tree = sapling(detail="GAME")
    rings, top = Rings(tree), trunk_top(tree)
    add_guide(tree, top, {1: (0, 0, 0), 24: (2, 0, 6)})
    add_guide(tree, top, {1: (0, 0, 0), 24: (-2, 0, 6)})
    bpy.context.scene.frame_end = 40
    bpy.ops.acron_wind.direct_motion(guides="Guides")
    assert "Guides conflict" in tree.acron_wind.simulation.note
    moved = played(tree, range(1, 41))
    assert rings.lengths(moved[23]) == pytest.approx(rings.lengths(positions(tree.data)), rel=0.01)
    assert norm(np.diff(moved, 2, axis=0)).max() < 1


def test_an_artists_plant_is_simulated_in_one_piece_and_its_hold_is_kept():
    bark, leaves = (
        static_tree("Bark", "birch", part="bark"),
        static_tree("Leaves", "birch", part="leaves"),
    )
    is_held = positions(bark.data)[:, 2] < 6
    bark.vertex_groups.new(name="Wind Hold").add(np.flatnonzero(is_held).tolist(), 1, "REPLACE")
    add_wind(leaves, bark, species="birch")
    bpy.context.scene.acron_wind.speed = 30
    select(leaves)
    simulate(8)
    reach = norm(played(bark, [8])[0] - positions(bark.data))
    on_trunk = read_columns(bark.data).wind0[:, 3] == 0
    assert reach[is_held & on_trunk].max() < 0.02
    assert reach.max() > 0.5
    assert norm(played(leaves, [8])[0] - positions(leaves.data)).max() > 0.5
    with pytest.raises(RuntimeError, match="Clear its simulation first"):
        bpy.ops.acron_wind.update_wind()
    bpy.ops.acron_wind.remove_wind()
    assert sorted(bpy.data.objects.keys()) == ["Bark", "Leaves"]


@pytest.mark.parametrize("is_hidden", [False, True])
def test_reading_the_scene_does_not_disturb_its_rigid_bodies(is_hidden):
    """A ball that a field blows into the crown hits it as a keyed one on the same path does."""
    tree, scene = sapling(), bpy.context.scene
    bpy.ops.mesh.primitive_ico_sphere_add(location=(-6, 0, 11))
    ball = bpy.context.object
    bpy.ops.rigidbody.object_add()
    field = add_field("WIND", 700, rotation=(0, np.pi / 2, 0), location=(-8, 0, 11)).field
    field.use_max_distance, field.distance_max = True, 3
    ball.hide_set(is_hidden)
    select(tree)
    simulate(16, pre_roll=0)
    struck = played(tree, [16])[0]

    ball.hide_set(False)
    scene.frame_set(1)
    ball.rigid_body.mass = 1  # Empties the cache.
    path = []
    for frame in range(1, 17):
        scene.frame_set(frame)
        path.append(ball.matrix_world.translation.copy())
    ball.rigid_body.kinematic = True
    for frame, ball.location in enumerate(path, 1):
        ball.keyframe_insert("location", frame=frame)
    simulate(16, pre_roll=0)
    assert norm(struck - positions(tree.data)).max() > 0.3
    assert norm(played(tree, [16])[0] - struck).max() < 0.02


def test_of_several_trees_each_keeps_its_own_guides_warning_and_rig():
    free, pulled = sapling("palm"), sapling("palm")
    guide = add_guide(pulled, trunk_top(pulled), {1: (0, 0, 0), 6: (0, 0, 5)})
    pulled.acron_wind.motion.guides = guide.users_collection[0]
    select(free, pulled)
    simulate(6, pre_roll=0)
    assert f"'{pulled.name}' misses" in pulled.acron_wind.simulation.note
    assert not free.acron_wind.simulation.note
    assert norm(lean(free)) < 1e-4
    bpy.ops.acron_wind.simulation_to_bones(bones=8)
    assert {rig.parent for rig in bpy.context.selected_objects} == {free, pulled}


def test_a_mirrored_parented_tree_in_centimetres_leans_as_a_plain_one_does():
    scene, leans = bpy.context.scene, []
    for scene.unit_settings.scale_length, mirror in ((1, 1), (0.01, -1)):
        tree, scene.acron_wind.gust = sapling(speed=20), 0
        tree.parent, tree.scale.y = bpy.data.objects.new("Hill", None), mirror
        scene.collection.objects.link(tree.parent)
        tree.parent.location.x = 5000
        swayed = lean(tree, 2)[0] * scene.unit_settings.scale_length
        simulate(2, pre_roll=0.2)
        leans.append(lean(tree, 2) * scene.unit_settings.scale_length)
    assert leans[0][0] == pytest.approx(swayed, rel=0.25)
    assert swayed > 0.3
    # Tuning the joints starts from a guess that is not symmetric.
    assert norm(leans[1] - leans[0]) < 0.02 * norm(leans[0])


@pytest.mark.parametrize("is_flipped", [False, True])
def test_a_collider_that_swells_from_nothing_parts_the_crown(is_flipped):
    tree, centre = sapling(), (2, 2, 10)
    rings, ball = Rings(tree), add_ball(0.05, centre, centre)
    swell = ball.modifiers.new("Swell", "DISPLACE")
    for frame, strength in ((1, 0), (12, 1.5)):
        swell.mid_level, swell.strength = 0, -strength if is_flipped else strength
        swell.keyframe_insert("strength", frame=frame)
    if is_flipped:
        ball.data.flip_normals()
    select(tree)
    simulate(14, pre_roll=0)
    assert norm(rings.middles(positions(tree.data)) - centre).min() < 0.8
    assert norm(rings.middles(played(tree, [14])[0]) - centre).min() > 1.5
