"""Results that another thread has worked out ahead, for code that must then run at one go."""

from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any, TypeVar

Result = TypeVar("Result")
Results = dict[Hashable, Any]

_at_hand: ContextVar[Results] = ContextVar("at_hand")


@contextmanager
def at_hand(results: Results) -> Iterator[None]:
    token = _at_hand.set(results)
    try:
        yield
    finally:
        _at_hand.reset(token)


def taken(key: Hashable, work: Callable[[], Result]) -> Result:
    """The result that is `at_hand` under this key, or else the work's. Each is given out once."""
    results = _at_hand.get({})
    result: Result = results.pop(key) if key in results else work()
    return result
