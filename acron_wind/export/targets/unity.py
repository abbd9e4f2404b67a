"""Unity 6: a manifest for each model, which an import script that the project shares acts on."""

import json
from dataclasses import asdict
from math import degrees
from pathlib import Path

from ...core.arrays import norm
from ...trees.meshing.switches import cull_distance, switch_distances
from ..delivery import (
    IMPOSTOR_MAPS,
    SUPPORT_FOLDER,
    YEAR_MAPS,
    Delivery,
    SupportFile,
    Target,
    engine_sources,
    shared_files,
)
from ..instancing import Y_UP
from ..names import safe_name
from .unity_graph import asset_guid, impostor_graph, tree_graph

MANIFEST_FORMAT = 2
_AXES = Y_UP * [[-1], [1], [1]]
_MAPS = ("colour", "normal", "roughness", *YEAR_MAPS, *IMPOSTOR_MAPS)
_MOTION_MAPS = {"PIVOT_PAINTER": ("_pivots.exr", "_axes.png"), "VERTEX_TEXTURE": ("_vat.exr",)}
_PARTS = ("Core", "Billboard", "Year", "", "Impostor", "Levels")
_SHADERS = [part and f"Shaders/AcronWind{part}.hlsl" for part in _PARTS]


def support(delivery: Delivery) -> list[SupportFile]:
    folder, sources = delivery.model.parent.resolve(), engine_sources("unity", *_SHADERS)
    files = [delivery.beside(".wind.json", _manifest(delivery), is_data=True)]
    files += delivery.raw_wind_table() + delivery.transform_table(_AXES)
    files += _shared(folder, sources, "Scripts/Editor/AcronWindImporter.cs")
    if delivery.options.motion == "ATTRIBUTES":
        sources["Shaders/AcronWindGraph.shadergraph"] = tree_graph().encode()
        sources["Shaders/AcronWindImpostor.shadergraph"] = impostor_graph().encode()
        files += _shared(folder, sources, "Shaders/AcronWindTree.shader") + _prefabs(delivery)
    return files


def _prefabs(delivery: Delivery) -> list[SupportFile]:
    """Files that a script each imports as a prefab. One holds the ending of the file it is from."""
    files, source = [], delivery.model.suffix
    if source.lower() != ".fbx":
        files.append(delivery.beside(".acrontree", source, is_data=True))
        source = ".acrontree"
    files += [SupportFile(path, source.encode(), is_data=True) for path in _plant_paths(delivery)]
    if delivery.forest:
        files.append(delivery.beside(".acronforest", "_trees.csv", is_data=True))
    return files


def _plant_paths(delivery: Delivery) -> list[str]:
    """For each tree. They are given out by name, so that the order of selection renames none."""
    names: dict[str, str] = {}
    for tree in sorted(tree.name for tree in delivery.trees):
        names[tree] = safe_name(tree, {name.lower() for name in names.values()})
    folder = f"{delivery.model.stem}_plants"
    return [f"{folder}/{names[tree.name]}.acronplant" for tree in delivery.trees]


def _shared(folder: Path, sources: dict[str, bytes], telltale: str) -> list[SupportFile]:
    """The sources in the telltale's top folder, unless the project has that elsewhere: two copies
    of a script do not compile."""
    home, top = folder / SUPPORT_FOLDER, Path(telltale).parts[0]
    if not (home / telltale).exists() and _project_has(folder, Path(telltale).name):
        return []
    sources = {name: content for name, content in sources.items() if name.startswith(top)}
    # Unity completes a .meta file, and from then on it is Unity's.
    unknown = (name for name in sources if not (home / f"{name}.meta").exists())
    return shared_files(sources | {f"{name}.meta": _meta(name) for name in unknown})


def _meta(name: str) -> bytes:
    return f"fileFormatVersion: 2\nguid: {asset_guid(Path(name).name)}\n".encode()


def _project_has(folder: Path, name: str) -> bool:
    """Whether a folder is in a Unity project that imports a file of this name."""
    project = next((path for path in folder.parents if (path / "ProjectSettings").is_dir()), None)
    return project is not None and any(
        not any(part.startswith(".") or part.endswith("~") for part in file.relative_to(root).parts)
        for root in (project / "Assets", project / "Packages")
        for file in root.rglob(name)
    )


def _manifest(delivery: Delivery) -> dict[str, object]:
    wind = delivery.wind
    cover = {name for tree in delivery.trees if tree.is_ground_cover for name in tree.materials}
    return {
        "format": MANIFEST_FORMAT,
        "motion": delivery.options.motion,
        "reach": delivery.reach,
        "colourVariation": delivery.colour_variation,
        "wind": {
            "speed": wind.speed,
            "gust": wind.gust,
            # Blender's +X is Unity's -X, and a rotation about Y is clockwise from +Z.
            "heading": (270 - degrees(wind.direction)) % 360,
            "flutter": wind.flutter,
            "loopSeconds": wind.loop_seconds,
            **asdict(delivery.time),
        },
        "materials": [
            {
                "name": material.name,
                "isCutOut": material.is_cut_out or material.name in cover,
                "isBillboard": material.is_billboard,
                "isMatte": material.is_matte,
                "colour": dict(zip("rgba", (*material.colour, 1.0), strict=True)),
                "impostor": material.impostor,
                **{_map_field(kind): material.maps.get(kind, "") for kind in _MAPS},
            }
            for material in delivery.materials
        ],
        "plants": [
            {
                "name": tree.name,
                "prefab": path,
                "levels": tree.levels,
                "collider": tree.collider,
                "height": tree.height * float(norm(tree.matrix[:3, 2])),
                "switches": switch_distances(len(tree.levels), tree.switch_scale),
                "cull": cull_distance(len(tree.levels), tree.switch_scale),
                "endsInBillboard": delivery.ends_in_billboard(tree),
                "isGroundCover": tree.is_ground_cover,
            }
            for tree, path in zip(delivery.trees, _plant_paths(delivery), strict=True)
        ],
        "motionMaps": [
            delivery.model.stem + ending for ending in _MOTION_MAPS.get(delivery.options.motion, ())
        ],
        "vertexTexture": _vertex_texture(delivery),
    }


def _vertex_texture(delivery: Delivery) -> dict[str, object]:
    """From OpenVAT's own file, whose keys Unity's reader of JSON cannot take."""
    if delivery.options.motion != "VERTEX_TEXTURE":
        return {}
    path = delivery.drafted.with_name(f"{delivery.drafted.stem}-remap_info.json")
    sidecar = json.loads(path.read_text())
    low, high, frames = (sidecar["os-remap"][key] for key in ("Min", "Max", "Frames"))
    return {"low": low, "high": high, "frames": frames, "frameRate": sidecar["frame_rate"]}


def _map_field(kind: str) -> str:
    first, *others = kind.split("_")
    return first + "".join(map(str.title, others)) + "Map"


TARGET = Target(
    "Unity",
    "For Unity 6: URP and HDRP shaders, a wind component and an import script",
    support,
    suffixes=(".fbx", ".glb", ".gltf"),
    project_file="ProjectSettings/ProjectVersion.txt",
    flips_v=False,
    collider_name="{}_Collider",
    loose_textures=True,
)
