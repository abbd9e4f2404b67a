"""Writing many files in one run."""

from collections.abc import Callable
from pathlib import Path

from ..errors import AcronError
from .publishing import writing

Outcome = str | AcronError
"""What became of a file."""


def outcome_of(path: Path, write: Callable[[], str]) -> Outcome:
    """A failure is returned, so that it does not stop the others."""
    try:
        with writing(path):
            return write()
    except AcronError as error:
        return error
