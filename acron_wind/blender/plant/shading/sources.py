"""What a material's values come of: a UV map, the mesh's colours, or the shape of the mesh."""

from collections.abc import Iterable

import numpy as np
from mathutils import Euler

from ....core.arrays import Floats
from ..coordinates import PARTS
from .patch import SlotPatch
from .wiring import Pin, upstream

PAINT, SHAPE = object(), object()
"""What is read of a mesh, but for a UV map, which goes by its name. Vertices can carry paint."""
_SHAPE_NODES = ("TEX_COORD", "NEW_GEOMETRY", "AMBIENT_OCCLUSION", "BEVEL", "WIREFRAME", "TANGENT")
Reads = frozenset[object]


def reads(pins: Iterable[Pin], patch: SlotPatch) -> dict[Pin, Reads]:
    """For each of these outputs, and each that they come of."""
    found: dict[Pin, Reads] = {}
    for pin, feeds in upstream(pins).items():
        found[pin] = own_reads(pin, patch).union(*(found[each] for each in feeds))
    return found


def own_reads(pin: Pin, patch: SlotPatch) -> Reads:
    if (name := _uv_map(pin, patch)) is not None:
        return frozenset([name])
    is_attribute = pin.kind == "ATTRIBUTE" and pin.node.attribute_type == "GEOMETRY"
    if is_attribute and pin.node.attribute_name in (PARTS.in_object, PARTS.generated):
        return frozenset([SHAPE])
    if is_attribute or pin.kind == "VERTEX_COLOR" or pin.socket.name == "Random Per Island":
        return frozenset([PAINT])
    is_unmapped = pin.kind.startswith("TEX_") and "Vector" in pin.node.inputs
    is_unmapped = is_unmapped and pin.input("Vector").is_unset
    if pin.kind == "TEX_IMAGE" and pin.node.projection != "BOX":
        return frozenset([patch.rendered_uv_map] * is_unmapped)
    is_spatial = pin.kind == "NORMAL_MAP" and pin.node.space != "TANGENT"
    is_shape = is_unmapped or is_spatial or pin.kind in (*_SHAPE_NODES, "TEX_IMAGE")
    return frozenset([SHAPE] * is_shape)


def painted(pin: Pin, patch: SlotPatch) -> Floats | None:
    """(corners, 3) if it is the colour or the alpha of a colour attribute."""
    if PAINT not in own_reads(pin, patch) or pin.socket.name not in ("Color", "Alpha"):
        return None
    is_named = pin.kind == "ATTRIBUTE"
    colours = patch.colours(pin.node.attribute_name if is_named else pin.node.layer_name)
    channels = [3, 3, 3] if pin.socket.name == "Alpha" else [0, 1, 2]
    return None if colours is None else colours[:, channels]


def placing(image: Pin, patch: SlotPatch) -> tuple[str, Floats] | None:
    """The UV map that an image lies on, and (3, 3) from that to the image, if it is so simple."""
    if image.kind != "TEX_IMAGE" or image.node.projection != "FLAT":
        return None
    pin, matrix = image.input("Vector"), np.eye(4)
    if pin.is_unset:
        return patch.rendered_uv_map, np.eye(3)
    while pin.kind == "MAPPING" and (mapping := _mapping(pin)) is not None:
        pin, matrix = pin.input("Vector"), matrix @ mapping
    name = _uv_map(pin, patch)
    return None if name is None else (name, matrix[np.ix_([0, 1, 3], [0, 1, 3])])


def _uv_map(pin: Pin, patch: SlotPatch) -> str | None:
    if pin.kind == "ATTRIBUTE" and pin.node.attribute_name in patch.mesh.uv_layers:
        return str(pin.node.attribute_name)
    if pin.kind == "UVMAP" or (pin.kind, pin.socket.name) == ("TEX_COORD", "UV"):
        return getattr(pin.node, "uv_map", "") or patch.rendered_uv_map
    return None


def _mapping(pin: Pin) -> Floats | None:
    """(4, 4) of a Mapping node whose values are plain."""
    kind = pin.node.vector_type
    location, rotation, scale = (pin.input(n).constant for n in (1, 2, 3))
    if location is None or rotation is None or scale is None or kind == "NORMAL":
        return None
    matrix = np.eye(4)
    matrix[:3, :3] = np.array(Euler(rotation.tolist()).to_matrix()) * scale
    matrix[:3, 3] = location * (kind != "VECTOR")
    if kind != "TEXTURE":
        return matrix
    return np.linalg.inv(matrix) if scale.all() else None
