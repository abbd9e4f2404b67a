"""A forest's sway in Geometry Nodes: the viewport's, and any render's that the GPU cannot do."""

import bpy
import numpy as np
import pytest

from acron_wind.blender.plant.columns import read_columns
from acron_wind.wind import Wind, sway_offsets
from acron_wind.wind.evaluate import grass_offsets
from acron_wind.wind.local import LocalWind
from support.fields import add_field
from support.forests import (
    ground,
    level_shown,
    matrices,
    open_nursery,
    rendered,
    scatter,
    shown,
    true_sway,
)
from support.scene import evaluated, furthest, in_plain_blender, in_world, positions, scene_wind

FRAME = 137
IMPOSTOR_VERTICES = 216


@pytest.fixture
def forest(empty_scene):
    open_nursery()
    ground(300)
    forest = scatter()
    forest.obj.location, forest.obj.rotation_euler.z = (3, 1, 2), 0.4
    bpy.context.scene.acron_wind.speed, bpy.context.scene.acron_wind.direction = 12, 1
    bpy.context.scene.frame_set(FRAME)
    return forest


def trunk_top(level):
    columns = read_columns(level.data)
    return np.where(columns.wind0[:, 2:].any(axis=1), 0, positions(level.data)[:, 2]).argmax()


def errors(forest, trees, **options):
    """For each tree: how far its furthest vertex, and its trunk's top, are from numpy's."""
    found = []
    for index, (tree, matrix) in enumerate(zip(trees, matrices(forest), strict=True)):
        level = level_shown(forest, index, tree)
        apart = np.linalg.norm(tree.world - true_sway(level, matrix, FRAME, **options), axis=1)
        found.append((apart.max(), apart[trunk_top(level)]))
    return np.array(found).T


@pytest.mark.parametrize("speed", [12, 30])
def test_near_trees_sway_in_full_and_every_trunk_top_is_in_its_true_place(forest, speed):
    bpy.context.scene.acron_wind.speed = speed
    whole, top = errors(forest, trees := shown(forest))
    top = top[[len(tree.vertices) > IMPOSTOR_VERTICES for tree in trees]]
    assert len(top) > 2 * forest.settings.near_trees
    is_exact = whole < 0.001
    assert is_exact.sum() == forest.settings.near_trees
    ahead = matrices(forest)[:, :3, 3] - bpy.context.scene.camera.location
    assert ahead[is_exact, 1].mean() > 20
    assert np.linalg.norm(ahead[is_exact], axis=1).max() < 120
    print(f"measured: a far tree's trunk top is within {1000 * top.max():.1f} mm")
    assert top.max() < 0.002


def test_impostors_lean_as_far_as_the_crowns_that_they_stand_for_in_a_storm(forest):
    bpy.context.scene.acron_wind.speed, finest = 25, forest.prototypes[0]
    rest, downwind, leans = positions(finest.data), (np.cos(1), np.sin(1), 0), []
    for index, (tree, matrix) in enumerate(zip(rendered(forest), matrices(forest), strict=True)):
        if len(tree.vertices) == IMPOSTOR_VERTICES and len(leans) < 40:
            flat = positions(level_shown(forest, index, tree).data)
            shift = (tree.world - flat @ matrix[:3, :3].T - matrix[:3, 3]) @ downwind
            crown = true_sway(finest, matrix, FRAME) - rest @ matrix[:3, :3].T - matrix[:3, 3]
            at_crown = np.polyval(np.polyfit(flat[:, 2], shift, 1), rest[:, 2])
            leans.append((at_crown.mean(), (crown @ downwind).mean()))
    far, near = np.mean(leans, axis=0)
    print(f"measured: at 25 m/s impostors lean {far:.2f} m, and their crowns {near:.2f} m")
    assert far == pytest.approx(near, rel=0.3)


