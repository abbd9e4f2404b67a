"""The painted and low-poly styles, without Blender."""

from colorsys import rgb_to_hsv
from functools import cache

import numpy as np
import pytest

from acron_wind.core.graphs import components
from acron_wind.errors import ParameterError
from acron_wind.trees import Species
from acron_wind.trees.meshers import mesher_for
from acron_wind.trees.meshing.slots import BARK, FOLIAGE
from acron_wind.trees.recipe import Recipe, Specimen
from acron_wind.trees.styles import leaf_image
from support.plants import Tree

HABITS = (
    *("oak", "spruce", "willow", "cypress", "bush", "bamboo", "hedge"),
    *("palm", "fan_palm", "fern", "reed"),
)
"""One of each form that the styles know."""


@cache
def grown(name, **shape):
    species = Species.load(name).changed(shape=shape)
    return species, species.grow(1)


@cache
def styled(name, style, detail="GAME", **shape):
    species, skeleton = grown(name, **shape)
    mesher = mesher_for(species, style)(species, detail)
    mesh = mesher.mesh(skeleton)
    return Tree(skeleton, mesh, mesher.columns(skeleton, mesh))


def facets(tree, material=FOLIAGE):
    """(faces, 3) vertices of a low-poly tree."""
    surface = tree.mesh.surface
    return surface.corner_vertex.reshape(-1, 3)[surface.material == material]


def welded(tree):
    """The foliage's points, its (faces, 3) of those, and the solid that each face is on."""
    points, corner = np.unique(tree.position[facets(tree).ravel()], axis=0, return_inverse=True)
    face = corner.reshape(-1, 3)
    solid = components(len(points), face[:, :2].ravel(), face[:, 1:].ravel())
    return points.astype(float), face, solid[face[:, 0]]


def colours(name, style, material=FOLIAGE):
    """The middle of each of the foliage's faces, and the texture's colour there."""
    surface, species = styled(name, style).mesh.surface, grown(name)[0]
    first = np.cumsum(surface.face_size) - surface.face_size
    uv, middle = (
        (np.add.reduceat(each, first) / surface.face_size[:, None])[surface.material == material]
        for each in (surface.uv, surface.position[surface.corner_vertex])
    )
    image = leaf_image(species.leaf, "SUMMER", style)
    column, row = (uv * image.shape[1::-1]).astype(int).T
    return middle, image[row, column]


@pytest.mark.parametrize("name", Species.presets())
def test_every_species_keeps_its_budget_in_both_styles(name):
    species, skeleton = grown(name)
    for style, budget in (("LOW_POLY", 100), ("LOW_POLY", 300), ("PAINTED", 500)):
        surface = mesher_for(species, style)(species, budget).mesh(skeleton).surface
        assert 0 < surface.triangles <= budget
        assert FOLIAGE in surface.material
        assert np.isfinite(surface.position).all()


@pytest.mark.parametrize("name", HABITS)
def test_low_poly_foliage_is_closed_flat_and_faces_outwards(name):
    tree = styled(name, "LOW_POLY")
    points, face, solid = welded(tree)
    edges = face[:, [0, 1, 1, 2, 2, 0]].reshape(-1, 2)
    assert set(map(tuple, edges)) == set(map(tuple, edges[:, ::-1]))
    assert (np.bincount(solid, np.linalg.det(points[face])) > 0).all()

    a, b, c = tree.position[facets(tree)].swapaxes(0, 1)
    true = np.cross(b - a, c - a)
    true /= np.linalg.norm(true, axis=1, keepdims=True)
    assert np.abs(tree.mesh.surface.normal[facets(tree)] - true[:, None]).max() < 0.01


@pytest.mark.parametrize("name", HABITS)
def test_solids_sway_in_a_gale_without_tearing(name):
    tree = styled(name, "LOW_POLY")
    rows = facets(tree)
    rest, moved = tree.position[rows], (tree.position + tree.offsets(3.1, speed=25))[rows]
    assert np.linalg.norm(moved - rest, axis=2).max() > 0.005 * rest[..., 2].max()
    _, first, same = np.unique(rest.reshape(-1, 3), axis=0, return_index=True, return_inverse=True)
    assert np.abs(moved.reshape(-1, 3) - moved.reshape(-1, 3)[first[same.ravel()]]).max() < 1e-4
    if grown(name)[0].leaf.length < 1:
        before, after = (np.linalg.norm(np.diff(each, axis=1), axis=2) for each in (rest, moved))
        np.testing.assert_allclose(after, before, atol=2e-3)


@pytest.mark.parametrize("name", ["oak", "willow", "bush", "acacia"])
def test_each_mass_holds_some_wood_even_in_a_gale(name):
    tree = styled(name, "LOW_POLY")
    solid, moved = welded(tree)[2], tree.position + tree.offsets(3.1, speed=25)
    wood = moved[np.unique(facets(tree, BARK))]
    for index in range(solid.max() + 1):
        # The solid angles of a closed surface add up to a whole sphere only from inside it.
        arms = moved[facets(tree)[solid == index]] - wood[:, None, None]
        a, b, c = np.moveaxis(arms / np.linalg.norm(arms, axis=3, keepdims=True), 2, 0)
        below = 1 + (a * b + b * c + c * a).sum(axis=2)
        angle = 2 * np.arctan2((a * np.cross(b, c)).sum(axis=2), below).sum(axis=1)
        assert angle.max() > 2 * np.pi


