"""The flowers and fruit of a mesh, within a budget, and bound to the wind."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ...core import keys
from ...core.arrays import UP, Floats, across, cross, norm, unit
from ...core.surface import Surface
from ...errors import AcronError
from ...skeleton import OrganKind, Organs, Skeleton, ancestor_at
from ...wind import Binding
from ...wind.binding import CARD_FLUTTER
from ..meshing.builder import MeshBuilder, TreeMesh
from ..meshing.canopy import Canopy, OwnOrgan, spray_frames
from ..meshing.cover.budget import spare_triangles
from ..meshing.slots import FLOWERS, FRUIT
from ..species.layers import Flowers, Fruit, Layer
from ..species.traits import Traits
from .bearing import DENSITIES, layers_of
from .shapes import OwnLayers, cluster_of
from .templates import choices

MATERIALS = {OrganKind.FLOWER: FLOWERS, OrganKind.FRUIT: FRUIT}
SHARE = 0.3
"""Of a triangle budget, at most."""
MOST_TRIANGLES = 600_000
"""Where there is no budget."""
MOST_ENLARGING = 2.2
"""Where not all fit, the rest grow to cover as much, up to this."""
APPLE = 0.07 * DENSITIES["SMOOTH"]
"""kg/m²: the diameter times the density of a fruit that swings as far as a leaf card flutters. Its
weight grows with the cube of its size and the wind's push with the square."""
WIDEST_SWING = 3.0


class Shown(NamedTuple):
    """The clusters of one layer that a mesh has."""

    kind: OrganKind
    layer: Layer
    clusters: Organs
    surfaces: list[Surface]
    """For each variant."""
    enlarge: float

    @property
    def triangles(self) -> int:
        return len(self.clusters) * max(surface.triangles for surface in self.surfaces)


def plan_layers(traits: Traits, own: OwnLayers, skeleton: Skeleton, budget: int) -> list[Shown]:
    """The best that fit in their share of a budget. 0 is no limit."""
    layers, organs, plans = layers_of(traits), skeleton.organs, []
    spare = max(spare_triangles(skeleton, budget), budget // 3)
    allowance = SHARE * spare if budget else MOST_TRIANGLES
    # Fruit first, as it seldom needs its half, and blossom can use the rest.
    for left, (kind, layer) in reversed(list(enumerate(layers.items(), start=1))):
        share = int(allowance / left)
        clusters = organs.take(organs.kind == kind)
        organ = own.get(kind, OwnOrgan())
        if organ.picture and not organ.picture.pixels[..., 3].max() > 0.5:
            raise AcronError(f"The {kind.name.lower()} image is wholly transparent.")
        for surfaces in choices(layer, organ):
            if (plan := Shown(kind, layer, clusters, surfaces, 1.0)).triangles <= share:
                break
        else:
            fitting = len(clusters) * share // plan.triangles
            kept = np.sort(np.argsort(keys.uniform(clusters.key, "shown"))[:fitting])
            enlarge = min((len(clusters) / max(fitting, 1)) ** 0.4, MOST_ENLARGING)
            plan = plan._replace(clusters=clusters.take(kept), enlarge=enlarge)
        plans += [plan] * bool(len(plan.clusters))
        allowance -= plan.triangles
    return plans[::-1]


def make_layer(builder: MeshBuilder, shown: Shown) -> list[TreeMesh]:
    """Without those whose trunk the mesh leaves out."""
    trunk = ancestor_at(builder.full, 0)[builder.full.stem_at(shown.clusters.site)]
    full = builder.full.bearing(shown.clusters.take(np.isin(trunk, builder.full_stem)))
    layer = shown.layer
    reduced = builder.skeleton.bearing(replace(full.organs, site=builder.site_of(full.organs.site)))
    sprays, frames = spray_frames(Canopy(np.arange(len(full.organs)), []), full, reduced)
    hinge, key = reduced.point_at(sprays.site), sprays.key
    # Measured back from the spray's tip, which every detail has in one place.
    back = np.minimum(full.organs.size / sprays.size, 1) * (1 - layer.place)
    origin = hinge + frames[:, 1] * (1 - back)[:, None]
    light, outwards = builder.light.at(origin)

    heading = sprays.direction * (1 - abs(layer.droop)) - UP * layer.droop
    heading = unit(heading + 0.1 * keys.vectors(key, "heading"))
    facing = unit(across(outwards + 0.5 * sprays.normal + 0.5 * keys.vectors(key, "roll"), heading))
    size = shown.enlarge * (1 + 0.14 * keys.signed(key, "size"))
    axes = np.stack([cross(heading, facing), heading, facing], axis=1) * size[:, None, None]
    binding = Binding(
        stem=builder.full_stem[reduced.stem_at(sprays.site)],
        site=reduced.sample(builder.source, sprays.site),
        free=np.ones_like(hinge),
        hinge=hinge,
        heading=frames[:, 1],
        anchor=origin,
        flutter=np.array(CARD_FLUTTER * _swing(layer)),
        card=_pendulum(layer) * size / shown.enlarge,
        detune=keys.uniform(key, "detune"),
        organ=np.array(shown.kind, np.int8),
    )
    shade = builder.shade(light)
    if isinstance(layer, Flowers):
        # Petals pass on most of the light that they take.
        shade = shade**0.4 * (1 - layer.shade)
    tint = (shade * (1 - 0.14 * keys.uniform(key, "tone")))[:, None].repeat(3, axis=1)
    pull = unit(outwards + 0.5 * UP + 0.3 * facing) * (0.1 if isinstance(layer, Fruit) else 1.2)

    pieces, variant = [], (keys.uniform(key, "variant") * len(shown.surfaces)).astype(int)
    for index, template in enumerate(shown.surfaces):
        rows = variant == index
        surface = template.copies(origin[rows], axes[rows])
        normal = unit(surface.normal + (pull * size[:, None])[rows][surface.part])
        material = np.full_like(surface.material, MATERIALS[shown.kind])
        surface = replace(surface, normal=normal, material=material)
        pieces.append(TreeMesh.of(surface, binding.take(rows), tint[rows]))
    return [piece for piece in pieces if len(piece.binding)]


def _swing(layer: Layer) -> float:
    """Over a leaf card's flutter. Fruit that stands upright is held stiffly."""
    if not isinstance(layer, Fruit):
        return 1.0
    return min(APPLE / (layer.size * DENSITIES[layer.skin]), WIDEST_SWING) * max(layer.droop, 0)


def _pendulum(layer: Layer) -> float:
    """Metres: the length of the simple pendulum that swings as a cluster does."""
    cluster = cluster_of(layer, 0)
    half = layer.size / 2 * (layer.elongation if isinstance(layer, Fruit) else 1)
    middle: Floats = cluster.origin + cluster.axes[:, 1] * half
    own_inertia = (half**2 + (layer.size / 2) ** 2) / 5
    return float((np.mean(norm(middle) ** 2) + own_inertia) / max(middle[:, 1].mean(), 1e-3))
