"""`acron-wind`: runs in the bpy module where that is installed, and otherwise starts a Blender."""

import os
import shutil
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

from .arguments import make_parser

PROGRAM = "acron-wind"

# Loads the package by its path, since its site-packages would shadow Blender's own numpy.
_INSIDE_BLENDER = """
import importlib.util, sys, bpy
package, *arguments = sys.argv[sys.argv.index("--") + 1:]
if bpy.app.version < (4, 5):
    sys.exit(f"acron-wind: needs Blender 4.5 or later, and found {bpy.app.version_string}.")
spec = importlib.util.spec_from_file_location("acron_wind", package)
sys.modules["acron_wind"] = importlib.util.module_from_spec(spec)
spec.loader.exec_module(sys.modules["acron_wind"])
sys.exit(importlib.import_module("acron_wind.cli").run_here(arguments))
"""


def main() -> int:
    arguments = sys.argv[1:]
    make_parser(PROGRAM).parse_args(arguments)
    named = os.environ.get("BLENDER")
    if not named and find_spec("bpy"):
        return run_here(arguments)
    if not (blender := shutil.which(named or "blender")):
        problem = f"$BLENDER is '{named}', which is not a program" if named else "found no Blender"
        sys.exit(
            f"{PROGRAM}: {problem}. Put Blender 4.5 or later on the PATH, set $BLENDER to it, "
            "or pip install bpy."
        )
    package = Path(__file__).with_name("__init__.py")
    options = ["--background", "--factory-startup", "--quiet", "--python-exit-code", "1"]
    command = [blender, *options, "--python-expr", _INSIDE_BLENDER, "--", str(package), *arguments]
    return subprocess.run(command, check=False).returncode


def run_here(arguments: list[str]) -> int:
    """Run a command in this process, which has bpy."""
    from .blender import command, register, unregister

    register()
    try:
        return command.run(arguments, PROGRAM)
    finally:
        unregister()


if __name__ == "__main__":
    sys.exit(main())
