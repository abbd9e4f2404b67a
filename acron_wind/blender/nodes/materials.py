"""The shader node trees of bark and foliage."""

from typing import Any

import bpy

from .graph import Graph
from .names import TINT

MAPS = ("Colour", "Normal", "Roughness")
"""The names of a material's image nodes. Only the first must be there."""
TRANSLUCENCY = 0.35


def new_material(name: str) -> tuple[Any, Graph]:
    material: Any = bpy.data.materials.new(name)
    if bpy.app.version < (5, 0):
        material.use_nodes = True
    material.node_tree.nodes.clear()
    return material, Graph(material.node_tree)


def textured_material(name: str, images: dict[str, Any], is_foliage: bool, portable: bool) -> Any:
    """A `portable` material has only what the glTF and FBX exporters can read."""
    material, graph = new_material(name)
    maps = {
        key: graph.node("ShaderNodeTexImage", image=image, name=key, label=key, width=160)
        for key, image in images.items()
    }
    colour = graph.output(maps["Colour"])
    inputs: dict[str | int, Any] = {
        "Roughness": maps["Roughness"].outputs[0] if "Roughness" in maps else 0.9
    }
    if "Normal" in maps:
        inputs["Normal"] = graph.call("ShaderNodeNormalMap", {"Color": maps["Normal"].outputs[0]})
    if not portable:
        colour = colour * graph.call("ShaderNodeVertexColor", layer_name=TINT)
    if is_foliage and not portable:
        # A card's normal is the crown's, from whichever side the card is seen.
        geometry = graph.node("ShaderNodeNewGeometry")
        normal = inputs.get("Normal") or graph.output(geometry, "Normal")
        inputs["Normal"] = normal * (1.0 - graph.output(geometry, "Backfacing") * 2.0)
    surface = graph.node("ShaderNodeBsdfPrincipled", inputs | {"Base Color": colour}, width=160)
    shader = graph.output(surface)
    if is_foliage:
        solid = graph.math("ROUND", graph.output(maps["Colour"], "Alpha"))
        if portable:
            graph.connect(solid, surface.inputs["Alpha"])
        else:
            surface.inputs["Specular IOR Level"].default_value = 0.15
            glow = colour * graph.vector(1.25, 1.2, 0.5) * (2 * TRANSLUCENCY)
            through = graph.call(
                "ShaderNodeBsdfTranslucent", {"Color": glow, "Normal": inputs["Normal"]}
            )
            shader = graph.call("ShaderNodeAddShader", {0: shader, 1: through})
            clear = graph.call("ShaderNodeBsdfTransparent")
            shader = graph.call("ShaderNodeMixShader", {0: solid, 1: clear, 2: shader})
    graph.node("ShaderNodeOutputMaterial", {"Surface": shader})
    graph.finish()
    material.node_tree.nodes.active = maps["Colour"]
    material.roughness, material.specular_intensity = 1, 0
    material.use_backface_culling = not is_foliage and portable
    return material
