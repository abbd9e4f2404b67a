"""How the rest of a mesh follows its guides."""

import bpy
import numpy as np
import pytest

from support.directing import (
    bar,
    curve,
    direct,
    flag,
    guide,
    length,
    mesh_object,
    played,
    pull,
    stretches,
    track,
    tube,
    vertex_at,
)

TIP = (2, 0, 0.15)


def clamp():
    for place in ((0, 0, 0.15), (0, 0, -0.15), (0, 0.15, 0), (0.25, 0, 0.15)):
        guide(place)


def hang():
    for z in (0, 0.6, 1.2):
        guide((0, 0, z))


def volume(obj, points):
    a, b, c = points[np.array([triangle.vertices for triangle in obj.data.loop_triangles]).T]
    return abs((np.cross(a, b) * c).sum()) / 6


def test_guides_that_move_as_one_carry_the_mesh_rigidly_through_a_full_turn():
    obj = bar()
    rest = played(obj, [1])[0]
    angle = np.linspace(0, 2 * np.pi, 48)
    angle -= np.sin(angle)
    cos, sin, zero = np.cos(angle), np.sin(angle), 0 * angle
    turn = np.array([[cos, sin, zero], [-sin, cos, zero], [zero, zero, zero + 1]]).T
    truth = rest @ turn + angle[:, None, None] * [0.3, 0, 0.1]
    for vertex in (0, 6, 147, 288, 297):
        guide(*truth[:, vertex])
    direct(48, follow_through=0)
    assert length(played(obj, range(1, 49)) - truth).max() < 0.01


def test_a_guided_leg_leaves_the_one_beside_it():
    down, turn = np.linspace(0, 1.5, 20)[:-1], np.linspace(0, np.pi, 9)
    left = np.column_stack([0 * down - 0.12, 0 * down, down])
    hip = np.column_stack([-0.12 * np.cos(turn), 0 * turn, 1.5 + 0.12 * np.sin(turn)])
    obj = tube(np.concatenate([left, hip, left[::-1] * [-1, 1, 1]]), 0.1)
    pull((-0.12, 0.1, 0), (0, 0.5, 0.1))
    guide((0, 0, 1.72))
    direct()
    motion = played(obj)
    moved = length(motion - motion[0]).max(axis=0)
    guided, beside = (moved[vertex_at(motion, (x, 0, 0))] for x in (-0.02, 0.02))
    print(f"measured: a foot moves {guided:.3f}, and the one 0.04 from it {beside:.3f}")
    assert guided > 0.45
    assert beside < 0.1 * guided


def test_a_bent_solid_keeps_its_bulk_and_its_length():
    obj = bar()
    clamp()
    guide(TIP, (1.85, 0, 0.75), (1.4, 0, 1.25), frames=(1, 7, 13))
    direct()
    motion = played(obj)
    assert volume(obj, motion[-1]) == pytest.approx(volume(obj, motion[0]), rel=0.08)
    spine = motion.reshape(24, 25, 12, 3).mean(axis=2)
    assert length(np.diff(spine[-1], axis=0)).sum() == pytest.approx(2, rel=0.04)


@pytest.mark.parametrize("seed", [1, 2])
def test_a_squeezed_sheet_buckles_and_does_not_shrink(seed):
    obj = flag()
    hang()
    for z in (0, 0.6, 1.2):
        pull((2, 0, z), (-0.6, 0, 0))
    direct(seed=seed)
    last = played(obj)[-1].reshape(13, 21, 3)
    assert length(np.diff(last, axis=1)).sum(axis=1).mean() > 1.85
    assert np.ptp(last[..., 1]) > 0.2


def test_a_seed_repeats():
    obj = flag()
    hang()
    pull((2, 0, 0.6), (-0.6, 0, 0))
    takes = []
    for seed in (1, 2, 1):
        direct(14, seed=seed)
        takes.append(played(obj, [14]))
    assert np.array_equal(takes[0], takes[2])
    assert length(takes[0] - takes[1]).max() > 0.02


def swing(**options):
    """Of a free tip about where it settles, after a guide halfway along has stopped."""
    direct(72, **options)
    motion = played(bpy.data.objects["Tube"], range(1, 73))
    return motion[8:, vertex_at(motion, TIP), 1] - motion[-1, vertex_at(motion, TIP), 1]


