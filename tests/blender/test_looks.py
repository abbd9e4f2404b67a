"""Every key of a species is a live setting, and leaves and bark follow theirs."""

import random
import shutil
from contextlib import nullcontext
from dataclasses import asdict
from pathlib import Path

import bpy
import numpy as np
import pytest
from mathutils import Color

from acron_wind.blender.data import meshes
from acron_wind.blender.grow.drafts import finish_drafts
from acron_wind.blender.plant import looks, painting
from acron_wind.blender.plant.edits import is_mesh_edited
from acron_wind.blender.plant.growing import PAINT_KEYS
from acron_wind.blender.plant.materials import hiding_material
from acron_wind.blender.plant.model import Plant
from acron_wind.blender.store.changes import dragging
from acron_wind.blender.store.marks import DRAFT
from acron_wind.core.parameters import Choice, Colour, Number
from acron_wind.trees import Species
from acron_wind.trees.recipe import Specimen
from support.looks import colour_of, contents, edit, image_of, is_red, pixels_of
from support.owned import select
from support.scene import evaluated, grow, positions

RELEASE = Path(__file__).parents[1] / "released" / "0.1"
RED = (0.4, 0.011, 0.013)
operators = bpy.ops.acron_wind


def small(species="birch", **options):
    return grow(species, **{"detail": "CUSTOM", "triangles": 1500} | options)


def assert_shows(obj, species):
    settings = obj.acron_wind
    for name, section in species.sections.items():
        group = getattr(settings, name, settings)
        for key, value in asdict(section).items():
            spec, shown = section.specs()[key], getattr(group, key)
            if isinstance(spec, Colour):
                shown = np.array(Color(shown).from_scene_linear_to_srgb()) * 255
                assert shown == pytest.approx(list(bytes.fromhex(value[1:])), abs=0.1), key
            elif not isinstance(spec, Number):
                assert shown == value, key
            else:
                shown = np.degrees(shown) if spec.unit == "°" else shown
                assert shown == pytest.approx(value, rel=1e-5), key


def test_every_key_of_a_species_is_a_setting():
    assert_shows(small("birch"), Species.load("birch"))


def test_a_red_maple_is_one_tree_and_can_be_saved_as_a_species(tmp_path):
    other, tree = small("maple"), small("maple")
    green, shape = colour_of(other, 1), positions(tree.data)
    tree.acron_wind.leaf_colour = RED
    assert is_red(tree) and np.array_equal(colour_of(other, 1), green)
    assert np.array_equal(positions(tree.data), shape)
    tree.acron_wind.height = 9
    tree.acron_wind.leaf.outline = "OVAL"
    assert tree.acron_wind.leaf_colour[:] == pytest.approx(RED)
    assert tree.acron_wind.leaf.colour[:] == pytest.approx(RED)
    operators.export_species(filepath=str(path := tmp_path / "red.toml"))
    assert (Species.load(path).leaf.colour, Species.load(path).leaf.outline) == ("#aa1b1e", "OVAL")
    assert is_red(small(str(path)))


def test_a_deeper_level_can_be_set():
    tree = small("bush")
    depth = len(Plant(tree).record.recipe.species.levels)
    getattr(tree.acron_wind, f"level_{depth + 2}").count = 2
    assert "to grow on" in tree.acron_wind.refusal
    getattr(tree.acron_wind, f"level_{depth + 1}").count = 2
    assert not tree.acron_wind.refusal
    assert Plant(tree).record.recipe.species.levels[depth].count == 2


@pytest.mark.parametrize("detail", ["GAME", "FILM"])
def test_paint_needs_no_new_mesh(detail):
    species, changes = Species.load("birch").changed(shape={"age": 0.1}), {}
    for section, names in PAINT_KEYS.items():
        specs = {name: type(getattr(species, section)).specs()[name] for name in names}
        changes[section] = {
            name: "#c03050"
            if isinstance(s, Colour)
            else s.options[-1]
            if isinstance(s, Choice)
            else s.high
            for name, s in specs.items()
        }
    del changes["bark"]["colour"], changes["leaf"]["shoot_colour"]
    a, b = (s.make_mesher(detail).mesh(s.grow(1)) for s in (species, species.changed(**changes)))
    np.testing.assert_allclose(a.surface.position, b.surface.position, atol=1e-5)
    np.testing.assert_allclose(a.surface.uv, b.surface.uv, atol=1e-5)
    np.testing.assert_allclose(a.tint, b.tint, atol=1e-5)


