"""Swaying the plants that another tool instances, as a forest sways its own.

A plant is known by its bounding box, which no other mesh has. However deep it is nested, four
points are put in its place and realised, and those say where it stands.
"""

from typing import Any, NamedTuple

import numpy as np
from bpy.types import Material, NodeTree, Object

from ...core.arrays import Floats
from ...scatter.settings import Display
from .attributes import CALM, VARIATION, attribute, sample, store
from .forest_levels import with_near_marked
from .forest_library import SLOT, library_entry, library_of, of_entry, stood_up
from .forest_sway import swayed_trees
from .graph import Graph, Socket
from .groups import role_of, subgroup
from .instancing import extremes, joined, nested, picked, placed, separated
from .stands import constant_matrix, matrix_of, product
from .stilling import stilled

TAKEOVER, COPY = "Acron Wind Instances", "Acron Wind Render Copy"
AXES_OF_COPY = "wind_x_axis", "wind_y_axis", "wind_z_axis"
"""On a render copy's points: the matrix of each."""
NUMBERS_OF_COPY = "wind_source", "wind_carrier", "wind_mover"
"""On those points: the object that each shows, and the moving ones whose matrices come before and
after its own. These two count from 1, and are 0 for none."""

_BOX, _IS_SHOWN, _FROM_STANCE = "wind_box", "wind_is_shown", "wind_from_stance"
_HOLDER, _STANDS = "wind_holder", "wind_stands"
_ARM = 64.0
"""How far apart the four points are. Far from the origin, nearer ones would lose their turn."""
_NOWHERE = 1e9


class TakenPlant(NamedTuple):
    stance: Floats
    """(4, 4) that stands it upright on the origin."""
    trunk: Object
    """The part of its plant that it leans with."""
    is_shown: bool
    """A hidden level is only taken out, since reaching into its collection would show it."""
    materials: dict[int, Material | None]
    """By slot: those that its object has in place of its mesh's."""


def is_takeover_group(group: NodeTree | None) -> bool:
    return role_of(group) == TAKEOVER


def build_takeover(graph: Graph, plants: dict[Object, TakenPlant]) -> None:
    """Fill a modifier's group."""
    upright, entries, values = {}, [], {}
    for obj, (stance, _, is_shown, materials) in plants.items():
        mesh = graph.output(graph.node("GeometryNodeObjectInfo", {"Object": obj}), "Geometry")
        rest, is_swayed = stilled(graph, mesh)
        for slot, material in materials.items():
            is_in_slot = graph.math(
                "COMPARE", graph.call("GeometryNodeInputMaterialIndex"), slot, 0
            )
            rest = graph.call("GeometryNodeSetMaterial", {0: rest, 1: is_in_slot, 2: material})
        box = subgroup(graph, "Measure a Plant", _measure, mesh=mesh)["box"]
        upright[obj] = stood_up(graph, rest, stance.tolist())
        values[obj] = {
            # One that its material sways is left to that.
            _BOX: box + (1.0 - is_swayed) * _NOWHERE if is_shown else box,
            _IS_SHOWN: is_swayed * float(is_shown),
            _FROM_STANCE: constant_matrix(graph, np.linalg.inv(stance).tolist()),
        }
    for obj, plant in plants.items():
        entries.append(
            library_entry(graph, upright[obj], upright[plant.trunk], True, **values[obj])
        )
    inputs = {"scatter": graph.call("NodeGroupInput"), "library": library_of(graph, entries)}
    shown = subgroup(graph, "Take Over", _take_over, **inputs, near=0.0, calm=0.0, variation=0.0)
    graph.node("NodeGroupOutput", {0: shown["shown"]})
    graph.finish()


def set_display(group: NodeTree, display: Display) -> None:
    values = display.near_trees, 1 - display.flutter, display.colour_variation
    node: Any
    for node in (node for node in group.nodes if "Near" in node.inputs):
        for name, value in zip(("Near", "Calm", "Variation"), values, strict=True):
            node.inputs[name].default_value = value


def build_copy(graph: Graph, sources: list[Object], moving: list[Object]) -> None:
    """Fill a modifier's group, to put one of the sources on each point."""
    entries = []
    for source in sources:
        # An instance of an instancer would bring instances that have points of their own.
        inputs = {"Object": source, "As Instance": not source.is_instancer}
        shown = graph.output(graph.node("GeometryNodeObjectInfo", inputs), "Geometry")
        entries.append(nested(graph, shown) if source.is_instancer else shown)
    points, library = graph.call("NodeGroupInput"), library_of(graph, entries)
    axes = (attribute(graph, name, "FLOAT_VECTOR") for name in AXES_OF_COPY)
    matrix = matrix_of(graph, *axes, graph.call("GeometryNodeInputPosition"))
    shown_by, *motions = (attribute(graph, name, "INT") for name in NUMBERS_OF_COPY)
    infos = (graph.node("GeometryNodeObjectInfo", {"Object": obj}) for obj in moving)
    matrices = [
        graph.call("FunctionNodeCombineTransform"),
        *(graph.output(i, "Transform") for i in infos),
    ]
    before, after = (graph.chosen("MATRIX", number, matrices) for number in motions)
    matrix = product(graph, before, product(graph, matrix, after))
    copies = picked(graph, points, library, shown_by)
    graph.node("NodeGroupOutput", {0: placed(graph, copies, matrix)})
    graph.finish()


