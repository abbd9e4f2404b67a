"""Stand-ins while Add Wind reads them, before anything in the scene has changed."""

from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

import bpy
import numpy as np
from bpy.types import Mesh, Object

from ...core.arrays import Floats
from ..data import meshes
from ..data.objects import hide, is_placed, mesh_of, present
from ..plant.coordinates import discard_unused_copies
from ..plant.edits import are_columns_painted
from ..plant.following import keep_copy
from ..plant.model import Plant
from ..store.adoption import STOOD_FOR
from .corrections import carry_corrections
from .generated import generate, may_generate
from .removing import take_wind_off
from .stand_ins import Origin, content_digest, is_worked_mesh, kept_stand_in, origin_of, stand_in


@dataclass
class Drafts:
    of: dict[Object, Object] = field(default_factory=dict)
    """What is read in an object's place. It is in no scene."""
    templates: set[Object] = field(default_factory=set)
    _heirs: dict[Object, Object] = field(default_factory=dict)
    """For each source, the object that is to take its place: its draft, or one that was kept."""
    _origins: dict[Object, Origin] = field(default_factory=dict)
    """Of each stand-in, old or new."""

    def read_as(self, objects: list[Object]) -> list[Object]:
        return [self.of.get(obj, obj) for obj in objects if obj not in self.templates]

    def original(self, obj: Object) -> Object:
        return next((original for original, draft in self.of.items() if draft == obj), obj)

    def put_in_place(self) -> dict[Object, Object]:
        """Returns the object that is to sway for each draft."""
        take_wind_off(Plant.among([*self._heirs, *self.templates]))
        stand_in(self._heirs)
        for obj, draft in self.of.items():
            if obj not in self._heirs and obj.data != draft.data:
                _replace_mesh(Plant(obj), mesh_of(draft))
        return {draft: self._heirs.get(obj, obj) for obj, draft in self.of.items()}

    def note_origins(self) -> None:
        """Once the stand-ins have their records."""
        for obj, origin in self._origins.items():
            for plant in Plant.among([obj]):
                origin.note(plant)

    def _add(self, obj: Object, mesh: Mesh, source: Object) -> Object:
        draft = self.of[obj] = bpy.data.objects.new(f"{source.name} Draft", mesh)
        draft.matrix_world = obj.matrix_world
        STOOD_FOR.set(draft, source)
        return draft

    def _add_new(self, source: Object, mesh: Mesh) -> None:
        origin, kept = Origin(content_digest(mesh), np.eye(4)), kept_stand_in(source, mesh)
        draft = self._add(source, mesh_of(kept) if kept else mesh, source)
        self._heirs[source] = kept or draft
        self._origins[kept or draft] = origin

    def _add_renewed(self, obj: Object, mesh: Mesh, applied: Floats) -> None:
        """For a stand-in whose source has changed. Linked duplicates stay so."""
        self._origins[obj] = Origin(content_digest(mesh), applied)
        shared = next((mesh_of(d) for o, d in self.of.items() if o.data == obj.data), None)
        draft = self._add(obj, shared or meshes.copy_of(mesh), present(STOOD_FOR.get(obj)))
        if not shared:
            if not np.array_equal(applied, np.eye(4)):
                meshes.transform(mesh_of(draft), applied[:3])
            carry_corrections(obj, draft)


@contextmanager
def drafted(wholes: list[list[Object]]) -> Iterator[Drafts]:
    """For the objects of some plants. Whatever has not been put in place goes again."""
    drafts, objects = Drafts(), [obj for parts in wholes for obj in parts]
    origins = {p.obj: origin_of(p) for p in Plant.among(objects) if STOOD_FOR.is_on(p.obj)}
    followers = {obj: source for parts in wholes for obj, source in _followers(parts)}
    sources = {obj: obj for obj in objects if may_generate(obj)}
    for obj, source in followers.items():
        # The source was left behind when its stand-in was moved, and others may read its place.
        sources[source] = obj if np.array_equal(origins[obj].applied, np.eye(4)) else source
    real, drafts.templates = generate(sources) if sources else ({}, set())
    try:
        drafts._origins.update(origins)
        for obj in objects:
            if obj in real:
                drafts._add_new(obj, real[obj])
            elif (mesh := real.get(followers.get(obj, obj))) and origins[obj].is_behind(mesh):
                drafts._add_renewed(obj, mesh, origins[obj].applied)
        yield drafts
    finally:
        made = {*real.values(), *map(mesh_of, drafts.of.values())}
        bpy.data.batch_remove([draft for draft in drafts.of.values() if not is_placed(draft)])
        bpy.data.batch_remove([mesh for mesh in made if not mesh.users])
        discard_unused_copies()


def _followers(parts: list[Object]) -> Iterator[tuple[Object, Object]]:
    """The stand-ins among a plant's parts, with their sources. One that has been separated, or has
    had something joined to it, is no longer what its source would make."""
    sources = {plant: STOOD_FOR.get(plant.obj) for plant in Plant.among(parts)}
    pieces = Counter(sources.values())
    for plant, source in sources.items():
        if is_placed(source) and pieces[source] == 1 and not plant.record.guests:
            yield plant.obj, source


def _replace_mesh(plant: Plant, mesh: Mesh) -> None:
    """For all its users. Work on the old one is kept as a hidden copy."""
    old, name = plant.mesh, plant.mesh.name
    if is_worked_mesh(old, origin_of(plant).digest) or are_columns_painted(plant):
        STOOD_FOR.remove(keep_copy(plant).obj)
    old.user_remap(mesh)
    bpy.data.meshes.remove(old)
    mesh.name = name
    hide(present(STOOD_FOR.get(plant.obj)))
