"""The presets beside street and park trees that were measured in the field."""

import csv
from functools import cache

import numpy as np
import pytest

from acron_wind.trees import Species
from support.leaf_area import leaf_area
from support.outside import field_data
from support.plants import PRESETS
from support.sites import crown_width, girth_at, height_of

GENERA = {
    "ash": "Fraxinus",
    "aspen": "Populus",
    "birch": "Betula",
    "bush": "Corylus",
    "fir": "Abies",
    "maple": "Acer",
    "oak": "Quercus",
    "palm": "Cocos",
    "pine": "Pinus",
    "spruce": "Picea",
    "willow": "Salix",
}
UNMEASURED = {"bush", "fir", "willow"}
COLUMNS = ("height_m", "dbh_cm", "crown_width_m", "leaf_area_m2")
FEWEST, BAND = 30, 0.15


@cache
def measured(genus):
    """(trees, 4) of COLUMNS, for the trees that have them all. A species may be named too."""
    words = genus.split()
    with (field_data() / "field" / "urban_trees.csv").open() as file:
        rows = [
            row for row in csv.DictReader(file) if row["species"].split()[: len(words)] == words
        ]
    trees = np.array([[float(row[name] or 0) for name in COLUMNS] for row in rows]).reshape(-1, 4)
    return trees[(trees > 0).all(axis=1)]


def at_height(trees, height):
    """Those within 15% of it, or else the nearest 30, scaled to it as the genus grows."""
    gap = np.abs(np.log(trees[:, 0] / height))
    near = trees[gap <= max(BAND, np.sort(gap)[FEWEST - 1])]
    powers = np.polyfit(np.log(trees[:, 0]), np.log(trees[:, 1:]), 1)[0]
    return near[:, 1:] * (height / near[:, :1]) ** powers


def test_the_genera_without_thirty_measured_trees_are_known():
    few = {name for name in PRESETS if len(measured(GENERA[name])) < FEWEST}
    assert few == UNMEASURED


@pytest.mark.parametrize("age", [0.3, 0.6, 1])
@pytest.mark.parametrize("name", sorted(GENERA.keys() - UNMEASURED))
def test_a_preset_is_in_proportion_for_its_height(name, age):
    trees, species = measured(GENERA[name]), Species.load(name).changed(shape={"age": age})
    ranks = []
    for seed in range(1, 6):
        tree = species.grow(seed)
        own = np.array([200 * girth_at(tree, 1.3), crown_width(tree), leaf_area(species, tree)])
        field = at_height(trees, height_of(tree))
        low, high = np.percentile(field, [10, 90], axis=0)
        # No palm was measured under 6 m, and the taller ones have the fewer leaves.
        is_known = [True, True, height_of(tree) >= trees[:, 0].min()]
        assert ((low <= own) & (own <= high))[is_known].all(), (seed, low, own, high)
        assert own[0] * 1.08 <= high[0], "the foot's flare needs room"
        ranks.append(100 * (field < own).mean(axis=0))
    print(f"measured: {name} at {age}: percentiles {np.median(ranks, axis=0).round()}")


def test_an_ancient_oak_is_massive_and_squat():
    grown, ancient = (Species.load("oak").changed(shape={"age": age}).grow(1) for age in (1, 2))
    assert height_of(ancient) < 0.9 * height_of(grown)
    assert 2 < 2 * girth_at(ancient, 1.3) < 3
    assert crown_width(ancient) > height_of(ancient)
