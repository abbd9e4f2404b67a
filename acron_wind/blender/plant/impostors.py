"""Making a mesh plant's impostor."""

from typing import Any, cast

import bpy
import numpy as np
from bpy.types import Mesh, Object

from ...core.arrays import Floats
from ...core.colours import to_linear
from ...errors import AcronError
from ...impostor.baking import Impostor, bake_impostor
from ...impostor.stipple import stipple
from ...trees.year.images import CALENDAR
from ..data import meshes
from ..data.images import packed_image
from ..data.objects import link_beside, mesh_of
from ..nodes.impostor import DEPTH, NORMAL, STIPPLE, impostor_material
from ..nodes.materials import TRACED_TINT
from ..store import attributes, marks
from .looks import noted
from .painting import Easel
from .subjects import read_subject

IMPOSTOR_PIXELS = 1024


def make_impostor(obj: Object) -> Object:
    """Of any mesh object whose origin is at its foot, without its modifiers. It stands in the same
    place, and is still until it is given wind with its plant."""
    if not isinstance(obj.data, Mesh):
        raise AcronError(f"'{obj.name}' is not a mesh, so it can have no impostor.")
    to_upright, name = np.array(obj.matrix_world), f"{obj.name[:54]}_Impostor"
    foot, to_upright[:3, 3] = to_upright[:3, 3].copy(), 0
    impostor = bake(obj, to_upright)
    mesh, surface = bpy.data.meshes.new(name), impostor.hull.surface
    meshes.write_surface(mesh, surface, surface.material)
    dress(mesh, impostor, f"{obj.name} Impostor")
    link_beside(obj, made := bpy.data.objects.new(name, mesh))
    made.location = foot.tolist()
    return made


def bake(obj: Object, to_upright: Floats, is_matte: bool = False) -> Impostor:
    """Of any mesh object, which a (4, 4) matrix stands on the origin."""
    tint_power = 1.0 if is_matte or attributes.TINT not in mesh_of(obj).attributes else TRACED_TINT
    return bake_impostor(read_subject(obj, to_upright), IMPOSTOR_PIXELS, tint_power)


def dress(mesh: Mesh, impostor: Impostor, name: str, is_matte: bool = False) -> None:
    """Give a mesh that has the impostor's hull for its surface all else that it needs."""
    hull = impostor.hull
    # Its material finds its axes from each face's own normal.
    meshes.remove(mesh, attributes.NORMAL, attributes.HAS_NORMALS)
    meshes.write(mesh, attributes.HULL_PLACE, "FLOAT_VECTOR", hull.place)
    meshes.write(mesh, attributes.HULL_FRAME, "FLOAT_COLOR", np.roll(hull.frame, -1, axis=1))
    images = {"Colour": packed_image(name, impostor.colour, is_colour=True)}
    for key, pixels in {NORMAL: impostor.normal, DEPTH: impostor.depth}.items():
        images[key] = packed_image(f"{name} {key.split()[-1]}", pixels, False, keeps_alpha=True)
    for image in images.values():
        image.alpha_mode = "CHANNEL_PACKED"
    images[STIPPLE] = packed_image(f"{name} {STIPPLE}", stipple(impostor), is_colour=True)
    if impostor.calendar is not None:
        images |= Easel(name).images({CALENDAR: impostor.calendar})
    material = impostor_material(name, images, impostor, is_matte)
    leafy = impostor.colour[: impostor.colour.shape[1] : 3, ::3].reshape(-1, 4)
    mean = np.average(to_linear(leafy[:, :3]), axis=0, weights=leafy[:, 3] + 1e-6)
    material.diffuse_color = cast(Any, (*mean, 1))
    mesh.materials.append(noted(material, marks.IMPOSTOR_LOOKS[is_matte]))
