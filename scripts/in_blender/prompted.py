"""Render the model card's pictures: prompted.py FOLDER, which has Quaternius's animals."""

from collections.abc import Callable
from typing import Any

import numpy as np
from mathutils import Matrix

from acron_wind import blender
from directed import BLUE, CONTEXT, GREY, OPERATORS, PITCH, animal, frozen, linked, render, show

FRAMES = [1, 7, 13, 19, 31]
FRONT, ABOVE, ASKEW = (Matrix.Rotation(angle, 4, "X") for angle in (0.1, 1.45, 0.6))


def primitive(kind: str, scale: tuple[float, float, float], **options: Any) -> Callable[[], Any]:
    def make() -> Any:
        getattr(OPERATORS.mesh, f"primitive_{kind}_add")(**options)
        CONTEXT.object.scale = scale
        CONTEXT.view_layer.update()
        return CONTEXT.object

    return make


def palm() -> Any:
    CONTEXT.scene.acron_wind.speed = 0
    OPERATORS.acron_wind.grow_tree(species="palm", detail="MOBILE")
    return CONTEXT.object


def still(name: str) -> Callable[[], Any]:
    return lambda: linked(frozen(animal(name, "")))


monkey = primitive("monkey", (1, 1, 1))
flag = primitive(
    "grid", (1, 0.6, 1), x_subdivisions=30, y_subdivisions=18, rotation=(np.pi / 2, 0, 0)
)
GOOD = [
    ("sways strongly to the left", palm, FRONT),
    ("swims", still("Whale"), ABOVE @ Matrix.Rotation(np.pi / 2, 4, "Z")),
    ("spins clockwise", monkey, FRONT),
    ("a flag waving wildly in the wind", flag, ASKEW),
    ("flaps its wings hard", still("Manta_ray"), FRONT),
]
FAILED = [
    ("flaps its wings hard", still("Stag"), Matrix.Rotation(np.pi / 2, 4, "Z")),
    ("wags its tail", still("Wolf"), ABOVE @ Matrix.Rotation(np.pi / 2, 4, "Z")),
]


def picture(name: str, rows: list[tuple[str, Callable[[], Any], Any]], colour: Any) -> None:
    OPERATORS.wm.read_homefile(use_empty=True)
    for row, (prompt, make, view) in enumerate(rows):
        obj = make()
        OPERATORS.acron_wind.direct_motion(prompt=prompt, frame_end=48)
        show(obj, FRAMES, row, view @ Matrix.Scale(0.85, 4), colour, [])
        OPERATORS.object.text_add(
            location=(-1.25, -3, PITCH.z * row + 0.88), rotation=(np.pi / 2, 0, 0)
        )
        label = CONTEXT.object
        label.data.body, label.data.size, label.color, label["is_shown"] = (
            prompt,
            0.24,
            (0, 0, 0, 1),
            True,
        )
    render(name, len(rows))


if __name__ == "__main__":
    blender.register()
    picture("prompted.jpg", GOOD, BLUE)
    picture("prompted-failures.jpg", FAILED, GREY)
