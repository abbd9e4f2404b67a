import bpy
import numpy as np
import pytest

from acron_wind.blender.plant.columns import read_columns
from acron_wind.blender.plant.levels import are_current, making_levels
from acron_wind.blender.plant.model import Plant
from acron_wind.blender.plant.studio import add_object, cycles_scene, remove_scene, rendered
from acron_wind.trees.meshing.detail import lower_budgets
from support.forests import scatter_own
from support.gltf import Glb
from support.owned import select
from support.plants import PRESETS
from support.scene import evaluated, furthest, grow, positions

operators = bpy.ops.acron_wind


def triangles(tree):
    return len(tree.data.loop_triangles)


def level_meshes(tree):
    return [level.mesh for level in Plant(tree).made_levels]


def coverage(mesh, size):
    """The share of a frame that Cycles finds covered, from four directions and their opposites."""
    scene = cycles_scene((480, 120), samples=2)
    scene.render.film_transparent, scene.cycles.max_bounces = True, 0
    scene.camera.data.type, scene.camera.data.ortho_scale = "ORTHO", 4 * size
    scene.camera.location, scene.camera.rotation_euler = (
        (1.5 * size, -99, size / 2),
        (np.pi / 2, 0, 0),
    )
    for view in range(4):
        copy = add_object(scene, mesh)
        copy.location.x, copy.rotation_euler.z = view * size, view * np.pi / 4
    alpha = rendered(scene)[..., 3]
    remove_scene(scene, keep=[mesh])
    return alpha.reshape(120, 4, 120).mean(axis=(0, 2))


@pytest.mark.parametrize(
    ("name", "season", "detail"),
    [
        *((name, "SUMMER", "GAME") for name in PRESETS),
        *((name, "SUMMER", "MOBILE") for name in PRESETS),
        ("oak", "BARE", "GAME"),
        ("maple", "BARE", "FILM"),
        ("fir", "SUMMER", "FILM"),
        ("birch", "BARE", "FILM"),
        ("ash", "AUTUMN", "FILM"),
    ],
)
def test_mesh_levels_keep_the_coverage_of_the_first(name, season, detail):
    tree = grow(name, detail=detail)
    tree.acron_wind.season = season
    size = 1.1 * max(
        2 * np.linalg.norm(positions(tree.data)[:, :2], axis=1).max(),
        np.ptp(positions(tree.data)[:, 2]),
    )
    first = coverage(tree.data, size)
    for budget in lower_budgets(triangles(tree)):
        tree.acron_wind.triangles, tree.acron_wind.detail = budget, "CUSTOM"
        assert 0.75 * budget < triangles(tree) <= budget
        np.testing.assert_allclose(
            coverage(tree.data, size) / first, 1, atol=0.1, err_msg=str(budget)
        )


def trunk_top(tree, frame):
    """Its offset, for each metre of its height. An impostor's top is above the trunk's."""
    rest, (wind0, *_) = positions(tree.data), read_columns(tree.data)
    trunk = np.flatnonzero((wind0[:, 3] == 0) & (wind0[:, 2] == 0))
    top = trunk[(rest[trunk, 2] - 0.01 * np.abs(rest[trunk, 0] + 0.3 * rest[trunk, 1])).argmax()]
    return (evaluated(tree, frame) - rest)[top, :2] / rest[top, 2]


def test_a_chain_sways_as_one_follows_the_wood_and_spares_edits():
    tree = grow("aspen")
    operators.make_levels()
    levels = [level.obj for level in Plant(tree).made_levels]
    assert [level.name for level in levels] == [f"Aspen_LOD{n}" for n in (1, 2, 3)]
    assert [triangles(level) for level in levels] == sorted(map(triangles, levels), reverse=True)
    assert triangles(levels[-1]) == 108

    tree.acron_wind.wood_stiffness = 3
    modes = set(map(bytes, read_columns(tree.data).wind3[:, :2]))
    for level in levels:
        level.location.x = 0
        assert set(map(bytes, read_columns(level.data).wind3[:, :2])) <= modes
        for frame in (5, 300):
            assert furthest(trunk_top(level, frame)[None], trunk_top(tree, frame)[None]) < 1e-4

    levels[1].data.vertices[0].co.x += 1
    levels[0].data.materials[0] = bpy.data.materials.new("Mine")
    borrowed = bpy.data.objects.new("Borrowed", levels[2].data)
    images = len(bpy.data.images)
    operators.make_levels()
    assert triangles(borrowed) == 108
    assert {obj.name for obj in tree.children} == {
        "Aspen_LOD1 (edited)",
        "Aspen_LOD2 (edited)",
        *(f"Aspen_LOD{n}" for n in (1, 2, 3)),
    }
    operators.remove_levels()
    assert len(bpy.data.images) == images
    assert len(tree.children) == 2


