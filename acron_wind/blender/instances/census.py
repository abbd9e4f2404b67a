"""Which plants another tool shows, and what the artist should hear of the rest."""

from collections.abc import Collection, Iterable
from contextlib import ExitStack

import bpy
from bpy.types import NodesModifier, Object

from ...errors import AcronError
from ..data.objects import node_modifiers
from ..nodes.groups import role_of
from ..nodes.instance_sway import is_takeover_group
from ..plant.linking import is_ours
from ..plant.model import Plant
from ..store.attributes import is_grass
from ..store.instances import IS_COPY
from .batches import Batch, read_batches


def is_instancer(obj: Object) -> bool:
    """Whether it may instance plants. Only evaluating it tells."""
    if is_ours(obj) or is_grass(obj) or IS_COPY.is_on(obj):
        return False
    return obj.is_instancer or bool(node_modifiers(obj, lambda g: bool(g) and not role_of(g)))


def takeover_modifiers(instancer: Object) -> list[NodesModifier]:
    return node_modifiers(instancer, is_takeover_group)


def take_census(instancers: Collection[Object]) -> list[Batch]:
    """As the viewport shows them, without the add-on's sway. It refuses if there is no plant."""
    with ExitStack() as undo:
        for modifier in (m for obj in instancers for m in takeover_modifiers(obj)):
            if modifier.show_viewport:
                modifier.show_viewport = False
                undo.callback(setattr, modifier, "show_viewport", True)
        batches = read_batches(bpy.context.evaluated_depsgraph_get(), set(instancers))
    if not any(batch.plant and not batch.is_hidden for batch in batches):
        raise AcronError(
            altered_note(batches)
            or f"{listed(obj.name for obj in instancers)}: the viewport shows no instances of a "
            "plant. Realize Instances turns them into one mesh. Meshes of your own need Add Wind "
            "or Grass Wind first."
        )
    return batches


def lower_levels_among(batches: list[Batch]) -> list[Batch]:
    """Those that are only there because they share a collection with their finer level."""
    plants = [(batch, plant) for batch in batches if (plant := Plant.of(batch.source))]

    def holders(batch: Batch) -> list[object]:
        is_whole = batch.route[-1].instance_type == "COLLECTION"
        return [(batch.route, path[1:]) for path in batch.paths if is_whole or path[1:]]

    return [
        batch
        for batch, plant in plants
        if plant.level
        and any(
            finer.level < plant.level
            and finer.tree.record.identity == plant.tree.record.identity
            and holders(other) == holders(batch) != []
            for other, finer in plants
        )
    ]


def altered_note(batches: list[Batch]) -> str:
    names = listed(batch.name for batch in batches if batch.is_altered)
    return names and (
        f"Left out {names}: the nodes change its mesh or its materials before they instance it. "
        "Make that change on the plant itself."
    )


def thinned_systems(instancers: Iterable[Object]) -> str:
    """The names of the particle systems that a render shows more or fewer of than the viewport."""
    return listed(
        system.name
        for obj in instancers
        for system in obj.particle_systems
        if (own := system.settings) and own.render_type in ("OBJECT", "COLLECTION")
        if own.display_percentage < 100
        or (own.child_type != "NONE" and own.child_percent != own.rendered_child_count)
    )


def listed(names: Iterable[str]) -> str:
    first, rest = (unique := sorted(set(filter(None, names))))[:5], unique[5:]
    return ", ".join(f"'{name}'" for name in first) + (f" and {len(rest)} more" if rest else "")
