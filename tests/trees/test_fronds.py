"""Plants whose sprays are whole fronds: palms, bananas and ferns. And the bamboo."""

from dataclasses import replace
from functools import cache

import numpy as np
import pytest

from acron_wind.core.arrays import path_length
from acron_wind.errors import TooLargeError
from acron_wind.skeleton import StemKind, ancestor_at
from acron_wind.trees import Species
from acron_wind.trees.growth.envelope import Envelope
from acron_wind.trees.growth.handwork import Handwork
from acron_wind.trees.meshing.canopy import OwnOrgan
from acron_wind.trees.meshing.cover.pieces import grid
from acron_wind.trees.meshing.slots import FOLIAGE, OWN_LEAF, TRIM
from acron_wind.trees.recipe import ArtistInputs, Recipe, Specimen
from acron_wind.trees.textures import SPRAYS, Picture, foliage_atlas
from acron_wind.trees.textures.atlas import tile_alpha
from support.leaf_area import leaf_area
from support.plants import Tree, edges, make_tree, preset_tree
from support.sites import crown_width, girth_at, height_of
from trees.test_proportions import at_height, measured
from trees.test_shaping import box
from trees.test_site import Plane, beside

WINGED = ["date_palm", "banana", "fern"]
FRONDED = [*WINGED, "fan_palm"]


@cache
def changed(name, section, key, value):
    return make_tree(Species.load(name).changed(**{section: {key: value}}))


def vertices_of(tree, material):
    surface = tree.mesh.surface
    return np.unique(surface.corner_vertex[surface.material.repeat(surface.face_size) == material])


def trunk_lengths(skeleton):
    return skeleton.length[skeleton.generations[0]][~skeleton.is_root[skeleton.generations[0]]]


@pytest.mark.parametrize("name", FRONDED)
def test_the_fronds_make_up_the_height(name):
    tree, height = preset_tree(name), Species.load(name).shape.height
    assert tree.position[:, 2].max() == pytest.approx(height, rel=0.12)
    assert tree.position[tree.is_leaf, 2].max() > trunk_lengths(tree.skeleton).max() + 0.1 * height


def test_a_fern_has_no_trunk_until_it_is_taller_than_its_fronds():
    assert trunk_lengths(preset_tree("fern").skeleton).max() < 0.1
    assert trunk_lengths(changed("fern", "shape", "height", 4).skeleton).max() > 3


def test_a_fern_is_cheap():
    assert preset_tree("fern").mesh.surface.triangles < 1500
    assert preset_tree("fern", detail="MOBILE").mesh.surface.triangles < 600


def test_suckers_are_shorter_than_their_mother():
    mother, *suckers = trunk_lengths(preset_tree("banana").skeleton)
    _, *equals = trunk_lengths(changed("banana", "life", "suckers", 0).skeleton)
    assert max(suckers) < 0.75 * mother
    assert (np.array(suckers) < equals).all()


@pytest.mark.parametrize("speed", [3, 12, 25])
@pytest.mark.parametrize("name", ["date_palm", "banana", "fan_palm"])
def test_a_blade_stays_on_its_stalk(name, speed):
    tree = preset_tree(name)
    binding = tree.mesh.binding.take(tree.mesh.surface.part)
    moved = tree.position + tree.offsets(4.2, speed=speed)
    is_hinge = tree.is_leaf & (np.linalg.norm(tree.position - binding.hinge, axis=1) < 1e-4)
    for stem in np.flatnonzero(tree.skeleton.kind == StemKind.FROND)[::4]:
        rings = np.flatnonzero(binding.is_ring & (binding.stem == stem))
        sites, ring = np.unique(binding.site[rings], return_inverse=True)
        middles = np.array([moved[rings[ring == n]].mean(axis=0) for n in range(len(sites))])
        hinges = np.flatnonzero(is_hinge & (binding.stem == stem))
        stalk = np.transpose([np.interp(binding.site[hinges], sites, axis) for axis in middles.T])
        assert np.linalg.norm(moved[hinges] - stalk, axis=1).max() < 0.06


