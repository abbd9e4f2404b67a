"""Whether a material is as 0.1 made it. That release kept no digest of its materials."""

from typing import Any

import bpy
from bpy.types import Material, Node

from ...core.digests import digest
from ...core.images import is_as_bled
from ..data.images import read_pixels
from ..data.objects import present
from .digests import plain, setting_names
from .preview import ADDED

_PAINTED, _OWN_BARK = ("07b92eff", "e495cc56"), ("ff1dc645", "eb8060e6")
"""The `_signature`s of leaves and of bark; and of an own bark with and without normals."""
_BILLBOARD = "ce5f605c"
_REDEFINED = ("subsurface_method", "Subsurface Scale")
"""Blender has changed these defaults since."""


def is_as_0_1_made(material: Material) -> bool:
    """By its nodes. Once its images are packed again, paint leaves a trace only on a billboard."""
    tree = material.node_tree
    if not tree or material.animation_data or tree.animation_data:
        return False
    images = [node.image for node in tree.nodes if isinstance(node, bpy.types.ShaderNodeTexImage)]
    is_painted = all(
        image and image.filepath_raw.startswith("//textures/") and not image.is_dirty
        for image in images
    )
    signature = _signature(tree)
    if is_painted and signature == _BILLBOARD:
        return all(
            image.packed_file and is_as_bled(read_pixels(image)) for image in images if image
        )
    return signature in _OWN_BARK or (is_painted and signature in _PAINTED)


def _signature(tree: Any) -> str:
    """Of its links, and of whatever differs from a new node. So it is the same in any Blender."""
    nodes = {node for node in tree.nodes if not ADDED.is_on(node)}
    scratch = present(bpy.data.node_groups.new("Defaults", "ShaderNodeTree"))
    try:
        changes = {node.name: _changes(node, scratch.nodes.new(node.bl_idname)) for node in nodes}
    finally:
        bpy.data.node_groups.remove(scratch)
    links = [
        (link.from_node.name, link.from_socket.name, link.to_node.name, link.to_socket.name)
        for link in tree.links
        if {link.from_node, link.to_node} <= nodes and not link.is_muted
    ]
    return digest(sorted(changes.items()), sorted(links))


def _changes(node: Any, new: Any) -> list[tuple[str, object]]:
    pairs = [(name, node, new, name) for name in ("mute", *setting_names(node.__class__, Node))]
    pairs += [
        (own.identifier, own, other, "default_value")
        for own, other in zip(node.inputs, new.inputs, strict=False)
        if hasattr(own, "default_value") and not own.is_linked
    ]
    return sorted(
        (key, plain(getattr(own, name)))
        for key, own, other, name in pairs
        if key not in _REDEFINED and plain(getattr(own, name)) != plain(getattr(other, name))
    )
