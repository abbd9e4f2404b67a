"""Giving a staged mesh plain materials, and the UVs and the tint that they need."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, partial
from typing import NamedTuple, cast

import bpy
import numpy as np
from bpy.types import Image, Material, Mesh, Object

from ....core.arrays import Bools, Floats
from ....trees.year.images import CALENDAR, LEAVES
from ...data import meshes
from ...data.images import read_pixels
from ...data.leftovers import leaving_nothing
from ...data.objects import materials_of, present
from ...data.spaces import matrix_in
from ...nodes.materials import OCCLUSION, add_occlusion, new_material
from ...store import marks
from ...store.attributes import TINT
from ...store.changes import paused
from ..model import Plant
from .baking import Oven, swatch, whole
from .edits import SHINE_LEFT_OUT, TRANSLUCENCY_LEFT_OUT, EditedReading, changed_groups, is_as_made
from .maps import Map, Mapper
from .patch import SlotPatch
from .reading import Reading
from .shaders import ALPHA, COLOUR, GLOW, NORMAL
from .sources import reads
from .variation import hold_even_paint, mesh_means, sole_readers, swatch_means, take_tint
from .windows import MOST_PIXELS, Window, choose_window, images_in

_MOST_UNWRAPPED_FACES = 20_000
_LEAST_PIXELS, _FACE_PIXELS, _PACKING = 512, 256, 0.5
"""Of an unwrapped mesh's images: their least side, a face's share, and how much of them is used."""
_SEAMS = "Its textures do not repeat together, so one tile of them goes out, and may show seams."
_AVERAGED = (
    "It varies over the plant by more than one image can hold. Its colour varies from vertex to "
    "vertex, and all else is averaged."
)
_IN_GROUP = "The changes inside its node group '{}' are left out."
_LIGHTING_LOSSES = SHINE_LEFT_OUT, TRANSLUCENCY_LEFT_OUT
_NODE_NAMES = {COLOUR: "Colour"}


class _Plain(NamedTuple):
    material: Material
    uv: Floats | None
    """(corners, 2) unless it has no images."""
    tint: Floats
    """(corners, 3)."""


@dataclass
class _Shared:
    """A plain material that any mesh can have, by this window."""

    material: Material
    window: Window
    white: Floats | None
    """(3,) the mean colour that it has under a white tint, if its tint stands for other nodes."""


class PlainMaterials:
    def __init__(self, rounds_alpha: bool, is_shaded: bool) -> None:
        """glTF cuts out only an alpha that is rounded, and FBX finds only one that is not.

        `is_shaded` is whether shaders of ours will draw it, which take fewer of its inputs.
        """
        self._rounds_alpha, self._is_shaded, self._oven = rounds_alpha, is_shaded, Oven()
        self._is_as_made, self._changed_groups = cache(is_as_made), cache(changed_groups)
        self._shared: dict[object, list[_Shared]] = {}
        self.originals: dict[Material, Material] = {}
        self.notes: list[str] = []

    def swap_in(self, mesh: Mesh, obj: Object, only_ours: bool = False) -> None:
        """The mesh is a staged copy of the object's, in that object's space."""
        slots = meshes.read_each(mesh.polygons, "material_index", np.int32)
        slots, materials = slots.clip(0, max(len(mesh.materials) - 1, 0)), list(mesh.materials)
        made: list[tuple[int, SlotPatch, _Plain | None]] = []
        for index in np.unique(slots).tolist():
            material = (materials or [None])[index]
            patch = _patch(mesh, obj, material, slots == index)
            if material and _is_ours(material):
                groups = self._changed_groups(material.node_tree)
                self._note(material, *map(_IN_GROUP.format, groups))
            if material and marks.is_stand_in(material):
                if marks.AS_MADE.get(material) and not self._is_as_made(material):
                    self._note(material, "Changes to its nodes are left out. Change the plant's.")
            elif not (material and _has_nodes(material)):
                made += [(index, patch, None)] * (not only_ours)
            elif not (self._is_as_made(material) or (only_ours and not _is_ours(material))):
                made.append((index, patch, self._plain(material, patch)))
        if made:
            _write_uv(mesh, [(patch, plain) for _, patch, plain in made])
            _write_tint(mesh, [(patch, plain) for _, patch, plain in made])
        for index, _, plain in made:
            if plain:
                mesh.materials[index] = plain.material

    def _plain(self, material: Material, patch: SlotPatch) -> _Plain:
        reading = _read(material, patch, self._oven)
        reading.losses += reading.unbakeable()
        held, tint = hold_even_paint(reading, patch), take_tint(reading, patch)
        if isinstance(reading, EditedReading) and reading.is_tinted:
            tint *= 1 if (own := patch.colours(TINT)) is None else own[:, :3]
        read = reads(reading.pins, patch).values()
        in_order = (name for each in read for name in sorted(each, key=str))
        uv_map = next((n for n in in_order if isinstance(n, str)), patch.rendered_uv_map)
        is_uneven = any(each - {uv_map} for each in read)
        if is_uneven and (side := _unwrapped_side(reading, uv_map, patch)):
            canvas, uv = self._oven.unwrapped(patch, side)
            plain = self._built(material, Mapper(reading, patch, lambda: canvas, None, side))
            return _Plain(plain, uv, tint)
        shared, colours = self._share(material, reading, uv_map, patch, held)
        if shared.white is not None and colours is not None:
            tint *= (colours / shared.white).clip(0, 1)
        return _Plain(shared.material, shared.window.of(patch) if any(read) else None, tint)

    def _share(
        self, material: Material, reading: Reading, uv_map: str, patch: SlotPatch, held: object
    ) -> tuple[_Shared, Floats | None]:
        """With (corners, 3) its mean colour at each, if that varies over the mesh."""
        uneven = sole_readers(reading, uv_map, patch, of_map=False)
        means = dict(zip(uneven, mesh_means(reading, uneven, patch), strict=True)) if uneven else {}
        with reading.wiring.holding(means):
            window = choose_window(reading.pins, uv_map, patch)
            if isinstance(reading, EditedReading) and reading.leaves:
                window = Window(patch.rendered_uv_map, np.eye(3))
        canvas, colours = cache(partial(swatch, window, patch)), None
        if means:
            flat = sole_readers(reading, uv_map, patch, of_map=True)
            with reading.wiring.holding(means):
                mean, *texels = swatch_means(reading, [reading[COLOUR], *flat], canvas())
            with reading.wiring.holding(dict(zip(flat, texels, strict=True))):
                colours = reading.at_corners(reading[COLOUR], whole(patch))[patch.corners]
            reading.losses.append(_AVERAGED)
        white = None if colours is None else np.quantile(colours, 0.995, axis=0).clip(1e-4)
        key = material, held, uv_map, window.matrix.round(5).tobytes(), white is None
        for shared in (earlier := self._shared.setdefault(key, [])):
            if white is None or (white <= 1.1 * present(shared.white)).all():
                return shared, colours
        for pin, value in means.items():
            reading.wiring.replace(pin, value)
        if white is not None:
            gain = reading.graph.vector(*(white / mean.clip(1e-4)).tolist())
            reading[COLOUR] = reading.wiring.lifted(reading[COLOUR]) * gain
        reading.losses += [_SEAMS] * window.has_seams
        plain = self._built(material, Mapper(reading, patch, canvas, window))
        earlier.append(_Shared(plain, window, white))
        return earlier[-1], colours

    def _built(self, material: Material, mapper: Mapper) -> Material:
        reading, (maps, is_cut_out) = mapper.reading, mapper.maps()
        plain, graph = new_material(material.name)
        plain.id_properties_ensure().update(material.id_properties_ensure())
        plain.use_backface_culling = material.use_backface_culling
        shader = graph.node("ShaderNodeBsdfPrincipled")
        graph.node("ShaderNodeOutputMaterial", {"Surface": shader.outputs[0]})
        if isinstance(reading, EditedReading):
            yearly = {LEAVES: reading.leaves, CALENDAR: reading.calendar(mapper.patch)}
            maps |= {name: image for name, image in yearly.items() if image}
        for name, value in maps.items():
            socket = shader.inputs.get(name)
            if isinstance(value, Image):
                key = _NODE_NAMES.get(name, name)
                image = graph.call("ShaderNodeTexImage", image=value, name=key, label=key)
                if name == NORMAL:
                    image = graph.call("ShaderNodeNormalMap", {"Color": image})
                if socket:
                    graph.connect(image, socket)
            elif socket:
                kind = type(getattr(socket, "default_value", None))
                sized = {"RGBA": (*value, 1.0), "VECTOR": tuple(value)}.get(socket.type)
                graph.connect(sized or kind(value[0]), socket)
        if is_cut_out:
            alpha = graph.output(graph.tree.nodes["Colour"], "Alpha")
            rounded = graph.math("ROUND", alpha) if self._rounds_alpha else alpha
            graph.connect(rounded, shader.inputs[ALPHA])
        if OCCLUSION in maps:
            add_occlusion(graph)
        self.originals[plain], is_ours = material, isinstance(reading, EditedReading)
        self._note(
            material, *reading.losses, *(_unshaded(maps, is_ours) if self._is_shaded else ())
        )
        return plain

    def _note(self, material: Material, *losses: str) -> None:
        if losses:
            self.notes.append(f"The material '{material.name}': {' '.join(dict.fromkeys(losses))}")


def changed_year(material: Material, mesh: Mesh) -> tuple[Floats, Floats] | None:
    """The pixels of the colour map and of the calendar, for one of the add-on's materials whose
    colour the artist has changed. It is None unless those two maps say all."""
    if is_as_made(material):
        return None
    with paused(), leaving_nothing():
        patch = SlotPatch(
            mesh, bpy.data.objects.new(mesh.name, None), np.ones(len(mesh.polygons), bool)
        )
        reading = cast(EditedReading, _read(material, patch, Oven()))
        window = Window(patch.rendered_uv_map, np.eye(3))
        if not reading.is_changed or sole_readers(reading, window.uv_map, patch, of_map=False):
            return None
        colour, _ = Mapper(reading, patch, partial(swatch, window, patch), window).colour()
        if not (isinstance(colour, Image) and (calendar := reading.calendar(patch))):
            return None
        return read_pixels(colour), read_pixels(calendar)


def _patch(mesh: Mesh, obj: Object, material: Material | None, faces: Bools) -> SlotPatch:
    """A plant's objects may have been merged, and a pattern lies in the space of its own."""
    plant = None if material in materials_of(obj) else Plant.of(obj)
    parts = (part.obj for part in plant.own_levels[0]) if plant and plant.is_adopted else ()
    user = next((part for part in parts if material in materials_of(part)), obj)
    if user == obj:
        return SlotPatch(mesh, obj, faces)
    return SlotPatch(mesh, user, faces, matrix_in(user, obj))


