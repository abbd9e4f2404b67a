"""What a player bumps into."""

import numpy as np

from ...core.arrays import TAU, Floats
from ...core.spirals import compass
from ...skeleton import Skeleton, StemKind, ancestor_at

SIDES, RINGS = 8, 6
HEAD_HEIGHT = 2.5
_COMPASS = np.delete(np.indices((3, 3, 3)).reshape(3, -1) - 1, 13, axis=1)
"""(3, 26) to the faces, edges and corners of a cube."""


def solid_outlines(skeleton: Skeleton) -> list[Floats]:
    """(points, 3) for each convex hull. A hedge is solid to its faces, and as it may bend, each of
    its stems has one."""
    if not (len(sprays := skeleton.organs) and StemKind.CLIPPED in skeleton.kind):
        return [trunk_outline(skeleton)]
    bases, trunk = skeleton.point_at(sprays.site), ancestor_at(skeleton, 0)
    points = np.hstack([bases, bases + sprays.direction * sprays.size[:, None]])
    owner = trunk[skeleton.stem_at(sprays.site)]
    parts = (points[owner == stem].reshape(-1, 3) for stem in np.unique(owner))
    return [part[np.unique((part @ _COMPASS).argmax(axis=0))] for part in parts]


def trunk_outline(skeleton: Skeleton) -> Floats:
    """(points, 3) whose convex hull holds the trunks up to the first limb, and to head height."""
    trunks = np.flatnonzero((skeleton.level == 0) & ~skeleton.is_root)
    lowest_limb = skeleton.length.copy()
    limbs = np.flatnonzero(skeleton.is_limb)
    height = skeleton.sample(skeleton.distance, skeleton.fork[limbs])
    np.minimum.at(lowest_limb, skeleton.parent[limbs], height)
    top = np.maximum(lowest_limb[trunks], np.minimum(HEAD_HEIGHT, skeleton.length[trunks] / 2))
    site = skeleton.site_at(trunks.repeat(RINGS), np.outer(top, np.linspace(0, 1, RINGS)).ravel())
    angle = TAU * np.arange(SIDES) / SIDES
    ring = compass(angle) / np.cos(np.pi / SIDES)
    centre, radius = skeleton.point_at(site), skeleton.sample(skeleton.radius, site)
    outline: Floats = (centre[:, None] + ring * radius[:, None, None]).reshape(-1, 3)
    return outline
