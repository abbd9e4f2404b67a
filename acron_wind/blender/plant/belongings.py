"""What a plant keeps on its object, which Join deletes: the artist's inputs, its bake, and
whether it sheds."""

from itertools import count

import bpy
from bpy.types import ID, Mesh, Object

from ...falling.settings import Falling
from ..data.memory import until_load
from ..store.changes import paused
from ..store.plant import PlantRecord
from ..store.properties import read_section, write_section
from ..store.settings import BARK_IMAGES, LAYER_INPUTS
from .bakes import play, stop
from .model import Plant

INPUTS = (
    *("drawing", "envelope", "leaf_object", "leaf_image"),
    *BARK_IMAGES.values(),
    *(name for names in LAYER_INPUTS.values() for name in names),
)

_seen: dict[int, dict[str, int]] = until_load({})
"""By each plant's owner, as `session_uid`s. Nothing tells of a Join until the object has gone."""
_falling: dict[int, Falling] = until_load({})
"""By the owner too, of those that shed."""
_noted: dict[int, int] = until_load({})
"""When each mesh was, by its `session_uid`."""
_clock = count(1)


def note_belongings(plant: Plant) -> None:
    blocks = {name: getattr(plant.settings, name) for name in INPUTS} | {"bake": plant.bake}
    if plant.settings.leaf_is_spray:
        blocks["spray"] = blocks["leaf_image"]
    _seen[plant.record.owner] = {key: block.session_uid for key, block in blocks.items() if block}
    _noted[plant.mesh.session_uid] = next(_clock)
    _falling.pop(plant.record.owner, None)
    if plant.settings.falling.enabled:
        _falling[plant.record.owner] = read_section(plant.settings.falling, Falling)


def last_noted(mesh: Mesh) -> int:
    """Higher for a mesh that was on a plant more lately."""
    return _noted.get(mesh.session_uid, 0)


def belongings_of(record: PlantRecord) -> dict[str, ID]:
    if record.belongings is not None:
        return dict(record.belongings)
    seen = _seen.get(record.owner, {})
    found = {block.session_uid: block for block in (*bpy.data.objects, *bpy.data.images)}
    return {key: found[uid] for key, uid in seen.items() if uid in found}


def keep_shedding(plant: Plant, joined: PlantRecord) -> None:
    """If a plant that has just been joined to it did."""
    if (falling := _falling.get(joined.owner)) and not plant.settings.falling.enabled:
        with paused():
            write_section(plant.settings.falling, falling)


def give_back(plant: Plant, belongings: dict[str, ID]) -> None:
    """In place of those of the object that it is now in."""
    plant.record.belongings = None  # Its object keeps them again.
    with paused():
        for settings in (plant.settings, plant.settings.accepted):
            for name in INPUTS:
                setattr(settings, name, belongings.get(name))
            settings.leaf_is_spray = "spray" in belongings
    if isinstance(bake := belongings.get("bake"), Object):
        play(plant, bake)
    else:
        stop(plant)
