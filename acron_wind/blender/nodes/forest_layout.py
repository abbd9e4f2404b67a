"""A forest at rest: its library, and its trees at their last level of detail, in square plots.

Nothing here depends on time or on the camera, so a new frame does not work it out again.
"""

from dataclasses import dataclass

from bpy.types import Object

from ...scatter.settings import Display
from ...trees.meshing.switches import SWITCH_RATIO
from ...trees.year import formula
from ..store import attributes as stored
from ..store.forest import TILT, WARP
from .air import scene_unit
from .attributes import CALM, VARIATION, attribute, exists, sample, store
from .forest_library import (
    HAS_LIMBS,
    SLOT,
    library_entry,
    library_of,
    loosened,
    of_entry,
    statistic,
    stood_up,
)
from .graph import Graph, Operand, Socket
from .groups import subgroup
from .instancing import extremes, joined, nested, picked, placed
from .stands import AXES, matrix_of, moved, own_matrix, turned
from .year import in_year, organ_size, scene_year

LEVEL, FIRST_SWITCH = "wind_level", "wind_first_switch"
"""On a library's entry: its level, and how far from a tree of size 1 the second level shows."""
NEAR_TREES = "wind_near_trees"
"""On the instance that holds the library, and on no plot: one more than the forest's setting."""
REACH_FROM, REACH_TO, MAY_BE_NEAR = "wind_reach_from", "wind_reach_to", "wind_may_be_near"
"""On a plot: the box outside which a camera sees only last levels, and whether any has limbs."""
NUMBER = "wind_number"
"""On a tree: its point's index, and its ID for motion blur, which leaving a plot would lose."""
DATE_STEP = 0.6 * formula.TREE_SPREAD
"""A tree's organs are at the scene's date, or so much earlier or later: whichever is nearest."""
PLOTS_ACROSS = 12
"""Blender's time grows as the square of the number of plots."""


@dataclass(frozen=True)
class Chain:
    """A prototype's objects, finest first."""

    levels: list[tuple[Object | None, list[list[float]]]]
    """Each with the (4, 4) matrix that stands it on a point. A deleted prototype is None."""
    height: float
    """What its levels' distances count in."""
    ends_in_impostor: bool


def build_layout(graph: Graph, chains: list[Chain], display: Display) -> None:
    """Fill a modifier's group."""
    entries: list[Socket] = []
    slots: list[Operand] = []
    number = graph.math("FLOORED_MODULO", attribute(graph, stored.PROTOTYPE), float(len(chains)))
    for chain in chains:
        dated, date = _dated_levels(graph, chain)
        slots.append((date + 1.0) * len(chain.levels) + (len(entries) - 1))
        entries += [entry for meshes in dated for entry in _entries(graph, chain, meshes, display)]
    library = library_of(graph, entries)
    trees = subgroup(
        graph,
        "Place Trees",
        _place,
        points=graph.call("NodeGroupInput"),
        library=library,
        slot=graph.chosen("FLOAT", number, slots),
        calm=1.0 - display.flutter,
        variation=float(display.colour_variation),
    )
    trees = subgroup(graph, "Tilt with the Ground", _tilt, **trees)
    trees = subgroup(graph, "Warp as Applied", _warp, **trees)
    plots = subgroup(graph, "Divide into Plots", _divide, **trees, library=library)["plots"]
    held = store(graph, nested(graph, library), "INSTANCE", **{NEAR_TREES: display.near_trees + 1})
    graph.node("NodeGroupOutput", {0: joined(graph, plots, held)})
    graph.finish()


def _dated_levels(graph: Graph, chain: Chain) -> tuple[list[list[Socket]], Operand]:
    """Its meshes for each date that its trees can be at, and the number of each tree's date."""
    infos = (graph.node("GeometryNodeObjectInfo", {"Object": obj}) for obj, _ in chain.levels)
    meshes, finest = [graph.output(info, "Geometry") for info in infos], chain.levels[0][0]
    # Only then, since a layout that reads the year is worked out again at each frame of it.
    if not (finest and stored.has_terms(finest)):
        return [meshes], 0.0
    *years, date = subgroup(graph, "Date Trees", _date, mesh=meshes[0]).values()
    return [[in_year(graph, mesh, year) for mesh in meshes] for year in years], date


def _date(graph: Graph, mesh: Socket) -> dict[str, Socket]:
    """While their organs hardly differ, all the trees share the middle date, and so its meshes."""
    year = scene_year(graph)
    early, late = (formula.delayed(graph, year, delay) for delay in (-DATE_STEP, DATE_STEP))
    apart = graph.absolute(organ_size(graph, early) - organ_size(graph, late))
    is_changing = graph.greater(statistic(graph, mesh, apart, "Max"), 0.2)
    place = moved(graph, own_matrix(graph), graph.call("GeometryNodeInputPosition"))
    steps = graph.floor(formula.own_delay(graph, place * scene_unit(graph)) / DATE_STEP + 0.5)
    date = graph.clamp(steps, -1.0, 1.0) * is_changing + 1.0
    return {"early": early, "middle": year * 1.0, "late": late, "date": date}


