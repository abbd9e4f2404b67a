"""Reading the artist's own drawing, envelope, organs and images for a tree."""

from dataclasses import replace
from typing import cast

import numpy as np
from bpy.types import Curve, Object, Spline

from ...core.arrays import Floats
from ...core.digests import digest
from ...core.surface import Surface
from ...core.transforms import transformed
from ...errors import AcronError, TooLargeError
from ...trees.growth.drawing import number_strokes
from ...trees.growth.envelope import Envelope
from ...trees.meshing.canopy import OwnOrgan
from ...trees.meshing.slots import OWN_LEAF
from ...trees.recipe import ArtistInputs
from ...trees.species.form import Shape
from ..data import meshes
from ..data.curves import smooth_line, spline_points, waypoints
from ..data.evaluated import read_faces
from ..data.objects import mesh_of, present
from ..store.forest import OrderRecord
from ..store.properties import read_values
from ..store.settings import LAYER_INPUTS, settings_of
from .model import Plant
from .own_images import bark_images, read_picture, worn_inputs
from .shapers import shaper_matrix
from .site import read_site

MAX_ENVELOPE_TRIANGLES = 500_000
MAX_LEAF_VERTICES = 1000
COURSE_STEPS = 12


def read_inputs(plant: Plant) -> ArtistInputs:
    settings, strokes = plant.settings, read_strokes(plant)
    triangles = _triangles(settings.envelope, plant) if settings.envelope else None
    leaf = leaf_surface(settings.leaf_object) if settings.leaf_object else None
    picture, images = read_picture(settings), bark_images(settings)

    organs = {
        kind: OwnOrgan(surface=organ_surface(obj, kind.name.lower()))
        for kind, names in LAYER_INPUTS.items()
        if (obj := getattr(settings, names.object))
    }
    has_layer_image = any(getattr(settings, names.image) for names in LAYER_INPUTS.values())

    looks = repr(picture and (picture.digest, picture.is_spray))
    names = {"Colour": "None", "Normal": "None"} | {key: i.name for key, i in images.items()}
    looks += "".join(names.values())
    shapes = (*strokes.values(), triangles, leaf.position if leaf else None)
    shapes += tuple(present(own.surface).position + kind for kind, own in organs.items())
    millimetres = [np.rint(each * 1000).astype(np.int64) for each in shapes if each is not None]
    envelope = None if triangles is None else Envelope(triangles)
    in_use = bool(strokes or envelope or leaf or picture or images or organs)
    checksum = int(digest(looks.encode(), *millimetres), 16) * in_use
    # A forest's prototype wears the materials of its source.
    source = None if picture or images or has_layer_image else OrderRecord.source_of(plant.obj)
    site = read_site(plant)
    worn = worn_inputs(settings_of(source) if source else settings)
    return replace(
        worn,
        digest=checksum ^ site.digest ^ (worn.digest if source or images or has_layer_image else 0),
        strokes=strokes,
        envelope=envelope,
        leaf=OwnOrgan(worn.leaf.picture, leaf),
        scan=plant.record.scan,
        site=site,
        layers={**worn.layers, **organs},
    )


def read_strokes(plant: Plant) -> dict[int, Floats]:
    """Of its drawing, each under the number that it had when the tree last grew."""
    if not (drawing := plant.settings.drawing):
        return {}
    matrix = shaper_matrix(drawing, plant)
    along = _course if read_values(plant.settings, Shape)["habit"] == "HEDGE" else spline_points
    lines = [along(spline) for spline in cast(Curve, drawing.data).splines]
    strokes = [transformed(matrix, points) for points in lines if len(points) > 1]
    return number_strokes(plant.record.strokes, strokes)


def _course(spline: Spline) -> Floats:
    """A hedge keeps to the line that Blender draws, closed if that is."""
    line = smooth_line(spline, COURSE_STEPS)
    return waypoints(spline) if line is None else line


def leaf_surface(obj: Object) -> Surface:
    return organ_surface(obj, "leaf")


def organ_surface(obj: Object, noun: str) -> Surface:
    """The object's mesh, scaled to end at Y = 1. A refusal calls it by the `noun`."""
    mesh = mesh_of(obj)
    if len(mesh.vertices) > MAX_LEAF_VERTICES:
        raise TooLargeError(
            f"The {noun} '{obj.name}' has {len(mesh.vertices):,} vertices, and the limit is "
            f"{MAX_LEAF_VERTICES:,}."
        )
    if not mesh.polygons:
        raise AcronError(f"The {noun} '{obj.name}' has no faces.")
    position = meshes.read(mesh, "position") * np.array(obj.scale)
    if not position[:, 1].max() > 0.2 * np.abs(position).max():
        raise AcronError(
            f"The {noun} '{obj.name}' must have its stalk at its origin and point along its own +Y."
        )
    corners, uv_map = meshes.read(mesh, ".corner_vert"), mesh.uv_layers.active
    return Surface.of(
        position / position[:, 1].max(),
        np.array([normal.vector for normal in mesh.vertex_normals]),
        np.zeros(len(position), np.int32),
        corners,
        meshes.read(mesh, uv_map.name) if uv_map else np.zeros((len(corners), 2)),
        np.array([face.loop_total for face in mesh.polygons]),
        np.full(len(mesh.polygons), OWN_LEAF),
    )


def _triangles(envelope: Object, tree: Plant) -> Floats:
    """With its modifiers."""
    position, corners = read_faces(envelope)
    if len(corners) > MAX_ENVELOPE_TRIANGLES:
        raise TooLargeError(
            f"The envelope has {len(corners):,} triangles, and the limit is "
            f"{MAX_ENVELOPE_TRIANGLES:,}."
        )
    return transformed(shaper_matrix(envelope, tree), position[corners])
