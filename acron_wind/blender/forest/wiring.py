"""A forest's modifier, and the hidden object that lays its instances out.

Blender works a whole modifier stack out again at each frame if any of it depends on time. With the
layout on an object of its own, which shares the forest's points, only the sway is.
"""

import bpy
import numpy as np
from bpy.types import ID, NodesModifier, NodeTree, Object
from mathutils import Matrix

from ...core.arrays import Floats
from ...scatter.settings import Display
from ...trees.recipe import Specimen
from ..data.objects import (
    add_node_modifier,
    hidden_collection,
    is_placed,
    mesh_of,
    node_modifiers,
    present,
)
from ..nodes.forest_layout import Chain, build_layout
from ..nodes.forest_sway import FOREST_SWAY, build_sway, is_forest_group, objects_read_by
from ..nodes.graph import Graph
from ..nodes.groups import is_current, new_modifier_group
from ..plant.materials import is_level_current
from ..plant.model import Plant
from ..store.attributes import has_terms
from ..store.forest import LAYOUT_COLLECTION, WIRED
from ..store.marks import is_stand_in
from .stance import stance_of, standing

MOST_IN_EDIT_MODE = 30_000
_LAYOUT = ".Acron Forest Layout"


def chain_of(prototype: Object | None, scale: Floats) -> Chain:
    if not prototype:
        return Chain([(None, np.eye(4).tolist())], 1.0, False)
    levels = [prototype, *(lod.obj for lod in Plant(prototype).made_levels if is_placed(lod.obj))]
    if levels[1:] and _is_reshaped(prototype, levels[1]):
        levels[0] = levels[1]  # Its trees keep the old shape at every distance.
    reach = plant.switch_scale if (plant := Plant.of(levels[0])) else 1.0
    return Chain(
        [(level, stance_of(level, scale).round(5).tolist()) for level in levels],
        float(standing(levels[0], scale)[:, 2].max(initial=1e-6)) * reach,
        any(is_stand_in(slot.material) for slot in levels[-1].material_slots),
    )


def wire(forest: Object, chains: list[Chain], display: Display) -> bool:
    """Returns whether the nodes had to be built again."""
    group = _layout_group(forest)
    layout, levels = present(layout_of(forest)), [o for chain in chains for o, _ in chain.levels]
    slots = [slot.name for level in filter(None, levels) for slot in level.material_slots]
    # So that a new material counts as a change, as do organs that come and go.
    description = repr([chains, display, slots, [*map(has_terms, filter(None, levels))]])
    if is_stale := WIRED.get(layout) != description or objects_read_by(group) != levels:
        group.nodes.clear()
        build_layout(Graph(group), chains, display)
        WIRED.set(layout, description)
    show_while_edited(forest)
    return is_stale


def show_while_edited(forest: Object) -> None:
    """Keep its trees in view in Edit Mode, unless there are too many to follow a drag."""
    is_shown, layout = len(mesh_of(forest).vertices) <= MOST_IN_EDIT_MODE, layout_of(forest)
    for modifier in (forest_modifier(forest), *node_modifiers(layout, bool)) if layout else ():
        if modifier and modifier.show_in_editmode != is_shown:
            modifier.show_in_editmode = is_shown


def attach(layout: Object, forest: Object) -> None:
    """Give it the forest's points, and the forest's space."""
    layout.data, layout.parent = forest.data, forest
    layout.matrix_parent_inverse = layout.matrix_basis = Matrix()


def forest_modifier(forest: Object) -> NodesModifier | None:
    return next(iter(node_modifiers(forest, is_forest_group)), None)


def layout_read_by(forest: Object) -> Object | None:
    modifier = forest_modifier(forest)
    return next(iter(objects_read_by(modifier.node_group if modifier else None)), None)


def layout_of(forest: Object) -> Object | None:
    """None for a duplicate, which still reads its original's."""
    layout = layout_read_by(forest)
    return layout if layout and layout.parent == forest and layout.is_editable else None


def belongings_of(forest: Object) -> list[ID]:
    """Itself, and all that is of no use without it but its prototypes."""
    layout = layout_of(forest)
    groups = [m.node_group for o in (forest, layout) if o for m in node_modifiers(o, bool)]
    homes = [LAYOUT_COLLECTION.get(group) for group in groups if group]
    return list(filter(None, (forest, forest.data, layout, *groups, *homes)))


def _is_reshaped(prototype: Object, level: Object) -> bool:
    """Whether it has grown into another tree since this level was made."""
    if not (plant := Plant.of(prototype)) or plant.is_adopted:
        return False
    now, then = (
        Plant(obj).record.recipe.with_budget(Specimen.triangles) for obj in (prototype, level)
    )
    return now.growth_digest() != then.growth_digest() and not is_level_current(Plant(level))


def _layout_group(forest: Object) -> NodeTree:
    """Unless the forest has a layout and groups of its own, of this release, it gets them."""
    layout, modifier = layout_of(forest), forest_modifier(forest)
    players = node_modifiers(layout, bool) if layout else []
    old = [present(each.node_group) for each in (*players[:1], modifier) if each]
    if len(old) == 2 and all(is_current(group) and group.is_editable for group in old):
        return old[0]
    new = bpy.data.objects.new(f".{forest.name} Layout", forest.data)
    new.parent = forest
    add_node_modifier(new, group := new_modifier_group(_LAYOUT))
    build_sway(Graph(sway := new_modifier_group(FOREST_SWAY)), new)
    LAYOUT_COLLECTION.set(sway, hidden_collection(new.name, new))
    (modifier or add_node_modifier(forest, sway)).node_group = sway
    if old and old[-1].is_editable and not old[-1].users:
        bpy.data.batch_remove(list(filter(None, (layout, LAYOUT_COLLECTION.get(old[-1]), *old))))
    return group
