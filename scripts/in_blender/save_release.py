"""Save files with a release, and note what it shows of them, for the tests in tests/released.

    BLENDER_USER_RESOURCES=$(mktemp -d) PYTHON save_release.py ZIP tests/released/VERSION

PYTHON has the oldest supported bpy wheel, so that the files open in every supported Blender.
This uses only what the manual promises to scripts. Add a scene for each new thing that is saved.
"""

import os
import shutil
import sys
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import bpy
import numpy as np

from build import extension_command
from release_notes import in_world, note, positions
from release_props import (
    Place,
    add,
    add_bark,
    add_cards,
    add_collection,
    add_curve,
    add_dog,
    add_grass,
    add_hill,
    add_picture,
    add_stems,
    select,
)

FOLDER = Path("/tmp/project")
"""A .blend holds the path that it was saved under, so this is one that is nobody's own."""
DATA_EXPORTS = {
    "unity.fbx": {"target": "UNITY"},
    "unreal.fbx": {"target": "UNREAL"},
    "three.glb": {"target": "THREE"},
    "vertex_texture.glb": {"motion": "VERTEX_TEXTURE"},
}

blender: Any = bpy
operators: Any = blender.ops.acron_wind


def _grow(name: str, species: str, x: float = 0, **options: Any) -> Any:
    operators.grow_tree(species=species, **{"detail": "CUSTOM", "triangles": 800} | options)
    tree = blender.context.object
    tree.name, tree.location = name, (x, 0, 0)
    select(tree)
    return tree


def _sapling(name: str = "Sapling", x: float = 0, **options: Any) -> Any:
    """A tree whose stored skeleton is small."""
    tree = _grow(name, "birch", x, **options)
    tree.acron_wind.age = 0.2
    return tree


def _add_camera(*place: float) -> None:
    blender.ops.object.camera_add(location=place, rotation=(np.pi / 2, 0, 0))
    blender.context.scene.camera = blender.context.object


def _set(group: Any, **values: Any) -> None:
    for name, value in values.items():
        setattr(group, name, value)


def _mark(material: Any, name: str) -> None:
    """An edit to a material: a node of the artist's, which feeds its shaders."""
    nodes = material.node_tree.nodes
    mark = nodes.new("ShaderNodeValue")
    mark.name, mark.outputs[0].default_value = name, 0.25
    for shader in (node for node in nodes if node.type == "BSDF_PRINCIPLED"):
        material.node_tree.links.new(mark.outputs[0], shader.inputs["Metallic"])


def _outermost(tree: Any, direction: Place) -> list[float]:
    points = in_world(tree.matrix_world, positions(tree.data))
    return [float(value) for value in points[(points @ np.array(direction)).argmax()]]


