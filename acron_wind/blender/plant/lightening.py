"""A lighter version of the artist's own mesh, which covers as much of the view.

Blender's Decimate simplifies the wood, and leaves that have triangles to spare. Beyond that the
leaves are thinned, and the rest enlarged, after Cook et al., "Stochastic Simplification of
Aggregate Detail" (2007).
"""

from enum import IntEnum
from typing import cast

import bpy
import numpy as np
from bpy.types import DecimateModifier, Mesh

from ...core.arrays import Bools, Floats, Ints, area_vectors, dot, norm, sum_by, unit
from ...core.graphs import components
from ...core.groups import cell_numbers
from ...core.transforms import transformed
from ...impostor.coverage import covered_area, ray_spacing
from ...impostor.points import Subject
from ..data import meshes
from ..data.objects import add_node_modifier
from ..data.search import nearest, places_apart
from ..nodes.attributes import attribute
from ..nodes.graph import Graph
from ..nodes.groups import new_modifier_group
from ..store.adoption import strip_mesh
from ..store.attributes import NORMAL, read_binding, write_binding
from ..store.plant import PlantRecord
from .merging import derive
from .subjects import read_subject
from .workshop import applied, assembled, passing_object

LEAF_TRIANGLES, STEM_TRIANGLES = 6, 12
"""The fewest that a leaf or a piece of wood is simplified to, on average."""
FEWEST_LEAVES, FEWEST_STEMS = 40, 12
"""Among fewer, each one that went would be missed."""
WELD = 1e-5
"""Of the plant's size."""
THICKENING = 0.004
"""Of the plant's size: the most that stems swell, to make up for the twigs that went."""

_CHOSEN, _PIECE, _NORMAL, _IS_FLAT = "acron_chosen", "acron_piece_of", "acron_normal", "acron_flat"


class PieceKind(IntEnum):
    WOOD = 0
    CARD = 1
    """A leaf with no triangle to spare."""
    BLADE = 2
    """Any other leaf, frond or lump of foliage."""


