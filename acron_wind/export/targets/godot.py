"""Godot 4: a ready scene for each model, over scripts and shaders that a folder's models share."""

import json
import re
import zlib
from base64 import b64encode
from collections.abc import Iterable
from dataclasses import asdict
from urllib.parse import quote

from ...core.arrays import Floats
from ...trees.meshing.switches import FIRST_SWITCH
from ..delivery import (
    IMPOSTOR_MAPS,
    SHARED_SHADERS,
    SUPPORT_FOLDER,
    YEAR_MAPS,
    DeliveredMaterial,
    Delivery,
    SupportFile,
    Target,
    engine_sources,
    shared_files,
)
from ..gltf_file import editing
from ..instancing import Y_UP
from ..names import safe_name

_TABLE, _PLANTING, _FALLING = ".wind.tres", ".forest.tres", ".falling.json"
_SHADERS = [name.replace(".glsl", ".gdshaderinc") for name in SHARED_SHADERS]
_IMPORT_SCRIPT = f"{SUPPORT_FOLDER}/import.gd"
_IMPORT_SETTINGS = """[remap]

importer="scene"
importer_version=1

[params]

fbx/importer=0
fbx/naming_version=2
gltf/naming_version=2
"""
"""Godot adds its defaults. Without these three, it would take the file for an old version's."""
_TEXTURE_SETTINGS = b"""[remap]

importer="texture"

[params]

mipmaps/generate=true
"""
"""As Godot sets a texture that it takes out of a model. It compresses one when first drawn."""
_PARTS = "_parts"
_PARTS_NOTE = """Godot saves the model's meshes and materials here when it imports the model.
Give a mesh to a MultiMesh. Edit a material, and a new export keeps your changes.
"""
"""It makes their folder. A game that is exported straight after the import would lack a new one."""
_KINDS = {
    ".gd": "Script",
    _TABLE: "Texture2D",
    _PLANTING: "Resource",
    _FALLING: "JSON",
}


def support(delivery: Delivery) -> list[SupportFile]:
    files = shared_files(engine_sources("godot", *_SHADERS)) + _textures(delivery)
    if delivery.wind_table is not None:
        files.append(delivery.beside(_TABLE, _table(delivery, delivery.wind_table), is_data=True))
        files.append(delivery.beside(f"{_PARTS}/README.txt", _PARTS_NOTE))
    if delivery.forest:
        files.append(delivery.beside(_PLANTING, _planting(delivery), is_data=True))
    if delivery.falling:
        files.append(delivery.beside(_FALLING, json.dumps(delivery.falling), is_data=True))
    trees = delivery.beside("_prototypes.tscn" if delivery.forest else ".tscn", _trees(delivery))
    forest = [delivery.beside(".tscn", _forest(delivery, trees.path))] if delivery.forest else []
    return [*files, *_import_settings(delivery), trees, *forest]


def _textures(delivery: Delivery) -> list[SupportFile]:
    """Taken out of a .glb and put among its parts, as Godot would strew them beside it.

    One that Godot has already saved there stays as it is, with its import settings.
    """
    model, files, taken = delivery.model, [], set[str]()
    is_extracted = not re.search(r"embedded_image_handling=[^1]", _saved_settings(delivery))
    if model.suffix.lower() != ".glb" or not is_extracted:
        return []
    with editing(delivery.drafted) as gltf:
        for image in gltf.json.get("images", ()):
            suffix = ".jpg" if image["mimeType"] == "image/jpeg" else ".png"
            if model.with_name(f"{model.stem}_{image['name']}{suffix}").exists():
                continue
            taken.add((name := safe_name(image["name"], taken)).lower())
            path = f"{model.stem}{_PARTS}/{name}{suffix}"
            image["uri"] = quote(path)
            files.append(SupportFile(path, gltf.release(image.pop("bufferView"))))
            if not (model.parent / f"{path}.import").exists():
                files.append(SupportFile(f"{path}.import", _TEXTURE_SETTINGS, is_data=True))
    return files


def _saved_settings(delivery: Delivery) -> str:
    """The model's import settings, or at first those that it is to start with."""
    path = delivery.model.with_name(f"{delivery.model.name}.import")
    text = path.read_text("utf-8", "replace") if path.is_file() else ""
    return text if "[params]\n" in text else _IMPORT_SETTINGS


def _import_settings(delivery: Delivery) -> list[SupportFile]:
    """Godot's, with our import script while there is a table for it. Any other script stays."""
    text = _saved_settings(delivery)
    line = re.search(r'^import_script/path="(.*)"\n?', text, re.MULTILINE)
    named, wanted = line[1] if line else "", "" if delivery.wind_table is None else _IMPORT_SCRIPT
    if named == wanted or named not in ("", _IMPORT_SCRIPT):
        return []
    text = text.replace(line[0], "") if line else text
    text = text.replace("[params]\n", f'[params]\nimport_script/path="{wanted}"\n')
    return [SupportFile(f"{delivery.model.name}.import", text.encode(), is_data=True)]


