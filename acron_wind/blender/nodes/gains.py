"""The group that gives a plant its keyed gains, by scaling the columns that its sway then reads."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

from bpy.types import NodeTree, Object

from ..data.expressions import Expression, Variable, drive
from ..data.keyframes import drivers_of
from ..store import attributes as stored
from ..store.settings import GAIN_PATHS
from .attributes import attribute, column, with_columns
from .graph import Graph, Socket
from .groups import new_modifier_group, role_of

KEYED_GAINS = "Acron Wind Gains"


class Scaled(NamedTuple):
    """Channels of a column that are in proportion to a gain."""

    column: str
    channels: tuple[int, ...]
    on_leaves_only: bool = False


SCALED = {
    "trunk_gain": (Scaled(stored.COMPLIANCE, (0,)), Scaled("wind2", (0,))),
    "limb_gain": (Scaled(stored.COMPLIANCE, (1, 2, 3)), Scaled("wind2", (1, 2))),
    "leaf_gain": (Scaled(stored.OTHERS, (0,)), Scaled("wind0", (0,), on_leaves_only=True)),
}


def is_gains_group(group: NodeTree | None) -> bool:
    return role_of(group) == KEYED_GAINS


def new_gains_group(
    sources: Mapping[str, Object], written: Mapping[str, float], guests: Iterable[int]
) -> NodeTree:
    """For gains that these objects key, and that the mesh has been `written` with.

    The vertices of the `guests`, which are other plants' owners, keep their own.
    """
    graph = Graph(group := new_modifier_group(KEYED_GAINS))
    group.description = "Give a plant the gains that its keyframes or drivers call for"
    mesh, columns = graph.call("NodeGroupInput"), dict[str, list[Socket]]()
    owner = graph.components(attribute(graph, stored.BINDING, "FLOAT_VECTOR"))[0]
    for name, source in sources.items():
        factor = _gain(graph, name, source) / written[name]
        for guest in guests:
            # As floats, owners are right to their first 24 bits.
            is_own = graph.greater(graph.absolute(owner - float(guest)), 256.0)
            factor = graph.switch("FLOAT", is_own, graph.math("ADD", 1.0, 0.0), factor)
        for key, channels, on_leaves_only in SCALED[name]:
            values = columns[key] = columns.get(key) or column(graph, key)
            for channel in channels:
                plain, scaled = values[channel], values[channel] * factor
                values[channel] = (
                    graph.switch("FLOAT", values[2], plain, scaled) if on_leaves_only else scaled
                )
    graph.node("NodeGroupOutput", {0: with_columns(graph, mesh, columns)})
    graph.finish()
    return group


def sources_of(group: NodeTree) -> dict[str, Object]:
    """The object that it reads each gain from, but for any that has been deleted."""
    variables = (v for curve in drivers_of(group) if curve.driver for v in curve.driver.variables)
    found = {variable.name: variable.targets[0].id for variable in variables}
    return {name: obj for name, obj in found.items() if name in SCALED and isinstance(obj, Object)}


def recorded_path(name: str) -> str:
    """From the group, to the value that a gain has without the add-on."""
    return f'nodes["Recorded {name}"].outputs[0].default_value'


def _gain(graph: Graph, name: str, source: Object) -> Socket:
    live, recorded = (
        graph.node("ShaderNodeValue", name=label, label=label)
        for label in (f"Live {name}", f"Recorded {name}")
    )
    setting = Expression.of(Variable(name, source, GAIN_PATHS[name], fallback=-1.0))
    drive(live.outputs[0], "default_value", setting)
    is_absent = graph.greater(0.0, graph.output(live))
    return graph.switch("FLOAT", is_absent, graph.output(live), graph.output(recorded))
