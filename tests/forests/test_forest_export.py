"""A forest goes out as its prototypes and their instances, and plays in the engines."""

import csv
from dataclasses import replace

import bpy
import numpy as np
import pytest
from mathutils import Matrix

from acron_wind.blender.plant.columns import read_columns
from acron_wind.wind import sway_offsets
from support.chromium import page  # noqa: F401
from support.forests import ground, matrices, open_nursery, scatter, scatter_own, shown
from support.gltf import Glb
from support.gltf_player import Z_UP, node_matrix
from support.godot import COMPATIBILITY, joined, local_wind, probe
from support.outside import validate_gltf
from support.scene import export, grow, mismatch, positions, scene_wind


@pytest.fixture
def forest(empty_scene):
    open_nursery()
    ground(300)
    forest = scatter(60, variants=2)
    forest.obj.location, forest.obj.rotation_euler = (3, 1, 2), (0.05, 0, 0.4)
    forest.obj.scale, bpy.context.scene.acron_wind.speed = (1.1,) * 3, 12
    bpy.context.view_layer.update()
    return forest


def by_prototype(forest):
    return [matrices(forest)[forest.stand().prototype == number] for number in (0, 1)]


def from_parts(position, rotation, scale):
    return node_matrix({"translation": position, "rotation": rotation, "scale": scale})


@pytest.mark.parametrize("suffix", ["glb", "gltf"])
def test_an_instanced_gltf_is_valid(forest, tmp_path, suffix):
    path = export(tmp_path / f"my forest.{suffix}", lods=True)
    assert validate_gltf(path)["numErrors"] == 0, validate_gltf(path)


def test_a_gltf_has_each_prototype_once_with_its_instances_and_the_forests_flutter(
    forest, tmp_path
):
    forest.set_wind_response(flutter=2)
    glb = Glb(export(tmp_path / "forest.glb"))
    assert [node["name"] for node in glb.json["nodes"]] == ["Birch_1", "Birch_2"]
    for node, expected in zip(glb.json["nodes"], by_prototype(forest), strict=True):
        attributes = node["extensions"]["EXT_mesh_gpu_instancing"]["attributes"]
        parts = (glb.accessor(attributes[key]) for key in ("TRANSLATION", "ROTATION", "SCALE"))
        found = Z_UP @ np.array(list(map(from_parts, *parts))) @ Z_UP.T
        np.testing.assert_allclose(found, expected, atol=1e-4)
    stored = read_columns(forest.prototypes[0].data).wind0[:, 0].max()
    assert glb.columns()[0][:, 0].max() == pytest.approx(2 * stored)

    forest.settings.count = 70
    bpy.ops.acron_wind.re_export()
    assert Glb(tmp_path / "forest.glb").binary != glb.binary


def test_the_table_sways_each_instance_as_its_prototype_would_there(forest, tmp_path):
    forest.set_wind_response(flutter=2)
    glb = Glb(export(tmp_path / "forest.glb", four_sets=True))
    for mesh, (tree, placed) in enumerate(
        zip(forest.prototypes, by_prototype(forest), strict=True)
    ):
        start, rest, wind = glb.positions(mesh), positions(tree.data), scene_wind()
        moved = start + sway_offsets(start, glb.table_columns(mesh), wind, 5, placed[0])
        doubled = replace(wind, flutter=2)
        expected = rest + sway_offsets(rest, read_columns(tree.data), doubled, 5, placed[0])
        assert mismatch(start, moved, rest, expected).max() < 0.001


@pytest.mark.parametrize(
    ("target", "axes"),
    [
        ("UNITY", [[-1, 0, 0], [0, 0, 1], [0, -1, 0]]),
        ("UNREAL", [[100, 0, 0], [0, -100, 0], [0, 0, 100]]),
        ("GENERIC", [[1, 0, 0], [0, 0, 1], [0, -1, 0]]),
    ],
)
def test_a_table_holds_the_transforms_on_the_engines_axes(forest, tmp_path, target, axes):
    export(tmp_path / "forest.fbx", target=target)
    with (tmp_path / "forest_trees.csv").open(newline="") as file:
        rows = list(csv.DictReader(file))
    to_engine = np.eye(4)
    to_engine[:3, :3] = axes
    for name, expected in zip(("Birch_1", "Birch_2"), by_prototype(forest), strict=True):
        numbers = np.array(
            [list(row.values())[2:] for row in rows if row["prototype"] == name], float
        )
        found = np.array([from_parts(row[:3], row[3:7], row[7]) for row in numbers])
        np.testing.assert_allclose(
            np.linalg.inv(to_engine) @ found @ to_engine, expected, atol=1e-4
        )


