"""Falling leaves, as `shaders/falling.glsl` and the engines' scripts take them."""

from base64 import b64encode
from typing import Any, NamedTuple

import numpy as np

from ..core.arrays import Floats, norm, starts
from ..core.image_files import encode_png
from ..core.surface import Surface
from ..falling.litter import Litter
from ..falling.looks import VARIETIES
from ..falling.settings import Falling
from .instancing import Y_UP

FORMAT = 1
PLACES = 128
CARPET_SHARE = 0.5
"""A game draws its carpet afresh at each frame."""


class ShedPlant(NamedTuple):
    """A plant that sheds. The engine finds where it stands, or where its instances do."""

    node: str
    """The name of the finest level that holds it."""
    stand: Floats
    """(3, 4) from the space that it grew in to that node's, in metres on Blender's axes."""
    settings: Falling
    kinds: list[tuple[Litter, Surface, Floats]]
    """Each with its form and its picture."""


def falling_data(plants: list[ShedPlant], prevailing: Floats, is_forest: bool) -> dict[str, Any]:
    """For JSON. `prevailing` is the (2,) m/s that lays the carpets. Empty if nothing falls."""
    if not (plants := [plant for plant in plants if plant.kinds]):
        return {}
    return {
        "format": FORMAT,
        "is_forest": is_forest,
        "nearest_trees": plants[0].settings.nearest_trees if is_forest else len(plants),
        "plants": [_plant(plant, prevailing) for plant in plants],
    }


def _plant(plant: ShedPlant, prevailing: Floats) -> dict[str, Any]:
    axes, foot = plant.stand[:, :3], plant.stand[:, 3]
    return {
        "node": plant.node,
        "stand": np.column_stack([Y_UP @ axes @ Y_UP.T, Y_UP @ foot]).ravel().round(6).tolist(),
        "height": _rounded(plant.kinds[0][0].places[:, 2].max()),
        "kinds": [_kind(*kind, plant.settings, prevailing) for kind in plant.kinds],
    }


def _kind(
    litter: Litter, form: Surface, picture: Floats, settings: Falling, prevailing: Floats
) -> dict[str, Any]:
    year = -1 if litter.year is None else litter.year
    counts = litter.rate * settings.amount, litter.lying * settings.carpet * CARPET_SHARE
    uniforms = {
        "falling_places": _chained(litter.places[:PLACES]),
        "falling_kind": (litter.length * settings.size, litter.sink, VARIETIES[litter.kind], year),
        "falling_counts": (*counts, *prevailing),
        "falling_dates": litter.season[:3],
        "falling_decay": litter.season[3:],
        "falling_drift": settings.drift,
    }
    faces = zip(starts(form.face_size), form.face_size, strict=False)
    corners = np.ravel([(at, at + n, at + n + 1) for at, size in faces for n in range(1, size - 1)])
    points = np.hstack([form.position[form.corner_vertex], form.uv])
    return {
        "uniforms": {name: _rounded(values) for name, values in uniforms.items()},
        "corners": _rounded(points[corners]),
        "picture": b64encode(encode_png(picture, 8)).decode(),
    }


def _chained(places: Floats) -> Floats:
    """Each followed by the nearest that is left, so that a shader can start leaves between them."""
    order, left = [0], list(range(1, len(places)))
    while left:
        order.append(left.pop(int(norm(places[left] - places[order[-1]]).argmin())))
    return places[order]


def _rounded(values: Any) -> Any:
    return np.round(np.array(values, float), 4).tolist()
