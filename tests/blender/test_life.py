import bpy
import numpy as np
import pytest

from acron_wind.blender.store.attributes import read_binding
from acron_wind.blender.store.plant import PlantRecord
from acron_wind.skeleton import StemEnd, StemKind
from acron_wind.wind import sway_offsets
from support.gltf import Glb
from support.scene import evaluated, export, grow, mismatch, nearest, positions, scene_wind
from support.simulating import simulate

operators = bpy.ops.acron_wind


def skeleton_of(tree):
    return PlantRecord(tree.data).arrays()[0]


def middle_of(skeleton, stem):
    return skeleton.position[(skeleton.base[stem] + skeleton.tip[stem] + 1) // 2]


def longest(skeleton, chosen):
    return int(np.where(chosen, skeleton.length, 0).argmax())


def draw(tree, points):
    curve = bpy.data.objects.new("Stroke", bpy.data.curves.new("Stroke", "CURVE"))
    curve.data.dimensions = "3D"
    spline = curve.data.splines.new("POLY")
    spline.points.add(len(points) - 1)
    for handle, point in zip(spline.points, points, strict=True):
        handle.co = (*point, 1)
    bpy.context.collection.objects.link(curve)
    tree.acron_wind.drawing = curve


def test_a_stub_is_set_in_its_row_and_outlasts_reopening(tmp_path):
    tree = grow("oak", detail="MOBILE")
    whole = skeleton_of(tree)
    limb = longest(whole, whole.is_limb)
    operators.cut_branch(location=middle_of(whole, limb), extent="LIMB", stub="SAWN")

    def stub():
        skeleton = skeleton_of(tree)
        (stem,) = np.flatnonzero(skeleton.key == whole.key[limb])
        return skeleton.end[stem], skeleton.length[stem]

    end, length = stub()
    assert end == StemEnd.SAWN
    name = tree.name
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "work.blend"))
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "work.blend"))
    tree = bpy.data.objects[name]
    (row,) = tree.acron_wind.treatments
    row.stub, row.stub_length = "BROKEN", row.stub_length + 0.5
    assert stub() == (StemEnd.BROKEN, pytest.approx(length + 0.5, abs=0.02))
    row.stub = "NONE"
    assert whole.key[limb] not in skeleton_of(tree).key


def test_a_trunk_is_sawn_where_it_is_clicked():
    tree = grow("pine", detail="MOBILE")
    x = skeleton_of(tree).position[1, 0]
    operators.cut_branch(location=(x, -20, 0.8), direction=(0, 1, 0), stub="SAWN")
    stump = skeleton_of(tree)
    assert stump.position[stump.tip[0], 2] == pytest.approx(0.8, abs=0.03)
    assert positions(tree.data)[:, 2].max() < 1.2
    operators.restore_branch(key=tree.acron_wind.treatments[0].key)
    assert positions(tree.data)[:, 2].max() > 15


def test_a_limb_breaks_where_it_is_clicked():
    tree = grow("oak", detail="MOBILE")
    whole = skeleton_of(tree)
    limb = longest(whole, whole.is_limb)
    point = np.array(middle_of(whole, limb))
    aim = np.cross(point - whole.position[whole.base[limb]], (0, 0, 1))
    operators.cut_branch(location=point - aim, direction=aim, extent="LIMB", stub="BROKEN")
    after = skeleton_of(tree)
    (stub,) = np.flatnonzero(after.key == whole.key[limb])
    assert after.position[after.tip[stub]] == pytest.approx(point, abs=0.05)

    operators.restore_branch(key=tree.acron_wind.treatments[0].key)
    operators.cut_branch(location=point, extent="LIMB", stub="BROKEN")
    assert tree.acron_wind.treatments[0].stub_length == pytest.approx(0.3)


def test_sawing_a_dead_branch_does_not_bring_its_limb_back():
    tree = grow("oak", detail="MOBILE")
    tree.acron_wind.age, tree.acron_wind.dead_wood = 2, 1
    before = skeleton_of(tree)
    stem = longest(before, (before.kind == StemKind.DEAD) & (before.level == 2))
    operators.cut_branch(location=middle_of(before, stem), extent="BRANCH", stub="SAWN")
    after = skeleton_of(tree)
    assert (after.end == StemEnd.SAWN).sum() == 1
    np.testing.assert_array_equal(after.key[after.is_live], before.key[before.is_live])


