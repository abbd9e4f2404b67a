"""Empties, curves and matched points, and those that are refused."""

import bpy
import numpy as np
import pytest
from mathutils import Matrix

from support.directing import (
    bar,
    census,
    collection,
    curve,
    direct,
    flag,
    guide,
    length,
    played,
    pull,
    track,
    vertex_at,
)

CORNER = (2, 0, 1.2)
WAYPOINTS = np.array([CORNER, (1.9, 0.4, 1.3), (1.6, 0.7, 1.1), (1.5, 0.5, 0.8)])
OPERATORS = bpy.ops.acron_wind


def corner_path(obj, last=24, **options):
    direct(last, **options)
    motion = played(obj, range(1, last + 1))
    return motion[:, vertex_at(motion, CORNER)]


def distance_to_line(points, line):
    dense = np.linspace(line[:-1], line[1:], 50).reshape(-1, 3)
    return length(points[:, None] - dense).min(axis=1)


@pytest.mark.parametrize("kind", ["POLY", "BEZIER"])
def test_four_waypoints_give_a_smooth_eased_path_through_them(kind):
    obj = flag()
    curve(WAYPOINTS, kind)
    path = corner_path(obj, 48)
    step = np.diff(path, axis=0)
    heading = step / length(step)[:, None]
    assert distance_to_line(WAYPOINTS, path).max() < 0.005
    assert path[-1] == pytest.approx(WAYPOINTS[-1], abs=0.001)
    assert length(step)[[0, -1]].max() < 0.1 * length(step).max()
    assert length(np.diff(heading[2:-2], axis=0)).max() < 0.4


def test_timing_can_be_steady_or_by_waypoints():
    obj = flag()
    curve(WAYPOINTS)
    speed = length(np.diff(corner_path(obj, timing="STEADY"), axis=0))
    assert speed.min() > 0.95 * speed.max()
    assert corner_path(obj, 25, timing="WAYPOINTS")[::8] == pytest.approx(WAYPOINTS, abs=0.001)


@pytest.mark.parametrize("kind", ["BEZIER", "NURBS"])
@pytest.mark.parametrize("is_cyclic", [False, True])
def test_the_path_is_the_curve_that_blender_draws(kind, is_cyclic):
    obj, drawn = flag(), curve(WAYPOINTS, kind)
    drawn.data.splines[0].use_cyclic_u, drawn.data.resolution_u = is_cyclic, 32
    drawn.data.splines[0].order_u = 3
    line = np.array([vertex.co for vertex in drawn.to_mesh().vertices])
    line = np.concatenate([line, line[:is_cyclic]])
    drawn.data.bevel_depth = 0.05
    path = corner_path(obj)
    assert distance_to_line(path, line).max() < 0.002
    assert path[-1] == pytest.approx(line[-1], abs=0.002)


def test_each_spline_is_a_guide_and_one_of_a_single_point_is_a_pin():
    obj = flag()
    curve([(1, 0, 1.2)], data=curve(WAYPOINTS).data)
    assert corner_path(obj)[-1] == pytest.approx(WAYPOINTS[-1], abs=0.001)
    motion = played(obj)
    assert length(motion[:, vertex_at(motion, (1, 0, 1.2))] - (1, 0, 1.2)).max() < 0.001


@pytest.mark.parametrize("mover", ["parent", "constraint", "driver"])
def test_an_empty_is_read_however_it_is_moved(mover):
    obj, empty = flag(), guide(CORNER)
    lead = pull((0, 0, 0), (0, 0.5, 0))
    bpy.context.scene.collection.objects.link(lead)
    collection().objects.unlink(lead)
    if mover == "parent":
        empty.parent = lead
    elif mover == "constraint":
        constraint = empty.constraints.new("COPY_LOCATION")
        constraint.target, constraint.use_offset = lead, True
    else:
        empty.driver_add("location", 1).driver.expression = "(frame - 1) / 46"
    path = corner_path(obj)
    assert path[-1, 1] == pytest.approx(0.5, abs=0.001)
    assert length(path - track(empty)).max() < 0.001


@pytest.mark.parametrize("how", ["disabled", "excluded", "unlinked"])
def test_guides_that_are_out_of_sight_still_lead(how):
    obj, empty = flag(), pull(CORNER, (0, 0.5, 0))
    if how == "disabled":
        empty.hide_viewport = True
    elif how == "excluded":
        bpy.context.view_layer.layer_collection.children["Guides"].exclude = True
    else:
        bpy.context.scene.collection.children.unlink(collection())
    assert corner_path(obj)[-1] == pytest.approx((2, 0.5, 1.2), abs=0.001)


def test_a_start_snaps_to_the_nearest_point_of_a_face_and_a_pin_off_the_surface_is_still():
    obj = flag(3, 3)
    pull((1.5, 0.1, 0.6), (0, 0.5, 0))
    guide((0, -0.1, 0))
    direct()
    last = played(obj)[-1]
    assert last[4:6].mean(axis=0) == pytest.approx((1.5, 0.5, 0.6), abs=0.001)
    assert last[0] == pytest.approx((0, 0, 0), abs=0.001)


@pytest.mark.parametrize("carrier", ["frames", "every third frame", "curve", "noisy start"])
def test_smoothing_finds_the_path_under_the_noise(carrier):
    obj, time = flag(), np.linspace(0, 1, 49)
    clean = CORNER + np.column_stack([-0.4 * time, 0.5 * np.sin(5 * time), -0.2 * time**2])
    noisy = clean + np.random.default_rng(1).normal(0, 0.05, clean.shape)
    noisy[0] = noisy[0] if carrier == "noisy start" else clean[0]
    if carrier == "curve":
        curve(noisy)
    else:
        step = 3 if carrier == "every third frame" else 1
        guide(*noisy[::step], frames=range(1, 50, step))
    error = length(corner_path(obj, 49, smoothing=True, timing="WAYPOINTS") - clean).mean()
    print(f"measured: smoothing with {carrier} leaves {error:.3f}")
    assert error < 0.05


