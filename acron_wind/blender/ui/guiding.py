"""Placing guides, pins and matching points with the mouse."""

from collections.abc import Iterable
from typing import Any

import bpy
import gpu
import numpy as np
from bpy.types import Event, PropertyGroup
from bpy_extras import view3d_utils
from gpu_extras.batch import batch_for_shader
from mathutils import Vector

from ...core.polylines import along, distances
from ..data.objects import select_only
from ..direct.ground import GroundUnder, goes_on_ground
from ..direct.parts import followers, whole_creature
from ..guides.placing import add_guide, add_match, add_path, add_pin, guided_together
from ..plant.model import Plant
from ..store.properties import Declares, Items, props
from ..store.settings import settings_of
from .clicking import ClickOperator, is_click
from .direct import MeshOperator, directed
from .types import Context

DRAG_PIXELS = 12
WAYPOINT_PIXELS = 50
"""A drawn stroke keeps a waypoint this often, so that it is easy to edit."""
_COLOUR = (1.0, 0.6, 0.1, 1.0)
_HIDDEN = {"HIDDEN", "SKIP_SAVE"}
_PLACE = props.FloatVectorProperty(description="A point in world space", options=_HIDDEN)


class AcronWaypoint(Declares, PropertyGroup):
    location: Vector = _PLACE


class _GuideOperator(ClickOperator, MeshOperator):
    """Gathers points on the mesh, and shows them meanwhile."""

    location: Vector

    def take_event(self, context: Context, event: Event) -> bool:
        if is_click(event) and (place := self.hit(context, event)):
            self.location = place
            return True
        return False

    def begin_picking(self, context: Context) -> None:
        super().begin_picking(context)
        # Guides start on the mesh as it stands in the first frame.
        context.scene.frame_set(context.scene.frame_start)
        # They grip a tree at rest. Bent by wind or a bake, it would offer another branch there.
        self._parts = [*guided_together(directed(context)), *followers(directed(context))]
        swaying = (m for plant in Plant.among(self._parts) for m in plant.wind_modifiers)
        self._stilled = [modifier for modifier in swaying if modifier.show_viewport]
        for modifier in self._stilled:
            modifier.show_viewport = False
        self.shown: list[Vector] = []
        space: Any = bpy.types.SpaceView3D
        self._handle = space.draw_handler_add(_draw, (self.shown,), "WINDOW", "POST_VIEW")

    def modal(self, context: Context, event: Event) -> set[str]:
        if self.shown:
            self._region.tag_redraw()
        return super().modal(context, event)

    def cancel(self, context: Context) -> None:
        bpy.types.SpaceView3D.draw_handler_remove(self._handle, "WINDOW")
        for modifier in self._stilled:
            modifier.show_viewport = True
        super().cancel(context)

    def level_with(self, event: Event, point: Vector) -> Vector:
        """Under the mouse, as deep in the view as this point."""
        region, view, pixel = self.view(event)
        return view3d_utils.region_2d_to_location_3d(region, view, pixel, point[:])

    def hit(self, context: Context, event: Event) -> Vector | None:
        (origin, direction), places = self.ray(event), []
        for obj in filter(lambda obj: obj.visible_get(), self._parts):
            shown = obj.evaluated_get(context.evaluated_depsgraph_get())
            inward = shown.matrix_world.inverted_safe()
            is_hit, place, *_ = shown.ray_cast(inward @ origin, inward.to_3x3() @ direction)
            places += [shown.matrix_world @ place] if is_hit else []
        return min(places, key=lambda place: (place - origin).length, default=None)


def _ground(context: Context, start: Vector) -> GroundUnder | None:
    """For a mesh whose prompt has it go along the ground."""
    obj = directed(context)
    if not goes_on_ground(settings_of(obj).motion.prompt):
        return None
    return GroundUnder(
        context.evaluated_depsgraph_get(), whole_creature(context.view_layer, obj), start
    )


