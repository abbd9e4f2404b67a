"""Giving a whole folder of models their wind."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

import bpy

from ...errors import AcronError
from ...export.batches import Outcome, outcome_of
from ...export.options import ExportOptions
from ...trees.recipe import Recipe
from ...wind import Wind
from ..adopt.adding import add_wind
from ..data.objects import active_scene
from ..plant.model import Plant
from ..store.properties import write_section
from ..store.scene_settings import wind_settings
from .files import export_trees
from .job import present_names

_IMPORTERS = {
    ".glb": "import_scene.gltf",
    ".gltf": "import_scene.gltf",
    ".fbx": "import_scene.fbx",
    ".obj": "wm.obj_import",
}


def plan_pack(source: Path, out: Path, suffix: str) -> dict[Path, Path]:
    """Each model in a folder, or the one file, and where it will go."""
    folder = source if source.is_dir() else source.parent
    if out == folder:
        raise AcronError(
            "Choose another folder for the results, so that no original is overwritten."
        )
    files = sorted(source.rglob("*")) if source.is_dir() else [source]
    models = [file for file in files if file.suffix.lower() in _IMPORTERS and file.is_file()]
    if folder in out.parents:  # Earlier results are not to be taken for originals.
        models = [model for model in models if out not in model.parents]
    if not models:
        raise AcronError(f"'{source}' holds no model: {', '.join(_IMPORTERS)}.")
    plain = [out / model.relative_to(folder).with_suffix(suffix) for model in models]
    return {
        model: path.with_stem(f"{path.stem}_{model.suffix[1:]}") if plain.count(path) > 1 else path
        for model, path in zip(models, plain, strict=True)
    }


def convert_pack(
    plan: dict[Path, Path], recipe: Recipe, real_height: float, wind: Wind, options: ExportOptions
) -> Iterator[tuple[Path, Outcome]]:
    """Yields each model with what became of it. It empties the open file."""
    for model, path in plan.items():
        convert = partial(_convert, model, path, recipe, real_height, wind, options)
        yield model, outcome_of(path, convert)


def _convert(
    model: Path, path: Path, recipe: Recipe, real_height: float, wind: Wind, options: ExportOptions
) -> str:
    bpy.ops.wm.read_homefile(use_empty=True)
    scene = active_scene()
    write_section(wind_settings(scene), wind)
    _import(model)
    objects = [obj for obj in scene.objects if obj.type == "MESH"]
    swaying = add_wind(scene, objects, recipe, real_height)
    plants = {obj: present_names(obj) for obj in swaying}
    own = {
        "lods": options.lods or any(Plant(obj).level for obj in plants),
        "collider": options.collider or any(Plant(obj).colliders for obj in plants),
    }
    return ". ".join(["written", *export_trees(scene, plants, path, options.changed(own)).notes])


def _import(model: Path) -> None:
    module, name = _IMPORTERS[model.suffix.lower()].split(".")
    try:
        getattr(getattr(bpy.ops, module), name)(filepath=str(model))
    except RuntimeError as error:
        cause = str(error).strip().splitlines()[0]
        raise AcronError(f"Blender could not import it: {cause}") from error
