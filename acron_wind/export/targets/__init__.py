"""The engines that a tree can go to, and the files that make it sway in each."""

from contextlib import suppress
from pathlib import Path

from . import generic, godot, three, unity, unreal

TARGETS = {
    "GENERIC": generic.TARGET,
    "GODOT": godot.TARGET,
    "THREE": three.TARGET,
    "UNITY": unity.TARGET,
    "UNREAL": unreal.TARGET,
}


def target_of_project(path: Path) -> str | None:
    """That of the nearest project that the path is in."""
    for folder in (path, *path.parents):
        for key, target in TARGETS.items():
            with suppress(OSError):  # A folder may be closed to this user.
                if target.project_file and any(folder.glob(target.project_file)):
                    return key
    return None
