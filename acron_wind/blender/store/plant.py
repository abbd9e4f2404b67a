"""What a plant keeps in its mesh, so that it stays editable through undo, appending and saving."""

from dataclasses import replace
from enum import StrEnum
from functools import lru_cache
from typing import Self
from uuid import uuid4

import numpy as np
from bpy.types import ID, Mesh, Object

from ...core.arrays import Floats, norm
from ...core.digests import digest
from ...core.transforms import mean_scale, square
from ...skeleton import Organs, Skeleton
from ...trees.recipe import ArtistInputs, Recipe
from ...wind import Binding
from ..data import meshes
from ..data.objects import present
from .archives import pack, table_of, unpack
from .attributes import BINDING, REST, RIDER
from .migrations import plant_1_to_2
from .records import Field, Members, Record

_parse = lru_cache(16)(Recipe.from_json)
_last_written: dict[str, Recipe] = {}
"""By its JSON, so that a slider's next step need not parse it."""


class Source(StrEnum):
    GROWN = "GROWN"
    SCANNED = "SCANNED"
    ADOPTED = "ADOPTED"
    """The artist's own mesh, with wind added. It "grew" upright, in metres."""


def is_plant(obj: Object | None) -> bool:
    return obj is not None and PlantRecord.is_on(obj.data)


def identity_of(obj: Object) -> str:
    """Quickly, for a pass over the whole file. Empty for anything but a plant that can be read."""
    members = data.get(PlantRecord.KEY) if (data := obj.data) else None
    if members is None or members["format"] > PlantRecord.format():
        return ""
    return str(members.get("plant") or PlantRecord(present(data)).identity)


def new_identity() -> str:
    return uuid4().hex


