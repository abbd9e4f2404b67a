"""A species' dates, and the look-up tables that give its colours through the year.

A table's rows are the year, from the bottom. Across it go the colours that take the place of the
summer's, from black to white, with their weight for alpha. Then comes the state: the colour of
the twigs, and the size of the leaves.
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple, Self

import numpy as np

from ...core.arrays import Floats, mix
from ...core.colours import srgb, to_linear
from ...core.polylines import along
from ...wind.array_maths import ArrayMaths
from ..species.layers import Fruit, Layer
from ..species.traits import Traits
from ..textures.palette import palette, varied, within_one
from .formula import RAMP_START, RAMP_WIDTH, Term, brightness, organ_size

COLUMNS, ROWS, STATE_COLUMNS = 64, 256, 12
UNFOLDING, GREENING, TURNING, RIPENING = 0.06, 0.1, 0.035, 0.05
"""How long each takes."""
LEAF_DROP = 0.004
WITHERED = srgb("#6b4a2b")
BLUSH = 0.4
"""The share of a crown's colour that comes from the foot of the petals."""

ALWAYS = Term(0, 0, 0, 0)

Shades = Callable[[Floats], Floats]
"""From an sRGB colour to the (n, 3) shades that a picture has of it, darkest first."""


class Dates(NamedTuple):
    """Of a plant's middling leaf. It may fall after midwinter, at more than 1."""

    opens: float
    turns: float
    falls: float

    @classmethod
    def of(cls, traits: Traits) -> Self:
        leaf, flowers = traits.leaf, traits.flowers
        opens = leaf.opens
        if flowers.amount and flowers.before_leaves:
            opens = min(max(opens, flowers.ends - UNFOLDING / 2), leaf.turns - 2 * GREENING)
        return cls(opens, leaf.turns, leaf.turns + leaf.stays)

    @property
    def term(self) -> Term:
        return Term(self.opens, UNFOLDING, self.falls - self.opens, LEAF_DROP)


class ColourKey(NamedTuple):
    date: float
    colour: Floats | None
    """(3,) sRGB, or None for the summer's own."""


def sheds(traits: Traits) -> bool:
    """Whether the scene's year takes its leaves. Grass dies back, and stands."""
    return traits.follows_year and not traits.leaf.evergreen and traits.shape.habit != "GRASS"


def layer_term(layer: Layer) -> Term:
    """It is whole when it starts. One that is out all year has no term."""
    lasts = (layer.ends - layer.starts) % 1 if layer.ends - layer.starts < 1 else 1.0
    grows, drops = (0.04, LEAF_DROP) if isinstance(layer, Fruit) else (0.025, 0.015)
    lasts += grows + drops
    return Term(layer.starts - grows, grows, lasts, drops) if lasts < 1 else ALWAYS


def blossom_colour(traits: Traits) -> Floats:
    """(3,) sRGB, of a whole crown of it."""
    return mix(srgb(traits.flowers.colour), srgb(traits.flowers.centre_colour), np.array(BLUSH))


def crown_term(traits: Traits) -> Term:
    """For a crown that has no flowers of its own, and so stands for its blossom too."""
    leaves = Dates.of(traits).term
    if (
        not traits.flowers.is_blossom
        or (flowers := layer_term(traits.flowers)).opens > leaves.opens
    ):
        return leaves
    lasts = leaves.opens + leaves.lasts - flowers.opens
    return Term(flowers.opens, flowers.grows, lasts, leaves.drops) if flowers.lasts else leaves


