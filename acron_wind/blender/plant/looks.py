"""What each of a tree's materials should show, and how to make one that does."""

from collections import Counter
from collections.abc import Callable, Container
from dataclasses import dataclass, field, replace
from typing import Any, cast

import bpy
from bpy.types import Image, Material, ShaderNodeTexImage

from ...core.arrays import Floats
from ...core.colours import linear
from ...core.digests import digest
from ...core.parameters import Colour, Section
from ...skeleton import OrganKind
from ...trees.layers.sheet import as_painted, layer_sheet
from ...trees.meshing.canopy import OwnOrgan
from ...trees.meshing.slots import BARK, FLOWERS, FOLIAGE, FRUIT, TRIM
from ...trees.recipe import GROWTH_VERSION, Recipe
from ...trees.species.bark import Bark
from ...trees.styles import STYLES_VERSION, bark_image, dot_image, in_blossom, leaf_image
from ...trees.textures import bark_maps, foliage_atlas
from ...trees.textures.bark import BARK_VERSION
from ...trees.textures.bark.sheet import DRAFT_BARK_PIXELS
from ...trees.textures.trim import trim_sheet
from ...trees.year.images import (
    CALENDAR,
    LEAVES,
    foliage_dates,
    foliage_images,
    fruit_dates,
    fruit_images,
)
from ..data.objects import present
from ..nodes.glitter import set_underside
from ..nodes.materials import LEAF_GLOW, MAPS, SHADING_VERSION, matte_material, textured_material
from ..store import marks
from ..store.digests import as_made_digest, image_digest
from ..store.migrations import look_in_format_1
from ..store.settings import LAYER_INPUTS
from .model import Plant
from .own_images import bark_images
from .painting import Easel, Images

Colours = dict[str, str]

DRAFT_ATLAS_PIXELS, DRAFT_SHEET_PIXELS = 512, 128
SKETCH_ATLAS_PIXELS = 256
"""For a draft that has to lay the leaves out again, and not only colour them."""
MESH_KEYS = ("young_colour", "foot_colour", "tile")
"""Of the bark's keys, those that show in the mesh and not in the images."""
GLOWS = {
    FOLIAGE: LEAF_GLOW,
    TRIM: 0.15 * LEAF_GLOW,
    FLOWERS: 1.4 * LEAF_GLOW,
    FRUIT: 0.1 * LEAF_GLOW,
}
"""Of the trim, only ivy is thin enough to let light through."""


@dataclass(frozen=True)
class Look:
    kind: int
    name: str
    colour: str
    paint: Callable[[Easel], Images]
    traits: object = ()
    """All that decides what is painted, with the painter's version."""
    occasion: str = ""
    """The season and the picture that it is for. The artist's edits belong to one."""
    in_format_1: Container[str] = ()
    """The digests that 0.1 gave a material for this occasion."""
    yearly: Callable[[Colours], dict[str, Floats]] = lambda _colours: {}
    """The images with which it follows the year, if its leaf or its fruit has those colours."""
    colours: Colours = field(default_factory=dict)
    own_images: Images = field(default_factory=dict)
    underside: float = 0.0
    is_draft: bool = False
    is_matte: bool = False
    is_opaque: bool = False
    """Whether its leaves are solid, and not cut out. Bark always is."""
    own_material: Material | None = None
    """That of the artist's object, which nothing is painted for."""

    @property
    def digest(self) -> str:
        return f"{self.kind}:{digest(self.traits, self.occasion, SHADING_VERSION)}"

    def is_shown_by(self, material: Material | None) -> bool:
        digests = self.digest, self._made_digest
        return marks.LOOK.get(material) in digests and self._has_own_images(material)

    def has_occasion_of(self, material: Material) -> bool:
        if not marks.OCCASION.is_on(material):
            return marks.LOOK.get(material) in self.in_format_1
        is_same = (marks.kind_of(material), marks.OCCASION.get(material)) == (
            self.kind,
            self.occasion,
        )
        return is_same and self._has_own_images(material)

    def make(self, spare: Material | None = None) -> Material:
        """A `spare` is an unedited one that is no longer needed. It is repainted, or replaced."""
        earlier = _painted_images(spare) if spare else {}
        easel = Easel(self.name, earlier, self.is_draft)
        painted = {} if "Colour" in self.own_images else self.paint(easel)
        painted |= easel.images(self.yearly(self.colours))
        if calendar := painted.get(CALENDAR):
            note_calendar(calendar, self.colours)
        images = painted | self.own_images
        nodes = digest(self.name, sorted(images), bool(self.underside), SHADING_VERSION)
        if spare and marks.NODES.get(spare) == nodes:
            material = spare
            for node in image_nodes(spare):
                # A second node of one image is named after the first.
                if node.image != (image := images[node.name.split()[0]]):
                    node.image = image
            set_underside(spare, self.underside)
        else:
            if spare:
                bpy.data.materials.remove(spare)
            marks.NODES.set(material := self._material_of(images), nodes)
        if unused := [image for image in {*earlier.values(), *painted.values()} if not image.users]:
            bpy.data.batch_remove(unused)
        material.diffuse_color = cast(Any, (*linear(self.colour), 1))
        self.note_occasion(material)
        return noted(material, self._made_digest)

    def _material_of(self, images: Images) -> Material:
        glow = None if self.is_opaque else GLOWS.get(self.kind)
        if self.is_matte:
            return matte_material(self.name, images, bool(glow), is_wood=self.kind == BARK)
        return textured_material(self.name, images, glow, self.underside)

    def note_occasion(self, material: Material) -> None:
        marks.OCCASION.set(material, self.occasion)
        marks.OWN_IMAGES.set(material, self.own_images)

    @property
    def _made_digest(self) -> str:
        return self.digest + " draft" * self.is_draft

    def _has_own_images(self, material: Material | None) -> bool:
        return dict(marks.OWN_IMAGES.get(material) or {}) == self.own_images


