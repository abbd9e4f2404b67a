"""The shader node trees of bark and foliage.

Cycles and EEVEE each have an output of their own. The exporters understand neither, so they get
plain ones, fed by the same images.
"""

from typing import Any, cast

import bpy
from bpy.types import Image, Material, Node, NodeTree, ShaderNodeOutputMaterial

from ...trees.year.formula import under_snow
from ..data.objects import present
from ..store.attributes import TINT
from .air import scene_unit
from .glitter import glittering
from .graph import Graph, Inputs, Socket
from .seasons import Albedo, in_own_colour, in_winter_light, snow_cover, through_the_year, upness
from .shading import cut_out, diffuse, image_node, translucent

SHADING_VERSION = 5
"""Raise it whenever these nodes change, so that a tree that is grown again gets the new ones."""
MAPS = ("Colour", "Normal", "Roughness")
"""The names of a material's image nodes. Only the first must be there."""
OCCLUSION = "Occlusion"
"""One more, which only an artist's own bark has."""
LEAF_GLOW = 0.87
"""The light that comes through a dark leaf, over that which it reflects."""
TRACED_TINT = 0.45
"""The power of the tint that Cycles takes. It traces the crown's shade for itself."""
_SHEEN, _YELLOWING = 0.6, 0.15
"""The share of a leaf's greyness that is only on its surface; and how far its green yellows."""
BARK_SHINE, LEAF_SHINE = 0.2, 0.3
DAB_WRAP, _DAB_SHADOW = 0.15, 0.16
"""The share of its light that a dab takes from behind, and that a faint one stops."""
_CUT_UNTIL, _DITHERED_FROM = 15.0, 45.0
"""Metres from the eye. Between them, a leaf is a few pixels wide, and both cover the same."""
_GLTF_GROUP = "glTF Material Output"
_PLAIN_ROUGHNESS = 0.9
_GLTF, _FBX = "Export", "Export to FBX"
_READ_BY_FBX = ("BSDF_PRINCIPLED", "OUTPUT_MATERIAL")


def new_material(name: str) -> tuple[Material, Graph]:
    material = bpy.data.materials.new(name)
    if bpy.app.version < (5, 0):
        material.use_nodes = True
    assert material.node_tree
    material.node_tree.nodes.clear()
    return material, Graph(material.node_tree)


def textured_material(
    name: str, images: dict[str, Image], glow: float | None, underside: float = 0.0
) -> Material:
    """`images` are named as in `MAPS`, with any that `trees/year/images.py` adds.

    One with a `glow` is cut out, and lets that much through.
    """
    material, graph = new_material(name)
    graph.frame("Images: every output uses these")
    maps = {
        key: image_node(graph, key, image, label=key)
        for key, image in images.items()
        if key in (*MAPS, OCCLUSION)
    }
    inputs = _shared_inputs(graph)
    solid = graph.math("ROUND", graph.output(maps["Colour"], "Alpha")) if glow else None
    add_export_outputs(graph, inputs, solid)

    graph.frame("Shading: Cycles and EEVEE use these")
    colour, alpha, tint = _paint(graph, maps["Colour"], images, is_wood=not glow)
    solid = graph.math("ROUND", alpha) if glow else None
    if OCCLUSION in maps:
        colour = colour * graph.output(maps[OCCLUSION])
    cover = snow_cover(graph, colour, upness(graph, inputs.get("Normal")))
    if underside:
        colour = glittering(graph, colour, tint, underside)
    lifted = graph.call("ShaderNodeGamma", {"Color": tint, "Gamma": TRACED_TINT})
    for engine, shade in (("Cycles", lifted), ("EEVEE", tint)):
        graph.frame(engine)
        shown = under_snow(graph, colour * shade, cover)
        if solid and glow:
            there = _unthinned(graph, alpha, solid) if engine == "EEVEE" else solid
            shader = _leaf(graph, inputs, shown, there, glow, one_sided=engine == "EEVEE")
        else:
            shader = _bark(graph, inputs, shown)
        graph.node("ShaderNodeOutputMaterial", {"Surface": shader}, target=engine.upper())
    graph.finish()
    graph.tree.nodes.active = maps["Colour"]
    material.roughness, material.specular_intensity = 1, 0
    return material


def matte_material(
    name: str, images: dict[str, Image], is_cut_out: bool, is_wood: bool
) -> Material:
    """For the stylised looks, which have only a colour: no relief, shine or glitter."""
    material, graph = new_material(name)
    graph.frame("Image: every output uses this")
    image = image_node(graph, "Colour", images["Colour"])
    solid = graph.math("ROUND", graph.output(image, "Alpha")) if is_cut_out else None
    add_export_outputs(graph, _shared_inputs(graph), solid)

    graph.frame("Shading: Cycles and EEVEE use these")
    colour, _, tint = _paint(graph, image, images, is_wood)
    colour = under_snow(graph, colour * tint, snow_cover(graph, colour, upness(graph)))
    for engine in ("Cycles", "EEVEE"):
        graph.frame(engine)
        if solid:
            shader = _dab(graph, colour, solid, is_traced=engine == "Cycles")
        else:
            shader = diffuse(graph, colour)
        graph.node("ShaderNodeOutputMaterial", {"Surface": shader}, target=engine.upper())
    graph.finish()
    graph.tree.nodes.active = image
    material.roughness, material.specular_intensity = 1, 0
    return material


