"""Writing the asset library: a .blend for each species, and a catalogue for each group.

A tree there has drafts of its textures, and paints the full ones as it arrives.
"""

from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any, cast
from uuid import UUID, uuid5

import bpy
from bpy.types import Object

from ...errors import AcronError, ExportError
from ...export.batches import Outcome, outcome_of
from ...export.publishing import draft_folder, ledger_entry, short_hash, writing
from ...trees import Species
from ...trees.recipe import GROWTH_VERSION, Recipe
from ...trees.species.groups import OWN_GROUP
from ..data.images import read_pixels
from ..data.leftovers import leaving_nothing
from ..data.objects import present
from ..nodes.groups import VERSION
from ..nodes.materials import SHADING_VERSION
from ..plant.sowing import sow
from ..store.species import FROM_LIBRARY, load_species, species_file, species_groups, species_title

LIBRARY_NAME = "Acron Wind"
CATALOGUES = "blender_assets.cats.txt"
WRITTEN, CURRENT = "written", "already done"
KEPT = "left alone, as it is your own work. Delete it to get a fresh one"
_NAMESPACE = UUID("6d1c0f6e-52a4-4c0b-9b7d-0ac20e71d5a1")
"""Libraries keep the catalogues' ids, which come from this and their paths."""


def write_assets(sources: list[str], folder: Path) -> Iterator[tuple[Path, Outcome]]:
    """Yields each file with what became of it. One that fails does not stop the others."""
    known = {
        file: (name, group)
        for group, files in species_groups().items()
        for name, file in files.items()
    }
    files = [(source, species_file(source)) for source in sources]
    with writing(folder):
        folder.mkdir(parents=True, exist_ok=True)
    for source, file in files:
        name, group = known.get(file, (file.stem, OWN_GROUP))
        path = folder / f"{name}.blend"
        yield path, outcome_of(path, partial(_write_species, source, group, path))


def _write_species(source: str, group: str, path: Path) -> str:
    species = load_species(source)
    for catalogue in (LIBRARY_NAME, f"{LIBRARY_NAME}/{group}"):
        _add_catalogue(path.parent, catalogue)
    return _write_once(species, group, species_file(source).with_suffix(".png"), path)


def _catalogue_id(catalogue: str) -> str:
    return str(uuid5(_NAMESPACE, catalogue))


def _add_catalogue(folder: Path, catalogue: str) -> None:
    """Blender keeps the artist's catalogues in the same file, so it is only ever added to."""
    with (folder / CATALOGUES).open("a+b") as file:
        file.seek(0)
        if (identity := _catalogue_id(catalogue)).encode() not in (content := file.read()):
            start = "\n" * (not content.endswith(b"\n")) if content.strip() else "VERSION 1\n\n"
            file.write(f"{start}{identity}:{catalogue}:{catalogue.replace('/', '-')}\n".encode())


def _write_once(species: Species, group: str, thumbnail: Path, path: Path) -> str:
    """The ledger has a line for the file as it was written, with a digest of what was ordered."""
    versions = GROWTH_VERSION, VERSION, SHADING_VERSION, bpy.app.version[:2]
    preview = thumbnail.read_bytes() if thumbnail.is_file() else b""
    order = short_hash(repr([species, species.looks.digest, group, versions]).encode() + preview)
    entry, found = ledger_entry(path.parent, path.name), _file_hash(path)
    lines = entry.read_text(errors="replace").splitlines() if entry.is_file() else []
    own = [line for line in lines if found and line.startswith(found)]
    if found and not own:
        return KEPT
    if f"{found} {order}" in own:
        return CURRENT
    with draft_folder(path) as folder:
        _write_asset(species, group, thumbnail, path.stem, draft := folder / "asset")
        if _file_hash(path) != found:
            return KEPT
        # The old line stays, so that either file is known if this is stopped before the move.
        entry.parent.mkdir(exist_ok=True)
        entry.write_text("\n".join([*own, f"{_file_hash(draft)} {order}"]))
        draft.replace(path)
    return WRITTEN


def _file_hash(path: Path) -> str:
    return short_hash(path.read_bytes()) if path.exists() else ""


def _write_asset(species: Species, group: str, thumbnail: Path, name: str, path: Path) -> None:
    with leaving_nothing():
        tree = sow(Recipe(species), 1.0, is_draft=True)
        FROM_LIBRARY.set(tree.mesh, True)
        tree.obj.name = species_title(name)
        tree.obj.asset_mark()
        asset = present(tree.obj.asset_data)
        asset.catalog_id = _catalogue_id(f"{LIBRARY_NAME}/{group}")
        asset.description = f"About {species.shape.height:.2g} m tall. Sways in the scene's wind"
        for tag in ("Plant", group):
            asset.tags.new(tag)
        if hasattr(asset, "preferred_import_method"):  # Linked or packed, it could not be edited.
            cast(Any, asset).use_preferred_import_method = True
            cast(Any, asset).preferred_import_method = "APPEND"
        _set_preview(tree.obj, thumbnail)
        try:
            bpy.data.libraries.write(str(path), {tree.obj}, compress=True)
        except (OSError, RuntimeError) as error:
            raise ExportError(f"Blender could not write it: {error}") from error


def _set_preview(obj: Object, thumbnail: Path) -> None:
    """Without a thumbnail that can be read, the Asset Browser shows its plain icon."""
    with suppress(AcronError, RuntimeError):
        pixels = read_pixels(present(bpy.data.images.load(str(thumbnail))))
        preview: Any = obj.preview_ensure()
        preview.image_size = pixels.shape[1::-1]
        preview.image_pixels_float.foreach_set(pixels.ravel())
