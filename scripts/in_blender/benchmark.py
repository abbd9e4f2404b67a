"""Time the add-on, each part beside a floor of its own. Prints the tables in docs/speed.md.

python3 scripts/run.py benchmark [--cpu] [PART...]
"""

import sys

import bpy

import benchmark_forests
import benchmark_growing
import benchmark_wind
from acron_wind import blender
from benchmark_exports import exports
from benchmark_first_tree import first_trees
from benchmark_shader import shader
from benchmark_tools import BY_PROCESSOR

PARTS = {
    "first_tree": first_trees,
    "scaling": benchmark_growing.scaling,
    "growing": benchmark_growing.growing,
    "sliders": benchmark_growing.sliders,
    "tuning": benchmark_growing.tuning,
    "styles": benchmark_growing.styles,
    "layers": benchmark_growing.layers,
    "sway": benchmark_wind.swaying,
    "year": benchmark_wind.year,
    "shader": shader,
    "add_wind": benchmark_wind.adding_wind,
    "remove_wind": benchmark_wind.removing_wind,
    "simulate": benchmark_wind.simulating,
    "exports": exports,
    "levels": benchmark_forests.levels,
    "first_forest": benchmark_forests.first_forests,
    "forests": benchmark_forests.forests,
    "rules": benchmark_forests.rules,
    "tending": benchmark_forests.tending,
    "tufts": benchmark_forests.tufts,
}


def main(names: list[str]) -> None:
    if unknown := [name for name in names if name not in PARTS]:
        sys.exit(f"There is no part '{unknown[0]}'. Choose from {', '.join(PARTS)}.")
    blender.register()
    for name in names or PARTS:
        bpy.ops.wm.read_homefile(use_empty=True)
        PARTS[name]()


if __name__ == "__main__":
    main([argument for argument in sys.argv[1:] if argument != BY_PROCESSOR])
