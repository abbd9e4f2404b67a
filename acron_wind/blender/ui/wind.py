"""Propose Loop."""

from typing import Any

from ...errors import AcronError
from ...wind import Wind
from ...wind.loops import propose_loop
from ..scene.record import is_tree
from ..scene.tree import world_frequencies
from .operator import AcronOperator


class ACRON_WIND_OT_propose_loop(AcronOperator):
    """Set the shortest loop that keeps every tree's trunk near its own frequency"""

    bl_idname = "acron_wind.propose_loop"
    bl_label = "Propose Loop"

    def run(self, context: Any) -> None:
        scene = context.scene
        trunks = [world_frequencies(obj)["trunk"][0] for obj in scene.objects if is_tree(obj)]
        if not trunks:
            raise AcronError("The scene has no tree to fit a loop to.")
        fps = scene.render.fps / scene.render.fps_base
        seconds = Wind(loop_seconds=propose_loop(trunks, fps)).loop_seconds
        scene.acron_wind.loop_seconds = seconds
        self.report({"INFO"}, f"The sway repeats every {round(seconds * fps)} frames")


CLASSES = (ACRON_WIND_OT_propose_loop,)
