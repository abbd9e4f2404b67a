"""Motion from a sentence, through the operator, measured on the mesh that Blender shows."""

import bpy
import numpy as np
import pytest

from acron_wind.blender.direct import preferences
from acron_wind.core.resources import WEIGHTS
from acron_wind.direct.learned import weights
from support.directing import bar, direct, flag, guide, length, played, pull, stretches, track, tube
from support.gltf import Glb
from support.scene import grow, positions, predicted

FRAMES = range(1, 49)


def post():
    return tube(np.linspace((0, 0, 0), (0, 0, 2), 25), 0.15)


def monkey():
    bpy.ops.mesh.primitive_monkey_add()
    return bpy.context.object


def prompted(obj, prompt, frames=FRAMES, **options):
    """Its rest pose, and its offsets at each frame."""
    rest = positions(obj.data).astype(float)
    direct(frames[-1], **{"guides": "", "prompt": prompt} | options)
    return rest, played(obj, frames) - rest


def test_the_weights_are_within_their_limit():
    assert sum(path.stat().st_size for path in WEIGHTS.iterdir()) < 40e6


@pytest.mark.parametrize(
    ("prompt", "way"),
    [
        ("sways gently to the left", (-1, 0)),
        ("The post leans over to the right.", (1, 0)),
        ("bend forward", (0, -1)),
    ],
)
def test_a_post_goes_the_way_that_it_is_told_and_keeps_its_foot(prompt, way):
    rest, moved = prompted(obj := post(), prompt)
    top = moved[:, rest[:, 2] > 1.8, :2].mean(axis=(0, 1))
    assert top @ way > 0.9 * length(top) > 0.03
    assert length(moved[:, rest[:, 2] < 0.1]).max() < 0.2 * length(moved).max()
    assert length(moved[:, rest[:, 2] < 0.01].mean(axis=1)).max() < 0.002
    assert length(moved[0]).max() < 1e-9
    assert np.quantile(np.abs(stretches(obj, rest + moved) - 1).max(axis=0), 0.99) < 0.2


def test_strength_and_tempo_are_heard():
    obj, reach, swings = post(), [], []
    for words in ("gently and slowly", "violently and quickly"):
        top = prompted(obj, f"sways from side to side {words}")[1][:, -1, 0]
        reach.append(np.ptp(top))
        swings.append(np.abs(np.fft.rfft(top))[1:].argmax() + 1)
    assert reach[1] > 1.5 * reach[0]
    assert swings == [1, 3]


def test_a_fish_swims_with_a_wave_that_travels():
    rest, moved = prompted(bar(0.1), "swims", loop=True)
    assert np.abs(moved[..., 1]).mean() > 3 * np.abs(moved[..., 2]).mean()
    waves = np.fft.rfft(moved[:-1, np.argsort(rest[:, 0]), 1], axis=0)[1:]
    phase = np.unwrap(np.angle(waves[np.abs(waves).sum(axis=1).argmax()]))
    assert abs(phase[-1] - phase[0]) > 2


@pytest.mark.parametrize(("word", "sign"), [("clockwise", -1), ("counterclockwise", 1)])
def test_a_monkey_spins_whole(word, sign):
    rest, moved = prompted(obj := monkey(), f"spins {word}")
    ear, other = (rest + moved)[:, [rest[:, 0].argmax(), rest[:, 0].argmin()]].swapaxes(0, 1)
    turn = np.unwrap(np.arctan2(*(ear - other).T[1::-1]))
    assert sign * (turn[-1] - turn[0]) == pytest.approx(2 * np.pi, abs=0.5)
    assert np.std(np.diff(turn)[6:]) < 0.12 * abs(np.diff(turn).mean())
    assert np.abs(stretches(obj, rest + moved) - 1).max() < 0.02


def test_seeds_differ_and_each_repeats():
    obj = monkey()
    first, second, again = (prompted(obj, "shakes", seed=seed)[1] for seed in (1, 2, 1))
    assert np.array_equal(first, again)
    assert length(first - second).mean() > 0.1 * length(first).mean()


@pytest.mark.parametrize("prompt", ["flaps in the wind", "droops", "hops to the left"])
def test_any_frame_count_loops(prompt):
    _, moved = prompted(flag(), prompt, range(1, 132), loop=True)
    strides = length(np.diff(moved, axis=0)).max(axis=1)
    assert length(moved[-1] - moved[0]).max() < 0.01 * length(moved).max()
    assert 0 < max(strides[0], strides[-1]) < 1.2 * strides[1:-1].max()


def test_guides_are_landed_on_top_of_a_prompt():
    obj = post()
    tip = played(obj, [1])[0][-1]
    guide = pull(tip, (0.5, 0, -0.1), frames=(1, 48))
    rest, moved = prompted(obj, "bends", guides="Guides")
    assert length(rest[-1] + moved[:, -1] - track(guide, FRAMES)).max() < 0.005
    direct(48, learned=True)
    assert length(played(obj, FRAMES)[:, -1] - track(guide, FRAMES)).max() < 0.005


