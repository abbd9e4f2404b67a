"""Grow a tree, export it for Godot and render a picture of it, into build/demo.

Usage: python3 scripts/demo.py [SPECIES] [options of `acron-wind grow`]
"""

import sys

from runner import find_runner
from system import PROJECT

if __name__ == "__main__":
    arguments = sys.argv[1:]
    if not arguments or arguments[0].startswith("-"):
        arguments.insert(0, "oak")
    folder = PROJECT / "build" / "demo"
    defaults = ["--out", folder / "tree.glb", "--picture", folder / "tree.png", "--target", "GODOT"]
    sys.exit(find_runner().run_script("command.py", "grow", *map(str, defaults), *arguments))
