"""Falling leaves in real Godot and Chromium, seen from above without their trees."""

import json
from pathlib import Path

import bpy
import numpy as np
import pytest

from acron_wind.blender.data.images import read_pixels
from acron_wind.blender.forest import Forest
from support import forests
from support.chromium import page  # noqa: F401
from support.editing import join, small
from support.godot import COMPATIBILITY, KILLED, godot
from support.litter import PEAK, shedding_tree
from support.owned import select
from support.scene import export

SPAN, NORTH = 40, np.pi / 2
"""The pictures' width in metres."""
SHOTS = {
    "summer": (1, [{"year": 0.5}]),
    "carpet": (1, [{"year": 0.97, "speed": 0}]),
    "snow": (1, [{"year": 0.97, "speed": 0, "snow": 1}]),
    "east": (0, [{"year": 0.5}, {"year": PEAK}]),
    "north": (0, [{"year": 0.5}, {"year": PEAK, "direction": NORTH}]),
    "turned": (0, [{"year": 0.5}, {"year": PEAK}, {"direction": NORTH, "frames": 8}]),
    "moved": (1, [{"year": 0.97, "speed": 0}]),
    "hidden": (1, [{"year": 0.97, "speed": 0}]),
}
"""The factor on the carpet, and the wind's changes. A frame is half a second."""
CHANGES = {"moved": {"north": 9}, "hidden": {"is_hidden": True}}
"""To the tree's own node."""
IN_BROWSER = """
const { renderer, scene, camera } = await acronModules["viewer/main.js"].shown;
const { wind } = acronModules["wind.js"];
const falling = scene.getObjectByName("Falling");
renderer.setAnimationLoop(null);
scene.traverse((node) => { if (node.isMesh && node.parent !== falling) node.visible = false; });
scene.fog = null;
Object.assign(camera, { fov: (360 / Math.PI) * Math.atan(20 / 100), near: 1, far: 200 });
camera.updateProjectionMatrix();
camera.position.set(0, 100, 0);
camera.rotation.set(-Math.PI / 2, 0, 0);
const [pictures, changes] = [{}, %s];
const tree = scene.getObjectByName("Maple001");
for (const [title, [carpet, winds]] of Object.entries(%s)) {
  Object.assign(wind, { speed: 6, direction: 0, snow: 0 });
  falling.carpet = carpet;
  const { north = 0, is_hidden: isHidden = false } = changes[title] ?? {};
  [tree.position.z, tree.visible] = [-north, !isHidden];
  scene.updateMatrixWorld();
  for (const { frames = 2, ...change } of winds) {
    Object.assign(wind, change);
    for (let frame = 0; frame < frames; frame++) {
      wind.update(0.5);
      falling.update(camera);
    }
  }
  renderer.render(scene, camera);
  await new Promise((resolve) => setTimeout(resolve, 50));
  renderer.render(scene, camera);
  const [gl, pixels] = [renderer.getContext(), new Uint8Array(4 * 256 * 256)];
  gl.readPixels(0, 0, 256, 256, gl.RGBA, gl.UNSIGNED_BYTE, pixels);
  pictures[title] = [...pixels];
}
return pictures;
"""


@pytest.fixture
def tree():
    tree = shedding_tree()
    tree.name = "Maple.001"
    tree.acron_wind.falling.size, tree.acron_wind.falling.carpet = 2, 0.5
    return tree


def leaves(pixels):
    """(leafy pixels, 2) in metres east and north, and their (3,) mean colour."""
    rows, columns = np.nonzero(is_leaf := pixels[..., :3].max(axis=2) > 0.1)
    places = (np.column_stack([columns, rows]) + 0.5) / len(pixels) * SPAN - SPAN / 2
    return places, pixels[is_leaf, :3].sum(axis=0) / max(len(rows), 1)


def check(pictures):
    seen = {title: leaves(pictures[title]) for title in SHOTS}
    (lying, brown), (_, white) = seen["carpet"], seen["snow"]
    assert len(seen["summer"][0]) < 50 < 3000 < len(lying)
    assert np.median(np.linalg.norm(lying, axis=1)) < 8
    assert brown[0] > brown[1] > brown[2] < 0.4 * white[2]
    assert seen["moved"][0].mean(axis=0) - lying.mean(axis=0) == pytest.approx((0, 9), abs=1)
    assert not len(seen["hidden"][0])
    east, north, turned = (seen[title][0].mean(axis=0) for title in ("east", "north", "turned"))
    assert east[0] > 7 > 2 > abs(east[1])
    assert north[1] > 7 > 2 > abs(north[0])
    # Those that have landed stay, and the rest go on from where they were.
    assert turned[0] > 0.75 * east[0]
    assert 0.2 < turned[1] - east[1] < 3


