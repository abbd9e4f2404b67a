"""Making real what an object only shows: a curve's tubes, instanced leaves, a Mirror's copies."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from typing import Any, NamedTuple

import bpy
import numpy as np
from bpy.types import Depsgraph, Mesh, NodesModifier, Object, ParticleSystem
from mathutils import Matrix

from ...errors import TooLargeError
from ..data import meshes
from ..data.objects import add_node_modifier, mesh_of, node_modifiers
from ..nodes.attributes import MOVED
from ..nodes.graph import Graph
from ..nodes.groups import new_modifier_group, role_of
from ..plant.coordinates import LEAVES, Kept, keep_look, properties_read
from ..plant.linking import is_ours
from ..plant.model import Plant
from ..plant.workshop import applied, assembled, mesh_shown_by, passing_object, workshop
from ..store.adoption import HOLD, strip_mesh
from ..store.changes import paused
from .instance_values import keep_properties, take_stored

MOST_TRIANGLES = 5_000_000
PLACEMENT = ("location", "rotation_euler", "rotation_quaternion", "rotation_axis_angle", "scale")
_BUILDERS = ("MIRROR", "ARRAY", "SCREW", "SKIN", "PARTICLE_INSTANCE")
"""Modifiers that would copy the sway, or that make the stems themselves."""

Setter = Callable[[Any, str, object], None]


class Generated(NamedTuple):
    real: dict[Object, Mesh]
    """A new mesh in each one's own space, but for those whose own mesh says all."""
    templates: set[Object]
    """What they instance, such as a single leaf, which is no part of the plant where it stands."""


def may_generate(obj: Object) -> bool:
    """Of Geometry Nodes, only evaluating them tells."""
    return _surely_generates(obj) or (obj.type == "MESH" and bool(_own_nodes(obj)))


def shows_instances(obj: Object) -> bool:
    """Whether it or a child has some that no stand-in has taken over."""
    return any(_has_instances(each) for each in (obj, *obj.children) if not each.hide_render)


def _has_instances(obj: Object) -> bool:
    """Of objects: on its faces, its vertices or its particles."""
    return instances_its_children(obj) or any(map(_holds_leaves, obj.particle_systems))


def instances_its_children(obj: Object) -> bool:
    return obj.instance_type in ("VERTS", "FACES") and bool(obj.children)


def generate(sources: dict[Object, Object]) -> Generated:
    """As a render would show each, without wind, if it stood where its value does."""
    children = {c for obj in filter(instances_its_children, sources) for c in obj.children}
    with _as_rendered_at(sources, children), workshop([*sources, *children]) as depsgraph:
        pieces, owners, templates = _shown(depsgraph, set(sources))
    templates |= children
    realised = dict[Object, Mesh]()
    try:
        wanted = [obj for obj in sources if obj not in templates and _differs(obj, pieces[obj])]
        for obj in wanted:
            check_size(
                obj.name, sum(len(m.loop_triangles) * len(p) for m, p in pieces[obj].items())
            )
        if reading := [obj for obj in wanted if any(map(_reads_instancer, pieces[obj]))]:
            with _as_rendered_at(sources, children):
                realised = {obj: _realised(obj) for obj in reading}
        real = {obj: _as_one(obj, pieces.pop(obj), owners, realised.get(obj)) for obj in wanted}
        return Generated(real, templates)
    finally:
        unused = (mesh for each in pieces.values() for mesh in each)
        bpy.data.batch_remove([*unused, *realised.values()])


@contextmanager
def _as_rendered_at(sources: dict[Object, Object], children: set[Object]) -> Iterator[None]:
    with ExitStack() as undo:
        undo.enter_context(paused())

        def set_meanwhile(owner: Any, name: str, value: object) -> None:
            if (before := _plain(getattr(owner, name))) != _plain(value):
                undo.callback(setattr, owner, name, before)
                setattr(owner, name, value)

        for obj in (*sources, *children):
            _as_rendered(obj, set_meanwhile)
        for obj, place in sources.items():
            for name in ("rotation_mode", *PLACEMENT):
                set_meanwhile(obj, name, getattr(place, name))
        yield


def _reads_instancer(piece: Mesh) -> bool:
    return any(each.origin == "INSTANCER" for each in properties_read(piece))


def _realised(source: Object) -> Mesh:
    """A new mesh. Only so does Blender tell what is stored on instances within instances."""
    graph = Graph(group := new_modifier_group("Realising"))
    info = graph.node("GeometryNodeObjectInfo", {"Object": source})
    real = graph.call("GeometryNodeRealizeInstances", {0: graph.output(info, "Geometry")})
    graph.node("NodeGroupOutput", {0: real})
    empty = bpy.data.meshes.new("Realising")
    try:
        with passing_object(empty) as obj:
            add_node_modifier(obj, group)
            return applied(obj)
    finally:
        bpy.data.batch_remove([empty, group])


def check_size(name: str, triangles: int) -> None:
    if triangles > MOST_TRIANGLES:
        raise TooLargeError(
            f"'{name}' has {triangles:,} triangles, and the limit is {MOST_TRIANGLES:,}."
        )


def _surely_generates(obj: Object) -> bool:
    if obj.type == "EMPTY":
        collection = obj.instance_collection if obj.instance_type == "COLLECTION" else None
        return bool(collection and not any(map(is_ours, collection.all_objects)))
    builds = any(m.type in _BUILDERS and (m.show_viewport or m.show_render) for m in obj.modifiers)
    return obj.type == "CURVE" or (obj.type == "MESH" and (builds or _has_instances(obj)))


