"""Species, their growth into a Skeleton, and the mesh and textures that dress it."""

from .mesher import TreeMesher
from .species import Species

__all__ = ["Species", "TreeMesher"]
