"""Mirror and Array on a plant: each copy sways as a plant that stood there would."""

import bpy
import numpy as np
import pytest
from mathutils import Matrix

from acron_wind.blender.data import meshes
from acron_wind.blender.store.attributes import LEAF_RUN, NORMAL, SPRAY_RUN
from support.editing import small
from support.owned import select
from support.scene import evaluated, furthest, in_world, mismatch, positions
from support.simulating import simulate

FRAME = 12


def windswept():
    # A copy's leaves flutter about axes of their own.
    bpy.context.scene.acron_wind.flutter, bpy.context.scene.acron_wind.speed = 0, 20
    return small("palm")


def shown(obj):
    return obj.evaluated_get(bpy.context.evaluated_depsgraph_get()).data


def empty(matrix):
    bpy.context.collection.objects.link(obj := bpy.data.objects.new("Guide", None))
    obj.matrix_world = matrix
    return obj


def mirrored(tree):
    tree.modifiers.new("Pair", "MIRROR").use_mirror_merge = False
    return [Matrix.Diagonal((-1, 1, 1, 1))]


def mirrored_twice_about_an_object(tree):
    place = Matrix.Translation((2, 1, 0)) @ Matrix.Rotation(0.6, 4, "Z")
    mirror = tree.modifiers.new("Four", "MIRROR")
    mirror.mirror_object, mirror.use_axis[1], mirror.use_mirror_merge = empty(place), True, False
    flips = (Matrix.Diagonal((x, y, 1, 1)) for x, y in ((-1, 1), (1, -1), (-1, -1)))
    return [place @ flip @ place.inverted() for flip in flips]


def in_a_ring(tree):
    step = Matrix.Translation((9, 2, 0)) @ Matrix.Rotation(2, 4, "Z")
    array = tree.modifiers.new("Ring", "ARRAY")
    array.count, array.use_relative_offset = 3, False
    array.use_object_offset, array.offset_object = True, empty(step)
    return [step, step @ step]


def in_a_mirrored_row(tree):
    tree.modifiers.new("Row", "ARRAY")
    step = Matrix.Translation((np.ptp(positions(tree.data)[:, 0]), 0, 0))
    (flip,) = mirrored(tree)
    return [step, flip, flip @ step]


@pytest.mark.parametrize(
    "copy", [mirrored, mirrored_twice_about_an_object, in_a_ring, in_a_mirrored_row]
)
def test_each_copy_sways_as_a_tree_that_stood_there(copy):
    tree = windswept()
    tree.data.transform(Matrix.Translation((0.5, 0, 0)))
    bpy.context.collection.objects.link(alone := tree.copy())
    expected, normals = [], []
    for alone.matrix_world in [Matrix(), *copy(tree)]:
        bpy.context.view_layer.update()
        expected.append(in_world(alone, evaluated(alone, FRAME)))
        normals.append(meshes.read(shown(alone), NORMAL) @ np.array(alone.matrix_world)[:3, :3].T)
    assert furthest(expected[0], positions(tree.data)) > 0.5
    assert furthest(evaluated(tree), np.vstack(expected)) < 0.005
    assert furthest(meshes.read(shown(tree), NORMAL), np.vstack(normals)) < 0.005
    for name in (SPRAY_RUN, LEAF_RUN):
        runs = meshes.read(tree.data, name)[-1] + 1
        assert meshes.read(shown(tree), name)[-1] + 1 == runs * len(expected)


def test_a_bisected_tree_with_a_shape_key_is_whole_and_its_halves_lean_alike():
    tree = windswept()
    tree.add_rest_position_attribute = True
    tree.modifiers.new("Halves", "MIRROR").use_bisect_axis[0] = True
    bpy.context.view_layer.update()
    moved = evaluated(tree, FRAME)
    bpy.context.scene.acron_wind.speed = 0
    rest = evaluated(tree)
    left, right = ((moved - rest)[side * rest[:, 0] > 0.5, 0].mean() for side in (-1, 1))
    assert left > 0.2 and right > 0.2
    assert mismatch(rest, rest, rest * (-1, 1, 1), rest * (-1, 1, 1)).max() < 0.002


def test_the_stack_goes_back_as_it_was_without_the_mirror_or_under_a_bake():
    tree = windswept()
    mirrored(tree)
    bpy.context.view_layer.update()
    assert [modifier.name for modifier in tree.modifiers][1::2] == ["Pair", "Acron Wind"]
    assert tree.modifiers.active.name == "Pair"
    tree.modifiers.remove(tree.modifiers["Pair"])
    bpy.context.view_layer.update()
    assert tree.modifiers.keys() == ["Acron Wind"]

    mirrored(tree)
    select(tree)
    simulate(2, pre_roll=0, joints=20)
    assert tree.modifiers.keys() == ["Acron Wind", "Pair"]
    assert "repeat its bake" in tree.acron_wind.simulation.note
    bpy.ops.acron_wind.clear_simulation()
    assert tree.modifiers[-1].name == "Acron Wind"


def test_mirrored_grass_leans_downwind():
    bpy.context.scene.acron_wind.speed = 15
    bpy.ops.mesh.primitive_cone_add(vertices=5, radius1=0.1, depth=0.6, location=(1, 0, 0.3))
    bpy.ops.object.transform_apply()
    bpy.ops.acron_wind.add_grass_wind()
    mirrored(grass := bpy.context.object)
    bpy.context.view_layer.update()
    tips = evaluated(grass, FRAME)[[5, 11], 0]
    assert (tips - (1, -1) > 0.03).all()


def test_a_deleted_mirror_object_goes_and_the_tree_is_mirrored_about_itself():
    tree, guide = windswept(), empty(Matrix.Translation((30, 0, 0)))
    tree.modifiers.new("Pair", "MIRROR").mirror_object = guide
    assert evaluated(tree, FRAME)[:, 0].max() > 50
    select(guide)
    bpy.ops.object.delete()
    bpy.context.view_layer.update()
    assert "Guide" not in bpy.data.objects
    assert evaluated(tree, FRAME)[:, 0].max() < 20