def test_a_drag_leaves_no_litter_and_ends_as_a_script_would():
    tree = small("birch", bark_size="1K")
    before, cached = contents(), set(painting.texture_cache().folder.iterdir())
    with dragging():
        for red in (0.2, 0.3, 0.4):
            tree.acron_wind.leaf_colour = tree.acron_wind.bark.colour = (red, *RED[1:])
    assert is_red(tree) and is_red(tree, 0) and image_of(tree, 0).size[0] == 256
    assert contents() == before and set(painting.texture_cache().folder.iterdir()) == cached
    finish_drafts()
    assert contents() == before and image_of(tree, 0).size[0] == 1024
    scripted = small("birch", bark_size="1K")
    scripted.acron_wind.leaf_colour = scripted.acron_wind.bark.colour = RED
    assert scripted.data.materials[:] == tree.data.materials[:]


def everything_shown(tree):
    mesh, materials = tree.data, tree.data.materials
    layers = [meshes.read(mesh, name) for name in ("position", "UVMap", "tint", "wind3")]
    nodes = [node for m in materials for node in sorted(m.node_tree.nodes, key=lambda n: n.name)]
    images = [node.image for node in nodes if node.type == "TEX_IMAGE"]
    assert not any(image.is_dirty for image in images)
    sockets = (socket for node in nodes for socket in node.inputs if socket.type == "VALUE")
    return [*layers, [socket.default_value for socket in sockets], *map(pixels_of, images)]


def test_any_drags_and_scripts_end_as_a_new_tree_of_those_settings(tmp_path):
    tree, luck = small("apple"), random.Random(1)
    keys = ["leaf.colour", "leaf.length", "leaf.underside", "leaf.turns", "sprays.size"]
    keys += ["bark.colour", "bark.depth", "bark.tile", "flowers.colour", "fruit.size"]
    before = contents()
    for step, key in enumerate(luck.sample(keys * 2, 2 * len(keys)), start=1):
        section, name = key.split(".")
        value = getattr(group := getattr(tree.acron_wind, section), name)
        with dragging() if step % 8 else nullcontext():
            setattr(group, name, value * luck.uniform(0.9, 0.99))
        assert not tree.acron_wind.refusal and contents() == before
    finish_drafts()
    ended = everything_shown(tree)
    operators.export_species(filepath=str(path := tmp_path / "apple.toml"))
    bpy.ops.wm.read_homefile(use_empty=True)
    shutil.rmtree(painting.texture_cache().folder)
    for found, fresh in zip(ended, everything_shown(small(str(path))), strict=True):
        assert np.array_equal(found, fresh)


def areas_by_material(tree):
    faces = tree.data.polygons
    slot, area = (meshes.read_each(faces, *of) for of in (("material_index", "i"), ("area", "f")))
    return np.bincount(slot, area)


@pytest.mark.parametrize(("section", "name"), [("sprays", "Leaves"), ("fruit", "Fruit")])
def test_a_dragged_size_scales_its_own_organs_and_is_no_edit(section, name):
    tree = small("apple")
    tree.scale = (2, 2, 2)
    bpy.ops.object.transform_apply()
    before, group = areas_by_material(tree), getattr(tree.acron_wind, section)
    with dragging():
        for factor in (1.2, 1.25):
            group.size *= factor
            bpy.context.view_layer.update()
    wanted = [2.25 if name in material.name else 1 for material in tree.data.materials]
    assert areas_by_material(tree) == pytest.approx(before * wanted, rel=1e-3)
    assert not (tree.acron_wind.refusal or is_mesh_edited(Plant(tree)))


@pytest.mark.parametrize("is_edited", [False, True])
def test_levels_that_are_made_straight_after_a_drag_have_its_size_and_no_draft(is_edited):
    tree, scripted = small(), small()
    scripted.acron_wind.sprays.size *= 1.5
    with dragging():
        tree.acron_wind.sprays.size *= 1.5
    bpy.context.view_layer.update()
    tree.data.vertices[0].co.x += 0.5 * is_edited
    select(tree)
    bpy.ops.acron_wind.make_levels()
    assert not DRAFT.is_on(tree.data)
    found, wanted = (Plant(each).record.arrays()[0].organs.size for each in (tree, scripted))
    np.testing.assert_allclose(found, wanted, rtol=1e-4)


