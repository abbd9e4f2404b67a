"""A Mirror or an Array on a plant. Its sway goes after those, which would else copy its lean."""

from typing import cast

import bpy
from bpy.types import ArrayModifier, MirrorModifier, Modifier, NodesModifier, NodeTree, Object

from ..data.objects import is_linked, is_placed
from ..nodes.copies import COPIES, copies_group, guide_socket, original_group
from ..nodes.groups import is_current, role_of
from .grass import grass_modifiers
from .model import Plant


def follow_copiers(obj: Object) -> None:
    """Put its modifiers in order, if they are not. A bake is copied as it is."""
    plant = Plant.of(obj)
    sway, *_ = [*(plant.wind_modifiers if plant else grass_modifiers(obj)), None]
    if not (sway and is_current(sway.node_group)) or is_linked(obj):
        return
    had = plant.copy_modifiers if plant else []
    stack = [modifier for modifier in obj.modifiers if modifier not in had]
    found = [] if plant and plant.player else list(filter(_is_copier, stack))
    last = max(map(stack.index, [sway, *filter(_spoils_the_sway, found)]))
    copiers = [copier for copier in found if stack.index(copier) <= last]
    if had and not copiers:
        last = len(Plant(obj).gain_modifiers)
    stack.remove(sway)
    stack.insert(last, sway)
    wanted: list[Modifier | NodeTree] = []
    for modifier in stack:
        if plant and modifier in copiers:
            wanted += [original_group(), modifier, copies_group(modifier.type, _guide(modifier))]
        else:
            wanted.append(modifier)
    groups: dict[Modifier, NodeTree | None] = {each: each.node_group for each in had}
    if wanted != [groups.get(modifier, modifier) for modifier in obj.modifiers]:
        _arrange(obj, had, wanted)


def release_deleted_guides() -> None:
    """Blender keeps a deleted object for as long as a node of ours points at it."""
    for group in [each for each in bpy.data.node_groups if role_of(each) in COPIES.values()]:
        socket = guide_socket(group)
        if (guide := socket.default_value) and guide.is_editable and not is_placed(guide):
            socket.default_value = None
            if not guide.users:
                bpy.data.objects.remove(guide)


def _is_copier(modifier: Modifier) -> bool:
    """Nothing can go after one that is pinned."""
    return modifier.type in ("MIRROR", "ARRAY") and not modifier.use_pin_to_last


def _spoils_the_sway(copier: Modifier) -> bool:
    """A relative offset would change with the size of the swaying plant."""
    return not isinstance(copier, ArrayModifier) or bool(
        copier.use_relative_offset or _guide(copier)
    )


def _guide(copier: Modifier) -> Object | None:
    if isinstance(copier, ArrayModifier):
        return copier.offset_object if copier.use_object_offset else None
    return cast(MirrorModifier, copier).mirror_object


def _arrange(obj: Object, had: list[NodesModifier], wanted: list[Modifier | NodeTree]) -> None:
    """Each group gets a new modifier."""
    active = None if obj.modifiers.active in had else obj.modifiers.active
    for modifier in had:
        obj.modifiers.remove(modifier)
    for place, each in enumerate(wanted):
        if isinstance(group := each, NodeTree):
            each = cast(NodesModifier, obj.modifiers.new(role_of(group), "NODES"))
            each.node_group, each.show_in_editmode, each.show_expanded = group, False, False
        if (now := obj.modifiers.find(each.name)) != place:
            obj.modifiers.move(now, place)
    obj.modifiers.active = active
