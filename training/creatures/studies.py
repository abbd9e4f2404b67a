"""Animators' clips as motions of the one anatomy: python -m training.creatures.studies FROM TO."""

import re
from argparse import ArgumentParser
from pathlib import Path
from typing import Any, NamedTuple, Self

import numpy as np

from acron_wind.core.arrays import Floats, area_vectors, norm
from acron_wind.core.rotations import matrices_of, matrices_of_turns, quaternions_of
from acron_wind.core.triangles import surface_samples
from acron_wind.direct.creature.anatomy import BONES, CHAINS, LAST, Anatomy
from acron_wind.direct.creature.posing import Marks, Motion, reach
from acron_wind.direct.creature.skinning import bone_weights
from acron_wind.direct.request import GESTURES, Request
from acron_wind.rig.fitting import fit_rigid

from ..dataset import Recording
from ..shapes import Mesh
from .figure import Figure
from .rigs import TABLE, SourceRig, entry_of, figure_of, is_held_out

FPS, MOST_FRAMES, SAMPLES = 24, 49, 3000


class Performance(NamedTuple):
    """From its first frame to its last, which in a cycle is the first again."""

    motion: Motion
    seconds: float
    request: Request


class Study(NamedTuple):
    figure: Figure
    performances: list[Performance]

    def save(self, path: Path) -> None:
        mesh, anatomy, share = self.figure
        motions, seconds, requests = zip(*self.performances, strict=True)
        arrays: dict[str, Any] = {
            "position": mesh.position.astype(np.float16),
            "triangles": mesh.triangles,
            "share": share.astype(np.float16),
            "rotation": quaternions_of(np.vstack([m.rotation for m in motions])).astype(np.float16),
            "shift": np.vstack([motion.shift for motion in motions]),
            "frames": [len(motion.shift) for motion in motions],
            "seconds": seconds,
            "requests": [(each.kind, each.gesture, each.weapon) for each in requests],
        }
        np.savez_compressed(path, **arrays, **anatomy._asdict())

    @classmethod
    def read(cls, path: Path) -> Self:
        arrays = dict(np.load(path))
        anatomy = Anatomy(*(arrays[name] for name in Anatomy._fields))
        mesh = Mesh(arrays["position"].astype(float), arrays["triangles"])
        cuts, quaternion = np.cumsum(arrays["frames"])[:-1], arrays["rotation"].astype(float)
        rotations = np.split(matrices_of(quaternion / norm(quaternion)[..., None]), cuts)
        motions = map(_motion, rotations, np.split(arrays["shift"], cuts))
        asked = (Request(k, gesture=g, weapon=w) for k, g, w in arrays["requests"].tolist())
        performances = list(map(Performance, motions, arrays["seconds"].tolist(), asked))
        return cls(Figure(mesh, anatomy, arrays["share"].astype(float)), performances)


def request_of(clip: str) -> Request | None:
    """An empty one for a clip that no prompt asks for, and None for one that is of no use."""
    words = next((said for name, said in TABLE["clips"].items() if re.search(name, clip)), "")
    kind, _, weapon = words.partition(" ")
    if kind == "unused":
        return None
    return Request(gesture=kind) if kind in GESTURES else Request(kind, weapon=weapon)


def study(path: Path, entry: dict[str, Any]) -> Study:
    recording, rig = Recording.read(path), SourceRig.read(path)
    turn = np.eye(3)
    for degrees in entry.get("turns", {}).get(path.stem, ()):
        turn = turn @ matrices_of_turns(np.radians(degrees)).T
    low, high = (rig.rest @ turn).min(axis=0), (rig.rest @ turn).max(axis=0)
    origin = np.array([np.median(np.array([*rig.heads.values()]) @ turn[:, 0]), 0, low[2]])
    origin[1] = (low[1] + high[1]) / 2

    def placed(points: Floats) -> Floats:
        moved: Floats = (points @ turn - origin) / (high - low).max()
        return moved

    heads = {name: placed(head) for name, head in rig.heads.items()}
    rig = SourceRig(placed(rig.rest), heads, rig.weights)
    figure, performances = figure_of(rig, recording.triangles, entry), []
    for name, clip in recording.clips.items():
        name = name.removeprefix("clip ").split("|")[-1]
        if (request := request_of(entry.get("renamed", {}).get(name, name))) is not None:
            rows = np.linspace(0, len(clip) - 1, min(len(clip), MOST_FRAMES)).round().astype(int)
            motion = fitted(figure, placed(clip[rows]))
            performances.append(Performance(motion, (len(clip) - 1) / FPS, request))
    return Study(figure, performances)


def fitted(figure: Figure, clip: Floats) -> Motion:
    """Each bone turns as its skin does, and then each chain's end is put where the skin has it."""
    (position, triangles), anatomy, share = figure
    triangle, corner = surface_samples(norm(area_vectors(position, triangles)), SAMPLES)

    def sampled(values: Floats) -> Floats:
        between = np.einsum("sc,...scx->...sx", corner, values[..., triangles[triangle], :])
        return np.concatenate([between, values[..., :: len(position) // 1000 + 1, :]], axis=-2)

    rest, moved = sampled(position), sampled(clip)
    weight = bone_weights(anatomy, rest, sampled(share)).astype(float)
    rotation, shift = np.tile(np.eye(3), (len(clip), BONES, 1, 1)), np.zeros((len(clip), BONES, 3))
    for bone in anatomy.bones:
        near = (norm(rest - (anatomy.start + anatomy.end)[bone] / 2) / 0.01 + 1) ** -4
        turn, shift[:, bone] = fit_rigid(rest, moved, weight[:, bone] ** 2 + near)
        rotation[:, bone] = turn.swapaxes(1, 2)
    ends = np.einsum("fbij,bj->fbi", rotation, anatomy.end) + shift
    motion = _motion(rotation, rotation[:, 0] @ anatomy.start[0] + shift[:, 0] - anatomy.start[0])
    last, give = LAST[anatomy.has], np.minimum(norm(anatomy.end - anatomy.start) * 8, 1) ** 2
    return reach(motion, Marks.at_ends(anatomy, last), ends[:, last], give, 0.003)


def _motion(rotation: Floats, shift: Floats) -> Motion:
    return Motion(rotation, shift, np.zeros((len(shift), len(CHAINS)), bool))


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("recordings", type=Path, help="a folder from scripts/run.py dump_clips")
    parser.add_argument("out", type=Path)
    given = parser.parse_args()
    given.out.mkdir(parents=True, exist_ok=True)
    for path in sorted(given.recordings.glob("*.npz")):
        if (entry := entry_of(path.stem)) and not is_held_out(path.stem):
            study(path, entry).save(given.out / path.name)


if __name__ == "__main__":
    main()
