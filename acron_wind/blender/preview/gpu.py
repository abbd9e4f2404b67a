"""The GPU preview: which plants their materials sway, and which their modifiers.

A plant with groups of another version stays on the GPU for as long as its materials carry the sway
that they were saved with. After that its own modifier sways it, until the plant is updated.
"""

from collections import defaultdict

import bpy
from bpy.types import Material, NodesModifier, NodeTree, Object, Scene

from ..data.objects import materials_of
from ..data.units import scene_unit
from ..nodes.displacement import grass_displacement, impostor_displacement, tree_displacement
from ..nodes.forest_sway import is_forest_group, leave_to_the_gpu, plants_read_by
from ..nodes.grass import is_grass_group
from ..nodes.groups import is_current, role_of
from ..nodes.handover import OR_GPU, with_gpu, without_gpu
from ..nodes.lending import can_displace, lend, lent_groups, take_back
from ..nodes.sway import PLAYER, is_sway_group
from ..store.attributes import is_grass
from ..store.marks import is_impostor
from ..store.plant import is_plant
from ..store.preview import LENT
from ..store.scene_settings import wind_settings
from ..store.wind import count_of_local_winds
from .budget import has_room


def update_gpu_preview() -> None:
    """Bring materials and modifiers in line with the scenes' previews, where they differ."""
    scenes = [scene for scene in bpy.data.scenes if wind_settings(scene).preview == "GPU"]
    lent = {m: lent_groups(m) for m in bpy.data.materials if LENT.is_on(m) and m.is_editable}
    wrappers = (g for g in bpy.data.node_groups if g.users and role_of(g).endswith(OR_GPU))
    if not (scenes or lent or any(wrappers)):
        return
    swaying = (obj for obj in bpy.data.objects if is_plant(obj) or is_grass(obj))
    plants = {obj: set(materials_of(obj) or [None]) for obj in swaying}
    forests = {g: plants_read_by(g) for g in bpy.data.node_groups if is_forest_group(g)}
    older = {obj for obj in plants if not all(map(is_current, _sway_groups(obj).values()))}
    older.update(*(levels for group, levels in forests.items() if not is_current(group)))

    able = set(filter(can_displace, set().union(*plants.values()))) if scenes else set()
    as_saved = {material for material in lent if not all(map(is_current, lent[material]))}
    as_saved &= able & set().union(*(plants.get(plant, ()) for plant in older))
    free = able - as_saved
    displaced = {obj for obj in older & plants.keys() if plants[obj] <= as_saved}
    wanted = defaultdict(set, {material: lent[material] for material in as_saved})
    is_local = any(map(count_of_local_winds, scenes))
    # Trees have the first call on a material that has no room for both.
    for is_kind, displacement in (
        (_is_impostor, impostor_displacement),
        (is_plant, tree_displacement),
        (is_grass, grass_displacement),
    ):
        waiting = filter(is_kind, plants.keys() - older - displaced)
        if ready := {obj: plants[obj] for obj in waiting if plants[obj] <= free}:
            displaced |= _share_out(ready, displacement(is_local), wanted, scenes)

    for plant in plants:
        _set_modifiers(plant, plant in displaced)
    for group, levels in forests.items():
        if group.is_editable:
            leave_to_the_gpu(group, levels <= displaced)
    for material in lent.keys() - wanted.keys():
        take_back(material)
    for material, groups in wanted.items():
        lend(material, groups, scene_unit(scenes[0]))


def _is_impostor(plant: Object) -> bool:
    return all(map(is_impostor, materials_of(plant) or [None]))


def _share_out(
    plants: dict[Object, set[Material | None]],
    group: NodeTree,
    wanted: defaultdict[Material, set[NodeTree]],
    scenes: list[Scene],
) -> set[Object]:
    """Returns the plants whose materials all have room for the group, which those then want."""
    materials = filter(None, set().union(*plants.values()))
    roomy = {each for each in materials if has_room(each, {*wanted.get(each, ()), group}, scenes)}
    displaced = {plant for plant in plants if plants[plant] <= roomy}
    for material in roomy & set().union(*(plants[plant] for plant in displaced)):
        wanted[material].add(group)
    return displaced


def _sway_groups(plant: Object) -> dict[NodesModifier, NodeTree]:
    groups = {m: m.node_group for m in plant.modifiers if isinstance(m, NodesModifier)}
    return {m: g for m, g in groups.items() if g and (is_sway_group(g) or is_grass_group(g))}


def _set_modifiers(plant: Object, on_gpu: bool) -> None:
    for modifier, group in _sway_groups(plant).items() if plant.is_editable else ():
        is_wrapped = role_of(group).endswith(OR_GPU)
        if is_wrapped and not on_gpu:
            modifier.node_group = without_gpu(group)
        elif on_gpu and not is_wrapped and is_current(group) and role_of(group) != PLAYER:
            modifier.node_group = with_gpu(group)
