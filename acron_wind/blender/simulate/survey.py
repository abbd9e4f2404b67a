"""Reading a job's shot and trees from the scene, so that it can be solved without Blender."""

from itertools import chain

import numpy as np
from bpy.types import Scene, ViewLayer

from ...core.arrays import Bools, Floats, sum_by
from ...core.steps import Steps
from ...core.transforms import transformed
from ...errors import AcronError
from ...simulation import Pull, Shot, SimulatedTree
from ...simulation.settings import lead_in
from ...simulation.welds import Edges
from ...skeleton import Skeleton
from ...wind import Binding
from ..data import meshes
from ..data.probes import Probes
from ..data.units import frame_rate, scene_unit
from ..guides.paths import guide_objects
from ..plant.gains import gain_sources
from ..plant.growing import wanted_recipe
from ..plant.model import Plant
from ..store.attributes import read_binding
from ..store.marks import COLLIDERS
from ..store.settings import settings_of
from .job import SimulationJob, WholeTree, check_job
from .pulls import RestSurface, read_pulls
from .stilling import stilled
from .surroundings import (
    FIELD_KINDS,
    ColliderTrack,
    FieldTrack,
    WeatherTrack,
    collider_objects,
    force_fields,
    in_metres,
)


def survey(scene: Scene, view_layer: ViewLayer, job: SimulationJob) -> Steps[None]:
    """Plays through the shot, and yields the share that it has seen."""
    view_layer.update()
    check_job(scene, job)
    own = {plant.obj for tree in job.trees for plant in tree.members}
    own |= {collider for obj in own for collider in (COLLIDERS.get(obj) or {}).values()}
    stances, fps = [_stance(tree.first, scene) for tree in job.trees], frame_rate(scene)
    lead = lead_in(job.settings, fps)
    frames = range(job.frames.start - lead, job.frames.stop)
    found, solid = force_fields(scene), collider_objects(scene, job.colliders)
    guides = (tree.guides.collection.all_objects for tree in job.trees if tree.guides)
    read = {*found, *solid, *chain(*guides)}
    with Probes(scene, view_layer) as probes, stilled(scene, own, read):
        weather = WeatherTrack(scene)
        felt = [obj for obj in found if found[obj].type in FIELD_KINDS]
        fields = [FieldTrack(probes, obj, scene) for obj in felt]
        if others := [repr(obj.name) for obj in found if obj not in felt]:
            job.notes.append(f"A tree does not feel the force field {', '.join(others)}.")
        colliders = [ColliderTrack(probes, obj) for obj in solid if obj not in own]
        followers, matrices = [probes.follower(tree.first.obj) for tree in job.trees], []
        gains = {tree.first: _GainTrack(tree) for tree in job.trees}
        tracks: list[WeatherTrack | FieldTrack | ColliderTrack | _GainTrack]
        tracks = [weather, *fields, *colliders, *gains.values()]
        for done, frame in enumerate(probes.visit(frames)):
            for track in tracks:
                track.sample(frame / fps)
            matrices.append([probes.matrix(follower) for follower in followers])
            yield done / len(frames)

        solids = [collider for track in colliders for collider in track.colliders(scene)]
        currents = [track.field() for track in fields]
        job.shot = Shot(frames, lead, fps, weather.weather(), currents, solids)
        for tree, stance, seen in zip(job.trees, stances, zip(*matrices, strict=True), strict=True):
            record = tree.first.record
            matrix = in_metres(list(seen), scene, tree.first.name) @ np.linalg.inv(record.to_grown)
            skeleton, recipe = record.arrays()[0], record.recipe
            held = _held(tree, skeleton)
            pulls = yield from _pulls(probes, scene, job, tree, matrix)
            meshed, wood = _meshed(tree.first, skeleton), recipe.species.wind
            keyed = np.array(gains[tree.first].rows)
            parts = skeleton, meshed, wood, keyed, stance, matrix, held, pulls, _edges(tree)
            job.subjects.append(SimulatedTree(*parts))


class _GainTrack:
    """Trunk Gain and Limb Gain, which may have keyframes."""

    def __init__(self, tree: WholeTree) -> None:
        keyed, stored = gain_sources(tree.parts), tree.first.record.recipe.gains
        self._owners = {
            name: settings_of(keyed[name]) if name in keyed else stored
            for name in ("trunk_gain", "limb_gain")
        }
        self.rows: list[list[float]] = []

    def sample(self, _time: float) -> None:
        self.rows.append([getattr(owner, name) for name, owner in self._owners.items()])


def _stance(tree: Plant, scene: Scene) -> Floats:
    stance: Floats = (np.array(tree.obj.matrix_world)[:3, :3] @ tree.record.matrix)[:, :3]
    if not np.linalg.cond(stance) < 1e3:
        raise AcronError(f"'{tree.name}' is scaled flat, or to nothing.")
    return stance * scene_unit(scene)


def _meshed(tree: Plant, skeleton: Skeleton) -> tuple[Skeleton, Floats]:
    if tree.is_adopted:
        return skeleton, np.arange(len(skeleton.stem), dtype=float)
    return wanted_recipe(tree).make_mesher().centre_lines(skeleton)


def _held(tree: WholeTree, skeleton: Skeleton) -> Bools:
    """(nodes,) where the artist has painted the sway away."""
    parts = Binding.join([part.record.arrays()[1] for part in tree.finest])
    nodes = len(skeleton.stem)
    seen = np.unique(node := np.rint(parts.site).astype(np.int64))
    sways = sum_by(node, parts.free.max(axis=1), nodes)[seen] > 0
    is_held: Bools = np.interp(np.arange(nodes), seen, sways) < 0.5
    return is_held


def _edges(tree: WholeTree) -> Edges:
    """A grown tree's stems are tubes of their own, but an artist's may share a surface."""
    found = [Edges.none()]
    for part in tree.finest if tree.first.is_adopted else ():
        ends, site = meshes.read(part.mesh, ".edge_verts"), part.record.arrays()[1].site
        site = site[read_binding(part.mesh)[1]][ends]
        point = transformed(part.record.to_grown, meshes.read(part.mesh, "position"))
        is_apart = site[:, 0] != site[:, 1]
        found.append(Edges(site[is_apart], point[ends[is_apart]]))
    return Edges(*map(np.concatenate, zip(*found, strict=True)))


def _pulls(
    probes: Probes, scene: Scene, job: SimulationJob, tree: WholeTree, matrix: Floats
) -> Steps[list[Pull]]:
    if not (given := tree.guides):
        return []
    lead, to_world = job.shot.lead_in, matrix[job.shot.lead_in].copy()
    to_world[:3] /= scene_unit(scene)
    surface, guides = RestSurface(tree.finest, to_world), guide_objects(given.collection)
    frames = job.frames[: job.settings.let_go + 1 if job.settings.let_go else None]
    pulls = yield from read_pulls(probes, scene, guides, surface, frames, given.pacing)
    # Before the shot, a guide holds its point where the tree's own motion takes that.
    return [
        pull._replace(path=np.vstack([matrix[:lead, :3] @ [*pull.point, 1], pull.path]))
        for pull in pulls
    ]
