"""Reading a plant's directed motion, and laying it over the meshes that go out for it."""

from dataclasses import replace
from typing import NamedTuple

import bpy
import numpy as np
from bpy.types import Key, ShapeKey

from ...core.arrays import Floats, norm
from ...core.transforms import square, transformed
from ...export.carriers.morphs import Morphs
from ...export.carriers.sampling import check_frames
from ..data import meshes
from ..data.keyframes import strips_of
from ..data.objects import present
from ..data.probes import Probes
from ..data.search import nearest
from ..data.shape_keys import key_offsets
from ..plant.model import Plant
from ..store.motion import MotionRecord, own_keys

NEIGHBOURS = 4


class Directed(NamedTuple):
    position: Floats
    """(vertices, 3) at rest, of all the plant's finest objects."""
    morphs: Morphs

    def over(self, position: Floats) -> Morphs:
        """For a lower level, or a mesh that modifiers have changed, as its neighbours move."""
        if np.array_equal(position, self.position):
            return self.morphs
        near = nearest(self.position, position, min(NEIGHBOURS, len(self.position)))
        pull = norm(self.position[near] - position[:, None]).astype(float).clip(1e-7) ** -2
        share = (pull / pull.sum(axis=1, keepdims=True)).astype(np.float32)
        shapes = [np.einsum("vk,vki->vi", share, shape[near]) for shape in self.morphs.shapes]
        return replace(self.morphs, shapes=np.array(shapes))


def plays_directed_keys(tree: Plant) -> bool:
    """Finding its parts takes a pass over the file, and most files have no directed motion."""
    is_any = any(map(MotionRecord.is_on, bpy.data.shape_keys))
    return is_any and any(map(_playing_keys, _finest(tree)))


def read_directed(tree: Plant, to_staged: Floats, fps: float) -> Directed:
    """Of one that `plays_directed_keys`, taken from its own space by a (3, 4) matrix."""
    parts = _finest(tree)
    moving = [part for part in parts if _playing_keys(part)]
    frames = _frames([present(part.mesh.shape_keys) for part in moving])
    check_frames(len(frames))
    # The objects of one plant are directed together, and so have the same curves.
    weights, curve = np.unique(_weights(moving, frames), axis=1, return_inverse=True)
    from_world = square(to_staged) @ np.array(tree.obj.matrix_world.inverted_safe())
    curves, positions, shapes = iter(curve.ravel()), [], []
    for part in parts:
        matrix = (from_world @ np.array(part.obj.matrix_world))[:3]
        positions.append(transformed(matrix, meshes.read(part.mesh, "position")))
        shapes.append(own := np.zeros((weights.shape[1], *positions[-1].shape), np.float32))
        for key in _playing_keys(part):
            own[next(curves)] += key_offsets(part.obj, key) @ matrix[:, :3].T
    morphs = Morphs.of(np.concatenate(shapes, axis=1), weights, fps, frames[0])
    return Directed(np.concatenate(positions), morphs)


def _finest(tree: Plant) -> list[Plant]:
    return [part for part in tree.parts if part.level == tree.level]


def _playing_keys(plant: Plant) -> list[ShapeKey]:
    return [key for key in own_keys(plant.mesh) if not key.mute]


def _frames(all_keys: list[Key]) -> range:
    """From the first to the last that is keyed, wherever the artist has moved those."""
    ends: list[float] = []
    for keys in all_keys:
        action = MotionRecord(keys).action
        strips = [strip for strip in strips_of(keys) if strip.action == action]
        played = [end for strip in strips for end in (strip.frame_start, strip.frame_end)]
        ends += played or (action.frame_range[:] if action else [0])
    return range(round(min(ends)), round(max(ends)) + 1)


def _weights(parts: list[Plant], frames: range) -> Floats:
    """(frames, keys), played in a scene that holds nothing else."""
    scene, rows = bpy.data.scenes.new("Directed"), []
    names = {present(p.mesh.shape_keys): [key.name for key in _playing_keys(p)] for p in parts}
    with Probes(scene, layer := scene.view_layers[0]) as probes:
        for part in parts:
            probes.twin(part.obj).modifiers.clear()
        for _ in probes.visit(frames):
            played = {keys: keys.evaluated_get(present(layer.depsgraph)) for keys in names}
            rows.append([played[keys].key_blocks[n].value for keys in names for n in names[keys]])
    return np.array(rows)
