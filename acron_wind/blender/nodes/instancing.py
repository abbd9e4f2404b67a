"""Handling instances in Geometry Nodes."""

from .attributes import sample
from .graph import Graph, Operand, Socket


def joined(graph: Graph, *parts: Socket) -> Socket:
    """In no order that can be relied on."""
    node = graph.node("GeometryNodeJoinGeometry")
    for part in parts:
        graph.connect(part, node.inputs[0])
    return graph.output(node)


def nested(graph: Graph, geometry: Socket) -> Socket:
    """As one instance."""
    return graph.call("GeometryNodeGeometryToInstance", {0: geometry})


def unnested(graph: Graph, instances: Socket) -> Socket:
    """What they hold. Instances among that stay instances."""
    inputs = {0: instances, "Realize All": False, "Depth": 1}
    return graph.call("GeometryNodeRealizeInstances", inputs)


def separated(
    graph: Graph, geometry: Socket, selection: Socket, domain: str = "INSTANCE"
) -> tuple[Socket, Socket]:
    """Those that are selected, and the rest."""
    inputs = {"Geometry": geometry, "Selection": selection}
    node = graph.node("GeometryNodeSeparateGeometry", inputs, domain=domain)
    return graph.output(node, 0), graph.output(node, 1)


def sorted_by(graph: Graph, geometry: Socket, weight: Socket, domain: str = "INSTANCE") -> Socket:
    inputs = {"Geometry": geometry, "Sort Weight": weight}
    return graph.call("GeometryNodeSortElements", inputs, domain=domain)


def placed(graph: Graph, instances: Socket, matrix: Socket) -> Socket:
    return graph.call("GeometryNodeSetInstanceTransform", {0: instances, "Transform": matrix})


def picked(graph: Graph, points: Socket, choices: Socket, index: Operand, **more: Socket) -> Socket:
    """One of the choices on each point, with the point's attributes."""
    inputs = {"Points": points, "Instance": choices, "Pick Instance": True, "Instance Index": index}
    return graph.call("GeometryNodeInstanceOnPoints", inputs | more)


def swapped(graph: Graph, instances: Socket, choices: Socket, index: Socket) -> Socket:
    """Each stands where it did, and shows one of the choices."""
    points = graph.call("GeometryNodeInstancesToPoints", {0: instances})
    matrix, own = (graph.call(f"GeometryNode{n}") for n in ("InstanceTransform", "InputIndex"))
    matrix = sample(graph, instances, matrix, own, "INSTANCE")
    return placed(graph, picked(graph, points, choices, index), matrix)


def running_sum(
    graph: Graph,
    value: Operand,
    group: Socket | int,
    output: str,
    domain: str = "INSTANCE",
    kind: str = "FLOAT",
) -> Socket:
    node = graph.node(
        "GeometryNodeAccumulateField", {0: value, 1: group}, domain=domain, data_type=kind
    )
    return graph.output(node, output)


def extremes(
    graph: Graph, value: Socket, domain: str, group: Socket | int = 0
) -> tuple[Socket, Socket]:
    """The least and the most in each element's group."""
    data_type = "FLOAT_VECTOR" if value.is_vector else "FLOAT"
    inputs = {"Value": value, 1: group}
    node = graph.node("GeometryNodeFieldMinAndMax", inputs, data_type=data_type, domain=domain)
    return graph.output(node, "Min"), graph.output(node, "Max")
