"""What the links weigh, how much air they catch, and how stiff their joints are: as the sway has
them."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from ..core.arrays import Bools, Floats, dot, sum_by, unit
from ..core.transforms import mean_scale
from ..rig.links import Links
from ..skeleton import subtree_sum
from ..wind import stem_frequencies
from ..wind.compliance import damping_ratio, drag_areas
from ..wind.frequencies import GRAVITY, node_masses, rigidities
from .tree import SimulatedTree, in_stance
from .tuning import RIGID, Build, Tuned, tuned
from .welds import bend_limits

TIGHT_BEND = 0.7
"""Radians at which a joint has become twice as stiff. Wood that would break just resists."""
SAFE_STRAINS = {0.02: 0.04, 0.06: 0.02, 0.2: 0.008}
"""By a stem's radius in metres, how far the outside of its bend may stretch. Shoots are supple."""
TRUNK_SHARE = 0.3
"""Of that strain, for a trunk. Its roots would give before its wood."""
COASTING = 0.15
"""Seconds for each metre of a stem's radius. Heavy wood goes on bending long after a blow."""


@dataclass(frozen=True)
class ArticulatedBody:
    links: Links
    arm: Floats
    """(links, 2, 3) from each joint to the two points that spread its link's mass and area rightly
    along its length, at rest."""
    tuned: Tuned
    area: Floats
    """(links, 2) m² that the wind reaches, before tuning."""
    trunk_load: Floats
    """(links,) how many times the wind's torque on that area a trunk's joint takes."""
    tight_bend: Floats
    """(links,) radians."""
    safe_bend: Floats
    """(links,) radians past which real wood would break."""
    coasting: Floats
    """(links,) seconds."""
    hertz: float
    """Of the fastest trunk."""

    @classmethod
    def of(cls, links: Links, tree: SimulatedTree, is_touched: Bools) -> Self:
        """The links are of the tree in its stance, and (stems,) may be touched."""
        # As in the sway, a tree that has been scaled leans by the same angles as before.
        skeleton, wood, scale = links.skeleton, tree.wood, mean_scale(tree.stance)
        areas, gravity = drag_areas(tree.skeleton, wood) * scale**2, GRAVITY / scale
        true = in_stance(tree.skeleton, tree.stance)
        hertz = stem_frequencies(true, wood.wood_stiffness, wood.wood_density)

        mass = node_masses(skeleton, wood.wood_density)
        arm, share = _two_points(links, mass)
        halves = sum_by(links.before, mass, len(links))[:, None].repeat(2, axis=1) / 2
        area = sum_by(links.before, areas[:, None] * share, len(links))
        stiffness = _joint_stiffness(links, mass, wood.wood_stiffness)
        hang = _hang(links, mass * gravity)
        build = Build(links.head[:, None] + arm, halves, area, stiffness, hang)
        result = tuned(links, build, hertz, damping_ratio(skeleton, wood), is_touched)

        # Tuning a trunk's joints must not change how far it leans.
        trunk_load = result.build.stiffness / stiffness
        result.build.stiffness[tree.is_held[links.node + 1]] *= RIGID
        edges = tree.edges._replace(point=tree.edges.point @ tree.stance.T)
        tight_bend = np.minimum(bend_limits(links, edges), TIGHT_BEND)
        fastest = float(hertz[(skeleton.level == 0) & ~skeleton.is_root].max())
        radius = skeleton.radius[links.node + 1].clip(1e-9)
        limits = tight_bend, _safe_bends(links, radius), COASTING * radius
        return cls(links, arm, result, area, trunk_load, *limits, fastest)


def _two_points(links: Links, mass: Floats) -> tuple[Floats, Floats]:
    """With (nodes, 2) each node's share of each point."""
    owner, count = links.before, len(links)
    away = links.skeleton.position - links.head[owner]
    weight = mass / sum_by(owner, mass, count).clip(1e-12)[owner]
    centre = sum_by(owner, away * weight[:, None], count)
    along = dot(away - centre[owner], (axis := unit(centre))[owner])
    spread = np.sqrt(sum_by(owner, weight * along**2, count))
    outer = np.clip(0.5 + 0.5 * along / spread[owner].clip(1e-9), 0, 1)
    arm = centre[:, None] + (axis * spread[:, None])[:, None] * [[-1], [1]]
    return arm, np.column_stack([1 - outer, outer])


def _joint_stiffness(links: Links, mass: Floats, stiffness_gpa: float) -> Floats:
    """Each segment's bend under a sideways load is shared between the joints either side of it."""
    skeleton, count = links.skeleton, len(links)
    far, near = skeleton.radius, skeleton.radius[skeleton.previous]
    rigidity = np.pi / 4 * 1e9 * stiffness_gpa * rigidities(skeleton)[skeleton.stem]
    lever = skeleton.step * subtree_sum(skeleton, mass).clip(0)
    loads = subtree_sum(skeleton, lever).clip(1e-12)
    bend = skeleton.step * (loads - lever / 2) / (rigidity * (far * near) ** 2)

    link, successor = links.before, links.successor
    is_own = (links.stem[link] == skeleton.stem) & (link > 0)
    start = skeleton.distance[links.node]
    onward = (skeleton.distance - skeleton.step / 2 - start[link]) / _lengths(links)[link]
    turn = sum_by(link, bend * is_own * (1 - onward), count)
    turn += sum_by(successor[link], bend * is_own * onward, count)
    stiffness: Floats = loads[links.node + 1] / turn.clip(1e-15)
    return stiffness


def _safe_bends(links: Links, radius: Floats) -> Floats:
    strain = np.interp(radius, list(SAFE_STRAINS), list(SAFE_STRAINS.values()))
    bends: Floats = strain * np.where(links.level > 0, 1, TRUNK_SHARE) * _lengths(links) / radius
    return bends


def _lengths(links: Links) -> Floats:
    start, successor = links.skeleton.distance[links.node], links.successor
    end = np.where(successor > 0, start[successor], links.skeleton.length[links.stem])
    lengths: Floats = (end - start).clip(1e-9)
    return lengths


def _hang(links: Links, weight: Floats) -> Floats:
    """(links,) each one's load times how far below its joint that is, for these (nodes,) newtons.

    What stands is left out: its rest pose and its stored frequency have its weight in them.
    """
    height, count = links.head[:, 2], len(links)
    own = weight * (height[links.before] - links.skeleton.position[:, 2])
    passed = links.carried(sum_by(links.before, weight, count)) * (height[links.parent] - height)
    return (sum_by(links.before, own, count) + sum_by(links.parent, passed, count)).clip(0)
