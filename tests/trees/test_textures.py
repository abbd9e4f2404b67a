"""The foliage atlas: its cover, its colours, and the cards that are trimmed to it."""

from colorsys import rgb_to_hsv
from dataclasses import replace

import numpy as np
import pytest

from acron_wind.trees import Species, TreeMesher
from acron_wind.trees.meshing import cards
from acron_wind.trees.meshing.canopy import OwnOrgan
from acron_wind.trees.meshing.slots import FOLIAGE
from acron_wind.trees.species.leaf import Leaf
from acron_wind.trees.textures import (
    LEAF,
    Picture,
    atlas,
    foliage_atlas,
    raster,
    tile_alpha,
    tile_covers,
)
from support.plants import PRESETS


def picture_of(colour, is_spray=False):
    pixels = np.zeros((64, 64, 4), np.float32)
    pixels[:, 12:52] = (*colour, 1)
    return Picture(pixels, hash(colour), is_spray)


def hue_errors(colours, wanted):
    """Degrees from the wanted hue, for some of (n, 3) sRGB colours."""
    hues = np.array([rgb_to_hsv(*c)[0] for c in colours[:: len(colours) // 2000 + 1].tolist()])
    return np.abs((hues - rgb_to_hsv(*wanted)[0] + 0.5) % 1 - 0.5) * 360


def seen_colours(species, detail, picture=None):
    """sRGB: random opaque texels of the leaves, under random leaves' tints."""
    mesh = TreeMesher(species, detail, OwnOrgan(picture)).mesh(species.grow(1))
    surface, random = mesh.surface, np.random.default_rng(0)
    corners = surface.corner_vertex[surface.material.repeat(surface.face_size) == FOLIAGE]
    image = foliage_atlas(species.leaf, species.season, picture).colour
    texels = random.choice(image[image[..., 3] > 0.9][:, :3], 2000)
    return texels * mesh.tint[random.choice(corners, 2000), :3] ** (1 / 2.2)


def shows(card, points):
    """Whether each of (n, 2) points is on one of a flat card's faces."""
    on_any = np.zeros(len(points), bool)
    for face in card.position[card.corner_vertex, :2].reshape(len(card.face_size), -1, 2):
        for corners in ((0, k, k + 1) for k in range(1, len(face) - 1)):
            start = face[list(corners)]
            edge, way = np.roll(start, -1, 0) - start, points[:, None] - start
            on_any |= (edge[:, 0] * way[..., 1] - edge[:, 1] * way[..., 0] >= -1e-9).all(axis=1)
    return on_any


@pytest.mark.parametrize("size", [32, 256])
def test_polygons_and_lines_cover_their_area_at_any_size(size):
    turn = np.linspace(0, 2 * np.pi, 200, endpoint=False)
    disc = 0.3 * np.stack([np.cos(turn), np.sin(turn)], axis=1) + (0.05, 0.45)
    assert raster.filled(disc[None], size).mean() == pytest.approx(np.pi * 0.09, rel=0.01)
    for radius in (0.002, 0.03):
        spokes = raster.lines(0 * disc + (0.05, 0.45), disc, np.full(200, radius), 0.5, size)
        np.testing.assert_allclose(
            np.bincount(spokes.line, spokes.cover) / size**2, 0.3 * 1.5 * radius, rtol=0.1
        )


@pytest.mark.parametrize("name", PRESETS)
def test_tiles_stay_apart_show_no_fringe_and_cover_what_the_mesher_expects(name):
    leaf = Species.load(name).leaf
    maps = foliage_atlas(leaf, "SUMMER")
    solid, clear = maps.colour[..., 3] > 0.9, maps.colour[..., 3] == 0
    brightness = maps.colour[..., :3].mean(axis=2)
    assert np.percentile(brightness[clear], 1) > 0.6 * np.percentile(brightness[solid], 1) > 0
    assert 0 <= maps.colour.min() < maps.colour.max() <= 1

    for tile, cover in enumerate(tile_covers(leaf.uncoloured(), "SUMMER")):
        alpha = tile_alpha(maps, tile)
        assert max(alpha[:, [0, -1]].max(), alpha[-1].max()) < 0.5
        assert (alpha > 0.5).mean() == pytest.approx(cover.mean(), rel=0.06)
        y, x = (np.array(np.nonzero(alpha > 0.5)) + 0.5) / len(alpha)
        # A hexagon cuts the foot of a stalk to a point.
        points = np.stack([x - 0.5, y], axis=1)[y > 0.03][::7]
        trimmed = cards.strip(cover, tile, 2), cards.hexagon(cover, tile), cards.fan(cover, tile)
        for card in (cards.strip(cover, tile, 1), *trimmed):
            assert shows(card, points).all()
            assert np.abs(card.position[:, :2] - (0, 0.5)).max() <= 0.5 + 1e-6
        square = np.indices((40, 40)).reshape(2, -1).T / 40 - (0.4875, -0.0125)
        assert min(shows(card, square).mean() for card in trimmed) < 0.75
        assert max(shows(card, square).mean() for card in trimmed) < 0.8


@pytest.mark.parametrize("outline", Leaf.specs()["outline"].options)
def test_a_hexagon_shows_all_of_a_picture_whatever_the_outline(outline):
    cover = tile_covers(Leaf(outline), "SUMMER", picture_of((1, 1, 1)))[LEAF]
    y, x = (np.array(np.nonzero(cover > 0.5)) + 0.5) / len(cover)
    assert shows(cards.hexagon(cover, LEAF), np.stack([x - 0.5, y], axis=1)).all()


@pytest.mark.parametrize("season", ["SPRING", "SUMMER", "AUTUMN"])
@pytest.mark.parametrize(("detail", "is_spray"), [("GAME", False), ("FILM", False), ("GAME", True)])
def test_a_pale_pink_picture_keeps_its_hue(season, detail, is_spray):
    pink = (1.0, 0.8, 0.86)
    # Pink shoots, so that every texel can be held to the hue.
    bush = Species.load("bush").changed(shape={"season": season}, leaf={"shoot_colour": "#ffccdb"})
    colours = seen_colours(bush, detail, picture_of(pink, is_spray))
    assert hue_errors(colours, pink).max() < 1
    np.testing.assert_allclose(colours[:, 1] / colours[:, 0], 0.8, atol=0.01)
    assert colours[:, 0].std() > 0.03


@pytest.mark.parametrize("season", ["SPRING", "SUMMER"])
@pytest.mark.parametrize("code", ["#9a1f24", "#4a2238", "#f6c8d8", "#5f7a2e"])
def test_leaves_of_any_colour_vary_about_that_colour(code, season):
    bush = Species.load("bush").changed(shape={"season": season}, leaf={"colour": code})
    errors = hue_errors(
        seen_colours(bush, "GAME"), np.frombuffer(bytes.fromhex(code[1:]), "u1") / 255
    )
    assert 1 < np.median(errors) < 8
    assert np.percentile(errors, 85) < 16


def test_the_mesh_is_the_same_for_any_colour_of_leaf():
    green = Species.load("bush")
    pink, skeleton = green.changed(leaf={"colour": "#f6c8d8"}), green.grow(1)
    first, second = (species.make_mesher("FILM").mesh(skeleton) for species in (green, pink))
    np.testing.assert_array_equal(first.tint, second.tint)
    np.testing.assert_array_equal(first.surface.position, second.surface.position)


def test_another_colour_paints_nothing_again():
    leaf = Leaf("ROUND", length=0.21)
    green = foliage_atlas(leaf, "SUMMER")
    painted = atlas._painting.cache_info().misses
    red = foliage_atlas(replace(leaf, colour="#a02020", roughness=0.2), "SUMMER")
    assert atlas._painting.cache_info().misses == painted
    np.testing.assert_array_equal(red.colour[..., 3], green.colour[..., 3])
    assert [maps.colour[..., :3].mean(axis=(0, 1)).argmax() for maps in (green, red)] == [1, 0]
    assert red.roughness[..., 0].mean() < green.roughness[..., 0].mean() - 0.3


def test_a_2k_atlas_is_the_same_picture():
    small, large = (foliage_atlas(Leaf(resolution=r), "SUMMER").colour for r in ("1K", "2K"))
    assert (len(small), len(large)) == (1024, 2048)
    assert np.abs(large[::2, ::2] - small).mean() < 0.01
