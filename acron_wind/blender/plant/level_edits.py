"""Carrying what the artist has done to a grown tree's mesh over to its lower levels.

Those are meshed afresh from the skeleton, so each of their vertices follows the tree's nearest.
The tree's own vertices say where they grew, so it does not matter which release meshed it.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Self

import bmesh
import bpy
import numpy as np
from bpy.types import Attribute, Mesh

from ...core.arrays import Bools, Floats, Ints, norm, sum_by
from ...core.keeping import kept
from ...core.surface import Surface
from ...core.transforms import transformed
from ...skeleton import Skeleton
from ...trees.meshing.builder import TreeMesh
from ...trees.recipe import Recipe
from ...wind import Binding
from ..data import meshes
from ..data.objects import materials_of
from ..data.search import nearest
from ..data.spaces import matrix_in
from ..store import digests
from ..store.attributes import (
    REST,
    RIDER,
    TINT,
    is_bound,
    painted_layers,
    read_binding,
    write_binding,
)
from ..store.motion import own_keys
from .edits import TOLERANCE, are_columns_painted, is_hidden_work, is_mesh_edited
from .following import refit
from .model import Plant


def has_edits(tree: Plant) -> bool:
    return not tree.is_adopted and is_bound(tree.mesh) and is_mesh_edited(tree)


@dataclass(frozen=True)
class _Piece:
    """The tree's object, or another that Separate has made of it."""

    plant: Plant
    to_tree: Floats
    """(3, 4)."""
    source: Ints
    """(vertices,) which each is of the mesh that this release grows, or -1."""
    row: Ints
    """(vertices,) of the tree's binding, or -1 for one that was added."""

    @classmethod
    def of(cls, plant: Plant, tree: Plant, grown: Surface) -> Self:
        to_tree = matrix_in(tree.obj, plant.obj)[:3]
        (owner, row), wanted = read_binding(plant.mesh), _codes(grown.part, grown.position)
        order, codes = wanted.argsort(), _codes(row, meshes.read(plant.mesh, REST))
        found = order[np.searchsorted(wanted, codes, sorter=order).clip(max=len(order) - 1)]
        row = np.where((owner == plant.record.owner) & ~_riders(plant.mesh), row, -1)
        source = np.where((wanted[found] == codes) & (row >= 0), found, -1)
        return cls(plant, to_tree if plant != tree else np.eye(3, 4), source, row)

    def spans(self, binding: Binding) -> Floats:
        """(edges, 2) the lower and the higher site of each edge of the bark along a stem."""
        ends = self.row[meshes.read(self.plant.mesh, ".edge_verts")]
        ends = ends[((ends >= 0) & binding.is_bark[ends]).all(axis=1)]
        return np.sort(binding.site[ends[np.equal(*binding.stem[ends].T)]], axis=1)

    def has_shapes(self) -> bool:
        mesh, directed = self.plant.mesh, own_keys(self.plant.mesh)
        keys = mesh.shape_keys.key_blocks[1:] if mesh.shape_keys else []
        return any(key.value and not key.mute and key not in directed for key in keys)

    def has_other_uvs(self, grown: Surface) -> bool:
        mesh = self.plant.mesh
        if mesh.uv_layers.keys() != [meshes.UV_MAP]:
            return True
        # Vertices that grew in one place cannot be told apart, so corners go by their places.
        source = self.source[meshes.read(mesh, ".corner_vert")]
        found = _codes(grown.position[source], meshes.read(mesh, meshes.UV_MAP))[source >= 0]
        return not np.isin(found, _codes(grown.position[grown.corner_vertex], grown.uv)).all()

    def has_other_materials(self, grown: Surface) -> bool:
        """Whether faces that grew with one material now have several."""
        mesh, kinds = self.plant.mesh, np.zeros(len(grown), np.int64)
        kinds[grown.corner_vertex] = grown.material.repeat(grown.face_size)
        source = self.source[meshes.read(mesh, ".corner_vert")]
        kind, slot = kinds[source][source >= 0], meshes.read_corner_slots(mesh)[source >= 0]
        return len(np.unique(_codes(kind, slot))) > len(np.unique(kind))

    def add_riders(self, mesh: Mesh) -> None:
        """With no owner, so that they will be seated on that mesh's own bark."""
        own = self.plant.mesh
        if not (is_added := _riders(own) & (read_binding(own)[0] == self.plant.record.owner)).any():
            return
        meshes.remove_vertices(added := meshes.copy_of(own), ~is_added)
        meshes.transform(added, self.to_tree)
        meshes.remove(added, *filter(is_hidden_work, added.attributes.keys()))
        write_binding(added, 0, np.zeros(len(added.vertices), np.int64))
        slots = meshes.read_each(added.polygons, "material_index", np.int32)
        materials, renumbered = materials_of(self.plant.obj), slots.copy()
        for slot in np.unique(slots[slots < len(materials)]):
            if materials[slot] not in mesh.materials[:]:
                mesh.materials.append(materials[slot])
            renumbered[slots == slot] = mesh.materials[:].index(materials[slot])
        meshes.write(added, "material_index", "INT", renumbered, "FACE")
        both = bmesh.new()
        for each in (mesh, added):
            both.from_mesh(each)
        for layer in both.verts.layers.shape.values():
            both.verts.layers.shape.remove(layer)
        both.to_mesh(mesh)
        both.free()
        bpy.data.meshes.remove(added)


