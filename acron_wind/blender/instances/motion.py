"""Which instances move as an animation plays, and whether a render's copy can follow them.

With no Python, it follows an instancer that moves as a whole, and the objects in a collection.
"""

from bpy.types import ID, Modifier, NodesModifier, Object, ParticleSettings, ParticleSystem

from ..data.keyframes import all_curves
from ..data.objects import active_scene, groups_in
from .batches import Batch
from .makings import Part, has_points, makings_of

_TURN_OR_SCALE = ("rotation_", "scale", "delta_rotation", "delta_scale")
_PLACE = ("location", "delta_location", *_TURN_OR_SCALE)
_OURS = ("acron_wind", '["acron_wind', 'modifiers["Acron')
_PLAYING = (
    *("BUILD", "CLOTH", "DYNAMIC_PAINT", "EXPLODE", "MESH_CACHE", "MESH_SEQUENCE_CACHE"),
    *("SOFT_BODY", "WAVE"),
)
"""The modifiers that change a mesh in time without a key."""
_CLOCKS = ("GeometryNodeInputSceneTime", "GeometryNodeSimulationOutput")


def is_moving(
    obj: Object | None, within: Object | None = None, by: tuple[str, ...] = _PLACE
) -> bool:
    """Whether it may, in the world or `within` one of its parents. Keys count `by` their paths."""
    if not obj or obj == within:
        return False
    has_keys = any(path.startswith(by) for path in _animated(obj))
    is_led = obj.constraints or (obj.rigid_body and obj.rigid_body.type == "ACTIVE")
    is_carried = obj.parent and (obj.parent_type != "OBJECT" or obj.parent.type == "CURVE")
    return bool(has_keys or is_led or is_carried) or is_moving(obj.parent, within, by)


def can_follow(instancer: Object, batches: list[Batch]) -> bool:
    """`batches` are its own."""
    holders = {obj for batch in batches for obj in batch.route}
    shown = {*holders, *filter(None, (batch.source for batch in batches))}
    moving = set(filter(is_moving, shown))
    return not (
        moving & (holders - {instancer})
        or any(not obj.matrix_world.determinant() for obj in moving)
        or any(map(_has_moving_points, filter(has_points, holders)))
        or any("hide_render" in _animated(obj) for obj in shown)
    )


def _has_moving_points(holder: Object) -> bool:
    # Particles go where their emitter does, but do not turn or grow with it.
    if holder.particle_systems and is_moving(holder, by=_TURN_OR_SCALE):
        return True
    return not all(path.startswith(_PLACE) for path in _animated(holder)) or any(
        _plays(part, holder) for part in makings_of([holder])[1:]
    )


def _plays(part: Part, holder: Object) -> bool:
    if isinstance(part, Object):
        return is_moving(part, holder) or (part.type == "ARMATURE" and bool(_animated(part)))
    if isinstance(part, NodesModifier) and part.node_group:
        groups = [part.node_group, *groups_in(part.node_group)]
        nodes = (node for group in groups for node in group.nodes)
        return any(map(_animated, groups)) or any(node.bl_idname in _CLOCKS for node in nodes)
    if isinstance(part, Modifier):
        return part.type in _PLAYING
    if isinstance(part, ParticleSystem):
        return part.use_hair_dynamics or _is_emitting(part.settings)
    return isinstance(part, ID) and bool(_animated(part))


def _is_emitting(settings: ParticleSettings) -> bool:
    """Whether its particles are born, move or die while the scene plays."""
    if settings.type == "HAIR" or settings.render_type not in ("OBJECT", "COLLECTION"):
        return False
    scene = active_scene()
    shortest = settings.lifetime * (1 - settings.lifetime_random)
    are_born = settings.show_unborn or settings.frame_end <= scene.frame_start
    do_last = settings.use_dead or settings.frame_start + shortest > scene.frame_end
    return settings.physics_type != "NO" or not (are_born and do_last)


def _animated(block: ID) -> list[str]:
    return [c.data_path for c in all_curves(block) if not c.data_path.startswith(_OURS)]
