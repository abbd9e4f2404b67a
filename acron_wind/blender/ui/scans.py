"""Import Scan."""

from dataclasses import asdict
from pathlib import Path
from textwrap import wrap
from typing import Any, cast

import bpy
from bpy.types import Event, Operator

from ...core.steps import Steps, in_thread
from ...errors import AcronError
from ...recover.scans import Measures, UnclearScanError, scan_recipe
from ...trees.recipe import Specimen
from ..data.objects import mesh_of, select_only
from ..grow.planting import planting_tree
from ..store.properties import declare, props, read_section
from ..store.species import load_species
from .background import BackgroundOperator
from .operator import show_textures, skip_save
from .picker import species_property
from .types import Context, Menu

_UNIT_NAMES = {
    "AUTO": "Auto",
    "M": "Metres",
    "CM": "Centimetres",
    "MM": "Millimetres",
    "FT": "Feet",
    "IN": "Inches",
}


def _options() -> dict[str, object]:
    measures = skip_save(declare(Measures))
    for name in ("unit", "radius_unit"):
        keywords = measures[name].keywords
        items = [(key, _UNIT_NAMES[key], "") for key, *_ in keywords["items"]]
        measures[name] = props.EnumProperty(**keywords | {"items": items})
    return {"detail": declare(Specimen)["detail"], **measures}


class ACRON_WIND_OT_import_scan(BackgroundOperator, also=_options()):
    """Mesh a laser scan's table of cylinders at the 3D cursor, in a species' bark and leaves"""

    bl_label = "Import Scan"

    filepath: str = props.StringProperty(name="File Path", subtype="FILE_PATH")
    filter_glob: str = props.StringProperty(default="*.csv;*.txt;*.tsv;*.mat", options={"HIDDEN"})
    species: str = species_property("Take the wood, bark and leaves from this species")
    detail: str
    doubt: str = props.StringProperty(
        description="What the artist is asked about the table", options={"HIDDEN", "SKIP_SAVE"}
    )

    @classmethod
    def poll(cls, context: Context) -> bool:
        return cls.needs_object_mode(context)

    def draw(self, _context: Context) -> None:
        lines = self.layout.column(align=True)
        for line in wrap(self.doubt, 60):
            lines.label(text=line)
        self.layout.use_property_split = True
        for name in ("species", "detail", *Measures.specs()):
            self.layout.prop(self, name)

    def invoke(self, context: Context, _event: Event) -> set[str]:
        show_textures(context)
        if self.doubt:
            context.window_manager.invoke_props_dialog(cast(Operator, self), width=380)
        else:
            context.window_manager.fileselect_add(cast(Operator, self))
        return {"RUNNING_MODAL"}

    def steps(self, context: Context) -> Steps[None]:
        species, path = load_species(self.species), Path(bpy.path.abspath(self.filepath))
        self.doubt, notes = "", list[str]()
        options = self.detail, read_section(self, Measures), notes.append
        recipe = yield from in_thread(lambda _progress: scan_recipe(path, species, *options))
        tree = yield from planting_tree(context.scene, context.collection, recipe)
        tree.name = mesh_of(tree).name = path.stem
        select_only(context.view_layer, tree)
        self.warn(notes)

    def refuse(self, context: Context, error: AcronError) -> set[str]:
        """It asks in a call of its own, since the file browser frees this one."""
        if not isinstance(error, UnclearScanError):
            return super().refuse(context, error)
        operators: Any = bpy.ops
        operators.acron_wind.import_scan(
            "INVOKE_DEFAULT",
            True,
            filepath=self.filepath,
            species=self.species,
            detail=self.detail,
            doubt=f"{error.doubt} How should it be read?",
            **asdict(error.guess),
        )
        return {"CANCELLED"}


def import_menu_entry(menu: Menu, _context: Context) -> None:
    menu.layout.operator("acron_wind.import_scan", text="Acron Wind Tree Scan (.csv)")