_TRIM_LOOK = Look(
    TRIM,
    "Tree Trim",
    "#4f6132",
    lambda easel: easel.cached(TRIM, trim_sheet, True),
    GROWTH_VERSION,
)


def bark_look(plant: Plant, recipe: Recipe, before: Recipe, is_draft: bool) -> Look:
    """Bark that is still being changed is not worth a place in the cache."""
    bark, name = recipe.species.bark, f"{recipe.species.title} Bark"
    painted = replace(bark, **{key: getattr(Bark, key) for key in MESH_KEYS})
    pixels, is_settled = recipe.specimen.bark_pixels, bark == before.species.bark
    size = DRAFT_BARK_PIXELS if is_draft else pixels
    own = {key: image for key, image in bark_images(plant.settings).items() if key != "Height"}
    names = [image.name for image in own.values()]
    # Facets have no UVs that an artist's own bark could lie on.
    if (style := recipe.specimen.style) == "LOW_POLY" or (style != "REAL" and not own):
        side = DRAFT_BARK_PIXELS if is_draft else 0
        look = _styled(recipe, BARK, "Bark", bark.colour, lambda: bark_image(bark, style, side))
        traits = bark.non_default(), BARK_VERSION, STYLES_VERSION
        return replace(look, traits=traits, is_draft=is_draft)
    return Look(
        BARK,
        name,
        bark.colour,
        lambda easel: easel.cached((painted, size), lambda: bark_maps(painted, size), is_settled),
        traits="Colour" in own or (painted.non_default(), pixels, BARK_VERSION),
        in_format_1=[look_in_format_1(BARK, r.species.bark, names) for r in (recipe, before)],
        own_images=own,
        is_draft=is_draft,
    )


def foliage_look(recipe: Recipe, before: Recipe, is_draft: bool) -> Look:
    """Cards are trimmed to the atlas, so a new way of painting it is a new growth."""
    species = recipe.species if recipe.specimen.style == "REAL" else in_blossom(recipe.species)
    leaf, season, picture = species.leaf.as_painted(), species.season, recipe.inputs.leaf.picture
    style = recipe.specimen.style
    calendar = foliage_dates(recipe.species, style)
    is_relaid = recipe.species.leaf.uncoloured() != before.species.leaf.uncoloured()
    is_sketch = is_draft and is_relaid and style == "REAL"
    side = SKETCH_ATLAS_PIXELS if is_sketch else DRAFT_ATLAS_PIXELS * is_draft
    colours = _colours(recipe.species.leaf)

    def yearly(colours: Colours) -> dict[str, Floats]:
        return foliage_images(recipe.species.changed(leaf=colours), style, picture, side, is_sketch)

    occasion = "SCENE" if calendar else season
    part = "Leaves" if calendar or leaf.evergreen else f"Leaves {season.title()}"
    colour = leaf.autumn_colour if season == "AUTUMN" else leaf.colour
    if style != "REAL":
        look = _styled(recipe, FOLIAGE, part, colour, lambda: leaf_image(leaf, season, style, side))
        traits = leaf.non_default(), calendar, GROWTH_VERSION, STYLES_VERSION
        look = replace(look, traits=traits, occasion=digest(style, occasion))
        return replace(look, yearly=yearly, colours=colours, is_draft=is_draft)
    name, is_settled = f"{recipe.species.title} {part}", leaf == before.species.leaf.as_painted()
    shown = picture and (picture.digest, picture.is_spray)

    def paint(easel: Easel) -> Images:
        traits, is_kept = (leaf, season, shown), is_settled and not picture
        return easel.cached(traits, lambda: foliage_atlas(leaf, season, picture, side), is_kept)

    return Look(
        FOLIAGE,
        name,
        colour,
        paint,
        traits=(leaf.non_default(), calendar, GROWTH_VERSION),
        occasion=digest(occasion, shown),
        yearly=yearly,
        colours=colours,
        in_format_1=[
            look_in_format_1(FOLIAGE, r.species.leaf, occasion, shown) for r in (recipe, before)
        ],
        underside=leaf.underside * (season != "BARE"),
        is_draft=is_draft,
    )


