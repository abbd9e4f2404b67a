"""A clipped hedge, grown from the outside in.

The tips of its sprays are spread over its faces. Those that lie together share a twig, twigs share
a limb, and each limb grows from the nearest of a row of stems.
"""

from dataclasses import replace

import numpy as np

from ...core import keys
from ...core.arrays import (
    TAU,
    UP,
    Floats,
    Ints,
    across,
    cross,
    dot,
    mix,
    norm,
    path_length,
    sideways,
    unit,
)
from ...core.groups import cell_numbers, extreme_by, least_by, mean_by
from ...core.polylines import along, distances
from ...errors import AcronError, TooLargeError
from ...skeleton import Organs, Skeleton, StemKind
from ..species.form import Shape
from ..species.traits import Traits
from .assembly import assemble
from .crown import height_at_age
from .foliage import cross_section
from .girth import pipe_radii
from .handwork import Handwork
from .shoots import Shoots
from .solid import Solid, swept
from .terrain import Terrain

MAX_SPRAYS = 120_000
LOWEST = 0.1
"""Metres."""
TWIG_CELL, LIMB_CELL, STEM_GAP = 0.8, 2.4, 2.7
"""In spray lengths: the patch of a face that a twig and a limb serve, and the gap between stems."""
TWIG_DEPTH, LIMB_DEPTH = 0.36, 0.8
"""In spray lengths: how far inside the faces they end."""
SEGMENTS = (6, 2, 1)
"""In a stem, a limb and a twig."""
SPREAD_GIRTH = 2.5
"""A stem is at least as stout as one that is so many times as tall as its limbs reach."""
LONGEST_CROOK = 0.1
"""Metres. A longer one could take its stem out through a face."""
AIMS = 6
"""The twigs that a spray tries."""
INNER = 0.2
"""The share of the sprays that stay behind the others, and keep the light from showing through."""
SHORTEST_STEP = 0.15
"""Of the width. A line's points that are closer would only crumple the faces."""
OVERHANG = 1.0
"""In spray lengths. What is this much further from the ground than the lowest part, as an arch is,
has no stem of its own."""


def grow_hedge(traits: Traits, key: keys.Keys, handwork: Handwork) -> Skeleton:
    """It fills its envelope, or else follows its strokes, or else runs along X."""
    shape, ground = traits.shape, handwork.site.ground
    if handwork.envelope:
        lines, solid = [], Solid(handwork.envelope.triangles)
        least = float(np.ptp(solid.triangles, axis=(0, 1)).min())
    else:
        width, top_width, height = _cross_section(shape)
        lines = _lines(shape, handwork, ground, SHORTEST_STEP * width)
        solid = Solid(np.vstack([swept(line, width, top_width, height) for line in lines]))
        least = min(width, height)
    # A low hedge has smaller sprays, or they would be all that shows.
    size = min(traits.sprays.size, 0.6 * least)
    tip, outwards = _spray_tips(traits, solid, size, key, ground)

    twig, twig_cube, twig_end = _patches(tip, outwards, TWIG_CELL * size, TWIG_DEPTH * size)
    limb, limb_cube, limb_end = _patches(tip, outwards, LIMB_CELL * size, LIMB_DEPTH * size)
    twig_key, limb_key = keys.derive(key, "twig", twig_cube), keys.derive(key, "limb", limb_cube)
    twig_end += across(keys.vectors(twig_key, "end"), mean_by(twig, outwards)) * (0.12 * size)
    feet = _feet_along(lines, STEM_GAP * size) if lines else _feet_under(limb_end, size, ground)
    stems, limbs = _frame(traits, solid, feet, limb_end, limb_key, key)
    # A twig's cell lies within one of a limb's.
    parent = limb[np.unique(twig, return_index=True)[1]]
    is_out = ~solid.holds(twig_end)  # At a peak, there is less room than a twig's depth.
    twig_end[is_out] = (twig_end + limb_end[parent])[is_out] / 2
    twigs = _shoots(limb_end[parent], twig_end, twig_key, 2, 0.0, parent, np.ones(len(parent)))

    skeleton = assemble(generations := [stems, limbs, twigs])
    kind = np.where(skeleton.level == 2, StemKind.CLIPPED, StemKind.WOOD).astype(np.int8)
    skeleton = replace(skeleton, radius=pipe_radii(skeleton, traits, generations), kind=kind)
    return _with_sprays(skeleton, traits, tip, outwards, twig, size, key)


