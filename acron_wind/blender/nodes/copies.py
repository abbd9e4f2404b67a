"""The groups round a Mirror or an Array, which give each copy joints of its own.

Those modifiers move the positions and leave the columns and normals as they were. So the first
group notes where each vertex is, and the second moves those as it has been moved since.
"""

from typing import cast

import bpy
from bpy.types import NodeSocketObject, NodeTree, Object

from ...wind.joints import STEM_JOINTS, chord_of, packed_chord
from ..store import attributes as stored
from .attributes import (
    attribute,
    captured,
    exists,
    overwrite,
    sample,
    store,
    with_normals,
    without,
)
from .graph import Graph, Socket
from .groups import is_current, modifier_group, new_modifier_group, role_of, subgroup
from .instancing import running_sum, separated
from .runs import LEAVES, SPRAYS, RunTable
from .stands import moved, product, turned

ORIGINAL = "Acron Wind Original"
COPIES = {"MIRROR": "Acron Wind Mirrored", "ARRAY": "Acron Wind Arrayed"}
"""Roles, by the type of modifier that they follow."""
PIVOTS = stored.JOINTS[: STEM_JOINTS + 1]
_PLACE, _NORMAL, _NUMBER = (f".acron_original_{name}" for name in ("place", "normal", "number"))
_ON_THE_PLANE = 1e-5


def is_copies_group(group: NodeTree | None) -> bool:
    return role_of(group) in (ORIGINAL, *COPIES.values())


def original_group() -> NodeTree:
    return modifier_group(ORIGINAL, _note)


def guide_socket(group: NodeTree) -> NodeSocketObject:
    return cast(NodeSocketObject, group.nodes["Guide"].inputs[0])


def copies_group(kind: str, guide: Object | None) -> NodeTree:
    """For a type of modifier, with its Mirror Object or its Object Offset."""
    for group in bpy.data.node_groups:
        is_alike = role_of(group) == COPIES[kind] and is_current(group) and not group.library
        if is_alike and guide_socket(group).default_value == guide:
            return group
    graph = Graph(group := new_modifier_group(COPIES[kind]))
    group.description = "Give each copy that the modifier above makes its own place in the wind"
    info = graph.node(
        "GeometryNodeObjectInfo", {0: guide}, name="Guide", transform_space="RELATIVE"
    )
    inputs = {"mesh": graph.call("NodeGroupInput"), "guide": graph.output(info, "Transform")}
    build = _mirrored if kind == "MIRROR" else _arrayed
    graph.node(
        "NodeGroupOutput", {0: subgroup(graph, f"Follow {kind.title()}", build, **inputs)["mesh"]}
    )
    graph.finish()
    return group


def moved_column(graph: Graph, name: str, column: tuple[Socket, Socket], matrix: Socket) -> Socket:
    """The anchors' or one of the `PIVOTS`, from its xyz and its w."""
    point, last = column
    if name in PIVOTS:
        last = packed_chord(graph, turned(graph, matrix, chord_of(graph, last)))
    channels = [*graph.components(moved(graph, matrix, point)), last]
    return graph.call("FunctionNodeCombineColor", dict(enumerate(channels)))


def _note(graph: Graph, mesh: Socket) -> Socket:
    """Note where a plant's vertices are, before the modifier below copies them."""
    position, index = (graph.call(f"GeometryNodeInput{name}") for name in ("Position", "Index"))
    runs = {kind[1]: RunTable(graph, mesh, kind).run for kind in (SPRAYS, LEAVES)}
    noted = {_PLACE: position, _NORMAL: attribute(graph, stored.NORMAL, "FLOAT_VECTOR")}
    return store(graph, mesh, "POINT", **noted, **{_NUMBER: index}, **runs)


def _mirrored(graph: Graph, mesh: Socket, guide: Socket) -> dict[str, Socket]:
    """A copy's number has a bit for each axis along which it has changed sides."""
    to_guide = graph.call("FunctionNodeInvertMatrix", {0: guide})
    now, before = (
        moved(graph, to_guide, attribute(graph, name, "FLOAT_VECTOR"))
        for name in ("position", _PLACE)
    )
    flips = (graph.greater(-(_ON_THE_PLANE**2), each) for each in graph.components(now * before))
    copy = graph.dot(graph.vector(*flips), graph.vector(1.0, 2.0, 4.0))
    halves = graph.fract(graph.vector(1 / 2, 1 / 4, 1 / 8) * graph.call("GeometryNodeInputIndex"))
    signs = graph.floor(halves * 2.0) * -2.0 + 1.0
    flip = graph.call("FunctionNodeCombineTransform", {"Scale": signs})
    return _followed(graph, mesh, copy, 8, product(graph, guide, product(graph, flip, to_guide)))


