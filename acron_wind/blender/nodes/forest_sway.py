"""A forest's sway in Geometry Nodes, for wherever the GPU cannot move each instance on its own.

The nearest trees are swayed in full. Every other leans by its own trunk's true motion; in a render
it also takes its limbs and leaves from a pose that it shares with the trees that stand like it,
unless a local wind blows on it.
"""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from math import tau
from typing import Any

from bpy.types import NodeTree, Object

from ...wind import formula, turning
from ..data.objects import node_modifiers
from ..store.scene_settings import PREVIEW_OFF
from .air import is_left_to_the_gpu, scene_air, viewport_option
from .attributes import CALM, MOVED, attribute, position_in, sample, store
from .forest_levels import BLOWN, IS_NEAR, seen_forest, trees_in, with_near_marked
from .forest_library import (
    CHORD,
    FOOT,
    GRASS_HEIGHT,
    HAS_LIMBS,
    MESH_UNIT,
    SLOT,
    TOP,
    TOP_CENTRE,
    TRUNK,
    of_entry,
)
from .graph import Graph, Operand, Socket
from .grass import local_offset
from .groups import role_of, subgroup
from .instancing import joined, nested, picked, placed, running_sum, separated, swapped
from .posing import posed
from .stands import AXES, own_matrix, product, stand_of, turned

FOREST_SWAY = "Acron Wind Forest"
SECTORS = 8
"""Trees that share a pose are turned alike to within one of so many parts of a circle."""
_MATRIX, _POSE = "wind_matrix", "wind_pose"


def build_sway(graph: Graph, layout: Object) -> None:
    """Fill a modifier's group, to sway the instances of the object that lays the forest out."""
    trees = graph.output(graph.node("GeometryNodeObjectInfo", {"Object": layout}), "Geometry")
    shown = subgroup(graph, "Sway a Forest", _sway, trees=trees, gpu=0.0)["shown"]
    graph.node("NodeGroupOutput", {0: shown})
    graph.finish()


def is_forest_group(group: NodeTree | None) -> bool:
    return role_of(group) == FOREST_SWAY


def objects_read_by(group: NodeTree | None) -> list[Object | None]:
    """A forest's group reads its layout, and the layout's reads every level of every prototype."""
    nodes: Any = group.nodes if group else ()
    return [node.inputs[0].default_value for node in nodes if node.type == "OBJECT_INFO"]


def plants_read_by(group: NodeTree) -> set[Object]:
    """Every level of every prototype of the forest that has this group."""
    layouts = filter(None, objects_read_by(group))
    groups = (
        modifier.node_group for layout in layouts for modifier in node_modifiers(layout, bool)
    )
    return {level for each in groups for level in objects_read_by(each) if level}


def leave_to_the_gpu(group: NodeTree, is_left: bool) -> None:
    """Whether the GPU preview may take the forest over."""
    switch: Any
    for switch in (node.inputs["Gpu"] for node in group.nodes if "Gpu" in node.inputs):
        if switch.default_value != is_left:
            switch.default_value = is_left


def swayed_trees(graph: Graph, trees: Socket, library: Socket) -> Socket:
    """Instances of a library's entries, with the near ones marked."""
    matrix = product(graph, own_matrix(graph), graph.call("GeometryNodeInstanceTransform"))
    values: dict[str, Operand] = {_MATRIX: matrix, MOVED: 1.0}
    trees = store(graph, trees, "INSTANCE", **values)
    trees = subgroup(graph, "Lean Far Plants", _lean, trees=trees, library=library)["leaning"]
    return subgroup(graph, "Pose Limbs", _pose_limbs, trees=trees, library=library)["posed"]


def _sway(graph: Graph, trees: Socket, gpu: Socket) -> dict[str, Socket]:
    is_still = is_left_to_the_gpu(graph) * gpu + viewport_option(graph, "preview", PREVIEW_OFF)
    close, far, library, near_trees = seen_forest(graph, trees, is_still)
    marked = nested(graph, with_near_marked(graph, close, library, near_trees))
    swayed = swayed_trees(graph, trees_in(graph, joined(graph, marked, far)), library)
    still = joined(graph, nested(graph, close), far)
    return {"shown": graph.switch("GEOMETRY", is_still, swayed, still)}


def _lean(graph: Graph, trees: Socket, library: Socket) -> dict[str, Socket]:
    matrix, tall = attribute(graph, _MATRIX, "FLOAT4X4"), of_entry(graph, library, GRASS_HEIGHT)
    is_far_tree = of_entry(graph, library, MESH_UNIT) * (1.0 - attribute(graph, IS_NEAR))
    slope = _trunk_slope(graph, library, matrix) * (1.0 - attribute(graph, BLOWN))
    trees = _sheared(graph, trees, slope, is_far_tree)
    tip = local_offset(graph, matrix, graph.vector(0.0, 0.0, tall), tall)
    return {"leaning": _sheared(graph, trees, tip * (1.0 / tall), tall)}


