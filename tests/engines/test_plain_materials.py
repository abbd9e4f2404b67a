"""What an export makes of other people's materials, and of changes to the add-on's own."""

import json

import bpy
import numpy as np
import pytest
from mathutils import Matrix

from acron_wind.blender.data.images import read_pixels
from acron_wind.blender.store.digests import material_digest
from acron_wind.core.colours import to_linear
from acron_wind.trees.year.stills import look_up
from support import materials
from support.fbx import Fbx
from support.gltf import Glb
from support.in_blender import small_impostors  # noqa: F401
from support.materials import LEAF, blend, coordinates, leaf, made, matte, picture, with_wind
from support.released import tree_with_billboard
from support.scene import export, grow


def exported(tmp_path, *builds, name="plant.fbx", target="UNITY"):
    with_wind(*(made(build, x) for x, build in enumerate(builds)))
    return export(tmp_path / name, target=target)


def pixels_of(model, ending):
    (path,) = model.with_name(f"{model.stem}_textures").glob(f"*{ending}.png")
    return read_pixels(bpy.data.images.load(str(path)))


def warnings(capfd):
    return [line for line in capfd.readouterr().out.splitlines() if "The material" in line]


def test_what_a_format_can_say_is_not_baked(tmp_path, capfd):
    def painted(graph, obj):
        materials.paint(obj, "Col", lambda point: (point.z, 1, 1))
        layer, (colour, alpha) = graph.node("ShaderNodeVertexColor", layer_name="Col"), leaf(graph)
        packed = picture(graph, materials.PAINT, is_colour=False)[0]
        channels = graph.node("ShaderNodeSeparateColor", {0: packed})
        colour = blend(graph, "MULTIPLY", 1.0, colour, graph.output(layer))
        alpha = graph.math("ROUND", alpha * graph.output(layer, "Alpha"))
        return matte(graph, colour, alpha, Roughness=graph.output(channels, 1))

    plain = materials.mapped, materials.second_uv_map, materials.threshold, painted
    model = exported(tmp_path, *plain, materials.unused_mask_and_alpha)
    grow("palm", detail="MOBILE")
    export(tmp_path / "palm.glb")
    printed = capfd.readouterr().out
    assert "Baking" not in printed and "The material" not in printed
    roughness = pixels_of(model, "painted_roughness")[..., 0]
    np.testing.assert_allclose(roughness, materials.PAINT[..., 1], atol=0.005)
    assert pixels_of(model, "alpha_colour")[..., 3].min() == 1


def test_an_opacity_map_goes_into_the_alpha_of_an_fbx(tmp_path, capfd):
    colour = pixels_of(exported(tmp_path, materials.opacity_map), "colour")
    assert "Baking" in capfd.readouterr().out
    assert colour[..., 3].mean() == pytest.approx(to_linear(LEAF).mean(), rel=0.03)


@pytest.mark.parametrize("backdrop", [0.0, 1.0])
def test_the_colour_under_a_leaf_s_clear_pixels_does_not_go_out(tmp_path, backdrop):
    def cut_out(graph, obj):
        colour = np.where(LEAF[..., None] > 0, (0.3, 0.6, 0.2), backdrop)
        return matte(graph, *picture(graph, np.dstack([colour, LEAF])))

    pixels = pixels_of(exported(tmp_path, cut_out), "colour")
    np.testing.assert_allclose(
        pixels, np.dstack([np.full((64, 64, 3), (0.3, 0.6, 0.2)), LEAF]), atol=0.005
    )


def test_a_mask_is_no_tint_and_a_grown_tree_s_tint_is_only_for_its_own_materials(tmp_path):
    model = exported(tmp_path, materials.unused_mask_and_alpha, name="a.glb", target="GENERIC")
    assert "COLOR_0" not in json.dumps(Glb(model).json)

    tree = grow("palm", detail="MOBILE")
    tree.data.materials[0] = bpy.data.materials.new("Mine")
    glb = Glb(export(tmp_path / "palm.glb"))
    parts = glb.json["meshes"][0]["primitives"]
    bark, leaves = (glb.accessor(part["attributes"]["COLOR_0"]) for part in parts[:2])
    assert bark.min() == bark.max() > leaves.min()


def test_repeating_bark_is_baked_as_one_tile_and_still_repeats(tmp_path):
    def bark(graph, obj):
        def tiled(pixels, times):
            scaled = {0: coordinates(graph, "UV"), "Scale": (times, times, 1)}
            return picture(graph, pixels, graph.call("ShaderNodeMapping", scaled))[0]

        detail = tiled(0.5 + materials.DOME / 2, 60)
        return matte(graph, blend(graph, "MULTIPLY", 1.0, detail, tiled(materials.PAINT, 20)))

    model = exported(tmp_path, bark)
    colour = pixels_of(model, "colour")
    assert colour.shape == (192, 192, 4)
    assert np.ptp(Fbx(model).nodes["bark"].uvs[0]) == pytest.approx(20)
    u, v = np.random.default_rng(1).random((2, 200))
    detail = to_linear(look_up(np.dstack([0.5 + materials.DOME / 2] * 4), 3 * u, 3 * v).rgb)
    right = to_linear(look_up(materials.PAINT, u, v).rgb) * detail
    assert np.median(np.abs(to_linear(look_up(colour, u, v).rgb) - right)) < 0.003


