"""The room that walls, neighbours and the ground leave a tree, and how it grows into the rest."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ...core.arrays import TAU, UP, Bools, Floats, dot, mix, norm, smoothstep, unit
from ...core.spirals import compass
from ...skeleton import Organs, Skeleton, StemKind, prune
from ..species.traits import Traits
from .arching import arched
from .flagging import turned
from .fronds import bearing_less
from .girth import stoutness_at_age
from .shoots import Shoots, midpoints
from .site import Neighbour, Site

TRUNK_LEAN, LIMB_TURN = 0.2, 0.45
"""The slopes towards the open side that a trunk and a limb's tip get, when most hemmed in."""
OPEN_GROWTH = 0.2
"""A limb that faces that side is then longer by this share."""
LOOKOUTS, WALL_SHADE = 16, 3.5
"""The ways in which a tree looks for walls, and the weight that makes one close wall count as 1."""
LEAST_SHARE = 0.25
"""Of the way to a neighbour, however much larger that is."""
NEIGHBOUR_SPREAD = 1.5
"""A neighbour that leans away, with its sprays, reaches this many times its nominal radius."""
SHYNESS = 0.5
"""Of a spray's length: stems stop this far short of a neighbour's share of the sky."""
TOLERANCE = 0.08
"""Of its length: how far any stem may go towards a neighbour."""
WALL_GAP, WALL_FEEL = 0.012, 0.08
"""Of the tree's height: the gap between bark and a wall, and from how far a stem turns aside."""
GLANCING, SHUNNING = 0.85, 0.2
"""The share of its way towards a near wall that a stem gives up, and its turn away from that."""
SLIDING, LEADER_SLIDING = 0.15, 0.7
"""The share of what would have been behind a wall that a stem grows along it, and a leader."""
CLEARANCE = 0.02
"""Of the tree's height: hanging stems level off this far above the ground."""
SHORTEST_STEM = 0.06
"""A stem that is left less than this share of its length is not grown."""
SPRAY_GAP = 0.4
"""Of a spray's length, between it and a wall. The larger cards of a coarse mesh need it."""
SPRAY_SHARES = (1.0, 0.75, 0.5, 0.3)
"""The sizes at which a spray tries to fit."""


