"""All that particles, a collection or a parent make their instances from."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from bpy.types import (
    Collection,
    Mesh,
    Object,
    ParticleSettings,
    ParticleSystem,
    Texture,
)

from ...core.digests import digest
from ..data import meshes
from ..data.keyframes import all_curves

Part = Any
"""An object, a collection, a mesh, a modifier, particles, their settings, or a texture."""

_FOLLOWED = (Object, Collection, ParticleSystem, ParticleSettings, Texture)
_OF_OBJECT = (
    *("name", "hide_render", "instance_type", "show_instancer_for_render"),
    *("use_instance_vertices_rotation", "use_instance_faces_scale", "instance_faces_scale"),
)


def has_points(obj: Object) -> bool:
    """Whether it instances on its own surface."""
    return obj.instance_type in ("VERTS", "FACES") or bool(obj.particle_systems)


def instanced_children(obj: Object) -> tuple[Object, ...]:
    return obj.children if obj.instance_type in ("VERTS", "FACES") else ()


def makings_of(instancers: list[Object]) -> list[Part]:
    """Each once, at any depth, with the instancers themselves."""
    found, seen = list(instancers), set(instancers)
    for part in found:
        fresh = [each for each in dict.fromkeys(_parts_of(part)) if each and each not in seen]
        found += fresh
        seen.update(fresh)
    return found


def makings_digest(instancers: list[Object]) -> str:
    """Blender reports no change to what is hidden, and this tells of one."""
    return digest(*(value for part in makings_of(instancers) for value in _values_of(part)))


def _parts_of(part: Part) -> Iterator[Part]:
    if isinstance(part, Object):
        yield part.instance_collection if part.instance_type == "COLLECTION" else None
        yield from instanced_children(part)
        if has_points(part):
            yield from (part.data, getattr(part.data, "shape_keys", None), *part.modifiers)
    elif isinstance(part, Collection):
        yield from (*part.objects, *part.children)
    elif not isinstance(part, Mesh):
        yield from (value for value in _settings(part) if isinstance(value, _FOLLOWED))
        yield from (slot.texture for slot in getattr(part, "texture_slots", ()) if slot)


def _values_of(part: Part) -> Iterator[object]:
    yield [curve.data_path for curve in all_curves(part)]
    if isinstance(part, Object):
        yield [getattr(part, name) for name in _OF_OBJECT]
        while part:
            yield np.array([part.matrix_basis, part.matrix_parent_inverse])
            yield len(part.constraints), bool(part.rigid_body), bool(part.animation_data)
            part = part.parent
    elif isinstance(part, Collection):
        yield part.hide_render, part.instance_offset[:]
    elif isinstance(part, Mesh):
        yield None if part.is_editmode else meshes.read_points(part)
    else:
        yield [
            value for value in _settings(part) if isinstance(value, (bool, int, float, str, tuple))
        ]


def _settings(part: Part) -> Iterator[object]:
    for spec in part.bl_rna.properties:
        is_setting = not (spec.is_readonly or spec.type == "COLLECTION")
        if is_setting or (spec.type == "POINTER" and spec.identifier != "rna_type"):
            value = getattr(part, spec.identifier)
            yield tuple(value) if getattr(spec, "is_array", False) else value
