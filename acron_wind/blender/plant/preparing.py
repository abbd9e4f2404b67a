"""Growing, meshing and painting trees in a thread, before anything in the file changes.

The change itself then runs as it would have, and finds that work done. It does what was not
foreseen, and it makes any refusal.
"""

from collections.abc import Callable, Iterable, Mapping
from contextlib import AbstractContextManager, ExitStack, suppress
from dataclasses import dataclass, field
from functools import partial
from typing import NamedTuple

import bpy
import numpy as np

from ...core.ahead import Results, at_hand
from ...core.steps import Steps, in_thread
from ...core.threads import Progress
from ...errors import AcronError
from ...trees.recipe import Recipe
from ...trees.textures import Maps
from ..nodes.materials import MAPS
from ..store.changes import paused
from .growing import growth_key, wanted_recipe
from .looks import Look, bark_look, extra_look, foliage_look
from .model import Plant
from .painting import Easel, Images, painting_key, texture_cache
from .slots import EXTRAS

Painters = dict[str, Callable[[], Maps]]
"""By `painting_key`."""


class Foreseen(NamedTuple):
    """What one tree will need. It holds none of Blender's data."""

    recipe: Recipe | None
    painters: dict[int, Painters]
    """For each kind of material."""


def foresee(tree: Plant, recipe: Recipe, before: Recipe | None = None) -> Foreseen:
    """For growing it by this recipe. It has the materials of the one `before`."""
    worn = {look.digest for look in _looks(tree, before)} if before else set()
    return Foreseen(recipe, _painters(x for x in _looks(tree, recipe) if x.digest not in worn))


def foresee_setting(tree: Plant, values: Mapping[str, object]) -> Foreseen:
    """For giving its settings these values."""
    with ExitStack() as undo, suppress(AcronError):
        undo.enter_context(paused())
        for name, value in values.items():
            undo.callback(setattr, tree.settings, name, getattr(tree.settings, name))
            setattr(tree.settings, name, value)
        recipe, record = wanted_recipe(tree), tree.record
        if recipe.growth_digest() != record.growth_digest and not tree.is_locked:
            return foresee(tree, recipe, record.recipe)
    return Foreseen(None, {})


def foresee_painting(tree: Plant, recipe: Recipe, kind: int) -> Foreseen:
    return Foreseen(None, _painters(look for look in _looks(tree, recipe) if look.kind == kind))


def prepared(*trees: Foreseen) -> Steps[AbstractContextManager[None]]:
    """Make the change within what this returns."""
    return at_hand((yield from in_thread(partial(_work_out, trees))))


def _work_out(trees: tuple[Foreseen, ...], progress: Progress) -> Results:
    results: Results = {}
    for number, (recipe, painters) in enumerate(trees):
        with suppress(AcronError):
            if recipe:
                skeleton = results[growth_key(recipe)] = recipe.grow()
                progress((number + 0.15) / len(trees))
                grown = results[id(skeleton)] = recipe.make_mesher().mesh(skeleton)
                faces = np.bincount(grown.surface.material, minlength=max(EXTRAS) + 1)
                painters = {k: p for k, p in painters.items() if faces[k] or k not in EXTRAS}
            wanted = [item for each in painters.values() for item in each.items()]
            for done, (key, paint) in enumerate(wanted):
                progress((number + 0.5 + 0.5 * done / len(wanted)) / len(trees))
                results[key] = results.get(key) or paint()
        progress((number + 1) / len(trees))
    return results


def _looks(tree: Plant, recipe: Recipe) -> list[Look]:
    extras = (extra_look(kind, tree, recipe, recipe, False) for kind in EXTRAS)
    return [bark_look(tree, recipe, recipe, False), foliage_look(recipe, recipe, False), *extras]


def _painters(looks: Iterable[Look]) -> dict[int, Painters]:
    """Of those that are in neither the file nor the cache. The matte styles are quick to paint."""
    painters = {}
    for look in looks:
        is_own = look.own_material or "Colour" in look.own_images
        if not (is_own or look.is_matte or any(map(look.is_shown_by, bpy.data.materials))):
            look.paint(easel := _NotingEasel(look.name))
            painters[look.kind] = easel.painters
    return painters


@dataclass(frozen=True)
class _NotingEasel(Easel):
    """It only notes what it would have painted."""

    painters: Painters = field(default_factory=dict)

    def cached(self, traits: object, paint: Callable[[], Maps], is_worth_keeping: bool) -> Images:
        if not texture_cache().read(key := painting_key(traits), MAPS):
            self.painters[key] = paint
        return {}
