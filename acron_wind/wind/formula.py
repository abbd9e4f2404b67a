"""The air and the swing that it gives, for anything that does arithmetic: numpy or node sockets.

`shaders/wind.glsl` is its twin, and the tests run one against the other.
Every product that is rounded to a cycle count is exact in float32, or rounded once, so that the
twins never round different ways.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from math import copysign
from typing import NamedTuple

from .maths import Maths, Value

MODES = 3
"""Of the small-angle form: a trunk's, a limb's and a branch's."""
CLOCK_SECONDS = 720.0
"""With looping off, every partial repeats after this long. It divides an engine clock's hour."""
REFERENCE_SPEED = 6.0
"""At this many m/s and gust 0.6, a bend weight is about the furthest its vertex goes, in metres."""
BEND_EXPONENT = 1.35
"""Under the square, as leaves fold away."""
GALE_SPEED = 12.0
GALE_LEAN, GALE_SWING = 1.65, 0.5
"""Past that many m/s the exponents rise by these, so that a storm holds a tree bowed."""
FLUTTER_HALF_SPEED = 30.0
"""Flutter levels off in strong wind, and is half way there at this many m/s."""
MAX_FLUTTER_HZ = 9.0
LEAN = 0.55
SWING = 0.27
MEAN_LEAN = LEAN * 0.7
"""A mode's mean motion at the reference speed and gust 0.6."""
FASTEST_AIR = 60.0
"""m/s, however strong the local winds."""
GUST_DEPTH = 0.6
"""How far a gust front raises and lowers the motion, at gust 1."""

GRASS_DAMPING = 0.125
GRASS_SLOPE = 0.3
"""About the furthest that the tip of a stalk goes, over its height, at the reference speed."""

GUST_WAVES = ((31, 6), (-12, 49), (52, 55), (-78, 61))
"""Cycles in GUST_TILE metres along X and Y, of the waves that the air carries past the trees."""
GUST_TILE = 4096.0


Triple = tuple[float, float, float]


class Partials(NamedTuple):
    """Three sine waves, since a vector's three cost a node tree or a GPU no more than one."""

    detune: Triple
    """Distance from the mode's frequency, in damping ratios."""
    downwind: Triple
    """Amplitudes, as are the next two."""
    crosswind: Triple
    upwards: Triple
    cycles: Triple
    """With the next three, these make a phase."""
    cycles_a_hertz: Triple
    """Few enough bits that the product is exact."""
    cycles_in_64_metres: tuple[Triple, Triple, Triple]
    """For each wave, along X, Y and Z. No direction leaves all the waves unchanged."""
    cycles_a_seed: Triple


PARTIALS = (
    Partials(
        (0.0, -0.75, 1.0),
        (1.0, 0.62, 0.58),
        (0.0, 0.35, -0.32),
        (0.25, -0.35, 0.4),
        (0.0, 0.0, 0.0),
        (317.0, 761.0, 1223.0),
        ((5, 6, 3), (-8, 10, -7), (-9, 0, 12)),
        (1.0, 2.0, 3.0),
    ),
    Partials(
        (0.0, -2.0, 2.5),
        (0.0, 0.4, 0.36),
        (0.35, -0.25, 0.22),
        (0.0, 0.2, -0.25),
        (0.25, 0.0, 0.0),
        (317.0, 1847.0, 2539.0),
        ((5, 6, 3), (3, -16, 9), (12, 7, -15)),
        (1.0, 5.0, 7.0),
    ),
)
"""A damped oscillator's spectrum in five lines, which damping spreads apart. The middle one comes
again crosswind, a quarter cycle later, so that a stem circles."""


@dataclass(frozen=True)
class Air:
    """The wind at one moment, in world space with Z up."""

    time: Value
    speed: Value
    gust: Value
    downwind: Value
    """A level unit vector."""
    travel: Value
    """Metres that the air has moved since time 0: the integral of its velocity."""
    flutter: Value
    loop_seconds: Value
    local_winds: Callable[[Maths, Value], Value] | None = None
    """The m/s that they add at a place."""


@dataclass(frozen=True)
class Stand:
    """How a tree stands in the world: the columns of its object-to-world matrix."""

    x_axis: Value
    y_axis: Value
    z_axis: Value
    place: Value
    seed: Value
    """Shifts the phases. It lets an engine set apart two instances that share a place."""


