"""Writing an export's files, so that a failure leaves earlier ones as they were."""

from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import bpy

from ...arguments import MODEL_SUFFIXES
from ...errors import ExportError
from .godot import draft_support
from .staging import Contents, staged

_COLLIDER_NAMES = {"GENERIC": "UCX_{}_00", "GODOT": "{}_Trunk-convcolonly"}
"""Names by which importers know a convex collider."""


def export_trees(
    trees: list[Any],
    path: Path,
    target: str = "GENERIC",
    custom_attributes: bool = False,
    lods: bool = False,
    collider: bool = False,
) -> list[Path]:
    """Write a `.glb`, `.gltf` or `.fbx`, by the path's suffix. Returns the files written."""
    suffix = path.suffix.lower()
    if suffix not in MODEL_SUFFIXES:
        raise ExportError(f"'{path.name}' must end in {', '.join(MODEL_SUFFIXES)}.")
    if not trees:
        raise ExportError("Select a tree to export.")
    if path.is_dir():
        raise ExportError(f"'{path}' is a folder.")
    collider_name = _COLLIDER_NAMES[target] if collider else ""
    contents = Contents(custom_attributes and suffix != ".fbx", lods, collider_name)
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(prefix=".acron-", dir=path.parent) as folder:
            draft = Path(folder) / f"{path.stem}{suffix}"
            with staged(trees, contents):
                (_write_fbx if suffix == ".fbx" else _write_gltf)(draft)
            model = draft.rename(draft.with_name(path.name))
            if target == "GODOT":
                draft_support(path, model.parent)
            return _publish(model, path.parent)
    except OSError as error:
        raise ExportError(f"Could not write '{path}': {error.strerror}.") from error
    except RuntimeError as error:
        lines = str(error).strip().splitlines()
        cause = next(line for line in reversed(lines) if line and not line.startswith("Location:"))
        raise ExportError(f"Blender's exporter could not write '{path}': {cause}") from error


def _write_gltf(path: Path) -> None:
    bpy.ops.export_scene.gltf(
        filepath=str(path),
        export_format="GLB" if path.suffix == ".glb" else "GLTF_SEPARATE",
        export_texture_dir=f"{path.stem}_textures",
        use_active_scene=True,
        export_vertex_color="ACTIVE",
        export_all_vertex_colors=False,
        export_attributes=True,
        export_extras=True,
        export_animations=False,
    )


def _write_fbx(path: Path) -> None:
    # Without the first two, a tree arrives at scale 100 and would sway a hundred times too slowly.
    bpy.ops.export_scene.fbx(
        filepath=str(path),
        apply_scale_options="FBX_SCALE_ALL",
        bake_space_transform=True,
        colors_type="LINEAR",
        use_triangles=True,
        use_custom_props=True,
        bake_anim=False,
        path_mode="COPY",
        embed_textures=True,
    )


def _publish(model: Path, destination: Path) -> list[Path]:
    """Move the model and all beside it into place, the model last."""
    others = sorted(file for file in model.parent.rglob("*") if file.is_file() and file != model)
    moves = {file: destination / file.relative_to(model.parent) for file in [*others, model]}
    for target in moves.values():
        target.parent.mkdir(exist_ok=True)
    return [file.replace(target) for file, target in moves.items()]
