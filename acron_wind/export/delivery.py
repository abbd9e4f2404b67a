"""What an export holds, as the code that writes an engine's files needs to know it."""

import json
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from ..core.arrays import Floats
from ..core.resources import SHADERS
from ..errors import ExportError
from ..trees.meshing.switches import switch_distances
from ..trees.year.images import CALENDAR, LEAVES
from ..trees.year.settings import Time
from ..wind import Wind
from .instancing import Instances, transform_table
from .options import MODEL_SUFFIXES, ExportOptions

SUPPORT_FOLDER = "acron_wind"
"""Beside a model: the files that all the exports in its folder share."""
SHARED_SHADERS = tuple(
    f"{name}.glsl" for name in ("wind", "billboard", "year", "falling", "impostor", "levels")
)
YEAR_MAPS = {"calendar": CALENDAR, "leaves": LEAVES}
"""The maps that only our shaders read, and the names of their image nodes."""
IMPOSTOR_MAPS = {"impostor_normal": "Impostor Normal", "impostor_depth": "Impostor Depth"}
"""The same, of an impostor. They are data too, but take mipmaps."""


@dataclass(frozen=True)
class DeliveredMaterial:
    name: str
    """As in the model. It may hold any character."""
    is_cut_out: bool
    """Whether it is foliage: two-sided, and cut out where its colour map's alpha is under 0.5."""
    is_billboard: bool
    colour: tuple[float, float, float]
    """Linear, and white where there is a colour map. The first colour set multiplies it too."""
    maps: dict[str, str]
    """Paths from the model's folder to those it has of "colour", "normal" (OpenGL's way up) and
    "roughness", and if it follows the year, of the `YEAR_MAPS`. Those are data, to be neither
    compressed nor taken for colours. All are PNG files that can be read beside the drafted model,
    but they are published only with a .gltf, or if the target has `loose_textures`."""
    is_matte: bool = False
    """Whether it is a style's, which neither shines nor lets light through."""
    impostor: tuple[float, ...] = ()
    """An impostor's space, as 3 rows of 4, from metres on Blender's axes. It is cut out, is no
    billboard, and has the `IMPOSTOR_MAPS`."""


@dataclass(frozen=True)
class DeliveredTree:
    name: str
    """It may hold any character. `safe_name` makes a file's name of it."""
    levels: tuple[str, ...]
    """The names of its mesh nodes, finest first."""
    collider: str
    """The name of its collider's node, or empty."""
    matrix: Floats
    """(4, 4) object to world, in metres on Blender's axes, without shear. It may mirror."""
    height: float
    """Metres, object space."""
    reach: float
    """Metres, object space: no wind takes a vertex further than this from its rest position."""
    materials: tuple[str, ...]
    """The names of those that its levels use."""
    joints: dict[str, int]
    """For "SKELETON": each bone's branching level, 0 to 2. The root is first, and parents lead."""
    switch_scale: float = 1.0
    """How many times as far off as a tree's its levels switch."""
    is_ground_cover: bool = False
    """Whether it is a grass species, or a mesh with Grass Wind, which has one level. Either sways
    by the same shader and data as a tree, and has no collider."""
    own_axes: Floats = field(default_factory=lambda: np.eye(3))
    """(3, 3) from the axes of its object in Blender to its mesh's, if the export stood it up."""


@dataclass(frozen=True)
class SupportFile:
    path: str
    """From the model's folder."""
    content: bytes
    is_data: bool = False
    """Data must match the model, so it is always replaced. Any other file is kept once edited."""


def engine_sources(engine: str, *paths: str) -> dict[str, bytes]:
    """By path: an engine's folder of `shaders/`, with the `SHARED_SHADERS` at these paths.
    An empty path leaves one out."""
    root = SHADERS / engine
    # The caches that pip compiles hold the path of their source.
    files = (file for file in root.rglob("[!.]*.*") if file.parent.name != "__pycache__")
    sources = {file.relative_to(root).as_posix(): file for file in files}
    shared = zip(paths, SHARED_SHADERS, strict=False)
    sources |= {path: SHADERS / name for path, name in shared if path}
    return {path: file.read_bytes() for path, file in sources.items()}


def shared_files(sources: dict[str, bytes], folder: str = SUPPORT_FOLDER) -> list[SupportFile]:
    return [SupportFile(f"{folder}/{path}", content) for path, content in sources.items()]


