"""A large forest in real Godot and three.js: its cells, fades, impostors, colours and trunks."""

import json
from base64 import b64decode
from pathlib import Path

import bpy
import numpy as np
import pytest
from mathutils import Matrix

from acron_wind.core.colours import LUMINANCE, to_linear
from support.forests import ground, matrices, open_nursery, scatter
from support.godot import FORWARD, look_at, probe
from support.owned import select
from support.scene import export, nearest, positions

PROBE = Path(__file__).with_name("forest_probe.gd")
SIDE = 96
SWITCHES, FADE, DRAW_DISTANCE = (2.5, 5), 0.1, 400
"""As docs/levels.md and the engines' pages give them."""
TREE, TUFT = "Birch_1", "Cone_Prototype"
EYES = (0, 0, 2), (350, -300, 60), (0, 0, 900)
PLACES = 12, 76
"""Metres along X, where a plant is light, and where it is dark."""


def towards(azimuth, elevation):
    turn, rise = np.radians([azimuth, elevation])
    return [np.cos(turn) * np.cos(rise), np.sin(turn) * np.cos(rise), np.sin(rise)]


ABOVE, SOUTH, SUNS = [0, 0, 1], towards(-90, 0), (towards(30, 50), towards(200, 25))
PLAIN = {"tree": TREE, "eye": SOUTH, "sun": SUNS[0], "shadow": False}
PLAIN |= {"year": 0.5, "snow": 0, "speed": 0}
VIEWS = [
    {"eye": eye, "sun": sun}
    for eye in (towards(200, 0), towards(300, 25), towards(40, 45), ABOVE)
    for sun in SUNS
]
MOMENTS = {
    "summer": {},
    "winter": {"year": 0},
    "autumn": {"year": 0.8},
    "snow": {"snow": 1},
    "storm": {"speed": 25},
    "shadow": {"shadow": True, "eye": ABOVE, "sun": towards(30, 65)},
}
SHOTS = [PLAIN | shot | {"level": at} for at in (0, -1) for shot in (*VIEWS, *MOMENTS.values())]
SHOTS += [PLAIN | {"tree": TUFT, "level": 0, "speed": speed} for speed in (0, 25)]
JOB = {"side": SIDE, "shots": SHOTS, "eyes": EYES, "distances": [4.4, 4.75, 5, 5.25, 5.6]}
JOB["places"] = PLACES


@pytest.fixture
def forest():
    open_nursery()
    bpy.ops.mesh.primitive_cone_add(vertices=5, radius1=0.1, depth=0.5)
    (tuft := bpy.context.object).data.transform(Matrix.Translation((0, 0, 0.25)))
    bpy.ops.acron_wind.add_grass_wind()
    ground(1000)
    forest = scatter(1)
    forest.add_kinds([tuft])
    forest.settings.count = 8000
    forest.obj.location, forest.obj.rotation_euler.z = (3, 1, 2), 0.4
    select(forest.obj)
    bpy.context.view_layer.update()
    return forest


def plants_of(forest, kind):
    """(plants, 4, 4), and the prototype's vertices."""
    return matrices(forest)[forest.numbers() == kind], positions(forest.prototypes[kind].data)


def pictures_of(found):
    """(pictures, rows, columns, 4) linear, top row first."""
    pixels = [np.frombuffer(b64decode(each), np.uint8).reshape(SIDE, SIDE, 4) for each in found]
    pictures = np.array(pixels) / 255
    return np.concatenate([to_linear(pictures[..., :3]), pictures[..., 3:]], axis=-1)


def cover(picture):
    return picture[..., 3].sum()


def colour(picture):
    return picture[picture[..., 3] > 0.5, :3].mean(axis=0)


def middle(picture):
    return np.average(np.arange(SIDE), weights=picture[..., 3].sum(axis=0))


def check_portraits(engine, found):
    *both, calm, blown = pictures_of(found)
    meshes, impostors = np.reshape(both, (2, -1, SIDE, SIDE, 4))
    pairs = list(zip(meshes, impostors, strict=True))[: len(VIEWS)]
    covers = [cover(far) / cover(near) for near, far in pairs]
    lights = [(colour(far) @ LUMINANCE) / (colour(near) @ LUMINANCE) for near, far in pairs]
    print(f"measured: {engine}, impostor over mesh: {np.round([covers, lights], 2).tolist()}")
    np.testing.assert_allclose([covers, lights], 1, atol=0.1)

    near, far = (dict(zip(MOMENTS, own[len(VIEWS) :], strict=True)) for own in (meshes, impostors))
    assert 0 < cover(far["winter"]) < 0.6 * cover(far["summer"])
    assert colour(far["autumn"]) == pytest.approx(colour(near["autumn"]), rel=0.2, abs=0.01)
    assert colour(far["autumn"])[0] > 2 * colour(far["summer"])[0]
    assert colour(far["snow"])[2] == pytest.approx(colour(near["snow"])[2], rel=0.4)
    leans = [middle(own["storm"]) - middle(own["summer"]) for own in (near, far)]
    shades = [(1 - own["shadow"][..., 1] / own["shadow"][0, 0, 1]).sum() for own in (near, far)]
    print(f"measured: {engine}, leans {np.round(leans, 1)} and shadows {np.round(shades)}")
    assert leans[0] > 4
    assert leans[1] == pytest.approx(leans[0], rel=0.4)
    assert shades[0] > 200
    assert shades[1] == pytest.approx(shades[0], rel=0.15)
    assert middle(blown) > middle(calm) + 3


