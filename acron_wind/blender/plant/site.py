"""Reading a tree's ground, and the objects that it grows away from."""

from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import lru_cache

import bpy
import numpy as np
from bpy.types import Object

from ...core.arrays import Floats, norm
from ...core.digests import digest, rounded
from ...core.transforms import mean_scale, square, transformed
from ...errors import AcronError, TooLargeError
from ...trees.growth.site import Neighbour, Site
from ...trees.growth.terrain import Terrain
from ...trees.species.form import Shape
from ..data.evaluated import read_faces
from ..data.memory import until_load
from ..data.objects import is_linked, present
from ..data.spaces import box_corners, world_matrix
from ..store.attributes import is_grass
from ..store.forest import ForestRecord
from ..store.plant import Source, is_plant
from ..store.properties import read_values
from ..store.settings import organ_objects
from .ground import HeightProbe
from .model import Plant
from .shapers import SITE_SHAPERS, set_shaper, shapers_of
from .walls import (
    MeshWalls,
    can_be_wall,
    instanced_by,
    may_instance,
    read_instances,
    triangles_within,
)

ROOT_REACH, ROOT_RINGS, CROWN_RINGS = 0.25, 32, 12
"""The share of its height over which the ground is sounded for roots, and the rings of that grid
and of the one under the crown."""
SIZE_STEP = 1.25
"""A tree's height counts in steps of this factor, so that few of a slider's moves read afresh."""
MARGIN = 1.6
"""How far a tree may reach, over its nominal size."""
SAME_PLACE = 0.05
"""Metres. A neighbour that is nearer is a copy of the tree, which has not been moved yet."""
MAX_WALL_TRIANGLES = 300_000

_revisions: Counter[int] = until_load(Counter())
"""How often each object's geometry has changed, by its `session_uid`."""
_crowns: dict[str, Neighbour] = {}
"""By the digests of their recipes and wood."""


@dataclass(frozen=True)
class Placed:
    """An object as a tree sees it. Two are equal if they would read the same."""

    name: tuple[str, str | None]
    identity: tuple[object, ...]
    to_tree: tuple[float, ...]

    @property
    def obj(self) -> Object:
        return bpy.data.objects[self.name]  # type: ignore[index]

    @property
    def matrix(self) -> Floats:
        return np.reshape(self.to_tree, (4, 4))


@dataclass(frozen=True)
class Surroundings:
    """All that a tree's Site follows from. It is quick to find, and to compare."""

    height: float = 0.0
    radius: float = 0.0
    ground: Placed | None = None
    walls: frozenset[Placed] = frozenset()
    neighbours: tuple[Neighbour, ...] = ()


def read_site(plant: Plant) -> Site:
    """A tree that has been moved off its ground grows as if on the level."""
    around = surroundings_of(plant)
    near, far = _terrains(around.ground, around.height, around.radius)
    walls, walls_digest = _walls(around.walls, MARGIN * max(around.height, around.radius))
    if not (near or walls or around.neighbours):
        return Site()
    grids = [part for each in (near, far) if each for part in (each.heights, each.reach)]
    checksum = int(digest(*grids, walls_digest, [tuple(n) for n in around.neighbours]), 16)
    return Site(checksum, near or Terrain(), far, walls, around.neighbours)


