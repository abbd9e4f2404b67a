"""Exporting many trees, a file each, in a run that can be split up, killed and resumed."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

import bpy
from bpy.types import Scene

from ...export.batches import Outcome, outcome_of
from ...export.options import ExportOptions
from ...export.publishing import ledger_entry, short_hash
from ...trees.recipe import Recipe
from ..data.objects import mesh_of
from ..grow.planting import plant_tree
from ..wind.playback import scene_time, scene_wind
from .files import export_trees
from .job import present_names


def export_library(
    scene: Scene, recipes: dict[Path, Recipe], options: ExportOptions
) -> Iterator[tuple[Path, Outcome]]:
    """Yields each model with what became of it. One that fails does not stop the others."""
    for path, recipe in recipes.items():
        yield path, outcome_of(path, partial(_export_once, scene, recipe, path, options))


def _export_once(scene: Scene, recipe: Recipe, path: Path, options: ExportOptions) -> str:
    """A receipt holds a digest of the order, and then a line for each file that it made."""
    weather = scene_wind(scene), scene_time(scene)
    order = short_hash(repr([recipe.to_json(), options, *weather]).encode())
    receipt = ledger_entry(path.parent, f"library of {path.name}")
    if receipt.exists():
        filled, *files = receipt.read_text("utf-8").split("\n")
        if filled == order and files and all((path.parent / file).exists() for file in files):
            return "already done"
        receipt.unlink()

    tree = plant_tree(scene, scene.collection, recipe)
    try:
        names = present_names(tree)._replace(tree=path.stem)
        written, notes = export_trees(scene, {tree: names}, path, options)
    finally:
        bpy.data.batch_remove([tree, mesh_of(tree)])
    files = [file.relative_to(path.parent).as_posix() for file in written]
    receipt.parent.mkdir(exist_ok=True)
    receipt.write_text("\n".join([order, *files]), "utf-8")
    return ". ".join(["written", *notes])
