import contextlib

import numpy as np
import pytest
from mathutils.bvhtree import BVHTree

from acron_wind.core.parameters import Number
from acron_wind.errors import TooLargeError
from acron_wind.skeleton import OrganKind
from acron_wind.trees import Species
from acron_wind.trees.meshing.slots import BARK, TRIM
from acron_wind.trees.species.traits import SECTIONS
from acron_wind.trees.textures.trim import end_grain_uv, trim_sheet
from support.plants import PRESETS, make_tree

NO_LEAVES = {"reach": 0, "size": 0.2}


def covered(name, detail="GAME", **life):
    species = Species.load(name).changed(life={"moss": 0, "dead_wood": 0, "coconuts": 0} | life)
    return make_tree(species.changed(sprays=NO_LEAVES) if detail == "FILM" else species, 1, detail)


def vertices_of(tree, material):
    surface = tree.mesh.surface
    return np.unique(
        surface.corner_vertex[(surface.material == material).repeat(surface.face_size)]
    )


def organ_of(tree, vertices):
    return tree.mesh.binding.organ[tree.mesh.surface.part[vertices]]


def heights_over_bark(tree, position, vertices):
    """Over each one's own stem, by Blender's search. Below 0 is inside."""
    surface, heights = tree.mesh.surface, np.zeros(len(vertices))
    stem, first = tree.mesh.binding.stem[surface.part], np.cumsum(surface.face_size)
    first -= surface.face_size
    host = np.where(surface.material == BARK, stem[surface.corner_vertex[first]], -1)
    for own in np.unique(stem[vertices]):
        corners = [np.arange(surface.face_size[f]) + first[f] for f in np.flatnonzero(host == own)]
        used, faces = np.unique(surface.corner_vertex[np.concatenate(corners)], return_inverse=True)
        faces = [face.tolist() for face in np.split(faces, np.cumsum([*map(len, corners)])[:-1])]
        search = BVHTree.FromPolygons(position[used].tolist(), faces)
        for row in np.flatnonzero(stem[vertices] == own):
            on, out, _, gap = search.find_nearest(point := position[vertices[row]])
            heights[row] = np.sign((point - on) @ out) * gap
    return heights


def texels(uv):
    image = trim_sheet().colour
    column, row = (uv * len(image)).astype(int).T
    return image[row, column]


@pytest.mark.parametrize("name", [name for name in PRESETS if name != "palm"])
def test_a_game_preset_needs_no_third_material(name):
    assert TRIM not in make_tree(Species.load(name), 1, "MOBILE").mesh.surface.material


@pytest.mark.parametrize("amount", [0.01, 0.3, 1])
@pytest.mark.parametrize("name", ["oak", "spruce", "palm"])
def test_cover_keeps_to_any_budget(name, amount):
    life = dict.fromkeys(("ivy", "moss", "dead_wood", "coconuts"), amount)
    for budget in (500, 2000, 30_000):
        tree = covered(name, budget, **life)
        surface = tree.mesh.surface
        assert surface.triangles <= budget
        assert np.isfinite(surface.position).all()
        np.testing.assert_allclose(np.linalg.norm(surface.normal, axis=1), 1, atol=1e-3)
        assert 0 <= tree.mesh.tint.min() <= tree.mesh.tint.max() <= 1
    assert TRIM in surface.material


@pytest.mark.parametrize("seed", range(24))
def test_any_tree_with_any_cover_gives_a_valid_mesh_or_a_refusal(seed):
    random, changes = np.random.default_rng(seed), {}
    for section in ("shape", "trunk", "limbs", "life"):
        numbers = {k: s for k, s in SECTIONS[section].specs().items() if isinstance(s, Number)}
        changes[section] = {
            key: spec.low if spec.whole else random.choice([*(spec.soft or (spec.low, spec.high))])
            for key, spec in numbers.items()
            if random.random() < (0.9 if section == "life" else 0.25)
        }
    species = Species.load(random.choice([*PRESETS, "palm"])).changed(**changes)
    with contextlib.suppress(TooLargeError):
        tree = make_tree(species, seed, 8000)
        surface = tree.mesh.surface
        assert surface.triangles <= 8000
        assert np.isfinite(tree.position + tree.offsets(1.0, speed=30)).all()
        is_trim = np.isin(surface.edge_vertex[:, 0], vertices_of(tree, TRIM))
        ends = surface.position[surface.edge_vertex[is_trim]]
        assert np.linalg.norm(ends[:, 0] - ends[:, 1], axis=1).all()


