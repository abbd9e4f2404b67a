import numpy as np
import pytest

from acron_wind.skeleton import StemKind
from acron_wind.trees import Species
from acron_wind.trees.growth.handwork import Handwork
from acron_wind.trees.growth.site import Site
from acron_wind.trees.growth.terrain import Terrain
from acron_wind.trees.meshing.slots import BARK
from acron_wind.trees.recipe import Recipe, Specimen
from acron_wind.trees.textures.canvas import ALPHA
from acron_wind.trees.textures.grasses import SHEETS
from acron_wind.trees.textures.leaves import paint_leaf
from support.plants import Tree

TUFTS = ("grass", "meadow", "reed")


def make_tree(species):
    skeleton, mesher = species.grow(1), Recipe(species).make_mesher()
    return Tree(skeleton, mesh := mesher.mesh(skeleton), mesher.columns(skeleton, mesh))


def preset_tree(name):
    return make_tree(Species.load(name))


@pytest.mark.parametrize("style", ["REAL", "PAINTED", "LOW_POLY"])
@pytest.mark.parametrize("name", TUFTS)
def test_a_tuft_takes_a_few_hundred_triangles(name, style):
    species = Species.load(name)
    for detail, most in (("CUSTOM", 100), ("MOBILE", 200), ("GAME", 640), ("FILM", 2000)):
        recipe = Recipe(species, Specimen(3, detail, 100, style=style))
        surface = recipe.make_mesher().mesh(recipe.grow()).surface
        assert most / 2.5 < surface.triangles <= most
        assert surface.position[:, 2].max() > 0.65 * species.shape.height


@pytest.mark.parametrize("name", TUFTS)
def test_no_wind_takes_a_blade_through_the_ground(name):
    tuft = preset_tree(name)
    for speed in (0, 12, 40):
        for time in np.arange(12) * 0.71:
            moved = tuft.position + tuft.offsets(time, speed=speed, gust=1, direction=time)
            assert moved[tuft.is_leaf, 2].min() > -1e-4


@pytest.mark.parametrize("name", TUFTS)
def test_a_gale_lays_it_over_and_light_air_does_not(name):
    tuft = preset_tree(name)
    top = tuft.position[:, 2] > 0.6 * tuft.position[:, 2].max()

    def lean(speed):
        moved = np.mean([tuft.offsets(time, top, speed=speed) for time in range(15)], axis=0)
        return np.degrees(np.median(np.arctan2(moved[:, 0], tuft.position[top, 2] + moved[:, 2])))

    assert 1 < lean(3) < 10 < lean(12) < 45 < lean(25) < 85


@pytest.mark.parametrize(
    ("name", "slowest", "fastest"), [("grass", 3, 6), ("meadow", 0.7, 1.5), ("reed", 0.5, 1)]
)
def test_its_tall_stems_swing_at_about_the_pace_of_grass_wind(name, slowest, fastest):
    """That is 1 Hz over the height in metres, and at most 4 Hz."""
    skeleton = preset_tree(name).skeleton
    hertz = Species.load(name).make_mesher().branch_frequencies(skeleton)
    assert slowest < np.median(hertz[np.argsort(skeleton.length)[-5:]]) < fastest


def test_a_lawn_has_no_wood():
    assert BARK not in preset_tree("grass").mesh.surface.material


def test_grasses_have_heads_but_for_the_spring_and_herbs_have_bare_tips():
    stalks = {"count": 20, "herbs": 0.25, "heads": 1}
    meadow = Species.load("meadow").changed(trunk=stalks, flowers={"amount": 0})
    skeleton = meadow.grow(1)
    headed = skeleton.stem_at(skeleton.organs.site)
    assert (skeleton.kind == StemKind.HERB).sum() == 5
    assert skeleton.kind[headed].tolist() == [StemKind.WOOD] * 15
    assert not len(meadow.changed(shape={"season": "SPRING"}).grow(1).organs)


def test_reeds_stand_through_the_winter_as_straw():
    winter = Species.load("reed").changed(shape={"season": "BARE"})
    assert winter.season == "AUTUMN"
    assert make_tree(winter).is_leaf.sum() > 0.9 * preset_tree("reed").is_leaf.sum()


def test_a_tuft_stands_on_its_ground():
    slope = Terrain(np.array([[-0.5, -0.5], [0.5, 0.5]]))
    skeleton = Species.load("meadow").grow(1, Handwork(site=Site(1, slope)))
    above = skeleton.position[:, 2] - skeleton.position[:, 0] / 2
    np.testing.assert_allclose(above[skeleton.base[skeleton.level == 0]], 0, atol=1e-9)
    assert above.min() > -1e-9


@pytest.mark.parametrize("outline", SHEETS)
def test_nothing_is_painted_across_the_edge_of_a_column(outline):
    alpha, sheet = paint_leaf(outline, 256).pixels[..., ALPHA], SHEETS[outline]
    for column in (sheet.sheaf, sheet.blade, sheet.herb, *sheet.heads):
        left, right = (int((edge + 0.5) * 256) for edge in column)
        assert alpha[:, left:right].mean() > 0.08
        assert alpha[:, [left, right]].max() < 0.5


@pytest.mark.parametrize("name", ["oak", "palm"])
def test_any_species_can_take_either_habit(name):
    for habit in ("GRASS", "HEDGE"):
        plant = make_tree(Species.load(name).changed(shape={"habit": habit, "height": 2}))
        assert np.isfinite(plant.offsets(1.0, speed=25)).all()
        assert plant.is_leaf.any()
