"""What each of a forest's prototypes should be, and how the artist's changes to it carry over."""

from dataclasses import dataclass, replace

import numpy as np
from bpy.types import Object

from ...core.arrays import Floats, norm
from ...core.parameters import Section
from ...errors import AcronError
from ...scatter.settings import AGES, WOODLAND, PrototypeSettings
from ...trees import Species
from ...trees.recipe import Recipe, Specimen
from ..data.objects import is_linked, is_placed, mesh_of, present
from ..data.spaces import world_matrix
from ..plant.edits import is_mesh_edited, own_modifiers_digest, own_plant_digest
from ..plant.model import Plant
from ..plant.own_images import worn_inputs
from ..plant.site import has_site, site_owner
from ..plant.slots import slots_from
from ..plant.sowing import ordered_recipe
from ..store import marks
from ..store.attributes import is_grass
from ..store.digests import positions_digest
from ..store.forest import OrderRecord
from ..store.forest_settings import KindSettings
from ..store.plant import Source
from ..store.settings import organ_objects
from ..store.species import load_species, undergrowth_files
from .stance import stance_of

FIRST_WOODLAND = 100
"""The variant of a kind's first prototype for the inside of a stand."""


@dataclass(frozen=True)
class Order:
    source: Object | None
    """The artist's own plant, unless it is for a species."""
    variant: int
    recipe: Recipe | None
    """None for the source's *twin*, which shares its mesh and so follows its sliders."""

    @property
    def species(self) -> str:
        return self.recipe.species.name if self.recipe and not self.source else ""

    @property
    def merged_plant(self) -> Plant | None:
        """The source, if its mesh alone will not do for its twin, which then has one of its own: it
        is several objects, or is stretched along other axes than those that it stands by."""
        if self.recipe or not ((plant := Plant.of(self.source)) and plant.is_adopted):
            return None
        is_stretched = np.linalg.cond(plant.record.matrix[:, :3]) > 1.01
        return plant if is_stretched or sum(map(len, plant.own_levels)) > 1 else None

    def was_given_to(self, prototype: Object) -> bool:
        """Whether that is this variant of this kind, however either has changed since."""
        record = OrderRecord.of(prototype)
        if (is_merged := marks.MERGED_FROM.is_on(prototype)) != bool(self.merged_plant):
            return False
        if self.source and not (self.recipe or is_merged):
            own, theirs = mesh_of(prototype), mesh_of(self.source)
            is_copy = is_linked(self.source) and positions_digest(own) == positions_digest(theirs)
            return record.is_twin and (own == theirs or is_copy)
        place = (record.source, record.species, record.variant)
        return place == (self.source, self.species, self.variant) and bool(Plant.of(prototype))

    def has_shape_of(self, prototype: Object) -> bool:
        """As that was last ordered."""
        if plant := self.merged_plant:
            return marks.MERGED_FROM.get(prototype) == own_plant_digest(plant)
        if not self.recipe:
            taken = marks.MODIFIERS.get(prototype) or ""
            return taken == own_modifiers_digest(present(self.source))
        last = OrderRecord.of(prototype).recipe
        return bool(last and last.growth_digest() == self.recipe.growth_digest())

    def is_filled_by(self, prototype: Object) -> bool:
        materials = dict(marks.SLOTS.get(prototype) or {})
        if self.source and self.recipe and materials != slots_from(self.source, prototype):
            return False
        return self.was_given_to(prototype) and self.has_shape_of(prototype)

    def scale_of(self, prototype: Object) -> Floats:
        """(3,) what makes it as large, along each of its upright axes, as the source stands."""
        if not self.source:
            return np.ones(3)
        axes = stance_of(self.source)[:3, :3].T
        if self.recipe or marks.MERGED_FROM.is_on(prototype):
            axes = Plant(self.source).record.matrix[:, :3] * Plant(prototype).record.unit
        return np.maximum(norm((np.array(world_matrix(self.source))[:3, :3] @ axes).T), 1e-6)


