"""An impostor's material. `shaders/impostor.glsl` has its twin.

Each ray looks the plant up by its own direction, so one hull serves every instance and every lamp.
The arithmetic is in groups that all impostors share, as a large material is slow to build.
"""

from functools import partial
from typing import Any, NamedTuple

import numpy as np
from bpy.types import Image, Material

from ...core.colours import LUMINANCE
from ...impostor import formula
from ...impostor.baking import Impostor
from ...trees.year import formula as year_formula
from ...trees.year.formula import under_snow
from ...trees.year.images import CALENDAR
from ..store.attributes import HULL_FRAME, HULL_PLACE
from .graph import Graph, Inputs, Operand, Socket
from .groups import subgroup
from .materials import add_export_outputs, new_material, passed_light
from .seasons import Albedo, in_own_colour, read_calendar, recoloured
from .shading import converted, cut_out, diffuse, image_node, translucent
from .year import plant_year, scene_snow

NORMAL, DEPTH = "Impostor Normal", "Impostor Depth"
"""The names of its data maps' nodes."""
STIPPLE = "Stipple"
"""That of the node that only Solid shading reads."""


class Lighting(NamedTuple):
    """How a crown takes the light as a whole. These were fitted to renders of the meshes."""

    gain: float
    upness: float
    """A factor on the Z of the foliage's normals."""
    bend: float
    """Of normals towards the eye, or away from it, where the leaves' own disagree."""
    scatter: float = 0.0
    """How much of the gain is lost there."""
    sheen: float = 0.0
    """What the leaves' shine adds to their colour."""
    shine: float = 0.0
    """What it adds only where they face the eye."""
    bounce: float = 0.0
    """How far they colour each other."""
    rebound: float = 0.0
    """How far they light each other, for each unit of their albedo."""
    backs: tuple[float, float] = (0.0, 0.0)
    """The share of leaves that show their backs where their mean normal is square to the eye, and
    how fast it falls as that turns to face it. A back shows only the light that comes through."""
    glow: float = 0.0
    """Of the light that comes through them."""
    loose_glow: float = 0.0
    """What is added to that where their normals disagree, as they do in an open crown."""
    twig_glow: float = 0.0
    """What bare twigs add to that, as they shade each other less."""
    snow_shade: float = 0.3
    """Snow has no tint, so it has none for the depth map's light to lift."""


LIGHTS = {
    ("Cycles", False): Lighting(
        gain=0.735,
        upness=0.83,
        bend=-0.3,
        scatter=0.63,
        shine=0.0165,
        bounce=0.15,
        rebound=3.0,
        backs=(0.8, 0.93),
        glow=0.04,
        loose_glow=0.55,
        twig_glow=0.75,
        snow_shade=0.1,
    ),
    ("Cycles", True): Lighting(gain=1.16, upness=0.85, bend=1.2, bounce=0.05),
    ("EEVEE", False): Lighting(0.88, upness=0.65, bend=0.3, scatter=0.75, sheen=0.008, glow=1.0),
    ("EEVEE", True): Lighting(gain=1.3, upness=0.85, bend=1.2),
}
"""By the engine, and whether the plant is a style's, which is matte."""
_PALEST_LEAF = 0.25
"""The albedo up to which `rebound` was fitted. Past it that fades, or blossom would glare."""
_SPECKS = 128.0
"""To a unit of the impostor's space. Each is leaf or air, and snow or not, so that from near by
the pictures look like foliage and not like texels."""
_DAPPLE = 0.7
"""How far a speck of foliage is lighter or darker than its texel, at most."""


class Texel(NamedTuple):
    """What a ray sees. While views are being added, all are weighted sums."""

    colour: Socket
    normal: Socket
    leaf: Socket
    snow: Socket
    """The depth map's colour."""
    light: Socket
    alpha: Socket


