"""Which of the selected objects make up one plant, which are its levels, and which colliders."""

import re
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field
from difflib import SequenceMatcher
from typing import Self

import numpy as np
from bpy.types import Mesh, Object

from ...core.arrays import Bools, Floats, Ints, norm
from ...core.graphs import components
from ...core.groups import extreme_by
from ..plant.merging import LEVEL_NAME
from ..plant.model import Plant, by_level
from .reading import world_points

_COLLIDER = re.compile(
    r"^U(CX|BX|SP|CP)_|collider|collision|[-_](conv)?col(only)?($|\.\d+$)", re.IGNORECASE
)
_BILLBOARD = re.compile(r"[ _.-]*(?:billboard|impost[eo]r)", re.IGNORECASE)
BILLBOARD_FACES, BILLBOARD_LEVEL = 64, 99


@dataclass
class PlantObjects:
    levels: list[list[Object]]
    """The objects of each level of detail, finest first."""
    colliders: list[Object] = field(default_factory=list)
    vertices: dict[Object, Bools] = field(default_factory=dict)
    """Which are its own, in each mesh that another plant has been joined to."""

    @classmethod
    def of(cls, parts: list[Plant]) -> Self:
        """As Add Wind found it."""
        objects = [[part.obj for part in level] for level in by_level(parts)]
        return cls(objects, list(dict.fromkeys(obj for part in parts for obj in part.colliders)))

    @property
    def objects(self) -> list[Object]:
        return [obj for level in self.levels for obj in level]

    def own(self, obj: Object) -> Bools | slice:
        return self.vertices.get(obj, slice(None))

    def part_numbers(self) -> dict[Object, int]:
        """A number for each object, shared with the one that it stands in for at a finer level."""
        finest = self.levels[0]
        parts = {obj: number for number, obj in enumerate(finest)}
        for level in self.levels[1:]:
            free = list(finest)
            for obj in level:
                likeness = [SequenceMatcher(None, obj.name, head.name).ratio() for head in free]
                parts[obj] = parts[free.pop(np.argmax(likeness))] if free else len(parts)
        return parts


def is_collider(obj: Object) -> bool:
    return bool(_COLLIDER.search(obj.name))


def group_plants(objects: list[Object]) -> list[PlantObjects]:
    """Each of `objects` must have faces."""
    objects = sorted(objects, key=lambda obj: obj.name)
    boxes, levels = np.array([_box(obj) for obj in objects]), np.array([*map(_level, objects)])
    is_visible, name_match = ~np.array([*map(is_collider, objects)]), _name_match(objects)

    is_first = is_visible.copy()
    for row in np.flatnonzero(is_visible & (levels > 0)).tolist():
        # A lower level is named like a finer one, or stands where that does.
        is_near = norm(boxes - boxes[row]).max(axis=1) < 0.3 * norm(boxes[row, 1] - boxes[row, 0])
        is_finer = is_visible & (levels < levels[row])
        is_first[row] = not (is_finer & (is_near | (name_match(row) > 0))).any()
    firsts = np.flatnonzero(is_first)
    groups = _gather([objects[row] for row in firsts], boxes[firsts])
    plants = [PlantObjects([members]) for members in groups]
    numbers = {obj: number for number, members in enumerate(groups) for obj in members}
    home = np.array([numbers[objects[row]] for row in firsts])

    for row in sorted(np.flatnonzero(~is_first).tolist(), key=lambda row: levels[row]):
        # By name, and then by place.
        named = extreme_by(home, name_match(row)[firsts], len(plants))
        apart = norm(boxes[firsts] - boxes[row]).sum(axis=1)
        apart[named[home] != named.max()] = np.inf
        plant, obj = plants[home[apart.argmin()]], objects[row]
        if not is_visible[row]:
            plant.colliders.append(obj)
        elif len(plant.levels) > 1 and _level(plant.levels[-1][0]) == levels[row]:
            plant.levels[-1].append(obj)
        else:
            plant.levels.append([obj])
    return plants


def _name_match(objects: list[Object]) -> Callable[[int], Ints]:
    """From an object's row to (objects,): 2 for its family, 1 where one's name holds the other's,
    as `Oak_Bark` does `Oak`, or 0."""
    names, family = np.unique([_family(obj) for obj in objects], return_inverse=True)
    numbers, related = {str(name): n for n, name in enumerate(names)}, defaultdict(list)
    for name, number in numbers.items():
        ends = [end for end in range(len(name) + 1) if not name[end : end + 1].isdigit()]
        for held in numbers.keys() & {name[start:end] for end in ends for start in range(end + 1)}:
            related[number].append(numbers[held])
            related[numbers[held]].append(number)
    return lambda row: np.isin(family, related[family[row]]) * 1 + (family == family[row])


def _gather(objects: list[Object], boxes: Floats) -> list[list[Object]]:
    """Objects belong together where one's middle is over the other, unless both are whole."""
    if not objects:
        return []
    low, high, middle = boxes[:, 0], boxes[:, 1], boxes.mean(axis=1)
    slack = 0.1 * (high - low).max(axis=1)[:, None, None]
    is_over = middle[:, :2] >= low[:, None, :2] - slack
    is_over &= middle[:, :2] <= high[:, None, :2] + slack
    # A leaf is not over its stalk, but beside it, and clear of its foot.
    is_beside = ((low <= high[:, None] + slack) & (high >= low[:, None] - slack)).all(axis=2)
    tall = (high - low)[:, 2]
    is_beside &= (low[:, 2] > (low[:, 2] + 0.1 * tall)[:, None]) & (tall < 0.5 * tall[:, None])
    cluster = components(len(objects), *np.nonzero(is_over.all(axis=2) | is_beside))
    plants = []
    for rows in (np.flatnonzero(cluster == number) for number in range(cluster.max() + 1)):
        ground, height = low[rows, 2].min(), high[rows, 2].max() - low[rows, 2].min()
        # A pack may stack its trees at the origin. One with both bark and leaves is whole.
        standing = rows[low[rows, 2] < ground + 0.05 * height]
        whole = [row for row in standing if len(objects[row].material_slots) > 1]
        heads = np.array(whole if len(whole) > 1 else rows[:1])
        head = heads[norm(middle[rows, None] - middle[heads]).argmin(axis=1)]
        head = np.where(np.isin(rows, heads), rows, head)
        # The one that it stands on comes first, and gives the plant its name.
        order = np.argsort(low[rows, 2], kind="stable")
        plants += [[objects[row] for row in rows[order][head[order] == each]] for each in heads]
    return plants


def _box(obj: Object) -> Floats:
    points = world_points(obj)
    return np.array([points.min(axis=0), points.max(axis=0)])


def _level(obj: Object) -> int:
    if found := LEVEL_NAME.search(obj.name):
        return int(found[1])
    is_flat = isinstance(obj.data, Mesh) and len(obj.data.polygons) <= BILLBOARD_FACES
    return BILLBOARD_LEVEL if is_flat and _BILLBOARD.search(obj.name) else 0


def _family(obj: Object) -> str:
    """What comes before the level in its name."""
    return str(_BILLBOARD.split(LEVEL_NAME.split(obj.name)[0])[0]).lower()
