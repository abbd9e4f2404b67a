"""Unreal Engine 5: a description of each model, for an import script that a folder's models share.

A description is in centimetres on Unreal's axes, but for the wind and its table.
"""

from dataclasses import asdict
from math import copysign, cos, degrees, sin
from pathlib import PurePosixPath
from typing import Any

import numpy as np

from ...core.arrays import Floats
from ...core.digests import digest
from ...core.rotations import quaternions_of
from ...core.transforms import nearest_axes
from ...trees.meshing.switches import cull_distance, switch_distances
from ...wind import Wind
from ...wind.packing import HAS_TERM, ROW_TEXELS
from ..delivery import DeliveredTree, Delivery, SupportFile, Target, engine_sources, shared_files
from ..exr import encode_exr
from ..names import safe_name

FORMAT = 2
CENTIMETRES = 100
_FLIP = np.diag([1.0, -1.0, 1.0])
_TABLE_ENDING = "_wind.exr"
_DATA_TEXTURES = {
    "ATTRIBUTES": {_TABLE_ENDING: "floats"},
    "PIVOT_PAINTER": {"_pivots.exr": "halves", "_axes.png": "bytes"},
    "VERTEX_TEXTURE": {"_vat.exr": "halves"},
}
_PIVOT_PARAMETERS = ("Position and Index Texture", "X-Vector And X-Extent Texture")
"""Those that take Pivot Painter's textures, in their order."""
_INFLUENCES = ((0.2, 0.2), (0.2, 0.6), (0.6, 1.0))
"""For Dynamic Wind, at the foot and the tip of a stem of each level. They are a start for the
artist: that solver takes no frequencies or stiffness."""


def support(delivery: Delivery) -> list[SupportFile]:
    sources = engine_sources("unreal", "wind.ush", "billboard.ush", "year.ush", "", "impostor.ush")
    # A texture parameter needs a default. With zeros, a tree stands still.
    files = shared_files(sources | {"blank_table.exr": encode_exr(np.zeros((4, 4, 4)), 32)})
    if delivery.wind_table is not None:
        table = encode_exr(delivery.wind_table, 32)
        files.append(SupportFile(delivery.model.stem + _TABLE_ENDING, table, is_data=True))
    files.append(delivery.beside(".unreal.json", _description(delivery), is_data=True))
    files += delivery.transform_table(_FLIP * CENTIMETRES)
    for tree in delivery.trees if delivery.options.motion == "SKELETON" else ():
        files.append(delivery.beside(f"_{tree.name}_dynamic_wind.json", _dynamic_wind(tree.joints)))
    return files


def _dynamic_wind(joints: dict[str, int]) -> dict[str, Any]:
    """What the Dynamic Wind plug-in imports: a simulation group for each branching level. The root
    is in none, which keeps it still, with the roots and whatever else stays in the ground."""
    _, *moving = joints.items()
    return {
        "Joints": [{"JointName": name, "SimulationGroupIndex": level} for name, level in moving],
        "SimulationGroups": [
            {
                "bUseDualInfluence": foot != tip,
                "Influence": tip,
                "MinInfluence": foot,
                "MaxInfluence": tip,
                "ShiftTop": 0.0,
                "bIsTrunkGroup": level == 0,
            }
            for level, (foot, tip) in enumerate(_INFLUENCES[: max(joints.values()) + 1])
        ],
        "bIsGroundCover": False,
        "GustAttenuation": 0.0,
    }


def _description(delivery: Delivery) -> dict[str, Any]:
    motion = delivery.options.motion
    taken: set[str] = set()
    meshes: dict[tuple[str, ...], dict[str, Any]] = {}
    for tree in delivery.trees:
        if tree.levels not in meshes:
            meshes[tree.levels] = _mesh(delivery, tree, taken)
    description = {
        "format": FORMAT,
        "model": delivery.model.name,
        "motion": "TABLE" if motion == "ATTRIBUTES" else motion,
        "wind": _wind(delivery.wind),
        "time": {"Year": delivery.time.year, "Snow": delivery.time.snow},
        "places_actors": not all(np.allclose(tree.matrix, np.eye(4)) for tree in delivery.trees),
        "trees": [
            {"name": tree.name, **meshes[tree.levels], "placement": _placement(tree.matrix)}
            for tree in delivery.trees
        ],
        "materials": {material.name: asdict(material) for material in delivery.materials},
        "textures": _textures(delivery),
    }
    if motion == "ATTRIBUTES":
        description["wind_table"] = delivery.model.stem + _TABLE_ENDING
    if delivery.forest:
        description["instance_table"] = f"{delivery.model.stem}_trees.csv"
        description["colour_variation"] = delivery.colour_variation
    if motion == "PIVOT_PAINTER":
        files = (delivery.model.stem + ending for ending in _DATA_TEXTURES[motion])
        description["pivot_textures"] = dict(zip(_PIVOT_PARAMETERS, files, strict=True))
    return description


