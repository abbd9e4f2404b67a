"""The foliage of a tree, tinted and bound to the wind."""

import numpy as np

from ...core import keys
from ...core.arrays import Floats, Ints, norm
from ...core.colours import linear
from ...skeleton import Organs
from ...wind import Binding
from ...wind.binding import CARD_FLUTTER
from ..textures.atlas import WARMTH_STEP, leaf_tones
from ..textures.palette import within_one
from .builder import MeshBuilder, TreeMesh
from .templates import Template

GAMMA = 2.2
WARMER = np.array([1.07, 0.985, 0.985])
"""A step of warmth, in sRGB. With green and blue alike, it yellows a green leaf but leaves a red,
pink or purple one as it is, so a leaf can be recoloured without a new mesh."""
MEAN_TINT = 0.86
"""A tint cannot pass 1, so this leaves room for the leaves that are paler than most."""


def make_sprays(builder: MeshBuilder, template: Template, leaves: Organs, axes: Floats) -> TreeMesh:
    skeleton = builder.skeleton
    origin = skeleton.point_at(leaves.site)
    surface = template.surface.copies(origin, axes)
    light, outwards = builder.light.at(origin + axes[:, 1] / 2)
    parts, is_leaf = len(template.card), template.card > 0

    # Normals that follow the crown shade it as one body, not as so many flat cards.
    normal = surface.normal.reshape(len(leaves), len(template.surface.part), 3)
    pull = outwards * leaves.size[:, None] * (1.5 if parts == 1 else 0.5)
    for axis, shift in zip(normal.T, pull.T.astype(np.float32), strict=True):
        axis += shift
    surface.normal.T[:] /= norm(surface.normal)

    key = keys.derive(leaves.key[:, None], "part", np.arange(parts))
    detune = keys.uniform(key, "detune").astype(np.float32)
    stem = builder.full_stem[skeleton.stem_at(leaves.site)]
    tint = _tints(builder, template, leaves.key, stem, light)
    tint *= (1.12 - 0.24 * detune)[..., None]
    anchor = template.anchor.astype(np.float32) @ axes.astype(np.float32)
    anchor += origin.astype(np.float32)[:, None]
    site = skeleton.sample(builder.source, leaves.site)
    binding = Binding(
        stem=stem.astype(np.int32).repeat(parts),
        site=site.astype(np.float32).repeat(parts),
        free=np.ones((len(leaves) * parts, 3), np.float32),
        hinge=origin.astype(np.float32).repeat(parts, axis=0),
        heading=axes[:, 1].astype(np.float32).repeat(parts, axis=0),
        anchor=anchor.reshape(-1, 3),
        flutter=np.tile(is_leaf * np.float32(CARD_FLUTTER), len(leaves)),
        card=np.outer(leaves.size.astype(np.float32), template.card.astype(np.float32)).ravel(),
        detune=detune.ravel(),
        organ=np.outer(leaves.kind, is_leaf).ravel(),
    )
    return TreeMesh.of(surface, binding, within_one(tint).reshape(-1, 3))


def _tints(
    builder: MeshBuilder, template: Template, key: keys.Keys, stem: Ints, light: Floats
) -> Floats:
    """(sprays, parts, 3) linear factors, in 32 bits as there are so many."""
    leaf, season = builder.traits.leaf, builder.traits.season
    warmer = np.ones(3) if template.keeps_hue else WARMER

    def factors(tones: Floats) -> Floats:
        steps = np.log(tones[:, 1:]) / WARMTH_STEP
        colours: Floats = tones[:, :1] * warmer**steps
        return colours

    tone = factors(leaf_tones(key, season) ** 1.3 * builder.stem_tone[stem]) * MEAN_TINT
    # A modelled shoot wears the bark, tinted as near to a painted shoot as darkening can get.
    shoot, bark = linear(leaf.shoot_colour), linear(builder.traits.bark.colour)
    young = np.broadcast_to(shoot / np.maximum(bark, shoot + 1e-6), tone.shape)
    tones = np.stack([young, tone], axis=1) * builder.shade(light)[:, None, None]
    tint: Floats = tones.astype(np.float32).take((template.card > 0).astype(np.intp), axis=1)
    tint *= factors(template.tone**GAMMA).astype(np.float32)
    return tint