@pytest.mark.parametrize("name", WINGED)
def test_a_blade_bends_further_in_more_wind_and_keeps_its_size(name):
    tree = preset_tree(name)
    start, end = edges(tree.mesh.surface).T
    is_blade = np.isin(start, vertices_of(tree, FOLIAGE))
    start, end, leans = start[is_blade], end[is_blade], []
    for speed in (3, 12, 25):
        offsets = tree.offsets(4.2, speed=speed)
        before, after = (
            np.linalg.norm(points[start] - points[end], axis=1)
            for points in (tree.position, tree.position + offsets)
        )
        assert np.percentile(np.abs(after / before - 1), 90) < 0.15
        leans.append(offsets[start, 0].mean())
    assert 0 < 3 * leans[0] < leans[1] < leans[2] / 2


@pytest.mark.parametrize("name", FRONDED)
def test_the_leaf_area_is_what_the_film_mesh_shows(name):
    species = Species.load(name).changed(shape={"age": 0.3})
    tree = make_tree(species, detail="FILM")
    surface = tree.mesh.surface
    alpha = tile_alpha(foliage_atlas(species.leaf, "SUMMER"), SPRAYS[0])
    face = np.flatnonzero(surface.material == FOLIAGE)
    first, size = (np.cumsum(surface.face_size) - surface.face_size)[face], surface.face_size[face]
    corners = first[:, None] + np.minimum(np.arange(4), size[:, None] - 1)
    a, b, c, d = surface.position[surface.corner_vertex[corners.T]]
    area = np.linalg.norm(np.cross(c - a, d - b), axis=1) / 2
    u, v = np.random.default_rng(0).random((2, 200))
    weights = np.column_stack([(1 - u) * (1 - v), u * (1 - v), u * v, (1 - u) * v])
    column, row = (2 * len(alpha) * (weights @ surface.uv[corners])).astype(int).T
    shown = area @ (alpha[row, column] > 0.5).mean(axis=0)
    assert shown == pytest.approx(leaf_area(species, tree.skeleton), rel=0.25)


@pytest.mark.parametrize(
    ("name", "section", "key"), [("fan_palm", "life", "skirt"), ("date_palm", "bole", "leaf_bases")]
)
def test_more_of_the_trunk_is_clothed_on_request(name, section, key):
    bare, some, whole = (changed(name, section, key, share) for share in (0, 0.3, 1))
    assert not len(vertices_of(bare, TRIM))
    lowest = [tree.position[vertices_of(tree, TRIM), 2].min() for tree in (some, whole)]
    assert lowest[0] > 4 and -0.05 < lowest[1] < 1


@pytest.mark.parametrize("name", ["date_palm", "fan_palm"])
def test_fronds_stop_at_an_envelope_and_at_a_wall(name):
    species, free = Species.load(name), preset_tree(name).skeleton
    limit = 0.6 * free.position[:, 1].max()
    envelope = Envelope(box((-9, -9, -1), (9, limit, 20)))
    pruned = species.grow(1, Handwork(envelope=envelope))
    for tree in (pruned, beside(species, walls=Plane((0, 1, 0), limit))):
        assert tree.position[:, 1].max() < limit + 0.1
        assert tree.position[:, 1].min() < 0.8 * free.position[:, 1].min()


def test_a_bamboos_culms_stand_straight_below_and_arch_outwards_above():
    bamboo = Species.load("bamboo")
    bowed, straight = bamboo.grow(1), bamboo.changed(bole={"arch": 0}).grow(1)
    culms = slice(bamboo.trunk.count)
    np.testing.assert_allclose(bowed.length[culms], straight.length[culms], rtol=1e-6)
    assert bowed.tangent[bowed.base[culms] + 6, 2].min() > 0.9
    assert np.median(bowed.tangent[bowed.tip[culms], 2]) < 0.3
    far, near = (np.hypot(*t.position[t.tip[culms], :2].T) for t in (bowed, straight))
    assert (far > near).all()


def test_too_many_fronds_are_refused():
    crowded = Species.load("date_palm").changed(sprays={"reach": 20}, trunk={"count": 5})
    with pytest.raises(TooLargeError, match="fronds, and the limit"):
        crowded.grow(1)


