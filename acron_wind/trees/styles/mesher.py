"""What the stylised meshers share."""

from copy import copy

import numpy as np

from ...core.arrays import Floats
from ...skeleton import Skeleton
from ..layers.bearing import layers_of
from ..meshing.builder import TreeMesh
from ..meshing.detail import well_below
from ..meshing.mesher import TreeMesher
from ..year.dating import dated
from .dots import FACES, count_dots, in_blossom, make_dots

DOTS_SHARE = 0.25
"""Of a budget, at most."""


class StyledMesher(TreeMesher):
    level_budgets: tuple[int, ...]

    def lower_budgets(self, triangles: int) -> list[int]:
        return well_below(self.level_budgets, triangles)

    def mesh(self, skeleton: Skeleton) -> TreeMesh:
        rest, layers = copy(self), layers_of(traits := in_blossom(self.traits))
        allowance = int(DOTS_SHARE * self.budget / max(len(layers), 1))
        counts = {kind: count_dots(skeleton, kind, allowance) for kind in layers}
        rest.traits, rest.budget = traits, self.budget - len(FACES) * sum(counts.values())
        builder, pieces = rest._pieces(skeleton.bearing(skeleton.organs.leaves))
        plant = TreeMesh.join(pieces)
        dots = [make_dots(plant, skeleton, k, layers[k], n) for k, n in counts.items() if n]
        return dated([plant, *dots], builder, self.traits, is_styled=True)

    def centre_lines(self, skeleton: Skeleton) -> tuple[Skeleton, Floats]:
        """The whole skeleton, since the mesh has too few stems to stand for it."""
        return skeleton, np.arange(len(skeleton.stem), dtype=float)
