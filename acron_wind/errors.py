"""Errors whose message is written for the artist. Operators and the command line show it as is."""

from collections.abc import Iterable
from difflib import get_close_matches


class AcronError(Exception):
    """Something was refused, and nothing was changed."""


class ParameterError(AcronError, ValueError):
    """A value, key or species file is not valid."""


class TooLargeError(AcronError):
    """The job is past a stated limit."""


class ExportError(AcronError):
    """A file could not be written."""


def suggestion(word: str, known: Iterable[str]) -> str:
    """A sentence that offers the nearest known word, or lists them all."""
    choices = {choice.lower(): choice for choice in known}
    if nearest := get_close_matches(word.lower(), choices, n=1):
        return f"Did you mean '{choices[nearest[0]]}'?"
    return f"Choose from: {', '.join(choices.values())}."
