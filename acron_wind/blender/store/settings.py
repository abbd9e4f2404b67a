"""`object.acron_wind`. Setting a value on it takes effect at once."""

from typing import Any, NamedTuple, cast

from bpy.types import Collection, Image, Object, PropertyGroup

from ...core.parameters import Choice
from ...direct import Pacing, Prompting, Response
from ...simulation import Simulation
from ...skeleton import OrganKind
from ...trees.growth.handwork import Treatment
from ...trees.recipe import Specimen
from ...trees.species.form import LEVELS, Branching, Shape
from ...trees.species.life import Life
from ...trees.species.traits import SECTIONS
from ...wind import Gains, Wood
from .changes import Change
from .falling import FallingSettings
from .forest_settings import ForestSettings
from .plant import is_plant
from .properties import Declares, Items, colour_property, declare, props

LOOKS, DEEPER = ("leaf", "bark", "flowers", "fruit"), LEVELS[3:]
GROUPS = {
    name: SECTIONS.get(name, Branching) for name in ("trunk", "bole", *LEVELS, "sprays", *LOOKS)
}
"""The sections of a species that have a group of their own. The others do not."""

BARK_IMAGES = {
    "Colour": "bark_image",
    "Normal": "bark_normal_image",
    "Roughness": "bark_roughness_image",
    "Occlusion": "bark_occlusion_image",
    "Height": "bark_height_image",
}
"""The setting for each map."""


class LayerInputs(NamedTuple):
    """The names of settings."""

    image: str
    object: str


LAYER_INPUTS = {
    OrganKind.FLOWER: LayerInputs("flower_image", "flower_object"),
    OrganKind.FRUIT: LayerInputs("fruit_image", "fruit_object"),
}
ORGAN_OBJECTS = ("leaf_object", *(names.object for names in LAYER_INPUTS.values()))

GAIN_PATHS = {name: f"acron_wind.{name}" for name in Gains.specs()}
"""From an object."""


def _declared(name: str) -> dict[str, object]:
    """A drag of a look, or of the sprays' size, shows a draft."""
    declared = declare(GROUPS[name], Change.LOOK if name in LOOKS else Change.SHAPE)
    if name == "sprays":
        declared["size"] = declare(GROUPS[name], Change.LOOK)["size"]
    return declared


SECTION_GROUPS = {
    section: type(
        f"Acron{section.__name__}",
        (PropertyGroup,),
        {"__annotations__": _declared(name)},
    )
    for name, section in GROUPS.items()
}


def _object(kind: str, name: str, description: str, change: Change) -> Any:
    def fits(_group: PropertyGroup, obj: Object) -> bool:
        return obj.type == kind and not is_plant(obj)

    return props.PointerProperty(
        type=Object, name=name, description=description, poll=fits, update=change.update
    )


def _image(name: str, description: str, change: Change = Change.SHAPE) -> Any:
    return props.PointerProperty(
        type=Image, name=name, description=description, update=change.update
    )


class TreatmentSettings(Declares, PropertyGroup, also=declare(Treatment, Change.SHAPE)):
    cut: bool
    key: str = props.StringProperty()
    seed: int = props.IntProperty()


class AcceptedInputs(Declares, PropertyGroup):
    """The artist's own objects and images, as a refusal puts them back."""

    drawing: Object | None = props.PointerProperty(type=Object)
    envelope: Object | None = props.PointerProperty(type=Object)
    ground: Object | None = props.PointerProperty(type=Object)
    obstacles: Collection | None = props.PointerProperty(type=Collection)
    leaf_object: Object | None = props.PointerProperty(type=Object)
    leaf_image: Image | None = props.PointerProperty(type=Image)
    bark_image: Image | None = props.PointerProperty(type=Image)
    bark_normal_image: Image | None = props.PointerProperty(type=Image)
    bark_roughness_image: Image | None = props.PointerProperty(type=Image)
    bark_occlusion_image: Image | None = props.PointerProperty(type=Image)
    bark_height_image: Image | None = props.PointerProperty(type=Image)
    leaf_is_spray: bool = props.BoolProperty()
    flower_object: Object | None = props.PointerProperty(type=Object)
    flower_image: Image | None = props.PointerProperty(type=Image)
    fruit_object: Object | None = props.PointerProperty(type=Object)
    fruit_image: Image | None = props.PointerProperty(type=Image)


class SimulationSettings(Declares, PropertyGroup, also=declare(Simulation)):
    colliders: Collection | None = props.PointerProperty(
        type=Collection,
        name="Colliders",
        description="Collide with these meshes too, besides those with physics",
    )
    note: str = props.StringProperty(description="How the last simulation fell short, if it did")


_FACING = cast(Choice, Prompting.specs()["facing"])
MOTION: dict[str, object] = {
    "seed": props.IntProperty(name="Seed", description="Pick another take", default=1, min=0),
    **declare(Prompting),
    **declare(Response),
    **declare(Pacing),
    "facing": props.EnumProperty(
        name="Facing",
        description=_FACING.description,
        items=[
            (way, way.replace("NEGATIVE_", "-").replace("POSITIVE_", "+").title(), "")
            for way in _FACING.options
        ],
        options=set(),
    ),
    "output": props.EnumProperty(
        name="Output",
        description="Choose what the motion is written as",
        items=[
            ("SHAPE_KEYS", "Shape Keys", "Follow the motion most closely, on any mesh"),
            ("ARMATURE", "Armature", "Make bones, weights and an action, for games and crowds"),
        ],
        options=set(),
    ),
    "alone": props.BoolProperty(
        name="Only This Mesh",
        description="Leave out the other objects of a creature, such as its eyes or its armour",
        options=set(),
    ),
}
"""What Direct Motion takes, and a mesh remembers."""