def orders_for(
    kind: KindSettings, count: int, settings: PrototypeSettings, with_woodland: bool
) -> list[Order]:
    """There are none if its plant or its species' file has gone: it lives on in its prototypes."""
    orders = _open_orders(kind, count, settings)
    grown = [order.recipe for order in orders if order.recipe]
    if not (with_woodland and grown and has_variants(kind) and has_woodland_form(grown[0])):
        return orders
    mature = _of_source(kind) if kind.is_own else grown[0]
    mature = replace(mature, species=mature.species.changed(shape={"woodland": WOODLAND}))
    return orders + [  # The ages at even places are those of mature trees.
        Order(orders[0].source, FIRST_WOODLAND + n, _sibling(mature, 2 * n, len(AGES)))
        for n in range(max(count // 2, 1))
    ]


def has_woodland_form(recipe: Recipe) -> bool:
    """Whether it would look otherwise among close neighbours. A palm hardly does."""
    species = recipe.species
    is_branched = species.shape.habit == "TREE" and species.branches.count > 0
    return is_branched and species.shape.woodland < WOODLAND


def _open_orders(kind: KindSettings, count: int, settings: PrototypeSettings) -> list[Order]:
    is_stocked = kind.prototypes and all(is_placed(item.tree) for item in kind.prototypes)
    if not kind.is_own:
        try:
            species = _species_of(kind)
        except AcronError:
            if is_stocked and kind.species == kind.accepted.species:
                return []
            raise
        recipe = ordered_recipe(species, Specimen(1, settings.detail, style=settings.style))
        return [Order(None, n, _sibling(recipe, n)) for n in range(count)]
    if not is_placed(source := kind.plant):
        if is_stocked:
            return []
        raise AcronError(f"'{kind.name}' has been deleted. Take it out of the forest's mix.")
    if not (plant := Plant.of(source)):
        if is_grass(source):
            return [Order(source, 0, None)] * count
        trees = Plant.among(item.tree for item in kind.prototypes)
        own = [tree for tree in trees if OrderRecord.source_of(tree.obj) == source]
        if is_stocked and len(own) == len(kind.prototypes):
            return []  # After Remove Wind.
        raise AcronError(f"'{source.name}' has no wind. Mix in trees, or use Grass Wind on it.")
    recipe = _of_source(kind)
    orders = [Order(source, n, _sibling(recipe, n) if n else None) for n in range(count)]
    if has_site(site_owner(plant)) and has_variants(kind):
        # Its mesh fits the one place where it stands, so it has no twin.
        orders[0] = Order(source, 0, replace(recipe, treatments=plant.record.recipe.treatments))
    return orders


def _of_source(kind: KindSettings) -> Recipe:
    """Hand work belongs to one tree. The others of its kind get its settings alone."""
    plant = Plant(present(kind.plant))
    own = plant.record.recipe
    return Recipe(own.species, own.specimen, own.gains, inputs=worn_inputs(plant.settings))


def has_variants(kind: KindSettings) -> bool:
    """Whether settings alone would grow others like it."""
    if not (kind.is_own and (plant := Plant.of(kind.plant))):
        return not kind.is_own
    is_shaped = plant.settings.drawing or plant.settings.envelope or organ_objects(plant.settings)
    return plant.source is Source.GROWN and not (is_shaped or is_mesh_edited(plant))


def with_changes(new: Recipe, old: Recipe, own: Recipe) -> Recipe:
    """A new order's recipe, with whatever the artist changed to make their own of the old one."""
    before, after = old.species.sections, own.species.sections
    shared = before.keys() & after.keys() & new.species.sections.keys()
    return replace(
        own,
        species=new.species.changed(**{key: _changes(before[key], after[key]) for key in shared}),
        specimen=new.specimen.changed(_changes(old.specimen, own.specimen)),
        gains=new.gains.changed(_changes(old.gains, own.gains)),
    )


def _species_of(kind: KindSettings) -> Species:
    """A later release may change a preset, so a kind keeps the one that it was planted with."""
    species = load_species(kind.species)
    for first in [item.tree for item in kind.prototypes if item.tree][:1]:
        record = OrderRecord.of(first, variant=0)
        is_same = (record.species, record.variant) == (species.name, 0)
        is_preset = species.name in (*Species.presets(), *undergrowth_files())
        if record.recipe and is_same and is_preset and not species.looks:
            planted = record.recipe.species
            return planted.changed(shape={"season": "SCENE"}) if kind.follows_year else planted
    return species


def _changes(old: Section, own: Section) -> dict[str, object]:
    return {key: value for key, value in vars(own).items() if value != getattr(old, key)}


def _sibling(recipe: Recipe, index: int, skipped_seeds: int = 0) -> Recipe:
    age = float(np.clip(round(recipe.species.shape.age * AGES[index], 4), 0.05, 2))
    seed = (recipe.specimen.seed + skipped_seeds + index) % 2**31
    specimen = replace(recipe.specimen, seed=seed)
    return replace(recipe, species=recipe.species.changed(shape={"age": age}), specimen=specimen)
