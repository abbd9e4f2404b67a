"""Acting on a plant's settings as they are set, and on its shapers as they change."""

from collections.abc import Callable, Collection, Mapping
from contextlib import suppress

import bpy
from bpy.types import ID, Action, Object, Scene

from ...core.keeping import keeping
from ...errors import AcronError
from ...trees.meshing.slots import OWN_LEAF
from ...wind import Gains, Wood
from ..data.images import packed_image, treat_as_data
from ..data.objects import is_linked, present
from ..data.updates import Updates
from ..nodes.gains import is_gains_group, sources_of
from ..plant.following import retune
from ..plant.gains import (
    LEAST_GAIN,
    gain_sources,
    keyed_gains,
    play_gains,
    read_gains,
    record_gains,
    stop_gains,
)
from ..plant.growing import reshape, restyle, wanted_recipe
from ..plant.inputs import read_strokes
from ..plant.levels import stop_sharing
from ..plant.model import Plant
from ..plant.own_images import bark_images
from ..plant.photograph import photograph_leaf
from ..plant.recipes import follow_relinking, show_recipe
from ..plant.shapers import SHAPERS, is_settled, settle_shapers, shapers_of
from ..plant.site import taking_site
from ..store import marks
from ..store.changes import attempt, copy_settings, is_dragged, is_paused, paused
from ..store.digests import image_digest
from ..store.plant import is_plant
from ..store.properties import read_section
from .drafts import finish_drafts_later, forget_later


def wood_changed(obj: Object) -> None:
    _attempt(obj, _apply_wood)
    # A script that sets a keyed gain is about to key it again, and may cause no update.
    if not is_paused() and (plant := Plant.of(obj)):
        follow_gains(present(bpy.context.scene), [user.obj for user in plant.linked_duplicates])


def shape_changed(obj: Object) -> None:
    _attempt(obj, _apply_shape)


def shaper_changed(obj: Object) -> None:
    if not is_paused():
        present(bpy.context.view_layer).update()  # A script may only just have placed it.
    _attempt(obj, _apply_shaper)


def leaf_object_changed(obj: Object) -> None:
    _attempt(obj, _apply_leaf_object)


def look_changed(obj: Object) -> None:
    _attempt(obj, _apply_look)


def bark_data_changed(obj: Object) -> None:
    for key, image in bark_images(Plant(obj).settings).items():
        if key != "Colour":
            treat_as_data(image)
    shape_changed(obj)


def set_together(tree: Plant, values: Mapping[str, object]) -> None:
    """Several of its inputs, with one regrowing. A refusal is raised, and changes nothing."""
    with paused():
        for name, value in values.items():
            setattr(tree.settings, name, value)
    shape_changed(tree.obj)
    if refusal := tree.settings.refusal:
        tree.settings.refusal = ""
        raise AcronError(refusal)


def put_back(plant: Plant) -> None:
    """Its settings, to those that it was last grown by."""
    copy_settings(accepted := plant.settings.accepted, plant.settings, like=accepted)
    if plant.record.is_readable:
        show_recipe(plant, plant.record.recipe)


def follow_shapers(scene: Scene, updates: Updates) -> None:
    """Regrow the trees whose drawing or envelope has changed, gone, or been left behind."""
    # A tree's pointer makes a second user of its shaper, which rules out most objects.
    moved = {obj for obj in updates.placed if is_plant(obj) or obj.users > 1}
    moved |= {obj for obj in updates.reshaped if not is_plant(obj) and obj.users > 1}
    for tree in Plant.among(scene.objects) if moved or updates.is_relinked else ():
        for shaper in shapers_of(tree):
            left_behind = tree.obj in moved and shaper.parent != tree.obj
            has_changed = not is_settled(shaper, tree) or shaper in moved or left_behind
            if has_changed and not tree.is_locked:
                shape_changed(tree.obj)
                break


def follow_gains(scene: Scene, edited: Collection[ID | None], afresh: bool = False) -> None:
    """After gains have been keyed or have lost their keys, or such a plant has changed."""
    if is_paused():
        return
    objects = {block for block in edited if isinstance(block, Object)}
    # A script that adds keys and then changes frame leaves no update to tell of them.
    is_rekeyed = any(isinstance(block, Action) for block in edited)
    for animated in Plant.among(obj for obj in scene.objects if obj.animation_data):
        if is_rekeyed or not animated.gain_modifiers:
            objects.add(animated.obj)
    groups, done = [], set[Plant]()
    for group in [g for g in bpy.data.node_groups if is_gains_group(g) and g.users]:
        objects.update(o for name, o in sources_of(group).items() if name not in keyed_gains(o))
    with paused():
        for obj in (obj for obj in objects if not is_linked(obj)):
            if not is_plant(obj):
                stop_gains(obj)
            elif (plant := Plant.of(obj)) and plant not in done and _may_have_keys(plant):
                done.update(parts := plant.parts)
                with suppress(AcronError):  # It is in Edit Mode, and is seen to after that.
                    _ready_for_keys(parts)
                    groups.append(play_gains(parts))
        record_gains(scene, list(filter(None, groups)), afresh)


