"""The sway as a material's displacement, which EEVEE works out for each instance on its own."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial, update_wrapper

from bpy.types import NodeTree

from ...wind import formula, turning
from ...wind.joints import STEM_JOINTS, read_joints
from ..store import attributes as stored
from .air import recorded, scene_air, scene_unit
from .attributes import CALM, MOVED
from .graph import Graph, Socket
from .grass import world_offset
from .groups import shader_group
from .shading import converted
from .stands import AXES


def tree_displacement(is_local: bool) -> NodeTree:
    return _group("Acron Wind Tree Displacement", _tree, is_local)


def impostor_displacement(is_local: bool) -> NodeTree:
    return _group("Acron Wind Impostor Displacement", _impostor, is_local)


def grass_displacement(is_local: bool) -> NodeTree:
    return _group("Acron Wind Grass Displacement", _grass, is_local)


def _group(role: str, build: Callable[..., dict[str, Socket]], is_local: bool) -> NodeTree:
    """A material cannot skip the local winds, so a scene without any gets a group without them."""
    role += " with Local Winds" * is_local
    return shader_group(role, update_wrapper(partial(build, is_local=is_local), build))


def _impostor(graph: Graph, is_local: bool) -> dict[str, Socket]:
    """Lean an impostor with its trunk, while the scene's preview is GPU."""
    # Its other joints are all in one place, and its material needs the room that they would take.
    trunk, *_, spray, compliance, others = stored.JOINTS
    return _tree(graph, is_local, (trunk, *[spray] * STEM_JOINTS, compliance, others))


def _tree(
    graph: Graph, is_local: bool, names: tuple[str, ...] = stored.JOINTS
) -> dict[str, Socket]:
    """Sway a mesh by its wind columns, while the scene's preview is GPU."""
    wind0, (anchor, mesh_unit), (hertz, flutter_hertz) = (
        _attribute(graph, name) for name in ("wind0", "wind1", "wind3")
    )
    unit = scene_unit(graph)
    enlarged = unit / graph.maximum(mesh_unit, 1e-6)
    x_axis, y_axis, z_axis = (_in_world(graph, axis) * enlarged for axis in AXES)
    stand = formula.Stand(x_axis, y_axis, z_axis, graph.call("ShaderNodeObjectInfo") * unit, 0.0)
    air = scene_air(graph, float(is_local))
    air = replace(air, flutter=air.flutter * (1.0 - _number(graph, CALM, "INSTANCER")))

    columns = [_attribute(graph, name) for name in names]
    stand, stretch = turning.straightened(graph, stand)
    stretch *= graph.maximum(mesh_unit, 1e-6)
    joints, damping = read_joints(graph, columns, hertz, stretch)
    weight, phase, is_leaf = graph.components(wind0[0])
    leaf = turning.Flutter(anchor * stretch, weight * is_leaf, phase, flutter_hertz)
    shift, is_wanted = _handed_over(graph)
    rest = (_position(graph) - shift) * stretch
    spray = turning.carried(graph, air, stand, joints, damping)
    offset = turning.deform(graph, *spray, leaf, rest)[0].offset / stretch
    is_wanted *= graph.greater(mesh_unit, 0.0)
    return {"displacement": _in_world(graph, offset - shift) * is_wanted}


def _grass(graph: Graph, is_local: bool) -> dict[str, Socket]:
    """Sway a plant without a skeleton, while the scene's preview is GPU."""
    (shift, is_wanted), tall = _handed_over(graph), _number(graph, stored.GRASS)
    height, shift = graph.components(_position(graph) - shift)[2], _in_world(graph, shift)
    place, up = graph.call("ShaderNodeNewGeometry") - shift, _in_world(graph, AXES[2])
    offset = world_offset(graph, place, up, height, tall, is_local) - shift
    return {"displacement": offset * (is_wanted * graph.greater(tall, 0.0))}


def _handed_over(graph: Graph) -> tuple[Socket, Socket]:
    """How far a modifier has moved a point, and whether the material is to sway it afresh."""
    shift = _attribute(graph, MOVED)[0]
    on_mesh = graph.greater(1e-5, graph.length(shift - 1.0))
    is_left = graph.maximum(on_mesh, _number(graph, MOVED, "INSTANCER"))
    return shift, recorded(graph, "gpu") * (1.0 - is_left)


def _attribute(graph: Graph, name: str, kind: str = "GEOMETRY") -> tuple[Socket, Socket]:
    node = graph.node("ShaderNodeAttribute", attribute_type=kind, attribute_name=name)
    # EEVEE makes a vector of the alpha. Averaged back, a packed chord would lose its last bit.
    return graph.output(node, "Vector"), graph.components(graph.output(node, "Alpha"))[0]


def _number(graph: Graph, name: str, kind: str = "GEOMETRY") -> Socket:
    return graph.components(_attribute(graph, name, kind)[0])[0]


def _position(graph: Graph) -> Socket:
    return graph.output(graph.node("ShaderNodeTexCoord"), "Object")


def _in_world(graph: Graph, direction: Socket | tuple[float, ...]) -> Socket:
    return converted(graph, direction, "OBJECT", "WORLD")
