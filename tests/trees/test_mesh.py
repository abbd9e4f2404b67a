import contextlib

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from acron_wind.core.parameters import Choice, Flag, Number
from acron_wind.errors import TooLargeError
from acron_wind.skeleton import StemKind
from acron_wind.trees import Species
from acron_wind.trees.meshing.slots import BARK
from acron_wind.trees.species.traits import SECTIONS
from acron_wind.trees.textures import BARK_ASPECT
from support.plants import PRESETS, edges, make_tree, preset_tree


def face_areas(points, surface):
    """(faces, 3) area vectors, from (corners, 3) points."""
    first = np.cumsum(surface.face_size) - surface.face_size
    a, b, c, d = (points[first + k % surface.face_size].astype(float) for k in range(4))
    return np.cross(c - a, d - b) / 2


def check_valid(tree):
    surface = tree.mesh.surface
    for values in (surface.position, surface.normal, surface.uv, tree.mesh.tint, *tree.columns):
        assert np.isfinite(values).all()
    assert np.isfinite(tree.offsets(3.3, np.s_[::17], speed=40, gust=1)).all()
    assert np.bincount(surface.corner_vertex, minlength=len(surface.position)).all()
    areas = face_areas(surface.position[surface.corner_vertex], surface)
    assert np.linalg.norm(areas, axis=1).min() > 0
    np.testing.assert_allclose(np.linalg.norm(surface.normal, axis=1), 1, atol=1e-3)
    # Only a blade of grass is a stem with no bark.
    stem = tree.mesh.binding.stem
    has_bark = np.isin(stem, stem[tree.mesh.binding.card == 0])
    assert (has_bark | (tree.skeleton.kind[stem] == StemKind.BLADE)).all()


@pytest.mark.parametrize("detail", ["MOBILE", "GAME", "FILM"])
@pytest.mark.parametrize("name", PRESETS)
def test_every_preset_gives_a_valid_mesh_within_its_budget(name, detail):
    tree = make_tree(Species.load(name), 2, detail)
    check_valid(tree)
    assert tree.mesh.surface.triangles <= {"MOBILE": 5_000, "GAME": 30_000}.get(detail, np.inf)
    assert tree.mesh.surface.triangles >= 100_000 * (detail == "FILM" and name != "palm")
    assert 0 < tree.is_leaf.mean() < 1


@pytest.mark.parametrize("name", PRESETS)
def test_bark_is_open_only_where_a_stem_starts_inside_its_parent(name):
    tree = preset_tree(name)
    pairs, counts = np.unique(np.sort(edges(tree.mesh.surface)), axis=0, return_counts=True)
    is_tube = tree.mesh.binding.is_ring[tree.mesh.surface.part]
    rim = pairs[(counts == 1) & is_tube[pairs[:, 0]]].ravel()
    stem = tree.mesh.binding.stem
    starts_a_child = (np.diff(stem, prepend=-1) != 0) & (tree.skeleton.level[stem] > 0)
    assert starts_a_child[tree.mesh.surface.part[rim]].all()
    assert counts.max() == 2


@pytest.mark.parametrize("name", PRESETS)
def test_bark_faces_outwards_with_square_texels_that_are_finer_on_young_wood(name):
    tree = preset_tree(name)
    surface, binding = tree.mesh.surface, tree.mesh.binding
    first = np.cumsum(surface.face_size) - surface.face_size
    area = face_areas(surface.position[surface.corner_vertex], surface)
    bark = (surface.material == BARK) & binding.is_ring[surface.part[surface.corner_vertex[first]]]
    assert ((area * surface.normal[surface.corner_vertex[first]]).sum(1) > 0)[bark].mean() > 0.97

    # A frond's stalk draws out one strip of the bark.
    bark &= (
        tree.skeleton.kind[binding.stem[surface.part[surface.corner_vertex[first]]]]
        != StemKind.FROND
    )
    corners = first[bark & (surface.face_size == 4), None] + np.arange(3)
    metres = np.diff(surface.position[surface.corner_vertex[corners]].astype(float), axis=1)
    tiles = np.diff(surface.uv[corners] * (1, BARK_ASPECT), axis=1)
    most, least = np.linalg.svd(np.linalg.pinv(metres) @ tiles, compute_uv=False).T
    weight = np.linalg.norm(np.cross(metres[:, 0], metres[:, 1]), axis=1)
    assert np.average(most / least < 1.5, weights=weight) > 0.85
    site = binding.site[surface.part[surface.corner_vertex[corners[:, 0]]]].astype(float)
    girth = tree.skeleton.sample(tree.skeleton.radius, site) / tree.skeleton.radius.max()
    old, young = np.median(least[girth > 0.6]), np.median(least[girth < 0.15])
    assert old * Species.load(name).bark.tile == pytest.approx(1, rel=0.5)
    assert 1.5 < young / old < 8


def value_of(spec):
    if isinstance(spec, Choice):
        return st.sampled_from(spec.options)
    if isinstance(spec, Flag):
        return st.booleans()
    if spec.whole:
        return st.integers(spec.low, spec.high)
    return st.sampled_from([spec.low, spec.high]) | st.floats(
        spec.low, spec.high, allow_subnormal=False
    )


def changes_to(*sections):
    return st.fixed_dictionaries(
        {
            name: st.fixed_dictionaries(
                {},
                optional={
                    key: value_of(spec)
                    for key, spec in SECTIONS[name].specs().items()
                    if isinstance(spec, Number | Choice | Flag)
                },
            )
            for name in sections
        }
    )


@settings(max_examples=120)
@given(
    st.sampled_from(PRESETS),
    changes_to("wind", "shape", "life", "trunk", "bole", "limbs", "branches", "twigs", "sprays"),
    st.integers(0, 2**31 - 1),
    st.sampled_from(["MOBILE", "GAME"]),
)
def test_any_slider_values_give_a_valid_mesh_or_a_refusal(name, changes, seed, detail):
    with contextlib.suppress(TooLargeError):
        check_valid(make_tree(Species.load(name).changed(**changes), seed, detail))


@settings(max_examples=30)
@given(changes_to("leaf", "bark"), st.sampled_from(["MOBILE", "GAME", "FILM"]))
def test_any_leaf_gives_a_valid_mesh(changes, detail):
    check_valid(make_tree(Species.load("bush").changed(shape={"age": 0.2}, **changes), 1, detail))


@settings(max_examples=30)
@given(changes_to("flowers", "fruit"), st.sampled_from(["MOBILE", "GAME"]))
def test_any_flowers_and_fruit_give_a_valid_mesh(changes, detail):
    out = {"amount": 0.5, "starts": 0, "ends": 1}
    changes = {name: out | values for name, values in changes.items()}
    check_valid(make_tree(Species.load("bush").changed(shape={"age": 0.4}, **changes), 1, detail))
