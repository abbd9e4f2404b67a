"""Reducing any mix of shaders to the one Principled BSDF that looks most like it."""

from enum import Enum, auto
from typing import NamedTuple

import numpy as np
from bpy.types import Node

from ...nodes.graph import Socket
from .wiring import Pin, Wiring, source, upstream

COLOUR, ALPHA, NORMAL, ROUGHNESS = "Base Color", "Alpha", "Normal", "Roughness"
GLOW, GLOW_STRENGTH = "Emission Color", "Emission Strength"
SHINE = "Specular IOR Level"
ARITHMETIC = ("MATH", "VECT_MATH", "SEPXYZ", "COMBXYZ")
_MATTE = 0.9
_Term = Pin | float


class _Role(Enum):
    BODY = auto()
    CLEAR = auto()
    SHINE = auto()
    THROUGH = auto()
    """Light that comes through a leaf. The engines' shaders make their own from the colour."""
    EMISSION = auto()


_ROLES = {
    "BSDF_DIFFUSE": _Role.BODY,
    "SUBSURFACE_SCATTERING": _Role.BODY,
    "BSDF_TOON": _Role.BODY,
    "BSDF_TRANSLUCENT": _Role.THROUGH,
    "BSDF_GLOSSY": _Role.SHINE,
    "BSDF_SHEEN": _Role.SHINE,
    "EMISSION": _Role.EMISSION,
}


class _Coat(NamedTuple):
    role: _Role
    inputs: dict[str, _Term]
    """By their names on a Principled BSDF. There is always an alpha."""


