"""An export from end to end. A failure leaves the scene and any earlier files as they were."""

from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path
from shutil import rmtree
from typing import NamedTuple

import numpy as np
from bpy.types import Object, Scene

from ...core.arrays import unit
from ...core.keeping import forget, keeping
from ...core.steps import Steps, finished
from ...errors import ExportError
from ...export.delivery import DeliveredTree, Delivery
from ...export.instancing import Instances, instance_nodes
from ...export.names import safe_name
from ...export.options import CACHE_SUFFIXES, MODEL_SUFFIXES, SUFFIXES, ExportOptions
from ...export.publishing import Claim, draft_folder, publish, writing
from ...export.targets import TARGETS
from ...wind.local import MOST_LOCAL_WINDS, LocalWind
from ..data.leftovers import leaving_nothing
from ..data.objects import present
from ..data.units import frame_rate, scene_unit
from ..plant.following import follow_edits
from ..plant.model import Plant
from ..simulate.staleness import why_stale
from ..store.changes import paused
from ..wind.fields import local_fields, local_wind
from ..wind.playback import scene_time, scene_wind
from .caches import write_cache
from .chains import LevelChain, chains_of
from .data_textures import carry_pivots, carry_vertex_texture
from .exporters import write_model
from .falling import falling_left_out, falling_of
from .forests import Planting, check_planting, is_planted, planting_of
from .ground_cover import is_ground_cover
from .job import ExportJob, Names, StagedTree
from .materials import StagedMaterials, texture_folder
from .skinning import carry_skeleton
from .stage import Stage
from .staged_trees import stage_trees
from .uv_sets import leave_out_uv_maps
from .wind_data import carry_wind_data
from .year import is_showing, present_year

_CARRIERS: dict[str, Callable[[ExportJob, list[StagedTree]], None]] = {
    "ATTRIBUTES": carry_wind_data,
    "SKELETON": carry_skeleton,
    "PIVOT_PAINTER": carry_pivots,
    "VERTEX_TEXTURE": carry_vertex_texture,
}


class Exported(NamedTuple):
    written: dict[Path, str]
    """Each with its digest, where one was taken."""
    notes: list[str]
    """What the artist should hear of."""


def export_trees(
    scene: Scene, trees: dict[Object, Names], path: Path, options: ExportOptions
) -> Exported:
    """Write a model in the format that the path's suffix names, and the files that go with it."""
    return finished(exporting(scene, trees, path, options, Claim()))


def exporting(
    scene: Scene, trees: dict[Object, Names], path: Path, options: ExportOptions, claim: Claim
) -> Steps[Exported]:
    _check(trees, path, options)
    scene.view_layers[0].update()
    for plant in {plant.mesh: plant for plant in Plant.among(trees)}.values():
        follow_edits(plant)
    try:
        with writing(path), draft_folder(path) as draft, paused(), leaving_nothing():
            notes, editable = yield from _draft(scene, trees, path, draft, options)
            yield "putting the files in place"
            textures = texture_folder(draft / path.name).glob("*")
            written, kept = publish(draft, path, editable.union(textures), claim)
    except RuntimeError as error:
        lines = str(error).strip().splitlines()
        cause = next(line for line in reversed(lines) if line and not line.startswith("Location:"))
        raise ExportError(f"Blender's exporter could not write '{path}': {cause}") from error
    for plant in Plant.among(trees):
        if cause := why_stale(plant, scene):
            notes.append(f"'{plant.name}' was simulated before {cause} changed. Simulate again.")
    if scene_time(scene).snow and not _is_shaded(path, options):
        notes.append("The snow was left out. It needs an engine's target, with Wind Data.")
    if not _shows_falling(path, options):
        notes += falling_left_out(trees)
    if kept:
        names = ", ".join(file.name for file in kept)
        notes.append(f"Kept your edits to {names}. Delete a file to get it afresh.")
    return Exported(written, notes)


def check_format(path: Path, options: ExportOptions) -> None:
    """A cache holds the motion itself, so no option applies to it."""
    if path.suffix.lower() not in SUFFIXES:
        raise ExportError(f"'{path.name}' must end in {', '.join(SUFFIXES)}.")
    if path.suffix.lower() in MODEL_SUFFIXES:
        TARGETS[options.target].check(path, options)


def _check(trees: dict[Object, Names], path: Path, options: ExportOptions) -> None:
    check_format(path, options)
    if not trees:
        raise ExportError("Select a tree to export.")
    if "\\" in path.name:
        raise ExportError(f"'{path.name}' has a backslash, which Blender reads as a folder.")
    if path.is_dir():
        raise ExportError(f"'{path}' is a folder.")
    if any(map(is_planted, trees)):
        check_planting(list(trees), path, options)
    for tree in trees:
        if getattr(tree.data, "is_editmode", False):
            raise ExportError(f"Leave Edit Mode to export '{tree.name}'.")


def _is_shaded(path: Path, options: ExportOptions) -> bool:
    """Whether our shaders will draw it, and so can change its year and its snow."""
    is_model = path.suffix.lower() in MODEL_SUFFIXES
    return is_model and options.motion == "ATTRIBUTES" and TARGETS[options.target].has_shaders


def _shows_falling(path: Path, options: ExportOptions) -> bool:
    return _is_shaded(path, options) and TARGETS[options.target].shows_falling


