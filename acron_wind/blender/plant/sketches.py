"""What stands in for growing a tree again while its leaves, flowers or fruit are dragged.

A *sketch* keeps the mesh. New sizes scale its organs where they are, and a new layout of the leaves
is only painted on its cards. The tree is grown again once the settings have rested.
"""

import numpy as np

from ...core.arrays import Bools, Floats, norm
from ...core.transforms import transformed
from ...skeleton import OrganKind
from ...trees.recipe import Recipe
from ...trees.species.traits import Traits
from ...wind import Binding
from ..data import meshes
from ..store.attributes import REST, read_binding
from ..store.digests import positions_digest
from .edits import is_mesh_edited
from .model import Plant

SIZE_KEYS = {"sprays": ["size"], "flowers": ["size"], "fruit": ["size"]}
LAYOUT_KEYS = {"leaf": ["length", "spacing", "angle", "side_shoots", "variety", "cluster", "curl"]}
"""They leave a spray about the outline that its card was trimmed to."""


def can_be_sketched(tree: Plant, recipe: Recipe) -> bool:
    """Fronds, hedges, grasses and the other styles build their foliage in ways of their own."""
    both = recipe.species, tree.record.recipe.species
    has_sprays = all(s.shape.habit == "TREE" and s.leaf.length < 1 for s in both)
    is_simulated = any(user.bake for user in tree.linked_duplicates)
    is_real = recipe.specimen.style == "REAL"
    return has_sprays and is_real and not (is_simulated or tree.is_adopted or is_mesh_edited(tree))


def has_cards(tree: Plant) -> bool:
    """Whether each spray is one part, with its leaves painted on."""
    skeleton, binding = tree.record.arrays()
    return bool(_is_spray(binding).sum() <= len(skeleton.organs.leaves))


def resize_organs(tree: Plant, species: Traits, before: Traits) -> None:
    """A spray about where it grows, and a cluster about where it hangs."""
    mesh, record = tree.mesh, tree.record
    binding = record.arrays()[1]
    is_spray = _is_spray(binding)
    factor = np.select(
        [is_spray, binding.organ == OrganKind.FLOWER, binding.organ == OrganKind.FRUIT],
        [getattr(species, name).size / getattr(before, name).size for name in SIZE_KEYS],
        1,
    ).astype(np.float32)[:, None]
    shift = np.where(is_spray[:, None], binding.hinge, binding.anchor) * (1 - factor)
    row = read_binding(mesh)[1]
    rest: Floats = meshes.read(mesh, REST) * factor.take(row, axis=0) + shift.take(row, axis=0)
    meshes.write(mesh, REST, "FLOAT_VECTOR", rest)
    meshes.write(mesh, "position", "FLOAT_VECTOR", transformed(record.matrix, rest))
    mesh.update()
    record.positions_digest = positions_digest(mesh)


def _is_spray(binding: Binding) -> Bools:
    """(rows,) cards, or modelled leaves and their shoots. Bark, ivy and moss have no heading."""
    return (norm(binding.heading) > 0) & (binding.organ <= OrganKind.LEAF)