class PlantRecord(Record):
    KEY, WHAT, MIGRATIONS = "acron_wind_tree", "plant", (plant_1_to_2,)

    identity = Field[str](stored_as="plant")
    """Shared by all the objects of one plant, and by their duplicates."""
    level = Field(0)
    """Of detail, among those that the artist's own plant came with."""
    part = Field(0, stored_as="strand")
    """Objects with one number stand in for one another at different levels, as bark does."""
    is_derived = Field(False)
    """Whether the add-on made this mesh from the artist's own plant, as a level or a prototype."""
    owner = Field[int]()
    """On the vertices that this record binds."""
    title = Field("", stored_as="species")
    triangles = Field(0)
    drawn_height = Field(0.0)
    hertz = Field[dict[str, list[float]]]()
    """The lowest and the median frequency of the trunk, the limbs and the leaves."""
    is_edited = Field(False, stored_as="edited")
    """As last seen, for the panel."""
    edits_digest = Field("")
    """Of its mesh as last seen, once the artist has changed that."""
    has_painted_columns = Field(False)
    """As last seen, since new or deleted vertices hide it."""
    has_own_normals = Field(False)
    """As last seen, since an applied transform changes them all."""
    found_with = Field("")
    """The recipe, as JSON, that Add Wind found its stems with. Their radii depend on that wood."""
    source_digest = Field("")
    """A stand-in's: of the mesh that its source gave it."""
    from_source = Field[list[float] | None]()
    """A stand-in's: 4 by 4, from its source's space to the one that the plant grew in."""
    growth_version = Field[int]()
    sway_version = Field(0)
    """Of the node groups that its columns were written for."""
    growth_digest = Field("", stored_as="growth")
    mesh_digest = Field("", stored_as="digest")
    normals_digest = Field("", stored_as="normals")
    positions_digest = Field("", stored_as="positions")
    carried_digest = Field("")
    """Of a level's positions, once its tree's edits had been carried over to it."""
    """When edits were last followed. The two above are as it grew."""
    columns_digest = Field("", stored_as="columns")
    pivots_digest = Field("")
    """Of its joints' pivots and chords, as last written."""
    belongings = Field[dict[str, ID] | None]()
    """A guest's: what its own object pointed at."""
    unit = Field[float]()
    """Metres in the mesh's unit of length: the scene's, when it last took a transform."""

    _source = Field[str](stored_as="source")
    _recipe = Field[str](stored_as="recipe")
    _arrays = Field[bytes](stored_as="arrays")
    _scan = Field(b"", stored_as="scan")
    _strokes = Field(b"", stored_as="strokes")
    _matrix = Field[list[float]](stored_as="matrix")
    _pivot = Field[list[float]](stored_as="pivot")

    @classmethod
    def of_skeleton(cls, mesh: Mesh, source: Source, skeleton: Skeleton, binding: Binding) -> Self:
        record = cls.create(mesh)
        record.set_arrays(skeleton, binding)
        record._source, record.identity = source.value, new_identity()
        record.renew_owner()
        return record

    @classmethod
    def without_skeleton(cls, mesh: Mesh) -> Self:
        """For a passing copy that has only columns, as ground cover has in an export."""
        record = cls.create(mesh)
        record._source, record.identity = Source.ADOPTED.value, new_identity()
        return record

    def renew_owner(self) -> None:
        """It is odd and too long for a float, so that any blend of it shows."""
        self.owner = uuid4().int % 2**29 * 2 + 2**30 + 1

    def set_arrays(self, skeleton: Skeleton, binding: Binding) -> None:
        tables = {"stems": skeleton, "organs": skeleton.organs, "parts": binding}
        self._arrays = pack({name: table_of(table) for name, table in tables.items()})

    def arrays(self) -> tuple[Skeleton, Binding]:
        """As grown, before `matrix`."""
        tables = unpack(self._arrays)
        skeleton = Skeleton(**tables["stems"], organs=Organs(**tables["organs"]))
        return skeleton, Binding(**tables["parts"])

    @property
    def source(self) -> Source:
        return Source(self._source)

    @property
    def recipe(self) -> Recipe:
        """The one that the mesh and its columns now show, but for the artist's own inputs."""
        return _last_written.get(text := self._recipe) or _parse(text)

    @recipe.setter
    def recipe(self, recipe: Recipe) -> None:
        self._recipe, self.title = recipe.to_json(), recipe.species.title
        _last_written.clear()
        _last_written[self._recipe] = replace(
            recipe, treatments=dict(recipe.treatments), inputs=ArtistInputs(recipe.inputs.digest)
        )
        self.growth_digest = recipe.growth_digest()
        if recipe.inputs.scan:
            self._scan = pack({"stems": table_of(recipe.inputs.scan)})
        if recipe.inputs.strokes:
            self.strokes = recipe.inputs.strokes

    @property
    def recipe_digest(self) -> str:
        return digest(self._recipe)

    @property
    def scan(self) -> Skeleton | None:
        return Skeleton(**unpack(self._scan)["stems"]) if self._scan else None

    @property
    def strokes(self) -> dict[int, Floats]:
        """Those that it grew along, by their numbers."""
        stored = unpack(self._strokes)["strokes"] if self._strokes else {}
        return {int(number): points for number, points in stored.items()}

    @strokes.setter
    def strokes(self, strokes: dict[int, Floats]) -> None:
        self._strokes = pack({"strokes": {str(n): points for n, points in strokes.items()}})

    @property
    def matrix(self) -> Floats:
        """(3, 4) the transforms that have been applied to the mesh since it was first grown."""
        return np.array(self._matrix).reshape(3, 4)

    def set_matrix(self, matrix: Floats, unit: float, pivot: Floats | None = None) -> None:
        if self.source is Source.ADOPTED:
            # Whatever scale each of a plant's objects has, they all store the same frequencies.
            unit = float(f"{mean_scale(np.linalg.pinv(matrix[:, :3])):.6g}")
        self._matrix, self.unit = matrix.ravel().tolist(), unit
        pivot = matrix[:, 3] if pivot is None else pivot
        self._pivot = (pivot * (norm(pivot) * unit > 1e-5)).tolist()

    @property
    def to_grown(self) -> Floats:
        """(4, 4) from object space back to the space that the plant grew in."""
        return np.linalg.pinv(square(self.matrix))

    @property
    def pivot(self) -> Floats:
        """In object space, the point whose place in the world sets the phases.

        It is the foot, but for a tree whose location was applied in 0.1 and has not been updated.
        """
        return np.array(self._pivot)

    @property
    def scale(self) -> float:
        """The mesh's units in a metre of the plant as it grew."""
        if self.source is Source.ADOPTED:
            return 1 / self.unit
        return max(round(mean_scale(self.matrix), 5), 1e-3)

    @property
    def guests(self) -> list[Self]:
        """The records of the plants that have been joined to its mesh."""
        guests: Members = self.members.get("guests", {})
        records = [type(self)(guests) for _ in guests]
        for record, key in zip(records, guests, strict=True):
            record._key = key
        return records

    def add_guest(self, record: Self, belongings: dict[str, ID]) -> Self:
        """Returns the copy that it keeps."""
        members, key = record.members.to_dict(), new_identity()
        members.pop("guests", None)
        if "guests" not in self.members:
            self.members["guests"] = {}
        self.members["guests"][key] = members | {"belongings": belongings}
        return next(guest for guest in self.guests if guest._key == key)

    def give_way_to(self, guest: Self) -> None:
        members = guest.members.to_dict()
        guest.remove()
        self._owner[self._key] = members | {"guests": self.members["guests"].to_dict()}


def unbind(mesh: Mesh) -> None:
    """It is no longer a plant, though its columns stay."""
    PlantRecord(mesh).remove()
    meshes.remove(mesh, BINDING, REST, RIDER)
