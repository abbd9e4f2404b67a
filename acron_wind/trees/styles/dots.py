"""Flowers and fruit in a style: blossom colours the whole crown, and the rest are dots on it."""

from dataclasses import replace
from typing import TypeVar

import numpy as np

from ...core import keys
from ...core.arrays import Floats, cross, mix, norm, sideways, starts, sum_by, unit
from ...core.colours import code_of, srgb, to_linear
from ...core.surface import Surface
from ...skeleton import OrganKind, Skeleton
from ..layers.meshing import MATERIALS
from ..layers.sheet import bounds_of
from ..meshing.builder import TreeMesh
from ..meshing.slots import FOLIAGE
from ..species.layers import Flowers, Fruit, Layer
from ..species.traits import Traits
from ..year.calendar import blossom_colour
from .images import opaque, swatch_uv, swatches

CORNERS = np.vstack([np.eye(3), -np.eye(3)])
FACES = np.array(
    [(0, 1, 2), (1, 3, 2), (3, 4, 2), (4, 0, 2), (1, 0, 5), (3, 1, 5), (4, 3, 5), (0, 4, 5)]
)
"""An octahedron."""
MOST_DOTS = 400
SMALLEST_DOT, LARGEST_DOT = 0.016, 0.05
"""Its radius, as a share of the plant's height or width."""

T = TypeVar("T", bound=Traits)


def in_blossom(traits: T) -> T:
    """If flowers line most of its twigs, they take the place of its leaves."""
    flowers = traits.flowers
    if not (flowers.is_blossom and traits.bears(flowers)):
        return traits
    leaf = traits.leaf
    if not traits.follows_year:
        leaf = replace(leaf, colour=code_of(to_linear(blossom_colour(traits))), evergreen=True)
    return replace(traits, leaf=leaf, flowers=replace(flowers, amount=0.0))


def count_dots(skeleton: Skeleton, kind: OrganKind, triangles: int) -> int:
    return min(int((skeleton.organs.kind == kind).sum()), triangles // len(FACES), MOST_DOTS)


def make_dots(
    plant: TreeMesh, skeleton: Skeleton, kind: OrganKind, layer: Layer, count: int
) -> TreeMesh:
    """Each sits on the face of the foliage that is nearest to its cluster, and moves with it."""
    clusters = skeleton.organs.take(skeleton.organs.kind == kind)
    clusters = clusters.take(np.argsort(keys.uniform(clusters.key, "shown"))[:count])
    wanted = skeleton.point_at(clusters.site) + clusters.direction * clusters.size[:, None]
    # From further out, so that few land on faces inside the crown.
    wanted += 0.4 * (wanted - wanted.mean(axis=0))
    surface = plant.surface
    is_leaf, face = surface.material == FOLIAGE, np.arange(len(surface.face_size))
    faces = face[is_leaf] if is_leaf.any() else face
    corners = surface.position[surface.corner_vertex]
    middle = sum_by(face.repeat(surface.face_size), corners, len(face)) / surface.face_size[:, None]
    nearest = [faces[norm(middle[faces] - point).argmin()] for point in wanted]
    chosen, first = np.unique(nearest, return_index=True)
    vertex, key = surface.corner_vertex[starts(surface.face_size)[chosen]], clusters.key[first]

    span = float(np.ptp(surface.position, axis=0).max())
    radius = np.clip(
        bounds_of(layer, False, 0).size[0] / 2, SMALLEST_DOT * span, LARGEST_DOT * span
    )
    radius *= 1 + 0.15 * keys.signed(key, "size")
    out = unit(surface.normal[vertex])
    right = unit(cross(out, sideways(out) + keys.vectors(key, "roll")))
    axes = np.stack([right, cross(out, right), out * (1 if isinstance(layer, Fruit) else 0.6)], 1)
    dot = _dot(MATERIALS[kind])
    dots = dot.copies(middle[chosen] + 0.5 * radius[:, None] * out, axes * radius[:, None, None])
    hue = keys.uniform(key, "variant").repeat(len(FACES))
    tone = np.tile(0.6 + 0.4 * np.sign(CORNERS[FACES][..., 2].sum(axis=1)), len(chosen))
    dots = replace(dots, normal=unit(dots.normal), uv=swatch_uv(tone, hue).reshape(-1, 2))
    binding = plant.binding.take(surface.part[vertex])
    binding = replace(
        binding, organ=np.array(kind, np.int8), is_ring=np.array(False), card=2 * radius
    )
    # Fruit would take a pendulum's frequency, and part from a leaf that flutters at its own.
    binding = replace(binding, flutter=np.array(0.0))
    # A style's shade is lighter than a real plant's.
    tint = np.sqrt(1 - layer.shade) if isinstance(layer, Flowers) else 1.0
    return TreeMesh.of(dots, binding, np.full((len(chosen), 3), tint))


def dot_image(layer: Layer) -> Floats:
    """As `leaf_image`, for a layer that is `as_painted`."""
    tone, hue = swatches()
    colour = mix(srgb(layer.colour), srgb(layer.other_colour), hue[..., None])
    return opaque(colour * mix(0.8, 1.0, tone)[..., None])


def _dot(material: int) -> Surface:
    """Of radius 1, with flat faces."""
    corners, faces = CORNERS[FACES], len(FACES)
    return Surface.of(
        corners.reshape(-1, 3),
        corners.sum(axis=1).repeat(3, axis=0),
        np.zeros(3 * faces, np.int32),
        np.arange(3 * faces),
        np.zeros((3 * faces, 2)),
        np.full(faces, 3),
        np.full(faces, material),
    )
