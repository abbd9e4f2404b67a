"""Geometry node groups from Python functions.

Blender revisits a whole tree at each new link, so several small groups also build faster than one.
"""

from collections.abc import Callable
from typing import Any

import bpy

from .graph import Graph, Socket

_SOCKET_TYPES = {
    "VALUE": "NodeSocketFloat",
    "VECTOR": "NodeSocketVector",
    "GEOMETRY": "NodeSocketGeometry",
}


def new_modifier_group(name: str) -> Any:
    group: Any = bpy.data.node_groups.new(name, "GeometryNodeTree")
    for side in ("INPUT", "OUTPUT"):
        group.interface.new_socket("Geometry", in_out=side, socket_type="NodeSocketGeometry")
    group.is_modifier = True
    return group


def subgroup(
    graph: Graph, label: str, build: Callable[..., dict[str, Socket]], **inputs: Socket
) -> dict[str, Socket]:
    """As `build(graph, **inputs)`, with the nodes that it adds in a group of their own."""
    group: Any = bpy.data.node_groups.new(f".Acron {label}", "GeometryNodeTree")

    def declare(sockets: dict[str, Socket], side: str) -> None:
        for name, socket in sockets.items():
            kind = _SOCKET_TYPES[socket.source.type]
            group.interface.new_socket(
                name.replace("_", " ").title(), in_out=side, socket_type=kind
            )

    inner = Graph(group)
    declare(inputs, "INPUT")
    entry = inner.node("NodeGroupInput")
    outputs = build(inner, **{name: inner.output(entry, slot) for slot, name in enumerate(inputs)})
    declare(outputs, "OUTPUT")
    inner.node("NodeGroupOutput", dict(enumerate(outputs.values())))
    inner.finish()
    node = graph.node(
        "GeometryNodeGroup", dict(enumerate(inputs.values())), node_tree=group, label=label
    )
    return {name: graph.output(node, slot) for slot, name in enumerate(outputs)}
