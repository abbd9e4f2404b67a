"""A prevailing wind, which kills the buds that face it and trains the rest downwind."""

from dataclasses import replace

import numpy as np

from ...core.arrays import UP, Floats, across, dot, mix, smoothstep, unit
from ...core.spirals import compass
from ...skeleton import Organs, Skeleton, StemKind
from ..species.form import Shape
from .shoots import Shoots, midpoints

TRUNK_LEAN, TOP_BEND = 0.12, 1.1
"""The slopes that a trunk gets at its foot, and in addition at its top."""
BASE_SWEEP, TIP_SWEEP = 0.45, 2.0
"""The same for the other stems."""
WINDWARD_SHARE, LEEWARD_SHARE, LEADER_SHARE = 0.14, 1.1, 0.7
"""Of their lengths: what is left to limbs on each side, and at least to a leader."""
SHELTERED = 0.5
"""The share of both that branches and twigs get."""
ONSET = 1.6
"""Stems turn by the flagging to this power, so that a mild wind does little more than stunt."""
STREAMING = 0.9
"""How far the sprays turn downwind."""


def flagged(shoots: Shoots, shape: Shape, level: int) -> Shoots:
    if not shape.flagging or not len(shoots):
        return shoots
    downwind, t = _downwind(shape), midpoints(level)
    push = shape.flagging**ONSET * downwind
    if level == 0:
        return shoots.bent(push * (TRUNK_LEAN + TOP_BEND * t**2.5))
    facing = dot(unit((shoots.path[:, -1] - shoots.path[:, 0]) * (1, 1, 0)), downwind)
    share = mix(WINDWARD_SHARE, LEEWARD_SHARE, smoothstep(-0.7, 0.6, facing))
    share = np.where(shoots.is_leader, np.clip(share, LEADER_SHARE, 1), share)
    exposure = SHELTERED if level > 1 else 1
    sweep = mix(BASE_SWEEP, TIP_SWEEP, t) * np.where(shoots.is_leader[:, None, None], t**2, 1)
    # A stunted stem is too stiff to be turned right round.
    sweep *= np.sqrt(share)[:, None, None] * exposure
    return shoots.bent(push * sweep, share ** (shape.flagging * exposure))


def with_streaming_sprays(skeleton: Skeleton, shape: Shape) -> Skeleton:
    """Those that hang turn less, and the leaflets of a frond not at all."""
    if not shape.flagging:
        return skeleton
    sprays = skeleton.organs
    is_free = skeleton.kind[skeleton.stem_at(sprays.site)] != StemKind.FROND
    turn = STREAMING * shape.flagging * is_free * np.minimum(1.4 + dot(sprays.direction, UP), 1)
    return skeleton.bearing(turned(sprays, _downwind(shape) * turn[:, None]))


def turned(sprays: Organs, push: Floats) -> Organs:
    direction = unit(sprays.direction + push)
    return replace(sprays, direction=direction, normal=unit(across(sprays.normal, direction)))


def _downwind(shape: Shape) -> Floats:
    return compass(np.radians(np.array(shape.flag_direction)))
