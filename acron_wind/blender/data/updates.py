"""What an edit has changed, as the depsgraph tells it."""

from dataclasses import dataclass
from typing import Self

from bpy.types import ID, Depsgraph, Material, Mesh, Object


@dataclass(frozen=True)
class Updates:
    """Of original blocks, and not their evaluated copies."""

    blocks: list[ID | None]
    objects: list[Object]
    placed: set[Object]
    reshaped: set[Object]
    is_relinked: bool
    """Whether a collection has gained or lost something."""

    @classmethod
    def of(cls, depsgraph: Depsgraph) -> Self:
        found = {each.id.original: each for each in depsgraph.updates if each.id}
        objects = {block: each for block, each in found.items() if isinstance(block, Object)}
        return cls(
            list(found),
            list(objects),
            {obj for obj, each in objects.items() if each.is_updated_transform},
            {obj for obj, each in objects.items() if each.is_updated_geometry},
            depsgraph.id_type_updated("COLLECTION"),
        )

    @property
    def materials(self) -> list[Material]:
        return [block for block in self.blocks if isinstance(block, Material)]

    @property
    def edited(self) -> list[Object]:
        """One user of each mesh that has changed, outside Edit Mode."""
        meshes = {each for each in self.blocks if isinstance(each, Mesh) and not each.is_editmode}
        users = {
            obj.data: obj for obj in self.objects if obj.data in meshes and obj.mode == "OBJECT"
        }
        return list(users.values())