def _read(material: Material, patch: SlotPatch, oven: Oven) -> Reading:
    """One of ours has an output for each engine, and the artist may have changed either."""
    scenes = patch.obj.users_scene
    is_traced = not scenes or str(scenes[0].render.engine) == "CYCLES"
    engine, other = ("CYCLES", "EEVEE") if is_traced else ("EEVEE", "CYCLES")
    if not _is_ours(material):
        return Reading(material, engine, oven)
    if (first := EditedReading(material, engine, oven, patch)).is_changed:
        return first
    second = EditedReading(material, other, oven, patch)
    taken, passed = (second, first) if second.is_changed else (first, second)
    taken.losses += [loss for loss in passed.losses if loss in _LIGHTING_LOSSES]
    return taken


def _has_nodes(material: Material) -> bool:
    return bool(material.node_tree) and (bpy.app.version >= (5, 0) or material.use_nodes)


def _is_ours(material: Material) -> bool:
    return marks.kind_of(material) is not None


def _unwrapped_side(reading: Reading, uv_map: str, patch: SlotPatch) -> int:
    """Of an image with room for every face, or 0 if that would lose too much of its images."""
    faces = int(patch.faces.sum())
    if faces > _MOST_UNWRAPPED_FACES or (isinstance(reading, EditedReading) and reading.leaves):
        return 0
    flat = sole_readers(reading, uv_map, patch, of_map=True)
    wanted, _ = Window(uv_map, np.eye(3)).wanted_size(flat, patch)
    pixels = wanted.prod() * patch.areas(uv_map)[1] / _PACKING
    if images_in(flat) and pixels > (2 * MOST_PIXELS) ** 2:
        return 0
    side = np.sqrt(max(pixels, faces * _FACE_PIXELS / _PACKING, _LEAST_PIXELS**2))
    return min(1 << round(np.log2(side)), MOST_PIXELS)


