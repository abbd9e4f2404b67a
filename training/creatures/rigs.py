"""An animator's rigged mesh as a Figure, by the table in rigs.toml."""

import re
import tomllib
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any, NamedTuple, Self

import numpy as np

from acron_wind.core.arrays import Floats, norm, smoothstep
from acron_wind.core.polylines import along
from acron_wind.direct.creature.anatomy import (
    CHAINS,
    HEAD,
    MIRROR,
    PAIRS,
    SPINE,
    TAIL,
    Anatomy,
    chains_of,
)
from acron_wind.direct.creature.skinning import girths

from ..shapes import Mesh
from .figure import Figure

TABLE: dict[str, Any] = tomllib.loads(Path(__file__).with_name("rigs.toml").read_text())
LEGLESS = (0.12, 0.24, 0.5)
"""Shares of the way back from the nose at which the neck, the spine and the tail begin."""
SOLE = 0.02


def is_held_out(name: str) -> bool:
    return any(fnmatchcase(name, pattern) for pattern in TABLE["held_out"])


def entry_of(name: str) -> dict[str, Any] | None:
    rigs = (rig for rig in TABLE["rigs"] if any(fnmatchcase(name, each) for each in rig["meshes"]))
    return next(rigs, None)


class SourceRig(NamedTuple):
    """As `scripts/run.py dump_clips` saves it."""

    rest: Floats
    heads: dict[str, Floats]
    weights: Floats
    """(vertices, bones)"""

    @classmethod
    def read(cls, recording: Path) -> Self:
        arrays = np.load(recording.parent / "rigs" / recording.name)
        heads = dict(zip(arrays["names"].tolist(), arrays["heads"], strict=True))
        return cls(arrays["rest"].astype(float), heads, arrays["weights"])

    def joints(self, names: str) -> list[Floats]:
        return [self.heads[name] for name in names.split() if name in self.heads]


def figure_of(rig: SourceRig, triangles: np.ndarray, entry: dict[str, Any]) -> Figure:
    """The rig is in a creature's space already."""
    share, joints, legs = _shares(rig, entry), {}, tuple(entry.get("legs", ()))
    for pair in (pair for pair in PAIRS if pair in entry):
        line, skin = rig.joints(entry[pair][0]), rig.rest[share[:, chains_of(pair)[0]] > 0.5]
        line.append(_sole(skin) if pair in legs else skin[norm(skin - line[0]).argmax()])
        joints[f"{pair}.L"] = left = np.array(line) if len(line) == 4 else _evenly(line, 3)
        joints[f"{pair}.R"] = left * MIRROR
    if "line" in entry:
        joints |= _legless(rig, entry, share)
    else:
        joints |= _trunk(rig, entry, share, joints["hind.L"][0] * (0, 1, 1))
    anatomy = Anatomy.of(joints, legs)
    anatomy = anatomy._replace(girth=girths(anatomy, rig.rest, share))
    return Figure(Mesh(rig.rest, triangles), anatomy, share)


def _shares(rig: SourceRig, entry: dict[str, Any]) -> Floats:
    def chain_of(bone: str) -> int:
        bone = entry.get("held", {}).get(bone, bone)
        side = "R" if re.search("[._][rR]$", bone) else "L"
        for name in (name for name in ("head", "neck", "tail", *PAIRS) if name in entry):
            if re.search(entry[name][1], bone):
                return CHAINS.index(f"{name}.{side}" if name in PAIRS else name)
        return SPINE

    share: Floats = rig.weights @ np.eye(len(CHAINS))[list(map(chain_of, rig.heads))]
    share[:, SPINE] += 1e-6
    shares: Floats = share / share.sum(axis=1, keepdims=True)
    return shares


def _trunk(rig: SourceRig, entry: dict[str, Any], share: Floats, hips: Floats) -> dict[str, Floats]:
    neck, (skull,) = rig.joints(entry["neck"][0]), rig.joints(entry["head"][0])
    face = rig.rest[share[:, HEAD] > 0.4 * share[:, HEAD].max()]
    face = face[np.abs(face[:, 0]) <= np.quantile(np.abs(face[:, 0]), 0.3)]
    joints = {
        "spine": _evenly([hips, *rig.joints(entry["spine"][0]), neck[0]], 3),
        "neck": _evenly([*neck, skull], 2),
        "head": np.array([skull, face[face[:, 1].argmin()] * (0, 1, 1)]),
    }
    if "tail" in entry:
        line, skin = rig.joints(entry["tail"][0]), rig.rest[share[:, TAIL] > 0.5]
        tip = skin[(skin @ (line[-1] - line[-2])).argmax()] * (0, 1, 1)
        joints["tail"] = _evenly([*line, tip], 6)
    return joints


def _legless(rig: SourceRig, entry: dict[str, Any], share: Floats) -> dict[str, Floats]:
    """It also parts the spine's `share` among the head, neck, spine and tail."""
    y, middle = rig.rest[:, 1], np.median(rig.rest[:, 2])
    inner = rig.joints(entry["line"]) or [np.array([0, y.mean(), middle])]
    line = _evenly([(0, y.min(), inner[0][2]), *inner, (0, y.max(), inner[-1][2])], 100)
    skull, neck, hips = (round(100 * part) for part in LEGLESS)
    past = [smoothstep(-0.03, 0.03, y - line[row, 1]) for row in (skull, neck, hips)]
    parts = -np.diff(np.column_stack(past), prepend=1, append=0)
    share[:, [HEAD, *chains_of("neck"), SPINE, TAIL]] = parts * share[:, SPINE, None]
    return {
        "head": line[[skull, 0]],
        "neck": _evenly(line[[neck, skull]], 2),
        "spine": _evenly(line[neck : hips + 1][::-1], 3),
        "tail": _evenly(line[hips:], 6),
    }


def _sole(skin: Floats) -> Floats:
    low = skin[skin[:, 2] < skin[:, 2].min() + SOLE * np.ptp(skin, axis=0).max()]
    (x, front, z), (other_x, back, _) = low.min(axis=0), low.max(axis=0)
    return np.array([(x + other_x) / 2, 0.65 * front + 0.35 * back, z])


def _evenly(points: Any, bones: int) -> Floats:
    line = np.array(points, float)
    way = np.cumsum([0, *norm(np.diff(line, axis=0))])
    return along(way, line, np.linspace(0, way[-1], bones + 1))
