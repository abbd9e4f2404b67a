"""Flowers, fruit and cones."""

import numpy as np
import pytest

from acron_wind.core.colours import srgb
from acron_wind.skeleton import OrganKind, StemKind
from acron_wind.trees import Species
from acron_wind.trees.layers.sheet import as_painted, layer_sheet
from acron_wind.trees.meshing.canopy import OwnOrgan
from acron_wind.trees.meshing.mesher import TreeMesher
from acron_wind.trees.meshing.slots import BARK, FLOWERS, FOLIAGE, FRUIT
from acron_wind.trees.species.layers import ARRANGEMENTS, Flowers, Fruit
from acron_wind.trees.styles import MESHERS, in_blossom
from acron_wind.trees.textures import Picture
from acron_wind.wind.compliance import drag_areas
from support.plants import Tree, make_tree

BUSH = Species.load("bush")
APPLES = {"amount": 0.1, "size": 0.08, "length": 0.05, "elongation": 1.0}
BLOSSOM = {"amount": 0.8, "count": 30, "length": 0.3, "starts": 0.2, "ends": 0.6}


def vertices_of(tree, material):
    surface = tree.mesh.surface
    return np.unique(
        surface.corner_vertex[np.repeat(surface.material, surface.face_size) == material]
    )


def solid_colour(maps):
    return maps.colour[maps.colour[..., 3] > 0.5][:, :3]


@pytest.mark.parametrize(
    ("season", "kinds"),
    [
        ("SPRING", {"FLOWER"}),
        ("SUMMER", {"FLOWER", "FRUIT"}),
        ("AUTUMN", {"FRUIT"}),
        ("BARE", set()),
    ],
)
def test_each_layer_is_out_in_its_own_part_of_the_year(season, kinds):
    organs = BUSH.changed(shape={"season": season}, flowers=BLOSSOM, fruit=APPLES).grow(1).organs
    assert {OrganKind(kind).name for kind in np.unique(organs.kind)} == {"LEAF"} | kinds


def test_a_layer_can_last_over_midwinter():
    cones = Fruit(amount=1, starts=0.7, ends=0.35, ripens=0.9)
    assert [cones.is_out(year) for year in (0, 0.3, 0.5, 0.8)] == [True, True, False, True]
    assert [cones.is_ripe(year) for year in (0.8, 0, 0.3)] == [False, True, True]


def test_more_fruit_moves_no_stem_leaf_or_earlier_fruit():
    plain, few, many = (BUSH.changed(fruit=APPLES | {"amount": a}).grow(1) for a in (0, 0.2, 0.6))
    np.testing.assert_array_equal(many.position, plain.position)
    np.testing.assert_array_equal(many.organs.leaves.site, plain.organs.site)
    assert set(few.organs.key) < set(many.organs.key)
    assert len(many.organs) / len(plain.organs) == pytest.approx(1.6, abs=0.08)


def test_a_seedling_bears_nothing():
    organs = BUSH.changed(shape={"age": 0.1}, flowers=BLOSSOM, fruit=APPLES).grow(1).organs
    assert len(organs.leaves) == len(organs)


def test_fruit_slows_the_stems_with_its_weight_and_catches_no_leafs_wind():
    laden = BUSH.changed(fruit=APPLES)
    plain, bearing = BUSH.grow(1), laden.grow(1)
    one = bearing.organs.mass[bearing.organs.kind == OrganKind.FRUIT][0]
    assert 0.18 < one < 0.26  # An apple of 8 cm.
    before, after = (BUSH.make_mesher().branch_frequencies(each) for each in (plain, bearing))
    assert (after <= before * 1.0001).all()
    assert np.median((after / before)[plain.level == 0]) < 0.9
    np.testing.assert_allclose(drag_areas(bearing, BUSH.wind), drag_areas(plain, BUSH.wind))