def _trunk_slope(graph: Graph, library: Socket, matrix: Socket) -> Socket:
    """What takes each instance's top to where its trunk's turn does."""
    unit = of_entry(graph, library, MESH_UNIT)
    trunk, foot, chord, top, centre = (
        of_entry(graph, library, name, "FLOAT_VECTOR")
        for name in (TRUNK, FOOT, CHORD, TOP, TOP_CENTRE)
    )
    hertz, damping, compliance = graph.components(trunk)
    stand, stretch = turning.straightened(graph, stand_of(graph, matrix, unit))
    air, height, stretch = scene_air(graph), graph.components(top)[2], stretch * unit
    foot, chord, top, centre = (each * stretch for each in (foot, chord, top, centre))
    now = formula.stir(graph, air, replace(stand, place=turning.in_world(graph, stand, foot)))
    gust = graph.share(formula.gust_at, now, air, turning.in_world(graph, stand, centre))
    push = graph.share(turning.pushed, now, gust, turning.RANKS[0], hertz, damping, centre - foot)
    rotation = graph.share(turning.turned_downwind, None, graph.normalize(chord), push * compliance)
    slope: Socket = turning.sweep(graph, rotation, top - foot) / (stretch * height)
    return slope


def _sheared(graph: Graph, trees: Socket, slope: Socket, selection: Socket) -> Socket:
    """`slope` is how far a point moves for each unit of its height, in the plant's own space."""
    column = graph.components(slope + graph.vector(0.0, 0.0, 1.0))
    shear = graph.call("FunctionNodeCombineMatrix", dict(enumerate(column, start=8)))
    matrix = product(graph, graph.call("GeometryNodeInstanceTransform"), shear)
    inputs = {"Instances": trees, "Selection": selection, "Transform": matrix}
    return graph.call("GeometryNodeSetInstanceTransform", inputs)


def _pose_limbs(graph: Graph, trees: Socket, library: Socket) -> dict[str, Socket]:
    is_near, is_viewport = attribute(graph, IS_NEAR), graph.call("GeometryNodeIsViewport")
    is_posed = graph.choose(is_viewport, of_entry(graph, library, HAS_LIMBS), is_near)
    chosen, others = separated(graph, trees, is_posed)

    # A near tree is a group of its own. The first of each group is the model for its pose.
    group = graph.choose(is_near, _pose_group(graph), -1.0 - graph.call("GeometryNodeInputIndex"))
    is_model = 1.0 - graph.greater(running_sum(graph, 1.0, group, "Trailing"), 0.0)
    rank = running_sum(graph, is_model, 0, "Trailing")
    pose = running_sum(graph, rank * is_model, group, "Total")
    chosen = store(graph, chosen, "INSTANCE", **{_POSE: pose})
    poses = _for_each(graph, separated(graph, chosen, is_model)[0], _shared_pose)
    blown, chosen = separated(graph, chosen, attribute(graph, BLOWN))
    own = _for_each(graph, blown, partial(_blown_pose, poses))
    blown = swapped(graph, blown, own, graph.call("GeometryNodeInputIndex"))
    chosen = swapped(graph, chosen, poses, attribute(graph, _POSE))
    return {"posed": joined(graph, others, chosen, blown)}


def _pose_group(graph: Graph) -> Socket:
    """The same for trees that show one mesh, face one way, and are mirrored or not."""
    matrix = graph.call("GeometryNodeInstanceTransform")
    x, y, _ = graph.components(turned(graph, matrix, AXES[0]))
    sector = graph.floor(graph.fract(graph.math("ARCTAN2", y, x) / tau) * float(SECTORS))
    is_mirrored = graph.greater(0.0, graph.call("FunctionNodeMatrixDeterminant", {0: matrix}))
    return (attribute(graph, SLOT) * 2.0 + is_mirrored) * float(SECTORS) + sector


def _for_each(graph: Graph, models: Socket, pose: Callable[[Graph, Socket], Socket]) -> Socket:
    """An instance at the origin for each model, with the mesh that `pose` makes of it."""
    end = graph.node("GeometryNodeForeachGeometryElementOutput", domain="INSTANCE")
    start: Any = graph.node("GeometryNodeForeachGeometryElementInput")
    start.pair_with_output(end)
    at_origin = placed(graph, models, graph.call("FunctionNodeCombineTransform"))
    graph.connect(at_origin, start.inputs["Geometry"])
    graph.connect(
        nested(graph, pose(graph, graph.output(start, "Element"))), end.inputs["Geometry"]
    )
    return graph.output(end, 2)


def _shared_pose(graph: Graph, model: Socket) -> Socket:
    """One that many trees share must not show the local wind at one of them."""
    return _posed(graph, model, _of_model(graph, model, IS_NEAR))


def _blown_pose(poses: Socket, graph: Graph, model: Socket) -> Socket:
    """Between the one of these that it would share, and its own."""
    shared = position_in(graph, _mesh_of(graph, poses, _of_model(graph, model, _POSE)))
    back = (shared - graph.call("GeometryNodeInputPosition")) * (
        1.0 - _of_model(graph, model, BLOWN)
    )
    return graph.call("GeometryNodeSetPosition", {0: _posed(graph, model, 1.0), "Offset": back})


def _posed(graph: Graph, model: Socket, is_own: Operand) -> Socket:
    mesh, matrix = _mesh_of(graph, model, 0), _of_model(graph, model, _MATRIX, "FLOAT4X4")
    flutter = 1.0 - _of_model(graph, model, CALM)
    return posed(graph, mesh, matrix, trunk=is_own, flutter=flutter, local_winds=is_own)


def _of_model(graph: Graph, model: Socket, name: str, data_type: str = "FLOAT") -> Socket:
    return sample(graph, model, attribute(graph, name, data_type), 0, "INSTANCE")


def _mesh_of(graph: Graph, instances: Socket, index: Operand) -> Socket:
    # Realising the instance itself would copy its attributes to every vertex.
    bare = picked(graph, graph.call("GeometryNodePoints"), instances, index)
    return graph.call("GeometryNodeRealizeInstances", {0: bare})
