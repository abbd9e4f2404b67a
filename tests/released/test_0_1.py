"""Files that 0.1 saved, against what it showed of them. See scripts/in_blender/save_release.py.

Never save these files again.
"""

import json
import shutil
import tomllib
from dataclasses import asdict
from pathlib import Path

import bpy
import numpy as np
import pytest

from acron_wind.blender import Forest
from acron_wind.blender.plant.columns import read_columns
from acron_wind.blender.plant.model import Plant
from acron_wind.blender.simulate.staleness import why_stale
from acron_wind.blender.store.attributes import read_binding
from acron_wind.trees import Species
from release_notes import contents_of, images_of, in_world, played, positions, sample
from release_props import select
from save_release import DATA_EXPORTS
from support.editing import motion
from support.released import MILLIMETRE, SavedFile, change, take
from support.scene import evaluated, furthest, in_plain_blender, predicted

RELEASE = Path(__file__).with_name("0.1")
STEADY = "tuned hand_work edited levels pairs own_plants bakes forest exported".split()  # noqa: SIM905
ANIMATED = ["keyed_wind", "force_field"]
"""Blender 5.2 saved these, since in 4.5, which saved the rest, 0.1 recorded keyed wind wrongly."""
FILES = [*STEADY, *ANIMATED, "gpu_preview"]

operators = bpy.ops.acron_wind


class Saved(SavedFile):
    def __init__(self, folder, name):
        if name in ANIMATED and bpy.app.version < (5, 2):
            pytest.skip("a newer Blender saved this file")
        super().__init__(folder, name)

    def as_updated(self, name):
        """Open it, and from now on expect this plant to play as it does once it is touched."""
        self.open()
        parts = Plant(tree := take(name)).parts
        names, before = {part.name for part in parts}, read_columns(tree.data)
        change(tree, damping=tree.acron_wind.damping)
        after, now = read_columns(tree.data), played()
        np.testing.assert_allclose(after.bend_hertz[:, 0], before.bend_hertz[:, 0], rtol=0.005)
        assert furthest(evaluated(tree, 9), predicted(tree, 9)) * tree.scale.x < MILLIMETRE
        assert after.joints.compliance[:, 0].any()
        self.arrays |= {key: now[key] for key in now if key.split(":")[0] in names}
        return self.open()

    def assert_rests(self, name, within=0, mesh=None):
        mesh = mesh or bpy.data.objects[name].data
        assert len(mesh.vertices) == self.noted["objects"][name]["vertices"]
        np.testing.assert_allclose(
            sample(positions(mesh)), self.arrays[f"{name}:rest"], rtol=0, atol=within
        )

    def assert_regrown(self, name, old=None):
        """A newer mesher has dressed the same stems, and the old mesh is kept, hidden."""
        tree, old = bpy.data.objects[name], old or bpy.data.objects[f"{name} (old)"]
        self.assert_rests(name, mesh=old.data)
        (then, _), (now, _) = (Plant(obj).record.arrays() for obj in (old, tree))
        for field in ("position", "radius", "stiffness"):
            np.testing.assert_allclose(
                getattr(now, field), getattr(then, field), atol=MILLIMETRE / 10
            )
        np.testing.assert_allclose(Plant(tree).record.matrix, Plant(old).record.matrix, atol=1e-5)
        trunks = [np.unique(read_columns(obj.data).bend_hertz[:, 0]) for obj in (old, tree)]
        np.testing.assert_allclose(*trunks, rtol=0.005)
        boxes = [np.quantile(positions(obj.data), [0.02, 0.98], axis=0) for obj in (old, tree)]
        np.testing.assert_allclose(*boxes, atol=0.1 * np.ptp(boxes[0], axis=0).max())


@pytest.fixture
def folder(tmp_path):
    return Path(shutil.copytree(RELEASE, tmp_path / "copy"))


def edits_to(material):
    """The names of the artist's nodes that still feed a shader."""
    nodes = material.node_tree.nodes
    return [n.name for n in nodes if n.name.endswith(" Edit") and n.outputs[0].is_linked]


def colour_of(image):
    pixels = np.array(image.pixels).reshape(-1, 4)
    return np.median(pixels[pixels[:, 3] > 0.5, :3], axis=0)


def colours_in(material):
    return [colour_of(bpy.data.images[name]) for name in images_of(material)]


def test_every_file_is_tested():
    assert sorted(path.stem for path in RELEASE.glob("*.blend")) == sorted(FILES)


