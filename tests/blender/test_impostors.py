"""Impostors against their meshes, in Cycles."""

import bpy
import numpy as np
import pytest

from acron_wind.blender import make_impostor
from acron_wind.blender.data.images import read_pixels
from acron_wind.blender.plant.levels import make_levels
from acron_wind.blender.plant.model import Plant
from acron_wind.errors import AcronError
from acron_wind.wind import Wind, sway_offsets
from support.gltf import Glb
from support.impostors import SUNS, Turntable, brightness, measured
from support.owned import add_wind, select, static_tree
from support.scene import evaluated, export, grow, positions

FEW = [(20, 5), (150, 35), (0, 90)]


@pytest.fixture(autouse=True)
def _half_size(monkeypatch):
    monkeypatch.setattr("acron_wind.blender.plant.impostors.IMPOSTOR_PIXELS", 512)


def impostor_of(tree):
    return make_levels(Plant(tree))[-1].obj


def assert_alike(table, mesh, impostor, suns=SUNS):
    for sun in suns:
        (cover, colour), (far_cover, far_colour) = (
            measured(table.pictures(each, sun)) for each in (mesh, impostor)
        )
        ratios = far_cover / cover, brightness(far_colour) / brightness(colour)
        np.testing.assert_allclose(ratios, 1, atol=0.1)


@pytest.mark.parametrize(
    ("name", "style", "years"), [("oak", "REAL", (0.5, 0.8)), ("beech", "PAINTED", (0.5,))]
)
def test_it_is_within_a_tenth_of_its_mesh_from_16_directions_under_two_suns(name, style, years):
    tree = grow(name, style=style)
    impostor, table = impostor_of(tree), Turntable(tree, pixels=24, samples=16)
    for table.scene.acron_wind.year in years:
        assert_alike(table, tree.data, impostor.data)


def test_a_dense_dark_crown_is_not_too_bright_from_behind_its_leaves():
    tree = grow("cypress")
    table = Turntable(tree, 32, 16, [(40, 20), (0, 42), (60, 65), (221, 0)])
    near, far = (
        np.array([brightness(measured(table.pictures(obj.data, sun))[1]) for sun in SUNS])
        for obj in (tree, impostor_of(tree))
    )
    assert (far / near).mean() == pytest.approx(1, abs=0.12)


def test_it_throws_its_meshs_shadow_also_with_a_turn_applied():
    tree = grow("palm", detail="MOBILE")
    impostor = impostor_of(tree)
    impostor.location.x, tree.rotation_euler.z = 0, 2
    select(tree, impostor)
    bpy.ops.object.transform_apply()
    table = Turntable(tree, pixels=64, samples=4, angles=[(0, 90)])
    for obj in table.scene.objects:
        obj.visible_camera = True
    lit, *shaded = (
        table.pictures(mesh, (230, 65), visible_camera=False)[0, ..., 1]
        for mesh in (bpy.data.meshes.new("Nothing"), tree.data, impostor.data)
    )
    near, far = ((lit - each).reshape(16, 4, 16, 4).mean(axis=(1, 3)).ravel() for each in shaded)
    assert far.sum() == pytest.approx(near.sum(), rel=0.15)
    assert np.corrcoef(near, far)[0, 1] > 0.95


def test_it_shows_the_artists_changes_to_a_material():
    tree = grow("bush", detail="MOBILE")
    nodes = tree.data.materials[1].node_tree
    readers = [link.to_socket for link in nodes.nodes["Colour"].outputs[0].links]
    (shift := nodes.nodes.new("ShaderNodeHueSaturation")).inputs["Hue"].default_value = 0.25
    nodes.links.new(nodes.nodes["Colour"].outputs[0], shift.inputs["Color"])
    for reader in readers:
        nodes.links.new(shift.outputs[0], reader)
    impostor, table = impostor_of(tree), Turntable(tree, 24, 16, FEW)
    assert_alike(table, tree.data, impostor.data, SUNS[:1])
    red, green, _ = measured(table.pictures(impostor.data, SUNS[0]))[1].mean(axis=0)
    assert red > 1.5 * green