def impostor_material(
    name: str, images: dict[str, Image], impostor: Impostor, is_matte: bool
) -> Material:
    material, graph = new_material(name)
    graph.frame("Image: for viewers without this shader")
    image = image_node(graph, "Colour", images["Colour"])
    add_export_outputs(graph, {"Roughness": 1.0}, graph.math("ROUND", graph.output(image, "Alpha")))

    graph.frame("Image: for Solid shading")
    stipple = image_node(graph, STIPPLE, images[STIPPLE], interpolation="Closest")

    graph.frame("The ray")
    ray = subgroup(graph, "Impostor Ray", _ray, scale=graph.vector(*np.diag(impostor.space)))
    place, (for_alpha, for_sheet, for_snow) = ray["place"], graph.components(ray["dice"])
    sheet: dict[str, Operand] = {"start": 0.0, "height": 1.0}
    if CALENDAR in images:
        row = subgroup(graph, "Date an Impostor", _date, place=place)["row"]
        state = graph.vector(year_formula.STATE, row, 0.0)
        leafiness = read_calendar(graph, f"{CALENDAR} State", images[CALENDAR], state).alpha
        if len(impostor.colour) > impostor.colour.shape[1]:
            sheet = {"start": graph.greater(for_sheet, leafiness) * 0.5, "height": 0.5}
    texel = _blend_views(graph, images, ray, sheet)

    graph.frame("The year and the snow")
    colour = texel.colour
    if CALENDAR in images:
        ramp = graph.vector(year_formula.ramp_column(graph, colour), row, 0.0)
        colour += (recoloured(graph, colour, ramp, images[CALENDAR]) - colour) * texel.leaf
    colour *= ray["dapple"] * texel.leaf * (0.0 if is_matte else _DAPPLE) + 1.0
    colour = in_own_colour(graph, Albedo(colour, texel.alpha, texel.light)).colour
    cover = subgroup(graph, "Snow on an Impostor", _snow, covers=texel.snow)["cover"]
    cover, solid = graph.greater(cover, for_snow), graph.greater(texel.alpha, for_alpha)
    normal = subgroup(graph, "Impostor Normal", _in_world, normal=texel.normal)["normal"]

    graph.frame("The light")
    seen = texel._replace(colour=colour, normal=normal)._asdict()
    foot = impostor.hull.foot
    crossing: Inputs = {name: ray[name] for name in ("place", "to_eye", "is_light")}
    crossing |= {"foot": graph.vector(*foot.middle), "radius": foot.radius}
    for engine in ("Cycles", "EEVEE"):
        is_traced, kind = engine == "Cycles", "a Matte" if is_matte else "an"
        light = partial(_lit, LIGHTS[engine, is_matte], is_traced)
        shader = subgroup(graph, f"Light {kind} Impostor in {engine}", light, **seen, cover=cover)
        face = subgroup(graph, f"Hull Face in {engine}", partial(_is_shown, is_traced), **crossing)
        # Cycles skips all that is behind the last of these, for a face that does not show.
        for share in (solid, face["is_shown"]):
            shader = subgroup(graph, "Cut Out", _cut_out, **shader, share=share)
        graph.node("ShaderNodeOutputMaterial", {"Surface": shader["shader"]}, target=engine.upper())
    graph.finish()
    graph.tree.nodes.active = stipple
    material.roughness, material.specular_intensity = 1, 0
    settings: Any = material
    if hasattr(settings, "cycles"):
        settings.cycles.use_bump_map_correction = False
    return material


def _blend_views(
    graph: Graph, images: dict[str, Image], ray: dict[str, Socket], sheet: dict[str, Operand]
) -> Texel:
    def read(key: str, uv: Socket) -> tuple[Socket, Socket]:
        # UVs jump from view to view, and EEVEE takes no mipmaps for Closest.
        settings = {"image": images[key], "interpolation": "Closest", "name": key, "width": 160}
        node = graph.node("ShaderNodeTexImage", {"Vector": uv}, **settings)
        return graph.output(node), graph.output(node, "Alpha")

    views = subgroup(graph, "Nearest Views", _nearest, to_eye=ray["to_eye"])
    weights, place = graph.components(views.pop("weights")), ray["place"] + ray["jitter"]
    terms: dict[str, Socket] = {}
    for number, (cell, weight) in enumerate(zip(views.values(), weights, strict=True), start=1):
        graph.frame("One of the three nearest views")
        inputs = {"place": place, "to_eye": ray["to_eye"], "cell": cell}
        crossed = subgroup(graph, "Cross a View", _cross, **inputs) | sheet | {"cell": cell}
        depth, _ = read(DEPTH, subgroup(graph, "View UV", _uv, **crossed, depth=0.5)["uv"])
        uv = subgroup(graph, "View UV", _uv, **crossed, depth=graph.components(depth)[0])["uv"]
        # The light takes back the colour's shade, so it must be that of the very same texel.
        snow, light = read(DEPTH, uv)
        (colour, alpha), (normal, leaf) = read("Colour", uv), read(NORMAL, uv)
        seen = Texel(colour, normal, leaf, snow, light, alpha)._asdict()
        seen = subgroup(graph, "Weigh a View", _weighed, weight=weight, **seen)
        terms.update({f"{name}_{number}": value for name, value in seen.items()})
    graph.frame("Their mean")
    return Texel(**subgroup(graph, "Mean of Views", _mean, **terms))


def _weighed(_graph: Graph, weight: Socket, alpha: Socket, **seen: Socket) -> dict[str, Socket]:
    share = weight * alpha
    return {name: value * share for name, value in seen.items()} | {"alpha": share}


