"""Reading instances from the dependency graph, whatever made them and however deep they lie."""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass, field
from typing import Any, cast

import numpy as np
from bpy.types import Depsgraph, Mesh, Object, ParticleSystem
from mathutils import Matrix

from ...core.arrays import Floats
from ...core.transforms import square, transformed
from ..data import meshes
from ..data.objects import mesh_of
from ..plant.linking import is_ours
from ..store.attributes import COLUMNS, GRASS, is_grass
from ..store.plant import is_plant

_NO_NUMBER = 2**31 - 1
"""What Blender pads a persistent ID with."""

Path = tuple[int, ...]
"""An instance's number in what holds it, then that one's, and so on outwards."""


@dataclass
class Batch:
    """The instances of one thing, by one route."""

    route: tuple[Object, ...]
    """The instancer, and then any nested ones. The last made these."""
    name: str
    source: Object | None
    """The object that they show, unless nodes have made or changed their geometry."""
    is_bare: bool = False
    """Whether they are geometry alone, and so lack the materials that are linked to an object."""
    is_altered: bool = False
    """Whether they are of a plant, which nodes have changed."""
    moved: Floats | None = None
    """(4, 4) that nodes have applied to the source's mesh, if any."""
    particles: str = ""
    """The particle system that made them."""
    is_hidden: bool = False
    """Whether a render leaves them out."""
    paths: list[Path] = field(default_factory=list)
    matrices: list[Matrix] = field(default_factory=list)

    @property
    def plant(self) -> Object | None:
        """A tree, a mesh with Grass Wind, or a forest."""
        source = self.source
        return source if source and (is_ours(source) or is_grass(source)) else None

    def placed(self) -> Floats:
        """(instances, 4, 4) from the source's object space to the world."""
        matrices = np.array(self.matrices)
        return matrices if self.moved is None else matrices @ self.moved


def read_batches(depsgraph: Depsgraph, instancers: Collection[Object]) -> list[Batch]:
    """Without the trees of a forest, for which the forest itself stands."""
    batches: dict[object, Batch] = {}
    above: list[tuple[Path, Object]] = []
    instance: Any
    for instance in depsgraph.object_instances:
        if not instance.is_instance or (instancer := instance.parent.original) not in instancers:
            above.clear()
            continue
        numbers, shown = instance.persistent_id[:], instance.object
        path = numbers[: len(numbers) - numbers.count(_NO_NUMBER)]
        while above and path[1:][-len(above[-1][0]) :] != above[-1][0]:
            above.pop()
        route, system = (instancer, *(obj for _, obj in above)), instance.particle_system
        # Bare geometry is listed under the object whose nodes made it.
        is_bare = shown.original == route[-1]
        if not is_bare:
            above.append((path, shown.original))
        key = route, shown.original, is_bare and shown.data.as_pointer(), system and system.name
        if key not in batches:
            batches[key] = _new_batch(depsgraph, route, shown, system)
        batches[key].paths.append(path)
        batches[key].matrices.append(instance.matrix_world.copy())
    return [batch for batch in batches.values() if not any(map(is_ours, batch.route[1:]))]


def by_instancer(batches: list[Batch]) -> dict[Object, list[Batch]]:
    found = defaultdict(list)
    for batch in batches:
        found[batch.route[0]].append(batch)
    return found


def _new_batch(
    depsgraph: Depsgraph, route: tuple[Object, ...], shown: Object, system: ParticleSystem | None
) -> Batch:
    source, particles = cast(Object, shown.original), system.name if system else ""
    if source != route[-1]:
        mode = system.settings.render_type if system else route[-1].instance_type
        is_hidden = source.hide_render and mode == "COLLECTION"
        return Batch(route, source.name, source, particles=particles, is_hidden=is_hidden)
    data = shown.data
    if not (
        isinstance(data, Mesh) and data.vertices and {GRASS, *COLUMNS} & {*data.attributes.keys()}
    ):
        return Batch(route, data.name if isinstance(data, Mesh) and data.vertices else "", None)
    plant, moved = _origin_of(depsgraph, data)
    return Batch(route, plant.name if plant else data.name, plant, True, not plant, moved)


def _origin_of(depsgraph: Depsgraph, mesh: Mesh) -> tuple[Object | None, Floats | None]:
    """The plant that an evaluated mesh is a copy of, and the transform that it has been given."""
    position, found = meshes.read(mesh, "position"), []
    for obj in (block for block in depsgraph.ids if isinstance(block, Object)):
        if not (is_plant(original := cast(Object, obj.original)) or is_grass(original)):
            continue
        own = mesh_of(obj)
        if len(own.vertices) != len(position) or own.materials[:] != mesh.materials[:]:
            continue
        if np.array_equal(start := meshes.read(own, "position"), position):
            return original, None
        padded = np.pad(start.astype(float), ((0, 0), (0, 1)), constant_values=1)
        matrix = square(np.linalg.lstsq(padded, position, 1e-6)[0].T)
        miss = np.abs(transformed(matrix, start) - position).max()
        if miss < 1e-5 * np.abs(position).max() and np.linalg.cond(matrix[:3, :3]) < 1e3:
            found.append((original, matrix))
    return found[0] if found else (None, None)
