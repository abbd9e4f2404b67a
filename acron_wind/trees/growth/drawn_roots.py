"""Roots that the artist has drawn."""

import numpy as np

from ...core import keys
from ...core.arrays import Floats, along_paths, norm, path_length
from ...skeleton import Skeleton, StemKind
from .drawing import nearest_first, root_strokes
from .grafting import grafted

SEGMENTS = 20
STOUTEST, STOUTNESS, TIP = 0.5, 0.11, 0.1
"""A root's first radius is at most the first share of its parent's, and the second of its own
length. It ends at the third share of that."""
SHOULDER = 0.6
"""In a trunk's radii: how far up it a root starts at least, so that it joins above the ground."""
_PLACES = 16
"""Tried on each segment, for where a root joins."""


def root_radii(parent_radius: float, distance: Floats) -> Floats:
    """At these metres along a root. It narrows fast as it leaves the foot, and slowly after."""
    share = distance / distance[-1]
    taper = 0.5 * (1 - share) + 0.5 * np.exp(-4 * share)
    first = min(STOUTEST * parent_radius, STOUTNESS * float(distance[-1]))
    radii: Floats = first * (TIP + (1 - TIP) * taper)
    return radii


def with_drawn_roots(skeleton: Skeleton, strokes: dict[int, Floats]) -> Skeleton:
    """One by one, the stroke with an end nearest to a foot, or to a root, joins that."""
    waiting, along = root_strokes(strokes), np.linspace(0, 1, SEGMENTS + 1)
    if not waiting:
        return skeleton
    ends = np.stack([stroke.points[[0, -1]] for stroke in waiting])
    gap, fork = np.full(ends.shape[:2], np.inf), np.zeros(ends.shape[:2])

    def offer(site: Floats) -> None:
        gaps = norm(ends[:, :, None] - skeleton.point_at(site))
        gaps -= skeleton.sample(skeleton.radius, site)
        is_nearer = gaps.min(axis=2) < gap
        gap[is_nearer], fork[is_nearer] = (
            gaps.min(axis=2)[is_nearer],
            site[gaps.argmin(2)][is_nearer],
        )

    for trunk in skeleton.generations[0]:
        heights = skeleton.radius[skeleton.base[trunk]] * np.linspace(SHOULDER, 3, _PLACES)
        offer(skeleton.site_at(np.full(_PLACES, trunk), heights))
    for row, end in nearest_first(gap):
        site = fork[row, [end]]
        path = waiting[row].points[None, :: 1 - 2 * end]
        path = along_paths(path, along[None])
        path += (skeleton.point_at(site) - path[0, 0]) * (1 - along[:, None]) ** 4
        radius = root_radii(skeleton.sample(skeleton.radius, site)[0], along * path_length(path))
        key = keys.derive(skeleton.key[:1], "drawn root", np.array([waiting[row].number]))
        skeleton = grafted(skeleton, path, radius[None], site, key, StemKind.ROOT)
        # Not to its first part, or roots that leave the foot together would join each other.
        offer(skeleton.base[-1] + np.linspace(0.25, 0.9, _PLACES) * SEGMENTS)
    return skeleton
