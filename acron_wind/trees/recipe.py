"""Everything that an artist has chosen for one tree, from which it can be grown again."""

import json
from dataclasses import asdict, dataclass, field, replace
from typing import Self

from ..parameters import Section, choice, whole
from ..wind import Gains, Wood
from .mesher import TreeMesher
from .species import Species


@dataclass(frozen=True)
class Specimen(Section):
    """Which tree of the species this is, and how finely it is meshed."""

    seed: int = whole(1, 0, 2**31 - 1, "Pick another tree of the same kind", (1, 1000))
    detail: str = choice(("GAME", "MOBILE", "FILM"), "Choose how finely the tree is meshed")


@dataclass(frozen=True)
class Recipe:
    species: Species
    specimen: Specimen = field(default_factory=Specimen)
    gains: Gains = field(default_factory=Gains)

    def make_mesher(self) -> TreeMesher:
        return self.species.make_mesher(self.specimen.detail)

    def grows_like(self, other: Self) -> bool:
        """Whether the two give the same mesh, and differ at most in how it sways."""
        return self._without_wind() == other._without_wind()

    def to_json(self) -> str:
        return json.dumps(
            {
                "name": self.species.name,
                "species": self.species.to_toml(),
                "specimen": asdict(self.specimen),
                "gains": asdict(self.gains),
            }
        )

    @classmethod
    def from_json(cls, text: str) -> Self:
        stored = json.loads(text)
        species = Species.from_toml(stored["species"], stored["name"])
        return cls(species, Specimen(**stored["specimen"]), Gains(**stored["gains"]))

    def _without_wind(self) -> Self:
        return replace(self, species=replace(self.species, wind=Wood()), gains=Gains())