def _mean(graph: Graph, **terms: Socket) -> dict[str, Socket]:
    sums = {k: terms[f"{k}_1"] + terms[f"{k}_2"] + terms[f"{k}_3"] for k in Texel._fields}
    alpha = sums.pop("alpha")
    scale = 1.0 / graph.maximum(alpha, 1e-5)
    return {name: value * scale for name, value in sums.items()} | {"alpha": alpha}


def _face(graph: Graph) -> tuple[list[Socket], Any]:
    """The face's tangent space in object space, and the rotation from that to the plant's."""
    geometry = graph.node("ShaderNodeNewGeometry")
    outwards = graph.output(geometry, "Normal") * (1.0 - graph.output(geometry, "Backfacing") * 2.0)
    normal = graph.normalize(converted(graph, outwards, "WORLD", "OBJECT", "NORMAL"))
    tangent = converted(
        graph, graph.call("ShaderNodeTangent", direction_type="UV_MAP"), "WORLD", "OBJECT"
    )
    bitangent = graph.normalize(graph.cross(normal, tangent))
    frame = graph.node("ShaderNodeAttribute", attribute_name=HULL_FRAME)
    rotation = graph.rotation(graph.output(frame, "Alpha"), graph.output(frame, "Vector"))
    return [graph.cross(bitangent, normal), bitangent, normal], rotation


def _ray(graph: Graph, scale: Socket) -> dict[str, Socket]:
    (axes, rotation), geometry = _face(graph), graph.node("ShaderNodeNewGeometry")
    to_eye = converted(graph, graph.output(geometry, "Incoming"), "WORLD", "OBJECT")
    to_eye = graph.rotate(rotation, graph.vector(*(graph.dot(to_eye, axis) for axis in axes)))
    path = graph.node("ShaderNodeLightPath")
    is_light = graph.maximum(*(graph.output(path, f"Is {k} Ray") for k in ("Shadow", "Diffuse")))
    # A shadow is the same from either end of its ray, and the pictures are from above.
    to_eye *= 1.0 - is_light * graph.greater(0.0, graph.components(to_eye)[2]) * 2.0
    place = graph.output(graph.node("ShaderNodeAttribute", attribute_name=HULL_PLACE), "Vector")
    speck = {"Vector": graph.floor(place * _SPECKS)}
    noise = graph.node("ShaderNodeTexWhiteNoise", speck)
    dice = graph.node("ShaderNodeTexWhiteNoise", speck | {"W": 1.0}, noise_dimensions="4D")
    return {
        "place": place,
        "to_eye": to_eye * scale,
        "is_light": is_light,
        "jitter": (graph.output(noise, "Color") - 0.5) * (2 / _SPECKS),
        "dice": graph.output(dice, "Color") * 0.96 + 0.02,
        "dapple": graph.output(noise, "Value") * 2.0 - 1.0,
    }


def _in_world(graph: Graph, normal: Socket) -> dict[str, Socket]:
    """From a normal map's colour. It stays short where it is the mean of many."""
    axes, (real, axis) = _face(graph)
    x, y, z = graph.components(graph.rotate(graph.rotation(real, axis * -1.0), normal - 0.5))
    in_object = axes[0] * x + axes[1] * y + axes[2] * z
    way = graph.normalize(converted(graph, in_object, "OBJECT", "WORLD", "NORMAL"))
    return {"normal": way * (graph.length(normal - 0.5) * 2.0)}


def _date(graph: Graph, place: Socket) -> dict[str, Socket]:
    lateness = formula.lateness(graph, place)
    return {"row": year_formula.leaf_year(graph, plant_year(graph), 0.5, lateness)}


def _nearest(graph: Graph, to_eye: Socket) -> dict[str, Socket]:
    return formula.nearest_views(graph, to_eye)._asdict()


def _cross(graph: Graph, place: Socket, to_eye: Socket, cell: Socket) -> dict[str, Socket]:
    return formula.crossing(graph, place, to_eye, cell)._asdict()


def _uv(
    graph: Graph, cell: Socket, depth: Socket, start: Socket, height: Socket, **crossed: Socket
) -> dict[str, Socket]:
    uv = formula.sheet_uv(graph, cell, crossed["slope"] * (depth * 2.0 - 1.0) + crossed["middle"])
    return {"uv": uv * graph.vector(1.0, height, 0.0) + graph.vector(0.0, start, 0.0)}


def _snow(graph: Graph, covers: Socket) -> dict[str, Socket]:
    return {"cover": formula.snow_cover(graph, scene_snow(graph), *graph.components(covers)[1:])}