def _cross_section(shape: Shape) -> tuple[float, float, float]:
    """Metres: the width at the foot and at the top, and the height. Shears keep an old hedge to
    its size."""
    height = height_at_age(replace(shape, age=min(shape.age, 1), woodland=0))
    height = max(height, LOWEST)
    width = shape.hedge_width * (height / shape.height) ** 0.5
    return width, max(width - 2 * height * np.tan(np.radians(shape.batter)), 0.3 * width), height


def _lines(shape: Shape, handwork: Handwork, ground: Terrain, step: float) -> list[Floats]:
    """(points, 3) each: where the hedge meets the ground."""
    if not handwork.strokes:
        points = int(shape.hedge_length) + 2 if ground.heights.any() else 2
        line = np.outer(np.linspace(-0.5, 0.5, points), (shape.hedge_length, 0, 0))
        return [line + np.outer(ground.height(line), UP)]
    lines = []
    for _, stroke in sorted(handwork.strokes.items()):
        run = distances(stroke[:, :2])
        if run[-1] >= 2 * step:
            kept = np.unique(run[run < run[-1] - step] // step, return_index=True)[1]
            lines.append(stroke[np.append(kept, -1)])
    if not lines:
        raise AcronError("Seen from above, the drawing has no length. Draw along the ground.")
    return lines


def _spray_tips(
    traits: Traits, solid: Solid, size: float, key: keys.Keys, ground: Terrain
) -> tuple[Floats, Floats]:
    """(sprays, 3) points on the faces that show, and their normals."""
    spacing = traits.sprays.spacing * size / traits.sprays.size
    count = max(int(solid.area * traits.shape.density / spacing**2), AIMS)
    if count > MAX_SPRAYS:
        raise TooLargeError(
            f"This hedge would have {count:,} sprays of leaves, and the limit is {MAX_SPRAYS:,}. "
            "Make it in shorter parts, or space its sprays further apart."
        )
    tip, outwards = solid.surface(count, key)
    shows = (outwards[:, 2] > -0.9) | (tip[:, 2] > ground.height(tip) + size)
    if not shows.any():
        raise AcronError("The hedge's shape is too thin to fill.")
    return tip[shows], outwards[shows]


def _patches(tip: Floats, outwards: Floats, side: float, depth: float) -> tuple[Ints, Ints, Floats]:
    """Each tip's patch; and for each patch its `_cube`, and a point so deep behind its tips."""
    cubes, patch = np.unique(_cube(tip, side), return_inverse=True)
    inside = mean_by(patch, tip) - depth * mean_by(patch, outwards)
    return patch, cubes, inside


def _cube(points: Floats, side: float) -> Ints:
    """(n,) a number for each one's cube, which outlasts changes elsewhere in the hedge."""
    # The odd shift keeps a face that lies on a round figure out of two cubes at once.
    return cell_numbers(np.floor((points + 0.0137) / side).astype(np.int64))


def _feet_along(lines: list[Floats], gap: float) -> Floats:
    feet = []
    for line in lines:
        run = distances(line)
        count = max(round(run[-1] / gap), 1)
        places = (np.arange(count) + 0.5) * run[-1] / count
        feet.append(along(run, line, places))
    return np.vstack(feet)


def _feet_under(ends: Floats, size: float, ground: Terrain) -> Floats:
    """A stem for each column of limbs that comes down near the ground."""
    low, extent = ends.min(axis=0), np.maximum(np.ptp(ends, axis=0), 1e-6)
    columns = np.maximum(np.rint(extent / (1.3 * STEM_GAP * size)), 1)
    place = (ends - low) / extent * columns * (0.999, 0.999, 0)
    column = np.unique(_cube(np.floor(place), 1.0), return_inverse=True)[1]
    lowest = ends[least_by(column, ends[:, 2], column.max() + 1), 2]
    is_low = ends[:, 2] < lowest[column] + size / 2
    feet = mean_by(column[is_low], ends[is_low])
    lift = lowest - ground.height(feet)
    feet[:, 2] = ground.height(feet) + np.minimum(lift - size, 0)
    rooted: Floats = feet[lift < max(lift.min(), 0) + OVERHANG * size]
    return rooted


def _frame(
    traits: Traits, solid: Solid, feet: Floats, ends: Floats, limb_key: keys.Keys, key: keys.Keys
) -> tuple[Shoots, Shoots]:
    """The stems, and the limbs that rise from them to these ends."""
    nearest = (dot(feet[:, :2], feet[:, :2]) / 2 - ends[:, :2] @ feet[:, :2].T).argmin(axis=1)
    used, stem = np.unique(nearest, return_inverse=True)
    feet, reach = feet[used], ends - feet[nearest]
    rise = reach[:, 2] - norm(reach[:, :2]) / np.tan(np.radians(min(traits.limbs.angle, 90)))
    height = np.full(len(feet), 1e-2)
    np.maximum.at(height, stem, np.maximum(rise, 0.5 * reach[:, 2]))
    # A low stem is as stout as its spread calls for, or a gale would lay its limbs over.
    vigour = np.maximum(height, SPREAD_GIRTH * extreme_by(stem, norm(reach[:, :2]), len(feet)))
    # Each ends well inside, though it may serve a peak that stands to one side.
    shares = np.linspace(0.05, 1.4, 28)
    is_inside = solid.holds(
        (feet[:, None] + np.outer(height, shares)[..., None] * UP).reshape(-1, 3)
    )
    height *= ((is_inside.reshape(len(feet), -1) * shares).max(axis=1) / shares[-1]).clip(0.05)
    key, parent = keys.derive(key, "stem", used), np.full(len(feet), -1)
    gnarl = traits.shape.gnarl * np.array([traits.trunk.gnarl, traits.limbs.gnarl])
    stems = _shoots(feet, feet + np.outer(height, UP), key, 0, gnarl[0], parent, 0 * height)
    along = np.clip(rise / height[stem], 0.03, 1)
    limbs = _shoots(stems.at(stem, along)[0], ends, limb_key, 1, gnarl[1], stem, along)
    return replace(stems, vigour=vigour), limbs


def _shoots(
    base: Floats, end: Floats, key: keys.Keys, level: int, gnarl: float, parent: Ints, along: Floats
) -> Shoots:
    """Crooked between their ends."""
    node = np.arange(SEGMENTS[level] + 1)
    share, end = node[:, None] / node[-1], end + 1e-3 * UP * (norm(end - base) < 1e-3)[:, None]
    crooks = keys.vectors(keys.derive(key[:, None], "crook", node), "way") * np.sin(np.pi * share)
    path = mix(base[:, None], end[:, None], share)
    path += crooks * (gnarl * np.minimum(norm(end - base) / node[-1], LONGEST_CROOK))[:, None, None]
    return Shoots(path, key, parent, along, 0 * base, path_length(path))


def _with_sprays(
    skeleton: Skeleton,
    traits: Traits,
    tip: Floats,
    outwards: Floats,
    twig: Ints,
    size: float,
    key: keys.Keys,
) -> Skeleton:
    """Each reaches its tip from a twig about its own length away, and so lies along the face."""
    key, rows = keys.derive(key, "spray", np.arange(len(tip))), np.arange(len(tip))
    turn = TAU * (keys.uniform(key, "aim")[:, None] + np.arange(AIMS) / AIMS)[..., None]
    side = sideways(outwards)[:, None]
    aims = tip[:, None] + size * (
        side * np.cos(turn) + cross(outwards[:, None], side) * np.sin(turn)
    )
    cubes, aimed = np.unique(_cube(tip, TWIG_CELL * size)), _cube(aims, TWIG_CELL * size)
    found = np.searchsorted(cubes, aimed).clip(0, len(cubes) - 1)
    found = np.where(cubes[found] == aimed, found, twig[:, None]) + skeleton.generations[2][0]
    site = skeleton.tip[found] - 0.1 * keys.uniform(key, "place")[:, None]
    bases = skeleton.point_at(site.ravel()).reshape(aims.shape)
    misfit = np.abs(norm(tip[:, None] - bases) / size - 1)
    # Shoots grow upwards for choice.
    misfit += 0.25 * (bases[..., 2] - tip[:, None, 2]) / size
    best = (misfit + 0.3 * keys.uniform(key[:, None], "luck", np.arange(AIMS))).argmin(axis=1)
    site, base = site[rows, best], bases[rows, best]

    shagginess = traits.shape.shagginess
    proud = shagginess * 1.2 * keys.uniform(key, "growth") ** 5 + 0.06
    proud -= (keys.uniform(key, "inner") < INNER) * 1.5 * TWIG_DEPTH
    reach = tip + outwards * (proud * size)[:, None] - base
    length, direction = np.clip(norm(reach), 0.6 * size, 1.3 * size), unit(reach)
    facing = outwards + 0.25 * UP + (0.2 + 0.5 * shagginess) * keys.vectors(key, "facing")
    mass = length**2 * (traits.sprays.load * cross_section(skeleton) / (length**2).sum())
    normal = unit(across(facing, direction))
    return skeleton.bearing(Organs(site, direction, normal, length, mass, key))