def test_a_dragged_leaf_is_painted_on_cards_and_modelled_where_there_are_none():
    cards, modelled = small(), grow("birch", detail="MOBILE")
    modelled.acron_wind.age, modelled.acron_wind.detail = 0.05, "FILM"
    shapes = [positions(tree.data) for tree in (cards, modelled)]
    with dragging():
        cards.acron_wind.leaf.length = 0.1
        short = pixels_of(image_of(cards, 1))
        cards.acron_wind.leaf.length = modelled.acron_wind.leaf.length = 0.3
    assert np.array_equal(positions(cards.data), shapes[0])
    assert not np.array_equal(pixels_of(image_of(cards, 1)), short)
    assert len(modelled.data.vertices) < len(shapes[1])


@pytest.mark.parametrize("key", ["sprays.size", "leaf.length"])
def test_an_edited_mesh_is_not_sketched(key):
    tree, (section, name) = small(), key.split(".")
    tree.data.vertices[0].co.x += 0.5
    shape = positions(tree.data)
    with dragging():
        setattr(getattr(tree.acron_wind, section), name, 0.3)
    assert "edited" in tree.acron_wind.refusal and np.array_equal(positions(tree.data), shape)


def test_a_colour_repaints_only_its_own_images_and_none_that_the_artist_uses():
    tree = small()
    tree.acron_wind.leaf_colour = (0, 0, 0.4)
    material = tree.data.materials[1]
    with dragging():
        tree.acron_wind.leaf.roughness = 0.9
    borrowed = bpy.data.textures.new("Own", "IMAGE").image = image_of(tree, 1)
    blue = pixels_of(borrowed)
    with dragging():
        tree.acron_wind.leaf_colour = RED
    assert is_red(tree) and np.array_equal(pixels_of(borrowed), blue)
    finish_drafts()
    normal = image_of(tree, 1, "Normal")
    tree.acron_wind.leaf_colour = (0, 0.4, 0)
    assert (tree.data.materials[1], image_of(tree, 1, "Normal")) == (material, normal)
    assert not is_red(tree) and not hiding_material(Plant(tree), 1)


def test_undo_takes_a_colour_back_and_no_draft_is_saved(tmp_path):
    name = small().name
    side = image_of(bpy.data.objects[name], 1).size[0]
    bpy.ops.ed.undo_push()
    with dragging():
        for colour in ((0, 0, 0.4), RED):
            bpy.data.objects[name].acron_wind.leaf_colour = colour
    bpy.ops.ed.undo_push()
    finish_drafts()
    bpy.ops.ed.undo()
    assert not is_red(bpy.data.objects[name])
    bpy.ops.ed.redo()
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "red.blend"))
    bpy.ops.wm.revert_mainfile()
    assert is_red(tree := bpy.data.objects[name]) and image_of(tree, 1).size[0] == side


def test_an_edited_mesh_takes_a_colour_but_no_shape():
    tree = small()
    tree.data.vertices[0].co.x += 0.5
    shape = positions(tree.data)
    tree.acron_wind.leaf_colour = RED
    assert is_red(tree) and not tree.acron_wind.refusal
    tree.acron_wind.leaf.outline = "TUFT"
    assert "edited" in tree.acron_wind.refusal and tree.acron_wind.leaf.outline != "TUFT"
    assert np.array_equal(positions(tree.data), shape)
    assert tree.acron_wind.leaf_colour[:] == pytest.approx(RED)


def test_a_simulated_tree_takes_a_colour_and_plays_on():
    tree = small("palm")
    assert operators.simulate(frame_start=1, frame_end=3) == {"FINISHED"}
    played = evaluated(tree, 3)
    tree.acron_wind.leaf_colour = tree.acron_wind.bark.colour = RED
    assert is_red(tree) and not tree.acron_wind.refusal and Plant(tree).bake
    np.testing.assert_allclose(evaluated(tree, 3), played, atol=1e-4)