@pytest.mark.parametrize("preview", ["NODES", "GPU", "OFF"])
def test_a_render_moves_every_trees_limbs_whichever_the_preview(forest, preview):
    bpy.context.scene.acron_wind.preview = preview
    forest.settings.lod_distance = 100
    trees = rendered(forest)
    rest = positions(forest.prototypes[0].data)
    assert min(furthest(tree.vertices, rest) for tree in trees) > 0.03
    assert len({tree.vertices.tobytes() for tree in trees}) == 12 + 8
    assert errors(forest, trees)[1].max() < 0.002
    # A shared pose leans the limbs downwind, however its tree is turned.
    leans = np.array([tree.matrix[:2, :3] @ (tree.vertices - rest).mean(axis=0) for tree in trees])
    assert (leans @ (np.cos(1), np.sin(1)) > 0).all()


@pytest.mark.parametrize("preview", ["GPU", "OFF"])
def test_the_nodes_leave_the_viewport_at_rest_in_the_other_previews(forest, preview):
    bpy.context.scene.acron_wind.preview = preview
    trees = shown(forest)
    np.testing.assert_allclose([tree.matrix for tree in trees], matrices(forest), atol=1e-4)
    assert len({tree.vertices.tobytes() for tree in trees}) == 3


def test_a_local_wind_moves_the_trees_that_it_reaches_and_no_others(forest):
    forest.settings.lod_distance = 100
    before = rendered(forest)
    field = add_field("VORTEX", 20, (0, 20, 0), distance_max=70)
    winds = [LocalWind((0, 20, 0), 0, (0, 0, 1), 0, 20, end=70, axial=0)]
    whole, top = errors(forest, after := rendered(forest), local_winds=winds)
    moved = np.array([furthest(a.world, b.world) for a, b in zip(before, after, strict=True)])
    away = np.hypot(*(matrices(forest)[:, :2, 3] - (0, 20)).T)
    assert (away < 65).sum() > 20 and whole[away < 65].max() < 0.001 and top.max() < 0.002
    assert moved[away < 50].min() > 0.02 and moved[away > 80].max() < 1e-4
    # No tree jumps as the wind comes to it. Its own pose is over a metre from its shared one.
    field.field.strength = 0.3
    assert (
        max(furthest(a.world, b.world) for a, b in zip(before, rendered(forest), strict=True)) < 0.2
    )


def test_a_forest_has_its_own_flutter(forest):
    forest.set_wind_response(flutter=4)
    assert (errors(forest, shown(forest), flutter=4)[0] < 0.001).sum() == 12
    with pytest.raises(ValueError, match="from 0 to 10"):
        forest.set_wind_response(flutter=-1)


@pytest.mark.parametrize("preview", ["NODES", "GPU"])
def test_levels_follow_the_camera_from_the_ground_and_from_above(empty_scene, preview):
    open_nursery()
    ground(900)
    forest, bpy.context.scene.acron_wind.preview = scatter(1500), preview
    camera, height = bpy.context.scene.camera, positions(forest.prototypes[0].data)[:, 2].max()
    for camera.location in ((0, -20, 8), (100, 90, 8), (0, 0, 70), (0, 0, 400)):
        names = [level_shown(forest, *pair).name for pair in enumerate(shown(forest))]
        level = np.array([int(name[-1]) if "LOD" in name else 0 for name in names])
        away = np.linalg.norm(matrices(forest)[:, :3, 3] - camera.location, axis=1)
        expected = np.digitize(away / (height * forest.stand().size), [2.5, 5])
        np.testing.assert_array_equal(level, expected)


def test_no_two_trunks_swing_in_step(forest):
    prototype, times = forest.prototypes[0], np.arange(0, 60, 0.2)[:, None, None]
    top = [trunk_top(prototype)]
    point, columns = positions(prototype.data)[top], read_columns(prototype.data).take(top)
    swings = []
    for matrix in matrices(forest):
        downwind = sway_offsets(point, columns, Wind(), times, matrix)[:, 0] @ matrix[0, :3]
        # The gusts pass over ten seconds or so, and the swing takes two.
        spectrum = np.fft.rfft(downwind) * (np.fft.rfftfreq(len(times), 0.2) > 0.15)
        swings.append(np.fft.irfft(spectrum))
    correlation = np.abs(np.corrcoef(swings))[np.triu_indices(len(swings), 1)]
    print(f"measured: 200 trunks' median absolute correlation is {np.median(correlation):.2f}")
    assert np.median(correlation) < 0.2