def _wind(wind: Wind) -> dict[str, Any]:
    """The parameter collection. Unreal's yaw goes clockwise, seen from above."""
    yaw = -wind.direction
    return {
        "Speed": wind.speed,
        "Gust": wind.gust,
        "Direction": degrees(yaw),
        "Flutter": wind.flutter,
        "LoopSeconds": wind.loop_seconds,
        "Drift": [wind.speed * cos(yaw), wind.speed * sin(yaw), 0.0],
        "Travel": [0.0, 0.0, 0.0],
    }


def _has_terms(table: Floats | None) -> bool:
    return table is not None and bool((table[:, 1::ROW_TEXELS, 3] >= HAS_TERM).any())


def _mesh(delivery: Delivery, tree: DeliveredTree, taken: set[str]) -> dict[str, Any]:
    """What a tree's linked copies share."""
    instances = {}
    for material in tree.materials:
        name = material if material.startswith(f"{tree.name}_") else f"{tree.name}_{material}"
        instances[material] = safe_name(f"MI_{name}", taken)
        taken.add(instances[material].lower())
    has_terms, count = _has_terms(delivery.wind_table), len(tree.levels)
    largest = float(delivery.forest[tree.name].scale.max()) if delivery.forest else 1.0
    height = tree.height * CENTIMETRES
    return {
        "levels": tree.levels,
        "switches": switch_distances(count, tree.switch_scale),
        "cull_distance": cull_distance(count, tree.switch_scale) * height * largest,
        "ends_in_billboard": delivery.ends_in_billboard(tree),
        "is_ground_cover": tree.is_ground_cover,
        "largest_instance": largest,
        "height": height,
        "reach": tree.reach * CENTIMETRES,
        # The year draws an organ in to its anchor, which for a style's mass is metres away.
        "displacement": (tree.reach + tree.height * has_terms) * CENTIMETRES,
        "instances": instances,
        "flutter_frame": _flutter_frame(tree.own_axes),
        # It changes when the tree is regrown, and not with the wind.
        "rig": digest(tree.joints, round(height)),
    }


def _flutter_frame(own_axes: Floats) -> list[float]:
    """The x, y and z of a quaternion that takes a leaf's axis of flutter from the object's axes to
    the mesh's. A mirror reverses a turn."""
    w, *axis = quaternions_of(nearest_axes(own_axes) * np.sign(np.linalg.det(own_axes)))
    return [round(float(part) * copysign(1, w), 7) + 0.0 for part in axis]


def _placement(matrix: Floats) -> dict[str, list[float]]:
    """A mirror becomes a negative Y scale."""
    x, y, z = (_FLIP @ matrix[:3, :3] @ _FLIP).T
    x_axis, z_axis = x / np.linalg.norm(x), z / np.linalg.norm(z)
    parts = {
        "location": _FLIP @ matrix[:3, 3] * CENTIMETRES,
        "x_axis": x_axis,
        "z_axis": z_axis,
        "scale": np.array([x @ x_axis, y @ np.cross(z_axis, x_axis), z @ z_axis]),
    }
    return {name: part.tolist() for name, part in parts.items()}


def _textures(delivery: Delivery) -> dict[str, dict[str, str]]:
    """By file."""
    textures = {}
    for material in delivery.materials:
        is_impostor = material.impostor and delivery.options.motion == "ATTRIBUTES"
        colour = (
            "impostor_colour" if is_impostor else "cut_out" if material.is_cut_out else "colour"
        )
        for kind, file in material.maps.items():
            use = colour if kind == "colour" else kind
            textures[file] = {"name": f"T_{PurePosixPath(file).stem}", "kind": use}
    for ending, kind in _DATA_TEXTURES.get(delivery.options.motion, {}).items():
        name = f"T{PurePosixPath(ending).stem}"
        textures[delivery.model.stem + ending] = {"name": name, "kind": kind}
    return textures


TARGET = Target(
    "Unreal",
    "A script for Unreal Engine 5's editor, which imports the trees and builds their materials",
    support,
    suffixes=(".fbx", ".glb", ".gltf"),
    project_file="*.uproject",
    collider_name="UCX_{finest}_00",
    drives_bones=True,
    loose_textures=True,
    at_origin=True,
    groups_levels=True,
    plain_names=True,
)
