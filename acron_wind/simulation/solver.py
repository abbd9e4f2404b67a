"""A simulation from end to end."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from itertools import count
from math import ceil, floor

import numpy as np

from ..core.arrays import Bools, Floats, Ints, mix, nearest_rotations, norm, smoothstep
from ..core.graphs import tops
from ..core.rotations import continuous, matrices_of_turns, quaternions_of, turned
from ..rig import Clip
from ..rig.clip import between_steps
from ..rig.links import Links, joint_places
from ..skeleton import conform
from ..wind.joints import STEM_JOINTS
from .air import Airflow
from .bake import Bake
from .body import ArticulatedBody
from .broad_phase import box_track, step_rate, touched_stems, within_reach
from .constraints import Constraints
from .contact import SurfaceLookup
from .settings import LOOP_BLEND, Simulation, check_size
from .shot import Pull, Shot
from .stepping import Loads, Stepper
from .tree import SimulatedTree, in_stance

SETTLING_STEPS = 12


def simulate(
    tree: SimulatedTree,
    shot: Shot,
    settings: Simulation,
    lookup: SurfaceLookup,
    progress: Callable[[float], None],
) -> Bake:
    feet = tree.matrix[:, :3, 3]
    skeleton, may_bend = conform(tree.skeleton, *tree.meshed)
    skeleton = in_stance(skeleton, tree.stance)
    turns = nearest_rotations(tree.matrix[:, :3, :3] @ np.linalg.inv(tree.stance))
    boxes = [box_track(collider, feet, turns) for collider in shot.colliders]
    boxes, colliders = within_reach(skeleton, boxes, shot.colliders)
    touched = touched_stems(skeleton, boxes, tree.pulls)
    links = Links.within(settings.joints, skeleton, may_bend=may_bend, touched=touched)
    check_size(len(links) - 1, len(shot.frames) - shot.lead_in)
    body, air = ArticulatedBody.of(links, tree, touched), Airflow(shot)
    rate = step_rate(body, boxes, shot.fps)

    stepper = Stepper(body, feet[0], turns[0])
    pulls = [pull._replace(point=tree.stance @ pull.point) for pull in tree.pulls]
    constraints = Constraints(body, replace(shot, colliders=colliders), pulls, rate)
    constraints.watch(stepper.pose, feet, boxes, lookup, settings.ground)

    def loads(time: float) -> Loads:
        foot, turn = shot.at(feet, time), nearest_rotations(shot.at(turns, time))
        pose = stepper.pose
        points = foot + pose.head + turned(pose.rotation, body.arm[:, 1])
        # The tree's own travel makes a wind. Its swinging only slips through that.
        earlier = time - 1 / rate
        carried = foot - shot.at(feet, earlier) + links.head @ (turn - shot.at(turns, earlier)).T
        velocity, drag = air.felt(points, carried * rate, time)
        pushes = partial(constraints.pushes, foot, time)
        trunk_gain, limb_gain = shot.at(tree.gains, time).clip(0)
        wind = carried * rate, velocity, drag, trunk_gain, limb_gain
        return Loads(foot, turn, *wind, pushes, constraints.gives_way)

    def step(number: int) -> Floats:
        stepper.step(1 / rate, loads(number / rate))
        return stepper.turn

    # Long steps lean the tree into the first wind without setting it swinging.
    for _ in range(SETTLING_STEPS if settings.pre_roll else 0):
        stepper.step(0.3 / body.hertz, now := loads(shot.times[0]))
        stepper.come_to_rest(now.foot)
    # Steps fall at the same times for every frame rate.
    first = ceil(shot.times[0] * rate - 1e-6)
    states = between_steps(stepper.turn, map(step, count(first + 1)), shot.times * rate - first)
    joints = np.empty((len(shot.frames), len(links), 3), np.float32)
    for row, turn in enumerate(states):
        joints[row] = turn
        progress(row / len(joints))
    if settings.loop:
        _close_loop(joints, shot)
    rotation, head = _posed(links, joints[shot.lead_in :])
    clip = Clip(links.head, rotation, head, shot.fps, shot.frames[shot.lead_in], settings.loop)
    moves = (np.array([head.min(axis=0), head.max(axis=0)]) - links.head)[:, links.after]
    # A node also turns about its link's head, in the bake or in the sway.
    moves += np.multiply.outer([-1, 1], norm(skeleton.position - links.head[links.after]))[
        ..., None
    ]
    ranks = _baked_ranks(links, touched_stems(skeleton, boxes, tree.pulls, moves), tree.pulls)
    return Bake(tree.stance, links.before, links.after, ranks, clip)


def _baked_ranks(links: Links, touched: Bools, pulls: list[Pull]) -> Ints:
    """Stems that got no joint keep their sway, unless it might take them into a collider. So do
    sprays, but for those that a guide holds."""
    skeleton, link = links.skeleton, links.after
    is_jointed = np.isin(np.arange(skeleton.stems), links.stem[1:])
    # All that rides on one jointless stem must agree about its sway.
    first = tops(np.where(is_jointed | is_jointed[skeleton.parent], -1, skeleton.parent))
    is_baked = is_jointed | np.isin(first, first[touched])
    ranks = np.minimum(links.level[link] + 1, STEM_JOINTS) * (link > 0)
    ranks[is_baked[skeleton.stem]] = STEM_JOINTS
    held = joint_places(skeleton, np.array([pull.site for pull in pulls]))
    ranks[held.astype(np.int64)] = STEM_JOINTS + 1
    return ranks


def _close_loop(joints: Floats, shot: Shot) -> None:
    """The last frames become those that led up to the first. Blending turns keeps every length."""
    blend = min(floor(LOOP_BLEND * shot.fps), (len(joints) - shot.lead_in) // 2)
    share = smoothstep(0, blend, np.arange(1.0, blend + 1))[:, None, None]
    joints[-blend:] = mix(joints[-blend:], joints[shot.lead_in - blend : shot.lead_in], share)


def _posed(links: Links, joints: Floats) -> tuple[Floats, Floats]:
    """A Clip's rotations and heads."""
    rotation, head = np.empty((*joints.shape[:2], 4), np.float32), np.empty_like(joints)
    for row, turn in enumerate(joints):
        pose = links.pose(matrices_of_turns(turn.astype(float)), np.eye(3))
        rotation[row], head[row] = quaternions_of(pose.rotation), pose.head
    return continuous(rotation), head