def test_more_ivy_climbs_higher_and_is_evergreen():
    tops = []
    for amount in (0.1, 0.4, 1):
        tree = covered("oak", ivy=amount)
        tops.append(tree.position[vertices_of(tree, TRIM), 2].max())
    assert tops[0] < 3 < tops[1] < 0.6 * tops[2]
    winter = Species.load("oak").changed(shape={"season": "BARE"}, life={"ivy": 1, "moss": 0})
    bare = make_tree(winter)
    assert bare.is_leaf[vertices_of(bare, TRIM)].sum() > 4000


def test_ivy_leaves_face_outwards_and_hang_from_their_stalks():
    tree = covered("pine", "FILM", ivy=0.3)
    trim = vertices_of(tree, TRIM)
    leaves = trim[tree.is_leaf[trim]].reshape(-1, 4)
    corners, row = tree.position[leaves], tree.mesh.surface.part[leaves[:, 0]]
    np.testing.assert_allclose(corners[:, 0], tree.mesh.binding.anchor[row], atol=1e-4)
    midrib = corners[:, 3] - corners[:, 0]
    assert 0.08 < np.median(np.linalg.norm(midrib, axis=1)) < 0.2
    assert (midrib[:, 2] < 0).mean() > 0.85
    facing = np.cross(corners[:, 1] - corners[:, 2], midrib)
    assert ((facing * (corners[:, 0] - tree.mesh.binding.hinge[row])).sum(1) > 0).mean() > 0.95


def test_moss_lies_on_the_bark_and_prefers_the_foot_the_north_and_upper_sides():
    tree = covered("oak", "FILM", moss=0.6, roots=0)
    surface, trim = tree.mesh.surface, vertices_of(tree, TRIM)
    height = heights_over_bark(tree, tree.position, trim[::7])
    assert np.percentile(height, 12) > -0.005
    assert np.percentile(height, 95) < 0.08

    is_trim = (surface.material == TRIM).repeat(surface.face_size)
    red, green, blue, alpha = texels(surface.uv[is_trim]).T
    is_moss = blue < 0.6 * green
    vertex = surface.corner_vertex[is_trim]
    level = tree.skeleton.level[tree.mesh.binding.stem[surface.part[vertex]]]
    normal, z = surface.normal[vertex], tree.position[vertex, 2]
    moss, lichen = (alpha > 0.5) & is_moss, (alpha > 0.5) & ~is_moss
    assert normal[moss & (level == 1), 2].mean() > 0.15
    assert normal[moss, 1].mean() > 0.1 > -0.1 > normal[lichen, 1].mean()
    assert np.median(z[lichen]) > np.median(z[moss])
    assert (moss & (z < 0.5)).any()
    assert (green[moss] > 0.8 * red[moss]).all()


@pytest.mark.parametrize("detail", ["GAME", "FILM"])
def test_moss_and_vines_stay_on_the_bark_in_a_storm(detail):
    tree = covered("ash", detail, moss=1, ivy=1)
    trim = vertices_of(tree, TRIM)
    clinging = trim[~tree.is_leaf[trim]][::11]
    offsets = tree.offsets(2.0, speed=40, gust=1)
    assert np.linalg.norm(offsets[clinging], axis=1).max() > 0.5
    at_rest = heights_over_bark(tree, tree.position, clinging)
    blown = heights_over_bark(tree, tree.position + offsets, clinging)
    assert np.percentile(np.abs(np.abs(blown) - np.abs(at_rest)), 99) < 0.005


@pytest.mark.parametrize("detail", ["MOBILE", "GAME", "FILM"])
def test_a_palm_has_fruit_and_a_dead_skirt_under_its_crown(detail):
    tree = covered("palm", detail, coconuts=0.6, dead_wood=0.5)
    trim, skeleton = vertices_of(tree, TRIM), tree.skeleton
    organ, z = organ_of(tree, trim), tree.position[trim, 2]
    crown = skeleton.position[skeleton.base[skeleton.is_limb], 2].min()
    assert np.abs(z[organ == OrganKind.FRUIT] - crown).max() < 1
    assert 0 < z[organ == OrganKind.LEAF].min() < crown - 2
    assert (organ == OrganKind.NONE).any()
    assert TRIM not in covered("palm", detail).mesh.surface.material


def test_the_sawn_face_is_opaque_wood_with_bark_at_its_rim():
    angle = np.linspace(0, 2 * np.pi, 90)
    ring = np.column_stack([np.cos(angle), np.sin(angle)])
    wood, rim = (texels(end_grain_uv(radius * ring)) for radius in (0.8, 1.0))
    assert wood[:, 3].min() == rim[:, 3].min() == 1
    assert wood[:, :3].mean() > 2 * rim[:, :3].mean()
