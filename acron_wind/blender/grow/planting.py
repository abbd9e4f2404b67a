"""What Grow Tree does."""

from bpy.types import Collection, Object, Scene

from ...core.steps import Steps, finished
from ...trees.recipe import Recipe
from ..data.objects import home_for_new
from ..data.units import scene_unit
from ..plant.scenes import prepare_scene
from ..plant.sowing import sowing


def plant_tree(scene: Scene, collection: Collection, recipe: Recipe) -> Object:
    """A new tree at the 3D cursor, swaying in the scene's wind."""
    return finished(planting_tree(scene, collection, recipe))


def planting_tree(scene: Scene, collection: Collection, recipe: Recipe) -> Steps[Object]:
    tree = (yield from sowing(recipe, scene_unit(scene))).obj
    home_for_new(collection).objects.link(tree)
    tree.location = scene.cursor.location
    prepare_scene(scene)
    return tree
