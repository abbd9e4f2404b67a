"""How the year and the snow show, for numpy and node trees. `shaders/year.glsl` is its twin.

Dates are shares of the year from midwinter. Colours are linear.
"""

from math import tau
from typing import NamedTuple

from ...core.colours import LUMINANCE
from ...wind.maths import Maths, Value

TREE_SPREAD, LEAF_SPREAD = 0.028, 0.07
"""How far a tree strays from the scene's date, and a leaf from its tree's, at most."""
TREE_WAVES = ((0.83, 0.37, 0.11), (-0.29, 1.13, 0.19))
"""Radians a metre. Unlike a hash, they let a tree be moved without its leaves flickering."""
RAMP_START, RAMP_WIDTH, STATE = 2.5 / 64, 47 / 64, 58 / 64
"""Across a calendar: where its colours run from black to white, and where its state is."""
FULL_SIZE = 1.03
"""A leaf is whole a little early, so that no rounding clips its edge."""
TWIG_LIFT = 0.35
"""The power of a card's tint that its bare twigs take, out of the leaves' shade."""
SNOW_COLOUR = (0.86, 0.89, 0.93)
LIGHT_WAVES = ((1.71, -0.93, 0.061), (0.87, 2.29, 0.043))
WARMTH_WAVES = ((-1.33, 2.03, -0.037), (1.91, 0.59, 0.071))
"""Radians a metre of three waves, along X and along Y. Two part neighbours, and one drifts."""
WAVE_SHARES = (0.38, 0.38, 0.24)
LIGHTER, WARMER = 0.55, (0.6, 0.08, -0.35)
"""The most that a plant's colour changes by."""


class Term(NamedTuple):
    """When an organ is there. All zeros is always."""

    opens: Value
    grows: Value
    """How long it takes to reach its size."""
    lasts: Value
    drops: Value
    """How long it takes to go, at the end of that."""


SHADY = Term(0.25, 0.08, 0.68, 0.08)
"""When a crown shades its own wood."""


class Sample(NamedTuple):
    """Of an image."""

    rgb: Value
    alpha: Value


def delayed(m: Maths, year: Value, delay: Value) -> Value:
    """Plants keep closer together in spring than in autumn."""
    return year - delay * (m.sin(year * tau) * -0.3 + 0.7)


def own_year(m: Maths, year: Value, place: Value) -> Value:
    """For a plant that stands so many metres from the world's origin."""
    return delayed(m, year, own_delay(m, place))


def own_delay(m: Maths, place: Value) -> Value:
    first, second = (m.sin(m.dot(place, m.vector(*wave))) for wave in TREE_WAVES)
    return (first + second) * (TREE_SPREAD / 2)


def own_colour(m: Maths, colour: Value, foot: Value, variation: Value) -> Value:
    """Lighter or darker, and yellower or bluer, by where its plant stands. Greys keep their hue."""
    x, y, _ = m.components(foot)
    light, warmth = (
        m.dot(m.sin(m.vector(*along_x) * x + m.vector(*along_y) * y), m.vector(*WAVE_SHARES))
        for along_x, along_y in (LIGHT_WAVES, WARMTH_WAVES)
    )
    red, green, blue = m.components(colour)
    least, most = m.minimum(m.minimum(red, green), blue), m.maximum(m.maximum(red, green), blue)
    saturation = 1.0 - least / m.maximum(most, 1e-4)
    change = m.vector(*WARMER) * (warmth * saturation) + light * LIGHTER
    # A pale colour has little room to get lighter.
    return colour * (change * (variation * m.clamp(1.0 - most)) + 1.0)


def organ_size(m: Maths, year: Value, term: Term) -> Value:
    """From 0 to 1, at its plant's own year."""
    age = m.fract(year - term.opens)
    rising = age / m.maximum(term.grows, 1e-4)
    falling = (term.lasts - age) / m.maximum(term.drops, 1e-4)
    return m.maximum(m.clamp(m.minimum(rising, falling)), 1.0 - m.greater(term.lasts, 0.0))


def leaf_year(m: Maths, year: Value, lateness: Value, painted_lateness: Value) -> Value:
    """The row of the calendar for one leaf. The second lateness is 0.5 if it is not on a card."""
    return m.fract(delayed(m, year, (lateness * 2.0 + painted_lateness - 1.5) * LEAF_SPREAD))


def ramp_column(m: Maths, colour: Value) -> Value:
    """The column of the calendar for a colour of the summer's."""
    return brightness(m, colour) * RAMP_WIDTH + RAMP_START


def brightness(m: Maths, colour: Value) -> Value:
    return m.power(m.clamp(m.dot(colour, m.vector(*LUMINANCE))), 0.5)


def recoloured(colour: Value, ramp: Sample) -> Value:
    """A calendar holds the square roots of its colours, which suit eight bits."""
    return (ramp.rgb * ramp.rgb - colour) * ramp.alpha + colour


def is_leaf_shown(m: Maths, leaves: Value, state: Sample) -> Value:
    """1 where a painted leaf has opened this far, and has not fallen."""
    return m.greater(state.alpha * FULL_SIZE, m.components(leaves)[0])


def on_twigs(m: Maths, leaf: Sample, leaves: Value, state: Sample) -> Sample:
    """A card's colour and alpha: its leaves where they show, and elsewhere its bare twigs."""
    is_shown, twig = is_leaf_shown(m, leaves, state), state.rgb * state.rgb
    wood = m.components(leaves)[2]
    return Sample((leaf.rgb - twig) * is_shown + twig, (leaf.alpha - wood) * is_shown + wood)


def winter_light(m: Maths, year: Value, summer_light: Value) -> Value:
    """A factor on the wood's tint, which takes back the shade of leaves that are not there."""
    shadiness = organ_size(m, year, SHADY)
    light = m.maximum(summer_light, 0.3)
    return 1.0 / ((1.0 - light) * shadiness + light)


def snow_cover(m: Maths, snow: Value, upness: Value, colour: Value) -> Value:
    """From 0 to 1. `upness` is the normal's Z, and the texture's colour roughens the edge."""
    grain = m.sin(brightness(m, colour) * 23.0) * 0.1
    return m.clamp((m.power(snow, 0.5) * 1.02 + upness + grain - 1.12) * 7.0)


def under_snow(m: Maths, colour: Value, cover: Value) -> Value:
    return (m.vector(*SNOW_COLOUR) - colour) * cover + colour
