"""Keeping each object's own look once several are one mesh.

Its material may read its random number, its own coordinates or a property of its object. The mesh
has those as attributes, and a copy of the material reads them there.
"""

from collections.abc import Iterator
from typing import Any, NamedTuple

import bpy
import numpy as np
from bpy.types import Material, Mesh, NodeSocket, NodeTree

from ...core.arrays import Floats
from ..data import meshes
from ..data.objects import groups_in, present
from ..store import marks
from ..store.adoption import PER_LEAF
from ..store.digests import as_made_digest, material_digest, nodes_digest
from ..store.nodes import GROUP_ROLE
from ..store.preview import ADDED
from ..store.records import remove_own_properties
from .materials import discard_unused

_COLOUR, _VECTOR, _NUMBER, _ALPHA = range(4)
"""An Attribute node's outputs."""


class Property(NamedTuple):
    """One that a material reads of an object."""

    origin: str
    """As an Attribute node's type: OBJECT or INSTANCER."""
    name: str
    is_alpha: bool = False

    @property
    def attribute(self) -> str:
        return f"leaf_{self.origin.lower()}_{self.name}{'_alpha' * self.is_alpha}"


_OBJECT_INFO = {
    "Color": (Property("OBJECT", "color"), _COLOUR),
    "Alpha": (Property("OBJECT", "color", is_alpha=True), _NUMBER),
    "Object Index": (Property("OBJECT", "pass_index"), _NUMBER),
}


class Kept(NamedTuple):
    """The names of the attributes, and the word that ends the name of a material's copy."""

    in_object: str
    generated: str
    random: str
    """Empty if each object should still have its own."""
    suffix: str
    properties: frozenset[Property] = frozenset()
    """Whoever names these writes their attributes."""


LEAVES = Kept("leaf_object", "leaf_generated", "leaf_random", "Wind")
"""For the instances in a stand-in."""
PARTS = Kept("part_object", "part_generated", "", "Merged")
"""For the objects of one plant, in its levels and its prototype."""


def keep_look(mesh: Mesh, kept: Kept, original: Mesh) -> set[str]:
    """Returns the attributes that it now reads. Whoever places its copies writes the random one."""
    read = set[str]()
    for index, material in enumerate(mesh.materials):
        if material and (names := _read_by(material.node_tree, kept)):
            mesh.materials[index], read = _copy_of(material, kept), read | names
    for name, values in _coordinates(mesh, kept, original).items():
        if name in read:
            meshes.write(mesh, name, "FLOAT_VECTOR", values)
    return read


def properties_read(mesh: Mesh) -> set[Property]:
    trees = (tree for m in mesh.materials if m for tree in _artists_trees(m.node_tree))
    return {read for tree in trees for _, read, _ in _property_readers(tree)}


def by_attributes(material: Material, mesh: Mesh) -> tuple[Material, dict[str, Floats]]:
    """One that looks the same on any mesh that has these attributes, and their values on this one.
    There are none if it is not laid by the object's coordinates."""
    trees: Any = _artists_trees(material.node_tree)
    named = {getattr(node, "attribute_name", "") for tree in trees for node in tree.nodes}
    names = [
        name for name in (*LEAVES[:2], *PARTS[:2]) if name in named and name in mesh.attributes
    ]
    values = {name: meshes.read(mesh, name) for name in names}
    if not _read_by(material.node_tree, PARTS):
        return material, values
    return _copy_of(material, PARTS), values | _coordinates(mesh, PARTS, mesh)


def original_of(material: Material | None) -> Material | None:
    """Itself, unless it is the copy for a merged part."""
    origin = PER_LEAF.get(material) or ""
    is_copy = origin.endswith(PARTS.suffix)
    return bpy.data.materials.get(origin.rpartition(" ")[0], material) if is_copy else material


def take_texture_space(mesh: Mesh, original: Mesh) -> None:
    """Or its generated coordinates would span its own bounds."""
    location, size = original.texspace_location.copy(), original.texspace_size.copy()
    mesh.use_auto_texspace = False
    mesh.texspace_location, mesh.texspace_size = location, size


def discard_unused_copies() -> None:
    discard_unused(m for m in bpy.data.materials[:] if PER_LEAF.is_on(m) and m.is_editable)
    while groups := [g for g in bpy.data.node_groups if PER_LEAF.is_on(g) and not g.users]:
        bpy.data.batch_remove(groups)