class MotionSettings(Declares, PropertyGroup, also=MOTION):
    prompt: str
    seed: int
    output: str
    alone: bool
    guides: Collection | None = props.PointerProperty(
        type=Collection,
        name="Guides",
        description="Follow the empties and curves in this collection",
    )
    warning: str = props.StringProperty(description="How the last motion fell short, if it did")
    understood: str = props.StringProperty(description="What the last prompt was taken to ask")
    creature: str = props.StringProperty(description="What the mesh was taken for, if a creature")
    note: str = props.StringProperty(description="What else there is to know of the last motion")
    leader: Object | None = props.PointerProperty(
        type=Object, description="The mesh whose directed motion this one is a part of"
    )
    source: Object | None = props.PointerProperty(
        type=Object, description="The mesh that this guide copies"
    )
    source_vertex: int = props.IntProperty(description="The vertex that it copies, after modifiers")
    source_vertices: int = props.IntProperty(description="How many there were when it was picked")


_RECIPE = {
    **declare(Wood, Change.WOOD),
    **declare(Gains, Change.WOOD, animatable=True),
    **declare(Specimen, Change.SHAPE),
    "bark_size": declare(Specimen, Change.LOOK)["bark_size"],
    # An object saved with no season had the summer. A new plant is given its own.
    **declare(Shape, Change.SHAPE, defaults={"season": "SUMMER"}),
    **declare(Life, Change.SHAPE),
    **{name: props.PointerProperty(type=SECTION_GROUPS[kind]) for name, kind in GROUPS.items()},
}


class ObjectSettings(Declares, PropertyGroup, also=_RECIPE):
    seed: int
    style: str
    treatments: Items[TreatmentSettings] = props.CollectionProperty(type=TreatmentSettings)
    drawing: Object | None = _object(
        "CURVE", "Drawing", "Grow a trunk or a limb along each of its splines", Change.SHAPER
    )
    envelope: Object | None = _object(
        "MESH", "Envelope", "Prune the crown to this mesh", Change.SHAPER
    )
    ground: Object | None = _object(
        "MESH", "Ground", "Lay the foot and the roots on this mesh", Change.SHAPER
    )
    obstacles: Collection | None = props.PointerProperty(
        type=Collection,
        name="Grow Away From",
        description="Keep clear of the walls in this collection, and share the sky with its trees",
        update=Change.SHAPER.update,
    )
    leaf_object: Object | None = _object(
        "MESH",
        "Leaf Object",
        "Use this mesh as the leaf: stalk at its origin, tip along +Y, face up",
        Change.LEAF_OBJECT,
    )
    leaf_image: Image | None = _image(
        "Leaf Image", "Build the sprays from this cut-out leaf, stalk at the bottom centre"
    )
    leaf_is_spray: bool = props.BoolProperty(
        name="Whole Spray",
        description="Take the leaf image as a whole spray, not as one leaf",
        options=set(),
        update=Change.SHAPE.update,
    )
    bark_image: Image | None = _image("Bark Image", "Tile this image over the bark")
    bark_normal_image: Image | None = _image(
        "Bark Normals", "Tile this normal map over the bark", Change.BARK_DATA
    )
    bark_roughness_image: Image | None = _image(
        "Bark Roughness", "Dull the bark where this image is white", Change.BARK_DATA
    )
    bark_occlusion_image: Image | None = _image(
        "Bark Occlusion", "Darken the bark where this image is black", Change.BARK_DATA
    )
    bark_height_image: Image | None = _image(
        "Bark Height", "Raise a Film tree's bark where this image is white", Change.BARK_DATA
    )
    flower_object: Object | None = _object(
        "MESH",
        "Flower Object",
        "Use this mesh as one flower: stalk at its origin, opening towards +Y",
        Change.SHAPE,
    )
    flower_image: Image | None = _image(
        "Flower Image", "Use this cut-out of one flower, seen from the front"
    )
    fruit_object: Object | None = _object(
        "MESH",
        "Fruit Object",
        "Use this mesh as one fruit: stalk at its origin, far end along +Y",
        Change.SHAPE,
    )
    fruit_image: Image | None = _image(
        "Fruit Image", "Use this cut-out of one fruit, stalk at the top"
    )
    leaf_colour = colour_property(
        name="Leaf Colour",
        description="Colour the summer leaf",
        options=set(),
        get=lambda settings: settings.leaf.colour,
        set=lambda settings, colour: setattr(settings.leaf, "colour", colour),
    )
    accepted: AcceptedInputs = props.PointerProperty(type=AcceptedInputs)
    refusal: str = props.StringProperty(description="Why the last change was refused, if it was")

    simulation: SimulationSettings = props.PointerProperty(type=SimulationSettings)
    forest: ForestSettings = props.PointerProperty(type=ForestSettings)
    motion: MotionSettings = props.PointerProperty(type=MotionSettings)
    falling: FallingSettings = props.PointerProperty(type=FallingSettings)


CLASSES = (
    *SECTION_GROUPS.values(),
    TreatmentSettings,
    AcceptedInputs,
    SimulationSettings,
    MotionSettings,
    FallingSettings,
    ObjectSettings,
)


def settings_of(obj: Object) -> ObjectSettings:
    return cast(ObjectSettings, obj.path_resolve("acron_wind"))


def organ_objects(settings: ObjectSettings) -> list[Object]:
    """The artist's own leaf, flower and fruit."""
    return [obj for name in ORGAN_OBJECTS if (obj := getattr(settings, name))]
