"""A forest, as scripts and operators handle it."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import asdict, replace
from typing import Self, TypeVar

import bpy
import numpy as np
from bpy.types import Collection, Object

from ...core.digests import digest
from ...core.steps import Steps, finished
from ...errors import AcronError
from ...scatter.ledger import Ledger
from ...scatter.placement import Placements, covering, has_room
from ...scatter.room import why_no_room
from ...scatter.settings import STEEP, PrototypeSettings, Scatter
from ..data.objects import (
    active_scene,
    copy_aside,
    home_for_new,
    is_linked,
    is_placed,
    mesh_of,
    takes_objects,
)
from ..plant.model import Plant
from ..store.changes import noting_refusal, paused
from ..store.forest import ForestRecord
from ..store.forest_settings import ForestSettings, KindSettings, accept, put_back
from ..store.settings import settings_of
from . import mix, prototypes
from .ground import check_ground, is_out_of_reach
from .history import History
from .mix import growing, is_forest
from .neighbours import is_copy, neighbours_of, next_rank
from .planning import Planner, ScatterJob
from .points import has_points
from .replanting import kinds_lacking_woodland, replanted, reseated
from .stock import UPDATE, StockedForest
from .values import KindData, Values, add_kinds, assign
from .wiring import layout_of

__all__ = ["UPDATE", "Forest", "is_forest"]

Result = TypeVar("Result")

_NEW = {"max_slope": STEEP, "woodland_form": True, "clear_low_crowns": True}
"""A new forest has these, where one of an earlier release has none of them."""


class NoRoomError(AcronError):
    """A new forest would have no plants."""


class Forest(StockedForest):
    """A view of a forest's object. It is not to be kept across an undo."""

    @classmethod
    def plant(
        cls,
        collection: Collection,
        ground: Object | None,
        mix: Sequence[KindData],
        scatter: Scatter | None = None,
        stock: PrototypeSettings | None = None,
        **values: object,
    ) -> Self:
        """`mix` holds species, by name or path, and the artist's own trees and grass. A kind with
        settings of its own is a dictionary. `values` are any of the forest's settings."""
        sections = [asdict(section) for section in (scatter, stock) if section]
        given = {name: value for each in (*sections, values) for name, value in each.items()}
        return cls(finished(cls.planting(collection, ground, mix, given)))

    @classmethod
    def planting(
        cls, collection: Collection, ground: Object | None, mix: Sequence[KindData], given: Values
    ) -> Steps[Object]:
        """As `plant`, for a caller that does the long work that this yields, or else closes it.

        With neither `count` nor `per_hectare`, a mix of grasses alone covers the ground.
        """
        if not mix:
            raise AcronError("Name a species, or select trees along with the ground.")
        obj = bpy.data.objects.new("Forest", mesh := bpy.data.meshes.new("Forest"))
        record, values = ForestRecord.create(mesh), settings_of(obj).forest
        amount = "DENSITY" if "per_hectare" in given and "count" not in given else "COUNT"
        is_growing = False
        try:
            with paused():
                assign(values, {**_NEW, "ground": ground, "amount": amount, **given})
                add_kinds(values, mix)
                record.key = values.rank = next_rank(obj)
                (forest := cls(obj))._check_writable()
                planner = Planner(obj, forest._history())
                if (plan := planner.job().plan).lines is None and not has_room(plan):
                    raise NoRoomError(why_no_room(plan))
            growth, is_growing = growing(values, is_new=True), True
            yield from growth
            with paused():
                job = forest._stocked(planner, is_new=True)
                habits = {plant.habit for plant in Plant.among(forest.prototypes)}
                if habits == {"GRASS"} and not {"count", "per_hectare"} & given.keys():
                    values.count = covering(job.plan)
                    settings = replace(job.plan.settings, count=values.count)
                    job.plan = replace(job.plan, settings=settings)
            yield from ("scattering", job.work)
            if not len(job.result.stand.size):
                raise NoRoomError(job.result.note)
            yield from forest._growing_woodland(job)
            forest.write(job)
        except (AcronError, GeneratorExit):
            bpy.data.batch_remove([obj, mesh])
            if is_growing:
                prototypes.discard_unused(active_scene())
            raise
        home_for_new(collection).objects.link(obj)
        forest.settle_neighbours()
        return obj

    @property
    def state(self) -> str:
        """A digest that changes whenever the forest is scattered, or its mix changes."""
        return digest(self._record.plan_digest, self._record.scale, mix.slots_of_mix(self.settings))

    def change(self, **values: object) -> None:
        """Set several settings at once. Unlike an assignment, this raises if it is refused."""
        self._finished(self._changing(self.settings, values))

    def change_kind(self, index: int, **values: object) -> None:
        """As `change`, for one kind in the mix."""
        kind = self._kind(index)
        if (other := "species" if kind.is_own else "plant") in values:
            raise AcronError(f"'{mix.title_of(kind)}' cannot become a {other}. Add a new kind.")
        self._finished(self._changing(kind, values))

    def keep_off(self, objects: Sequence[Object], kind: int | None = None) -> None:
        """Add them to the collection that the forest, or one kind, keeps off. It may be new."""
        self._finished(self.keeping_off(objects, kind))

    def keeping_off(self, objects: Sequence[Object], kind: int | None = None) -> Steps[None]:
        group = self.settings if kind is None else self._kind(kind)
        if (home := group.keep_off) and not takes_objects(home):
            raise AcronError(f"'{home.name}' is linked from another file, and cannot be added to.")
        home = home or bpy.data.collections.new("Keep Off")
        added = [obj for obj in objects if obj not in home.objects.values()]
        for obj in added:
            home.objects.link(obj)
        is_new = not group.keep_off
        try:
            yield from self._changing(group, {"keep_off": home})
        except (AcronError, GeneratorExit):
            for obj in added:
                home.objects.unlink(obj)
            if is_new:
                bpy.data.collections.remove(home)
            raise
        if is_new:
            active_scene().collection.children.link(home)

    def scatter(self, with_prototypes: bool = True) -> None:
        """Bring the trees up to date with the settings and the scene. Work by hand stays."""
        self._finished(self.scattering(with_prototypes))

    def scattering(self, with_prototypes: bool = True, grows_ahead: bool = False) -> Steps[None]:
        """As `scatter`. Like the other steps, it leaves `settle_neighbours` to its caller.

        If it `grows_ahead`, any new prototypes are steps too.
        """
        if grows_ahead:
            self._check_writable()
            check_ground(self.settings.ground)
            yield from self._growing()
        yield from ("scattering", (job := self.prepare(with_prototypes)).work)
        yield from self._growing_woodland(job)
        self.write(job)

    def discard_edits(self) -> Object | None:
        """Scatter it without them. They live on in a hidden copy, which is returned."""
        return self._finished(self.discarding_edits())

    def discarding_edits(self) -> Steps[Object | None]:
        job, history = self.prepare(is_afresh=True), self._history()
        yield job.work
        kept = copy_aside(self.obj) if self.is_edited else None
        self._own_mesh()
        if kept:
            with paused():
                Forest(kept).settings.ground = Forest(kept).settings.accepted.ground = None
            Forest(kept).rewire()
        self.obj.shape_key_clear()
        self.obj.vertex_groups.clear()
        self._write(_without_edits(history), np.zeros(0, bool))
        self.write(job)
        return kept

    def prepare(self, with_prototypes: bool = True, is_afresh: bool = False) -> ScatterJob:
        """The first step of a scatter. The job's `work` is the second, and `write` the last."""
        self._check_writable()
        values, history = self.settings, self._history()
        if mesh_of(self.obj).shape_keys and not is_afresh:
            raise AcronError("The forest has shape keys. Delete them, or Discard Hand Edits.")
        with paused():
            mix.give_keys(values)
            is_new = not self._record.points_digest
            if not is_new:
                _hold_what_was_set(values)
            # The parts of a forest that has been separated go on sharing their places.
            if is_copy(self.obj) and not len(history.ledger.vacated):
                values.rank = next_rank(self.obj)
            planner = Planner(self.obj, _without_edits(history) if is_afresh else history)
            job = planner.job()
            if not (is_new or self._record.has_history):
                self._write(history)  # While the settings that an earlier release used are known.
            if with_prototypes or not self._record.plan_digest:
                job = self._stocked(planner, is_new)
                if not is_new:
                    self._finish()
            elif any(kind.size != kind.accepted.size for kind in values.kinds):
                mix.measure(values)  # Other branches are now below head height.
                job = planner.job()
        return job

    def write(self, job: ScatterJob) -> None:
        values, result = self.settings, job.result
        is_new = not self._record.points_digest
        with paused():
            before = len(self.scales)
            with self._renumbering():
                for kind in kinds_lacking_woodland(values, job):
                    mix.provide_woodland(values, kind, is_new)
            old = self._history()
            by_hand, clearances = reseated(job, old, self._record.clearances)
            self._write(*replanted(values, job, old, by_hand))
            self._record.clearances = clearances
            self._record.plan_digest = job.digest
            values.note = result.note
            if job.plan.lines is None and values.amount == "COUNT":
                values.per_hectare = result.per_hectare
            elif job.plan.lines is None:
                values.count = len(result.stand.size) + job.plan.planted
            accept(values)
            if is_new or before != len(self.scales) or not layout_of(self.obj):
                self._finish()

    def job_if_stale(self, is_asked: bool = False) -> ScatterJob | None:
        """If what it was scattered from has changed, and it is to follow.

        Unless it `is_asked` to, one that the artist has moved off its ground does not.
        """
        values, mesh = self.settings, mesh_of(self.obj)
        ground, others = values.ground, neighbours_of(self.obj)
        if not (is_placed(self.obj) and is_placed(ground)):
            return None
        if is_linked(self.obj) or is_out_of_reach(ground) or not has_points(mesh):
            return None
        if any(mesh_of(obj).is_editmode for obj in (self.obj, *others)):
            return None
        bpy.context.evaluated_depsgraph_get()
        history = self._history()
        is_free = values.follows_edits and history.is_moored(self.obj, ground)
        is_free = is_free and not mesh.shape_keys
        if not (is_asked or is_free) or self.obj not in active_scene().objects.values():
            return None
        job = Planner(self.obj, history).job()
        is_stale = job.digest != self._record.plan_digest
        if is_stale and values.refusal and not values.refusal.endswith(UPDATE):
            values.refusal = self.why_stale()
        return job if is_stale else None

    def follow(self, is_asked: bool = False) -> None:
        """Catch up with the ground, the masks and the rest, as it does by itself after an edit."""
        if self._catch_up(is_asked):
            self.settle_neighbours()

    def add_kinds(self, mix: Sequence[KindData]) -> None:
        self._finished(self.adding_kinds(mix))

    def adding_kinds(self, mix: Sequence[KindData]) -> Steps[None]:
        self._check_writable()
        kinds, before = self.settings.kinds, len(self.settings.kinds)
        try:
            with paused():
                add_kinds(self.settings, mix)
            yield from self.scattering(grows_ahead=True)
        except AcronError:
            while len(kinds) > before:
                kinds.remove(before)
            raise

    def remove_kind(self, index: int) -> None:
        """Its trees go, and those of the other kinds stay where they are."""
        self._finished(self.removing_kind(index))

    def removing_kind(self, index: int) -> Steps[None]:
        self._check_writable()
        if not 0 <= index < len(self.settings.kinds) or len(self.settings.kinds) == 1:
            raise AcronError("A forest needs at least one kind of tree.")
        mix.give_keys(self.settings)
        with self._renumbering():
            self.settings.kinds.remove(index)
        with suppress(AcronError):  # If it has no ground, it just has fewer trees.
            yield from self.scattering()
        self._finish()

    def check_mix(self) -> None:
        """Refuse now whatever `updating_prototypes` would."""
        self._check_writable()
        growing(self.settings, False, keeps_counts=True).close()

    def updating_prototypes(self) -> Steps[None]:
        yield from self._growing(keeps_counts=True)
        self.update_prototypes()

    def _finished(self, steps: Steps[Result]) -> Result:
        result = finished(steps)
        self.settle_neighbours()
        return result

    def _growing(self, keeps_counts: bool = False) -> Steps[None]:
        self._check_writable()
        self.rewire()  # The prototypes of an earlier release get their records.
        yield from growing(self.settings, False, keeps_counts)

    def _growing_woodland(self, job: ScatterJob) -> Steps[None]:
        kinds = kinds_lacking_woodland(self.settings, job)
        yield from mix.growing_woodland(self.settings, kinds, not self._record.points_digest)

    def _stocked(self, planner: Planner, is_new: bool) -> ScatterJob:
        with self._renumbering():
            mix.provide(self.settings, is_new)
        mix.measure(self.settings)
        return planner.job()

    def _kind(self, index: int) -> KindSettings:
        if not 0 <= index < len(self.settings.kinds):
            raise AcronError(f"The mix has {len(self.settings.kinds)} kinds, and none at {index}.")
        return self.settings.kinds[index]

    def _changing(self, group: ForestSettings | KindSettings, values: Values) -> Steps[None]:
        self._check_writable()
        with paused():
            before = assign(group, values)
            try:
                yield from self.scattering()
            except AcronError:
                for name, value in before.items():
                    setattr(group, name, value)
                put_back(self.settings)
                raise
            self.settings.refusal = self.why_stale()

    def _catch_up(self, is_asked: bool = False) -> bool:
        with paused():
            if job := self.job_if_stale(is_asked):
                job.work()
                self.write(job)
        return bool(job)

    def settle_neighbours(self) -> None:
        """Twice, since each of two forests may give way to the other in some layer."""
        others = neighbours_of(self.obj)
        for forests in (others, [self.obj, *others]):
            has_changed = False
            for obj in forests:
                with noting_refusal(settings_of(obj).forest):
                    has_changed |= Forest(obj)._catch_up()
            if not has_changed:
                return


def _without_edits(history: History) -> History:
    nobody = np.zeros(0, bool)
    return replace(history, stand=Placements.none(), is_by_hand=nobody, ledger=Ledger(), planted=0)


def _hold_what_was_set(values: ForestSettings) -> None:
    """Setting the count, or the density, makes it the one that is held."""
    if values.amount == values.accepted.amount:
        if values.count != values.accepted.count:
            values.amount = "COUNT"
        elif values.per_hectare != values.accepted.per_hectare:
            values.amount = "DENSITY"
