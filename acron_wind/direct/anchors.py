"""The points that guides hold: how far apart they are, and the nudges that land them exactly."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ..core.arrays import Floats, Ints, norm, sum_by
from ..core.triangles import blended
from .shell import Shell

NUDGE_REACH = 0.2
"""As a share of the mesh's size."""


class Anchors(NamedTuple):
    corners: Ints
    """(guides, corners) the vertices that each is a blend of: on a plain mesh, a triangle's."""
    weights: Floats
    """(guides, corners)"""

    def blend(self, at_corners: Floats) -> Floats:
        """(guides, ...) from (guides, corners, ...)."""
        return blended(self.weights, at_corners)


@dataclass(frozen=True)
class AnchorReach:
    apart: Floats
    """(guides, guides) along the surface."""
    reach: list[tuple[Ints, Floats]]
    """For each guide, the points that its nudge moves, and its weight on them."""
    to_nudges: Floats
    """(guides, guides) from how far each anchor must move, to the nudges that move them so."""

    def spread(self, nudges: Floats, onto: Floats) -> None:
        """Add (guides, ...) to (points, ...)."""
        for (moved, weight), nudge in zip(self.reach, nudges, strict=True):
            onto[moved] += np.multiply.outer(weight, nudge)


def anchor_reach(shell: Shell, anchors: Anchors, progress: Callable[[float], None]) -> AnchorReach:
    """The anchors' corners are the shell's points."""
    count, reach, apart = len(anchors.corners), [], []
    place = anchors.blend(shell.position[anchors.corners])
    claims = np.zeros(len(shell.position))
    for guide, corners in enumerate(anchors.corners):
        progress(guide / count)
        lead = norm(shell.position[corners] - place[guide])
        distance, _ = shell.paths.from_sources(corners, lead)
        apart.append(anchors.blend(distance[anchors.corners]))
        # On a coarse mesh, the anchor's own corners may be far off, and must still move.
        radius = max(NUDGE_REACH, 2 * lead @ anchors.weights[guide])
        moved = np.flatnonzero(distance < radius)
        share = distance[moved] / radius
        claim = ((1 - share) / (share + 1e-4)) ** 2
        claims[moved] += claim
        reach.append((moved, claim * (1 - share**2) ** 3))
    # Shepard's weights never overshoot, however close two guides are.
    reach = [(moved, weight / claims[moved]) for moved, weight in reach]
    effect = np.empty((count, count))
    for guide, (moved, weight) in enumerate(reach):
        effect[:, guide] = anchors.blend(sum_by(moved, weight, len(claims))[anchors.corners])

    # The way by an anchor's corners is a detour, as long as its way to itself.
    around = np.reshape(apart, (count, count))
    around = (around + around.T - around.diagonal() - around.diagonal()[:, None]) / 2
    around = np.maximum(around, norm(place[:, None] - place))
    return AnchorReach(around, reach, np.linalg.pinv(effect, 0.02))
