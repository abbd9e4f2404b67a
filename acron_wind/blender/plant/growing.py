"""Growing a tree's mesh from its recipe, and growing it again."""

from dataclasses import replace
from functools import partial

import bpy
import numpy as np
from bpy.types import Mesh

from ...core.ahead import taken
from ...core.arrays import Floats
from ...core.digests import digest
from ...core.parameters import Colour
from ...core.surface import MANY_VERTICES
from ...core.threads import meanwhile
from ...errors import AcronError
from ...skeleton import Skeleton
from ...trees.meshing.builder import TreeMesh
from ...trees.recipe import GROWTH_VERSION, Recipe
from ...trees.species.leaf import DATE_KEYS
from ...trees.species.traits import SECTIONS
from ...trees.textures.bark.painter import RELIEF_KEYS
from ..data import meshes
from ..data.objects import check_editable, copy_aside, set_aside
from ..store import digests, marks
from ..store.attributes import REST, TERM, TINT
from ..store.plant import PlantRecord, Source
from .bakes import check_skeleton
from .columns import bind, note_written
from .dates import redate_mesh
from .edits import is_mesh_edited, modifiers_tied_to_mesh
from .following import ensure_sway, follow_edits, keep_copy, update_modifiers
from .inputs import read_inputs
from .looks import MESH_KEYS
from .materials import assign_materials, carry_materials
from .model import Plant
from .recipes import note_shown, read_recipe, show_recipe
from .sketches import LAYOUT_KEYS, SIZE_KEYS, can_be_sketched, has_cards, resize_organs
from .slots import arrange_slots

EDITED = "The mesh has been edited, and growing it again would lose that. Use Regrow to go ahead."
PAINT_KEYS = {
    section: [
        name
        for name, spec in SECTIONS[section].specs().items()
        if name in others or (isinstance(spec, Colour) and name not in MESH_KEYS)
    ]
    for section, others in (
        ("leaf", ("roughness", "underside", "resolution", *DATE_KEYS)),
        ("bark", ("warmth", "lichen")),
        ("flowers", ("petals", "eye")),
        ("fruit", ("ripens",)),
    )
}
"""Those that move no vertex."""
_DRAFT_KEYS = PAINT_KEYS | {"bark": [*PAINT_KEYS["bark"], *RELIEF_KEYS]}
"""And those that move only a fine mesh's, by the depth of its bark."""
_SKETCH = "sketch"
"""In place of the paint that a draft's mesh shows, so that none fits it."""


def add_tree(recipe: Recipe, unit: float, sways: bool = True) -> Plant:
    """A new object at the origin, in no collection. `unit` is the metres in the scene's."""
    tree = new_plant(write_tree(None, recipe, skeleton_of(recipe), unit), recipe, sways)
    assign_materials(tree, recipe)
    return tree


def skeleton_of(recipe: Recipe) -> Skeleton:
    """It may have been grown ahead, by `preparing.py`."""
    return taken(growth_key(recipe), recipe.grow)


def growth_key(recipe: Recipe) -> str:
    return digest(recipe.growth_digest(), (scan := recipe.inputs.scan) and scan.position)


def new_plant(mesh: Mesh, recipe: Recipe, sways: bool = True) -> Plant:
    plant = Plant(bpy.data.objects.new(mesh.name, mesh))
    if sways:
        ensure_sway(plant)
    show_recipe(plant, recipe)
    return plant


def wanted_recipe(plant: Plant) -> Recipe:
    """By its settings, and the artist's own objects and images as they are now."""
    follow_edits(plant)
    return read_recipe(plant, read_inputs(plant))


def reshape(tree: Plant, recipe: Recipe, is_draft: bool = False) -> None:
    """Grow it again if its `wanted_recipe` has changed, unless that would lose edits."""
    mesh, record, before = tree.mesh, tree.record, tree.record.recipe
    if recipe.growth_digest() == record.growth_digest and not marks.DRAFT.is_on(mesh):
        return
    _check_growable(tree)
    record.is_edited, was_outdated = is_mesh_edited(tree), tree.is_outdated
    if record.is_edited:
        raise AcronError(EDITED)
    check_skeleton(tree, skeleton := skeleton_of(recipe))
    if record.growth_version != GROWTH_VERSION and _would_grow_otherwise(tree, recipe):
        recipe.make_mesher().mesh(skeleton)  # It may refuse, and then no copy is wanted.
        keep_copy(tree, "old")
    write_tree(mesh, recipe, skeleton, record)
    _show_change(tree, recipe, before, _paint_in_mesh(recipe) if is_draft else None)
    update_modifiers(tree, was_outdated)


