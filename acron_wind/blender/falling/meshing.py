"""The mesh that the nodes make their leaves from, laid out as `store/falling.py` says."""

from dataclasses import replace

import bpy
import numpy as np
from bpy.types import Material, Mesh

from ...core.arrays import Floats
from ...core.surface import Surface
from ...core.transforms import transformed
from ...falling.litter import PLACES, Litter, litter_of
from ..data import meshes
from ..store import falling as stored
from .looks import look_of
from .sources import Sited

_SEEDS = 2**22
"""Far fewer than a float can count."""


def litter_mesh(name: str, plants: list[Sited], seed: int) -> Mesh:
    forms: list[Surface] = []
    materials: list[Material | None] = []
    places: list[Floats] = []
    sources = []
    for sited in plants:
        litters = litter_of(sited.record.recipe, sited.record.arrays()[0], sited.is_adopted)
        for number, litter in enumerate(litters):
            shapes, material = look_of(sited, litter)
            rows = {"first_place": PLACES * len(places), "first_form": len(forms)}
            sources.append(_sources(sited, litter, **rows, forms=len(shapes), is_first=not number))
            places.append(transformed(sited.from_grown, litter.places))
            materials += [material] * (material not in materials)
            slot = materials.index(material)
            forms += [replace(each, material=np.full_like(each.material, slot)) for each in shapes]

    mesh = bpy.data.meshes.new(name)
    for material in materials:
        mesh.materials.append(material)
    if sources:
        columns = {key: np.concatenate([each[key] for each in sources]) for key in sources[0]}
        columns["seed"] = (seed + np.arange(len(columns["turn"]))) % _SEEDS
        _write(mesh, forms, np.vstack(places), columns)
    return mesh


def _sources(sited: Sited, litter: Litter, **values: float) -> dict[str, Floats]:
    """A column for each number of a source, and its position."""
    values |= {
        **litter.season._asdict(),
        **{f"foot_{axis}": at for axis, at in zip("xyz", sited.from_grown[:, 3], strict=True)},
        "length": litter.length * sited.scale,
        "sink": litter.sink,
        "rate": litter.rate * sited.plenty,
        "lying": litter.lying * sited.plenty,
        "year": -1 if litter.year is None else litter.year,
    }
    columns = {key: np.full(len(sited.turn), value, float) for key, value in values.items()}
    return columns | {"position": sited.position, "turn": sited.turn, "scale": sited.size}


def _write(mesh: Mesh, forms: list[Surface], places: Floats, columns: dict[str, Floats]) -> None:
    surface = Surface.join(forms)
    meshes.write_surface(mesh, surface, surface.material)
    meshes.remove(mesh, "custom_normal")
    faces = [len(form.face_size) for form in forms]
    meshes.write(mesh, stored.FORM, "INT", np.arange(len(forms)).repeat(faces), "FACE")

    points = {
        stored.CORNER: surface.position,
        stored.PLACE: places,
        stored.SOURCE: columns["position"],
    }
    role = np.repeat(list(points), list(map(len, points.values())))
    mesh.vertices.add(len(role) - len(surface.position))
    meshes.write(mesh, "position", "FLOAT_VECTOR", np.vstack(list(points.values())))
    meshes.write(mesh, stored.ROLE, "INT8", role)
    columns["first_place"] += len(surface.position)
    for name, keys in stored.SOURCE_ROWS.items():
        values = np.zeros((len(role), 3))
        values[role == stored.SOURCE] = np.column_stack([columns[key] for key in keys])
        meshes.write(mesh, name, "FLOAT_VECTOR", values)
    mesh.update()
