"""What a forest remembers, so that its trees stay put and the artist's work on them lasts."""

from dataclasses import dataclass, field, replace
from typing import NamedTuple, Self

import numpy as np
from bpy.types import Object

from ...core.arrays import UP, Bools, Floats, norm
from ...core.digests import digest
from ...core.rotations import matrices_of_turns
from ...core.transforms import transformed
from ...scatter.ledger import Ledger
from ...scatter.placement import Placements
from ...scatter.plan import Heirs
from ..data import meshes
from ..data.objects import active_scene, mesh_of
from ..data.units import scene_unit
from ..store.forest import ForestRecord
from ..store.forest_settings import ForestSettings
from .mix import scales_of
from .points import are_as_written, has_points, read_points, write_points

LANDMARKS = 32
_ARRANGING = ("seed", "spacing", "size_variation", "variants", "clumping")
"""The trees that an earlier release placed stay until one of these, or the mix, is changed."""


class Mooring(NamedTuple):
    """Where a forest and its ground were."""

    world: Floats
    """(4, 4) the forest's matrix."""
    ground: Floats
    """(4, 4) from the ground's space to the forest's."""
    landmarks: Floats
    """(LANDMARKS, 3) some of the ground's vertices, which applying its transform changes."""

    @classmethod
    def of(cls, forest: Object, ground: Object) -> Self:
        position = meshes.read(mesh_of(ground), "position")
        rows = np.linspace(0, len(position) - 1, LANDMARKS).astype(int)
        relative = forest.matrix_world.inverted_safe() @ ground.matrix_world
        landmarks = position[rows] if len(position) else np.zeros((LANDMARKS, 3))
        return cls(np.array(forest.matrix_world), np.array(relative), landmarks)

    def has_left(self, before: Self) -> bool:
        """Whether the artist has since moved the forest away from its ground."""
        now, then = (transformed(each.ground[:3], each.landmarks) for each in (self, before))
        is_together = np.allclose(now, then, 0, 1e-4 * np.abs(then).max())
        return not (is_together or np.allclose(self.world, before.world, atol=1e-5))

    def shift_since(self, before: Self) -> Floats:
        """(4, 4) the move and the turn about Z that the ground has made."""
        is_still = np.allclose(self.ground, before.ground, 1e-6, 1e-6)
        if is_still or (self.landmarks != before.landmarks).any():
            return np.eye(4)
        if np.linalg.det(self.ground @ before.ground) < 0:  # A mirror would read as a half turn.
            return np.eye(4)
        return upright(self.ground) @ np.linalg.inv(upright(before.ground))


@dataclass(frozen=True)
class History:
    stand: Placements
    is_by_hand: Bools
    """(trees,) those that the artist has moved, changed or added."""
    frame: Floats
    """(4, 4) from the metres that its trees are placed in, to the forest's space."""
    ledger: Ledger = field(default_factory=Ledger)
    mooring: Mooring | None = None
    heirs: Heirs | None = None
    heirs_digest: str = ""
    """Of the settings that they stood by."""
    planted: int = 0
    """The count of a forest that was edited in an earlier release. All its trees are by hand."""

    @property
    def is_edited(self) -> bool:
        return bool(self.is_by_hand.any() or len(self.ledger.vacated) or self.planted)

    def is_moored(self, forest: Object, ground: Object) -> bool:
        """Whether it is still on the ground that this release put it on, in the same unit."""
        is_same_unit = np.isclose(norm(self.frame[:3, 2]), metre_of(forest))
        before = self.mooring
        return bool(before and is_same_unit and not Mooring.of(forest, ground).has_left(before))

    def moved(self, matrix: Floats) -> Self:
        """After a (4, 4) transform has been applied to the forest."""
        if mooring := self.mooring:
            world = mooring.world @ np.linalg.pinv(matrix)
            mooring = mooring._replace(world=world, ground=matrix @ mooring.ground)
        stand = self.stand.moved(matrix)
        return replace(self, stand=stand, frame=matrix @ self.frame, mooring=mooring)


