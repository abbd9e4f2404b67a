"""Objects: where they are, what they share, and whether they may be changed."""

import re
from collections import defaultdict
from collections.abc import Callable
from typing import TypeGuard, TypeVar, cast

import bpy
from bpy.types import (
    ID,
    Collection,
    Material,
    Mesh,
    NodesModifier,
    NodeTree,
    Object,
    Scene,
    ViewLayer,
)

from ...errors import AcronError
from .meshes import copy_of

T = TypeVar("T")


def present(value: T | None) -> T:
    """For what Blender's stubs allow to be None where it cannot be."""
    return cast(T, value)


def active_scene() -> Scene:
    return present(bpy.context.scene)


def mesh_of(obj: Object) -> Mesh:
    return cast(Mesh, obj.data)


def own_mesh(obj: Object) -> None:
    """Shape keys and weights belong to the mesh, so its other users would get them too."""
    if (mesh := mesh_of(obj)).users - mesh.use_fake_user > 1:
        obj.data = copy_of(mesh)


def materials_of(obj: Object) -> list[Material | None]:
    return [slot.material for slot in obj.material_slots]


def is_placed(obj: Object | None) -> TypeGuard[Object]:
    """Whether it is in a collection. A deleted object lives on while something points at it."""
    return obj is not None and bool(obj.users_collection)


def placed_objects() -> set[Object]:
    """In one pass: asking each object takes a pass of its own."""
    collections = [*bpy.data.collections, *(scene.collection for scene in bpy.data.scenes)]
    return {obj for collection in collections for obj in collection.objects}


def users_by_mesh() -> dict[ID | None, list[Object]]:
    users = defaultdict(list)
    for obj in bpy.data.objects:
        users[cast(ID | None, obj.data)].append(obj)
    return users


def is_linked(obj: Object) -> bool:
    """Whether it or its data belongs to another file."""
    blocks: list[ID] = [obj, obj.data or obj]
    return any(block.override_library or not block.is_editable for block in blocks)


def check_editable(obj: Object) -> None:
    if is_linked(obj):
        raise AcronError(f"'{obj.name}' is linked from another file. Make it local to change it.")
    if getattr(obj.data, "is_editmode", False):
        raise AcronError(f"Leave Edit Mode to change '{obj.name}'.")


def node_modifiers(obj: Object, wanted: Callable[[NodeTree | None], bool]) -> list[NodesModifier]:
    return [m for m in obj.modifiers if isinstance(m, NodesModifier) and wanted(m.node_group)]


def add_node_modifier(obj: Object, group: NodeTree) -> NodesModifier:
    """First in the stack, so that the artist's own act on the moving mesh."""
    modifier = cast(NodesModifier, obj.modifiers.new("Acron Wind", "NODES"))
    modifier.node_group, modifier.show_in_editmode = group, False
    obj.modifiers.move(len(obj.modifiers) - 1, 0)
    return modifier


def takes_objects(collection: Collection) -> bool:
    return collection.is_editable and not collection.override_library


def home_for_new(collection: Collection) -> Collection:
    """The scene's own stands in for one that belongs to another file."""
    return collection if takes_objects(collection) else active_scene().collection


def link_beside(neighbour: Object, obj: Object) -> None:
    homes = list(filter(takes_objects, neighbour.users_collection))
    for home in homes or [active_scene().collection]:
        home.objects.link(obj)


def hide(obj: Object) -> None:
    obj.hide_render = True
    try:
        obj.hide_set(True)
    except RuntimeError:  # It is not in the view layer, whose own list lags behind a new link.
        obj.hide_viewport = True


def set_aside(obj: Object, why: str = "edited") -> Object:
    """Keep the artist's work, out of sight, in place of deleting it."""
    obj.name = f"{obj.name} ({why})"
    hide(obj)
    return obj


def copy_aside(obj: Object, why: str = "edited") -> Object:
    """A hidden copy, which shares its data."""
    copy = present(obj.copy())
    link_beside(obj, copy)
    set_aside(copy, why).name = f"{obj.name} ({why})"
    return copy


def hidden_collection(name: str, *objects: Object) -> Collection:
    """Appending puts the objects that something needs in the scene, where this hides them."""
    collection = bpy.data.collections.new(name)
    collection.hide_viewport = collection.hide_render = True
    for obj in objects:
        collection.objects.link(obj)
    return collection


def select_only(view_layer: ViewLayer, obj: Object) -> None:
    for other in list(view_layer.objects.selected):
        other.select_set(False, view_layer=view_layer)
    obj.select_set(True, view_layer=view_layer)
    view_layer.objects.active = obj


def groups_in(tree: NodeTree | None) -> list[NodeTree]:
    """The node groups that it uses, at any depth, each once."""
    used = (getattr(node, "node_tree", None) for node in (tree.nodes if tree else ()))
    groups = dict.fromkeys(filter(None, used))
    return list(dict.fromkeys(each for group in groups for each in (group, *groups_in(group))))


def without_number(name: str) -> str:
    """Blender adds one, such as ".001", to a name that is taken."""
    return re.sub(r"\.\d{3,}$", "", name)
