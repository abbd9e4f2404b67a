"""Blender properties from parameter declarations, and values to and from them."""

from collections.abc import Iterator, Mapping
from math import degrees, radians
from typing import Any, Protocol, TypeVar

import bpy
import numpy as np

from ...core.colours import code_of, linear
from ...core.parameters import Choice, Colour, Flag, Number, Section, Text
from .changes import Change

T = TypeVar("T", covariant=True)
S = TypeVar("S", bound=Section)

props: Any = bpy.props
"""So that a property can be declared with the type of its value."""

_BLENDER_UNITS = {"s": "TIME_ABSOLUTE", "°": "ROTATION", "rad": "ROTATION"}
"""Blender shows these itself. Any other goes in the label: it would scale metres by the scene's."""


class Declares:
    """Lets a registered class declare properties as `seed: int = props.IntProperty()`.

    `also` holds more, as `declare` makes them. A bare annotation gives one of those its type.
    """

    def __init_subclass__(cls, also: Mapping[str, object] | None = None) -> None:
        kind = type(props.BoolProperty())
        own = {name: value for name, value in vars(cls).items() if isinstance(value, kind)}
        for name in own:
            delattr(cls, name)
        cls.__annotations__ = {**(also or {}), **own}


class Items(Protocol[T]):
    """The value of a CollectionProperty."""

    def __iter__(self) -> Iterator[T]: ...
    def __len__(self) -> int: ...
    def __getitem__(self, index: int) -> T: ...
    def add(self) -> T: ...
    def remove(self, index: int) -> None: ...
    def clear(self) -> None: ...


def declare(
    section: type[Section],
    change: Change | None = None,
    animatable: bool = False,
    defaults: dict[str, object] | None = None,
) -> dict[str, object]:
    """A property for each of a section's parameters."""
    properties = {}
    for name, spec in section.specs().items():
        common: dict[str, Any] = {
            "name": name.replace("_", " ").title().replace("Lod ", "LOD "),
            "description": spec.description,
            "default": _to_blender(spec, (defaults or {}).get(name, getattr(section, name))),
            "options": {"ANIMATABLE"} if animatable else set(),
            "update": change and change.update,
        }
        if isinstance(spec, Choice):
            items = [(option, option.replace("_", " ").title(), "") for option in spec.options]
            properties[name] = props.EnumProperty(items=items, **common)
        elif isinstance(spec, Flag):
            properties[name] = props.BoolProperty(**common)
        elif isinstance(spec, Colour):
            properties[name] = colour_property(**common)
        elif isinstance(spec, Text):
            properties[name] = props.StringProperty(**common)
        elif isinstance(spec, Number):
            properties[name] = _number_property(spec, common)
    return properties


def colour_property(**options: object) -> object:
    """Linear RGB."""
    return props.FloatVectorProperty(subtype="COLOR", min=0, max=1, **options)


def read_changes(group: Any, stored: Section) -> dict[str, object]:
    """The values that differ from a section's. A saved file has none for a later release's keys."""
    changes = {}
    for name, spec in stored.specs().items():
        if group.is_property_set(name):
            value, own = _from_blender(spec, getattr(group, name)), getattr(stored, name)
            if value != own and value != _from_blender(spec, _to_blender(spec, own)):
                changes[name] = value
    return changes


def read_values(group: object, section: type[Section]) -> dict[str, object]:
    specs = section.specs().items()
    return {name: _from_blender(spec, getattr(group, name)) for name, spec in specs}


def read_section(group: object, section: type[S]) -> S:
    return section(**read_values(group, section))


def write_section(group: Any, values: Section, only_unset: bool = False) -> None:
    """A colour that already has its code stays as it was picked."""
    for name, spec in values.specs().items():
        value = getattr(values, name)
        is_same = isinstance(spec, Colour) and _from_blender(spec, getattr(group, name)) == value
        if not ((only_unset or is_same) and group.is_property_set(name)):
            setattr(group, name, _to_blender(spec, value))


def _number_property(spec: Number, common: dict[str, Any]) -> object:
    ends = (spec.low, spec.high, *(spec.soft or (spec.low, spec.high)))
    names = ("min", "max", "soft_min", "soft_max")
    common |= {name: _to_blender(spec, end) for name, end in zip(names, ends, strict=True)}
    if spec.whole:
        return props.IntProperty(**common)
    if spec.unit in _BLENDER_UNITS:
        common["unit"] = _BLENDER_UNITS[spec.unit]
    elif spec.unit:
        common["name"] += f" ({spec.unit})"
    span = common["soft_max"] - common["soft_min"]
    precision = 3 if span < 0.5 else 0 if span > 200 else 2
    return props.FloatProperty(step=min(max(span / 2, 0.1), 100), precision=precision, **common)


def _to_blender(spec: object, value: Any) -> Any:
    if isinstance(spec, Colour):
        return tuple(linear(value).tolist())
    return radians(value) if isinstance(spec, Number) and spec.unit == "°" else value


def _from_blender(spec: object, value: Any) -> Any:
    if isinstance(spec, Colour):
        return code_of(np.array(value))
    if not isinstance(spec, Number) or spec.whole:
        return value
    # Blender's floats have 32 bits. Six digits give back the number that was typed.
    return float(f"{degrees(value) if spec.unit == '°' else value:.6g}")
