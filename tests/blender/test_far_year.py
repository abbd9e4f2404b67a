"""Impostors through the year, and the pictures that must not heed it."""

import bpy
import numpy as np
import pytest

from acron_wind.blender.data.images import read_pixels
from acron_wind.blender.grow.library import render_thumbnail
from acron_wind.blender.plant.levels import make_levels, remove_levels
from acron_wind.blender.plant.model import Plant
from acron_wind.blender.plant.photograph import photograph_leaf
from acron_wind.blender.plant.studio import make_studio, rendered
from acron_wind.core.colours import to_linear, to_srgb
from acron_wind.trees import Species
from support.forests import ground, scatter
from support.scene import grow


def images_of(level):
    nodes = level.mesh.materials[0].node_tree.nodes
    return {node.name: read_pixels(node.image) for node in nodes if node.type == "TEX_IMAGE"}


def in_sunlight(level, times):
    """(times, 4) its mean sRGB colour, and the share of the picture that it covers."""
    scene, size = make_studio((56, 56), samples=3), 1.1 * max(level.tree.obj.dimensions)
    next(obj for obj in scene.objects if obj.type == "MESH").visible_camera = False
    scene.world.cycles.sampling_method = "NONE"  # Mapping the sky takes most of the time.
    scene.collection.objects.link(level.obj)
    level.obj.location.x, level.obj.hide_render, scene.render.film_transparent = 0, False, True
    scene.camera.data.type, scene.camera.data.ortho_scale = "ORTHO", size
    scene.camera.location, scene.camera.rotation_euler = (0, -99, size / 2), (np.pi / 2, 0, 0)
    seen = []
    for scene.acron_wind.year, scene.acron_wind.snow in times:
        pixels = rendered(scene).reshape(-1, 4)
        colour = np.average(to_linear(pixels[:, :3]), axis=0, weights=pixels[:, 3])
        seen.append([*to_srgb(colour), pixels[:, 3].mean()])
    return np.array(seen)


def test_a_cherrys_impostor_looks_as_its_mesh_does_all_year(monkeypatch):
    monkeypatch.setattr("acron_wind.blender.plant.impostors.IMPOSTOR_PIXELS", 512)
    tree = Plant(grow("cherry", detail="MOBILE"))
    impostor = make_levels(tree)[-1]
    times = [(0, 0), (0.3, 0), (0.5, 0), (0.8, 0), (0.88, 0), (0, 1)]
    near, far = in_sunlight(tree, times), in_sunlight(impostor, times)
    np.testing.assert_allclose(far[:, 3], near[:, 3], rtol=0.15)
    assert (np.abs(far - near)[:, :3].max(axis=1) < 0.15 * near[:, :3].max(axis=1)).all()

    winter, blossom, summer, autumn, *_ = far
    assert winter[3] < 0.6 * summer[3]
    assert blossom[0] > blossom[2] > blossom[1]
    assert summer[1] > summer[0]
    assert autumn[0] > 1.5 * autumn[1]


def test_a_bake_ignores_the_scenes_year_and_leaves_nothing_behind(small_impostors):
    tree, bakes = Plant(grow("cherry", detail="MOBILE", style="PAINTED")), []
    weather = bpy.context.scene.acron_wind
    for weather.year, weather.snow in ((0.5, 0), (0.9, 1)):
        before = set(bpy.data.user_map())
        bakes.append(images_of(make_levels(tree)[-1]))
        remove_levels(tree)
    assert set(bpy.data.user_map()) == before
    assert {"Colour", "Impostor Depth", "Calendar"} <= bakes[0].keys()
    np.testing.assert_equal(*bakes)


@pytest.mark.parametrize(("name", "season"), [("fir", "SCENE"), ("birch", "AUTUMN")])
def test_what_does_not_change_has_one_sheet_and_keeps_its_normals(name, season, small_impostors):
    tree = grow(name, detail="MOBILE")
    tree.acron_wind.season = season
    images = images_of(make_levels(Plant(tree))[-1])
    assert "Calendar" not in images
    assert images["Colour"].shape == (32, 32, 4)
    normals = np.array([normal.vector for normal in tree.data.corner_normals])
    np.testing.assert_allclose(np.linalg.norm(normals, axis=1), 1, atol=1e-3)


def test_a_thumbnail_and_a_leafs_photograph_ignore_the_scenes_year(tmp_path, monkeypatch):
    monkeypatch.setattr("acron_wind.blender.grow.library.THUMBNAIL_PIXELS", 16)
    monkeypatch.setattr("acron_wind.blender.plant.photograph.LEAF_PIXELS", 16)
    foliage = grow("cherry", detail="MOBILE").data.materials[1]
    bpy.ops.mesh.primitive_plane_add()
    (leaf := bpy.context.object).data.materials.append(foliage)
    weather, pictures = bpy.context.scene.acron_wind, []
    for weather.year, weather.snow in ((0.5, 0), (0.3, 1)):
        render_thumbnail(Species.load("cherry"), path := tmp_path / f"{len(pictures)}.png")
        pictures.append([read_pixels(bpy.data.images.load(str(path))), photograph_leaf(leaf)])
    assert pictures[0][1][..., 3].any()
    np.testing.assert_equal(*pictures)


def test_a_forest_lets_cycles_through_the_many_impostors_that_a_low_ray_meets(small_impostors):
    ground()
    scatter(5, species="grass", variants=1)
    assert bpy.context.scene.cycles.transparent_max_bounces >= 256