def make_exportable(material: Material) -> None:
    """Add the exporters' outputs to one of the add-on's materials, if it has none for them."""
    tree = material.node_tree
    if not (tree and material.is_editable and _find_image(tree, "Colour")):
        return
    if any(getattr(node, "target", None) == "ALL" for node in tree.nodes):
        return
    graph, active = Graph(tree), tree.nodes.active
    bottom = min(node.location_absolute.y for node in tree.nodes)
    _hide_from_fbx(tree)
    graph.frame("Images for export")
    alpha = graph.output(tree.nodes["Colour"], "Alpha")
    solid = graph.math("ROUND", alpha) if alpha.source.is_linked else None
    add_export_outputs(graph, _shared_inputs(graph), solid)
    graph.finish(top=bottom - 500)
    tree.nodes.active = active


def remove_occlusion(material: Material) -> None:
    """From a copy that is being exported."""
    nodes = present(material.node_tree).nodes
    for node in [node for node in nodes if node.name in (OCCLUSION, _GLTF_GROUP)]:
        nodes.remove(node)


def keep_exportable(material: Material) -> None:
    """A click on an output makes it the active one, which glTF would follow in place of its own.

    Where no engine has two outputs to choose from, the active one changes no render.
    """
    nodes = material.node_tree.nodes if material.node_tree and material.is_editable else ()
    outputs = {node.name: node for node in nodes if isinstance(node, ShaderNodeOutputMaterial)}
    others = [node.target for name, node in outputs.items() if name not in (_GLTF, _FBX)]
    own = outputs.get(_GLTF)
    if own and not own.is_active_output and sorted(others) == ["CYCLES", "EEVEE"]:
        own.is_active_output = True


def _paint(graph: Graph, image: Node, images: dict[str, Image], is_wood: bool) -> Albedo:
    layer = graph.node("ShaderNodeVertexColor", layer_name=TINT)
    tint, lateness = graph.output(layer), graph.output(layer, "Alpha")
    tint = in_winter_light(graph, tint, lateness) if is_wood else tint
    summer = Albedo(graph.output(image), graph.output(image, "Alpha"), tint)
    return in_own_colour(graph, through_the_year(graph, summer, lateness, images))


def _find_image(tree: NodeTree, name: str) -> Node | None:
    node = tree.nodes.get(name)
    return node if getattr(node, "image", None) else None


def _shared_inputs(graph: Graph) -> Inputs:
    roughness, normal = (_find_image(graph.tree, name) for name in ("Roughness", "Normal"))
    inputs: Inputs = {"Roughness": graph.output(roughness) if roughness else _PLAIN_ROUGHNESS}
    if normal:
        inputs["Normal"] = graph.call("ShaderNodeNormalMap", {"Color": graph.output(normal)})
    return inputs


def add_export_outputs(graph: Graph, inputs: Inputs, solid: Socket | None) -> None:
    """glTF follows the active output, and cuts out only an alpha that is rounded. FBX takes
    the first Principled BSDF that goes straight to an output, and only images straight into it."""
    image = graph.tree.nodes["Colour"]
    alphas: Inputs = {_GLTF: solid, _FBX: graph.output(image, "Alpha")} if solid else {_GLTF: 1.0}
    for name, alpha in alphas.items():
        graph.frame(f"{name}: not rendered")
        shader = _principled(graph, inputs | {"Alpha": alpha}, graph.output(image))
        if solid and name == _GLTF:
            shader = graph.call("NodeReroute", {0: shader})
        graph.node("ShaderNodeOutputMaterial", {"Surface": shader}, name=name)
    add_occlusion(graph)
    cast(ShaderNodeOutputMaterial, graph.tree.nodes[_GLTF]).is_active_output = True


def add_occlusion(graph: Graph) -> None:
    """Hand the glTF exporter the occlusion map, if there is one."""
    if occlusion := _find_image(graph.tree, OCCLUSION):
        extras = graph.node("ShaderNodeGroup", node_tree=_gltf_group(), name=_GLTF_GROUP)
        graph.connect(graph.output(occlusion), extras.inputs[OCCLUSION])


def _gltf_group() -> NodeTree:
    """The glTF exporter takes occlusion only from the input of a group with this name."""
    if not (group := bpy.data.node_groups.get(_GLTF_GROUP)):
        group = present(bpy.data.node_groups.new(_GLTF_GROUP, "ShaderNodeTree"))
        cast(Any, group.interface).new_socket(OCCLUSION, socket_type="NodeSocketFloat")
    return group