class _Changes(NamedTuple):
    """To the vertices that a tree grew and still has."""

    row: Ints
    rest: Floats
    shift: Floats
    paint: Floats
    """(vertices, 3) a factor on the tint that each grew with, or the tint if that is unknown."""
    colours: list[Floats]
    """(vertices, 4) in each of the artist's layers."""
    wood_shift: Floats
    """(rows + 1, 3) the mean shift of each row of the binding. NaN if it has none, as row -1."""


class MeshEdits:
    """Of a tree that `has_edits`, against a mesh of it as it grew."""

    def __init__(self, tree: Plant) -> None:
        self._tree, (self._skeleton, self._binding) = tree, tree.record.arrays()
        self._grown = _as_grown(tree.record.recipe, self._skeleton)
        finest = (part for part in tree.parts if not part.level and is_bound(part.mesh))
        self._pieces = [_Piece.of(part, tree, self._grown.surface) for part in finest]
        self._source = np.concatenate([piece.source for piece in self._pieces])
        self._row = np.concatenate([piece.row for piece in self._pieces])
        found, bound = (len(np.unique(self._row[each >= 0])) for each in (self._source, self._row))
        self._is_comparable = 2 * found > bound
        """Whether its tints and UVs as it grew are known. An earlier release's are not."""

    def carry_to(self, level: Plant) -> None:
        """Move, repaint and delete its parts as the tree's were, and give it the added ones."""
        mesh, record = level.mesh, level.record
        if (self._row >= 0).any():
            self._change(mesh, record.arrays()[1])
        for piece in self._pieces:
            piece.add_riders(mesh)
        refit(level)
        # Only work on the level itself counts as an edit to it.
        record.positions_digest = record.carried_digest = digests.positions_digest(mesh)
        record.mesh_digest = digests.mesh_digest(mesh)
        record.normals_digest = digests.normals_digest(mesh)

    def left_out(self) -> list[str]:
        """The kinds of edit that `carry_to` cannot carry."""
        pieces, grown, record = self._pieces, self._grown.surface, self._tree.record
        has_other_uvs = any(piece.has_other_uvs(grown) for piece in pieces)
        is_known = self._is_comparable or record.mesh_digest == digests.mesh_digest(self._tree.mesh)
        found = {
            "its shape keys": any(piece.has_shapes() for piece in pieces),
            "its painted wind": any(are_columns_painted(piece.plant) for piece in pieces),
            "the changes to its UVs": has_other_uvs,
            "any changes to the UVs that an earlier release gave it": not (
                is_known or has_other_uvs
            ),
            "the faces that you gave another material": any(
                piece.has_other_materials(grown) for piece in pieces
            ),
        }
        return [kind for kind, is_found in found.items() if is_found]

    def _change(self, mesh: Mesh, binding: Binding) -> None:
        row, own, changes = read_binding(mesh)[1], self._binding, self._changes
        rows = binding.take(row)
        twin = _twins(changes.rest, own.take(changes.row), meshes.read(mesh, REST), rows)
        # The nearest card may be on another branch, which has been moved in another way.
        wood, own_wood = self._wood_of(binding), self._wood_of(own)
        drift = changes.wood_shift[wood[row]] - changes.wood_shift[own_wood[changes.row[twin]]]
        shift = changes.shift[twin] + np.nan_to_num(drift) * ~rows.is_bark[:, None]
        meshes.write(mesh, "position", "FLOAT_VECTOR", meshes.read(mesh, "position") + shift)
        tint = meshes.read(mesh, TINT)
        tint[:, :3] = ((tint[:, :3] if self._is_comparable else 1) * changes.paint[twin]).clip(0, 1)
        meshes.write(mesh, TINT, "FLOAT_COLOR", tint)
        for layer, colours in zip(self._layers, changes.colours, strict=True):
            meshes.write_point_colours(mesh, layer, colours[twin])
        mesh.color_attributes.default_color_name = (
            self._tree.mesh.color_attributes.default_color_name
        )
        # A card or a ring goes whole or not at all. It goes as the nearest does, unless only one
        # of them has lost its branch.
        near, is_lost = _twins(own.hinge, own, binding.hinge, binding), self._is_gone
        is_alike = is_lost[wood] == is_lost[own_wood[near]]
        is_gone = np.where(is_alike, is_lost[near], is_lost[wood])[row]
        if is_gone.any() and not is_gone.all():
            meshes.remove_vertices(mesh, is_gone)

    def _wood_of(self, rows: Binding) -> Ints:
        """(rows,) the nearest row of the tree's own bark, on the stem that each is on or else on
        the first below it that has any. -1 where there is none."""
        skeleton, bark = self._skeleton, np.flatnonzero(self._binding.is_bark)
        has_bark = np.isin(np.arange(skeleton.stems), self._binding.stem[bark])
        stem, site = rows.stem.copy(), rows.site.copy()
        while (is_thin := ~has_bark[stem] & (skeleton.fork[stem] >= 0)).any():
            site[is_thin] = skeleton.fork[stem[is_thin]]
            stem[is_thin] = skeleton.stem_at(site[is_thin])
        # Stems are set far apart on one line, along which their sites run.
        apart, wood = 2.0 * len(skeleton.stem), np.full(len(rows), -1)
        places, first = np.unique(
            self._binding.site[bark] + apart * self._binding.stem[bark], return_index=True
        )
        found = np.searchsorted((places[1:] + places[:-1]) / 2, site + apart * stem)
        wood[has_bark[stem]] = bark[first[found[has_bark[stem]]]]
        return wood

    @property
    def _layers(self) -> list[Attribute]:
        layers = (layer for piece in self._pieces for layer in painted_layers(piece.plant.mesh))
        return list({layer.name: layer for layer in layers}.values())

    @cached_property
    def _is_gone(self) -> Bools:
        """(rows + 1,) of the tree's binding, and then False for row -1. A ring that was dissolved
        has not gone, as the bark still passes over it."""
        binding = self._binding
        spans = np.vstack([piece.spans(binding) for piece in self._pieces])
        begun, ended = (np.searchsorted(np.sort(each), binding.site, "right") for each in spans.T)
        is_passed = binding.is_bark & (begun > ended)
        return np.append(~(is_passed | np.isin(np.arange(len(binding)), self._row)), False)

    @cached_property
    def _changes(self) -> _Changes:
        pieces, is_used = self._pieces, (self._source if self._is_comparable else self._row) >= 0
        places = [transformed(p.to_tree, meshes.read(p.plant.mesh, "position")) for p in pieces]
        position, row = np.vstack(places)[is_used], self._row[is_used]
        rest = np.vstack([meshes.read(piece.plant.mesh, REST) for piece in pieces])[is_used]
        tint, *colours = (
            np.vstack([meshes.read_point_colours(p.plant.mesh, name) for p in pieces])[is_used]
            for name in (TINT, *(layer.name for layer in self._layers))
        )
        shift = position - transformed(self._tree.record.matrix, rest)
        shift[norm(shift) < 4 * TOLERANCE * np.abs(position).max()] = 0
        paint = tint[:, :3]
        if self._is_comparable:
            paint = (paint + 1e-3) / (self._grown.tint[self._source[is_used], :3] + 1e-3)
        counts = np.bincount(row, minlength=len(self._binding) + 1)
        wood_shift = sum_by(row, shift, len(counts)) / np.where(counts, counts, np.nan)[:, None]
        return _Changes(row, rest, shift, paint, colours, wood_shift)


