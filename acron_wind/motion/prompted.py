"""A mesh that moves as the learned model says, with its guides landed and its stretch limited."""

from collections.abc import Callable

import numpy as np

from ..arrays import Floats, norm
from .body import make_body
from .fitting import fit
from .learned.model import Model
from .learned.proxy import Proxy
from .settings import Prompting
from .splines import through
from .takes import Direction, Puppet, Take
from .timing import played, stretched

LIVELY = 0.02
"""Guides that move less than this, in the model's ±0.9, are pins."""
MISS_REACH = 0.35
"""As a share of the mesh's size."""


def imagine(
    model: Model,
    meant: Floats,
    settings: Prompting,
    job: Direction,
    progress: Callable[[float], None] = lambda _share: None,
) -> Take:
    """`meant` is what the model has understood of the prompt."""
    puppet, frames, sizes = Puppet(job, progress), len(job.offsets), model.net.sizes
    skin, nodes = puppet.skin, len(puppet.skin.centre)
    proxy, scale = Proxy.of(puppet.shell, skin, sizes.tokens)
    corners, weights = puppet.anchors.corners, puppet.anchors.weights
    guided = skin.cell[corners[np.arange(len(corners)), weights.argmax(axis=1)]]
    if norm(puppet.offsets).max(initial=0) * scale > LIVELY:
        paths = through(np.linspace(0, 1, frames), puppet.offsets, np.linspace(0, 1, sizes.frames))
        motion = model.generate(proxy, meant, job.seed, guided, paths * scale)
        offsets = stretched(motion[:, :nodes] / scale, frames, job.fps)
    else:
        # Pins say nothing of the motion, so they only hold what the prompt alone gives.
        motion = model.generate(proxy, meant, job.seed) * bool(meant.any())
        offsets = played(motion[:, :nodes] / scale, frames, job.fps, settings)
    progress(0.45)
    offsets += _towards_guides(puppet, puppet.offsets - offsets[:, guided])

    body = make_body(puppet.shell, skin, 8 ** (2 * job.response.stiffness - 1))
    adjacency, places = proxy.adjacency[:nodes, :nodes], skin.centre + offsets
    transforms = fit(puppet, body, adjacency, places, lambda share: progress(0.5 + 0.4 * share))
    return puppet.take(transforms - skin.rest)


def _towards_guides(puppet: Puppet, misses: Floats) -> Floats:
    """(frames, nodes, 3) what the model has missed of the guides, spread by Shepard's weights."""
    weight = (norm(puppet.skin.centre[:, None] - puppet.start) + 0.01) ** -3.0
    spread: Floats = weight / (weight.sum(axis=1, keepdims=True) + MISS_REACH**-3) @ misses
    return spread
