"""Making another tool's plants sway out of step in every render engine, and undoing that."""

from collections import defaultdict

import bpy
from bpy.types import Object

from ...core.steps import Steps
from ...errors import AcronError
from ..data.objects import present
from ..data.probes import waking
from ..store.instances import RENDER_COPY
from .as_rendered import as_rendered
from .batches import Batch, by_instancer
from .census import listed, lower_levels_among, take_census, takeover_modifiers
from .following import tidied_families
from .motion import can_follow
from .render_copy import copy_for_render, is_rendered, refresh, release
from .takeover import give_back, swaying_plants, take_over, taken_plants, why_in_step

ANIMATED = "they are animated in a way that a copy cannot follow. Scatter them with Geometry Nodes."


def holder_of(instancer: Object) -> Object | None:
    """The object that sways its plants, and has the settings for that, if any does."""
    return instancer if takeover_modifiers(instancer) else RENDER_COPY.get(instancer)


def swaying_apart(instancers: list[Object]) -> Steps[list[str]]:
    """Those of them that show plants. Doing it again takes in new kinds. Returns the notes."""
    yield "reading the instances"
    with as_rendered(instancers):
        own = by_instancer(census := take_census(instancers))
    yield "building the nodes"
    reasons = ((batch.name, why_in_step(batch)) for batch in census if not batch.is_hidden)
    notes = [f"'{name}' sways in step: {why}." for name, why in dict.fromkeys(reasons) if why]
    chosen = [obj for obj in instancers if swaying_plants(own[obj])]
    animated = [o for o in chosen if not (_is_by_nodes(o, own[o]) or can_follow(o, own[o]))]
    if animated:
        notes.append(
            f"The plants of {listed(obj.name for obj in animated)} sway in step: {ANIMATED}"
        )
    if not (chosen := [obj for obj in chosen if obj not in animated]):
        raise AcronError(" ".join(notes) or "A forest's trees sway out of step already.")
    for instancer in chosen:
        _check(instancer, own[instancer])

    by_home, copies = defaultdict(list), set(map(RENDER_COPY.get, chosen))
    for instancer in chosen:
        if _is_by_nodes(instancer, own[instancer]):
            release(instancer)
            take_over(instancer, taken_plants(own[instancer]))
        elif not RENDER_COPY.is_on(instancer):
            by_home[instancer.users_collection].append(instancer)
    for family in by_home.values():
        copy_for_render(family, own)
    _refresh(copies)
    with waking():  # Or all would be read again, as after any change to an instancer.
        present(bpy.context.view_layer).update()
    return notes


def sway_in_step(instancers: list[Object]) -> None:
    """Leave them as they were before `swaying_apart`."""
    for instancer in instancers:
        _check_local(instancer)
    copies = set(map(RENDER_COPY.get, instancers))
    for instancer in instancers:
        give_back(instancer)
        release(instancer)
    _refresh(copies)


def _refresh(copies: set[Object | None]) -> None:
    for copy, family in tidied_families().items():
        if copy in copies:
            refresh(copy, family)


def _check_local(instancer: Object) -> None:
    if not instancer.is_editable or instancer.override_library:
        raise AcronError(
            f"'{instancer.name}' is linked from another file. Make it local, or instance its "
            "collection and select that."
        )


def _is_by_nodes(instancer: Object, batches: list[Batch]) -> bool:
    """Where nodes make instances, Blender shows none of the object's particles."""
    has_particles = any(batch.particles for batch in batches if not batch.route[1:])
    return instancer.instance_type == "NONE" and not has_particles


def _check(instancer: Object, batches: list[Batch]) -> None:
    _check_local(instancer)
    if _is_by_nodes(instancer, batches):
        if lost := listed(batch.name for batch in _nested_with_plants(batches)):
            raise AcronError(
                f"'{instancer.name}' instances {lost} as one with its plants, and could not show "
                "it as it is. Take it out of their collection."
            )
    elif not (RENDER_COPY.is_on(instancer) or is_rendered(instancer, batches)):
        raise AcronError(f"'{instancer.name}', or what it instances, is disabled in renders.")


def _nested_with_plants(batches: list[Batch]) -> list[Batch]:
    """Nodes that reach into a collection drop its lights, and show its hidden meshes."""
    holders = {path[-1] for batch in batches if batch.plant for path in batch.paths}
    levels = {batch.source for batch in lower_levels_among(batches)}
    return [
        batch
        for batch in batches
        if (source := batch.source) and source.data and source not in levels and not batch.plant
        if source.hide_render or source.type not in ("MESH", "CURVE", "CURVES", "FONT")
        if any(path[-1] in holders for path in batch.paths)
    ]
