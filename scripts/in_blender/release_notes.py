"""Noting what a file holds and how it plays, for a later release to be compared with."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import bpy
import numpy as np
from numpy.typing import NDArray

Points = NDArray[np.float32]

FRAMES = (1, 9, 200)
SAMPLE = 100
INSTANCES = 32
"""At most, of one object. Falling leaves come and go, but there are always more than this."""
UNDOCUMENTED = {"rna_type", "name", "accepted", "stock", "note", "refusal", "treatments"}

blender: Any = bpy


def positions(mesh: Any) -> Points:
    values = np.empty((len(mesh.vertices), 3), np.float32)
    mesh.vertices.foreach_get("co", values.ravel())
    return values


def sample(points: Points, count: int = SAMPLE) -> Points:
    return points[np.linspace(0, len(points) - 1, min(count, len(points)), dtype=int)]


def in_world(matrix: Any, points: Points) -> Points:
    rows = np.array(matrix, np.float32)
    return points @ rows[:3, :3].T + rows[:3, 3]


def played() -> dict[str, Points]:
    """(frames, ...) a sample of each mesh's vertices in the world, and each forest's instances."""
    found: dict[str, list[Any]] = {}
    for frame in FRAMES:
        blender.context.scene.frame_set(frame)
        shown: dict[str, dict[tuple[int, ...], Points]] = {}
        for each in blender.context.evaluated_depsgraph_get().object_instances:
            if each.object.type != "MESH" or not len(points := positions(each.object.data)):
                continue
            points = in_world(each.matrix_world, sample(points, 8 if each.is_instance else SAMPLE))
            if not each.is_instance:
                found.setdefault(f"{each.object.name}:played", []).append(points)
            elif each.parent.type == "MESH":
                name, index = each.parent.name, tuple(each.persistent_id)[1::-1]
                shown.setdefault(f"{name}:instances", {})[index] = points
                shown.setdefault(f"{name}:matrices", {})[index] = np.array(each.matrix_world)
        for key, rows in shown.items():
            found.setdefault(key, []).append([rows[index] for index in sorted(rows)[:INSTANCES]])
    return {key: np.array(frames, np.float32) for key, frames in found.items()}


def settings_of(group: Any, prefix: str = "") -> Iterator[tuple[str, Any]]:
    """Each setting's path and value. That of an object or an image is its name."""
    for name in group.bl_rna.properties.keys():  # noqa: SIM118
        if name in UNDOCUMENTED or name.endswith("_menu"):
            continue
        value = getattr(group, name)
        if name == "kinds":
            yield from ((f"{prefix}kinds[{n}].share", kind.share) for n, kind in enumerate(value))
        elif isinstance(value, bpy.types.PropertyGroup):
            yield from settings_of(value, f"{prefix}{name}.")
        elif isinstance(value, bpy.types.ID):
            yield prefix + name, value.name
        elif isinstance(value, bool | int | float | str):
            yield prefix + name, value


def contents_of(obj: Any) -> dict[str, Any]:
    found = {"type": obj.type, "parent": obj.parent and obj.parent.name}
    if obj.type == "CURVE":
        found["strokes"] = len(obj.data.splines)
    if obj.type == "MESH":
        keys = obj.data.shape_keys
        found |= {
            "vertices": len(obj.data.vertices),
            "faces": len(obj.data.polygons),
            "materials": [slot.name for slot in obj.material_slots],
            "uv_maps": obj.data.uv_layers.keys(),
            "groups": obj.vertex_groups.keys(),
            "shape_keys": keys.key_blocks.keys() if keys else [],
        }
    return found


def images_of(material: Any) -> dict[str, list[int]]:
    nodes = material.node_tree.nodes if material.node_tree else []
    return {n.image.name: list(n.image.size) for n in nodes if getattr(n, "image", None)}


def note(path: Path, facts: dict[str, Any]) -> None:
    blender.ops.wm.open_mainfile(filepath=str(path))
    objects = blender.data.objects
    untouched = dict(settings_of(objects.new("Untouched", None).acron_wind))
    objects.remove(objects["Untouched"])
    settings = {obj.name: dict(settings_of(obj.acron_wind)) for obj in objects}
    noted = facts | {
        "wind": dict(settings_of(blender.context.scene.acron_wind)),
        "objects": {obj.name: contents_of(obj) for obj in objects},
        "settings": {name: own for name, own in settings.items() if own != untouched},
        "materials": {material.name: images_of(material) for material in blender.data.materials},
    }
    path.with_suffix(".json").write_text(json.dumps(noted, indent=1) + "\n")
    rest = {f"{o.name}:rest": sample(positions(o.data)) for o in objects if o.type == "MESH"}
    arrays: dict[str, Any] = rest | played()
    np.savez_compressed(path.with_suffix(".npz"), **arrays)
