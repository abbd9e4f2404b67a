"""Directed motion as an armature: on awkward objects, beside the artist's work, and exported."""

import subprocess

import bpy
import numpy as np
import pytest

from support.directing import (
    bar,
    census,
    direct,
    export_fbx,
    flag,
    guide,
    length,
    played,
    played_by_three,
    pull,
    track,
)
from support.editing import in_edit_mode, reopen, save_as_library
from support.gltf import Glb
from support.gltf_player import skinned
from support.outside import program, validate_gltf
from support.owned import select

CLEAR, FRAMES = bpy.ops.acron_wind.clear_motion, range(1, 5)


def rigged(**options):
    direct(4, output="ARMATURE", **options)


def pulled(obj):
    first = played(obj, [1])[0]
    return guide(first[0]), pull(first[-1], (-0.1, 0.4, 0.1), frames=(1, 4))


def rigged_flag():
    pulled(obj := flag(3, 4))
    rigged()
    return obj, obj.modifiers[0].object


def pull_again(y):
    (empty := bpy.data.objects["Guide.001"]).location.y = y
    empty.keyframe_insert("location", frame=4)


def state(obj):
    groups = [
        [(obj.vertex_groups[g.group].name, g.weight) for g in v.groups] for v in obj.data.vertices
    ]
    return (
        census(),
        bpy.data.armatures.keys(),
        obj.modifiers.keys(),
        obj.vertex_groups.keys(),
        groups,
    )


def awkward_flag():
    """Turned, mirrored and stretched, under a parent that turns."""
    obj = flag(4, 6)
    bpy.context.scene.collection.objects.link(parent := bpy.data.objects.new("Parent", None))
    obj.parent, obj.location, obj.rotation_euler = parent, (3, 1, 2), (0.3, 1, 2)
    obj.scale, parent.scale, parent.location = (-1, 2, 0.7), (1.5,) * 3, (0, -2, 0)
    for frame, parent.rotation_euler.z in ((1, 0.2), (4, 0.25)):
        parent.keyframe_insert("rotation_euler", frame=frame)
    return obj


def played_by_spec(path):
    node = next(node for node in Glb(path).json["nodes"] if "mesh" in node)
    return np.array([skinned(Glb(path), node, key) for key in range(len(FRAMES))])


def miss(read, motion):
    return length(read - motion[:, length(read[0, :, None] - motion[0]).argmin(axis=1)]).max()


def test_an_awkward_object_stays_as_it_is_and_moves_as_its_shape_keys_do():
    guides = pulled(obj := awkward_flag())
    obj.modifiers.new("Solid", "SOLIDIFY").show_viewport = False
    direct(4)
    keyed, placed = played(obj, FRAMES), (obj.parent, obj.matrix_basis.copy())
    rigged()
    motion = played(obj, FRAMES)
    assert (obj.parent, obj.matrix_basis) == placed
    assert not obj.data.shape_keys
    assert [modifier.type for modifier in obj.modifiers] == ["ARMATURE", "SOLIDIFY"]
    assert length(motion - keyed).max() < 0.05 * length(keyed - keyed[0]).max()
    for row, empty in enumerate(guides):
        assert length(motion[:, -row] - track(empty, FRAMES)).max() < 0.001
    assert bpy.context.object == obj
    assert not obj.acron_wind.motion.warning


def test_other_programs_play_its_gltf_and_its_fbx(tmp_path):
    pulled(obj := awkward_flag())
    rigged()
    motion, bpy.context.scene.frame_end = played(obj, FRAMES), 4
    bpy.context.scene.frame_set(1)
    bpy.ops.export_scene.gltf(
        filepath=str(path := tmp_path / "a.glb"), export_animation_mode="SCENE"
    )
    assert miss(played_by_spec(path), motion) < 1e-4
    assert validate_gltf(path)["numErrors"] == 0
    # Both readers bind a skin as if its mesh had no parent, so that is left out.
    select(obj, obj.modifiers[0].object)
    export_fbx(path := tmp_path / "a.fbx", use_selection=True)
    assert miss(played_by_three(path, "Flag", len(FRAMES)), motion) < 1e-4
    export_fbx(path, use_selection=True, apply_scale_options="FBX_SCALE_ALL")
    command = [program("assimp"), "export", path, "read.glb", "-fglb2"]
    subprocess.run(command, cwd=tmp_path, check=True, capture_output=True)
    assert miss(played_by_spec(tmp_path / "read.glb"), motion) < 1e-4