@dataclass(frozen=True)
class Delivery:
    model: Path
    """Where the model will be. Whatever lies there now is from an earlier export."""
    drafted: Path
    """Where the new model can be read meanwhile, with its other files around it."""
    options: ExportOptions
    wind: Wind
    time: Time
    trees: tuple[DeliveredTree, ...]
    materials: tuple[DeliveredMaterial, ...]
    forest: dict[str, Instances]
    """A forest's: each tree's instances by its name, in metres on Blender's axes. Else empty."""
    wind_table: Floats | None
    """(lines, texels, 4) float32, top line first, where UV set 2 addresses one."""
    falling: dict[str, object]
    """As `falling_data` gives it."""
    calendars: dict[str, Floats]
    """By material: the (rows, columns, 4) pixels of its "calendar" map, bottom row first."""
    colour_variation: float = 0.0
    """A forest's, for `year_own_colour`. At 0 a plant looks as it was made."""

    @property
    def reach(self) -> float:
        return max(tree.reach for tree in self.trees)

    @property
    def switches(self) -> list[float]:
        """In tree heights: from where each level after the first shows, in the longest chain."""
        return switch_distances(max(len(tree.levels) for tree in self.trees), self.switch_scale)

    @property
    def switch_scale(self) -> float:
        """The least of any tree's that has levels."""
        return min((tree.switch_scale for tree in self.trees if tree.levels[1:]), default=1.0)

    def ends_in_billboard(self, tree: DeliveredTree) -> bool:
        """Whether its last level is 0.1's crossed planes, which must cast no shadow."""
        return any(each.is_billboard and each.name in tree.materials for each in self.materials)

    def beside(self, ending: str, content: object, is_data: bool = False) -> SupportFile:
        """A file that is named after the model. Anything but text is written as JSON."""
        text = content if isinstance(content, str) else json.dumps(content, indent=2) + "\n"
        return SupportFile(self.model.stem + ending, text.encode(), is_data)

    def raw_wind_table(self) -> list[SupportFile]:
        """As bare little-endian floats, which no importer takes for a picture to compress."""
        if self.wind_table is None:
            return []
        content = self.wind_table.astype("<f4").tobytes()
        return [SupportFile(f"{self.model.stem}.wind.bytes", content, is_data=True)]

    def transform_table(self, axes: Floats) -> list[SupportFile]:
        """For a forest, its trees on the engine's axes."""
        table = transform_table(self.forest, axes)
        return [self.beside("_trees.csv", table, is_data=True)] if self.forest else []


@dataclass(frozen=True)
class Target:
    """An engine: what its importer expects of a model, and the files that make that sway."""

    label: str
    description: str
    support: Callable[[Delivery], list[SupportFile]]
    """Asked whatever the motion is. Shaders belong only with "ATTRIBUTES"."""
    suffixes: tuple[str, ...] = MODEL_SUFFIXES
    """The formats that it takes, the best first."""
    project_file: str = ""
    """A pattern for the file that marks the root folder of one of the engine's projects."""
    flips_v: bool = True
    """Whether a UV's v reaches the shader as 1 - v."""
    collider_name: str = "UCX_{}_00"
    """The name by which the importer knows a convex collider, with {} for the tree's name or
    {finest} for its finest level's."""
    clip_name: str = "Sway"
    takes_seven_sets: bool = False
    """Whether the wind data goes in seven UV sets, unless four are asked for."""
    drives_bones: bool = False
    """Whether the engine's own wind may turn a skeleton, so that every bone must be a stem's."""
    reads_instancing: bool = False
    """Whether a forest in glTF goes out as EXT_mesh_gpu_instancing."""
    loose_textures: bool = False
    """Whether the textures must be files of their own."""
    has_shaders: bool = True
    """Whether it gets ours, which take a plant through the year."""
    shows_falling: bool = False
    """Whether those include the one for falling leaves."""
    keeps_materials: bool = False
    """Whether they are added to the imported materials, which so keep their metal and emission."""
    at_origin: bool = False
    """Whether every tree's node must have no transform, as the importer would bake that in."""
    groups_levels: bool = False
    """Whether a tree's levels must be the children of an empty, an FBX LodGroup, with its name."""
    plain_names: bool = False
    """Whether trees and materials must go by their `safe_name`s, as the importer makes paths of
    them."""

    def check(self, model: Path, options: ExportOptions) -> None:
        if model.suffix.lower() not in self.suffixes:
            choices = ", ".join(self.suffixes)
            raise ExportError(f"'{model.name}' must end in {choices} for the {self.label} target.")
        if options.lods and options.motion == "SKELETON" and self.groups_levels:
            raise ExportError(
                f"{self.label} would merge a skinned tree's levels into one mesh. "
                "Turn Levels of Detail off, or choose another motion."
            )
