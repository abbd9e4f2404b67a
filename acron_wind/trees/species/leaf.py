"""The section of a species that describes its leaf."""

from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Self, cast

from ...core.parameters import Section, choice, flag, hex_colour, number, whole

OUTLINES = (
    *("OVAL", "LOBED", "PALMATE", "PINNATE", "TRIANGULAR", "ROUND", "NARROW", "BLADE"),
    *("TUFT", "COMB", "BRUSH"),
    *("ELLIPTIC", "HEART", "TOOTHED", "STAR", "DIGITATE", "LADDER", "FERNY", "FAN", "LEATHERY"),
    *("SICKLE", "CUT", "SCALE", "ROSETTE", "FEATHER", "PLEATED", "PADDLE", "PINNA"),
    *("GRASS", "PLUME", "FROND"),
)
"""A .blend stores an outline by its place here, so new ones go last."""
WINGED, FAN = ("PADDLE", "PINNA", "FROND"), "PLEATED"
"""At a length of 1, these are whole fronds: blades along a midrib, or a fan on a stalk."""
DATE_KEYS = ("opens", "turns", "stays")
ATLAS_PIXELS = {"1K": 1024, "2K": 2048}


@dataclass(frozen=True)
class Leaf(Section):
    """One leaf, and how leaves make up a spray."""

    outline: str = choice(OUTLINES, "Choose the shape of the leaf, or of the shoot of needles")
    length: float = number(0.16, 0.04, 1, "Lengthen a leaf, as a share of its spray; 1 fills it")
    spacing: float = number(0.45, 0.1, 3, "Space the leaves along a shoot, in leaf lengths")
    opposite: bool = flag("Set leaves and side shoots in pairs")
    angle: float = number(50.0, 0, 90, "Open the angle between a leaf and its shoot", "°")
    side_shoots: int = whole(5, 0, 16, "Branch the spray")
    spray_width: float = number(0.8, 0.1, 1, "Widen the spray, as a share of its length")
    variety: float = number(1.0, 0, 1, "Scatter the leaves: lower keeps a spray flat and regular")
    evergreen: bool = flag("Keep the summer foliage all year")
    colour: str = hex_colour("#4a7023", "Colour the summer leaf")
    autumn_colour: str = hex_colour("#c8952a", "Colour the autumn leaf")
    shoot_colour: str = hex_colour("#54432f", "Colour the shoots")
    roughness: float = number(0.55, 0.1, 1, "Dull the leaf's shine")
    underside: float = number(0.3, 0, 1, "Pale the leaf's underside, which the wind turns up")
    cluster: int = whole(1, 1, 7, "Gather the leaves in rosettes of this many")
    curl: float = number(0.6, 0, 1, "Fold and curl the modelled leaves")
    resolution: str = choice(tuple(ATLAS_PIXELS), "Choose the size of the foliage's texture")
    stalk: float = number(0.2, 0, 0.9, "Leave this share of a whole frond as bare stalk")
    stalk_stoutness: float = number(
        0.02, 0.002, 0.1, "Thicken a whole frond's stalk: its diameter over the frond's length"
    )
    opens: float = number(0.25, 0.1, 0.4, "Open the buds later in the scene's year")
    turns: float = number(0.74, 0.6, 0.85, "Turn to the autumn colour later in the scene's year")
    stays: float = number(0.12, 0.02, 0.2, "Keep the turned leaves for this share of the year")

    @property
    def is_winged(self) -> bool:
        return self.length == 1 and self.outline in WINGED

    @property
    def is_fan(self) -> bool:
        return self.length == 1 and self.outline == FAN

    @property
    def is_frond(self) -> bool:
        """Whether each spray is a whole frond, with a stalk of its own."""
        return self.is_winged or self.is_fan

    def uncoloured(self) -> Self:
        """The same for all leaves that differ only in how their surface looks."""
        looks = ("colour", "autumn_colour", "shoot_colour", "roughness", "underside", "resolution")
        return self._without(*DATE_KEYS, *looks)

    def for_growth(self) -> Self:
        """The same for all leaves that give the same skeleton. Only a frond is a part of that."""
        return self.uncoloured() if self.length == 1 else type(self)(spray_width=self.spray_width)

    def as_painted(self) -> Self:
        """The same for all leaves that have the same material, but for its calendar."""
        return self._without(*DATE_KEYS, "curl", "stalk", "stalk_stoutness")

    def _without(self, *names: str) -> Self:
        return cast(Self, _with_defaults(self, names))


@lru_cache(32)
def _with_defaults(leaf: Leaf, names: tuple[str, ...]) -> Leaf:
    return replace(leaf, **{name: getattr(Leaf, name) for name in names})
