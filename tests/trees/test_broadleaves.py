"""The broadleaves' leaves and barks, and their proportions beside measured trees."""

import numpy as np
import pytest

from acron_wind.trees import Species
from acron_wind.trees.species.bark import Bark
from acron_wind.trees.textures import BARK_ASPECT, bark_relief
from acron_wind.trees.textures.canvas import ALPHA
from acron_wind.trees.textures.leaves import paint_leaf
from support.leaf_area import leaf_area
from support.sites import crown_width, girth_at, height_of, spray_tips
from trees.test_proportions import at_height, measured

OUTLINES = (
    *("ELLIPTIC", "HEART", "TOOTHED", "STAR", "DIGITATE", "LADDER"),
    *("FERNY", "FAN", "LEATHERY", "SICKLE", "CUT"),
)
KIN = {
    "acacia": "Acacia",
    "beech": "Fagus",
    "elm": "Ulmus",
    "eucalyptus": "Eucalyptus",
    "ginkgo": "Ginkgo",
    "lime": "Tilia",
    "live_oak": "Quercus virginiana",
    "lombardy_poplar": "Populus",
    "olive": "Olea",
    "plane": "Platanus",
}
COMPARED = {"acacia": [True, False, True], "lombardy_poplar": [True, False, True]}
"""Of diameter, width and leaf area. No umbrella thorn or columnar poplar was measured."""


def shape_of(outline):
    return paint_leaf(outline, 256).pixels[..., ALPHA] > 0.5


def runs(line):
    return np.count_nonzero(np.diff(line.astype(int), prepend=0) == 1)


@pytest.mark.parametrize("outline", OUTLINES)
def test_a_leaf_runs_the_length_of_its_tile_and_is_not_cut_off(outline):
    rows, columns = np.nonzero(shape_of(outline))
    assert rows.min() == 0 and 240 < rows.max() < 255
    assert 0 < columns.min() < columns.max() < 255
    assert len(set(rows)) == rows.max() + 1, "the blade has left its stalk"


@pytest.mark.parametrize(
    ("outline", "middle", "reach"), [("DIGITATE", 0.42, 0.22), ("CUT", 0.36, 0.26)]
)
def test_a_hand_shaped_leaf_has_seven_fingers(outline, middle, reach):
    turn = np.radians(np.arange(-165, 166))
    row, column = 256 * (middle + reach * np.cos(turn)), 256 * (0.5 + reach * np.sin(turn))
    assert runs(shape_of(outline)[row.astype(int), column.astype(int)]) == 7


@pytest.mark.parametrize(("pattern", "is_upright"), [("FIBROUS", True), ("BANDED", False)])
def test_fibres_run_up_the_stem_and_bands_round_it(pattern, is_upright):
    # In square patches that are larger than the grit.
    relief = bark_relief(Bark(pattern)).reshape(256, 2, round(256 / BARK_ASPECT), -1)
    up, around = (np.diff(relief.mean(axis=(1, 3)), axis=axis).std() for axis in (0, 1))
    assert (around / up if is_upright else up / around) > 2


def test_a_culm_has_one_node_in_a_tile_and_it_goes_all_round():
    relief = bark_relief(Bark("CULM"))
    is_raised = relief > relief.max() / 3
    assert {runs(column) for column in is_raised.T} == {1}
    assert is_raised.mean() < 0.1


@pytest.mark.parametrize("age", [0.3, 0.6, 1])
@pytest.mark.parametrize("name", KIN)
def test_a_broadleaf_is_in_proportion_beside_its_measured_kin(name, age):
    trees, species = measured(KIN[name]), Species.load(name).changed(shape={"age": age})
    for seed in range(1, 6):
        tree = species.grow(seed)
        # A trunk that forks under breast height is measured below the fork.
        fork = tree.position[tree.base[tree.is_live & (tree.level == 1)], 2].min()
        diameter = 200 * girth_at(tree, min(1.3, 0.8 * fork))
        own = np.array([diameter, crown_width(tree), leaf_area(species, tree)])
        low, high = np.percentile(at_height(trees, height_of(tree)), [10, 90], axis=0)
        is_known = COMPARED.get(name, [True] * 3)
        assert ((low <= own) & (own <= high))[is_known].all(), (seed, low, own, high)


@pytest.mark.parametrize("seed", [1, 2, 3])
def test_a_lombardy_poplar_is_a_column_and_an_acacia_a_flat_roof(seed):
    poplar, acacia = (Species.load(name).grow(seed) for name in ("lombardy_poplar", "acacia"))
    assert height_of(poplar) > 3.5 * crown_width(poplar)
    underside, top = np.percentile(spray_tips(acacia)[:, 2], [5, 95])
    assert crown_width(acacia) > 4 * (top - underside)


@pytest.mark.parametrize(
    ("name", "other_habit"), [("lombardy_poplar", np.less), ("acacia", np.greater)]
)
def test_the_widths_that_are_left_out_are_of_a_habit_that_was_not_measured(name, other_habit):
    trees, tree = measured(KIN[name]), Species.load(name).grow(1)
    is_beyond = other_habit(crown_width(tree) / height_of(tree), trees[:, 2] / trees[:, 0])
    assert is_beyond.mean() > 0.97
