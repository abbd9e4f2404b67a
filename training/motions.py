"""Generated motion: a driver for each kind, and a simulated body that springs after it."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from acron_wind.arrays import TAU, UP, Floats, cross, dot, norm, smoothstep, unit
from acron_wind.motion.learned.proxy import Proxy, long_axis

from .labels import AXES, HEADINGS, TURNS, Label

SUBSTEPS = 3
GAINS = {"gentle": (0.35, 0.55), "": (0.6, 0.9), "strong": (1.0, 1.25)}
_STATIONS = np.linspace(0, 1, 13)
"""Along a bent shape."""


@dataclass(frozen=True)
class Act:
    """One clip's random choices."""

    point: Floats
    label: Label
    random: np.random.Generator
    time: Floats
    """(steps, 1) from 0 to 1."""
    gain: float

    @property
    def height(self) -> Floats:
        """(points,) from 0 to 1."""
        return self.share(UP)

    def share(self, axis: Floats) -> Floats:
        along = dot(self.point, axis)
        share: Floats = (along - along.min()) / max(np.ptp(along), 1e-6)
        return share

    def extent(self, axis: Floats) -> float:
        return float(np.ptp(dot(self.point, axis)))

    def heading(self) -> Floats:
        known = HEADINGS | AXES
        name = self.label.direction or self.random.choice(list(HEADINGS))
        heading: Floats = np.array(known[name], float) * (
            self.random.choice([-1, 1]) if name in AXES else 1
        )
        return heading

    def turn(self) -> float:
        return float(TURNS.get(self.label.direction) or self.random.choice([-1, 1]))

    def phase(self) -> Floats:
        cycles = {"slow": 1, "": 2, "quick": 3}[self.label.tempo]
        return TAU * (cycles - (not self.label.tempo and self.random.random() < 0.3)) * self.time

    def ramp(self) -> Floats:
        end = {"slow": 0.95, "": 0.65, "quick": 0.3}[self.label.tempo]
        return smoothstep(0, end * self.random.uniform(0.85, 1), self.time)


def rotated(vectors: Floats, axis: Floats, angle: Floats) -> Floats:
    along = dot(vectors, axis)[..., None] * axis
    turned: Floats = (vectors - along) * np.cos(angle)[..., None]
    return turned + along + cross(axis, vectors) * np.sin(angle)[..., None]


def bent(act: Act, axis: Floats, towards: Floats, slope: Floats) -> Floats:
    """With its spine along `axis` turned by (steps, stations) radians, and keeping its length."""
    share, hinge = act.share(axis), cross(axis, towards)
    low = act.point[share < 0.15].mean(axis=0)
    root, length = low + axis * (dot(act.point, axis).min() - low @ axis), act.extent(axis)
    strides = (
        rotated(axis, hinge, (slope[:, 1:] + slope[:, :-1]) / 2) * length / (len(_STATIONS) - 1)
    )
    spine = np.pad(np.cumsum(strides, axis=1), ((0, 0), (1, 0), (0, 0)))
    blend = np.maximum(1 - np.abs(share[:, None] - _STATIONS) * (len(_STATIONS) - 1), 0)
    offset = act.point - root - axis * (share * length)[:, None]
    moved: Floats = root + blend @ spine + rotated(offset, hinge, slope @ blend.T)
    return moved


def leaning(act: Act, axis: Floats, towards: Floats, angle: Floats) -> Floats:
    """A stout shape cannot bend far without stretching, so it tips on its base instead."""
    stoutness = act.extent(towards) / max(act.extent(axis), 1e-6)
    angle = angle / max(stoutness, 1) ** 0.5
    supple = min(0.35 / (stoutness * np.abs(angle).max() + 1e-6), 1)
    profile = supple * _STATIONS ** act.random.uniform(0.6, 1.3) + (1 - supple) * 0.7
    return bent(act, axis, towards, angle * profile)


def _rocking(act: Act, axis: Floats, angle: float) -> Floats:
    phase = act.phase()
    wave = 0.75 * (1 - np.cos(phase)) if act.label.direction in HEADINGS else np.sin(phase)
    return leaning(act, axis, act.heading(), angle * act.gain * wave)


def sway(act: Act) -> Floats:
    return _rocking(act, UP, 0.42)


def swing(act: Act) -> Floats:
    return _rocking(act, -UP, 0.48)


def bend(act: Act) -> Floats:
    return leaning(act, UP, act.heading(), 0.9 * act.gain * act.ramp())


def twist(act: Act) -> Floats:
    middle, width = act.point.mean(axis=0), max(act.extent(long_axis(act.point)), 0.3)
    angle = act.gain * min(0.9 * act.extent(UP) / width, 1.4) * act.turn()
    wave = act.ramp() if act.random.random() < 0.6 else (1 - np.cos(act.phase())) / 2
    placed: Floats = middle + rotated(act.point - middle, UP, angle * wave * act.height)
    return placed


def spin(act: Act) -> Floats:
    middle, turns = act.point.mean(axis=0), 2 if act.label.tempo == "quick" else 1
    placed: Floats = middle + rotated(
        act.point - middle, UP, act.turn() * TAU * turns * act.time + 0 * act.height
    )
    return placed


def shake(act: Act) -> Floats:
    wave = np.sin(TAU * (4 if act.label.tempo == "slow" else 5) * act.time)
    firmness = act.random.uniform(0.3, 1)
    reach = (
        0.1
        * act.gain
        * (firmness + (1 - firmness) * act.height * (act.label.direction != "vertically"))
    )
    placed: Floats = act.point + (wave * reach)[..., None] * act.heading()
    return placed