def test_an_edited_material_stays_until_the_artist_gives_it_up():
    tree = small()
    assert not hiding_material(Plant(tree), 1)
    edited = edit(tree.data.materials[1])
    tree.acron_wind.leaf_colour = RED
    assert tree.data.materials[1] == edited == hiding_material(Plant(tree), 1)
    tree.acron_wind.season = "AUTUMN"
    assert tree.data.materials[1] != edited
    tree.acron_wind.season = "SCENE"
    assert tree.data.materials[1] == edited
    operators.use_painted_material(part="LEAF")
    tree.acron_wind.leaf.roughness = 0.9
    assert is_red(tree) and edited.use_fake_user and not hiding_material(Plant(tree), 1)


def test_an_appended_tree_takes_a_colour(tmp_path):
    name = small().name
    bpy.ops.wm.save_as_mainfile(filepath=str(path := tmp_path / "maple.blend"), copy=True)
    with bpy.data.libraries.load(str(path)) as (_, wanted):
        wanted.objects = [name]
    bpy.context.collection.objects.link(tree := wanted.objects[0])
    tree.acron_wind.leaf_colour = RED
    assert is_red(tree) and not is_red(bpy.data.objects[name])


@pytest.mark.parametrize("way", ["opened", "appended", "linked", "overridden"])
def test_a_tree_of_0_1_shows_its_own_recipe(way, tmp_path):
    path = shutil.copy(RELEASE / "tuned.blend", tmp_path)
    if way == "opened":
        bpy.ops.wm.open_mainfile(filepath=path)
    else:
        with bpy.data.libraries.load(path, link=way != "appended") as (_, wanted):
            wanted.objects = ["Tuned"]
    tree = bpy.data.objects["Tuned"]
    if way == "overridden":
        bpy.context.collection.objects.link(tree.override_create())
        bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "shot.blend"))
        bpy.ops.wm.revert_mainfile()
        tree = bpy.data.objects["Tuned", None]
    assert_shows(tree, Plant(tree).record.recipe.species)
    assert tree.acron_wind.bark.pattern == "PAPERY"


def test_regrowing_a_tree_of_0_1_repaints_only_what_is_unedited(tmp_path):
    bpy.ops.wm.open_mainfile(filepath=shutil.copy(RELEASE / "tuned.blend", tmp_path))
    tree = bpy.data.objects["Tuned"]
    bark, leaves = tree.data.materials
    tree.acron_wind.leaf_colour = RED
    assert not tree.acron_wind.refusal and tree.data.materials[1] == leaves
    assert tree.data.materials[0] != bark and image_of(tree, 0).size[0] >= 512
    assert bark.users
    tree.acron_wind.leaf.roughness = 0.9
    assert tree.data.materials[1] == leaves


def test_bark_follows_the_detail_unless_it_is_given_a_size():
    tree = grow("palm", detail="MOBILE")
    sizes = [image_of(tree, 0).size[0]]
    for name, value in (("detail", "GAME"), ("bark_size", "512")):
        setattr(tree.acron_wind, name, value)
        sizes.append(image_of(tree, 0).size[0])
    assert sizes == [512, 1024, 512] and Specimen(detail="FILM").bark_pixels == 2048


def test_cached_bark_is_the_same_and_leaves_no_path_in_the_file(tmp_path, monkeypatch):
    folder = painting.texture_cache().folder
    shutil.rmtree(folder, ignore_errors=True)
    tree = small()
    painted = [pixels_of(image_of(tree, 0, name)) for name in ("Colour", "Normal")]
    bpy.ops.wm.read_homefile(use_empty=True)
    monkeypatch.delattr(looks, "bark_maps")
    monkeypatch.delattr(looks, "foliage_atlas")
    name = small().name
    bpy.ops.wm.save_as_mainfile(filepath=str(path := tmp_path / "tree.blend"), compress=False)
    assert folder.name.encode() not in path.read_bytes()
    bpy.ops.wm.revert_mainfile()
    tree = bpy.data.objects[name]
    images = [image_of(tree, 0, name) for name in ("Colour", "Normal")]
    assert all(map(np.array_equal, map(pixels_of, images), painted))
    assert [image.colorspace_settings.is_data for image in images] == [False, True]
    assert not hiding_material(Plant(tree), 0)
