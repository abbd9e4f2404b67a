"""From a Skeleton to one mesh, bound to the wind."""

from collections.abc import Mapping
from copy import copy
from dataclasses import dataclass, replace
from functools import partial
from typing import ClassVar, Self

from ...core.arrays import Floats
from ...core.keeping import kept
from ...core.threads import meanwhile
from ...errors import ParameterError, TooLargeError, suggestion
from ...skeleton import Organs, Skeleton, resample
from ...wind import Columns, Gains, make_columns
from ...wind.columns import card_frequency
from ...wind.frequencies import rod_frequency, stem_frequencies
from ..growth.terrain import Terrain
from ..layers.meshing import Shown, make_layer, plan_layers
from ..layers.shapes import OwnLayers
from ..species.layers import Flowers, Fruit
from ..species.traits import Traits
from ..year.dating import dated
from .bark import make_bark
from .bole import OwnBark
from .builder import MeshBuilder, TreeMesh
from .canopy import Canopy, OwnOrgan, making_up_for, opaque_share, plan_canopy, spray_frames
from .cover import cover_triangles, make_cover
from .detail import (
    BUDGETS,
    FEWEST_TRIANGLES,
    SMALLEST_FINE,
    Resolution,
    lower_budgets,
    tube_resolution,
)
from .sprays import make_sprays
from .tubes import make_tubes, silhouette

MAX_VERTICES = 5_000_000
FOLIAGE_SHARE = 0.6
"""Of a triangle budget, at most."""