class Reduction:
    def __init__(self, wiring: Wiring, output: Node) -> None:
        self._wiring = wiring
        self.losses: list[str] = []
        """Sentences on what one shader cannot say."""
        self.switches: list[Pin] = []
        """The plain values that chose one shader over another."""
        self.surface = source(Pin((), output.inputs["Surface"]))
        inputs = {COLOUR: 0.0, ROUGHNESS: _MATTE} | (self._coat(self.surface) or _BLACK).inputs
        self._add_bump(inputs, source(Pin((), output.inputs["Displacement"])))
        self.shader = wiring.graph.node("ShaderNodeBsdfPrincipled")
        for socket in self.shader.inputs:
            if socket.enabled and socket.name in inputs:
                wiring.graph.connect(self._socket(inputs[socket.name]), socket)

    def _coat(self, pin: Pin) -> _Coat | None:
        if not (kind := pin.kind):
            return None
        if pin.socket.type != "SHADER":
            return _Coat(_Role.EMISSION, {COLOUR: pin, ALPHA: 1.0})
        if kind == "MIX_SHADER":
            return self._mixed(pin.input(0), pin.input(1), pin.input(2))
        if kind == "ADD_SHADER":
            first, second = (self._coat(pin.input(n)) for n in (0, 1))
            return self._added(first, second) if first and second else first or second
        if kind == "BSDF_TRANSPARENT":
            return _Coat(_Role.CLEAR, {ALPHA: 0.0})
        given = {each.name: pin.input(each.name) for each in pin.node.inputs if each.enabled}
        inputs: dict[str, _Term] = {name: each for name, each in given.items() if not each.is_unset}
        if kind == "BSDF_PRINCIPLED":
            return _Coat(_Role.BODY, inputs)
        if kind not in _ROLES:
            self.losses.append(f"Of its {pin.node.bl_label}, only the colour goes out.")
        role = _ROLES.get(kind, _Role.BODY)
        kept = (NORMAL, ROUGHNESS) if kind == "BSDF_GLOSSY" else (NORMAL,)
        colour = inputs.get("Color", inputs.get(COLOUR, 0.8))
        taken = {COLOUR: colour, ALPHA: 1.0} | {key: inputs[key] for key in kept if key in inputs}
        taken[SHINE] = 0.5 if role is _Role.SHINE else 0.0
        if role is _Role.EMISSION:
            taken[COLOUR] = self._blend("MULTIPLY", colour, inputs["Strength"])
        return _Coat(role, taken)

    def _mixed(self, share: Pin, *shaders: Pin) -> _Coat:
        if (number := share.number) is not None and not 0 < number < 1:
            self.switches.append(share)
            return self._coat(shaders[number > 0]) or _BLACK
        first, second = (self._coat(each) or _BLACK for each in shaders)
        alphas = first.inputs[ALPHA], second.inputs[ALPHA]
        alpha = share if list(map(_number, alphas)) == [0, 1] else self._mix(share, *alphas)
        body, other = sorted((first, second), key=lambda coat: coat.role in _COLOURLESS)
        if body.role is _Role.CLEAR:
            body, other = other, body
        if other.role in _COLOURLESS and other.role is not body.role:
            return _Coat(body.role, _under(body, other) | {ALPHA: alpha})
        weight: _Term = share
        if not _is_same(*alphas):
            weight = self._blend("DIVIDE", self._blend("MULTIPLY", share, alphas[1]), alpha)
        inputs = first.inputs | second.inputs
        for key in [key for key in first.inputs if key in second.inputs]:
            inputs[key] = self._mix(weight, first.inputs[key], second.inputs[key])
        role = first.role if first.role is second.role else _Role.BODY
        return _Coat(role, inputs | {ALPHA: alpha})

    def _added(self, *coats: _Coat) -> _Coat:
        order = _Role.BODY, _Role.THROUGH, _Role.EMISSION, _Role.SHINE, _Role.CLEAR
        body, other = sorted(coats, key=lambda coat: order.index(coat.role))
        added: dict[str, _Term] = {}
        if other.role is body.role is not _Role.CLEAR:
            added = {COLOUR: self._blend("ADD", body.inputs[COLOUR], other.inputs[COLOUR])}
        elif other.role is _Role.EMISSION:
            added = {GLOW: other.inputs[COLOUR], GLOW_STRENGTH: 1.0}
        elif other.role is _Role.THROUGH and _painters(other) - _painters(body):
            self.losses.append(
                "The light that comes through it goes out in the colour of its face."
            )
        return _Coat(body.role, _under(body, other) | added)

    def _add_bump(self, inputs: dict[str, _Term], displacement: Pin) -> None:
        if displacement.kind == "DISPLACEMENT":
            given = {
                "Height": displacement.input("Height"),
                "Distance": displacement.input("Scale"),
            }
            terms = given | {key: term for key, term in inputs.items() if key == NORMAL}
            sockets = {key: self._socket(term) for key, term in terms.items()}
            inputs[NORMAL] = Pin((), self._wiring.graph.call("ShaderNodeBump", sockets).source)

    def _mix(self, share: _Term, first: _Term, second: _Term) -> _Term:
        return first if _is_same(first, second) else self._blend("MIX", first, second, share)

    def _blend(self, how: str, first: _Term, second: _Term, share: _Term = 1.0) -> _Term:
        if how == "MULTIPLY" and _is_same(second, 1.0):
            return first
        inputs = dict(enumerate(map(self._socket, (share, first, second))))
        return Pin((), self._wiring.graph.call("ShaderNodeMixRGB", inputs, blend_type=how).source)

    def _socket(self, term: _Term) -> Socket:
        return self._wiring.lifted(term) if isinstance(term, Pin) else self._wiring.value(term)


_BLACK = _Coat(_Role.BODY, {COLOUR: 0.0, ALPHA: 1.0})
_COLOURLESS = _Role.CLEAR, _Role.SHINE


def _under(body: _Coat, other: _Coat) -> dict[str, _Term]:
    """A glossy coat gives a body its shine."""
    keys = (ROUGHNESS, SHINE) if other.role is _Role.SHINE else ()
    return body.inputs | {key: other.inputs[key] for key in keys if key in other.inputs}


def _painters(coat: _Coat) -> set[Pin]:
    """What its colour comes of, but for arithmetic."""
    pins = upstream([colour] if isinstance(colour := coat.inputs[COLOUR], Pin) else [])
    return {pin for pin in pins if pin.kind not in ARITHMETIC}


def _number(term: _Term) -> float | None:
    return term.number if isinstance(term, Pin) else term


def _is_same(first: _Term, second: _Term) -> bool:
    a, b = (term.constant if isinstance(term, Pin) else term for term in (first, second))
    return first == second or (a is not None and b is not None and bool(np.allclose(a, b)))
