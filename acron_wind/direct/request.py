"""What a prompt asks for."""

from typing import NamedTuple

WOBBLES = ("sway", "swing", "bend", "twist", "spin", "shake", "droop", "bounce", "flap", "swim")
"""Of any mesh, as a whole."""
ON_FOOT = ("walk", "run", "gallop")
GAITS = (*ON_FOOT, "fly", "swim", "slither")
STRIDING = (*ON_FOOT, "slither")
"""The gaits that go over the ground."""
ACTS = ("idle", "jump", "attack", "kick", "eat", "dance", "fall")
GESTURES = ("wave", "wag", "nod", "shake_head", "flap")
"""Each moves one part, alone or during a gait or an act."""
WEAPONS = ("", "head", "arm", "tail")
SIDES = ("", "left", "right")
STRENGTHS, TEMPOS = ("", "gentle", "strong"), ("", "slow", "quick")

_HEADINGS, _TURNS = ("left", "right", "forwards", "backwards"), ("anticlockwise", "clockwise")
_AXES = ("sideways", "lengthways", "vertically")
DIRECTIONS = ("", *_HEADINGS, *_AXES, *_TURNS)
DIRECTIONS_OF = {
    **dict.fromkeys(("sway", "swing"), (*_HEADINGS, "sideways", "lengthways")),
    **dict.fromkeys(("bend", "bounce", "jump", *GAITS), _HEADINGS),
    **dict.fromkeys(("twist", "spin"), _TURNS),
    "shake": _AXES,
}
"""Any other kind has none."""

_WORDS = {
    "fly": "flies",
    "idle": "stands idle",
    "wag": "wags its tail",
    "nod": "nods its head",
    "shake_head": "shakes its head",
    "left": "to the left",
    "right": "to the right",
    "sideways": "from side to side",
    "lengthways": "back and forth",
    "vertically": "up and down",
    "gentle": "gently",
    "strong": "strongly",
    "slow": "slowly",
    "quick": "quickly",
}


class Request(NamedTuple):
    """An empty part is left unsaid."""

    kind: str = ""
    """A wobble, a gait or an act. Only a gesture, or nothing at all, may be asked for."""
    direction: str = ""
    strength: str = ""
    tempo: str = ""
    gesture: str = ""
    weapon: str = ""
    """What an attack is made with: a bite or a butt is the head's."""
    side: str = ""
    """The creature's own, of the limb that waves, kicks or strikes."""
    on_the_spot: bool = False

    @property
    def is_reversed(self) -> bool:
        """Whether its gait plays backwards."""
        return self.direction == "backwards" and self.kind in STRIDING

    def side_for(self, motion: str) -> str:
        """Its side, if that is said of this kind or gesture."""
        return self.side * (self.sided == motion)

    @property
    def sentence(self) -> str:
        """In plain English, such as "walks slowly on the spot, and wags its tail"."""
        verb, gesture = self._verb(self.kind), self._verb(self.gesture)
        adverbs = [_WORDS[word] for word in (self.strength, self.tempo) if word]
        way, place = _WORDS.get(self.direction, self.direction), "on the spot" * self.on_the_spot
        # The wobbles' model misses the pace in "gently and slowly back and forth".
        last = adverbs.pop() if way and len(adverbs) == 2 else ""
        clause = " ".join(filter(None, (verb or gesture, " and ".join(adverbs), way, place)))
        return ", ".join(filter(None, (clause, last, verb and gesture and f"and {gesture}")))

    @property
    def sided(self) -> str:
        """Its motion that is made with one limb, and so can have a side, if it has one."""
        if self.kind == "kick" or self.weapon == "arm":
            return self.kind
        return self.gesture if self.gesture == "wave" else ""

    def _verb(self, motion: str) -> str:
        side = f"{self.side} " if self.side_for(motion) else ""
        if motion == "attack" and self.weapon:
            return f"attacks with its {side}{self.weapon}"
        if side:
            return f"kicks with its {side}leg" if motion == "kick" else f"waves its {side}hand"
        if motion == self.gesture == "flap":
            return "flaps its wings"
        return motion and _WORDS.get(motion, f"{motion}s")
