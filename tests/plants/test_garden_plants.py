"""Awkward plants: what stands is rooted, what was built stays still, and nothing comes apart."""

import bpy
import numpy as np
import pytest

from acron_wind.core.arrays import UP, norm, starts
from acron_wind.core.groups import extreme_by
from support import garden
from support.modelled import arc, heading, model, strip, tube
from support.outside import field_data
from support.owned import add_wind, columns_of, edge_strain, world_motion, world_rest

FRAMES = range(1, 200, 41)


def blown(objects, speed=12, **options):
    objects = add_wind(*objects, **options)
    bpy.context.scene.acron_wind.speed = speed
    return objects, world_rest(objects), world_motion(objects, FRAMES)


def imported(name):
    path = str(field_data() / "plants" / "awkward" / name)
    (bpy.ops.wm.obj_import if name.endswith(".obj") else bpy.ops.import_scene.gltf)(filepath=path)
    return [obj for obj in bpy.data.objects if obj.type == "MESH"]


def check_sways_from_its_foot(objects, rest, moved, own=slice(None)):
    reach, z = norm(moved - rest).max(axis=0)[own], rest[own, 2] - rest[own, 2].min()
    assert reach[z < 0.005 * z.max()].max() < 0.004 * z.max()
    assert reach[z > 0.3 * z.max()].min() > 1e-5
    assert 0.005 < reach.max() / z.max() < 0.4
    assert np.quantile(edge_strain(objects, rest, moved), 0.99) < 0.08


@pytest.mark.parametrize("make", garden.PLANTS)
def test_the_plant_sways_in_one_piece_and_what_was_built_stays_still(make):
    living, built = make()
    objects, rest, moved = blown([model("Mesh", living + built)])
    first = starts(np.array([len(points) for points, _ in living]))
    check_sways_from_its_foot(objects, rest, moved, slice(first[-1]))
    assert norm(moved - rest)[:, first[-1] :].max(initial=0) < 1e-6

    # Each part that is clear of the soil keeps some point beside the part that it was nearest to.
    part, rest = np.arange(len(living)).repeat(np.diff(first)), rest[: first[-1]]
    for number in np.flatnonzero(extreme_by(part, -rest[:, 2], len(living)) < -0.25)[::3]:
        own, others = np.flatnonzero(part == number), np.flatnonzero(part != number)
        gaps = [norm(at[own, None] - at[others]).min() for at in (rest, *moved)]
        assert max(gaps) < gaps[0] + 0.015 * np.ptp(rest[:, 2])


@pytest.mark.parametrize("make", [garden.flowers_in_a_vase, garden.hanging_basket])
def test_stems_grow_from_the_brim_of_what_holds_them(make):
    living, (vessel,) = make()
    _, rest, moved = blown([model("Mesh", [*living, vessel])], 25)
    reach, brim = norm(moved - rest).max(axis=0), vessel[0][:, 2].max()
    assert reach[-len(vessel[0]) :].max() < 1e-6
    assert reach[(rest[:, 2] < brim + 0.01) & (norm(rest[:, :2]) < 0.12)].max() < 0.003
    assert reach[np.abs(rest[:, 2] - brim) > 0.35].min() > 0.005


def test_petals_that_are_welded_to_their_flower_do_not_tear():
    body, petals = garden.welded_daisy()
    objects, rest, moved = blown([model("Stem", [body]), model("Petals", petals)], 25)
    assert norm(moved - rest).max() > 0.02
    assert edge_strain(objects, rest, moved).max() < 0.1


def test_a_blade_keeps_to_its_midrib():
    top, ways = UP * 3, [heading(1.3 * n) for n in range(5)]
    paths = [arc(top, way * 2 + UP, 1.2, 10) for way in ways]
    ribs = [tube(path, [0.02, 0.004], 4) for path in paths]
    blades = [
        strip(path, [0.05, 0.5, 0.05], np.cross(way, UP))
        for path, way in zip(paths, ways, strict=True)
    ]
    _, _, moved = blown([model("Mesh", [*ribs, *blades, tube(arc(0, top), [0.12, 0.08])])], 25)
    on_ribs = moved[:, :200].reshape(-1, 50, 4, 3).mean(axis=2)
    on_blades = moved[:, 200:300].reshape(-1, 50, 2, 3).mean(axis=2)
    assert norm(on_ribs - np.vstack(paths)).max() > 0.2
    assert norm(on_ribs - on_blades).max() < 0.03


def test_leaves_that_are_objects_of_their_own_join_their_stalk():
    living, _ = garden.sunflower()
    objects, rest, moved = blown([model("Mesh", [part]) for part in (living[0], *living[-3:])])
    check_sways_from_its_foot(objects, rest, moved)
    assert len(np.unique(columns_of(objects).wind3[:, 0])) == 1


def test_one_floppy_limb_hardly_changes_the_trunks_frequency():
    plants = garden.tree(4), garden.floppy_limb()[0]
    alone, with_limb = (columns_of(add_wind(model("Mesh", parts))).wind3[0, 0] for parts in plants)
    assert with_limb == pytest.approx(alone, rel=0.15)


def test_a_tree_sways_less_for_being_staked():
    living, built = garden.staked_sapling()
    free, staked = (columns_of(add_wind(model("Mesh", living + more))) for more in ([], built))
    assert staked.wind2[:, 0].max() < 0.5 * free.wind2[:, 0].max()


def test_a_stake_stays_still_at_every_level():
    living, built = garden.staked_sapling()
    levels = model("Tree_LOD0", living + built), model("Tree_LOD1", living[:7] + built)
    add_wind(*levels)
    for level in levels:
        reach = norm(world_motion([level], [40]) - world_rest([level]))[0]
        assert reach[-sum(len(points) for points, _ in built) :].max() == 0 < reach.max()


def test_a_stake_that_is_marked_as_wood_sways():
    _, rest, moved = blown([model("Mesh", [part for of in garden.caned_tomato() for part in of])])
    assert norm(moved - rest)[:, -1].max() == 0
    bpy.ops.acron_wind.mark_plant(role="WOOD", by_material=True)
    assert norm(world_motion([bpy.context.object], FRAMES) - rest)[:, -1].max() > 1e-4


@pytest.mark.parametrize(
    ("name", "trunks"),
    [
        ("eztree_flower_white.glb", 7),
        ("gazebo_pine_untextured.glb", 1),
        ("maize_field_nettle.glb", 1),
        ("quaternius_Flower_4.glb", 1),
    ],
)
def test_other_peoples_awkward_plants_sway_from_their_feet(name, trunks):
    objects, rest, moved = blown(imported(name))
    check_sways_from_its_foot(objects, rest, moved)
    assert len(np.unique(columns_of(objects).wind3[:, 0])) <= trunks
    assert edge_strain(objects, rest, moved).max() < 0.3


def test_a_trellis_stays_still_behind_its_climber():
    objects = add_wind(*imported("eztree_Trellis.obj"), real_height=2.5)
    bpy.context.scene.acron_wind.speed = 25
    is_frame = np.concatenate(
        [[len(o.data.polygons) < 100] * len(o.data.vertices) for o in objects]
    )
    reach = norm(world_motion(objects, [40]) - world_rest(objects))[0]
    assert is_frame.sum() > 500
    assert reach[is_frame].max() < 1e-6
    assert reach.max() > 0.1
    assert columns_of(objects).wind3[:, 0].min() == pytest.approx(1, rel=0.25)
