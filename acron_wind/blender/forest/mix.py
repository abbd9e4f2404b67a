"""A forest's kinds, and the prototypes that each has: its open ones, and then its woodland ones."""

from collections.abc import Iterable
from contextlib import suppress
from typing import TypeGuard

import numpy as np
from bpy.types import Object

from ...core.arrays import Floats
from ...core.steps import Steps, named
from ...errors import AcronError
from ...scatter.plan import Figure
from ...scatter.settings import HEAD_HEIGHT, LAYERS, PrototypeSettings
from ..data.objects import active_scene, is_placed
from ..data.units import scene_unit
from ..plant.scenes import prepare_scene
from ..store.changes import paused
from ..store.forest import ForestRecord
from ..store.forest_settings import ForestSettings, KindSettings, PrototypeItem
from ..store.properties import read_section
from ..store.settings import settings_of
from ..store.species import species_title
from . import prototypes
from .orders import FIRST_WOODLAND, Order, has_variants, orders_for
from .stance import figure_of

LAYER_HEIGHTS = (7.0, 1.5)
"""Metres. A kind that is lower than the first is understorey, and than the second ground cover."""
ALIKE = 0.2
"""A prototype whose crown has changed by less than this share moves no tree. Detail changes it."""

Slot = tuple[int, int]
"""A kind's key and a variant, which name a prototype whatever its number."""


def is_forest(obj: Object | None) -> TypeGuard[Object]:
    """Its layout object shares its mesh, but has no mix."""
    return obj is not None and ForestRecord.is_on(obj.data) and bool(settings_of(obj).forest.kinds)


def title_of(kind: KindSettings) -> str:
    if kind.is_own:
        return kind.plant.name if kind.plant else kind.name
    return species_title(kind.species)


def scales_of(values: ForestSettings) -> Floats:
    rows = [
        np.multiply(item.scale, kind.scale) for kind in values.kinds for item in kind.prototypes
    ]
    return np.reshape(rows, (-1, 3))


def by_variant(kind: KindSettings) -> dict[int, PrototypeItem]:
    count = open_count(kind)
    items = enumerate(kind.prototypes)
    return {n + (FIRST_WOODLAND - count) * item.is_woodland: item for n, item in items}


def open_count(kind: KindSettings) -> int:
    return sum(not item.is_woodland for item in kind.prototypes)


def has_woodland(kind: KindSettings) -> bool:
    return any(item.is_woodland for item in kind.prototypes)


def slots_of_mix(values: ForestSettings) -> list[Slot]:
    """In the order that the points number them."""
    return [(kind.key, variant) for kind in values.kinds for variant in by_variant(kind)]


def give_keys(values: ForestSettings) -> None:
    """To new kinds, and to those of an earlier release."""
    for kind in values.kinds:
        if not kind.key:
            kind.key = max(other.key for other in values.kinds) + 1


def figures_of(kind: KindSettings) -> list[Figure]:
    """For all its prototypes, in their meshes' unit. One may stand where another was placed, so all
    have the widest stem."""
    figures = [
        _noted(item) if item.figure[0] else _measured(item, kind) for item in kind.prototypes
    ]
    stem = max((figure.stem for figure in figures[: open_count(kind)]), default=0.0)
    return [f if f.leans else f._replace(stem=stem, foot=stem) for f in figures]


def layer_of(kind: KindSettings) -> int:
    if kind.layer in LAYERS:
        return LAYERS.index(kind.layer)
    for item, figure in zip(kind.prototypes, figures_of(kind)[:1], strict=False):
        height = figure.height * np.mean(item.scale) * kind.scale * kind.size
        height *= scene_unit(active_scene())
        return len(LAYERS) - 1 if figure.leans else int(np.less(height, LAYER_HEIGHTS).sum())
    return 0


def measure(values: ForestSettings) -> None:
    """Note the figures that its trees are to be placed by."""
    for kind in values.kinds:
        for item in kind.prototypes:
            new, old = _measured(item, kind), _noted(item)
            if np.allclose([old.room, old.height], [new.room, new.height], ALIKE, 0):
                new = new._replace(room=old.room, height=old.height, stem=max(old.stem, new.stem))
            if np.isclose(old.skirt, new.skirt, ALIKE, 0):
                new = new._replace(skirt=old.skirt)
            _note(item, new)


def provide(values: ForestSettings, is_new: bool, keeps_counts: bool = False) -> None:
    """Give each kind current prototypes: as many as the settings say, or as it has."""
    wanted = [_orders(values, kind, keeps_counts) for kind in values.kinds]
    update(values)
    provided = [_provided(*pair, is_new) for pair in zip(values.kinds, wanted, strict=True)]
    for kind, trees in zip(values.kinds, provided, strict=True):
        if trees:
            figures = {variant: _noted(item) for variant, item in by_variant(kind).items()}
            kind.prototypes.clear()
            kind.scale = 1
            for order, tree in trees:
                _note(_add_item(kind, order, tree), figures.get(order.variant, Figure(0.0)))
    values.stock = prototypes.prototype_collection(active_scene())
    prepare_scene(active_scene())


