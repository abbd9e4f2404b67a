"""From a Skeleton to one mesh, bound to the wind."""

from dataclasses import dataclass, replace

import numpy as np

from .. import keys
from ..arrays import Floats, Ints, mix, smoothstep, unit
from ..errors import ParameterError, TooLargeError, suggestion
from ..skeleton import Leaves, Skeleton, resample, reseat
from ..wind import Binding, Columns, Gains, bend_weights, make_columns, twig_weights
from ..wind.binding import CARD_FLUTTER
from ..wind.columns import card_frequency
from ..wind.frequencies import rod_frequency, stem_frequencies
from .canopy import OwnLeaf, plan_canopy, spray_frames
from .detail import BUDGETS, FEWEST_TRIANGLES, tube_resolution, tube_triangles
from .light import Light
from .surface import Surface
from .templates import Template
from .textures import linear
from .textures.atlas import leaf_tones
from .traits import Traits
from .tubes import make_tubes

MAX_VERTICES = 5_000_000
FOLIAGE_SHARE = 0.6
"""Of a triangle budget, at most."""


@dataclass(frozen=True)
class TreeMesh:
    surface: Surface
    binding: Binding
    """A row for each of the surface's parts."""
    tint: Floats
    """(parts, 3) linear factors on the texture's colour: shade within the crown, and variety."""

    @classmethod
    def join(cls, pieces: list["TreeMesh"]) -> "TreeMesh":
        return cls(
            Surface.join([piece.surface for piece in pieces]),
            Binding.join([piece.binding for piece in pieces]),
            np.concatenate([piece.tint for piece in pieces], dtype=np.float32),
        )


class TreeMesher:
    """Meshes the skeletons of one species at one detail, and knows their frequencies."""

    def __init__(
        self, traits: Traits, detail: str | int = "GAME", own_leaf: OwnLeaf | None = None
    ) -> None:
        """`detail` is MOBILE, GAME or FILM, or a number of triangles."""
        if isinstance(detail, str) and detail not in BUDGETS:
            raise ParameterError(f"No detail is named '{detail}'. {suggestion(detail, BUDGETS)}")
        if not isinstance(detail, str) and not FEWEST_TRIANGLES <= detail <= MAX_VERTICES:
            raise ParameterError(
                f"A budget must be {FEWEST_TRIANGLES} to {MAX_VERTICES:,} triangles."
            )
        self.traits, self.own_leaf = traits, own_leaf or OwnLeaf()
        self.budget = BUDGETS[detail] if isinstance(detail, str) else detail

    @staticmethod
    def beam_frequency(
        length: float, radius: float, stiffness_gpa: float, density: float, tip_mass: float = 0.0
    ) -> float:
        """Hz of a uniform rod clamped at one end. Metres, GPa, kg/m³ and kg."""
        return rod_frequency(length, radius, stiffness_gpa, density, tip_mass)

    def branch_frequencies(self, skeleton: Skeleton) -> Floats:
        """(stems,) Hz, the trunk first."""
        wood = self.traits.wind
        return stem_frequencies(skeleton, wood.wood_stiffness, wood.wood_density)

    def flutter_frequency(self, size: float) -> float:
        """Hz of a leaf card `size` metres long."""
        if not size > 0:
            raise ParameterError(f"A card's size is {size!r}, but must be above 0 m.")
        return float(card_frequency(size, self.traits.wind.leaf_flutter))

    def columns(self, skeleton: Skeleton, mesh: TreeMesh) -> Columns:
        """The wind columns of each vertex."""
        frequencies = self.branch_frequencies(skeleton)
        by_part = make_columns(mesh.binding, skeleton, frequencies, self.traits.wind, Gains())
        return Columns(*(column.take(mesh.surface.part, axis=0) for column in by_part))

    def mesh(self, skeleton: Skeleton) -> TreeMesh:
        canopy = plan_canopy(
            self.traits, self.own_leaf, skeleton.leaves, int(self.budget * FOLIAGE_SHARE)
        )
        sides, segments = tube_resolution(skeleton, self.budget and self.budget - canopy.triangles)
        vertices = canopy.vertices + tube_triangles(skeleton, sides, segments) // 2
        if vertices > MAX_VERTICES:
            raise TooLargeError(
                f"This tree would have {vertices:,} vertices, and the limit is {MAX_VERTICES:,}. "
                "Lower its detail or density, or space its sprays further apart."
            )

        triangles = canopy.triangles + tube_triangles(skeleton, sides, segments)
        if self.budget and triangles > self.budget:
            raise TooLargeError(
                f"This tree's trunks alone overrun a budget of {self.budget:,} triangles. "
                "Raise the budget, or grow fewer trunks."
            )

        reduced, source = resample(skeleton, segments)
        leaves, axes = spray_frames(canopy, skeleton, reduced)
        dresser = _Dresser(self.traits, skeleton, reduced, source)
        pieces = [dresser.bark(sides)]
        turn = (keys.uniform(leaves.key, "template") * len(canopy.templates)).astype(np.int64)
        for index, template in enumerate(canopy.templates):
            pieces.append(dresser.sprays(template, leaves[turn == index], axes[turn == index]))
        return TreeMesh.join(pieces)


