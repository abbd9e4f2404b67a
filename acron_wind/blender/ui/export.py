"""Export, Re-export and Preview in Browser."""

from dataclasses import replace
from pathlib import Path
from typing import cast

import bpy
from bpy.types import Object

from ...core.steps import Steps
from ...errors import AcronError, ExportError
from ...export.names import safe_name
from ...export.options import CACHE_SUFFIXES, MOTIONS, SUFFIXES, ExportOptions
from ...export.publishing import Claim, ForeignFileError
from ...export.targets import TARGETS, target_of_project
from ..data.memory import until_load
from ..data.objects import mesh_of, present
from ..export.caches import lacking_exporter
from ..export.files import exporting
from ..export.forests import is_exportable, is_planted
from ..export.history import (
    Remembered,
    export_again,
    export_anew,
    last_export,
    last_file_name,
    trees_of,
    with_pieces,
)
from ..export.job import Names, present_names
from ..plant.linking import is_ours
from ..plant.model import Plant
from ..store.properties import declare, props, read_section, write_section
from .background import BackgroundOperator
from .panel import SidebarPanel, button, note
from .types import Context, Menu

_ICONS = {"INFO": "CHECKMARK", "WARNING": "ERROR", "ERROR": "CANCEL"}
_last_reports: dict[str, str] = until_load({})
"""What the last export said, and how gravely. The status bar shows it only for a moment."""


def _format_chosen(operator: "ACRON_WIND_OT_export", context: Context) -> None:
    """The suffix decides the format, so the dialog's choice rewrites the file name."""
    if params := getattr(context.space_data, "params", None):
        params.filename = f"{Path(params.filename).stem}{operator.file_format}"
        operator.filepath = str(Path(operator.filepath).parent / params.filename)


def _target_chosen(operator: "ACRON_WIND_OT_export", context: Context) -> None:
    operator.follows_project = False
    if getattr(context.space_data, "params", None) and operator.target != "GENERIC":
        operator.file_format = TARGETS[operator.target].suffixes[0]


def _selected_trees(context: Context) -> dict[Object, Names]:
    """Or, if there are none, the objects that may instance some."""
    selected = set(context.selected_objects)
    is_wanted = is_ours if any(map(is_ours, selected)) else is_exportable
    return {
        obj: present_names(obj)
        for obj in filter(is_wanted, context.selected_objects)
        if not (Plant(obj).is_made_level and obj.parent in selected)
    }


class SelectionOperator(BackgroundOperator):
    """Acts on the selected trees."""

    bl_options = {"UNDO"}

    @classmethod
    def poll(cls, context: Context) -> bool:
        selected = any(map(is_exportable, context.selected_objects))
        return cls.needs(selected, "Select a tree or a forest") and cls.needs_object_mode(context)


class ExportOperator(SelectionOperator):
    """Leaves what it reports in the Export panel."""

    def export(self, context: Context) -> Steps[None]:
        raise NotImplementedError

    def steps(self, context: Context) -> Steps[None]:
        _last_reports.clear()
        try:
            yield from self.export(context)
        except AcronError as error:
            _last_reports[str(error)] = "ERROR"
            raise

    def tell(self, path: Path, notes: list[str]) -> None:
        self.report({"INFO"}, text := f"Exported {path}")
        _last_reports[text] = "INFO"
        self.warn(notes)

    def warn(self, notes: list[str]) -> None:
        super().warn(notes)
        _last_reports.update(dict.fromkeys(notes, "WARNING"))


