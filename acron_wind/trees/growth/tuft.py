"""A tuft of grass: blades that arch from the ground, and culms with leaves and heads.

A blade is a stem, which sways as any other. Its radius is that of a rod that is as stiff.
"""

from dataclasses import replace

import numpy as np

from ...core import keys
from ...core.arrays import TAU, UP, Bools, Floats, Ints, mix, ragged, sideways, unit
from ...core.spirals import GOLDEN_ANGLE, compass
from ...skeleton import Organs, Skeleton, StemKind
from ..species.traits import Traits
from .assembly import assemble
from .crown import height_at_age
from .handwork import Handwork
from .shoots import Shoots, trace
from .terrain import Terrain

SEGMENTS = 8
FULL_ARCH = np.radians(150)
"""From the vertical, at the tip of a blade that hangs."""
TIP_GIRTH, BLADE_GIRTH = 0.45, 0.9
"""A tip's radius over its base's, and a blade's over that of a culm as long."""
CLEARANCE = 0.08
"""Of the distance along it: what a blade keeps above the ground."""
SPRING_HEIGHT = 0.6
HERB_HEIGHT, HERB_LEAF = 0.8, 0.5
"""A herb's stalk and its leaves, over a grass's."""
_ALONG = (np.arange(SEGMENTS) + 0.5) / SEGMENTS


def grow_tuft(traits: Traits, key: keys.Keys, handwork: Handwork) -> Skeleton:
    """Its culms come first. Those of herbs are of the kind HERB, and end in nothing."""
    shape, rule, ground = traits.shape, traits.trunk, handwork.site.ground
    height = height_at_age(shape)
    radius = np.sqrt(height * shape.height) * shape.crown_width / 2
    height *= SPRING_HEIGHT if traits.season == "SPRING" else 1
    has_culms = bool(rule.heads or rule.herbs or traits.limbs.count or not rule.blades)
    culm = keys.derive(key, "culm", np.arange(rule.count * has_culms))
    blade = keys.derive(key, "blade", np.arange(int(np.ceil(rule.blades * shape.density))))
    is_herb = _share_of(len(culm), rule.herbs)

    length: Floats = height * np.where(is_herb, HERB_HEIGHT, 1) * _varied(culm, 0.3)
    culms = _from_ground(traits, culm, radius, length, 0.35 * rule.splay, 2 * rule.curve, ground)
    length = height * rule.blade_length * _varied(blade, 0.45)
    arch = FULL_ARCH * (rule.blade_arch + 0.25 * shape.droop)
    blades = _from_ground(traits, blade, radius, length, rule.splay, arch, ground)
    leaves = _leaves(traits, culms, is_herb, ground)

    skeleton = assemble(generations := [Shoots.join([culms, blades]), leaves])
    kind = np.full(skeleton.stems, StemKind.BLADE, np.int8)
    kind[: len(culm)] = np.where(is_herb, StemKind.HERB, StemKind.WOOD)
    girth = np.concatenate([each.vigour for each in generations]) * rule.stoutness / 2
    girth[len(culm) :] *= BLADE_GIRTH
    girth[skeleton.level > 0] *= traits.limbs.thickness
    radii = np.outer(girth, np.linspace(1, TIP_GIRTH, SEGMENTS + 1)).ravel()
    skeleton = replace(skeleton, radius=radii, kind=kind)
    grasses = np.flatnonzero(~is_herb)
    headed = grasses[_share_of(len(grasses), rule.heads * (traits.season != "SPRING"))]
    return skeleton.bearing(_heads(skeleton, traits, headed))


def _share_of(count: int, share: float) -> Bools:
    """(count,) true for this share of them, evenly spread."""
    chosen: Bools = np.diff(np.floor(np.arange(count + 1) * share + 0.5)) > 0
    return chosen


def _varied(key: keys.Keys, shortfall: float) -> Floats:
    return 1 - shortfall * keys.uniform(key, "length")