def lean_of(forest, frames):
    """(frames, trees) how far each trunk leans along X, with the swing of each smoothed away."""
    leans = []
    for frame in frames:
        bpy.context.scene.frame_set(frame)
        leans.append([tree.matrix[0, 2] for tree in shown(forest)])
    window = np.hanning(33)
    return np.array(
        [np.convolve(lean - np.mean(lean), window, "valid") for lean in np.transpose(leans)]
    )


def test_a_gust_crosses_the_forest_at_the_winds_speed(empty_scene):
    open_nursery()
    ground()
    forest = scatter(2, size_variation=0)
    forest.settings.near_trees = 0
    forest.obj.data.vertices[0].co, forest.obj.data.vertices[1].co = (0, 0, 0), (48, 0, 0)
    bpy.context.scene.acron_wind.speed = 8
    first, second = lean_of(forest, range(0, 24 * 150, 6))
    delay = (np.correlate(second, first, "full").argmax() - len(first) + 1) / 4
    print(f"measured: a gust takes {delay} s over 48 m at 8 m/s")
    assert delay == pytest.approx(48 / 8, rel=0.1)


def test_a_saved_forest_sways_without_the_add_on(forest, tmp_path):
    expected = np.array([tree.world[-1] for tree in shown(forest)])
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "forest.blend"))
    in_plain_blender(f"""
import bpy, numpy as np
bpy.ops.wm.open_mainfile(filepath={str(tmp_path / "forest.blend")!r})
bpy.context.scene.frame_set({FRAME})
found = {{
    tree.persistent_id[1]: tree.matrix_world @ tree.object.data.vertices[-1].co
    for tree in bpy.context.evaluated_depsgraph_get().object_instances if tree.is_instance
}}
np.save({str(tmp_path / "found.npy")!r}, [found[index] for index in sorted(found)])
""")
    assert furthest(np.load(tmp_path / "found.npy"), expected) < 0.001


def tuft():
    bpy.ops.mesh.primitive_cone_add(vertices=5, radius1=0.1, depth=0.6, location=(0, 0, 0.3))
    bpy.ops.object.transform_apply()
    assert bpy.ops.acron_wind.add_grass_wind() == {"FINISHED"}
    return bpy.context.object


def test_grass_sways_as_numpy_says_alone_and_scattered():
    plant = tuft()
    plant.location, plant.rotation_euler.z, plant.scale = (5, 2, 1), 1, (1.5,) * 3
    moved, rest = in_world(plant, evaluated(plant, FRAME)), in_world(plant, positions(plant.data))
    assert furthest(moved, rest) > 0.03
    assert (
        furthest(moved, rest + grass_offsets(rest, rest[:, 2] - 1, 0.9, scene_wind(), FRAME / 24))
        < 0.001
    )

    ground(30)
    plant.select_set(True)
    meadow = scatter(50, species="")
    for tree, matrix in zip(shown(meadow), matrices(meadow), strict=True):
        tip = matrix[None, :3] @ (0, 0, 0.6, 1)
        offset = grass_offsets(tip, tip[:, 2], tip[0, 2], scene_wind(), FRAME / 24)
        assert furthest(tree.world[-1:], tip + offset) < 0.001


def test_grass_that_lies_below_its_origin_is_refused():
    bpy.ops.mesh.primitive_plane_add()
    with pytest.raises(RuntimeError, match="is above its origin"):
        bpy.ops.acron_wind.add_grass_wind()
    assert not bpy.context.object.modifiers