def test_it_is_replaced_and_cleared_whole_and_the_artists_own_stay(tmp_path):
    pulled(obj := flag(3, 4))
    obj.vertex_groups.new(name="Node1").add([0, 5], 0.25, "REPLACE")
    obj.shape_key_add(name="Rest")
    obj.shape_key_add(name="Bulge").data[5].co.y = 0.1
    obj.modifiers.new("Finer", "SUBSURF")
    before, rest = state(obj), played(obj, FRAMES)
    rigged()
    once = state(obj)
    assert length(played(obj, [1]) - rest[0]).max() < 1e-5
    in_edit_mode(armature := obj.modifiers[0].object)
    assert armature.animation_data.action.name == "Flag Directed"
    reopen(tmp_path)
    rigged()  # The armature is the active object.
    obj = bpy.data.objects["Flag"]
    assert state(obj) == once
    assert bpy.context.object == obj
    direct(4)
    assert state(obj)[1:] == before[1:]
    rigged()
    CLEAR()
    assert state(obj) == before
    assert np.array_equal(played(obj, FRAMES), rest)


def _rename(armature):
    armature.animation_data.action.name = "Mine"


def _protect(armature):
    armature.animation_data.action.use_fake_user = True


def _stash(_armature):
    bpy.ops.acron_wind.keep_clip()


def _rekey(armature):
    bag = armature.animation_data.action.layers[0].strips[0].channelbags[0]
    bag.fcurves[0].keyframe_points[2].co.y += 0.5
    armature.animation_data.action.update_tag()


def _paint(_armature):
    bpy.data.objects["Flag"].vertex_groups["Root"].add([11], 0.5, "REPLACE")


def _constrain(armature):
    armature.pose.bones[3].constraints.new("LIMIT_ROTATION")


def _add_a_hat(armature):
    bpy.context.scene.collection.objects.link(hat := bpy.data.objects.new("Hat", None))
    hat.parent, hat.parent_type, hat.parent_bone = armature, "BONE", "Node2"


@pytest.mark.parametrize("keep", [_rename, _protect, _stash, _rekey])
def test_a_kept_clip_stays_and_fits_after_the_mesh_has_moved(keep, tmp_path):
    obj, armature = rigged_flag()
    keep(armature)
    first, clip = played(obj, FRAMES), armature.animation_data.action
    pull_again(-0.3)
    for each in (obj, *bpy.data.collections["Guides"].objects):
        each.delta_location.z = 5
    rigged()
    assert played(obj, [4])[0, -1] == pytest.approx(
        track(bpy.data.objects["Guide.001"], [4])[0], abs=1e-3
    )
    if keep is _stash:
        bpy.ops.export_scene.gltf(filepath=str(path := tmp_path / "clips.glb"))
        assert {"Flag Directed", "Flag Directed.001"} < {
            a["name"] for a in Glb(path).json["animations"]
        }
    assert [strip.action for t in armature.animation_data.nla_tracks for strip in t.strips] == [
        clip
    ]
    armature.animation_data.action = clip
    assert length(played(obj, FRAMES) - first - (0, 0, 5)).max() < 1e-5


def _apply(obj, _armature):
    bpy.ops.object.transform_apply()


def _set_origin(obj, armature):
    select(obj)
    bpy.context.scene.cursor.location = (4, 5, 6)
    bpy.ops.object.origin_set(type="ORIGIN_CURSOR")


def _parent_both(obj, armature):
    bpy.context.scene.collection.objects.link(root := bpy.data.objects.new("Root", None))
    root.matrix_basis, obj.matrix_basis = obj.matrix_basis.copy(), root.matrix_basis.copy()
    obj.parent = armature.parent = root


@pytest.mark.parametrize("make", [lambda: flag(3, 4), bar], ids=["flat", "solid"])
@pytest.mark.parametrize("then", [lambda *_: None, _apply, _set_origin, _parent_both])
def test_the_motion_goes_along_when_its_mesh_is_placed_afterwards(make, then, tmp_path):
    pulled(obj := make())
    rigged()
    before = played(obj, FRAMES)
    obj.location, obj.rotation_euler, obj.scale = (3, 1, 2), (0.3, 1, 2), (-1, 2, 0.7)
    select(obj, armature := obj.modifiers[0].object)
    matrix = np.array(obj.matrix_world)
    then(obj, armature)
    bpy.context.view_layer.update()
    name, expected = obj.name, before @ matrix[:3, :3].T + matrix[:3, 3]
    assert length(played(obj, FRAMES) - expected).max() < 1e-4
    reopen(tmp_path)
    assert length(played(bpy.data.objects[name], FRAMES) - expected).max() < 1e-4


