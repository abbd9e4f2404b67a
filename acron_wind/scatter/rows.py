"""Plants at even steps along lines, for avenues, orchards and hedgerows."""

import numpy as np

from ..core import keys
from ..core.arrays import Floats, norm, unit
from ..core.polylines import along, distances, mitres
from ..errors import AcronError
from .candidates import on_lattice
from .discs import first_come, is_clear, overlaps
from .plan import Plan, Seedlings, turn_of
from .settings import MOST_TREES


def in_rows(plan: Plan) -> Seedlings:
    """Each step is keyed by its number from the start of its row. The rules leave gaps."""
    key, place = _steps(plan)
    rows, spots = plan.ground.under(place)
    key, kinds, stem = key[rows], range(len(plan.kinds)), plan.measure("stem")
    size = plan.size_of(key)
    suits = plan.suitability(spots, stem.max() * size, kinds)
    # A race, so that one kind's share or rules hand over only that kind's places.
    pace = suits * [[kind.share] for kind in plan.kinds]
    wait = np.array([-np.log1p(-keys.uniform(key, "kind", kind.key)) for kind in plan.kinds])
    kind = np.argmax(pace / (wait + 1e-12), axis=0)
    variant = keys.uniform(key, "variant") * np.bincount(plan.kind_of)[kind]
    prototype = np.searchsorted(plan.kind_of, kind) + variant.astype(np.int64)
    spacing = np.array(plan.settings.spacing)
    plants = Seedlings(
        spots.position, spots.triangle, prototype, turn_of(key), size, np.array(0.0), spacing
    )
    stays = keys.uniform(key, "gap") < (suits * (pace > 0)).max(axis=0)
    for layer, stems in enumerate(plan.stems):
        stays &= is_clear(plants.discs(stem), stems) | (plan.layer_of[prototype] != layer)
    plants = plants.take(stays)
    later, earlier = overlaps(plants.discs(stem), plants.discs(stem))
    return plants.take(first_come(len(plants), later[earlier < later], earlier[earlier < later]))


def _steps(plan: Plan) -> tuple[keys.Keys, Floats]:
    settings, seed = plan.rows, keys.from_seed(plan.settings.seed)
    found: list[tuple[keys.Keys, Floats]] = [(seed[:0], np.empty((0, 2)))]
    total = 0
    for number, line in enumerate(plan.lines or ()):
        line = line[np.append(True, norm(np.diff(line, axis=0)) > 1e-6)]
        for row in range(settings.rows if len(line) > 1 else 0):
            left = mitres(unit(np.diff(line, axis=0)) @ [[0, 1], [-1, 0]], _is_loop(line))
            path = line + left * (row - (settings.rows - 1) / 2) * settings.row_gap
            run = distances(path)
            count, step = int(run[-1] / settings.row_step + 1e-4) + 1, settings.row_step
            if _is_loop(line):
                count = max(round(run[-1] / step), 1)
                step = run[-1] / count
            if (total := total + count) > MOST_TREES:
                raise AcronError(f"The rows would hold over {MOST_TREES:,} plants. Raise Row Step.")
            index = np.arange(count)
            key = keys.derive(keys.derive(keys.derive(seed, "line", number), "row", row), "", index)
            place = along(run, path, index * step)
            stray = keys.vectors(key, "stray")[:, :2] * settings.row_jitter * step / 2
            found.append((key, on_lattice(place + stray)))
    key, place = map(np.concatenate, zip(*found, strict=True))
    return key, place


def _is_loop(line: Floats) -> bool:
    return bool(norm(line[0] - line[-1]) < 1e-6)