def _coordinates(mesh: Mesh, kept: Kept, original: Mesh) -> dict[str, Floats]:
    position = meshes.read(mesh, "position")
    middle, size = np.array(original.texspace_location), np.array(original.texspace_size)
    return {kept.in_object: position, kept.generated: (position - middle) / size / 2 + 0.5}


def _artists_trees(tree: NodeTree | None) -> list[NodeTree]:
    """It and its groups, but for the add-on's."""
    return [each for each in (tree, *groups_in(tree)) if each and not GROUP_ROLE.is_on(each)]


def _read_by(tree: NodeTree | None, kept: Kept) -> set[str]:
    return {name for each in _artists_trees(tree) for _, name, _ in _readers(each, kept)}


def _readers(tree: NodeTree, kept: Kept) -> Iterator[tuple[NodeSocket, str, int]]:
    """Each input that gets such a value, the attribute that will hold it, and its node's output."""
    readings = {
        ("OBJECT_INFO", "Random"): kept.random,
        ("PARTICLE_INFO", "Random"): kept.random,
        ("TEX_COORD", "Object"): kept.in_object,
        ("TEX_COORD", "Generated"): kept.generated,
    }
    nodes: Any = (node for node in tree.nodes if not ADDED.is_on(node))
    for node in nodes:
        for output in () if getattr(node, "object", None) else node.outputs:
            if name := readings.get((node.type, output.name)):
                number = _NUMBER if name == kept.random else _VECTOR
                yield from ((link.to_socket, name, number) for link in output.links)
        # With no vector, a procedural texture takes the generated coordinates.
        is_procedural = hasattr(node, "texture_mapping") and not hasattr(node, "image")
        vector = is_procedural and kept.generated and node.inputs.get("Vector")
        if vector and not vector.is_linked:
            yield vector, kept.generated, _VECTOR
    for socket, read, number in _property_readers(tree) if kept.properties else ():
        if read in kept.properties:
            yield socket, read.attribute, number


def _property_readers(tree: NodeTree) -> Iterator[tuple[NodeSocket, Property, int]]:
    """As `_readers`. The add-on's own properties stay as they are."""
    nodes: Any = (node for node in tree.nodes if not ADDED.is_on(node))
    for node in nodes:
        is_read = node.type == "ATTRIBUTE" and node.attribute_type in ("OBJECT", "INSTANCER")
        for number, output in enumerate(node.outputs):
            found = _OBJECT_INFO.get(output.name) if node.type == "OBJECT_INFO" else None
            if is_read and "acron" not in node.attribute_name:
                read = Property(node.attribute_type, node.attribute_name, number == _ALPHA)
                found = read, min(number, _NUMBER)
            yield from ((link.to_socket, *found) for link in output.links) if found else ()


def _copy_of(material: Material, kept: Kept) -> Material:
    """The same one, for as long as the material stays as it is."""
    origin = f"{material.name} {material_digest(material)}"
    origin += "".join(map(nodes_digest, _artists_trees(material.node_tree)[1:]))
    if kept != LEAVES:  # 0.1 made only that kind.
        origin += (
            "".join(sorted(_read_by(material.node_tree, kept))) * (kept != PARTS) + kept.suffix
        )
    if found := next((m for m in bpy.data.materials if PER_LEAF.get(m) == origin), None):
        return found
    copy = present(material.copy())
    _rewire(copy.node_tree, kept)
    copy.name = f"{material.name} {kept.suffix}"
    # The original holds the artist's work, so the copy can go when it is no longer used.
    remove_own_properties(copy)
    marks.IS_FROM_0_1.remove(copy)
    PER_LEAF.set(copy, origin)
    marks.FIRST_NAME.set(copy, copy.name)
    marks.AS_MADE.set(copy, as_made_digest(copy))
    return copy


def _rewire(tree: Any, kept: Kept) -> None:
    """To read the attributes. Any group in it that should too is replaced with a copy."""
    for socket, name, output in list(_readers(tree, kept)):
        node = tree.nodes.new("ShaderNodeAttribute")
        x, y = present(socket.node).location[:]
        node.attribute_name, node.location = name, (x - 200, y)
        tree.links.new(node.outputs[output], socket)
    for node in tree.nodes:
        if _read_by(group := getattr(node, "node_tree", None), kept):
            node.node_tree = present(group).copy()
            PER_LEAF.set(node.node_tree, present(group).name)
            _rewire(node.node_tree, kept)