def _draw(points: list[Vector]) -> None:
    if not points:
        return
    shader: Any = gpu.shader.from_builtin("POLYLINE_UNIFORM_COLOR")
    shader.uniform_float("viewportSize", gpu.state.viewport_get()[2:])
    shader.uniform_float("lineWidth", 3.0)
    shader.uniform_float("color", _COLOUR)
    batch_for_shader(shader, "LINE_STRIP", {"pos": [point[:] for point in points]}).draw(shader)


class ACRON_WIND_OT_add_pin(_GuideOperator, also={"location": _PLACE}):
    """Click the mesh to hold that point still"""

    bl_label = "Add Pin"

    def run(self, context: Context) -> None:
        add_pin(context.scene, directed(context), self.location)


class ACRON_WIND_OT_add_guide(_GuideOperator, also={"location": _PLACE}):
    """Click the mesh to add an empty there. Move it and key it on later frames"""

    bl_label = "Add Guide"

    def run(self, context: Context) -> None:
        guide = add_guide(context.scene, directed(context), self.location)
        context.view_layer.update()
        if guide.name in context.view_layer.objects:
            select_only(context.view_layer, guide)


class ACRON_WIND_OT_draw_guide(_GuideOperator):
    """Drag from a point of the mesh to where it should go, or click out a few waypoints"""

    bl_label = "Draw Guide"

    waypoints: Items[AcronWaypoint] = props.CollectionProperty(type=AcronWaypoint, options=_HIDDEN)
    hint = "Drag from the mesh, or click it and then each waypoint. Enter ends the path"
    _stroke: tuple[Vector, ...] = ()
    """The pixels passed since the button went down on the mesh, while it is still down."""
    _ground: GroundUnder | None = None

    def take_event(self, context: Context, event: Event) -> bool:
        pixel, shown = self.pixel(event), self.shown
        if not shown:
            if is_click(event) and (start := self.hit(context, event)):
                shown += [start, start]
                self._stroke, self._ground = (pixel,), _ground(context, start)
            return False
        # The last point follows the mouse.
        above = self._ground and self._ground.above(*self.ray(event))
        shown[-1] = above or self.level_with(event, shown[-2])
        if self._stroke and (pixel - self._stroke[-1]).length > DRAG_PIXELS:
            self._stroke += (pixel,)
            shown.append(shown[-1])
        elif is_click(event) and (shown[-1] - shown[-2]).length:
            shown.append(shown[-1])
        if event.type == "LEFTMOUSE" and event.value == "RELEASE":
            stroke, self._stroke = np.array([*self._stroke, pixel]), ()
            if len(stroke) > 2:
                passed = distances(stroke)
                at = np.linspace(0, passed[-1], max(4, round(passed[-1] / WAYPOINT_PIXELS)))
                return bool(self.keep(along(passed, np.array(shown), at)))
        return event.type in ("RET", "SPACE") and len(shown) > 2 and self.keep(shown[:-1])

    def keep(self, points: Iterable[Vector]) -> bool:
        for point in points:
            self.waypoints.add().location = point
        return True

    def run(self, context: Context) -> None:
        waypoints = np.array([waypoint.location for waypoint in self.waypoints])
        add_path(context.scene, directed(context), waypoints)


class ACRON_WIND_OT_match_points(_GuideOperator, also={"location": _PLACE}):
    """Click a point of an animated mesh, then the point of this mesh that should move like it"""

    bl_label = "Match Points"

    source: str = props.StringProperty(description="The animated mesh", options=_HIDDEN)
    source_location: Vector = _PLACE
    hint = "Click a point of the animated mesh, and then the matching point of this one"

    def take_event(self, context: Context, event: Event) -> bool:
        if self.shown:
            self.shown[1] = self.level_with(event, self.shown[0])
            return super().take_event(context, event)
        if is_click(event):
            depsgraph = context.evaluated_depsgraph_get()
            is_hit, place, _, _, source, _ = context.scene.ray_cast(depsgraph, *self.ray(event))
            if is_hit and source and source.type == "MESH" and source != directed(context):
                self.source, self.source_location = source.name, place
                self.shown += [place, place]
        return False

    def run(self, context: Context) -> None:
        places = self.location, bpy.data.objects.get(self.source), self.source_location
        add_match(context.evaluated_depsgraph_get(), directed(context), *places)