@pytest.mark.parametrize("age", [0.3, 0.6, 1])
@pytest.mark.parametrize(
    ("name", "genus"), [("date_palm", "Phoenix"), ("fan_palm", "Washingtonia")]
)
def test_a_palm_is_in_proportion_for_its_height(name, genus, age):
    species = Species.load(name).changed(shape={"age": age})
    for seed in range(1, 6):
        tree = species.grow(seed)
        own = np.array([200 * girth_at(tree, 1.3), crown_width(tree), leaf_area(species, tree)])
        low, high = np.percentile(at_height(measured(genus), height_of(tree)), [10, 90], axis=0)
        assert ((low <= own) & (own <= high)).all(), (seed, low, own, high)


def with_own_leaf(name, leaf, detail):
    species = Species.load(name).changed(flowers={"amount": 0}, fruit={"amount": 0})
    specimen = Specimen(detail="CUSTOM", triangles=detail)
    recipe = Recipe(species, specimen, inputs=ArtistInputs(1, leaf=leaf))
    skeleton, mesher = recipe.grow(), recipe.make_mesher()
    return Tree(skeleton, mesh := mesher.mesh(skeleton), mesher.columns(skeleton, mesh))


def own_leaf():
    """A strap, a fifth as wide as it is long: 200 triangles of it, and its picture."""
    square = grid(51, 3)
    position = (square.position - (0.5, 0, 0)) * (0.2, 1, 1)
    pixels = np.zeros((50, 50, 4), np.float32)
    pixels[:, 20:30] = 1
    surface = replace(square, position=position, material=np.full(100, OWN_LEAF))
    return OwnOrgan(Picture(pixels, 1), surface)


@pytest.mark.parametrize("name", WINGED)
def test_an_own_leaf_is_each_whole_blade_and_bends_with_its_midrib(name):
    tree = with_own_leaf(name, own_leaf(), 40_000)
    skeleton, rows = tree.skeleton, vertices_of(tree, OWN_LEAF).reshape(-1, 51, 3)
    fronds = np.flatnonzero(skeleton.kind == StemKind.FROND)
    assert FOLIAGE not in tree.mesh.surface.material
    assert len(rows) == len(fronds)
    has_stalk = np.isin(fronds, tree.mesh.binding.stem[tree.mesh.binding.is_ring])
    length = skeleton.length[fronds] * (1 - Species.load(name).leaf.stalk * has_stalk)
    np.testing.assert_allclose(
        tree.position[rows[:, -1, 1]], skeleton.position[skeleton.tip[fronds]], atol=0.02
    )
    for speed, tolerance in ((0, 0.02), (12, 0.15)):
        blades = (tree.position + tree.offsets(4.2, speed=speed))[rows]
        np.testing.assert_allclose(path_length(blades[:, :, 1]), length, rtol=tolerance)
        np.testing.assert_allclose(path_length(blades[:, 25]), 0.2 * length, rtol=tolerance)


@pytest.mark.parametrize("name", WINGED)
def test_where_an_own_leaf_does_not_fit_its_picture_keeps_its_proportions(name):
    tree = with_own_leaf(name, own_leaf(), 2000)
    surface = tree.mesh.surface
    assert surface.triangles <= 2000
    assert OWN_LEAF not in surface.material
    corners = np.flatnonzero((surface.material == FOLIAGE).repeat(surface.face_size)).reshape(-1, 4)
    metres, uv = (
        np.linalg.norm(np.diff(each[:, :3], axis=1), axis=2)
        for each in (surface.position[surface.corner_vertex[corners]], surface.uv[corners])
    )
    across, along = (metres / uv).T
    assert np.median(across / along) == pytest.approx(1, abs=0.1)


def test_a_crowd_of_trunks_at_the_least_budget_keeps_blades_on_those_that_are_left():
    tree = make_tree(Species.load("banana").changed(trunk={"count": 20}), 1, 500)
    binding = tree.mesh.binding
    assert tree.mesh.surface.triangles <= 500
    assert FOLIAGE in tree.mesh.surface.material
    assert np.isin(ancestor_at(tree.skeleton, 0)[binding.stem], binding.stem[binding.is_ring]).all()


def test_at_the_least_budget_every_head_of_fans_keeps_some():
    tree = make_tree(Species.load("fan_palm").changed(trunk={"count": 3}), 1, 500)
    binding = tree.mesh.binding.take(tree.mesh.surface.part[vertices_of(tree, FOLIAGE)])
    assert set(ancestor_at(tree.skeleton, 0)[binding.stem]) == {0, 1, 2}
