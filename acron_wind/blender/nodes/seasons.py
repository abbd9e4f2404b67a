"""The year and the snow in a material. `shaders/year.glsl` has their twin."""

from typing import NamedTuple

from bpy.types import Image, Material

from ...trees.year import formula
from ...trees.year.formula import TWIG_LIFT, Sample
from ...trees.year.images import CALENDAR, LEAVES
from .air import scene_unit
from .attributes import VARIATION
from .graph import Graph, Operand, Socket
from .groups import is_subgroup, subgroup
from .shading import image_node
from .year import plant_year, scene_snow

SNOW_COVER = "Snow Cover"


class Albedo(NamedTuple):
    """A surface before it is lit."""

    colour: Socket
    alpha: Socket
    tint: Socket


def through_the_year(
    graph: Graph, summer: Albedo, lateness: Socket, images: dict[str, Image]
) -> Albedo:
    if CALENDAR not in images:
        return summer
    leaves = (
        graph.output(image_node(graph, LEAVES, images[LEAVES], label=LEAVES)) * 1.0
        if LEAVES in images
        else None
    )
    painted: Operand = graph.components(leaves)[1] if leaves else 0.5
    colour = summer.colour * 1.0
    places = subgroup(
        graph, "Date a Leaf", _date, colour=colour, lateness=lateness, painted=painted
    )
    colour = recoloured(graph, colour, places["ramp"], images[CALENDAR])
    if not leaves:
        return summer._replace(colour=colour)
    twig, size = read_calendar(graph, f"{CALENDAR} State", images[CALENDAR], places["state"])
    card = {"colour": colour, "alpha": summer.alpha, "tint": summer.tint * 1.0}
    return Albedo(**subgroup(graph, "Shed", _shed, **card, leaves=leaves, twig=twig, size=size))


def in_own_colour(graph: Graph, albedo: Albedo) -> Albedo:
    """That of the instance that the material is on."""
    return albedo._replace(**subgroup(graph, "Own Colour", _own_colour, colour=albedo.colour * 1.0))


def recoloured(graph: Graph, colour: Socket, place: Socket, calendar: Image) -> Socket:
    """By the ramp at this place in a calendar."""
    ramp = read_calendar(graph, CALENDAR, calendar, place)
    return subgroup(graph, "Recolour", _recolour, colour=colour, **ramp._asdict())["colour"]


def in_winter_light(graph: Graph, tint: Socket, summer_light: Socket) -> Socket:
    """The wood's tint."""
    return tint * subgroup(graph, "Winter Light", _winter_light, light=summer_light)["factor"]


def snow_cover(graph: Graph, colour: Socket, upness: Socket) -> Socket:
    return subgroup(graph, SNOW_COVER, _snow, colour=colour * 1.0, upness=upness)["cover"]


def has_own_snow(material: Material) -> bool:
    """Whether the add-on made it with snow."""
    nodes = material.node_tree.nodes if material.node_tree else ()
    return any(is_subgroup(node, SNOW_COVER) for node in nodes)


def upness(graph: Graph, normal: Socket | None = None) -> Socket:
    """Of the normal on a face's front, from whichever side it is seen."""
    geometry = graph.node("ShaderNodeNewGeometry")
    side = graph.output(geometry, "Backfacing") * -2.0 + 1.0
    return graph.components(normal or graph.output(geometry, "Normal"))[2] * side


def read_calendar(graph: Graph, name: str, calendar: Image, place: Socket) -> Sample:
    """EEVEE takes no mipmaps for Cubic. They would blur one season into another."""
    node = image_node(
        graph, name, calendar, label=name, inputs={"Vector": place}, interpolation="Cubic"
    )
    return Sample(graph.output(node) * 1.0, graph.output(node, "Alpha"))


def _date(graph: Graph, colour: Socket, lateness: Socket, painted: Socket) -> dict[str, Socket]:
    row = formula.leaf_year(graph, plant_year(graph), lateness, painted)
    ramp = graph.vector(formula.ramp_column(graph, colour), row, 0.0)
    return {"ramp": ramp, "state": graph.vector(formula.STATE, row, 0.0)}


def _recolour(_graph: Graph, colour: Socket, rgb: Socket, alpha: Socket) -> dict[str, Socket]:
    return {"colour": formula.recoloured(colour, Sample(rgb, alpha))}


def _own_colour(graph: Graph, colour: Socket) -> dict[str, Socket]:
    node = graph.node("ShaderNodeAttribute", attribute_type="INSTANCER", attribute_name=VARIATION)
    foot = graph.call("ShaderNodeObjectInfo") * scene_unit(graph)
    variation = graph.components(graph.output(node, "Vector"))[0]
    return {"colour": formula.own_colour(graph, colour, foot, variation)}


def _shed(
    graph: Graph, colour: Socket, alpha: Socket, tint: Socket, leaves: Socket, **state: Socket
) -> dict[str, Socket]:
    read = Sample(state["twig"], state["size"])
    shown = formula.on_twigs(graph, Sample(colour, alpha), leaves, read)
    power = formula.is_leaf_shown(graph, leaves, read) * (1 - TWIG_LIFT) + TWIG_LIFT
    lifted = graph.call("ShaderNodeGamma", {"Color": tint, "Gamma": power})
    return {"colour": shown.rgb, "alpha": shown.alpha, "tint": lifted}


def _winter_light(graph: Graph, light: Socket) -> dict[str, Socket]:
    return {"factor": formula.winter_light(graph, plant_year(graph), light)}


def _snow(graph: Graph, colour: Socket, upness: Socket) -> dict[str, Socket]:
    return {"cover": formula.snow_cover(graph, scene_snow(graph), upness, colour)}
