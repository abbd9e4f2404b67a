"""The single keys that the add-on leaves on objects, meshes, materials and images."""

from bpy.types import Collection, Image, Material, Object

from .keys import Key

LEVEL = Key[int]("acron_wind_level")
"""On a child of a tree: its place in the chain of levels, from 1."""
LEVEL_SOURCE = Key[str]("acron_wind_made_from")
"""On a level: a digest of the tree that it was made from."""
LEVEL_COUNT = Key[int]("acron_wind_level_count")
"""On a level of the artist's own plant: how many were made with it."""
IS_KEPT = Key[bool]("acron_wind_kept")
"""On an older file's billboard that an update has left in use, for the work on its levels."""
MERGED_FROM = Key[str]("acron_wind_merged_from")
"""On a prototype that is the artist's plant in one mesh: a digest of that, as it last took it."""
SLOTS = Key[dict[str, Material]]("acron_wind_slots")
"""On a level or a prototype: the material that it was made with in each slot."""
MODIFIERS = Key[str]("acron_wind_modifiers")
"""On a twin prototype: a digest of the artist's modifiers on its source, as it last took them."""
SHOWN = Key[str]("acron_wind_shown")
"""On a plant's object: a digest of the recipe that its settings show."""
SHOWN_KEYS = Key[str]("acron_wind_shown_keys")
"""On a plant's object: a digest of the keys that there were when its settings were filled."""
COLLIDERS = Key[dict[str, Object]]("acron_wind_colliders")
"""On the first object of the artist's own plant: the colliders that came with it."""
RIGGED_COPY = Key[Object]("acron_wind_rigged_copy")
"""On a tree that To Bones has hidden: the object that is seen in its place."""

ASSIGNED = Key[dict[str, Material]]("acron_wind_materials")
"""On a mesh: what the add-on last put in each slot, so that anything else is the artist's; and
each earlier material that the artist worked on, so that the work comes back with its season."""
EXTRA_SLOTS = Key[dict[str, int]]("acron_wind_extra_slots")
"""On a mesh: the number of its slot for the trim, the flowers and the fruit, if it has one."""
LOOK = Key[str]("acron_wind_look")
"""On a material that the add-on made: its kind, and a digest of the traits that it shows."""
OCCASION = Key[str]("acron_wind_occasion")
"""On such a material: a digest of the season and the leaf image that it is for."""
IS_FROM_0_1 = Key[bool]("acron_wind_from_0_1")
"""On a material that 0.1 made. Whether its images have been painted on cannot be known."""
DRAFT = Key[str]("acron_wind_draft")
"""On a mesh whose materials are quick stand-ins, while a setting is dragged: a digest of the
colours and the bark that its tints and its relief were made for."""
OWN_IMAGES = Key[dict[str, Image]]("acron_wind_images")
"""On such a material: the artist's images that it was made with."""
FIRST_NAME = Key[str]("acron_wind_name")
"""Tells such a material from the artist's copies of it, which have its properties too."""
AS_MADE = Key[str]("acron_wind_as_made")
"""On a material or an image that the add-on made: its digest then."""
NODES = Key[str]("acron_wind_nodes")
"""On such a material: a digest of all that decided its nodes, but for their images' pixels."""
PIXELS = Key[str]("acron_wind_pixels")
"""On an image that the add-on painted: whether it is a draft, its size, and a digest of it."""
SUMMER_COLOURS = Key[dict[str, str]]("acron_wind_colours")
"""On a calendar: the colours of the leaf or the fruit that it was painted for."""
LEAF_PHOTOGRAPH = Key[bool]("acron_wind_baked_leaf")
"""On an image of the artist's leaf object."""

BAKE = Key[Object]("acron_wind_bake")
"""On a player's node group: the object that holds its simulation."""
BAKE_COLLECTION = Key[Collection]("acron_wind_cover")
"""On a player's node group: the hidden collection of that object."""
PLAYER_SOURCE = Key[str]("acron_wind_built")
"""On a player's node group: what it was built from."""

GAINS_BUILT = Key[str]("acron_wind_built")
"""On the node group of a plant's keyed gains: what it was built from."""
GAINS_RECORDED = Key[str]("acron_wind_recorded")
"""On that group: a digest of the animation that it keeps for when the add-on is not there."""

PROTOTYPES = Key[bool]("acron_wind_prototypes")
"""On the collection of the forests' prototypes."""

DRAFT_PIXELS = "draft"
BILLBOARD_LOOK = "1:billboard"
"""That of the crossed planes which older files hold in place of an impostor."""
IMPOSTOR_LOOKS = "1:impostor", "1:matte impostor"


def kind_of(material: Material | None) -> int | None:
    """BARK, FOLIAGE and so on, if the add-on made it or the one that it is a copy of."""
    return int(look.partition(":")[0]) if (look := LOOK.get(material)) else None


def is_draft(image: Image) -> bool:
    return (PIXELS.get(image) or "").startswith(DRAFT_PIXELS)


def is_billboard(material: Material | None) -> bool:
    return LOOK.get(material) == BILLBOARD_LOOK


def is_impostor(material: Material | None) -> bool:
    return LOOK.get(material) in IMPOSTOR_LOOKS


def is_stand_in(material: Material | None) -> bool:
    """Whether it shows pictures of a whole plant."""
    return is_impostor(material) or is_billboard(material)
