"""`object.acron_wind.forest`. Setting a value takes effect at once."""

from collections.abc import Callable
from functools import cache
from typing import Any, cast

from bpy.types import Collection, Image, Object, PropertyGroup

from ...scatter.settings import Display, KindRole, PrototypeSettings, Reach, Rows, Rules, Scatter
from ..data.objects import present
from .attributes import is_grass
from .changes import Change, copy_settings
from .forest import ForestRecord
from .plant import is_plant
from .properties import Declares, Items, declare, props
from .species import species_groups, species_title, undergrowth_files

_DENSITY = "Plant more where this vertex group of the ground weighs more"


def can_be_ground(obj: Object | None) -> bool:
    is_mesh = obj is not None and obj.type == "MESH"
    return is_mesh and not (is_plant(obj) or ForestRecord.is_on(obj and obj.data))


def _menu(
    key: str, offered: Callable[[Any], dict[str, str]], label: Callable[[str], str], **looks: str
) -> Any:
    """A drop-down for a string property. Blender's search fields record no undo step.

    Each value is `offered` with the heading of its column, if there are columns.
    """

    def options(group: PropertyGroup) -> dict[str, str]:
        values = offered(group)
        return values | {(value := getattr(group, key)): values.get(value, "")}

    @cache  # Blender keeps pointers into an enum's strings.
    def items(values: tuple[tuple[str, str], ...]) -> list[tuple[object, ...]]:
        rows: list[tuple[object, ...]] = []
        for number, (value, heading) in enumerate(values):
            if heading and (row := ("", heading, "")) not in rows:
                rows.append(row)
            rows.append((str(number), label(value), "", number))
        return rows

    return props.EnumProperty(
        items=lambda group, _context: items(tuple(options(group).items())),
        get=lambda group: list(options(group)).index(getattr(group, key)),
        set=lambda group, number: setattr(group, key, list(options(group))[number]),
        options=set(),
        **looks,
    )


def _vertex_groups(group: PropertyGroup) -> dict[str, str]:
    ground = cast(ForestSettings, present(group.id_data).path_resolve("acron_wind.forest")).ground
    return dict.fromkeys(["", *(ground.vertex_groups.keys() if ground else ())], "")


def _species(_kind: PropertyGroup) -> dict[str, str]:
    groups = species_groups() | {"Undergrowth": undergrowth_files()}
    return {name: group for group, files in groups.items() for name in files}


def _scatter(change: Change | None) -> dict[str, object]:
    """A forest that was saved without the setting keeps only its stems off."""
    return declare(Scatter, change, defaults={"clear_low_crowns": False})


def _stock(change: Change | None) -> dict[str, object]:
    """A forest of an earlier release keeps its open-grown trees."""
    return declare(PrototypeSettings, change, defaults={"woodland_form": False})


def _rules(change: Change | None) -> dict[str, object]:
    """The properties that a forest and each of its kinds have alike."""
    update = change and change.update
    return declare(Rules, change) | {
        "density_group": props.StringProperty(
            name="Vertex Group", description=_DENSITY, update=update
        ),
        "density_image": props.PointerProperty(
            type=Image,
            name="Image",
            description="Plant more where this image is brighter, by the ground's UV map",
            update=update,
        ),
        "keep_off": props.PointerProperty(
            type=Collection,
            name="Keep Off",
            description="Plant nothing on this collection's curves and meshes, seen from above",
            update=update,
        ),
    }


_RULES = _rules(Change.FOREST_RULES) | {
    "density_menu": _menu(
        "density_group",
        _vertex_groups,
        lambda group: group or "None",
        name="Vertex Group",
        description=_DENSITY,
    )
}


class PrototypeItem(Declares, PropertyGroup):
    tree: Object | None = props.PointerProperty(type=Object)
    scale: list[float] = props.FloatVectorProperty(
        default=(1, 1, 1), description="That of the plant that it comes from, along its own axes"
    )
    is_woodland: bool = props.BoolProperty(description="Whether it is for the inside of a stand")
    figure: list[float] = props.FloatVectorProperty(
        size=5, description="The measures that its trees were placed by, in its mesh's unit"
    )
    skirt: float = props.FloatProperty(description="One more, which not every saved forest has")


class AcceptedKind(Declares, PropertyGroup, also=declare(KindRole) | _rules(None)):
    share: float
    size: float
    clumping: float
    species: str = props.StringProperty()
    plant: Object | None = props.PointerProperty(type=Object)


class AcceptedForest(
    Declares,
    PropertyGroup,
    also=_scatter(None) | _stock(None) | declare(Rows) | declare(Reach) | _rules(None),
):
    count: int
    per_hectare: float
    amount: str
    ground: Object | None = props.PointerProperty(type=Object)
    row_curve: Object | None = props.PointerProperty(type=Object)
    around: Object | None = props.PointerProperty(type=Object)


