"""Save, import and export a species, and build the asset library."""

from pathlib import Path
from typing import Any, cast

import bpy
from bpy.types import Event

from ...core.steps import Steps
from ...errors import ExportError
from ...trees import Species
from ...trees.species.bundle import BUNDLE_SUFFIX
from ..grow.asset_library import LibraryBuild, asset_folder, register_library
from ..grow.library import save_species, species_of, unkept_materials, write_species
from ..plant.own_looks import has_own_looks
from ..store.properties import props
from ..store.species import is_species_path, species_file, species_name
from . import picker
from .background import BackgroundOperator
from .grow import next_tree
from .operator import AcronOperator, TreeOperator
from .panel import AcronMenu, active_plant, button
from .types import Context


class _FileOperator(AcronOperator):
    bl_options = {"REGISTER"}
    filepath: str = props.StringProperty(name="File Path", subtype="FILE_PATH")
    filter_glob: str = props.StringProperty(default="*.species;*.toml", options={"HIDDEN"})

    def invoke(self, context: Context, _event: Event) -> set[str]:
        context.window_manager.fileselect_add(cast(Any, self))
        return {"RUNNING_MODAL"}


class _SavingOperator(BackgroundOperator):
    bl_options = {"REGISTER"}
    overwrite: bool = props.BoolProperty(
        name="Overwrite", description="Replace your species of the same name", options={"SKIP_SAVE"}
    )

    def add_to_picker(self, context: Context, species: Species, title: str) -> Steps[None]:
        name = yield from save_species(species, title, self.overwrite)
        picker.refresh()
        next_tree(context).species = name
        self.report({"INFO"}, f"'{title}' is now among your species")


class ACRON_WIND_OT_save_species(_SavingOperator, TreeOperator):
    """Keep this tree's settings, images and leaf as a species of your own, in the picker"""

    bl_label = "Save as Species"
    name: str = props.StringProperty(name="Name")

    def invoke(self, context: Context, _event: Event) -> set[str]:
        cast(Any, self.properties).name = f"My {active_plant(context).name}"
        return set(context.window_manager.invoke_props_dialog(cast(Any, self)))

    def steps(self, context: Context) -> Steps[None]:
        tree = active_plant(context)
        yield from self.add_to_picker(context, species_of(tree), cast(Any, self.properties).name)
        self.warn(unkept_materials(tree))


class ACRON_WIND_OT_import_species(_FileOperator, _SavingOperator):
    """Add a species file to the picker"""

    bl_label = "Import Species"

    def steps(self, context: Context) -> Steps[None]:
        species = Species.load(Path(bpy.path.abspath(self.filepath)).absolute())
        is_preset = species_name(species.name) in Species.presets()
        title = f"my {species.name}" if is_preset else species.name
        yield from self.add_to_picker(context, species, title)


class ACRON_WIND_OT_export_species(_FileOperator, TreeOperator):
    """Write this tree's settings, images and leaf to a species file"""

    bl_label = "Export Species"
    check_existing: bool = props.BoolProperty(default=True, options={"HIDDEN"})

    def invoke(self, context: Context, event: Event) -> set[str]:
        tree = active_plant(context)
        suffix = BUNDLE_SUFFIX if has_own_looks(tree.settings) else ".toml"
        self.filepath = bpy.path.clean_name(tree.name).lower() + suffix
        return super().invoke(context, event)

    def run(self, context: Context) -> None:
        path, tree = Path(bpy.path.abspath(self.filepath)), active_plant(context)
        if not is_species_path(path.name):
            raise ExportError(f"'{path.name}' must end in {BUNDLE_SUFFIX} or .toml.")
        is_bundle = path.suffix.lower() == BUNDLE_SUFFIX
        write_species(species_of(tree, with_looks=is_bundle), path)
        self.warn(unkept_materials(tree))
        if has_own_looks(tree.settings) and not is_bundle:
            self.warn([f"A .toml has no images or leaf object. Export a {BUNDLE_SUFFIX} for those"])


class ACRON_WIND_OT_build_asset_library(BackgroundOperator):
    """Put every species, with your own, in the Asset Browser. Click again to bring it up to date"""

    bl_label = "Build Asset Library"
    bl_options = {"REGISTER"}
    directory: str = props.StringProperty(
        name="Folder",
        description="Build it here. Empty is where it was built before, or Blender's user folder",
        subtype="DIR_PATH",
        options={"SKIP_SAVE"},
    )
    species: str = props.StringProperty(
        name="Species",
        description="Build only these, with commas between. Empty is all",
        options={"SKIP_SAVE"},
    )

    def steps(self, context: Context) -> Steps[None]:
        names = list(filter(None, map(str.strip, self.species.split(","))))
        build = LibraryBuild(asset_folder(self.directory), [str(species_file(n)) for n in names])
        yield build.run
        name = register_library(build.folder)
        self.report({"INFO"}, f"Choose the library '{name}' in an Asset Browser")
        self.warn(build.notes)
        if not context.preferences.use_preferences_save:
            self.warn(["Save your preferences to keep the library listed"])


class ACRON_WIND_MT_species(AcronMenu):
    bl_label = "Species"

    def draw(self, _context: Context) -> None:
        button(self.layout, "save_species", "Save Tree as Species…", "FILE_TICK")
        button(self.layout, "import_species", "Import Species…", "IMPORT")
        button(self.layout, "export_species", "Export Tree's Species…", "EXPORT")
        self.layout.separator()
        button(self.layout, "build_asset_library", None, "ASSET_MANAGER")
