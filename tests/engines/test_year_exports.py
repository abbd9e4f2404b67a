"""Our shaders get a plant whole at any year. All else gets it as Blender shows it."""

import io

import bpy
import numpy as np
import pytest
from PIL import Image

from acron_wind.blender.data import meshes
from acron_wind.blender.store.attributes import TERM
from support.gltf import Glb, year_at
from support.godot import wind_table
from support.scene import evaluated, export, furthest, grow, nearest, positions


def planted(year, species="cherry", **options):
    scene = bpy.context.scene.acron_wind
    scene.speed, scene.year = 0, year
    return grow(species, detail="MOBILE", **options)


def parts(glb):
    """The last words of the names of the materials that have faces."""
    used = (part["material"] for part in glb.json["meshes"][0]["primitives"])
    return {glb.json["materials"][index]["name"].split()[-1] for index in used}


def foliage(glb):
    """(texels, 3) sRGB bytes of those that are not cut out."""
    (image,) = (each for each in glb.json["images"] if each["name"].endswith("leaves_colour"))
    pixels = np.asarray(Image.open(io.BytesIO(glb.image(image))).convert("RGBA"))
    return pixels[pixels[..., 3] > 127, :3]


def is_opaque(glb):
    tint = glb.attribute("COLOR_0")
    return tint.shape[1] == 3 or (tint[:, 3] == np.iinfo(tint.dtype).max).all()


def test_a_generic_export_is_the_plant_of_the_day_under_the_same_names(tmp_path, capfd):
    tree, scene = planted(0.5), bpy.context.scene.acron_wind
    whole, images = positions(tree.data), set(bpy.data.images)
    summer = Glb(path := export(tmp_path / "cherry.glb"))
    assert parts(summer) == {"Bark", "Leaves", "Fruit"}
    assert not [i for i in summer.json["images"] if i["name"].endswith(("calendar", "_leaves"))]

    scene.year = 0.8
    bpy.ops.acron_wind.re_export()
    autumn = Glb(path)
    assert "snow" not in capfd.readouterr().out
    scene.year, scene.snow = 0, 1
    bpy.ops.acron_wind.re_export()
    winter = Glb(path)
    assert "The snow was left out" in capfd.readouterr().out

    assert parts(autumn) == parts(winter) == {"Bark", "Leaves"}
    (green, red), twigs = (foliage(glb).mean(axis=0) for glb in (summer, autumn)), foliage(winter)
    assert green[1] > green[0]
    assert red[0] > 1.3 * red[1]
    assert 0 < len(twigs) < 0.2 * len(foliage(summer))
    assert all(map(is_opaque, (summer, autumn, winter)))
    lit, shaded = (glb.attribute("COLOR_0")[:, :3] for glb in (winter, autumn))
    assert lit.mean() > 1.1 * shaded.mean()
    assert (positions(tree.data) == whole).all()
    assert set(bpy.data.images) == images


@pytest.mark.parametrize(
    "options",
    [{}, {"motion": "SKELETON", "bones": 8}, {"motion": "VERTEX_TEXTURE", "target": "GODOT"}],
    ids=["generic", "skeleton", "vertex texture"],
)
def test_organs_go_out_at_the_size_that_blender_shows(tmp_path, options):
    tree = planted(0, "oak", style="LOW_POLY")
    opens, _, lasts, _ = meshes.read(tree.data, TERM).T
    # Half of its crown has gone by then. It stands where its own year is ahead of the scene's.
    half_gone, tree.location.x = np.median((opens + lasts)[lasts > 0]), 28
    bpy.context.scene.acron_wind.year = half_gone - 0.025
    shown, whole = evaluated(tree), positions(tree.data)
    anchor = meshes.read(tree.data, "wind1")[:, :3]
    is_there = (np.linalg.norm(shown - anchor, axis=1) > 1e-5) | (shown == whole).all(axis=1)
    assert furthest(shown[is_there], whole[is_there]) > 0.1

    exported = Glb(export(tmp_path / "oak.glb", **options)).positions()
    if "bones" in options:
        exported -= np.array(tree.location)  # A skinned mesh is written in the world's space.
    for some, others in ((exported, shown[is_there]), (shown[is_there], exported)):
        assert furthest(some, others[nearest(some, others)]) < 0.001


def test_an_engine_gets_the_whole_plant_at_any_year_even_through_modifiers(tmp_path):
    tree, scene = planted(0, style="LOW_POLY"), bpy.context.scene.acron_wind
    terms = np.unique(meshes.read(tree.data, TERM), axis=0)
    tree.modifiers.new("Smooth", "SUBSURF").levels = 1
    tree.modifiers.new("Weld", "WELD").merge_threshold = 0.05
    glb = Glb(path := export(tmp_path / "cherry.glb", target="GODOT"))
    assert parts(glb) >= {"Bark", "Leaves", "Fruit"}
    assert is_opaque(glb)
    lateness, term = year_at(wind_table(path), glb.attribute("TEXCOORD_2"))
    assert len(terms) > 10
    assert np.array_equal(np.unique(term, axis=0), terms)
    assert 0 < lateness.min() < 0.5

    before = {file.name: file.read_bytes() for file in tmp_path.glob("cherry.*")}
    table = wind_table(path)
    scene.year, scene.snow = 0.3, 0.5
    bpy.ops.acron_wind.re_export()
    changed = [name for name, old in before.items() if (tmp_path / name).read_bytes() != old]
    assert sorted(changed) == ["cherry.tscn", "cherry.wind.tres"]
    assert np.array_equal(wind_table(path), table)
    assert "year = 0.3" in (text := (tmp_path / "cherry.tscn").read_text())
    assert "snow = 0.5" in text


def test_what_the_artist_adds_stays_all_year(tmp_path):
    tree = planted(0, style="LOW_POLY")
    bpy.ops.object.mode_set(mode="EDIT")
    bpy.ops.mesh.primitive_cube_add(size=0.3, location=(0.3, 0, 1))
    bpy.ops.object.mode_set(mode="OBJECT")
    box, exported = positions(tree.data)[-8:], Glb(export(tmp_path / "cherry.glb")).positions()
    assert furthest(box, exported[nearest(box, exported)]) < 1e-5
    assert furthest(box, evaluated(tree)[-8:]) < 1e-5