def _hide_from_fbx(tree: NodeTree) -> None:
    """Pass each Principled BSDF through a reroute, which changes no render."""
    for link in list(tree.links):
        shader, output, surface = link.from_node, link.to_node, link.to_socket
        if shader and output and surface and (shader.type, output.type) == _READ_BY_FBX:
            bend = tree.nodes.new("NodeReroute")
            bend.parent, bend.select = output.parent, False
            bend.location = (output.location.x - 20, output.location.y - 60)
            tree.links.new(shader.outputs[0], bend.inputs[0])
            tree.links.new(bend.outputs[0], surface)


def _unthinned(graph: Graph, alpha: Socket, solid: Socket) -> Socket:
    """For EEVEE, whose mipmaps average leaves with their gaps until a far card is all cut out.
    That average is just what the card covers, so far off it is dithered and not cut.

    So it is in a shadow map, which does not know where the eye is.
    """
    metres = graph.output(graph.node("ShaderNodeCameraData"), "View Distance") * scene_unit(graph)
    is_shadow = graph.output(graph.node("ShaderNodeLightPath"), "Is Shadow Ray")
    farness = graph.clamp((metres - _CUT_UNTIL) * (1 / (_DITHERED_FROM - _CUT_UNTIL)))
    return solid + (alpha - solid) * graph.maximum(farness, is_shadow)


def _principled(graph: Graph, inputs: Inputs, colour: Socket) -> Socket:
    return graph.call("ShaderNodeBsdfPrincipled", inputs | {"Base Color": colour}, width=160)


def _bark(graph: Graph, inputs: Inputs, colour: Socket) -> Socket:
    """Matte. Seen along its surface, its own ridges hide the sky that a smooth one would mirror."""
    geometry = graph.node("ShaderNodeNewGeometry")
    facing = graph.dot(graph.output(geometry, "Normal"), graph.output(geometry, "Incoming"))
    shine: Inputs = {"Specular IOR Level": facing * facing * BARK_SHINE}
    return _principled(graph, inputs | shine, colour)


def _dab(graph: Graph, colour: Socket, solid: Socket, is_traced: bool) -> Socket:
    """Lit by its clump's normal from either side. In Cycles, its back needs translucency for that.

    Only the far side of a clump throws a full shadow. Its sunny side would speckle itself.
    """
    geometry, path = graph.node("ShaderNodeNewGeometry"), graph.node("ShaderNodeLightPath")
    is_back = graph.output(geometry, "Backfacing")
    normal = graph.output(geometry, "Normal") * (1.0 - is_back * 2.0)
    lit_by = None if is_traced else normal
    face, through = diffuse(graph, colour, lit_by), translucent(graph, colour, lit_by)
    share = is_back * (1 - 2 * DAB_WRAP) + DAB_WRAP if is_traced else DAB_WRAP
    dab = graph.call("ShaderNodeMixShader", {0: share, 1: face, 2: through})
    # A shadow ray goes towards the light, and a shadow map looks from it.
    sunward = graph.dot(normal, graph.output(geometry, "Incoming")) * (-1.0 if is_traced else 1.0)
    is_faint = graph.output(path, "Is Shadow Ray") * graph.greater(sunward, 0.0)
    is_faint = graph.maximum(is_faint, graph.output(path, "Is Diffuse Ray"))
    return cut_out(graph, dab, solid * (1.0 - is_faint * (1 - _DAB_SHADOW)))


def passed_light(graph: Graph, colour: Socket) -> Socket:
    """A leaf's own hue, more saturated, and yellower only if it is green. A pale leaf has little
    light left to pass. `shaders/wind.glsl` has its twin."""
    red, green, blue = graph.components(colour)
    other = graph.maximum(red, blue)
    grey = graph.minimum(graph.minimum(red, blue), green) * _SHEEN
    yellow = graph.maximum(green - other, 0.0) * _YELLOWING
    left = 1.0 - graph.maximum(other, green) * 0.5
    return (colour - graph.vector(grey - yellow, grey, grey)) * left


def _leaf(
    graph: Graph, inputs: Inputs, colour: Socket, solid: Socket, glow: float, one_sided: bool
) -> Socket:
    """Translucent and cut out. It shines only where its normal, the crown's, faces the eye.

    `one_sided` keeps that normal on a card's back too, which Cycles would draw black.
    """
    geometry = graph.node("ShaderNodeNewGeometry")
    normal = inputs.get("Normal") or graph.output(geometry, "Normal")
    if one_sided:
        normal = normal * (1.0 - graph.output(geometry, "Backfacing") * 2.0)
    facing = graph.maximum(graph.dot(normal, graph.output(geometry, "Incoming")), 0.0)
    shine: Inputs = {"Normal": normal, "Specular IOR Level": facing * facing * LEAF_SHINE}
    passed = passed_light(graph, colour) * glow
    through = translucent(graph, passed, normal)
    face = _principled(graph, inputs | shine, colour)
    return cut_out(graph, graph.call("ShaderNodeAddShader", {0: face, 1: through}), solid)
