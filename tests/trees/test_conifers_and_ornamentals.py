"""The shoots of the cypress, the cedar, the larch and the redwood, and garden trees' habits."""

import csv

import numpy as np
import pytest

from acron_wind.trees import Species
from acron_wind.trees.textures.canvas import ALPHA, PIGMENTS
from acron_wind.trees.textures.leaves import paint_leaf
from acron_wind.trees.textures.spray import lay_out
from support.leaf_area import leaf_area
from support.outside import field_data
from support.sites import crown_width, height_of, spray_tips
from trees import test_proportions as proportions

GENERA = {
    "apple": "Malus",
    "cedar": "Cedrus",
    "cherry": "Prunus",
    "jacaranda": "Jacaranda",
    "magnolia": "Magnolia",
    "redwood": "Sequoia",
    "stone_pine": "Pinus",
}
AGES = (0.3, 0.6, 1)


@pytest.mark.parametrize("outline", ["SCALE", "ROSETTE", "FEATHER"])
def test_a_shoot_is_green_and_reaches_across_its_tile_without_being_cut_off(outline):
    pixels = paint_leaf(outline, 256).pixels
    rows, columns = np.nonzero(pixels[..., ALPHA] > 0.5)
    assert rows.min() == 0 and 230 < rows.max() < 255
    assert 0 < columns.min() < 64 and 192 < columns.max() < 255
    *green, wood = pixels[..., PIGMENTS].sum(axis=(0, 1))
    assert wood < 0.25 * sum(green)


def body(name):
    """The area that a spray's shoots show from its side, over what they show from above."""
    sprays = [lay_out(Species.load(name).leaf, variant) for variant in range(4)]
    side, _, above = sum(spray.leaf_length**2 @ np.abs(spray.leaf_normal) for spray in sprays)
    return side / above


@pytest.mark.parametrize("name", ["cypress", "cedar", "larch", "redwood", "stone_pine"])
def test_a_spray_has_twice_the_body_of_a_fir_s(name):
    assert body(name) > 2 * body("fir")


@pytest.mark.parametrize("age", AGES)
@pytest.mark.parametrize("name", GENERA)
def test_a_preset_is_in_proportion_for_its_genus(name, age, monkeypatch):
    monkeypatch.setitem(proportions.GENERA, name, GENERA[name])
    proportions.test_a_preset_is_in_proportion_for_its_height(name, age)


@pytest.mark.parametrize("age", AGES)
def test_a_japanese_maple_is_in_proportion_for_its_species(age):
    """Other maples of its height are saplings. Its stems count as one of their joint section."""
    with (field_data() / "field" / "urban_trees.csv").open() as file:
        rows = [row for row in csv.DictReader(file) if row["species"] == "Acer palmatum"]
    trees = np.array([[float(row[name] or 0) for name in proportions.COLUMNS] for row in rows])
    trees = trees[(trees > 0).all(axis=1)]
    species = Species.load("japanese_maple").changed(shape={"age": age})
    for seed in range(1, 6):
        tree = species.grow(seed)
        stems = [slice(*tree.first[n : n + 2]) for n in range(species.trunk.count)]
        radii = [np.interp(1.3, tree.position[stem, 2], tree.radius[stem]) for stem in stems]
        own = np.array([200 * np.linalg.norm(radii), crown_width(tree), leaf_area(species, tree)])
        low, high = np.percentile(proportions.at_height(trees, height_of(tree)), [10, 90], axis=0)
        assert ((low <= own) & (own <= high)).all(), (seed, low, own, high)


@pytest.mark.parametrize("seed", [1, 2, 3])
def test_a_cypress_is_a_column_and_a_stone_pine_an_umbrella(seed):
    cypress, pine = (Species.load(name).grow(seed) for name in ("cypress", "stone_pine"))
    assert height_of(cypress) > 5 * crown_width(cypress)
    assert spray_tips(cypress)[:, 2].min() < 0.1 * height_of(cypress)
    assert crown_width(pine) > 2 * np.ptp(spray_tips(pine)[:, 2])