def growing(values: ForestSettings, is_new: bool, keeps_counts: bool = False) -> Steps[None]:
    """Grow what `provide` will ask for, as spares. A bad mix is refused before any step."""
    return _readying(
        [(k, o) for k in values.kinds for o in _orders(values, k, keeps_counts)], is_new
    )


def growing_woodland(
    values: ForestSettings, kinds: list[KindSettings], is_new: bool
) -> Steps[None]:
    """The same for `provide_woodland`."""
    return _readying([(k, o) for k in kinds for o in woodland_orders(values, k)], is_new)


def woodland_orders(values: ForestSettings, kind: KindSettings) -> list[Order]:
    """None unless it has such a form."""
    with suppress(AcronError):  # Its open prototypes stand in for a plant that is of no use.
        count = open_count(kind)
        return orders_for(kind, count, read_section(values, PrototypeSettings), True)[count:]
    return []


def provide_woodland(values: ForestSettings, kind: KindSettings, is_new: bool) -> None:
    """Its other prototypes are left as they are."""
    orders = woodland_orders(values, kind)
    for order, tree in _provided(kind, orders, is_new) if orders else ():
        item = _add_item(kind, order, tree)
        _note(item, _measured(item, kind))


def wants_other_prototypes(values: ForestSettings) -> bool:
    """Whether a setting that they are grown by has been changed since the last scatter."""
    pairs: list[tuple[ForestSettings | KindSettings, Iterable[str]]] = [
        (values, PrototypeSettings.specs()),
        *((k, ("species", "plant")) for k in values.kinds),
    ]
    return any(
        getattr(g, name) != getattr(g.accepted, name) for g, names in pairs for name in names
    )


def update(values: ForestSettings) -> None:
    """Bring its prototypes up to this release. Its node groups must then follow."""
    for kind in values.kinds:
        for variant, item in by_variant(kind).items():
            if is_placed(item.tree):
                prototypes.update(item.tree, kind.plant if kind.is_own else None, variant)


def own_orders(values: ForestSettings) -> Iterable[tuple[Order, Object, Floats]]:
    """For each prototype of the artist's own plants: its order, itself and its scale."""
    for kind in (kind for kind in values.kinds if kind.is_own):
        with suppress(AcronError):  # Its prototypes stand in for a plant that is of no use.
            orders = orders_for(kind, open_count(kind), PrototypeSettings(), has_woodland(kind))
            for order, item in zip(orders, kind.prototypes, strict=False):
                if is_placed(item.tree) and item.tree.is_editable:
                    yield order, item.tree, np.multiply(item.scale, kind.scale)


def _orders(values: ForestSettings, kind: KindSettings, keeps_counts: bool) -> list[Order]:
    stock = read_section(values, PrototypeSettings)
    count = open_count(kind) if keeps_counts else stock.variants if has_variants(kind) else 1
    return orders_for(kind, count, stock, has_woodland(kind) and stock.woodland_form)


def _readying(orders: list[tuple[KindSettings, Order]], is_new: bool) -> Steps[None]:
    for number, (kind, order) in enumerate(orders, 1):
        had = item.tree if (item := by_variant(kind).get(order.variant)) else None
        steps = prototypes.readying(active_scene(), order, had, not is_new)
        with paused():
            yield from named(f"growing {title_of(kind)}, plant {number} of {len(orders)}", steps)


def _provided(kind: KindSettings, orders: list[Order], is_new: bool) -> list[tuple[Order, Object]]:
    had = {variant: item.tree for variant, item in by_variant(kind).items()}
    for tree in () if orders else filter(None, had.values()):
        prototypes.refresh_levels(tree)
    scene = active_scene()
    return [(o, prototypes.provide(scene, o, had.get(o.variant), not is_new)) for o in orders]


def _add_item(kind: KindSettings, order: Order, tree: Object) -> PrototypeItem:
    item = kind.prototypes.add()
    item.name, item.tree, item.scale = tree.name, tree, order.scale_of(tree).tolist()
    item.is_woodland = order.variant >= FIRST_WOODLAND
    return item


def _noted(item: PrototypeItem) -> Figure:
    room, stem, foot, height, leans = item.figure
    return Figure(room, stem, foot, height, bool(leans), item.skirt)


def _note(item: PrototypeItem, figure: Figure) -> None:
    *item.figure, item.skirt = map(float, figure)


def _measured(item: PrototypeItem, kind: KindSettings) -> Figure:
    scale = np.multiply(item.scale, kind.scale)
    if not (item.tree and item.tree.type == "MESH"):
        return Figure(1.0)
    metres = float(scale.mean()) * kind.size * scene_unit(active_scene())
    return figure_of(item.tree, scale, HEAD_HEIGHT / metres)