def test_godot_draws_every_tree_at_one_level_and_sways_it_as_numpy_does(forest, tmp_path):
    bpy.context.scene.acron_wind.speed = 25
    path = export(tmp_path / "woods" / "forest.glb", target="GODOT", lods=True)
    node, vortex = local_wind("VORTEX", (10, 20, 0), (0, 0, 1), 10, 400)
    found = probe(tmp_path, path, COMPATIBILITY, "forest", time=3000.5, local_winds=[node])
    places = np.concatenate(by_prototype(forest))[:, :3, 3]
    for level in found["levels"]:
        assert mismatch(np.array(level), np.array(level), places, places).max() < 0.001
        assert len(level) == len(places)
    assert len(found["levels"]) == 3
    assert found["changed"][1] > 100 + 5 * found["changed"][0]

    start, moved = joined(found["one"], "rest"), joined(found["one"], "moved")
    matrix = min(by_prototype(forest)[0], key=lambda m: np.linalg.norm(m[:3, 3] - found["place"]))
    mesh = forest.prototypes[0].data
    rest = positions(mesh)
    moment = scene_wind(), 3000.5, matrix
    swayed = rest + sway_offsets(rest, read_columns(mesh), *moment, local_winds=[vortex])
    error = mismatch(start, moved, *(p @ matrix[:3, :3].T + matrix[:3, 3] for p in (rest, swayed)))
    print(f"measured: Godot, a forest's tree: {1000 * error.max():.2f} mm")
    assert error.max() < 0.002


def test_a_forests_page_has_its_name_and_sways(forest, tmp_path, page):  # noqa: F811
    model = export(tmp_path / "forest.glb", target="THREE", lods=True)
    page.open(model.with_suffix(".html").as_uri(), (300, 200))
    title, changed = page.run("""
        const { renderer, scene, camera, draw } = await acronModules["viewer/main.js"].shown;
        renderer.setAnimationLoop(null);
        const after = (seconds) => {
            draw(seconds);
            const gl = renderer.getContext(), { width, height } = gl.canvas;
            const pixels = new Uint8Array(4 * width * height);
            gl.readPixels(0, 0, width, height, gl.RGBA, gl.UNSIGNED_BYTE, pixels);
            return pixels;
        };
        const before = after(0);
        const changed = after(0.6).filter((value, index) => value !== before[index]).length;
        return [document.title, changed];""")
    assert not page.complaints()
    assert title == "forest"
    assert changed > 300


def test_what_cannot_go_out_is_refused(forest, tmp_path):
    with pytest.raises(RuntimeError, match="with Wind Data"):
        export(tmp_path / "forest.glb", motion="SKELETON")
    forest.obj.scale.x = 0
    with pytest.raises(RuntimeError, match="a scale of 0"):
        export(tmp_path / "forest.glb")
    grow("palm", detail="MOBILE")
    forest.obj.select_set(True)
    with pytest.raises(RuntimeError, match="a file of its own"):
        export(tmp_path / "forest.glb")
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(("speed", "unit"), [(6, 1.0), (16, 0.01)])
def test_ground_cover_goes_out_and_bends_as_grass_does(empty_scene, tmp_path, speed, unit):
    scene = bpy.context.scene
    scene.unit_settings.scale_length, scene.acron_wind.speed = unit, speed
    bpy.ops.mesh.primitive_cone_add(vertices=5, radius1=0.1 / unit, depth=0.5 / unit)
    tuft = bpy.context.object
    tuft.data.transform(Matrix.Translation((0, 0, 0.25 / unit)))
    bpy.ops.acron_wind.add_grass_wind()
    forest = scatter_own(tuft, 20, size_variation=0)
    before = set(bpy.data.objects)
    glb = Glb(export(tmp_path / "lawn.glb", four_sets=True, lods=True))
    assert set(bpy.data.objects) == before
    (node,) = glb.json["nodes"]
    assert node["name"] == "Cone_Prototype"
    attributes = node["extensions"]["EXT_mesh_gpu_instancing"]["attributes"]
    parts = (glb.accessor(attributes[key]) for key in ("TRANSLATION", "ROTATION", "SCALE"))
    placed = Z_UP @ np.array(list(map(from_parts, *parts))) @ Z_UP.T
    scene.frame_set(120)
    start, errors, moves = glb.positions(0), [], []
    for matrix, blade in zip(placed, shown(forest), strict=True):
        moved = start + sway_offsets(start, glb.table_columns(0), scene_wind(), 5, matrix)
        tip = matrix[:3] @ [*moved[start[:, 2].argmax()], 1]
        expected = blade.world[blade.vertices[:, 2].argmax()] * unit
        errors.append(np.linalg.norm(tip - expected))
        moves.append(np.linalg.norm((expected - matrix[:3, 3])[:2]))
    print(f"measured: tips go {np.mean(moves):.3f} m, within {max(errors):.4f} m")
    assert max(errors) < 0.1 * np.mean(moves)