@pytest.mark.parametrize("name", FILES)
def test_a_file_opens_whole_and_plays_as_it_did(folder, name):
    saved = Saved(folder, name).open()
    saved.assert_whole()
    saved.assert_plays()


@pytest.mark.parametrize("name", FILES)
def test_a_new_tree_and_saving_again_change_nothing_else(folder, name):
    saved = Saved(folder, name).open()
    # In 4.5 this grass's material had no nodes. It has now, so the GPU may take over its sway.
    on_gpu = ["Grass"] if name == "gpu_preview" else []
    assert operators.grow_tree(species="birch", detail="CUSTOM", triangles=800) == {"FINISHED"}
    saved.assert_plays(but=on_gpu)
    bpy.context.scene.frame_set(1)
    bpy.ops.wm.save_mainfile()
    saved.open().assert_whole()
    saved.assert_plays(but=on_gpu)


@pytest.mark.parametrize("link", [False, True], ids=["appended", "linked"])
@pytest.mark.parametrize("name", STEADY)
def test_objects_play_as_they_did_in_another_file(folder, name, link):
    saved, scene = Saved(folder, name), bpy.context.scene
    operators.grow_tree(species="birch", detail="CUSTOM", triangles=800)
    bpy.context.object.name = "Native"
    for setting in ("speed", "gust", "direction"):
        setattr(scene.acron_wind, setting, saved.noted["wind"][setting])
    shown = {key.split(":")[0] for key in saved.arrays if not key.endswith(":rest")}
    with bpy.data.libraries.load(str(saved.path), link=link) as (source, taken):
        taken.objects = [name for name in source.objects if name in {*shown, "Camera"}]
    for obj in taken.objects:
        scene.collection.objects.link(obj)
    scene.camera = bpy.data.objects.get("Camera")
    saved.assert_plays()


@pytest.mark.parametrize("link", [False, True], ids=["appended", "linked"])
@pytest.mark.parametrize("name", ANIMATED)
def test_a_scene_brings_its_wind_to_another_file(folder, name, link):
    saved = Saved(folder, name)
    with bpy.data.libraries.load(str(saved.path), link=link) as (source, taken):
        taken.scenes = source.scenes
    bpy.context.window.scene = taken.scenes[0]
    saved.assert_plays()


@pytest.mark.parametrize(
    ("name", "plant"),
    [
        ("tuned", "Tuned"),
        ("hand_work", "Drawn"),
        ("edited", "Edited"),
        ("edited", "Applied"),
        ("levels", "Levelled"),
        ("pairs", "Birch"),
        ("pairs", "Joined"),
        ("own_plants", "Shrub_LOD0"),
        ("own_plants", "Curve Wind"),
        ("own_plants", "Scan"),
    ],
)
def test_a_wood_slider_changes_the_sway_and_not_the_mesh(folder, name, plant):
    saved, tree = Saved(folder, name).as_updated(plant), take(plant)
    stiffness = tree.acron_wind.wood_stiffness
    change(tree, wood_stiffness=stiffness / 3)
    assert saved.errors()[plant] > 5 * MILLIMETRE
    change(tree, wood_stiffness=stiffness)
    bpy.context.scene.frame_set(1)
    saved.assert_whole()
    saved.assert_plays()


def test_edited_materials_outlast_regrowing_and_return_with_their_seasons(folder):
    saved, tree = Saved(folder, "tuned").open(), take("Tuned")
    top = positions(tree.data)[:, 2].max()
    change(tree, height=12)
    assert positions(tree.data)[:, 2].max() > 1.2 * top
    assert edits_to(tree.data.materials[1]) == ["Summer Edit"]
    change(tree, season="AUTUMN")
    assert edits_to(tree.data.materials[1]) == ["Autumn Edit"]
    change(tree, season="SUMMER", height=9)
    assert edits_to(tree.data.materials[1]) == ["Summer Edit"]
    saved.assert_regrown("Tuned")


