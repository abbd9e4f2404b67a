"""From the model's few frames to a shot of any length."""

import numpy as np

from ..core.arrays import TAU, Floats, norm, smoothstep
from ..rig.fitting import fit_rigid
from .settings import Prompting
from .splines import through

EASE_SECONDS = 0.25
SEAM = 2.0
"""A motion repeats if its last frame is within so many of its usual strides of its first."""


def played(motion: Floats, frames: int, fps: float, settings: Prompting) -> Floats:
    """(frames, points, 3) offsets, at the motion's own pace. Unless it loops, it starts at rest."""
    time, count = np.arange(frames) / fps, len(motion)
    passes: Floats = time / settings.seconds
    if settings.loop:
        passes = in_whole_cycles(passes)
    drift = (motion[-1] - motion[0]).mean(axis=0) * [1, 1, 0] * count / (count - 1)
    travel = 0 * drift if _repeats(motion) else drift
    on_the_spot = motion - travel * np.arange(count)[:, None, None] / count
    if _repeats(on_the_spot):
        offsets = _periodic(on_the_spot, passes)
        offsets += 0 if settings.loop else travel * passes[:, None, None]
    else:
        there_and_back = 1 - np.abs(2 * time / time[-1] - 1)
        once = time / min(settings.seconds, time[-1])
        offsets = _once(motion, smoothstep(0, 1, there_and_back) if settings.loop else once)
    return offsets if settings.loop else _from_rest(offsets, time)


def stretched(motion: Floats, frames: int, fps: float, loop: bool) -> Floats:
    """Over the whole shot, as its guides were."""
    share = np.linspace(0, 1, frames)
    offsets = _from_rest(_once(motion, share), np.arange(frames) / fps)
    return offsets - offsets[-1] * smoothstep(0.7, 1, share)[:, None, None] if loop else offsets


def steadied(rest: Floats, motion: Floats) -> Floats:
    """One that turns right round is retimed to turn evenly, since the eye catches any lurch."""
    passes = np.linspace(0, 1, 8 * len(motion) + 1)
    turn, _ = fit_rigid(rest, rest + _periodic(motion, passes), np.ones(len(rest)))
    yaw = np.unwrap(np.arctan2(turn[:, 0, 1], turn[:, 0, 0]))
    if abs(yaw[-1] - yaw[0]) < np.pi:
        return motion
    share = np.maximum.accumulate((yaw - yaw[0]) / (yaw[-1] - yaw[0]))
    return _periodic(motion, np.interp(np.arange(len(motion)) / len(motion), share, passes))


def in_whole_cycles(cycles: Floats) -> Floats:
    """(frames,) cycles done, at the nearest pace that ends on a whole one."""
    paced: Floats = cycles * (max(round(cycles[-1]), 1) / cycles[-1])
    return paced


def fading(time: Floats) -> Floats:
    """(frames,) from 1 to 0, for taking a motion's first pose out of its start."""
    return smoothstep(min(EASE_SECONDS, time[-1]), 0, time)


def _repeats(motion: Floats) -> bool:
    strides = norm(np.diff(motion, axis=0)).mean(axis=1)
    return bool(norm(motion[-1] - motion[0]).mean() < SEAM * np.quantile(strides, 0.7))


def _once(motion: Floats, share: Floats) -> Floats:
    return through(np.linspace(0, 1, len(motion)), motion, share.clip(0, 1))


def _periodic(motion: Floats, passes: Floats) -> Floats:
    """By its Fourier series, which keeps a quick spin round and a shake at its full reach."""
    waves = np.exp(1j * TAU * np.outer(passes, np.fft.fftfreq(len(motion), 1 / len(motion))))
    blend = (waves @ np.fft.fft(np.eye(len(motion)))).real / len(motion)
    return np.tensordot(blend, motion, 1)


def _from_rest(offsets: Floats, time: Floats) -> Floats:
    eased: Floats = offsets - offsets[0] * fading(time)[:, None, None]
    return eased
