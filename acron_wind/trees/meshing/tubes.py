"""Bark: a tube round each stem, with a foot at the ground and a collar at each fork."""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from ...core import keys
from ...core.arrays import (
    TAU,
    Bools,
    Floats,
    Ints,
    cross,
    mix,
    ragged,
    share_within,
    smoothstep,
    starts,
    sum_by,
    unit,
)
from ...core.keeping import kept
from ...core.surface import Surface
from ...core.threads import meanwhile
from ...skeleton import Organs, Skeleton, StemEnd
from ..growth.terrain import Terrain
from ..species.bark import Bark
from ..species.traits import Traits
from ..textures import bark_relief
from ..textures.trim import end_grain_uv
from .bole import Boles, OwnBark, is_blunt
from .fusing import Grid, fuse
from .grain import Grain, relief_at
from .junctions import Junctions, collar_points
from .rings import PLAIN, collared_stems, fine_spacing, place_rings, ring_faces
from .slots import BARK, TRIM

SPLINTERS = 1.7
"""In radii: how far the longest splinter of a break stands out."""
GRAIN_SLIP = 0.55
"""In the child's radii: the furthest that its texture is pulled to meet its parent's."""
RIDGE = 0.1
"""In the child's radii: the height of the ridge of bark in a crotch."""


def silhouette(skeleton: Skeleton, sides: Ints | None = None) -> float:
    """m² that the stems cover from the side: as tubes of so many sides, or if they were round."""
    radius = skeleton.radius * ~skeleton.is_root[skeleton.stem]
    if sides is not None:
        radius *= np.sinc(1 / sides)[skeleton.stem]
        radius[skeleton.tip] *= is_blunt(skeleton, skeleton.tip - skeleton.base)
    return float((skeleton.step * (radius + radius[skeleton.previous])).sum())


@dataclass
class _Faces:
    vertex: Ints
    """(faces, 4) of which a triangle repeats one."""
    uv: Floats
    """(faces, 4, 2)"""
    material: Ints


def make_tubes(
    skeleton: Skeleton, sides: Ints, is_fine: bool, traits: Traits, terrain: Terrain, own: OwnBark
) -> "Tubes":
    """With so many (stems,) sides. A fine mesh is too large to keep."""
    if is_fine:
        return _tubes(skeleton, sides, is_fine, traits, terrain, own)
    traits = traits.only("shape", "life", "trunk", "bole", bark=Bark(tile=traits.bark.tile))
    return kept(_tubes)(skeleton.bearing(Organs.none()), sides, is_fine, traits, terrain, own)


def _tubes(
    skeleton: Skeleton, sides: Ints, is_fine: bool, traits: Traits, terrain: Terrain, own: OwnBark
) -> "Tubes":
    return Tubes(Boles(skeleton, sides, is_fine, traits, terrain), traits, own)