def _styled(recipe: Recipe, kind: int, part: str, colour: str, paint: Callable[[], Floats]) -> Look:
    """Each style lays its UVs in its own way, so the artist's edits belong to one style."""
    style = recipe.specimen.style
    name = f"{recipe.species.title} {style.replace('_', ' ').title()} {part}"
    return Look(
        kind,
        name,
        colour,
        lambda easel: easel.images({"Colour": paint()}),
        occasion=style,
        is_matte=True,
        is_opaque=style == "LOW_POLY",
    )


def extra_look(kind: int, plant: Plant, recipe: Recipe, before: Recipe, is_draft: bool) -> Look:
    """Of the trim, the flowers or the fruit."""
    if kind == TRIM:
        return _TRIM_LOOK
    organ, section = (OrganKind.FRUIT, "fruit") if kind == FRUIT else (OrganKind.FLOWER, "flowers")
    layer, earlier = (
        as_painted(getattr(species, section), None if species.follows_year else species.year)
        for species in (recipe.species, before.species)
    )
    picture = recipe.inputs.layers.get(organ, OwnOrgan()).picture
    calendar = fruit_dates(recipe.species) if kind == FRUIT and not picture else ()
    colours = _colours(recipe.species.fruit)

    def yearly(colours: Colours) -> dict[str, Floats]:
        return fruit_images(recipe.species.changed(fruit=colours)) if calendar else {}

    if recipe.specimen.style != "REAL":
        look = _styled(recipe, kind, section.title(), layer.colour, lambda: dot_image(layer))
        traits = layer.colour, layer.other_colour, calendar, STYLES_VERSION
        return replace(
            look,
            traits=traits,
            occasion=digest(look.occasion, bool(calendar)),
            yearly=yearly,
            colours=colours,
            is_draft=is_draft,
            is_opaque=True,
        )
    name = f"{recipe.species.title} {section.title()}"
    own = getattr(plant.settings, LAYER_INPUTS[organ].object)
    side = DRAFT_SHEET_PIXELS if is_draft else 0
    is_kept = layer == earlier and not picture
    return Look(
        kind,
        name,
        layer.colour,
        lambda easel: easel.cached(
            (layer, picture and picture.digest), lambda: layer_sheet(layer, picture, side), is_kept
        ),
        traits=(layer.non_default(), calendar, GROWTH_VERSION),
        yearly=yearly,
        colours=colours,
        occasion=digest(picture and picture.digest, bool(calendar)),
        is_draft=is_draft,
        own_material=own and own.active_material,
    )


def _colours(section: Section) -> Colours:
    names = (name for name, spec in section.specs().items() if isinstance(spec, Colour))
    return {name: getattr(section, name) for name in names}


def note_calendar(image: Image, colours: Colours) -> None:
    marks.SUMMER_COLOURS.set(image, colours)
    marks.AS_MADE.set(image, image_digest(image))


def image_nodes(material: Material) -> list[ShaderNodeTexImage]:
    nodes = present(material.node_tree).nodes
    return [node for node in nodes if isinstance(node, ShaderNodeTexImage)]


def _painted_images(material: Material) -> Images:
    """Those of its images that the add-on painted and nothing else uses, by their nodes' names."""
    nodes, own = image_nodes(material), marks.OWN_IMAGES.get(material) or {}
    uses = Counter(node.image for node in nodes)
    return {
        node.name: node.image
        for node in nodes
        if node.name in (*MAPS, CALENDAR, LEAVES) and node.name not in own
        if node.image and node.image.is_editable and node.image.users == uses[node.image]
    }


def noted(material: Material, look: str) -> Material:
    marks.LOOK.set(material, look)
    marks.FIRST_NAME.set(material, material.name)
    marks.AS_MADE.set(material, as_made_digest(material))
    return material
