"""How many attributes a material reads. With too many, EEVEE draws it pink or wrong."""

import sys
from collections.abc import Iterable, Iterator

from bpy.types import Material, Node, NodeTree, Scene, ShaderNodeAttribute

from ..data.objects import present
from ..store.preview import ADDED

MOST_ATTRIBUTES = 14
"""Most GPUs have 16 for a vertex, of which its position and its normal take two."""
MOST_OF_OBJECTS = 8
"""Attributes of its object or its instancer."""
IS_METAL = sys.platform == "darwin"
METAL_BUFFERS = 28
"""Of Metal's 31, less those for the position, the normal and the samplers. Each attribute takes
one, and so does each of EEVEE's own."""
DITHERED_BUFFERS, MOTION_BUFFERS, BLENDED_BUFFERS = 13, 19, 20
"""EEVEE's own, by the pass that needs the most."""
_UV, _GENERATED = ("layer", ""), ("generated", "")
_WITHOUT_COORDINATES = ("TEX_ENVIRONMENT", "TEX_IES", "TEX_SKY", "TEX_WHITE_NOISE")


def has_room(material: Material, groups: Iterable[NodeTree], scenes: Iterable[Scene]) -> bool:
    """For these groups, in place of any that it has been lent."""
    own = (node for node in present(material.node_tree).nodes if not ADDED.is_on(node))
    nodes = list(nodes_in_use([*own, *(node for group in groups for node in group.nodes)]))
    of_mesh, of_objects = attributes_read(nodes)
    most = MOST_ATTRIBUTES
    if IS_METAL:
        most = min(most, METAL_BUFFERS - _eevees_buffers(material, nodes, scenes))
    return of_mesh <= most and of_objects <= MOST_OF_OBJECTS


def nodes_in_use(nodes: Iterable[Node], seen: set[NodeTree] | None = None) -> Iterator[Node]:
    """With those in their groups. It errs on the safe side: any that is linked onward counts."""
    seen = set() if seen is None else seen
    for node in nodes:
        if not node.mute and any(socket.is_linked for socket in node.outputs):
            yield node
            if (group := getattr(node, "node_tree", None)) and group not in seen:
                seen.add(group)
                yield from nodes_in_use(group.nodes, seen)


def attributes_read(nodes: list[Node]) -> tuple[int, int]:
    """How many of the mesh's, and how many of its object's or its instancer's."""
    of_objects = {
        (node.attribute_type, node.attribute_name)
        for node in nodes
        if isinstance(node, ShaderNodeAttribute) and node.attribute_type in ("OBJECT", "INSTANCER")
    }
    return len({each for node in nodes for each in _attributes(node)}), len(of_objects)


def _eevees_buffers(material: Material, nodes: list[Node], scenes: Iterable[Scene]) -> int:
    """Shader to RGB has a surface lit as it is drawn, as blending does."""
    if material.surface_render_method == "BLENDED" or any(n.type == "SHADERTORGB" for n in nodes):
        return BLENDED_BUFFERS
    return MOTION_BUFFERS if any(map(_tracks_motion, scenes)) else DITHERED_BUFFERS


def _tracks_motion(scene: Scene) -> bool:
    return scene.render.use_motion_blur or any(each.use_pass_vector for each in scene.view_layers)


def _attributes(node: Node) -> list[tuple[str, str]]:
    used = {socket.name for socket in node.outputs if socket.is_linked}

    def own(name: str) -> str:
        return str(getattr(node, name, ""))

    match node.type:
        case "ATTRIBUTE" if own("attribute_type") == "GEOMETRY":
            return [("layer", own("attribute_name"))]
        case "UVMAP":
            return [("layer", own("uv_map"))]
        case "VERTEX_COLOR":
            return [("layer", own("layer_name")) if own("layer_name") else ("colour", "")]
        case "NORMAL_MAP" | "VECTOR_DISPLACEMENT":
            return [("tangent", own("uv_map"))]
        case "TANGENT":
            return [("tangent", own("uv_map")) if own("direction_type") == "UV_MAP" else _GENERATED]
        case "TEX_COORD":
            return [_UV, *[_GENERATED] * ("Generated" in used)]
        case "NEW_GEOMETRY" if "Tangent" in used:
            return [_GENERATED]
        case kind if kind.startswith("TEX_") and kind not in _WITHOUT_COORDINATES:
            is_placed = "Vector" in node.inputs and node.inputs["Vector"].is_linked
            return [] if is_placed else [_UV if kind == "TEX_IMAGE" else _GENERATED]
    return []