class ACRON_WIND_OT_export(ExportOperator, also=declare(ExportOptions)):
    """Export the selected trees with their motion, for a game engine or as a film cache"""

    bl_label = "Export Trees"

    filepath: str = props.StringProperty(name="File Path", subtype="FILE_PATH")
    filter_glob: str = props.StringProperty(default=f"*{';*'.join(SUFFIXES)}", options={"HIDDEN"})
    check_existing: bool = props.BoolProperty(default=True, options={"HIDDEN"})
    file_format: str = props.EnumProperty(
        name="Format",
        description="Set the file name's suffix, which decides the format",
        items=[(suffix, suffix, "") for suffix in SUFFIXES],
        update=_format_chosen,
    )
    target: str = props.EnumProperty(
        name="Target",
        items=[(key, target.label, target.description) for key, target in TARGETS.items()],
        update=_target_chosen,
    )
    motion: str = props.EnumProperty(name="Motion", items=[(k, *v) for k, v in MOTIONS.items()])
    follows_project: bool = props.BoolProperty(
        name="Follow the Project",
        description="Take the dialog's target from the project that its folder is in",
        options={"HIDDEN", "SKIP_SAVE"},
    )
    lods: bool
    collider: bool
    four_sets: bool
    leave_out: str

    def invoke(self, context: Context, _event: object) -> set[str]:
        trees = list(_selected_trees(context))
        tree = context.object if context.object in trees else trees[0]
        path = Path(self.filepath or bpy.data.filepath).parent / f"tree{self.file_format}"
        last = last_export(tree)
        if last:
            path = last.path
            write_section(self, last.options)
        elif is_planted(tree):
            self.lods, self.motion = True, "ATTRIBUTES"
        elif Plant(tree).head.made_levels:
            self.lods = self.collider = True
        elif Plant(tree).is_adopted:
            self.lods = len(Plant(tree).lod_chain) > 1
            self.collider = any(plant.colliders for plant in Plant.among(trees))
        if not last or set(trees_of(context.scene, last.identity)) != set(trees):
            path = path.with_stem(safe_name(tree.name).lower())
        self.filepath, self.file_format = str(path), path.suffix.lower()
        self.collider = bool(self.collider)  # From here on it counts as set.
        self.follows_project = not (last or self.properties.is_property_set("target"))
        self._usual_target = self.target
        self._follow_project()
        context.window_manager.fileselect_add(cast(bpy.types.Operator, self))
        return {"RUNNING_MODAL"}

    def draw(self, context: Context) -> None:
        layout, scene = self.layout, context.scene
        layout.use_property_split, layout.use_property_decorate = True, False
        if self.file_format in CACHE_SUFFIXES:
            layout.prop(self, "file_format")
            if lacking := lacking_exporter(self.file_format):
                note(layout, context, lacking, "ERROR")
            else:
                frames = f"{scene.frame_start} to {scene.frame_end}"
                layout.label(text=f"Caches frames {frames}", icon="TIME")
            return
        for name in ("target", "file_format", "motion"):
            layout.prop(self, name)
        if self.motion == "SKELETON":
            layout.prop(self, "bones")
        layout.prop(self, "lods", text="Levels of Detail")
        layout.prop(self, "collider", text="Trunk Collider")
        if self.motion == "ATTRIBUTES" and TARGETS[self.target].takes_seven_sets:
            layout.prop(self, "four_sets", text="Wind Table")
        if self.motion == "ATTRIBUTES" and self.file_format != ".fbx":
            layout.prop(self, "custom_attributes")
        maps = [mesh_of(obj).uv_layers for obj in filter(is_ours, _selected_trees(context))]
        if self.leave_out or any(len(layers) > 1 for layers in maps):
            layout.prop(self, "leave_out")
            names = dict.fromkeys(layer.name for layers in maps for layer in layers)
            layout.label(text=", ".join(names), icon="GROUP_UVS")

    def check(self, _context: Context) -> bool:
        """After each change in the dialog. Returns whether it has changed anything in turn."""
        return self._follow_suffix() | self._follow_project()

    def _follow_project(self) -> bool:
        """The format follows too, unless the artist has chosen another than the target's best."""
        path = Path(bpy.path.abspath(self.filepath))
        if not (self.follows_project and path.is_absolute()):
            return False
        target, suffix = target_of_project(path) or self._usual_target, self.file_format
        if target == self.target:
            return False
        if suffix == TARGETS[self.target].suffixes[0]:
            suffix = TARGETS[target].suffixes[0]
        self.target, self.follows_project, self.file_format = target, True, suffix
        if not path.is_dir():
            self.filepath = str(path.with_suffix(suffix))
        return True

    def _follow_suffix(self) -> bool:
        """Complete a name typed without a suffix, or follow one that was typed."""
        path = Path(self.filepath)
        suffix = path.suffix.lower()
        if suffix == self.file_format or path.is_dir():
            return False
        if suffix in SUFFIXES:
            self.file_format = suffix
        else:
            self.filepath += self.file_format
        return True

    def export(self, context: Context) -> Steps[None]:
        options = read_section(self, ExportOptions)
        if not self.properties.is_property_set("collider"):
            # A script that asks for the chain gets the collider too, unless it says otherwise.
            options = replace(options, collider=options.lods)
        trees, path = _selected_trees(context), Path(bpy.path.abspath(self.filepath)).resolve()
        self.tell(path, (yield from export_anew(context.scene, trees, path, options)))
        taken = [obj for tree in trees for obj in Plant(tree).colliders if options.collider]
        others = [o for o in context.selected_objects if not (is_ours(o) or o in [*trees, *taken])]
        if names := ", ".join(obj.name for obj in others):
            hint = ". Instances need a file of their own" * any(map(is_exportable, others))
            self.warn([f"Left out, as they are not trees: {names}{hint}"])


