"""A forest's library: one instance of each mesh that its trees can show, numbered by a slot."""

from itertools import pairwise

import numpy as np

from ...impostor.hull import MATCHED_SPEED
from ...wind import formula, turning
from ...wind.array_maths import ArrayMaths
from ...wind.joints import read_joints
from ..store import attributes as stored
from .attributes import attribute, column, overwrite, sample, split, store, without
from .copies import PIVOTS, moved_column
from .graph import Graph, Operand, Socket
from .groups import subgroup
from .instancing import joined, nested, placed, sorted_by
from .stands import constant_matrix, moved

SLOT = "wind_slot"
"""On an entry, and on each tree that shows it."""
TRUNK, MESH_UNIT, GRASS_HEIGHT = "wind_trunk", "wind_unit", "wind_grass_height"
"""On an entry, as are the rest. The trunk is its Hz, its damping, and its top's compliance."""
FOOT, CHORD, TOP, TOP_CENTRE = "wind_foot", "wind_chord", "wind_top", "wind_top_centre"
"""Its trunk's pivot and chord, its highest vertex, and the middle of that ring."""
HAS_LIMBS = "wind_has_limbs"
"""Whether there is more to its sway than a lean."""
VERTICES = "wind_vertices"
"""How many a pose of it has."""

_STORM_PUSH = float(formula.wind_pressure(ArrayMaths(), MATCHED_SPEED)) * formula.MEAN_LEAN
"""The mean push on a joint at the speed at which an impostor leans as far as its crown."""


def library_entry(
    graph: Graph, mesh: Socket, trunk: Socket, is_mesh: bool, **values: Operand
) -> Socket:
    """Of a mesh that stands upright on the origin, with these further attributes.

    It leans as the `trunk` mesh does: itself, or another part of its plant.
    """
    inputs: dict[str, Operand] = {"shown": mesh, "mesh": trunk, "is_mesh": float(is_mesh)}
    entry = subgroup(graph, "Describe a Level", _describe, **inputs)["entry"]
    return store(graph, entry, "INSTANCE", **values)


def library_of(graph: Graph, entries: list[Socket]) -> Socket:
    numbered = (store(graph, e, "INSTANCE", **{SLOT: float(n)}) for n, e in enumerate(entries))
    return sorted_by(graph, joined(graph, *numbered), attribute(graph, SLOT))


def of_entry(graph: Graph, library: Socket, name: str, data_type: str = "FLOAT") -> Socket:
    """For each tree, its entry's attribute."""
    value = attribute(graph, name, data_type)
    return sample(graph, library, value, attribute(graph, SLOT), "INSTANCE")


def stood_up(graph: Graph, mesh: Socket, stance: list[list[float]]) -> Socket:
    """By a (4, 4) matrix."""
    if np.allclose(stance, np.eye(4), atol=1e-4):
        return mesh
    matrix = constant_matrix(graph, stance)
    return subgroup(graph, "Stand a Level Up", _stand_up, mesh=mesh, matrix=matrix)["mesh"]


def loosened(graph: Graph, impostor: Socket, mesh: Socket) -> Socket:
    """It has only a trunk, which is made to lean as far as the whole mesh does."""
    inputs = {"impostor": impostor, "mesh": mesh}
    return subgroup(graph, "Loosen an Impostor", _loosen, **inputs)["impostor"]


def _loosen(graph: Graph, impostor: Socket, mesh: Socket) -> dict[str, Socket]:
    position, joints = graph.call("GeometryNodeInputPosition"), _joints(graph)[0]
    push = graph.vector(1.0, 0.0, 0.0) * graph.math("ADD", _STORM_PUSH, 0.0)
    ends = pairwise([*(joint.pivot for joint in joints), position])
    rotation, sweeps = None, []
    for joint, (start, end) in zip(joints, ends, strict=True):
        pushed = push * joint.compliance
        rotation = graph.share(turning.turned_downwind, rotation, joint.chord, pushed)
        sweeps.append(graph.components(turning.sweep(graph, rotation, end - start))[0])
    values = sum(sweeps[1:], sweeps[0]), graph.components(position)[2]
    lean, height = (statistic(graph, mesh, value, "Mean") for value in values)
    channels = {0: lean / (height * _STORM_PUSH), 1: 0.0, 2: 0.0, 3: 0.0}
    looser = {stored.COMPLIANCE: graph.call("FunctionNodeCombineColor", channels)}
    return {"impostor": store(graph, impostor, "POINT", **looser)}


def _joints(graph: Graph) -> tuple[list[turning.Joint], Socket]:
    """Of each vertex, in the mesh's unit, and its damping."""
    columns = [split(graph, name) for name in stored.JOINTS]
    return read_joints(graph, columns, attribute(graph, "wind3", "FLOAT_VECTOR"), 1.0)


def _stand_up(graph: Graph, mesh: Socket, matrix: Socket) -> dict[str, Socket]:
    """With the places that its sway reads, so that all that follows has its foot at the origin."""
    rest = graph.node(
        "GeometryNodeInputNamedAttribute", {0: "rest_position"}, data_type="FLOAT_VECTOR"
    )
    position = graph.call("GeometryNodeInputPosition")
    place = graph.switch("VECTOR", graph.output(rest, "Exists"), position, graph.output(rest))
    columns = {n: moved_column(graph, n, split(graph, n), matrix) for n in ("wind1", *PIVOTS)}
    mesh = overwrite(graph, mesh, **columns, rest_position=moved(graph, matrix, place))
    entry = placed(graph, nested(graph, without(graph, mesh, stored.PIVOT)), matrix)
    return {"mesh": graph.call("GeometryNodeRealizeInstances", {0: entry})}


def _describe(graph: Graph, shown: Socket, mesh: Socket, is_mesh: Socket) -> dict[str, Socket]:
    """One instance, with what a far tree's lean is made from."""
    position, (_, _, is_leaf, level) = (
        graph.call("GeometryNodeInputPosition"),
        column(graph, "wind0"),
    )
    # Of an impostor's top row, it is the middle that stands for the trunk.
    aside = graph.length(position * graph.vector(1.0, 1.0, 0.0))
    height = graph.components(position)[2] - aside * 0.001
    # A lawn has only leaves, whose heights a vast penalty would round away.
    height -= (level + is_leaf) * statistic(graph, mesh, height, "Range")
    highest = statistic(graph, mesh, height, "Max")
    is_top = 1.0 - graph.greater(highest, height)
    top = statistic(graph, mesh, graph.call("GeometryNodeInputIndex") * is_top, "Max")
    (trunk, limb, *_), damping = _joints(graph)
    described = {
        TRUNK: graph.vector(trunk.hertz, damping, trunk.compliance),
        FOOT: trunk.pivot,
        CHORD: trunk.chord,
        TOP: position,
        TOP_CENTRE: limb.pivot,
        MESH_UNIT: column(graph, "wind1")[3],
        GRASS_HEIGHT: attribute(graph, stored.GRASS),
    }
    values = {name: sample(graph, mesh, value, top) for name, value in described.items()}
    values[HAS_LIMBS] = is_mesh * graph.greater(values[MESH_UNIT], 0.0)
    values[VERTICES] = graph.call("GeometryNodeAttributeDomainSize", {0: shown}) * 1.0
    return {"entry": store(graph, nested(graph, shown), "INSTANCE", **values)}


def statistic(graph: Graph, mesh: Socket, value: Socket, name: str) -> Socket:
    inputs = {"Geometry": mesh, "Attribute": value}
    return graph.output(graph.node("GeometryNodeAttributeStatistic", inputs), name)
