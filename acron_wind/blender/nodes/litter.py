"""Falling and fallen leaves in Geometry Nodes, from a mesh laid out as `store/falling.py` says."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, cached_property, partial

from bpy.types import Object

from ...falling import formula
from ...falling.litter import PLACES
from ...falling.settings import Falling
from ...trees.year.formula import own_year
from ..store import falling as stored
from .air import scene_setting, scene_unit
from .attributes import MOVED, attribute, captured, sample, store, without
from .graph import Graph, Operand, Socket
from .groups import subgroup
from .instancing import separated, sorted_by
from .past import prevailing_wind, scene_past
from .stands import AXES, moved, own_matrix, product, turned
from .year import scene_year

LITTER = "Acron Wind Litter"
SHADE = "wind_litter"
"""On each leaf, for its material: a number of its own, how brown it is, and how settled."""
SKY = 200.0
"""Metres above a leaf that the ground is sounded from."""
FULL_TREES, FULL_REACH = 0.1, 25.0
"""This share of a forest's nearest trees shed in full, if they are within so many metres."""
MOST_ENLARGING = 2.5
"""The others shed fewer and larger leaves."""


def build_litter(
    graph: Graph, settings: Falling, ground: Object | None, is_carpet: bool, is_forest: bool
) -> None:
    """Fill a modifier's group. A lone tree's does not depend on the camera."""
    mesh = graph.call("NodeGroupInput")
    sources = subgroup(graph, "Find Sources of Litter", _sources, mesh=mesh)["sources"]
    chosen: dict[str, Operand] = {"sources": sources, "share": 1.0, "fading": 1.0}
    if is_forest:
        trees = float(settings.nearest_trees)
        chosen |= subgroup(graph, "Keep Near Sources", _near, sources=sources, trees=trees)
    info = graph.node("GeometryNodeObjectInfo", {"Object": ground})
    label, build = ("Lay a Carpet", _carpet) if is_carpet else ("Let Leaves Fall", _falling)
    leaves = subgroup(
        graph,
        label,
        build,
        mesh=mesh,
        **chosen,
        ground=graph.output(info, "Geometry"),
        ground_matrix=graph.output(info, "Transform"),
        has_ground=float(bool(ground)),
        amount=float(settings.carpet if is_carpet else settings.amount),
        drift=float(settings.drift),
        size=float(settings.size),
    )
    graph.node("NodeGroupOutput", {0: leaves["leaves"]})
    graph.finish()


