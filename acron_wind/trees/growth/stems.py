"""From traits and a seed to a Skeleton."""

from dataclasses import replace

import numpy as np

from ...core import keys
from ...core.arrays import Floats
from ...core.keeping import kept
from ...errors import AcronError
from ...skeleton import Skeleton, inherit
from ..layers.bearing import with_layers
from ..species.form import Sprays
from ..species.leaf import Leaf
from ..species.traits import Traits
from .assembly import assemble
from .crown import Crown
from .dead_wood import with_dead_wood
from .drawing import branch_levels, drawn_children, drawn_trunks, sort_strokes
from .envelope import Envelope
from .flagging import flagged, with_streaming_sprays
from .foliage import in_season, trimmed_foliage, with_foliage
from .girth import pipe_radii
from .handwork import Handwork
from .hedge import grow_hedge
from .leaders import divide
from .room import Room
from .roots import with_roots
from .shoots import Shoots, fork_trunks, grow_children, grow_trunks
from .site import Neighbour
from .tuft import grow_tuft
from .woodland import in_woodland

SHORTEST_STUB = 0.05
"""A stem that an envelope leaves less than this share of is removed."""
LEAST_ROOM = 0.1
"""The share of a trunk that walls must leave."""
THINNING = np.array([0, 0, 0.45, 0.55])
"""A stem of each level survives with the density to this power. Deeper ones go as the last."""
WOODY = ("shape", "trunk", "bole", "levels")
"""The sections that decide where the stems run."""


def grow(traits: Traits, seed: int, handwork: Handwork) -> Skeleton:
    if traits.shape.habit == "TREE":
        grown = traits.only(*WOODY, "life", "sprays", leaf=traits.leaf.for_growth())
        return with_layers(_grow_tree(grown, traits.season, seed, handwork), traits)
    grower = grow_hedge if traits.shape.habit == "HEDGE" else grow_tuft
    skeleton = grower(traits, keys.from_seed(seed), handwork)
    # Its strokes and its envelope have had their say, and are neither roots nor shears.
    skeleton = Handwork(handwork.treatments).treat(in_season(skeleton, traits.season))
    return with_layers(skeleton, traits)


@kept
def _grow_tree(traits: Traits, season: str, seed: int, handwork: Handwork) -> Skeleton:
    own = Neighbour.of(traits, _drawn_height(handwork))
    room = Room(handwork.site, traits := in_woodland(traits), own)
    # Stems heed the sprays only in keeping clear of a neighbour.
    woody = traits.only(*WOODY, *["sprays"] * bool(room.site.neighbours))
    generations = _branch_out(woody, keys.from_seed(seed), handwork, replace(room, traits=woody))
    # Of the foliage, the wood heeds the size of the spray on each tip, and whether it is a palm's.
    leaf, sprays = Leaf(length=traits.leaf.length), Sprays(size=traits.sprays.size)
    skeleton = _wood(generations, traits.only(*WOODY, "life", leaf=leaf, sprays=sprays), handwork)
    skeleton = with_foliage(room.without_stubs_in_walls(skeleton), traits)
    skeleton = room.with_sprays_clear(with_streaming_sprays(skeleton, traits.shape))
    if handwork.envelope:
        skeleton = trimmed_foliage(skeleton, handwork.envelope)
    skeleton = handwork.treat(in_season(skeleton, season))
    return with_roots(skeleton, traits, handwork.site.terrain)


@kept
def _wood(generations: list[Shoots], traits: Traits, handwork: Handwork) -> Skeleton:
    """The stems that are left, with their girths and their dead wood."""
    skeleton = assemble(generations)
    skeleton = skeleton.dressed(radius=pipe_radii(skeleton, traits, generations))

    # The whole crown is grown and then thinned, so that density moves nothing that it keeps.
    survival = traits.shape.density ** THINNING.take(skeleton.level, mode="clip")
    spared = handwork.spared(skeleton, np.concatenate([shoots.drawn for shoots in generations]))
    thinned = (keys.uniform(skeleton.key, "thinning") >= survival) & ~spared
    left = ~inherit(skeleton, thinned)
    return with_dead_wood(skeleton.take(left), traits, spared[left])