def test_hand_work_outlasts_regrowing(folder):
    saved, tree = Saved(folder, "hand_work").open(), take("Drawn")
    settings, before = tree.acron_wind, positions(tree.data)
    density = settings.density
    change(tree, density=density / 2)
    assert not np.array_equal(positions(tree.data), before)
    assert (settings.drawing.name, len(settings.drawing.data.splines)) == ("Drawing", 3)
    assert (settings.envelope.name, settings.leaf_image.name) == ("Drawn Envelope", "Own Leaf")
    assert any(
        blue > 2 * max(red, green) for red, green, blue in colours_in(tree.data.materials[1])
    )
    points = in_world(tree.matrix_world, positions(tree.data))
    assert np.linalg.norm(points - saved.noted["cut"], axis=1).min() > 0.2

    # The same stems show the drawing, the envelope, the cut and the loose branch.
    change(tree, density=density)
    saved.assert_regrown("Drawn")


def test_an_edited_mesh_is_kept_when_its_tree_regrows(folder):
    saved, tree = Saved(folder, "edited").open(), take("Edited")
    edited = positions(tree.data)
    assert operators.regrow() == {"FINISHED"}
    assert not np.array_equal(positions(tree.data), edited)
    meshes = (obj for obj in bpy.data.objects if obj.type == "MESH")
    (kept,) = (obj for obj in meshes if np.array_equal(positions(obj.data), edited))
    for part in ("groups", "uv_maps"):
        assert contents_of(kept)[part] == saved.noted["objects"]["Edited"][part]


def test_an_applied_transform_outlasts_regrowing(folder):
    saved, tree = Saved(folder, "edited").open(), take("Applied")
    before = positions(tree.data)
    change(tree, seed=8)
    assert not np.array_equal(positions(tree.data), before)
    change(tree, seed=2)
    saved.assert_regrown("Applied")


def test_a_painted_billboard_keeps_its_paint_through_a_wood_slider(folder):
    Saved(folder, "levels").open()
    change(take("Levelled"), wood_stiffness=4)
    (colour,) = colours_in(bpy.data.objects["Levelled_LOD2"].data.materials[0])
    np.testing.assert_allclose(colour, (1, 0, 1), atol=0.01)


def test_a_scan_is_meshed_again_without_its_table(folder):
    saved, tree = Saved(folder, "own_plants").open(), take("Scan")
    coarse = len(tree.data.vertices)
    change(tree, detail="GAME")
    assert len(tree.data.vertices) > 2 * coarse
    change(tree, detail="MOBILE")
    saved.assert_regrown("Scan")


def test_remove_wind_gives_a_plant_and_a_curve_back(folder):
    saved = Saved(folder, "own_plants").open()
    parts = [name for name in saved.noted["objects"] if name.startswith("Shrub")]
    select(*(bpy.data.objects[name] for name in [*parts, "Curve Wind"]))
    assert operators.remove_wind() == {"FINISHED"}
    assert bpy.data.objects["Curve"].visible_get()
    now = played()
    for name in parts:
        saved.assert_rests(name)
        assert not np.ptp(now[f"{name}:played"], axis=0).any()


def test_a_simulation_clears_and_bakes_again(folder):
    saved, tree = Saved(folder, "bakes").open(), take("Simulated")
    assert operators.clear_simulation() == {"FINISHED"}
    assert saved.errors()["Simulated"] > 5 * MILLIMETRE
    assert furthest(swayed := evaluated(tree, 9), predicted(tree, 9)) < MILLIMETRE
    assert operators.simulate(frame_start=1, frame_end=12, joints=60) == {"FINISHED"}
    # It is now this release's tree, whose sprays trail on the bake.
    plant = Plant(bpy.data.objects["Simulated"])
    assert (bool(plant.bake), plant.is_outdated) == (True, False)
    assert furthest(evaluated(tree, 9), swayed) > 5 * MILLIMETRE
    saved.assert_rests("Simulated")
    saved.assert_plays(but=["Simulated"])


def test_an_old_bake_is_not_stale_and_keeps_its_bend_through_update(folder):
    def bark():
        is_bark = np.array([item.color[2] for item in tree.data.attributes["wind0"].data]) == 0
        bpy.context.scene.acron_wind.flutter = 0
        bpy.context.scene.frame_set(7)
        return positions(tree.evaluated_get(bpy.context.evaluated_depsgraph_get()).data)[is_bark]

    _, tree = Saved(folder, "bakes").open(), take("Simulated")
    before = bark()
    assert not why_stale(Plant(tree), bpy.context.scene)
    assert operators.update() == {"FINISHED"}
    assert not why_stale(Plant(tree), bpy.context.scene)
    np.testing.assert_allclose(bark(), before, atol=MILLIMETRE)
    change(tree, leaf_drag=1)
    assert why_stale(Plant(tree), bpy.context.scene) == "its wood"


