"""Playing a simulation in Geometry Nodes. `simulation/playback.py` is its twin.

A bake is a mesh of loose points: one for each node of the skeleton, with its two links for X and Y,
and for Z how many ranks of stems keep their sway there, or -1 if its sprays do not either; one for
each link, at its joint's rest position; and then each link at each frame.
"""

from collections.abc import Iterable
from typing import Any, NamedTuple

from ...core.arrays import Floats
from ...wind.joints import STEM_JOINTS
from ..store import attributes as stored
from .attributes import (
    attribute,
    column,
    position_in,
    sample,
    split,
    swayed_by,
    with_columns,
    with_normals,
)
from .graph import Graph, Operand, Socket
from .groups import subgroup
from .posing import posed
from .runs import SPRAYS, RunTable
from .stands import moved, own_matrix, product, turned
from .sway import with_viewport_options
from .year import in_year, plant_year

FLUTTER = "Acron Wind Flutter"
"""The role of the groups that sway what an armature made from a bake leaves out."""


class Layout(NamedTuple):
    nodes: int
    links: int
    first_frame: int
    frames: int
    loop_seconds: float
    """0 if it does not loop."""
    fps: float
    """That it was simulated at. It plays by seconds, at any frame rate."""


def build_player(
    graph: Graph, bake: Any, layout: Layout, to_stance: Floats, has_guests: bool
) -> None:
    """Fill a modifier's group, for a mesh that this (4, 4) takes to the bake's space.

    Guests are the vertices of other plants that have been joined to it, which sway.
    """
    still = _input_in_year(graph)
    mesh = _played(graph, still, bake, layout, to_stance)["moved"]
    if has_guests:
        swayed = position_in(graph, posed(graph, still, own_matrix(graph)))
        is_guest = graph.greater(0.0, attribute(graph, stored.JOINT))
        inputs = {"Geometry": mesh, "Selection": is_guest, "Position": swayed}
        mesh = graph.call("GeometryNodeSetPosition", inputs)
    graph.node("NodeGroupOutput", {0: with_viewport_options(graph, still, mesh)})
    graph.finish()


def build_flutter(graph: Graph, bake: Any, layout: Layout, to_stance: Floats) -> None:
    """As a player, but it leaves the bake's own motion to an armature after it."""
    played = _played(graph, _input_in_year(graph), bake, layout, to_stance)
    graph.node("NodeGroupOutput", {0: played["swayed"]})
    graph.finish()


def _input_in_year(graph: Graph) -> Socket:
    return in_year(graph, graph.call("NodeGroupInput"), plant_year(graph))


def _played(
    graph: Graph, mesh: Socket, bake: Any, layout: Layout, to_stance: Floats
) -> dict[str, Socket]:
    points = graph.output(graph.node("GeometryNodeObjectInfo", {"Object": bake}), "Geometry")
    matrix = graph.call("FunctionNodeCombineMatrix", dict(enumerate(to_stance.T.ravel().tolist())))
    inputs: dict[str, Operand] = {"mesh": mesh, "bake": points, "to_stance": matrix}
    inputs |= {name: float(value) for name, value in layout._asdict().items()}
    return subgroup(graph, "Play a Simulation", _play, **inputs)