class ACRON_WIND_OT_re_export(ExportOperator):
    """Repeat each selected tree's last export, with the same file, settings and names"""

    bl_label = "Re-export"

    def export(self, context: Context) -> Steps[None]:
        exports: dict[Remembered, dict[Object, Names]] = {}
        for tree in _selected_trees(context):
            if (last := last_export(tree)) and last not in exports:
                exports[last] = with_pieces(trees_of(context.scene, last.identity))
            if not last or tree not in exports[last]:
                raise ExportError(f"'{tree.name}' has not been exported itself yet. Use Export.")
        for last in exports:
            try:
                self.tell(last.path, (yield from export_again(context.scene, last)))
            except ForeignFileError as error:
                self.warn([f"{error} Nothing was replaced. Use Export."])


class ACRON_WIND_OT_preview_in_browser(SelectionOperator):
    """Open the selected trees in your web browser, swaying in three.js. It needs no network"""

    bl_label = "Preview in Browser"
    bl_options = set()

    def steps(self, context: Context) -> Steps[None]:
        path = Path(bpy.app.tempdir).resolve() / "acron_wind_preview" / "preview.glb"
        trees = _selected_trees(context)
        options = ExportOptions("THREE", lods=any(map(is_planted, trees)))
        yield from exporting(context.scene, trees, path, options, Claim())
        bpy.ops.wm.url_open(url=path.with_suffix(".html").as_uri())


def export_menu_entry(menu: Menu, _context: Context) -> None:
    menu.layout.operator("acron_wind.export", text="Acron Wind Trees")


class ACRON_WIND_PT_export(SidebarPanel):
    bl_label = "Export"
    bl_order = 30

    @classmethod
    def poll(cls, context: Context) -> bool:
        """An export may have left out the active object, and must be able to say so."""
        others = context.selected_objects if _last_reports else []
        return context.object is not None and any(map(is_exportable, [context.object, *others]))

    def draw(self, context: Context) -> None:
        column = self.layout.column(align=True)
        button(row := column.row(align=True), "export", "Export…", "EXPORT")
        button(row, "preview_in_browser", "In Browser", "URL")
        if name := last_file_name(present(context.object)):
            button(column, "re_export", f"Re-export {name}", "FILE_REFRESH")
        for text, level in _last_reports.items():
            note(self.layout, context, text, _ICONS[level])
