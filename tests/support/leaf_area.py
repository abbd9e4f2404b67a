"""How much leaf a tree has, to compare with the leaf areas that foresters measure."""

import numpy as np

from acron_wind.skeleton import Skeleton
from acron_wind.trees.growth.fronds import PANELS
from acron_wind.trees.meshing.canopy import MODELLED_SPRAYS, OwnOrgan, opaque_share
from acron_wind.trees.meshing.fans import UNFOLDED
from acron_wind.trees.species.traits import Traits
from acron_wind.trees.textures import LEAF
from acron_wind.trees.textures.atlas import seasonal_spray


def leaf_area(traits: Traits, skeleton: Skeleton) -> float:
    """m² of one side of the leaves, as Film detail models them."""
    leaf, season = traits.leaf, traits.season
    sprays = [seasonal_spray(leaf, variant, season) for variant in range(MODELLED_SPRAYS)]
    squares = np.mean([(spray.leaf_length**2).sum() for spray in sprays])
    opaque = opaque_share(traits, OwnOrgan(), (LEAF,))
    if leaf.is_winged:
        squares = PANELS * leaf.spray_width * np.sin(np.radians(leaf.angle))
    elif leaf.is_fan:
        squares = UNFOLDED
    return float(opaque * squares * (skeleton.organs.leaves.size**2).sum())