def _play(
    graph: Graph,
    mesh: Socket,
    bake: Socket,
    to_stance: Socket,
    nodes: Socket,
    links: Socket,
    first_frame: Socket,
    frames: Socket,
    loop_seconds: Socket,
    fps: Socket,
) -> dict[str, Socket]:
    position, index = (graph.call(f"GeometryNodeInput{name}") for name in ("Position", "Index"))
    loops = graph.greater(loop_seconds, 0.0)
    place = graph.output(graph.node("GeometryNodeInputSceneTime"), "Seconds") * fps - first_frame
    held = graph.clamp(place, high=frames - 1.0)
    place = held + (graph.math("FLOORED_MODULO", place, frames) - held) * loops
    rows = [graph.math("FLOORED_MODULO", graph.floor(place) + step, frames) for step in (0.0, 1.0)]

    def between_frames(value: Socket) -> Socket:
        ends = (sample(graph, bake, value, (row + 1.0) * links + nodes + index) for row in rows)
        return _mixed(graph, ends, graph.fract(place))

    rotation = between_frames(attribute(graph, stored.ROTATION, "QUATERNION"))
    head, rest = between_frames(position), sample(graph, bake, position, index + nodes)
    shift = head - graph.call("FunctionNodeRotateVector", {0: rest, 1: rotation})
    rigid = graph.call("FunctionNodeCombineTransform", {0: shift, 1: rotation})
    from_stance = graph.call("FunctionNodeInvertMatrix", {0: to_stance})
    motion = product(graph, from_stance, bent := product(graph, rigid, to_stance))
    table = graph.call("GeometryNodePoints", {"Count": links})
    joint = attribute(graph, stored.JOINT)
    before, after, swaying = graph.components(sample(graph, bake, position, graph.floor(joint)))
    motions = [sample(graph, table, motion, link) for link in (before, after)]
    link = before + (after - before) * graph.greater(share := graph.fract(joint), 0.5)

    # Each spray sways as if on a tree that stood as its link does, with its foot where it was.
    runs = RunTable(graph, mesh, SPRAYS)
    to_world = _evenly_scaled(graph, product(graph, own_matrix(graph), from_stance))
    stand = sample(graph, table, product(graph, to_world, bent), runs.of_first(link))
    back = sample(graph, table, graph.call("FunctionNodeInvertMatrix", {0: motion}), link)
    swayed = posed(graph, _unbaked(graph, mesh, swaying, back), stand, loop_seconds=loop_seconds)
    place = position_in(graph, swayed)
    normal = sample(graph, swayed, attribute(graph, stored.NORMAL, "FLOAT_VECTOR"), index)

    def shown(place: Socket, normal: Socket) -> Socket:
        return with_normals(graph, swayed_by(graph, mesh, Position=place), normal)

    baked = _mixed(graph, (moved(graph, each, place) for each in motions), share)
    facing = _mixed(graph, (turned(graph, each, normal) for each in motions), share)
    return {"moved": shown(baked, graph.normalize(facing)), "swayed": shown(place, normal)}


def _evenly_scaled(graph: Graph, matrix: Socket) -> Socket:
    """A tree that was stretched after its bake would else change its pace as its links turned."""
    parts = graph.node("FunctionNodeSeparateTransform", {0: matrix})
    shift, rotation, scale = (graph.output(parts, slot) for slot in range(3))
    sizes = graph.absolute(scale)
    even = scale / sizes * graph.dot(sizes, graph.vector(1 / 3, 1 / 3, 1 / 3))
    return graph.call("FunctionNodeCombineTransform", {0: shift, 1: rotation, 2: even})


def _unbaked(graph: Graph, mesh: Socket, swaying: Socket, back: Socket) -> Socket:
    """With no compliance in the joints that the bake stands in for, and its feet moved `back`."""
    trunk, stems, sprays = stored.JOINTS[0], stored.COMPLIANCE, stored.OTHERS
    sways = [graph.greater(swaying, STEM_JOINTS - rank - 0.5) for rank in range(STEM_JOINTS + 1)]
    (foot, chord), (spray, *others) = split(graph, trunk), column(graph, sprays)
    columns = {
        trunk: [*graph.components(moved(graph, back, foot)), chord],
        stems: list(map(graph.multiply, column(graph, stems), sways)),
        sprays: [spray * sways[-1], *others],
    }
    return with_columns(graph, mesh, columns)


def _mixed(graph: Graph, pair: Iterable[Socket], share: Socket) -> Socket:
    start, end = pair
    if start.is_vector:
        return start + (end - start) * share
    node = graph.node("ShaderNodeMix", {0: share}, data_type="ROTATION")
    first, second = (socket for socket in node.inputs if socket.type == "ROTATION")
    graph.connect(start, first)
    graph.connect(end, second)
    return Socket(graph, next(s for s in node.outputs if s.type == "ROTATION"))
