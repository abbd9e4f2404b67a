"""Finding species: the presets, and the artist's own, which reinstalling leaves in place."""

import re
from functools import lru_cache
from pathlib import Path

import bpy

from ...core.resources import PRESETS
from ...errors import ParameterError, suggestion
from ...trees import Species
from ...trees.species.groups import OWN_GROUP, PRESET_GROUPS
from ...trees.species.model import FILE_SUFFIXES
from .keys import Key

SPECIES_ORGAN = Key[str]("acron_wind_species_organ")
"""On a leaf, flower or fruit that came with a species: a digest of that, and of it as it came."""
FROM_LIBRARY = Key[bool]("acron_wind_from_library")
"""On the mesh of a tree in the asset library. Appending takes it off."""


def undergrowth_files() -> dict[str, Path]:
    """The biomes' low plants, by name. Only a forest's menus list them."""
    return {path.stem: path for path in sorted((PRESETS / "undergrowth").glob("*.toml"))}


def library_folder() -> Path:
    return Path(bpy.utils.user_resource("DATAFILES", path="acron_wind/species"))


def own_files(pattern: str = "*") -> list[Path]:
    return [file for end in FILE_SUFFIXES for file in sorted(library_folder().glob(pattern + end))]


def species_files() -> dict[str, Path]:
    """The presets and then the artist's own, by name. A thumbnail lies beside each, as a PNG.

    Saved forests and scripts name a species, so the artist's keeps a name that a later preset has.
    """
    own = {path.stem: path for path in own_files()}
    presets = sorted(PRESETS.glob("*.toml"))
    return {path.stem + "_preset" * (path.stem in own): path for path in presets} | own


def species_groups() -> dict[str, dict[str, Path]]:
    """`species_files` by group, as the menus show them. No group is empty."""
    files = species_files()
    presets = {path.stem: name for name, path in files.items() if path.parent == PRESETS}
    groups = {
        group: {presets[stem]: files.pop(presets[stem]) for stem in stems if stem in presets}
        for group, stems in PRESET_GROUPS.items()
    }
    groups[OWN_GROUP] = dict(sorted(files.items()))
    return {group: members for group, members in groups.items() if members}


def load_species(source: str) -> Species:
    return _load(species_file(source))


def species_file(source: str) -> Path:
    """By the name of a preset or of one of the artist's own, or by a file's path."""
    files, path = undergrowth_files() | species_files(), Path(bpy.path.abspath(source))
    if known := files.get(source) or files.get(species_name(source)):
        return known
    if path.suffix or len(path.parts) > 1:
        return path
    raise ParameterError(f"No species is named '{source}'. {suggestion(source, files)}")


def is_species_path(text: str) -> bool:
    return Path(text).suffix.lower() in FILE_SUFFIXES


def species_name(title: str) -> str:
    return re.sub(r"\W+", "_", title.lower()).strip("_")


def species_title(source: str) -> str:
    return (Path(source).stem if is_species_path(source) else source).replace("_", " ").title()


def _load(path: Path) -> Species:
    """A forest asks at each step of every slider, and a file with images takes a while to read."""
    try:
        status = path.stat()
    except (OSError, ValueError):
        return Species.load(path)  # Which says what is wrong.
    stamp = status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns
    return _remembered(path.absolute(), stamp)


@lru_cache(8)
def _remembered(path: Path, _stamp: object) -> Species:
    return Species.load(path)
