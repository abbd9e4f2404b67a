"""The stems of a plant's mesh, and where on them each point of its wood, fronds and crowns is."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ..core.arrays import Bools, Floats, Ints
from ..core.graphs import Paths
from ..core.groups import extreme_by, least_by
from ..skeleton import Skeleton, StemKind, inherit
from ..skeleton.reduce import down_to
from .bases import find_bases
from .centrelines import trace
from .cores import SOFT_RADIUS, find_cores
from .cylinders import Cylinders
from .joining import Rank, join
from .search import Nearest
from .sleeves import without_sleeves
from .sorting import Kind, has_wood
from .soup import Pieces

SPIKE_SEGMENTS = 7
SHOOT_FACES, MANY_SHOOTS = 12, 2500
"""Where there are so many tubes of so few faces, they are the stalks within sprays of leaves."""


class Frame(NamedTuple):
    skeleton: Skeleton
    piece: Ints
    """(stems,) what each was found in, or -1."""
    is_soft: Bools
    """(stems,) whether it stands for a frond or a crown, and has no radius to measure."""
    is_shoot: Bools
    """(stems,) whether it is too slight to swing on its own."""
    site: Floats
    """(points,) or -1."""

    def are_laden(self, sites: Floats) -> Bools:
        """(stems,) whether another stem grows on each, or one of these sites is out along it."""
        borne = np.append(sites, self.skeleton.fork)
        stem = self.skeleton.stem_at(borne := borne[borne > 0])
        is_out = (
            self.skeleton.sample(self.skeleton.distance, borne) > 0.2 * self.skeleton.length[stem]
        )
        return np.bincount(stem, is_out, self.skeleton.stems) > 0

    def without_shoots(self, sites: Floats) -> tuple["Frame", Floats]:
        """What was on a shoot goes to where that left the wood, as do these other sites."""
        skeleton, kept = self.skeleton, ~inherit(self.skeleton, self.is_shoot)
        if kept.all():
            return self, sites
        removed_before = np.cumsum(~kept[skeleton.stem])

        def moved(site: Floats) -> Floats:
            on_wood = down_to(skeleton, kept, site.clip(0))
            return np.where(site < 0, -1, on_wood - removed_before[on_wood.astype(np.int64)])

        by_stem = self.piece[kept], self.is_soft[kept], self.is_shoot[kept]
        return Frame(skeleton.take(kept), *by_stem, moved(self.site)), moved(sites)


def find_frame(pieces: Pieces, kind: Ints, nearest: Nearest) -> Frame:
    is_shoot = (kind == Kind.TUBE) & (pieces.faces <= SHOOT_FACES)
    is_shoot &= pieces.size < 0.1 * pieces.top.max()
    is_shoot &= is_shoot.sum() > MANY_SHOOTS
    parts, is_planted = [find_cores(pieces, kind)], pieces.stands.copy()
    if has_wood(pieces, kind):
        # A crown that sweeps the ground is still carried by its trunk.
        is_planted &= (kind == Kind.TUBE) | (pieces.area < 0.4 * pieces.size**2)
    if (is_traced := (kind <= Kind.FROND) & (pieces.stack == 0)).any():
        paths = Paths(len(pieces.piece), pieces.edges, pieces.edge_length)
        bases = find_bases(pieces, kind, paths, nearest)
        is_planted = np.where(is_traced, bases.is_planted, is_planted & ~pieces.is_root.any())
        lines = trace(pieces, kind, paths, bases, is_shoot)
        parts.append(without_sleeves(lines, pieces, kind, nearest))
    cylinders = Cylinders.join([part.cylinders for part in parts])
    piece = np.concatenate([part.piece for part in parts])
    is_traced = is_traced[pieces.piece]
    rider = np.where(is_traced, parts[-1].rider + len(parts[0].piece), parts[0].rider)
    along = np.where(is_traced, parts[-1].along, parts[0].along)

    is_soft = (piece < 0) | (kind[piece] != Kind.TUBE)
    radius = np.where(is_soft & (piece >= 0), SOFT_RADIUS * pieces.size[piece], cylinders.radius)
    rank = np.select([is_soft, is_shoot[piece]], [Rank.FOLIAGE, Rank.SHOOT], Rank.WOOD)
    is_planted = (is_planted & ~is_shoot)[piece] & (piece >= 0)
    joined = join(replace(cylinders, radius=radius), is_planted, rank, nearest)
    skeleton, node = joined.to_skeleton()
    stem = skeleton.stem[node[rider]]
    site = np.where(rider < 0, -1, np.clip(node[rider] + along, node[rider], skeleton.tip[stem]))
    head = np.flatnonzero(np.isin(node, skeleton.base))
    head = head[np.argsort(node[head])]
    is_frond = (piece[head] >= 0) & (kind[piece[head]] == Kind.FROND)
    skeleton.kind[is_frond] = StemKind.FROND
    is_shoot = is_shoot[piece[head]] & (skeleton.level > 0)
    return Frame(_tidied(skeleton), piece[head], is_soft[head], is_shoot, site)


def _tidied(skeleton: Skeleton) -> Skeleton:
    """Without the flaws of a traced line: a cap, a root that the trunk began in, a welded crown."""
    stem, position = skeleton.stem, skeleton.position.copy()
    rank = np.arange(len(stem)) - skeleton.base[stem]
    early = np.flatnonzero((rank < 3) | (skeleton.distance < 0.12 * skeleton.length[stem]))
    widest = early[least_by(stem[early], -skeleton.radius[early], skeleton.stems)]
    is_before = np.arange(len(stem)) < widest[stem]
    is_root = is_before & (skeleton.level[stem] == 0)
    is_root &= (skeleton.radius[skeleton.base] < 0.6 * skeleton.radius[widest])[stem]
    position[is_root, :2] = position[widest[stem[is_root]], :2]
    thickest = extreme_by(stem[early], skeleton.radius[early], skeleton.stems)[stem]
    radius = np.where(is_before, thickest, skeleton.radius).clip(0.05 * thickest, 1.2 * thickest)
    return _without_swellings(replace(skeleton, position=position, radius=radius))


def _without_swellings(skeleton: Skeleton) -> Skeleton:
    """A collar or a root flare is not as stiff as it is thick. A limb that is modelled as a spike
    stands for one that keeps its thickness longer."""
    stems, stem = np.arange(skeleton.stems), skeleton.stem
    near, far = (
        skeleton.sample(skeleton.radius, skeleton.site_at(stems, share * skeleton.length))
        for share in (0.15, 0.4)
    )
    base = np.minimum(near + 0.2 * np.maximum(near - far, 0), skeleton.radius[skeleton.base])
    out = skeleton.distance / skeleton.length[stem]
    radius = np.where(out < 0.15, np.minimum(skeleton.radius, base[stem]), skeleton.radius)
    is_spike = (skeleton.level > 0) & (skeleton.tip - skeleton.base <= SPIKE_SEGMENTS)
    least = (base * is_spike)[stem] * (1 - 0.9 * out) ** 0.5
    return replace(skeleton, radius=np.maximum(radius, least))
