"""The trees that a forest has, and the prototypes that they show."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace

import bpy
import numpy as np
from bpy.types import ID, Object

from ...core.arrays import Bools, Floats, Ints, norm
from ...errors import AcronError
from ...scatter.clearance import Clearances, heights_above
from ...scatter.placement import Placements
from ...scatter.settings import Display
from ..data import meshes
from ..data.objects import (
    active_scene,
    check_editable,
    is_placed,
    mesh_of,
    present,
)
from ..nodes.groups import is_current
from ..plant.model import Plant
from ..plant.parts import whole_plants
from ..plant.slots import slots_of
from ..store.forest import WARP, ForestRecord
from ..store.forest_settings import ForestSettings
from ..store.properties import read_section
from ..store.settings import settings_of
from . import mix, prototypes
from .history import History, read_history, record_history, write_history
from .joining import discard_layout, orphaned_layouts, with_guests
from .mix import is_forest
from .planning import ground_under
from .points import are_as_written, has_own_layers, has_points, read_points
from .replanting import renumbered
from .wiring import attach, chain_of, forest_modifier, layout_of, show_while_edited, wire

UPDATE = "Use Update Prototypes."
"""Ends every notice that a forest is out of date."""


@dataclass(frozen=True)
class StockedForest:
    """All of a forest but its scattering. It is not to be kept across an undo."""

    obj: Object

    def __post_init__(self) -> None:
        if not is_forest(self.obj):
            raise AcronError(f"'{getattr(self.obj, 'name', None)}' is not a forest.")
        if not self._record.is_readable:
            raise AcronError("A newer Acron Wind made this forest. Update the add-on to edit it.")

    @property
    def settings(self) -> ForestSettings:
        return settings_of(self.obj).forest

    @property
    def prototypes(self) -> list[Object | None]:
        """In the order that the points number them. One that has been deleted is None."""
        trees = (item.tree for kind in self.settings.kinds for item in kind.prototypes)
        return [tree if is_placed(tree) and tree.type == "MESH" else None for tree in trees]

    @property
    def scales(self) -> Floats:
        """(prototypes, 3) by the plants that they come from. The trees' sizes hold the means."""
        return mix.scales_of(self.settings)

    @property
    def is_edited(self) -> bool:
        """Whether the artist has moved, added or deleted trees, or put anything on the points."""
        return has_own_layers(self.obj) or self._history().is_edited

    def set_wind_response(self, flutter: float) -> None:
        """Scale the flutter of this forest's leaves and twigs. 1 is the scene's own."""
        self.settings.flutter = Display(flutter=flutter).flutter

    def stand(self) -> Placements:
        """The trees as they are now, in the forest's space."""
        return read_points(self.obj)

    def numbers(self) -> Ints:
        """(trees,) the prototype that each shows. The artist may set numbers that it lacks."""
        return np.array(self.stand().prototype % len(self.scales), int)

    def update_prototypes(self) -> None:
        """Bring them and their levels up to date, and regrow any deleted one. No tree moves."""
        self._check_writable()
        present(bpy.context.view_layer).update()
        self.stand()
        mix.give_keys(self.settings)
        before = dict(zip(mix.slots_of_mix(self.settings), self.scales.mean(axis=1), strict=True))
        with self._renumbering():
            mix.provide(self.settings, is_new=False, keeps_counts=True)
        growth = self.scales.mean(axis=1) / [*map(before.get, mix.slots_of_mix(self.settings))]
        if not np.allclose(growth, 1):
            stand = (history := self._history()).stand
            stand = stand._replace(size=stand.size * growth[self.numbers()])
            self._write(replace(history, stand=stand))
        self._finish()

    def rewire(self) -> bool:
        """Bring its nodes in line with its prototypes and settings, if they differ."""
        self._check_writable(with_points=False)
        mix.update(self.settings)
        chains = list(map(chain_of, self.prototypes, self.scales))
        return wire(self.obj, chains, read_section(self.settings, Display))

    def ingredients(self) -> set[ID]:
        """The plants, meshes and materials whose changes it should hear of."""
        plants = self._plants()
        materials = (material for plant in plants for material in slots_of(plant).values())
        return {*plants, *(plant.data for plant in plants if plant.data), *materials}

    def missing(self) -> str:
        """A notice, if any prototype has been deleted."""
        items = [item for kind in self.settings.kinds for item in kind.prototypes]
        gone = [f"'{i.name}'" for i, tree in zip(items, self.prototypes, strict=True) if not tree]
        return f"The prototype {', '.join(gone)} has been deleted. {UPDATE}" if gone else ""

    def why_stale(self, with_levels: bool = True) -> str:
        """A notice, if it no longer shows what it is made from. Levels take a while to check."""
        if missing := self.missing():
            return missing
        for order, tree, scale in mix.own_orders(self.settings):
            if not (order.is_filled_by(tree) and np.allclose(order.scale_of(tree), scale, 1e-3)):
                return (
                    f"'{present(order.source).name}' has changed since it was scattered. {UPDATE}"
                )
        trees = filter(None, self.prototypes if with_levels else ())
        stale = next(filter(prototypes.has_stale_levels, trees), None)
        return f"The levels of '{stale.name}' are out of date. {UPDATE}" if stale else ""

    def follow_plants(self, may_look_otherwise: bool) -> None:
        """After an edit elsewhere. What is quick is done, and a notice is left of the rest."""
        if not (modifier := forest_modifier(self.obj)):
            return
        said = self.settings.refusal
        outdated = [plant.is_outdated for plant in Plant.among(self.prototypes)]
        if is_current(modifier.node_group) or not layout_of(self.obj) or not all(outdated):
            may_look_otherwise |= self.rewire()
            for order, tree, _ in mix.own_orders(self.settings):
                if order.was_given_to(tree):
                    prototypes.follow_wood(tree, order)
            notice = self.why_stale(may_look_otherwise or said.endswith(UPDATE))
        else:  # It plays as an earlier release saved it.
            notice = self.missing()
        if notice != said and (notice or said.endswith(UPDATE)):
            self.settings.refusal = notice

    def follow_transform(self) -> None:
        """After Apply Transform, which moves the points but cannot turn or scale their trees, or
        Set Origin. Both keep the layout, a child, where it was. The first leaves it the old mesh.
        """
        if not (layout := layout_of(self.obj)):
            return
        applied = np.array(layout.matrix_parent_inverse @ layout.matrix_basis)
        is_moved = not np.allclose(applied, np.eye(4))
        if layout.data == self.obj.data and not is_moved:
            return
        check_editable(self.obj)
        # Linked duplicates share their points, so another may have seen to them.
        is_shifted = layout.data == self.obj.data and not are_as_written(mesh_of(layout))
        if (
            is_moved
            and has_points(mesh_of(layout))
            and (is_shifted or layout.data != self.obj.data)
        ):
            before = read_history(layout, self.settings, applied[:3, 3] if is_shifted else None)
            history = before.moved(applied)
            stand = history.stand._replace(position=self.stand().position)
            write_history(self.obj, replace(history, stand=stand))
            self._record.scale *= float(norm(history.frame[:3, 2]) / norm(before.frame[:3, 2]))
        attach(layout, self.obj)
        self._show_warps()

    def follow_join(self) -> None:
        """The trees of the forests that have been joined to it stay as they were."""
        if not (layouts := orphaned_layouts()) or are_as_written(mesh_of(self.obj)):
            return
        self._check_writable()
        stand, joined = with_guests(self.obj, layouts)
        if joined:
            self._write(replace(self._history(), stand=stand))
            for layout in joined:
                discard_layout(layout)
            self.rewire()

    def note_hand_work(self) -> None:
        """Record what later edits are told by, and how high the artist's own trees stand."""
        check_editable(self.obj)
        history, known = self._history(), self._record.clearances
        if not self._record.has_history:
            record_history(self.obj, history)
        if not known.knows(position := history.stand.position[history.is_by_hand]):
            heights = heights_above(ground_under(self.obj, history.frame), history.frame, position)
            self._record.clearances = Clearances.of(position, known.at(position, heights))

    def _show_warps(self) -> None:
        """An earlier release's nodes would not."""
        if set(WARP) & set(mesh_of(self.obj).attributes.keys()):
            self.rewire()

    @property
    def _record(self) -> ForestRecord:
        return ForestRecord(mesh_of(self.obj))

    def _plants(self) -> list[Object]:
        sources = [kind.plant for kind in self.settings.kinds if kind.is_own]
        own = [plant.obj for plant in Plant.among(sources) if plant.is_adopted]
        parts = (obj for parts in whole_plants(own) for obj in parts)
        return list(filter(None, (*self.prototypes, *sources, *parts)))

    def _history(self) -> History:
        return read_history(self.obj, self.settings)

    @contextmanager
    def _renumbering(self) -> Iterator[None]:
        """Each tree keeps its prototype, while prototypes come and go about it."""
        before = mix.slots_of_mix(self.settings)
        # An earlier release's history is worked out from the mix as it was.
        inherited = None if self._record.plan_digest else self._history()
        yield
        if before and before != (after := mix.slots_of_mix(self.settings)):
            self._write(*renumbered(inherited or self._history(), before, after))

    def _finish(self) -> None:
        self.rewire()
        prototypes.discard_unused(active_scene())
        if self.settings.refusal.endswith(UPDATE):
            self.settings.refusal = self.why_stale()

    def _write(self, history: History, kept: Bools | None = None) -> None:
        self._own_mesh()
        write_history(self.obj, history, kept)
        show_while_edited(self.obj)

    def _own_mesh(self) -> None:
        """A linked duplicate has settings of its own, which new points would not match."""
        mesh = mesh_of(self.obj)
        if any(o != self.obj and o.data == mesh and is_forest(o) for o in bpy.data.objects):
            self.obj.data = meshes.copy_of(mesh)
            if layout := layout_of(self.obj):
                attach(layout, self.obj)

    def _check_writable(self, with_points: bool = True) -> None:
        if with_points or not mesh_of(self.obj).is_editmode:
            check_editable(self.obj)
        for plant in self._plants() if bpy.context.mode == "EDIT_MESH" else ():
            for obj in (plant, *plant.children):
                if getattr(obj.data, "is_editmode", False):
                    raise AcronError(f"Leave Edit Mode on '{obj.name}' to change the forest.")
