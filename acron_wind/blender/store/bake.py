"""A simulation, kept as a mesh of loose points. `nodes/baked.py` gives their layout."""

import numpy as np

from ...core.arrays import Floats
from ...trees.recipe import Recipe
from .migrations import bake_1_to_2
from .records import Field, Members, Record


class BakeRecord(Record):
    KEY, WHAT, MIGRATIONS = "acron_wind_bake", "simulation", (bake_1_to_2,)

    layout = Field[Members]()
    """The members of a `Layout`."""
    skeleton_digest = Field[str](stored_as="skeleton")
    stance_values = Field[list[float]](stored_as="stance")
    recipe_json = Field[str](stored_as="recipe")
    wind_digest = Field("", stored_as="wind")
    """Of the scene's wind then. 0.1 kept none."""
    causes = Field[Members]({})
    """For each other thing that it was made from, the digests that the tree's parts had of it."""

    @property
    def stance(self) -> Floats:
        """(3, 3) from the skeleton's space to the bake's."""
        return np.reshape(self.stance_values, (3, 3))

    @property
    def recipe(self) -> Recipe:
        """The plant's, when it was simulated."""
        return Recipe.from_json(self.recipe_json)