@pytest.mark.parametrize("stalk", [0.03, 0.2])
def test_fruit_hangs_below_its_stalk_and_swings_as_a_pendulum(stalk):
    tree = make_tree(BUSH.changed(fruit=APPLES | {"amount": 0.03, "length": stalk}))
    rows = vertices_of(tree, FRUIT)
    drop = (tree.columns.anchor[rows] - tree.position[rows])[:, 2]
    assert np.median(drop) == pytest.approx(stalk + 0.04, rel=0.15)

    # A solid ball on a light rod.
    arm, radius = stalk + 0.04, 0.04
    hertz = np.sqrt(9.81 * arm / (arm**2 + 0.4 * radius**2)) / (2 * np.pi)
    assert np.median(tree.columns.flutter_hertz[rows]) == pytest.approx(hertz, rel=0.06)


def test_heavy_fruit_swings_less_and_an_upright_cone_not_at_all():
    def weight(**fruit):
        tree = make_tree(BUSH.changed(fruit=APPLES | fruit))
        return tree.columns.flutter_weight[vertices_of(tree, FRUIT)].max()

    assert weight(size=0.04) == pytest.approx(2 * weight(size=0.08))
    assert weight(droop=-1) == 0


def test_a_cluster_stays_on_its_spray_in_a_storm():
    tree = make_tree(BUSH.changed(flowers=BLOSSOM, fruit=APPLES))
    organ = tree.mesh.binding.organ[tree.mesh.surface.part]
    moved = tree.position + tree.offsets(7.3, speed=25)
    leaves = np.flatnonzero(organ == OrganKind.LEAF)
    borne = np.flatnonzero(organ > OrganKind.LEAF)[::97]

    def gaps(points):
        return np.linalg.norm(points[borne, None] - points[leaves], axis=2).min(axis=1)

    assert np.linalg.norm(moved - tree.position, axis=1)[borne].mean() > 0.05
    assert np.median(gaps(moved)) < 1.5 * np.median(gaps(tree.position))
    assert gaps(moved).max() < 0.4


@pytest.mark.parametrize("arrangement", ARRANGEMENTS)
@pytest.mark.parametrize("budget", [2000, 5000, 30_000])
def test_both_layers_show_within_any_budget(arrangement, budget):
    both = {"arrangement": arrangement}
    tree = make_tree(BUSH.changed(flowers=BLOSSOM | both, fruit=APPLES | both), detail=budget)
    surface = tree.mesh.surface
    assert surface.triangles <= budget
    assert {FLOWERS, FRUIT} < set(surface.material)
    assert np.isfinite(surface.position).all()
    assert (np.linalg.norm(surface.normal, axis=1) > 0.1).all()
    uv = surface.uv[np.repeat(surface.material, surface.face_size) >= FLOWERS]
    assert ((uv > 0) & (uv < 1)).all()


def test_a_cluster_is_in_one_place_at_every_detail():
    species = BUSH.changed(fruit=APPLES)
    fine, coarse = (make_tree(species, detail=detail) for detail in ("GAME", "MOBILE"))
    near, far = (
        t.mesh.binding.anchor[t.mesh.binding.organ == OrganKind.FRUIT] for t in (fine, coarse)
    )
    assert np.median(np.linalg.norm(far[:, None] - near, axis=2).min(axis=1)) < 0.05


def test_modelled_fruit_faces_outwards():
    tree = make_tree(BUSH.changed(fruit=APPLES | {"amount": 0.03}))
    surface = tree.mesh.surface
    corners = surface.corner_vertex[np.repeat(surface.material, surface.face_size) == FRUIT]
    a, b, c, d = np.moveaxis(surface.position[corners.reshape(-1, 4)].astype(float), 1, 0)
    part = surface.part[corners[::4]]
    middle = tree.mesh.binding.anchor[part] - (0, 0, 0.09)
    volume = np.einsum("ij,ij", a - middle, np.cross(c - a, d - b)) / 6 / len(np.unique(part))
    assert volume == pytest.approx(np.pi / 6 * 0.08**3, rel=0.2)