@pytest.mark.parametrize("made", [False, True])
def test_an_export_takes_a_fresh_chain_and_a_collider(tmp_path, made):
    tree = grow("palm", detail="MOBILE")
    if made:
        operators.make_levels()
        bpy.ops.object.select_all(action="SELECT")
    tree.acron_wind.height, tree.location.y = 6, 2
    before = [list(data) for data in (bpy.data.objects, bpy.data.meshes, bpy.data.materials)]
    operators.export(filepath=str(tmp_path / "palm.glb"), lods=True)
    assert [
        list(data) for data in (bpy.data.objects, bpy.data.meshes, bpy.data.materials)
    ] == before

    glb = Glb(tmp_path / "palm.glb")
    nodes = {node["name"]: node for node in glb.json["nodes"]}
    assert set(nodes) == {"Palm_LOD0", "Palm_LOD1", "Palm_LOD2", "UCX_Palm_00"}
    assert all(node["translation"] == [0, 0, -2] for node in nodes.values())
    heights = [glb.positions(nodes[f"Palm_LOD{n}"]["mesh"])[:, 2].max() for n in range(3)]
    np.testing.assert_allclose(heights, tree.dimensions.z, rtol=0.1)

    hull = glb.json["meshes"][nodes["UCX_Palm_00"]["mesh"]]["primitives"][0]
    a, b, c = glb.positions(nodes["UCX_Palm_00"]["mesh"])[
        glb.accessor(hull["indices"]).reshape(-1, 3).T
    ]
    outwards = np.cross(b - a, c - a)
    outwards /= np.linalg.norm(outwards, axis=1)[:, None]
    wood = np.unique([v for f in tree.data.polygons if not f.material_index for v in f.vertices])
    bark = positions(tree.data)[wood[read_columns(tree.data).level[wood] == 0]]
    bark = bark[(bark[:, 2] > 0.8) & (bark[:, 2] < 5)]
    assert 0.06 > ((bark[:, None] - a) * outwards).sum(axis=2).max() > -0.06


def test_the_trees_modifiers_reach_every_level_and_take_the_anchors_along(tmp_path):
    tree = grow("palm", detail="MOBILE")
    tree.acron_wind.dead_wood = 0  # A dead frond is one long card.
    tree.modifiers.new("Row", "ARRAY").relative_offset_displace = (3, 0, 0)
    operators.export(filepath=str(tmp_path / "row.glb"), lods=True, collider=False)
    glb = Glb(tmp_path / "row.glb")
    assert min(np.ptp(glb.positions(mesh)[:, 0]) for mesh in range(3)) > 25
    wind0, wind1, _, _ = glb.columns()
    arms = np.linalg.norm(glb.positions() - wind1[:, :3], axis=1)
    assert arms[wind0[:, 2] == 1].max() < 2


@pytest.mark.usefixtures("small_impostors")
def test_every_selected_tree_gets_levels_and_linked_duplicates_share_theirs():
    bush, fern, unselected = (grow(name, detail="MOBILE") for name in ("bush", "fern", "bush"))
    twin, repainted = bush.copy(), bush.copy()
    for place, obj in enumerate((twin, repainted), start=1):
        bpy.context.collection.objects.link(obj)
        obj.location.y = 5 * place
    repainted.material_slots[0].link = "OBJECT"
    repainted.material_slots[0].material = fern.data.materials[0]
    trees = bush, fern, twin, repainted
    select(*trees)

    before = [len(data) for data in (bpy.data.objects, bpy.data.meshes, bpy.data.images)]
    steps = making_levels(Plant.among(trees))
    next(step for step in steps if step.startswith("plant 4 of 4"))
    steps.close()
    assert [len(data) for data in (bpy.data.objects, bpy.data.meshes, bpy.data.images)] == before

    operators.make_levels()
    assert [are_current(Plant(obj)) for obj in (*trees, unselected)] == [True] * 4 + [False]
    assert level_meshes(twin) == level_meshes(bush)
    assert level_meshes(repainted)[0].materials[0] == fern.data.materials[0]
    assert level_meshes(bush)[0].materials[0] == bush.data.materials[0]
    twin.data = twin.data.copy()
    twin.acron_wind.wood_stiffness /= 4
    for tree in (bush, twin):
        hertz = {read_columns(mesh).wind3[0, 0] for mesh in (tree.data, *level_meshes(tree))}
        assert len(hertz) == 1
    twin.data, single = bush.data, twin.data
    bpy.data.meshes.remove(single)
    operators.remove_levels()
    assert [len(data) for data in (bpy.data.objects, bpy.data.meshes, bpy.data.images)] == before


@pytest.mark.usefixtures("small_impostors")
def test_a_forest_takes_the_levels_that_its_tree_has_and_keeps_them_when_those_go():
    bush = grow("bush", detail="MOBILE")
    operators.make_levels()
    made, images = level_meshes(bush), len(bpy.data.images)
    forest = scatter_own(bush, 3, variants=1)
    assert (level_meshes(forest.prototypes[0]), len(bpy.data.images)) == (made, images)
    select(bush)
    operators.remove_levels()
    assert (level_meshes(forest.prototypes[0]), forest.why_stale()) == (made, "")
    bush.acron_wind.height *= 2
    forest.update_prototypes()
    assert np.ptp(positions(level_meshes(forest.prototypes[0])[0])[:, 2]) == pytest.approx(
        bush.dimensions.z, rel=0.1
    )
    assert not [obj.name for obj in bpy.data.objects if "edited" in obj.name]
