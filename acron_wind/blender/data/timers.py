"""Work that waits for a moment, all of which ends with the add-on."""

from collections.abc import Callable

from bpy.app import timers

Timer = Callable[[], float | None]
"""It returns the seconds until it is to run again, if it is."""

_started: set[Timer] = set()


def restart(timer: Timer, seconds: float = 0.0, persistent: bool = False) -> None:
    """Its wait begins afresh. Only a persistent one outlasts the opening of a file."""
    cancel(timer)
    _started.add(timer)
    timers.register(timer, first_interval=seconds, persistent=persistent)


def cancel(timer: Timer) -> None:
    if timers.is_registered(timer):
        timers.unregister(timer)


def cancel_all() -> None:
    while _started:
        cancel(_started.pop())