def test_a_bump_goes_out_as_a_normal_map_that_is_as_steep(tmp_path):
    def ramp(graph, obj):
        obj.data.uv_layers[0].data.foreach_set(
            "uv",
            np.ravel([(obj.data.vertices[c.vertex_index].co.xz * 0.5)[:] for c in obj.data.loops]),
        )
        height = picture(graph, materials.COLUMN, is_colour=False)[0]
        bump = graph.call("ShaderNodeBump", {"Height": height, "Distance": 1.0})
        return matte(graph, (0.5, 0.5, 0.5, 1), Normal=bump)

    image = bpy.data.images.load(
        str(exported(tmp_path, ramp).parent / "plant_textures/ramp_normal.png")
    )
    x, y, z = read_pixels(image)[16:48, 16:48, :3].mean(axis=(0, 1)) * 2 - 1
    # It rises by one metre in two.
    assert (x / z, y / z) == pytest.approx((-0.5, 0), abs=0.04)


def test_what_cannot_go_out_is_named(tmp_path, capfd):
    def two_sided(graph, obj):
        side = graph.output(graph.node("ShaderNodeNewGeometry"), "Backfacing")
        front, back = matte(graph, (0, 1, 0, 1)), matte(graph, (1, 0, 0, 1))
        return graph.call("ShaderNodeMixShader", {0: side, 1: front, 2: back})

    def velvet(graph, obj):
        return matte(
            graph, blend(graph, "MULTIPLY", 1.0, leaf(graph)[0], graph.call("ShaderNodeFresnel"))
        )

    def glass(graph, obj):
        return graph.call("ShaderNodeBsdfGlass", {"Color": (0, 0, 1, 1)})

    def veil(graph, obj):
        return matte(graph, (1, 1, 1, 1), 0.4)

    def glowing(graph, obj):
        return graph.call(
            "ShaderNodeAddShader",
            {0: matte(graph, (1, 1, 1, 1)), 1: graph.call("ShaderNodeEmission")},
        )

    def own_shade(graph, obj):
        return matte(graph, graph.output(graph.node("ShaderNodeObjectInfo"), "Random"))

    def backlit(graph, obj):
        through = graph.call("ShaderNodeBsdfTranslucent", {"Color": leaf(graph)[0]})
        return graph.call("ShaderNodeAddShader", {0: matte(graph, (0, 1, 0, 1)), 1: through})

    causes = {two_sided: "two sides", velvet: "with the view", glass: "Glass BSDF"}
    causes |= {veil: "partly transparent", glowing: "emission", own_shade: "object to object"}
    causes |= {backlit: "comes through"}
    model = exported(tmp_path, *causes)
    said = warnings(capfd)
    for build, cause in causes.items():
        assert [line for line in said if f"'{build.__name__}'" in line and cause in line], said
    entries = json.loads(next(model.parent.glob("plant.*json")).read_text())["materials"]
    colours = {each["name"]: list(each["colour"].values())[:3] for each in entries}
    assert (colours["two_sided"], colours["glass"]) == ([0, 1, 0], [0, 0, 1])
    assert not any(each["isCutOut"] for each in entries)


@pytest.mark.usefixtures("small_impostors")
def test_changed_bark_goes_to_every_level_and_again_and_the_scene_stays(tmp_path, capfd):
    tree = grow("palm", detail="MOBILE")
    before = pixels_of(export(tmp_path / "before.fbx", target="UNITY"), "bark_colour")
    bark = tree.data.materials[0]
    materials.change_hue(bark, "CYCLES", Value=0.5)

    def state():
        blocks = [block.name for block in bpy.data.user_map()]
        return sorted(blocks), material_digest(bark), bpy.context.mode, bpy.context.object

    as_it_was = state()
    model = export(tmp_path / "palm.fbx", target="UNITY", lods=True)
    assert state() == as_it_was
    assert not warnings(capfd)
    after = pixels_of(model, "bark_colour")
    np.testing.assert_allclose(to_linear(after[..., :3]), to_linear(before[..., :3]) / 2, atol=0.01)
    assert Fbx(model).nodes["Palm_LOD1"].materials[0] == Fbx(model).nodes["Palm_LOD0"].materials[0]

    files = {file.name: file.read_bytes() for file in (tmp_path / "palm_textures").iterdir()}
    assert {"palm_bark_normal.png", "palm_bark_roughness.png"} <= files.keys()
    assert bpy.ops.acron_wind.re_export() == {"FINISHED"}
    assert files == {
        file.name: file.read_bytes() for file in (tmp_path / "palm_textures").iterdir()
    }