class _Dresser:
    """Puts bark and foliage on a reduced skeleton, with the full one's weights and shade."""

    def __init__(self, traits: Traits, full: Skeleton, reduced: Skeleton, source: Floats) -> None:
        self.traits = traits
        self.skeleton = reduced
        self.full_stem = full.stem_at(source[reduced.base])
        self.weights = reseat(reduced, full.sample(bend_weights(full), source))
        leaves = full.leaves
        foliage = (
            full.sample(full.position, leaves.site) + leaves.direction * leaves.size[:, None] / 2
        )
        self.light = Light(foliage if len(leaves) else full.position)
        self.shadiness = 0.25 if traits.season == "BARE" else 1.0
        self.tree_tone = leaf_tones(full.key[:1], traits.season) ** 1.2

    def bark(self, sides: Ints) -> TreeMesh:
        skeleton, traits = self.skeleton, self.traits
        surface, rings = make_tubes(
            skeleton, sides[self.full_stem], traits.trunk.flare, traits.bark.tile
        )
        nothing = np.zeros(len(rings.site))
        binding = Binding(
            stem=self.full_stem[rings.stem],
            bend=skeleton.sample(self.weights, rings.site),
            anchor=skeleton.position[skeleton.base[rings.stem]],
            flutter=skeleton.sample(twig_weights(skeleton), rings.site),
            card=nothing,
            detune=nothing,
        )
        light, _ = self.light.at(skeleton.sample(skeleton.position, rings.site))
        girth = skeleton.sample(skeleton.radius, rings.site) / skeleton.radius.max()
        youth = smoothstep(0.3, 0.06, girth)[:, None]
        tint = mix(1.0, linear(traits.bark.young_colour), youth) * self._shade(light)[:, None]
        lift = rings.distance / skeleton.radius[skeleton.base[rings.stem]]
        foot = smoothstep(7.0, 0.0, lift) * (skeleton.level[rings.stem] == 0)
        tint *= mix(1.0, linear(traits.bark.foot_colour), foot[:, None])
        return TreeMesh(surface, binding, tint)

    def sprays(self, template: Template, leaves: Leaves, axes: Floats) -> TreeMesh:
        skeleton = self.skeleton
        origin = skeleton.sample(skeleton.position, leaves.site)
        surface = template.surface.copies(origin, axes)
        light, outwards = self.light.at(origin + axes[:, 1] / 2)
        parts, is_leaf = len(template.card), template.card > 0

        # Normals that follow the crown shade it as one body, not as so many flat cards.
        normal = surface.normal.reshape(len(leaves), len(template.surface.part), 3)
        normal += (outwards * leaves.size[:, None] * (1.5 if parts == 1 else 0.5))[:, None]

        key = keys.derive(leaves.key[:, None], "part", np.arange(parts)).ravel()
        tone = leaf_tones(leaves.key, self.traits.season) ** 1.6 * self.tree_tone * 0.9
        tint = np.where(is_leaf[:, None], tone[:, None], linear(self.traits.bark.young_colour))
        tint *= self._shade(light)[:, None, None]
        detune = keys.uniform(key, "detune")
        tint = tint.reshape(-1, 3) * (1.12 - 0.24 * detune[:, None])
        binding = Binding(
            stem=self.full_stem[skeleton.stem_at(leaves.site)].repeat(parts),
            bend=skeleton.sample(self.weights, leaves.site).repeat(parts, axis=0),
            anchor=(template.anchor @ axes + origin[:, None]).reshape(-1, 3),
            flutter=np.tile(is_leaf * CARD_FLUTTER, len(leaves)),
            card=np.outer(leaves.size, template.card).ravel(),
            detune=detune,
        )
        return TreeMesh(replace(surface, normal=unit(surface.normal)), binding, tint.clip(0, 1))

    def _shade(self, light: Floats) -> Floats:
        return 1 - 0.45 * self.shadiness * smoothstep(0.75, 0.1, light)
