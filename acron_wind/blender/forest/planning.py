"""Reading the scene into a plan, which can then be worked out away from Blender's data."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from time import monotonic
from typing import cast

import numpy as np
from bpy.types import ID, Object

from ...core.arrays import Bools, Floats, norm, path_length
from ...core.digests import digest
from ...core.threads import Progress
from ...core.transforms import transformed
from ...errors import AcronError
from ...scatter.edges import inner_trees
from ...scatter.ground import Ground
from ...scatter.habitat import Habitat
from ...scatter.patch import Patch
from ...scatter.placement import HECTARE, Scattered, scatter
from ...scatter.plan import Figure, KindPlan, Plan
from ...scatter.settings import Reach, Rows, Rules, Scatter
from ..data.objects import active_scene, is_placed, mesh_of
from ..data.probes import awake
from ..data.units import scene_unit
from ..store.changes import is_dragged
from ..store.forest import ForestRecord
from ..store.forest_settings import ForestSettings, KindSettings
from ..store.properties import read_section
from ..store.settings import settings_of
from .ground import GroundReader, check_ground
from .history import History, Mooring, arrangement_digest, metre_of, upright
from .mix import figures_of, layer_of, open_count, title_of
from .neighbours import neighbours_of, stems_in_the_way
from .outlines import members_of, read_footprint, read_lines

DRAG_SECONDS = 1.0
"""Steps of a drag that are no further apart than this read the ground only once."""
SMALL_GROUND = 300_000
"""Triangles. A larger ground takes too much memory to keep from one scatter to the next."""

_recent: dict[str, tuple[float, GroundReader]] = {}


@dataclass
class ScatterJob:
    plan: Plan
    frame: Floats
    """(4, 4) from the plan's space to the forest's."""
    shift: Floats
    """(4, 4) how the ground has moved since the last scatter."""
    mooring: Mooring
    result: Scattered = field(init=False)
    is_inner: Bools = field(init=False)

    @property
    def expected(self) -> float:
        """About how many plants there will be, at most."""
        settings = self.plan.settings
        if self.plan.lines is not None:
            length = sum(float(path_length(line)) for line in self.plan.lines)
            return length / self.plan.rows.row_step * self.plan.rows.rows
        if settings.amount == "COUNT":
            return settings.count
        patch = self.plan.habitat.patch
        area = min(float(self.plan.ground.area.sum()), np.pi * patch.radius**2 if patch else np.inf)
        return settings.per_hectare * area / HECTARE

    @cached_property
    def digest(self) -> str:
        """Of all that its result depends on."""
        plan, settings = self.plan, self.plan.settings
        amount = settings.count if settings.amount == "COUNT" else settings.per_hectare
        parts: list[object] = [plan.ground.corners, plan.ground.altitude, self.mooring.world]
        parts += [replace(settings, count=1, per_hectare=0), plan.rows, *plan.stems]
        parts += [amount] if plan.lines is None else plan.lines
        parts += [(kind.figures, kind.share, kind.layer, kind.key) for kind in plan.kinds]
        for habitat in (plan.habitat, *(kind.habitat for kind in plan.kinds)):
            parts += [
                habitat.rules,
                habitat.painted,
                *(habitat.picture or ()),
                *(habitat.patch or ()),
            ]
            parts += [habitat.kept_off.corners, habitat.kept_off.reach] if habitat.kept_off else []
        return digest(*parts)

    def work(self, progress: Progress = lambda _share: None) -> None:
        """It touches none of Blender's data."""
        self.result = scatter(self.plan, progress)
        self.is_inner = inner_trees(self.plan, self.result.stand)


