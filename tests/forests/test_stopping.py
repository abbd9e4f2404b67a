"""Esc closes a change's steps, wherever they have come to, and the forest is then as it was."""

import bpy
import numpy as np
import pytest

from acron_wind.blender.forest.revoking import revocable
from acron_wind.blender.store.changes import paused
from support.forests import ground, open_nursery, scatter, shown


def with_one_variant(forest):
    with paused():
        forest.settings.variants = 1
    return forest.scattering(grows_ahead=True)


def state(forest):
    kinds = [(kind.species, kind.key, kind.prototypes.keys()) for kind in forest.settings.kinds]
    blocks = [each.keys() for each in (bpy.data.objects, bpy.data.meshes, bpy.data.collections)]
    return kinds, blocks, forest.settings.variants, forest.state


@pytest.mark.parametrize(
    ("change", "doing"),
    [
        (lambda forest: forest.adding_kinds(["grass"]), "growing Grass"),
        (lambda forest: forest.adding_kinds(["grass"]), "scattering"),
        (lambda forest: forest.removing_kind(0), "scattering"),
        (with_one_variant, "scattering"),
    ],
    ids=["add while growing", "add", "remove", "variants"],
)
def test_a_change_that_is_stopped_leaves_nothing_done(empty_scene, change, doing):
    open_nursery()
    ground()
    forest = scatter(20, species="birch, birch", variants=2)
    forest.obj.data.vertices[3].co.x += 1
    forest.obj.data.attributes.new("age", "FLOAT", "POINT").data.foreach_set("value", range(20))
    trees, before = shown(forest), state(forest)

    def steps():
        with revocable(forest):
            yield from change(forest)

    is_due = False
    for step in (running := steps()):
        if callable(step):
            if is_due:
                break
            step(lambda _share: None)
        else:
            is_due = step.startswith(doing)
    assert is_due
    running.close()
    for found, tree in zip(shown(forest), trees, strict=True):
        np.testing.assert_array_equal(found.world, tree.world)
    assert state(forest) == before
    assert [each.value for each in forest.obj.data.attributes["age"].data] == [*range(20)]


def test_a_tuned_prototype_goes_back_to_its_detail(empty_scene):
    ground()
    forest = scatter(5, species="palm", variants=1, detail="MOBILE")
    (palm,) = forest.prototypes
    palm.acron_wind.lean = 0.2
    vertices = len(palm.data.vertices)

    def steps():
        with revocable(forest):
            forest.settings.detail = "GAME"
            yield from forest.scattering(grows_ahead=True)

    for step in (running := steps()):
        if len(palm.data.vertices) != vertices:
            break
        if callable(step):
            step(lambda _share: None)
    assert running.gi_frame
    running.close()
    assert (forest.settings.detail, forest.prototypes) == ("MOBILE", [palm])
    assert len(palm.data.vertices) == vertices