@dataclass(frozen=True)
class _Shedder:
    """The inputs that both kinds have. What it works out are fields, on the sources' copies."""

    graph: Graph
    mesh: Socket
    sources: Socket
    share: Socket
    """Of each source's leaves, that are there at all."""
    fading: Socket
    """A factor on that share, which no enlarging makes up for."""
    ground: Socket
    ground_matrix: Socket
    has_ground: Socket
    amount: Socket
    drift: Socket
    size: Socket

    @cached_property
    def source(self) -> dict[str, Socket]:
        return _read_source(self.graph)

    @cached_property
    def season(self) -> formula.FallDates:
        return formula.FallDates(*(self.source[name] for name in formula.FallDates._fields))

    @cached_property
    def to_world(self) -> Socket:
        return _in_metres(self.graph, own_matrix(self.graph))

    @cached_property
    def world(self) -> formula.Outdoors:
        graph = self.graph
        ground = {"ground": self.ground, "matrix": _in_metres(graph, self.ground_matrix)}

        def soil(place: Socket, level: Socket) -> formula.Soil:
            found = subgroup(graph, "Sound the Ground", _soil, **ground, place=place, level=level)
            is_there = graph.maximum(found["is_hit"], 1.0 - self.has_ground)
            return formula.Soil(found["height"], found["normal"], is_there)

        loop_seconds = scene_setting(graph, "loop_seconds")
        return formula.Outdoors(partial(scene_past, graph), soil, loop_seconds, self.drift)

    def year(self, scene: Socket) -> Socket:
        graph, fixed = self.graph, self.source["year"]
        place = moved(graph, self.to_world, graph.call("GeometryNodeInputPosition"))
        return graph.switch("FLOAT", fixed + 0.5, graph.share(own_year, scene, place), fixed)

    def copies(self, count: Socket) -> tuple[Socket, Socket]:
        """So many points for each source, and their numbers."""
        inputs = {"Geometry": self.sources, "Amount": count}
        node = self.graph.node("GeometryNodeDuplicateElements", inputs)
        return self.graph.output(node), self.graph.output(node, "Duplicate Index")

    def luck(self, number: Socket) -> Callable[[int], Socket]:
        @cache
        def draw(purpose: int) -> Socket:
            key = self.graph.vector(number, self.source["seed"], float(purpose))
            noise = self.graph.node("ShaderNodeTexWhiteNoise", {"Vector": key})
            return self.graph.output(noise, "Color") * 0.9999

        return draw

    def thinned(self, rank: Socket) -> Socket:
        """A leaf's size, which goes smoothly to 0 as its tree's share drops below its rank."""
        kept = 6.0 - rank * 5.0 / self.graph.maximum(self.share * self.fading, 1e-6)
        size: Socket = self.graph.clamp(kept)
        return size

    def leaf(self, luck: Callable[[int], Socket]) -> formula.LooseLeaf:
        graph = self.graph
        size = graph.minimum(graph.power(self.share, -0.3), MOST_ENLARGING) * self.size
        inputs = {"mesh": self.mesh, "to_world": self.to_world, "luck": luck(-1), "size": size}
        return formula.LooseLeaf(**subgroup(graph, "Pick a Leaf", _pick, **inputs), luck=luck)

    def instances(
        self, points: Socket, leaf: formula.LooseLeaf, pose: formula.LeafPose, size: Socket
    ) -> Socket:
        own = self.graph.components(leaf.luck(-1))[2]
        return subgroup(
            self.graph,
            "Place Leaves",
            _place,
            mesh=self.mesh,
            points=points,
            to_world=self.to_world,
            place=pose.place,
            rotation=pose.rotation,
            scale=pose.size * size * leaf.length,
            shade=self.graph.vector(own, pose.brown, pose.lying),
        )["leaves"]


def _pick(
    graph: Graph, mesh: Socket, to_world: Socket, luck: Socket, size: Socket
) -> dict[str, Socket]:
    source, (which, growth, _) = _read_source(graph), graph.components(luck)
    row = graph.floor(which * float(PLACES)) + source["first_place"]
    here = graph.call("GeometryNodeInputPosition")
    turn = graph.call("FunctionNodeEulerToRotation", {0: graph.vector(0.0, 0.0, source["turn"])})
    foot = graph.vector(*(source[f"foot_{axis}"] for axis in "xyz"))
    start, foot = (
        moved(graph, to_world, graph.rotate(turn, point) * source["scale"] + here)
        for point in (sample(graph, mesh, here, row), foot)
    )
    x, y, z = (graph.length(turned(graph, to_world, axis)) for axis in AXES)
    length = source["length"] * source["scale"] * ((x + y + z) / 3.0) * size
    return {
        "start": start,
        "foot": graph.components(foot)[2],
        "length": length * (growth * 0.45 + 0.78),
        "sink": source["sink"],
    }