def surroundings_of(plant: Plant) -> Surroundings:
    if not has_site(tree := site_owner(plant)):
        return Surroundings()
    settings, record = tree.settings, tree.record
    species = record.recipe.species.changed(shape=read_values(plant.settings, Shape))
    own = Neighbour.of(species, record.drawn_height)
    height, radius = (_stepped(size) for size in (own.height, own.radius))
    from_world = record.to_grown @ np.array(world_matrix(tree.obj).inverted_safe())
    scenes = tree.obj.users_scene

    def is_there(obj: Object) -> bool:
        """A deleted object lives on while something points at it."""
        return any(scene in scenes for scene in obj.users_scene)

    def placed(obj: Object) -> Placed:
        matrix = (from_world @ np.array(world_matrix(obj))).round(9)
        name = obj.name, obj.library.filepath if obj.library else None
        sources = (
            (_version(each), np.array(world_matrix(each)).tobytes()) for each in instanced_by(obj)
        )
        return Placed(name, (_version(obj), *sources), tuple(matrix.flat))

    given = settings.ground
    ground = placed(given) if given and given.type == "MESH" and is_there(given) else None
    takes_obstacles = settings.obstacles and tree.source is Source.GROWN
    members = list(present(settings.obstacles).all_objects) if takes_obstacles else []
    plants = [other for other in Plant.among(members) if other != tree and _is_neighbour(other)]
    crowns = ((other.obj, _crown(other, from_world)) for other in plants)
    neighbours = {crown for obj, crown in crowns if _meet(own, crown) and is_there(obj)}

    inputs = {s for p in (tree, *plants) for s in (*shapers_of(p), *organ_objects(p.settings))}
    candidates = (obj for obj in members if _is_wall(obj) and obj not in {*inputs, settings.ground})
    reach = MARGIN * max(height, radius)
    walls = (placed(o) for o in candidates if _may_be_within(o, from_world, reach) and is_there(o))
    return Surroundings(height, radius, ground, frozenset(walls), tuple(sorted(neighbours)))


def why_not_grounded(plant: Plant) -> str:
    """Empty unless it has a ground that it does not stand on."""
    around = surroundings_of(plant)
    try:
        if ground := around.ground:
            HeightProbe(ground.obj, ground.matrix).footing(around.height)
        elif missing := plant.settings.ground:
            return f"The ground '{missing.name}' must be a mesh in the tree's scene."
    except AcronError as error:
        return str(error)
    return ""


def has_site(plant: Plant) -> bool:
    return any(getattr(plant.settings, name) for name in SITE_SHAPERS)


def site_owner(plant: Plant) -> Plant:
    """Linked duplicates have one mesh, which fits the place of the one that holds the site."""
    sited = filter(has_site, plant.linked_duplicates)
    return min(sited, key=lambda each: each.obj.session_uid, default=plant)


def is_taking_site(tree: Plant) -> bool:
    """Whether its ground or obstacles have been set, and not yet accepted or refused."""
    settings = tree.settings
    return any(getattr(settings, name) != getattr(settings.accepted, name) for name in SITE_SHAPERS)


@contextmanager
def taking_site(tree: Plant) -> Iterator[None]:
    """While a shaper is set. A new ground is checked, and a site goes to this linked duplicate."""
    settings, is_new = tree.settings, is_taking_site(tree)
    others = [o for o in tree.linked_duplicates if is_new and o != tree and not is_linked(o.obj)]
    held = {
        (other, name): getattr(other.settings, name) for other in others for name in SITE_SHAPERS
    }
    for other, name in held:
        set_shaper(other, name, None)
    try:
        if is_plant(settings.ground):
            raise AcronError(f"'{present(settings.ground).name}' is a plant, and not a ground.")
        if settings.ground != settings.accepted.ground and (reason := why_not_grounded(tree)):
            raise AcronError(reason)
        yield
    except AcronError:
        for (other, name), shaper in held.items():
            set_shaper(other, name, shaper)
        raise


def note_reshaped(obj: Object) -> None:
    _revisions[obj.session_uid] += 1


def forget_sites() -> None:
    """After an undo, or on opening a file, any mesh may be another."""
    _terrains.cache_clear()
    _walls.cache_clear()
    _crowns.clear()


@lru_cache(64)
def _terrains(
    ground: Placed | None, height: float, radius: float
) -> tuple[Terrain | None, Terrain | None]:
    """Under the roots and under the crown. Neither, where it is as level as no ground is."""
    with suppress(AcronError):
        if ground:
            footing = (sounder := HeightProbe(ground.obj, ground.matrix)).footing(height)
            near = sounder.terrain(footing, ROOT_REACH * height, ROOT_RINGS)
            far = sounder.terrain(footing, MARGIN * radius, CROWN_RINGS)
            if near.heights.any() or far.heights.any():
                return near, far
    return None, None


