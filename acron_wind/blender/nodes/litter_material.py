"""The material of falling and fallen leaves, which browns them and lets the snow cover them."""

from bpy.types import Image, Material

from ...falling.weathering import weathered
from .graph import Graph, Socket
from .groups import subgroup
from .litter import SHADE
from .materials import new_material
from .shading import cut_out, diffuse, translucent
from .year import scene_snow


def litter_material(name: str, image: Image, variety: float) -> Material:
    """Its leaves differ in tone and hue by so much: 1 for leaves, and less for petals."""
    material, graph = new_material(name)
    texture = graph.node("ShaderNodeTexImage", image=image, name="Colour", extension="EXTEND")
    colour = graph.output(texture) * 1.0
    shaded = subgroup(graph, "Weather a Leaf", _weather, colour=colour, variety=variety)
    face, through = diffuse(graph, shaded["colour"]), translucent(graph, shaded["passed"])
    leaf = graph.call("ShaderNodeAddShader", {0: face, 1: through})
    shader = cut_out(graph, leaf, graph.math("ROUND", graph.output(texture, "Alpha")))
    graph.node("ShaderNodeOutputMaterial", {"Surface": shader})
    graph.finish()
    graph.tree.nodes.active = texture
    material.roughness, material.specular_intensity = 1, 0
    return material


def _weather(graph: Graph, colour: Socket, variety: Socket) -> dict[str, Socket]:
    # Those in the air are instances, and the carpet is a mesh. Each has only one of the two.
    on_mesh, on_instance = (
        graph.output(
            graph.node("ShaderNodeAttribute", attribute_name=SHADE, attribute_type=kind), "Vector"
        )
        for kind in ("GEOMETRY", "INSTANCER")
    )
    return weathered(graph, colour, on_mesh + on_instance, variety, scene_snow(graph))._asdict()
