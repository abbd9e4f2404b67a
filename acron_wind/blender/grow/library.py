"""Saving a tree's settings, images and leaf object as a species."""

from dataclasses import replace
from glob import escape
from pathlib import Path

from ...core.steps import Steps, finished
from ...errors import AcronError, ExportError, ParameterError
from ...export.publishing import draft_folder, writing
from ...trees import Species
from ...trees.growth.crown import height_at_age
from ...trees.meshing.slots import BARK, FOLIAGE
from ...trees.recipe import Recipe
from ...trees.species.bundle import BUNDLE_SUFFIX
from ..data.images import packed_image, png_of
from ..data.leftovers import leaving_nothing
from ..plant.materials import hiding_material
from ..plant.model import Plant
from ..plant.own_looks import read_looks
from ..plant.sowing import sowing
from ..plant.studio import frame_objects, make_studio, remove_scene, rendering
from ..store.changes import paused
from ..store.species import library_folder, own_files, species_name

THUMBNAIL_PIXELS = 160


def species_of(tree: Plant, with_looks: bool = True) -> Species:
    """A tree's settings, with the height that it really has if its trunk was drawn."""
    record = tree.record
    species = record.recipe.species
    if drawn := record.drawn_height:
        height = drawn * species.shape.height / height_at_age(species.shape)
        species = species.changed(shape={"height": round(height, 2)})
    try:
        return replace(species, looks=read_looks(tree.settings)) if with_looks else species
    except ParameterError as error:
        raise ParameterError(f"'{tree.name}' cannot be kept as a species: {error}") from error


def unkept_materials(tree: Plant) -> list[str]:
    """A note for each that the artist has made or edited. Add Wind's plants have only such."""
    hiding = () if tree.is_adopted else (hiding_material(tree, kind) for kind in (BARK, FOLIAGE))
    return [
        f"A species does not keep your work on the material '{material.name}'"
        for material in filter(None, hiding)
    ]


def save_species(species: Species, title: str, overwrite: bool = False) -> Steps[str]:
    """Add a species to the library, with a thumbnail. Returns its name there."""
    name = species_name(title)
    if not name or len(name) > 60:
        raise AcronError("A species' name needs 1 to 60 letters or digits.")
    earlier = own_files(escape(name))
    if name in Species.presets() and not earlier:
        raise AcronError(f"'{name}' is a preset. Choose another name.")
    if earlier and not overwrite:
        raise AcronError(f"You have a species named '{name}'. Rename this one, or tick Overwrite.")
    species = replace(species, name=name)
    path = library_folder() / (name + (BUNDLE_SUFFIX if species.looks else ".toml"))
    content = _content(species, path)
    thumbnail = yield from _thumbnail(species)
    _write(thumbnail, path.with_suffix(".png"))
    _write(content, path)
    for other in set(earlier) - {path}:
        other.unlink()
    return name


def write_species(species: Species, path: Path) -> None:
    """Only a .species file holds its looks."""
    _write(_content(species, path), path)


def render_thumbnail(species: Species, path: Path) -> None:
    _write(finished(_thumbnail(species)), path)


def _thumbnail(species: Species) -> Steps[bytes]:
    """As a PNG file."""
    with leaving_nothing():
        scene = make_studio((THUMBNAIL_PIXELS, THUMBNAIL_PIXELS))
        try:
            with paused():
                scene.collection.objects.link(tree := (yield from sowing(Recipe(species), 1.0)).obj)
                frame_objects(scene, [tree])
                return png_of(
                    packed_image("Thumbnail", (yield from rendering(scene)), is_colour=True)
                )
        finally:
            # The tree may share materials and images with the artist's.
            remove_scene(scene, keep=[each.mesh for each in Plant.among(scene.objects)])


def _content(species: Species, path: Path) -> bytes:
    try:
        is_bundle = path.suffix.lower() == BUNDLE_SUFFIX
        return species.to_bundle() if is_bundle else species.to_toml().encode()
    except ParameterError as error:
        raise ExportError(f"Could not write '{path}': {error}") from error


def _write(content: bytes, path: Path) -> None:
    with writing(path), draft_folder(path) as folder:
        (draft := folder / "species").write_bytes(content)
        draft.replace(path)
