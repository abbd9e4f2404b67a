"""Edits to a grown tree's mesh, as they show in its lower levels and in an export's."""

import bmesh
import bpy
import numpy as np
import pytest

from acron_wind.blender.data import meshes
from acron_wind.blender.plant.columns import read_columns
from acron_wind.blender.plant.edits import is_mesh_edited
from acron_wind.blender.plant.model import Plant
from acron_wind.blender.store.attributes import read_binding
from support.editing import add_box, in_edit_mode, motion, separate, small
from support.gltf import Glb
from support.outside import PROJECT
from support.owned import select
from support.released import tree_with_billboard
from support.scene import export, grow, nearest, positions

BOX = np.array([0.6, 0, 3])
pytestmark = pytest.mark.usefixtures("small_impostors")


@pytest.fixture
def tree():
    return small("oak")


def lower_level(tree):
    select(tree)
    assert bpy.ops.acron_wind.make_levels() == {"FINISHED"}
    return Plant(tree).made_levels[0].obj


def edit(obj, change):
    def step():
        change(bmesh.from_edit_mesh(obj.data))

    in_edit_mode(obj, step)


def lean(mesh):
    for vertex in mesh.verts:
        vertex.co.y += 0.02 * max(vertex.co.z, 0) ** 2


def cut_off_the_side(mesh):
    bmesh.ops.delete(mesh, geom=[v for v in mesh.verts if v.co.x > 3])


def test_a_level_is_bent_as_its_tree_was_and_sways_with_it(tree):
    before = positions(lower_level(tree).data)
    edit(tree, lean)
    level = lower_level(tree)
    shift, wanted = (positions(level.data) - before)[:, 1], 0.02 * before[:, 2].clip(0) ** 2
    is_bark = ~read_columns(level.data).is_leaf
    assert wanted.max() > 5
    assert np.abs(shift - wanted)[is_bark].mean() < 0.1
    assert np.abs(shift - wanted).mean() < 0.5
    bpy.context.scene.acron_wind.speed, level.location = 12, (0, 0, 0)
    tree.acron_wind.trunk_gain = 1.5
    own = ~read_columns(tree.data).is_leaf
    twin = nearest(positions(level.data)[is_bark], positions(tree.data)[own])
    swayed = motion(tree)[:, own][:, twin]
    assert np.linalg.norm(motion(level)[:, is_bark] - swayed) < 0.2 * np.linalg.norm(swayed)


def test_a_level_loses_what_was_deleted_and_gains_what_was_added(tree):
    before = positions(lower_level(tree).data)
    edit(tree, cut_off_the_side)
    tree.data.materials.append(paint := bpy.data.materials.new("Paint"))
    tree.active_material_index = len(tree.data.materials) - 1
    in_edit_mode(tree, add_box(BOX), bpy.ops.object.material_slot_assign)
    level = lower_level(tree)
    after = positions(level.data)
    assert (after[:, 0] > 5).sum() < 0.1 * (before[:, 0] > 5).sum()
    assert (after[:, 0] < 0).sum() > 0.95 * (before[:, 0] < 0).sum()
    painted = [f for f in level.data.polygons if level.data.materials[f.material_index] == paint]
    assert np.mean([face.center for face in painted], axis=0) == pytest.approx(BOX, abs=1e-4)
    bpy.context.scene.acron_wind.speed, level.location = 20, (0, 0, 0)
    rides = motion(level)[:, painted[0].vertices[0]]
    assert 0 < np.abs(rides).max() < 0.2

    tree.acron_wind.trunk_gain = 1.5
    lower_level(tree)
    assert not [obj.name for obj in bpy.data.objects if "edited" in obj.name]


def test_a_painted_tint_reaches_a_level(tree):
    tint = meshes.read(tree.data, "tint")
    tint[positions(tree.data)[:, 0] > 0, 1] *= 0.25
    meshes.write(tree.data, "tint", "FLOAT_COLOR", tint)
    level = lower_level(tree).data
    (red, green, *_), x = meshes.read(level, "tint").T, positions(level)[:, 0]
    assert np.median((green / red)[x > 2]) / np.median((green / red)[x < -2]) == pytest.approx(
        0.25, abs=0.05
    )


