"""A tree's *shapers*, such as its drawing: keeping them with it, and where they lie."""

import numpy as np
from bpy.types import Collection, Object

from ...core.arrays import Floats
from ..data.memory import until_load
from ..data.objects import is_placed, link_beside
from ..data.spaces import world_matrix
from ..store.changes import paused
from ..store.plant import is_plant
from .model import Plant

OWN_SHAPERS, SITE_SHAPERS = ("drawing", "envelope"), ("ground", "obstacles")
"""The first belong to one tree. The second are shared, and only ever pointed at."""
SHAPERS = (*OWN_SHAPERS, *SITE_SHAPERS)

_seen: set[tuple[int, int]] = set()
"""Each scene and shaper that have been seen together since the last undo. Being in no scene is all
that shows of a deleted object, and one that was linked or lost its scene looks the same."""
_deleted: set[int] = until_load(set())


def shapers_of(tree: Plant) -> set[Object]:
    return {getattr(tree.settings, name) for name in OWN_SHAPERS} - {None}


def is_settled(shaper: Object, tree: Plant) -> bool:
    """Whether it is in a scene, and is not another tree's child."""
    if not is_placed(shaper) or _is_anothers(shaper, tree):
        return False
    _seen.update((scene.session_uid, shaper.session_uid) for scene in shaper.users_scene)
    _deleted.discard(shaper.session_uid)
    return True


def forget_scenes() -> None:
    _seen.clear()


def settle_shapers(tree: Plant) -> None:
    """Let go of a deleted one, bring in one that was left behind, and copy a duplicate's."""
    for name in OWN_SHAPERS:
        shaper = getattr(tree.settings, name)
        if shaper is None or is_settled(shaper, tree):
            continue
        if _was_deleted(shaper, tree):
            set_shaper(tree, name, None)
            continue
        if _is_anothers(shaper, tree):
            original, shaper = shaper, shaper.copy()
            if original.parent.data != tree.mesh or original.library:
                shaper.data = original.data.copy()
            shaper.parent, shaper.matrix_parent_inverse = tree.obj, original.matrix_parent_inverse
            set_shaper(tree, name, shaper)
        link_beside(tree.obj, shaper)
        is_settled(shaper, tree)


def set_shaper(tree: Plant, name: str, shaper: Object | Collection | None) -> None:
    """Without regrowing it, and so that no refusal puts the old one back."""
    with paused():
        setattr(tree.settings, name, shaper)
        setattr(tree.settings.accepted, name, shaper)


def shaper_matrix(shaper: Object, tree: Plant) -> Floats:
    """(3, 4) from a shaper's space to the one that the tree grows in."""
    if is_plant(shaper.parent):
        # Blender leaves the world matrix of a disabled object behind when its parent moves.
        in_tree = shaper.matrix_parent_inverse @ shaper.matrix_basis
    else:
        in_tree = tree.obj.matrix_world.inverted_safe() @ world_matrix(shaper)
    matrix: Floats = tree.record.to_grown[:3] @ np.array(in_tree, float)
    return matrix


def _is_anothers(shaper: Object, tree: Plant) -> bool:
    return shaper.parent != tree.obj and is_plant(shaper.parent)


def _was_deleted(shaper: Object, tree: Plant) -> bool:
    pairs = {(scene.session_uid, shaper.session_uid) for scene in tree.obj.users_scene}
    if pairs & _seen and not shaper.users_collection:
        _deleted.add(shaper.session_uid)
    return shaper.session_uid in _deleted