def test_changes_to_our_shine_and_inside_our_groups_are_named(tmp_path, capfd):
    bark, leaves = grow("palm", detail="MOBILE").data.materials[:2]
    group = next(g for g in bpy.data.node_groups if "Snow Cover" in g.name)
    group.nodes[0].location.x += 50
    shine = materials.change_hue(leaves, "EEVEE").inputs["Specular IOR Level"]
    export(tmp_path / "tidied.glb")
    assert not warnings(capfd)

    shine.links[0].from_node.inputs[1].default_value = 0.9
    next(node for node in group.nodes if node.type == "MATH").mute = True
    export(tmp_path / "changed.glb")
    said = "\n".join(warnings(capfd))
    assert f"'{leaves.name}': The change to its shine" in said and said.count("shine") == 1
    assert f"'{bark.name}': The changes inside its node group '{group.name}'" in said


@pytest.mark.parametrize("style", ["REAL", "PAINTED"])
def test_changes_to_the_light_through_our_leaves_are_named(tmp_path, capfd, style):
    leaves = grow("bush", detail="MOBILE", style=style).data.materials[1]
    through = next(node for node in leaves.node_tree.nodes if node.type == "BSDF_TRANSLUCENT")
    join = through.outputs[0].links[0].to_node
    feed = (through if style == "REAL" else join).inputs[0].links[0].from_node
    amount = [each for each in feed.inputs if each.enabled][-1]

    def is_named():
        export(tmp_path / "bush.glb")
        return "light that comes through it is left out" in "".join(warnings(capfd))

    leaves.node_tree.nodes.new("ShaderNodeValue")
    assert not is_named()
    through.mute = True
    assert is_named()
    through.mute, amount.default_value = False, np.multiply(amount.default_value, 0.5).tolist()
    assert is_named()


def test_what_our_shaders_lack_of_a_changed_shine_is_named(tmp_path, capfd):
    bark, leaves = grow("palm", detail="MOBILE").data.materials[:2]
    materials.change_hue(leaves, "EEVEE").inputs["IOR"].default_value = 2.5
    materials.change_hue(bark, "EEVEE").inputs["Coat Weight"].default_value = 0.2
    export(tmp_path / "palm.glb", target="GODOT")
    said = "\n".join(warnings(capfd))
    assert f"'{leaves.name}': The change to its shine" in said
    assert f"'{bark.name}': The wind's shader draws no coat" in said


def test_a_shine_that_is_as_it_was_made_is_not_named(tmp_path, capfd):
    for material in tree_with_billboard().data.materials:
        material.node_tree.nodes.new("ShaderNodeValue")
    export(tmp_path / "old.glb")
    for material in grow("palm", style="PAINTED", detail="MOBILE").data.materials:
        material.node_tree.nodes.new("ShaderNodeValue")
    export(tmp_path / "painted.glb")
    assert not warnings(capfd)


def test_a_change_to_the_light_through_a_leaf_from_0_1_is_named(tmp_path, capfd):
    for node in tree_with_billboard().data.materials[1].node_tree.nodes:
        if node.type == "BSDF_TRANSLUCENT":
            node.inputs["Color"].links[0].from_node.inputs[1].default_value = (0.2, 0.2, 0.1)
    export(tmp_path / "old.glb")
    assert "light that comes through it is left out" in "".join(warnings(capfd))


@pytest.mark.usefixtures("small_impostors")
def test_changed_leaves_and_their_impostor_turn_to_the_changed_autumn(tmp_path):
    """A maple's autumn is red. With its hue turned half way round, it is blue."""
    tree = grow("maple", detail="MOBILE")
    materials.change_hue(tree.data.materials[1], "EEVEE", Hue=1.0)
    bpy.context.scene.acron_wind.year = 0.82
    model = export(tmp_path / "maple.gltf", lods=True)
    for ending in ("leaves_colour", "impostor_colour"):
        pixels = pixels_of(model, ending)
        red, _, blue, _ = np.median(pixels[pixels[..., 3] > 0.5], axis=0)
        assert blue > 1.5 * red, ending


@pytest.mark.usefixtures("small_impostors")
def test_a_pattern_stays_in_its_place_when_a_plant_s_objects_are_merged_for_levels(tmp_path):
    def two_halves(graph, obj):
        is_east = graph.greater(graph.components(coordinates(graph, "Object"))[0], 3.0)
        return matte(graph, blend(graph, "MIX", is_east, (0, 0, 1, 1), (1, 0, 0, 1)))

    leaves = made(two_halves)
    bpy.ops.mesh.primitive_uv_sphere_add(location=(0, 0, 0.5), scale=(0.03, 0.03, 0.6))
    bpy.context.object.name = "A stem"
    leaves.data.transform(Matrix.Translation((3, 0, 0)))
    leaves.location.x = -3
    leaves.select_set(True)
    bpy.context.view_layer.update()
    assert bpy.ops.acron_wind.add_wind() == {"FINISHED"}
    model = export(tmp_path / "plant.fbx", target="UNITY", lods=True)
    (node,) = (node for name, node in Fbx(model).nodes.items() if name.endswith("LOD0"))
    red = look_up(pixels_of(model, "two_halves_colour"), *node.uvs[0].T).rgb[:, 0]
    aside = node.positions[:, 0] - node.positions[:, 0].mean()
    assert red[aside > 0.3].min() > 0.9
    assert red[aside < -0.3].max() < 0.1