def _table(delivery: Delivery, table: Floats) -> str:
    """A resource, since a game's export leaves out files of other kinds, and imports pictures."""

    def maps(material: DeliveredMaterial, keys: Iterable[str], prefix: str = "") -> dict[str, str]:
        """By each uniform's name."""
        paths = {prefix + key: material.maps[key] for key in keys if key in material.maps}
        folder = delivery.drafted.parent
        return {uniform: _bytes((folder / path).read_bytes()) for uniform, path in paths.items()}

    year = {material.name: maps(material, YEAR_MAPS, "year_") for material in delivery.materials}
    impostors = {
        material.name: maps(material, IMPOSTOR_MAPS) | {"impostor_space": _floats(rows)}
        for material in delivery.materials
        if (rows := material.impostor)
    }
    looks = {
        material.name: {
            "colour_variation": round(float(delivery.colour_variation), 3),
            "is_billboard": material.is_billboard,
            "is_matte": material.is_matte,
        }
        for material in delivery.materials
    }
    return f"""[gd_resource type="ImageTexture" format=4]

{_references(script="wind_table.gd")}
[resource]
script = ExtResource("script")
deflated = {_bytes(zlib.compress(table.astype("<f4").tobytes(), 1))}
year_maps = {_dictionary({name: _dictionary(each) for name, each in year.items() if each})}
impostors = {_dictionary({name: _dictionary(each) for name, each in impostors.items()})}
looks = {_literal(looks)}
weather = {_dictionary(_weather(delivery))}
reach = {delivery.reach:.2f}
"""


def _weather(delivery: Delivery) -> dict[str, str]:
    """Under the wind node's names."""
    settings = asdict(delivery.wind) | asdict(delivery.time)
    return {name: f"{value:.6f}" for name, value in settings.items()}


def _planting(delivery: Delivery) -> str:
    """Apart from the scene, which stays as it is once edited. Bytes load far faster than text."""
    transforms = {
        name: _bytes(instances.converted(Y_UP).matrices().astype("<f4").tobytes())
        for name, instances in delivery.forest.items()
    }
    return f"""[gd_resource type="Resource" format=4]

[resource]
metadata/transforms = {_dictionary(transforms)}
"""


def _trees(delivery: Delivery) -> str:
    """The wind is a Node3D, since ProtonScatter fails on a scene with any other kind of node."""
    scene = _opening(model=delivery.model.name, tree="tree.gd", wind="wind.gd")
    references, falling = ("", "") if delivery.forest else _falling(delivery)
    scene, table = scene + references, ""
    if delivery.wind_table is not None:
        scene += _references(table=delivery.model.stem + _TABLE)
        table = 'wind_table = ExtResource("table")\n'
    wind = "".join(f"{name} = {value}\n" for name, value in _weather(delivery).items())
    scales = {tree.name: tree.switch_scale / delivery.switch_scale for tree in delivery.trees}
    return f"""{scene}
[node name={_root_name(delivery)} type="Node3D"]
script = ExtResource("tree")
{table}cull_margin = {delivery.reach:.2f}
lod_distance = {FIRST_SWITCH * delivery.switch_scale}
switches = {_floats(delivery.switches)}
switch_scales = {_dictionary({name: f"{scale:.3f}" for name, scale in scales.items() if scale > 1})}

[node name="Model" parent="." instance=ExtResource("model")]

[node name="Wind" type="Node3D" parent="."]
script = ExtResource("wind")
is_fallback = true
given = {_dictionary(_weather(delivery))}
{wind}{falling}"""


def _forest(delivery: Delivery, prototypes: str) -> str:
    references, falling = _falling(delivery)
    planting = delivery.model.stem + _PLANTING
    return f"""{_opening(forest="forest.gd", prototypes=prototypes, planting=planting)}{references}
[node name={_root_name(delivery)} type="Node3D"]
script = ExtResource("forest")
prototypes = ExtResource("prototypes")
planting = ExtResource("planting")
{falling}"""


def _root_name(delivery: Delivery) -> str:
    """The model's, as Godot names a scene that it imports. A node's name cannot hold these."""
    return _literal(re.sub(r'[.:@/"%]', "_", delivery.model.stem))


def _falling(delivery: Delivery) -> tuple[str, str]:
    """The references and the node of its falling leaves, if it has any."""
    if not delivery.falling:
        return "", ""
    node = """
[node name="Falling" type="Node3D" parent="."]
script = ExtResource("falling")
litter = ExtResource("litter")
"""
    return _references(falling="falling.gd", litter=delivery.model.stem + _FALLING), node


def _opening(**files: str) -> str:
    return "[gd_scene format=3]\n\n" + _references(**files)


def _references(**files: str) -> str:
    """The files that a scene or a resource refers to, by their ids."""
    lines = ""
    for key, file in files.items():
        kind = next((kind for end, kind in _KINDS.items() if file.endswith(end)), "PackedScene")
        path = f"{SUPPORT_FOLDER}/{file}" if kind == "Script" else file
        lines += f'[ext_resource type="{kind}" path={_literal(path)} id="{key}"]\n'
    return lines


def _floats(numbers: Iterable[float]) -> str:
    return f"PackedFloat32Array({', '.join(f'{number:.7g}' for number in numbers)})"


def _bytes(content: bytes) -> str:
    return f'PackedByteArray("{b64encode(content).decode()}")'


def _dictionary(items: dict[str, str]) -> str:
    """Of values that are already written out."""
    return "{" + ",\n".join(f"{_literal(key)}: {value}" for key, value in items.items()) + "}"


def _literal(value: object) -> str:
    """Godot reads JSON's escapes, numbers and dictionaries."""
    return json.dumps(value, ensure_ascii=False)


TARGET = Target(
    "Godot",
    "A ready scene for Godot 4, with its materials and a wind node",
    support,
    project_file="project.godot",
    collider_name="{}_Trunk-convcolonly",
    clip_name="Sway-loop",
    shows_falling=True,
)
