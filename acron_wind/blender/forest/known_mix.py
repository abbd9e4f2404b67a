"""A forest's mix as plain data, which outlives the forest and an undo."""

from collections.abc import Iterable
from typing import NamedTuple, cast

import bpy
from bpy.types import ID, bpy_prop_array

from ..store.forest_settings import AcceptedKind, ForestSettings, KindSettings, PrototypeItem

Values = dict[str, object]
_ACCEPTED = tuple(AcceptedKind.__annotations__)


class _Pointer(NamedTuple):
    uid: int


class KnownKind(NamedTuple):
    settings: Values
    accepted: Values
    prototypes: list[Values]

    @property
    def shown(self) -> list[tuple[object, object]]:
        """Each prototype, and its scale."""
        return [(item["tree"], item["scale"]) for item in self.prototypes]

    def add_to(self, values: ForestSettings) -> KindSettings:
        blocks = (*bpy.data.objects, *bpy.data.images, *bpy.data.collections)
        found, kind = {block.session_uid: block for block in blocks}, values.kinds.add()

        def restore(group: object, known: Values) -> None:
            for name, value in known.items():
                setattr(group, name, found.get(value.uid) if isinstance(value, _Pointer) else value)

        restore(kind, self.settings)
        restore(kind.accepted, self.accepted)
        for item in self.prototypes:
            restore(kind.prototypes.add(), item)
        return kind


def known_mix(values: ForestSettings) -> list[KnownKind]:
    return [
        KnownKind(
            _known(kind, "name", "key", "is_own", "follows_year", "scale", *_ACCEPTED),
            _known(kind.accepted, *_ACCEPTED),
            [_known(item, "name", *PrototypeItem.__annotations__) for item in kind.prototypes],
        )
        for kind in values.kinds
    ]


def _known(group: object, *names: str) -> Values:
    def plain(value: object) -> object:
        if isinstance(value, ID):
            return _Pointer(value.session_uid)
        return tuple(cast(Iterable[float], value)) if isinstance(value, bpy_prop_array) else value

    return {name: plain(getattr(group, name)) for name in names}