@pytest.mark.parametrize("clear", [False, True])
def test_directed_motion_is_cleared_or_replaced(folder, clear):
    saved, sheet = Saved(folder, "bakes").open(), take("Directed")
    if clear:
        assert operators.clear_motion() == {"FINISHED"}
        assert not sheet.data.shape_keys
        assert not np.ptp(played()["Directed:played"], axis=0).any()
    assert operators.direct_motion(guides="Guides", frame_start=1, frame_end=12) == {"FINISHED"}
    assert contents_of(sheet) == saved.noted["objects"]["Directed"]
    saved.assert_plays()


def test_a_forest_scatters_again_from_its_mix(folder):
    saved, forest = Saved(folder, "forest").open(), take("Forest").acron_wind.forest
    forest.count = 30
    assert (forest.refusal, played()["Forest:matrices"].shape[1]) == ("", 30)
    forest.count = 24
    then, now = saved.arrays["Forest:matrices"], played()["Forest:matrices"]
    np.testing.assert_allclose(now[..., 3], then[..., 3], atol=MILLIMETRE)
    prototypes = Plant.among(Forest(bpy.data.objects["Forest"]).prototypes)
    assert prototypes
    assert all(read_columns(each.mesh).joints for each in prototypes)


def test_leaving_the_gpu_preview_frees_the_materials_and_sways_the_meshes(folder):
    def displaced():
        materials = (bpy.data.materials[name] for name in ("Birch Bark", "Birch Leaves"))
        links = (link for material in materials for link in material.node_tree.links)
        return sum(link.to_socket.name == "Displacement" for link in links)

    saved = Saved(folder, "gpu_preview").open()
    assert displaced() == 2
    bpy.context.scene.acron_wind.preview = "NODES"
    assert displaced() == 0
    assert saved.errors()["Sapling"] > 5 * MILLIMETRE


def test_re_export_renews_a_copy_of_the_project_and_keeps_edits(folder):
    def names():
        content = (game / "sapling.glb").read_bytes()
        gltf = json.loads(content[20 : 20 + int.from_bytes(content[12:16], "little")])
        return [sorted(part["name"] for part in gltf[kind]) for kind in ("nodes", "materials")]

    game = folder / "game"
    before, model = names(), (game / "sapling.glb").read_bytes()
    (shader := game / "acron_wind" / "tree.gdshader").write_text("mine")
    Saved(folder, "exported").open()
    tree = take("Sapling")
    tree.name, bpy.context.scene.acron_wind.speed = "Renamed", 17
    change(tree, wood_stiffness=4)
    assert operators.re_export() == {"FINISHED"}
    assert (game / "sapling.glb").read_bytes() != model
    assert names() == before
    # Only the ledger tells that this scene is as 0.1 wrote it, and may be replaced.
    assert "speed = 17" in (game / "sapling.tscn").read_text()
    assert shader.read_text() == "mine"


@pytest.mark.parametrize("model", DATA_EXPORTS)
def test_a_data_file_keeps_its_keys_or_raises_its_format(folder, tmp_path, model):
    def read(path):
        text = path.read_text()
        return json.loads(text[text.index("{") : text.rindex("}") + 1])

    Saved(folder, "exported").open()
    take("Sapling")
    operators.export(filepath=str(tmp_path / model), **DATA_EXPORTS[model])
    (old,) = (folder / "data").glob(f"{Path(model).stem}*")
    then, now = read(old), read(tmp_path / old.name)
    assert now["format"] > then["format"] or (now["format"] == 1 and now.keys() >= then.keys())


def test_the_species_file_loads_whole_and_grows_the_same_tree(folder):
    path = folder / "tuned.toml"
    species, written = Species.load(str(path)), tomllib.loads(path.read_text())
    assert (species.wind.wood_stiffness, species.shape.height) == (7.5, 9)
    for section in ("wind", "shape"):
        assert written[section].items() <= asdict(getattr(species, section)).items()
    saved, old = Saved(folder, "tuned").open(), take("Tuned")
    operators.grow_tree(species=str(path), seed=4, detail="CUSTOM", triangles=1500)
    old.name, bpy.context.object.name = "Saved", "Tuned"
    saved.assert_regrown("Tuned", old)