def test_fruit_is_green_until_it_ripens():
    fruit = Fruit(colour="#c01010", other_colour="#c01010", unripe_colour="#60b020")
    unripe, ripe = (solid_colour(layer_sheet(as_painted(fruit, y), None)) for y in (0.5, 0.8))
    assert np.median(unripe, axis=0).argmax() == 1
    assert np.median(ripe, axis=0).argmax() == 0


@pytest.mark.parametrize("layer", [Flowers(count=9), Fruit(count=3)])
def test_an_own_picture_keeps_its_hue(layer):
    pixels = np.zeros((40, 60, 4), np.float32)
    pixels[8:30, 25:50] = (0.1, 0.3, 0.9, 1)
    colour = np.median(solid_colour(layer_sheet(layer, Picture(pixels, 1))), axis=0)
    assert colour / colour[2] == pytest.approx(np.array([0.1, 0.3, 0.9]) / 0.9, abs=0.01)


def test_a_picture_of_fruit_is_not_wrapped_round_a_ball():
    own = {OrganKind.FRUIT: OwnOrgan(Picture(np.ones((4, 4, 4), np.float32), 1))}
    species = BUSH.changed(fruit=APPLES)
    mesh = TreeMesher(species, own_layers=own).mesh(species.grow(1))
    clusters = (mesh.binding.organ == OrganKind.FRUIT).sum()
    assert (mesh.surface.material == FRUIT).sum() == 2 * clusters  # It, and its stalk.


@pytest.mark.parametrize("style", ["PAINTED", "LOW_POLY"])
def test_in_a_style_fruit_is_dots_that_stay_on_the_crown(style):
    species = Species.load("birch").changed(fruit=APPLES)
    skeleton, mesher = species.grow(1), MESHERS[style](species, "MOBILE")
    mesh = mesher.mesh(skeleton)
    tree = Tree(skeleton, mesh, mesher.columns(skeleton, mesh))
    assert mesh.surface.triangles <= mesher.budget
    dots, leaves = vertices_of(tree, FRUIT), vertices_of(tree, FOLIAGE)
    assert len(dots) >= 24 * 8
    # Each dab turns on its own, so a dot can only keep to the one that it sits on.
    hinge = mesh.binding.hinge[mesh.surface.part]
    is_other = (hinge[dots, None] != hinge[leaves]).any(axis=2)
    apart = np.linalg.norm(tree.position[dots, None] - tree.position[leaves], axis=2)
    nearest = leaves[np.where(is_other, np.inf, apart).argmin(axis=1)]
    offsets = tree.offsets(3.0, speed=20)
    before, after = (
        np.linalg.norm(p[dots] - p[nearest], axis=1)
        for p in (tree.position, tree.position + offsets)
    )
    assert np.median(np.abs(after - before)) < 0.05 * np.median(
        np.linalg.norm(offsets[dots], axis=1)
    )


def test_in_a_style_blossom_on_bare_twigs_makes_a_full_crown():
    early = BLOSSOM | {"arrangement": "ALONG", "before_leaves": True}
    species = Species.load("birch").changed(flowers=early, shape={"season": "SPRING"})
    assert species.season == "BARE"
    assert set(MESHERS["LOW_POLY"](species).mesh(species.grow(1)).surface.material) == {
        BARK,
        FOLIAGE,
    }
    assert srgb(in_blossom(species).leaf.colour).argmax() == 0


def test_a_meadow_flowers_at_the_tips_of_its_herbs():
    tree = make_tree(Species.load("meadow"))
    skeleton, binding = tree.skeleton, tree.mesh.binding
    tips = skeleton.position[skeleton.tip[skeleton.kind == StemKind.HERB]]
    flowers = binding.anchor[binding.organ == OrganKind.FLOWER]
    assert len(flowers) == len(tips) > 3
    assert np.linalg.norm(flowers[:, None] - tips, axis=2).min(axis=1).max() < 0.03
