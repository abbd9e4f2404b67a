"""Programs and data from outside the project."""

import os
import shutil
from pathlib import Path

import pytest

PROJECT = Path(__file__).resolve().parents[2]


def program(name):
    """CI installs every program, so there a missing one is a failure."""
    if found := shutil.which(os.environ.get(name.upper(), name)):
        return found
    return unavailable(f"{name} is not on the PATH")


def unavailable(reason):
    (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)


def field_data():
    folder = Path(os.environ.get("ACRON_WIND_DATA", PROJECT.parent / "shared" / "data"))
    if not folder.is_dir():
        pytest.skip("the scanned trees are not part of the project: set $ACRON_WIND_DATA")
    return folder