def check_fades(engine, found):
    for way, pictures in found.items():
        pictures = pictures_of(pictures)
        covers = np.array([cover(picture) for picture in pictures])
        impostor = (pictures[..., 0] > pictures[..., 1]).sum(axis=(1, 2)) / covers
        print(f"measured: {engine}, {way}: {impostor.round(2)} of {covers} is impostor")
        assert (impostor[0], impostor[-1]) == pytest.approx((0, 1), abs=0.03)
        assert (np.diff(impostor) > 0.05).all()
        assert 0.85 * covers[[0, -1]].min() < covers.min()
        assert covers.max() < 1.3 * covers[[0, -1]].max()


def check_cells(found, forest):
    for kind, name in enumerate((TREE, TUFT)):
        placed, rest = plants_of(forest, kind)
        feet, tall = placed[:, :3, 3], rest[:, 2].max() * placed[:, 2, 2]
        ends = (0, *SWITCHES, DRAW_DISTANCE) if name == TREE else (0, DRAW_DISTANCE)
        levels = [f"{name}_LOD{level}" for level in range(3)] if name == TREE else [name]
        for eye, drawn in zip(EYES, found, strict=True):
            away = np.linalg.norm(feet - eye, axis=1) / tall
            for level, begin, end in zip(levels, ends, ends[1:], strict=False):
                cells = drawn.get(level, {"held": 0, "feet": []})
                there = np.reshape(cells["feet"], (-1, 3))
                rows = nearest(there, feet) if len(there) else []
                assert np.abs(there - feet[rows]).max(initial=0) < 0.001
                assert len(set(rows)) == len(rows)
                is_due = (away > begin * (1 - 0.9 * FADE)) & (away < end * (1 + 0.9 * FADE))
                assert set(np.flatnonzero(is_due)) <= set(rows)
                # Nor does a near level pay for the rest of the forest.
                assert cells["held"] <= 4 * (away < end * (1 + FADE)).sum() + 20


def check_colours(found):
    """The same tree in two places: as it was made, and with the forest's variation."""
    plain, varied = np.reshape([colour(each)[1] for each in pictures_of(found)], (2, -1))
    assert plain[0] == pytest.approx(plain[1], rel=0.02)
    assert varied[0] / 1.1 > plain[0] > 1.1 * varied[1]


def check(engine, found, forest):
    check_cells(found["cells"], forest)
    check_fades(engine, found["fades"])
    check_colours(found["colours"])
    check_portraits(engine, found["portraits"])


def check_trunks(folder, path, forest):
    """As a server would, without graphics or a camera."""
    (trees, rest), (tufts, _) = plants_of(forest, 0), plants_of(forest, 1)
    bole = rest[np.abs(rest[:, 2] - 0.5) < 0.5]
    radius = np.linalg.norm(bole[:, :2], axis=1).max() * trees[::100, 2, 2]
    aims = [(trees[::100], 0, 0.3), (trees[::100], 1, 0.3), (tufts[::100], 0, 0.1)]
    ends = [placed[:, :3, 3] + (0, aside, up) for placed, aside, up in aims]
    rays = [[np.add(end, (1, 0, 0)).tolist(), end.tolist()] for end in np.concatenate(ends)]
    for engine in ("GodotPhysics3D", "Jolt Physics"):
        settings = f'config_version=5\n[physics]\n3d/physics_engine="{engine}"\n'
        (folder / "project.godot").write_text(settings)
        found = look_at(folder, path, ["--headless"], "trunks", script=PROBE, rays=rays)[0]
        hits, others = found["hits"][: len(radius)], found["hits"][len(radius) :]
        assert found["engine"].startswith(engine[:4])
        gaps = np.linalg.norm(np.array(hits) - ends[0], axis=1)
        assert (0.2 * radius < gaps).all()
        assert (gaps < 1.3 * radius).all()
        assert sum(map(bool, others)) < 0.05 * len(others)
        assert found["stopped"][0] - ends[0][0, 0] == pytest.approx(0.3 + gaps[0], abs=0.1)
        assert found["bodies"] < len(trees) / 200


def test_in_godot(forest, tmp_path):
    path = export(tmp_path / "wood.glb", target="GODOT", lods=True)
    job = JOB | {"prototypes": "res://wood_prototypes.tscn", "seed": 0}
    found = probe(tmp_path, path, FORWARD, "everything", script=PROBE, **job)
    check("Godot", found, forest)
    check_trunks(tmp_path, path, forest)

    # A shader that knows nothing of the fade still gets every tree once.
    feet = plants_of(forest, 0)[0][:, :3, 3]
    for drawn in found["own_shader"]:
        there = np.array([foot for key in drawn if TREE in key for foot in drawn[key]["feet"]])
        assert sorted(nearest(there, feet)) == list(range(len(feet)))


def test_in_three_js(forest, tmp_path, project):
    export(tmp_path / "wood.glb", target="THREE", lods=True)
    job = json.dumps(JOB | {"model": "wood.glb"})
    found = project(f'return (await import("./forest_probe.js")).everything({job});')
    check("three.js", found, forest)
