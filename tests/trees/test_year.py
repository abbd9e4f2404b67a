"""One mesh through the year, against the four seasons that are grown and painted for themselves."""

from functools import cache

import numpy as np
import pytest

from acron_wind.core.colours import srgb, to_linear
from acron_wind.trees import Species
from acron_wind.trees.meshing.slots import BARK, FLOWERS, FOLIAGE, FRUIT
from acron_wind.trees.recipe import Recipe, Specimen
from acron_wind.trees.textures import Picture, foliage_atlas
from acron_wind.trees.year.calendar import Dates, sheds
from acron_wind.trees.year.formula import Term, organ_size, own_year, snow_cover
from acron_wind.trees.year.images import CALENDAR, LEAVES, foliage_images, fruit_images
from acron_wind.trees.year.stills import repainted
from acron_wind.wind.array_maths import ArrayMaths

M = ArrayMaths()
SPECIES = {
    name: Species.load(name).changed(leaf={"resolution": "1K"}) for name in Species.presets()
}
YEAR = np.linspace(0, 1, 101)


def sprays(image):
    """The atlas's first tile."""
    return image[: len(image) // 2, : len(image) // 2]


def card(species, year, picture=None):
    images = foliage_images(species, "REAL", picture)
    summer = foliage_atlas(species.leaf, "SUMMER", picture).colour
    return repainted(sprays(summer), images[CALENDAR], sprays(images[LEAVES]), year)


def solid(image):
    return image[..., 3] > 0.5


def mean_colour(image):
    return image[solid(image), :3].mean(axis=0)


@cache
def meshed(name, detail="MOBILE", style="REAL", season="SCENE"):
    species = SPECIES[name].changed(shape={"season": season, "age": 0.5})
    recipe = Recipe(species, Specimen(detail=detail, style=style))
    return recipe.make_mesher().mesh(recipe.grow())


def parts_of(mesh, material):
    surface = mesh.surface
    corners = surface.corner_vertex[surface.material.repeat(surface.face_size) == material]
    return np.unique(surface.part[corners])


def sizes(mesh, material, year):
    return organ_size(M, year, Term(*mesh.term[parts_of(mesh, material)].T))


@pytest.mark.parametrize("name", ["oak", "ash", "larch"])
def test_a_card_looks_as_the_fixed_seasons_do(name):
    species = SPECIES[name].changed(leaf={"opens": 0.25, "turns": 0.74, "stays": 0.12})
    fixed = {s: sprays(foliage_atlas(species.leaf, s).colour) for s in ("SUMMER", "AUTUMN", "BARE")}
    assert np.abs(card(species, 0.5) - fixed["SUMMER"]).max() < 1e-4
    autumn, winter = card(species, 0.8), card(species, 0)
    assert np.abs(mean_colour(autumn) - mean_colour(fixed["AUTUMN"])).max() < 0.06
    bare = solid(fixed["BARE"])
    assert (solid(winter) & bare).sum() > 0.9 * (solid(winter) | bare).sum()
    assert np.abs(mean_colour(winter) - srgb(species.leaf.shoot_colour)).max() < 0.01


def test_painted_leaves_grow_and_fall_a_few_at_a_time():
    oak = SPECIES["oak"]
    opens, _, falls = Dates.of(oak)
    full, bare = (solid(card(oak, year)).mean() for year in (0.5, 0))
    for years, sign in ((opens + np.linspace(-0.02, 0.08, 9), 1), (falls + YEAR[:9] - 0.04, -1)):
        steps = sign * np.diff([solid(card(oak, year)).mean() for year in years]) / (full - bare)
        assert steps.sum() > 0.9
        assert -0.02 < steps.min() <= steps.max() < 0.35


def test_an_artists_leaf_turns_to_the_autumn_colour_and_falls():
    pixels = np.zeros((32, 32, 4), np.float32)
    pixels[:, 10:22] = (0.1, 0.5, 0.2, 1)
    picture, maple = Picture(pixels, 1), SPECIES["maple"]
    _, turns, falls = Dates.of(maple)
    red, green, _ = mean_colour(card(maple, (turns + falls) / 2, picture))
    assert red > 1.2 * green
    assert solid(card(maple, 0, picture)).sum() < 0.3 * solid(card(maple, 0.5, picture)).sum()


@pytest.mark.parametrize("name", SPECIES)
def test_every_calendar_leaves_the_summer_alone_and_is_bare_at_midwinter(name):
    species = SPECIES[name].changed(leaf={"length": 1})  # Only to spare the painting.
    if species.leaf.evergreen:
        assert not foliage_images(species, "REAL", None)
        return
    calendar = foliage_images(species, "PAINTED", None)[CALENDAR]
    assert np.isfinite(calendar).all()
    assert 0 <= calendar.min() <= calendar.max() <= 1 + 1e-6
    if not species.flowers.is_out(0.5):
        assert calendar[len(calendar) // 2, 0, 3] < 0.1
    assert Dates.of(species).falls < 0.95 or not sheds(species)


def test_the_mesh_is_the_summers_and_a_fixed_season_has_no_dates():
    following, summer = meshed("oak"), meshed("oak", season="SUMMER")
    assert np.array_equal(following.surface.position, summer.surface.position)
    assert np.array_equal(following.tint[:, :3], summer.tint[:, :3])
    assert not len(following.term)
    assert (summer.tint[:, 3] == 1).all()
    assert not len(meshed("cherry", season="SPRING").term)


def test_winter_gives_the_wood_the_light_of_a_bare_tree():
    following, bare = meshed("oak", "GAME"), meshed("oak", "GAME", season="BARE")
    tints = [m.tint[np.isin(m.surface.part, parts_of(m, BARK))] for m in (following, bare)]
    summer, lifted = tints[0][:, 1].mean(), (tints[0][:, 1] / tints[0][:, 3]).mean()
    assert abs(lifted - tints[1][:, 1].mean()) < 0.3 * (tints[1][:, 1].mean() - summer)


@pytest.mark.parametrize("name", ["cherry", "apple", "rowan", "cedar", "meadow"])
def test_flowers_and_fruit_are_whole_between_their_dates_and_gone_soon_after(name):
    mesh, species = meshed(name), SPECIES[name]
    for material, layer in ((FLOWERS, species.flowers), (FRUIT, species.fruit)):
        for year in YEAR if layer.amount else ():
            size = sizes(mesh, material, year)
            if layer.is_out(year):
                assert size.min() > 0.999
            elif not any(layer.is_out((year + step) % 1) for step in (-0.04, 0.065)):
                assert size.max() == 0


def test_cones_that_stay_all_year_need_no_term():
    assert len(parts_of(meshed("stone_pine"), FRUIT))
    assert not len(meshed("stone_pine").term)


def test_fruit_is_green_until_it_ripens():
    apple = SPECIES["apple"].changed(fruit={"starts": 0.4, "ripens": 0.7})
    ripe = np.append((srgb(apple.fruit.colour) + srgb(apple.fruit.other_colour)) / 2, 1)[None, None]
    calendar = fruit_images(apple)[CALENDAR]
    for year in (0.33, 0.55):
        green = repainted(ripe, calendar, None, year)[0, 0, :3]
        assert np.abs(green - srgb(apple.fruit.unripe_colour)).max() < 0.03
    assert np.allclose(repainted(ripe, calendar, None, 0.72), ripe, atol=1e-4)


@pytest.mark.parametrize("look", [("FILM", "REAL"), ("GAME", "PAINTED"), ("GAME", "LOW_POLY")])
def test_whole_leaves_and_masses_come_and_go_in_turn_and_the_wood_stays(look):
    mesh = meshed("birch", *look)
    share = np.array([sizes(mesh, FOLIAGE, year).mean() for year in YEAR])
    assert (share[0], share[50]) == (0, 1)
    assert np.abs(np.diff(share)).max() < 0.3
    assert not mesh.term[parts_of(mesh, BARK)].any()


def test_a_styled_cherry_is_a_pink_crown_before_it_is_a_green_one():
    cherry = SPECIES["cherry"]
    assert sizes(meshed("cherry", style="LOW_POLY"), FOLIAGE, 0.3).min() == 1
    calendar = foliage_images(cherry, "LOW_POLY", None)[CALENDAR]
    red, green, blue, _ = repainted(
        np.append(srgb(cherry.leaf.colour), 1)[None, None], calendar, None, 0.3
    ).ravel()
    assert red > blue > green


def test_neighbouring_trees_are_out_of_step_and_a_moving_one_does_not_flicker():
    places = np.random.default_rng(1).uniform(-50, 50, (400, 3)).astype(np.float32)
    here, beside, nudged = (own_year(M, 0.8, places + step) for step in (0, 4, 0.01))
    assert np.abs(here - beside).mean() > 0.01
    assert np.abs(here - nudged).max() < 5e-4
    assert own_year(M, 0.8, np.zeros(3, np.float32)) == pytest.approx(0.8)


def test_snow_spreads_from_what_is_level_and_never_hangs_below():
    colours = to_linear(np.random.default_rng(1).random((500, 1, 3)))
    upness = np.linspace(-1, 1, 21)[:, None]
    cover = np.array([snow_cover(M, snow, upness, colours).mean(axis=0)[:, 0] for snow in YEAR])
    assert not cover[0].any()
    assert not cover[:, :10].any()
    assert cover[20:, -1].min() == 1
    assert (np.diff(cover, axis=0) >= 0).all()