def test_a_free_end_overshoots_and_settles_as_the_sliders_say():
    bar()
    clamp()
    pull((1, 0, 0.15), (0, 0.4, 0), frames=(1, 7))
    usual = swing()
    print(f"measured: a tip overshoots a move of 0.4 by {usual.max():.3f}")
    assert usual.max() > 0.01
    assert abs(usual[-24:]).max() < 0.002
    assert abs(swing(follow_through=0)).max() < 0.2 * usual.max()
    assert swing(follow_through=0.8).max() > 1.5 * usual.max()
    assert abs(swing(damping=0)[12:]).max() > 3 * abs(usual[12:]).max()


def test_a_stiffer_sheet_takes_more_of_itself_along():
    obj, moved = flag(), []
    hang()
    pull((2, 0, 1.2), (-0.05, 0.4, 0))
    for stiffness in (0, 1):
        direct(stiffness=stiffness)
        moved.append(played(obj, [24])[0, :, 1].mean())
    assert moved[1] > 1.2 * moved[0] > 0


@pytest.mark.parametrize("stiffness", [0, 1])
@pytest.mark.parametrize("follow_through", [0, 1])
def test_nothing_blows_up_at_the_sliders_ends(stiffness, follow_through):
    obj = flag()
    hang()
    time = np.arange(48) / 24
    guide(*np.column_stack([1.8 + 0.2 * np.cos(16 * time), 0.7 * np.sin(8 * time), 0 * time + 0.6]))
    direct(48, stiffness=stiffness, follow_through=follow_through, damping=0)
    assert np.percentile(stretches(obj, played(obj, range(1, 49))), 99) < 1.25


