"""Choosing a branch to treat, and adding the objects that shape a tree's growth."""

from dataclasses import replace

import bmesh
import bpy
import numpy as np
from bpy.types import ID, Object
from mathutils import Matrix

from ...core.arrays import Floats, unit
from ...core.steps import Steps
from ...errors import AcronError
from ...skeleton import Skeleton, StemEnd, StemKind, ancestor_at, inherit
from ...trees.growth.handwork import Handwork, Treatment, stem_in_sight, stem_near, stub_picked
from ...trees.recipe import Recipe
from ..data import meshes
from ..data.objects import link_beside, present
from ..plant.growing import reshape, wanted_recipe
from ..plant.model import Plant
from ..plant.preparing import foresee, foresee_setting, prepared
from ..plant.recipes import show_recipe

LEVEL_NAMES = ("Trunk", "Limb", "Branch", "Twig")
SHORTEST_STUB, HIGHEST_SNAG = 0.1, 120.0
"""Metres."""
AIM = 0.012
"""How far a click may miss a stem, as a share of the tree's size."""


def treat_branch(
    tree: Plant, point: Floats, direction: Floats, level: int, **changes: object
) -> Steps[tuple[str, Treatment]]:
    """Treat the stem nearest a world-space point, or that a ray from it points at.

    A stem deeper than `level` passes the treatment to its ancestor at that level. Unless its length
    is given, a stub ends at the ray, and a trunk's at the point too. Returns a name for the stem,
    and its whole treatment.
    """
    recipe, record = wanted_recipe(tree), tree.record
    skeleton, _ = record.arrays()
    to_grown = record.to_grown @ np.array(tree.obj.matrix_world.inverted_safe())
    point, direction = to_grown[:3] @ np.append(point, 1.0), unit(to_grown[:3, :3] @ direction)
    if (picked := _picked(skeleton, point, direction)) is None:
        raise AcronError(f"No branch of '{tree.name}' is there.")
    stem = int(ancestor_at(skeleton, level)[picked])
    key, depth = int(skeleton.key[stem]), min(skeleton.level[stem], len(LEVEL_NAMES) - 1)
    if skeleton.is_root[stem]:
        _check_root(recipe, skeleton, stem, changes)
    if "stub" in changes and (direction.any() or not depth):
        length = round(stub_picked(skeleton, stem, point, direction), 2)
        changes = {"stub_length": min(max(length, SHORTEST_STUB), HIGHEST_SNAG)} | changes

    is_worn = (skeleton.kind == StemKind.DEAD) | (skeleton.end == StemEnd.BROKEN)
    is_weathered = bool(inherit(skeleton, is_worn & (skeleton.level > 0))[stem])
    treatment = recipe.treatments.get(key, Treatment(is_weathered=is_weathered)).changed(changes)
    yield from _regrow_by(tree, replace(recipe, treatments=recipe.treatments | {key: treatment}))
    item = next(item for item in tree.settings.treatments if item.key == str(key))
    name = "Root" if skeleton.is_root[stem] else LEVEL_NAMES[depth]
    item.name = f"{name}, {skeleton.position[skeleton.base[stem], 2]:.1f} m up"
    return str(item.name), treatment


def _picked(skeleton: Skeleton, point: Floats, direction: Floats) -> int | None:
    size = float(skeleton.length.max())
    if direction.any():
        return stem_in_sight(skeleton, point, direction, AIM * size)
    stem, gap = stem_near(skeleton, point)
    return stem if gap < 0.2 * size else None


def _check_root(recipe: Recipe, skeleton: Skeleton, stem: int, changes: dict[str, object]) -> None:
    """Only the artist's own roots can be treated, as the species' grow after the hand work."""
    if "stiffness" in changes:
        raise AcronError("That is a root, which does not move. Choose a branch.")
    is_drawn = Handwork(strokes=recipe.inputs.strokes).is_drawn(skeleton)[stem]
    is_treated = int(skeleton.key[stem]) in recipe.treatments
    if not is_drawn and not is_treated:
        raise AcronError(
            "That root grows by itself, and cannot be changed alone. Lower Roots, under A Life "
            "Lived, and draw those that you want."
        )
    if "form" in changes and not is_treated:
        raise AcronError("That stroke lies on the ground, so it is a root. Raise it for a limb.")


def restore_branch(tree: Plant, key: int) -> Steps[None]:
    recipe = wanted_recipe(tree)
    others = {other: treatment for other, treatment in recipe.treatments.items() if other != key}
    yield from _regrow_by(tree, replace(recipe, treatments=others))


def add_drawing(tree: Plant) -> Object:
    """An empty curve to draw stems in."""
    curve = bpy.data.curves.new(f"{tree.name} Drawing", "CURVE")
    curve.dimensions = "3D"
    tree.settings.drawing = drawing = _add_shaper(tree, curve)
    drawing.show_in_front = True
    return drawing


def add_envelope(tree: Plant) -> Steps[Object]:
    """An ellipsoid a little inside the crown, to sculpt or scale."""
    skeleton, _ = tree.record.arrays()
    is_crown = skeleton.is_live & (skeleton.level > 0)
    crown = skeleton.position[(is_crown if is_crown.any() else skeleton.level == 0)[skeleton.stem]]
    low, high = crown.min(axis=0), crown.max(axis=0)
    pose = Matrix.LocRotScale((low + high) / 2, None, np.maximum(0.45 * (high - low), 0.1))
    ball = bmesh.new()
    bmesh.ops.create_icosphere(ball, subdivisions=3, radius=1)
    ball.to_mesh(mesh := bpy.data.meshes.new(f"{tree.name} Envelope"))
    ball.free()
    envelope = _add_shaper(tree, mesh)
    envelope.matrix_basis = meshes.as_matrix(tree.record.matrix) @ pose
    envelope.display_type = "WIRE"
    present(bpy.context.view_layer).update()
    try:
        preparation = yield from prepared(foresee_setting(tree, {"envelope": envelope}))
    except BaseException:
        bpy.data.batch_remove([envelope, mesh])
        raise
    with preparation:
        tree.settings.envelope = envelope
    return envelope


def _regrow_by(tree: Plant, recipe: Recipe) -> Steps[None]:
    with (yield from prepared(foresee(tree, recipe, tree.record.recipe))):
        reshape(tree, recipe)
    show_recipe(tree, recipe)


def _add_shaper(tree: Plant, data: ID) -> Object:
    shaper = bpy.data.objects.new(data.name, data)
    shaper.parent, shaper.hide_render = tree.obj, True
    link_beside(tree.obj, shaper)
    return shaper
