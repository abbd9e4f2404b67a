"""The motion that a low-poly crown lacks, having no twigs or sprays to trail in the wind.

Its limbs bend further than life, and each solid rocks about the wood that it holds, so none can
come off.
"""

from dataclasses import replace

import numpy as np

from ...core.arrays import UP, unit
from ...core.spirals import GOLDEN_ANGLE, compass
from .habit import Habit
from .solids import Solids

SUPPLENESS = (1.0, 3.0, 3.0)
"""How many times as far the trunk, the limbs and the branches bend."""
SHORTEST_SPRAY = 0.55
"""Of the plant's height. A solid rocks as a spray does, and a longer one is firmer."""
CURTAIN_FLARE, TIER_FLARE = 0.55, 0.9
"""The slope at which such a spray leaves the plumb line. The higher, the firmer."""


def supple(solids: Solids) -> Solids:
    """For the wood and for all that it carries alike."""
    return replace(solids, binding=replace(solids.binding, free=solids.binding.free * SUPPLENESS))


def rocking(habit: Habit, solids: Solids) -> Solids:
    """Masses nod downwind. Curtains and tiers hang, so their hems go that way."""
    # A large one turns less, so that its outline moves no further.
    length = np.sqrt(2 * solids.boxes[1].max(axis=1) * habit.height)
    length, way = np.maximum(length, SHORTEST_SPRAY * habit.height), UP
    if habit.is_tiered or habit.weeps:
        side = compass(GOLDEN_ANGLE * np.arange(len(length)))
        way = unit(side * (TIER_FLARE if habit.is_tiered else CURTAIN_FLARE) - UP)
    return replace(solids, binding=replace(solids.binding, heading=way * length[:, None]))
