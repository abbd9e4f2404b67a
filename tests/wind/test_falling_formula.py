"""What falls and when, and a leaf's path, in numpy."""

from dataclasses import replace

import numpy as np
import pytest

from acron_wind.falling import formula
from acron_wind.falling.litter import seasons_of
from acron_wind.falling.looks import paint_litter
from acron_wind.skeleton import OrganKind
from acron_wind.trees import Species
from acron_wind.trees.textures import Picture
from acron_wind.trees.year.calendar import Dates
from acron_wind.trees.year.images import CALENDAR, foliage_images
from acron_wind.trees.year.stills import repainted
from acron_wind.wind.array_maths import ArrayMaths
from acron_wind.wind.formula import GUST_DEPTH, gust_front
from support.loose_leaves import AUTUMN, loose_leaves, steady_world

M = ArrayMaths()
YEAR = np.linspace(0, 1, 400, endpoint=False)[:, None]


def test_a_leaf_lands_when_its_speed_says_and_then_lies_flat_and_still():
    leaf, world = loose_leaves(200, height=9), steady_world(speed=0)
    ages = np.arange(0, 20, 0.02)
    poses = [formula.falling(M, world, AUTUMN, leaf, np.zeros(1), np.array([t])) for t in ages]
    place = np.array([pose.place for pose in poses])
    landed = ages[(place == place[-1]).all(axis=2).argmax(axis=0)]
    sink = 1.2 * (0.8 + 0.4 * leaf.luck(1)[:, 0])
    assert landed == pytest.approx(9 / sink + formula.EASING, abs=0.05)
    assert place[0] == pytest.approx(leaf.start + np.array([0, 0, 0.022]), abs=1e-5)
    faces = np.array([M.rotate(pose.rotation, np.array([0.0, 0, 1])) for pose in poses])
    assert faces[-1, :, 2].min() > 0.9999
    assert 0.3 < (faces[..., 2].min(axis=0) < -0.9).mean() < 0.5
    assert np.linalg.norm(np.diff(faces, axis=0), axis=2).max() < 0.5


def test_gust_fronts_carry_a_leaf_as_a_stepped_one_is_carried():
    leaf, calm = loose_leaves(50, height=30), steady_world(speed=8, gust=0, drift=0.5)
    leaf = replace(leaf, start=leaf.start * (60, 60, 1))
    gusty, born, age = steady_world(speed=8, gust=1, drift=0.5), np.array([3.0]), 5.25
    x = leaf.start.copy()
    for time in np.arange(3, 8, 0.01):
        x[:, :1] += 0.04 * (1 + GUST_DEPTH * gust_front(M, x - (8 * time, 0, 0)))
    gained = x[:, 0] - leaf.start[:, 0] - 20
    with_gusts, without = (
        formula.falling(M, world, AUTUMN, leaf, born, born + age).place for world in (gusty, calm)
    )
    # Eddies, which gusts bring too, are the same at both ends of the path on the whole.
    assert gained.std() > 2
    assert np.polyfit(gained, (with_gusts - without)[:, 0], 1)[0] == pytest.approx(1, abs=0.2)


@pytest.mark.parametrize("name", ["oak", "birch", "cherry", "larch"])
def test_the_fall_is_at_its_height_when_the_crown_thins_and_is_gone_by_spring(name):
    season = seasons_of(species := Species.load(name))[OrganKind.LEAF]
    rate = formula.shedding(M, season, YEAR)[:, 0]
    assert YEAR[rate.argmax()] == pytest.approx(Dates.of(species).falls % 1, abs=0.005)
    assert rate[200] < 0.01
    assert not rate[40:100].any()
    lying = formula.fallen_for(M, season, YEAR, np.linspace(0, 1, 100))[1].mean(axis=1)
    assert lying.max() > 0.95
    assert not lying[110:240].any()


def test_evergreens_shed_next_to_nothing_and_fronds_nothing():
    season = seasons_of(Species.load("spruce"))[OrganKind.LEAF]
    assert formula.shedding(M, season, YEAR).max() < 0.01
    assert not formula.fallen_for(M, season, YEAR, np.linspace(0, 1, 100))[1].any()
    assert not any(seasons_of(Species.load(name)) for name in ("fern", "palm", "meadow"))


@pytest.mark.parametrize("style", ["REAL", "PAINTED"])
def test_a_cherrys_leaf_is_red_and_its_petal_pink(style):
    cherry = Species.load("cherry")
    for kind, expected in ((OrganKind.LEAF, (217, 98, 42)), (OrganKind.FLOWER, (249, 214, 226))):
        pixels = paint_litter(cherry, style, kind, None)
        assert pixels[..., 3].mean() > 0.2
        colour = 255 * np.median(pixels[pixels[..., 3] > 0.5, :3], axis=0)
        assert colour == pytest.approx(expected, abs=35)


@pytest.mark.parametrize("is_spray", [False, True])
@pytest.mark.parametrize("season", ["SCENE", "AUTUMN"])
def test_the_artists_leaf_falls_in_the_colour_that_it_has_in_the_crown(season, is_spray):
    birch = Species.load("birch").changed(shape={"season": season})
    crown = np.tile(np.float32([0.1, 0.2, 0.9, 1]), (16, 16, 1))
    picture = Picture(crown, 1, is_spray)
    if images := foliage_images(birch, "REAL", picture, 64, is_sketch=True):
        crown = repainted(crown, images[CALENDAR], None, birch.leaf.turns + birch.leaf.stays / 2)
    pixels = paint_litter(birch, "REAL", OrganKind.LEAF, picture, turns=bool(images))
    assert np.median(pixels[pixels[..., 3] > 0.5], axis=0) == pytest.approx(crown[8, 8], abs=0.08)
