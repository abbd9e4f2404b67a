"""Reading a mesh's attributes in Geometry Nodes."""

from .graph import Graph, Socket


def attribute(graph: Graph, name: str, data_type: str) -> Socket:
    """As a FLOAT_VECTOR, a wind column gives its x, y and z."""
    return graph.call("GeometryNodeInputNamedAttribute", {"Name": name}, data_type=data_type)


def column(graph: Graph, name: str) -> list[Socket]:
    """A wind column's x, y, z and w."""
    node = graph.node("FunctionNodeSeparateColor", {0: attribute(graph, name, "FLOAT_COLOR")})
    return [graph.output(node, channel) for channel in range(4)]
