"""Everything that an artist has chosen for one tree, from which it can be grown again."""

import json
from dataclasses import asdict, dataclass, field, replace
from functools import lru_cache
from typing import Self

from ..core.arrays import Floats, path_length
from ..core.digests import digest
from ..core.parameters import Section, choice, whole
from ..skeleton import Skeleton
from ..wind import Gains, Wood
from .growth.drawing import sort_strokes
from .growth.envelope import Envelope
from .growth.foliage import in_season, with_foliage
from .growth.handwork import Handwork, Treatment
from .growth.site import Site
from .layers.bearing import with_layers
from .layers.shapes import OwnLayers
from .meshers import mesher_for
from .meshing.bole import OwnBark
from .meshing.canopy import OwnOrgan
from .meshing.detail import BUDGETS
from .meshing.mesher import MAX_VERTICES, TreeMesher
from .species.model import Species
from .styles import MESHERS

GROWTH_VERSION = 2
"""Raise it whenever the same recipe comes to give another mesh."""
BARK_PIXELS = {"512": 512, "1K": 1024, "2K": 2048, "4K": 4096}
FEWEST_TRIANGLES = min(mesher.fewest_triangles for mesher in MESHERS.values())
_chosen = lru_cache(64)(Section.non_default)
"""One step of a slider asks for several digests."""


@dataclass(frozen=True)
class Specimen(Section):
    """Which tree of the species this is, and how finely it is meshed."""

    seed: int = whole(1, 0, 2**31 - 1, "Pick another tree of the same kind", (1, 1000))
    detail: str = choice((*BUDGETS, "CUSTOM"), "Choose how finely the tree is meshed", "GAME")
    triangles: int = whole(
        15_000, FEWEST_TRIANGLES, MAX_VERTICES, "Set the budget of Custom detail", (300, 100_000)
    )
    bark_size: str = choice(
        ("AUTO", *BARK_PIXELS), "Choose the size of the painted bark. Auto follows the detail"
    )
    style: str = choice(
        tuple(MESHERS), "Choose the look: true to life, soft and painted, or solid and faceted"
    )

    @property
    def bark_pixels(self) -> int:
        if self.bark_size != "AUTO":
            return BARK_PIXELS[self.bark_size]
        budget = self.triangles if self.detail == "CUSTOM" else BUDGETS[self.detail]
        if not 0 < budget < 10 * BUDGETS["GAME"]:
            return BARK_PIXELS["2K"]
        return BARK_PIXELS["1K" if budget > BUDGETS["MOBILE"] else "512"]


@dataclass(frozen=True)
class ArtistInputs:
    """What comes from the artist's own objects and images. Only its digest is saved with a tree."""

    digest: int = 0
    strokes: dict[int, Floats] = field(default_factory=dict, compare=False)
    """By the number that `number_strokes` gave each."""
    envelope: Envelope | None = field(default=None, compare=False)
    leaf: OwnOrgan = field(default_factory=OwnOrgan, compare=False)
    scan: Skeleton | None = field(default=None, compare=False)
    """Measured wood, which stands in for the species' growth. The tree's record keeps it."""
    bark: OwnBark = field(default_factory=OwnBark, compare=False)
    site: Site = field(default_factory=Site, compare=False)
    layers: OwnLayers = field(default_factory=dict, compare=False)


@dataclass(frozen=True)
class Recipe:
    species: Species
    specimen: Specimen = field(default_factory=Specimen)
    gains: Gains = field(default_factory=Gains)
    treatments: dict[int, Treatment] = field(default_factory=dict)
    inputs: ArtistInputs = field(default_factory=ArtistInputs)

    def grow(self) -> Skeleton:
        inputs = self.inputs
        handwork = Handwork(self.treatments, inputs.strokes, inputs.envelope, inputs.site)
        if self.inputs.scan:
            leafy = with_foliage(self.inputs.scan, self.species)
            treated = handwork.treat(in_season(leafy, self.species.grown_in))
            return with_layers(treated, self.species)
        return self.species.grow(self.specimen.seed, handwork)

    def drawn_height(self) -> float:
        """Metres of the longest drawn trunk, which stands in for the height; 0 without one."""
        trunks, _ = sort_strokes(self.inputs.strokes)
        return max((float(path_length(t.points)) for t in trunks), default=0.0)

    def make_mesher(self) -> TreeMesher:
        detail = self.specimen.detail
        budget = self.specimen.triangles if detail == "CUSTOM" else detail
        inputs, mesher = self.inputs, mesher_for(self.species, self.specimen.style)
        return mesher(
            self.species, budget, inputs.leaf, inputs.bark, inputs.site.terrain, inputs.layers
        )

    def with_budget(self, triangles: int) -> Self:
        specimen = Specimen(self.specimen.seed, "CUSTOM", triangles, style=self.specimen.style)
        return replace(self, specimen=specimen)

    def with_wood(self, wood: Wood, gains: Gains) -> Self:
        return replace(self, species=replace(self.species, wind=wood), gains=gains)

    def growth_digest(self) -> str:
        """The same for two recipes that give the same mesh, and differ at most in its wood."""
        chosen = {name: _chosen(part) for name, part in sorted(self.species.sections.items())}
        return digest(
            self.species.name,
            {name: values for name, values in chosen.items() if values and name != "wind"},
            self.specimen.non_default(),
            {int(key): value.non_default() for key, value in sorted(self.treatments.items())},
            self.inputs.digest,
        )

    def to_json(self) -> str:
        return json.dumps(
            {
                "name": self.species.name,
                "species": self.species.to_toml(),
                "specimen": asdict(self.specimen),
                "gains": asdict(self.gains),
                "treatments": {key: asdict(value) for key, value in self.treatments.items()},
                "supplies": self.inputs.digest,
            }
        )

    @classmethod
    def from_json(cls, text: str) -> Self:
        stored = json.loads(text)
        return cls(
            Species.from_toml(stored["species"], stored["name"]),
            Specimen(**stored["specimen"]),
            Gains(**stored["gains"]),
            {int(key): Treatment(**value) for key, value in stored["treatments"].items()},
            ArtistInputs(stored["supplies"]),
        )