def _is_shown(
    is_traced: bool, graph: Graph, foot: Socket, radius: Socket, **ray: Socket
) -> dict[str, Socket]:
    """Which of a hull's two faces along a ray stands for the plant.

    The eye sees the nearer. The one further from a lamp throws the shadow, so that the hull throws
    none on itself: the maps hold the crown's own shade. But where that face is under the ground,
    the other must.
    """
    is_back = graph.output(graph.node("ShaderNodeNewGeometry"), "Backfacing")
    place, way, is_light = ray["place"], ray["to_eye"], ray["is_light"]
    rise = graph.components(place - foot)[2] / graph.maximum(graph.components(way)[2], 1e-6)
    is_buried = graph.greater(radius, graph.length(place - way * rise - foot)) * is_light
    # A traced ray goes towards the lamp, and a shadow map looks from it.
    if is_traced:
        length = graph.output(graph.node("ShaderNodeLightPath"), "Ray Length")
        is_low = graph.greater(0.1, graph.components(place - way * length - foot)[2])
        return {"is_shown": graph.maximum(1.0 - is_back, is_buried * is_low)}
    return {"is_shown": graph.maximum(1.0 - graph.absolute(is_light - is_back), is_buried)}


def _cut_out(graph: Graph, shader: Socket, share: Socket) -> dict[str, Socket]:
    return {"shader": cut_out(graph, shader, share)}


def _lit(
    light: Lighting, is_traced: bool, graph: Graph, /, cover: Socket, **seen: Socket
) -> dict[str, Socket]:
    texel = Texel(**seen)
    eye = graph.output(graph.node("ShaderNodeNewGeometry"), "Incoming")
    agreement = graph.length(texel.normal)
    bend = (1.1 - agreement) * texel.leaf * light.bend
    upness = texel.leaf * (light.upness - 1.0) + 1.0
    normal = graph.normalize(texel.normal * graph.vector(1.0, 1.0, upness) + eye * bend)
    gain = texel.light * (2 * light.gain) * (1.0 - (1.0 - agreement) * texel.leaf * light.scatter)
    luminance = graph.dot(texel.colour, graph.vector(*LUMINANCE))
    albedo = luminance * texel.light * 2.0
    gain *= (
        graph.clamp(albedo, 0.0, graph.maximum(2 * _PALEST_LEAF - albedo, 0.1)) * light.rebound
        + 1.0
    )
    leaf, facing = texel.leaf * (1.0 - cover), graph.dot(texel.normal, eye)
    # Light that has been among the leaves is of their colour.
    hue = texel.colour / graph.maximum(luminance, 1e-4)
    colour = texel.colour * ((hue - 1.0) * (leaf * light.bounce) + 1.0)
    colour = under_snow(graph, colour, cover) * (1.0 - cover * light.snow_shade)
    # Twigs, whose normals disagree, are mostly painted on cards that let light through.
    thin = graph.maximum(leaf, graph.clamp(2.0 - agreement * 2.0))
    passed, (edge_on, fall) = passed_light(graph, texel.colour), light.backs
    turned = (passed - colour) * (thin * graph.clamp(edge_on - facing * fall))
    shine = leaf * (graph.maximum(facing, 0.0) * light.shine + light.sheen)
    glow = (1.0 - agreement) * texel.leaf * light.loose_glow + (1.0 - texel.leaf) * light.twig_glow
    colour = (colour + turned + shine) * gain
    passed = (passed - turned) * (gain * thin * (glow + light.glow))
    if is_traced:
        face = _past_the_hull(graph, colour, normal)
        through = _past_the_hull(graph, passed, normal * -1.0)
    else:
        face, through = diffuse(graph, colour, normal), translucent(graph, passed, normal)
    return {"shader": graph.call("ShaderNodeAddShader", {0: face, 1: through})}


def _past_the_hull(graph: Graph, colour: Socket, normal: Socket) -> Socket:
    """Cycles gives a diffuse surface no light from behind its face, which would show the hull's
    facets. Translucency makes that up."""
    parts = subgroup(graph, "Split a Normal", _split_normal, normal=normal)
    front = diffuse(graph, colour * parts["front_share"], parts["front"])
    behind = translucent(graph, colour * parts["behind_share"], parts["behind"])
    return graph.call("ShaderNodeAddShader", {0: front, 1: behind})


def _split_normal(graph: Graph, normal: Socket) -> dict[str, Socket]:
    """Into one for each side of the face. The one for the side that it points away from lies
    along the face, and is shortened until it takes as much light as the normal would."""
    face = graph.output(graph.node("ShaderNodeNewGeometry"), "Normal")
    along = normal - face * (rise := graph.dot(normal, face))
    parts: dict[str, Socket] = {}
    for side, sign in (("front", 1.0), ("behind", -1.0)):
        away = graph.clamp(rise * -sign, 0.0, 0.999)
        share = graph.power((1.0 - away) / (away + 1.0), 0.5)
        part = face * graph.maximum(rise * sign, 0.01) + along * (share * sign)
        parts |= {side: graph.normalize(part), f"{side}_share": graph.length(part)}
    return parts
