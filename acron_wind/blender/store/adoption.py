"""What Add Wind keeps on the artist's own objects, and the corrections that the artist makes."""

from bpy.types import Mesh, Object

from ...skeleton import Skeleton
from ...wind import Binding
from ..data import meshes
from .attributes import COLUMNS, PIVOT
from .exports import ExportsRecord
from .keys import Key
from .plant import PlantRecord, Source, new_identity
from .settings import ObjectSettings, settings_of

MARK, ROOT, HOLD = "wind_mark", "wind_root", "Wind Hold"
"""The artist's corrections: a Role on faces, 1 on the points of a root, and a vertex group."""

STOOD_FOR = Key[Object]("acron_wind_curve")
"""On a mesh that sways in the place of a curve, or of an object that makes copies: that source."""
WAS_HIDDEN = Key[bool]("acron_wind_was_hidden")
"""On such a mesh: whether its source was left out of renders."""
KEPT_STAND_IN = Key[Object]("acron_wind_kept_mesh")
"""On a source that has lost its wind: the mesh that stood in for it, if that holds work."""
PER_LEAF = Key[str]("acron_wind_per_leaf")
"""On a copy of a material or a group that reads attributes for coordinates: what it came of."""
SHARED = Key[Mesh]("acron_wind_shared")
"""On an object that was given a mesh of its own: the mesh that it shared."""
RESCALED = Key[dict[str, list[float]]]("acron_wind_rescaled")
"""On an object that was given a Real Height: its `location` and `scale` before, and both after."""


def renew_record(mesh: Mesh, skeleton: Skeleton, binding: Binding, kept: set[int]) -> PlantRecord:
    """Those of the mesh's records that have these owners stay, as guests of the new one."""
    old = [PlantRecord(mesh), *PlantRecord(mesh).guests] if kept else []
    guests = {new_identity(): r.members.to_dict() | {"guests": {}} for r in old if r.owner in kept}
    record = PlantRecord.of_skeleton(mesh, Source.ADOPTED, skeleton, binding)
    if guests:
        record.members["guests"] = guests
    return record


def strip_mesh(mesh: Mesh) -> None:
    """Take off the wind that any release wrote. The artist's corrections stay."""
    if PlantRecord.is_on(mesh):
        PlantRecord(mesh).remove()
    hidden = [layer.name for layer in mesh.attributes if layer.name.startswith(".acron_")]
    meshes.remove(mesh, *COLUMNS, PIVOT, *hidden)
    mesh.update_tag()


def has_motion_settings(obj: Object) -> bool:
    """Whether any of Direct Motion's settings has been set."""
    motion = settings_of(obj).motion
    return any(map(motion.is_property_set, type(motion).__annotations__))


def strip_settings(obj: Object) -> None:
    """All but Direct Motion's."""
    if ExportsRecord.is_on(obj):
        ExportsRecord(obj).remove()
    if not has_motion_settings(obj):
        obj.property_unset("acron_wind")
        return
    for name in ObjectSettings.__annotations__.keys() - {"motion"}:
        settings_of(obj).property_unset(name)