def test_a_colour_attribute_of_the_artists_own_reaches_a_level():
    mesh = (bush := small("bush")).data
    is_east = positions(mesh)[meshes.read(mesh, ".corner_vert"), 0] > 0
    layer = mesh.color_attributes.new("Moss", "BYTE_COLOR", "CORNER")
    layer.data.foreach_set("color", is_east.astype(np.float32).repeat(4))
    level = lower_level(bush).data
    x = positions(level)[meshes.read(level, ".corner_vert"), 0]
    moss = np.array([corner.color[0] for corner in level.color_attributes["Moss"].data])
    assert moss[x > 0.3].mean() > 0.9
    assert moss[x < -0.3].mean() < 0.1


def test_each_piece_of_a_separated_tree_has_its_part_in_the_levels(tree, tmp_path, capfd):
    whole = positions(lower_level(tree).data)
    pieces = separate(tree)
    assert positions(lower_level(tree).data) == pytest.approx(whole, abs=1e-4)
    for piece in pieces[1:]:
        edit(piece, cut_off_the_side)
    select(*pieces)
    glb = Glb(export(tmp_path / "oak.glb", lods=True))
    second = next(node["mesh"] for node in glb.json["nodes"] if node["name"].endswith("LOD1"))
    rest = positions(pieces[0].data)
    assert (rest[:, 0] > 5).any()
    assert (glb.positions(second)[:, 0] > 5).sum() < 0.9 * (whole[:, 0] > 5).sum()
    assert "lack" not in capfd.readouterr().out


def other_uvs(tree):
    tree.data.uv_layers[0].uv[5].vector.x += 0.5


def second_uv_map(tree):
    tree.data.uv_layers.new()


def other_material(tree):
    tree.data.polygons[0].material_index = 1


def shape_key(tree):
    tree.shape_key_add()
    tree.shape_key_add().value = 1


@pytest.mark.parametrize(
    ("change", "said"),
    [
        (other_uvs, "the changes to its UVs"),
        (second_uv_map, "the changes to its UVs"),
        (other_material, "the faces"),
        (shape_key, "its shape"),
    ],
)
def test_an_export_names_the_edits_that_its_levels_lack(tmp_path, capfd, change, said):
    change(small("bush"))
    export(tmp_path / "bush.glb", lods=True)
    (note,) = (line for line in capfd.readouterr().out.splitlines() if "lower levels" in line)
    assert f"lack {said}" in note
    assert ", and" not in note


def test_making_levels_leaves_blender_no_stale_normals_for_a_join():
    lower_level(bush := small("bush"))
    duplicate = bush.data.copy()
    # Reading gives the mesh an array of its own. Any cache of it still points into the other's.
    normal = meshes.read(bush.data, "custom_normal")
    meshes.write(duplicate, "custom_normal", "FLOAT_VECTOR", -normal)
    found = meshes.read_each(bush.data.vertex_normals, "vector", np.float32, (3,))
    assert found == pytest.approx(normal)


def test_looking_for_edits_leaves_blender_no_stale_normals_for_a_join():
    mesh = (bush := small("bush")).data
    normal, duplicate = meshes.read(mesh, "custom_normal"), mesh.copy()
    assert len(mesh.vertex_normals)
    assert not is_mesh_edited(Plant(bush))
    meshes.write(duplicate, "custom_normal", "FLOAT_VECTOR", -normal)
    found = meshes.read_each(mesh.vertex_normals, "vector", np.float32, (3,))
    assert found == pytest.approx(normal)


def stems_of(obj):
    """(vertices,) each one's stem, and whether it is on bark."""
    rows = Plant(obj).record.arrays()[1].take(read_binding(obj.data)[1])
    return rows.stem, rows.is_bark


