import logging

import pytest

from support.in_blender import empty_scene  # noqa: F401


@pytest.fixture(autouse=True)
def nothing_is_logged(caplog):
    yield
    records = caplog.get_records("call")
    assert not [r.getMessage() for r in records if is_ours(r) and r.levelno >= logging.WARNING]


def is_ours(record):
    return "acron_wind" in record.name
