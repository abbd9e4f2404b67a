"""Having the viewport show, for a moment, the instances that a render would."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

import bpy
from bpy.types import Collection, Modifier, Object, ParticleSettings, ParticleSystemModifier

from ..data.objects import active_scene, present
from ..data.probes import waking
from ..store.instances import PARTICLES
from .makings import Part, makings_of

Setting = tuple[object, str, object]
"""An owner, the name of its setting for the viewport, and the value that a render has."""


@contextmanager
def as_rendered(instancers: list[Object]) -> Iterator[None]:
    """All is put back afterwards, and nothing counts as an edit."""
    layer = present(bpy.context.view_layer)
    settings = [each for part in makings_of(instancers) for each in _for_render(part, instancers)]
    render = active_scene().render
    for name in ("simplify_subdivision", "simplify_child_particles") * render.use_simplify:
        settings.append((render, name, getattr(render, f"{name}_render")))
    wanted = {(owner, name): value for owner, name, value in settings}
    wanted = {key: value for key, value in wanted.items() if getattr(*key) != value}
    layer.update()
    if not wanted and all(obj.visible_get() for obj in instancers):
        yield
        return
    with waking(), ExitStack() as undo:
        undo.callback(layer.update)
        for obj in list(layer.objects.selected):  # What is hidden loses its selection.
            undo.callback(obj.select_set, True)
        undo.callback(layer.objects.keys)
        for (owner, name), value in wanted.items():
            undo.callback(setattr, owner, name, getattr(owner, name))
            setattr(owner, name, value)
        _reveal([obj for obj in instancers if not obj.visible_get()], undo)
        yield


def _for_render(part: Part, instancers: list[Object]) -> Iterator[Setting]:
    if isinstance(part, Object) and (part in instancers or not part.hide_render):
        yield part, "hide_viewport", False
    elif isinstance(part, Collection):
        yield part, "hide_viewport", part.hide_render
    elif isinstance(part, Modifier):
        yield from _of_modifier(part, part.id_data in instancers)
    elif isinstance(part, ParticleSettings) and part.render_type in ("OBJECT", "COLLECTION"):
        yield part, "display_method", "RENDER"
        yield part, "display_percentage", 100
        if part.child_type != "NONE":
            yield part, "child_percent", part.rendered_child_count
        # Particles pick among the objects that are shown.
        if part.render_type == "COLLECTION" and part.instance_collection:
            for obj in part.instance_collection.all_objects:
                yield obj, "hide_viewport", obj.hide_render


def _of_modifier(modifier: Modifier, is_outermost: bool) -> Iterator[Setting]:
    is_taken = modifier.persistent_uid in list(PARTICLES.get(modifier.id_data) or ())
    if modifier.show_render or is_taken:
        yield modifier, "show_viewport", True
    elif not (is_outermost and isinstance(modifier, ParticleSystemModifier)):
        yield modifier, "show_viewport", False
    if (levels := getattr(modifier, "render_levels", None)) is not None:
        yield modifier, "levels", levels


def _reveal(hidden: list[Object], undo: ExitStack) -> None:
    """Whatever hides them: their collections, or the Outliner's eye."""
    if not hidden:
        return
    undo.callback(bpy.data.collections.remove, shown := bpy.data.collections.new("Probe"))
    for obj in hidden:
        shown.objects.link(obj)
    active_scene().collection.children.link(shown)
    present(bpy.context.view_layer).update()
    for obj in (obj for obj in hidden if obj.hide_get()):
        undo.callback(obj.hide_set, True)
        obj.hide_set(False)
