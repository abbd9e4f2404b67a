"""Between a tree's settings and its recipe: reading them, showing them and acting on them."""

import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any

import bpy

from ...errors import AcronError
from ...trees.handwork import Treatment
from ...trees.recipe import Recipe, Specimen
from ...trees.surface import OWN_LEAF
from ...trees.traits import SECTIONS
from ...wind import Gains, Wood
from .images import packed_image
from .levels import levels_of
from .photograph import photograph_leaf
from .properties import read_section, write_section
from .record import Record, is_tree
from .supplies import gather_supplies
from .tree import follow_edits, reshape_tree, retune_tree

FLAT = ("wind", "shape")
"""Sections whose values sit directly on `object.acron_wind`."""
NESTED = ("trunk", "limbs", "branches", "twigs", "sprays")

_BAKED = "acron_wind_baked_leaf"
_busy = ContextVar("busy", default=False)
_log = logging.getLogger(__name__)


def wanted_recipe(tree: Any) -> Recipe:
    settings = tree.acron_wind
    follow_edits(tree.data)
    sections = {name: read_section(_group(tree, name), SECTIONS[name]) for name in (*FLAT, *NESTED)}
    return Recipe(
        Record(tree.data).recipe.species.changed(**sections),
        Specimen(**read_section(settings, Specimen)),
        Gains(**read_section(settings, Gains)),
        {int(item.key): Treatment(**read_section(item, Treatment)) for item in settings.treatments},
        gather_supplies(tree),
    )


def show_recipe(tree: Any, recipe: Recipe) -> None:
    """Put a recipe's values in a tree's settings, without acting on them."""
    settings = tree.acron_wind
    with _not_reacting():
        for name in (*FLAT, *NESTED):
            write_section(_group(tree, name), getattr(recipe.species, name))
        write_section(settings, recipe.specimen)
        write_section(settings, recipe.gains)
        for index, item in reversed(list(enumerate(settings.treatments))):
            if int(item.key) not in recipe.treatments:
                settings.treatments.remove(index)
        for key, treatment in recipe.treatments.items():
            item = next((item for item in settings.treatments if item.key == str(key)), None)
            item = item or settings.treatments.add()
            item.key = str(key)
            write_section(item, treatment)


def adopt_recipe(tree: Any, recipe: Recipe) -> None:
    """Regrow a tree by a recipe that did not come from its settings, and show that in them."""
    reshape_tree(tree, recipe)
    for obj in _sharing_mesh(tree):
        show_recipe(obj, recipe)


def apply_wood(tree: Any) -> None:
    wood = Wood(**read_section(tree.acron_wind, Wood))
    gains = Gains(**read_section(tree.acron_wind, Gains))
    for level in (tree, *levels_of(tree)):
        retune_tree(level, wood, gains)


def apply_shape(tree: Any) -> None:
    reshape_tree(tree, wanted_recipe(tree))


def apply_leaf_object(tree: Any) -> None:
    """Cards cannot show a mesh, so they get a photograph of it."""
    settings = tree.acron_wind
    if leaf := settings.leaf_object:
        settings.leaf_image = packed_image(leaf.name, photograph_leaf(leaf), is_colour=True)
        settings.leaf_image[_BAKED], settings.leaf_is_spray = True, False
        if len(tree.data.materials) > OWN_LEAF:
            tree.data.materials[OWN_LEAF] = leaf.active_material
    elif settings.leaf_image and _BAKED in settings.leaf_image:
        settings.leaf_image = None
    apply_shape(tree)


def reacting(tree: Any, action: Callable[[Any], None]) -> None:
    """Act from a callback, which cannot raise: a refused value goes back and the panel says why."""
    if _busy.get() or not is_tree(tree):
        return
    with _not_reacting():
        refusal = ""
        try:
            action(tree)
        except AcronError as error:
            refusal = str(error)
        if refusal != tree.acron_wind.refusal:
            tree.acron_wind.refusal = refusal
            if refusal:
                _log.warning("%s: %s", tree.name, refusal)
        if Record(tree.data).is_readable:
            for obj in _sharing_mesh(tree):
                if refusal or obj != tree:
                    show_recipe(obj, Record(tree.data).recipe)


@contextmanager
def _not_reacting() -> Iterator[None]:
    token = _busy.set(True)
    try:
        yield
    finally:
        _busy.reset(token)


def _sharing_mesh(tree: Any) -> list[Any]:
    """The tree and its linked duplicates."""
    shared = tree.data.users > 1
    return [obj for obj in bpy.data.objects if obj.data == tree.data] if shared else [tree]


def _group(tree: Any, section: str) -> Any:
    return tree.acron_wind if section in FLAT else getattr(tree.acron_wind, section)
