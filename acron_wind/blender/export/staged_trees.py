"""Staging trees: copies of their levels in metres, and nodes under their own names."""

from collections.abc import Iterator
from typing import Any

import bmesh
import bpy
import numpy as np
from bpy.types import Mesh
from mathutils import Matrix

from ...core.arrays import Floats
from ...core.digests import digest, rounded
from ...core.transforms import square, transformed
from ...errors import ExportError
from ...trees.meshing.collider import solid_outlines
from ...trees.meshing.switches import switch_distances
from ...wind import Columns
from ..adopt.generated import shows_instances
from ..data import meshes
from ..data.objects import mesh_of
from ..plant.bakes import read_bake
from ..plant.columns import read_columns
from ..plant.gains import present_factors, scale_columns
from ..plant.level_edits import MeshEdits, has_edits
from ..plant.model import Plant, lost_wind
from ..store import exports
from ..store.attributes import COLUMNS, HAS_NORMALS, JOINTS, PIVOT, RUNS
from ..store.plant import PlantRecord, Source
from .chains import LevelChain
from .directed import plays_directed_keys, read_directed
from .job import ExportJob, Names, StagedLevel, StagedTree
from .materials import StagedMaterials
from .year import hold_organs, hold_tint, take_timing

FLUTTERING_LEVELS = 2
"""Later levels show from five tree heights away, where a flutter is far less than a pixel."""


def stage_trees(
    job: ExportJob, materials: StagedMaterials, chains: list[LevelChain], matrices: list[Floats]
) -> list[StagedTree]:
    """Trees share their levels wherever the carrier's data is alike.

    `matrices` are their metric ones, or their stances on a forest's points, which the meshes take.
    """
    staged, firsts = [], dict[object, StagedTree]()
    for chain, metric in zip(chains, matrices, strict=True):
        tree = chain.tree
        if abs(np.linalg.det(metric)) < 1e-15:
            raise ExportError(f"'{tree.name}' is scaled to nothing.")
        matrix, from_grown = _placing(job, tree.record, metric)
        job.notes.extend(_notes(job, chain))
        key = (
            *(mesh for _, mesh in chain.levels),
            chain.has_collider and (True, *(obj.data for obj in tree.colliders)),
            digest(rounded(from_grown, 5)),
            _own_motion(job, tree, matrix),
            *present_factors(tree).items(),
        )
        if first := firsts.get(key):
            levels, hull = first.levels, mesh_of(first.collider) if first.collider else None
        else:
            levels = _levels(job, materials, chain, from_grown)
            hull = _collider_mesh(tree, from_grown) if chain.has_collider else None
        if first and job.target.at_origin:
            # Its nodes would be the first one's over again. Its place goes beside the model.
            staged.append(StagedTree(chain.names, matrix, levels, first.nodes, first.collider))
        else:
            staged.append(_add_nodes(job, chain.names, matrix, levels, hull, is_first=not first))
        firsts.setdefault(key, staged[-1])
    return staged


def _own_motion(job: ExportJob, tree: Plant, matrix: Floats) -> object:
    """What else the carrier's data depends on. A skin belongs to one set of bones."""
    if job.options.motion == "VERTEX_TEXTURE":
        sways = job.wind.flutter or not tree.bake or tree.record.guests
        return tree.bake, bool(sways) and digest(matrix)
    return job.options.motion == "SKELETON" and tree


def _notes(job: ExportJob, chain: LevelChain) -> Iterator[str]:
    tree = chain.tree
    for motion, has_it in ("simulation", tree.bake), ("directed motion", plays_directed_keys(tree)):
        if has_it and not job.holds_bakes:
            yield (
                f"'{tree.name}' goes out with its sway. For its {motion}, choose Skeleton, Vertex "
                "Texture or a film cache."
            )
    if not job.is_forest and tree.is_outdated:
        yield (
            f"'{tree.name}' goes out with this release's sway, which Blender does not show until "
            "you click Update."
        )
    if tree.is_adopted and shows_instances(tree.obj):
        yield f"'{tree.name}' goes out without its instances. Click Add Wind to take them in."
    if job.options.lods and len(tree.records) > 1 and not tree.is_adopted:
        yield f"The lower levels of '{tree.name}' lack the plants joined to it. Separate them."
    if chain.levels[1:] and has_edits(tree) and (kinds := MeshEdits(tree).left_out()):
        yield f"The lower levels of '{tree.name}' lack {', and '.join(kinds)}."