def _arrayed(graph: Graph, mesh: Socket, guide: Socket) -> dict[str, Socket]:
    """The copies lie end to end, each turned once more by the guide."""
    number = attribute(graph, _NUMBER)
    starts = graph.greater(_previous(graph, mesh, number), number)
    copy = running_sum(graph, starts, 0, "Leading", "POINT")
    last = graph.call("GeometryNodeAttributeDomainSize", {0: mesh}) - 1.0
    turns = graph.node("GeometryNodeAccumulateField", {0: guide}, data_type="TRANSFORM")
    copies = sample(graph, mesh, copy, last) + 1.0
    return _followed(graph, mesh, copy, copies, graph.output(turns, "Trailing"))


def _followed(
    graph: Graph, mesh: Socket, copy: Socket, copies: Socket | int, turn: Socket
) -> dict[str, Socket]:
    """`copy` is each vertex's number, and `turn` each number's matrix but for its shift."""
    mesh, (copy,) = captured(graph, mesh, copy)
    for kind in (SPRAYS, LEAVES):
        mesh = _with_runs(graph, mesh, kind, copy)
    turns = graph.call("GeometryNodePoints", {"Count": copies})
    columns = {}
    for kind, names in ((SPRAYS, PIVOTS), (LEAVES, ("wind1",))):
        table = RunTable(graph, mesh, kind)
        now, before = (
            table.of_first(attribute(graph, name, "FLOAT_VECTOR")) for name in ("position", _PLACE)
        )
        own = sample(graph, turns, turn, table.of_first(copy))
        shift = graph.call("FunctionNodeCombineTransform", {0: now - moved(graph, own, before)})
        points, (matrix,) = captured(graph, table.points, product(graph, shift, own))
        for name in names:
            column = moved_column(graph, name, table.split(name), matrix)
            columns[name] = sample(graph, points, column, table.run)
    matrix = sample(graph, points, matrix, table.run)
    rest, normal = (attribute(graph, name, "FLOAT_VECTOR") for name in ("rest_position", _NORMAL))
    mesh = with_normals(graph, mesh, graph.normalize(turned(graph, matrix, normal)))
    posed = overwrite(graph, mesh, rest_position=moved(graph, matrix, rest))
    mesh = graph.switch("GEOMETRY", exists(graph, mesh, "rest_position"), mesh, posed)
    return {"mesh": without(graph, overwrite(graph, mesh, **columns), _PLACE, _NORMAL, _NUMBER)}


def _with_runs(graph: Graph, mesh: Socket, kind: tuple[str, str], copy: Socket) -> Socket:
    """Numbered on through the copies. Without runs, the sway would work out every vertex."""
    firsts, run = kind
    index, own = (
        graph.call("GeometryNodeInputIndex"),
        graph.vector(attribute(graph, run), copy, 0.0),
    )
    is_next = graph.greater(graph.length(own - _previous(graph, mesh, own)), 0.0)
    mesh, (is_next,) = captured(graph, mesh, is_next)
    vertices = graph.call("GeometryNodeAttributeDomainSize", {0: mesh})
    points, (vertex,) = captured(
        graph, graph.call("GeometryNodePoints", {"Count": vertices}), index
    )
    is_first = sample(graph, mesh, is_next, index) + graph.greater(0.5, index)
    heads = separated(graph, points, is_first, "POINT")[0]
    count = graph.call("GeometryNodeAttributeDomainSize", {0: heads}, component="POINTCLOUD")
    first = sample(graph, heads, vertex, index)
    values = {
        firsts: graph.switch("INT", graph.greater(count, index), vertices, first),
        run: running_sum(graph, is_next, 0, "Leading", "POINT", "INT"),
    }
    return overwrite(graph, mesh, **values)


def _previous(graph: Graph, mesh: Socket, value: Socket) -> Socket:
    """That of the vertex before. The first has its own."""
    return sample(graph, mesh, value, graph.call("GeometryNodeInputIndex") - 1.0)
