"""Where sprays grow, and the shoots and leaves that are modelled for them."""

from dataclasses import replace

import numpy as np
import pytest

from acron_wind.core.arrays import area_vectors, norm, ragged, starts, unit
from acron_wind.skeleton import Organs, Skeleton, StemEnd, StemKind
from acron_wind.trees import Species
from acron_wind.trees.growth.foliage import with_foliage
from acron_wind.trees.meshing.canopy import OwnOrgan, plan_canopy
from acron_wind.trees.meshing.slots import FOLIAGE
from acron_wind.trees.species.leaf import Leaf
from acron_wind.trees.textures import foliage_atlas
from acron_wind.trees.textures.spray import lay_out
from support.leaf_area import leaf_area
from support.plants import PRESETS

BUSH = Species.load("bush").changed(sprays={"first_level": 3})


def stems(*rows):
    """A skeleton of straight stems, each (base, tip, fork, kind)."""
    base, tip, fork, kind = map(np.array, zip(*rows, strict=True))
    position = np.stack([base, tip], axis=1).reshape(-1, 3).astype(float)
    first, key = 2 * np.arange(len(rows) + 1), np.arange(len(rows), dtype=np.uint64)
    return Skeleton(position, np.full(len(position), 0.02), first, fork, key, kind=np.int8(kind))


TRUNK = (0, 0, 0), (0, 0, 1), -1.0, StemKind.WOOD
LIMB = (0, 0, 0.2), (1, 0, 0.05), 0.2, StemKind.WOOD


def leaf_triangles(surface):
    """(triangles, 3) corners."""
    face, rank = ragged((surface.face_size - 2) * (surface.material == FOLIAGE))
    return starts(surface.face_size)[face, None] + np.stack([0 * rank, rank + 1, rank + 2], axis=1)


def test_roots_and_dead_stems_change_nothing_in_the_foliage():
    root = (0, 0, 0), (1, 0, -3), -1.0, StemKind.ROOT
    stub = (0.5, 0, 0.125), (0.5, 0, 4), 2.5, StemKind.DEAD
    plain = with_foliage(stems(TRUNK, LIMB), BUSH).organs
    aged = with_foliage(stems(TRUNK, LIMB, root, stub), BUSH).organs
    assert len(plain) > 2
    for name in ("site", "direction", "size", "mass"):
        np.testing.assert_allclose(getattr(aged, name), getattr(plain, name))


@pytest.mark.parametrize("end", [StemEnd.SAWN, StemEnd.BROKEN])
def test_a_stub_keeps_its_side_sprays_and_has_none_at_its_end(end):
    whole = stems(TRUNK, LIMB)
    stub = replace(whole, end=np.array([StemEnd.TAPERED, end], np.int8))
    before, after = (with_foliage(skeleton, BUSH).organs for skeleton in (whole, stub))
    assert before.site[0] == whole.tip[1]
    np.testing.assert_array_equal(after.key, before.key[1:])


@pytest.mark.parametrize("detail", ["MOBILE", "FILM"])
def test_a_tree_that_bears_nothing_still_meshes(detail):
    dead = stems((*TRUNK[:3], StemKind.DEAD), (*LIMB[:3], StemKind.DEAD))
    stump = replace(stems(TRUNK), end=np.array([StemEnd.SAWN], np.int8))
    species = BUSH.changed(sprays={"reach": 0})
    for skeleton in (dead, stump):
        bare = with_foliage(skeleton, species)
        assert (len(bare.organs), leaf_area(species, bare)) == (0, 0)
        surface = species.make_mesher(detail).mesh(bare).surface
        assert surface.triangles > 0
        assert FOLIAGE not in surface.material


@pytest.mark.parametrize("name", ["bush", "palm", "pine"])
def test_leaf_area_is_what_the_film_mesh_shows(name):
    species = Species.load(name).changed(shape={"age": 0.3}, leaf={"curl": 0, "resolution": "1K"})
    skeleton = species.grow(1)
    surface = species.make_mesher("FILM").mesh(skeleton).surface
    corners = leaf_triangles(surface).repeat(4, axis=0)
    share = np.random.default_rng(0).dirichlet(np.ones(3), len(corners))
    alpha = foliage_atlas(species.leaf, "SUMMER").colour[..., 3]
    column, row = (np.einsum("tc,tck->kt", share, surface.uv[corners]) * len(alpha)).astype(int)
    area = norm(area_vectors(surface.position, surface.corner_vertex[corners])) / 4
    shown = area[alpha[row, column] > 0.5].sum()
    assert leaf_area(species, skeleton) == pytest.approx(shown, rel=0.06)


@pytest.mark.parametrize("name", sorted(set(PRESETS) - {"pine"}))
def test_modelled_leaves_are_flat_only_without_curl(name):
    def creases(species):
        """Degrees between each leaf's first triangle and its last."""
        found = []
        for template in plan_canopy(species, OwnOrgan(), Organs.none(), 0).templates:
            surface = template.surface
            triangles = surface.corner_vertex[leaf_triangles(surface)]
            normal, part = (
                unit(area_vectors(surface.position, triangles)),
                surface.part[triangles[:, 0]],
            )
            for leaf in np.unique(part):
                found.append((normal[part == leaf] @ normal[part == leaf].T).min())
        return np.degrees(np.arccos(np.clip(found, -1, 1)))

    species = Species.load(name)
    assert creases(species.changed(leaf={"curl": 0})).max() < 1
    assert np.median(creases(species)) > 15


@pytest.mark.parametrize("seed", range(30))
def test_any_spray_is_finite_and_its_leaves_grow_from_its_shoots(seed):
    random, values = np.random.default_rng(seed), {}
    for name in ("length", "spacing", "angle", "side_shoots", "spray_width", "variety", "cluster"):
        spec = Leaf.specs()[name]
        value = random.choice([spec.low, random.uniform(spec.low, spec.high) / 2 + spec.low / 2])
        values[name] = round(value) if spec.whole else float(value)
    spray = lay_out(Leaf(opposite=bool(seed % 2), **values), seed)
    assert all(np.isfinite(values).all() for values in vars(spray).values())
    along, way = spray.shoot_tip - spray.shoot_base, spray.leaf_base[:, None] - spray.shoot_base
    share = ((way * along).sum(axis=2) / (along**2).sum(axis=1)).clip(0, 1)
    assert norm(way - along * share[..., None]).min(axis=1).max(initial=0) < 1e-6


@pytest.mark.parametrize("length", [0.04, 0.5, 0.7, 0.85, 0.99, 1])
def test_a_spray_has_leaves_however_long_they_are(length):
    assert all(len(lay_out(Leaf(length=length), variant).leaf_key) for variant in range(4))


def test_leaves_of_a_rosette_grow_close_together():
    def nearest(cluster):
        base = lay_out(Leaf(length=0.08, cluster=cluster), 0).leaf_base
        return np.median(np.sort(norm(base[:, None] - base), axis=1)[:, 2])

    assert nearest(5) < 0.4 * nearest(1)