def _unshaded(maps: dict[str, Map], is_ours: bool) -> Iterator[str]:
    """Other people's materials often have a little of each. In ours, any is the artist's wish."""

    def is_set(name: str, default: float = 0.0) -> bool:
        value = maps.get(name, default)
        return isinstance(value, Image) or not np.allclose(value, default)

    inputs = {"Metallic": "metal", "Transmission Weight": "transmission"}
    inputs |= {"Coat Weight": "coat", "Sheen Weight": "sheen"}
    for name, word in inputs.items():
        if is_set(name) if is_ours else np.mean(_plain_value(maps, name)) > 0.5:
            yield f"The wind's shader draws no {word}."
    if is_set(GLOW):
        yield "The wind's shader draws no emission."
    if is_ours and (is_set("IOR", 1.5) or is_set("Specular Tint", 1.0)):
        yield SHINE_LEFT_OUT
    if is_ours and is_set("Subsurface Weight"):
        yield TRANSLUCENCY_LEFT_OUT


def _plain_value(maps: dict[str, Map], name: str) -> Floats | float:
    return value if isinstance(value := maps.get(name), np.ndarray) else 0.0


def _write_uv(mesh: Mesh, made: list[tuple[SlotPatch, _Plain | None]]) -> None:
    name = made[0][0].rendered_uv_map
    before = meshes.read(mesh, name) if name else np.zeros((len(mesh.loops), 2), np.float32)
    uv = before.copy()
    for patch, plain in made:
        if plain and plain.uv is not None:
            uv[patch.corners] = plain.uv
    if not np.array_equal(uv, before):
        meshes.write(mesh, name or meshes.UV_MAP, "FLOAT2", uv, "CORNER")
        mesh.uv_layers[name or meshes.UV_MAP].active_render = True


def _write_tint(mesh: Mesh, made: list[tuple[SlotPatch, _Plain | None]]) -> None:
    """The faces of the add-on's own materials keep theirs."""
    first = made[0][0]
    own = SlotPatch(mesh, first.obj, np.ones_like(first.faces)).colours(TINT)
    tint = np.ones((len(mesh.loops), 4), np.float32)
    tint[:, :3] = 1 if own is None else own[:, :3]
    for patch, plain in made:
        tint[patch.corners, :3] = plain.tint if plain else 1
    meshes.remove(mesh, TINT)
    if tint.min() < 1:
        meshes.write(mesh, TINT, "FLOAT_COLOR", tint, "CORNER")