def test_24_and_60_frames_a_second_agree():
    takes = []
    for fps, step in ((24, 2), (60, 5)):
        bpy.ops.wm.read_homefile(use_empty=True)
        bpy.context.scene.render.fps, obj = fps, flag()
        hang()
        pull((2, 0, 0.6), (-0.2, 0.8, 0), frames=(1, 1 + fps // 2))
        direct(1 + fps, follow_through=0.7)
        takes.append(played(obj, range(1, fps + 2, step)))
    print(f"measured: 24 and 60 fps differ by at most {length(takes[0] - takes[1]).max():.4f}")
    assert length(takes[0] - takes[1]).max() < 0.01


def test_a_body_towed_round_a_bend_trails_its_guide():
    obj = bar()
    curve([(2, 0, 0), (4, 0.3, 0), (5, 2.5, 0), (5, 7, 0)])
    direct(48)
    motion = played(obj, [1, 48])
    tail, nose = motion[1, :12].mean(axis=0), motion[1, -12:].mean(axis=0)
    assert (nose - tail)[1] > 1.8
    assert abs(stretches(obj, motion) - 1).max() < 0.05


@pytest.mark.parametrize("height", [-0.3, 0.3])
def test_a_body_towed_along_a_level_path_does_not_roll(height):
    obj = tube(np.linspace([0, 0, 0], [2, 0, height], 25), 0.15)
    curve([(x, y, height) for x, y in ((2, 0), (6, 0), (10, 4), (6, 8), (0, 8))])
    direct(120)
    motion = played(obj, range(1, 121, 7))
    flanks = motion[:, 12 * 12 + 3] - motion[:, 12 * 12 + 9]
    assert np.abs(flanks[:, 2] / length(flanks)).max() < np.sin(np.radians(8))


def test_a_small_move_of_a_lone_guide_leaves_the_body_unless_hold_is_off():
    obj, far_end = flag(), []
    pull((2, 0, 1.2), (0, 0.2, 0))
    for hold in (1, 0):
        direct(hold=hold)
        motion = played(obj, [1, 24])
        far_end.append(abs(motion[1, motion[0, :, 0] < 1, 1]).mean())
    assert far_end[0] < 0.01
    assert far_end[1] > 5 * far_end[0]


@pytest.mark.parametrize(("way", "frames"), [(0.2, 12), (0.5, 12), (1.2, 12), (8, 1)])
def test_a_lone_guide_that_pulls_lengthwise_drags_the_body_and_does_not_stretch_it(way, frames):
    obj = bar()
    pull((2, 0, 0), (way, 0, 0), frames=(3, 3 + frames))
    direct(36)
    stretch = stretches(obj, played(obj, range(1, 37)))
    print(
        f"measured: {way} in {frames} stretches {stretch.max():.2f}, then {stretch[-1].max():.2f}"
    )
    assert stretch[-1].max() < 1.08
    assert stretch.max() < 1.5


def test_two_guides_that_shift_together_shift_the_whole():
    obj = flag()
    for corner in ((2, 0, 0), (0, 0, 1.2)):
        pull(corner, (0, 0.2, 0))
    direct()
    first, last = played(obj, [1, 24])
    assert length(last - first - (0, 0.2, 0)).max() < 0.01


def test_split_vertices_never_part():
    whole = bar()
    rest, faces = played(whole, [1])[0], [face.vertices[:] for face in whole.data.polygons]
    corners = np.concatenate(faces)
    jitter = np.random.default_rng(0).normal(0, 1e-6, (len(corners), 3))
    firsts = np.cumsum([0, *map(len, faces)])
    obj = mesh_object(rest[corners] + jitter, list(map(range, firsts[:-1], firsts[1:])))
    clamp()
    pull(TIP, (-0.2, 0.7, 0))
    direct()
    last, joined = played(obj, [24])[0], np.empty_like(rest)
    joined[corners] = last
    assert length(last - joined[corners]).max() < 2e-5
    assert length(joined - rest).max() > 0.7


def test_loose_parts_and_loose_vertices_ride_along():
    obj = bar()
    for place in ((1.5, 0, 0.17), (1.9, 0, 0.4)):
        bpy.ops.mesh.primitive_ico_sphere_add(subdivisions=1, radius=0.04, location=place)
    bpy.ops.object.select_all(action="SELECT")
    bpy.context.view_layer.objects.active = obj
    bpy.ops.object.join()
    obj.data.vertices.add(1)
    obj.data.vertices[-1].co = (1.7, 0.2, 0)
    clamp()
    pull(TIP, (-0.2, 0.7, 0))
    direct()
    first, last = played(obj, [1, 24])
    nearest = length(first[300:, None] - first[:300]).argmin(axis=1)
    gaps = [length(points[300:] - points[nearest]) for points in (first, last)]
    assert length(last - first)[300:].min() > 0.2
    assert abs(gaps[1] - gaps[0]).max() < 0.03


def test_guides_in_conflict_give_a_compromise_and_a_warning():
    obj = flag()
    pull((0.9, 0, 0.6), (-3, 0, 0), name="West")
    pull((1.1, 0, 0.6), (3, 0, 0), name="East")
    direct()
    assert "'West'" in obj.acron_wind.motion.warning
    assert "conflict" in obj.acron_wind.motion.warning
    assert stretches(obj, played(obj)).max() < 2


def test_two_guides_on_one_point_meet_halfway():
    obj = flag()
    hang()
    pull((2, 0, 0.6), (0, 0.6, 0))
    pull((2, 0, 0.6), (0, -0.2, 0))
    direct()
    motion = played(obj)
    assert motion[-1, vertex_at(motion, (2, 0, 0.6))] == pytest.approx((2, 0.2, 0.6), abs=0.005)
    assert stretches(obj, motion).max() < 1.2


def test_64_guides_at_random_do_not_tear_the_mesh():
    obj, random = flag(31, 51), np.random.default_rng(3)
    for start in random.permutation(played(obj, [1])[0])[:64]:
        pull(start, random.normal(0, 1, 3))
    direct()
    worst = stretches(obj, played(obj)).max()
    print(f"measured: 64 guides at random stretch an edge {worst:.2f} times")
    assert "conflict" in obj.acron_wind.motion.warning
    assert worst < 2.5


def test_64_guides_that_agree_all_land():
    obj = flag(31, 51)
    starts = np.random.default_rng(3).permutation(played(obj, [1])[0])[:64]
    guides = [pull(start, (0, 0.2 * np.sin(4 * start[0] + start[2]), 0)) for start in starts]
    direct()
    motion = played(obj)
    for empty, start in zip(guides, starts, strict=True):
        assert length(motion[:, vertex_at(motion, start)] - track(empty)).max() < 0.001
    assert not obj.acron_wind.motion.warning