class KindSettings(Declares, PropertyGroup, also=declare(KindRole, Change.FOREST_RULES) | _RULES):
    share: float
    layer: str
    size: float
    density_group: str
    density_image: Image | None
    keep_off: Collection | None
    key: int = props.IntProperty(description="Tells it from the others, whatever its place")
    is_own: bool = props.BoolProperty(description="Whether it is a plant, and not a species")
    follows_year: bool = props.BoolProperty(
        description="Whether it has given up the season that its preset was planted with"
    )
    species: str = props.StringProperty(
        name="Species",
        description="Name a species, or give the path of a species file",
        update=Change.SCATTER.update,
    )
    species_menu: str = _menu(
        "species",
        _species,
        species_title,
        name="Species",
        description="Choose this kind's species",
    )
    plant: Object | None = props.PointerProperty(
        type=Object,
        name="Plant",
        description="Choose a tree of your own, or a mesh with Grass Wind",
        poll=lambda _self, obj: is_plant(obj) or is_grass(obj),
        update=Change.SCATTER.update,
    )
    scale: float = props.FloatProperty(
        default=1, description="Of all its prototypes, as 0.1 kept it"
    )
    prototypes: Items[PrototypeItem] = props.CollectionProperty(type=PrototypeItem)
    accepted: AcceptedKind = props.PointerProperty(type=AcceptedKind)


_SECTIONS = {
    **_scatter(Change.SCATTER),
    **_stock(Change.SCATTER),
    **declare(Rows, Change.FOREST_RULES),
    **declare(Reach, Change.FOREST_RULES),
    **_RULES,
    **declare(Display, Change.FOREST_DISPLAY),
}


class ForestSettings(Declares, PropertyGroup, also=_SECTIONS):
    count: int
    seed: int
    amount: str
    per_hectare: float
    variants: int
    woodland_form: bool
    max_slope: float
    density_group: str
    density_image: Image | None
    keep_off: Collection | None
    flutter: float
    ground: Object | None = props.PointerProperty(
        type=Object,
        name="Ground",
        description="Stand the trees on this mesh",
        poll=lambda _self, obj: can_be_ground(obj),
        update=Change.SCATTER.update,
    )
    row_curve: Object | None = props.PointerProperty(
        type=Object,
        name="Curve",
        description="Plant in rows along this curve, and not at random",
        poll=lambda _self, obj: obj.type == "CURVE",
        update=Change.FOREST_RULES.update,
    )
    around: Object | None = props.PointerProperty(
        type=Object,
        name="Around",
        description="Plant only near this object, such as an empty or the camera",
        poll=lambda _self, obj: not ForestRecord.is_on(obj.data),
        update=Change.FOREST_RULES.update,
    )
    follows_edits: bool = props.BoolProperty(
        name="Follow Edits",
        description="Keep up with the ground, the masks and what the forest keeps off",
        default=True,
        options=set(),
        update=Change.FOREST_FOLLOWING.update,
    )
    rank: int = props.IntProperty(description="Within a layer, it gives way to forests of a lower")
    active_kind: int = props.IntProperty(name="Kind", min=0, options=set())
    accepted: AcceptedForest = props.PointerProperty(type=AcceptedForest)
    kinds: Items[KindSettings] = props.CollectionProperty(type=KindSettings)
    stock: Collection | None = props.PointerProperty(
        type=Collection, description="Keeps the prototypes hidden when appended"
    )
    note: str = props.StringProperty(description="How the last scatter fell short, if it did")
    refusal: str = props.StringProperty(
        description="Why a change was refused, or what is out of date"
    )


CLASSES = (PrototypeItem, AcceptedKind, AcceptedForest, KindSettings, ForestSettings)


def accept(settings: ForestSettings) -> None:
    """Remember the settings that the trees now stand by."""
    for group in (settings, *settings.kinds):
        copy_settings(group, group.accepted, like=group.accepted)


def chosen_sources(settings: ForestSettings) -> list[tuple[PropertyGroup, str, object]]:
    """The settings that name a part of the scene and have not been accepted, with their values."""
    return [
        (group, name, getattr(group, name))
        for group in (settings, *settings.kinds)
        for name in ("ground", "row_curve", "around", "density_group", "density_image")
        if getattr(group, name, None) != getattr(group.accepted, name, None)
    ]


def put_back(settings: ForestSettings) -> None:
    unknown = () if settings.accepted.ground else ("ground",)  # An earlier release kept none.
    for group in (settings, *settings.kinds):
        copy_settings(group.accepted, group, like=group.accepted, but=unknown)
