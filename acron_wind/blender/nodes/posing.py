"""A mesh's pose in the wind, in Geometry Nodes.

Stems are worked out once for each ring or spray, and flutter once for each leaf, in tables of
points. A vertex then only looks up a rotation and a shift, which is quicker than a matrix.
"""

from dataclasses import replace

from ...wind import formula, turning
from ...wind.joints import read_joints
from ..store import attributes as stored
from .air import scene_air
from .attributes import attribute, captured, channels, exists, sample, swayed_by, with_normals
from .graph import Graph, Operand, Socket
from .groups import subgroup
from .runs import LEAVES, SPRAYS, RunTable, for_sampling
from .stands import stand_of


def posed(
    graph: Graph,
    mesh: Socket,
    matrix: Socket,
    trunk: Operand = 1.0,
    flutter: Operand = 1.0,
    loop_seconds: Operand = 0.0,
    local_winds: Operand = 1.0,
) -> Socket:
    """Swayed as a tree that stands so. A loop overrides the scene's, and the rest are factors."""
    inputs = {"mesh": mesh, "matrix": matrix, "flutter": flutter, "loop_seconds": loop_seconds}
    inputs["local_winds"] = local_winds
    return subgroup(graph, "Pose a Tree", _pose, **inputs, trunk=trunk)["swayed"]


def _pose(graph: Graph, mesh: Socket, **inputs: Socket) -> dict[str, Socket]:
    read = for_sampling(graph, mesh)
    sprays = subgroup(graph, "Turn Stems", _turn_stems, mesh=read, **inputs)
    leaves = subgroup(graph, "Flutter Leaves", _flutter, mesh=read, **sprays)
    return subgroup(graph, "Move Vertices", _move, mesh=mesh, stretch=sprays["stretch"], **leaves)


def _read_joints(graph: Graph, mesh: Socket, stretch: Socket) -> dict[str, Socket]:
    table = RunTable(graph, mesh, SPRAYS)
    columns = [table.split(name) for name in stored.JOINTS]
    joints, damping = read_joints(graph, columns, table.column("wind3"), stretch)
    parts = {f"{k}_{n}": v for n, joint in enumerate(joints) for k, v in joint._asdict().items()}
    return {"points": table.points, "run": table.run, "damping": damping, **parts}


def _straighten(graph: Graph, mesh: Socket, matrix: Socket) -> dict[str, Socket]:
    unit = channels(graph, sample(graph, mesh, attribute(graph, "wind1", "FLOAT_COLOR"), 0))[3]
    stand, stretch = turning.straightened(graph, stand_of(graph, matrix, unit))
    axes = {name: value for name, value in vars(stand).items() if name != "seed"}
    # Every spray has the same, even where each stands in its own way, as in a simulation.
    return {"stretch": sample(graph, mesh, stretch * unit, 0), **axes}


def _turn_stems(
    graph: Graph, mesh: Socket, matrix: Socket, loop_seconds: Socket, **factors: Socket
) -> dict[str, Socket]:
    air = scene_air(graph, factors["local_winds"])
    period = graph.choose(loop_seconds, air.loop_seconds, loop_seconds)
    air = replace(air, loop_seconds=period, flutter=air.flutter * factors["flutter"])
    axes = subgroup(graph, "Straighten", _straighten, mesh=mesh, matrix=matrix)
    stretch, stand = axes.pop("stretch"), formula.Stand(**axes, seed=0.0)
    table = subgroup(graph, "Read Joints", _read_joints, mesh=mesh, stretch=stretch)
    table["compliance_0"] *= factors["trunk"]
    joints = [
        turning.Joint(*(table[f"{name}_{rank}"] for name in turning.Joint._fields))
        for rank in range(len(turning.RANKS))
    ]
    spray, now, strength = turning.carried(graph, air, stand, joints, table["damping"])

    # A leaf needs only where its spray's turn takes the origin.
    shift = spray.offset - turning.sweep(graph, spray.rotation, spray.point)
    values = {"shift": shift, "rotation": spray.rotation, "phases": now.phases[0]}
    points, fields = captured(graph, table["points"], *values.values(), strength)
    outputs = dict(zip([*values, "strength"], fields, strict=True))
    clock = {"period": now.period, "turn": now.turn, "tempo": now.tempo}
    return {"sprays": points, "run": table["run"], "stretch": stretch, **outputs, **clock}


def _flutter(
    graph: Graph, mesh: Socket, stretch: Socket, sprays: Socket, run: Socket, **given: Socket
) -> dict[str, Socket]:
    table = RunTable(graph, mesh, LEAVES)
    spray_of_leaf = table.of_first(run)
    shift, rotation, phases, strength = (
        sample(graph, sprays, given[name], spray_of_leaf, clamp=False)
        for name in ("shift", "rotation", "phases", "strength")
    )
    now = formula.Stir(given["period"], given["turn"], given["tempo"], (phases,), (), None, None)
    weight, phase, is_leaf = graph.components(table.column("wind0"))
    anchor = table.column("wind1") * stretch
    leaf = turning.Flutter(anchor, weight * is_leaf, phase, table.split("wind3")[1])
    spray = turning.Move(graph.vector(0.0, 0.0, 0.0), shift, rotation)
    move, normal = turning.deform(graph, spray, now, strength, leaf, anchor)
    shift = (move.offset - turning.sweep(graph, move.rotation, anchor)) / stretch
    values = {"shift": shift, "rotation": move.rotation, "normal": normal}
    points, fields = captured(graph, table.points, *values.values())
    return {"leaves": points, "run": table.run, **dict(zip(values, fields, strict=True))}


def _move(
    graph: Graph, mesh: Socket, stretch: Socket, leaves: Socket, run: Socket, **given: Socket
) -> dict[str, Socket]:
    shift, rotation, normal = (
        sample(graph, leaves, given[name], run, clamp=False)
        for name in ("shift", "rotation", "normal")
    )

    is_uneven = graph.length(stretch - graph.components(stretch)[0])

    def turned(point: Socket) -> Socket:
        stretched = graph.rotate(rotation, point * stretch) * (1.0 / stretch)
        return graph.switch("VECTOR", is_uneven, graph.rotate(rotation, point), stretched)

    position = graph.call("GeometryNodeInputPosition")
    # Shape keys may have carried a leaf far from its anchor.
    rest = attribute(graph, "rest_position", "FLOAT_VECTOR")
    places = turned(position), turned(rest) - rest + position
    place = graph.switch("VECTOR", exists(graph, mesh, "rest_position"), *places)
    normal = graph.rotate(normal, attribute(graph, stored.NORMAL, "FLOAT_VECTOR"))
    swayed = swayed_by(graph, mesh, Position=place, Offset=shift)
    return {"swayed": with_normals(graph, swayed, normal)}
