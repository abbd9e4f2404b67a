"""Make Instances Real. Blender copies the whole forest for each tree, and these are put right."""

from collections import defaultdict
from collections.abc import Iterable

import bpy
import numpy as np
from bpy.types import Object
from mathutils import Matrix

from ..data import meshes
from ..data.objects import add_node_modifier, hide, present
from ..data.search import point_tree
from ..nodes.grass import grass_group
from ..plant.following import ensure_sway, update_plant
from ..plant.model import Plant
from ..store.forest import OrderRecord
from .model import Forest
from .stance import stance_of
from .wiring import layout_read_by


def copies_by_original(objects: Iterable[Object]) -> dict[Object, list[Object]]:
    """The forests that still read another's layout and share its points, oldest first."""
    found = defaultdict(list)
    for obj in sorted(objects, key=lambda obj: obj.session_uid):
        original = (layout := layout_read_by(obj)) and layout.parent
        if original and original != obj and original.data == obj.data and obj.is_editable:
            found[original].append(obj)
    return found


def make_real(original: Forest, copies: list[Object]) -> None:
    """If there is a copy on each of a forest's points, trees take their places and it is hidden.

    Every other is a forest in its own right: a duplicate, or that of an instanced collection.
    """
    stand, forests = original.stand(), {original.obj: list[Object]()}
    points = point_tree(stand.position)
    reach = 1e-4 * (np.abs(stand.position).max(initial=0) + 10)

    def stands_in(forest: Object, copy: Object) -> bool:
        place = forest.matrix_world.inverted_safe() @ copy.matrix_world.translation
        gap = points.find(place.to_tuple())[2]
        return copy.matrix_world != forest.matrix_world and gap is not None and gap < reach

    for copy in copies:
        if home := next((forest for forest in forests if stands_in(forest, copy)), None):
            forests[home].append(copy)
        else:
            forests[copy] = []
    shown = np.array(list(map(bool, original.prototypes)))[original.numbers()].sum()
    for forest, trees in forests.items():
        if len(trees) >= max(shown, 1):
            _plant_trees(Forest(forest), trees[0])
            bpy.data.batch_remove(trees)
            hide(forest)


def _plant_trees(forest: Forest, like: Object) -> None:
    """Linked duplicates of the prototypes, with the collections and the parent of `like`."""
    stand, numbers, homes = forest.stand(), forest.numbers(), like.users_collection
    points = np.tile(np.eye(4), (len(numbers), 1, 1))
    points[:, :3] = np.dstack([stand.axes(), stand.position])
    for number, (prototype, scale) in enumerate(zip(forest.prototypes, forest.scales, strict=True)):
        if not (prototype and (numbers == number).any()):
            continue
        model, to_world = _swaying_copy(prototype, like.parent), np.array(forest.obj.matrix_world)
        for matrix in to_world[:3] @ points[numbers == number] @ stance_of(model, scale):
            tree = present(model.copy())
            tree.matrix_world = meshes.as_matrix(matrix)
            for home in homes:
                home.objects.link(tree)
        bpy.data.objects.remove(model)


def _swaying_copy(prototype: Object, parent: Object | None) -> Object:
    tree = present(prototype.copy())
    tree.parent, tree.matrix_parent_inverse, tree.hide_render = parent, Matrix(), False
    OrderRecord.of(tree).remove()
    if plant := Plant.of(tree):
        update_plant(plant)
        ensure_sway(plant)
    else:
        add_node_modifier(tree, grass_group())
    return tree
