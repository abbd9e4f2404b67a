"""Pivot Painter 2 and OpenVAT textures, read by other libraries and decoded as their shaders do."""

import json
from dataclasses import replace

import bpy
import numpy as np
import OpenEXR
import pytest
from mathutils import Euler, Matrix
from PIL import Image

from acron_wind.blender.data.meshes import read
from acron_wind.blender.plant.columns import read_columns
from acron_wind.blender.store.attributes import read_binding
from acron_wind.blender.store.plant import PlantRecord
from acron_wind.wind import sway_offsets
from acron_wind.wind.evaluate import sway_normals
from support.fields import four_fields
from support.gltf import Glb
from support.owned import add_wind, static_tree
from support.scene import (
    evaluated,
    export,
    furthest,
    grow,
    in_world,
    mismatch,
    nearest,
    positions,
    scene_wind,
)


def read_exr(path):
    pixels = OpenEXR.File(str(path)).channels()["RGBA"].pixels
    assert pixels.dtype == np.float16
    return pixels


def texels(pixels, uv):
    """Nearest sampling, with v running down from the top as in glTF and Unreal."""
    rows, columns, _ = pixels.shape
    return (uv[:, 1] * rows).astype(int) * columns + (uv[:, 0] * columns).astype(int)


class PivotTextures:
    def __init__(self, model):
        self.pixels = read_exr(model.with_name(f"{model.stem}_pivots.exr"))
        pivots = self.pixels.reshape(-1, 4)
        axes = (
            np.asarray(Image.open(model.with_name(f"{model.stem}_axes.png"))).reshape(-1, 4) / 255
        )
        self.parent = pivots[:, 3].copy().view(np.uint16).astype(int) - 1024
        self.pivot = pivots[:, :3].astype(float) * (1, -1, 1) / 100
        self.axis, self.extent = (axes[:, :3] * 2 - 1) * (1, -1, 1), axes[:, 3] * 20.48

    def elements(self, glb, mesh=0):
        return texels(
            self.pixels, glb.attribute("TEXCOORD_1", mesh).astype(np.float16).astype(float)
        )


@pytest.mark.parametrize("name", ["oak", "bush"])
def test_pivot_painter_decodes_to_the_skeletons_hierarchy(tmp_path, name):
    tree = grow(name)
    model = export(tmp_path / "tree.glb", motion="PIVOT_PAINTER")
    glb, painted = Glb(model), PivotTextures(model)
    skeleton, binding = PlantRecord(tree.data).arrays()
    element = painted.elements(glb)
    # Where two vertices coincide, as at a fork, a position does not say which is meant.
    rest = positions(tree.data)
    _, first, count = np.unique(rest.round(4), axis=0, return_index=True, return_counts=True)
    source = nearest(glb.positions(), rest)
    is_alone = np.isin(source, first[count == 1])
    assert is_alone.mean() > 0.9
    element, position = element[is_alone], glb.positions()[is_alone]
    binding = binding.take(read_binding(tree.data)[1][source[is_alone]])

    is_leaf = binding.card > 0
    assert furthest(painted.pivot[element[is_leaf]], binding.anchor[is_leaf]) < 0.02
    along = ((position - painted.pivot[element]) * painted.axis[element]).sum(axis=1)
    assert (along[is_leaf] < painted.extent[element[is_leaf]] + 0.06).all()
    assert np.median(along[is_leaf] / painted.extent[element[is_leaf]]) > 0.3

    element, stem = np.where(is_leaf, painted.parent[element], element), binding.stem
    for _ in range(3):
        while (rides := (skeleton.level[stem] > 2) | skeleton.is_rigid[stem]).any():
            stem = np.where(rides, skeleton.parent[stem], stem)
        base, tip = (skeleton.position[end[stem]] for end in (skeleton.base, skeleton.tip))
        length = np.linalg.norm(tip - base, axis=1)
        assert furthest(painted.pivot[element], base) < 0.01
        assert furthest(painted.axis[element], (tip - base) / length[:, None]) < 0.01
        np.testing.assert_allclose(painted.extent[element], length.clip(0, 20.48), atol=0.081)
        np.testing.assert_array_equal(painted.parent[element] == element, skeleton.level[stem] == 0)
        element = painted.parent[element]
        stem = np.where(skeleton.level[stem] > 0, skeleton.parent[stem], stem)


def test_two_trees_have_their_own_roots_in_one_texture(tmp_path):
    first, _ = grow("palm", detail="MOBILE"), grow("birch", detail="MOBILE")
    first.select_set(True)
    model = export(tmp_path / "two.glb", motion="PIVOT_PAINTER")
    painted, roots = PivotTextures(model), []
    for mesh in (0, 1):
        element = painted.elements(Glb(model), mesh)
        roots.append(set(painted.parent[painted.parent[painted.parent[element]]].tolist()))
    assert [len(found) for found in roots] == [1, 1]
    assert roots[0] != roots[1]


def test_leaves_past_the_limit_ride_their_branches_and_the_artist_hears(tmp_path, capfd):
    grow("aspen", detail="FILM")
    model = export(tmp_path / "aspen.glb", motion="PIVOT_PAINTER")
    assert "ride their branches" in capfd.readouterr().out
    assert PivotTextures(model).elements(Glb(model)).max() < 1000


