"""Node groups from Python functions. A file has one of each role and version, which plants share.

A group of another version is never changed or handed out: it plays the plants that were saved with
it. Blender revisits a whole tree at each new link, so several small groups build faster than one.
"""

from collections.abc import Callable, Mapping
from dataclasses import is_dataclass
from inspect import signature
from typing import Any, cast

import bpy
from bpy.types import GeometryNodeTree, Node, NodeTree

from ...wind.maths import Quaternion, Value
from ..store.digests import group_digest
from ..store.nodes import GROUP_AS_MADE, GROUP_ROLE, GROUP_VERSION
from .graph import Graph, Operand, Socket

VERSION = 4
"""Raise it whenever a released group changes."""
_SOCKET_TYPES = {
    "VALUE": "NodeSocketFloat",
    "INT": "NodeSocketInt",
    "BOOLEAN": "NodeSocketBool",
    "VECTOR": "NodeSocketVector",
    "MATRIX": "NodeSocketMatrix",
    "ROTATION": "NodeSocketRotation",
    "GEOMETRY": "NodeSocketGeometry",
    "SHADER": "NodeSocketShader",
}


class GroupGraph(Graph):
    """It keeps each of the formulas' shared functions in a group of its own."""

    def share(self, function: Callable[..., Value], *arguments: Any, **_: Any) -> Any:
        """Sockets and floats are that group's inputs. A flag or a None makes another group."""
        declared, inputs, variant = signature(function), {}, [function.__name__]
        named = dict(zip(list(declared.parameters)[1:], arguments, strict=True))

        def gather(path: str, value: Any) -> Any:
            if isinstance(value, Socket | float):
                inputs[path] = value
            elif value is None or value is True:
                variant.append(path if value else f"no_{path}")

        def build(graph: Graph, **sockets: Socket) -> dict[str, Socket]:
            given = (_mapped(name, each, sockets.get) for name, each in named.items())
            result = function(graph, *given)
            return {"result": result} if isinstance(result, Socket) else dict(result._asdict())

        for name, argument in named.items():
            _mapped(name, argument, gather)
        outputs = subgroup(self, _title("_".join(variant)), build, **inputs)
        # Only a shader's rotation has several sockets and no type that says so.
        kind = Quaternion if "real" in outputs else declared.return_annotation
        return outputs.get("result") or kind(**outputs)


def role_of(group: NodeTree | None) -> str:
    """The name that one of the add-on's groups was made under, whatever it is called now."""
    return GROUP_ROLE.get(group) or ""


def is_current(group: NodeTree | None) -> bool:
    """Whether this version of the add-on would build it so."""
    return GROUP_VERSION.get(group) == VERSION


def new_modifier_group(role: str) -> NodeTree:
    """An empty one, from geometry to geometry."""
    group = _new_group(role, is_shader=False)
    for side in ("INPUT", "OUTPUT"):
        _declare(group, "Geometry", side, "GEOMETRY")
    cast(GeometryNodeTree, group).is_modifier = True
    return group


def modifier_group(role: str, build: Callable[[Graph, Socket], Socket]) -> NodeTree:
    """The file's one group of this role, from geometry to geometry. `build` describes it."""
    if group := _current_group(role):
        return group
    graph = GroupGraph(group := new_modifier_group(role))
    group.description = (build.__doc__ or "").rstrip(".")
    graph.node("NodeGroupOutput", {0: build(graph, graph.call("NodeGroupInput"))})
    graph.finish()
    return group


def shader_group(role: str, build: Callable[[Graph], dict[str, Socket]]) -> NodeTree:
    """The file's one group of this role, for materials. `build` describes it."""
    if group := _current_group(role):
        return group
    group = _built_group(role, True, build, {})
    group.description = (build.__doc__ or "").rstrip(".")
    return group


def subgroup(
    graph: Graph, label: str, build: Callable[..., dict[str, Socket]], **inputs: Operand
) -> dict[str, Socket]:
    """As `build(graph, **inputs)`, with the nodes that it adds in a group of their own."""
    role = _subgroup_role(label, graph.is_shader)
    group = _current_group(role) or _built_group(role, graph.is_shader, build, inputs)
    kind = "ShaderNodeGroup" if graph.is_shader else "GeometryNodeGroup"
    node = graph.node(kind, node_tree=group, label=label)
    for name, value in inputs.items():
        if socket := node.inputs.get(_title(name)):
            graph.connect(value, socket)
    names = (socket.name.lower().replace(" ", "_") for socket in node.outputs)
    return {name: graph.output(node, slot) for slot, name in enumerate(names)}


def is_subgroup(node: Node, label: str) -> bool:
    """Whether `subgroup` made this node of a material under this label."""
    return role_of(getattr(node, "node_tree", None)) == _subgroup_role(label, is_shader=True)


def _subgroup_role(label: str, is_shader: bool) -> str:
    return f".Acron {label}{' Shader' if is_shader else ''}"


def _current_group(role: str) -> NodeTree | None:
    local = (group for group in bpy.data.node_groups if not group.library)
    return next((group for group in local if role_of(group) == role and is_current(group)), None)


def _new_group(role: str, is_shader: bool) -> NodeTree:
    group = bpy.data.node_groups.new(role, "ShaderNodeTree" if is_shader else "GeometryNodeTree")
    assert group
    GROUP_ROLE.set(group, role)
    GROUP_VERSION.set(group, VERSION)
    return group


def _built_group(
    role: str, is_shader: bool, build: Callable[..., dict[str, Socket]], inputs: dict[str, Operand]
) -> NodeTree:
    graph = GroupGraph(group := _new_group(role, is_shader))

    def declare(sockets: Mapping[str, Operand], side: str) -> None:
        for name, socket in sockets.items():
            is_vector = isinstance(socket, Socket) and socket.is_vector
            kind = "VECTOR" if is_vector else getattr(getattr(socket, "source", 0), "type", "VALUE")
            _declare(group, _title(name), side, kind)

    declare(inputs, "INPUT")
    entry = graph.node("NodeGroupInput")
    outputs = build(graph, **{name: graph.output(entry, slot) for slot, name in enumerate(inputs)})
    declare(outputs, "OUTPUT")
    graph.node("NodeGroupOutput", dict(enumerate(outputs.values())))
    # Every input costs time at each frame, read or not.
    interface: Any = group.interface
    unread = {socket.identifier for socket in entry.outputs if not socket.is_linked}
    for item in [item for item in interface.items_tree if item.identifier in unread]:
        interface.remove(item)
    graph.finish()
    if is_shader:
        GROUP_AS_MADE.set(group, group_digest(group))
    return group


def _mapped(path: str, value: Any, visit: Callable[[str, Any], Any]) -> Any:
    """A copy of nested dataclasses and tuples, with what `visit` makes of each thing in them."""
    if isinstance(value, tuple):
        parts: dict[Any, Any] = dict(
            zip(getattr(value, "_fields", range(len(value))), value, strict=True)
        )
    elif is_dataclass(value) and not isinstance(value, Socket):
        parts = vars(value)
    else:
        return visit(path, value)
    mapped = [_mapped(f"{path}_{name}", part, visit) for name, part in parts.items()]
    return tuple(mapped) if type(value) is tuple else cast(Any, type(value))(*mapped)


def _declare(group: NodeTree, name: str, side: str, kind: str) -> None:
    interface: Any = group.interface
    interface.new_socket(name, in_out=side, socket_type=_SOCKET_TYPES[kind])


def _title(name: str) -> str:
    return name.replace("_", " ").title()
