"""Carrying the sway in textures that a second UV set addresses. A file's trees share them."""

import json
from collections.abc import Iterator

import numpy as np

from ...core.arrays import Floats, Ints, starts
from ...core.image_files import encode_png
from ...core.transforms import nearest_axes, transformed
from ...errors import TooLargeError
from ...export.carriers import pivots
from ...export.carriers.sampling import Sampling
from ...export.carriers.vertex_texture import VertexTexture, remap
from ...export.exr import encode_exr, exr_pieces
from ...export.instancing import Y_UP
from ..data import meshes
from .job import ExportJob, StagedLevel, StagedTree, originals
from .uv_sets import add_uv_sets

_BATCH = 480_000
"""Vertex frames that are worked out before they are packed."""
_FOR_UNITY = np.kron(np.diag([100, 1]), Y_UP.T).astype(np.float32)


def carry_pivots(job: ExportJob, trees: list[StagedTree]) -> None:
    groups: list[pivots.Elements] = []
    riders: list[tuple[StagedLevel, Ints]] = []

    def count() -> int:
        return sum(len(group.parent) for group in groups)

    for tree in originals(trees):
        of_stems = []
        for skeleton, space, _, _ in tree.levels[0].plants:
            nodes = transformed(space, skeleton.position)
            stems, of_stem = pivots.stem_elements(skeleton, nodes, count())
            groups.append(stems)
            of_stems.append(of_stem)
        for level in tree.levels:
            level.check_bound()
            riders.append((level, element := np.zeros(len(level.position), np.int64)))
            for plant, of_stem in zip(level.plants, of_stems, strict=False):
                element[plant.vertices] = of_stem[plant.binding.stem]
    if count() > pivots.MAX_ELEMENTS:
        raise TooLargeError(
            f"These trees have {count():,} stems, and Pivot Painter holds {pivots.MAX_ELEMENTS:,}. "
            "Export fewer in one file."
        )

    for level, element in riders:
        rows = np.flatnonzero(level.columns.leaf)
        anchor = level.columns.anchor[rows]
        turning = np.column_stack([anchor, level.columns.flutter_hertz[rows]])
        leaf = np.unique(turning, axis=0, return_inverse=True)[1].ravel()
        if count() + leaf.max(initial=-1) >= pivots.MAX_ELEMENTS:
            job.notes.append(
                f"The leaves of '{level.mesh.name}' ride their branches without turning: "
                f"Pivot Painter holds {pivots.MAX_ELEMENTS:,} stems and leaves."
            )
        elif len(rows):
            leaves = pivots.leaf_elements(leaf, level.position[rows], anchor, element[rows])
            element[rows] = leaf + count()
            groups.append(leaves)

    elements = pivots.Elements(*map(np.concatenate, zip(*groups, strict=True)))
    pivot_pixels, axis_pixels, uv = pivots.paint(elements)
    for level, element in riders:
        corner_vertex = meshes.read(level.mesh, ".corner_vert")
        add_uv_sets(job, level, {"PivotPainter": uv[element[corner_vertex]]})
    job.beside("_pivots.exr").write_bytes(encode_exr(pivot_pixels, 16))
    job.beside("_axes.png").write_bytes(encode_png(axis_pixels[::-1], 8))


def carry_vertex_texture(job: ExportJob, trees: list[StagedTree]) -> None:
    frames = len((sampling := job.sampling(trees)).times)
    levels = [(level, tree.matrix) for tree in originals(trees) for level in tree.levels]
    # It refuses too large a one, which is worth knowing before the slow part.
    VertexTexture(sum(len(level.position) for level, _ in levels), frames)
    points = [_shaded_points(level) for level, _ in levels]
    first = starts(np.array([len(vertex) for vertex, _, _ in points]))
    texture = VertexTexture(int(first[-1]), frames)

    # OpenVAT's Unity shaders read UV set 2, and add a hundredth of an offset on the mesh's axes.
    is_for_unity = job.options.target == "UNITY"
    set_names = ("VAT_UV", "VAT_UV_2") if is_for_unity else ("VAT_UV",)
    uv, offsets = texture.uv(), np.empty((frames, texture.vertices, 3), np.float32)
    normals = np.empty_like(offsets, np.float16)
    for index, (level, matrix) in enumerate(levels):
        (vertex, normal, corner_point), rows = points[index], slice(*first[index : index + 2])
        add_uv_sets(job, level, dict.fromkeys(set_names, uv[rows][corner_point]))
        for some, motion in _motions(job, level, sampling, matrix, vertex, normal):
            motion = motion @ _FOR_UNITY if is_for_unity else motion
            offsets[:, rows][:, some] = motion[..., :3]
            normals[:, rows][:, some] = ((motion + 1) / 2)[..., 3:]

    ranges, lines = remap(offsets), texture.lines(offsets, normals)
    with job.beside("_vat.exr").open("wb") as file:
        file.writelines(exr_pieces(lines, texture.width, texture.height, 16))
    clip = {"startFrame": 1, "endFrame": frames, "framerate": sampling.fps}
    sidecar = {
        "os-remap": ranges,
        "animations": {job.target.clip_name: clip | {"looping": sampling.loops}},
        "format": 2,
        "frame_rate": sampling.fps,
    }
    job.beside("-remap_info.json").write_text(json.dumps(sidecar, indent=2))


def _motions(
    job: ExportJob,
    level: StagedLevel,
    sampling: Sampling,
    matrix: Floats,
    vertex: Ints,
    normal: Floats,
) -> Iterator[tuple[slice, Floats]]:
    """For some points at a time: (frames, points, 6) offsets and normals, with any directed motion.

    Leaves flutter about their object's axes, so a plant that was stood upright sways on those.
    """
    axes = nearest_axes(level.own_axes) if job.target.at_origin else np.eye(3)
    is_turned = not np.allclose(axes, np.eye(3), atol=1e-6)
    own, matrix = level.turned(axes.T) if is_turned else level, matrix.copy()
    matrix[:3, :3] = matrix[:3, :3] @ axes
    for start in range(0, len(vertex), step := _BATCH // len(sampling.times)):
        rows = vertex[some := slice(start, start + step)]
        motion = own.motion(sampling, matrix, rows, own.position[rows], normal[some] @ axes)
        if is_turned:
            motion = motion @ np.kron(np.eye(2), axes.T).astype(np.float32)
        if morphs := level.morphs:
            weights = morphs.weights_at(sampling.times)
            motion[..., :3] += np.tensordot(weights, morphs.shapes[:, rows], 1)
        yield some, motion


def _shaded_points(level: StagedLevel) -> tuple[Ints, Floats, Ints]:
    """Vertices, split at hard edges: each point's vertex and normal, and each corner's point."""
    vertex = meshes.read(level.mesh, ".corner_vert")
    normal = meshes.read_corner_normals(level.mesh)
    codes = np.column_stack([vertex, np.rint(normal * 50 + 50)]).astype(np.int64)
    _, first, point = np.unique(codes @ 128 ** np.arange(3, -1, -1), True, True)
    return vertex[first], normal[first], point