def _place(
    graph: Graph, mesh: Socket, points: Socket, to_world: Socket, **fields: Socket
) -> dict[str, Socket]:
    source, own = _read_source(graph), graph.components(fields["shade"])[0]
    form = graph.floor(graph.fract(own * 61.0) * source["forms"]) + source["first_form"]
    points, (place, rotation, scale, shade, form) = captured(graph, points, *fields.values(), form)
    points = graph.call("GeometryNodeSetPosition", {"Geometry": points, "Position": place})
    # An artist's own material may have been lent the sway.
    mesh = store(graph, _bare(graph, mesh), "POINT", **{MOVED: 1.0})
    forms = graph.call(
        "GeometryNodeSplitToInstances",
        {"Geometry": mesh, "Group ID": attribute(graph, stored.FORM)},
        domain="FACE",
    )
    inputs = {
        "Points": store(graph, _bare(graph, points), "POINT", **{SHADE: shade}),
        "Selection": graph.greater(scale, 0.0),
        "Instance": forms,
        "Pick Instance": True,
        "Instance Index": form,
        "Rotation": rotation,
        "Scale": scale,
    }
    leaves = graph.call("GeometryNodeInstanceOnPoints", inputs)
    from_world = graph.call("FunctionNodeInvertMatrix", {0: to_world})
    matrix = product(graph, from_world, graph.call("GeometryNodeInstanceTransform"))
    return {
        "leaves": graph.call("GeometryNodeSetInstanceTransform", {0: leaves, "Transform": matrix})
    }


def _falling(graph: Graph, **inputs: Socket) -> dict[str, Socket]:
    """As instances, each with its number for an ID, by which motion blur follows it."""
    shedder, time = _Shedder(graph, **inputs), graph.call("GeometryNodeInputSceneTime")
    world, rate = shedder.world, shedder.source["rate"] * shedder.amount
    beat = formula.beat_of(graph, rate, world.loop_seconds)
    # A very short loop lets go of a leaf each time round, however few are asked for.
    living = graph.minimum(formula.LIFE / beat.interval, (rate + 1.0) * (2 * formula.LIFE))
    # Out of season nothing falls, unless the year has moved since the oldest leaf fell.
    now, before = (shedder.year(world.past(time - ago).year) for ago in (0.0, formula.LIFE))
    is_due = graph.share(formula.shedding, shedder.season, now) + graph.absolute(now - before)
    points, slot = shedder.copies((living + 2.0) * graph.greater(rate * is_due, 0.0))
    number = formula.latest_leaf(graph, beat, time) - slot
    luck = shedder.luck(formula.looped_number(graph, beat, number))
    delay, rank, thinning = graph.components(luck(0))
    born, size = (number + delay) * beat.interval, shedder.thinned(thinning)

    # Most are struck out before anything costly is worked out.
    chance = graph.share(formula.shedding, shedder.season, shedder.year(world.past(born).year))
    points, leaf = _kept(graph, points, graph.greater(chance, rank) * size), shedder.leaf(luck)
    chance *= formula.eagerness(graph, world, born, leaf.start)
    points = _kept(graph, points, graph.greater(chance, rank))
    identity = graph.call("FunctionNodeHashValue", {0: number, 1: shedder.source["seed"]})
    points = graph.call("GeometryNodeSetID", {0: points, "ID": identity})
    pose = formula.falling(graph, world, shedder.season, leaf, born, time)
    return {"leaves": shedder.instances(points, leaf, pose, size)}


def _carpet(graph: Graph, **inputs: Socket) -> dict[str, Socket]:
    """As one mesh. Nothing here depends on time, so a new frame does not work it out again."""
    shedder = _Shedder(graph, **inputs)
    year, whole = shedder.year(scene_year(graph)), shedder.source["lying"] * shedder.amount
    shown = graph.minimum(shedder.share * shedder.fading * 1.2, 1.0)
    points, number = shedder.copies(whole * shown * formula.has_carpet(graph, shedder.season, year))
    luck = shedder.luck(number * -1.0 - 1.0)
    years, size = formula.fallen_for(graph, shedder.season, year, graph.components(luck(0))[0])
    leaf, wind = shedder.leaf(luck), prevailing_wind(graph)
    pose = formula.fallen(graph, shedder.world, shedder.season, leaf, wind, years, size)
    leaves = shedder.instances(
        _kept(graph, points, size), leaf, pose, shedder.thinned(number / whole)
    )
    return {"leaves": graph.call("GeometryNodeRealizeInstances", {0: leaves})}