def leaf_stages(traits: Traits, shows_blossom: bool = False) -> list[ColourKey]:
    """Empty if its colour never changes."""
    leaf, flowers, (opens, turns, falls) = traits.leaf, traits.flowers, Dates.of(traits)
    young, autumn = (palette(leaf, season, False)[0] for season in ("SPRING", "AUTUMN"))
    dead = autumn if traits.shape.habit == "GRASS" else mix(autumn, WITHERED, np.array(0.7))
    stages = [
        ColourKey(opens - TURNING, dead),
        ColourKey(opens, young),
        ColourKey(opens + UNFOLDING, young),
        ColourKey(opens + UNFOLDING + GREENING, None),
        ColourKey(turns - TURNING, None),
        ColourKey(turns, varied(autumn, 9, 0.95, 1.05)),
        ColourKey(turns + 0.45 * leaf.stays, autumn),
        ColourKey(turns + 0.8 * leaf.stays, varied(autumn, -8, 1.05, 0.92)),
        ColourKey(falls + TURNING / 2, dead),
    ] * (not leaf.evergreen)
    if not (shows_blossom and flowers.is_blossom):
        return stages
    first, last = layer_term(flowers).opens, flowers.ends
    blossom = [
        ColourKey(first, blossom_colour(traits)),
        ColourKey(last - TURNING, blossom_colour(traits)),
    ]
    others = stages or [ColourKey(first - TURNING, None), ColourKey(last + TURNING, None)]
    return blossom + [each for each in others if (each.date - first) % 1 > (last - first) % 1]


def fruit_stages(fruit: Fruit) -> list[ColourKey]:
    """Empty if it is always ripe."""
    if not (unripe := (fruit.ripens - fruit.starts) % 1):
        return []
    # It turns green again while there is none, well before the earliest cluster comes.
    green, opens = (
        srgb(fruit.unripe_colour),
        fruit.starts - min((fruit.starts - fruit.ends) % 1 / 2, 0.12),
    )
    ripening = fruit.ripens - min(RIPENING, unripe)
    stages = [ColourKey(opens, green), ColourKey(ripening, green), ColourKey(fruit.ripens, None)]
    return [*stages, ColourKey(opens - 0.01, None)]


def paint_calendar(
    stages: Sequence[ColourKey],
    summer: Floats,
    twig: Floats,
    term: Term = ALWAYS,
    shades_of: Shades | None = None,
) -> Floats:
    """(rows, columns, 4). `summer` is the sRGB colour that the stages' colours stand in for."""
    shades_of = shades_of or (lambda colour: colour[None])
    across = ((np.arange(COLUMNS) + 0.5) / COLUMNS - RAMP_START) / RAMP_WIDTH
    known = brightness(ArrayMaths(), to_linear(shades_of(summer)))[:, 0].clip(0.02, None)
    ramps = [_ramp(across.clip(0, 1), known, shades_of, stage.colour) for stage in stages]
    year, dates = (np.arange(ROWS) + 0.5) / ROWS, [stage.date for stage in stages]
    shares = [np.interp(year, dates, one, period=1) for one in np.eye(len(stages))]
    table: Floats = np.einsum("sr,scx->rcx", shares, ramps)
    table[..., :3] /= np.maximum(table[..., 3:], 1e-6)
    # Filtering would bring in the black of the rows that have no weight.
    has_weight = np.flatnonzero(table[:, 0, 3])
    nearest = np.abs(np.arange(ROWS)[:, None] - has_weight).argmin(axis=1)
    table[..., :3] = np.sqrt(table[has_weight[nearest], :, :3])
    table[:, -STATE_COLUMNS:, :3] = np.sqrt(to_linear(twig))
    table[:, -STATE_COLUMNS:, 3] = organ_size(ArrayMaths(), year, term)[:, None]
    return table.astype(np.float32)


def _ramp(across: Floats, known: Floats, shades_of: Shades, colour: Floats | None) -> Floats:
    """(columns, 4) linear. Past the shades that are `known`, colours dim and brighten in step."""
    if colour is None:
        return np.zeros((len(across), 4))
    shades = to_linear(shades_of(colour)) / known[:, None] ** 2
    ratio = along(known, shades, across)
    return np.column_stack([within_one(ratio * across[:, None] ** 2), np.ones(len(across))])