def droop(act: Act) -> Floats:
    """What sticks out sags. A shape with nothing that does hangs its head."""
    amount, middle = act.gain * act.ramp(), act.point.mean(axis=0)
    out = (act.point - middle) * (1 - UP)
    reach, tall = norm(out).max(), act.extent(UP)
    if reach < 0.2 * tall:
        return bent(act, UP, act.heading(), 2.3 * amount**0.6 * smoothstep(0.35, 0.9, _STATIONS))
    angle = amount * 0.55 * norm(out) / reach
    sagged = out * np.cos(angle)[..., None] - UP * (norm(out) * np.sin(angle))[..., None]
    placed: Floats = act.point - out + sagged - UP * (0.1 * amount * tall * act.height)[..., None]
    return placed


def bounce(act: Act) -> Floats:
    lift, base = np.abs(np.sin(act.phase() / 2)), act.point[:, 2].min()
    squash = 0.07 * act.gain * np.cos(act.phase()) * -smoothstep(0.6, 0, lift)
    moved = act.point + UP * (0.7 * act.gain * lift + squash * (act.point[:, 2] - base))[..., None]
    placed: Floats = moved + (
        0.9 * act.time[..., None] * act.heading() if act.label.direction else 0
    )
    return placed


def _wave(act: Act, is_pinned: bool) -> Floats:
    """It travels from the heavier end, and grows."""
    axis = long_axis(act.point)
    aside, is_upright = cross(UP, axis), act.extent(UP) > 1.5 * act.extent(axis)
    axis = UP if is_upright else axis * (1 if act.share(axis).mean() < 0.503 else -1)
    girth = act.extent(aside) / act.extent(axis)
    lag = act.random.uniform(4, 5.5) * _STATIONS
    angle = min(0.6 * act.gain, 0.11 / (girth + 1e-6)) * (0.3 + 0.7 * _STATIONS)
    moved = bent(act, axis, aside, angle * np.sin(act.phase() - lag))
    drift: Floats = (moved - act.point).mean(axis=1, keepdims=True)
    return moved - drift * (not (is_pinned or is_upright))


def flap(act: Act) -> Floats:
    """Wings beat. An upright sheet has none, and ripples as a flag does."""
    axis, middle = long_axis(act.point), act.point.mean(axis=0)
    if act.extent(cross(UP, axis)) < 0.1 * act.extent(UP) or act.extent(axis) < 0.5 * act.extent(
        UP
    ):
        return _wave(act, is_pinned=True)
    out = dot(act.point - middle, axis)
    share = np.abs(out) / np.abs(out).max()
    angle = 0.65 * act.gain * smoothstep(0, 0.6, share) * np.sin(act.phase() - 0.7 * share)
    angle *= min(0.35 * act.extent(axis) / max(act.extent(UP), 1e-6), 1) ** 0.5
    wing = (out * (np.cos(angle) - 1))[..., None] * axis + (np.abs(out) * np.sin(angle))[
        ..., None
    ] * UP
    placed: Floats = act.point + wing - 0.3 * wing.mean(axis=1, keepdims=True)
    return placed


def swim(act: Act) -> Floats:
    return _wave(act, is_pinned=False)


DRIVERS: dict[str, Callable[[Act], Floats]] = {
    driver.__name__: driver
    for driver in (sway, swing, bend, twist, spin, shake, droop, bounce, flap, swim)
}


def animate(proxy: Proxy, label: Label, frames: int, random: np.random.Generator) -> Floats:
    """(frames, points, 3) offsets. A motion that repeats would go on from the last to the first."""
    point, steps = proxy.position.astype(float), frames * SUBSTEPS
    act = Act(
        point,
        label,
        random,
        np.arange(steps)[:, None] / steps,
        random.uniform(*GAINS[label.strength]),
    )
    target = DRIVERS[label.kind](act) - point
    if label.kind not in ("spin", "shake"):
        core = norm(point - point.mean(axis=0))
        target = _sprung(target, random.uniform(0.05, 0.25) * (core / core.max()) ** 2)
    placed: Floats = _unstretched(proxy, point + target[::SUBSTEPS]) - point
    return placed


def _sprung(target: Floats, looseness: Floats) -> Floats:
    """Each point follows on a damped spring, softer the further out it is, so that ends trail."""
    repeats = norm(target[-1] - target[0]).mean() < 3 * norm(np.diff(target, axis=0)).mean()
    inertia, drag = (16 * looseness**2)[:, None] * 4, (4 * looseness)[:, None]
    now = before = target[0]
    moved = np.empty_like(target)
    for step in range(-12 * repeats, len(target)):
        now, before = (
            (target[step] + inertia * (2 * now - before) + drag * now) / (1 + inertia + drag),
            now,
        )
        moved[step] = now
    return moved


def _unstretched(proxy: Proxy, moved: Floats) -> Floats:
    """Edges that have changed by over a tenth are drawn back."""
    a, b = np.nonzero(np.triu(proxy.adjacency, 1))
    rest, spread = (
        norm(proxy.position[a] - proxy.position[b]),
        np.zeros((len(proxy.position), len(a)), "f"),
    )
    spread[a, np.arange(len(a))], spread[b, np.arange(len(a))] = -1, 1
    spread /= np.abs(spread).sum(axis=1, keepdims=True).clip(2)
    moved = moved.astype(np.float32)
    for _ in range(3):
        edge = moved[:, a] - moved[:, b]
        excess = norm(edge) - np.clip(norm(edge), 0.9 * rest, 1.1 * rest)
        moved += spread @ (unit(edge) * excess[..., None])
    return moved