def test_any_mesh_can_have_one_which_takes_the_wind_with_it():
    plant = static_tree(species="bush")
    plant.data.materials.append(blue := bpy.data.materials.new("Blue"))
    blue.use_nodes = True
    blue.node_tree.nodes["Principled BSDF"].inputs["Base Color"].default_value = (0.1, 0.1, 0.5, 1)
    impostor, table = make_impostor(plant), Turntable(plant, 24, 16, FEW)
    (cover, _), (far_cover, colour) = (
        measured(table.pictures(obj.data, SUNS[0])) for obj in (plant, impostor)
    )
    np.testing.assert_allclose(far_cover, cover, rtol=0.1)
    assert (colour[:, 2] > 3 * colour[:, 0]).all()

    add_wind(plant, impostor)
    assert [level.obj for level in Plant(plant).lod_chain] == [plant, impostor]
    assert np.abs(evaluated(impostor, 30) - positions(impostor.data)).max() > 1e-4


def test_a_mesh_without_faces_is_refused_and_nothing_is_left():
    empty = bpy.data.objects.new("Empty", bpy.data.meshes.new("Empty"))
    with pytest.raises(AcronError, match="has no faces"):
        make_impostor(empty)
    assert (len(bpy.data.objects), len(bpy.data.meshes), len(bpy.data.images)) == (1, 1, 0)


def test_a_viewer_without_our_shader_shows_its_outline(tmp_path):
    tree = grow("oak", detail="MOBILE")
    bpy.ops.import_scene.gltf(filepath=str(export(tmp_path / "oak.glb", lods=True)))
    table = Turntable(tree, 12, 16, FEW)
    near, far = (
        table.pictures(mesh, SUNS[0])[..., 3]
        for mesh in (tree.data, next(m for m in bpy.data.meshes if "LOD2" in m.name))
    )
    assert np.corrcoef(near.ravel(), far.ravel())[0, 1] > 0.85


def test_an_export_has_its_space_in_metres_and_leans_it_as_far_as_the_crown(tmp_path):
    bpy.context.scene.unit_settings.scale_length = 0.1
    impostor_of(grow("birch", detail="MOBILE"))
    engine = Glb(export(tmp_path / "godot.glb", lods=True, target="GODOT"))
    (extras,) = (m["extras"] for m in engine.json["materials"] if m["name"] == "Birch Impostor")
    assert extras["acron_wind_surface"] == "impostor"
    plain, leans = Glb(export(tmp_path / "plain.glb", lods=True, four_sets=True)), []
    meshes = {node["name"]: node.get("mesh") for node in plain.json["nodes"]}
    for mesh in (meshes["Birch_LOD0"], meshes["Birch_LOD2"]):
        position = plain.positions(mesh)
        offset = sway_offsets(position, plain.table_columns(mesh), Wind(speed=25, gust=0), 0.0)
        is_high = position[:, 2] > 0.6 * position[:, 2].max()
        leans.append(np.linalg.norm(offset[is_high].mean(axis=0)) / position[is_high, 2].mean())
    assert leans[1] == pytest.approx(leans[0], rel=0.25)

    space = np.reshape(extras["acron_wind_impostor"], (3, 4))
    inside = plain.positions(meshes["Birch_LOD0"]) @ space[:, :3].T + space[:, 3]
    assert 0.8 < np.quantile(np.linalg.norm(inside, axis=1), 0.99) < 1.1


def test_solid_shading_gets_a_cut_out_picture_that_no_render_reads():
    mesh = impostor_of(grow("oak", detail="MOBILE")).data
    node = mesh.materials[0].node_tree.nodes.active
    assert not any(output.is_linked for output in node.outputs)
    assert node.image.alpha_mode == "STRAIGHT"  # Solid shading cuts nothing out by a packed one.
    middles = np.reshape([each.vector for each in mesh.uv_layers[0].uv], (-1, 4, 2)).mean(axis=1)
    column, row = (middles * node.image.size).astype(int).T
    assert 0.15 < read_pixels(node.image)[row, column, 3].mean() < 0.7
