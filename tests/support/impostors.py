"""A plant from 16 directions in one Cycles picture, under a sun and a sky."""

import bpy
import numpy as np
from mathutils import Vector

from acron_wind.blender.nodes.materials import new_material
from acron_wind.blender.plant.studio import add_object, make_studio, rendered
from acron_wind.core.colours import LUMINANCE, to_linear, to_srgb

ANGLES = [
    *((azimuth, 0) for azimuth in (5, 77, 149, 221, 293)),
    *((azimuth, 20) for azimuth in (40, 130, 220, 310)),
    *((azimuth, 42) for azimuth in (0, 95, 180, 275)),
    *((azimuth, 65) for azimuth in (60, 240)),
    (0, 90),
]
"""Degrees round from +X, and above the horizon."""
SUNS = ((230, 55), (20, 20))
_CAMERA = Vector((200, 170, -50))
"""Under the ground, and out of the way of the portals' rays."""


def towards(azimuth, elevation):
    around, up = np.radians([azimuth, elevation])
    return Vector((np.cos(around) * np.cos(up), np.sin(around) * np.cos(up), np.sin(up)))


class Turntable:
    """The camera looks at a row of portals, each of which sends its rays in from another side."""

    def __init__(self, tree, pixels, samples, angles=ANGLES):
        self.scene = scene = make_studio((pixels * len(angles), pixels), samples)
        self.count, self.shown = len(angles), None
        scene.render.film_transparent, scene.acron_wind.speed = True, 0
        scene.view_settings.exposure = -1  # Or snow and blossom would be clipped.
        scene.world.cycles.sampling_method = "NONE"
        self.sun = next(obj for obj in scene.objects if obj.type == "LIGHT")
        ground = next(obj for obj in scene.objects if obj.type == "MESH")
        ground.visible_camera = False
        corners = np.array(tree.bound_box)
        centre, size = Vector(corners.mean(axis=0)), 1.15 * np.ptp(corners, axis=0).max()
        scene.camera.data.type, scene.camera.data.ortho_scale = "ORTHO", 1
        scene.camera.location = _CAMERA
        for index, angle in enumerate(angles):
            middle = _CAMERA + Vector((index - (len(angles) - 1) / 2, 0, -1))
            mesh = bpy.data.meshes.new("Portal")
            square = [
                middle + Vector((x, y, 0)) / 2 for x, y in ((-1, -1), (1, -1), (1, 1), (-1, 1))
            ]
            mesh.from_pydata(square, [], [range(4)])
            mesh.materials.append(_portal(middle, centre, size, towards(*angle)))
            add_object(scene, mesh)

    def pictures(self, mesh, sun, visible_camera=True):
        """(directions, rows, columns, 4) sRGB."""
        self.sun.rotation_euler = towards(*sun).to_track_quat("Z", "Y").to_euler()
        mesh.update()  # Or its cached normals may be those that the last render freed.
        obj = add_object(self.scene, mesh)
        obj.visible_camera = visible_camera
        pixels = rendered(self.scene)
        bpy.data.objects.remove(obj)
        return np.array(np.split(pixels, self.count, axis=1))


def measured(pictures):
    """(directions,) the share that is covered, and (directions, 3) its mean linear colour."""
    alpha = pictures[..., 3:]
    colour = (to_linear(pictures[..., :3]) * alpha).sum(axis=(1, 2)) / alpha.sum(axis=(1, 2))
    return alpha.mean(axis=(1, 2, 3)), colour


def brightness(colour):
    """As a screen shows it, at the exposure that the turntable took away."""
    return to_srgb(2 * colour @ LUMINANCE)


def _portal(middle, centre, size, back):
    material, graph = new_material("Portal")
    x, y, _ = graph.components(graph.call("ShaderNodeNewGeometry") - graph.vector(*middle))
    right, up, _ = back.to_track_quat("Z", "Y").to_matrix().col
    start = graph.vector(*(right * size)) * x + graph.vector(*(up * size)) * y
    inputs = {"Position": start + graph.vector(*(centre + back * size * 2)), "Direction": -back}
    graph.node("ShaderNodeOutputMaterial", {0: graph.call("ShaderNodeBsdfRayPortal", inputs)})
    return material
