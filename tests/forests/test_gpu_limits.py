"""What the add-on's materials ask of a GPU at worst, against what EEVEE has on Metal too."""

import bpy
import pytest

from acron_wind.blender.nodes.lending import lent_groups
from acron_wind.blender.nodes.materials import new_material
from acron_wind.blender.preview import budget
from support.editing import small
from support.fields import four_fields
from support.scene import evaluated, furthest, positions

SAMPLERS = 32 - 10
"""OpenGL's usual number, which is half of Metal's, less EEVEE's own for a blended material."""


@pytest.fixture(autouse=True)
def on_metal(monkeypatch):
    monkeypatch.setattr(budget, "IS_METAL", True)


def is_on_the_gpu(tree):
    bpy.context.scene.acron_wind.preview = "GPU"
    return furthest(evaluated(tree, 9), evaluated(tree, 20)) == 0


def test_every_material_fits_with_the_year_snow_local_winds_and_the_gpu_preview():
    tree, wind = small("apple"), bpy.context.scene.acron_wind
    tree.acron_wind.falling.enabled, wind.snow = True, 1
    bpy.ops.acron_wind.make_levels()
    four_fields()
    assert is_on_the_gpu(tree)
    levels = [obj for obj in bpy.data.objects if "_LOD" in obj.name]
    assert all(lent_groups(m) for obj in (tree, *levels) for m in obj.data.materials)
    for material in bpy.data.materials:
        nodes = list(budget.nodes_in_use(material.node_tree.nodes))
        of_mesh, of_objects = budget.attributes_read(nodes)
        images = {(n.image, n.interpolation, n.extension) for n in nodes if n.type == "TEX_IMAGE"}
        print(
            f"measured: {material.name}: {of_mesh} + {of_objects} attributes, {len(images)} images"
        )
        assert of_mesh <= 14 and of_mesh + 2 + budget.DITHERED_BUFFERS + 1 <= 31
        assert of_objects <= 8 and len(images) <= SAMPLERS
        assert material.surface_render_method == "DITHERED"


def test_where_metal_has_too_few_buffers_the_modifier_sways_the_tree(monkeypatch):
    tree, scene = small("palm"), bpy.context.scene
    for owner, name, value in (
        (tree.data.materials[1], "surface_render_method", "BLENDED"),
        (scene.render, "use_motion_blur", True),
        (scene.view_layers[0], "use_pass_vector", True),
    ):
        assert is_on_the_gpu(tree)
        before = getattr(owner, name)
        setattr(owner, name, value)
        bpy.context.view_layer.update()
        assert not any(map(lent_groups, tree.data.materials)), name
        assert furthest(evaluated(tree), positions(tree.data)) > 0
        with monkeypatch.context() as elsewhere:
            elsewhere.setattr(budget, "IS_METAL", False)
            assert is_on_the_gpu(tree)
        setattr(owner, name, before)


@pytest.mark.parametrize(("count", "fits"), [(6, True), (7, False)])
def test_the_sway_takes_two_of_the_eight_attributes_of_an_object(count, fits):
    tree, (material, graph) = small("palm"), new_material("Own")
    first, *others = (
        graph.call("ShaderNodeAttribute", attribute_type="OBJECT", attribute_name=f"own {n}")
        for n in range(count)
    )
    glow = graph.call("ShaderNodeEmission", {0: sum(others, first)})
    graph.node("ShaderNodeOutputMaterial", {"Surface": glow})
    tree.data.materials[0] = material
    assert is_on_the_gpu(tree) == fits
