"""The add-on's preferences."""

from pathlib import Path
from typing import Any

import bpy

_ADD_ON = str(__package__).removesuffix(".acron_wind.blender")


class AcronPreferences(bpy.types.AddonPreferences):
    bl_idname = _ADD_ON

    __annotations__ = {
        "weights": bpy.props.StringProperty(
            name="Motion Weights",
            description="Take the learned model from this motion.npz. Empty is the add-on's own",
            subtype="FILE_PATH",
        )
    }

    def draw(self: Any, _context: Any) -> None:
        self.layout.prop(self, "weights")


def chosen_weights(context: Any) -> Path | None:
    add_on = context.preferences.addons.get(_ADD_ON)
    chosen = add_on and add_on.preferences.weights
    return Path(bpy.path.abspath(chosen)) if chosen else None


def register() -> None:
    bpy.utils.register_class(AcronPreferences)


def unregister() -> None:
    bpy.utils.unregister_class(AcronPreferences)
