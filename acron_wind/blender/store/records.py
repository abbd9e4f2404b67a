"""A record: a custom property with a format's version, whose members are typed fields."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any, ClassVar, Generic, Self, TypeVar, cast

from bpy.types import ID

from ...errors import AcronError

T = TypeVar("T")

Members = Any
"""Blender's group of custom properties, which acts as a dictionary."""


class Field(Generic[T]):
    """With a default, it can be added to a format without a migration."""

    def __init__(self, default: T | None = None, stored_as: str = "") -> None:
        self._default, self._name = default, stored_as

    def __set_name__(self, _owner: type, name: str) -> None:
        self._name = self._name or name

    def __get__(self, record: "Record", _owner: type) -> T:
        return cast(T, record.members.get(self._name, self._default))

    def __set__(self, record: "Record", value: T) -> None:
        if isinstance(value, bytes):
            # Blender 5.2 cuts bytes off at their first zero where they replace others.
            record.members.pop(self._name, None)
        record.members[self._name] = value


class Record:
    """A view of the property on its owner. It is not to be kept across an undo."""

    KEY: ClassVar[str]
    WHAT: ClassVar[str]
    """What the artist calls it."""
    MIGRATIONS: ClassVar[tuple[Callable[[Any, Members], None], ...]] = ()
    """From format 1 to 2, and so on. Each takes the owner and the members, and changes them."""

    def __init__(self, owner: ID) -> None:
        self._owner: Members = owner
        self._key = self.KEY

    @classmethod
    def format(cls) -> int:
        return len(cls.MIGRATIONS) + 1

    @classmethod
    def is_on(cls, owner: object) -> bool:
        return isinstance(owner, ID) and cls.KEY in cast(Members, owner)

    @classmethod
    def find(cls, owner: object) -> Self | None:
        """None also where a newer add-on made it."""
        record = cls(cast(ID, owner))
        return record if cls.is_on(owner) and record.is_readable else None

    @classmethod
    def create(cls, owner: ID) -> Self:
        """An empty one, in place of any that it has."""
        owner[cls.KEY] = {"format": cls.format()}
        return cls(owner)

    @property
    def is_readable(self) -> bool:
        return bool(self._owner[self._key]["format"] <= self.format())

    @property
    def members(self) -> Members:
        """In the present format. An older one is migrated here, in place."""
        members = self._owner[self._key]
        if members["format"] > self.format():
            raise AcronError(f"A newer Acron Wind made this {self.WHAT}. Update the add-on.")
        for migrate in self.MIGRATIONS[members["format"] - 1 :]:
            migrate(self._owner, members)
            members["format"] += 1
        return members

    def copy_to(self, owner: ID) -> Self:
        owner[self.KEY] = self.members
        return type(self)(owner)

    def remove(self) -> None:
        del self._owner[self._key]


def has_own_properties(owner: Members, beyond: Members = None) -> bool:
    """Whether the artist has given it custom properties, other than those that another has."""
    return any(
        beyond is None or _plain(owner[name]) != _plain(beyond.get(name))
        for name in _own_names(owner)
    )


def copy_own_properties(source: Members, target: Members) -> None:
    """With their limits and descriptions."""
    for name in _own_names(source):
        target[name] = source[name]
        with suppress(TypeError):  # A group has none.
            target.id_properties_ui(name).update_from(source.id_properties_ui(name))


def remove_own_properties(owner: Members) -> None:
    for name in _own_names(owner):
        del owner[name]


def _own_names(owner: Members) -> list[str]:
    names, known = owner.keys(), owner.bl_rna.properties
    return [name for name in names if not name.startswith("acron_wind") and name not in known]


def _plain(value: Members) -> object:
    if isinstance(value, list):
        return list(map(_plain, value))
    if hasattr(value, "to_dict"):
        return value.to_dict()
    return value.to_list() if hasattr(value, "to_list") else value