def test_in_godot(tree, tmp_path):
    export(tmp_path / "maple.glb", target="GODOT")
    (birch := small("birch")).location.x = 60
    join(tree, birch)
    tree.name = "pair"  # As its file is, which Godot names the model's root after.
    export(tmp_path / "pair.glb", target="GODOT")
    export(tmp_path / "twins.fbx", target="GODOT")
    tree = shedding_tree()
    tree.acron_wind.falling.size, tree.acron_wind.falling.carpet = 2, 0.5
    tree.acron_wind.style = "LOW_POLY"
    select(forests.ground(200), tree)
    falling = forests.scatter(100, species="", variants=1).obj.acron_wind.falling
    falling.nearest_trees, falling.enabled = 12, True
    export(tmp_path / "wood.glb", target="GODOT")
    shots = {
        title: {"scene": "res://maple.tscn", "carpet": carpet, "winds": winds, "x": 0}
        | CHANGES.get(title, {})
        for title, (carpet, winds) in SHOTS.items()
    }
    shots["wood"] = shots["carpet"] | {"scene": "res://wood.tscn", "x": 70}
    shots["moved wood"] = shots["wood"] | {"north": 300}
    shots["pair"] = shots["carpet"] | {"scene": "res://pair.tscn", "x": 60}
    shots["twins"] = shots["pair"] | {"scene": "res://twins.tscn"}
    (tmp_path / "project.godot").write_text("config_version=5\n")
    (tmp_path / "shots.json").write_text(json.dumps(shots))
    godot(tmp_path, "--headless", "--import")
    assert (tmp_path / "maple_parts" / "maple_bark_colour.png").exists()
    script = Path(__file__).with_name("falling_probe.gd")
    options = "--rendering-method", COMPATIBILITY, "--fixed-fps", "2", "--script", script
    godot(tmp_path, *options, "--", tmp_path, status=KILLED)
    images = {title: bpy.data.images.load(str(tmp_path / f"{title}.png")) for title in shots}
    check(pictures := {title: read_pixels(image) for title, image in images.items()})

    for joined, _ in (leaves(pictures[title]) for title in ("pair", "twins")):
        assert len(joined) > 1000
        assert np.median(np.linalg.norm(joined, axis=1)) < 8
    assert not len(leaves(pictures["moved wood"])[0])
    # In the forest, the carpets keep to their trees.
    trees = Forest(bpy.context.object).stand().position[:, :2] - (70, 0)
    lying = leaves(pictures["wood"])[0]
    assert len(lying) > 1000
    anywhere = leaves(np.ones((32, 32, 4)))[0]
    gaps = (np.linalg.norm(each[:, None] - trees, axis=2).min(axis=1) for each in (lying, anywhere))
    of_leaves, by_chance = map(np.median, gaps)
    assert of_leaves < 0.8 * by_chance


def test_in_three_js(tree, tmp_path, page):  # noqa: F811
    page.open(
        export(tmp_path / "maple.glb", target="THREE").with_suffix(".html").as_uri(), (256, 256)
    )
    pictures = page.run(IN_BROWSER % (json.dumps(CHANGES), json.dumps(SHOTS)))
    assert not page.complaints()
    check({title: np.reshape(values, (256, 256, 4)) / 255 for title, values in pictures.items()})


FELLING = """
const { scene, camera } = await acronModules["viewer/main.js"].shown;
const falling = scene.getObjectByName("Falling");
const [first] = falling.parent.getObjectsByProperty("isInstancedMesh", true);
const feet = () => {
  falling.update(camera);
  return falling.children.map(({ material }) => {
    const shader = { uniforms: {}, vertexShader: "", fragmentShader: "" };
    material.onBeforeCompile(shader);
    return shader.uniforms.fallingStand.value.elements.slice(12, 15);
  });
};
const before = feet();
first.count = 1;
first.instanceMatrix.array.set([3, 0, 4], 12);
first.instanceMatrix.needsUpdate = true;
return [before, feet()];
"""


def test_in_three_js_they_keep_to_a_forests_instances(tree, tmp_path, page):  # noqa: F811
    tree.acron_wind.style = "LOW_POLY"
    select(forests.ground(30), tree)
    (forest := forests.scatter(6, species="", variants=1)).obj.acron_wind.falling.enabled = True
    model = export(tmp_path / "wood.glb", target="THREE", collider=False)
    page.open(model.with_suffix(".html").as_uri(), (64, 64))
    before, after = map(np.array, page.run(FELLING))
    assert np.unique(before[:, 0]) == pytest.approx(
        np.sort(forest.stand().position[:, 0]), abs=1e-3
    )
    assert after == pytest.approx(np.tile((3, 0, 4), (2, 1)), abs=1e-4)
