"""Where a forest's plants may stand, and how they are grown and shown."""

from dataclasses import dataclass

from ..core.parameters import Section, choice, flag, number, whole
from ..trees.meshing.switches import FIRST_SWITCH
from ..trees.styles import MESHERS

MOST_TREES = 2_000_000
TIGHTEST = 0.1
"""The spacing below which trunks would touch, and trees are left out instead."""
UPRIGHT, STEEP = 1.5708, 0.785398
"""Radians: a wall, and the slope above which a new forest has no trees."""
FARTHEST = 10_000.0
"""Metres of altitude, up or down, that stand for no limit."""
HEAD_HEIGHT = 2.5
"""Metres. A crown that is higher may hang over a path."""
LAYERS = ("CANOPY", "UNDERSTOREY", "GROUND_COVER")
"""Each gives way to the stems of those before it."""
AGES = (1.0, 0.7, 0.85, 0.5, 1.2, 0.6, 0.92, 0.78)
"""Of each kind's prototypes, over the kind's own age."""
WOODLAND = 0.7
"""The `woodland` of the trees inside a stand."""


@dataclass(frozen=True)
class Scatter(Section):
    count: int = whole(1000, 1, MOST_TREES, "Set how many trees there are", (1, 20_000))
    seed: int = whole(1, 0, 2**31 - 1, "Pick another arrangement", (1, 1000))
    spacing: float = number(
        0.6, TIGHTEST, 5, "Keep trunks apart: at 1, crowns just touch", "", (TIGHTEST, 1.5)
    )
    size_variation: float = number(0.2, 0, 0.6, "Vary each tree's scale by up to this share")
    amount: str = choice(
        ("COUNT", "DENSITY"), "Choose which stays the same when the rules or the ground change"
    )
    per_hectare: float = number(
        100, 0, 1e8, "Set how many plants a hectare holds, where no rule thins them", "", (0, 1000)
    )
    clear_low_crowns: bool = flag(
        "Let only the branches above head height reach over what the forest keeps off", True
    )


@dataclass(frozen=True)
class Rules(Section):
    """Of a forest, or of one kind in it. A plant must pass both."""

    max_slope: float = number(UPRIGHT, 0, UPRIGHT, "Plant nothing on steeper ground", "rad")
    min_altitude: float = number(
        -FARTHEST, -FARTHEST, FARTHEST, "Plant nothing below this height in the scene", "m"
    )
    max_altitude: float = number(
        FARTHEST, -FARTHEST, FARTHEST, "Plant nothing above this height in the scene", "m"
    )
    altitude_fade: float = number(
        0, 0, FARTHEST, "Thin the plants out over this height, inside each limit", "m", (0, 100)
    )
    clumping: float = number(0, 0, 1, "Gather the plants in groves: higher leaves barer glades")
    clump_size: float = number(
        4, 0.5, 1000, "Set how many crowns wide a grove or a glade is", "", (1, 20)
    )
    path_width: float = number(
        4, 0, 1000, "Keep this width clear along each curve, times its points' radius", "m", (0, 20)
    )
    margin: float = number(
        0, 0, 1000, "Keep stems this much further from all that they keep off", "m", (0, 20)
    )


@dataclass(frozen=True)
class KindRole(Section):
    """Of one kind, in its forest's mix."""

    share: float = number(
        1, 0, 1e9, "Weigh this kind against the others: higher plants more of it", "", (0, 10)
    )
    layer: str = choice(
        ("AUTO", *LAYERS), "Choose whose crowns it keeps clear of. Auto goes by its height"
    )
    size: float = number(1, 0.01, 100, "Scale every plant of this kind", "", (0.1, 2))


@dataclass(frozen=True)
class Reach(Section):
    """For a forest that keeps near an object."""

    reach: float = number(
        100, 0.1, 100_000, "Thin the plants out to none this far from the object", "m", (5, 500)
    )


@dataclass(frozen=True)
class Rows(Section):
    """For a forest that is planted along a curve."""

    rows: int = whole(2, 1, 1000, "Set how many rows run side by side", (1, 10))
    row_gap: float = number(12, 0.01, 1000, "Set the distance between rows", "m", (1, 30))
    row_step: float = number(10, 0.01, 1000, "Set the distance along a row", "m", (1, 30))
    row_jitter: float = number(0, 0, 1, "Let each plant stray: at 1, by up to half a step")


@dataclass(frozen=True)
class PrototypeSettings(Section):
    """The prototypes that each kind in the mix gets."""

    variants: int = whole(3, 1, len(AGES), "Grow this many of each kind, at different ages")
    detail: str = choice(
        ("MOBILE", "GAME", "FILM"), "Choose how finely near trees are meshed", "GAME"
    )
    style: str = choice(tuple(MESHERS), "Choose the species' look. Your own plants keep theirs")
    woodland_form: bool = flag(
        "Give the trees inside a stand long trunks and small crowns, and leave its edge full", True
    )


@dataclass(frozen=True)
class Display(Section):
    lod_distance: float = number(
        FIRST_SWITCH, 0.1, 1000, "Keep the finest level this many tree heights away", "", (1, 10)
    )
    near_trees: int = whole(
        12, 0, 500, "Sway this many trees in full where the GPU cannot: higher is slower", (0, 100)
    )
    flutter: float = number(
        1.0, 0, 10, "Scale this forest's flutter: higher turns more", "", (0, 4)
    )
    colour_variation: float = number(
        0.5, 0, 1, "Vary the colour from plant to plant: higher sets them further apart"
    )