def _plainly_named(chains: list[LevelChain]) -> list[LevelChain]:
    """In the order of their names, so that the order of selection renumbers none."""
    plain, taken = [], set[str]()
    for chain in sorted(chains, key=lambda chain: chain.names.tree):
        name = safe_name(chain.names.tree, taken)
        plain.append(chain._replace(names=chain.names._replace(tree=name)))
        taken.add(name.lower())
    return plain


def _prototype_chains(
    planting: Planting, options: ExportOptions, undo: ExitStack
) -> list[LevelChain]:
    """A plant that has several shapes gets its levels once."""
    plants = {prototype.plant: prototype.names for prototype in planting.prototypes}
    chains = {chain.tree.obj: chain for chain in chains_of(plants, options, undo, is_forest=True)}
    return [chains[each.plant]._replace(names=each.names) for each in planting.prototypes]


def _draft(
    scene: Scene, trees: dict[Object, Names], path: Path, draft: Path, options: ExportOptions
) -> Steps[tuple[list[str], set[Path]]]:
    """Returns the notes, and the drafted support files that the artist may come to edit."""
    if path.suffix.lower() in CACHE_SUFFIXES:
        yield "caching the frames"
        write_cache(scene, trees, draft / path.name)
        return [], set()
    yield "making the levels" if options.lods else "reading the plants"
    planting = planting_of(list(trees), scene) if any(map(is_planted, trees)) else None
    with ExitStack() as undo:
        undo.callback(forget)  # An edited tree is meshed once, for its levels and for the notes.
        held_year = None if _is_shaded(path, options) else present_year(scene, trees)
        if held_year is not None:
            trees = {obj: trees[obj] for obj in trees if is_showing(obj, held_year)} or trees
        if planting:
            chains = _prototype_chains(planting, options, undo)
            matrices = [prototype.stance for prototype in planting.prototypes]
        else:
            with keeping():
                chains = chains_of(trees, options, undo, is_forest=False)
            chains = _plainly_named(chains) if TARGETS[options.target].plain_names else chains
            matrices = [chain.tree.metric_matrix(scene) for chain in chains]
        wind, flutter = scene_wind(scene), planting.display.flutter if planting else None
        air = wind, _local_winds(scene), frame_rate(scene)
        job = ExportJob(Stage(undo), options, held_year, *air, draft / path.name, flutter)
        materials = StagedMaterials(job.stage, job.drafted, held_year, job.target)
        yield "preparing meshes and materials"
        with job.stage.as_context(), keeping():
            staged = stage_trees(job, materials, chains, matrices)
            leave_out_uv_maps(job, staged)
        yield "working out the motion"
        with job.stage.as_context():
            _CARRIERS[options.motion](job, staged)
        yield "writing the model"
        with job.stage.as_context():
            write_model(job)
        delivered = tuple(map(_delivered, staged))
        falling = falling_of(trees, chains, staged, wind) if _shows_falling(path, options) else {}

    job.notes.extend(materials.notes)
    forest = _place_instances(job, delivered, planting) if planting else {}
    editable = set()
    looks, table = tuple(materials.delivered), next(iter(job.wind_tables), None)
    delivery = Delivery(
        path,
        job.drafted,
        options,
        job.wind,
        scene_time(scene),
        delivered,
        looks,
        forest,
        table,
        falling,
        materials.calendars,
        planting.display.colour_variation if planting else 0.0,
    )
    for file in job.target.support(delivery):
        (draft / file.path).parent.mkdir(parents=True, exist_ok=True)
        (draft / file.path).write_bytes(file.content)
        if not file.is_data:
            editable.add(draft / file.path)
    if not (job.target.loose_textures or path.suffix.lower() == ".gltf"):
        rmtree(materials.folder, ignore_errors=True)
    return list(dict.fromkeys(job.notes)), editable


def _local_winds(scene: Scene) -> tuple[LocalWind, ...]:
    """As they blow at the present frame."""
    fields, metres = local_fields(scene)[:MOST_LOCAL_WINDS], scene_unit(scene)
    settings = ((present(obj.field), np.array(obj.matrix_world)) for obj in fields)
    return tuple(local_wind(field, matrix, field.strength, metres) for field, matrix in settings)


def _place_instances(
    job: ExportJob, trees: tuple[DeliveredTree, ...], planting: Planting
) -> dict[str, Instances]:
    job.notes.extend(planting.notes)
    instances = [prototype.instances for prototype in planting.prototypes]
    if job.target.reads_instancing and job.drafted.suffix.lower() != ".fbx":
        nodes = [list(filter(None, (*tree.levels, tree.collider))) for tree in trees]
        instance_nodes(job.drafted, list(zip(nodes, instances, strict=True)))
    return {tree.name: placed for tree, placed in zip(trees, instances, strict=True)}


def _delivered(tree: StagedTree) -> DeliveredTree:
    finest = tree.levels[0]
    materials = (material for level in tree.levels for material in level.mesh.materials)
    return DeliveredTree(
        name=tree.names.tree,
        levels=tuple(node.name for node in tree.nodes),
        collider=tree.collider.name if tree.collider else "",
        matrix=tree.matrix,
        height=float((finest.position @ unit(finest.from_grown[:, 2])).max()),
        reach=tree.reach(finest),
        materials=tuple(dict.fromkeys(material.name for material in materials if material)),
        joints=tree.joints,
        switch_scale=finest.source.switch_scale,
        is_ground_cover=is_ground_cover(finest.source),
        own_axes=finest.own_axes,
    )
