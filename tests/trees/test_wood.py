"""The wood from close up, measured on the mesh alone."""

import contextlib
from dataclasses import replace
from functools import cache

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from acron_wind.core.graphs import components
from acron_wind.errors import TooLargeError
from acron_wind.skeleton import StemEnd
from acron_wind.trees import Species, TreeMesher
from acron_wind.trees.growth.handwork import Handwork
from acron_wind.trees.growth.site import Site
from acron_wind.trees.growth.terrain import Terrain
from acron_wind.trees.meshing.bole import OwnBark
from acron_wind.trees.meshing.slots import BARK, TRIM
from support.plants import PRESETS, edges, skeleton_of

FEW_LEAVES = {"sprays": {"reach": 0}, "leaf": {"length": 0.9, "side_shoots": 0}}
SMOOTH = OwnBark(relief=np.zeros((4, 4)))
ROUND = {"flutes": 0, "burrs": 0, "knots": 0, "twist": 0}
OAK = Species.load("oak").changed(**FEW_LEAVES, life={"moss": 0, "dead_wood": 0})


class Wood:
    def __init__(self, species, detail="FILM", skeleton=None, seed=1, **options):
        self.skeleton = skeleton or species.grow(seed)
        self.mesh = TreeMesher(species, detail, **options).mesh(self.skeleton)
        self.surface = surface = self.mesh.surface
        self.position = surface.position.astype(float)
        self.stem = np.where(self.mesh.binding.is_ring, self.mesh.binding.stem, -1)[surface.part]
        self.edges = edges(surface)[self.stem[surface.corner_vertex] >= 0]

    def joined(self):
        """(stems,) whether edges lead from each to a trunk."""
        piece = components(len(self.position), *self.edges.T)
        on_trunk = np.isin(piece, piece[np.isin(self.stem, self.skeleton.generations[0])])
        return np.isin(np.arange(self.skeleton.stems), self.stem[on_trunk])

    def open_ends(self):
        """The vertices of edges that no face runs back along. No two may run the same way."""
        forward, back = (self.edges.astype(np.int64) @ way for way in ([2**32, 1], [1, 2**32]))
        assert len(np.unique(forward)) == len(forward)
        return np.unique(self.edges[~np.isin(forward, back)])

    def outline(self, height):
        """The azimuth and radius at which each of the trunk's edges passes this height."""
        a, b = self.position[self.edges[(self.stem[self.edges] == 0).all(axis=1)].T]
        a, b = (end[(a[:, 2] < height) & (b[:, 2] >= height)] for end in (a, b))
        x, y, _ = (a + (b - a) * ((height - a[:, 2]) / (b[:, 2] - a[:, 2]))[:, None]).T
        order = np.arctan2(y, x).argsort()
        return np.arctan2(y, x)[order], np.hypot(x, y)[order]


def pole(radius=0.4, end=StemEnd.TAPERED):
    path = np.linspace(0, 12, 25)[:, None] * [0, 0, 1]
    skeleton = skeleton_of([path], [np.full(25, radius)], [-1])
    return replace(skeleton, end=np.array([end], np.int8))


def fork(ratio, degrees):
    """A post with one limb, which leaves it towards +X, 3 m up."""
    t, angle = np.linspace(0, 1, 17)[:, None], np.radians(degrees)
    limb = [0, 0, 3] + 5 * t * [np.sin(angle), 0, np.cos(angle)]
    return skeleton_of(
        [8 * t * [0, 0, 1], limb], [np.full(17, 0.3), np.full(17, 0.3 * ratio)], [-1, 6]
    )


@cache
def film(name):
    return Wood(Species.load(name).changed(**FEW_LEAVES))


@pytest.mark.parametrize("name", [name for name in PRESETS if name != "palm"])
def test_at_film_detail_trunk_limbs_and_roots_are_one_closed_surface(name):
    wood = film(name)
    joined, skeleton = wood.joined(), wood.skeleton
    stands_clear = skeleton.length > 2.5 * skeleton.sample(skeleton.radius, skeleton.fork.clip(0))
    assert joined[
        (skeleton.level == 1) & stands_clear & (skeleton.is_limb | skeleton.is_root)
    ].all()
    assert not joined[wood.stem[wood.open_ends()]].any()


@settings(max_examples=8)
@given(st.sampled_from(PRESETS), st.integers(0, 999), st.floats(0.05, 2), st.floats(0, 2))
def test_no_tree_is_left_with_a_hole_in_its_fused_wood(name, seed, age, flare):
    life = {"roots": 1, "dead_wood": 1, "moss": 0}
    species = Species.load(name).changed(**FEW_LEAVES, life=life)
    with contextlib.suppress(TooLargeError):
        wood = Wood(species.changed(shape={"age": age}, trunk={"flare": flare}), seed=seed)
        assert np.isfinite(wood.position).all()
        assert not wood.joined()[wood.stem[wood.open_ends()]].any()