def test_a_vertex_texture_decodes_to_the_sway_of_each_tree(tmp_path):
    trees = [grow("aspen", detail="MOBILE"), grow("palm", detail="MOBILE")]
    trees[0].location, trees[0].rotation_euler.z, trees[0].scale = (5, 3, 0), 1, (0.8,) * 3
    bpy.context.scene.acron_wind.speed = 12
    bpy.ops.object.select_all(action="SELECT")
    glb = Glb(export(tmp_path / "two.glb", motion="VERTEX_TEXTURE"))
    pixels = read_exr(tmp_path / "two_vat.exr")
    sidecar = json.loads((tmp_path / "two-remap_info.json").read_text())
    low, high, frames = (np.array(sidecar["os-remap"][key]) for key in ("Min", "Max", "Frames"))
    wind = replace(scene_wind(), loop_seconds=frames / sidecar["frame_rate"])

    down = np.array([0, 1])
    for tree in trees:
        mesh = next(node["mesh"] for node in glb.json["nodes"] if node["name"] == tree.name)
        start, rest, columns = glb.positions(mesh), positions(tree.data), read_columns(tree.data)
        for frame in (0, 37, frames - 1):
            uv = glb.attribute("TEXCOORD_1", mesh) + down * frame / len(pixels)
            offset, normal = (
                pixels.reshape(-1, 4)[texels(pixels, uv + down * v), :3] for v in (0, 0.5)
            )
            time, matrix = frame / sidecar["frame_rate"], np.array(tree.matrix_world)
            swayed = rest + sway_offsets(rest, columns, wind, time, matrix)
            error = mismatch(start, start + low + offset * (high - low), rest, swayed).max()
            # No more than the rounding to half floats, which have 11 bits.
            assert error < np.linalg.norm(high - low) * 2**-12
            turned = sway_normals(read(tree.data, "custom_normal"), columns, wind, time, matrix)
            assert mismatch(start, normal * 2.0 - 1, rest, turned).max() < 0.02
            assert furthest(normal * 2.0 - 1, glb.normals(mesh)) > 0.3
    print(f"measured: vertex texture of {pixels.shape[1]} x {len(pixels)}: {1000 * error:.2f} mm")


def first_frame(model):
    """A vertex texture's offsets and normals."""
    pixels = read_exr(model.with_name(f"{model.stem}_vat.exr"))
    info = json.loads(model.with_name(f"{model.stem}-remap_info.json").read_text())["os-remap"]
    uv, flat = Glb(model).attribute("TEXCOORD_1"), pixels.reshape(-1, 4)[:, :3].astype(float)
    offset, normal = (flat[texels(pixels, uv + np.array([0, v]))] for v in (0, 0.5))
    return info["Min"] + offset * np.subtract(info["Max"], info["Min"]), normal * 2 - 1


def test_a_vertex_texture_holds_the_local_winds(tmp_path):
    four_fields()
    tree = grow("bush", detail="MOBILE")
    bpy.context.scene.acron_wind.speed, bpy.context.scene.acron_wind.loop_seconds = 0, 1
    model = export(tmp_path / "bush.glb", motion="VERTEX_TEXTURE")
    start, rest, moved = Glb(model).positions(), positions(tree.data), evaluated(tree, 0)
    assert furthest(moved, rest) > 0.1
    assert mismatch(start, start + first_frame(model)[0], rest, moved).max() < 0.002


def test_a_vertex_texture_holds_a_bakes_normals_as_blender_shades_them(tmp_path):
    tree = grow("palm", detail="MOBILE")
    bpy.context.scene.frame_end, bpy.context.scene.acron_wind.speed = 4, 20
    bpy.ops.acron_wind.simulate(joints=40, pre_roll=0.5)
    model = export(tmp_path / "palm.glb", motion="VERTEX_TEXTURE")
    shaded = read(tree.evaluated_get(bpy.context.evaluated_depsgraph_get()).data, "custom_normal")
    normal, glb = first_frame(model)[1], Glb(model)
    assert furthest(normal, glb.normals()) > 0.3
    assert mismatch(glb.positions(), normal, positions(tree.data), shaded).max() < 0.02


@pytest.mark.parametrize("scale", [(100, 100, 100), (-1, 1, 1)], ids=["scaled", "mirrored"])
def test_an_own_plant_that_is_stood_upright_flutters_as_in_blender(tmp_path, scale):
    tree, lying = static_tree(species="aspen"), Matrix.LocRotScale(None, Euler((1.5, 0, 2)), scale)
    tree.data.transform(lying.inverted())
    tree.matrix_world = lying
    add_wind(tree)
    wind = bpy.context.scene.acron_wind
    wind.speed, wind.flutter, wind.loop_seconds = 12, 1.5, 0.25
    model = export(tmp_path / "own.glb", motion="VERTEX_TEXTURE", target="UNREAL")
    start = Glb(model).positions()
    expected = (in_world(tree, each) for each in (positions(tree.data), evaluated(tree, 0)))
    assert mismatch(start, start + first_frame(model)[0], *expected).max() < 0.005


def test_too_large_a_vertex_texture_is_refused(tmp_path):
    grow("oak")
    bpy.context.scene.acron_wind.loop_seconds = 60
    with pytest.raises(RuntimeError, match="too many for a vertex texture"):
        export(tmp_path / "oak.glb", motion="VERTEX_TEXTURE")
    assert not list(tmp_path.iterdir())
