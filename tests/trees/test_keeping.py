"""Work that is kept from one change to the next gives just what a fresh growth does."""

import random
from dataclasses import replace

import numpy as np
import pytest

from acron_wind.core import keeping
from acron_wind.core.parameters import Choice, Colour, Flag
from acron_wind.errors import AcronError
from acron_wind.trees import Species
from acron_wind.trees.growth.handwork import Treatment
from acron_wind.trees.growth.site import Neighbour, Site
from acron_wind.trees.growth.terrain import Terrain
from acron_wind.trees.meshing.tubes import Tubes
from acron_wind.trees.recipe import ArtistInputs, Recipe, Specimen
from acron_wind.trees.species.bark import PATTERNS, Bark
from acron_wind.trees.textures.bark import painter, sheet

STEPS = 24


@pytest.fixture(autouse=True)
def nothing_kept():
    yield
    keeping.forget()


def arrays_of(recipe):
    skeleton, mesher = recipe.grow(), recipe.make_mesher()
    mesh = mesher.mesh(skeleton)
    tables = skeleton.organs, mesh.surface, mesh.binding
    fields = [values for table in tables for values in table._fields().values()]
    return [
        skeleton.position,
        *fields,
        mesh.tint,
        mesh.term,
        *mesher.columns(skeleton, mesh).arrays,
    ]


def with_a_key_changed(recipe, luck):
    section = luck.choice([*recipe.species.sections, *["leaf", "bark", "sprays", "fruit"] * 3])
    values = recipe.species.sections[section]
    name, spec = luck.choice([item for item in values.specs().items() if item[0] != "habit"])
    if isinstance(spec, Choice | Flag):
        value = luck.choice(getattr(spec, "options", (False, True)))
    elif isinstance(spec, Colour):
        value = f"#{luck.getrandbits(24):06x}"
    else:
        step = 1 if spec.whole else 0.02 * abs(getattr(values, name)) + 0.01
        value = getattr(values, name) + luck.choice((step, -step))
    return replace(recipe, species=recipe.species.changed(**{section: {name: value}}))


def with_other_inputs(recipe, luck):
    """They keep their digest, as those of a script do."""
    ground = Terrain(np.full((2, 2), luck.random() / 10))
    site = Site(0, ground, neighbours=(Neighbour((luck.uniform(2, 4), 0, 0), 12, 2, 3),))
    stroke = np.array([(0, 0, 0), (luck.random(), 0, 3), (0, 0, 7.0)])
    inputs = luck.choice([ArtistInputs(site=site), ArtistInputs(strokes={0: stroke})])
    treatments = {int(recipe.grow().key[1]): Treatment(stiffness=luck.uniform(0.5, 2))}
    return replace(recipe, **luck.choice([{"inputs": inputs}, {"treatments": treatments}]))


@pytest.mark.parametrize(
    ("name", "style"), [("apple", "REAL"), ("palm", "REAL"), ("birch", "PAINTED")]
)
def test_any_changes_give_the_mesh_of_a_fresh_growth(name, style):
    luck, compared = random.Random(name), 0
    recipe = Recipe(Species.load(name), Specimen(detail="MOBILE", style=style))
    while compared < STEPS:
        change = with_a_key_changed if luck.random() < 0.8 else with_other_inputs
        try:
            fresh = arrays_of(changed := change(recipe, luck))
        except AcronError:
            continue
        with keeping.keeping():
            again = arrays_of(recipe := changed)
        assert all(map(np.array_equal, fresh, again)), compared
        compared += 1


def test_a_leaf_keeps_the_stems_and_bark_but_nothing_of_a_fine_mesh():
    def kept_for(detail, length):
        species = Species.load("birch").changed(shape={"age": 0.1}, leaf={"length": length})
        with keeping.keeping():
            arrays_of(Recipe(species, Specimen(detail=detail)))
        return [result for _, result in keeping._last.values()]

    assert not any(isinstance(result, Tubes) for result in kept_for("FILM", 0.1))
    first, second = kept_for("MOBILE", 0.1), kept_for("MOBILE", 0.2)
    assert any(isinstance(result, Tubes) for result in first)
    assert [*map(id, first)] == [*map(id, second)]


def test_a_script_that_changes_its_skeleton_spoils_no_other():
    species = Species.load("palm")
    with keeping.keeping():
        expected = species.grow(1).position.copy()
    species.grow(1).position[:] = 0
    with keeping.keeping():
        assert np.array_equal(species.grow(1).position, expected)


@pytest.mark.parametrize("pattern", PATTERNS)
def test_a_draft_of_bark_leaves_its_noises_as_they_were(pattern):
    sheet._draft_noises.cache_clear()
    first, second = (painter._engrave(Bark(pattern), sheet.DRAFT_BARK_PIXELS) for _ in range(2))
    assert np.array_equal(first.inks, second.inks) and np.array_equal(first.normal, second.normal)
