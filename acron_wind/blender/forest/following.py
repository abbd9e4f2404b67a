"""Acting on a forest's settings as they are set, and on edits to what it is made of."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial

import bpy
from bpy.types import ID, Material, Mesh, Object, Scene

from ...errors import AcronError
from ..data.objects import active_scene, is_linked, mesh_of, present
from ..data.units import scene_unit
from ..nodes.forest_sway import is_forest_group
from ..store.attributes import is_grass
from ..store.changes import attempt, is_dragged, is_paused, noting_refusal, paused
from ..store.forest import ForestRecord
from ..store.forest_settings import chosen_sources, put_back
from ..store.plant import PlantRecord, is_plant
from ..store.settings import settings_of
from . import live
from .joining import note_forests
from .mix import is_forest, wants_other_prototypes, woodland_orders
from .model import UPDATE, Forest
from .neighbours import neighbours_of
from .planning import has_lost_a_source
from .points import separate_faces
from .real import copies_by_original, make_real
from .replanting import kinds_lacking_woodland
from .seating import note_edit, seat_moved_trees

QUICK = 30_000
"""The most plants that are scattered at each step of a drag."""


def scatter_changed(obj: Object) -> None:
    _attempt(obj, partial(_replant, with_prototypes=True))


def rules_changed(obj: Object) -> None:
    _attempt(obj, partial(_replant, with_prototypes=False))


def _replant(forest: Forest, with_prototypes: bool) -> None:
    """In a drag, what is slow waits for the hand to rest."""
    if not is_dragged():
        forest.scatter(with_prototypes)
        return
    values = forest.settings
    is_stale = with_prototypes and values.refusal.endswith(UPDATE)
    can_wait = not bpy.app.background
    if can_wait and (is_stale or wants_other_prototypes(values) or live.is_ungrown(forest.obj)):
        live.grow_later(forest.obj)
        return
    if (job := forest.prepare(with_prototypes)).expected > QUICK:
        live.scatter_later(forest)
        return
    job.work()
    if can_wait and any(woodland_orders(values, k) for k in kinds_lacking_woodland(values, job)):
        live.grow_later(forest.obj)
    else:
        forest.write(job)
        live.catch_up_later(neighbours_of(forest.obj))


def before_saving(*_: object) -> None:
    """No file may hold a forest's new settings with its old trees."""
    while forest := live.take_ungrown():
        scatter_changed(forest.obj)
    live.catch_up()


def display_changed(obj: Object) -> None:
    _attempt(obj, Forest.rewire)


def following_changed(obj: Object) -> None:
    if not is_paused():
        live.catch_up_later([obj])


def plant_changed(obj: Object) -> None:
    if not is_paused():
        _follow({obj.data or obj}, False)


def before_edit(scene: Scene, *_: object) -> None:
    """These cannot wait. Blender would work out every tree of every copy that Make Instances Real
    has made, and a tree for every vertex of a mesh that has been joined to a forest."""
    for obj in filter(is_forest, {layer.objects.active for layer in scene.view_layers}):
        if mesh_of(obj).polygons and _can_change(obj):
            separate_faces(obj)
    if any(group.users > 1 for group in bpy.data.node_groups if is_forest_group(group)):
        for original, copies in copies_by_original(filter(is_forest, scene.objects)).items():
            with suppress(AcronError), paused():
                make_real(Forest(original), copies)


def follow_edits(updated: list[ID | None], is_relinked: bool) -> None:
    # A forest that is animated moves without an update, until it is selected.
    note_forests(present(bpy.context.view_layer).objects.selected)
    note_forests(block for block in updated if isinstance(block, Object))
    if is_paused():
        return
    changed: set[ID | None] = set()
    forests = []
    for block in updated:
        if isinstance(block, Material) or (isinstance(block, Mesh) and PlantRecord.is_on(block)):
            changed.add(block)
        elif isinstance(block, Object) and is_forest(block):
            if _can_change(block):
                forests.append((block, block.data in updated))
            elif mesh_of(block).is_editmode:
                note_edit(block)
        elif isinstance(block, Object) and (is_plant(block) or is_grass(block)):
            changed.add(block)
    for obj, has_new_points in forests:
        with noting_refusal(settings_of(obj).forest):
            Forest(obj).follow_transform()
            if has_new_points:
                Forest(obj).follow_join()
                with suppress(AcronError):  # Without a ground, there is no height above it.
                    seat_moved_trees(obj)
                    Forest(obj).note_hand_work()
    if changed or is_relinked:
        _follow(changed, is_relinked)


def after_reading() -> None:
    """An earlier release kept no ledger, and one can be started only before the next edit."""
    note_forests(bpy.data.objects)
    for obj in list(filter(is_forest, bpy.data.objects)):
        with suppress(AcronError), paused():
            # A ledger is in metres, which are worked out from the active scene's unit.
            units = map(scene_unit, (active_scene(), *obj.users_scene))
            if not ForestRecord(mesh_of(obj)).has_history and len(set(units)) == 1:
                Forest(obj).note_hand_work()


def outdated_by(plant: Object, scene: Scene) -> list[Object]:
    """The forests that wait for Update Prototypes, and have this plant or prototype."""

    def waits(forest: Object) -> bool:
        values = settings_of(forest).forest
        plants = [kind.plant for kind in values.kinds if kind.is_own]
        plants += [item.tree for kind in values.kinds for item in kind.prototypes]
        return values.refusal.endswith(UPDATE) and plant in plants and not is_linked(forest)

    has_forests = any(map(is_forest_group, bpy.data.node_groups))
    return list(filter(waits, filter(is_forest, scene.objects))) if has_forests else []


def _can_change(forest: Object) -> bool:
    """Not if another file or a newer add-on has it, or while it is in Edit Mode."""
    return bool(ForestRecord.find(forest.data)) and not (
        is_linked(forest) or mesh_of(forest).is_editmode
    )


def _follow(changed: set[ID | None], is_relinked: bool) -> None:
    if any(map(is_forest_group, bpy.data.node_groups)):
        for obj in list(filter(is_forest, bpy.data.objects)):
            # One that cannot be changed just now, or that a newer add-on made, is left as it is.
            with suppress(AcronError), paused():
                own = changed & Forest(obj).ingredients()
                if own or is_relinked:
                    Forest(obj).follow_plants(not all(isinstance(each, Object) for each in own))


def _attempt(obj: Object, action: Callable[[Forest], object]) -> None:
    if is_forest(obj) and not is_paused():
        settings = settings_of(obj).forest
        had_notice = bool(settings.refusal)
        attempt(obj.name, settings, lambda: action(Forest(obj)), partial(put_settings_back, obj))
        if had_notice and not settings.refusal:
            settings.refusal = Forest(obj).why_stale()


def put_settings_back(obj: Object) -> None:
    """But not to a ground or a mask that has gone, or two such could never be mended in turn."""
    chosen = chosen_sources(settings := settings_of(obj).forest)
    put_back(settings)
    if chosen and has_lost_a_source(settings):
        for group, name, value in chosen:
            setattr(group, name, value)
