"""Whether the artist has changed the light that comes through one of the add-on's materials."""

from collections import Counter

from ...nodes.materials import DAB_WRAP, passed_light
from ...store import marks
from ..looks import GLOWS
from .reading import Reading
from .shaders import ARITHMETIC, COLOUR
from .wiring import Pin, upstream

_GLOW_OF_0_1 = 0.75, 0.72, 0.3


def is_translucency_changed(reading: Reading, is_from_0_1: bool) -> bool:
    """As made, a leaf adds `passed_light` to its face, and a dab mixes in its face's own colour."""
    shaders = list(upstream([reading.surface], lambda pin: pin.socket.type != "SHADER"))
    throughs = [pin for pin in shaders if pin.kind == "BSDF_TRANSLUCENT"]
    if len(throughs) != any(pin.kind == "BSDF_TRANSPARENT" for pin in shaders):
        return True
    if not throughs:
        return False
    face, (through,) = reading[COLOUR], throughs
    joins = [pin for pin in shaders if through in pin.inputs()]
    sums = _sums(through.input("Color"), face)
    if [join.kind for join in joins] == ["MIX_SHADER"]:
        share = joins[0].input(0)
        numbers = [round(pin.number or 0, 4) for pin in (share, *share.inputs())]
        return bool(sums) or DAB_WRAP not in numbers or not through.input("Color").kind
    glow = GLOWS.get(marks.kind_of(reading.material) or 0, 0.0)
    graph, colour = reading.graph, reading.wiring.lifted(face)
    made = (
        colour * graph.vector(*_GLOW_OF_0_1) if is_from_0_1 else passed_light(graph, colour) * glow
    )
    is_added = [join.kind for join in joins] == ["ADD_SHADER"]
    return not is_added or sums != _sums(Pin((), made.source), face)


def _sums(colour: Pin, face: Pin) -> Counter[object]:
    """The arithmetic that gives a colour, but for any that gives the face's too."""
    pins = upstream([colour]).keys() - upstream([face]).keys()
    return Counter(
        (getattr(pin.node, "operation", ""), *(_rounded(each) for each in pin.inputs()))
        if pin.kind in ARITHMETIC
        else pin.kind
        for pin in pins
    )


def _rounded(pin: Pin) -> float | None:
    return None if pin.socket.is_output else round(pin.number or 0, 4)
