"""A mesh that moves as the learned model says, with its guides landed and its stretch limited."""

from collections.abc import Callable

import numpy as np

from ..arrays import Floats, norm
from .body import make_body
from .carriage import carry
from .fitting import fit
from .learned.model import Model
from .learned.proxy import Proxy
from .settings import Prompting
from .splines import through
from .takes import Direction, Puppet, Take
from .timing import played, stretched

LIVELY, FAR = 0.01, 0.6
"""Guides that move less than the first are pins, and past the second the model knows nothing."""
MISS_REACH = 0.35
"""These three are shares of the mesh's size."""
END_BAND, NEARLY_STILL = 0.02, 0.7
"""Shares of its height, and of its mean motion."""


def imagine(
    model: Model,
    meant: Floats,
    settings: Prompting,
    job: Direction,
    progress: Callable[[float], None] = lambda _share: None,
) -> Take:
    """`meant` is what the model has understood of the prompt."""
    puppet, frames, sizes = Puppet(job, progress), len(job.offsets), model.net.sizes
    skin, nodes, targets = puppet.skin, len(puppet.skin.centre), puppet.start + puppet.offsets
    proxy, scale = Proxy.of(puppet.shell, skin, sizes.tokens)
    body = make_body(puppet.shell, skin, 8 ** (2 * job.response.stiffness - 1))
    corners, weights = puppet.anchors.corners, puppet.anchors.weights
    guided = skin.cell[corners[np.arange(len(corners)), weights.argmax(axis=1)]]

    # Guides that travel carry the body, and the model sees what is left of them.
    if travels := norm(puppet.offsets).max(initial=0) > FAR:
        apart, hold = puppet.around.apart, job.response.hold
        rotation, shift = carry(skin.centre, body.mass, targets, apart, hold, job.fps)
    else:
        rotation, shift = np.eye(3)[None], np.zeros((1, 3))
    own = (targets - shift[:, None]) @ rotation.swapaxes(1, 2) - puppet.start

    if norm(own).max(initial=0) > LIVELY and not (travels and meant.any()):
        paths = through(np.linspace(0, 1, frames), own, np.linspace(0, 1, sizes.frames))
        motion = model.generate(proxy, meant, job.seed, guided, paths * scale)
        offsets = stretched(motion[:, :nodes] / scale, frames, job.fps, settings.loop)
    else:
        # Pins say nothing of the motion, so they only hold what the prompt alone gives.
        motion = model.generate(proxy, meant, job.seed) * bool(meant.any())
        offsets = played(motion[:, :nodes] / scale, frames, job.fps, settings)
    progress(0.45)
    offsets += _towards_guides(puppet, own - offsets[:, guided])

    places = (skin.centre + offsets) @ rotation + shift[:, None]
    adjacency = proxy.adjacency[:nodes, :nodes]
    transforms = fit(puppet, body, adjacency, places, lambda share: progress(0.5 + 0.4 * share))
    change = transforms - skin.rest
    return puppet.take(change if len(guided) else _planted(puppet, change))


def _planted(puppet: Puppet, change: Floats) -> Floats:
    """A foot or a top that the model leaves nearly still is made quite still, or it would skate."""
    height, usual = puppet.shell.position[:, 2], norm(change[:, :, 0]).mean()
    for depth in (height - height.min(), height.max() - height):
        end = np.flatnonzero(depth <= END_BAND * np.ptp(height))
        middle = puppet.skin.rows(end[:: len(end) // 200 + 1]).mean(axis=0)
        slip: Floats = middle @ change.reshape(len(change), -1, 3)
        if norm(slip).mean() < NEARLY_STILL * usual:
            return change - slip[:, None, None] * [[1], [0], [0], [0]]
    return change


def _towards_guides(puppet: Puppet, misses: Floats) -> Floats:
    """(frames, nodes, 3) what the model has missed of the guides, spread by Shepard's weights."""
    weight = (norm(puppet.skin.centre[:, None] - puppet.start) + 0.01) ** -3.0
    spread: Floats = weight / (weight.sum(axis=1, keepdims=True) + MISS_REACH**-3) @ misses
    return spread