class Lightener:
    """Of a bound mesh, as a subject that stands in its plant's space."""

    def __init__(self, mesh: Mesh, subject: Subject) -> None:
        self._mesh, self._subject, self._record = mesh, subject, PlantRecord(mesh)
        self._size = float(np.ptp(subject.position, axis=0).max())
        position, triangles = subject.position, subject.triangles
        self._face = meshes.read_each(mesh.loop_triangle_polygons, "value", np.int32)
        is_leaf = np.bincount(self._face, subject.is_leaf[triangles].any(axis=1))[self._face] > 0
        self._piece = piece = _pieces(position / (WELD * self._size), triangles, is_leaf)
        self._triangles = np.bincount(piece)
        area = norm(area_vectors(position, triangles)) + 1e-12
        self._area = np.bincount(piece, area)
        moments = sum_by(piece, position[triangles].mean(axis=1) * area[:, None], len(self._area))
        self._middle = moments / self._area[:, None]
        is_blade = self._triangles > LEAF_TRIANGLES
        self._kind = (np.bincount(piece, is_leaf) > 0) * (PieceKind.CARD + is_blade)
        self._spacing = ray_spacing(subject)
        self._wood_cover = covered_area(subject, np.flatnonzero(~is_leaf), self._spacing)
        self._cover = covered_area(subject, np.arange(len(triangles)), self._spacing)

    def lighter(self, share: float) -> Mesh:
        """A plant's mesh with about this share of the triangles, where so few will do."""
        chance, parts = np.ones(len(self._area)), list[Mesh]()
        for kind in PieceKind:
            own = np.flatnonzero(self._kind == kind)
            if len(own) and kind is PieceKind.WOOD:
                parts.append(self._stems(own, share))
            elif len(own):
                chance[own], ratio = self._leaves(own, share)
                parts.append(self._simplified(own[chance[own] > 0], ratio))
        mesh = assembled(dict.fromkeys(parts, np.eye(4)[None]))
        piece = np.zeros(len(mesh.vertices), np.int64)
        corners = meshes.read_each(mesh.polygons, "loop_total", np.int32)
        piece[meshes.read(mesh, ".corner_vert")] = meshes.read(mesh, _PIECE).repeat(corners)
        with passing_object(mesh) as obj:
            level = read_subject(obj, self._record.to_grown, self._subject.finishes)
        seat = self._seats(level.position, piece)
        position = self._filled_out(level, piece, seat, chance)
        meshes.write(mesh, "position", "FLOAT_VECTOR", transformed(self._record.matrix, position))
        if _NORMAL in mesh.attributes:
            _restore_normals(mesh, corners)
        meshes.remove(mesh, _CHOSEN, _PIECE, _NORMAL, _IS_FLAT)
        write_binding(mesh, *(each[seat] for each in read_binding(self._mesh)))
        derive(mesh, self._record)
        return mesh

    def _stems(self, own: Ints, share: float) -> Mesh:
        """The largest of these pieces of wood, as many as there are triangles for."""
        own = own[np.argsort(-self._area[own], kind="stable")]
        budget = max(share * self._triangles[own].sum(), STEM_TRIANGLES * FEWEST_STEMS)

        def affordable(needed: Ints) -> Ints:
            return own[: max(np.searchsorted(needed.cumsum(), budget, "right"), FEWEST_STEMS)]

        own = affordable(self._triangles[own].clip(max=STEM_TRIANGLES))
        mesh = self._simplified(own, min(budget / self._triangles[own].sum(), 1))
        if len(mesh.loop_triangles) < 1.1 * budget:
            return mesh
        # Decimate stops short of folding a thin tube flat, so more of those must go.
        left = np.bincount(meshes.read(mesh, _PIECE), minlength=len(self._area))[own]
        bpy.data.meshes.remove(mesh)
        own = affordable(left)
        return self._simplified(own, min(budget / self._triangles[own].sum(), 1))

    def _leaves(self, own: Ints, share: float) -> tuple[Floats, float]:
        """For each that stays the chance that it had, or else 0, and the ratio to simplify by."""
        ratio = float(np.clip(LEAF_TRIANGLES / self._triangles[own].mean(), share, 1))
        wanted, size = max(len(own) * share / ratio, FEWEST_LEAVES), np.sqrt(self._area[own])
        chance = size * wanted / size.sum()
        for _ in range(8):
            chance = (chance * wanted / chance.clip(max=1).sum()).clip(max=1)
        # Every so many along a curve that fills the crown, so that no part of it is left bare.
        order, stays = _z_order(self._middle[own]), np.ones(len(own), bool)
        stays[order] = np.diff(np.floor(chance[order].cumsum() + 0.5), prepend=0) > 0
        return chance * stays, ratio

    def _simplified(self, kept: Ints, ratio: float) -> Mesh:
        """Those pieces alone. Each face knows its piece, and each corner its normal."""
        source, face_piece = meshes.copy_of(self._mesh), np.zeros(len(self._mesh.polygons), int)
        strip_mesh(source)
        face_piece[self._face] = self._piece
        meshes.write(source, _PIECE, "INT", face_piece, "FACE")
        meshes.write(source, _CHOSEN, "INT8", np.isin(face_piece, kept), "FACE")
        if source.has_custom_normals:
            _note_normals(source)
        graph = Graph(group := new_modifier_group("Choose Pieces"))
        inputs = {0: graph.call("NodeGroupInput"), 1: attribute(graph, _CHOSEN, "BOOLEAN")}
        chosen = graph.call("GeometryNodeSeparateGeometry", inputs, domain="FACE")
        if ratio < 1:  # An importer splits vertices at every seam, where Decimate would tear.
            gap = WELD * self._size / self._record.unit
            chosen = graph.call("GeometryNodeMergeByDistance", {0: chosen, "Distance": gap})
        graph.node("NodeGroupOutput", {0: chosen})
        with passing_object(source) as obj:
            add_node_modifier(obj, group)
            cast(DecimateModifier, obj.modifiers.new("Decimate", "DECIMATE")).ratio = ratio
            mesh = applied(obj)
        bpy.data.batch_remove([source, group])
        return mesh

    def _seats(self, position: Floats, piece: Ints) -> Ints:
        """(vertices,) the nearest of the full mesh on the same piece, which each moves with."""
        apart = places_apart(len(self._area), self._subject.position)
        rows = np.flatnonzero(np.isin(self._piece, piece))
        vertices, first = np.unique(self._subject.triangles[rows], return_index=True)
        places = self._subject.position[vertices] + apart[self._piece[rows[first // 3]]]
        return vertices[nearest(places, position + apart[piece], 1)[:, 0]]

    def _filled_out(self, level: Subject, piece: Ints, seat: Ints, chance: Floats) -> Floats:
        """Its vertices, once the wood and then the whole plant cover as much as they did."""
        is_leaf = (self._kind[piece] != PieceKind.WOOD)[:, None]
        (owner, row), binding = read_binding(self._mesh), self._record.arrays()[1]
        outwards = unit(level.position - binding.hinge.take(row[seat], axis=0, mode="clip"))
        is_stem = ~is_leaf & (owner[seat] == self._record.owner)[:, None]
        wood = np.flatnonzero(~is_leaf[level.triangles[:, 0], 0])
        swelling = outwards * is_stem * THICKENING * self._size
        level = self._fitted(level, swelling, wood, self._wood_cover)

        # Leaves that have the area of all that there were are about right.
        arm = (level.position - self._middle[piece]) * is_leaf
        growth = chance[piece, None] ** -0.5
        least, most = growth**0.6, 1.08 * growth**1.3
        level = level._replace(position=level.position + arm * (least - 1))
        everything = np.arange(len(level.triangles))
        return self._fitted(level, arm * (most - least), everything, self._cover).position

    def _fitted(self, level: Subject, shift: Floats, chosen: Ints, wanted: float) -> Subject:
        """Moved by the share of a shift at which the chosen triangles cover the wanted area."""
        shares = np.linspace(0, 1, 4)
        tried = (level._replace(position=level.position + shift * share) for share in shares)
        covers = [covered_area(each, chosen, self._spacing) for each in tried]
        share = np.interp(wanted, np.maximum.accumulate(covers), shares)
        return level._replace(position=level.position + shift * share)


def _pieces(cells: Floats, triangles: Ints, is_leaf: Bools) -> Ints:
    """(triangles,) numbered alike where they share a place, but for a leaf on its wood."""
    place = 2 * cell_numbers(np.rint(cells - cells.min(axis=0)).astype(np.int64))
    joints, joint = np.unique(place[triangles] + is_leaf[:, None], return_inverse=True)
    joint = joint.reshape(-1, 3)
    return components(len(joints), joint[:, 0].repeat(2), joint[:, 1:].ravel())[joint[:, 0]]


def _z_order(points: Floats) -> Ints:
    """Their rows along Morton's curve."""
    cells = ((points - points.min(axis=0)) * 1023 / max(np.ptp(points, axis=0).max(), 1e-9)).astype(
        int
    )
    return np.argsort(sum((cells >> bit & 1) @ (1, 2, 4) << 3 * bit for bit in range(10)))


def _note_normals(mesh: Mesh) -> None:
    """Custom ones are kept relative to their faces, and would be garbled."""
    normal = meshes.read_corner_normals(mesh)
    corners = meshes.read_each(mesh.polygons, "loop_total", np.int32)
    meshes.remove(mesh, NORMAL)  # Or a face's normal is the mean of its custom ones.
    is_flat = dot(normal, _face_normals(mesh).repeat(corners, axis=0)) > 0.999
    meshes.write(mesh, _NORMAL, "FLOAT_VECTOR", normal, "CORNER")
    meshes.write(
        mesh, _IS_FLAT, "INT8", np.logical_and.reduceat(is_flat, corners.cumsum() - corners), "FACE"
    )


def _restore_normals(mesh: Mesh, corners: Ints) -> None:
    """A face that was flat stays so."""
    is_flat = meshes.read(mesh, _IS_FLAT).repeat(corners)[:, None] > 0
    flat, smooth = _face_normals(mesh).repeat(corners, axis=0), unit(meshes.read(mesh, _NORMAL))
    mesh.shade_smooth()
    mesh.normals_split_custom_set(np.where(is_flat, flat, smooth).tolist())


def _face_normals(mesh: Mesh) -> Floats:
    return meshes.read_each(mesh.polygon_normals, "vector", np.float32, (3,))