def _twins(grown: Floats, grown_rows: Binding, rest: Floats, rows: Binding) -> Ints:
    """(vertices,) of a level: the nearest grown vertex of the same kind, and for bark, of the same
    stem. A card has one, by its hinge, so that it moves whole."""
    apart = 10 * np.ptp(grown)
    stems = np.random.default_rng(0).random((max(grown_rows.stem.max(), rows.stem.max()) + 1, 3))
    has_bark = np.isin(np.arange(len(stems)), grown_rows.stem[grown_rows.is_bark])

    def places(position: Floats, of: Binding) -> Floats:
        bark = position + apart * stems[of.stem] * has_bark[of.stem, None]
        return np.where(of.is_bark[:, None], bark, of.hinge - apart * of.organ[:, None])

    distinct, same = np.unique(places(rest, rows), axis=0, return_inverse=True)
    twins: Ints = nearest(places(grown, grown_rows), distinct, 1)[same.ravel(), 0]
    return twins


@kept
def _as_grown(recipe: Recipe, skeleton: Skeleton) -> TreeMesh:
    return recipe.make_mesher().mesh(skeleton)


def _codes(*columns: np.ndarray) -> np.ndarray:
    """(rows,) a number for each, which rows share only if they are alike to the bit."""
    bits = np.column_stack(columns).astype(np.float32).view(np.uint32).astype(np.uint64)
    primes = np.random.default_rng(0).integers(2**63, size=bits.shape[1], dtype=np.uint64) | 1
    codes: np.ndarray = (bits * primes).sum(axis=1)
    return codes


def _riders(mesh: Mesh) -> Bools:
    is_there = meshes.is_readable(mesh, RIDER)
    return meshes.read(mesh, RIDER) > 0 if is_there else np.zeros(len(mesh.vertices), bool)