def test_an_edit_of_the_mesh_leaves_the_bones_where_they_are():
    obj, armature = rigged_flag()
    place = armature.matrix_world.copy()
    obj.data.vertices[5].co.z += 0.2
    bpy.context.view_layer.update()
    assert armature.matrix_world == place


@pytest.mark.parametrize("work", [_rekey, _paint, _constrain, _add_a_hat])
def test_the_artists_work_outlives_another_take_and_plays_on_in_a_hidden_copy(work):
    obj, armature = rigged_flag()
    work(armature)
    changed = played(obj, FRAMES)
    if work is not _rekey:
        rigged()
        assert obj.modifiers[0].object == armature
    CLEAR()
    kept = bpy.data.objects["Flag (edited)"]
    assert not (kept.visible_get() or armature.visible_get() or obj.modifiers or obj.vertex_groups)
    assert kept.name in obj.acron_wind.motion.warning
    kept.hide_set(False)
    assert length(played(kept, FRAMES) - changed).max() < 1e-6


@pytest.mark.parametrize("is_linked", [False, True])
@pytest.mark.parametrize("with_armature", [False, True])
def test_a_duplicate_keeps_its_motion_when_the_original_is_cleared(is_linked, with_armature):
    obj, armature = rigged_flag()
    motion = played(obj, FRAMES)
    obj.select_set(True)
    armature.select_set(with_armature)
    bpy.ops.object.duplicate(linked=is_linked)
    twin, bpy.context.view_layer.objects.active = bpy.context.object, obj
    twin.location.x = shift = 3 * with_armature
    CLEAR()
    assert not (obj.vertex_groups or obj.modifiers)
    assert length(played(twin, FRAMES) - motion - (shift, 0, 0)).max() < 1e-5
    bpy.context.view_layer.objects.active = twin
    CLEAR()
    assert not (bpy.data.armatures or [a for a in bpy.data.actions if "Directed" in a.name])


def test_what_is_left_of_a_deleted_armature_is_cleared():
    obj, armature = rigged_flag()
    bpy.data.objects.remove(armature)
    CLEAR()
    assert not (obj.vertex_groups or obj.modifiers)
    assert "Flag (edited)" not in bpy.data.objects


def test_undo_takes_it_back():
    pulled(obj := flag(3, 4))
    before = state(obj)
    bpy.ops.ed.undo_push()
    rigged()
    bpy.ops.ed.undo_push()
    bpy.ops.ed.undo()
    assert state(bpy.data.objects["Flag"]) == before
    bpy.ops.ed.redo()
    CLEAR()
    assert state(bpy.data.objects["Flag"]) == before


def test_it_plays_when_linked_and_is_then_left_alone(tmp_path):
    motion = played(rigged_flag()[0], FRAMES)
    library = save_as_library(tmp_path)
    with bpy.data.libraries.load(library, link=True) as (_, linked):
        linked.objects = ["Flag"]
    bpy.context.scene.collection.objects.link(obj := linked.objects[0])
    bpy.context.view_layer.objects.active = obj
    assert np.array_equal(played(obj, FRAMES), motion)
    assert not (CLEAR.poll() or bpy.ops.acron_wind.keep_clip.poll())


def _with_an_armature():
    bpy.ops.object.armature_add()
    armature = bpy.context.object
    (obj := flag(3, 4)).modifiers.new("Theirs", "ARMATURE").object = armature
    return obj


def _under_an_armature():
    obj = _with_an_armature()
    obj.parent = obj.modifiers[0].object
    obj.modifiers.clear()
    return obj


def _mirrored():
    (obj := flag(3, 4)).modifiers.new("Mirror", "MIRROR")
    return obj


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (_with_an_armature, "has an armature already"),
        (_under_an_armature, "Clear and Keep Transformation"),
        (_mirrored, "Mirror modifier.*Apply it"),
    ],
)
def test_what_bones_cannot_move_is_refused(make, message):
    pulled(obj := make())
    before = state(obj)
    with pytest.raises(RuntimeError, match=message):
        rigged()
    assert state(obj) == before


def test_pins_alone_make_no_armature():
    guide(played(obj := flag(3, 4), [1])[0, 0])
    rigged()
    assert "Nothing moves" in obj.acron_wind.motion.warning
    assert not bpy.data.armatures