def _drawn_height(handwork: Handwork) -> float:
    """Of the longest drawn trunk, or 0 without one."""
    strokes, _ = sort_strokes(handwork.strokes)
    return float(drawn_trunks(strokes, keys.from_seed(0)).length.max()) if strokes else 0.0


@kept
def _branch_out(traits: Traits, key: keys.Keys, handwork: Handwork, room: Room) -> list[Shoots]:
    """The stems of each level, grown and drawn."""
    trunk_strokes, other_strokes = sort_strokes(handwork.strokes)
    crown = Crown(traits.shape, key, traits.limbs.variety, room.own.height)
    if trunk_strokes:
        trunks = drawn_trunks(trunk_strokes, key)
    else:
        trunks = room.leaning(flagged(grow_trunks(traits, crown), traits.shape, 0), 0)
    crown = replace(crown, axes=trunks.path)

    if traits.trunk.leaders > 1 and traits.limbs.count and not trunk_strokes:
        trunks, leaders = divide(traits, crown, trunks)
        limbs = Shoots.join([grow_children(traits, crown, trunks, 1), leaders])
    else:
        limbs = grow_children(traits, crown, trunks, 1)
    limbs = room.leaning(flagged(limbs, traits.shape, 1), 1)
    if len(limbs) and not trunk_strokes:
        trunks, limbs = fork_trunks(trunks, limbs, traits.trunk.fork)
    if room.site.walls and not trunk_strokes:
        trunks, share = room.round_walls(trunks, 0)
        if share.max() < LEAST_ROOM:
            raise AcronError("The trunk has no room to grow. Move the tree clear of the wall.")
        trunks, limbs = _topped(trunks, limbs, share)
    if handwork.envelope:
        trunks, limbs = _top(trunks, limbs, handwork.envelope)

    generations, children = [trunks], limbs
    drawn = branch_levels(other_strokes, trunks, len(traits.levels))
    for level, strokes in enumerate(drawn, start=1):
        if level > 1:
            children = grow_children(traits, crown, generations[-1], level)
            children = flagged(children, traits.shape, level)
        children = room.fitted(children, level)
        if handwork.envelope:
            share = handwork.envelope.share_within(children.path)
            children = children.shortened(share).take(share > SHORTEST_STUB)
        if strokes:
            children = Shoots.join([children, drawn_children(strokes, generations[-1], level, key)])
        if not len(children):
            break
        generations.append(children)
    return generations


def _top(trunks: Shoots, limbs: Shoots, envelope: Envelope) -> tuple[Shoots, Shoots]:
    """End each trunk where it leaves the envelope. One that never enters may still reach it."""
    share = envelope.share_within(trunks.path)
    reaching = envelope.share_within(limbs.path) > SHORTEST_STUB
    if not share.any() and not reaching.any():
        raise AcronError("None of the tree is inside the envelope. Move that over the crown.")
    highest_limb = np.full(len(trunks), SHORTEST_STUB)
    np.maximum.at(highest_limb, limbs.parent[reaching], limbs.along[reaching])
    share = np.where(trunks.drawn, 1.0, np.where(share > 0, share, highest_limb))
    return _topped(trunks, limbs, share)


def _topped(trunks: Shoots, limbs: Shoots, share: Floats) -> tuple[Shoots, Shoots]:
    """With (trunks,) shares of their lengths, and the limbs that grow on those."""
    trunks = trunks.shortened(share)
    limbs = replace(limbs, along=limbs.along / share[limbs.parent])
    limbs = limbs.take(limbs.along <= 1)
    return trunks, limbs.seated_on(trunks)
