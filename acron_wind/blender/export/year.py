"""The year in an export. Our shaders get a plant whole, and all else gets it as it is now."""

from collections.abc import Collection
from typing import Any, NamedTuple

import numpy as np
from bpy.types import Image, Material, Mesh, Object, Scene

from ...core.arrays import Floats, Ints, mix
from ...export.delivery import IMPOSTOR_MAPS, YEAR_MAPS
from ...impostor.year import held_colour
from ...trees.year.formula import TWIG_LIFT, leaf_year, winter_light
from ...trees.year.stills import organ_sizes, plant_year, repainted, sized
from ...wind.array_maths import ArrayMaths
from ..data import meshes
from ..data.images import packed_image, read_pixels
from ..data.objects import mesh_of, present
from ..data.units import scene_unit
from ..plant.columns import read_columns
from ..plant.model import Plant
from ..store.attributes import TERM, TINT, has_terms
from ..store.marks import is_impostor, is_stand_in, kind_of
from ..store.plant import Source, is_plant
from ..wind.playback import scene_time


class Timing(NamedTuple):
    """What a shader needs of a mesh to take it through the year."""

    lateness: Floats
    """(vertices,) of each leaf. For bark, it is the share of the light that summer leaves it."""
    term: Floats
    """(vertices, 4)."""


def take_timing(mesh: Mesh, plant: Plant) -> Timing:
    """Off a copy of this plant's mesh, whose tint is left opaque."""
    return Timing(_take_lateness(mesh, plant), _take_terms(mesh))


def data_nodes(material: Material | None) -> dict[str, Any]:
    """The image nodes that only our shaders read, by the keys of their maps."""
    tree = material and kind_of(material) is not None and material.node_tree
    names = YEAR_MAPS | IMPOSTOR_MAPS
    found = {key: tree.nodes.get(name) for key, name in names.items()} if tree else {}
    return {key: node for key, node in found.items() if getattr(node, "image", None)}


def present_year(scene: Scene, trees: Collection[Object]) -> float:
    """A lone plant's own. Several keep to the scene's, and so go on sharing meshes and maps."""
    year, places = scene_time(scene).year, {obj.matrix_world.translation[:] for obj in trees}
    if len(places) > 1 or not all(map(is_plant, trees)):
        return year
    return plant_year(year, np.array(places.pop()) * scene_unit(scene))


def is_showing(obj: Object, year: float) -> bool:
    """A piece that is all blossom, say, does not for most of the year."""
    if not (has_terms(obj) and len(term := meshes.read(mesh_of(obj), TERM))):
        return True
    return bool(organ_sizes(term, year).any())


def hold_organs(mesh: Mesh, year: float) -> None:
    """At their size in this year, without those that are absent."""
    if not (term := _take_terms(mesh)).any():
        return
    whole = meshes.read(mesh, "position")
    position, size = sized(whole, read_columns(mesh).anchor, term, year)
    meshes.write(mesh, "position", "FLOAT_VECTOR", np.where(size[:, None] < 1, position, whole))
    if (is_absent := size == 0).any():
        meshes.remove_vertices(mesh, is_absent)


def hold_tint(mesh: Mesh, plant: Plant, year: float) -> None:
    """Opaque, and as the materials shade with it in this year: bare wood gets more light."""
    if not (found := _tint_of(mesh, plant)):
        return
    data, tint, vertex = found
    is_bark = ~read_columns(mesh).is_leaf[vertex] & (not any(map(is_stand_in, mesh.materials)))
    tint[is_bark, :3] *= winter_light(ArrayMaths(), year, tint[is_bark, 3:])
    leafiness = np.array([*(_leafiness(material, year) for material in mesh.materials), 1])
    if (leafiness < 1).any():
        leafy = leafiness.take(_vertex_slots(mesh), mode="clip")[vertex, None]
        tint[:, :3] **= mix(TWIG_LIFT, 1.0, leafy)
    tint[:, 3] = 1
    data.foreach_set("color", tint.ravel())


def hold_colour(material: Material, year: float) -> None:
    """Repaint a copy's colour map for this year, and take away the maps that would change it."""
    images: dict[str, Image] = {key: node.image for key, node in data_nodes(material).items()}
    nodes: Any = present(material.node_tree).nodes if images else ()
    for node in nodes:
        if getattr(node, "image", None) in images.values():
            node.image = None
    if not (images and getattr(colour := nodes.get("Colour"), "image", None)):
        return
    calendar = read_pixels(images["calendar"]) if "calendar" in images else None
    if is_impostor(material) and "impostor_normal" in images:
        maps = read_pixels(colour.image), read_pixels(images["impostor_normal"])
        colour.image = packed_image("Repainted", held_colour(*maps, calendar, year), is_colour=True)
    if is_impostor(material) or calendar is None:
        return
    weight, size = _present_rows(calendar, year)[:, [0, -1], 3].T
    if weight.any() or (size < 1).any():
        leaves = read_pixels(images["leaves"]) if "leaves" in images else None
        pixels = repainted(read_pixels(colour.image), calendar, leaves, year)
        colour.image = packed_image("Repainted", pixels, is_colour=True)


def _present_rows(calendar: Floats, year: float) -> Floats:
    """(rows, columns, 4) those that the leaves of a middling card are at."""
    rows: Floats = leaf_year(ArrayMaths(), year, 0.5, np.linspace(0, 1, 32)) * len(calendar)
    return calendar.take(rows.astype(int), axis=0, mode="wrap")


def _leafiness(material: Material | None, year: float) -> float:
    """From 0, where its cards show only bare twigs, to 1."""
    if (nodes := data_nodes(material)).keys() != YEAR_MAPS.keys():
        return 1.0
    return float(_present_rows(read_pixels(nodes["calendar"].image), year)[:, -1, 3].mean())


def _vertex_slots(mesh: Mesh) -> Ints:
    slots = np.zeros(len(mesh.vertices), np.int32)
    slots[meshes.read(mesh, ".corner_vert")] = meshes.read_corner_slots(mesh)
    return slots


def _take_terms(mesh: Mesh) -> Floats:
    """(vertices, 4)."""
    if not meshes.is_readable(mesh, TERM):
        return np.zeros((len(mesh.vertices), 4), np.float32)
    term = meshes.read(mesh, TERM)
    meshes.remove(mesh, TERM)
    return term


def _take_lateness(mesh: Mesh, plant: Plant) -> Floats:
    lateness = np.ones(len(mesh.vertices), np.float32)
    if found := _tint_of(mesh, plant):
        data, tint, vertex = found
        lateness[vertex], tint[:, 3] = tint[:, 3], 1
        data.foreach_set("color", tint.ravel())
    return lateness


def _tint_of(mesh: Mesh, plant: Plant) -> tuple[Any, Floats, Ints | slice] | None:
    """Its data, its colours and their vertices, whatever type the artist has converted it to.

    The colours of an artist's own plant are left alone, even under that name.
    """
    tint: Any = mesh.color_attributes.get(TINT)
    if not tint or all(record.source is Source.ADOPTED for record in plant.records):
        return None
    return tint.data, meshes.read_colours(tint), meshes.vertices_under(mesh, tint)