def _sources(graph: Graph, mesh: Socket) -> dict[str, Socket]:
    is_source = graph.greater(attribute(graph, stored.ROLE), stored.SOURCE - 0.5)
    return {"sources": graph.call("GeometryNodeMeshToPoints", {0: mesh, "Selection": is_source})}


def _read_source(graph: Graph) -> dict[str, Socket]:
    return subgroup(graph, "Read a Source", _source_numbers)


def _source_numbers(graph: Graph) -> dict[str, Socket]:
    numbers: dict[str, Socket] = {}
    for row, names in stored.SOURCE_ROWS.items():
        numbers |= zip(names, graph.components(attribute(graph, row, "FLOAT_VECTOR")), strict=True)
    return numbers


def _near(graph: Graph, sources: Socket, trees: Socket) -> dict[str, Socket]:
    """The distance of the nth nearest tree changes smoothly as the camera moves, though which tree
    that is does not. So shares that are measured by it never jump."""
    camera = graph.node("GeometryNodeObjectInfo", {0: graph.call("GeometryNodeInputActiveCamera")})
    place = moved(graph, own_matrix(graph), graph.call("GeometryNodeInputPosition"))
    distance = graph.length(place - graph.output(camera, "Location")) * scene_unit(graph)
    firsts = _kept(graph, sources, _read_source(graph)["is_first"])
    firsts = sorted_by(graph, firsts, distance, "POINT")
    count = graph.call("GeometryNodeAttributeDomainSize", {0: firsts}, component="POINTCLOUD")
    full = sample(graph, firsts, distance, graph.floor(trees * FULL_TREES))
    furthest = graph.choose(count - trees, 1e9, sample(graph, firsts, distance, trees))
    share = graph.power(graph.minimum(full, FULL_REACH) / graph.maximum(distance, 1e-3), 2.0)
    fading = graph.minimum((1.0 - distance / furthest) * 4.0, 1.0)
    sources = _kept(graph, sources, fading)
    return {"sources": sources, "share": graph.minimum(share + 0.02, 1.0), "fading": fading}


def _soil(
    graph: Graph, ground: Socket, matrix: Socket, place: Socket, level: Socket
) -> dict[str, Socket]:
    """The rays go into the ground's own space, where Blender keeps its BVH from frame to frame."""
    inverse = graph.call("FunctionNodeInvertMatrix", {0: matrix})
    inputs = {
        "Target Geometry": ground,
        "Source Position": moved(graph, inverse, place + graph.vector(0.0, 0.0, SKY)),
        "Ray Direction": graph.normalize(turned(graph, inverse, (0, 0, -1))),
        "Ray Length": 1e9,
    }
    ray = graph.node("GeometryNodeRaycast", inputs)
    is_hit, up = graph.output(ray, "Is Hit"), graph.vector(0.0, 0.0, 1.0)
    height = graph.components(moved(graph, matrix, graph.output(ray, "Hit Position")))[2]
    for_normals = graph.call("FunctionNodeTransposeMatrix", {0: inverse})
    normal = graph.normalize(turned(graph, for_normals, graph.output(ray, "Hit Normal")))
    normal *= graph.math("SIGN", graph.dot(normal, up))
    return {
        "height": graph.switch("FLOAT", is_hit, level, height),
        "normal": graph.switch("VECTOR", is_hit, up, normal),
        "is_hit": is_hit,
    }


def _in_metres(graph: Graph, matrix: Socket) -> Socket:
    metres = graph.call("FunctionNodeCombineTransform", {"Scale": scene_unit(graph)})
    return product(graph, metres, matrix)


def _kept(graph: Graph, points: Socket, value: Operand) -> Socket:
    """Those where it is above 0."""
    return separated(graph, points, graph.greater(value, 0.0), "POINT")[0]


def _bare(graph: Graph, geometry: Socket) -> Socket:
    return without(graph, geometry, stored.ROLE, *stored.SOURCE_ROWS)
