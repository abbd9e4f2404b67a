"""`scene.acron_wind` and `object.acron_wind`. Setting a value on either takes effect at once."""

import logging
from contextvars import ContextVar
from typing import Any

import bpy
from bpy.props import EnumProperty, PointerProperty, StringProperty
from bpy.types import PropertyGroup

from ...errors import AcronError
from ...trees.recipe import Recipe, Specimen
from ...trees.traits import SECTIONS
from ...wind import Gains, Wind
from .handlers import wind_changed
from .properties import declare, read_section, write_section
from .record import Record, is_tree
from .tree import change_tree

_FLAT = ("wind", "shape")
"""Sections whose values sit directly on `object.acron_wind`."""
_NESTED = ("trunk", "limbs", "branches", "twigs", "sprays")

_writing = ContextVar("writing", default=False)
_log = logging.getLogger(__name__)


def show_recipe(tree: Any, recipe: Recipe) -> None:
    """Put a recipe's values in a tree's settings, without acting on them."""
    token = _writing.set(True)
    try:
        for name in (*_FLAT, *_NESTED):
            write_section(_group(tree, name), getattr(recipe.species, name))
        write_section(tree.acron_wind, recipe.specimen)
        write_section(tree.acron_wind, recipe.gains)
    finally:
        _writing.reset(token)


def _wanted_recipe(tree: Any) -> Recipe:
    sections = {
        name: read_section(_group(tree, name), SECTIONS[name]) for name in (*_FLAT, *_NESTED)
    }
    return Recipe(
        Record(tree.data).recipe.species.changed(**sections),
        Specimen(**read_section(tree.acron_wind, Specimen)),
        Gains(**read_section(tree.acron_wind, Gains)),
    )


def _group(tree: Any, section: str) -> Any:
    return tree.acron_wind if section in _FLAT else getattr(tree.acron_wind, section)


def _tree_changed(group: Any, _context: Any) -> None:
    tree = group.id_data
    if _writing.get() or not is_tree(tree):
        return
    tree.acron_wind.refusal = ""
    try:
        change_tree(tree, _wanted_recipe(tree))
        stale = [obj for obj in bpy.data.objects if obj.data == tree.data and obj != tree]
    except AcronError as error:
        # An update callback cannot raise, so the value goes back and the panel says why.
        tree.acron_wind.refusal = str(error)
        _log.warning("%s: %s", tree.name, error)
        stale = [tree] if Record(tree.data).is_readable else []
    for obj in stale:
        show_recipe(obj, Record(tree.data).recipe)


def _wind_changed(group: Any, _context: Any) -> None:
    wind_changed(group.id_data)


def _colours_changed(group: Any, _context: Any) -> None:
    group.id_data.update_tag()
    for screen in bpy.data.screens:
        for area in screen.areas:
            space: Any = area.spaces.active
            if area.type == "VIEW_3D":
                space.shading.color_type = "TEXTURE" if group.colours == "MATERIAL" else "VERTEX"


def _property_group(name: str, annotations: dict[str, Any]) -> Any:
    return type(name, (PropertyGroup,), {"__annotations__": annotations})


_SECTION_GROUPS = {
    section: _property_group(f"Acron{section.__name__}", declare(section, _tree_changed))
    for section in dict.fromkeys(SECTIONS[name] for name in _NESTED)
}
AcronTree = _property_group(
    "AcronTree",
    {
        **{
            name: declaration
            for section in (*(SECTIONS[name] for name in _FLAT), Specimen, Gains)
            for name, declaration in declare(section, _tree_changed).items()
        },
        **{name: PointerProperty(type=_SECTION_GROUPS[SECTIONS[name]]) for name in _NESTED},
        "refusal": StringProperty(description="Why the last change was refused, if it was"),
    },
)
AcronWind = _property_group(
    "AcronWind",
    {
        **declare(Wind, _wind_changed, animatable=True),
        "preview": EnumProperty(
            name="Preview",
            description="Choose how trees sway in the viewport. A render always sways",
            items=[
                ("NODES", "Sway", "Sway with Geometry Nodes"),
                ("OFF", "Still", "Hold the rest pose, for a faster viewport"),
            ],
            options=set(),
            update=_wind_changed,
        ),
        "colours": EnumProperty(
            name="Colours",
            description="Colour the trees in the viewport by their wind data",
            items=[
                ("MATERIAL", "Material", "Show bark and leaves"),
                ("WEIGHTS", "Weights", "Show the trunk's mode red, limbs green, branches blue"),
                ("FREQUENCY", "Frequency", "Show slow parts blue and fast parts red"),
            ],
            options=set(),
            update=_colours_changed,
        ),
    },
)
_CLASSES = (*_SECTION_GROUPS.values(), AcronTree, AcronWind)
_OWNERS: tuple[tuple[Any, Any], ...] = ((bpy.types.Object, AcronTree), (bpy.types.Scene, AcronWind))


def register() -> None:
    for cls in _CLASSES:
        bpy.utils.register_class(cls)
    for owner, group in _OWNERS:
        owner.acron_wind = PointerProperty(type=group)


def unregister() -> None:
    for owner, _ in _OWNERS:
        del owner.acron_wind
    for cls in reversed(_CLASSES):
        bpy.utils.unregister_class(cls)