def _from_ground(
    traits: Traits,
    key: keys.Keys,
    radius: float,
    length: Floats,
    splay: float,
    arch: float,
    ground: Terrain,
) -> Shoots:
    """They stand like a sunflower's seeds. The outer ones lean out, and the inner any way."""
    rank = np.arange(len(key))
    outness = np.sqrt((rank + keys.uniform(key, "place")) / max(len(key), 1))
    side = (
        rank * GOLDEN_ANGLE + TAU * keys.uniform(key[:1], "turn") + 0.4 * keys.signed(key, "side")
    )
    foot = compass(side) * (radius * outness)[:, None]
    foot[:, 2] = ground.height(foot)
    # In a wide patch, each blade is of a plant of its own.
    disorder = np.minimum(1 - 0.7 * outness + radius / length / 2, 1)
    way = compass(side + np.pi * disorder * keys.signed(key, "way"))
    lean = np.radians(splay) * mix(0.25, 1.0, keys.uniform(key, "splay"))
    path = _arched(traits, key, foot, way, lean, arch, length, ground)
    return Shoots(path, key, np.full(len(key), -1), np.zeros(len(key)), 0 * foot, length)


def _leaves(traits: Traits, culms: Shoots, is_herb: Bools, ground: Terrain) -> Shoots:
    rule = traits.limbs
    count = np.floor(rule.count + keys.uniform(culms.key, "leaves")).astype(np.int64)
    culm, rank = ragged(count)
    key = keys.derive(culms.key[culm], "leaf", rank)
    progress = (rank + 0.5 + rule.variety * keys.signed(key, "place") / 2) / count[culm]
    along = mix(rule.start, 0.97, progress**rule.crowding)
    side = np.radians(rule.turn) * rank + TAU * keys.uniform(culms.key, "side")[culm]
    way = compass(side + 2 * rule.variety * keys.signed(key, "side"))
    angle = np.radians(mix(rule.angle, rule.tip_angle, progress))
    angle *= 1 + rule.variety * keys.signed(key, "angle") / 2
    length = rule.length * culms.vigour[culm] * _varied(key, rule.variety)
    length *= np.where(is_herb[culm], HERB_LEAF * (1.3 - progress), 1)
    base, arch = culms.at(culm, along)[0], rule.droop + traits.shape.droop / 2
    path = _arched(traits, key, base, way, angle, arch, length, ground)
    return Shoots(path, key, culm, along, 0 * base, length)


def _arched(
    traits: Traits,
    key: keys.Keys,
    base: Floats,
    way: Floats,
    lean: Floats,
    arch: float,
    length: Floats,
    ground: Terrain,
) -> Floats:
    """(stems, SEGMENTS + 1, 3) paths that set out at a `lean`, and turn about `arch` radians."""
    turn = max(arch, 0) * mix(0.35, 1.3, keys.uniform(key, "arch"))
    angle = np.minimum(lean[:, None] + np.outer(turn, _ALONG**1.7), FULL_ARCH)[..., None]
    heading = way[:, None] * np.sin(angle) + UP * np.cos(angle)
    drift = keys.vectors(key, "drift")[:, None] * (1, 1, 0) * _ALONG[:, None]
    heading += drift * (traits.trunk.gnarl * traits.shape.gnarl)
    heading[..., 0] += np.tan(np.radians(traits.shape.lean))
    path: Floats = base[:, None] + trace(heading) * length[:, None, None]
    clear = np.outer(length, np.linspace(0, CLEARANCE, SEGMENTS + 1))
    path[..., 2] = np.maximum(path[..., 2], ground.height(path) + clear)
    return path


def _heads(skeleton: Skeleton, traits: Traits, culms: Ints) -> Organs:
    """Each carries on from the tip of its culm, and nods."""
    rule, tip, key = traits.sprays, skeleton.tip[culms], keys.derive(skeleton.key[culms], "head")
    nod = unit(skeleton.chord[culms] * (1, 1, 0)) * rule.droop * keys.uniform(key, "nod")[:, None]
    direction = unit(skeleton.tangent[tip] + nod)
    size = rule.size * skeleton.length[culms] / traits.shape.height * _varied(key, 0.2)
    mass = rule.load * np.pi * skeleton.radius[skeleton.base[culms]] ** 2
    return Organs(tip.astype(float), direction, sideways(direction), size, mass, key)
