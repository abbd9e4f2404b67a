"""A plant as one mesh on one skeleton, however many objects it is made of."""

import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

import bpy
import numpy as np
from bpy.types import Mesh, Object

from ...core.arrays import Floats
from ...core.transforms import mean_scale, square, transformed
from ...errors import AcronError
from ...wind import Binding
from ...wind.columns import snap_frequency
from ..data import meshes
from ..data.spaces import matrix_in
from ..nodes.groups import VERSION
from ..store import digests
from ..store.adoption import renew_record
from ..store.attributes import REST, RIDER, is_bound, read_binding, write_binding
from ..store.marks import EXTRA_SLOTS
from ..store.plant import PlantRecord
from .columns import read_columns, rewrite_columns, write_columns
from .coordinates import PARTS, keep_look, take_texture_space
from .edits import is_hidden_work
from .following import follow_edits
from .model import Plant, lost_wind
from .rest import rest_mesh
from .slots import EXTRAS, extra_slots
from .workshop import assembled, passing_object

LEVEL_NAME = re.compile(r"[ _.-]*LOD[ _-]?(\d+)", re.IGNORECASE)


def plant_name(names: Iterable[str]) -> str:
    """The words that its objects' names start with, as `Oak_bark` and `Oak_leaves` do, or else the
    first one's."""
    first, *others = (LEVEL_NAME.sub("", name) for name in names)
    starts = (first[: gap.start()] for gap in re.finditer(r"[ _.-]+|$", first))
    shared = (s for s in starts if all(re.match(rf"{re.escape(s)}([ _.-]|$)", o) for o in others))
    return max(shared, key=len, default="") or first or "Plant"


def merged(parts: list[Plant], matrix: Floats) -> Mesh:
    """With their modifiers applied. `matrix` is (3, 4) from the plant's space to the new mesh's."""
    for part in parts:
        if not is_bound(part.mesh):
            raise AcronError(lost_wind(part.name))
        if part.mesh.is_editmode:
            raise AcronError(f"Leave Edit Mode on '{part.name}' first.")
        follow_edits(part)
    rests = list(map(rest_mesh, parts))
    for part, rest in zip(parts, rests, strict=True):
        if not is_bound(rest):
            bpy.data.batch_remove(rests)
            raise AcronError(lost_wind(part.name))
    return merged_from(parts, rests, matrix)


def merged_from(parts: list[Plant], rests: list[Mesh], matrix: Floats) -> Mesh:
    """Of the artist's own plant, with a new record. Each part's bound mesh is used up."""
    first, unit = parts[0], mean_scale(np.linalg.pinv(matrix[:, :3]))
    places = square(matrix) @ first.record.to_grown @ places_of(parts)
    bindings, offsets = list[Binding](), dict[int, int]()
    for part in parts:
        if part.record.owner not in offsets:  # Separated pieces have one owner.
            offsets[part.record.owner] = sum(map(len, bindings))
            bindings.append(part.record.arrays()[1])
    for part, rest, place in zip(parts, rests, places, strict=True):
        if parts[1:] or not np.allclose(place, np.eye(4), atol=1e-5):
            keep_look(rest, PARTS, part.mesh)
    take_texture_space(mesh := _swaying_as_one(rests, places, unit), first.mesh)

    record = renew_record(mesh, first.record.arrays()[0], Binding.join(bindings), set())
    record.recipe, record.sway_version = first.record.recipe, VERSION
    record.set_matrix(matrix, 1.0)
    owner, row = read_binding(mesh)
    for old, offset in offsets.items():
        row[owner == old] += offset
    write_binding(mesh, np.where(np.isin(owner, list(offsets)), record.owner, owner), row)
    for part, place in zip(parts, places, strict=True):
        for guest in part.records[1:]:
            record.add_guest(guest, {}).set_matrix(place[:3] @ square(guest.matrix), unit)
    record.positions_digest = digests.positions_digest(mesh)
    record.triangles = len(mesh.loop_triangles)
    return mesh


