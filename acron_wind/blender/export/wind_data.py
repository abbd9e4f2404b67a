"""Carrying the sway as wind data for a shader: in a table, or in seven UV sets."""

from dataclasses import asdict

import numpy as np

from ...core.arrays import Floats, norm
from ...impostor.hull import MATCHED_SPEED
from ...wind import Wind, sway_offsets
from ...wind.packing import SEVEN_SETS, TABLE, TableMesh, pack_seven_sets, pack_table
from ..data import meshes
from ..store import exports
from ..store.attributes import COLUMNS, is_bound, read_binding
from ..store.marks import is_impostor, is_stand_in
from ..store.plant import PlantRecord, Source
from .job import ExportJob, StagedLevel, StagedTree, originals
from .uv_sets import add_table_set, add_uv_sets

_STORM = Wind(speed=MATCHED_SPEED, gust=0, flutter=0)


def carry_wind_data(job: ExportJob, trees: list[StagedTree]) -> None:
    has_table = not job.has_seven_sets
    for tree in originals(trees):
        if tree.levels[1:] and any(map(is_impostor, tree.levels[-1].mesh.materials)):
            _loosen(*tree.levels[-2:])
    for tree in trees:
        for node, level in zip(tree.nodes, tree.levels, strict=True):
            exports.LAYOUT.set(node, TABLE if has_table else SEVEN_SETS)
            exports.REACH.set(node, tree.reach(level))
            exports.WEATHER.set(node, asdict(job.wind))
    levels = [level for tree in originals(trees) for level in tree.levels]
    if has_table:
        table, addresses = pack_table(list(map(_table_mesh, levels)))
        job.wind_tables.append(table)
        for level, address in zip(levels, addresses, strict=True):
            add_table_set(job, level, _by_corner(job, level, address))
    for level in () if has_table else levels:
        sets = enumerate(pack_seven_sets(level.columns), 1)
        add_uv_sets(job, level, {f"wind_uv{n}": _by_corner(job, level, uv) for n, uv in sets})
    if job.options.custom_attributes and job.drafted.suffix.lower() != ".fbx":
        for level in levels:
            for name, column in zip(COLUMNS, level.columns, strict=True):
                meshes.write(level.mesh, f"_{name.upper()}", "FLOAT_COLOR", column)


def _loosen(last_mesh: StagedLevel, impostor: StagedLevel) -> None:
    """An impostor has only a trunk, which is made to lean as far as the mesh's crown does."""

    def lean(level: StagedLevel) -> float:
        height = level.position[:, 2]
        rows = np.flatnonzero(height >= height.max() / 2)
        rows = rows[:: len(rows) // 1000 + 1]
        offset = sway_offsets(level.position[rows], level.columns.take(rows), _STORM, 0.0)
        return float(norm(offset.mean(axis=0)) / height[rows].mean())

    if joints := impostor.columns.joints:
        joints.compliance[:] = joints.compliance.max(axis=0)
    # A turn levels off, so once is not enough.
    for _ in range(2):
        looser = np.clip(lean(last_mesh) / max(lean(impostor), 1e-9), 0.5, 8)
        impostor.columns.bend_weights[:] *= looser
        if joints:
            joints.compliance[:] *= looser


def _table_mesh(level: StagedLevel) -> TableMesh:
    if not any(map(is_stand_in, level.mesh.materials)):
        return TableMesh(level.columns, _underside(level), *level.timing)
    # It is bound as bark, but drawn as one great leaf card, which never turns over.
    columns = level.columns.take(np.arange(len(level.position)))
    columns.leaf[:] = 1
    return TableMesh(columns, 0.0, *level.timing)


def _underside(level: StagedLevel) -> Floats:
    """(vertices,) each joined plant has its own, and the artist's own plant keeps its look."""

    def of(record: PlantRecord) -> float:
        # A stylised crown has no single leaves that could turn over.
        is_real = record.source is not Source.ADOPTED and record.recipe.specimen.style == "REAL"
        return record.recipe.species.leaf.underside if is_real else 0.0

    underside = np.full(len(level.position), of(level.source.record), float)
    for guest in level.source.record.guests if is_bound(level.mesh) else ():
        underside[read_binding(level.mesh)[0] == guest.owner] = of(guest)
    return underside


def _by_corner(job: ExportJob, level: StagedLevel, uv: Floats) -> Floats:
    """What Blender must hold, for the shader to receive these (vertices, 2)."""
    held = np.column_stack([uv[:, 0], 1 - uv[:, 1]]) if job.target.flips_v else uv
    by_corner: Floats = held[meshes.read(level.mesh, ".corner_vert")]
    return by_corner
