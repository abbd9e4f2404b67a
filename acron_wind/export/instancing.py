"""A forest's trees as instances of its prototypes: in a glTF file, or in a table beside a model."""

import csv
import io
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ..core.arrays import Floats, Ints, norm, unit
from ..core.digests import rounded
from ..core.rotations import matrices_of, quaternions_of
from .gltf_file import editing

EXTENSION = "EXT_mesh_gpu_instancing"
Y_UP: Floats = np.array([[1.0, 0, 0], [0, 0, 1], [0, -1, 0]])
"""From Blender's axes to those of glTF, FBX, Godot and three.js."""
MOST_SHAPES = 4
"""Of one plant and hand, each of which is a prototype of its own."""


class Instances(NamedTuple):
    """In the world."""

    position: Floats
    """(trees, 3)"""
    rotation: Floats
    """(trees, 4) quaternions, w last."""
    scale: Floats
    """(trees,)"""

    def converted(self, axes: Floats) -> "Instances":
        """`axes` takes a position to another program's axes and unit."""
        handed = axes / np.cbrt(np.linalg.det(axes))
        rotation = np.column_stack([self.rotation[:, :3] @ handed.T, self.rotation[:, 3]])
        return Instances(self.position @ axes.T, rotation, self.scale)

    def matrices(self) -> Floats:
        """(trees, 3, 4)"""
        turn = matrices_of(np.roll(self.rotation, 1, axis=1))
        return np.dstack([turn * self.scale[:, None, None], self.position])


def by_shape(matrices: Floats) -> tuple[list[tuple[Floats, Instances]], float]:
    """Splits (trees, 3, 4) into (3, 3) shapes, each with the instances of it that they come to.

    Too many become one for each hand, which keeps every height. The number is then the worst
    share by which a width is off. Trees that are scaled to nothing are left out.
    """
    matrices = matrices[np.abs(np.linalg.det(matrices[..., :3])) > 1e-15]
    linear, up = matrices[..., :3], unit(matrices[..., 2])
    side = unit(np.cross(up, linear[..., 0]))
    turn = np.stack([np.cross(side, up), side, up], axis=-1)
    size = norm(linear.swapaxes(1, 2)).mean(axis=1)
    shape = turn.swapaxes(1, 2) @ linear / size[:, None, None]
    rotation, found, error = np.roll(quaternions_of(turn), -1, 1), [], 0.0
    for hand in (np.flatnonzero(shape[:, 1, 1] * sign > 0) for sign in (1, -1)):
        groups = _alike(shape, hand)
        for rows in groups if len(groups) <= MOST_SHAPES else [hand]:
            usual = np.median(shape[rows], axis=0)
            growth = shape[rows, 2, 2] / usual[2, 2]
            widths = norm(shape[rows, :, :2].swapaxes(1, 2)) / growth[:, None]
            error = max(error, float(np.abs(norm(usual.T[:2]) / widths - 1).max()))
            placed = Instances(matrices[rows, :, 3], rotation[rows], size[rows] * growth)
            found.append((rounded(usual, 5), placed))
    return found, error * (error > 0.01)


def _alike(shape: Floats, rows: Ints) -> list[Ints]:
    """These rows in groups of one shape. It gives up once there are too many."""
    groups: list[Ints] = []
    while len(rows) and len(groups) <= MOST_SHAPES:
        is_same = np.abs(shape[rows] - shape[rows[0]]).max(axis=(1, 2)) < 1e-3
        groups.append(rows[is_same])
        rows = rows[~is_same]
    return groups


def transform_table(forest: dict[str, Instances], axes: Floats) -> str:
    """CSV, with a row for each tree. `forest` is by the prototypes' names."""
    rows = (
        (name, *(f"{number:.7g}" for number in numbers))
        for name, instances in forest.items()
        for numbers in np.column_stack(instances.converted(axes)).tolist()
    )
    writer = csv.writer(text := io.StringIO())
    writer.writerow(["row", "prototype", "x", "y", "z", "qx", "qy", "qz", "qw", "scale"])
    writer.writerows((index, *row) for index, row in enumerate(rows))
    return text.getvalue()


def instance_nodes(model: Path, forest: list[tuple[list[str], Instances]]) -> None:
    """Give a glTF file's nodes of these names those instances. Blender's exporter would need an
    object for each tree."""
    with editing(model) as gltf:
        nodes = {node["name"]: node for node in gltf.json["nodes"]}
        for names, instances in forest:
            place, turn, scale = instances.converted(Y_UP)
            arrays = {"TRANSLATION": place, "ROTATION": turn, "SCALE": np.outer(scale, [1] * 3)}
            attributes = {key: gltf.append(values) for key, values in arrays.items()}
            for name in names:
                nodes[name].setdefault("extensions", {})[EXTENSION] = {"attributes": attributes}
        gltf.json.setdefault("extensionsUsed", []).append(EXTENSION)
