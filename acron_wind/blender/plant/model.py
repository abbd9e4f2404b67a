"""One view of a plant, whether it was grown, scanned or given wind."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import groupby
from typing import Self, TypeVar

import bpy
import numpy as np
from bpy.types import Mesh, NodesModifier, Object, Scene

from ...core.arrays import Floats
from ...core.transforms import mean_scale
from ...errors import AcronError
from ...trees.meshing.switches import switch_scale
from ...wind.formula import MAX_FLUTTER_HZ
from ..data.objects import (
    check_editable,
    is_linked,
    is_placed,
    mesh_of,
    node_modifiers,
    present,
    users_by_mesh,
)
from ..data.units import scene_unit
from ..nodes.copies import is_copies_group
from ..nodes.gains import is_gains_group
from ..nodes.groups import VERSION, role_of
from ..nodes.sway import PLAYER, is_sway_group
from ..store import marks
from ..store.attributes import is_bound, read_binding
from ..store.digests import positions_digest
from ..store.plant import PlantRecord, Source, is_plant
from ..store.settings import ObjectSettings, settings_of
from .parts import whole_plants

PlantType = TypeVar("PlantType", bound="Plant")


@dataclass(frozen=True)
class Plant:
    """Seen through one of its objects. It is not to be kept across an undo."""

    obj: Object

    @classmethod
    def of(cls, obj: Object | None) -> Self | None:
        """None also for one that a newer add-on made, which is left to play as it is."""
        return cls(obj) if obj and PlantRecord.find(obj.data) else None

    @classmethod
    def among(cls, objects: Iterable[Object | None]) -> list[Self]:
        return list(filter(None, map(cls.of, objects)))

    @property
    def name(self) -> str:
        return self.obj.name

    @property
    def mesh(self) -> Mesh:
        return mesh_of(self.obj)

    @property
    def record(self) -> PlantRecord:
        return PlantRecord(self.mesh)

    @property
    def records(self) -> list[PlantRecord]:
        """Its own, and those of the joined plants that Separate has not taken out again."""
        guests = self.record.guests if is_bound(self.mesh) else []
        return [self.record, *(g for g in guests if g.owner in read_binding(self.mesh)[0])]

    @property
    def settings(self) -> ObjectSettings:
        return settings_of(self.obj)

    @property
    def source(self) -> Source:
        return self.record.source

    @property
    def is_adopted(self) -> bool:
        return self.source is Source.ADOPTED

    @property
    def habit(self) -> str:
        is_grown = self.source is Source.GROWN
        return self.record.recipe.species.shape.habit if is_grown else "TREE"

    @property
    def switch_scale(self) -> float:
        """How many times as far off as a tree's its levels switch."""
        habit = self.habit
        return 1.0 if habit == "TREE" else switch_scale(habit, self.record.arrays()[0].position)

    @property
    def is_outdated(self) -> bool:
        """Whether it still plays through the node groups of an earlier release."""
        return self.record.sway_version < VERSION

    @property
    def is_held(self) -> bool:
        """Whether it has a fixed season, and so ignores the scene's year."""
        return not (self.is_adopted or self.record.recipe.species.follows_year)

    @property
    def is_locked(self) -> bool:
        """Whether its shape can no longer be changed."""
        return is_linked(self.obj) or self.record.is_edited

    def check_tunable(self) -> None:
        check_editable(self.obj)
        if not is_bound(self.mesh):
            raise AcronError(lost_wind(self.name))

    @property
    def is_made_level(self) -> bool:
        """Whether Make Levels made it, and it still belongs to its tree."""
        return marks.LEVEL.is_on(self.obj) and is_plant(self.obj.parent)

    @property
    def tree(self) -> Self:
        """Itself, or the tree that it is a made level of."""
        return type(self)(present(self.obj.parent)) if self.is_made_level else self

    @property
    def made_levels(self) -> list[Self]:
        """Without the artist's duplicates of them."""
        levels = [child for child in self.among(self.obj.children) if child.is_made_level]
        levels.sort(key=lambda level: (level.level, not level.has_level_name, level.name))
        return [next(alike) for _, alike in groupby(levels, key=lambda level: level.level)]

    @property
    def has_level_name(self) -> bool:
        return re.search(r"_LOD\d+(\.\d+)?$", self.name) is not None

    @property
    def level(self) -> int:
        """Of detail: 0 is the finest."""
        return present(marks.LEVEL.get(self.obj)) if self.is_made_level else self.record.level

    @property
    def parts(self) -> list[Self]:
        """All the objects that one wood and one bake drive, at every level, finest first."""
        tree, record = self.tree, self.tree.record
        may_differ = record.is_edited or tree.mesh.is_editmode
        is_as_grown = not may_differ and record.positions_digest == positions_digest(tree.mesh)
        own = [tree] if is_as_grown else self.among(whole_plants([tree.obj])[0])
        return [*own, *(level for part in own for level in part.made_levels)]

    @property
    def own_levels(self) -> list[list[Self]]:
        """The objects at each level of detail that it came with, finest first."""
        return by_level([part for part in self.parts if not part.is_made_level])

    @property
    def head(self) -> Self:
        """The object that stands for the whole plant, and that made levels are children of."""
        return head_among(self.own_levels[0]) if self.is_adopted else self.tree

    @property
    def lod_chain(self) -> list[Self]:
        """An object for each level of detail, finest first."""
        lower = [level[0] for level in self.own_levels[1:]] if self.is_adopted else []
        head = self.head
        return [head, *lower, *head.made_levels]

    @property
    def linked_duplicates(self) -> list[Self]:
        """All that share its mesh, with itself."""
        return self.among(users_by_mesh()[self.mesh]) if self.mesh.users > 1 else [self]

    @property
    def colliders(self) -> list[Object]:
        """Those that the artist's own plant came with."""
        return list(filter(is_placed, (marks.COLLIDERS.get(self.obj) or {}).values()))

    @property
    def wind_modifiers(self) -> list[NodesModifier]:
        """Those that sway it, or play its bake."""
        return node_modifiers(self.obj, is_sway_group)

    @property
    def gain_modifiers(self) -> list[NodesModifier]:
        """The one that plays its keyed gains, if it has any."""
        return node_modifiers(self.obj, is_gains_group)

    @property
    def copy_modifiers(self) -> list[NodesModifier]:
        """Those round each Mirror or Array."""
        return node_modifiers(self.obj, is_copies_group)

    @property
    def made_modifiers(self) -> list[NodesModifier]:
        """All that are the add-on's, and not the artist's."""
        return [*self.gain_modifiers, *self.copy_modifiers, *self.wind_modifiers]

    @property
    def player(self) -> NodesModifier | None:
        """The modifier that plays its simulation, even if the bake has been deleted."""
        return next((m for m in self.wind_modifiers if role_of(m.node_group) == PLAYER), None)

    @property
    def bake(self) -> Object | None:
        return marks.BAKE.get(player.node_group) if (player := self.player) else None

    def metric_matrix(self, scene: Scene) -> Floats:
        """(4, 4) from its pivot and axes to the world, with metres on both sides."""
        matrix = np.array(self.obj.matrix_world)
        matrix[:, 3] = matrix @ [*self.record.pivot, 1]
        matrix[:3] *= scene_unit(scene)
        matrix[:, :3] /= self.record.unit
        return matrix

    def frequencies(self, scene: Scene) -> dict[str, tuple[float, ...]]:
        """The lowest and median Hz of the trunk, limbs and leaves, at its present scale."""
        scale = max(mean_scale(self.metric_matrix(scene)), 1e-6)
        limits = {"trunk": np.inf, "limbs": np.inf, "leaves": MAX_FLUTTER_HZ}
        return {
            part: tuple(min(hertz / scale, limit) for hertz in self.record.hertz[part])
            for part, limit in limits.items()
        }


def by_level(parts: list[PlantType]) -> list[list[PlantType]]:
    """Finest first."""
    parts = sorted(parts, key=lambda part: part.record.part)
    return [[p for p in parts if p.level == level] for level in sorted({p.level for p in parts})]


def head_among(finest: list[PlantType]) -> PlantType:
    """The first, unless levels were made while another was."""
    parents = (
        {obj.parent for obj in bpy.data.objects if marks.LEVEL.is_on(obj)} if finest[1:] else ()
    )
    return min(finest, key=lambda part: (part.obj not in parents, part.record.part, part.name))


def lost_wind(name: str) -> str:
    return f"'{name}' has lost its wind data, as remeshing does. Use Regrow or Update Wind."