def _own_nodes(obj: Object) -> list[NodesModifier]:
    return node_modifiers(obj, lambda group: bool(group) and not role_of(group))


def _holds_leaves(system: ParticleSystem) -> bool:
    """Particles that fly are an effect, and no part of the plant."""
    own: Any = system.settings
    is_still = own.type == "HAIR" or own.physics_type == "NO"
    return is_still and own.render_type in ("OBJECT", "COLLECTION")


def _plain(value: Any) -> object:
    return value if isinstance(value, str | int) else tuple(value)


def _as_rendered(obj: Object, set_meanwhile: Setter) -> None:
    set_meanwhile(obj, "hide_viewport", False)
    set_meanwhile(obj, "show_instancer_for_viewport", obj.show_instancer_for_render)
    modifier: Any
    for modifier in obj.modifiers:
        is_shown = modifier.show_render and modifier not in Plant(obj).made_modifiers
        if modifier.type in ("SUBSURF", "MULTIRES"):
            set_meanwhile(modifier, "levels", modifier.render_levels)
        elif modifier.type == "PARTICLE_SYSTEM":
            is_shown &= _holds_leaves(modifier.particle_system)
            own = modifier.particle_system.settings
            set_meanwhile(own, "display_method", "RENDER")
            set_meanwhile(own, "display_percentage", 100)
            set_meanwhile(own, "child_percent", own.rendered_child_count)
        set_meanwhile(modifier, "show_viewport", is_shown)


def _shown(
    depsgraph: Depsgraph, sources: set[Object]
) -> tuple[dict[Object, dict[Mesh, list[Matrix]]], dict[Mesh, Object], set[Object]]:
    """For each source, new meshes and where it shows them, its own first.

    Then the object that each of those is of, and the templates.
    """
    pieces = defaultdict[Object, dict[Mesh, list[Matrix]]](dict)
    copies, templates = dict[tuple[Object, Object, int], Mesh](), set[Object]()
    to_own = {obj: obj.evaluated_get(depsgraph).matrix_world.inverted_safe() for obj in sources}
    instance: Any
    for instance in depsgraph.object_instances:
        shown = instance.object
        source = (instance.parent if instance.is_instance else shown).original
        if source not in sources or shown.type != "MESH" or not instance.show_self:
            continue
        if (key := (source, shown.original, shown.data.as_pointer())) not in copies:
            if not shown.data.polygons:
                continue
            copies[key] = mesh_shown_by(shown)
            pieces[source][copies[key]] = []
            if instance.is_instance:
                templates.update(_originals(shown, source))
        pieces[source][copies[key]].append(to_own[source] @ instance.matrix_world)
    return pieces, {mesh: owner for (_, owner, _), mesh in copies.items()}, templates


def _originals(shown: Any, source: Object) -> list[Object]:
    """Nodes may instance an object's bare mesh, which is then listed under their own object."""
    if shown.original != source:
        return [shown.original]
    mesh = bpy.data.meshes.get(shown.data.name) if source.type == "MESH" else None
    if not mesh or mesh == source.data or len(mesh.vertices) != len(shown.data.vertices):
        return []
    return [obj for obj in bpy.data.objects if obj.data == mesh]


def _differs(obj: Object, pieces: dict[Mesh, list[Matrix]]) -> bool:
    """Nodes that only smooth or ruffle a mesh can as well act on it while it sways."""
    if _surely_generates(obj) or sum(map(len, pieces.values())) > 1:
        return True
    if not (pieces and (own := mesh_of(obj)).polygons):
        return bool(pieces)
    both = own, *pieces
    before, after = (meshes.read_islands(mesh).max() for mesh in both)
    size, new_size = (np.ptp(meshes.read(mesh, "position"), axis=0).max() for mesh in both)
    return bool(after > before or not np.isclose(size, new_size, rtol=0.2))


def _as_one(
    source: Object,
    pieces: dict[Mesh, list[Matrix]],
    owners: dict[Mesh, Object],
    realised: Mesh | None,
) -> Mesh:
    for piece in pieces:
        strip_mesh(piece)
        meshes.remove(piece, MOVED)
    places = {mesh: np.array(matrices, float) for mesh, matrices in pieces.items()}
    stored, read = realised.attributes.keys() if realised else [], set[str]()
    lost = {mesh: keep_properties(mesh, owners[mesh], source, stored) for mesh in places}
    for mesh, properties in lost.items():
        kept = LEAVES if len(places[mesh]) > 1 else Kept("", "", "", LEAVES.suffix)
        read |= keep_look(mesh, kept._replace(properties=properties), mesh)
    if sum(map(len, places.values())) > 1:
        whole = assembled(places, LEAVES.random * (LEAVES.random in read))
    elif places:
        ((whole, (place,)),) = places.items()
        if not np.allclose(place, np.eye(4), atol=1e-5):
            meshes.transform(whole, place[:3])
    else:
        whole = bpy.data.meshes.new(source.name)
    if realised:
        take_stored(whole, realised, {each for properties in lost.values() for each in properties})
    with passing_object(whole) as obj:
        for group in [group for group in obj.vertex_groups if group.name != HOLD]:
            obj.vertex_groups.remove(group)
    whole.name = f"{source.name} Wind"
    return whole
