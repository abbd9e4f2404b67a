"""The blades of fronds: two wings along each midrib, which bend with it and trail about it.

A wing is a run of *ribs*, the lines of vertices that go out from the midrib. It is torn into
*strips*, each of which hangs in its own way.
"""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from ....core import keys
from ....core.arrays import Floats, Ints, across, cross, mix, ragged, smoothstep, sum_by, unit
from ....core.surface import Surface
from ....core.tables import Table
from ....skeleton import OrganKind, Skeleton, ancestor_at
from ....wind import Binding
from ....wind.binding import CARD_FLUTTER
from ...textures import SPRAYS, tile_uv
from ...textures.fronds import LEAFLETS, PINNAE, STUB
from ..bole import Boles
from ..builder import MeshBuilder, TreeMesh
from ..slots import FOLIAGE
from ..sprays import MEAN_TINT
from .pieces import foremost, shade_at


class _Form(NamedTuple):
    strips: int
    """The most that a wing can part into."""
    tearing: float
    """The share of those partings that an old frond has."""
    lift: tuple[float, float]
    """Radians that a wing rises from the midrib at the greatest curl, when young and when old."""
    sag: float
    """Radians by which it has turned down at its edge."""
    stray: float
    """Radians that a strip may hang out of line."""
    spans: int
    """Faces across a wing, at most."""
    closing: float
    """The share of its ribs' angle that is left at the tip."""
    firmness: float
    """The length of the spray that it trails like, as a share of the blade's."""


FORMS = {
    "FROND": _Form(LEAFLETS, 1.0, (1.0, 0.6), 0.25, 0.3, 2, 0.3, 0.7),
    "PINNA": _Form(PINNAE, 1.0, (0.45, 0.05), 0.7, 0.2, 2, 0.7, 0.4),
    "PADDLE": _Form(28, 0.45, (1.0, 0.0), 1.0, 0.4, 4, 0.9, 0.25),
}
FEWEST_SEGMENTS, SMOOTH_SEGMENTS = 2, 14
TRIANGLES_A_METRE = 0.0027
"""The share of the blades' allowance that a metre of blade may take, so a small plant is cheap."""
ARCHED_TRIANGLES = 24
"""Any blade may take so many."""
AGED = np.array([1.0, 0.8, 0.55])
"""The tint of the oldest fronds."""


@dataclass(frozen=True)
class Blades(Table):
    stem: Ints
    start: Floats
    """Metres along it to the blade."""
    length: Floats
    right: Floats
    oldness: Floats
    key: keys.Keys

    @classmethod
    def of(cls, builder: MeshBuilder) -> Self:
        """On the trunks that the mesh has. Each is as long as the panels that are left of it."""
        skeleton, organs = builder.full, builder.full.organs
        stem, first, row = np.unique(
            skeleton.stem_at(organs.site), return_index=True, return_inverse=True
        )
        start = skeleton.sample(skeleton.distance, organs.site[first])
        length = np.minimum(sum_by(row, organs.size, len(stem)), skeleton.length[stem] - start)
        right = cross(organs.direction[first], organs.normal[first])
        # A frond sinks as it ages.
        fall = 1 - skeleton.tangent[skeleton.base[stem], 2]
        oldness = np.sqrt(fall / fall.max(initial=1e-6))
        is_borne = np.isin(ancestor_at(skeleton, 0)[stem], builder.full_stem)
        blades = cls(stem, start, length, right, oldness, skeleton.key[stem])
        return blades.take((length > 0) & is_borne)

    def boldest(self, count: int) -> Self:
        """So many, of which more are long."""
        return self.take(foremost(keys.uniform(self.key, "shown") / self.length**2, count))

    def frames(self, skeleton: Skeleton, along: Floats) -> tuple[Floats, Floats, Floats]:
        """The site at a share of the way along each, and its right and its forward there."""
        site = skeleton.site_at(self.stem, (self.start + self.length * along).clip(0))
        forward = skeleton.tangent_at(site)
        return site, unit(across(self.right, forward)), forward

    def binding(
        self, builder: MeshBuilder, site: Floats, way: Floats, looseness: Floats
    ) -> Binding:
        """For what reaches this `way` from each site, and flutters by that share of a card."""
        skeleton, form = builder.full, FORMS[builder.traits.leaf.outline]
        return Binding(
            stem=self.stem,
            site=site,
            free=np.ones_like(way),
            hinge=skeleton.point_at(site),
            heading=way * (form.firmness * self.length)[:, None],
            anchor=skeleton.point_at(skeleton.site_at(self.stem, self.start + self.length / 2)),
            flutter=CARD_FLUTTER * looseness,
            card=self.length,
            detune=keys.uniform(self.key, "detune"),
            organ=np.array(OrganKind.LEAF, np.int8),
        )

    def tint(self, builder: MeshBuilder, points: Floats) -> Floats:
        """(blades, 3) at a point of each."""
        aged = smoothstep(0.75, 1.0, self.oldness) * keys.uniform(self.key, "aged")
        tone = MEAN_TINT * (1.12 - 0.24 * keys.uniform(self.key, "detune"))
        return mix(1.0, AGED, aged[:, None]) * tone[:, None] * shade_at(builder, points)


