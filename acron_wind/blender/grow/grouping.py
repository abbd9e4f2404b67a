"""Making trees and walls into one group."""

from collections.abc import Iterable

import bpy
from bpy.types import Collection, Object, Scene

from ...core.steps import Steps
from ...errors import AcronError
from ..data import meshes
from ..data.objects import check_editable, present
from ..plant.model import Plant
from ..plant.preparing import Foreseen, foresee_setting, prepared
from ..plant.shapers import set_shaper
from ..plant.site import site_owner
from ..plant.walls import can_be_wall
from ..store.plant import Source


def gives_way(plant: Plant) -> bool:
    """Whether walls, neighbours and the prevailing wind shape it. No hedge or tuft yields."""
    return plant.source is Source.GROWN and plant.habit == "TREE"


def group(scene: Scene, objects: Iterable[Object]) -> Steps[Collection]:
    """Have the trees among these grow away from each other and from the rest.

    They join a group that any of them has. Each stays in the collections that it was in.
    """
    members = list(filter(can_be_wall, objects))
    members = [obj for obj in members if not ((plant := Plant.of(obj)) and plant.is_made_level)]
    if not (trees := [t for t in Plant.among(members) if gives_way(t) and not t.is_locked]):
        raise AcronError("Select a grown tree that has not been edited, with its neighbours.")
    if len(members) < 2:
        raise AcronError("Select the tree together with other trees, or with walls.")
    for tree in trees:
        check_editable(tree.obj)

    had = list(dict.fromkeys(filter(None, (tree.settings.obstacles for tree in trees))))
    members = list(dict.fromkeys([*members, *(obj for each in had for obj in each.all_objects)]))
    present(bpy.context.view_layer).update()
    preparation = yield from prepared(*_foresee(trees, members))

    # A collection of the artist's own, such as a street's buildings, is not added to.
    groups = [c for c in had if c.is_editable and any(t.obj in c.objects[:] for t in trees)]
    collection = groups[0] if groups else bpy.data.collections.new("Tree Group")
    if not groups:
        scene.collection.children.link(collection)
    for obj in members:
        if obj not in collection.all_objects[:]:
            collection.objects.link(obj)

    present(bpy.context.view_layer).update()
    for tree in trees:
        if tree.mesh.users > 1:
            ground = site_owner(tree).settings.ground
            tree.obj.data = meshes.copy_of(tree.mesh)
            set_shaper(tree, "ground", ground)
    with preparation:
        for tree in trees:
            tree.settings.obstacles = collection
    return collection


def _foresee(trees: list[Plant], members: list[Object]) -> list[Foreseen]:
    trial = bpy.data.collections.new("Trial")
    try:
        for obj in members:
            trial.objects.link(obj)
        return [foresee_setting(tree, {"obstacles": trial}) for tree in trees]
    finally:
        bpy.data.collections.remove(trial)
