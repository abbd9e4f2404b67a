"""The species that the picker and the menus offer: by group, with thumbnails, and by search."""

from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, Protocol, cast

import bpy.utils.previews
from bpy.types import UILayout
from bpy.utils.previews import ImagePreviewCollection

from ..store.properties import props
from ..store.species import species_groups, species_title, undergrowth_files
from .panel import button

Item = tuple[str, str, str, int, int]
"""A name, a label, a description, an icon and a number."""

DEFAULT = "oak"

_thumbnails: list[ImagePreviewCollection] = []


class Picks(Protocol):
    picked: str
    """A species' name. Its number in a menu would shift whenever another was added."""


# Blender keeps pointers into an enum's strings, so each list of items has to outlive its call.
@cache
def grouped_items() -> dict[str, list[Item]]:
    groups = species_groups()
    names = [name for files in groups.values() for name in files]
    return {
        group: [
            (name, species_title(name), group, _icon(name, path), names.index(name))
            for name, path in files.items()
        ]
        for group, files in groups.items()
    }


@cache
def headed_items() -> list[Item | tuple[str, str, str]]:
    """A heading starts a column of a drop-down."""
    rows: list[Item | tuple[str, str, str]] = []
    for group, items in grouped_items().items():
        rows += [("", group, ""), *items]
    return rows


@cache
def search_items() -> list[Item]:
    """Typing a group's name finds all of it."""
    return [(name, f"{label}  ({group})", "", icon, n) for name, label, group, icon, n in _items()]


@cache
def _group_items() -> list[tuple[str, str, str]]:
    return [(group, group, "") for group in grouped_items()]


def picked_species() -> Any:
    return _picker(lambda _picks: headed_items())


def picked_thumbnail() -> Any:
    return _picker(lambda picks: grouped_items()[_picked(picks)[2]])


def picked_group() -> Any:
    def pick_first(picks: Picks, number: int) -> None:
        if (group := list(grouped_items())[number]) != _picked(picks)[2]:
            picks.picked = grouped_items()[group][0][0]

    return props.EnumProperty(
        name="Group",
        description="Choose which species the thumbnails show",
        items=lambda _picks, _context: _group_items(),
        get=lambda picks: list(grouped_items()).index(_picked(picks)[2]),
        set=pick_first,
    )


def species_property(description: str) -> Any:
    return props.StringProperty(
        name="Species",
        description=description,
        default=DEFAULT,
        search=lambda _self, _context, _text: [(item[0], item[2]) for item in _items()],
    )


@cache
def undergrowth_items() -> list[Item]:
    """Only a forest offers these."""
    files = undergrowth_files().items()
    return [(name, species_title(name), "", _icon(f"/{name}", path), 0) for name, path in files]


def species_columns(layout: UILayout, operator: str, **more: list[Item]) -> None:
    """A menu's entries: the operator's button for each species, in a column for each group."""
    row = layout.row()
    for group, items in (grouped_items() | more).items():
        column = row.column()
        column.label(text=group)
        column.separator()
        for name, label, _, icon, _ in items:
            button(column, operator, label, icon, species=name)


def refresh() -> None:
    for items in (grouped_items, headed_items, search_items, _group_items, undergrowth_items):
        items.cache_clear()
    _thumbnails[0].clear()


def _items() -> list[Item]:
    return [item for items in grouped_items().values() for item in items]


def _picked(picks: Picks) -> Item:
    """The first, if its file has gone."""
    return next((item for item in _items() if item[0] == picks.picked), _items()[0])


def _picker(offered: Callable[[Picks], object]) -> Any:
    return props.EnumProperty(
        name="Species",
        description="Choose the kind of tree",
        items=lambda picks, _context: offered(picks),
        get=lambda picks: _picked(picks)[4],
        set=lambda picks, number: setattr(picks, "picked", _items()[number][0]),
    )


def _icon(name: str, species_file: Path) -> int:
    if (thumbnail := species_file.with_suffix(".png")).is_file():
        return _thumbnails[0].load(name, str(thumbnail), "IMAGE", True).icon_id
    icons = cast(Any, UILayout.bl_rna).functions["label"].parameters["icon"].enum_items
    return int(icons["FORCE_WIND"].value)


def register() -> None:
    _thumbnails.append(bpy.utils.previews.new())


def unregister() -> None:
    refresh()
    bpy.utils.previews.remove(_thumbnails.pop())
