"""Following and changing a material's links, through its groups, reroutes and muted nodes."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any, NamedTuple

import numpy as np
from bpy.types import Material, Node, NodeSocket, NodeTree, ShaderNodeGroup

from ....core.arrays import Floats
from ....core.colours import LUMINANCE
from ...data.objects import present
from ...nodes.graph import Graph, Socket

Groups = tuple[ShaderNodeGroup, ...]


class Pin(NamedTuple):
    """A socket, and the group nodes that lead to its tree. An input stands for its own value."""

    groups: Groups
    socket: Any

    @property
    def node(self) -> Any:
        return self.socket.node

    @property
    def kind(self) -> str:
        """The type of the node that it is an output of."""
        return str(self.node.type) if self.socket.is_output else ""

    def input(self, key: str | int) -> "Pin":
        """What feeds an input of its node."""
        return source(Pin(self.groups, self.node.inputs[key]))

    def inputs(self) -> list["Pin"]:
        """What feeds each of those that are in use."""
        if passed := _passed_on(self):
            return [source(passed)]
        sockets = self.node.inputs if self.socket.is_output else ()
        return [source(Pin(self.groups, socket)) for socket in sockets if socket.enabled]

    @property
    def constant(self) -> Floats | None:
        """(3,) if it is a plain value."""
        if self.kind not in ("", "RGB", "VALUE"):
            return None
        value = np.array(getattr(self.socket, "default_value", 0.0))
        return np.resize(value.astype(float), 3) if value.dtype.kind in "fib" else np.zeros(3)

    @property
    def number(self) -> float | None:
        """Its plain value, as an input that takes one number reads it."""
        if (value := self.constant) is None:
            return None
        return float(value @ LUMINANCE if self.socket.type == "RGBA" else value.mean())

    @property
    def is_unset(self) -> bool:
        """Whether it is an open input that takes the surface's own normal or coordinates."""
        return not self.socket.is_output and self.socket.hide_value


def source(pin: Pin) -> Pin:
    """The output that feeds an input, or else the input that gives it its value."""
    links = pin.socket.links if pin.socket.is_linked else ()
    if not links or links[0].is_muted or not links[0].is_valid:
        return pin
    found = Pin(pin.groups, links[0].from_socket)
    if not (passed := _passed_on(found)):
        return pin if found.node.mute else found
    further = source(passed)
    # On its way through, a colour may be turned to grey.
    is_greyed = passed.socket.type == "VALUE" and further.socket.type in ("RGBA", "VECTOR")
    return found if is_greyed and pin.socket.type != "VALUE" else further


def upstream(
    pins: Iterable[Pin], is_end: Callable[[Pin], bool] = lambda _: False
) -> dict[Pin, list[Pin]]:
    """These outputs and all that they come of, each after the outputs that feed it."""
    found: dict[Pin, list[Pin]] = {}

    def visit(pin: Pin) -> None:
        if pin.socket.is_output and pin not in found:
            feeds = [] if is_end(pin) else [each for each in pin.inputs() if each.socket.is_output]
            for each in feeds:
                visit(each)
            found[pin] = feeds

    for pin in pins:
        visit(pin)
    return found


class Wiring:
    """Of a copy of a material, which is given copies of its groups and may be changed freely."""

    def __init__(self, material: Material) -> None:
        self.tree: NodeTree = present(material.node_tree)
        self.graph = Graph(self.tree)
        self.nodes = list(_own_nodes(self.tree, ()))
        """All that it had, with the group nodes that lead to each."""

    def outputs(self, is_wanted: Callable[[Node], bool]) -> list[Pin]:
        wanted = ((groups, node) for groups, node in self.nodes if is_wanted(node))
        return [Pin(groups, socket) for groups, node in wanted for socket in node.outputs]

    def lifted(self, pin: Pin) -> Socket:
        """Its value in the material's own tree."""
        if not pin.socket.is_output:
            return _value_node(self.tree, present(pin.constant), pin.socket.type)
        socket = pin.socket
        for group in reversed(pin.groups):
            tree: Any = group.node_tree
            kind = {"RGBA": "Color", "VECTOR": "Vector"}.get(socket.type, "Float")
            key = tree.interface.new_socket(
                "Lifted", in_out="OUTPUT", socket_type=f"NodeSocket{kind}"
            )
            tree.links.new(socket, _twin(_group_output(tree).inputs, key))
            socket = _twin(group.outputs, key)
        return Socket(self.graph, socket, socket.type in ("RGBA", "VECTOR"))

    def value(self, number: float) -> Socket:
        return _value_node(self.tree, np.full(3, number), "VALUE")

    def replace(self, pin: Pin, value: Floats | float) -> Pin:
        """Put a plain value wherever an output went."""
        plain = _value_node(pin.socket.id_data, np.resize(value, 3), pin.socket.type).source
        relink(pin.socket, plain)
        return Pin(pin.groups, plain)

    @contextmanager
    def holding(self, values: Mapping[Pin, Floats | float]) -> Iterator[None]:
        """As `replace`, for a while."""
        held = {pin: self.replace(pin, value) for pin, value in values.items()}
        yield
        for pin, plain in held.items():
            relink(plain.socket, pin.socket)


def relink(old: NodeSocket, new: NodeSocket) -> None:
    tree: Any = old.id_data
    for target in [link.to_socket for link in old.links or () if not link.is_muted]:
        tree.links.new(new, target)


def _value_node(tree: NodeTree, value: Floats, kind: str) -> Socket:
    graph = Graph(tree)
    node = graph.call("ShaderNodeRGB" if kind in ("RGBA", "VECTOR") else "ShaderNodeValue")
    node.source.default_value = (*value, 1.0) if node.is_vector else value[0]
    return node


def _own_nodes(tree: NodeTree, groups: Groups) -> Iterator[tuple[Groups, Node]]:
    for node in list(tree.nodes):
        yield groups, node
        if isinstance(node, ShaderNodeGroup) and node.node_tree:
            node.node_tree = present(node.node_tree.copy())
            yield from _own_nodes(node.node_tree, (*groups, node))


def _passed_on(pin: Pin) -> Pin | None:
    """The input whose value an output merely hands on."""
    groups, node, kind = pin.groups, pin.node, pin.kind
    if kind and node.mute:
        links = (link for link in node.internal_links if link.to_socket == pin.socket)
        return next((Pin(groups, link.from_socket) for link in links), None)
    if kind == "REROUTE":
        return Pin(groups, node.inputs[0])
    if kind == "GROUP" and node.node_tree and (end := _group_output(node.node_tree)):
        return Pin((*groups, node), _twin(end.inputs, pin.socket))
    if kind == "GROUP_INPUT" and groups:
        return Pin(groups[:-1], _twin(groups[-1].inputs, pin.socket))
    return None


def _group_output(tree: NodeTree) -> Any:
    ends = (node for node in tree.nodes if node.type == "GROUP_OUTPUT")
    return max(ends, key=lambda node: bool(getattr(node, "is_active_output", 0)), default=None)


def _twin(sockets: Iterable[NodeSocket], other: NodeSocket) -> NodeSocket:
    return next(socket for socket in sockets if socket.identifier == other.identifier)