@pytest.mark.parametrize("style", ["PAINTED", "LOW_POLY"])
@pytest.mark.parametrize("name", ["oak", "spruce", "palm"])
def test_a_style_keeps_the_real_trees_size_and_its_trunks_frequency(name, style):
    real, tree = styled(name, "REAL", "MOBILE"), styled(name, style)
    np.testing.assert_allclose(np.ptp(tree.position, axis=0), np.ptp(real.position, axis=0), 0.25)
    assert set(tree.columns.bend_hertz[:, 0]) == set(real.columns.bend_hertz[:, 0])


def test_a_spruce_is_tiers_on_its_trunk_and_a_willow_hangs():
    def boxes(name):
        points, face, solid = welded(styled(name, "LOW_POLY"))
        each = [points[face[solid == index].ravel()] for index in range(solid.max() + 1)]
        return np.array([p.mean(axis=0) for p in each]), np.array([np.ptp(p, axis=0) for p in each])

    middle, size = boxes("spruce")
    assert (np.linalg.norm(middle[:, :2], axis=1) < 0.3 * size[:, 0]).all()
    assert np.corrcoef(middle[:, 2], size[:, 0])[0, 1] < -0.9
    slender = {name: np.median(np.divide(*boxes(name)[1].T[[2, 0]])) for name in ("willow", "oak")}
    assert slender["willow"] > 1.5 > 1 > slender["oak"]


@pytest.mark.parametrize("style", ["PAINTED", "LOW_POLY"])
def test_a_crown_goes_from_dark_and_cool_below_to_light_and_warm_on_top(style):
    middle, colour = colours("oak", style)
    assert (colour[:, 3] == 1).all()
    by_height = np.array_split(colour[np.argsort(middle[:, 2]), :3], 4)
    hue, _, value = np.array([rgb_to_hsv(*band.mean(axis=0)) for band in by_height]).T
    assert (np.diff(value) > 0).all()
    assert (np.diff(hue) < 0).all()


def test_painted_normals_follow_the_crown_and_not_the_cards():
    tree = styled("oak", "PAINTED")
    position, normal = tree.position[tree.is_leaf], tree.mesh.surface.normal[tree.is_leaf]
    for axis in range(3):
        assert np.corrcoef(position[:, axis], normal[:, axis])[0, 1] > 0.5


@pytest.mark.parametrize("style", ["PAINTED", "LOW_POLY"])
def test_a_bare_tree_is_all_wood_and_an_evergreen_keeps_its_leaves(style):
    assert set(styled("oak", style, "MOBILE", season="BARE").mesh.surface.material) == {BARK}
    assert FOLIAGE in styled("spruce", style, "MOBILE", season="BARE").mesh.surface.material


def test_only_low_poly_takes_a_budget_of_300():
    recipe = Recipe(grown("oak")[0], Specimen(style="LOW_POLY")).with_budget(300)
    assert Recipe.from_json(recipe.to_json()).make_mesher().budget == 300
    with pytest.raises(ParameterError, match="must be 500 to"):
        Recipe(recipe.species).with_budget(300).make_mesher()


@pytest.mark.parametrize("name", ["oak", "spruce", "willow", "bush"])
def test_a_low_poly_crown_moves_about_as_far_as_the_real_one(name):
    def motion(tree, speed):
        rows = np.random.default_rng(0).choice(np.flatnonzero(tree.is_leaf), 200)
        offsets = tree.offsets(3.7 * np.arange(8)[:, None, None], rows, speed=speed)
        return np.linalg.norm(offsets, axis=2).mean()

    real, tree = styled(name, "REAL"), styled(name, "LOW_POLY")
    assert 0.6 < motion(tree, 12) / motion(real, 12) < 1.3
    assert 0.8 < motion(tree, 25) / motion(real, 25) < 2


@pytest.mark.parametrize("name", ["oak", "birch"])
def test_a_lower_level_joins_some_masses_and_leaves_the_rest_where_they_are(name):
    def middles(detail):
        points, face, solid = welded(styled(name, "LOW_POLY", detail))
        return np.array([points[face[solid == n].ravel()].mean(axis=0) for n in np.unique(solid)])

    near, far = middles("GAME"), middles(600)
    gaps = np.linalg.norm(far[:, None] - near, axis=2).min(axis=1)
    assert len(far) < len(near)
    assert (gaps < 0.03 * near[:, 2].max()).sum() >= 2 * len(far) - len(near) > 0


@pytest.mark.parametrize("name", HABITS)
def test_each_solid_has_one_anchor_to_shrink_to_which_is_within_its_bounds(name):
    tree = styled(name, "LOW_POLY")
    rows, solid = facets(tree), welded(tree)[2]
    anchor = tree.mesh.binding.anchor[tree.mesh.surface.part]
    for index in range(solid.max() + 1):
        own = rows[solid == index].ravel()
        low, high = tree.position[own].min(axis=0), tree.position[own].max(axis=0)
        assert not np.ptp(anchor[own], axis=0).any()
        assert np.abs(anchor[own[0]].clip(low, high) - anchor[own[0]]).max() < 1e-4