def joined_from(pieces: list[Plant], rests: list[Mesh]) -> Mesh:
    """What Separate has made of one mesh, with the first piece's record. The meshes are used up."""
    mesh = _swaying_as_one(rests, places_of(pieces), pieces[0].record.unit)
    had = {key for piece in pieces for key in extra_slots(piece.mesh)}
    if extras := [key for key in EXTRAS.values() if key in had]:
        first = len(mesh.materials) - len(extras)
        EXTRA_SLOTS.set(mesh, {key: first + n for n, key in enumerate(extras)})
    pieces[0].record.copy_to(mesh).positions_digest = digests.positions_digest(mesh)
    return mesh


def places_of(parts: list[Plant]) -> Floats:
    """(parts, 4, 4) from each one's space to the first one's."""
    return np.array([matrix_in(parts[0].obj, part.obj) for part in parts])


@contextmanager
def as_one_object(pieces: list[Plant]) -> Iterator[Object]:
    """Their meshes together, in the first one's space."""
    if not pieces[1:]:
        yield pieces[0].obj
        return
    copies = dict(zip(map(rest_mesh, pieces), places_of(pieces)[:, None], strict=True))
    with passing_object(whole := assembled(copies)) as obj:
        yield obj
    bpy.data.meshes.remove(whole)


def _swaying_as_one(rests: list[Mesh], places: Floats, unit: float) -> Mesh:
    """Each keeps the pace that its scale gave it. `unit` is the metres in the new mesh's."""
    for rest, place in zip(rests, places, strict=True):
        columns, scale = read_columns(rest), mean_scale(place)
        own_unit = columns.unit.max(initial=0) or unit
        if np.allclose(place, np.eye(4), atol=1e-5) and np.isclose(unit, own_unit):
            continue
        columns.bend_weights[:] *= scale
        if not np.isclose(growth := scale * unit / own_unit, 1, atol=1e-4):
            for hertz in (columns.wind3, *([columns.joints.hertz] if columns.joints else ())):
                hertz[:] = snap_frequency(hertz / growth)
        columns.transform(place[:3], unit)
        write_columns(rest, columns)
    return assembled(dict(zip(rests, places[:, None], strict=True)))


def derive(mesh: Mesh, original: PlantRecord) -> None:
    """Make a plant of a mesh whose vertices have their places in the original's binding.

    It is noted as it now is, so that the artist's work on it will show.
    """
    (skeleton, binding), (owner, row) = original.arrays(), read_binding(mesh)
    is_own, matrix = owner == original.owner, original.matrix
    rows, row[is_own] = np.unique(row[is_own], return_inverse=True)
    recipe, guests = original.recipe, set(np.unique(owner[~is_own]).tolist())
    original.copy_to(mesh)
    record = renew_record(mesh, skeleton, binding.take(rows), guests)
    record.recipe, owner[is_own] = recipe, record.owner
    record.set_matrix(matrix, 1.0)
    write_binding(mesh, owner, row)
    settle(mesh)


def settle(mesh: Mesh) -> None:
    """Take a bound mesh's present shape for the one that it was made in, and write its columns."""
    record, position = PlantRecord(mesh), meshes.read(mesh, "position")
    with passing_object(mesh) as obj:
        obj.vertex_groups.clear()
    meshes.remove(mesh, RIDER, *filter(is_hidden_work, mesh.attributes.keys()))
    rest, owner = position.copy(), read_binding(mesh)[0]
    for each in (record, *record.guests):
        rest[owner == each.owner] = transformed(each.to_grown, position[owner == each.owner])
    meshes.write(mesh, REST, "FLOAT_VECTOR", rest)
    colours = mesh.color_attributes.default_color_name
    rewrite_columns(mesh)
    mesh.color_attributes.active_color_name = mesh.color_attributes.default_color_name = colours
    record.is_derived, record.triangles = True, len(mesh.loop_triangles)
    record.mesh_digest, record.normals_digest = (
        digests.mesh_digest(mesh),
        digests.normals_digest(mesh),
    )
    record.positions_digest = digests.positions_digest(mesh)
