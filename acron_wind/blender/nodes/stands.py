"""How a plant stands in the world, in metres, from a matrix in Geometry Nodes."""

import numpy as np

from ...wind import formula
from .air import scene_unit
from .graph import Graph, Operand, Socket

AXES = ((1.0, 0.0, 0.0), (0.0, 1.0, 0.0), (0.0, 0.0, 1.0))


def own_matrix(graph: Graph) -> Socket:
    """From the space of the modifier's object to the world."""
    info = graph.node("GeometryNodeObjectInfo", {"Object": graph.call("GeometryNodeSelfObject")})
    return graph.output(info, "Transform")


def constant_matrix(graph: Graph, rows: list[list[float]]) -> Socket:
    return graph.call("FunctionNodeCombineMatrix", dict(enumerate(np.ravel(rows, "F"))))


def matrix_of(graph: Graph, *columns: Socket) -> Socket:
    numbers = {
        4 * column + row: number
        for column, vector in enumerate(columns)
        for row, number in enumerate(graph.components(vector))
    }
    return graph.call("FunctionNodeCombineMatrix", numbers)


def stand_of(graph: Graph, matrix: Socket, mesh_unit: Operand) -> formula.Stand:
    """For points in metres."""
    unit = scene_unit(graph)
    enlarged = unit / mesh_unit
    x_axis, y_axis, z_axis = (turned(graph, matrix, axis) * enlarged for axis in AXES)
    return formula.Stand(x_axis, y_axis, z_axis, moved(graph, matrix, (0, 0, 0)) * unit, 0.0)


def turned(graph: Graph, matrix: Socket, direction: Socket | tuple[float, ...]) -> Socket:
    inputs = {"Direction": direction, "Transform": matrix}
    return graph.call("FunctionNodeTransformDirection", inputs)


def moved(graph: Graph, matrix: Socket, point: Socket | tuple[float, ...]) -> Socket:
    return graph.call("FunctionNodeTransformPoint", {"Vector": point, "Transform": matrix})


def product(graph: Graph, outer: Socket, inner: Socket) -> Socket:
    return graph.call("FunctionNodeMatrixMultiply", {0: outer, 1: inner})
