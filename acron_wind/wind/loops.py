"""Choosing a loop length. In a loop, every stem makes a whole number of swings."""

from math import ceil, floor

SHORTEST_PROPOSAL = 6.0
"""Seconds. A shorter loop is easy to spot."""
LONGEST_SWING = 50.0
"""Seconds. Ten of these fit any trunk within the tolerance, inside the longest loop."""
TOLERANCE = 0.05


def looped_frequency(hertz: float, loop_seconds: float) -> float:
    return max(floor(hertz * loop_seconds + 0.5), 1) / loop_seconds


def propose_loop(trunk_hertz: list[float], fps: float) -> float:
    """The shortest loop of whole frames, in seconds, that keeps every trunk near its frequency."""
    trunk_hertz = [max(hz, 1 / LONGEST_SWING) for hz in trunk_hertz]
    frames = ceil(SHORTEST_PROPOSAL * fps)
    while any(abs(looped_frequency(hz, frames / fps) / hz - 1) > TOLERANCE for hz in trunk_hertz):
        frames += 1
    return frames / fps