def make_wings(builder: MeshBuilder, _boles: Boles, triangles: int | None) -> list[TreeMesh]:
    form, blades, widen = FORMS[builder.traits.leaf.outline], Blades.of(builder), 1.0
    if not len(blades) or builder.traits.season == "BARE":
        return []
    segments, spans = form.strips, form.spans
    if triangles is not None:
        earned = max(TRIANGLES_A_METRE * triangles * blades.length.mean(), ARCHED_TRIANGLES)
        each = min(triangles / len(blades), earned)
        # A quad on each side of the midrib is four triangles, and the stalk takes one such row.
        quads = max(int(each / 4), FEWEST_SEGMENTS + 1)
        spans = int(np.clip(quads // (SMOOTH_SEGMENTS + 1), 1, spans))
        segments = quads // spans - 1
        segments = form.strips if segments >= form.strips else min(segments, SMOOTH_SEGMENTS)
        fitting = triangles // (4 * spans * (segments + 1))
        widen = min(max(len(blades) / max(fitting, 1), 1) ** 0.7, 2.5)
        blades = blades.boldest(fitting)
    return [_wings(builder, blades, segments, spans, widen)] if len(blades) else []


def _ribs(form: _Form, blades: Blades, segments: int) -> tuple[Ints, Ints, Ints, Ints]:
    """Each one's blade, its side (-1 or 1), its joint (-1 at the stalk's foot), and its strip.

    There are two at a tear.
    """
    blade, side, joint = np.mgrid[: len(blades), -1:2:2, -1 : segments + 1].reshape(3, -1)
    is_leafy = form.tearing == 1
    chance = float(segments == form.strips) if is_leafy else form.tearing * blades.oldness[blade]
    luck = keys.uniform(blades.key[blade], "tear", 2 * (joint + 1) + (side > 0))
    is_torn = (luck < chance) & (joint > 0) & (joint < segments)
    rib, copy = ragged(1 + is_torn)
    return blade[rib], side[rib], joint[rib], np.cumsum((joint[rib] < 0) | (copy > 0)) - 1


def _wings(
    builder: MeshBuilder, blades: Blades, segments: int, spans: int, widen: float
) -> TreeMesh:
    skeleton, leaf = builder.full, builder.traits.leaf
    form = FORMS[leaf.outline]
    blade, side, joint, strip = _ribs(form, blades, segments)
    on, along = blades.take(blade), joint.clip(0) / segments
    site, right, forward = on.frames(skeleton, np.where(joint < 0, -on.start / on.length, along))
    middle, up, outwards = skeleton.point_at(site), cross(right, forward), right * side[:, None]

    first = np.searchsorted(strip, strip)
    key = keys.derive(on.key, "strip", 2 * (joint[first] + 1) + (side > 0))
    twist = 0.6 * leaf.variety * keys.signed(on.key, "twist") * along * side
    lift = leaf.curl * mix(*form.lift, on.oldness) + twist
    lift += form.stray * keys.signed(key, "stray") * (joint[first] >= 0)
    pitch = lift[:, None] - leaf.curl * form.sag * (np.arange(spans) + 0.5) / spans
    angle = np.radians(leaf.angle) * mix(1.0, form.closing, along**3)
    # A torn strip draws in from its neighbours.
    if form.tearing < 1:
        is_first, is_last = (np.diff(strip, **{end: -1}) != 0 for end in ("prepend", "append"))
        angle += 0.12 * keys.uniform(key, "gap") * (1.0 * is_last - is_first) * (along % 1 > 0)
    way = outwards[:, None] * np.cos(pitch)[..., None] + up[:, None] * np.sin(pitch)[..., None]
    way = way * np.sin(angle)[:, None, None] + (forward * np.cos(angle)[:, None])[:, None]
    width = widen * leaf.spray_width * on.length / 2
    reach = np.pad(way.cumsum(axis=1), ((0, 0), (1, 0), (0, 0))) * (width / spans)[:, None, None]
    position = middle[:, None] + reach
    normal = unit(cross(way, forward[:, None]) * side[:, None, None])
    normal = np.concatenate([normal[:, :1], normal], axis=1)
    normal += 0.4 * builder.light.at(middle)[1][:, None]

    y = np.where(joint < 0, 0.3 * STUB, mix(0.9 * STUB, 0.999, along))
    x = np.outer(side, np.linspace(0, 0.499, spans + 1))
    uv = tile_uv(SPRAYS[0], np.column_stack([x.ravel(), y.repeat(spans + 1)]))
    vertex = np.arange(x.size).reshape(x.shape)
    rib = np.flatnonzero(strip[1:] == strip[:-1])
    near, far = vertex[rib], vertex[rib + 1]
    quads = np.dstack([near[:, :-1], near[:, 1:], far[:, 1:], far[:, :-1]])
    corners = np.where(side[rib, None, None] > 0, quads, quads[..., ::-1]).ravel()
    faces = len(corners) // 4
    # A rib is two parts: its end on the midrib, and the rest, which flutters.
    part = (2 * np.arange(len(x))[:, None] + (x != 0)).ravel()
    surface = Surface.of(
        position.reshape(-1, 3),
        unit(normal).reshape(-1, 3),
        part,
        corners,
        uv[corners],
        np.full(faces, 4),
        np.full(faces, FOLIAGE),
    )

    twice = np.arange(len(x)).repeat(2)
    looseness = np.outer(joint >= 0, (0, leaf.spray_width)).ravel()
    binding = on.take(twice).binding(builder, site[twice], unit(reach[twice, -1]), looseness)
    return TreeMesh.of(surface, binding, on.tint(builder, middle)[twice])