@dataclass(init=False, eq=False)
class TreeMesher:
    """Meshes the skeletons of one species at one detail, and knows their frequencies.

    Its trees look real. `styles` has the meshers of the other looks.
    """

    traits: Traits
    budget: int
    """Triangles at most. 0 is no limit."""
    own_leaf: OwnOrgan
    own_bark: OwnBark
    terrain: Terrain
    own_layers: OwnLayers

    budgets: ClassVar[Mapping[str, int]] = BUDGETS
    fewest_triangles, ends_in_impostor = FEWEST_TRIANGLES, True

    def __init__(
        self,
        traits: Traits,
        detail: str | int = "GAME",
        own_leaf: OwnOrgan | None = None,
        own_bark: OwnBark | None = None,
        terrain: Terrain | None = None,
        own_layers: OwnLayers | None = None,
    ) -> None:
        """`detail` is MOBILE, GAME or FILM, or a number of triangles."""
        if isinstance(detail, str) and detail not in BUDGETS:
            raise ParameterError(f"No detail is named '{detail}'. {suggestion(detail, BUDGETS)}")
        if not isinstance(detail, str) and not self.fewest_triangles <= detail <= MAX_VERTICES:
            raise ParameterError(
                f"A budget must be {self.fewest_triangles} to {MAX_VERTICES:,} triangles "
                "in this style."
            )
        self.traits, self.own_leaf = traits, own_leaf or OwnOrgan()
        self.own_bark, self.terrain = own_bark or OwnBark(), terrain or Terrain()
        self.own_layers = own_layers or {}
        self.budget = self.budgets[detail] if isinstance(detail, str) else detail

    beam_frequency = staticmethod(rod_frequency)

    def lower_budgets(self, triangles: int) -> list[int]:
        """Those of the mesh levels that follow one of so many triangles."""
        return lower_budgets(triangles)

    def branch_frequencies(self, skeleton: Skeleton) -> Floats:
        """(stems,) Hz, the trunk first."""
        wood = self.traits.wind
        return kept(stem_frequencies)(skeleton, wood.wood_stiffness, wood.wood_density)

    def flutter_frequency(self, size: float) -> float:
        """Hz of a leaf card `size` metres long."""
        if not size > 0:
            raise ParameterError(f"A card's size is {size!r}, but must be above 0 m.")
        return float(card_frequency(size, self.traits.wind.leaf_flutter))

    def columns(self, skeleton: Skeleton, mesh: TreeMesh) -> Columns:
        """The wind columns of each vertex."""
        frequencies = self.branch_frequencies(skeleton)
        by_part = make_columns(mesh.binding, skeleton, frequencies, self.traits.wind, Gains())
        return by_part.take(mesh.surface.part)

    def centre_lines(self, skeleton: Skeleton) -> tuple[Skeleton, Floats]:
        """The stems as the mesh has them, and the sites that their nodes came from."""
        _, rest, leafy = self._after_layers(skeleton)
        return resample(skeleton, rest._plan(leafy)[1].segments)

    def mesh(self, skeleton: Skeleton) -> TreeMesh:
        layers, rest, leafy = self._after_layers(skeleton)
        work, plain = type(rest)._pieces, replace(self.traits, flowers=Flowers(), fruit=Fruit())
        # Flowers and fruit seldom change the rest. A fine mesh is too large to keep.
        if layers and 0 < self.budget < SMALLEST_FINE and plain.season == self.traits.season:
            work, rest.traits = kept(work), plain
        builder, pieces = work(rest, leafy)
        clusters = [piece for layer in layers for piece in make_layer(builder, layer)]
        return dated([*pieces, *clusters], builder, self.traits, is_styled=False)

    def _after_layers(self, skeleton: Skeleton) -> tuple[list[Shown], Self, Skeleton]:
        """The flowers and fruit, and a mesher and a skeleton for what they leave."""
        layers, rest = plan_layers(self.traits, self.own_layers, skeleton, self.budget), copy(self)
        rest.budget = self.budget and self.budget - sum(layer.triangles for layer in layers)
        return layers, rest, skeleton.bearing(skeleton.organs.leaves)

    def _pieces(self, skeleton: Skeleton) -> tuple[MeshBuilder, list[TreeMesh]]:
        """The wood and the foliage, and what they were built from. Each style has its own."""
        canopy, (sides, segments, is_fine, bark_triangles) = self._plan(skeleton)
        self._check_size(canopy, bark_triangles)

        reduced, source = resample(skeleton, segments)
        sides = sides[skeleton.stem_at(source[reduced.base])]
        lost_wood = silhouette(skeleton) - silhouette(reduced, sides)
        fill = opaque_share(self.traits, self.own_leaf)
        canopy = making_up_for(canopy, skeleton.organs, lost_wood, fill)
        leaves, axes = spray_frames(canopy, skeleton, reduced)
        builder = MeshBuilder(self.traits, skeleton, reduced, source)

        def foliage() -> list[TreeMesh]:
            turns = canopy.turns(leaves)
            return [make_sprays(builder, one, leaves.take(rows), axes[rows]) for one, rows in turns]

        with meanwhile(foliage, is_fine) as sprays:
            tubes = make_tubes(reduced, sides, is_fine, self.traits, self.terrain, self.own_bark)
            with meanwhile(partial(make_bark, builder, tubes, self.own_bark), is_fine) as bark:
                cover = make_cover(builder, tubes.boles, self.budget)
        return builder, [bark.result(), *sprays.result(), *cover]

    def _plan(self, skeleton: Skeleton) -> tuple[Canopy, Resolution]:
        budget = self.budget and self.budget - cover_triangles(self.traits, skeleton, self.budget)
        for_foliage = int(budget * FOLIAGE_SHARE)
        canopy = plan_canopy(self.traits, self.own_leaf, skeleton.organs, for_foliage)
        wood = skeleton.bearing(Organs.none())
        return canopy, kept(tube_resolution)(wood, budget and budget - canopy.triangles)

    def _check_size(self, canopy: Canopy, bark_triangles: int) -> None:
        if (vertices := canopy.vertices + bark_triangles // 2) > MAX_VERTICES:
            raise TooLargeError(
                f"This tree would have {vertices:,} vertices, and the limit is {MAX_VERTICES:,}. "
                "Lower its detail or density, or space its sprays further apart."
            )
        if self.budget and canopy.triangles + bark_triangles > self.budget:
            raise TooLargeError(
                f"This tree's trunks alone overrun a budget of {self.budget:,} triangles. "
                "Raise the budget, or grow fewer trunks."
            )