class Tubes:
    """The bark's surface, whose parts are its rings."""

    def __init__(self, boles: Boles, traits: Traits, own: OwnBark) -> None:
        self.boles, self.skeleton = boles, boles.skeleton
        self.junctions = Junctions.of(boles, collared_stems(boles))
        self.rings = rings = place_rings(boles, self.junctions)
        self._grain = Grain(boles, self.junctions, traits, own.aspect)

        self._ring, side = ragged(rings.vertices)
        self._stem, self._turn = rings.stem[self._ring], TAU * side / rings.vertices[self._ring]
        self._angle = self._turn + self._grain.seam[self._stem]
        self._distance = rings.distance[self._ring]
        self._collar = np.flatnonzero((rings.collar < PLAIN)[self._ring])
        self._share = rings.collar[self._ring[self._collar]]
        self._at = self.junctions.take(
            np.searchsorted(self.junctions.stem, self._stem[self._collar])
        )

        self._shape()
        self._lay_texture()
        faces = self._faces()
        with meanwhile(partial(self._topology, faces), boles.is_fine) as topology:
            normal = self._normals(faces.vertex)
            if boles.is_fine:
                relief = bark_relief(traits.bark) if own.relief is None else own.relief
                self._roughen(normal, relief)
        unplaced, is_used = topology.result()
        self.shade = self._shade[is_used]
        """(vertices,) 0 to 1: how dark a scar, a hollow or a crotch is."""
        position, normal = (each.compress(is_used, axis=0) for each in (self._position, normal))
        self.surface = replace(unplaced, position=position, normal=normal)

    def _topology(self, faces: _Faces) -> tuple[Surface, Bools]:
        """With no positions or normals yet, and which vertices it has: none within a hole."""
        is_corner = faces.vertex != faces.vertex[:, [3, 0, 1, 2]]
        used = np.flatnonzero(is_corner)
        vertex, uv = faces.vertex.take(used).astype(np.intp), faces.uv.reshape(-1, 2).take(used, 0)
        is_used = np.zeros(len(self._ring), bool)
        is_used[vertex] = True
        vertex, ring = (np.cumsum(is_used) - 1).take(vertex), self._ring[is_used]
        size, nowhere = (
            sum(is_corner.T, np.zeros(len(is_corner), np.int64)),
            np.empty((len(ring), 3)),
        )
        return Surface.of(nowhere, nowhere, ring, vertex, uv, size, faces.material), is_used

    def _shape(self) -> None:
        boles, rings, stem, distance = self.boles, self.rings, self._stem, self._distance
        collar, share, at, turn = self._collar, self._share, self._at, self._turn[self._collar]
        neck = at.neck(turn)
        distance[collar] = np.where(
            share < 1,
            mix(at.cut(turn)[2] - at.radius, neck, share),
            mix(neck, at.clear, share - 1),
        )
        distance[:] = self._lifted(stem, distance, self._angle)
        self._splinter()
        spots = boles.spots(stem, distance, self._angle)
        is_round = (rings.scale * (rings.vertices > 1)).astype(np.float32)[self._ring]
        self._position = spots._replace(reach=spots.reach * is_round).position
        self._shade, self._spread = spots.shade, spots.spread - spots.reach * (1 - is_round)
        is_fillet = share < 1
        on_parent = partial(self._on_mesh, self._position)
        fillet = at.take(is_fillet), turn[is_fillet], share[is_fillet]
        self._position[collar[is_fillet]] = collar_points(boles, *fillet, on_parent)

    def _on_mesh(self, values: Floats, stem: Ints, distance: Floats, angle: Floats) -> Floats:
        """Interpolate (vertices, 3) values over the faces, which lie within the round shape."""
        rings, first = self.rings, starts(self.rings.vertices)
        apart, turn = 4 * np.abs(rings.distance).max(), (angle - self._grain.seam[stem]) / TAU
        lifted = self._lifted(stem, distance, angle) - distance
        place = np.interp(
            stem * apart + distance - lifted,
            rings.stem * apart + rings.distance,
            np.arange(len(rings)),
        )
        lowest, end = np.searchsorted(rings.stem, [stem, stem + 1])
        # A root's rim may reach below the sole, and must not gather at the point that closes it.
        place = np.clip(place, lowest + (rings.vertices[lowest] == 1), end - 1.001)
        ring = place.astype(np.int64) + np.array([[0], [1]])
        count = rings.vertices[ring]
        side, share = np.divmod(turn * count, 1)
        left, right = (values[first[ring] + (side.astype(np.int64) + on) % count] for on in (0, 1))
        low, high = mix(left, right, share[..., None])
        return mix(low, high, (place - ring[0])[:, None])

    def _lifted(self, stem: Ints, distance: Floats, angle: Floats) -> Floats:
        """A foot's rings lie parallel to the ground, and level out further up."""
        rows = np.flatnonzero(self.skeleton.level[stem] == 0)
        trunk, lifted = stem[rows], distance.copy()
        ground = self.boles.ground(trunk, angle[rows])
        span = np.minimum(
            4 * self.boles.girth[trunk] + 3 * np.abs(ground), 0.8 * self.skeleton.length[trunk]
        )
        lifted[rows] += ground * np.clip(1 - distance[rows] / span, 0, 1)
        return lifted

    def _splinter(self) -> None:
        skeleton, rings = self.skeleton, self.rings
        is_end = (skeleton.end == StemEnd.BROKEN)[rings.stem]
        is_end &= rings.distance >= skeleton.length[rings.stem]
        rows = np.flatnonzero(is_end[self._ring])
        stem, turn, scale = self._stem[rows], self._turn[rows], rings.scale[self._ring[rows]]
        key = skeleton.key[stem]
        strip = keys.derive(key, "splinter", (turn * 3.7 + 50 * scale).astype(np.int64))
        tear = 0.5 + 0.5 * np.cos(turn + TAU * keys.uniform(key, "tear"))
        length = (0.45 * tear + 0.55 * keys.uniform(strip, "length") ** 2 * (0.4 + tear)) * (
            scale > 0
        )
        self._distance[rows] += SPLINTERS * skeleton.radius[skeleton.tip[stem]] * length

    def _lay_texture(self) -> None:
        grain, collar, turn = self._grain, self._collar, self._turn[self._collar]
        uv, self._wraps, self._width = grain.uv(self._stem, self._distance, self._turn)
        # Over a foot or the face of a cut, the bark runs outwards as well as along.
        outwards = 0.6 * self._spread * np.where(self._distance > 0, np.sign(self._spread), 1)
        outwards = np.where(self._spread < 0, np.sign(self._distance) * self._spread, outwards)
        uv[:, 1] -= outwards * grain.way[self._stem] / (self._width * grain.aspect)

        # The parent's bark runs on into the underside. In the crotch the two grains meet head on,
        # as they do in a tree: blending them there would fold the texture.
        at, share = self._at, self._share
        own = grain.uv(at.stem, at.cut(turn)[2] - at.radius, turn)[0]
        pull = np.interp(share, [0, 1, PLAIN], [1, 0.6, 0]) * smoothstep(1, -0.1, np.cos(turn))
        gap = grain.on_rim(at, turn) - own
        radii = gap * (1, grain.aspect) * (self._width[collar] / at.radius)[:, None]
        uv[collar] += gap * share_within(radii, GRAIN_SLIP) * pull[:, None]
        self._uv = uv.astype(np.float32)

    def _faces(self) -> _Faces:
        rings = self.rings
        vertex, is_closing, ring = ring_faces(rings)
        uv = self._uv.take(vertex, axis=0)
        face, corner = np.divmod(np.flatnonzero(is_closing), 4)
        uv[face, corner, 0] += self._wraps[vertex[face, corner]]
        is_sawn = (self.skeleton.end == StemEnd.SAWN)[rings.stem] & (rings.scale < 1)
        cut = np.flatnonzero(is_sawn[ring])
        turn, scale = self._turn[vertex[cut]].ravel(), rings.scale[self._ring[vertex[cut]]].ravel()
        disc = np.column_stack([np.cos(turn), np.sin(turn)]) * (scale > 0)[:, None]
        uv[cut] = end_grain_uv(disc).reshape(-1, 4, 2)
        faces = _Faces(vertex, uv, np.where(is_sawn[ring], TRIM, BARK))
        return self._fused(faces, ring) if self.boles.is_fine and len(self.junctions) else faces

    def _fused(self, faces: _Faces, ring: Ints) -> _Faces:
        rings, junctions = self.rings, self.junctions
        is_plain = (rings.collar >= 1) & (rings.vertices > 1) & (rings.scale == 1)
        stem = np.where(is_plain[ring] & is_plain[ring + 1], rings.stem[ring], -1)
        rim = np.searchsorted(rings.stem, junctions.stem)
        first = starts(rings.vertices)[rim]
        seams = fuse(
            Grid(faces.vertex, stem, self._distance, self._angle),
            junctions,
            first,
            rings.vertices[rim],
        )

        vertex = seams.triangle[:, [0, 1, 2, 2]]
        uv, wraps = self._uv[vertex], np.abs(self._wraps[vertex[:, :1]])
        is_rim = self._stem[vertex] == junctions.stem[seams.junction, None]
        under = junctions.take(seams.junction[np.nonzero(is_rim)[0]])
        uv[is_rim] = self._grain.on_rim(under, self._turn[vertex[is_rim]])
        # Across the parent's own seam, its texture has come round again.
        uv[..., 0] += wraps * np.rint((uv[:, 2:3, 0] - uv[..., 0]) / np.maximum(wraps, 1e-6))
        kept = np.flatnonzero(~seams.is_cut)
        return _Faces(
            np.concatenate([faces.vertex.take(kept, axis=0), vertex]),
            np.concatenate([faces.uv.take(kept, axis=0), uv]),
            np.append(faces.material[kept], np.full(len(vertex), BARK)),
        )

    def _normals(self, face: Ints) -> Floats:
        a, b, c, d = self._position.take(face.T, axis=0)
        area, count = cross(c - a, d - b), len(self._position)
        corner = face.T.astype(np.intp, order="C").ravel()
        sums = np.array([sum_by(corner, np.tile(axis.astype(float), 4), count) for axis in area.T])
        sums[2, ~sums.any(axis=0)] = 1
        normal = unit((sums / np.abs(sums).max(axis=0)).T).astype(np.float32, order="C")
        # A rim is shaded as the parent is under it, so that no line shows.
        is_rim = self._share == 0
        at, rows = self._at.take(is_rim), self._collar[is_rim]
        if not self.boles.is_fine:
            under = self._on_mesh(normal, at.parent, *at.rim(self._turn[rows]))
            normal[rows] = unit(under + 0.01 * normal[rows])
        return normal

    def _roughen(self, normal: Floats, relief: Floats) -> None:
        """The normals stay smooth, since the normal map has the same relief in it."""
        rings, collar, share = self.rings, self._collar, self._share
        spacing = fine_spacing(self.skeleton, self._position[:, 2])
        is_bark = ((rings.scale == 1) & (rings.vertices > 8))[self._ring]
        rows = np.flatnonzero(is_bark)
        width, height = self._width[rows], np.zeros(len(normal), np.float32)
        height[rows] = width * relief_at(relief, self._uv[rows], spacing[rows] / width)

        in_crotch = smoothstep(-0.5, 0.7, np.cos(self._turn[collar]))
        ridge = in_crotch * np.exp(-(((share - 0.3) / 0.22) ** 2)) * (share > 0)
        ridge *= self.skeleton.is_live[self._stem[collar]]
        rough = 0.6 + 0.8 * keys.uniform(collar.astype(np.uint64), "ridge")
        height[collar] += RIDGE * np.minimum(self._at.radius, 0.2) * ridge * rough
        self._shade[collar] = np.maximum(self._shade[collar], 0.5 * ridge * rough)
        self._position += normal * height[:, None]