def _entries(graph: Graph, chain: Chain, meshes: list[Socket], display: Display) -> list[Socket]:
    stances = (stance for _, stance in chain.levels)
    meshes = [stood_up(graph, *level) for level in zip(meshes, stances, strict=True)]
    last_mesh = len(meshes) - 1 - chain.ends_in_impostor
    if chain.ends_in_impostor and len(meshes) > 1:
        meshes[-1] = loosened(graph, meshes[-1], meshes[-2])
    switch = {FIRST_SWITCH: chain.height * display.lod_distance}
    return [
        library_entry(graph, mesh, mesh, level <= last_mesh, **{LEVEL: level}, **switch)
        for level, mesh in enumerate(meshes)
    ]


def _place(
    graph: Graph, points: Socket, library: Socket, slot: Socket, calm: Socket, variation: Socket
) -> dict[str, Socket]:
    points = graph.call("GeometryNodeMeshToPoints", {"Mesh": points})
    index = graph.call("GeometryNodeInputIndex")
    values = {NUMBER: index, SLOT: slot, CALM: calm, VARIATION: variation}
    points = graph.call("GeometryNodeSetID", {0: points, "ID": index})
    points = store(graph, points, "POINT", **values)
    turn, size = (
        graph.vector(0.0, 0.0, attribute(graph, stored.TURN)),
        attribute(graph, stored.SIZE),
    )
    return {
        "trees": picked(graph, points, library, attribute(graph, SLOT), Rotation=turn, Scale=size)
    }


def _tilt(graph: Graph, trees: Socket) -> dict[str, Socket]:
    tilt, has_tilt = attribute(graph, TILT, "FLOAT_VECTOR"), exists(graph, trees, TILT, "INSTANCE")
    inputs = {
        "Instances": trees,
        "Rotation": graph.call("FunctionNodeAxisAngleToRotation", {0: tilt, 1: graph.length(tilt)}),
        "Pivot Point": graph.call("GeometryNodeInputPosition"),
        "Local Space": False,
    }
    tilted = graph.call("GeometryNodeRotateInstances", inputs)
    return {"trees": graph.switch("GEOMETRY", has_tilt, trees, tilted)}


def _warp(graph: Graph, trees: Socket) -> dict[str, Socket]:
    """By the stretch, the mirror or the tilt that has been applied to the forest."""
    added = [attribute(graph, name, "FLOAT_VECTOR") for name in WARP]
    matrix = graph.call("GeometryNodeInstanceTransform")

    def warped(axis: Socket) -> Socket:
        return sum(
            (column * n for column, n in zip(added, graph.components(axis), strict=True)), axis
        )

    axes = (warped(turned(graph, matrix, axis)) for axis in AXES)
    whole = matrix_of(graph, *axes, graph.call("GeometryNodeInputPosition"))
    has_warp = [exists(graph, trees, name, "INSTANCE") * 1.0 for name in WARP]
    is_any = sum(has_warp[1:], has_warp[0])
    return {"trees": graph.switch("GEOMETRY", is_any, trees, placed(graph, trees, whole))}


def _divide(graph: Graph, trees: Socket, library: Socket) -> dict[str, Socket]:
    """So that a camera's move need not touch every tree."""
    position = graph.call("GeometryNodeInputPosition")
    least, most = extremes(graph, position, "INSTANCE")
    width, depth, _ = graph.components(most - least)
    side = graph.maximum(width, depth) * (1.001 / PLOTS_ACROSS)
    column, row, _ = graph.components(graph.floor((position - least) / side))
    index = graph.call("GeometryNodeInputIndex")
    first_tree, _ = extremes(graph, index, "INSTANCE", row * float(PLOTS_ACROSS) + column)
    inputs = {"Geometry": trees, "Group ID": first_tree}
    split = graph.node("GeometryNodeSplitToInstances", inputs, domain="INSTANCE")

    level = of_entry(graph, library, LEVEL)
    reach = of_entry(graph, library, FIRST_SWITCH) * graph.power(SWITCH_RATIO, level - 1.0)
    reach *= graph.absolute(attribute(graph, stored.SIZE)) * graph.greater(level, 0.0)
    of_trees = {
        REACH_FROM: extremes(graph, position - reach, "INSTANCE", first_tree)[0],
        REACH_TO: extremes(graph, position + reach, "INSTANCE", first_tree)[1],
        MAY_BE_NEAR: extremes(graph, of_entry(graph, library, HAS_LIMBS), "INSTANCE", first_tree)[
            1
        ],
    }
    own = graph.output(split, "Group ID")
    values = {name: sample(graph, trees, each, own, "INSTANCE") for name, each in of_trees.items()}
    return {"plots": store(graph, graph.output(split), "INSTANCE", **values)}