class Planner:
    """It reads the ground at once, so that it refuses before any prototype is grown."""

    def __init__(self, forest: Object, history: History) -> None:
        self._forest, self._history, self._values = forest, history, settings_of(forest).forest
        self._ground = check_ground(self._values.ground)
        if not any(kind.share for kind in self._values.kinds):
            raise AcronError("Every share in the mix is 0.")
        moved = _unplaced([forest, *neighbours_of(forest)])
        with awake([*moved, *(o for o in sources_of(self._values) if isinstance(o, Object))]):
            self._read_scene()

    def _read_scene(self) -> None:
        forest, history, values = self._forest, self._history, self._values
        self._mooring = Mooring.of(forest, self._ground)
        self._shift: Floats = np.eye(4)
        if history.mooring and self._ground == values.accepted.ground:
            self._shift = self._mooring.shift_since(history.mooring)
        is_first = not (history.mooring or len(history.stand.size))
        self._frame = self._mooring.ground if is_first else self._shift @ history.frame
        if is_first or np.linalg.cond(self._frame[:3, :3]) > 1e6:
            self._frame = upright(self._frame)
        # It keeps any stretch, mirror or tilt that was applied, so that no tree moves.
        self._frame[:3, :3] *= metre_of(forest) / norm(self._frame[:3, 2])
        if np.allclose(self._frame, history.frame, 1e-12, 1e-12):
            self._frame = history.frame
        self._from_world = np.linalg.inv(self._frame) @ np.linalg.pinv(self._mooring.world)
        self._reader = _reader(self._ground, self._from_world)
        self._habitat = self._read_habitat(values)
        self._kinds_habitats = [self._read_habitat(kind) for kind in values.kinds]

    def _read_habitat(self, group: ForestSettings | KindSettings) -> Habitat:
        rules, image, kept_off = read_section(group, Rules), group.density_image, group.keep_off
        return Habitat(
            rules,
            self._reader.painted(group.density_group) if group.density_group else None,
            self._reader.picture(image) if image else None,
            read_footprint(kept_off, self._ground, self._from_world, rules) if kept_off else None,
        )

    def job(self) -> ScatterJob:
        """By the prototypes that it has now."""
        values, history = self._values, self._history
        settings, key = read_section(values, Scatter), ForestRecord(mesh_of(self._forest)).key
        figures = [_figures_in_metres(kind) for kind in values.kinds]
        widest = max(max(f.stem, f.skirt) for each in figures for f in each)
        widest *= 1 + settings.size_variation

        def fitted(habitat: Habitat, figure: Figure, salt: int) -> Habitat:
            kept_off = habitat.kept_off and replace(habitat.kept_off, widest=widest)
            seed = int(digest(settings.seed, key, salt), 16)
            return replace(habitat, kept_off=kept_off, crown=2 * figure.room, seed=seed)

        kinds = [
            KindPlan(own, k.share, layer_of(k), fitted(habitat, own[0], k.key), title_of(k), k.key)
            for k, own, habitat in zip(values.kinds, figures, self._kinds_habitats, strict=True)
        ]
        count = sum(map(len, figures))
        heirs = history.heirs if history.heirs_digest == arrangement_digest(values) else None
        plan = Plan(
            self._reader.ground,
            kinds,
            settings,
            replace(fitted(self._habitat, figures[0][0], 0), patch=self._patch()),
            stems_in_the_way(self._forest, self._from_world),
            read_lines(values.row_curve, self._from_world) if values.row_curve else None,
            read_section(values, Rows),
            heirs._replace(prototype=heirs.prototype % count) if heirs else None,
            history.planted,
            key,
        )
        return ScatterJob(plan, self._frame, self._shift, self._mooring)

    def _patch(self) -> Patch | None:
        if not (centre := self._values.around):
            return None
        if not is_placed(centre):  # Without it, a lawn's density could fall on a whole valley.
            raise AcronError(f"'{centre.name}' has been deleted. Choose another object for Around.")
        place = transformed(self._from_world[:3], np.array([centre.matrix_world.translation]))
        return Patch(place[0, :2], read_section(self._values, Reach).reach)


def ground_under(forest: Object, frame: Floats) -> Ground:
    """In the space from which a (4, 4) `frame` leads to the forest's."""
    ground = check_ground(settings_of(forest).forest.ground)
    with awake([*_unplaced([forest]), ground]):
        from_world = np.linalg.pinv(frame) @ np.linalg.pinv(np.array(forest.matrix_world))
        return _reader(ground, from_world).ground


def _unplaced(forests: list[Object]) -> list[Object]:
    """A hidden forest is slow to evaluate, and only its place is needed."""
    return [obj for obj in forests if obj.matrix_world != obj.matrix_basis]


def sources_of(values: ForestSettings) -> set[ID | None]:
    """All that a plan is read from, but for the other forests."""
    groups: list[ForestSettings | KindSettings] = [values, *values.kinds]
    objects = [values.ground, values.row_curve, values.around]
    objects += [obj for g in groups if g.keep_off for obj, _ in members_of(g.keep_off)]
    found = [obj for obj in objects if obj and not ForestRecord.is_on(obj.data)]
    images = filter(None, (group.density_image for group in groups))
    return {*found, *(obj.data for obj in found if obj.data), *images}


def has_lost_a_source(values: ForestSettings) -> bool:
    """Whether an object, a vertex group or an image's file that it needs has gone."""
    if not is_placed(ground := values.ground):
        return True
    groups: list[ForestSettings | KindSettings] = [values, *values.kinds]
    sizes = [cast(tuple[int, int], g.density_image.size) for g in groups if g.density_image]
    return (
        not all(map(is_placed, filter(None, (values.row_curve, values.around))))
        or any(g.density_group and g.density_group not in ground.vertex_groups for g in groups)
        or not all(map(all, sizes))
    )


def _figures_in_metres(kind: KindSettings) -> list[Figure]:
    """Of its open prototypes. Until it has any, one stands in."""
    found, unit = [], scene_unit(active_scene())
    for figure, item in zip(figures_of(kind)[: open_count(kind)], kind.prototypes, strict=False):
        scale = np.mean(item.scale) * kind.scale * kind.size * unit
        room, stem, foot, height, _, skirt = map(float, np.multiply(figure, scale))
        found.append(Figure(room, stem, foot, height, bool(figure.leans), skirt))
    return found or [Figure(1.0)]


def forget_ground() -> None:
    """The last one that was read, which after a drag may be of any size."""
    _recent.clear()


def _reader(ground: Object, from_world: Floats) -> GroundReader:
    key = digest(ground.session_uid, from_world, np.array(ground.matrix_world))
    when, last = _recent.get(key, (0.0, None))
    _recent.clear()
    is_fresh = is_dragged() and monotonic() < when + DRAG_SECONDS
    reader = last if last and is_fresh else GroundReader(ground, from_world)
    if last and reader is not last and reader.ground.is_like(last.ground):
        reader.ground = last.ground  # With all that it has worked out.
    if is_dragged() or len(reader.ground.corners) < SMALL_GROUND:
        _recent[key] = monotonic() if is_dragged() else 0.0, reader
    return reader
