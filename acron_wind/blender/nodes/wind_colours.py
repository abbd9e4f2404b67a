"""A viewport aid that colours a tree by its mode weights or its frequencies."""

import bpy
from bpy.types import Material

from ..store.attributes import TINT
from .attributes import attribute, column
from .graph import Graph, Socket
from .materials import new_material
from .shading import diffuse

SLOW_HZ, FAST_HZ = 0.25, 8.0
"""The blue and the red end of the frequency colours."""
LEAF_SIZE = 0.2
"""Leaves shrink to this, so that the limbs show."""


def show_wind_colours(graph: Graph, mesh: Socket, choice: Socket) -> Socket:
    """`choice` is 0 for the mesh as it is, 1 for weights and 2 for frequencies."""
    weights = attribute(graph, "wind2", "FLOAT_VECTOR")
    statistics = graph.node(
        "GeometryNodeAttributeStatistic",
        {"Geometry": mesh, "Attribute": weights},
        data_type="FLOAT_VECTOR",
    )
    by_weight = weights / graph.output(statistics, "Max") + 0.02
    colour = graph.switch("RGBA", graph.greater(choice, 1.5), by_weight, _by_frequency(graph))
    to_anchor = attribute(graph, "wind1", "FLOAT_VECTOR") - graph.call("GeometryNodeInputPosition")
    shrink = to_anchor * (_is_leaf(graph) * (1 - LEAF_SIZE))
    coloured = graph.call("GeometryNodeSetPosition", {"Geometry": mesh, "Offset": shrink})
    coloured = graph.call(
        "GeometryNodeStoreNamedAttribute",
        {"Geometry": coloured, "Name": TINT, "Value": colour},
        data_type="FLOAT_COLOR",
    )
    coloured = graph.call(
        "GeometryNodeSetMaterial", {"Geometry": coloured, "Material": _material()}
    )
    return graph.switch("GEOMETRY", choice, mesh, coloured)


def _by_frequency(graph: Graph) -> Socket:
    """A stem shows its own mode, and a leaf its flutter."""
    trunk, *deeper = column(graph, "wind3")
    level = column(graph, "wind0")[3] + _is_leaf(graph) * 3.0
    hertz = trunk
    for own_level, own in enumerate(deeper, start=1):
        hertz = hertz + (own - hertz) * graph.greater(level, own_level - 0.5)
    pitch = graph.math("LOGARITHM", hertz / SLOW_HZ, FAST_HZ / SLOW_HZ)
    hue = (1.0 - graph.clamp(pitch)) * (2 / 3)
    return graph.call("FunctionNodeCombineColor", {0: hue, 1: 1.0, 2: 0.9}, mode="HSV")


def _is_leaf(graph: Graph) -> Socket:
    return column(graph, "wind0")[2]


def _material() -> Material:
    name = "Acron Wind Colours"
    if existing := bpy.data.materials.get(name):
        return existing
    material, graph = new_material(name)
    colour = graph.call("ShaderNodeVertexColor", layer_name=TINT)
    graph.node("ShaderNodeOutputMaterial", {"Surface": diffuse(graph, colour)})
    graph.finish()
    return material