@pytest.mark.parametrize("degrees", [25, 50, 90, 115])
@pytest.mark.parametrize("ratio", [0.15, 0.5, 1.0])
def test_a_fork_is_a_smooth_sphere_that_keeps_close_to_its_two_stems(ratio, degrees):
    species = OAK.changed(bole=ROUND, trunk={"flare": 0})
    wood = Wood(species, skeleton=fork(ratio, degrees), own_bark=SMOOTH)
    surface = wood.surface
    assert len(surface.position) - len(surface.edge_vertex) + len(surface.face_size) == 2
    assert not len(wood.open_ends())

    point = wood.position[
        (wood.position[:, 2] > 0.5) & (np.linalg.norm(wood.position - [0, 0, 3], axis=1) < 3)
    ] - [0, 0, 3]
    way = np.array([np.sin(np.radians(degrees)), 0, np.cos(np.radians(degrees))])
    from_limb = np.linalg.norm(point - np.outer((point @ way).clip(0), way), axis=1) - 0.3 * ratio
    outside = np.minimum(np.hypot(*point.T[:2]) - 0.3, from_limb) / (0.3 * ratio)
    assert outside.min() > -0.15 and 0.03 < outside.max() < 0.45 + (1 - ratio)


@pytest.mark.parametrize("ratio", [0.3, 1.0])
def test_at_game_detail_a_collar_lands_with_its_parent_s_normal_colour_and_texture(ratio):
    species = OAK.changed(bole=ROUND, trunk={"flare": 0})
    wood = Wood(species, "GAME", fork(ratio, 50))
    surface, rim = wood.surface, wood.open_ends()
    x, y, z = wood.position[rim].T
    np.testing.assert_allclose(np.hypot(x, y), 0.3, rtol=0.01)
    assert (np.einsum("ij,ij->i", surface.normal[rim, :2], np.c_[x, y]) > 0.99 * 0.3).all()

    # On a plain post the texture is linear in height and in angle, but for whole tiles.
    uv = np.zeros((len(wood.position), 2))
    uv[surface.corner_vertex] = surface.uv
    post = np.flatnonzero((wood.stem == 0) & (np.abs(wood.position[:, 2] - 3.5) < 2))
    rise = np.polyfit(wood.position[post, 2], uv[post, 1], 1)
    wraps = round(2 * np.pi * 0.3 * rise[0] * 2)
    turns = np.arctan2(wood.position[:, 1], wood.position[:, 0]) / (2 * np.pi)
    expected = np.c_[uv[post[0], 0] + wraps * (turns[rim] - turns[post[0]]), np.polyval(rise, z)]
    underside = np.argsort(np.abs(rim - rim.mean() - 0.5))[: len(rim) // 4]
    np.testing.assert_allclose((uv[rim] - expected + 0.5)[underside] % 1, 0.5, atol=0.01)
    nearest = np.linalg.norm(wood.position[rim, None] - wood.position[post], axis=2).argmin(axis=1)
    np.testing.assert_allclose(wood.mesh.tint[rim], wood.mesh.tint[post[nearest]], atol=0.1)


@pytest.mark.parametrize("name", [name for name in PRESETS if name != "bush"])
def test_the_bark_has_no_seam_on_the_lower_trunk(name):
    wood = film(name)
    corner, uv = wood.surface.corner_vertex, wood.surface.uv
    any_uv = np.zeros((len(wood.position), 2))
    any_uv[corner] = uv
    z = wood.position[corner, 2]
    low = (wood.stem[corner] == 0) & (z > 0) & (z < 0.2 * wood.skeleton.length[0])
    np.testing.assert_allclose((uv - any_uv[corner] + 0.5)[low] % 1, 0.5, atol=2e-3)


@pytest.mark.parametrize("flare", [0.3, 1, 2])
@pytest.mark.parametrize("name", ["oak", "aspen", "palm"])
def test_a_foot_widens_with_its_flare_and_is_never_a_shelf(name, flare):
    species = Species.load(name).changed(bole=ROUND, trunk={"flare": flare})
    wood = Wood(species, skeleton=pole(), own_bark=SMOOTH)
    above = (wood.position[:, 2] > 0) & (wood.position[:, 2] < 6)
    assert wood.surface.normal[above, 2].max() < np.sin(np.radians(56))
    assert 1 + 0.7 * flare < wood.outline(0.001)[1].max() / 0.4 < 1 + 1.8 * flare


def test_flutes_wind_round_the_trunk_and_relief_roughens_its_outline():
    def outline(height, bark=SMOOTH, **bole):
        wood = Wood(
            OAK.changed(bole=ROUND | bole, trunk={"flare": 0}), skeleton=pole(), own_bark=bark
        )
        return np.interp(np.radians(np.arange(360)), *wood.outline(height), period=2 * np.pi)

    assert np.ptp(outline(2)) < 0.001
    straight, twisted = outline(2, flutes=1), outline(2, flutes=1, twist=20)
    assert np.ptp(straight) > 0.15 * 0.4
    np.testing.assert_allclose(np.roll(straight, 40), twisted, atol=0.004)
    assert 0.008 < np.ptp(outline(1, OwnBark())) < 0.06


def test_an_own_bark_keeps_its_proportions_and_gives_its_own_relief():
    species = OAK.changed(bole=ROUND, trunk={"flare": 0})
    spans = []
    for aspect in (0.5, 3):
        relief = 0.02 * np.sin(2 * np.pi * np.arange(96) / 96) * np.ones((40, 1))
        wood = Wood(species, skeleton=pole(), own_bark=OwnBark(aspect, relief))
        spans.append(np.ptp(wood.surface.uv[:, 1]) * aspect)
        wraps = round(float(np.ptp(wood.surface.uv[:, 0])))
        assert np.ptp(wood.outline(1)[1]) == pytest.approx(0.04 * 2 * np.pi * 0.4 / wraps, rel=0.05)
    assert spans[0] == pytest.approx(spans[1])


def test_more_burrs_and_knots_leave_the_others_where_they_were():
    def bumps(amount):
        bole = ROUND | {"burrs": amount, "knots": amount}
        wood = Wood(OAK.changed(bole=bole, trunk={"flare": 0}), skeleton=pole(), own_bark=SMOOTH)
        return np.hypot(*wood.position.T[:2]) > 0.42

    few, many = bumps(0.3), bumps(0.9)
    assert 0 < 1.5 * few.sum() < many.sum()
    assert many[few].mean() > 0.97


@pytest.mark.parametrize("detail", ["GAME", "FILM"])
def test_only_a_veteran_with_dead_wood_is_hollow_and_it_opens_to_the_front(detail):
    def narrowest(age, dead_wood):
        species = OAK.changed(shape={"age": age}, life={"dead_wood": dead_wood}, bole={"hollow": 1})
        azimuth, radius = Wood(species, detail, pole(0.8)).outline(1.1)
        return radius.min() / 0.8, azimuth[radius.argmin()]

    assert narrowest(1, 1)[0] > 0.8 and narrowest(2, 0)[0] > 0.8
    depth, azimuth = narrowest(2, 1)
    assert depth < 0.6 and abs(azimuth + np.pi / 2) < 0.9


@pytest.mark.parametrize("detail", ["MOBILE", "FILM"])
def test_a_sawn_end_is_flat_end_grain_and_a_broken_one_is_splintered(detail):
    sawn, broken = (
        Wood(OAK.changed(bole=ROUND), detail, pole(end=end))
        for end in (StemEnd.SAWN, StemEnd.BROKEN)
    )
    face = sawn.surface.corner_vertex[
        (sawn.surface.material == TRIM).repeat(sawn.surface.face_size)
    ]
    np.testing.assert_allclose(sawn.position[face, 2], 12, atol=1e-4)
    assert np.hypot(*sawn.position[face].T[:2]).max() == pytest.approx(0.36, abs=0.01)
    assert (broken.surface.material == BARK).all()
    assert broken.position[broken.position[:, 2] > 12, 2].std() > 0.05
    assert not len(sawn.open_ends()) and not len(broken.open_ends())


@pytest.mark.parametrize(("slope", "drop"), [(0, 0), (0.45, 0), (-0.3, 0.5)])
@pytest.mark.parametrize("name", ["oak", "spruce", "palm"])
def test_roots_and_foot_follow_the_ground_and_end_under_it(name, slope, drop):
    def ground(points):
        return slope * points[:, 0] - drop

    terrain = Terrain(np.array([[-20.0] * 2, [20.0] * 2]) * slope - drop, 20.0)
    species = Species.load(name).changed(**FEW_LEAVES, life={"roots": 1})
    skeleton = species.grow(1, Handwork(site=Site(1, terrain)))
    wood, radius = Wood(species, "GAME", skeleton, terrain=terrain), skeleton.radius[0]
    roots, lift = np.flatnonzero(skeleton.is_root), wood.position[:, 2] - ground(wood.position)
    tips = skeleton.position[skeleton.tip[roots]]
    assert (tips[:, 2] + skeleton.radius[skeleton.tip[roots]] < ground(tips)).all()
    on_root = np.isin(wood.stem, roots) & (np.hypot(*wood.position.T[:2]) > radius)
    assert 0.25 < (lift[on_root] > 0).mean() < 0.9
    assert lift[on_root].max() < 1.6 * radius
    assert (lift[wood.surface.part <= 1] < 0).all()


def test_more_roots_reach_further_and_move_nothing_else():
    none, some, most = (OAK.changed(life={"roots": roots}).grow(1) for roots in (0, 0.4, 1))
    assert not none.is_root.any()
    assert np.isin(some.key, most.key).all()
    assert most.length[most.is_root].sum() > 1.5 * some.length[some.is_root].sum()
    np.testing.assert_array_equal(most.position[: len(none.position)], none.position)
