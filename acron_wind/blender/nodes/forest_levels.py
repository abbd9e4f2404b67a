"""What the camera decides of a forest: its trees' levels of detail, and which are near."""

from functools import reduce
from typing import NamedTuple

from ...trees.meshing.switches import SWITCH_RATIO
from ..data.objects import present
from ..store import attributes as stored
from .air import scene_air, scene_unit
from .attributes import attribute, sample, store, without
from .forest_layout import (
    FIRST_SWITCH,
    LEVEL,
    MAY_BE_NEAR,
    NEAR_TREES,
    NUMBER,
    REACH_FROM,
    REACH_TO,
)
from .forest_library import HAS_LIMBS, SLOT, TOP, VERTICES, of_entry
from .graph import Graph, Socket
from .groups import subgroup
from .instancing import extremes, running_sum, separated, sorted_by, swapped, unnested
from .stands import moved, own_matrix, product

IS_NEAR = "wind_near"
"""On a tree: whether it sways in full."""
BLOWN = "wind_blown"
"""On any other tree, in a render: how far a local wind has taken it from 0 to its full sway."""
FELT, FULLY_FELT = 0.25, 2.0
"""m/s of local wind. A sudden change of pose would show, as a downwash passes over."""
MOST_BLOWN_VERTICES = 5e6
"""Each such tree is a mesh of its own, and a local wind may reach everywhere. The nearest count."""
_PROBES = (
    (0, 0, 0.3),
    (0, 0, 0.65),
    (0, 0, 1),
    *((x, y, 0.65) for x in (-0.2, 0.2) for y in (-0.2, 0.2)),
)
"""Places in a crown, in its tree's heights."""


class SeenForest(NamedTuple):
    close: Socket
    """The trees of the plots round the camera, each at its level."""
    far: Socket
    """The other plots."""
    library: Socket
    near_trees: Socket


def seen_forest(graph: Graph, layout: Socket, is_still: Socket) -> SeenForest:
    """Unless it is still, any tree that might be near counts as close."""
    inputs = {"layout": layout, "is_still": is_still}
    return SeenForest(**subgroup(graph, "Choose Levels", _choose_levels, **inputs))


def with_near_marked(graph: Graph, trees: Socket, library: Socket, count: Socket) -> Socket:
    """Nearest first."""
    inputs = {"trees": trees, "library": library, "count": count}
    return subgroup(graph, "Find Near Trees", _mark_near, **inputs)["trees"]


def trees_in(graph: Graph, plots: Socket) -> Socket:
    inputs = {0: unnested(graph, plots), "ID": attribute(graph, NUMBER, "INT")}
    return graph.call("GeometryNodeSetID", inputs)


def _camera(graph: Graph) -> tuple[Socket, Socket]:
    """Its place, and the way that its back faces."""
    inputs = {"Object": graph.call("GeometryNodeInputActiveCamera")}
    camera = graph.node("GeometryNodeObjectInfo", inputs, transform_space="RELATIVE")
    backwards = graph.rotate(graph.output(camera, "Rotation"), graph.vector(0.0, 0.0, 1.0))
    return graph.output(camera, "Location"), backwards


def _choose_levels(graph: Graph, layout: Socket, is_still: Socket) -> dict[str, Socket]:
    layout = graph.output(graph.node("GeometryNodeSeparateComponents", {0: layout}), "Instances")
    held, plots = separated(graph, layout, near_trees := attribute(graph, NEAR_TREES))
    library, (eye, _) = unnested(graph, held), _camera(graph)
    least, most = (attribute(graph, name, "FLOAT_VECTOR") for name in (REACH_FROM, REACH_TO))
    is_outside = graph.greater(graph.length(graph.clamp(eye, least, most) - eye), 0.0)
    is_close = (1.0 - is_outside) + attribute(graph, MAY_BE_NEAR) * graph.greater(0.5, is_still)
    close, far = separated(graph, plots, is_close)

    distance = graph.length(graph.call("GeometryNodeInputPosition") - eye)
    first_switch = of_entry(graph, library, FIRST_SWITCH) * attribute(graph, stored.SIZE)
    level = graph.floor(graph.math("LOGARITHM", distance / first_switch, SWITCH_RATIO)) + 1.0
    last, slot = of_entry(graph, library, LEVEL), attribute(graph, SLOT)
    chosen = {SLOT: slot - last + graph.clamp(level, high=last)}
    close = store(graph, trees_in(graph, _bare(graph, close)), "INSTANCE", **chosen)
    return {
        "close": swapped(graph, close, library, slot),
        "far": _bare(graph, far),
        "library": library,
        "near_trees": sample(graph, held, near_trees, 0, "INSTANCE") - 1.0,
    }


def _bare(graph: Graph, plots: Socket) -> Socket:
    """Each of their trees would get a copy of their attributes."""
    return without(graph, plots, REACH_FROM, REACH_TO, MAY_BE_NEAR, NEAR_TREES)


def _mark_near(graph: Graph, trees: Socket, library: Socket, count: Socket) -> dict[str, Socket]:
    (eye, backwards), has_limbs = _camera(graph), of_entry(graph, library, HAS_LIMBS)
    sight = graph.call("GeometryNodeInputPosition") - eye
    # Trees that the camera looks at count as nearer than those beside or behind it.
    remoteness = graph.length(sight) * 1.25 + graph.dot(sight, backwards)
    trees = sorted_by(graph, trees, remoteness := remoteness + (1.0 - has_limbs) * 1e9)
    # Not by rank, which could part a plant's bark from its leaves.
    furthest = sample(graph, trees, remoteness, count - 1.0, "INSTANCE")
    is_near = graph.greater(furthest * 1.00001, remoteness) * graph.greater(count, 0.0) * has_limbs
    trees = store(graph, trees, "INSTANCE", **{IS_NEAR: is_near})

    speed = subgroup(graph, "Feel Local Winds", _feel_local_winds, library=library)["speed"]
    blown = (
        graph.clamp((speed - FELT) / (FULLY_FELT - FELT))
        * has_limbs
        * (1.0 - attribute(graph, IS_NEAR))
    )
    vertices = of_entry(graph, library, VERTICES) * graph.greater(blown, 0.0)
    has_room = graph.greater(MOST_BLOWN_VERTICES, running_sum(graph, vertices, 0, "Trailing"))
    _, last = extremes(graph, remoteness * has_room, "INSTANCE")
    blown *= graph.greater(last * 1.00001, remoteness)
    in_render = store(graph, trees, "INSTANCE", **{BLOWN: blown})
    return {
        "trees": graph.switch("GEOMETRY", graph.call("GeometryNodeIsViewport"), in_render, trees)
    }


def _feel_local_winds(graph: Graph, library: Socket) -> dict[str, Socket]:
    matrix = product(graph, own_matrix(graph), graph.call("GeometryNodeInstanceTransform"))
    height = graph.components(of_entry(graph, library, TOP, "FLOAT_VECTOR"))[2]
    winds, unit = present(scene_air(graph).local_winds), scene_unit(graph)
    places = (moved(graph, matrix, graph.vector(*map(float, p)) * height) * unit for p in _PROBES)
    speed = reduce(graph.maximum, (graph.length(winds(graph, place)) for place in places))
    return {"speed": speed}
