"""Sparing Blender the plants' sway, and their drawing, while a shot is read."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

import bpy
from bpy.types import ID, Object, Scene

from ..data.leftovers import with_used
from ..data.objects import node_modifiers
from ..nodes.groups import role_of


@contextmanager
def stilled(scene: Scene, trees: set[Object], read: set[Object]) -> Iterator[None]:
    """Hides what the add-on's nodes move, and turns those off, but for what is read or moves it.

    Hiding is not enough: Blender still sways a plant whose place is read, or that sheds leaves.
    """
    needed = (_with_sources(read | trees) - trees) | read
    ours = {obj: node_modifiers(obj, lambda group: bool(role_of(group))) for obj in scene.objects}
    idle = {obj: modifiers for obj, modifiers in ours.items() if modifiers and obj not in needed}
    with ExitStack() as undo:
        for layer in (layer for each in bpy.data.scenes for layer in each.view_layers):
            for obj in filter(idle.__contains__, layer.objects.selected):  # Hiding deselects.
                undo.callback(obj.select_set, state=True, view_layer=layer)
        for obj, modifiers in idle.items():
            undo.callback(setattr, obj, "hide_viewport", obj.hide_viewport)
            obj.hide_viewport = True
            for modifier in modifiers:
                undo.callback(setattr, modifier, "show_viewport", modifier.show_viewport)
                modifier.show_viewport = False
        yield


def _with_sources(objects: set[Object]) -> set[ID]:
    """These and all that they refer to, such as their parents and their modifiers' targets."""
    users = bpy.data.user_map(value_types={"OBJECT", "NODETREE", "COLLECTION"})
    return with_used(set(objects), users)
