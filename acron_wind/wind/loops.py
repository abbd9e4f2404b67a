"""Choosing a loop length. In a loop, every stem makes a whole number of swings."""

from math import ceil, floor

SHORTEST_PROPOSAL = 6.0
"""Seconds. A shorter loop is easy to spot."""
TOLERANCE = 0.05


def looped_frequency(hertz: float, loop_seconds: float) -> float:
    return max(floor(hertz * loop_seconds + 0.5), 1) / loop_seconds


def propose_loop(trunk_hertz: list[float], fps: float) -> float:
    """The shortest loop of whole frames, in seconds, that keeps every trunk near its frequency."""
    frames = ceil(SHORTEST_PROPOSAL * fps)
    while any(abs(looped_frequency(hz, frames / fps) / hz - 1) > TOLERANCE for hz in trunk_hertz):
        frames += 1
    return frames / fps
