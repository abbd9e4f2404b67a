"""When each part of a mesh comes and goes: its term, and its lateness in its tint's alpha."""

from dataclasses import replace
from functools import reduce

import numpy as np

from ...core import keys
from ...core.arrays import Bools, Floats, Ints, starts
from ...skeleton import ancestor_at
from ...wind.array_maths import ArrayMaths
from ..meshing.builder import BARE_SHADE, MeshBuilder, TreeMesh, shade_of
from ..meshing.surface import BARK, FLOWERS, FOLIAGE, FRUIT, OWN_LEAF, Surface
from ..species.traits import Traits
from .calendar import Dates, crown_term, layer_term, sheds
from .formula import LEAF_SPREAD, Term, delayed

SHARED = {0: 0.3, 1: 0.35, 2: 0.3}
"""How much of its lateness a leaf shares with its trunk, its limb and its branch."""
SUNWARD, OWN = 0.5, 0.35
"""How much earlier one in the sun is than one in the shade, and how much it strays besides."""
MASS_DROP, MASS_LAG = 0.05, 0.015
"""How long a style's mass takes to shrink away, and how long it outlasts its middling leaf."""
CLUSTER_SPREAD, CLUSTER_LATENESS = 0.02, 0.3


def dated(mesh: TreeMesh, builder: MeshBuilder, traits: Traits, is_styled: bool) -> TreeMesh:
    """A card's leaves are left to its material. Everything else that goes has a term."""
    if not traits.follows_year:
        return mesh
    surface, binding = mesh.surface, mesh.binding
    material, is_single = _parts(surface)
    light = builder.light.strength(builder.full.position).take(
        binding.site.astype(int), mode="clip"
    )
    lateness, term = np.ones(len(binding), np.float32), np.zeros((len(binding), 4), np.float32)

    if not traits.leaf.evergreen:
        is_leaf = np.isin(material, (FOLIAGE, OWN_LEAF))
        is_whole = is_leaf & (is_styled | is_single | (material == OWN_LEAF))
        is_mass = is_whole & (binding.flutter == 0)
        own = np.where(binding.is_ring, 0, binding.detune * 2 - 1)
        leaves = _lateness(builder, binding.stem, light * ~binding.is_ring, own)
        # On a card, each painted leaf strays as far again.
        leaves += 0.25 * own * (is_whole & ~is_mass)
        lateness[is_leaf] = leaves[is_leaf]
        if sheds(traits):
            term[is_whole] = _leaf_terms(traits, is_styled, leaves[is_whole], is_mass[is_whole])
            summer_light = builder.shade(light) / shade_of(light, BARE_SHADE)
            lateness[material == BARK] = summer_light[material == BARK]

    for kind, layer in ((FLOWERS, traits.flowers), (FRUIT, traits.fruit)):
        if (rows := np.flatnonzero(material == kind)).size:
            luck = keys.uniform(keys.from_seed(kind), "cluster", binding.site[rows].view(np.int32))
            luck = (luck + keys.uniform(builder.full.key[:1], "clusters")) / 2
            lateness[rows] = 0.5 - CLUSTER_LATENESS * luck
            term[rows] = _cluster_terms(traits, is_styled, layer_term(layer), luck)

    tint = mesh.tint
    tint[:, 3] = lateness.take(surface.part)
    if sheds(traits):
        # Winter may lift the wood's tint as far as 1, and no further.
        wood = np.flatnonzero((material == BARK).take(surface.part))
        tint[wood, 3] = reduce(np.maximum, tint.take(wood, axis=0).T).clip(0, 1)
    return replace(mesh, term=term) if term.any() else mesh


def redated(term: Floats, lateness: Floats, traits: Traits, is_styled: bool) -> Floats:
    """(rows, 4) the terms that `dated` gave, once the leaves have other dates.

    Each kind of organ grows and goes at its own pace, which tells them apart in any edited mesh.
    """
    term, is_leaf = term.copy(), term[:, 2] > 0
    for own in map(layer_term, (traits.flowers, traits.fruit)):
        rows = is_leaf & np.isclose(term[:, 1], own.grows) & np.isclose(term[:, 3], own.drops)
        luck = ((0.5 - lateness[rows]) / CLUSTER_LATENESS).clip(0, 1)
        term[rows] = _cluster_terms(traits, is_styled, own, luck)
        is_leaf &= ~rows
    is_mass = np.isclose(term[is_leaf, 3], MASS_DROP)
    term[is_leaf] = _leaf_terms(traits, is_styled, lateness[is_leaf], is_mass)
    return term


def _parts(surface: Surface) -> tuple[Ints, Bools]:
    """(parts,) each one's material, and whether it lies on the atlas's tile of a single leaf."""
    u, v = surface.uv.take(starts(surface.face_size)[:-1], axis=0).T
    code, by_face = (
        np.zeros(surface.parts, np.int8),
        2 * surface.material + (np.minimum(u, v) >= 0.5),
    )
    code[surface.part.take(surface.corner_vertex)] = by_face.astype(np.int8).repeat(
        surface.face_size
    )
    return code // 2, code % 2 == 1


def _lateness(builder: MeshBuilder, stem: Ints, light: Floats, own: Floats) -> Floats:
    """(parts,) from 0.25 to 0.75."""
    full = builder.full
    shared = sum(
        share * keys.signed(full.key[ancestor_at(full, level)], "lateness")
        for level, share in SHARED.items()
    )
    lateness: Floats = 0.5 + 0.25 * np.tanh(
        np.take(shared, stem) + SUNWARD * (0.5 - light) + OWN * own
    )
    return lateness


def _leaf_terms(traits: Traits, is_styled: bool, lateness: Floats, is_mass: Bools) -> Floats:
    middling = crown_term(traits) if is_styled else Dates.of(traits).term
    delay = LEAF_SPREAD * (2 * lateness - 1)
    opens = _reached(middling.opens, delay)
    falls = _reached(middling.opens + middling.lasts, delay) + MASS_LAG * is_mass
    drops = np.where(is_mass, MASS_DROP, middling.drops)
    return np.column_stack([opens, np.full_like(opens, middling.grows), falls - opens, drops])


def _cluster_terms(traits: Traits, is_styled: bool, term: Term, luck: Floats) -> Floats:
    """Some come early and some go late, so all are there between a layer's dates. In a style they
    sit on the crown, and go before it does."""
    last = Dates.of(traits).falls - MASS_DROP if is_styled and sheds(traits) else np.inf
    lasts = min(term.lasts or np.inf, max(last - term.opens, term.grows))
    if lasts == np.inf:
        return np.zeros((len(luck), 4))
    early, late = CLUSTER_SPREAD * luck, CLUSTER_SPREAD * (luck * 16 % 1)
    columns = term.opens - early, term.grows, np.minimum(lasts + early + late, 1), term.drops
    return np.column_stack(np.broadcast_arrays(*columns))


def _reached(date: float, delay: Floats) -> Floats:
    """The year at which leaves that are so delayed come to this date."""
    year = date + delay
    for _ in range(2):
        year = year + date - delayed(ArrayMaths(), year, delay)
    return year
