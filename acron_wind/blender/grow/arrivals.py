"""Receiving a tree from the asset library, so that it is as if it had been grown here."""

from functools import partial

import bpy
import numpy as np
from bpy.types import ID, BlendImportContext, Image, Material, NodeTree, Object
from mathutils import Vector

from ...trees.meshing.slots import FLOWERS, FRUIT, TRIM
from ..data import timers
from ..data.memory import until_load
from ..data.objects import present
from ..nodes.groups import is_current, role_of
from ..plant.edits import is_material_edited
from ..plant.model import Plant
from ..store.digests import image_digest
from ..store.marks import LOOK, kind_of
from ..store.plant import new_identity
from ..store.settings import organ_objects
from ..store.species import FROM_LIBRARY, SPECIES_ORGAN
from .appending import discard_if_unused
from .drafts import finish_drafts

_FINISHED = (TRIM, FLOWERS, FRUIT)
_DROP = "OBJECT_OT_transform_to_mouse"

_unfinished: set[int] = until_load(set())
"""The `session_uid`s of those that have just come, with drafts of their textures."""


def receive_assets(imported: BlendImportContext, *_: object) -> None:
    """Each is a plant of its own, and shares what a grown one would."""
    items = (item for item in imported.import_items if item.append_action != "REUSE_LOCAL")
    arrived = {item.id for item in items if item.id and item.id.is_editable}
    plants = Plant.among(block for block in arrived if isinstance(block, Object))
    if not (assets := [tree for tree in plants if FROM_LIBRARY.is_on(tree.mesh)]):
        return
    for tree in assets:
        FROM_LIBRARY.remove(tree.mesh)
        tree.record.identity = new_identity()
        for organ in filter(SPECIES_ORGAN.is_on, organ_objects(tree.settings)):
            for home in organ.users_collection:
                home.objects.unlink(organ)
    _unfinished.update(tree.obj.session_uid for tree in assets)
    timers.restart(partial(_stand_on_its_foot, set(_unfinished)))
    if assets == plants:  # Any other plant may have come with the artist's work in these.
        _drop_copies(arrived)
        for image in (block for block in arrived if isinstance(block, Image) and block.packed_file):
            # Appending has pointed it into the library's folder, where there is no such file.
            image.filepath_raw = f"//textures/{bpy.path.basename(image.filepath_raw)}"


def finish_assets() -> None:
    """Not while Blender is appending, as it still points at the drafts then."""
    if _unfinished:
        _unfinished.clear()
        finish_drafts()


def _drop_copies(arrived: set[ID]) -> None:
    """Of node groups, materials and images. Whatever only those used goes with them."""
    data, first = bpy.data, dict[object, ID]()
    blocks = [b for b in (*data.node_groups, *data.materials, *data.images) if b.is_editable]
    for block in sorted(blocks, key=arrived.__contains__):
        original = first.setdefault(_likeness(block), block)
        if block in arrived and original != block:
            block.user_remap(original)
    discard_if_unused(arrived.intersection(blocks))


def _likeness(block: ID) -> object:
    """The same for two that can stand in for one another."""
    if isinstance(block, Image) and block.packed_file and not block.is_dirty:
        return image_digest(block)
    if (
        isinstance(block, Material)
        and kind_of(block) in _FINISHED
        and not is_material_edited(block)
    ):
        return LOOK.get(block)  # The others are drafts, and are about to be replaced.
    return role_of(block) if isinstance(block, NodeTree) and is_current(block) else block


def _stand_on_its_foot(assets: set[int]) -> None:
    """Blender drops an object by the bottom of its box, which would leave the roots in the air."""
    for drop in present(bpy.context.window_manager).operators[-1:]:
        if drop.bl_idname == _DROP and drop.properties.is_property_set("matrix"):
            dropped = assets & {drop.properties.path_resolve("session_uid")}
            for obj in (obj for obj in bpy.data.objects if obj.session_uid in dropped):
                box = np.array(obj.bound_box)
                obj.location = obj.matrix_basis @ Vector((*box.mean(0)[:2], box[:, 2].min()))
