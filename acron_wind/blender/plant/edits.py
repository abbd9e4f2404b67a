"""The one answer to "has the artist changed this?". Where it cannot be known, it is yes."""

import bpy
import numpy as np
from bpy.types import ID, Collection, Material, Mesh, Modifier, Object, Scene

from ...core.digests import digest, rounded
from ...core.transforms import transformed
from ..data import meshes
from ..data.objects import without_number
from ..data.spaces import matrix_in
from ..store import digests, marks
from ..store.attributes import REST
from ..store.forest import ForestRecord, OrderRecord
from ..store.nodes import GROUP_ROLE
from ..store.records import has_own_properties
from .grass import grass_modifiers
from .model import Plant
from .slots import slots_of

TOLERANCE = 2e-5
"""Of the tree's size. A vertex further than this from where it should be has been moved by hand."""


def is_hidden_work(layer: str) -> bool:
    """Whether the layer of this name holds masks, face sets, seams or pins."""
    return layer.startswith((".sculpt", ".uv_seam", ".pn."))


def carries_work(block: Mesh | Object, source: Object | None = None) -> bool:
    """Whether the artist has hung something on the block itself.

    Custom properties that it has from a `source` do not count.
    """
    return bool(block.animation_data or block.asset_data or has_own_properties(block, source))


def is_set_up(obj: Object, source: Object | None = None) -> bool:
    """As `carries_work`, or it has constraints or materials of its own."""
    has_own_slots = any(slot.link == "OBJECT" for slot in obj.material_slots)
    return bool(obj.constraints) or has_own_slots or carries_work(obj, source)


def is_mesh_edited(plant: Plant) -> bool:
    """Whether regrowing would lose anything. Applied transforms do not count: they are kept."""
    mesh, record = plant.mesh, plant.record
    is_the_artists = plant.is_adopted and not record.is_derived
    if is_the_artists or mesh.shape_keys or plant.obj.vertex_groups:
        return True
    if any(modifiers_tied_to_mesh(user.obj) for user in plant.linked_duplicates):
        return True
    names = mesh.attributes.keys()
    if REST not in names or any(map(is_hidden_work, names)):
        return True
    as_grown = record.mesh_digest, record.normals_digest
    if (digests.mesh_digest(mesh), digests.normals_digest_of(plant.obj)) != as_grown:
        return True
    if record.carried_digest and record.carried_digest == digests.positions_digest(mesh):
        return are_columns_painted(plant)
    position = meshes.read(mesh, "position")
    error = np.abs(transformed(record.matrix, meshes.read(mesh, REST)) - position).max()
    return not error <= 4 * TOLERANCE * np.abs(position).max() or are_columns_painted(plant)


def are_columns_painted(plant: Plant) -> bool:
    written, found = plant.record.columns_digest, digests.columns_digest(plant.mesh)
    is_comparable = written.partition(":")[0] == found.partition(":")[0]
    return written != found if is_comparable else plant.record.has_painted_columns


def is_material_edited(material: Material) -> bool:
    """Or is not one that the add-on made."""
    names = marks.FIRST_NAME.get(material) or "", material.name
    is_renamed = len(set(map(without_number, names))) > 1
    is_as_made = marks.AS_MADE.get(material) == digests.as_made_digest(material)
    return is_renamed or not is_as_made or has_own_properties(material)


def is_worked_on(plant: Plant) -> bool:
    """Whether deleting a level or a prototype, with its mesh and levels, would lose anything."""
    mesh, made_with = plant.mesh, marks.SLOTS.get(plant.obj)
    # Other materials are shared, and `discard_unused` keeps any that may hold work.
    own = [m for m in mesh.materials if m and marks.is_stand_in(m) and marks.AS_MADE.get(m)]
    return bool(
        carries_work(mesh)
        or (made_with is not None and dict(made_with) != slots_of(plant.obj))
        or any(map(is_material_edited, own))
        or is_object_worked_on(plant)
        or is_mesh_edited(plant)
    )


def is_object_worked_on(plant: Plant) -> bool:
    """Whether deleting it with its levels would lose anything, if its mesh stays."""
    obj, levels = plant.obj, plant.made_levels
    return bool(
        own_modifiers_digest(obj) not in ("", marks.MODIFIERS.get(obj))
        or len(obj.children) > len(levels)
        or is_set_up(obj)
        or (marks.LEVEL.is_on(obj) and not (obj.hide_render and plant.has_level_name))
        or any(map(_is_the_artists, bpy.data.user_map(subset=[obj])[obj]))
        or any(map(is_worked_on, levels))
    )


def _is_the_artists(user: ID) -> bool:
    """Of something that points at a level or a prototype, as a modifier's target does."""
    if isinstance(user, Object):
        is_made = marks.LEVEL.is_on(user) or OrderRecord.is_on(user)
        return not (is_made or ForestRecord.is_on(user.data))
    return not (isinstance(user, Collection | Scene) or GROUP_ROLE.is_on(user))


def note_as_made(obj: Object) -> None:
    """For a level or a prototype, once it has its materials."""
    marks.SLOTS.set(obj, slots_of(obj))


def own_modifiers_digest(obj: Object) -> str:
    """Of those that the artist has added."""
    made = *Plant(obj).made_modifiers, *grass_modifiers(obj)
    return digests.modifiers_digest([each for each in obj.modifiers if each not in made])


def own_plant_digest(plant: Plant) -> str:
    """Of all that levels and prototypes take from the artist's own plant, but its wood and its
    place. Each search for its stems gives it a new owner."""
    parts: list[object] = []
    for level in plant.own_levels:
        for part in level:
            record, place = part.record, matrix_in(level[0].obj, part.obj)
            layers = record.edits_digest or digests.mesh_digest(part.mesh)
            parts += [digests.level_source(part.obj, layers, record.positions_digest), record.owner]
            parts += [own_modifiers_digest(part.obj), (rounded(place, 3)).tolist()]
    return digest(parts)


def modifiers_tied_to_mesh(obj: Object) -> list[Modifier]:
    """Those that keep work on these very vertices: sculpted, hooked, bound or combed."""
    return [
        modifier
        for modifier in obj.modifiers
        if modifier.type in ("MULTIRES", "HOOK", "SKIN")
        or any(getattr(modifier, name, False) for name in ("is_bound", "is_bind"))
        or getattr(getattr(modifier, "particle_system", None), "is_edited", False)
    ]
