"""Which contacts would break the wood.

A keyed collider goes on whatever is in its way, and wood here never breaks. So it must let a stem
through instead, or one that caught in a fork would draw the whole tree like a bow.
"""

import numpy as np

from ..core.arrays import Bools, Floats, cross, dot, norm
from ..core.rotations import turned
from ..rig import Pose
from ..rig.links import Links
from .articulation import LineSprings

BLAME = 0.5
"""A contact is to blame if it bends a joint with this share of the hardest one's torque. Twigs are
then still brushed aside while a limb gives way."""


def overbending(links: Links, pose: Pose, bend: Floats, pushes: LineSprings) -> Bools:
    """(pushes,) those that force a joint between them and the ground further past its safe bend.
    `bend` is (links, 3) each joint's turn over that."""
    paths = [pushes.link]
    while paths[-1].any():
        paths.append(links.parent[paths[-1]])
    joint = np.array(paths)
    axis = turned(pose.rotation[links.parent], bend)[joint]
    force = pushes.normal * (pushes.stiffness * -pushes.gap)[:, None]
    torque = dot(cross(pushes.point - pose.head[joint], force), axis)
    hardest = np.zeros(len(links))
    np.maximum.at(hardest, joint, torque)
    is_to_blame: Bools = ((norm(axis) > 1) & (torque > BLAME * hardest[joint])).any(axis=0)
    return is_to_blame