@dataclass(frozen=True)
class Stir:
    """One tree at one moment. Vectors are in object space."""

    period: Value
    turn: Value
    """How much of the period has passed, 0 to 1."""
    tempo: Value
    """One over the tree's scale."""
    phases: tuple[Value, ...]
    """A vector for each of the PARTIALS."""
    to_object: tuple[Value, ...]
    """The rows of the matrix that takes a direction from the world, and keeps its length."""
    crosswind: Value
    up: Value


class Gust(NamedTuple):
    """The air at one place of a tree."""

    downwind: Value
    """In object space."""
    lean: Value
    swing: Value
    flutter: Value


def period_of(m: Maths, loop_seconds: Value) -> Value:
    return loop_seconds + (1.0 - m.greater(loop_seconds, 0.0)) * CLOCK_SECONDS


def stir(m: Maths, air: Air, stand: Stand) -> Stir:
    period = period_of(m, air.loop_seconds)
    axes = (stand.x_axis, stand.y_axis, stand.z_axis)
    x, y, z = (m.maximum(m.dot(axis, axis), 1e-12) for axis in axes)
    scale = (m.power(x, 0.5) + m.power(y, 0.5) + m.power(z, 0.5)) / 3.0
    rows = [axis * (scale / square) for axis, square in zip(axes, (x, y, z), strict=True)]
    up = m.vector(0.0, 0.0, 1.0)
    return Stir(
        period=period,
        turn=(air.time - m.floor(air.time / period) * period) / period,
        tempo=m.floor(256.0 / scale + 0.5) / 256.0,
        phases=_tree_phases(m, stand.place, stand.seed),
        to_object=tuple(rows),
        crosswind=_times(m, rows, m.cross(up, air.downwind)),
        up=_times(m, rows, up),
    )


def _tree_phases(m: Maths, place: Value, seed: Value) -> tuple[Value, ...]:
    """They change smoothly as a tree is moved."""
    return tuple(
        _times(m, [m.vector(*(n / 64 for n in row)) for row in each.cycles_in_64_metres], place)
        + (m.vector(*each.cycles_a_seed) * seed + m.vector(*each.cycles))
        for each in PARTIALS
    )


def wind_pressure(m: Maths, speed: Value) -> Value:
    """1 at the reference speed."""
    return m.power(speed / REFERENCE_SPEED, BEND_EXPONENT) * gale_factor(m, speed, GALE_LEAN)


def gale_factor(m: Maths, speed: Value, exponent: float) -> Value:
    return m.power(m.maximum(speed / GALE_SPEED, 1.0), exponent)


def surge_at(m: Maths, period: Value, turn: Value, air: Air, place: Value) -> Value:
    """Above 1 in a gust, at a place in the world. `turn` is the share of the period gone by."""
    # In a loop, the gusts of this pass fade into those of the one before.
    lap = air.downwind * (air.speed * period)
    upwind = place - lap * turn
    looped = gust_front(m, upwind) * (1.0 - turn) + gust_front(m, upwind + lap) * turn
    front = m.choose(air.loop_seconds, gust_front(m, place - air.travel), looped)
    return front * (air.gust * GUST_DEPTH) + 1.0


def gust_at(m: Maths, now: Stir, air: Air, place: Value) -> Gust:
    """At a place in the world."""
    surge = surge_at(m, now.period, now.turn, air, place)
    velocity = air.downwind * air.speed
    if air.local_winds:
        velocity = air.local_winds(m, place) + velocity
    speed = m.minimum(m.length(velocity), FASTEST_AIR)
    pressure = wind_pressure(m, speed)
    return Gust(
        downwind=_times(m, now.to_object, m.normalize(velocity)),
        lean=surge * (pressure * (1.0 - air.gust * 0.5) * LEAN),
        swing=surge * (pressure * gale_factor(m, speed, GALE_SWING - GALE_LEAN) * air.gust * SWING),
        flutter=surge * (air.flutter * speed / (speed + FLUTTER_HALF_SPEED)),
    )


