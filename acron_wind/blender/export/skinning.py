"""Carrying the sway, or a simulation, as a skinned mesh with a clip."""

from dataclasses import replace
from typing import Any

import bpy
import numpy as np
from bpy.types import Object

from ...core.arrays import Floats, Ints
from ...core.rotations import matrices_of
from ...export.carriers.bones import Chains, fit_sway, on_the_root
from ...export.carriers.sampling import Sampling
from ...export.carriers.trails import (
    Skinned,
    before_skinning,
    mean_trail,
    swing_budget,
    with_swings,
)
from ...rig import Clip, Rig, Skin
from ...rig.fitting import sample_vertices
from ...rig.links import BONE_NAMES, Links
from ...wind.formula import MODES
from ..data import armatures
from ..data.keyframes import add_linear_keys
from ..data.objects import mesh_of, present
from ..data.shape_keys import add_key
from .job import ExportJob, StagedLevel, StagedTree

TRAIL = "Trail"


def carry_skeleton(job: ExportJob, trees: list[StagedTree]) -> None:
    sampling, scene = job.sampling(trees), job.stage.scene
    sampling = replace(sampling, wind=replace(sampling.wind, flutter=0))
    # FBX names the take after the scene, and a target may mark a loop by that name.
    clip_name = job.target.clip_name if sampling.loops else "Simulation"
    job.stage.named(bpy.data.scenes, scene, clip_name)
    keys = len(sampling.times) + sampling.loops
    scene.frame_start, scene.frame_end, scene.render.fps = 0, keys - 1, sampling.fps
    # A file's bones and shape keys stand as they do at the present frame, which should be at rest.
    scene.frame_current = keys
    for number, tree in enumerate(trees, 1):
        levels = [_unskinned(level, sampling, tree.matrix) for level in tree.levels]
        budget, finest = job.options.bones - 1, levels[0]
        may_swing = (job.wind.speed > 0 or job.local_winds) and not job.target.drives_bones
        swings = swing_budget(budget, finest) if may_swing else 0
        # An engine's wind finds bones by name, and its importer renames those that a file repeats.
        ending = f"_Tree{number}" if job.target.drives_bones and trees[1:] else ""
        rig, clip = _fit_stems(tree, levels, budget - swings, sampling, ending)
        if swings:
            rig, clip = with_swings(swings, rig, clip, levels)
        name = f"{tree.names.tree}_Rig"
        data = job.stage.named(bpy.data.armatures, bpy.data.armatures.new(name), name)
        armature = job.stage.add(name, data, None if job.target.at_origin else tree.matrix)
        armatures.add_bones(scene.view_layers[0], armature, rig)
        for node, level, staged in zip(tree.nodes, levels, tree.levels, strict=True):
            node.vertex_groups.clear()
            armatures.bind(node, armature, rig, level.skin)
            _add_shape(node, TRAIL, level.position + mean_trail(level, clip), np.ones(keys))
            if morphs := staged.morphs:
                lean = matrices_of(clip.rotation).mean(axis=0)
                shapes = level.position + before_skinning(level.skin, lean, morphs.shapes)
                weights = morphs.weights_at(np.resize(sampling.times, keys)).T
                for index, (shape, values) in enumerate(zip(shapes, weights, strict=True), 1):
                    _add_shape(node, f"Directed {index}", shape, values)
        if job.drafted.suffix.lower() == ".fbx":
            armatures.key(armature, rig, clip, sampling.fps, ends_at_rest=True)
        else:
            job.clips[name] = rig, clip


def _unskinned(level: StagedLevel, sampling: Sampling, matrix: Floats) -> Skinned:
    def motion(vertex: Ints, position: Floats, frames: Ints) -> Floats:
        some = replace(sampling, times=sampling.times[frames])
        return level.motion(some, matrix, vertex, position)

    level.check_bound()
    skin = on_the_root(len(level.position))
    is_on_twig = level.columns.level >= MODES
    return Skinned(level.position, present(level.columns.joints), is_on_twig, skin, motion)


def _add_shape(node: Object, name: str, position: Floats, values: Floats) -> None:
    """As a shape key that only the clip turns on, so that the mesh itself stays at rest."""
    if not mesh_of(node).shape_keys:
        keys: Any = node.shape_key_add(name="Basis").id_data
        keys.animation_data_create().action = bpy.data.actions.new(name)
    shape, keys = add_key(node, name, position, 10), mesh_of(node).shape_keys
    action = keys.animation_data.action
    curve = action.fcurve_ensure_for_datablock(keys, shape.path_from_id("value"))
    add_linear_keys(curve, range(len(values) + 1), np.append(values, 0))


def _fit_stems(
    tree: StagedTree, levels: list[Skinned], budget: int, sampling: Sampling, ending: str
) -> tuple[Rig, Clip]:
    """It fills in the levels' skins. Joined plants share the budget and the root."""
    finest = tree.levels[0]
    names, joints, motions = list[str](), [], []
    share = max(budget // len(finest.plants), 1)
    for index, (skeleton, space, vertices, binding) in enumerate(finest.plants):
        plants = [level.plants[index] for level in tree.levels if index < len(level.plants)]
        if finest.bake and not index:
            rig = (links := Links.within(share, skeleton)).rig(space)
            own = [links.skin(plant.binding.site) for plant in plants]
            rotation, head = finest.bake.fitted(links, space, sampling.times)
        else:
            columns, rest = finest.columns.take(vertices), finest.position[vertices]
            chains = Chains.within(share, skeleton, binding, present(columns.joints), rest)
            rig = (links := chains.links).rig(space)
            own = [
                chains.skin(plant.binding, level.joints.take(plant.vertices))
                for level, plant in zip(levels, plants, strict=False)
            ]
            rows = sample_vertices(skin := own[0].rounded())
            stems = columns.take(rows)
            # Twigs and sprays have no bones here, and would drag their branches along.
            present(stems.joints).others[:, 0] = 0
            present(stems.joints).compliance[stems.level >= MODES, -1] = 0
            offsets = sampling.sway(rest[rows], stems, tree.matrix)
            sample = Skin(skin.joint[rows], skin.weight[rows])
            rotation, head = fit_sway(rig, sample, rest[rows], offsets)

        added = slice(1 if index else 0, None)
        number = np.append(0, np.arange(1, len(links)) + max(len(names) - 1, 0))
        for level, plant, (joint, weight) in zip(levels, plants, own, strict=False):
            level.skin.joint[plant.vertices, -joint.shape[1] :] = number[joint]
            level.skin.weight[plant.vertices, -joint.shape[1] :] = weight
        joined = f"_Joined{index}" if index else ""
        bones = [name + joined + ending for name in rig.names[added]]
        depths = links.level[added].clip(0, len(BONE_NAMES) - 1).tolist()
        tree.joints.update(zip(bones, depths, strict=True))
        names += bones
        joints.append((number[rig.parent][added], rig.head[added], rig.tail[added]))
        motions.append((rotation[:, added], head[:, added]))
    rig = Rig(names, *map(np.concatenate, zip(*joints, strict=True)))
    rotation, head = map(np.hstack, zip(*motions, strict=True))
    return rig, Clip(rig.head, rotation, head, sampling.fps, loops=sampling.loops)
