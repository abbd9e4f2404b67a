"""From polygon soup to a Skeleton, with each vertex bound to it.

After Zhao and Barbič, "Interactive Authoring of Simulation-Ready Plants" (2013): find the pieces,
then which grows on which. Here that needs no hand work, and gives beams in place of voxels.
"""

from typing import NamedTuple

import numpy as np

from ..core.arrays import Floats, Ints, edge_lengths, sides
from ..core.groups import least_by
from ..core.threads import Progress
from ..errors import AcronError
from ..skeleton import Skeleton
from ..trees import Species
from ..wind import Binding, Gains, Wind, make_columns, stem_frequencies, sway_offsets
from .binding import bind, matched_sites, node_freedom, with_roots
from .frame import Frame, find_frame
from .ground import find_pots, with_soil
from .hanging import hang
from .loading import as_modelled, find_foliage, loaded
from .props import find_bars, find_lattices, find_stakes, tied_freedom, tied_stems
from .search import Nearest
from .sorting import Kind, sort_pieces
from .soup import Pieces, Soup
from .stacks import fuse_stacks
from .threaded import with_midribs, with_tiers
from .tuning import soft_paces, tuned

MOST_STRAIN = 0.075
"""Of all but the worst 0.7% of a plant's edges, in a 12 m/s wind."""
MOST_LEAN, TALL = 0.05, 5.0
"""The compliance of a trunk 1 m tall. It falls with the square root of the height, up to the
second. A trunk that had more would be blown over in a gale, as though it were uprooted."""


class Recovered(NamedTuple):
    skeleton: Skeleton
    freedom: Floats
    """(nodes, 3) the share of each mode that the artist has not held still."""
    binding: Binding
    part: Ints
    """(vertices,) each one's row of the binding."""
    species: Species
    """What it was loaded as."""


def recover(
    soup: Soup,
    species: Species,
    nearest: Nearest,
    curves: Skeleton | None = None,
    finer: Recovered | None = None,
    progress: Progress = lambda _share: None,
    is_new: bool = False,
) -> Recovered:
    """The stems come from the plant's `curves` or a `finer` level of detail, if it has them.

    If it `is_new` to the wind, the species is first fitted to its foliage.
    """
    pieces, weld = Pieces.of(soup)
    pieces = fuse_stacks(pieces, nearest)
    pieces = with_soil(pieces, is_pot := find_pots(pieces), nearest)
    progress(0.15)
    is_prop = find_lattices(pieces, bars := find_bars(pieces), nearest)
    kind = sort_pieces(pieces, is_pot | is_prop, finer is not None, nearest)
    progress(0.25)
    frame, known = _frame(pieces, kind, nearest), finer.skeleton if finer else curves
    progress(0.6)
    if (is_stake := find_stakes(pieces, kind, bars, frame, nearest)).any():
        kind[is_stake] = Kind.FIXED
        frame = _frame(pieces, kind, nearest)
    hung = hang(pieces, kind, known or frame.skeleton, nearest)
    progress(0.85)
    frame, site = frame.without_shoots(hung.site * (known is None))
    match = matched_sites(frame.skeleton, known, nearest) if known else None
    hung = hung if known else hung._replace(site=site)
    is_laden = frame.are_laden(site)

    if finer:
        skeleton, freedom = finer.skeleton, finer.freedom
    else:
        skeleton = known or frame.skeleton
        foliage = find_foliage(pieces, kind, frame, hung, match)
        species = as_modelled(species, skeleton, foliage) if is_new else species
        pace = np.zeros(known.stems) if known else soft_paces(frame, pieces, kind, is_laden)
        is_tied = tied_stems(skeleton, pieces, is_prop | is_stake, nearest)
        skeleton = loaded(skeleton, foliage, not pace.all(), species)
        skeleton = tuned(skeleton, pace, is_tied, species.wind)
        skeleton = skeleton if pieces.is_root.any() else with_roots(skeleton)
        freedom = node_freedom(skeleton, pieces, frame, match) * tied_freedom(skeleton, is_tied)
    progress(0.95)
    binding, row = bind(pieces, kind, frame, hung, skeleton, freedom, match, is_laden)

    # Vertices in one place take one row, and so stay together. Loose ones go with a neighbour.
    point = least_by(pieces.weld, kind[pieces.piece] * 1.0, weld.max() + 1)[weld]
    if len(loose := np.flatnonzero(point < 0)):
        point[loose] = nearest(pieces.position, soup.position[loose], 1)[:, 0]
    if not (np.isfinite(binding.free).all() and np.isfinite(skeleton.radius).all()):
        raise AcronError("has no stems that could be found. Mark its wood and its root.")
    return Recovered(skeleton, freedom, binding, row[point], species)


def _frame(pieces: Pieces, kind: Ints, nearest: Nearest) -> Frame:
    frame = with_tiers(find_frame(pieces, kind, nearest), pieces, kind, nearest)
    return with_midribs(frame, pieces, kind, nearest)


def gentlest_gains(soup: Soup, plant: Recovered) -> Gains:
    """A solid crown or a welded fork stretches as its stems part, so those must part less."""
    triangles = soup.triangles[:: len(soup.triangles) // 2000 + 1]
    # In the order of their rows, so that those of one ring or leaf are worked out once.
    vertices = np.unique(triangles)
    vertices = vertices[np.argsort(plant.part[vertices], kind="stable")]
    number = np.zeros(len(soup.position), np.int64)
    number[vertices] = np.arange(len(vertices))
    position, edges, wood = soup.position[vertices], sides(number[triangles]), plant.species.wind
    edges = edges[edge_lengths(position, edges) > 1e-6]
    hertz = stem_frequencies(plant.skeleton, wood.wood_stiffness, wood.wood_density)
    binding = plant.binding.take(plant.part[vertices])
    columns = make_columns(binding, plant.skeleton, hertz, wood, Gains())
    rest, strain = edge_lengths(position, edges), np.zeros(len(edges))
    for turn in range(8):
        wind = Wind(speed=12, direction=turn * 2.4, flutter=0)
        moved = position + sway_offsets(position, columns, wind, 3.7 * turn)
        strain = np.maximum(strain, np.abs(edge_lengths(moved, edges) / rest - 1))
    gain = round(float(np.clip(MOST_STRAIN / max(np.quantile(strain, 0.993), 1e-9), 0.3, 1)), 2)
    most = MOST_LEAN / np.sqrt(np.minimum(np.ptp(soup.position[:, 2]), TALL))
    lean = columns.joints.compliance[binding.is_bark, 0].max(initial=0) if columns.joints else 0
    trunk_gain = round(float(np.clip(most / max(lean, 1e-9), 0.3, gain)), 2)
    return Gains(trunk_gain=trunk_gain, limb_gain=gain)