def mode_motion(
    m: Maths,
    now: Stir,
    gust: Gust,
    hertz: Value,
    damping: Value,
    heave: Value = 1.0,
    lag: Value | None = None,
    is_brief: bool = False,
) -> Value:
    """A mode's motion for a weight of 1, in object space, `lag` cycles late.

    Limbs heave, and a trunk does not. A brief one has only the first three partials.
    """
    cycles = _cycles(m, now, hertz)
    spread, parts = cycles * damping, []
    for each, phases in zip(PARTIALS[: 1 if is_brief else None], now.phases, strict=False):
        apart = m.floor(m.vector(*map(abs, each.detune)) * spread + 1.0)
        counts = apart * m.vector(*(copysign(bool(side), side) for side in each.detune)) + cycles
        angles = counts * now.turn + m.fract(m.vector(*each.cycles_a_hertz) * hertz) + phases
        waves = m.wave(angles if lag is None else angles - lag)
        ways = each.downwind, each.crosswind, each.upwards
        parts.append([m.dot(waves, m.vector(*amplitudes)) for amplitudes in ways])
    downwind, crosswind, upwards = (
        sum(others, first) for first, *others in zip(*parts, strict=True)
    )
    across = now.crosswind * crosswind + (now.up * heave) * upwards
    return across * gust.swing + gust.downwind * (downwind * gust.swing + gust.lean)


def quiver(m: Maths, now: Stir, phase: Value, hertz: Value) -> Value:
    """Half the angle of a leaf's flutter, in two partials, for a weight and a strength of 1."""
    cycles = m.floor(m.minimum(hertz * now.tempo, MAX_FLUTTER_HZ) * now.period + 0.5)
    counts = m.maximum(m.floor(m.vector(1.0, 0.625, 0.0) * cycles + 0.5), 1.0)
    # Large multiples give two leaves of nearly one phase different axes and second partials.
    angles = counts * now.turn + (m.vector(1.0, 14.0, 0.0) * phase + now.phases[0])
    return m.dot(m.wave(angles), m.vector(0.5, 0.25, 0.0))


def flutter_axis(m: Maths, phase: Value) -> Value:
    return m.wave(m.vector(37.0, 37.0, 101.0) * phase + m.vector(0.0, 0.25, 0.0))


def flutter_phase(m: Maths, anchor: Value, hertz: Value) -> Value:
    """0 to 1, in 1024ths. An export leaves it out, and a shader works it out again, exactly."""
    cycles = m.dot(m.fract(anchor * m.vector(7.375, 11.625, 5.875)), m.vector(1.0, 1.0, 1.0))
    return m.floor(m.fract(cycles + m.fract(hertz * 97.0)) * 1024.0) / 1024.0


def grass(m: Maths, air: Air, place: Value, height: Value, plant_height: Value) -> Value:
    """The world offset of a point on a plant without a skeleton, at `height` above its foot."""
    tall, rise = m.maximum(plant_height, 0.01), m.maximum(height, 1e-6)
    axes = m.vector(1.0, 0.0, 0.0), m.vector(0.0, 1.0, 0.0), m.vector(0.0, 0.0, 1.0)
    now = stir(m, air, Stand(*axes, place * m.vector(1.0, 1.0, 0.0), 0.0))
    gust = m.share(gust_at, now, air, place)
    motion = mode_motion(m, now, gust, grass_hertz(m, tall), GRASS_DAMPING, heave=0.0)
    # The stalk tips over and keeps its length, so a gale lays it flat and no further.
    slope = motion * m.vector(1.0, 1.0, 0.0) * (rise / tall * GRASS_SLOPE)
    return (m.normalize(slope + now.up) - now.up) * rise


def grass_hertz(m: Maths, plant_height: Value) -> Value:
    return m.floor(64.0 / m.maximum(plant_height, 0.25) + 1.0) / 64.0


def _times(m: Maths, rows: Iterable[Value], vector: Value) -> Value:
    return m.vector(*(m.dot(row, vector) for row in rows))


def _cycles(m: Maths, now: Stir, hertz: Value) -> Value:
    """The whole number of cycles in the period that comes nearest to a frequency."""
    return m.maximum(m.floor(hertz * now.tempo * now.period + 0.5), 1.0)


def gust_front(m: Maths, place: Value) -> Value:
    """-1 in a lull to 1 in a gust."""
    *three, last = (
        m.dot(place, m.vector(x / GUST_TILE, y / GUST_TILE, 0.0)) for x, y in GUST_WAVES
    )
    share = 1 / len(GUST_WAVES)
    return m.wave(last) * share + m.dot(m.wave(m.vector(*three)), m.vector(share, share, share))
