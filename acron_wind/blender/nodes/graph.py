"""Build a node tree by doing arithmetic on its sockets."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from itertools import chain, groupby
from typing import Any, cast

from bpy.types import GeometryNodeIndexSwitch, Node, NodeSocket, NodeTree

from ...wind.maths import Maths, Value

COLUMN_WIDTH = 200
ROW_HEIGHT = 240
FRAME_GAP = 80
_TALL_ROWS = {"BSDF_PRINCIPLED": 380, "TEX_IMAGE": 300}
_SINE = (12.26886, -41.203744, 76.579688, -81.596139, 41.341419, -6.283183)
"""Of the odd powers, from the 11th down, of the turns past a half. It is right to 1e-6."""


@dataclass(frozen=True)
class Socket:
    """A node's output or a constant vector, with + - * and / that add nodes."""

    graph: "Graph"
    source: Any
    is_vector: bool = False

    def __add__(self, other: "Operand") -> "Socket":
        return self.graph.add(self, other)

    def __sub__(self, other: "Operand") -> "Socket":
        return self.graph.math("SUBTRACT", self, other)

    def __rsub__(self, other: float) -> "Socket":
        return self.graph.math("SUBTRACT", other, self)

    def __mul__(self, other: "Operand") -> "Socket":
        return self.graph.multiply(self, other)

    def __truediv__(self, other: "Operand") -> "Socket":
        return self.graph.math("DIVIDE", self, other)

    def __rtruediv__(self, other: float) -> "Socket":
        return self.graph.math("DIVIDE", other, self)

    __radd__ = __add__
    __rmul__ = __mul__


Operand = Socket | float
Inputs = dict[Any, Any]
"""Sockets or constants, by the name or number of the input that each goes to."""


