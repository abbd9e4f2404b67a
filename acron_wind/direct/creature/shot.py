"""A creature's whole shot, from a request and the artist's guides to the take."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from ...core.arrays import UP, norm
from ...core.rotations import continuous, quaternions_of
from ...rig import Clip, Rig, Skin
from ..request import GAITS, ON_FOOT, STRIDING, Request
from ..settings import Prompting
from ..takes import GuidedMesh, Result
from .abilities import is_grounded
from .anatomy import CHAIN_OF, CHAINS, FIRST, FORWARDS, IS_LIMB, LAST, PARENT, RANK
from .flesh import Flesh
from .leading import Guides, balanced, from_rest, landed, landed_on_ground, led
from .model import CreatureModel
from .playing import Player
from .posing import Marks, Motion
from .rigging import Finding, Space
from .shapes import as_shapes

ROUTES = {"trunk": 0.08, "limb": 0.4, "leap": 0.3, "else": 1.3}
"""Shares of its size. Guides that all go so far are a route for the whole body."""
GLIDE = 0.5
"""How far a cycle takes what has no stride, when the prompt gives it a direction."""


def animate(
    model: CreatureModel,
    finding: Finding,
    request: Request,
    settings: Prompting,
    mesh: GuidedMesh,
    progress: Callable[[float], None],
) -> Result:
    job, space, flesh = mesh.job, finding.space, Flesh.of(model.rigger, finding, mesh.shell)
    progress(0.5)
    weight, point = mesh.anchors.blend(flesh.weight[mesh.anchors.corners]), space.inward(mesh.start)
    guides = Guides(weight, point, mesh.offsets @ space.turn / space.size)
    is_routed = _is_route(request, guides._replace(offsets=mesh.asked @ space.turn / space.size))
    request = _feasible(request, settings, guides, is_routed)
    player = Player(model.actor, flesh, request, settings, len(job.offsets), job.fps, job.seed)
    if is_routed:
        motion = _on_route(player, guides)
    else:
        motion = _guided(player, guides) if len(point) else _unguided(player, space)
    progress(0.7)
    lands = not is_routed or _is_towed(player)
    if job.is_skinned:
        take: Result = mesh.skinned(*_rigged(flesh, motion, space, job.fps), lands)
    else:
        take = as_shapes(mesh, flesh, motion, space, lands)
    if is_routed:
        note = player.route_advice(guides.route)
    else:
        note = "" if guides.are_moving else player.loop_advice
    return replace(take, understood=request.sentence, creature=finding.description, note=note)


def _is_route(request: Request, guides: Guides) -> bool:
    is_on_limb = IS_LIMB[guides.chain]
    least = np.where(is_on_limb, ROUTES["limb"], ROUTES["trunk"])
    if request.kind not in GAITS:
        least = np.where(~is_on_limb & (request.kind == "jump"), ROUTES["leap"], ROUTES["else"])
    way = guides.offsets * ((1 - UP) if request.kind in (*ON_FOOT, "jump") else 1)
    return bool(any(request) and len(least) and (norm(way).max(axis=0) > least).all())


def _feasible(request: Request, settings: Prompting, guides: Guides, is_routed: bool) -> Request:
    """Without the words that its guides or a loop overrule, so that the panel tells the truth."""
    stays = request.on_the_spot or settings.loop or len(guides.point)
    if stays and not request.is_reversed:
        request = request._replace(direction="")
    if guides.are_moving and (request.kind in STRIDING or not is_routed):
        request = request._replace(tempo="")
    return request._replace(on_the_spot=request.on_the_spot and not is_routed)


def _on_route(player: Player, guides: Guides) -> Motion:
    anatomy, start = player.flesh.anatomy, guides.point.mean(axis=0)
    if not _is_towed(player):
        # Wherever its guide is, it is led from its middle, and not from behind its hips.
        x, y, _ = anatomy.start[0]
        return player.along(
            Marks.on(anatomy, FIRST[:1], np.array([[x, min(start[1], y), 0]])), guides.route
        )
    leader = Marks.skinned(anatomy, guides.weight.mean(axis=0)[None], start[None])
    motion = player.eased(player.along(leader, guides.route))
    return motion._replace(shift=motion.shift + start + guides.route - leader.places(motion)[:, 0])


def _is_towed(player: Player) -> bool:
    """Whether its guide keeps exactly to a route. A walker's back and nose bob about theirs."""
    return not (player.stride or player.flesh.anatomy.stands.any())


def _guided(player: Player, guides: Guides) -> Motion:
    flesh, request = player.flesh, player.request
    if any(request) and not guides.are_moving:
        motion = player.eased(player.on_the_spot())
    else:
        asked = request._replace(gesture="", direction="") if request.kind else request
        motion = led(player.net, flesh, asked, guides, player.fps, player.seed)
        motion = player.with_gesture(motion) if asked.gesture != request.gesture else motion
        motion = from_rest(motion, player.fps, and_back=player.settings.loop)
        if any(request) and request.kind not in (*GAITS, "fall", "jump"):
            return balanced(flesh, motion, guides)
    is_on_ground = any(request) and is_grounded(flesh.anatomy, request.kind)
    return (
        landed_on_ground(flesh, motion, guides) if is_on_ground else landed(flesh, motion, guides)
    )


def _unguided(player: Player, space: Space) -> Motion:
    """Left and right are the world's, and it turns to go there. Forwards is its own."""
    request, anatomy = player.request, player.flesh.anatomy
    if request.on_the_spot or player.settings.loop or not (player.stride or request.direction):
        return player.on_the_spot()
    if player.stride and request.direction not in ("left", "right"):
        return player.ahead()
    ways = {"left": -space.turn[0], "right": space.turn[0], "backwards": -FORWARDS}
    way = player.cycles * (player.stride or GLIDE)
    route = np.outer(way, ways.get(request.direction, FORWARDS))
    return player.along(Marks.at_ends(anatomy, LAST[:1]), route)


def _rigged(flesh: Flesh, motion: Motion, space: Space, fps: float) -> tuple[Rig, Skin, Clip]:
    anatomy, bones = flesh.anatomy, flesh.anatomy.bones
    names = [_name(CHAINS[CHAIN_OF[bone]], RANK[bone]) for bone in bones]
    start, end = (space.outward(joints[bones]) for joints in (anatomy.start, anatomy.end))
    heads = space.outward(Marks.at_starts(anatomy).places(motion)[:, bones])
    rotation = continuous(quaternions_of(space.turn @ motion.rotation[:, bones] @ space.turn.T))
    joint, weight = flesh.skin
    skin = Skin(np.searchsorted(bones, joint).clip(max=len(bones) - 1), weight)
    return (
        Rig(names, np.searchsorted(bones, PARENT[bones]), start, end),
        skin,
        Clip(start, rotation, heads, fps),
    )


def _name(chain: str, rank: int) -> str:
    """Such as Hind2.L, which Blender can mirror."""
    part, dot, side = chain.partition(".")
    return f"{part.title()}{rank + 1}{dot}{side}"
