"""Work on several cores at once. It pays only for numpy, which lets go of Python's lock."""

import os
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor
from contextlib import contextmanager
from threading import Event
from typing import TypeVar

WORKERS = min(os.cpu_count() or 1, 4)
"""More would mostly wait for that lock."""

Item = TypeVar("Item")
Result = TypeVar("Result")
Progress = Callable[[float], None]
"""It is told the share that is done, and may raise to stop the work."""
Work = Callable[[Progress], None]
"""It is long, and touches none of Blender's data."""


def in_parallel(work: Callable[[Item], Result], items: Iterable[Item]) -> list[Result]:
    """As `map`. The work must not touch Blender's data. No thread outlives the call."""
    with ThreadPoolExecutor(WORKERS) as pool:
        return list(pool.map(work, items))


@contextmanager
def meanwhile(work: Callable[[], Result], is_large: bool = True) -> Iterator[Future[Result]]:
    """In another thread, which ends with the block. The work must not touch Blender's data.

    Work on arrays that are not large would mostly wait for Python's lock, and is done at once.
    """
    if is_large:
        with ThreadPoolExecutor(1) as pool:
            yield pool.submit(work)
    else:
        done = Future[Result]()
        done.set_result(work())
        yield done


class BackgroundWork:
    """It starts at once, in a thread of its own."""

    def __init__(self, work: Work) -> None:
        self.done, self._stopped = 0.0, Event()
        worker = ThreadPoolExecutor(1)
        self.future = worker.submit(work, self._progress)
        worker.shutdown(wait=False)

    def stop(self) -> None:
        """When it next tells its progress. Nothing waits for that."""
        self._stopped.set()

    def _progress(self, share: float) -> None:
        self.done = share
        if self._stopped.is_set():
            raise CancelledError
