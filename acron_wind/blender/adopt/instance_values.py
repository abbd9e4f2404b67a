"""What an instance's material reads of its object or its instancer, as a stand-in's attributes."""

from collections.abc import Container, Iterable
from contextlib import suppress
from typing import Any

import numpy as np
from bpy.types import Mesh, Object

from ...core.arrays import Floats, norm
from ..data import meshes
from ..data.search import nearest
from ..plant.coordinates import Property, properties_read


def keep_properties(
    piece: Mesh, owner: Object, source: Object, stored: Container[str]
) -> frozenset[Property]:
    """Write those that the stand-in itself will not have, as it takes after the `source`.

    The piece is the `owner`'s mesh. What is `stored` on its instances waits for `take_stored`.
    """
    lost = set()
    for read in properties_read(piece):
        is_instancers = read.origin == "INSTANCER"
        value = _value(read.name, (source, owner) if is_instancers else (owner,))
        if (is_instancers and read.name in stored) or value != _value(read.name, [source]):
            _write(piece, read, np.tile(value, (len(piece.vertices), 1)))
            lost.add(read)
    return frozenset(lost)


def take_stored(whole: Mesh, realised: Mesh, properties: Iterable[Property]) -> None:
    """`realised` is the same faces in another order, with the instances' attributes."""
    wanted = [p for p in properties if p.origin == "INSTANCER" and p.name in realised.attributes]
    if not (wanted and realised.polygons):
        return
    own, theirs = (
        meshes.read_each(mesh.polygons, "center", np.float32, (3,)) for mesh in (whole, realised)
    )
    face = nearest(theirs, own, 1)[:, 0]
    is_same = norm(theirs[face] - own) <= 1e-4 * np.abs(own).max()
    corner = meshes.read_each(realised.polygons, "loop_start", np.int32)[face]
    sizes = meshes.read_each(whole.polygons, "loop_total", np.int32)
    vertex = np.full(len(whole.vertices), -1)
    match = np.where(is_same, meshes.read(realised, ".corner_vert")[corner], -1)
    vertex[meshes.read(whole, ".corner_vert")] = match.repeat(sizes)
    for read in wanted:
        if (layer := realised.attributes[read.name]).domain == "POINT":
            rgba = _as_colours(meshes.read_numbers(layer).reshape(len(realised.vertices), -1))
            before = meshes.read(whole, read.attribute).reshape(len(vertex), -1)
            now = rgba[vertex, 3:] if read.is_alpha else rgba[vertex, :3]
            _write(whole, read, np.where(vertex[:, None] < 0, before, now))


def _write(mesh: Mesh, read: Property, values: Floats) -> None:
    """Never as a colour attribute, which exporters would take for a tint."""
    if read.is_alpha:
        meshes.write(mesh, read.attribute, "FLOAT", values[:, -1])
    else:
        meshes.write(mesh, read.attribute, "FLOAT_VECTOR", values[:, :3])


def _value(name: str, holders: Iterable[Object]) -> list[float]:
    """As an Attribute node finds it, on each in turn or on its data."""
    block: Any
    for block in filter(None, (each for obj in holders for each in (obj, obj.data))):
        with suppress(ValueError, TypeError):
            found = block[name] if name in block else block.path_resolve(name)
            if 1 <= (values := np.array(found, float).reshape(1, -1)).size <= 4:
                return list(_as_colours(values)[0].tolist())
    return [0.0] * 4


def _as_colours(values: Floats) -> Floats:
    """(rows, 4) from (rows, 1 to 4). One number is a grey."""
    rgba = np.tile([0.0, 0, 0, 1], (len(values), 1))
    rgba[:, : 3 if values.shape[1] == 1 else values.shape[1]] = values[:, :4]
    return rgba