@dataclass(frozen=True)
class Room:
    site: Site
    traits: Traits
    own: Neighbour
    """The tree's crown, as its neighbours take it to be."""

    @cached_property
    def opening(self) -> Floats:
        """(3,) level, towards the open side, and of length 0 to 1 by how hemmed in the tree is."""
        own, away = self.own, np.zeros(3)
        for other in self.site.neighbours:
            way = np.multiply(other.foot, (1, 1, 0))
            overlap = max(1 - float(norm(way)) / (own.radius + other.radius), 0)
            shaded = (other.foot[2] + other.height - own.base) / (own.height - own.base)
            away -= unit(way) * overlap * np.clip(shaded, 0, 1)
        if walls := self.site.walls:
            ways = np.tile(compass(np.arange(LOOKOUTS) * TAU / LOOKOUTS), (3, 1))
            heights = mix(own.base, own.height, np.repeat([0.1, 0.4, 0.7], LOOKOUTS))
            free = walls.free_run(UP * heights[:, None], ways) / own.radius
            away -= WALL_SHADE * (ways * np.maximum(1 - free, 0)[:, None]).mean(axis=0)
        return away / max(float(norm(away)), 1)

    def leaning(self, shoots: Shoots, level: int) -> Shoots:
        """Trunks and limbs, turned to the open side."""
        if level == 0:
            shoots = arched(shoots, self.traits.bole.arch)
        if not self.opening.any() or not len(shoots):
            return shoots
        t = midpoints(level)
        if level == 0:
            return shoots.bent(self.opening * TRUNK_LEAN * (1.25 - 0.5 * t))
        is_limb = ~shoots.is_leader
        facing = dot(unit(shoots.path[:, -1] - shoots.path[:, 0]), self.opening) * is_limb
        return shoots.bent(self.opening * LIMB_TURN * t, 1 + OPEN_GROWTH * np.maximum(facing, 0))

    def fitted(self, shoots: Shoots, level: int) -> Shoots:
        """Stems from level 1, turned aside at the ground and walls, and ended without room."""
        shoots = self._off_the_ground(shoots)
        if not (self.site.walls or self.site.neighbours) or not len(shoots):
            return shoots
        shoots, share = self.round_walls(self._shaded(shoots), level)
        if self.site.neighbours:
            depth = self._trespass(shoots.path)
            # What starts in a neighbour's part may stay there, but go little deeper.
            allowed = np.maximum(depth[:, :1] + TOLERANCE * shoots.length[:, None], 0)
            share = np.minimum(share, _share_below_zero(depth - allowed))
        shoots = replace(shoots.shortened(share), vigour=shoots.vigour * share)
        return shoots.take(share > SHORTEST_STEM)

    def round_walls(self, shoots: Shoots, level: int) -> tuple[Shoots, Floats]:
        """Also returns the (stems,) share of each that still found a way."""
        share = np.ones(len(shoots))
        if not (walls := self.site.walls):
            return shoots, share
        path, steps = shoots.path.copy(), np.diff(shoots.path, axis=1)
        feel, segments = WALL_FEEL * self.own.height, steps.shape[1]
        girth = stoutness_at_age(self.traits) / 2 / (1 + level) ** 2
        margin = self.own.height * (girth + WALL_GAP / (1 + level / 2))
        # A trunk starts in the ground, which may be one of the walls.
        first = int(level == 0)
        away = path[:, first] - walls.nearest(path[:, first])
        live = np.flatnonzero(norm(away) < shoots.length + margin + feel)
        away = away[live]
        for node in range(first, segments):
            step, gap, normal = norm(steps[live, node]), norm(away), unit(away)
            way, nearness = unit(steps[live, node]), smoothstep(margin + feel + step, margin, gap)
            turn = nearness * (SHUNNING - GLANCING * np.minimum(dot(way, normal), 0))
            way = unit(way + normal * turn[:, None])
            start = path[live, node]
            end = start + way * step[:, None]
            path[live, node + 1 :] += (end - path[live, node + 1])[:, None]

            away = end - walls.nearest(end)
            is_clear = norm(away) >= np.minimum(margin, gap)
            # Only a step that is long for its ends' gaps can pass through a face.
            unsure = np.flatnonzero(is_clear & (gap + norm(away) < step + 2 * margin))
            middle = (start + end)[unsure] / 2
            is_clear[unsure] = (walls.free_run(start[unsure], way[unsure]) > step[unsure]) & (
                norm(middle - walls.nearest(middle)) >= 0.9 * np.minimum(margin, gap[unsure])
            )
            share[live[~is_clear]] = node / segments
            live, away = live[is_clear], away[is_clear]
        return replace(shoots, path=path), share

    def without_stubs_in_walls(self, skeleton: Skeleton) -> Skeleton:
        if not (walls := self.site.walls):
            return skeleton
        dead = np.flatnonzero((skeleton.kind == StemKind.DEAD) & (skeleton.level > 0))
        base, tip = skeleton.position[skeleton.base[dead]], skeleton.position[skeleton.tip[dead]]
        is_cut = np.zeros(skeleton.stems, bool)
        is_cut[dead] = walls.free_run(base, unit(tip - base)) < 1.1 * norm(tip - base)
        return prune(skeleton, is_cut)

    def with_sprays_clear(self, skeleton: Skeleton) -> Skeleton:
        """Of walls and rising ground: turned away, and then shortened or dropped."""
        walls, ground = self.site.walls, self.site.surroundings
        if not (walls or ground):
            return skeleton
        sprays, anchor = skeleton.organs, skeleton.point_at(skeleton.organs.site)
        gap = np.full(len(sprays), np.inf)
        if walls:
            away = anchor - walls.nearest(anchor)
            gap = norm(away)
            # A blade that lies along its midrib cannot turn.
            turn = smoothstep(1.3, 0.3, gap / sprays.size) * (not self.traits.leaf.is_winged)
            sprays = turned(sprays, unit(away) * turn[:, None])
        share, waiting = np.zeros(len(sprays)), np.arange(len(sprays))
        for tried in SPRAY_SHARES:
            some = sprays.take(waiting)
            fits = self._fit(replace(some, size=some.size * tried), anchor[waiting], gap[waiting])
            share[waiting[fits]], waiting = tried, waiting[~fits]
        sprays = replace(sprays, size=sprays.size * share, mass=sprays.mass * share**2)
        return bearing_less(skeleton, sprays.take(share > 0))

    def _shaded(self, shoots: Shoots) -> Shoots:
        """What heads for a wall finds no light there, and grows little beyond the way to it."""
        if not (walls := self.site.walls):
            return shoots
        chord = shoots.path[:, -1] - shoots.path[:, 0]
        free = walls.free_run(shoots.path[:, 0], unit(chord)) / np.maximum(norm(chord), 1e-9)
        sliding = np.where(shoots.is_leader, LEADER_SLIDING, SLIDING)
        share = mix(np.minimum(free, 1), 1.0, sliding)
        return replace(shoots.shortened(share), vigour=shoots.vigour * share)

    def _off_the_ground(self, shoots: Shoots) -> Shoots:
        """Nor do they hang below the foot where the ground falls, as the sway would lift them."""
        ground, clearance = self.site.surroundings, CLEARANCE * self.own.height
        if not ground and shoots.path[..., 2].min(initial=clearance) >= clearance:
            return shoots
        path = shoots.path.copy()
        rise = np.maximum(ground.height(path), 0) if ground else 0
        height = path[..., 2] - rise
        floor = np.minimum(height[:, :1], clearance)
        path[..., 2] = rise + np.maximum(height, floor + 0.02 * (height - floor))
        return replace(shoots, path=path)

    def _fit(self, sprays: Organs, anchor: Floats, gap: Floats) -> Bools:
        reach = sprays.direction * sprays.size[:, None]
        fits: Bools = np.ones(len(sprays), bool)
        if ground := self.site.surroundings:
            tip = anchor + reach
            fits &= tip[:, 2] >= np.minimum(ground.height(tip), anchor[:, 2])
        if walls := self.site.walls:
            radius = sprays.size * (np.hypot(1, self.traits.leaf.spray_width) / 2 + SPRAY_GAP)
            near = np.flatnonzero(gap < radius + sprays.size / 2)
            middle = (anchor + reach / 2)[near]
            fits[near] &= norm(middle - walls.nearest(middle)) > radius[near]
        return fits

    def _trespass(self, points: Floats) -> Floats:
        """(...) metres into a neighbour's part of the sky, and below 0 outside them all.

        Two crowns meet at an upright plane, which divides the way between them by their radii.
        """
        own, depth = self.own, np.full(points.shape[:-1], -np.inf)
        shyness = SHYNESS * min(self.traits.sprays.size, own.radius / 4)
        for other in self.site.neighbours:
            way, offset = np.multiply(other.foot, (1, 1, 0)), points - other.foot
            share = np.clip(own.radius / (own.radius + other.radius), LEAST_SHARE, 1 - LEAST_SHARE)
            beyond = dot(points, unit(way)) - share * norm(way)
            within = NEIGHBOUR_SPREAD * other.radius - norm(offset[..., :2])
            under = other.height - offset[..., 2]
            over = offset[..., 2] - other.base / 2
            depth = np.maximum(depth, np.minimum.reduce([beyond, within, under, over]))
        trespass: Floats = depth + shyness
        return trespass


def _share_below_zero(values: Floats) -> Floats:
    """(paths,) how far along (paths, points) each first rises through 0."""
    after = np.maximum((values > 0).argmax(axis=1), 1)
    low, high = (values[np.arange(len(values)), node] for node in (after - 1, after))
    node = after - 1 + np.clip(-low / np.maximum(high - low, 1e-9), 0, 1)
    return np.where((values > 0).any(axis=1), node / (values.shape[1] - 1), 1.0)
