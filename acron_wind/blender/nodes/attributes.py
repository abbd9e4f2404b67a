"""Reading and writing a geometry's attributes in Geometry Nodes."""

from collections.abc import Mapping, Sequence
from typing import Any

from ..store.attributes import HAS_NORMALS, NORMAL
from .graph import Graph, Operand, Socket

# Node trees make these for each other. No file keeps them.
MOVED = "wind_moved"
"""1 on points or instances that a modifier has swayed, so that a material leaves them there.

Where a material is to sway the points instead, it is how far they have moved. That is one
attribute for both, since the sway and a leaf's material take all sixteen that a GPU has."""
CALM = "wind_calm"
"""On instances: 1 less their forest's flutter scale, so that none at all means the full flutter."""
VARIATION = "wind_colour_variation"
"""On instances: how far their colours stray. A lone plant has none."""


def attribute(graph: Graph, name: str, data_type: str = "FLOAT") -> Socket:
    """As a FLOAT_VECTOR, a wind column gives its x, y and z."""
    return graph.call("GeometryNodeInputNamedAttribute", {"Name": name}, data_type=data_type)


def column(graph: Graph, name: str) -> list[Socket]:
    """A wind column's x, y, z and w."""
    return channels(graph, attribute(graph, name, "FLOAT_COLOR"))


def channels(graph: Graph, colour: Socket) -> list[Socket]:
    node = graph.node("FunctionNodeSeparateColor", {0: colour})
    return [graph.output(node, channel) for channel in range(4)]


def split(graph: Graph, name: str) -> tuple[Socket, Socket]:
    """A wind column's xyz, and its w."""
    return attribute(graph, name, "FLOAT_VECTOR"), column(graph, name)[3]


def exists(graph: Graph, mesh: Socket, name: str, domain: str = "POINT") -> Socket:
    node = graph.node("GeometryNodeInputNamedAttribute", {"Name": name})
    return sample(graph, mesh, graph.output(node, "Exists"), 0, domain)


def captured(graph: Graph, geometry: Socket, *values: Socket) -> tuple[Socket, list[Socket]]:
    """On its points. Whatever the values have in common is worked out once."""
    node: Any = graph.node("GeometryNodeCaptureAttribute", {0: geometry})
    for number, value in enumerate(values):
        kind = value.source.type.replace("VALUE", "FLOAT")
        graph.connect(value, node.inputs[node.capture_items.new(kind, f"Value {number}").name])
    return graph.output(node), [graph.output(node, item.name) for item in node.capture_items]


def store(graph: Graph, geometry: Socket, domain: str, **values: Operand) -> Socket:
    for name, value in values.items():
        geometry = graph.call(
            "GeometryNodeStoreNamedAttribute",
            {"Geometry": geometry, "Name": name, "Value": value},
            data_type=_data_type(value),
            domain=domain,
        )
    return geometry


def without(graph: Graph, geometry: Socket, *names: str) -> Socket:
    for name in names:
        geometry = graph.call("GeometryNodeRemoveAttribute", {0: geometry, "Name": name})
    return geometry


def overwrite(graph: Graph, mesh: Socket, **values: Socket) -> Socket:
    """As `store` on points. Blender would first copy each old array, which the input shares."""
    mesh, fields = captured(graph, mesh, *values.values())
    return store(
        graph, without(graph, mesh, *values), "POINT", **dict(zip(values, fields, strict=True))
    )


def with_columns(graph: Graph, mesh: Socket, columns: Mapping[str, Sequence[Operand]]) -> Socket:
    """From each one's x, y, z and w."""
    colours = {
        name: graph.call("FunctionNodeCombineColor", dict(enumerate(values)))
        for name, values in columns.items()
    }
    return overwrite(graph, mesh, **colours)


def with_normals(graph: Graph, mesh: Socket, normal: Socket) -> Socket:
    """Unless its normals follow its faces."""
    shaded = overwrite(graph, mesh, **{NORMAL: normal})
    return graph.switch("GEOMETRY", exists(graph, mesh, HAS_NORMALS), mesh, shaded)


def sample(
    graph: Graph,
    geometry: Socket,
    value: Socket,
    index: Socket | int,
    domain: str = "POINT",
    clamp: bool = True,
) -> Socket:
    return graph.call(
        "GeometryNodeSampleIndex",
        {"Geometry": geometry, "Value": value, "Index": index},
        data_type=_data_type(value),
        domain=domain,
        clamp=clamp,
    )


def position_in(graph: Graph, mesh: Socket) -> Socket:
    """Where each vertex is in this other state of its mesh."""
    position = graph.call("GeometryNodeInputPosition")
    return sample(graph, mesh, position, graph.call("GeometryNodeInputIndex"))


def swayed_by(graph: Graph, mesh: Socket, **motion: Socket) -> Socket:
    """By an Offset, or to a Position."""
    swayed = graph.call("GeometryNodeSetPosition", {"Geometry": mesh, **motion})
    return store(graph, swayed, "POINT", **{MOVED: 1.0})


def _data_type(value: Operand) -> str:
    if not isinstance(value, Socket):
        return "FLOAT"
    kinds = {"MATRIX": "FLOAT4X4", "ROTATION": "QUATERNION", "RGBA": "FLOAT_COLOR", "INT": "INT"}
    return kinds.get(value.source.type, "FLOAT_VECTOR" if value.is_vector else "FLOAT")
