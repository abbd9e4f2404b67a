"""Runs shaders/wind.glsl in a real graphics driver, one vertex to a pixel."""

import bpy
import gpu
import numpy as np
import pytest
from gpu_extras.batch import batch_for_shader
from mathutils import Matrix

from acron_wind.resources import SHADERS
from acron_wind.wind import Columns, Wind, sway_offsets
from support.gltf import Glb
from support.outside import unavailable
from support.plants import placed, preset_tree
from support.scene import furthest, grow

WIDTH = 256
VERTEX = """
void main() {
    vec4 first = wind0;
    if (derive_phase) first.y = wind_flutter_phase(wind1.xyz, wind3.w);
    WindStand stand = WindStand(model[0].xyz, model[1].xyz, model[2].xyz, model[3].xyz, seed);
    vec3 downwind = vec3(cos(wind.z), sin(wind.z), 0.0);
    WindAir air = WindAir(clock.x, wind.x, wind.y, downwind, vec3(clock.zw, 0.0), wind.w, clock.y);
    offset = wind_tree_offset(position, first, wind1, wind2, wind3, stand, air);
    gl_Position = vec4(pixel, 0.0, 1.0);
    gl_PointSize = 1.0;
}
"""


@pytest.fixture(scope="module")
def shader():
    if not hasattr(gpu, "init"):
        unavailable("this Blender cannot open a graphics context in the background")
    gpu.init()
    info, passed = gpu.types.GPUShaderCreateInfo(), gpu.types.GPUStageInterfaceInfo("passed")
    inputs = [("VEC2", "pixel"), ("VEC3", "position"), *(("VEC4", f"wind{i}") for i in range(4))]
    for slot, (kind, name) in enumerate(inputs):
        info.vertex_in(slot, kind, name)
    for kind, name in [
        ("MAT4", "model"),
        ("VEC4", "wind"),
        ("VEC4", "clock"),
        ("FLOAT", "seed"),
        ("BOOL", "derive_phase"),
    ]:
        info.push_constant(kind, name)
    passed.flat("VEC3", "offset")
    info.vertex_out(passed)
    info.fragment_out(0, "VEC4", "colour")
    info.vertex_source((SHADERS / "wind.glsl").read_text() + VERTEX)
    info.fragment_source("void main() { colour = vec4(offset, 1.0); }")
    return gpu.shader.create_from_info(info)


def run(shader, position, columns, wind, time, matrix, seed=0.0, derive_phase=False):
    rows = len(position) // WIDTH + 1
    row, column = np.divmod(np.arange(len(position)), WIDTH)
    pixel = np.stack([(column + 0.5) / WIDTH, (row + 0.5) / rows], axis=1) * 2 - 1
    inputs = {"pixel": pixel, "position": position, **Columns(*columns)._asdict()}
    inputs = {name: np.ascontiguousarray(values, "f") for name, values in inputs.items()}
    texture = gpu.types.GPUTexture((WIDTH, rows), format="RGBA32F")
    target = gpu.types.GPUFrameBuffer(color_slots=texture)
    travel = wind.speed * time * np.array([np.cos(wind.direction), np.sin(wind.direction)])
    with target.bind():
        target.clear(color=(9, 9, 9, 9))
        shader.bind()
        shader.uniform_float("model", Matrix(matrix.tolist()))
        shader.uniform_float("wind", (wind.speed, wind.gust, wind.direction, wind.flutter))
        shader.uniform_float("clock", (time, wind.loop_seconds, *travel))
        shader.uniform_float("seed", seed)
        shader.uniform_bool("derive_phase", derive_phase)
        batch_for_shader(shader, "POINTS", inputs).draw(shader)
        pixels = target.read_color(0, 0, WIDTH, rows, 4, 0, "FLOAT")
    return np.array(pixels.to_list()).reshape(-1, 4)[: len(position), :3]


@pytest.mark.parametrize("time", [0, 3000, 3599.7])
@pytest.mark.parametrize("loop", [0, 9.7])
@pytest.mark.parametrize(
    ("name", "scale"), [("oak", 1), ("aspen", 0.83), ("willow", (1.1, 1.2, 1.6))]
)
def test_the_shader_agrees_with_numpy(shader, name, scale, loop, time):
    tree, wind = preset_tree(name), Wind(12, 0.8, 1, 1.5, loop)
    matrix = placed((31, -17, 2), 2, scale, 0.2)
    expected = sway_offsets(tree.position, tree.columns, wind, time, matrix, seed=0.375)
    assert np.abs(expected).max() > 0.05
    assert (
        furthest(run(shader, tree.position, tree.columns, wind, time, matrix, 0.375), expected)
        < 0.001
    )


def test_still_air_gives_no_offset(shader):
    tree = preset_tree("oak")
    assert not run(shader, tree.position, tree.columns, Wind(0, 0, 0, 0, 0), 0, np.eye(4)).any()


@pytest.mark.parametrize("name", ["oak", "aspen"])
def test_exported_data_rounded_to_half_floats_sways_the_same(shader, tmp_path, name):
    grow(name)
    bpy.ops.acron_wind.export(filepath=str(tmp_path / "tree.glb"), custom_attributes=True)
    glb, wind, matrix = Glb(tmp_path / "tree.glb"), Wind(speed=12), placed((5, 9, 0), 1, 1.2)
    exact = Columns(*(glb.attribute(f"_WIND{index}") for index in range(4)))
    for time in (0, 3000):
        halves = run(
            shader, glb.positions(), glb.columns(np.float16), wind, time, matrix, derive_phase=True
        )
        assert furthest(halves, sway_offsets(glb.positions(), exact, wind, time, matrix)) < 0.002
