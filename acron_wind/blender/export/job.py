"""What the steps of an export share."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import numpy as np
from bpy.types import Mesh, Object

from ...core.arrays import Bools, Floats, Ints, norm
from ...core.transforms import mean_scale, square
from ...errors import ExportError
from ...export.carriers.morphs import Morphs
from ...export.carriers.sampling import Sampling
from ...export.delivery import Target
from ...export.options import ExportOptions
from ...export.targets import TARGETS
from ...rig import Clip, Rig
from ...simulation import Bake, Playback
from ...skeleton import Skeleton
from ...wind import Binding, Columns, Wind
from ...wind.evaluate import furthest_reach
from ...wind.local import LocalWind
from ..data.objects import present
from ..plant.model import Plant, lost_wind
from ..store.attributes import is_bound, read_binding
from ..store.plant import PlantRecord
from .stage import Stage
from .year import Timing


class Names(NamedTuple):
    """What a tree is called in a file."""

    tree: str
    materials: tuple[str, ...]
    """By slot."""


def present_names(tree: Object) -> Names:
    return Names(tree.name, tuple(slot.name for slot in tree.material_slots))


class BoundPlant(NamedTuple):
    """One plant in a staged mesh. Join puts several there."""

    skeleton: Skeleton
    """As it grew."""
    space: Floats
    """(3, 4) from there to the mesh."""
    vertices: Ints
    binding: Binding
    """Of those vertices."""


@dataclass(frozen=True, eq=False)
class StagedLevel:
    """A staged mesh in its rest pose, which a tree's linked copies share. Lengths are metres."""

    source: Plant
    """The tree or level that it is a copy of."""
    mesh: Mesh
    position: Floats
    columns: Columns
    timing: Timing
    from_grown: Floats
    """(3, 4) from the space that the tree grew in."""
    bake: Bake | None
    """Its simulation, where the carrier can hold one."""
    morphs: Morphs | None
    """Its directed motion, likewise. That is not in its `motion`, and adds to that."""

    def motion(
        self,
        sampling: Sampling,
        matrix: Floats,
        vertex: Ints,
        position: Floats,
        normal: Floats | None = None,
    ) -> Floats:
        """As `Sampling.sway`, of points that move as these vertices do. A bake moves the tree's
        own vertices, and any joined plants sway."""

        def of(rows: Bools) -> tuple[Floats, Columns, Floats | None]:
            normals = None if normal is None else normal[rows]
            return position[rows], self.columns.take(vertex[rows]), normals

        is_baked = np.isin(vertex, self.plants[0].vertices if self.bake else [])
        points, columns, normals = of(~is_baked)
        free = sampling.sway(points, columns, matrix, normals)
        if not is_baked.any():
            return free
        (skeleton, space, vertices, binding), (points, columns, normals) = (
            self.plants[0],
            of(is_baked),
        )
        site = binding.site[np.searchsorted(vertices, vertex[is_baked])]
        playback = Playback(present(self.bake), skeleton, space, site, columns)
        motion = np.empty((len(free), len(vertex), free.shape[2]), np.float32)
        motion[:, ~is_baked] = free
        for time, frame in zip(sampling.times, motion, strict=True):
            frame[is_baked] = playback.motion(points, sampling.wind, time, matrix, normals)
        return motion

    @property
    def own_axes(self) -> Floats:
        """(3, 3) from the axes of its object in Blender to its mesh's."""
        return (self.from_grown @ self.source.record.to_grown)[:, :3]

    def space_of(self, record: PlantRecord) -> Floats:
        """(3, 4) to the mesh, from the space in which one of its source's `records` grew."""
        return self.from_grown @ self.source.record.to_grown @ square(record.matrix)

    def turned(self, axes: Floats) -> "StagedLevel":
        """For its motion alone, as if an orthogonal (3, 3) had been applied to its mesh."""
        columns = self.columns.take(np.arange(len(self.position)))
        columns.anchor[:] = columns.anchor @ axes.T
        present(columns.joints).transform(np.column_stack([axes, np.zeros(3)]))
        position, from_grown = self.position @ axes.T, axes @ self.from_grown
        return replace(self, position=position, columns=columns, from_grown=from_grown)

    @cached_property
    def reach(self) -> float:
        return furthest_reach(self.position, self.columns)

    @cached_property
    def plants(self) -> list[BoundPlant]:
        """The tree's own, which its bake and lower levels are of, and then any joined to it."""
        if not is_bound(self.mesh):
            raise ExportError(lost_wind(self.source.name))
        (owner, row), plants = read_binding(self.mesh), []
        for record in self.source.records:
            (skeleton, binding), vertices = record.arrays(), np.flatnonzero(owner == record.owner)
            space = self.space_of(record)
            plants.append(BoundPlant(skeleton, space, vertices, binding.take(row[vertices])))
        return plants

    def check_bound(self) -> None:
        if sum(len(plant.vertices) for plant in self.plants) < len(self.position):
            raise ExportError(
                f"Parts of '{self.mesh.name}' have lost their skeleton in joining. "
                "Carry the motion as Wind Data or a Vertex Texture."
            )


