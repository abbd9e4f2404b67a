"""When each part of a mesh comes and goes: its term, and its lateness in its tint's alpha."""

from dataclasses import replace
from functools import partial, reduce

import numpy as np

from ...core import keys
from ...core.arrays import Bools, Floats, Ints, starts
from ...core.surface import MANY_VERTICES, Surface
from ...core.threads import meanwhile
from ...skeleton import ancestor_at
from ...wind.array_maths import ArrayMaths
from ..meshing.builder import BARE_SHADE, MeshBuilder, TreeMesh, shade_of
from ..meshing.slots import BARK, FLOWERS, FOLIAGE, FRUIT, OWN_LEAF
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


def dated(
    pieces: list[TreeMesh], builder: MeshBuilder, traits: Traits, is_styled: bool
) -> TreeMesh:
    """As one mesh. A card's leaves are left to its material. All else that goes has a term."""
    if not traits.follows_year:
        return TreeMesh.join(pieces)
    with meanwhile(partial(TreeMesh.join, pieces), sum(map(len, pieces)) > MANY_VERTICES) as joined:
        material, is_single = np.divmod(np.concatenate([_parts(p.surface) for p in pieces]), 2)
    surface, binding = (mesh := joined.result()).surface, mesh.binding
    light = builder.light.strength(builder.full.position).take(
        binding.site.astype(int), mode="clip"
    )
    lateness, term = np.ones(len(binding), np.float32), np.zeros((len(binding), 4), np.float32)

    if not traits.leaf.evergreen:
        is_leaf = (material == FOLIAGE) | (material == OWN_LEAF)
        is_whole = is_leaf & (is_styled | (is_single > 0) | (material == OWN_LEAF))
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

    tint, part = mesh.tint, surface.part.astype(np.intp)
    tint[:, 3] = lateness.take(part)
    if sheds(traits):
        # Winter may lift the wood's tint as far as 1, and no further.
        wood = np.flatnonzero((material == BARK).take(part))
        tint[:, 3][wood] = reduce(np.maximum, tint.take(wood, axis=0).T).clip(0, 1)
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


def _parts(surface: Surface) -> Ints:
    """(parts,) twice each one's material, and 1 more if it lies on the atlas's single leaf."""
    first, corners = starts(surface.face_size)[:-1], surface.corner_vertex
    u, v = surface.uv.take(first, axis=0).T
    by_face = 2 * surface.material.astype(np.int8) + (np.minimum(u, v) >= 0.5)
    code = np.full(surface.parts, -1, np.int8)
    code[surface.part.take(corners.take(first))] = by_face
    # Unlike a leaf, a ring may have no face that starts on it.
    if (code < 0).any():
        code[surface.part.take(corners)] = by_face.repeat(surface.face_size)
    return code.clip(0)


def _lateness(builder: MeshBuilder, stem: Ints, light: Floats, own: Floats) -> Floats:
    """(parts,) from 0.25 to 0.75."""
    full = builder.full
    shared = sum(
        share * keys.signed(full.key[ancestor_at(full, level)], "lateness")
        for level, share in SHARED.items()
    )
    lateness: Floats = 0.5 + 0.25 * np.tanh(
        np.asarray(shared, np.float32).take(stem) + SUNWARD * (0.5 - light) + OWN * own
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