def restyle(tree: Plant, recipe: Recipe, is_draft: bool) -> None:
    """As `reshape`, but a new coat of paint keeps the mesh.

    The tints that follow from it wait while it is a draft, and stay if the mesh has been edited.
    The relief of the bark waits too, as does all that a draft can sketch.
    """
    if is_draft and _sketch(tree, recipe):
        return
    record, before = tree.record, tree.record.recipe
    painted = replace(recipe, inputs=before.inputs)
    keys = _DRAFT_KEYS if is_draft and not record.is_edited else PAINT_KEYS
    specimen = replace(recipe.specimen, bark_size=before.specimen.bark_size)
    is_paint = _differ_only_in(replace(painted, specimen=specimen), before, keys)
    # Another growth's cards were trimmed to another atlas.
    is_paint &= record.growth_version == GROWTH_VERSION
    shown = marks.DRAFT.get(tree.mesh) or _paint_in_mesh(before)
    still_fits = (shown, before.inputs) == (_paint_in_mesh(recipe), recipe.inputs)
    if not (is_paint and (is_draft or still_fits or is_mesh_edited(tree))):
        reshape(tree, recipe, is_draft)
        return
    _check_growable(tree)
    record.recipe = painted
    if shown == _SKETCH and not is_draft:  # It was edited, so it stays, and its levels must match.
        skeleton, binding = record.arrays()
        record.set_arrays(replace(skeleton, organs=skeleton_of(painted).organs), binding)
    redate_mesh(tree, painted, before)
    _show_change(tree, recipe, before, shown if is_draft else None)
    if is_draft:
        note_written(tree.mesh)  # Blender takes a new coat for a change to the mesh.


def regrow(tree: Plant, recipe: Recipe) -> Plant:
    """Grow an edited tree afresh. Its edited mesh lives on in a hidden copy, which is returned."""
    _check_growable(tree)
    follow_edits(tree)
    record, old, pieces = tree.record, tree.mesh, [p for p in tree.parts if not p.level]
    check_skeleton(tree, skeleton := skeleton_of(recipe))
    before = record.recipe
    mesh = write_tree(None, recipe, skeleton, record, like=old)
    kept = Plant(copy_aside(tree.obj))
    for piece in pieces:
        if piece != tree:
            set_aside(piece.obj)
    tree.obj.data = mesh
    for modifier in modifiers_tied_to_mesh(tree.obj):
        tree.obj.modifiers.remove(modifier)
    ensure_sway(tree)
    note_shown(tree)
    assign_materials(tree, recipe, before)
    update_modifiers(tree, kept.is_outdated)
    return kept


def write_tree(
    mesh: Mesh | None,
    recipe: Recipe,
    skeleton: Skeleton,
    place: PlantRecord | float,
    grown: TreeMesh | None = None,
    like: Mesh | None = None,
) -> Mesh:
    """Fill a mesh, or a new one if that is None, with a tree and its record.

    `place` is a record whose transforms it takes, or else the metres in the scene's unit.
    A new mesh has the material slots of the one that it is `like`.
    """
    matrix, unit, pivot = (
        (place.matrix, place.unit, place.pivot)
        if isinstance(place, PlantRecord)
        else (np.eye(3, 4) / place, place, None)
    )
    grown = grown or taken(id(skeleton), lambda: recipe.make_mesher().mesh(skeleton))
    mesh = mesh or bpy.data.meshes.new(recipe.species.title)
    if like:
        carry_materials(like, mesh)
    _write_geometry(mesh, grown, matrix, recipe.inputs.leaf.surface is not None)
    binding, row, triangles = grown.binding, grown.surface.part, grown.surface.triangles
    del grown  # Hundreds of megabytes, for a film tree.
    source = Source.SCANNED if recipe.inputs.scan else Source.GROWN
    record = PlantRecord.of_skeleton(mesh, source, skeleton, binding)
    record.set_matrix(matrix, unit, pivot)
    with meanwhile(
        partial(digest, *digests.mesh_contents(mesh)), len(row) > MANY_VERTICES
    ) as summed:
        bind(mesh, recipe, skeleton, binding, row)
    record.mesh_digest = summed.result()
    record.normals_digest = digests.normals_digest(mesh)
    record.growth_version, record.triangles = GROWTH_VERSION, triangles
    record.drawn_height = recipe.drawn_height()
    return mesh