def upright(matrix: Floats, scale: float = 1.0) -> Floats:
    """(4, 4) with its place and its turn about Z alone."""
    result = np.eye(4)
    result[:3, :3] = matrices_of_turns(np.arctan2(matrix[1, 0], matrix[0, 0]) * UP) * scale
    result[:3, 3] = matrix[:3, 3]
    return result


def metre_of(user: Object) -> float:
    """In the space of a forest's points."""
    return ForestRecord(mesh_of(user)).scale / scene_unit(active_scene())


def arrangement_digest(values: ForestSettings, as_accepted: bool = False) -> str:
    forest, *kinds = (each.accepted if as_accepted else each for each in (values, *values.kinds))
    shares = [getattr(kind, name) for kind in kinds for name in ("share", "clumping")]
    return digest([getattr(forest, name) for name in _ARRANGING], shares)


def read_history(user: Object, values: ForestSettings, shift: Floats | None = None) -> History:
    """`user` is a forest or its layout. One that has lost its trees' attributes has no trees.

    If Set Origin has given its points a (3,) `shift`, it is as it was before that.
    """
    mesh = mesh_of(user)
    is_whole, tables = has_points(mesh), ForestRecord(mesh).history
    stand = read_points(user) if is_whole else Placements.none()
    if shift is not None:
        stand = stand._replace(position=stand.position - shift)
    if not tables:
        return _inherited(user, values, stand)
    own, ledger = tables["forest"], Ledger.unpacked(**tables["ledger"]) if is_whole else Ledger()
    is_by_hand = np.zeros(len(stand.size), bool)
    if shift is not None:
        stand = ledger.unrounded(stand, own["frame"])
    if own["is_by_hand"] or not are_as_written(mesh):
        is_by_hand, ledger = ledger.audit(stand, own["frame"])
    mooring = Mooring(**tables["mooring"]) if "mooring" in tables else None
    heirs = Heirs(**tables["heirs"]) if "heirs" in tables else None
    heirs_digest, planted = str(own["heirs_digest"]), int(own["planted"]) * is_whole
    return History(stand, is_by_hand, own["frame"], ledger, mooring, heirs, heirs_digest, planted)


def write_history(forest: Object, history: History, kept: Bools | None = None) -> None:
    """With its points, which start with the mesh's that are `kept`: all, unless given."""
    stand = history.stand
    write_points(forest, stand, np.ones(len(stand.size), bool) if kept is None else kept)
    record_history(forest, history)


def record_history(forest: Object, history: History) -> None:
    """Of the points that it has."""
    stand, mesh = history.stand, mesh_of(forest)
    own = {
        "frame": history.frame,
        "is_by_hand": history.is_by_hand.any(),
        "heirs_digest": history.heirs_digest,
        "planted": history.planted,
    }
    ForestRecord(mesh).history = {
        "forest": {name: np.array(value) for name, value in own.items()},
        "ledger": history.ledger.sealing(stand.take(~history.is_by_hand), history.frame).packed(),
        "mooring": history.mooring._asdict() if history.mooring else {},
        "heirs": history.heirs._asdict() if history.heirs else {},
    }


def _inherited(user: Object, values: ForestSettings, stand: Placements) -> History:
    """From an earlier release, which knew only whether any tree had been edited."""
    frame, count = upright(np.eye(4), metre_of(user)), len(stand.size)
    if not count:
        return History(stand, np.zeros(0, bool), frame)
    if not are_as_written(mesh_of(user)):
        return History(stand, np.ones(count, bool), frame, planted=values.accepted.count)
    sizes = scales_of(values).mean(axis=1) * ForestRecord(mesh_of(user)).scale
    prototype = stand.prototype % len(sizes)
    place, size = stand.position[:, :2] / norm(frame[:3, 2]), stand.size / sizes[prototype]
    heirs = Heirs(place, prototype, stand.turn, size)
    stood_by = arrangement_digest(values, as_accepted=True)
    return History(stand, np.zeros(count, bool), frame, heirs=heirs, heirs_digest=stood_by)
