"""The trees that an object sheds from: itself, or those of its forest."""

from typing import NamedTuple

import numpy as np
from bpy.types import Object

from ...core.arrays import Floats, norm
from ...core.digests import digest
from ...core.transforms import mean_scale, square
from ...errors import AcronError
from ..data.objects import is_placed, mesh_of
from ..forest import Forest, is_forest
from ..forest.stance import stance_of, standing
from ..plant.model import Plant
from ..store import digests, marks
from ..store.forest import OrderRecord
from ..store.plant import PlantRecord, Source
from ..store.settings import ObjectSettings, settings_of

IN_FOREST = 0.5
"""Of a lone tree's leaves. Those of its neighbours make up the rest."""


class Sited(NamedTuple):
    """Where one plant stands in its owner's space, once or many times."""

    plant: Plant
    record: PlantRecord
    """Its own, or that of a plant that has been joined to it."""
    from_grown: Floats
    """(3, 4) to the space of each of its points."""
    position: Floats
    """(trees, 3)"""
    turn: Floats
    """(trees,) radians about Z."""
    size: Floats
    """(trees,)"""
    plenty: float = 1.0
    """A factor on its counts."""

    @property
    def is_guest(self) -> bool:
        return self.record.owner != self.plant.record.owner

    @property
    def is_adopted(self) -> bool:
        return self.record.source is Source.ADOPTED

    @property
    def scale(self) -> float:
        return mean_scale(self.from_grown)

    @property
    def digest(self) -> str:
        """Quick, since it is taken at every step of a drag."""
        record, leaf = self.record, worn_by(self.plant).leaf_object
        wearer = self.plant.obj if self.plant.is_adopted else leaf
        materials = [slot.name for slot in wearer.material_slots] if wearer else []
        growth = record.recipe_digest, record.owner, record.growth_digest
        if self.plant.is_adopted:
            return digest(*growth, materials, self.plant.record.positions_digest, *self[2:])
        return digest(*growth, materials, leaf and _shape_digest(leaf), *self[2:])


def _shape_digest(leaf: Object) -> str:
    if (mesh := mesh_of(leaf)).is_editmode:
        raise AcronError(f"Leave Edit Mode on '{leaf.name}' first.")
    return digest(digests.positions_digest(mesh), digests.mesh_digest(mesh), leaf.scale[:])


def sited_plants(owner: Object) -> list[Sited]:
    if not is_forest(owner):
        lone, once = Plant(owner), (np.zeros((1, 3)), np.zeros(1), np.ones(1))
        return [Sited(lone, record, record.matrix, *once) for record in lone.records]
    forest, plants = Forest(owner), []
    stand, numbers = forest.stand(), forest.numbers()
    for number, (tree, scale) in enumerate(zip(forest.prototypes, forest.scales, strict=True)):
        if (plant := Plant.of(tree)) and (rows := numbers == number).any():
            points = stand.position[rows], stand.turn[rows], stand.size[rows]
            for record in plant.records:
                stance = stance_of(plant.obj, scale)[:3] @ square(record.matrix)
                sited = Sited(plant, record, stance, *points, IN_FOREST)
                if (warp := stand.warp[rows]).any():
                    crown_height = standing(plant.obj, scale)[:, 2].mean()
                    sited = _warped(sited, warp + np.eye(3), crown_height)
                plants.append(sited)
    return plants


def _warped(sited: Sited, warps: Floats, crown_height: float) -> Sited:
    """Upright, with each crown where its (trees, 3, 3) warp has it, and as wide on average."""
    length = np.maximum(norm(warps[:, :, 2]), 1e-9)
    warps, size = warps / length[:, None, None], sited.size * length
    width, height = np.sqrt(np.abs(np.linalg.det(warps[:, :2, :2]))).mean(), warps[:, 2, 2].mean()
    aside = warps[:, :, 2] * [1, 1, 0] * (crown_height * size[:, None])
    from_grown = np.diag([width, width, height]) @ sited.from_grown
    return sited._replace(from_grown=from_grown, position=sited.position + aside, size=size)


def ground_of(owner: Object) -> Object | None:
    settings = settings_of(owner)
    ground = settings.forest.ground if is_forest(owner) else settings.ground
    return ground if is_placed(ground) else None


def seen_as(owner: Object) -> Object:
    """Itself, or the copy on bones that has taken its place."""
    copy = marks.RIGGED_COPY.get(owner) if owner.hide_render else None
    return copy if is_placed(copy) else owner


def worn_by(plant: Plant) -> ObjectSettings:
    """A forest's prototype wears the leaves and flowers of its source."""
    return settings_of(OrderRecord.source_of(plant.obj) or plant.obj)
