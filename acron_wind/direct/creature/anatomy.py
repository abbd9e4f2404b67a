"""The one plan of bones that every creature has a part of.

A creature faces -Y, with its own left at +X, and its lowest point at Z = 0.
"""

from typing import NamedTuple, Self

import numpy as np

from ...core.arrays import Bools, Floats, Ints, norm, ragged, starts

PAIRS = ("hind", "third", "second", "fore", "wing")
"""A biped's arms are its fore pair. An insect adds the second, and a spider the third too.
Flippers and a fish's side fins are wings."""
_TRUNK = {"spine": (3, 0), "neck": (2, 2), "head": (1, 4), "tail": (6, 0)}
_LIMBS = {
    f"{pair}.{side}": (3, parent)
    for pair, parent in zip(PAIRS, (0, 1, 1, 2, 2), strict=True)
    for side in "LR"
}
"""Each chain's count of bones, and the bone that it grows from."""

CHAINS = (*_TRUNK, *_LIMBS)
SPINE, NECK, HEAD, TAIL = range(len(_TRUNK))
_COUNT, _GROWS_FROM = np.array([*(_TRUNK | _LIMBS).values()]).T
FIRST: Ints = starts(_COUNT)[:-1]
LAST: Ints = FIRST + _COUNT - 1
"""(chains,) bones."""
CHAIN_OF, RANK = ragged(_COUNT)
BONES = len(CHAIN_OF)
PARENT: Ints = np.where(RANK == 0, _GROWS_FROM[CHAIN_OF], np.arange(BONES) - 1)
"""The first bone of the spine starts between the hips, and is its own parent."""
IS_LIMB: Bools = np.arange(len(CHAINS)) >= len(_TRUNK)
OTHER_CHAIN: Ints = np.arange(len(CHAINS)) ^ IS_LIMB
OTHER_BONE: Ints = FIRST[OTHER_CHAIN[CHAIN_OF]] + RANK
MIRROR, FORWARDS = np.array([-1.0, 1, 1]), np.array([0.0, -1, 0])
BELOW: Bools = np.linalg.matrix_power(np.eye(BONES) + np.eye(BONES)[PARENT], BONES) > 0
"""(bones, bones) whether the first is the second, or hangs from it."""


def chains_of(*names: str) -> Ints:
    """A pair's name gives its left and then its right."""
    return np.array([n for n, chain in enumerate(CHAINS) if {chain, chain[:-2]} & {*names}], int)


def among(chains: Ints) -> Bools:
    """(chains,) whether each is one of these."""
    return np.isin(np.arange(len(CHAINS)), chains)


def bones_of(chain: int) -> slice:
    return slice(FIRST[chain], LAST[chain] + 1)


class Anatomy(NamedTuple):
    """One creature at rest. Each has a spine, a neck and a head, however short.

    A limb's bones are the upper, the lower, and the foot or hand. A foot ends on the ground under
    its ball or hoof, a head at the nose, and a tail, hand or wing at its end. With no legs, the
    spine starts half way along the body.
    """

    start: Floats
    end: Floats
    """(bones, 3). Within a chain, each starts where the last ends."""
    girth: Floats
    """(bones,) the flesh's mean distance from each."""
    has: Bools
    """(chains,)"""
    stands: Bools
    """(chains,) which are legs that it walks on."""

    @classmethod
    def of(cls, joints: dict[str, Floats], legs: tuple[str, ...] = ()) -> Self:
        """From (bones + 1, 3) for each chain that it has, and the pairs that it walks on."""
        start, end = np.zeros((2, BONES, 3)) + joints["spine"][0]
        for name, line in joints.items():
            bones = bones_of(CHAINS.index(name))
            start[bones], end[bones] = line[:-1], line[1:]
        stands = among(chains_of(*legs))
        return cls(start, end, np.zeros(BONES), np.isin(CHAINS, list(joints)), stands)

    @property
    def legs(self) -> Ints:
        """Chains, from the hind pair forwards, left and then right."""
        return np.flatnonzero(self.stands)

    @property
    def bones(self) -> Ints:
        """Those that it has."""
        return np.flatnonzero(self.has[CHAIN_OF])

    @property
    def bone_lengths(self) -> Floats:
        return norm(self.end - self.start)

    @property
    def lengths(self) -> Floats:
        """(chains,)"""
        lengths: Floats = np.add.reduceat(self.bone_lengths, FIRST)
        return lengths

    def mirrored(self) -> Self:
        start, end = (joints[OTHER_BONE] * MIRROR for joints in (self.start, self.end))
        chains = self.has[OTHER_CHAIN], self.stands[OTHER_CHAIN]
        return type(self)(start, end, self.girth[OTHER_BONE], *chains)