@dataclass(frozen=True)
class StagedTree:
    names: Names
    matrix: Floats
    """(4, 4) object to world, in metres."""
    levels: list[StagedLevel]
    nodes: list[Object]
    """One for each level."""
    collider: Object | None
    joints: dict[str, int] = field(default_factory=dict)
    """Its bones' branching levels, once it has been skinned."""

    def reach(self, level: StagedLevel) -> float:
        """Metres in object space, where a turn under an uneven scale is stretched."""
        scales = norm(self.matrix[:3, :3].T)
        return float(level.reach * scales.max() / scales.min())


def originals(trees: list[StagedTree]) -> list[StagedTree]:
    """Of those that share their levels, the first."""
    firsts: dict[StagedLevel, StagedTree] = {}
    return [tree for tree in trees if firsts.setdefault(tree.levels[0], tree) is tree]


@dataclass(frozen=True)
class ExportJob:
    stage: Stage
    options: ExportOptions
    held_year: float | None
    """The year that the plants stay at, unless our shaders are to take them through it."""
    wind: Wind
    local_winds: tuple[LocalWind, ...]
    fps: float
    drafted: Path
    """The model, in the draft folder."""
    forest_flutter: float | None
    """Only for a forest, whose Flutter scales its trees' own."""
    notes: list[str] = field(default_factory=list)
    """What the artist should hear of."""
    wind_tables: list[Floats] = field(default_factory=list)
    """The file's one, once its wind data has been packed."""
    clips: dict[str, tuple[Rig, Clip]] = field(default_factory=dict)
    """By armature: those that go into a glTF file once Blender has written it."""

    @property
    def target(self) -> Target:
        return TARGETS[self.options.target]

    @property
    def is_forest(self) -> bool:
        return self.forest_flutter is not None

    @property
    def has_seven_sets(self) -> bool:
        """Whether it carries the small-angle form, with no joints."""
        is_data = self.options.motion == "ATTRIBUTES"
        return is_data and self.target.takes_seven_sets and not self.options.four_sets

    @property
    def holds_bakes(self) -> bool:
        return self.options.motion in ("SKELETON", "VERTEX_TEXTURE")

    def sampling(self, trees: list[StagedTree]) -> Sampling:
        hertz = [
            float(tree.levels[0].columns.bend_hertz[:, 0].min()) / mean_scale(tree.matrix)
            for tree in trees
        ]
        morphs = [morphs for tree in trees if (morphs := tree.levels[0].morphs)]
        if clips := [bake.clip for tree in trees if (bake := tree.levels[0].bake)]:
            sampling = Sampling.of_clips(self.wind, [*clips, *morphs], self.fps)
        else:
            sampling = Sampling.of_sway(self.wind, hertz, self.fps)
            if morphs:
                # In a short loop a trunk would have to swing too fast.
                seconds = sampling.wind.loop_seconds
                sampling = Sampling.of_clips(self.wind, morphs, self.fps, seconds)
        return replace(sampling, local_winds=self.local_winds)

    def beside(self, ending: str) -> Path:
        return self.drafted.with_name(self.drafted.stem + ending)