def record_all_gains(*_: object) -> None:
    """Before a save, when nothing is taken on trust."""
    for scene in bpy.data.scenes[:]:
        follow_gains(scene, [obj for obj in scene.objects if obj.animation_data], afresh=True)


def note_shapers() -> None:
    """As they are when a file opens: where each is, and the strokes that 0.1 did not keep."""
    for tree in Plant.among(bpy.data.objects):
        for shaper in shapers_of(tree):
            is_settled(shaper, tree)
        if tree.settings.drawing and not tree.record.strokes:
            tree.record.strokes = read_strokes(tree)


def _attempt(obj: Object, apply: Callable[[Plant], None]) -> None:
    if is_paused() or not is_plant(obj):
        return
    plant = Plant(obj)
    settings, accepted = plant.settings, plant.settings.accepted

    def act() -> None:
        if follow_relinking(plant):
            raise AcronError("It has just taken the settings of its new mesh. Set that again.")
        with keeping():
            apply(plant)
        for user in plant.linked_duplicates:
            copy_settings(settings, user.settings, like=accepted, but=SHAPERS)
            copy_settings(user.settings, user.settings.accepted, like=accepted)

    attempt(plant.name, settings, act, lambda: put_back(plant))
    _discard_photographs()
    forget_later()


def _may_have_keys(plant: Plant) -> bool:
    return bool(keyed_gains(plant.obj) or plant.gain_modifiers or plant.tree.gain_modifiers)


def _ready_for_keys(parts: list[Plant]) -> None:
    """A gain that has lost its keys stays as it now is, and one that has keys is never 0."""
    recipe, sources = parts[0].record.recipe, gain_sources(parts)
    groups = filter(None, (m.node_group for part in parts for m in part.gain_modifiers))
    left = {
        name: getattr(read_gains(Plant(obj)), name)
        for group in groups
        for name, obj in sources_of(group).items()
        if name not in sources and Plant(obj) in parts
    }
    kept = {name: max(getattr(recipe.gains, name), LEAST_GAIN) for name in sources}
    if (gains := recipe.gains.changed(left | kept)) != recipe.gains:
        _retune_all(parts[0], recipe.species.wind, gains)
        show_recipe(parts[0], parts[0].record.recipe)


def _apply_wood(plant: Plant) -> None:
    wood, gains, recipe = read_section(plant.settings, Wood), read_gains(plant), plant.record.recipe
    if not keyed_gains(plant.obj) or (wood, gains) != (recipe.species.wind, recipe.gains):
        _retune_all(plant, wood, gains)


def _retune_all(plant: Plant, wood: Wood, gains: Gains) -> None:
    """It reaches every part and level, and those of the objects that share their meshes."""
    meshes = {part.mesh for part in (plant, *plant.parts)}
    levels = Plant.among(filter(marks.LEVEL.is_on, bpy.data.objects))
    meshes |= {level.mesh for level in levels if level.tree.mesh in meshes}
    stop_sharing(each for each in levels if each.mesh in meshes and each.tree.mesh not in meshes)
    users = Plant.among(obj for obj in bpy.data.objects if obj.data in meshes and obj.is_editable)
    one_each = {user.mesh: user for user in (*users, plant)}.values()
    for part in one_each:
        part.check_tunable()
    for part in one_each:
        retune(part, wood, gains)
    for user in users:
        if user != plant:
            show_recipe(user, user.record.recipe)


def _apply_shape(tree: Plant) -> None:
    settle_shapers(tree)
    reshape(tree, wanted_recipe(tree))


def _apply_look(tree: Plant) -> None:
    settle_shapers(tree)
    restyle(tree, wanted_recipe(tree), is_draft=is_dragged())
    if is_dragged():
        finish_drafts_later()


def _apply_shaper(tree: Plant) -> None:
    """A drawing is for one tree, so it becomes that tree's child and travels with it."""
    with taking_site(tree):
        _apply_shape(tree)
    if (drawing := tree.settings.drawing) and drawing.is_editable and not drawing.parent:
        drawing.parent = tree.obj
        drawing.matrix_parent_inverse = tree.obj.matrix_world.inverted_safe()


def _apply_leaf_object(tree: Plant) -> None:
    """Cards cannot show a mesh, so they get a photograph of it."""
    settings = tree.settings
    if leaf := settings.leaf_object:
        settings.leaf_image = image = packed_image(leaf.name, photograph_leaf(leaf), is_colour=True)
        settings.leaf_is_spray = False
        marks.LEAF_PHOTOGRAPH.set(image, True)
        marks.AS_MADE.set(image, image_digest(image))
    elif marks.LEAF_PHOTOGRAPH.is_on(settings.leaf_image):
        settings.leaf_image = None
    _apply_shape(tree)
    if leaf and len(tree.mesh.materials) > OWN_LEAF:
        tree.mesh.materials[OWN_LEAF] = leaf.active_material


def _discard_photographs() -> None:
    """Those of leaves that no tree uses any more, unless they have been painted on."""
    for image in [i for i in bpy.data.images if not i.users and marks.LEAF_PHOTOGRAPH.is_on(i)]:
        if marks.AS_MADE.get(image) == image_digest(image):
            bpy.data.images.remove(image)
        else:
            image.use_fake_user = True
