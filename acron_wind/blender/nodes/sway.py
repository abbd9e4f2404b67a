"""The Geometry Nodes group that sways a mesh by its wind columns."""

from math import log2
from typing import Any

import bpy

from ...wind import formula
from ...wind.columns import FREQUENCY_STEPS, LOWEST_HZ, STEPS_AN_OCTAVE
from . import names
from .air import scene_air, scene_option
from .attributes import attribute, column_w
from .graph import Graph, Socket
from .wind_colours import show_wind_colours

VERSION = 1
_VERSION_KEY = "acron_wind_sway"


def sway_group() -> Any:
    """The file's one group, made or brought up to date in place."""
    local_groups = (group for group in bpy.data.node_groups if not group.library)
    group: Any = next(filter(is_sway_group, local_groups), None)
    if group is None:
        group = bpy.data.node_groups.new("Acron Wind Sway", "GeometryNodeTree")
        group.description = "Sway a mesh by its wind columns, in the scene's wind"
        for side in ("INPUT", "OUTPUT"):
            group.interface.new_socket("Geometry", in_out=side, socket_type="NodeSocketGeometry")
        group.is_modifier = True
    if group.get(_VERSION_KEY, 0) < VERSION:
        group.animation_data_clear()
        group.nodes.clear()
        _build(Graph(group))
        group[_VERSION_KEY] = VERSION
    return group


def is_sway_group(group: Any) -> bool:
    return group is not None and _VERSION_KEY in group


def _build(graph: Graph) -> None:
    with graph.frame("The scene's wind"):
        air = scene_air(graph)
    with graph.frame("What it does to this tree"):
        mesh = graph.call("NodeGroupInput")
        now = formula.stir(graph, air, _own_stand(graph))
    with graph.frame("The motion of a mode, once for each frequency that a column can hold"):
        table = graph.call("GeometryNodeMeshLine", {"Count": FREQUENCY_STEPS})
        damping = _sample(graph, mesh, column_w(graph, "wind2"), 0)
        motion = formula.mode_motion(graph, now, _frequency_at_step(graph), damping)
        capture = graph.node("GeometryNodeCaptureAttribute", {0: table})
        capture.capture_items.new("VECTOR", "Motion")
        graph.connect(motion, capture.inputs["Motion"])
        table, motion = graph.output(capture), graph.output(capture, "Motion")
        trunk, limb = (formula.bend(graph, now, motion, heaves) for heaves in (False, True))
    with graph.frame("Flutter"):
        weight, phase, _ = graph.components(attribute(graph, "wind0", "FLOAT_VECTOR"))
        arm = graph.call("GeometryNodeInputPosition") - attribute(graph, "wind1", "FLOAT_VECTOR")
        offset = formula.flutter(graph, now, arm, weight, phase, column_w(graph, "wind3"))
    with graph.frame("Bend"):
        weights = graph.components(attribute(graph, "wind2", "FLOAT_VECTOR"))
        for mode, weight, step in zip(
            (trunk, limb, limb), weights, names.FREQUENCY_STEPS, strict=True
        ):
            offset = offset + _sample(graph, table, mode, attribute(graph, step, "INT")) * weight
        swayed = graph.call("GeometryNodeSetPosition", {"Geometry": mesh, "Offset": offset})
    with graph.frame("Viewport options"):
        in_viewport = graph.call("GeometryNodeIsViewport")
        paused = in_viewport * scene_option(graph, "preview")
        shown = graph.switch("GEOMETRY", paused, swayed, mesh)
        shown = show_wind_colours(graph, shown, in_viewport * scene_option(graph, "colours"))
        graph.node("NodeGroupOutput", {0: shown})
    graph.finish()


def _own_stand(graph: Graph) -> formula.Stand:
    info = graph.node("GeometryNodeObjectInfo", {"Object": graph.call("GeometryNodeSelfObject")})
    x_axis, y_axis, z_axis = (
        graph.call(
            "FunctionNodeTransformDirection",
            {"Direction": axis, "Transform": info.outputs["Transform"]},
        )
        for axis in ((1, 0, 0), (0, 1, 0), (0, 0, 1))
    )
    return formula.Stand(x_axis, y_axis, z_axis, graph.output(info, "Location"), 0.0)


def _frequency_at_step(graph: Graph) -> Socket:
    """The inverse of `frequency_step`, for each point of the table."""
    octaves = graph.call("GeometryNodeInputIndex") / float(STEPS_AN_OCTAVE)
    return graph.power(2.0, graph.floor(octaves) + log2(LOWEST_HZ)) * (graph.fract(octaves) + 1.0)


def _sample(graph: Graph, geometry: Socket, value: Socket, index: Socket | int) -> Socket:
    return graph.call(
        "GeometryNodeSampleIndex",
        {"Geometry": geometry, "Value": value, "Index": index},
        data_type="FLOAT_VECTOR" if value.is_vector else "FLOAT",
        clamp=True,
    )
