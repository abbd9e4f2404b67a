"""Long work as a generator, so that a caller can show what it is doing, and stop it by closing."""

from collections.abc import Callable, Generator
from contextlib import closing
from typing import TypeAlias, TypeVar

from .threads import Progress, Work

Result = TypeVar("Result")
Steps: TypeAlias = Generator[float | str | Work, None, Result]
"""Yields the share that it has read, what it is about to do, or work for another thread."""


def in_thread(work: Callable[[Progress], Result]) -> Steps[Result]:
    """Work that has a result."""
    results: list[Result] = []
    yield lambda progress: results.append(work(progress))
    return results.pop()


def named(doing: str, steps: Steps[Result]) -> Steps[Result]:
    """Within a larger job, which says what it is doing in place of them."""
    results: list[Result] = []
    with closing(steps):
        yield doing
        for step in _returning_into(results, steps):
            yield step if callable(step) else doing
    return results.pop()


def finished(steps: Steps[Result]) -> Result:
    """Do them all in a row."""
    results: list[Result] = []
    with closing(steps):
        for step in _returning_into(results, steps):
            if callable(step):
                step(lambda _share: None)
    return results.pop()


def _returning_into(results: list[Result], steps: Steps[Result]) -> Steps[None]:
    """A `for` loop drops what a generator returns."""
    results.append((yield from steps))