@lru_cache(8)
def _walls(walls: frozenset[Placed], reach: float) -> tuple[MeshWalls | None, list[str]]:
    """With a digest of each one that is within reach."""
    found, count = {}, 0
    for triangles in _faces_within(walls, reach):
        if len(triangles) and (key := digest(triangles := rounded(triangles, 3))) not in found:
            found[key], count = triangles, count + len(triangles)
        if count > MAX_WALL_TRIANGLES:
            raise TooLargeError(
                f"The walls near this tree have over {MAX_WALL_TRIANGLES:,} triangles, which is "
                "the limit. Put plainer stand-ins for them in Grow Away From."
            )
    digests = sorted(found)
    return MeshWalls(np.concatenate([found[key] for key in digests])) if found else None, digests


def _faces_within(walls: frozenset[Placed], reach: float) -> Iterator[Floats]:
    """(triangles, 3, 3) of each, and of each of their instances."""
    for wall in walls:
        yield triangles_within(*read_faces(wall.obj), wall.matrix, reach)
    to_tree = {wall.obj: wall.matrix for wall in walls if may_instance(wall.obj)}
    for each in read_instances(to_tree) if to_tree else ():
        for matrix in each.near(to_tree[each.instancer], reach):
            yield triangles_within(each.position, each.corners, matrix, reach)


def _version(obj: Object) -> tuple[int, int]:
    return obj.session_uid, _revisions[obj.session_uid]


def _stepped(size: float) -> float:
    return round(float(SIZE_STEP ** round(np.log(size) / np.log(SIZE_STEP))), 3)


def _is_neighbour(plant: Plant) -> bool:
    """Not a level of detail, or a copy that was set aside."""
    return not (plant.obj.hide_render or plant.level)


def _is_wall(obj: Object) -> bool:
    """What hangs on a tree, such as a swing, is not. Nor is a lawn or a forest."""
    is_ours = is_plant(obj) or is_plant(obj.parent) or ForestRecord.is_on(obj.data)
    return can_be_wall(obj) and not (is_ours or is_grass(obj))


def _may_be_within(obj: Object, from_world: Floats, reach: float) -> bool:
    if may_instance(obj):  # Its box leaves its instances out.
        return True
    box = transformed(from_world, box_corners(obj))
    is_apart = (box.min(axis=0) > reach).any() or (box.max(axis=0) < -reach).any()
    return not is_apart


def _meet(own: Neighbour, other: Neighbour) -> bool:
    distance = float(norm(np.array(other.foot[:2])))
    return SAME_PLACE < distance < MARGIN * (own.radius + other.radius)


def _crown(plant: Plant, from_world: Floats) -> Neighbour:
    """To the millimetre, in the space of the tree that it stands beside."""
    record = plant.record
    is_grown = plant.source is Source.GROWN
    key = f"{record.recipe_digest} {record.drawn_height if is_grown else record.owner}"
    if key not in _crowns:
        _crowns[key] = (
            Neighbour.of(record.recipe.species, record.drawn_height)
            if is_grown
            else _measured(plant)
        )
    matrix = from_world @ np.array(world_matrix(plant.obj)) @ square(record.matrix)
    x, y, z = (rounded(transformed(matrix, np.array(_crowns[key].foot, float)), 3)).tolist()
    return Neighbour((x, y, z), *(round(size * mean_scale(matrix), 3) for size in _crowns[key][1:]))


def _measured(plant: Plant) -> Neighbour:
    """A scan, or the artist's own plant, is the same wherever it stands."""
    skeleton, _ = plant.record.arrays()
    x, y, z = skeleton.position[0].tolist()
    tips = skeleton.position[skeleton.tip] - (x, y, z)
    height, base, radius = tips[:, 2].max(), tips[:, 2].min(), norm(tips[:, :2]).max()
    return Neighbour((x, y, z), float(height), float(base), float(radius))