def _sketch(tree: Plant, recipe: Recipe) -> bool:
    """Returns whether a sketch could show the change."""
    record, before = tree.record, tree.record.recipe
    if recipe.growth_digest() == record.growth_digest or record.growth_version != GROWTH_VERSION:
        return False
    is_size, is_layout = (_differ_only_in(recipe, before, k) for k in (SIZE_KEYS, LAYOUT_KEYS))
    if not ((is_size or (is_layout and has_cards(tree))) and can_be_sketched(tree, recipe)):
        return False
    _check_growable(tree)
    record.recipe = recipe
    if is_size:
        resize_organs(tree, recipe.species, before.species)
    else:
        assign_materials(tree, recipe, before, is_draft=True)
    _note_change(tree, recipe, _SKETCH)
    note_written(tree.mesh)
    return True


def _show_change(tree: Plant, recipe: Recipe, before: Recipe, draft: str | None) -> None:
    assign_materials(tree, recipe, before, is_draft=bool(draft))
    _note_change(tree, recipe, draft)


def _note_change(tree: Plant, recipe: Recipe, draft: str | None) -> None:
    note_shown(tree)
    marks.DRAFT.remove(tree.mesh)
    if draft:
        marks.DRAFT.set(tree.mesh, draft)
    for other in tree.linked_duplicates:
        if other != tree:
            show_recipe(other, recipe)


def _paint_in_mesh(recipe: Recipe) -> str:
    """Dead wood and modelled shoots have the bark's material, tinted to their own colours."""
    bark, leaf = recipe.species.bark, recipe.species.leaf
    return digest(bark.colour, leaf.shoot_colour, [getattr(bark, key) for key in RELIEF_KEYS])


def _differ_only_in(recipe: Recipe, before: Recipe, keys: dict[str, list[str]]) -> bool:
    """Whether they would grow alike, but for these keys of each section."""
    earlier = {
        section: {name: getattr(getattr(before.species, section), name) for name in names}
        for section, names in keys.items()
    }
    reverted = replace(recipe, species=recipe.species.changed(**earlier))
    return reverted.growth_digest() == before.growth_digest()


def _write_geometry(mesh: Mesh, grown: TreeMesh, matrix: Floats, has_own_leaf: bool) -> None:
    surface = grown.surface
    meshes.write_surface(mesh, surface, arrange_slots(mesh, surface.material, has_own_leaf))
    meshes.write(mesh, REST, "FLOAT_VECTOR", surface.position)
    meshes.write(mesh, TINT, "FLOAT_COLOR", grown.tint)
    mesh.color_attributes.active_color_name = mesh.color_attributes.default_color_name = TINT
    if len(grown.term):
        meshes.write_rows(mesh, "FLOAT_COLOR", {TERM: grown.term}, surface.part)
    if not np.array_equal(matrix, np.eye(3, 4)):
        meshes.transform(mesh, matrix)


def _would_grow_otherwise(tree: Plant, wanted: Recipe) -> bool:
    """Whether this release would give its present recipe another shape than it has."""
    stored, rest = tree.record.recipe, meshes.read(tree.mesh, REST)
    recipe = replace(stored, inputs=replace(wanted.inputs, strokes=tree.record.strokes))
    try:
        position = recipe.make_mesher().mesh(recipe.grow()).surface.position
    except AcronError:
        return True
    return position.shape != rest.shape or not np.allclose(position, rest, atol=1e-3)


def _check_growable(tree: Plant) -> None:
    check_editable(tree.obj)
    if tree.is_adopted:
        raise AcronError("This plant is a mesh of your own, so only its wood can be changed.")