class Graph(Maths):
    """The formulas' `Maths` for node trees, of geometry or of shaders."""

    def __init__(self, tree: NodeTree) -> None:
        self.tree = tree
        self._products: dict[NodeSocket, tuple[Operand, Operand]] = {}
        self._added: list[Node] = []
        self._frame: Node | None = None

    @property
    def is_shader(self) -> bool:
        return self.tree.type == "SHADER"

    def node(self, kind: str, inputs: Inputs | None = None, **properties: object) -> Node:
        node = self.tree.nodes.new(kind)
        node.select, node.parent = False, self._frame
        self._added.append(node)
        for name, value in properties.items():
            if getattr(node, name) != value:
                setattr(node, name, value)
        for socket, value in (inputs or {}).items():
            self.connect(value, node.inputs[socket])
        return node

    def output(self, node: Node, name: str | int = 0) -> Socket:
        socket = node.outputs[name]
        return Socket(self, socket, socket.type in ("VECTOR", "RGBA"))

    def call(self, kind: str, inputs: Inputs | None = None, **properties: object) -> Socket:
        """Add a node and return its first output."""
        return self.output(self.node(kind, inputs, **properties))

    def connect(self, value: object, target: Any) -> None:
        value = value.source if isinstance(value, Socket) else value
        if isinstance(value, NodeSocket):
            self.tree.links.new(value, target)
        elif target.type == "VECTOR" and isinstance(value, float):
            target.default_value = (value,) * 3
        else:
            target.default_value = value

    def math(self, operation: str, *operands: Operand) -> Socket:
        kind = "ShaderNodeVectorMath" if any(map(_is_vector, operands)) else "ShaderNodeMath"
        return self.call(kind, dict(enumerate(operands)), operation=operation)

    def multiply(self, a: Operand, b: Operand) -> Socket:
        if _is_vector(a) == _is_vector(b):
            product = self.math("MULTIPLY", a, b)
            self._products[product.source] = (a, b)
            return product
        vector, number = (a, b) if _is_vector(a) else (b, a)
        return self.call("ShaderNodeVectorMath", {0: vector, "Scale": number}, operation="SCALE")

    def add(self, a: Socket, b: Operand) -> Socket:
        """Folds a product into the sum, which saves a pass over the vertices."""
        if a.source in self._products and (a.is_vector or not _is_vector(b)):
            return self.math("MULTIPLY_ADD", *self._products[a.source], b)
        return self.math("ADD", a, b)

    def sin(self, angle: Operand) -> Socket:
        return self.math("SINE", angle)

    def wave(self, cycles: Socket) -> Value:
        """Geometry Nodes take sines one by one, but multiply several numbers at once."""
        if self.is_shader or not cycles.is_vector:
            return super().wave(cycles)
        offset = self.fract(cycles) - 0.5
        square, total = offset * offset, self.vector(*[_SINE[0]] * 3)
        for coefficient in _SINE[1:]:
            total = total * square + coefficient
        return total * offset

    def absolute(self, value: Operand) -> Socket:
        return self.math("ABSOLUTE", value)

    def floor(self, value: Operand) -> Socket:
        return self.math("FLOOR", value)

    def fract(self, value: Operand) -> Socket:
        return self.math("FRACTION" if _is_vector(value) else "FRACT", value)

    def minimum(self, a: Operand, b: Operand) -> Socket:
        return self.math("MINIMUM", a, b)

    def maximum(self, a: Operand, b: Operand) -> Socket:
        return self.math("MAXIMUM", a, b)

    def power(self, base: Operand, exponent: Operand) -> Socket:
        if exponent == -0.5 and not _is_vector(base):
            return self.math("INVERSE_SQRT", base)
        return self.math("POWER", base, exponent)

    def greater(self, a: Operand, b: Operand) -> Socket:
        return self.math("GREATER_THAN", a, b)

    def vector(self, x: Operand, y: Operand, z: Operand) -> Socket:
        if any(isinstance(part, Socket) for part in (x, y, z)):
            return self.call("ShaderNodeCombineXYZ", {0: x, 1: y, 2: z})
        return Socket(self, (x, y, z), is_vector=True)

    def components(self, vector: Socket) -> list[Socket]:
        node = self.node("ShaderNodeSeparateXYZ", {0: vector})
        return [self.output(node, axis) for axis in range(3)]

    def dot(self, a: Socket, b: Socket) -> Socket:
        node = self.node("ShaderNodeVectorMath", {0: a, 1: b}, operation="DOT_PRODUCT")
        return self.output(node, "Value")

    def cross(self, a: Socket, b: Socket) -> Socket:
        return self.math("CROSS_PRODUCT", a, b)

    def length(self, vector: Socket) -> Socket:
        node = self.node("ShaderNodeVectorMath", {0: vector}, operation="LENGTH")
        return self.output(node, "Value")

    def normalize(self, vector: Socket) -> Socket:
        return self.math("NORMALIZE", vector)

    def choose(self, condition: Socket, off: Value, on: Value) -> Value:
        if self.is_shader:
            return super().choose(condition, off, on)
        return self.switch("FLOAT", condition, off, on)

    def rotation(self, real: Operand, axis: Socket) -> Value:
        if self.is_shader:
            return super().rotation(real, axis)
        parts = dict(enumerate([real, *self.components(axis)]))
        return self.call("FunctionNodeQuaternionToRotation", parts)

    def compose(self, then: Value, first: Value) -> Value:
        if self.is_shader:
            return super().compose(then, first)
        return self.call("FunctionNodeRotateRotation", {0: first, 1: then})

    def rotate(self, rotation: Value, vector: Socket) -> Value:
        if self.is_shader:
            return super().rotate(rotation, vector)
        return self.call("FunctionNodeRotateVector", {0: vector, 1: rotation})

    def switch(self, kind: str, condition: Socket, off: Socket, on: Socket) -> Socket:
        """Geometry Nodes only. The side that is not chosen is never evaluated."""
        inputs: Inputs = {"Switch": condition, "False": off, "True": on}
        return self.call("GeometryNodeSwitch", inputs, input_type=kind)

    def chosen(self, kind: str, index: Socket, choices: Sequence[Operand]) -> Socket:
        """Geometry Nodes only."""
        node = cast(
            GeometryNodeIndexSwitch,
            self.node("GeometryNodeIndexSwitch", {0: index}, data_type=kind),
        )
        for _ in choices[len(node.index_switch_items) :]:
            node.index_switch_items.new()
        for choice, socket in zip(choices, [*cast(Node, node).inputs][1:], strict=False):
            self.connect(choice, socket)
        return self.output(node)

    def frame(self, label: str) -> None:
        """Put the nodes that follow in a frame of their own."""
        self._frame = self.tree.nodes.new("NodeFrame")
        self._frame.label, self._frame.select = label, False

    def finish(self, top: float = 0.0) -> None:
        """Drop the products that were folded away, and lay the new nodes out from left to right,
        each frame below the last."""
        nodes, links = self.tree.nodes, self.tree.links
        used = {link.from_socket for link in links}
        folded = {cast(Node, product.node) for product in self._products if product not in used}
        added = [node for node in self._added if node not in folded]
        for node in folded:
            nodes.remove(node)
        readers = defaultdict(list)
        for link in links:
            readers[link.from_node].append(link.to_node)

        @cache
        def steps_to_end(node: Node) -> int:
            return 1 + max(map(steps_to_end, readers[node]), default=-1)

        places = {node: node.location_absolute[:] for node in nodes}
        for _, framed in groupby(added, lambda node: node.parent):
            depths: dict[int, float] = defaultdict(float)
            for node in framed:
                column = steps_to_end(node)
                places[node] = (-column * COLUMN_WIDTH, top - depths[column])
                depths[column] += _TALL_ROWS.get(node.type, ROW_HEIGHT)
            top -= max(depths.values()) + FRAME_GAP
        # All at once, since Blender revisits the whole tree for each node that is moved alone.
        nodes.foreach_set("location_absolute", [*chain.from_iterable(places.values())])


def _is_vector(operand: Operand) -> bool:
    return isinstance(operand, Socket) and operand.is_vector