def test_a_fish_goes_on_swimming_along_a_long_path():
    obj, frames = bar(0.1), range(1, 97)
    rest = positions(obj.data).astype(float)
    nose, tail = rest[:, 0].argmax(), rest[:, 0].argmin()
    guide = pull(rest[nose], (12, 0, 0), frames=(1, 96))
    _, moved = prompted(obj, "swims quickly", frames, guides="Guides")
    assert length(rest[nose] + moved[:, nose] - track(guide, frames)).max() < 0.005
    aside = moved[:, tail, 1]
    assert np.abs(np.fft.rfft(aside - aside.mean())).argmax() == 6
    assert np.quantile(np.abs(stretches(obj, rest + moved) - 1).max(axis=0), 0.99) < 0.2


@pytest.mark.parametrize("pole", [0, 2])
def test_a_flag_flies_from_whichever_edge_is_pinned(pole):
    obj = flag()
    for height in (0, 0.6, 1.2):
        guide((pole, 0, height))
    obj.parent = tube(np.linspace((pole, 0, -0.5), (pole, 0, 1.3), 3), 0.02)
    bpy.context.view_layer.objects.active = obj
    rest, moved = prompted(obj, "a flag waving in the wind", guides="Guides")
    reach = np.ptp(moved[..., 1], axis=0)
    assert reach[rest[:, 0] == pole][[0, 6, 12]].max() < 0.002
    assert reach[rest[:, 0] == 2 - pole].mean() > 0.25
    assert not obj.parent.data.shape_keys


def test_export_takes_a_prompted_tree_at_rest(tmp_path):
    tree = grow("birch", detail="MOBILE")
    bpy.ops.acron_wind.export(filepath=str(tmp_path / "before.glb"))
    prompted(tree, "bends hard to the left")
    bpy.ops.acron_wind.export(filepath=str(tmp_path / "after.glb"))
    before, after = (Glb(tmp_path / f"{name}.glb").positions() for name in ("before", "after"))
    assert after == pytest.approx(before, abs=1e-4)
    assert not any(key.mute for key in tree.data.shape_keys.key_blocks)


def test_a_tree_takes_a_prompt_as_shape_keys():
    bpy.context.scene.acron_wind.speed = 0
    rest, moved = prompted(
        grow("birch", detail="MOBILE"), "sways strongly to the right", range(1, 25)
    )
    assert moved[:, rest[:, 2] > 12, 0].mean() > 0.5
    tree, bpy.context.scene.acron_wind.speed = bpy.context.object, 6
    swayed = played(tree, [12])[0] - moved[11]
    assert length(swayed - predicted(tree, 12)).max() < 0.001
    with pytest.raises(RuntimeError, match=r"is a plant.*Set Output to Shape Keys"):
        prompted(tree, "sways", output="ARMATURE")


@pytest.mark.parametrize(
    "prompt", ["writes a sonnet", "explodes into pieces", "what time is it", "日本語"]
)
def test_a_prompt_out_of_range_gets_examples_and_changes_nothing(prompt):
    obj = monkey()
    with pytest.raises(RuntimeError, match=r"does not know that motion.*'swims'"):
        prompted(obj, prompt)
    assert not obj.data.shape_keys


def _cut_short(path):
    path.write_bytes((WEIGHTS / weights.MOTION_FILE).read_bytes()[:100_000])


def _changed(**arrays):
    net = weights.load(WEIGHTS / weights.MOTION_FILE)
    kept = {name: x for name, x in (net.weights | arrays).items() if x is not None}
    return lambda path: weights.save(path, kept, net.sizes)


def test_weights_are_read_once_and_again_when_their_file_changes(tmp_path):
    weights.save(path := tmp_path / "own.npz", {"a": np.zeros(2)})
    assert weights.load(path) is weights.load(path)
    weights.save(path, {"a": np.arange(50.0)})
    assert weights.load(path).weights["a"][-1] == 49


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda: _cut_short, "damaged: it is not a whole file"),
        (lambda: lambda path: np.savez(path, header=np.array([print], object)), "damaged"),
        (lambda: _changed(**{"flow.clean.bias": np.full(49, np.nan)}), "not a number"),
        (lambda: _changed(**{"flow.clean.bias": None}), "'flow.clean.bias' is missing"),
        (lambda: _changed(**{"flow.clean.bias": np.zeros(5)}), "damaged"),
        (lambda: lambda _path: None, "cannot be read: No such file"),
    ],
)
def test_damaged_weights_in_the_preference_are_named(tmp_path, spoil, message):
    spoil()(path := tmp_path / "other.npz")
    chosen = bpy.context.preferences.addons[preferences.Preferences.bl_idname].preferences
    chosen.weights = str(path)
    try:
        with pytest.raises(RuntimeError, match=f"other.npz.*{message}"):
            prompted(monkey(), "spins")
    finally:
        chosen.weights = ""