def every_other_branch(tree):
    """(stems,) which are part of one that has bark. Their twigs reach in among the others'."""
    skeleton, (stem, is_bark) = Plant(tree).record.arrays()[0], stems_of(tree)
    is_chosen = np.zeros(skeleton.stems, bool)
    is_chosen[np.unique(stem[is_bark & (skeleton.level[stem] == 2)])[::2]] = True
    for twig in np.flatnonzero(skeleton.level > 2):
        is_chosen[twig] = is_chosen[skeleton.stem_at(skeleton.fork[[twig]])[0]]
    return is_chosen


@pytest.mark.parametrize("shift", [0, 5])
def test_a_levels_cards_go_with_their_own_branch_and_not_with_a_neighbour(shift):
    tree = grow("oak", detail="MOBILE")
    before, (stem, is_bark) = positions((level := lower_level(tree)).data), stems_of(level)
    is_chosen, own_stem = every_other_branch(tree), stems_of(tree)[0]
    assert (is_chosen[stem] & ~is_bark).sum() > 100

    def change(mesh):
        chosen = [v for v in mesh.verts if is_chosen[own_stem[v.index]]]
        if shift:
            bmesh.ops.translate(mesh, verts=chosen, vec=(0, 0, shift))
        else:
            bmesh.ops.delete(mesh, geom=chosen)

    edit(tree, change)
    wanted = (
        before + np.outer(is_chosen[stem], (0, 0, shift)) if shift else before[~is_chosen[stem]]
    )
    np.testing.assert_allclose(positions(lower_level(tree).data), wanted, atol=1e-3)


def test_a_dissolved_ring_leaves_no_gap_in_a_level(tree):
    before = positions(lower_level(tree).data)
    rows = Plant(tree).record.arrays()[1].take(read_binding(tree.data)[1])
    sites = np.unique(rows.site[rows.is_ring & (rows.stem == 0)])
    is_chosen = rows.is_ring & np.isin(rows.site, sites[1:-1])

    def dissolve(mesh):
        loops = [e for e in mesh.edges if len({rows.site[v.index] for v in e.verts}) == 1]
        loops = [edge for edge in loops if is_chosen[edge.verts[0].index]]
        bmesh.ops.dissolve_edges(mesh, edges=loops, use_verts=True)

    edit(tree, dissolve)
    assert len(tree.data.vertices) < len(is_chosen) - 0.7 * is_chosen.sum()
    assert len(lower_level(tree).data.vertices) == len(before)


def test_edits_to_a_tree_that_0_1_saved_reach_its_levels(tmp_path, capfd):
    tree = tree_with_billboard()
    before = positions(lower_level(tree).data)
    east, north, top = before.max(axis=0)

    def change(mesh):
        for vertex in mesh.verts:
            vertex.co.z += 0.5 * vertex.co.z**2 / top
        bmesh.ops.delete(mesh, geom=[v for v in mesh.verts if v.co.x > 0.3 * east])

    edit(tree, change)
    tint = meshes.read(tree.data, "tint")
    tint[positions(tree.data)[:, 1] > 0, 1] = 0
    meshes.write(tree.data, "tint", "FLOAT_COLOR", tint)
    after = positions(level := lower_level(tree).data)
    assert after[:, 2].max() == pytest.approx(1.5 * top, rel=0.05)
    assert (after[:, 0] > 0.6 * east).sum() < 0.15 * (before[:, 0] > 0.6 * east).sum()
    assert (after[:, 0] < 0).sum() > 0.9 * (before[:, 0] < 0).sum()
    green, y = meshes.read(level, "tint")[:, 1], after[:, 1] / north
    assert green[y > 0.4].mean() < 0.1 * green[y < -0.4].mean()

    export(tmp_path / "birch.glb", lods=True)
    assert "lack any changes to the UVs that an earlier release gave it" in capfd.readouterr().out


def test_an_export_names_only_the_uvs_of_a_tree_that_was_edited_in_0_1(tmp_path, capfd):
    bpy.ops.wm.open_mainfile(filepath=str(PROJECT / "tests/released/0.1/edited.blend"))
    select(bpy.data.objects["Edited"])
    export(tmp_path / "birch.glb", lods=True)
    (note,) = (line for line in capfd.readouterr().out.splitlines() if "lower levels" in line)
    assert "lack the changes to its UVs" in note
    assert "earlier release" not in note