def _levels(
    job: ExportJob, materials: StagedMaterials, chain: LevelChain, from_grown: Floats
) -> list[StagedLevel]:
    flutter = 1 if job.forest_flutter is None else job.forest_flutter
    stored = job.holds_bakes and chain.tree.bake
    levels, bake = [], read_bake(stored) if stored else None
    directed = None
    if job.holds_bakes and plays_directed_keys(chain.tree):
        directed = read_directed(chain.tree, from_grown @ chain.tree.record.to_grown, job.fps)
    for index, (source, rest) in enumerate(chain.levels):
        if not rest.polygons:
            raise ExportError(f"'{chain.names.tree}' has no faces to export.")
        mesh, record = meshes.copy_of(rest), source.record
        if job.held_year is not None:
            hold_organs(mesh, job.held_year)
            if not mesh.polygons:
                raise ExportError(f"Nothing of '{chain.names.tree}' shows at this time of year.")
            hold_tint(mesh, source, job.held_year)
        timing = take_timing(mesh, source)
        materials.make_plain(mesh, chain.tree.obj)
        columns = _take_columns(job, mesh, from_grown @ record.to_grown, record.unit)
        if job.has_seven_sets:
            columns.joints = None
        elif not columns.joints:
            raise ExportError(lost_wind(source.name))
        scale_columns(columns, present_factors(chain.tree), source, mesh)
        columns.flutter_weight[:] *= flutter * (index < FLUTTERING_LEVELS)
        materials.swap_in(mesh, chain.names)
        position = meshes.read(mesh, "position")
        motions = bake, directed.over(position) if directed else None
        levels.append(StagedLevel(source, mesh, position, columns, timing, from_grown, *motions))
    return levels


def _add_nodes(
    job: ExportJob,
    names: Names,
    matrix: Floats,
    levels: list[StagedLevel],
    hull: Mesh | None,
    is_first: bool,
) -> StagedTree:
    stage, target, group, collider = job.stage, job.target, None, None
    placed = None if target.at_origin else matrix
    switches = switch_distances(len(levels), levels[0].source.switch_scale)
    if switches and target.groups_levels and job.options.motion != "SKELETON":
        exports.FBX_TYPE.set(group := stage.add(names.tree, None, placed), "LodGroup")
    nodes = []
    for index, level in enumerate(levels):
        name = f"{names.tree}_LOD{index}" if switches else names.tree
        nodes.append(stage.add(name, level.mesh, None if group else placed, group))
    for node, switch in zip(nodes[1:], switches, strict=True):
        exports.SWITCH.set(node, switch)
    if hull:
        name = target.collider_name.format(names.tree, finest=nodes[0].name)
        collider = stage.add(name, hull, placed)
    for node in filter(None, [*nodes, collider] if is_first else ()):
        stage.named(bpy.data.meshes, mesh_of(node), node.name)
    return StagedTree(names, matrix, levels, nodes, collider)


def _placing(job: ExportJob, record: PlantRecord, matrix: Floats) -> tuple[Floats, Floats]:
    """The staged node's matrix, and (3, 4) from the space that the tree grew in to the mesh's."""
    if job.is_forest:
        return np.eye(4), matrix[:3] @ square(record.matrix) * record.unit
    from_grown = (record.matrix - np.outer(record.pivot, [0, 0, 0, 1])) * record.unit
    if job.target.at_origin and record.source is Source.ADOPTED:
        # The node's rotation will be lost, and it may be all that stands the plant upright.
        matrix, from_grown = matrix @ square(from_grown), np.eye(3, 4)
    matrix, shear = _split_shear(matrix)
    return matrix, shear @ from_grown


def _split_shear(matrix: Floats) -> tuple[Floats, Floats]:
    """A node holds no shear, which a parent's uneven scale can give, so the mesh must take it."""
    parts: Any = meshes.as_matrix(matrix).decompose()
    plain = np.array(Matrix.LocRotScale(*parts))
    shear = np.linalg.solve(plain[:3, :3], matrix[:3, :3])
    return (matrix, np.eye(3)) if np.allclose(shear, np.eye(3), atol=1e-5) else (plain, shear)


def _take_columns(job: ExportJob, mesh: Mesh, matrix: Floats, unit: float) -> Columns:
    """Bring a mesh to metres by a (3, 4) matrix, and take its columns off it."""
    columns = read_columns(mesh)
    meshes.remove(mesh, *COLUMNS, *JOINTS, *RUNS, HAS_NORMALS, PIVOT)
    if not np.allclose(matrix, np.eye(3, 4), atol=1e-7):
        meshes.transform(mesh, matrix)
        columns.bend_weights[:] *= unit
        phase = columns.flutter_phase.copy()
        columns.transform(matrix, 1.0)
        if job.target.at_origin:
            # A phase follows from a leaf's place, but standing a plant up should not change it.
            columns.flutter_phase[:] = phase
    return columns


def _collider_mesh(tree: Plant, from_grown: Floats) -> Mesh:
    """A hull for each collider that came with the plant, or else one round each trunk."""
    from_world, hull = np.array(tree.obj.matrix_world.inverted_safe()), bmesh.new()
    outlines = [
        transformed(from_world @ np.array(obj.matrix_world), meshes.read(mesh_of(obj), "position"))
        for obj in tree.colliders
    ] or [
        transformed(record.matrix, outline)
        for record in tree.records
        for outline in solid_outlines(record.arrays()[0])
    ]
    for outline in outlines:
        points = transformed(from_grown @ tree.record.to_grown, outline)
        corners: Any = [hull.verts.new(point) for point in points]
        bmesh.ops.convex_hull(hull, input=corners)
    bmesh.ops.delete(hull, geom=[vertex for vertex in hull.verts if not vertex.link_faces])
    hull.to_mesh(mesh := bpy.data.meshes.new("Collider"))
    hull.free()
    return mesh
