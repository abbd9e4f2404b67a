"""The scene's year in a node tree, and the organs that come and go with it."""

from ...trees.year import formula
from ..store import attributes as stored
from .air import scene_setting, scene_unit
from .attributes import attribute, captured, channels, column, exists, sample, store, without
from .graph import Graph, Socket
from .groups import subgroup
from .runs import LEAVES, RunTable, for_sampling
from .stands import moved, own_matrix


def scene_year(graph: Graph) -> Socket:
    return subgroup(graph, "Scene Year", lambda g: {"year": scene_setting(g, "year")})["year"]


def scene_snow(graph: Graph) -> Socket:
    return subgroup(graph, "Scene Snow", lambda g: {"snow": scene_setting(g, "snow")})["snow"]


def plant_year(graph: Graph) -> Socket:
    """That of the modifier's object, or of whichever object or instance a material is on."""
    return subgroup(graph, "Plant's Year", _plant_year)["year"]


def in_year(graph: Graph, mesh: Socket, year: Socket) -> Socket:
    """With each organ at its size, and no terms left, so that a second call changes nothing."""
    return subgroup(graph, "Size Organs", _size_organs, mesh=mesh, year=year)["mesh"]


def organ_size(graph: Graph, year: Socket) -> Socket:
    """On each point of a mesh that has terms."""
    size: Socket = formula.organ_size(graph, year, formula.Term(*column(graph, stored.TERM)))
    return size


def _plant_year(graph: Graph) -> dict[str, Socket]:
    if graph.is_shader:
        place = graph.output(graph.node("ShaderNodeObjectInfo"), "Location")
    else:
        place = moved(graph, own_matrix(graph), (0, 0, 0))
    return {"year": formula.own_year(graph, scene_year(graph), place * scene_unit(graph))}


def _size_organs(graph: Graph, mesh: Socket, year: Socket) -> dict[str, Socket]:
    table = RunTable(graph, for_sampling(graph, mesh), LEAVES)
    term = formula.Term(*channels(graph, table.column(stored.TERM)))
    organs, (own,) = captured(graph, table.points, formula.organ_size(graph, year, term))
    size = sample(graph, organs, own, table.run)
    # Shape keys may have carried a leaf far from its anchor.
    has_rest, rest = (
        exists(graph, mesh, "rest_position"),
        attribute(graph, "rest_position", "FLOAT_VECTOR"),
    )
    arm = graph.switch("VECTOR", has_rest, graph.call("GeometryNodeInputPosition"), rest)
    offset = (arm - attribute(graph, "wind1", "FLOAT_VECTOR")) * (size - 1.0)
    inputs = {"Geometry": mesh, "Selection": graph.greater(1.0, size), "Offset": offset}
    sized = graph.call("GeometryNodeSetPosition", inputs)
    sized = graph.switch(
        "GEOMETRY", has_rest, sized, store(graph, sized, "POINT", rest_position=rest + offset)
    )
    lacking = graph.node("GeometryNodeAttributeStatistic", {0: organs, "Attribute": 1.0 - own})
    sized = graph.switch("GEOMETRY", graph.output(lacking, "Sum"), mesh, sized)
    sized = without(graph, sized, stored.TERM)
    return {"mesh": graph.switch("GEOMETRY", exists(graph, mesh, stored.TERM), mesh, sized)}