def _shrink_images() -> None:
    """Textures would be most of every file, so only tuned.blend keeps them whole."""
    for image in blender.data.images:
        if image.packed_file and max(image.size) > 64:
            image.scale(*(side * 64 // max(image.size) for side in image.size))
            image.pack()


def tuned() -> None:
    tree = _grow("Tuned", "birch", seed=4, triangles=1500)
    settings = tree.acron_wind
    _set(settings, wood_stiffness=7.5, damping=0.12, height=9, lean=0.1, density=0.6)
    settings.limbs.count, settings.limb_gain = 9, 1.3
    operators.export_species(filepath=str(FOLDER / "tuned.toml"))
    _mark(tree.data.materials[1], "Summer Edit")
    settings.season = "AUTUMN"
    _mark(tree.data.materials[1], "Autumn Edit")
    settings.season = "SUMMER"


def hand_work() -> dict[str, Any]:
    tree = _grow("Drawn", "birch", 3, triangles=1500)
    settings = tree.acron_wind
    settings.limbs.count, settings.density = 8, 0.6
    strokes: list[list[Place]] = [
        [(3, 0, 0), (3.4, 0, 4), (3, 0.5, 9)],
        [(3.3, 0, 3), (5, 0, 4), (6.5, 0, 5.5)],
        [(3.3, 0, 4.5), (2, 0, 5.5), (0.5, 0.5, 6.5)],
    ]
    settings.drawing = add_curve("Drawing", strokes)
    operators.add_envelope()
    settings.envelope.scale.y *= 0.7
    select(tree)
    cut = _outermost(tree, (0, 1, 0))
    operators.cut_branch(location=cut, extent="LIMB")
    operators.stiffen_branch(location=_outermost(tree, (0, -1, 0)), extent="LIMB", stiffness=0.3)
    settings.leaf_image = add_picture("Own Leaf")
    operators.export_species(filepath=str(FOLDER / "drawn.species"))
    return {"cut": cut}


def edited() -> None:
    tree = _sapling("Edited")
    for vertex in tree.data.vertices[-40:]:
        vertex.co.z += 0.3
    tree.vertex_groups.new(name="Moss").add(range(30), 0.5, "REPLACE")
    tree.data.uv_layers.new(name="Lightmap")

    tree = _sapling("Applied", 12, seed=2)
    tree.scale = (1.5, 1.5, 1.5)
    blender.ops.object.transform_apply()


def levels() -> None:
    _sapling("Levelled", triangles=3000)
    operators.make_levels()
    select(add_bark("Shrub", 2), add_cards("Shrub Leaves", 1))
    operators.add_wind(species="birch")
    operators.make_levels()


def pairs() -> None:
    select(_grow("Joined", "palm", 24, seed=5), _sapling("Other", 30, seed=6))
    blender.ops.object.join()


def own_plants() -> None:
    select(
        add_bark("Shrub_LOD0", 2),
        add_cards("Shrub_Leaves_LOD0", 1),
        add_bark("Shrub_LOD1", 0),
        add_cards("Shrub_Leaves_LOD1", 2),
    )
    operators.add_wind(species="birch")
    select(curve := add_stems("Curve", 1))
    curve.location.x = 8
    operators.add_wind(species="willow")
    add_grass(-4)

    rows: list[Place] = [(n, 0.12 - 0.02 * n, 1, 0, 0, n, 0, 0, 1) for n in range(5)]
    for n in range(6):
        way = (0.8 * np.cos(2.4 * n), 0.8 * np.sin(2.4 * n), 0.6)
        rows.append((2 + n // 2, 0.02, 1.5, 0, 0, 2 + n // 2, *way))
    lines = ["parent,radius,length,x,y,z,ax,ay,az", *(",".join(map(str, row)) for row in rows)]
    with TemporaryDirectory(dir=FOLDER) as folder:
        (table := Path(folder, "scan.csv")).write_text("\n".join(lines))
        blender.context.scene.cursor.location = (16, 0, 0)
        operators.import_scan(filepath=str(table), species="birch", detail="MOBILE")
    blender.context.object.name = "Scan"


def bakes() -> None:
    _sapling("Simulated")
    operators.simulate(frame_start=1, frame_end=12, joints=60)

    guides = add_collection("Guides")
    add("Pin", None, guides).location = (9, -1, 0)
    pull = add("Pull", None, guides)
    for frame, pull.location in ((1, (11, 1, 0)), (12, (11, 1, 0.8))):
        pull.keyframe_insert("location", frame=frame)
    add_curve("Path", [[(11, -1, 0), (11, -1, 0.2), (10.9, -1, 0.5)]], guides)
    blender.ops.mesh.primitive_grid_add(location=(10, 0, 0))
    blender.context.object.name = "Directed"
    operators.direct_motion(guides="Guides", frame_start=1, frame_end=12)


def forest() -> None:
    _add_camera(0, -70, 8)
    own = _sapling("Own", -80, seed=7)
    own.acron_wind.lean = 0.2
    blender.ops.mesh.primitive_grid_add(size=120)
    ground = blender.context.object
    operators.scatter_forest(species="palm", count=24, seed=3, variants=1, detail="MOBILE")
    (woods := blender.context.object).name, ground.name = "Forest", "Ground"
    select(woods, own)
    operators.add_to_mix(species="")
    _set(woods.acron_wind.forest, near_trees=4, flutter=0.5)
    woods.acron_wind.forest.kinds[1].share = 0.6


def garden() -> None:
    _set(blender.context.scene.acron_wind, year=0.8, snow=0.2)
    apple = _grow("Apple", "apple", triangles=3000).acron_wind
    _set(apple, age=0.4, fruit_image=add_picture("Own Fruit"))
    _set(apple.falling, enabled=True, amount=0.3, carpet=0.1)
    _sapling("Painted", 10, style="PAINTED")
    _sapling("Low Poly", 20, style="LOW_POLY")
    _grow("Fern", "fern", 26)


def site() -> None:
    ground, street = add_hill(30), add_collection("Street")
    blender.ops.mesh.primitive_cube_add(size=6, location=(0, 5, 3))
    street.objects.link(blender.context.object)
    settings = (tree := _sapling("Sited", triangles=3000)).acron_wind
    _set(settings, ground=ground, obstacles=street, flagging=0.3, roots=0.5, moss=0.4, ivy=0.3)
    operators.cut_branch(location=_outermost(tree, (1, 0, 0)), extent="LIMB", stub="SAWN")
    operators.change_stem(location=_outermost(tree, (-1, 0, 0)), extent="LIMB", form="DEAD")


def tended() -> None:
    _add_camera(0, -40, 8)
    add_curve("Path", [[(-30, -5, 0), (30, 5, 0)]], add_collection("Paths"))
    select(add_hill(60))
    small = {"variants": 1, "detail": "MOBILE", "woodland_form": False}
    operators.scatter_forest(species="palm", count=20, keep_off="Paths", clumping=0.5, **small)
    (woods := blender.context.object).name = "Forest"
    woods.data.vertices[0].co.x += 2
    woods.data.update()
    blender.context.view_layer.update()
    woods.acron_wind.forest.count = 22


def instances() -> None:
    _add_camera(0, -40, 8)
    tree = _grow("Palm", "palm")
    blender.ops.mesh.primitive_plane_add(size=20)
    tree.parent = field = blender.context.object
    field.name, field.instance_type = "Field", "VERTS"
    operators.sway_instances()


def creatures() -> None:
    add_dog("Rigged")
    for prompt in ("walks", "eats"):
        operators.direct_motion(prompt=prompt, loop=True, output="ARMATURE")
        operators.keep_clip()
    add_dog("Keyed").location.x = 2
    operators.direct_motion(prompt="wags its tail", frame_start=1, frame_end=24)


def local_winds() -> None:
    settings = _sapling().acron_wind
    for frame, settings.limb_gain in ((1, 0.5), (120, 2)):
        settings.keyframe_insert("limb_gain", frame=frame)
    operators.add_local_wind(kind="DOWNWASH")


def keyed_wind() -> None:
    _sapling()
    wind = blender.context.scene.acron_wind
    for frame, wind.speed, wind.direction in ((1, 3, 0), (120, 16, 1.2)):
        wind.keyframe_insert("speed", frame=frame)
        wind.keyframe_insert("direction", frame=frame)


def force_field() -> None:
    _sapling()
    blender.ops.object.effector_add(type="WIND", rotation=(0, np.pi / 2, 2))
    blower = blender.context.scene.acron_wind.force_field = blender.context.object
    for frame, blower.field.strength in ((1, 4), (120, 14)):
        blower.keyframe_insert("field.strength", frame=frame)


def gpu_preview() -> None:
    _sapling()
    add_grass(3)
    blender.context.scene.acron_wind.preview = "GPU"


def exported() -> None:
    _sapling()
    _shrink_images()
    # Of these, only the files that carry a format's version are kept.
    with TemporaryDirectory(dir=FOLDER) as folder:
        for name, options in DATA_EXPORTS.items():
            operators.export(filepath=str(Path(folder, name)), **options)
        (FOLDER / "data").mkdir()
        for file in (*Path(folder).glob("*.json"), *Path(folder).glob("three*.js")):
            shutil.copy(file, FOLDER / "data")

    _start()
    _sapling()
    _shrink_images()
    operators.export(filepath=str(FOLDER / "game" / "sapling.glb"), target="GODOT", collider=True)


SCENES: tuple[Callable[[], dict[str, Any] | None], ...] = (
    *(tuned, hand_work, edited, levels, pairs, own_plants, bakes, forest),
    *(garden, site, tended, instances, creatures),
    *(local_winds, keyed_wind, force_field, gpu_preview, exported),
)


def _start() -> None:
    blender.ops.wm.read_homefile(use_empty=True)
    _set(blender.context.scene.acron_wind, speed=11, gust=0.6, direction=0.5)


def main(archive: str, destination: str) -> None:
    if "BLENDER_USER_RESOURCES" not in os.environ:
        sys.exit("This installs the zip, so set $BLENDER_USER_RESOURCES to an empty folder.")
    extension_command("install-file", "--repo", "user_default", "--enable", archive)
    FOLDER.mkdir()
    os.environ["HOME"] = str(FOLDER.parent)  # A .blend's file browser holds the home folder.
    for scene in SCENES:
        _start()
        facts, path = scene() or {}, FOLDER / f"{scene.__name__}.blend"
        if scene is not tuned:
            _shrink_images()
        blender.context.scene.frame_set(1)
        blender.ops.wm.save_as_mainfile(filepath=str(path), compress=True, relative_remap=False)
        note(path, facts)
    shutil.copytree(FOLDER, destination)
    shutil.rmtree(FOLDER)


if __name__ == "__main__":
    main(*sys.argv[1:])