def _box(graph: Graph) -> Socket:
    """On each point of a mesh: a vector that stands for its bounds."""
    least, most = extremes(graph, graph.call("GeometryNodeInputPosition"), "POINT")
    return most * 1.618 + least


def _measure(graph: Graph, mesh: Socket) -> dict[str, Socket]:
    return {"box": sample(graph, graph.call("GeometryNodeBoundBox", {0: mesh}), _box(graph), 0)}


def _nearest(graph: Graph, points: Socket, place: Socket) -> tuple[Socket, Socket]:
    """The number of the point that is nearest to a place, and whether it is at that place."""
    index = graph.call("GeometryNodeSampleNearest", {0: points, "Sample Position": place})
    there = sample(graph, points, graph.call("GeometryNodeInputPosition"), index)
    is_any = graph.output(
        graph.node("GeometryNodeAttributeDomainSize", {0: points}, component="POINTCLOUD")
    )
    is_there = graph.greater(graph.length(place) * 1e-5, graph.length(there - place))
    return index, is_there * graph.greater(is_any, 0.0)


def _take_over(
    graph: Graph, scatter: Socket, library: Socket, near: Socket, calm: Socket, variation: Socket
) -> dict[str, Socket]:
    parts = graph.node("GeometryNodeSeparateComponents", {0: scatter})
    real = [graph.output(parts, each.name) for each in parts.outputs if each.name != "Instances"]
    settings = {CALM: calm, VARIATION: variation}
    instances = store(graph, graph.output(parts, "Instances"), "INSTANCE", **settings)
    inputs = {0: library, "Position": attribute(graph, _BOX, "FLOAT_VECTOR")}
    known = graph.call("GeometryNodeInstancesToPoints", inputs)
    found = subgroup(graph, "Find Plants", _find, instances=instances, known=known)["points"]

    # Only where there are plants, since reaching into an instance changes what it refers to.
    def on_a_line(number: Socket) -> Socket:
        return graph.vector(graph.fract(number / 256.0), graph.floor(number / 256.0) / 256.0, 1.0)

    inputs = {0: found, "Position": on_a_line(attribute(graph, _HOLDER))}
    own = on_a_line(graph.call("GeometryNodeInputIndex"))
    _, has_plants = _nearest(graph, graph.call("GeometryNodeSetPosition", inputs), own)
    holders, others = separated(graph, instances, has_plants)
    inputs = {0: holders, "Selection": _nearest(graph, known, _box(graph))[1]}
    emptied = graph.call("GeometryNodeDeleteGeometry", inputs)

    stance = of_entry(graph, library, _FROM_STANCE, "FLOAT4X4")
    matrix = product(graph, attribute(graph, _STANDS, "FLOAT4X4"), stance)
    trees = placed(graph, picked(graph, found, library, attribute(graph, SLOT)), matrix)
    trees = swayed_trees(graph, with_near_marked(graph, trees, library, near), library)
    _, is_any = extremes(graph, attribute(graph, _IS_SHOWN), "POINT")
    taken = joined(graph, others, emptied, trees)
    shown = graph.switch("GEOMETRY", sample(graph, known, is_any, 0), instances, taken)
    return {"shown": joined(graph, *real, shown)}


def _find(graph: Graph, instances: Socket, known: Socket) -> dict[str, Socket]:
    """A point for each plant, with its slot, its matrix and its outermost instance's number."""
    index, position = (graph.call(f"GeometryNodeInput{name}") for name in ("Index", "Position"))
    boxes = graph.call("GeometryNodeBoundBox", {0: instances})
    boxes = store(graph, boxes, "INSTANCE", **{_HOLDER: index * 1.0})
    slot, is_known = _nearest(graph, known, _box(graph))
    is_shown = is_known * sample(graph, known, attribute(graph, _IS_SHOWN), slot)
    # The first is at the origin, and the next three are along X, Y and Z.
    arm = graph.maximum(1.0 - graph.absolute(graph.vector(1.0, 2.0, 3.0) - index), 0.0) * _ARM
    inputs = {
        "Mesh": store(graph, boxes, "POINT", **{SLOT: slot * 1.0}),
        "Selection": is_shown * graph.greater(4.0, index),
        "Position": arm,
    }
    corners = graph.call("GeometryNodeMeshToPoints", inputs)
    corners = graph.call("GeometryNodeRealizeInstances", {0: corners})
    axes = (
        (sample(graph, corners, position, index + n) - position) / _ARM for n in (1.0, 2.0, 3.0)
    )
    points = store(graph, corners, "POINT", **{_STANDS: matrix_of(graph, *axes, position)})
    inputs = {"Geometry": points, "Selection": graph.fract(index / 4.0)}
    points = graph.call("GeometryNodeDeleteGeometry", inputs)
    return {"points": graph.call("GeometryNodeSetID", {0: points})}