@pytest.mark.parametrize(("form", "kind"), [("BARE", 0), ("DEAD", 2), ("ROOT", 1)])
def test_a_clicked_limb_changes_its_form_and_loses_its_leaves(form, kind):
    tree = grow("oak", detail="MOBILE")
    whole = skeleton_of(tree)
    limb = longest(whole, whole.is_limb)
    operators.change_stem(location=middle_of(whole, limb), extent="LIMB", form=form)
    changed = skeleton_of(tree)
    (stem,) = np.flatnonzero(changed.key == whole.key[limb])
    assert changed.kind[stem] == kind
    assert (stem in changed.parent) == (form == "DEAD")
    assert len(changed.organs) < 0.97 * len(whole.organs)


def test_a_drawn_root_can_be_cut_but_not_stiffened():
    tree = grow("birch", detail="MOBILE")
    tree.acron_wind.roots = 0
    draw(tree, [(0.2, 0, 0.2), (1, 0, 0.05), (3, 0, -0.1)])
    assert skeleton_of(tree).is_root.sum() == 1
    with pytest.raises(RuntimeError, match="root, which does not move"):
        operators.stiffen_branch(location=(2, 0, 0))
    assert not tree.acron_wind.treatments
    operators.cut_branch(location=(2, 0, 0))
    assert not skeleton_of(tree).is_root.any()


def lived_in(speed):
    """An old birch with everything on it, and which of its vertices are on roots and on cover."""
    bpy.context.scene.acron_wind.speed = speed
    tree = grow("birch", detail="MOBILE")
    draw(tree, [(0.2, 0, 0.2), (1, 0, 0.05), (3, 0, -0.1)])
    for name in ("dead_wood", "moss", "ivy"):
        setattr(tree.acron_wind, name, 1)
    (skeleton, binding), row = PlantRecord(tree.data).arrays(), read_binding(tree.data)[1]
    cover = {v for face in tree.data.polygons if face.material_index == 2 for v in face.vertices}
    return tree, skeleton.is_root[binding.stem[row]], np.isin(np.arange(len(row)), list(cover))


@pytest.mark.parametrize("is_simulated", [False, True])
def test_in_a_storm_roots_keep_still_and_ivy_goes_with_its_trunk(is_simulated):
    tree, on_root, is_cover = lived_in(28)
    if is_simulated:
        simulate(last=12, joints=60)
    rest = positions(tree.data)
    offset = evaluated(tree, 10) - rest
    assert on_root.any()
    assert np.abs(offset[on_root]).max() < 1e-5
    binding, row = PlantRecord(tree.data).arrays()[1], read_binding(tree.data)[1]
    on_trunk = binding.stem[row] == 0
    bark, ivy = np.flatnonzero(on_trunk & ~is_cover & binding.is_bark[row]), on_trunk & is_cover
    bark = bark[rest[bark, 2].argsort()]
    beside = np.column_stack([np.interp(rest[ivy, 2], rest[bark, 2], a) for a in offset[bark].T])
    assert np.linalg.norm(beside, axis=1).max() > 0.3
    slip = np.linalg.norm(offset[ivy] - beside, axis=1)
    assert np.median(slip) < 0.05 * np.linalg.norm(beside, axis=1).max()


def test_a_gltf_carries_the_cover_and_its_sway(tmp_path):
    tree, on_root, _ = lived_in(20)
    file = Glb(export(tmp_path / "birch.glb", four_sets=True))
    trim = file.json["materials"][file.json["meshes"][0]["primitives"][2]["material"]]
    assert (trim["alphaMode"], trim["doubleSided"]) == ("MASK", True)
    assert "normalTexture" in trim
    rest, time = file.positions(), 10 / bpy.context.scene.render.fps
    moved = rest + sway_offsets(rest, file.table_columns(), scene_wind(), time)
    assert mismatch(rest, moved, positions(tree.data), evaluated(tree, 10)).max() < 0.02
    roots = nearest(positions(tree.data)[on_root], rest)
    assert np.median(np.abs(moved - rest)[roots]) == 0


def test_the_species_own_roots_are_refused_by_name():
    tree = grow("oak", detail="MOBILE")
    skeleton = skeleton_of(tree)
    root = middle_of(skeleton, longest(skeleton, skeleton.is_root))
    with pytest.raises(RuntimeError, match="root grows by itself"):
        operators.cut_branch(location=root, stub="SAWN")
    assert not tree.acron_wind.treatments
