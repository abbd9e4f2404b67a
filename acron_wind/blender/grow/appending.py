"""Append brings all that a tree points at. Its ground and its group are sent away again, unless
they were asked for too."""

import bpy
from bpy.types import ID, BlendImportContext, Object

from ..data.leftovers import with_used
from ..data.memory import until_load
from ..data.objects import active_scene, present
from ..plant.model import Plant
from ..plant.shapers import SITE_SHAPERS, set_shaper
from ..plant.site import has_site

_left_behind: set[int] = until_load(set())
"""By their `session_uid`s."""


def leave_sites_behind(imported: BlendImportContext, *_: object) -> None:
    items = {item.id: item for item in imported.import_items if item.id and item.id.is_editable}
    plants = Plant.among(block for block in items if isinstance(block, Object))
    if not (trees := [tree for tree in plants if has_site(tree)]):
        return
    arrived = {block for block, item in items.items() if item.append_action != "REUSE_LOCAL"}
    asked = {block for block, item in items.items() if "INDIRECT_USAGE" not in item.import_info}
    unwanted = arrived - _needed(asked, arrived, trees)
    for tree in trees:
        for name in SITE_SHAPERS:
            if getattr(tree.settings, name) in unwanted:
                set_shaper(tree, name, None)
    # Blender shows an object that came in a collection only through that.
    shown = [obj for obj in active_scene().objects if obj in arrived - unwanted]
    homes = [*bpy.data.collections, *(scene.collection for scene in bpy.data.scenes)]
    for home in (home for home in homes if home.is_editable):
        for obj in [obj for obj in home.objects if obj in unwanted]:
            home.objects.unlink(obj)
        for child in [child for child in home.children if child in unwanted]:
            home.children.unlink(child)
    for obj in (obj for obj in shown if unwanted.issuperset(obj.users_collection)):
        present(bpy.context.collection).objects.link(obj)
    discard_if_unused(unwanted)


def discard_if_unused(blocks: set[ID]) -> None:
    """Once the appending is over."""
    _left_behind.update(block.session_uid for block in blocks)


def discard_left_behind() -> None:
    """Not while Blender is appending, as it still points at them then."""
    if _left_behind:
        users = bpy.data.user_map()
        blocks = {block for block in users if block.session_uid in _left_behind}
        _left_behind.clear()
        bpy.data.batch_remove(list(blocks - with_used(users.keys() - blocks, users)))


def _needed(asked: set[ID], arrived: set[ID], trees: list[Plant]) -> set[ID]:
    """What was asked for, all that it uses otherwise than as a site, and its whole groups."""
    users = bpy.data.user_map(subset=list(arrived))
    for tree in trees:
        for block in filter(None, (tree.settings.ground, tree.settings.obstacles)):
            if block != tree.obj.parent:
                users.get(block, set()).discard(tree.obj)
    needed = with_used(asked, users)
    groups = filter(None, (tree.settings.obstacles for tree in trees if tree.obj in needed))
    return needed | {each for each in groups if needed.issuperset(each.all_objects)}