def test_smoothing_leaves_a_long_clean_path_alone():
    obj, time = flag(4, 6), np.linspace(0, 1, 100)
    clean = CORNER + np.column_stack([-0.4 * time, 0.3 * np.sin(40 * time), 0 * time])
    guide(*clean)
    assert length(corner_path(obj, 100, smoothing=True) - clean).max() < 0.003


def test_the_buttons_fill_a_collection_that_the_mesh_remembers():
    obj = flag()
    bpy.context.scene.frame_end = 24
    OPERATORS.add_pin(location=(0, 0, 0))
    OPERATORS.draw_guide(waypoints=[{"name": "", "location": point} for point in WAYPOINTS])
    OPERATORS.add_guide(location=(2, 0, 0))
    bpy.context.object.location.y = 0.3
    bpy.context.object.keyframe_insert("location", frame=24)
    obj.location.z = 5
    assert OPERATORS.direct_motion() == {"FINISHED"}
    reached = played(obj, [24])[0, [0, 20, -1]] - (0, 0, 5)
    assert reached == pytest.approx(np.array([(0, 0, 0), (2, 0.3, 0), WAYPOINTS[-1]]), abs=0.001)

    bpy.context.scene.collection.objects.link(twin := obj.copy())
    bpy.context.view_layer.objects.active = twin
    OPERATORS.add_pin(location=(0, 0, 5))
    assert [len(each.acron_wind.motion.guides.objects) for each in (obj, twin)] == [3, 1]


def matched_bars():
    """A bar that bends, and a still one that is three times as large and faces another way."""
    source = bar()
    bend = source.modifiers.new("Bend", "SIMPLE_DEFORM")
    bend.deform_method, bend.deform_axis = "BEND", "Z"
    for frame, bend.angle in ((1, 0), (24, 1.2)):
        bend.keyframe_insert("angle", frame=frame)
    target = bar()
    target.matrix_world = Matrix.Translation((9, 0, 0)) @ Matrix.Rotation(2, 4, "Z")
    target.scale = (3, 3, 3)
    starts = [played(obj, [1])[0] for obj in (source, target)]
    for vertex in (0, 6, 147, 288, 294):
        OPERATORS.match_points(
            source=source.name, source_location=starts[0][vertex], location=starts[1][vertex]
        )
    return source, target


def test_matched_points_transfer_a_motion_to_another_size_and_heading():
    source, target = matched_bars()
    matrix = np.array(target.matrix_world)
    expected = played(source) @ matrix[:3, :3].T + matrix[:3, 3]
    source.hide_viewport = True
    direct(guides="")
    error = length(played(target) - expected)
    assert error[:, [0, 6, 147, 288, 294]].max() < 0.003
    assert error.mean() < 0.1 * length(expected - expected[0]).mean()


def test_a_source_whose_vertices_have_changed_is_refused():
    source, _ = matched_bars()
    source.modifiers.new("Finer", "SUBSURF")
    with pytest.raises(RuntimeError, match="match the points again"):
        direct(guides="")


def test_pins_alone_add_nothing_and_say_so():
    obj = flag()
    guide(CORNER)
    direct()
    assert obj.data.shape_keys is None
    assert "Nothing moves" in obj.acron_wind.motion.warning


def _break_a_vertex(obj):
    obj.data.vertices[5].co.x = float("nan")


@pytest.mark.parametrize(
    ("spoil", "options", "message"),
    [
        (None, {"guides": "Guidse"}, "Did you mean 'Guides'"),
        (None, {"prompt": "bakes a cake"}, "does not know that motion"),
        (None, {"frame_end": 1}, "must come after"),
        (None, {"frame_end": 100_000}, "limit is 2,000 frames"),
        (lambda _: collection("None"), {"guides": "None"}, "needs an empty or a curve"),
        (lambda obj: setattr(obj.acron_wind.motion, "guides", None), {"guides": ""}, "no guides"),
        (lambda _: guide((9, 9, 9), name="Lost"), {}, "'Lost' starts too far"),
        (lambda _: curve([(9, 9, 9), CORNER]), {}, "Switch its direction"),
        (lambda _: curve([CORNER, (np.nan, 0, 0)]), {}, "not a number"),
        (lambda _: [guide(CORNER) for _ in range(64)], {}, "65 guides"),
        (_break_a_vertex, {}, "not a number"),
        (lambda obj: setattr(obj, "scale", (1, 1, 0)), {}, "Check its scale"),
        (lambda obj: setattr(obj, "show_only_shape_key", True), {}, "Unpin"),
        (lambda obj: setattr(obj.data.shape_keys, "use_relative", False), {}, "absolute"),
        (lambda obj: obj.data.shape_keys["acron_wind_motion"].update({"format": 2}), {}, "newer"),
    ],
)
def test_bad_input_is_named_and_the_last_motion_stays(spoil, options, message):
    obj = flag(4, 6)
    pull(CORNER, (0, 0.5, 0))
    direct(4)
    if spoil:
        spoil(obj)
    bpy.context.scene.frame_set(7)
    before, keys = census(), obj.data.shape_keys.key_blocks.keys()
    with pytest.raises(RuntimeError, match=message):
        direct(**options)
    assert (census(), obj.data.shape_keys.key_blocks.keys()) == (before, keys)
    assert bpy.context.scene.frame_current == 7
