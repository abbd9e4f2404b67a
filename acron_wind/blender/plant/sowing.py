"""A new tree of a species, which wears any images and leaf object that came with that."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

import bpy
from bpy.types import ID

from ...core.steps import Steps
from ...errors import ParameterError
from ...trees import Species
from ...trees.recipe import ArtistInputs, Recipe, Specimen
from ...trees.species.own_looks import OwnLooks
from ..store.changes import paused
from ..store.plant import PlantRecord
from .following import ensure_sway
from .growing import add_tree, restyle, skeleton_of, write_tree
from .inputs import read_inputs
from .materials import assign_materials
from .model import Plant
from .own_looks import wear_looks
from .preparing import foresee, prepared
from .recipes import show_recipe


def ordered_recipe(species: Species, specimen: Specimen) -> Recipe:
    """For an order that is compared with an earlier one: its digests follow the species' looks."""
    return Recipe(species, specimen, inputs=ArtistInputs(species.looks.digest))


def sow(recipe: Recipe, unit: float, is_draft: bool = False, sways: bool = True) -> Plant:
    """As `add_tree`. A draft has small textures, until it is finished."""
    if not (recipe.species.looks or is_draft):
        return add_tree(recipe, unit, sways)
    with all_or_nothing():
        recipe = _dress(tree := _seedling(recipe), recipe)
        write_tree(tree.mesh, recipe, skeleton_of(recipe), unit)
        if sways:
            ensure_sway(tree)
        show_recipe(tree, recipe)
        assign_materials(tree, recipe, is_draft=is_draft)
        if is_draft:
            restyle(tree, recipe, is_draft)
    return tree


def sowing(recipe: Recipe, unit: float, sways: bool = True) -> Steps[Plant]:
    """As `sow`."""
    with all_or_nothing(), paused():
        tree = _seedling(recipe)
        foreseen = foresee(tree, _dress(tree, recipe) if recipe.species.looks else recipe)
        bpy.data.batch_remove([tree.obj, tree.mesh])
        with (yield from prepared(foreseen)):
            tree = sow(recipe, unit, sways=sways)
        yield "placing it"
    return tree


def _seedling(recipe: Recipe) -> Plant:
    """With no geometry yet."""
    mesh = bpy.data.meshes.new(recipe.species.title)
    PlantRecord.create(mesh).recipe = _undressed(recipe)
    return Plant(bpy.data.objects.new(mesh.name, mesh))


def _dress(tree: Plant, recipe: Recipe) -> Recipe:
    """In its species' looks. Returns the recipe, with those among its inputs."""
    try:
        wear_looks(tree.settings, recipe.species.looks)
    except ParameterError as error:
        raise ParameterError(f"In the species '{recipe.species.name}', {error}") from error
    given, worn = recipe.inputs, read_inputs(tree)
    inputs = replace(
        given,
        digest=given.digest or worn.digest,
        leaf=worn.leaf,
        bark=worn.bark,
        layers=worn.layers,
    )
    return replace(_undressed(recipe), inputs=inputs)


def _undressed(recipe: Recipe) -> Recipe:
    return replace(recipe, species=replace(recipe.species, looks=OwnLooks()))


@contextmanager
def all_or_nothing() -> Iterator[None]:
    """A refusal, or Esc, takes away what was added to the file on the way."""
    before = _plant_blocks()
    try:
        yield
    except BaseException:
        bpy.data.batch_remove(list(_plant_blocks() - before))
        raise


def _plant_blocks() -> set[ID]:
    """All in the file that is of a kind that a tree is made of."""
    data = bpy.data
    kinds = data.objects, data.meshes, data.materials, data.images, data.node_groups
    return {block for kind in (*kinds, data.armatures, data.actions) for block in kind}
