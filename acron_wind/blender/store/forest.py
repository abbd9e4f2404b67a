"""What a forest keeps on its mesh, its layout and its prototypes."""

import zlib
from functools import lru_cache
from typing import Self

from bpy.types import Collection, Object

from ...core.digests import digest
from ...scatter.clearance import Clearances
from ...trees.recipe import Recipe
from .archives import Tables, pack, unpack
from .keys import Key
from .plant import PlantRecord
from .records import Field, Record

TILT = "tilt"
"""On a forest's points, where any of them leans with its ground."""
WARP = ("warp_x", "warp_y", "warp_z")
"""On those points, once a stretch, a mirror or a tilt is applied: what it adds to each axis."""
WIRED = Key[str]("acron_wind_wired")
"""On a layout object: a description of what its nodes were built from."""
LAYOUT_COLLECTION = Key[Collection]("layout_collection")
"""On a forest's node group: the hidden collection of its layout."""

_ORDER_1, _STATE_1 = Key[str]("acron_wind_prototype"), Key[str]("acron_wind_prototype_state")
"""The digests that 0.1 kept on a prototype: of its order, empty on a twin, and of it as grown."""
_parse = lru_cache(64)(Recipe.from_json)


class ForestRecord(Record):
    KEY, WHAT = "acron_wind_forest", "forest"

    points_digest = Field("", stored_as="points")
    """As they were last written. Without a ledger, as they were scattered."""
    scale = Field(1.0)
    """That has been applied to the forest."""
    key = Field(0)
    """Tells its candidates from those of the other forests on its ground."""
    plan_digest = Field("", stored_as="plan")
    """Of all that it was last scattered from. Empty until this release has scattered it."""
    _history = Field(b"", stored_as="history")
    _clearances = Field(b"", stored_as="clearances")

    @property
    def has_history(self) -> bool:
        return bool(self._history)

    @property
    def history(self) -> Tables:
        """Its frame, its ledger and its heirs. An earlier release kept none."""
        return unpack(zlib.decompress(self._history)) if self._history else {}

    @history.setter
    def history(self, tables: Tables) -> None:
        self._history = zlib.compress(pack(tables), 1)

    @property
    def clearances(self) -> Clearances:
        packed = self._clearances
        return Clearances(**unpack(packed)["trees"]) if packed else Clearances.none()

    @clearances.setter
    def clearances(self, clearances: Clearances) -> None:
        self._clearances = pack({"trees": clearances._asdict()})


class OrderRecord(Record):
    """On a prototype: what it was ordered to be. Wherever it differs, the artist has changed it."""

    KEY, WHAT = "acron_wind_order", "prototype"

    species = Field("")
    source = Field[Object | None]()
    """The artist's own plant that it comes from, in place of a species."""
    variant = Field(0)
    name = Field("")
    """Tells it from the artist's copies of it, which have this record too."""
    _recipe = Field("", stored_as="recipe")

    @classmethod
    def is_on(cls, owner: object) -> bool:
        return super().is_on(owner) or (isinstance(owner, Object) and _ORDER_1.is_on(owner))

    @classmethod
    def of(cls, prototype: Object, source: Object | None = None, variant: int = -1) -> Self:
        """One that 0.1 made gets its record here, from its place in a forest if it has one."""
        if super().is_on(prototype):
            return cls(prototype)
        order, plant = cls.create(prototype), PlantRecord.find(prototype.data)
        order.source = source
        if plant and _ORDER_1.get(prototype):
            order.species, order.variant = "" if source else plant.recipe.species.name, variant
            values = [plant.members.get(key, False) for key in ("recipe", "positions", "edited")]
            materials = [slot.name for slot in prototype.material_slots]
            if _STATE_1.get(prototype) == digest([values, materials, prototype.modifiers.keys()]):
                order.recipe = plant.recipe
        order.name = prototype.name if order.recipe or order.is_twin else ""
        _ORDER_1.remove(prototype)
        _STATE_1.remove(prototype)
        return order

    @classmethod
    def source_of(cls, obj: Object) -> Object | None:
        """Without giving one of 0.1 its record, for which only its forest knows enough."""
        return cls(obj).source if super().is_on(obj) else None

    @property
    def is_twin(self) -> bool:
        """Whether it is the artist's own plant again, with the same mesh."""
        return not (self.species or self.variant)

    @property
    def recipe(self) -> Recipe | None:
        """None for a twin, and for one that was changed in 0.1, which kept only a digest."""
        return _parse(self._recipe) if self._recipe else None

    @recipe.setter
    def recipe(self, recipe: Recipe) -> None:
        self._recipe = recipe.to_json()