@pytest.mark.parametrize(("name", "plant"), [("tuned", "Tuned"), ("levels", "Levelled")])
def test_update_brings_the_present_sway_and_materials_and_keeps_the_rest(folder, name, plant):
    saved, tree = Saved(folder, name).as_updated(plant), take(plant)
    group, edits = tree.modifiers[0].node_group, edits_to(tree.data.materials[1])
    assert operators.update() == {"FINISHED"}
    assert all(obj.modifiers[0].node_group != group for obj in (tree, *tree.children))
    assert edits_to(tree.data.materials[1]) == edits
    saved.assert_whole()
    saved.assert_plays()
    bpy.ops.export_scene.gltf(
        filepath=str(path := folder / "own.gltf"), export_format="GLTF_SEPARATE"
    )
    materials = json.loads(path.read_text())["materials"]
    assert "MASK" in [material.get("alphaMode") for material in materials]


def test_make_levels_keeps_a_billboard_that_was_painted_in_the_old_file(folder):
    Saved(folder, "levels").open()
    (painted,) = images_of(bpy.data.objects["Levelled_LOD2"].data.materials[0])
    take("Levelled")
    operators.make_levels()
    bpy.ops.wm.save_mainfile()
    bpy.ops.wm.revert_mainfile()
    np.testing.assert_allclose(colour_of(bpy.data.images[painted]), (1, 0, 1), atol=0.01)


def test_two_old_trees_with_one_owner_number_each_keep_their_wood_when_joined(folder):
    def weights(obj):
        return np.array([item.color for item in obj.data.attributes["wind2"].data])[:, :3]

    Saved(folder, "pairs").open()
    take("Birch")
    operators.update()
    before = weights(bpy.data.objects["Birch"])
    Saved(folder, "pairs").open()
    palm, birch = bpy.data.objects["Palm"], bpy.data.objects["Birch"]
    select(palm, birch)
    bpy.context.view_layer.objects.active = palm
    bpy.ops.object.join()
    change(palm, wood_stiffness=3)
    np.testing.assert_allclose(weights(palm)[-len(before) :], before, rtol=1e-4)


def test_a_tree_that_was_joined_to_another_in_the_old_file_goes_on_swaying(folder):
    Saved(folder, "pairs").open()
    tree, bpy.context.scene.acron_wind.flutter = take("Joined"), 0
    is_guest = read_binding(tree.data)[0] != Plant(tree).record.owner

    def reach():
        return np.abs(motion(tree, range(1, 200, 7))[:, is_guest]).mean()

    before = reach()
    assert operators.update() == {"FINISHED"}
    assert reach() == pytest.approx(before, rel=0.4)


@pytest.mark.parametrize("in_edit_mode", [False, True])
def test_an_old_tree_s_sprays_trail_once_it_is_updated(folder, in_edit_mode):
    if in_edit_mode:
        in_plain_blender(f"""
import bpy
bpy.ops.wm.open_mainfile(filepath={str(folder / "tuned.blend")!r})
bpy.context.view_layer.objects.active = bpy.data.objects["Tuned"]
bpy.ops.object.mode_set(mode="EDIT")
bpy.ops.wm.save_mainfile()
""")
    Saved(folder, "tuned").open()
    if in_edit_mode:
        bpy.ops.object.mode_set(mode="OBJECT")
    tree = take("Tuned")
    assert operators.update() == {"FINISHED"}
    columns = read_columns(tree.data)
    np.testing.assert_array_equal(columns.joints.others[:, 0] > 0, columns.is_leaf)


def test_deleting_a_stroke_of_an_old_drawing_keeps_the_others_stems(folder):
    Saved(folder, "hand_work").open()
    tree = take("Drawn")
    before, splines = positions(tree.data), tree.acron_wind.drawing.data.splines
    strokes = Plant(tree).record.strokes
    splines.remove(splines[1])
    bpy.context.view_layer.update()
    assert len(positions(tree.data)) != len(before)
    assert (list(strokes), list(Plant(tree).record.strokes)) == ([0, 1, 2], [0, 2])


def test_an_old_tree_with_worked_on_leaves_can_follow_the_year(folder):
    bpy.ops.wm.open_mainfile(filepath=str(folder / "levels.blend"))
    tree = take("Levelled")
    bpy.ops.acron_wind.add_snow()
    snowy = tree.data.materials[1]
    tree.acron_wind.season = "SCENE"
    assert "Calendar" in tree.data.materials[1].node_tree.nodes
    tree.acron_wind.season = "SUMMER"
    assert tree.data.materials[1] == snowy
